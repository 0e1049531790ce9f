package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// A joiner is what a machine's joins work in.
type joiner struct {
	db      *facts.Database
	machine *Machine
	frame   []float64
	cells   []facts.Cell // by register
	row     [facts.MaxArity]facts.Cell
	limits  []float64
	fold    *facts.Fold // of the innermost aggregate

	prover   *proof.Prover         // nil until something is described
	recorded map[*plan.Clause]int  // their numbers, once an explanation is asked for
	derived  map[*plan.Clause]bool // the machine's
}

// A move runs the rest of a join, for one binding of the degree given.
type move func(j *joiner, degree float64)

// An argument is a register's number or, where that is negative, a constant.
type argument struct {
	register int32
	constant facts.Cell
}

func argumentOf(arg plan.Argument) argument {
	if arg.Register == nil {
		return argument{-1, arg.Constant}
	}
	return argument{register: int32(arg.Register.Number)}
}

func argumentsOf(args []plan.Argument) (list []argument) {
	for _, arg := range args {
		list = append(list, argumentOf(arg))
	}
	return list
}

func (j *joiner) cell(arg argument) facts.Cell {
	if arg.register < 0 {
		return arg.constant
	}
	return j.cells[arg.register]
}

// fill returns the arguments' cells, until the next call.
func (j *joiner) fill(args []argument) []facts.Cell {
	row := j.row[:len(args)]
	for i, arg := range args {
		row[i] = j.cell(arg)
	}
	return row
}

// link chains moves into one. The clause is nil for an aggregate's.
func link(clause *plan.Clause, moves []plan.Move) move { return linkAfter(nil, clause, moves) }

func linkAfter(before []plan.Move, clause *plan.Clause, moves []plan.Move) (next move) {
	for i := len(moves) - 1; i >= 0; i-- {
		switch m := &moves[i]; m.Op {
		case plan.Derive:
			next = derive(clause, m.Register, legend.Bound(clause, slices.Concat(before, moves)))
		case plan.Fork:
			next = fork(m.Rivals, next, linkAfter(slices.Concat(before, moves[:i]), clause, m.Moves))
		default:
			next = linkOne(m, next)
		}
	}
	return next
}

func fork(rivals []plan.Move, first, second move) move {
	sizer := func(m *plan.Move) func(*joiner) int {
		relation, columns, key := m.Literal.Relation.Number, m.KeyBits(), keyOf(m)
		return func(j *joiner) int { return j.db.Relations[relation].Index(columns).Size(j.fill(key)...) }
	}
	ofFirst, ofSecond := sizer(&rivals[0]), sizer(&rivals[1])
	return func(j *joiner, degree float64) {
		if ofSecond(j) < ofFirst(j) {
			second(j, degree)
		} else {
			first(j, degree)
		}
	}
}

func linkOne(m *plan.Move, next move) move {
	switch m.Op {
	case plan.Scan:
		return scan(m, next)
	case plan.Probe:
		return probe(m, next)
	case plan.Lacks:
		return lacks(m.Head, next)
	case plan.Compare:
		return compare(m.Literal, next)
	case plan.Copy, plan.Load, plan.Intern, plan.Lookup:
		return transfer(m, next)
	case plan.Enumerate, plan.InRange:
		return enumerate(m, next)
	case plan.Work:
		return operate(m.Operation, next)
	case plan.Gather:
		return gather(m, next)
	case plan.Repeat:
		return repeat(m, next)
	case plan.Collect:
		return collect(m)
	case plan.Doubt:
		if r := m.Head.Relation; r != nil {
			return func(j *joiner, degree float64) { j.db.Doubt(degree, j.db.Wanting(r.Number)) }
		}
		return func(j *joiner, degree float64) { j.db.Doubt(degree, m.Cause) }
	}
	return evaluate(m, next)
}

// keyOf returns the arguments of an atom's key columns.
func keyOf(m *plan.Move) (key []argument) {
	for _, column := range m.Key {
		key = append(key, argumentOf(m.Literal.Args[column]))
	}
	return key
}

// A pattern binds and checks the cells of a scanned row or entry.
type pattern struct {
	binds, checks []columnArg
	crisp         bool
}

type columnArg struct {
	offset int
	argument
}

func patternOf(m *plan.Move) *pattern {
	args := func(columns []int) (list []columnArg) {
		for _, column := range columns {
			list = append(list, columnArg{m.Offset(column), argumentOf(m.Literal.Args[column])})
		}
		return list
	}
	return &pattern{args(m.Binds), args(m.Checks), m.Literal.Crisp}
}

// match goes on if a row fits. The degree includes the row's.
func (p *pattern) match(j *joiner, row []facts.Cell, degree float64, next move) {
	for _, bind := range p.binds {
		j.cells[bind.register] = row[bind.offset]
	}
	for _, check := range p.checks {
		if j.cell(check.argument) != row[check.offset] {
			return
		}
	}
	if !p.crisp {
		next(j, degree)
	} else if facts.Holds(degree) {
		next(j, 1)
	}
}

