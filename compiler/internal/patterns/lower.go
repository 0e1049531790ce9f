package patterns

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/lang"
)

// A lowering is one expansion on its way to a conjunction.
type lowering struct {
	*block
	*expansion
	numberOf map[string]patterns.Arg // by variable
	isNumber map[patterns.Arg]bool   // once an atom has told
}

// lower gives an expansion its conjunction, or reports false after a fault in it
// or in one of its parts.
func (k *block) lower(e *expansion) bool {
	if slices.ContainsFunc(e.parts, func(part expandedPart) bool { return part.lowered == nil }) {
		return false
	}
	faults, result := len(k.Faults), &plan.Conjunction{Clause: e.clause, Class: patterns.NoClass, Level: 1}
	result.Literals, result.Syntax = make([]patterns.Literal, 0, len(e.literals)), make([]lang.Expr, 0, len(e.literals))
	w := &lowering{k, e, make(map[string]patterns.Arg, len(e.variables)), make(map[patterns.Arg]bool, len(e.variables))}
	for i, v := range e.variables {
		w.numberOf[v.Text], result.Names = patterns.Arg(i), append(result.Names, v.Text)
	}
	atoms, tests := make(map[string]bool, len(e.literals)), map[string]bool{}
	for _, syntax := range e.literals {
		l, isAtom := w.atomLiteral(syntax)
		if key := trie.Key(l); isAtom && !atoms[key] {
			atoms[key] = true
		} else if !isAtom && !tests[lang.Text(syntax)] {
			tests[lang.Text(syntax)], l = true, w.comparisonLiteral(syntax)
		} else {
			if !isAtom {
				k.ForNames(func() { w.comparisonLiteral(syntax) })
			}
			continue
		}
		result.Literals, result.Syntax = append(result.Literals, l), append(result.Syntax, k.asWritten(syntax))
	}
	if e.head != nil {
		w.lowerHead(result)
	} else if !slices.ContainsFunc(result.Literals, func(l patterns.Literal) bool { return l.Binds() }) && len(k.Faults) == faults {
		k.Faults.Errorf(e.clause, "clause", "never needs a positive atom, which it can refute")
	}
	if len(k.Faults) > faults || k.Faults.Full() {
		return false
	}
	for _, part := range e.parts {
		inclusion := plan.Inclusion{Parent: part.lowered}
		for v, name := range part.lowered.Names {
			inclusion.Args = append(inclusion.Args, w.partArgument(part, patterns.Arg(v), part.args[name]))
		}
		result.Parents, result.Level = append(result.Parents, inclusion), max(result.Level, part.lowered.Level+1)
	}
	e.lowered = result
	return true
}

// partArgument lowers what stands for one of a part's variables, by an atom that has it.
func (w *lowering) partArgument(part expandedPart, v patterns.Arg, arg lang.Expr) patterns.Arg {
	if w.isVariable(arg) {
		return w.numberOf[tree.Spelling(arg)]
	}
	literals := part.lowered.Literals
	l := literals[slices.IndexFunc(literals, func(l patterns.Literal) bool { return l.Binds() && slices.Contains(l.Args, v) })]
	return w.lowerArg(w.read[l.Relation], slices.Index(l.Args, v), arg)
}

func (w *lowering) lowerHead(result *plan.Conjunction) {
	result.Name, result.Class, result.Weight = w.head.name.Text, w.head.class, w.weightOf[w.clause]
	_, args := lang.Atom(w.clause.Heads[0])
	r := w.head.relation
	if r != nil {
		result.Head = &patterns.Head{Relation: r.Number}
	}
	for column, arg := range args {
		if r != nil {
			result.Head.Args = append(result.Head.Args, w.lowerArg(r, column, arg))
		} else if w.isVariable(arg) {
			w.variable(arg.(*lang.Name))
		}
	}
}

// atomLiteral reports false for a literal that is no atom, nor the negation of one.
func (w *lowering) atomLiteral(syntax lang.Expr) (l patterns.Literal, isAtom bool) {
	atom, positive := tree.Unnegated(syntax)
	r, _ := w.Atom(atom)
	name, args := lang.Atom(atom)
	switch {
	case r == nil && w.WantsRelation(atom):
		w.NoRelation(name)
		return l, true
	case r == nil:
		return l, false
	case !w.HasArity(r, atom, len(args)):
		return l, true
	}
	l = patterns.Literal{Relation: w.relationNumber(r, atom), Not: !positive, Args: make([]patterns.Arg, len(args))}
	for column, arg := range args {
		l.Args[column] = w.lowerArg(r, column, arg)
	}
	return trie.Normal(l, w.step.Library.Relations), true
}

