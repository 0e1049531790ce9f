package codegen

import (
	"fmt"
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
func shapeKey(shape any) string { return fmt.Sprintf("%#v", shape) }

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

// shapeLine is a line of comment for a value that is a term's shape.
func (t termIndex) shapeLine(value any) *jen.Statement {
	if source := t.byShape[shapeKey(value)]; source != "" {
		return comment("%s", source).Line()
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

// linesOf says which term a step gives the degree of, or else which it reads.
func (t termIndex) linesOf(step *plan.Assign) *jen.Statement {
	if term := t.byDegree[step.To]; term != nil {
		return termLines(term)
	}
	return t.linesIn(step.Value)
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
