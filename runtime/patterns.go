package runtime

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
)

type patternsBlock struct {
	step    *plan.Patterns
	network *patterns.Network
}

func (b *patternsBlock) run(m *Machine) error {
	if m.tracing {
		m.keep(b.step.Variable, b.network)
	}
	return b.network.Run(m.Database(), m.frame)
}

// Match is a class's clause laid over an object.
type Match struct {
	*plan.Conjunction
	Degree   float64                // 0 for the nearest miss, where no class matches
	Bindings map[facts.Value]string // the variable that each element stands for
	Parts    []MatchPart            // by literal
}

// MatchPart is how one literal fares.
type MatchPart struct {
	Text           string     // with its bound variables filled in
	Fact           *plan.Fact // nil unless it is a positive atom that is fully bound
	Holds, Refuted bool
}

// BestMatch returns the match behind a block's value in the last successful Run, or nil if no class comes near.
func (m *Machine) BestMatch(step *plan.Patterns) *Match {
	if math.IsNaN(m.frame[step.Library.Slots.Proved]) {
		return nil
	}
	r, cause := step.Network().On(m.Database()), m.legend().Variable(step.Variable).Cause.(*patterns.Cause)
	return m.matchOf(step, cause, r, cause.Best(r, m.frame))
}

// A Vote is a weight that counts for an object.
type Vote struct {
	patterns.Weight
	Lean  float64 // towards the winner, and away from the class that comes second
	Match *Match  // where it was first found; nil if it always counts
}

// Votes lists what a weighted block added up in the last successful Run, the heaviest first,
// and names the class that came second, or patterns.NoClass.
func (m *Machine) Votes(step *plan.Patterns) (votes []Vote, rival int) {
	if math.IsNaN(m.frame[step.Library.Slots.Value]) {
		return nil, patterns.NoClass
	}
	r, cause := step.Network().On(m.Database()), m.legend().Variable(step.Variable).Cause.(*patterns.Cause)
	leans, rival := cause.Leans(r, m.frame)
	for _, lean := range leans {
		votes = append(votes, Vote{lean.Weight, lean.By, m.matchOf(step, cause, r, lean.Finding)})
	}
	return votes, rival
}

func (m *Machine) matchOf(step *plan.Patterns, cause *patterns.Cause, r *patterns.Recogniser, found patterns.Finding) *Match {
	if found.Matched == 0 {
		return nil
	}
	c := step.Planned[found.Formula]
	match := &Match{Conjunction: c, Degree: found.Degree, Bindings: map[facts.Value]string{}}
	nodes := make([]patterns.Node, len(c.Names))
	for v, name := range c.Names {
		if nodes[v] = found.At[c.Places[v]]; nodes[v] != 0 {
			match.Bindings[r.Value(nodes[v])] = name
		}
	}
	for i, text := range cause.Formulas[found.Formula].Spell(r, nodes) {
		holds, why := r.Search.Judge(&c.Literals[i], &r.Object, nodes)
		match.Parts = append(match.Parts, MatchPart{
			Text:  text,
			Fact:  m.factOf(step, &c.Literals[i], r, nodes),
			Holds: holds, Refuted: !holds && why != patterns.Unrefuted,
		})
	}
	return match
}

func (m *Machine) factOf(step *plan.Patterns, l *patterns.Literal, r *patterns.Recogniser, nodes []patterns.Node) *plan.Fact {
	if !l.Binds() {
		return nil
	}
	fact := &plan.Fact{Relation: step.Relations[l.Relation], Degree: 1}
	for _, arg := range l.Args {
		var cell facts.Cell
		if arg < 0 {
			cell = step.Library.Constants[^arg].In(m.frame)
		} else if nodes[arg] != 0 {
			cell = r.Object.Cells[nodes[arg]]
		}
		if cell == 0 {
			return nil
		}
		fact.Args = append(fact.Args, m.Database().Value(cell))
	}
	return fact
}
