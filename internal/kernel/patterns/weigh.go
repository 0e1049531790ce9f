package patterns

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
)

// weigh adds up each class's weights that count. The degrees go as e to those sums, and add up to 1.
func (r *Recogniser) weigh(frame []float64) {
	n, m := r.network, r.Matcher
	degrees := frame[n.Slots.Degrees:][:n.Classes]
	if r.Proved = r.Match(Request{weigh: true}); !r.Proved || n.Classes == 0 { // any weight may yet move every degree
		n.forget(frame)
		frame[n.Slots.Proved] = 0
		return
	}
	r.failIfUndefined(m.Undefined)
	clear(degrees)
	for i, w := range n.Weights {
		if m.tallies[i] >= w.Least {
			degrees[w.Class] += w.Value
		}
	}
	highest, total := slices.Max(degrees), 0.0
	winner := slices.Index(degrees, highest)
	for class, sum := range degrees {
		degrees[class] = math.Exp(sum - highest)
		total += degrees[class]
	}
	for class := range degrees {
		degrees[class] /= total
	}
	r.decide(frame, winner)
}

// A voice is a weight that counts, with the first embedding that it was counted for.
type voice struct {
	Finding
	Weight
}

// voices lists the weights that count, the heaviest first.
func (r recognition) voices() (list []voice) {
	n := r.network
	first := make([]Finding, len(n.Weights))
	r.Match(Request{weigh: true, Limit: 1, Visit: func(formula int, at []Node) bool {
		if found := &first[n.Formulas[formula].Weight]; found.At == nil {
			*found = Finding{Formula: formula, Fragment: Fragment{len(r.Formulas[formula].Literals), len(at), slices.Clone(at)}}
		}
		return true
	}})
	for i, w := range n.Weights {
		if r.Matcher.tallies[i] >= w.Least && w.Value != 0 {
			list = append(list, voice{first[i], w})
		}
	}
	slices.SortStableFunc(list, func(a, b voice) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
	return list
}

// lean is how far a voice favours one class over another.
func (v *voice) lean(class, rival int) float64 {
	switch v.Class {
	case class:
		return v.Value
	case rival:
		return -v.Value
	}
	return 0
}

// contest returns the winner and the class that comes second, or else NoClass.
func (n *Network) contest(frame []float64) (winner, rival int) {
	winner, rival = int(frame[n.Slots.Value]), NoClass
	degrees := frame[n.Slots.Degrees:][:n.Classes]
	for class, degree := range degrees {
		if class != winner && (rival == NoClass || degree > degrees[rival]) {
			rival = class
		}
	}
	return winner, rival
}

// heaviest returns the embedding that does most for the winner.
func (r recognition) heaviest(frame []float64) Finding {
	if !r.Proved {
		return Finding{}
	}
	winner, rival := r.network.contest(frame)
	for _, v := range r.voices() {
		if v.Least > 0 && v.lean(winner, rival) > 0 {
			v.Degree = frame[r.network.Slots.Degrees+winner]
			return v.Finding
		}
	}
	return Finding{}
}

// A Lean is a weight that counts, and how far it favours the winner over the class that comes second.
type Lean struct {
	Finding // the first embedding that it was counted for
	Weight
	By float64
}

// Leans lists the weights that count, the heaviest first, and names that second class, or NoClass.
func (c *Cause) Leans(recogniser *Recogniser, frame []float64) (list []Lean, rival int) {
	winner, rival := recogniser.network.contest(frame)
	for _, v := range (recognition{recogniser, c}).voices() {
		list = append(list, Lean{v.Finding, v.Weight, v.lean(winner, rival)})
	}
	return list, rival
}

// explainWeights gives the cells that speak for the winner and against it, beside the class that comes second.
func (r recognition) explainWeights(s *explain.Subject) {
	if !r.Proved {
		s.Finding.Summary += ": unknown, since the search ran out of nodes"
		return
	}
	winner, rival := r.network.contest(s.Frame)
	voices, lead := r.voices(), 0.0
	tree := explain.Proof{Literal: r.Classes[winner], Degree: s.Frame[r.network.Slots.Degrees+winner]}
	for i, title := range []string{"for", "against"} {
		sign := float64(1 - 2*i)
		side := slices.DeleteFunc(slices.Clone(voices), func(v voice) bool { return sign*v.lean(winner, rival) <= 0 })
		if len(side) > 0 {
			tree.Premises, lead = append(tree.Premises, r.side(title, side)), lead+float64(sign*mass(side))
		}
	}
	if rival != NoClass {
		tree.Note = fmt.Sprintf("leads %s by %.3g", r.Classes[rival], lead)
	}
	s.Finding.Proofs = append(s.Finding.Proofs, tree)
}

func mass(voices []voice) (sum float64) {
	for _, v := range voices {
		sum += math.Abs(v.Value)
	}
	return sum
}

func (r recognition) side(title string, voices []voice) explain.Proof {
	const shown = 6
	side := explain.Proof{Literal: title, Degree: 1, Note: fmt.Sprintf("%.3g in all", mass(voices))}
	for i, v := range voices {
		line := explain.Proof{Literal: fmt.Sprintf("%+.3g to %s", v.Value, r.Classes[v.Class]), Degree: 1, Note: "from the start"}
		if i == shown && len(voices) > shown+1 {
			line.Literal, line.Note = fmt.Sprintf("%d lighter ones", len(voices)-i), fmt.Sprintf("%.3g in all", mass(voices[i:]))
			side.Premises = append(side.Premises, line)
			break
		}
		if v.Least > 0 {
			w := &r.Formulas[v.Formula]
			matched, _, _ := r.judge(w, v.At)
			if line.Note = strings.Join(matched[:min(len(matched), literalsShown)], ", "); v.Least > 1 {
				line.Note = fmt.Sprintf("at least %d like %s", v.Least, line.Note)
			}
			w.Source.Cite(&line)
		}
		side.Premises = append(side.Premises, line)
	}
	return side
}
