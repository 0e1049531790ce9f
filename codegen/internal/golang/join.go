package golang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// deduce runs a group of clauses, each as a method of nested loops.
func (g *generator) deduce(step *plan.Deduce) jen.Code {
	calls := func(verb string, nests []*plan.Nest, body ...jen.Code) jen.Code {
		for _, nest := range nests {
			call := g.callNest(g.nest(verb+nest.Clause.Head.Relation.Name, nest), nest)
			if nest.Needs != nil {
				call = jen.If(complete(nest.Needs...)).Block(call)
			}
			if nest.Lacks != nil {
				call = jen.If(jen.Op("!").Add(complete(nest.Lacks.Number))).Block(call)
			}
			if nest.Fresh != nil {
				call = jen.If(database().Dot("Relations").Index(jen.Lit(nest.Fresh.Number)).Dot("Grew").Call()).Block(call)
			}
			body = append(body, call)
		}
		return jen.Func().Params().Block(body...)
	}
	task, first := g.table("task "+step.Relations[0].Name, &step.Task), jen.Null()
	if g.tracing() {
		first = prover().Dot("Forget").Call(task)
	}
	start, round, doubts := calls("derive ", step.Start, first), jen.Code(jen.Nil()), jen.Code(jen.Nil())
	if len(step.Round) > 0 {
		round = calls("derive ", step.Round)
	}
	if len(step.Doubts) > 0 {
		doubts = calls("doubt ", step.Doubts)
	}
	run := "Derive"
	if step.Optimises() {
		run = "Optimise"
	}
	return g.try(database().Dot(run).Call(task, jen.Id("f").Index(jen.Op(":")), start, round, doubts))
}

// callNest calls a nest's method, on all cores where it can.
func (g *generator) callNest(method string, nest *plan.Nest) *jen.Statement {
	call, split := jen.Id("w").Dot(method).Call(), nest.Split()
	if split == nil || g.tracing() {
		return call
	}
	table := g.table("split "+method, split)
	piece := jen.Func().Params(jen.Id("db").Op("*").Add(typeOf[facts.Database](g)), jen.Id("f").Index().Float64()).Block(
		jen.Id("w").Op(":=").Id(g.work).Values(jen.Id("db").Op(":").Id("db")), jen.Copy(jen.Id("w").Dot("frame").Index(jen.Op(":")), jen.Id("f")), call)
	return jen.If(database().Dot("Shares").Call(table)).Block(database().Dot("Share").Call(table, jen.Id("w").Dot("frame").Index(jen.Op(":")), piece)).Else().Block(call)
}

func complete(relations ...int) *jen.Statement {
	return database().Dot("Complete").CallFunc(func(args *jen.Group) {
		for _, number := range relations {
			args.Lit(number)
		}
	})
}

// ask is a call that answers a question, and returns an error.
func (g *generator) ask(step *plan.Ask) jen.Code {
	words := lang.Text(step.Syntax)
	method := g.loops("ask "+words, comment("%s", words), step.Label, nil, step.Moves)
	return database().Dot("Ask").Call(
		g.table("task "+words, &step.Task), jen.Id("w").Dot("frame").Index(jen.Op(":")), jen.Id(g.name(step.Aggregate.To)), jen.Id("w").Dot(method))
}

func (g *generator) nest(words string, nest *plan.Nest) string {
	heading := comment("%s, from the facts that it already has", lang.Quote(nest.Clause.Head.Relation.Name))
	if head := nest.Clause.Head.Relation; head.Narrowed && nest.Clause.Syntax == nil {
		heading = comment("what is asked of %s", lang.Quote(head.Name))
	}
	if syntax := nest.Clause.Syntax; syntax != nil {
		heading = doc(syntax.Layout().Doc...).Add(comment("%s", lang.Text(syntax)))
	}
	return g.loops(words, heading, nest.Label, nest.Clause, nest.Moves)
}

// loops writes moves as a method, and returns its name.
func (g *generator) loops(words string, heading *jen.Statement, label string, clause *plan.Clause, moves []plan.Move) string {
	l := g.newLoops(moves)
	l.clause, l.derive = clause, l.addFact
	body := l.prepared(label, l.moves(moves, nil))
	name := g.names.private(words)
	g.helpers = append(g.helpers, heading.Line().Add(g.method(name)).Params().Block(body...))
	return name
}

