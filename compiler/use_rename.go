package compiler

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/stdlib"
)

// A renamer moves a module's statements into the scope of the model that uses it.
// Variables and relations take the alias before their names. Any other word stays,
// unless that model has given it a meaning, which it must not pick up.
type renamer struct {
	*module
	outer                scopeOfFile
	variables, relations map[string]*lang.Name // the inputs that go by the outer model's own names
	parts                map[string]bool       // the classes and cells of the patterns block at hand
}

// A spot is what decides how a word in an expression is read.
type spot struct {
	body      *body     // in a clause or an aggregate
	kind      *variable // whose elements can stand here
	condition bool      // a relation comes before a function of its name
	inTerm    bool      // and a shape before a relation
}

func (p spot) inner() spot { return spot{body: p.body, inTerm: p.inTerm} }

func (p spot) of(kind *variable) spot {
	p = p.inner()
	p.kind = kind
	return p
}

func (p spot) asCondition() spot {
	p = p.inner()
	p.condition = !p.inTerm
	return p
}

// statement reports false for one that has no part in the outer model.
func (r *renamer) statement(statement lang.Statement) bool {
	switch s := statement.(type) {
	case *lang.Variable:
		v := r.module.variables[s.Names[0].Text]
		if r.variables[v.Name] != nil {
			return false
		}
		r.declaration(s, v)
	case *lang.Relations:
		signature := s.Signatures[0]
		if r.relations[signature.Name.Text] != nil {
			return false
		}
		signature.Name = r.qualified(signature.Name)
	case *lang.Rule:
		s.Linked, s.Condition = true, r.expr(s.Condition, spot{condition: true})
		for i, conclusion := range s.Conclusions {
			s.Conclusions[i] = r.conclusion(conclusion)
		}
	case *lang.RuleGroup:
		for _, item := range s.Body.Items() {
			r.statement(item)
		}
	case *lang.Table:
		s.Linked, s.Down, s.Across, s.Target = true, r.variable(s.Down), r.variable(s.Across), r.variable(s.Target)
	case *lang.Clause:
		r.clause(s.Heads, &s.Tail)
	case *lang.Choose:
		r.clause(s.Atoms, &s.Tail)
	case *lang.Bound:
		parts := []lang.Expr{s.Limit, s.Counted} // the braces change in place
		r.clause(parts, &s.Tail)
		s.Limit = parts[0]
	case *lang.Numbered:
		s.Relation = r.qualified(s.Name())
	default:
		return false
	}
	return true
}

func (r *renamer) declaration(s *lang.Variable, v *variable) {
	s.Names[0] = r.qualified(s.Names[0])
	if engine, ok := s.Value.(*lang.Engine); ok {
		r.engine(engine)
		return
	}
	if name, ok := s.Value.(*lang.Name); ok && s.Bound && r.module.variables[name.Text] != nil {
		s.Value = r.variable(name)
	} else {
		s.Value = r.expr(s.Value, spot{kind: v})
	}
	for _, item := range s.Body.Items() {
		switch item := item.(type) {
		case *lang.Term:
			item.Value = r.expr(item.Value, spot{inTerm: true})
		case *lang.Setting:
			if item.Name.Text == "default" && v.Kind != ir.Name && v.Kind != ir.Category {
				item.Value = r.defaultValue(item.Value, v)
			}
		}
	}
}

func (r *renamer) defaultValue(e lang.Expr, v *variable) lang.Expr {
	if either, ok := lang.Unparen(e).(*lang.Binary); ok && either.Op == "or" {
		either.Y = r.defaultValue(either.Y, v)
		return e
	}
	if lang.Text(e) == "previous" {
		return e
	}
	return r.expr(e, spot{kind: v, inTerm: true})
}

func (r *renamer) engine(e *lang.Engine) {
	for i, arg := range e.Args {
		if e.Name.Text == "patterns" {
			e.Args[i] = r.relation(arg.(*lang.Name))
		} else {
			e.Args[i] = r.expr(arg, spot{})
		}
	}
	r.parts = map[string]bool{}
	for i := 0; e.Name.Text == "patterns" && i < len(e.Body.Items()); i++ {
		for _, head := range relationsDefined(e.Body.Statements[i]) {
			r.parts[head.Text] = true
		}
	}
	for _, item := range e.Body.Items() {
		switch item := item.(type) {
		case *lang.Setting:
			if item.Name.Text == "time" {
				item.Value = r.expr(item.Value, spot{})
			}
		case *lang.Term:
			if e.Name.Text == "process" && item.Name.Text == "inputs" { // what the network was trained on
				item.Value = r.expr(item.Value, spot{})
			}
		default:
			r.statement(item)
		}
	}
	r.parts = nil
}

func (r *renamer) conclusion(e lang.Expr) lang.Expr {
	name, value := lang.Assignment(e)
	if name == nil {
		return r.expr(e, spot{})
	}
	value = r.expr(value, spot{kind: r.module.variables[name.Text]})
	return &lang.Binary{Pos: e.Position(), Op: "=", X: r.variable(name), Y: value}
}

func (r *renamer) clause(heads []lang.Expr, tail *lang.Tail) {
	in := spot{body: r.newBody((&lang.Clause{Heads: heads, Tail: *tail}).Parts())}
	for i, head := range heads {
		if name, args := lang.Atom(head); name != nil && r.parts[name.Text] {
			heads[i] = r.atomNamed(r.qualified(name), head, args, in)
		} else {
			heads[i] = r.expr(head, in.asCondition())
		}
	}
	r.each(tail.Body, in.asCondition())
	tail.Weight, tail.Cost = r.expr(tail.Weight, in), r.expr(tail.Cost, in)
}

