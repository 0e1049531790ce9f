package ground

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// atomsAsExamples is how many chosen atoms are explained, where they are too many to list.
const atomsAsExamples = 3

// Cause explains a block. Its evidence is the latest Outcome.
type Cause struct {
	Proved    int32   // a slot
	Reads     []int32 // variables
	Relations []int   // that ground it
	Written   []Written
	File      *Numbered // in place of those, where the block is a DIMACS file
}

// Written is a Statement in the source.
type Written struct {
	Source    explain.Source
	Variables []string // in the columns of its relation; "" for one that has no name
	IsBound   bool
}

// Numbered is the clauses of a DIMACS file.
type Numbered struct {
	Path     string   // "" for the model's own
	Literals []int32  // n or -n, with a 0 after each clause
	Weights  []uint64 // nil where all are hard
	Lines    []int32
}

// Explain says which clauses the state violates, and what each chosen atom is needed for.
func (c *Cause) Explain(s *explain.Subject) {
	if s.Read(c.Reads); !s.Has(c.Proved) {
		s.Finding.Summary += ": " + proof.Of(s.Trace).DB.Wanting(c.Relations...)
		return
	}
	o, p := s.Evidence.(*Outcome), proof.Of(s.Trace)
	found := c.Report(p, o, true)
	s.Finding.Summary, s.Finding.Reasons, s.Finding.Proofs = s.Finding.Summary+": "+found.Summary, found.Reasons, found.Proofs
	if !o.Solved() || c.File != nil {
		return
	}
	var chosen []int
	for atom, truth := range o.State {
		if truth {
			chosen = append(chosen, atom)
		}
	}
	if len(chosen) > proof.FactsShown {
		chosen = chosen[:atomsAsExamples]
	}
	state := slices.Clone(o.State)
	for _, atom := range chosen {
		s.Finding.Proofs = append(s.Finding.Proofs, c.need(p, o.Grounding, state, atom))
	}
}

// Report says what a search has shown, and no more, with the statements that conflict or that its state violates.
// A conflict can have its facts only if the prover has recorded their derivations.
func (c *Cause) Report(p *proof.Prover, o *Outcome, withFacts bool) explain.Finding {
	if o.Impossible() {
		return explain.Finding{Summary: "no solution exists, since these cannot all hold", Proofs: c.conflict(p, o.Grounding, withFacts)}
	}
	found, cost := explain.Finding{Reasons: c.Violations(p, o.Grounding, o.State)}, o.Cost(o.State)
	switch {
	case !o.Solved():
		found.Summary = "no state was found that meets its hard clauses, though one may exist; the best violates these"
	case cost == 0:
		found.Summary = "it violates no clause"
	case o.Proved:
		found.Summary = "it costs " + spell.Value(cost) + ", the least possible, for violating these"
	default:
		found.Summary = "it costs " + spell.Value(cost) + ", the least found, and none costs less than " + spell.Value(o.Least(&o.Result)) + "; it violates these"
	}
	return found
}

// need finds the heaviest constraint that would suffer if a true atom alone were false.
func (c *Cause) need(p *proof.Prover, g *Grounding, state []bool, atom int) explain.Proof {
	heaviest, loss := 0, 0.0
	for i := range g.Origins {
		if !slices.Contains(g.Of(i), hopfield.Is(atom, true)) {
			continue
		}
		with := g.Shortfall(i, state)
		state[atom] = false
		more, cost := g.Shortfall(i, state)-with, math.MaxFloat64
		if state[atom] = true; g.Constraints[i].Weight != hopfield.Hard {
			cost = g.CostOf(i) * more
		}
		if more > 0 && cost > loss {
			heaviest, loss = i, cost
		}
	}
	proof := explain.Proof{Literal: p.Spell(g.Atom(atom)), Degree: 1, Note: "no clause needs it"}
	if loss == 0 {
		return proof
	}
	origin := g.Origins[heaviest]
	if proof.Note = "needed"; g.Constraints[heaviest].Weight != hopfield.Hard {
		proof.Note = "saves " + spell.Value(loss)
	}
	proof.Note += c.bindings(g, origin)
	c.Written[origin.Statement].Source.Cite(&proof)
	if relation := g.block.Statements[origin.Statement].Relation; relation != None {
		proof.Premises = p.Grounds(relation, g.row(origin))
	}
	return proof
}

// Violations lists the clauses that a state violates, the heaviest first. A
// reason's degree is its weight in the energy.
func (c *Cause) Violations(p *proof.Prover, g *Grounding, state []bool) (reasons []explain.Reason) {
	hard := g.HardWeight()
	if c.File != nil {
		reasons = c.File.violations(state, hard)
	}
	for i, origin := range g.Origins {
		missed := g.Shortfall(i, state)
		if missed == 0 {
			continue
		}
		written := &c.Written[origin.Statement]
		weight, how := g.CostOf(i), "violated"
		if g.Constraints[i].Weight == hopfield.Hard {
			weight, how = hard*g.UnitOf(i), "hard, and violated"
		}
		switch {
		case written.IsBound:
			how += " by " + spell.Value(missed*g.UnitOf(i))
		case len(g.Of(i)) > 0:
			how += " by " + few(g.Of(i), func(l hopfield.Literal) string { return spellLiteral(p, g, l.Not()) })
		default:
			how += " in every state, since choose offers no atom that could meet it"
		}
		reason := written.Source.Reason(weight * missed)
		reason.Unmet = how + c.bindings(g, origin)
		reasons = append(reasons, reason)
	}
	explain.SortReasons(reasons)
	return reasons
}

func (c *Cause) bindings(g *Grounding, origin Origin) string {
	var texts []string
	for column, name := range c.Written[origin.Statement].Variables {
		if name != "" {
			texts = append(texts, name+" = "+proof.Constant(g.db.Value(g.row(origin)[column])))
		}
	}
	if texts == nil {
		return ""
	}
	return " where " + strings.Join(texts, ", ")
}

func (n *Numbered) violations(state []bool, hard float64) (reasons []explain.Reason) {
	holds := func(literal int32) bool { return state[max(literal, -literal)-1] == (literal > 0) }
	rest := n.Literals
	for i, line := range n.Lines {
		literals, weight := rest[:slices.Index(rest, 0)], uint64(hopfield.Hard)
		if rest = rest[len(literals)+1:]; n.Weights != nil {
			weight = n.Weights[i]
		}
		if slices.ContainsFunc(literals, holds) || weight == 0 {
			continue
		}
		reason := explain.Reason{Degree: float64(weight), Rule: fmt.Sprint("clause ", i+1, " ", literals), File: n.Path, Line: int(line)}
		if weight == hopfield.Hard {
			reason.Degree, reason.Unmet = hard, "hard, and violated"
		}
		reasons = append(reasons, reason)
	}
	return reasons
}