func (g *generator) newLoops(moves []plan.Move) *loops {
	moveSlots(moves, func(slot plan.Slot) { g.name(slot) })
	return &loops{generator: g, locals: map[any]string{}, uses: map[string]int{}, names: g.names.within()}
}

// prepared puts before a method's body the declarations that it has come to need.
func (l *loops) prepared(label string, body []jen.Code) []jen.Code {
	setup := []jen.Code{jen.Id("db").Op(":=").Add(database()), jen.Id("db").Dot("Rule").Op("=").Lit(label), only(l.usesFrame, frame())}
	return slices.Concat(setup, l.setup, body)
}

// loops is one method of nested loops, while it is being written.
type loops struct {
	*generator
	clause    *plan.Clause
	derive    func(degree jen.Code) []jen.Code // writes what ends the moves
	passed    []plan.Move                      // around the one being written
	names     *namer                           // of its locals, which hide none of the names that it needs
	locals    map[any]string
	setup     []jen.Code
	usesFrame bool
	uses      map[string]int // of the words that name the loops' variables
	fold      *jen.Statement // of the innermost aggregate
}

// local returns a variable that is declared before the loops, when first needed.
func (l *loops) local(key any, words string, declare func(*jen.Statement)) *jen.Statement {
	if l.locals[key] == "" {
		l.locals[key] = l.names.private(words)
		declaration := jen.Null()
		declare(declaration)
		l.setup = append(l.setup, jen.Var().Id(l.locals[key]).Add(declaration))
	}
	return jen.Id(l.locals[key])
}

func (l *loops) rows(r *plan.Relation) *jen.Statement {
	return l.local(r, r.Name+" rows", func(s *jen.Statement) { s.Op("=").Add(l.relation(r)) })
}

func (l *loops) index(m *plan.Move) *jen.Statement {
	type key struct {
		*plan.Relation
		columns uint64
	}
	r, rows := m.Literal.Relation, l.rows(m.Literal.Relation)
	return l.local(key{r, m.KeyBits()}, r.Name+" index", func(s *jen.Statement) {
		s.Op("=").Add(rows).Dot("Index").Call(jen.Op(fmt.Sprintf("%#b", m.KeyBits())))
	})
}

func (l *loops) register(r *plan.Register) *jen.Statement {
	return l.local(r, cmp.Or(r.Name, "argument")+" cell", func(s *jen.Statement) { s.Uint32() })
}

func (l *loops) argument(arg plan.Argument) *jen.Statement {
	if arg.Register != nil {
		return l.register(arg.Register)
	}
	return jen.Lit(int(arg.Constant))
}

func (l *loops) arguments(args []plan.Argument) (list []jen.Code) {
	for _, arg := range args {
		list = append(list, l.argument(arg))
	}
	return list
}

func (l *loops) key(m *plan.Move) (list []jen.Code) {
	for _, column := range m.Key {
		list = append(list, l.argument(m.Literal.Args[column]))
	}
	return list
}

// fresh names a variable of the current loop.
func (l *loops) fresh(word string) *jen.Statement {
	l.uses[word]++
	return jen.Id(l.names.private(fmt.Sprint(word, l.uses[word])))
}

func (l *loops) slot(slot plan.Slot) *jen.Statement {
	l.usesFrame = true
	return l.ref(slot)
}

func (l *loops) value(e plan.Expr) *jen.Statement {
	plan.Reads(e, func(plan.Slot) { l.usesFrame = true })
	return l.typed(e)
}

