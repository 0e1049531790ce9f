package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// separateSubgoals moves each part of a body that shares no variable with the rest of its clause into
// a relation without columns. It is then solved once, and not for each solution of the rest.
func (c *Checker) separateSubgoals(clause *plan.Clause) {
	head := clause.Head.Relation
	if head.Hidden || head.Owner != nil || head.Keeps() != facts.KeepsAll {
		return
	}
	wanted := clause.Head.Registers()
	if clause.Weight != nil {
		wanted = append(wanted, clause.Weight.Needs()...)
	}
	for _, part := range connectedParts(clause.Body) {
		rest := slices.DeleteFunc(slices.Clone(clause.Body), func(l *plan.Literal) bool { return slices.Contains(part, l) })
		if !isSubgoal(part, wanted) || !slices.ContainsFunc(rest, func(l *plan.Literal) bool { return l.Kind == plan.Present && l.Registers() != nil }) {
			continue
		}
		subgoal := plan.Atom{Relation: program{c}.Hidden(head, nil)}
		subgoal.Relation.Subgoal = true
		subgoal.Relation.Clauses = []*plan.Clause{{Syntax: clause.Syntax, Head: subgoal, Body: part, Registers: clause.Registers, Auxiliary: true}}
		subgoal.Relation.Ring = head.Ring
		clause.Body = slices.Insert(rest, slices.Index(clause.Body, part[0]), &plan.Literal{Syntax: part[0].Syntax, Atom: subgoal})
	}
}

func registersOf(l *plan.Literal) []*plan.Register { return slices.Concat(l.Registers(), l.Needs()) }

// connectedParts groups literals that share variables, each in the order of the body.
func connectedParts(body []*plan.Literal) (parts [][]*plan.Literal) {
	taken := map[*plan.Literal]bool{}
	for _, first := range body {
		if taken[first] {
			continue
		}
		own, registers := map[*plan.Literal]bool{first: true}, registersOf(first)
		for i := 0; i < len(registers); i++ {
			for _, l := range body {
				if !own[l] && slices.Contains(registersOf(l), registers[i]) {
					own[l], registers = true, append(registers, registersOf(l)...)
				}
			}
		}
		part := slices.DeleteFunc(slices.Clone(body), func(l *plan.Literal) bool { return !own[l] })
		for _, l := range part {
			taken[l] = true
		}
		parts = append(parts, part)
	}
	return parts
}

// isSubgoal reports whether a part takes a search, and gives nothing that is wanted. One that can be
// a fault stays, since the rest of the body may rule it out.
func isSubgoal(part []*plan.Literal, wanted []*plan.Register) (searches bool) {
	var seen []*plan.Register
	for _, l := range part {
		if l.Formula.MayFail() || l.Formula != nil && (l.Formula.Partial || l.Formula.Aggregates != nil) {
			return false
		}
		for _, r := range registersOf(l) {
			if slices.Contains(wanted, r) || l.Kind == plan.Equation && r.Name != "" && len(l.Needs()) == 0 {
				return false
			}
			searches, seen = searches || r.Name != "" && r.Name != "_" && slices.Contains(seen, r), append(seen, r)
		}
	}
	return searches
}
