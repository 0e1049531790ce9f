package golang

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// termIndex finds the terms that the plan's numbers came from. A shape's numbers are
// made for speed, so the generated code shows the source beside them.
type termIndex struct {
	byDegree map[plan.Slot]*plan.Term
	byShape  map[string]string // the source, by shapeKey
}

func indexTerms(model *plan.Model) termIndex {
	index := termIndex{map[plan.Slot]*plan.Term{}, map[string]string{}}
	for _, v := range model.Variables {
		for _, term := range v.Terms {
			if term.Syntax == nil {
				continue
			}
			if index.byDegree[term.Degree] == nil {
				index.byDegree[term.Degree] = term
			}
			for _, shape := range []fuzzy.Shape{term.Shape, term.Lower, term.Upper} {
				if shape == nil {
					continue
				}
				key, source := shapeKey(shape), termSource(term)
				if other := index.byShape[key]; other != "" && other != source {
					source = lang.Text(term.Syntax) // it goes by several names
				}
				index.byShape[key] = source
			}
		}
	}
	return index
}

// shapeKey stands in for a shape, which may hold slices and so be no key itself.
func shapeKey(shape fuzzy.Shape) string { return fmt.Sprintf("%#v", shape) }

func termSource(term *plan.Term) string {
	return lang.Quote(term.Name) + " = " + lang.Text(term.Syntax)
}

// termLines is a line of comment for each term that has a source.
func termLines(terms ...*plan.Term) *jen.Statement {
	lines := jen.Null()
	for _, term := range terms {
		if term != nil && term.Syntax != nil {
			lines.Add(comment("%s", termSource(term))).Line()
		}
	}
	return lines
}

// shapeLine is a line of comment for a shape, if it is a term's.
func (t termIndex) shapeLine(shape fuzzy.Shape) *jen.Statement {
	if source := t.byShape[shapeKey(shape)]; source != "" {
		return comment("%s", source).Line()
	}
	return jen.Null()
}

// itemLine is shapeLine for an item of a table that is a shape, or has one as its Shape.
func (t termIndex) itemLine(item reflect.Value) *jen.Statement {
	item = reflect.Indirect(reflect.ValueOf(item.Interface()))
	if item.Kind() != reflect.Struct {
		return jen.Null()
	}
	if shape := item.FieldByName("Shape"); shape.IsValid() {
		item = shape
	}
	if shape, ok := item.Interface().(fuzzy.Shape); ok {
		return t.shapeLine(shape)
	}
	return jen.Null()
}

// linesIn is a line of comment for each term's shape in an expression.
func (t termIndex) linesIn(e plan.Expr) *jen.Statement {
	lines := jen.Null()
	plan.Walk(e, func(e plan.Expr) {
		switch e := e.(type) {
		case *plan.Member:
			lines.Add(t.shapeLine(e.Shape))
		case *plan.Inverse:
			lines.Add(t.shapeLine(e.Shape))
		}
	})
	return lines
}

// termsOf lists some variables' terms, to stand above a table that is made of them.
func termsOf(variables ...*plan.Variable) *jen.Statement {
	lines := jen.Null()
	for _, v := range variables {
		if slices.ContainsFunc(v.Terms, func(term *plan.Term) bool { return term.Syntax != nil }) {
			lines.Add(comment("The terms of %s:", lang.Quote(v.Name))).Line().Add(termLines(v.Terms...))
		}
	}
	return lines
}

// termTable declares a table for the term whose degree is being written.
func (g *generator) termTable(what string, value any) *jen.Statement {
	if g.term == nil {
		return g.table("term "+what, value)
	}
	return g.table(g.term.Variable.Name+" "+g.term.Name+" "+what, value, termLines(g.term))
}

// concludedTerm is the term that a row concludes, or nil.
func concludedTerm(step *plan.Infer, row int) (term *plan.Term) {
	lang.Inspect(step.Rows[row].Conclusion, func(e lang.Expr) bool {
		if is, ok := e.(*lang.Is); ok && term == nil {
			if i := slices.IndexFunc(step.Variable.Terms, func(t *plan.Term) bool { return t.Name == is.Term.Text }); i >= 0 {
				term = step.Variable.Terms[i]
			}
		}
		return true
	})
	return term
}
