package compiler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A relationBinding is checked once the columns of every relation have their types.
type relationBinding struct {
	input *plan.Relation // in the used model
	to    *lang.Name
}

func (l *linker) readBindings(m *module) {
	m.bindings = map[string]*lang.Term{}
	for _, item := range m.use.Body.Items() {
		binding, ok := item.(*lang.Term)
		switch {
		case !ok:
		case !m.hasInput(binding.Name.Text):
			l.faults.Errorf(binding.Name, "undefined", "%s has no input %s", m.use.Alias.Text, lang.Text(binding.Name)).Suggest(binding.Name.Text, m.inputNames())
		case m.bindings[binding.Name.Text] != nil:
			l.faults.Errorf(binding.Name, "redeclared", "%s is already bound on line %d", lang.Text(binding.Name), m.bindings[binding.Name.Text].Line()).See(m.bindings[binding.Name.Text])
		default:
			m.bindings[binding.Name.Text] = binding
		}
	}
}

// boundTo returns what an input is bound to: explicitly, or else the outer model's
// own of that name. It returns nil if there is neither.
func (m *module) boundTo(input string, isDeclared bool) lang.Expr {
	if binding := m.bindings[input]; binding != nil {
		return binding.Value
	}
	if isDeclared {
		return &lang.Name{Pos: m.use.Alias.Pos, Text: input}
	}
	return nil
}

// alias lets a module read the outer model's own signals and relations, so that
// they are not copied. A relation that the module changes does need a copy.
func (l *linker) alias(names *renamer) {
	m := names.module
	for _, v := range m.model.Inputs {
		if v.Kind != plan.Signal || v.Implied {
			continue
		}
		to := m.boundTo(v.Name, l.own.variables[v.Name] != nil)
		if name, _ := to.(*lang.Name); name != nil && l.own.variables[name.Text] != nil && l.own.variables[name.Text].Signal {
			names.variables[v.Name] = name
		} else if to != nil {
			l.faults.Errorf(to, "type", "%s of %s is a signal, and is bound to the name of one", lang.Quote(v.Name), m.use.Alias.Text)
		}
	}
	for _, r := range m.model.InputRelations() {
		to := m.boundTo(r.Name, l.own.relations[r.Name] != nil)
		name, _ := to.(*lang.Name)
		if name == nil {
			if to != nil {
				l.faults.Errorf(to, "type", "%s of %s is a relation, and is bound to the bare name of one", lang.Quote(r.Name), m.use.Alias.Text)
			}
			continue
		}
		l.boundRelations = append(l.boundRelations, relationBinding{r, name})
		if l.canShare(names, r, name) {
			names.relations[r.Name] = name
		}
	}
}

// canShare reports whether an outer relation can stand for a module's input as it is.
// Patterns count facts and literals, so to them more than the facts must be alike.
func (l *linker) canShare(names *renamer, input *plan.Relation, to *lang.Name) bool {
	m, outer := names.module, cmp.Or(l.own.relations[to.Text], &lang.Relations{})
	if len(m.relations[input.Name].sources) > 0 || input.Symmetric && !outer.Symmetric {
		return false
	}
	if len(m.model.PatternsSteps()) == 0 {
		return true
	}
	for _, shared := range names.relations {
		if shared.Text == to.Text {
			return false
		}
	}
	return outer.Strict == input.Strict && outer.Symmetric == input.Symmetric
}

// internal makes a renamed statement no part of the outer model's record, in or out.
func (l *linker) internal(m *module, statement lang.Statement) []*linked {
	result := []*linked{{Statement: statement}}
	unbound := func(kind, input string) *lang.Diagnostic {
		return lang.Errorf(m.use.Alias, "use", "nothing is bound to the input %s of %s", lang.Quote(input), m.use.Alias.Text).
			Hintf("declare a %s of that name, or bind it: { %s = … }", kind, lang.Spell(input))
	}
	switch s := statement.(type) {
	case *lang.Variable:
		dropColumn(s)
		if s.Bound = s.IsGiven(); s.Role == lang.Input {
			input := m.variables[s.Names[0].Member()]
			if s.Value = m.boundTo(input.Name, l.own.variables[input.Name] != nil); s.Value == nil && (!input.Optional || s.Signal) {
				result[0].unbound = unbound("variable", input.Name)
			}
		}
		s.Role = lang.Internal
	case *lang.Relations:
		if name := s.Signatures[0].Name; s.Role == lang.Input {
			input := m.relations[name.Member()]
			if to, _ := m.boundTo(input.Name, l.own.relations[input.Name] != nil).(*lang.Name); to != nil {
				result = append(result, &linked{Statement: copying(name, to, len(input.Columns))})
			} else if len(input.sources) == 0 {
				result[0].unbound = unbound("relation", input.Name)
			}
		}
		s.Role = lang.Internal
	}
	return result
}

func dropColumn(s *lang.Variable) {
	if block := s.Braces(); block != nil {
		block.Statements = slices.DeleteFunc(block.Statements, func(item lang.Statement) bool {
			setting, ok := item.(*lang.Setting)
			return ok && setting.Name.Text == "column"
		})
	}
}