func (w *lowering) variable(name *lang.Name) (v patterns.Arg, bound bool) {
	if v, bound = w.numberOf[name.Text]; !bound {
		w.Unbound(&plan.Register{Pos: name.Pos, Name: name.Text})
	}
	return v, bound
}

func (w *lowering) lowerArg(r *check.Relation, column int, arg lang.Expr) patterns.Arg {
	var constant patterns.Constant
	switch input := w.NameInput(arg); {
	case w.isVariable(arg):
		v, bound := w.variable(arg.(*lang.Name))
		if isNumber, told := w.isNumber[v]; bound && told {
			w.CheckColumn(r, column, arg, isNumber)
		} else if bound {
			w.isNumber[v] = r.Columns[column].IsNumber
		}
		return v
	case input != nil:
		w.CheckColumn(r, column, arg, false)
		w.Record.Refer(arg, input.Variable)
		w.Define(input, arg)
		constant.Slot, w.slots[int32(input.Value)] = int32(input.Value), true
		w.reading = w.reading.With(input.Read(input.Value))
	case w.IsConstantArg(nil, arg):
		constant.Cell = w.Facts().Intern(w.ConstantIn(r, column, arg))
	default:
		w.Faults.Errorf(arg, "clause", "in a pattern, an argument is a variable or a constant").Hintf("write N here, and N = %s in the body", lang.Text(arg))
	}
	if _, known := w.constants[constant]; !known {
		w.constants[constant] = ^patterns.Arg(len(w.constants))
		w.step.Library.Constants = append(w.step.Library.Constants, constant)
	}
	return w.constants[constant]
}

// comparisonLiteral lowers any condition over bound variables and the model's own.
func (w *lowering) comparisonLiteral(syntax lang.Expr) patterns.Literal {
	if l, isOrder := w.orderLiteral(syntax); isOrder {
		return l
	}
	formula, reading := w.Filter(syntax, w.expansion.literals)
	if len(formula.Aggregates) > 0 {
		w.Faults.Errorf(syntax, "clause", "in a pattern, an atom stands alone or after not, and there are no aggregates").
			Hintf("give the class a clause for each alternative, or define a relation outside the block")
	}
	library := &w.step.Library
	l, test := patterns.Literal{Relation: ^int32(len(library.Tests))}, patterns.Test{Holds: formula.Value}
	for _, r := range formula.Reads {
		if v, bound := w.variable(&lang.Name{Pos: r.Pos, Text: r.Name}); bound && !slices.Contains(l.Args, v) {
			l.Args, test.Slots = append(l.Args, v), append(test.Slots, int32(r.Slot))
		}
	}
	note := func(slot plan.Slot) {
		if !slices.Contains(test.Slots, int32(slot)) {
			w.slots[int32(slot)] = true
		}
	}
	plan.Reads(formula.Value, note)
	for _, guard := range formula.Guards {
		test.Guards = append(test.Guards, patterns.Guard{Fails: guard.Fails, Cause: guard.Cause})
		plan.Reads(guard.Fails, note)
	}
	library.Tests, w.reading = append(library.Tests, test), w.reading.With(reading)
	return l
}

// orderLiteral lowers <, <=, > or >= between two variables that hold texts.
func (w *lowering) orderLiteral(syntax lang.Expr) (l patterns.Literal, isOrder bool) {
	e, ok := lang.Unparen(syntax).(*lang.Binary)
	if !ok || !slices.Contains([]string{"<", "<=", ">", ">="}, e.Op) || !w.isVariable(e.X) || !w.isVariable(e.Y) {
		return l, false
	}
	if numbers := w.NumbersIn(w.expansion.literals); numbers[tree.Spelling(e.X)] || numbers[tree.Spelling(e.Y)] {
		return l, false
	}
	x, _ := w.variable(e.X.(*lang.Name))
	y, _ := w.variable(e.Y.(*lang.Name))
	if e.Op == ">" || e.Op == "<=" {
		x, y = y, x
	}
	library := &w.step.Library
	l = patterns.Literal{Relation: ^int32(len(library.Tests)), Args: []patterns.Arg{x, y}, Not: e.Op == "<=" || e.Op == ">="}
	library.Tests = append(library.Tests, patterns.Test{Before: true})
	return l, true
}
