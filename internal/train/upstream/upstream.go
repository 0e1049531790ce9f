// Package upstream finds all that a part of a model depends on, through rules,
// clauses, engines and earlier records. It goes by the syntax tree, since that is
// where training finds its numbers.
package upstream

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Term names a term. Without a Name, it stands for a param, or for the numbers and
// weights of the rules that conclude the variable.
type Term struct{ Variable, Name string }

// Set is some variables or expressions, with all that they depend on.
type Set struct {
	Variables []*plan.Variable // each after those that it reads, but for feedback
	Terms     map[Term]bool    // that are read or concluded
	Borrowed  map[Term]bool    // those that are applied to other numbers than their variable's

	model     *plan.Model
	variables map[string]bool
	relations map[*plan.Relation]bool
}

// Of starts a set with some variables.
func Of(model *plan.Model, names ...string) *Set {
	s := &Set{Terms: map[Term]bool{}, Borrowed: map[Term]bool{}, model: model, variables: map[string]bool{}, relations: map[*plan.Relation]bool{}}
	for _, name := range names {
		s.addVariable(name)
	}
	return s
}

// Has reports whether a variable is in the set.
func (s *Set) Has(variable string) bool { return s.variables[variable] }

// Add takes in what some expressions read.
func (s *Set) Add(list ...lang.Expr) {
	for _, e := range list {
		lang.Inspect(e, s.visit)
	}
}

func (s *Set) visit(e lang.Expr) bool {
	switch e := e.(type) {
	case *lang.Name:
		if s.addVariable(e.Text); !s.Has(e.Text) {
			s.addRelation(s.model.Relation(e.Text))
		}
	case *lang.Attribute:
		s.addVariable(e.Of.Text)
		s.addTerm(Term{e.Of.Text, e.Name.Text})
	case *lang.Is:
		if name, ok := lang.Unparen(e.Subject).(*lang.Name); e.Owner != nil {
			s.Borrowed[Term{e.Owner.Text, e.Term.Text}] = true
			s.addTerm(Term{e.Owner.Text, e.Term.Text})
		} else if ok {
			s.addTerm(Term{name.Text, e.Term.Text})
		}
	case *lang.Call:
		if r := s.model.Relation(e.Func.Text); r != nil {
			s.addRelation(r)
			s.Add(slices.DeleteFunc(slices.Clone(e.Args), isName)...) // a name is a constant there
			return false
		}
	case *lang.Engine:
		s.addBlock(e)
	}
	return true
}

func isName(e lang.Expr) bool {
	_, is := e.(*lang.Name)
	return is
}

func (s *Set) addVariable(name string) {
	v := s.model.Named[name]
	if v == nil || s.variables[name] || v.Kind == plan.Facts && v.Engine == "" {
		return
	}
	if s.variables[name] = true; v.Syntax.Param {
		s.Terms[Term{Variable: name}] = true
	}
	if v.Decision != nil {
		s.Add(v.Decision.Reads)
	}
	if s.Add(v.Syntax.Value); v.Infer != nil {
		s.Terms[Term{Variable: name}] = true
		for _, t := range v.Terms {
			s.addTerm(Term{name, t.Name})
		}
		for _, row := range v.Infer.Rows {
			s.Add(row.Rule.Syntax.Condition, row.Conclusion)
		}
	}
	if v.Engine != "" {
		s.addRelationsRead(s.model.StepOf(v))
	}
	s.Variables = append(s.Variables, v)
}

// addRelationsRead adds those of an engine, which may be more than its block names.
func (s *Set) addRelationsRead(step plan.EngineStep) {
	if step, ok := step.(plan.FactStep); ok {
		for _, number := range step.FactTask().Reads {
			s.addRelation(s.model.Relations[number])
		}
	}
}

func (s *Set) addTerm(term Term) {
	if s.Terms[term] {
		return
	}
	s.Terms[term] = true
	for _, statement := range s.model.Named[term.Variable].Syntax.Body.Items() {
		if t, ok := statement.(*lang.Term); ok && t.Name.Text == term.Name {
			s.Add(t.Value)
		}
	}
}

func (s *Set) addRelation(r *plan.Relation) {
	if r == nil || s.relations[r] {
		return
	}
	if s.relations[r] = true; r.Owner != nil {
		s.addVariable(r.Owner.Name)
	}
	for _, clause := range r.Clauses {
		if syntax, ok := clause.Syntax.(*lang.Clause); ok && !r.Hidden {
			s.Add(syntax.Parts()...)
		}
	}
}

func (s *Set) addBlock(block *lang.Engine) {
	for _, statement := range block.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Clause:
			s.Add(statement.Body...)
			s.Add(statement.Cost)
		case *lang.Choose:
			s.Add(slices.Concat(statement.Atoms, statement.Body)...)
			s.Add(statement.Cost)
		case *lang.Bound:
			s.Add(statement.Body...)
			s.Add(statement.Limit, statement.Counted, statement.Cost)
		}
	}
}
