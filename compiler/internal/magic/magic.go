// Package magic rewrites clauses so that they derive only what can be asked of them. It is
// the magic-set method: a relation gets a version for each set of columns that is known
// when it is read, and each clause of that version starts with a guard, the values that
// have been asked for in those columns.
package magic

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Program is the clauses' surroundings.
type Program interface {
	// Hidden adds a relation without clauses, named after another.
	Hidden(of *plan.Relation, columns []plan.Column) *plan.Relation
	// Copy makes the clause by which one relation has another's facts.
	Copy(from, to *plan.Relation) *plan.Clause
	// IsComplete reports whether the plan deduces all of a relation anyway, or must.
	IsComplete(r *plan.Relation) bool
}

// A Rewriter makes the versions that some clauses and aggregates read.
type Rewriter struct {
	Program
	versions  map[string]version
	expanding map[*plan.Relation]bool
	// everywhere passes demands into negations and aggregates too, which may tie
	// them into a recursion that the model did not have.
	everywhere bool
}

type version struct {
	answers *plan.Relation
	asked   *plan.Relation
}

// maxSingles bounds the versions that serve one atom each.
const maxSingles = 100

// New returns a rewriter. With everywhere, what it makes may not be stratified.
func New(p Program, everywhere bool) *Rewriter {
	return &Rewriter{Program: p, versions: map[string]version{}, expanding: map[*plan.Relation]bool{}, everywhere: everywhere}
}

// Clause returns a clause that gives the same facts as another, at less cost.
func (d *Rewriter) Clause(written *plan.Clause) *plan.Clause {
	clause := copyClause(written)
	clause.Written = written
	moves, _ := clause.Plan(plan.Order{Demand: true}) // it is safe
	d.pass(clause.Syntax, moves, prefix{})
	return clause
}

// Aggregate is Clause for an aggregate that stands in a statement by itself.
func (d *Rewriter) Aggregate(written *plan.Aggregate) *plan.Aggregate {
	a := CopyAggregate(written)
	moves, _ := a.Plan(plan.Order{Demand: true})
	d.pass(nil, moves[len(moves)-1].Moves, prefix{})
	return a
}

func pick[T any](list []T, columns []int) (picked []T) {
	for _, i := range columns {
		picked = append(picked, list[i])
	}
	return picked
}

// version returns r's version for an atom with some known arguments. Where those
// can have only a single value, the atom may get a version to itself.
func (d *Rewriter) version(r *plan.Relation, args []plan.Argument, known []int, single bool) version {
	walks := single && isWalk(r, known)
	recurs := slices.ContainsFunc(r.Clauses, func(clause *plan.Clause) bool { return recursion(clause) >= 0 })
	single = single && (walks || !recurs) && !d.expanding[r] && len(d.versions) < maxSingles
	key := fmt.Sprint(r.Number, known)
	if asked := (plan.Atom{Args: pick(args, known)}); single && len(asked.Registers()) == 0 {
		key += fmt.Sprint(asked.Args)
	} else if single {
		key += fmt.Sprint(len(d.versions))
	}
	if v, ok := d.versions[key]; ok {
		return v
	}
	v := version{d.Hidden(r, r.Columns), d.Hidden(r, pick(r.Columns, known))}
	d.versions[key] = v
	if !d.expanding[r] {
		d.expanding[r] = true
		defer delete(d.expanding, r)
	}
	if single && walks {
		d.walk(r, v, known)
		return v
	}
	for _, original := range r.Clauses {
		clause := copyClause(original)
		d.guard(clause, v.asked, pick(clause.Head.Args, known), single, v.answers)
	}
	return v
}

// guard adds a clause to a relation, and lets it run only for what has been asked.
func (d *Rewriter) guard(clause *plan.Clause, asked *plan.Relation, args []plan.Argument, single bool, to *plan.Relation) {
	var p prefix
	p.add(&plan.Literal{Atom: plan.Atom{Relation: asked, Args: args}}, single)
	for _, l := range clause.Body {
		l.Late = l.Formula.MayFail() && len(l.Needs()) > 0
	}
	moves, _ := clause.Plan(plan.Order{Bound: p.bound, Demand: true}) // it is safe
	d.pass(clause.Syntax, moves, p)
	clause.Head.Relation, clause.Body = to, slices.Concat(p.literals, clause.Body)
	to.Clauses = append(to.Clauses, clause)
}

// walk makes the version of a relation that isWalk, for a single start.
func (d *Rewriter) walk(r *plan.Relation, v version, known []int) {
	reached := d.Hidden(r, v.asked.Columns)
	start := d.Copy(v.asked, reached)
	reached.Clauses = []*plan.Clause{start}
	for _, original := range r.Clauses {
		clause := copyClause(original)
		from := pick(clause.Head.Args, known)
		if step := recursion(clause); step >= 0 {
			clause.Head.Args = pick(clause.Body[step].Args, known)
			clause.Body = slices.Delete(clause.Body, step, step+1)
			d.guard(clause, reached, from, false, reached)
			continue
		}
		d.guard(clause, reached, from, false, v.answers)
		for i, column := range known {
			clause.Head.Args[column] = start.Head.Args[i]
		}
		clause.Body = slices.Concat(start.Body, clause.Body)
	}
}

// A prefix is the literals before an atom from which its demand follows: those
// that hang on a constant and compute nothing, since that might never end.
type prefix struct {
	literals []*plan.Literal
	bound    []*plan.Register
	single   []*plan.Register // have one value in all
}

func (p *prefix) add(l *plan.Literal, single bool) {
	p.literals, p.bound = append(slices.Clip(p.literals), l), slices.Concat(p.bound, l.Registers())
	if single {
		p.single = slices.Concat(p.single, l.Registers())
	}
}

