package compiler

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Each method here resolves the names that the compiler's method of the same
// name would lower.

func (r *resolver) condition(e lang.Expr, in scope) {
	if known, _ := r.atom(e); known != nil && in.body.logicName(e) == "" && in.owner == nil {
		r.atomDegree(e, in)
	} else {
		r.number(e, in)
	}
}

func (r *resolver) number(e lang.Expr, in scope) {
	switch e := lang.Unparen(e).(type) {
	case *lang.Name:
		r.named(e, in)
	case *lang.Attribute:
		r.term(r.variable(e.Of), e.Name)
	case *lang.Aggregate:
		r.aggregate(e, in)
	case *lang.Call:
		r.call(e, in)
	case *lang.Is:
		r.is(e, in)
	case *lang.List:
		r.each(e.Items, in, r.number)
	case *lang.Unary:
		if e.Op == "not" {
			r.condition(e.X, in)
		} else {
			r.number(e.X, in)
		}
	case *lang.Binary:
		r.each([]lang.Expr{e.X, e.Y}, in, r.operandsOf(e, in))
	}
}

type resolution func(lang.Expr, scope)

func (r *resolver) each(list []lang.Expr, in scope, resolve resolution) {
	for _, e := range list {
		resolve(e, in)
	}
}

func (r *resolver) operandsOf(e *lang.Binary, in scope) resolution {
	isText := func(side lang.Expr) bool {
		name := in.body.logicName(side)
		return name != "" && !in.body.holdsNumber(name) || r.nameInput(side) != nil
	}
	switch level := lang.Precedence(e.Op); {
	case level <= lang.AndLevel:
		return r.condition
	case level != lang.CompareLevel:
		return r.number
	case isText(e.X) || isText(e.Y):
		return r.text
	}
	if kind := r.categoryOf(e.X, e.Y); kind != nil {
		return func(side lang.Expr, in scope) { r.category(side, kind, in) }
	}
	return r.number
}

func (r *resolver) named(name *lang.Name, in scope) {
	switch holder := in.body.holder(name.Text); {
	case holder != nil:
		register := holder.own[name.Text]
		r.mention(name, r.symbol(register, Symbol{Declared: register.Pos, Name: name.Text, Kind: LogicSymbol}))
		r.means(name, LogicSymbol)
	case in.body.logicName(name) != "" || r.variable(name) != nil:
	case r.relations[name.Text] != nil && len(r.relations[name.Text].Columns) == 0:
		r.relation(name)
	case name.Text == "pi":
		r.means(name, piWord)
	}
}

func (r *resolver) is(e *lang.Is, in scope) {
	if name, ok := lang.Unparen(e.Subject).(*lang.Name); ok && e.Owner == nil && in.body.logicName(name) == "" {
		r.term(r.variable(name), e.Term)
		return
	}
	if r.number(e.Subject, in); e.Owner != nil {
		r.term(r.variable(e.Owner), e.Term)
	}
}

func (r *resolver) call(call *lang.Call, in scope) {
	name := call.Func.Text
	isBuiltin := stdlib.Functions.Find(name) != nil || in.owner != nil && (shapeCall(call) != nil || intervalCall(call) != nil)
	switch known, _ := r.atom(call); {
	case known != nil && !isBuiltin:
		r.atomDegree(call, in)
	case name == "when" && len(call.Args) > 0:
		r.condition(call.Args[0], in)
		r.each(call.Args[1:], in, r.number)
	default:
		r.member(call.Func)
		r.each(call.Args, in, r.number)
	}
}

func (r *resolver) category(e lang.Expr, kind *variable, in scope) {
	again := func(e lang.Expr, in scope) { r.category(e, kind, in) }
	switch e := lang.Unparen(e).(type) {
	case *lang.Call:
		if e.Func.Text == "when" && len(e.Args) > 0 {
			r.condition(e.Args[0], in)
			r.each(e.Args[1:], in, again)
		} else if e.Func.Text == "previous" && len(e.Args) > 0 {
			if name, ok := e.Args[0].(*lang.Name); ok {
				r.tieElements(kind, r.variable(name))
			}
			r.each(e.Args[1:], in, again)
		}
		return
	case *lang.Name:
		if v := r.variables[e.Text]; v != nil && (v == kind || kind.termOf[e.Text] == nil) {
			r.tieElements(kind, r.variable(e))
			return
		}
	}
	r.term(kind, e)
	r.means(e, constantWord)
}

// tieElements keeps a variable's elements alike to those of another, which may be nil.
func (r *resolver) tieElements(kind, other *variable) {
	for _, element := range kind.Elements {
		if other != nil && other.termOf[element] != nil {
			tie(r.termSymbol(kind.termOf[element]), r.termSymbol(other.termOf[element]))
		}
	}
}

func (r *resolver) text(e lang.Expr, in scope) {
	if kind := r.categoryOf(e); kind != nil && in.body.logicName(e) == "" {
		r.category(e, kind, in)
		for _, element := range kind.Elements {
			r.termSymbol(kind.termOf[element]).Pinned = fmt.Sprintf("%s is read as a text at %s, and facts may spell that too", lang.Quote(kind.Name), e.Position().Where())
		}
	} else if r.isTextConstant(in.body, e) {
		r.means(e, constantWord)
	} else {
		r.number(e, in)
	}
}

func (r *resolver) atomDegree(atom lang.Expr, in scope) {
	if in.body == nil {
		in = r.enter(r.newBody([]lang.Expr{atom}), []lang.Expr{atom}, []lang.Expr{atom})
	}
	name, args := lang.Atom(atom)
	r.relation(name)
	r.arguments(args, in)
}

func (r *resolver) arguments(args []lang.Expr, in scope) {
	for _, arg := range args {
		if r.isConstant(in.body, arg) {
			r.means(arg, constantWord)
		} else {
			r.text(arg, in)
		}
	}
}

func (r *resolver) aggregate(e *lang.Aggregate, in scope) {
	in = r.enter(r.aggregateBody(e, in), slices.Concat(e.Values, e.Body), e.Body)
	switch {
	case e.Func == nil: // the braces of a bound
		r.each(e.Values, in, r.condition)
	case e.Func.Text == "count":
		r.each(e.Values, in, r.text)
	default:
		r.each(e.Values, in, r.number)
	}
	r.each(e.Body, in, r.condition)
}

// enter gives a body its own logic variables, and their types.
func (r *resolver) enter(b *body, parts, literals []lang.Expr) scope {
	r.findNumbers(b, conjuncts(literals))
	r.open(b, parts, nil)
	return scope{body: b}
}

// horn reads a clause, a choice or a bound.
func (r *resolver) horn(heads []lang.Expr, tail lang.Tail) {
	parts := (&lang.Clause{Heads: heads, Tail: tail}).Parts()
	in := r.enter(r.newBody(parts), parts, tail.Body)
	r.each(slices.Concat(heads, tail.Body), in, r.condition)
	r.each([]lang.Expr{tail.Weight, tail.Cost}, in, r.number)
}
