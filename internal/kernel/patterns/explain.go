package patterns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// The bounds of an explanation. Its own searches only illustrate, and are brief.
const (
	classesShown  = 3
	literalsShown = 60
	briefSearch   = 100_000 // nodes
)

// Cause explains a block. Its evidence is the Network.
type Cause struct {
	Reads    []int32 // variables
	Formulas []Written
	Nevers   []explain.Source
	Classes  []string // their names, if the mode is weighted
}

// Written is a formula in the source, with its cells expanded. Its variables are
// numbered as they first appear.
type Written struct {
	Source    explain.Source
	Name      string // of its head
	Variables Variables
	Literals  []Literal
	Spellings []string // by literal, with each variable as its number between two Marks
}

// Mark sets a variable off in a spelling.
const Mark = "\x00"

// A recognition is a block as the last record left it.
type recognition struct {
	*Recogniser
	*Cause
}

// Explain gives the best match of the leading classes.
func (c *Cause) Explain(s *explain.Subject) {
	n, finding := s.Evidence.(*Network), s.Finding
	if s.Read(c.Reads); !s.Has(int32(n.Slots.Proved)) {
		finding.Summary += ": " + n.Wanting(proof.Of(s.Trace).DB)
		return
	}
	r := recognition{n.On(proof.Of(s.Trace).DB), c}
	if n.Mode == Weighted {
		r.explainWeights(s)
		return
	}
	found := slices.Clone(r.Findings)
	if n.Mode == Exact {
		found = r.embeddings(s.Frame[n.Slots.Degrees:])
	}
	found = leading(found)
	switch wanting := proof.Of(s.Trace).DB.Wanting(n.Load.Reads...); {
	case wanting != "":
		finding.Summary += "; more may match, since " + wanting
	case len(found) == 0 && n.Mode == Exact && r.Proved:
		finding.Summary += ": no class matches"
		found = leading(r.nearMisses())
	case len(found) == 0 && r.Proved:
		finding.Summary += ": no class has a fragment that is free of contradiction"
	}
	if !r.Proved {
		finding.Summary += "; unproved, since the search ran out of nodes"
	}
	for _, f := range found {
		finding.Proofs = append(finding.Proofs, r.proof(f))
	}
}

// leading returns the first few findings by degree, and then by q.
func leading(found []Finding) []Finding {
	found = slices.DeleteFunc(found, func(f Finding) bool { return f.Matched == 0 })
	slices.SortStableFunc(found, func(a, b Finding) int {
		switch {
		case a.Degree != b.Degree:
			return cmp.Compare(b.Degree, a.Degree)
		case a.Degree == 0:
			return cmp.Compare(b.Certainty, a.Certainty)
		}
		return b.Votes - a.Votes
	})
	return found[:min(len(found), classesShown)]
}

// embeddings returns the first one of each class that matches.
func (r recognition) embeddings(degrees []float64) []Finding {
	found := make([]Finding, r.network.Classes)
	r.Match(Request{Limit: 1, Visit: func(formula int, at []Node) bool {
		class := r.network.Formulas[formula].Class
		whole := Fragment{Matched: len(r.Formulas[formula].Literals), Bound: len(at), At: slices.Clone(at)}
		found[class] = Finding{Fragment: whole, Formula: formula, Degree: degrees[class], Certainty: 1}
		return true
	}})
	return found
}

// nearMisses returns how far each class comes, with degree 0.
func (r recognition) nearMisses() []Finding {
	n := r.network
	found := make([]Finding, n.Classes)
	for formula := range n.Formulas {
		class := n.Formulas[formula].Class
		if class == NoClass {
			continue
		}
		p := n.NewPattern(n.LiteralsOf(formula))
		best, _ := r.Search.Best(p, &r.Object, Goal{Lenient: true, Nodes: max(100, briefSearch/int64(len(n.Formulas)))})
		if q, _ := p.Shares(best); q > found[class].Certainty {
			found[class] = Finding{Fragment: best, Formula: formula, Certainty: q}
		}
	}
	return found
}