func (r *renamer) each(list []lang.Expr, in spot) {
	for i, e := range list {
		list[i] = r.expr(e, in)
	}
}

func (r *renamer) expr(e lang.Expr, in spot) lang.Expr {
	switch e := e.(type) {
	case *lang.Name:
		return r.word(e, in)
	case *lang.Call:
		return r.call(e, in)
	case *lang.List:
		r.each(e.Items, in.inner())
	case *lang.Paren:
		e.X = r.expr(e.X, in)
	case *lang.Attribute:
		e.Of = r.variable(e.Of)
	case *lang.Is:
		if e.Subject = r.expr(e.Subject, in.inner()); e.Owner != nil {
			e.Owner = r.variable(e.Owner)
		}
	case *lang.Unary:
		if in = in.inner(); e.Op == "not" {
			in = in.asCondition()
		}
		e.X = r.expr(e.X, in)
	case *lang.Binary:
		if in = in.inner(); lang.Precedence(e.Op) <= lang.AndLevel {
			in = in.asCondition()
		} else if lang.Precedence(e.Op) == lang.CompareLevel {
			in = in.of(r.categoryOf(e.X, e.Y))
		}
		e.X, e.Y = r.expr(e.X, in), r.expr(e.Y, in)
	case *lang.Aggregate:
		in = r.within(e, in)
		r.each(e.Values, in)
		r.each(e.Body, in.asCondition())
	}
	return e
}

// within gives an atom or an aggregate a body of its own, outside any clause.
func (r *renamer) within(e lang.Expr, in spot) spot {
	if in.body == nil {
		return spot{body: r.newBody([]lang.Expr{e})}
	}
	return spot{body: in.body}
}

func (r *renamer) word(name *lang.Name, in spot) lang.Expr {
	v := r.module.variables[name.Text]
	switch relation, _ := r.atom(name); {
	case in.body.logicName(name) != "":
		return r.logicVariable(name)
	case in.kind != nil && in.kind != v && in.kind.Elements != nil && in.kind.termOf[name.Text] != nil:
		return r.constant(name)
	case v != nil:
		return r.variable(name)
	case relation != nil && len(relation.Columns) == 0:
		return r.relation(name)
	case in.condition && r.parts[name.Text]:
		return r.qualified(name)
	case name.Text == "pi" && r.outer.has("pi"):
		return &lang.Number{Pos: name.Pos, Value: math.Pi}
	}
	return r.constant(name)
}

func (r *renamer) call(e *lang.Call, in spot) lang.Expr {
	relation, _ := r.atom(e)
	isBuiltin := stdlib.Functions.Find(e.Func.Text) != nil && !in.condition || in.inTerm && shapeCall(e) != nil
	switch {
	case relation != nil && !isBuiltin:
		return r.atomNamed(r.relation(e.Func), e, e.Args, r.within(e, in))
	case in.condition && r.parts[e.Func.Text]:
		return r.atomNamed(r.qualified(e.Func), e, e.Args, in)
	case e.Func.Text == "when":
		e.Args[0] = r.expr(e.Args[0], in.asCondition())
		r.each(e.Args[1:], in.of(in.kind))
	case e.Func.Text == "previous":
		e.Args[0], e.Args[1] = r.variable(e.Args[0].(*lang.Name)), r.expr(e.Args[1], in.of(in.kind))
	default:
		r.each(e.Args, in.inner())
	}
	return e
}

// atomNamed renames an atom. As an argument, a plain word is a constant.
func (r *renamer) atomNamed(name *lang.Name, atom lang.Expr, args []lang.Expr, in spot) lang.Expr {
	if _, bare := lang.Unparen(atom).(*lang.Name); bare {
		return name
	}
	args = slices.Clone(args)
	for i, arg := range args {
		word, ok := arg.(*lang.Name)
		switch {
		case ok && r.isConstant(in.body, word) && lang.IsLogicVariable(word.Text): // of a cell, which newBody cannot know
			args[i] = r.logicVariable(word)
		case ok && r.isConstant(in.body, word):
			args[i] = r.constant(word)
		default:
			args[i] = r.expr(arg, in.inner())
		}
	}
	return &lang.Call{Pos: atom.Position(), Func: name, Args: args}
}

func (r *renamer) qualified(name *lang.Name) *lang.Name {
	renamed := lang.Qualified(r.use.Alias, name)
	renamed.Pos = name.Pos
	return renamed
}

func (r *renamer) variable(name *lang.Name) *lang.Name { return r.renamed(name, r.variables) }

func (r *renamer) relation(name *lang.Name) *lang.Name { return r.renamed(name, r.relations) }

func (r *renamer) renamed(name *lang.Name, shared map[string]*lang.Name) *lang.Name {
	if outer := shared[name.Text]; outer != nil {
		return &lang.Name{Pos: name.Pos, Text: outer.Text, Dot: outer.Dot}
	}
	return r.qualified(name)
}

func (r *renamer) constant(name *lang.Name) lang.Expr {
	if r.outer.variables[name.Text] != nil {
		return &lang.String{Pos: name.Pos, Value: name.Text}
	}
	return name
}

func (r *renamer) logicVariable(name *lang.Name) *lang.Name {
	if r.outer.has(name.Text) {
		return &lang.Name{Pos: name.Pos, Text: name.Text + "ʹ"} // a prime that counts as a letter
	}
	return name
}
