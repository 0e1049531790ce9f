package check

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// bind gives a used model's input the value that it is bound to.
func (c *Checker) bind(v *Variable) {
	to := v.Syntax.Value
	if to != nil && v.Kind == plan.Number {
		c.compute(v)
		return
	}
	cells := c.boundCells(v, to)
	if v.Kind == plan.Name {
		text := cells[0]
		if _, isText := text.Expr.(plan.TextSlot); to == nil {
			text = c.pick(v.Syntax.Names[0], c.topScope(), Operand{Expr: text.Absent[0], Absent: text.Absent}, faultyText)
		} else if _, isConst := text.Expr.(plan.TextConst); !isText && !isConst {
			text = faultyText
		}
		c.computeName(v, text)
		return
	}
	v.Given = c.cells(v.Variable, "")
	for i, cell := range cells {
		c.Emit(&plan.Assign{To: v.Given + plan.Slot(i), Value: cell.Expr})
		v.Ring, v.MayBeAbsent = max(v.Ring, cell.Ring), v.MayBeAbsent || len(cell.Absent) > 0
	}
}

func (c *Checker) boundCells(v *Variable, to lang.Expr) (cells []Operand) {
	same := func(cell Operand) []Operand { return slices.Repeat([]Operand{cell}, v.Cells()) }
	name, isName := to.(*lang.Name)
	var source *Variable
	if isName && (v.termOf[name.Text] == nil || c.Variables[name.Text] != nil) { // so a text that v lacks needs its quotes
		if source = c.Lookup(name); source == nil || !c.Define(source, name) {
			return same(faulty)
		}
		c.tieElements(v, source)
	}
	switch {
	case to == nil:
		return same(Operand{Expr: unknown, Absent: []plan.Slot{c.Store("", unknown)}})
	case v.Kind == plan.Number:
		return same(c.number(to, c.topScope()))
	case v.Kind == plan.Name:
		return same(c.comparedText(to, c.topScope()))
	case source != nil && source.Kind == v.Kind && slices.Equal(source.Elements, v.Elements):
		for i := range plan.Slot(v.Cells()) {
			cells = append(cells, source.Read(source.Value+i))
		}
	case v.Elements != nil && c.categoryOf(to) != nil:
		return c.sameElement(v, to)
	case isQuoted(to) && v.takesUnlisted(to):
		return same(Operand{Expr: plan.Const(c.unlisted(v, to))})
	case v.Kind == plan.Category:
		return same(c.category(to, v, c.topScope()))
	case v.Kind == plan.FuzzyNumber && shapeCall(to) == nil:
		return same(c.finiteNumber(to, c.topScope()))
	case source != nil:
		c.Faults.Errorf(to, "type", "%s does not have the elements of %s", lang.Text(to), lang.Quote(v.Name))
		return same(faulty)
	default:
		if v.Elements != nil {
			c.Record.Note(to, symbol.Constant)
		}
		for _, number := range c.literal(v, to) {
			cells = append(cells, Operand{Expr: plan.Const(number)})
		}
	}
	return cells
}

// sameElement matches a category to v's elements by name, in whatever order they stand.
func (c *Checker) sameElement(v *Variable, category lang.Expr) (cells []Operand) {
	kind := c.categoryOf(category)
	c.tieElements(v, kind)
	given := c.category(category, kind, c.topScope())
	var index plan.Expr = unknown
	for i, element := range kind.Elements {
		own := slices.Index(v.Elements, element)
		if own < 0 && v.Otherwise != "" {
			if found, err := record.ElementOr(element, v.Elements, v.Otherwise); err == nil {
				own = found
			}
		}
		if own < 0 {
			c.Faults.Errorf(category, "type", "%s can be %s, and %s has no such element", lang.Text(category), lang.Quote(element), lang.Quote(v.Name))
		}
		index = when(plan.Apply(op.Equal, given.Expr, plan.Const(i)), plan.Const(own), index)
	}
	given.Expr = c.Store("", index)
	if v.Kind == plan.Category {
		return []Operand{given}
	}
	for i := range v.Elements {
		cells = append(cells, merged(plan.Apply(op.Equal, given.Expr, plan.Const(i)), given))
	}
	return cells
}

// Origin follows the copies of used models' inputs back to the relation that records give.
func (c *Checker) Origin(r *Relation) *Relation {
	for range c.numbered { // bindings may form a ring
		i := slices.IndexFunc(r.sources, func(s *source) bool {
			clause, ok := s.statement.(*lang.Clause)
			return ok && clause.Bound
		})
		if i < 0 {
			break
		}
		from, _ := c.Atom(r.sources[i].Body[0])
		r = cmp.Or(from, r)
	}
	return r
}

// HasInput reports whether a user of the model can bind a name: an input, or a param of its own.
func (c *Checker) HasInput(name string) bool {
	v, r := c.Variables[name], c.Relations[name]
	return v != nil && (v.Syntax.Role == lang.Input && !v.Implied || v.Syntax.Param && !v.Syntax.Linked) || r != nil && r.Role == lang.Input
}