// pass points a body's atoms at their versions, and adds the clauses that ask those.
func (d *Rewriter) pass(syntax lang.Statement, moves []plan.Move, p prefix) {
	isFree := func(r *plan.Register) bool { return r != nil && !slices.Contains(p.bound, r) }
	for i, move := range moves {
		l := move.Literal
		if move.Op == plan.Gather && d.everywhere {
			d.pass(syntax, move.Moves, p)
		}
		if l == nil || i+1 < len(moves) && moves[i+1].Literal == l {
			continue
		}
		var known []int
		single := true
		for column, arg := range l.Args {
			if !isFree(arg.Register) {
				known, single = append(known, column), single && (arg.Register == nil || slices.Contains(p.single, arg.Register))
			}
		}
		if l.Relation != nil && (d.everywhere || l.Kind == plan.Present) {
			d.redirect(syntax, l, known, single && len(known) > 0, p.literals)
		}
		switch l.Kind {
		case plan.Present, plan.Same:
			if len(known) > 0 && move.Op != plan.Repeat {
				p.add(l, single && l.Kind == plan.Same)
			}
		case plan.Absent:
		case plan.Equation:
			if len(l.Needs()) == 0 && isPlain(l) {
				p.add(l, true)
			}
		default:
			// A condition that may be unknown would make the demand incomplete, and so its answers.
			if !slices.ContainsFunc(l.Needs(), isFree) && isPlain(l) && (l.Formula == nil || l.Formula.Absent == nil) {
				p.add(l, false)
			}
		}
	}
}

func isPlain(l *plan.Literal) bool {
	return l.Formula == nil || !l.Formula.Partial && len(l.Formula.Aggregates) == 0
}

func (d *Rewriter) redirect(syntax lang.Statement, l *plan.Literal, known []int, single bool, prefix []*plan.Literal) {
	r := l.Relation
	if r.Keeps() != facts.KeepsAll { // a min is found only by comparing all values
		known = slices.DeleteFunc(slices.Clone(known), func(column int) bool { return column == len(r.Columns)-1 })
	}
	if len(known) == 0 || len(r.Clauses) == 0 || d.IsComplete(r) {
		return
	}
	v := d.version(r, l.Args, known, single)
	l.Relation = v.answers
	head := plan.Atom{Relation: v.asked, Args: pick(l.Args, known)}
	if len(prefix) == 0 || prefix[0].Relation != head.Relation || !slices.Equal(prefix[0].Args, head.Args) {
		v.asked.Clauses = append(v.asked.Clauses, &plan.Clause{Syntax: syntax, Head: head, Body: slices.Clone(prefix), Certain: true, Auxiliary: true})
	}
}

// recursion returns the index of the first literal that reads a clause's own relation, or −1.
func recursion(clause *plan.Clause) int {
	return slices.IndexFunc(clause.Body, func(l *plan.Literal) bool { return l.Relation == clause.Head.Relation })
}

// isWalk reports whether a relation's recursion only moves its known columns and
// hands the others through, as path(X, Z) :- edge(X, Y), path(Y, Z) does for a
// known X. From one start, it is then enough to collect where the walk can go,
// and not the answers from each of those places.
func isWalk(r *plan.Relation, known []int) bool {
	steps := 0
	for _, clause := range r.Clauses {
		at := recursion(clause)
		if clause.Weight != nil {
			return false
		} else if at < 0 {
			continue
		}
		steps++
		step := clause.Body[at]
		rest := &plan.Clause{Head: plan.Atom{Relation: r, Args: pick(step.Args, known)}, Body: slices.Delete(slices.Clone(clause.Body), at, at+1)}
		start := plan.Atom{Args: pick(clause.Head.Args, known)}.Registers()
		taken := slices.Concat(start, rest.Head.Registers())
		for _, l := range rest.Body {
			if taken = slices.Concat(taken, l.Registers(), l.Needs()); l.Kind == plan.Equation || !isPlain(l) {
				return false
			}
		}
		if _, unbound := rest.Plan(plan.Order{Bound: start}); unbound != nil || recursion(rest) >= 0 {
			return false
		}
		for i, arg := range clause.Head.Args {
			if slices.Contains(known, i) {
				continue
			}
			if arg.Register == nil || arg != step.Args[i] || slices.Contains(taken, arg.Register) {
				return false
			}
			taken = append(taken, arg.Register)
		}
	}
	return steps > 0
}

// copyClause copies a clause down to its literals, which can then be changed.
func copyClause(original *plan.Clause) *plan.Clause {
	clause := *original
	clause.Head.Args, clause.Body, clause.Weight = slices.Clone(clause.Head.Args), copyBody(clause.Body), copyFormula(clause.Weight)
	return &clause
}

func copyBody(body []*plan.Literal) (copied []*plan.Literal) {
	for _, original := range body {
		l := *original
		l.Formula = copyFormula(l.Formula)
		copied = append(copied, &l)
	}
	return copied
}

func copyFormula(original *plan.Formula) *plan.Formula {
	if original == nil {
		return nil
	}
	f := *original
	f.Aggregates = nil
	for _, a := range original.Aggregates {
		f.Aggregates = append(f.Aggregates, CopyAggregate(a))
	}
	return &f
}

// CopyAggregate copies one down to its literals, which can then be changed.
func CopyAggregate(original *plan.Aggregate) *plan.Aggregate {
	a := *original
	a.Body, a.Value, a.Rows = copyBody(a.Body), copyFormula(a.Value), slices.Clone(a.Rows)
	for i, rows := range a.Rows {
		a.Rows[i].Literal = copyBody([]*plan.Literal{rows.Literal})[0]
	}
	return &a
}
