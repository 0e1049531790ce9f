package runtime

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/facts"
	"github.com/fzr-lang/fzr/runtime/kernel/patterns"
)

// Match is a class's clause laid over an object.
type Match struct {
	*ir.Conjunction
	Degree   float64                // 0 for the nearest miss, where no class matches
	Bindings map[facts.Value]string // the variable that each element stands for
	Parts    []MatchPart            // by literal
}

// MatchPart is how one literal fares.
type MatchPart struct {
	Text           string   // with its bound variables filled in
	Fact           *ir.Fact // nil unless it is a positive atom that is fully bound
	Holds, Refuted bool
}

// BestMatch returns the match behind a block's value in the last sound Run, or nil if no class comes near.
func (m *Machine) BestMatch(step *ir.Recognise) *Match {
	if math.IsNaN(m.frame[step.Library.Slots.Proved]) {
		return nil
	}
	r := step.Network().On(m.Database())
	found := m.leadingFinding(step, r)
	if found.Matched == 0 {
		return nil
	}
	c := step.Planned[found.Formula]
	match := &Match{Conjunction: c, Degree: found.Degree, Bindings: map[facts.Value]string{}}
	nodes, spelled := make([]patterns.Node, len(c.Names)), map[string]lang.Expr{}
	for v, name := range c.Names {
		if nodes[v] = found.At[c.Places[v]]; nodes[v] != 0 {
			match.Bindings[r.Value(nodes[v])], spelled[name] = name, ir.ConstantSyntax(r.Value(nodes[v]))
		}
	}
	for i := range c.Literals {
		holds, why := r.Search.Judge(&c.Literals[i], &r.Object, nodes)
		match.Parts = append(match.Parts, MatchPart{
			Text:  lang.Text(lang.Substitute(c.Syntax[i], func(name *lang.Name) lang.Expr { return spelled[name.Text] })),
			Fact:  m.factOf(step, &c.Literals[i], r, nodes),
			Holds: holds, Refuted: !holds && why != patterns.Unrefuted,
		})
	}
	return match
}

func (m *Machine) leadingFinding(step *ir.Recognise, r *patterns.Recogniser) (found patterns.Finding) {
	n, class := step.Network(), m.frame[step.Library.Slots.Value]
	switch {
	case math.IsNaN(class):
		for formula := range step.Planned {
			p := n.NewPattern(n.LiteralsOf(formula))
			best, _ := r.Search.Best(p, &r.Object, patterns.Goal{Lenient: true, Nodes: max(100, 100_000/int64(len(step.Planned)))})
			if q, _ := p.Shares(best); q > found.Certainty && n.Formulas[formula].Class != patterns.NoClass {
				found = patterns.Finding{Fragment: best, Formula: formula, Certainty: q}
			}
		}
	case n.Mode != patterns.Exact:
		found = r.Findings[int(class)]
	default:
		r.Match(patterns.Request{Limit: 1, Visit: func(formula int, at []patterns.Node) bool {
			if c := step.Planned[formula]; c.Class == int(class) {
				found = patterns.Finding{Fragment: patterns.Fragment{Matched: len(c.Literals), At: slices.Clone(at)}, Formula: formula, Degree: 1}
			}
			return true
		}})
	}
	return found
}

func (m *Machine) factOf(step *ir.Recognise, l *patterns.Literal, r *patterns.Recogniser, nodes []patterns.Node) *ir.Fact {
	if !l.Binds() {
		return nil
	}
	fact := &ir.Fact{Relation: step.Relations[l.Relation], Degree: 1}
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