func (r recognition) proof(f Finding) explain.Proof {
	w := &r.Formulas[f.Formula]
	tree := explain.Proof{
		Literal: w.Name, Degree: f.Degree,
		Note: fmt.Sprintf("q = %d/%d, r = %d/%d", f.Matched, len(w.Literals), f.Bound, len(w.Variables.Names)),
	}
	if w.Source.Cite(&tree); f.Votes > 1 {
		tree.Note += fmt.Sprintf(", and %d of its clauses reach this degree", f.Votes)
	}
	add := func(title string, items []string) {
		if len(items) > literalsShown {
			items = append(items[:literalsShown], fmt.Sprintf("and %d more", len(items)-literalsShown))
		}
		if len(items) > 0 {
			tree.Premises = append(tree.Premises, explain.Proof{Literal: title, Degree: 1, Note: strings.Join(items, ", ")})
		}
	}
	var mapping []string
	for v, name := range w.Variables.Names {
		if node := f.At[w.Variables.Places[v]]; node != 0 {
			mapping = append(mapping, name+" = "+proof.Constant(r.Value(node)))
		}
	}
	matched, missing, refuted := r.judge(w, f.At)
	add("mapping", mapping)
	add("matched", matched)
	add("missing", missing)
	add("contradicted", refuted)
	switch mode := r.network.Mode; {
	case mode == Exact && f.Degree == 0 && f.Matched == len(w.Literals):
		tree.Note += ", but it leaves elements of the object unused"
	case mode == Cells:
		tree.Note += ", certainty " + spell.Degree(f.Certainty)
	case mode == Fuzzy:
		p := r.network.NewPattern(r.network.LiteralsOf(f.Formula))
		if larger, _ := r.Search.Best(p, &r.Object, Goal{Above: f.Matched, Lenient: true, Nodes: briefSearch}); larger.At != nil {
			_, _, refuted = r.judge(w, larger.At)
			add(fmt.Sprintf("a fragment of q = %d/%d is contradicted", larger.Matched, len(w.Literals)), refuted)
		}
	}
	return tree
}

// judge spells a formula's literals under some bindings, by how they fare.
func (r recognition) judge(w *Written, at []Node) (matched, missing, refuted []string) {
	bindings, values := make([]Node, len(w.Variables.Names)), slices.Clone(w.Variables.Names)
	for v, place := range w.Variables.Places {
		if bindings[v] = at[place]; bindings[v] != 0 {
			values[v] = proof.Constant(r.Value(bindings[v]))
		}
	}
	for i := range w.Literals {
		text := spelled(w.Spellings[i], values)
		switch holds, why := r.Search.Judge(&w.Literals[i], &r.Object, bindings); {
		case holds:
			matched = append(matched, text)
		case why == Unrefuted, why == ByDenial && r.network.Mode == Exact: // which takes a denial for absence
			missing = append(missing, text)
		case why == ByFact:
			refuted = append(refuted, text+" by the fact")
		case why == ByDenial:
			refuted = append(refuted, text+" by its denial")
		default:
			refuted = append(refuted, text+" by the never on "+spell.Line(r.Nevers[why].File, r.Nevers[why].Line))
		}
	}
	return matched, missing, refuted
}

func spelled(spelling string, values []string) string {
	parts := strings.Split(spelling, Mark)
	for i := 1; i < len(parts); i += 2 {
		if v, err := strconv.Atoi(parts[i]); err == nil && v >= 0 && v < len(values) {
			parts[i] = values[v]
		}
	}
	return strings.Join(parts, "")
}

// Best returns the finding that an explanation gives first, or one that matches nothing.
func (c *Cause) Best(recogniser *Recogniser, frame []float64) Finding {
	r, n := recognition{recogniser, c}, recogniser.network
	if n.Mode == Weighted {
		return r.heaviest(frame)
	}
	found := slices.Clone(r.Findings)
	if n.Mode == Exact {
		found = r.embeddings(frame[n.Slots.Degrees:])
	}
	if found = leading(found); len(found) == 0 {
		found = leading(r.nearMisses())
	}
	return append(found, Finding{})[0]
}

// Spell words each of a formula's literals, with the nodes that its variables are bound to.
func (w *Written) Spell(r *Recogniser, bindings []Node) []string {
	values, texts := slices.Clone(w.Variables.Names), make([]string, len(w.Literals))
	for v, node := range bindings {
		if node != 0 {
			values[v] = proof.Constant(r.Value(node))
		}
	}
	for i := range texts {
		texts[i] = spelled(w.Spellings[i], values)
	}
	return texts
}