// moves writes the first move around the rest. The degree so far is nil where it is 1.
func (l *loops) moves(moves []plan.Move, degree jen.Code) []jen.Code {
	if len(moves) == 0 {
		return nil
	}
	m, outer := &moves[0], l.passed
	l.passed = append(l.passed, *m)
	defer func() { l.passed = outer }()
	rest := func(degree jen.Code) []jen.Code { return l.moves(moves[1:], degree) }
	then := func(statements ...jen.Code) []jen.Code { return append(statements, rest(degree)...) }
	graded := func(x jen.Code, combine func(jen.Code) jen.Code) []jen.Code {
		d := l.fresh("d")
		next := jen.Code(d)
		if degree != nil {
			next = combine(d)
		}
		return []jen.Code{l.terms.linesIn(m.Value).Add(d).Op(":=").Add(x), jen.If(jen.Add(d).Op(">").Lit(0)).Block(rest(next)...)}
	}
	weaken := func(d jen.Code) jen.Code { return jen.Min(degree, d) }
	switch m.Op {
	case plan.Scan:
		return l.scan(m, degree, rest)
	case plan.Probe:
		best := l.best(m)
		switch negated := m.Literal.Kind == plan.Absent; {
		case m.Literal.Crisp && negated:
			return []jen.Code{jen.If(jen.Op("!").Add(l.function(facts.Holds)).Call(best)).Block(rest(degree)...)}
		case m.Literal.Crisp:
			return []jen.Code{jen.If(l.function(facts.Holds).Call(best)).Block(rest(degree)...)}
		case negated:
			best = jen.Lit(1).Op("-").Add(best)
		}
		return graded(best, weaken)
	case plan.Fork:
		size := func(m *plan.Move) *jen.Statement { return l.index(m).Dot("Size").Call(l.key(m)...) }
		return []jen.Code{jen.If(size(&m.Rivals[1]).Op("<").Add(size(&m.Rivals[0]))).Block(l.moves(m.Moves, degree)...).Else().Block(rest(degree)...)}
	case plan.Lacks:
		held := l.rows(m.Head.Relation).Dot("DegreeOf").Call(l.arguments(m.Head.Args)...)
		return []jen.Code{jen.If(held.Op("<").Add(certain(degree))).Block(rest(degree)...)}
	case plan.Compare:
		return []jen.Code{jen.If(l.comparison(m.Literal)).Block(rest(degree)...)}
	case plan.Filter:
		if m.Literal.Crisp {
			return []jen.Code{l.terms.linesIn(m.Value).If(jen.Parens(l.value(m.Value)).Op(">").Lit(0)).Block(rest(degree)...)}
		}
		if degree == nil && l.model.Unbounded {
			degree = jen.Lit(1)
		}
		return graded(l.value(m.Value), weaken)
	case plan.Weigh:
		weighed := l.value(m.Value)
		if degree != nil {
			weighed, degree = jen.Add(degree).Op("*").Parens(weighed), nil
		}
		return graded(weighed, nil)
	case plan.Compute:
		slot := l.slot(m.Register.Slot)
		return []jen.Code{l.terms.linesIn(m.Value).Add(slot).Op("=").Add(l.value(m.Value)), jen.If(l.function(value.IsFinite).Call(slot)).Block(rest(degree)...)}
	case plan.Require:
		return then(jen.If(jen.Parens(l.value(m.Value)).Op(">").Lit(0)).Block(jen.Id("db").Dot("Fail").Call(jen.Lit(m.Cause))))
	case plan.Enumerate, plan.InRange:
		return []jen.Code{l.terms.linesIn(m.Value).Add(l.enumerate(m)).Block(rest(degree)...)}
	case plan.Work:
		return then(l.operate(m.Operation)...)
	case plan.Gather:
		return then(l.gather(m)...)
	case plan.Repeat:
		n, args := l.fresh("n"), append([]jen.Code{jen.Lit(int(m.Merging))}, l.key(m)...)
		times := l.rows(m.Literal.Relation).Dot("Times").Call(args...)
		return []jen.Code{jen.For(jen.Add(n).Op(":=").Add(times), jen.Add(n).Op(">").Lit(0), jen.Add(n).Op("--")).Block(rest(degree)...)}
	case plan.Collect:
		return []jen.Code{l.collect(m, certain(degree))}
	case plan.Derive:
		return l.derive(degree)
	case plan.Doubt:
		wanting := jen.Lit(m.Cause)
		if r := m.Head.Relation; r != nil {
			wanting = jen.Id("db").Dot("Wanting").Call(jen.Lit(r.Number))
		}
		return []jen.Code{jen.Id("db").Dot("Doubt").Call(certain(degree), wanting)}
	}
	return then(l.transfer(m))
}

// enumerate starts the loop through a range, or the test of one.
func (l *loops) enumerate(m *plan.Move) *jen.Statement {
	var args []jen.Code
	for _, e := range m.Literal.Formula.Span {
		args = append(args, l.value(e))
	}
	if m.Op == plan.InRange {
		return jen.If(jen.Id("db").Dot("InRange").Call(slices.Insert(args, 0, jen.Code(l.slot(m.Register.Slot)))...))
	}
	numbers := l.fresh("numbers")
	return jen.For(jen.Add(numbers).Op(":=").Id("db").Dot("Range").Call(args...), jen.Add(numbers).Dot("Next").Call(jen.Op("&").Add(l.slot(m.Register.Slot))), jen.Empty())
}

