package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// inferColumns makes a number of each column that some clause computes, or fills
// from another column of numbers. An input's columns stay as they are declared.
func (c *Checker) inferColumns() {
	var pending []*source
	readers := map[*Relation][]*source{}
	for _, r := range c.numbered {
		for _, s := range r.sources {
			if r.Role == lang.Input || c.isPlainFact(s) {
				continue
			}
			pending = append(pending, s)
			for _, literal := range tree.Conjuncts(s.Body) {
				if read, _ := c.Atom(literal); read != nil {
					readers[read] = append(readers[read], s)
				}
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		b := c.sourceBody(s)
		c.findNumbers(b, tree.Conjuncts(s.Body))
		for i, arg := range s.args {
			if _, isLiteral := arg.(*lang.Number); !s.of.Columns[i].IsNumber && !isLiteral && !c.isConstant(b, arg) && c.givesNumber(b, arg) {
				if s.of.Columns[i].IsNumber = true; s.of.Symmetric {
					s.of.Columns[1-i].IsNumber = true
				}
				pending = append(pending, readers[s.of]...)
			}
		}
	}
}

// findNumbers notes which of a body's own logic variables hold numbers.
func (c *Checker) findNumbers(b *body, literals []lang.Expr) {
	for _, literal := range literals {
		r, args := c.Atom(literal)
		for i := 0; r != nil && i < min(len(args), len(r.Columns)); i++ {
			if name := b.logicName(args[i]); name != "" && b.outer.holder(name) == nil {
				b.typed[name], b.numbers[name] = true, b.numbers[name] || r.Columns[i].IsNumber
			}
		}
	}
	learn := func(side, other lang.Expr) bool {
		name := b.logicName(side)
		source := b.logicName(other)
		if name == "" || b.typed[name] || b.outer.holder(name) != nil || source != "" && !b.typed[source] && b.outer.holder(source) == nil {
			return false
		}
		b.typed[name], b.numbers[name] = true, c.givesNumber(b, other)
		return true
	}
	learns := func(literal lang.Expr) bool {
		equation, ok := literal.(*lang.Binary)
		return ok && equation.Op == "=" && (learn(equation.X, equation.Y) || learn(equation.Y, equation.X))
	}
	for learned := true; learned; {
		learned = slices.ContainsFunc(literals, learns)
	}
}

// givesNumber reports whether an expression is a number, and not a text.
func (c *Checker) givesNumber(b *body, e lang.Expr) bool {
	switch e := lang.Unparen(e).(type) {
	case *lang.String:
		return false
	case *lang.Name:
		if name := b.logicName(e); name != "" {
			return b.holdsNumber(name)
		}
		v := c.Variables[e.Text]
		return v == nil && e.Text == "pi" || v != nil && v.Kind.IsNumeric()
	}
	return c.categoryOf(e) == nil
}

// isConstant reports whether an argument stands for itself.
func (c *Checker) isConstant(b *body, arg lang.Expr) bool {
	switch arg := arg.(type) {
	case *lang.Name:
		return b.logicName(arg) == "" && c.NameInput(arg) == nil && arg.Dot == 0
	case *lang.Number, *lang.String:
		return true
	}
	return false
}

// ConstantIn reads a constant as a value of a relation's column.
func (c *Checker) ConstantIn(r *Relation, column int, arg lang.Expr) facts.Value {
	if c.Record.Note(arg, symbol.Constant); !r.Columns[column].IsNumber {
		return facts.Value{Text: tree.Spelling(arg)}
	}
	number, ok := arg.(*lang.Number)
	if ok && value.IsFinite(number.Value) {
		return facts.Value{Number: number.Value, IsNumber: true}
	}
	fault := c.Faults.Errorf(arg, "type", "%s is not a finite number, and this column of %s holds numbers", lang.Text(arg), lang.Quote(r.Name))
	if name, ok := arg.(*lang.Name); ok && c.Variables[name.Text] != nil {
		fault.Hintf("as an argument it is a constant: write N here, and N = %s in the body", lang.Text(arg))
	}
	return facts.Value{IsNumber: true}
}

// NumbersHint is the hint for a text where a number is wanted.
const NumbersHint = "a column is text unless it is computed or declared, as in: var relation age(who, years: number)"

// CheckColumn reports an argument whose type is not its column's.
func (c *Checker) CheckColumn(r *Relation, column int, arg lang.Expr, isNumber bool) {
	switch {
	case isNumber == r.Columns[column].IsNumber:
	case isNumber:
		c.Faults.Errorf(arg, "type", "%s is a number, and this column of %s holds text", lang.Text(arg), lang.Quote(r.Name)).Hintf(NumbersHint)
	default:
		c.Faults.Errorf(arg, "type", "%s is text, and this column of %s holds numbers", lang.Text(arg), lang.Quote(r.Name)).Hintf(NumbersHint)
	}
}