// copying writes the clause `to(_1, _2) :- from(_1, _2)`.
func copying(to, from *lang.Name, columns int) *lang.Clause {
	atom := func(name *lang.Name) lang.Expr {
		call := &lang.Call{Pos: from.Pos, Func: &lang.Name{Pos: from.Pos, Text: name.Text, Dot: name.Dot}}
		for i := range columns {
			call.Args = append(call.Args, &lang.Name{Pos: from.Pos, Text: fmt.Sprint("_", i+1)})
		}
		return call
	}
	return &lang.Clause{
		Notes: lang.Notes{Pos: from.Pos, Linked: true}, Bound: true,
		Heads: []lang.Expr{atom(to)}, Tail: lang.Tail{Body: []lang.Expr{atom(from)}},
	}
}

// origin follows the copies of used models' inputs back to the relation that records give.
func (c *compiler) origin(r *relation) *relation {
	for range c.numbered { // bindings may form a ring
		i := slices.IndexFunc(r.sources, func(s *source) bool {
			clause, ok := s.statement.(*lang.Clause)
			return ok && clause.Bound
		})
		if i < 0 {
			break
		}
		from, _ := c.atom(r.sources[i].Body[0])
		r = cmp.Or(from, r)
	}
	return r
}

// checkBoundRelations reports whether each has the columns of the input that it is bound to.
func (c *compiler) checkBoundRelations() bool {
	before := len(c.faults)
	for _, binding := range c.boundRelations {
		r, input := c.relations[binding.to.Text], binding.input
		if r == nil {
			c.noRelation(binding.to)
		} else if !slices.EqualFunc(r.Columns, input.Columns, func(a, b plan.Column) bool { return a.IsNumber == b.IsNumber }) {
			c.faults.Errorf(binding.to, "type", "%s cannot stand for %s", r.Signature(), input.Signature()).
				Hintf("define a relation with those columns, and bind that")
		}
	}
	return len(c.faults) == before
}

// bind gives a used model's input the value that it is bound to.
func (c *compiler) bind(v *variable) {
	to := v.Syntax.Value
	if to != nil && v.Kind == plan.Number {
		c.compute(v)
		return
	}
	cells := c.boundCells(v, to)
	v.Given = c.cells(v.Variable, "")
	for i, cell := range cells {
		c.emit(&plan.Assign{To: v.Given + plan.Slot(i), Value: cell.Expr})
		v.Ring, v.absent = max(v.Ring, cell.ring), v.absent || len(cell.absent) > 0
	}
}

func (c *compiler) boundCells(v *variable, to lang.Expr) (cells []operand) {
	same := func(cell operand) []operand { return slices.Repeat([]operand{cell}, v.Cells()) }
	name, isName := to.(*lang.Name)
	var source *variable
	if isName && (v.termOf[name.Text] == nil || c.variables[name.Text] != nil) {
		if source = c.lookup(name); source == nil || !c.define(source, name) {
			return same(faulty)
		}
	}
	switch {
	case to == nil:
		return same(operand{Expr: unknown, absent: []plan.Slot{c.store("", unknown)}})
	case v.Kind == plan.Name:
		return same(c.text(to, c.topScope()))
	case source != nil && source.Kind == v.Kind && slices.Equal(source.Elements, v.Elements):
		for i := range plan.Slot(v.Cells()) {
			cells = append(cells, source.operand(source.Value+i))
		}
	case v.Elements != nil && c.categoryOf(to) != nil:
		return c.sameElement(v, to)
	case v.Kind == plan.Category:
		return same(c.category(to, v, c.topScope()))
	case v.Kind == plan.FuzzyNumber && shapeCall(to) == nil:
		return same(c.finiteNumber(to, c.topScope()))
	case source != nil:
		c.faults.Errorf(to, "type", "%s does not have the elements of %s", lang.Text(to), lang.Quote(v.Name))
		return same(faulty)
	default:
		for _, number := range c.literal(v, to) {
			cells = append(cells, operand{Expr: plan.Const(number)})
		}
	}
	return cells
}

// sameElement matches a category to v's elements by name, in whatever order they stand.
func (c *compiler) sameElement(v *variable, category lang.Expr) (cells []operand) {
	kind := c.categoryOf(category)
	given := c.category(category, kind, c.topScope())
	var index plan.Expr = unknown
	for i, element := range kind.Elements {
		own := slices.Index(v.Elements, element)
		if own < 0 {
			c.faults.Errorf(category, "type", "%s can be %s, and %s has no such element", lang.Text(category), lang.Quote(element), lang.Quote(v.Name))
		}
		index = when(plan.Apply(op.Equal, given.Expr, plan.Const(i)), plan.Const(own), index)
	}
	given.Expr = c.store("", index)
	if v.Kind == plan.Category {
		return []operand{given}
	}
	for i := range v.Elements {
		cells = append(cells, merged(plan.Apply(op.Equal, given.Expr, plan.Const(i)), given))
	}
	return cells
}