func scan(m *plan.Move, next move) move {
	relation, p := m.Literal.Relation.Number, patternOf(m)
	if columns := m.KeyBits(); m.Rows == plan.DistinctRows {
		return func(j *joiner, degree float64) {
			keys := j.db.Relations[relation].Index(columns)
			for i, end := keys.All(); i < end; i++ {
				p.match(j, keys.Row(i), keys.Weaken(degree, i), next)
			}
		}
	}
	if !m.IsGrouped() {
		span := [...]func(*facts.Relation) (int, int){
			plan.AllRows: (*facts.Relation).All, plan.FreshRows: (*facts.Relation).Fresh, plan.OldRows: (*facts.Relation).Old,
		}[m.Rows]
		return func(j *joiner, degree float64) {
			r := &j.db.Relations[relation]
			for i, end := span(r); i < end; i++ {
				p.match(j, r.Row(i), r.Weaken(degree, i), next)
			}
		}
	}
	columns, key, size, onlyOld := m.KeyBits(), keyOf(m), m.EntrySize(), m.Rows == plan.OldRows
	if size == 2 && len(p.binds) == 1 && !p.crisp && !onlyOld && m.Limits == nil { // the commonest loop
		register := p.binds[0].register
		return func(j *joiner, degree float64) {
			r := &j.db.Relations[relation]
			for group := r.Index(columns).Group(j.fill(key)...); len(group) >= 2; group = group[2:] {
				j.cells[register] = group[1]
				next(j, r.Weaken(degree, int(group[0])))
			}
		}
	}
	limited := m.LimitBits()
	return func(j *joiner, degree float64) {
		r := &j.db.Relations[relation]
		var group []facts.Cell
		if limited == 0 {
			group = r.Index(columns).Group(j.fill(key)...)
		} else {
			group = r.Index(columns).Within(m.Sieve(), limited, j.limitsOf(m), j.fill(key)...)
		}
		for ; len(group) > 0; group = group[size:] {
			if onlyOld && r.IsFresh(int(group[0])) {
				return
			}
			p.match(j, group, r.Weaken(degree, int(group[0])), next)
		}
	}
}

// limitsOf returns the ends of a scan's limits, until the next call.
func (j *joiner) limitsOf(m *plan.Move) []float64 {
	j.limits = j.limits[:0]
	for _, limit := range m.Limits {
		j.limits = append(j.limits, limit.Low.Eval(j.frame, 0), limit.High.Eval(j.frame, 0))
	}
	return j.limits
}

// enumerate links the moves of a range.
func enumerate(m *plan.Move, next move) move {
	span, slot := m.Literal.Formula.Span, m.Register.Slot
	return func(j *joiner, degree float64) {
		low, high, step := span[0].Eval(j.frame, 0), span[1].Eval(j.frame, 0), span[2].Eval(j.frame, 0)
		if m.Op == plan.Enumerate {
			for numbers := j.db.Range(low, high, step); numbers.Next(&j.frame[slot]); {
				next(j, degree)
			}
		} else if j.db.InRange(j.frame[slot], low, high, step) {
			next(j, degree)
		}
	}
}

func probe(m *plan.Move, next move) move {
	relation, columns, key := m.Literal.Relation.Number, m.KeyBits(), keyOf(m)
	crisp, negated := m.Literal.Crisp, m.Literal.Kind == plan.Absent
	return func(j *joiner, degree float64) {
		var best float64
		switch r := &j.db.Relations[relation]; len(key) {
		case 0:
			best = r.Best()
		case r.Arity():
			best = r.DegreeOf(j.fill(key)...)
		default:
			best = r.Index(columns).Best(j.fill(key)...)
		}
		if crisp {
			best = value.Truth(facts.Holds(best))
		}
		if negated {
			best = 1 - best
		}
		if best > 0 {
			next(j, min(degree, best))
		}
	}
}

func lacks(head plan.Atom, next move) move {
	relation, args := head.Relation.Number, argumentsOf(head.Args)
	return func(j *joiner, degree float64) {
		if j.db.Relations[relation].DegreeOf(j.fill(args)...) < degree {
			next(j, degree)
		}
	}
}

func compare(l *plan.Literal, next move) move {
	x, y, wanted := argumentOf(l.Args[0]), argumentOf(l.Args[1]), l.Kind == plan.Same || l.Kind == plan.Before
	if l.Kind == plan.Same || l.Kind == plan.Different {
		return func(j *joiner, degree float64) {
			if (j.cell(x) == j.cell(y)) == wanted {
				next(j, degree)
			}
		}
	}
	return func(j *joiner, degree float64) {
		if j.db.Before(j.cell(x), j.cell(y)) == wanted {
			next(j, degree)
		}
	}
}

