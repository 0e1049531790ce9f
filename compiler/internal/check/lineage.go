package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A sum or a count must not lose the given rows that fall together in one fact. This file
// finds the atoms behind which there may be such rows, and lists them as the aggregate's Rows.
// For a derived relation it copies the clauses into a lineage, whose facts end in the ids of
// the rows that they stand for. See facts.Relation.Times.
//
// A clause's head stands for the rows of an atom if it keeps a number that is summed, or all
// of the atom's columns, or both a name and a number. Any other head, such as that of
// customer(C) :- order(C, _), names a thing of its own.

// A lineage is a relation as one kind of aggregate reads it.
type lineage struct {
	of      *plan.Relation
	clauses []lineageClause
	ids     int           // how many columns follow the fact's own; 0 if no rows are behind it
	merging facts.Merging // what its clauses add to the aggregate's
	made    *plan.Relation
}

type lineageKey struct {
	*plan.Relation
	summed uint64 // a bit for each column
}

type lineageClause struct {
	*plan.Clause
	sources []*lineage // by literal; nil where the head does not stand for its rows
	drops   bool       // a column of one of them
}

// traceRows lists the Rows of the aggregates in some clauses, whose relations are all lowered.
func (c *Checker) traceRows(clauses []*plan.Clause) {
	for _, clause := range clauses {
		for _, l := range clause.Body {
			c.traceFormula(l.Formula)
		}
		c.traceFormula(clause.Weight)
	}
}

func (c *Checker) traceFormula(f *plan.Formula) {
	if f == nil || !c.Planning() {
		return
	}
	for _, a := range f.Aggregates {
		c.traceRows([]*plan.Clause{{Body: a.Body, Weight: a.Value}})
		if a.Kind != plan.Sum || a.Rows != nil {
			continue
		}
		summed := feeding(a.Body, a.Value.Reads)
		for _, l := range a.Body {
			if l.Kind != plan.Present {
				continue
			}
			columns := columnsWith(l, summed)
			from := c.lineage(l.Relation, columns)
			if from.ids == 0 {
				continue
			}
			rows := plan.Counted{Literal: &plan.Literal{Syntax: l.Syntax, Atom: l.Atom, Crisp: true}, Arity: len(l.Args), Merging: from.merging}
			if len(a.Syntax.(*lang.Aggregate).Values) > 0 {
				rows.Merging |= facts.EqualRows
			}
			if columns != 0 {
				rows.Merging |= facts.Amounts
			}
			if c.count(l.Relation); l.Relation.Stored != l.Relation {
				rows.Atom = c.withIDs(l, from)
			}
			a.Rows = append(a.Rows, rows)
		}
	}
}

// feeding adds to some registers those from which a body computes them.
func feeding(body []*plan.Literal, registers []*plan.Register) []*plan.Register {
	registers = slices.Clone(registers)
	for i := 0; i < len(registers); i++ {
		for _, l := range body {
			if l.Kind != plan.Same && l.Kind != plan.Equation || !slices.Contains(l.Registers(), registers[i]) {
				continue
			}
			for _, r := range slices.Concat(l.Registers(), reads(l)) {
				if !slices.Contains(registers, r) {
					registers = append(registers, r)
				}
			}
		}
	}
	return registers
}

func reads(l *plan.Literal) []*plan.Register {
	if l.Formula == nil {
		return nil
	}
	return l.Formula.Reads
}

// columnsWith has a bit for each column of numbers in which an atom has one of some registers.
func columnsWith(l *plan.Literal, registers []*plan.Register) (columns uint64) {
	for i, arg := range l.Args {
		if l.Relation.Columns[i].IsNumber && slices.Contains(registers, arg.Register) {
			columns |= 1 << i
		}
	}
	return columns
}

// lineage follows a relation back to the given rows.
func (c *Checker) lineage(r *plan.Relation, summed uint64) *lineage {
	var found []*lineage
	var follow func(r *plan.Relation, summed uint64) *lineage
	follow = func(r *plan.Relation, summed uint64) *lineage {
		if known := c.lineages[lineageKey{r, summed}]; known != nil {
			return known
		}
		l := &lineage{of: r}
		c.lineages[lineageKey{r, summed}] = l
		switch {
		case r.Distinct || r.Owner != nil:
		case r.Stored == r:
			l.ids = 1
		default:
			l.clauses = lineageClauses(r, summed, follow)
		}
		found = append(found, l)
		return l
	}
	top := follow(r, summed)
	for grew := true; grew; { // a recursion passes its ids on, and adds none
		grew = false
		for _, l := range found {
			grew = l.widen() || grew
		}
	}
	return top
}

