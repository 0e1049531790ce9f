package ground

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// conflict names hard statements that cannot all hold, in a network that is proved impossible.
// Each has the cases of it that take part, and those have the facts that they come from.
func (c *Cause) conflict(p *proof.Prover, g *Grounding, withFacts bool) (proofs []explain.Proof) {
	if c.File != nil {
		return c.File.conflict(g)
	}
	const detailed = 5
	statement := func(i int) int { return int(g.Origins[i].Statement) }
	for rest := g.Conflict(contextOf(g.db), statement); len(rest) > 0; {
		cases := slices.IndexFunc(rest, func(i int) bool { return statement(i) != statement(rest[0]) })
		if cases < 0 {
			cases = len(rest)
		}
		var whole explain.Proof
		c.Written[statement(rest[0])].Source.Cite(&whole)
		whole = explain.Proof{Literal: whole.Rule + "  (" + spell.Line(whole.File, whole.Line) + ")", Degree: 1}
		if cases > 1 {
			whole.Note = fmt.Sprint(cases, " cases")
		}
		for n, i := range rest[:cases] {
			if n == detailed {
				whole.Premises = append(whole.Premises, explain.Proof{Literal: fmt.Sprint("and ", cases-n, " more"), Degree: 1})
				break
			}
			whole.Premises = append(whole.Premises, c.demand(p, g, i, withFacts))
		}
		proofs, rest = append(proofs, whole), rest[cases:]
	}
	return proofs
}

// demand says what a constraint asks for.
func (c *Cause) demand(p *proof.Prover, g *Grounding, i int, withFacts bool) explain.Proof {
	origin := g.Origins[i]
	s, result := &g.block.Statements[origin.Statement], explain.Proof{Degree: 1}
	if withFacts && s.Relation != None {
		result.Premises = p.Grounds(s.Relation, g.row(origin))
	}
	switch literals := few(g.Of(i), func(l hopfield.Literal) string { return spellLiteral(p, g, l) }); {
	case s.Limit != nil:
		verb := "needs "
		if origin.AtMost {
			verb = "allows "
		}
		among := " of "
		if s.weighted() {
			verb, among = verb+"a weight of ", " among "
		}
		atoms, escapes := counted(p, g, origin)
		if result.Literal = verb + spell.Value(g.db.Number(s.Limit.in(g.row(origin)))); atoms != "" {
			result.Literal += among + atoms
		}
		if escapes != "" {
			result.Literal += ", or else " + escapes
		}
		if spare := g.Spare(i); spare < 0 && (origin.AtMost || s.weighted()) {
			result.Note = "every choice misses that by " + spell.Value(float64(-spare)*g.UnitOf(i)) + " or more"
		} else if spare < 0 {
			result.Note = fmt.Sprint("only ", len(g.Of(i)), " can be chosen")
		}
	case len(g.Of(i)) == 0:
		result.Literal = "fails in every state, since choose offers no atom that could meet it"
	case len(g.Of(i)) == 1:
		result.Literal = "needs " + literals
	default:
		result.Literal = "needs one of " + literals
	}
	if bindings := c.bindings(g, origin); bindings != "" {
		result.Literal = bindings[1:] + ", it " + result.Literal
	} else {
		result.Literal = "it " + result.Literal
	}
	return result
}

// counted spells the atoms in a bound's braces, with their weights, and the literals that would lift the bound.
// It goes back to the statement, since the network has rescaled the weights and mixed both kinds.
func counted(p *proof.Prover, g *Grounding, origin Origin) (atoms, escapes string) {
	s, work := &g.block.Statements[origin.Statement], grounder{Grounding: g}
	if s.Relation == None {
		work.gather(s, nil, 1)
	} else {
		relation := &g.db.Relations[s.Relation]
		work.gather(s, relation, relation.Len())
	}
	work.collect(s, origin, g.row(origin))
	var literals []hopfield.Literal
	weights := map[hopfield.Literal]float64{}
	for _, m := range work.members {
		literals, weights[m.literal] = append(literals, m.literal), weights[m.literal]+m.weight
	}
	slices.Sort(literals)
	slices.Sort(work.escapes)
	atoms = few(slices.Compact(literals), func(l hopfield.Literal) string {
		if s.weighted() {
			return spellLiteral(p, g, l) + " weighing " + spell.Value(weights[l])
		}
		return spellLiteral(p, g, l)
	})
	return atoms, few(slices.Compact(work.escapes), func(l hopfield.Literal) string { return spellLiteral(p, g, l) })
}

func spellLiteral(p *proof.Prover, g *Grounding, literal hopfield.Literal) string {
	if literal.Positive() {
		return p.Spell(g.Atom(literal.Atom()))
	}
	return "not " + p.Spell(g.Atom(literal.Atom()))
}

// few lists the first few literals.
func few(literals []hopfield.Literal, text func(hopfield.Literal) string) string {
	const shown = 6
	var texts []string
	for i, literal := range literals {
		if i == shown {
			texts = append(texts, "…")
			break
		}
		texts = append(texts, text(literal))
	}
	return strings.Join(texts, ", ")
}

// conflict numbers the clauses anew, since the network has left out those that always hold.
func (n *Numbered) conflict(g *Grounding) (proofs []explain.Proof) {
	const shown = 20
	conflict := g.Conflict(contextOf(g.db), func(int) int { return 0 })
	var scratch hopfield.Network
	var literals []hopfield.Literal
	rest, constraint := n.Literals, 0
	for i := 0; len(conflict) > 0 && len(proofs) < shown; i++ {
		clause := rest[:slices.Index(rest, 0)]
		rest, literals = rest[len(clause)+1:], literals[:0]
		for _, literal := range clause {
			literals = append(literals, hopfield.Is(int(max(literal, -literal))-1, literal > 0))
		}
		scratch.Literals, scratch.Constraints = scratch.Literals[:0], scratch.Constraints[:0]
		if n.Weights != nil && n.Weights[i] == 0 || !scratch.Add(literals, 1, hopfield.Hard) {
			continue
		}
		if constraint++; constraint-1 == conflict[0] {
			text := fmt.Sprint("clause ", i+1, " ", clause, "  (", spell.Line(n.Path, int(n.Lines[i])), ")")
			proofs, conflict = append(proofs, explain.Proof{Literal: text, Degree: 1}), conflict[1:]
		}
	}
	if len(conflict) > 0 {
		proofs = append(proofs, explain.Proof{Literal: fmt.Sprint("and ", len(conflict), " more"), Degree: 1})
	}
	return proofs
}