// offer is addFact for a min or a max.
func (l *loops) offer(degree jen.Code) []jen.Code {
	head, inSlot := l.clause.Head, l.passed[len(l.passed)-1].Register
	last := len(head.Args) - 1
	var x jen.Code
	var recorded []jen.Code
	if inSlot != nil {
		x = l.slot(inSlot.Slot)
	} else {
		x = l.rows(head.Relation).Dot("Slotted").Call(l.argument(head.Args[last]))
	}
	offer := l.rows(head.Relation).Dot("Offer").Call(append([]jen.Code{x}, l.arguments(head.Args[:last])...)...)
	if degree != nil { // of a demand, which is certain
		recorded = append(recorded, jen.Id("_").Op("=").Add(degree))
	}
	if !l.tracing() || l.clause.Recorded() == nil {
		return append(recorded, offer)
	}
	if inSlot != nil {
		recorded = append(recorded, l.register(inSlot).Op("=").Add(l.rows(head.Relation)).Dot("Offered").Call(x))
	}
	return []jen.Code{jen.If(offer).Block(append(recorded, l.recordDerivation(nil))...)}
}

func (l *loops) addFact(degree jen.Code) []jen.Code {
	if l.clause.Head.Relation.Keeps() != facts.KeepsAll {
		return l.offer(degree)
	}
	head, add := l.clause.Head, "Add"
	if len(head.Args) == 2 {
		add = "AddPair"
	}
	code := []jen.Code{l.rows(head.Relation).Dot(add).Call(append([]jen.Code{certain(degree)}, l.arguments(head.Args)...)...)}
	if l.tracing() && l.clause.Recorded() != nil {
		code = append(code, l.recordDerivation(degree))
	}
	return code
}

func certain(degree jen.Code) jen.Code {
	if degree == nil {
		return jen.Lit(1)
	}
	return degree
}

func (l *loops) scan(m *plan.Move, degree jen.Code, rest func(jen.Code) []jen.Code) []jen.Code {
	rows := l.rows(m.Literal.Relation)
	if m.Rows == join.DistinctRows {
		rows = l.index(m)
	}
	var header, body []jen.Code
	var number, cells *jen.Statement
	if !m.IsGrouped() {
		number = l.fresh("i")
		end, span := l.fresh("end"), [...]string{join.AllRows: "All", join.FreshRows: "Fresh", join.OldRows: "Old", join.DistinctRows: "All"}[m.Rows]
		header = []jen.Code{jen.List(number, end).Op(":=").Add(rows).Dot(span).Call(), jen.Add(number).Op("<").Add(end), jen.Add(number).Op("++")}
		if cells = l.fresh("row"); len(m.Binds)+len(m.Checks) > 0 {
			body = append(body, jen.Add(cells).Op(":=").Add(rows).Dot("Row").Call(number))
		}
	} else {
		cells = l.fresh("group")
		number = jen.Int().Call(jen.Add(cells).Index(jen.Lit(0)))
		more := jen.Len(cells).Op(">=").Lit(m.EntrySize())
		if m.Rows == join.OldRows {
			more.Op("&&").Op("!").Add(rows).Dot("IsFresh").Call(number)
		}
		header = []jen.Code{
			jen.Add(cells).Op(":=").Add(l.group(m)), more,
			jen.Add(cells).Op("=").Add(cells).Index(jen.Lit(m.EntrySize()), jen.Empty()),
		}
	}
	at := func(column int) *jen.Statement { return jen.Add(cells).Index(jen.Lit(m.Offset(column))) }
	for _, column := range m.Binds {
		body = append(body, l.argument(m.Literal.Args[column]).Op("=").Add(at(column)))
	}
	for _, column := range m.Checks {
		body = append(body, jen.If(at(column).Op("!=").Add(l.argument(m.Literal.Args[column]))).Block(jen.Continue()))
	}
	if m.Literal.Crisp {
		body = append(body, jen.If(jen.Op("!").Add(l.function(facts.Holds)).Call(jen.Add(rows).Dot("Degree").Call(number))).Block(jen.Continue()))
	} else {
		d := l.fresh("d")
		body, degree = append(body, jen.Add(d).Op(":=").Add(rows).Dot("Weaken").Call(certain(degree), number)), d
	}
	return []jen.Code{jen.For(header...).Block(append(body, rest(degree)...)...)}
}