// transfer fills a register or its slot.
func transfer(m *plan.Move, next move) move {
	r, from, op := *m.Register, argumentOf(m.From), m.Op
	return func(j *joiner, degree float64) {
		switch cell := &j.cells[r.Number]; {
		case op == plan.Copy:
			*cell = j.cell(from)
		case op == plan.Load && r.IsNumber:
			j.frame[r.Slot] = j.db.Number(*cell)
		case op == plan.Load:
			j.frame[r.Slot] = float64(*cell)
		case !r.IsNumber:
			*cell = facts.Cell(j.frame[r.Slot])
		case op == plan.Intern:
			*cell = j.db.Computed(j.frame[r.Slot])
		default:
			*cell = j.db.FindNumber(j.frame[r.Slot])
		}
		next(j, degree)
	}
}

// evaluate links the moves that act on an expression's value.
func evaluate(m *plan.Move, next move) move {
	return func(j *joiner, degree float64) {
		switch x := m.Value.Eval(j.frame, 0); {
		case m.Op == plan.Require && x > 0:
			j.db.Fail(m.Cause)
		case m.Op == plan.Require:
			next(j, degree)
		case m.Op == plan.Compute && value.IsFinite(x):
			j.frame[m.Register.Slot] = x
			next(j, degree)
		case m.Op == plan.Filter && x > 0:
			next(j, min(degree, x))
		case m.Op == plan.Weigh && degree*x > 0:
			next(j, degree*x)
		}
	}
}

func gather(m *plan.Move, next move) move {
	a, inner := m.Aggregate, link(nil, m.Moves)
	var shared []argument
	for _, r := range a.Shared {
		shared = append(shared, argumentOf(plan.Argument{Register: r}))
	}
	return func(j *joiner, degree float64) {
		fold, known := j.db.Fold(a.Number, a.Start(), j.fill(shared)...)
		if outer := j.fold; !known {
			j.fold = fold
			inner(j, 1)
			j.fold = outer
		}
		if j.frame[a.To] = fold.End(); next != nil {
			next(j, degree)
		}
	}
}

func repeat(m *plan.Move, next move) move {
	relation, fact, merging := m.Literal.Relation.Number, keyOf(m), m.Merging
	return func(j *joiner, degree float64) {
		for n := j.db.Relations[relation].Times(merging, j.fill(fact)...); n > 0; n-- {
			next(j, degree)
		}
	}
}

func collect(m *plan.Move) move {
	switch a := m.Aggregate; a.Kind {
	case plan.Best:
		return func(j *joiner, degree float64) { j.fold.Max(degree) }
	case plan.Count:
		distinct := argumentsOf(a.Distinct.Args)
		return func(j *joiner, _ float64) { j.fold.Count(j.fill(distinct)...) }
	case plan.Min:
		return func(j *joiner, _ float64) { j.fold.Min(m.Value.Eval(j.frame, 0)) }
	case plan.Max:
		return func(j *joiner, _ float64) { j.fold.Max(m.Value.Eval(j.frame, 0)) }
	default:
		return func(j *joiner, _ float64) { j.fold.Sum(m.Value.Eval(j.frame, 0)) }
	}
}

// offer is derive for a min or a max. Unless inSlot is nil, that register has the value, and no cell yet.
func offer(clause *plan.Clause, inSlot *plan.Register, bound []legend.Binding) move {
	relation, args, written := clause.Head.Relation.Number, argumentsOf(clause.Head.Args), clause.Recorded()
	key, last := args[:len(args)-1], args[len(args)-1]
	return func(j *joiner, _ float64) {
		r := &j.db.Relations[relation]
		var x float64
		if inSlot != nil {
			x = j.frame[inSlot.Slot]
		} else {
			x = r.Slotted(j.cell(last))
		}
		if j.derived != nil {
			j.derived[clause] = true
		}
		if r.Offer(x, j.fill(key)...) && j.recorded != nil && written != nil {
			j.record(written, bound, 1, append(j.fill(key), r.Offered(x)))
		}
	}
}

func derive(clause *plan.Clause, inSlot *plan.Register, bound []legend.Binding) move {
	if clause.Head.Relation.Keeps() != facts.KeepsAll {
		return offer(clause, inSlot, bound)
	}
	relation, args, certain := clause.Head.Relation.Number, argumentsOf(clause.Head.Args), clause.Certain
	written := clause.Recorded()
	return func(j *joiner, degree float64) {
		if certain {
			degree = 1
		}
		if r := &j.db.Relations[relation]; len(args) == 2 {
			r.AddPair(degree, j.cell(args[0]), j.cell(args[1]))
		} else {
			r.Add(degree, j.fill(args)...)
		}
		if j.derived != nil && degree > 0 {
			j.derived[clause] = true
		}
		if j.recorded != nil && written != nil {
			j.record(written, bound, degree, j.fill(args))
		}
	}
}