// lineageClauses finds the atoms for which each of a relation's heads stands. A recursion
// is followed only if it hands one summed number on unchanged, since what else it derives
// is no row: a path is not an edge.
func lineageClauses(r *plan.Relation, summed uint64, follow func(*plan.Relation, uint64) *lineage) (list []lineageClause) {
	recursive := slices.ContainsFunc(r.Clauses, func(clause *plan.Clause) bool {
		return clause.Syntax != nil && slices.ContainsFunc(clause.Body, func(l *plan.Literal) bool { return leadsTo(l, r, map[*plan.Relation]bool{}) })
	})
	columns := make([][]uint64, len(r.Clauses))
	for i, clause := range r.Clauses {
		var amounts []*plan.Register
		for column, arg := range clause.Head.Args {
			if summed>>column&1 != 0 && arg.Register != nil {
				amounts = append(amounts, arg.Register)
			}
		}
		columns[i] = make([]uint64, len(clause.Body))
		carriers := 0
		for j, l := range clause.Body {
			if l.Kind != plan.Present {
				continue
			}
			if columns[i][j] = columnsWith(l, feeding(clause.Body, amounts)); columns[i][j] == 0 || !recursive {
				continue
			}
			if carriers++; carriers > 1 || columnsWith(l, amounts) == 0 && leadsTo(l, r, map[*plan.Relation]bool{}) {
				return nil
			}
		}
	}
	for i, clause := range r.Clauses {
		entry := lineageClause{Clause: clause, sources: make([]*lineage, len(clause.Body))}
		for j, l := range clause.Body {
			if l.Kind != plan.Present || l.Registers() == nil { // a switch, and no row
				continue
			}
			if all, measure := keeps(clause, l); columns[i][j] != 0 || !recursive && (all || measure) {
				entry.sources[j], entry.drops = follow(l.Relation, columns[i][j]), entry.drops || !all
			}
		}
		list = append(list, entry)
	}
	return list
}

// leadsTo reports whether a literal reads a relation, directly or through clauses.
func leadsTo(l *plan.Literal, goal *plan.Relation, seen map[*plan.Relation]bool) bool {
	if l.Kind != plan.Present || seen[l.Relation] {
		return false
	}
	seen[l.Relation] = true
	return l.Relation == goal || slices.ContainsFunc(l.Relation.Clauses, func(clause *plan.Clause) bool {
		return slices.ContainsFunc(clause.Body, func(l *plan.Literal) bool { return leadsTo(l, goal, seen) })
	})
}

// keeps reports whether a clause's head has all of an atom's columns, and whether it has a name and a number.
func keeps(clause *plan.Clause, l *plan.Literal) (all, measure bool) {
	kept := feeding(clause.Body, clause.Head.Registers())
	for _, other := range clause.Body { // such as an input, which has one value
		if other.Kind == plan.Equation && other.Formula.Span == nil && len(other.Needs()) == 0 {
			kept = append(kept, other.Args[0].Register)
		}
	}
	all, name := true, false
	for i, arg := range l.Args {
		isKept := slices.Contains(kept, arg.Register)
		all, name = all && (isKept || arg.Register == nil), name || isKept && !l.Relation.Columns[i].IsNumber
	}
	return all, name && columnsWith(l, kept) != 0
}

// widen takes in what is now known of the sources, and reports whether that changed anything.
func (l *lineage) widen() bool {
	ids, merging := l.ids, l.merging
	for _, clause := range l.clauses {
		sum := 0
		for _, source := range clause.sources {
			if source != nil {
				sum, l.merging = sum+source.ids, l.merging|source.merging
			}
		}
		if l.ids = max(l.ids, min(sum, facts.MaxArity-len(l.of.Columns))); sum > 0 && clause.drops {
			l.merging |= facts.OtherFacts
		}
	}
	if l.of.Repeats && l.clauses != nil {
		l.merging |= facts.EachCounts
	}
	return ids != l.ids || merging != l.merging
}

// count makes a relation's table remember its rows, if it holds given facts.
func (c *Checker) count(r *plan.Relation) {
	table := &c.Facts().Tables[r.Number]
	if r.Stored != r || table.Counted {
		return
	}
	table.Counted, table.Repeats, table.Name = true, r.Repeats, lang.Quote(r.Name)
	for _, fact := range c.numbered[r.Number].stated {
		at := fact.statement.Position()
		table.Origins = append(table.Origins, facts.Origin{File: c.Model.FileOf(at), Line: at.Line()})
	}
}

// withIDs returns an atom of a lineage: a literal's arguments, and a new register for each id.
func (c *Checker) withIDs(l *plan.Literal, from *lineage) plan.Atom {
	atom := plan.Atom{Relation: c.lineageRelation(from), Args: slices.Clone(l.Args)}
	for range from.ids {
		atom.Args = append(atom.Args, plan.Argument{Register: c.newRegister(&body{}, from.of, "_ row", false)})
	}
	return atom
}

func (c *Checker) lineageRelation(l *lineage) *plan.Relation {
	if l.of.Stored == l.of { // however it is read
		if number := c.Facts().Tables[l.of.Number].Lineage; number != 0 {
			l.made = c.Model.Relations[number]
		}
	}
	if l.made != nil {
		return l.made
	}
	l.made = program{c}.Hidden(l.of, slices.Concat(l.of.Columns, make([]plan.Column, l.ids)))
	c.Facts().Tables[l.made.Number].Name = lang.Quote(l.of.Name)
	if c.count(l.of); l.of.Stored == l.of {
		c.Facts().Tables[l.of.Number].Lineage = l.made.Number
	}
	for _, original := range l.clauses {
		clause := *original.Clause
		clause.Body = slices.Clone(clause.Body)
		var ids []plan.Argument
		for i, source := range original.sources {
			if source != nil && source.ids > 0 {
				literal := *clause.Body[i]
				literal.Atom = c.withIDs(&literal, source)
				clause.Body[i], ids = &literal, append(ids, literal.Args[len(source.of.Columns):]...)
			}
		}
		if ids == nil {
			continue
		}
		clause.Registers = slices.Concat(clause.Registers, plan.Atom{Args: ids}.Registers())
		for len(ids) < l.ids { // an id that stands twice counts once
			ids = append(ids, ids[0])
		}
		clause.Head = plan.Atom{Relation: l.made, Args: slices.Concat(clause.Head.Args, ids[:l.ids])}
		l.made.Clauses = append(l.made.Clauses, &clause)
	}
	return l.made
}