// group is the entries that a scan reads.
func (l *loops) group(m *plan.Move) jen.Code {
	if m.Limits == nil {
		return l.index(m).Dot("Group").Call(l.key(m)...)
	}
	var ends []jen.Code
	for _, limit := range m.Limits {
		ends = append(ends, l.value(limit.Low), l.value(limit.High))
	}
	args := []jen.Code{jen.Lit(m.Sieve()), jen.Op(fmt.Sprintf("%#b", m.LimitBits())), jen.Index().Float64().Values(ends...)}
	return l.index(m).Dot("Within").Call(append(args, l.key(m)...)...)
}

func (l *loops) best(m *plan.Move) *jen.Statement {
	switch len(m.Key) {
	case 0:
		return l.rows(m.Literal.Relation).Dot("Best").Call()
	case len(m.Literal.Args):
		return l.rows(m.Literal.Relation).Dot("DegreeOf").Call(l.key(m)...)
	}
	return l.index(m).Dot("Best").Call(l.key(m)...)
}

func (l *loops) comparison(literal *plan.Literal) jen.Code {
	x, y := l.argument(literal.Args[0]), l.argument(literal.Args[1])
	switch literal.Kind {
	case plan.Same:
		return x.Op("==").Add(y)
	case plan.Different:
		return x.Op("!=").Add(y)
	case plan.Before:
		return jen.Id("db").Dot("Before").Call(x, y)
	default:
		return jen.Op("!").Id("db").Dot("Before").Call(x, y)
	}
}

func (l *loops) transfer(m *plan.Move) jen.Code {
	r := m.Register
	switch cell := l.register(r); {
	case m.Op == plan.Copy: // nothing else may read it
		return jen.List(cell, jen.Id("_")).Op("=").List(l.argument(m.From), cell)
	case m.Op == plan.Load && r.IsNumber:
		return l.slot(r.Slot).Op("=").Id("db").Dot("Number").Call(cell)
	case m.Op == plan.Load:
		return l.slot(r.Slot).Op("=").Float64().Call(cell)
	case !r.IsNumber:
		return cell.Op("=").Uint32().Call(l.slot(r.Slot))
	case m.Op == plan.Intern:
		return cell.Op("=").Id("db").Dot("Computed").Call(l.slot(r.Slot))
	default:
		return cell.Op("=").Id("db").Dot("FindNumber").Call(l.slot(r.Slot))
	}
}

func (l *loops) gather(m *plan.Move) []jen.Code {
	a, known, outer := m.Aggregate, l.fresh("known"), l.fold
	l.fold = l.fresh("fold")
	defer func() { l.fold = outer }()
	args := []jen.Code{jen.Lit(a.Number), number(a.Start())}
	for _, r := range a.Shared {
		args = append(args, l.register(r))
	}
	return []jen.Code{
		jen.List(l.fold, known).Op(":=").Id("db").Dot("Fold").Call(args...),
		jen.If(jen.Op("!").Add(known)).Block(l.moves(m.Moves, nil)...),
		l.slot(a.To).Op("=").Add(l.fold).Dot("End").Call(),
	}
}

func (l *loops) collect(m *plan.Move, degree jen.Code) jen.Code {
	switch a := m.Aggregate; a.Kind {
	case plan.Best:
		return jen.Add(l.fold).Dot("Max").Call(degree)
	case plan.Count:
		return jen.Add(l.fold).Dot("Count").Call(l.arguments(a.Distinct.Args)...)
	default:
		return jen.Add(l.fold).Dot([...]string{plan.Sum: "Sum", plan.Min: "Min", plan.Max: "Max"}[a.Kind]).Call(l.value(m.Value))
	}
}

// moveSlots visits every slot that a join reads or writes.
func moveSlots(moves []plan.Move, visit func(plan.Slot)) {
	plan.WalkMoves(moves, func(m *plan.Move) {
		if m.Value != nil {
			plan.Reads(m.Value, visit)
		}
		if m.Register != nil && m.Register.Slot >= 0 {
			visit(m.Register.Slot)
		}
		if m.Op == plan.Work {
			m.Operation.Reads(visit)
			visit(m.Operation.To)
		}
		if m.Op == plan.Gather {
			visit(m.Aggregate.To)
		}
	})
}
