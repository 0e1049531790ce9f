package picture

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

var relationView = view{
	name: "relation", about: "the relational matrix of each rule on discrete sets", draw: drawRelation, table: tabulateRelation,
	ofVariable: func(n *net, v *plan.Variable) bool {
		return v.Kind == plan.Set && v.Infer != nil && len(productsOf(n.model, v)) > 0
	},
}

// A product is a rule as the matrix A × B × C, where × is min.
type product struct {
	line       int
	conditions []*plan.Term
	conclusion *plan.Term
	rows       int
}

// productsOf lists the rules for a variable that are products of a readable size.
func productsOf(model *plan.Model, v *plan.Variable) (products []product) {
	const mostRows = 100_000
	for _, row := range v.Infer.Rows {
		p := product{line: row.Rule.Syntax.Line(), conclusion: plainTerm(model, row.Conclusion), rows: 1}
		p.conditions = mapped(row.Rule.Conditions, func(c plan.Condition) *plan.Term { return plainTerm(model, c.Syntax) })
		isOdd := func(t *plan.Term) bool { return t == nil || t.Degrees == nil }
		if row.Rule.Group != nil || row.Rule.Syntax.Weight != nil || isOdd(p.conclusion) || slices.ContainsFunc(p.conditions, isOdd) {
			continue
		}
		for _, t := range p.conditions {
			p.rows = min(p.rows*len(t.Degrees), mostRows+1)
		}
		if p.rows <= mostRows {
			products = append(products, p)
		}
	}
	return products
}

// row is one choice of an element for each condition, with its degrees.
func (p product) row(i int) (elements []string, degrees []float64) {
	premise := 1.0
	for _, t := range slices.Backward(p.conditions) {
		elements, premise = slices.Insert(elements, 0, t.Variable.Elements[i%len(t.Degrees)]), fuzzy.Min(premise, t.Degrees[i%len(t.Degrees)])
		i /= len(t.Degrees)
	}
	return elements, mapped(p.conclusion.Degrees, func(d float64) float64 { return fuzzy.Min(premise, d) })
}

func (s scene) otherRules(products []product) string {
	others := len(s.net.ofVariable[s.variable].writers) - len(products)
	return only(others > 0, "Left out: "+counted(others, "rule")+" with other operators or too many elements.")
}

func drawRelation(s scene) (*page, error) {
	v, products := s.variable, productsOf(s.Model, s.variable)
	p := newPage(s.Options, tallPage, "Relational matrices for "+v.Name, "Each cell is the least of the degrees that its elements have in the rule's terms")
	var names []string
	var rows [][]float64
	all, most := 0, p.rowsThatFit(100)
	for _, product := range products {
		for i := 0; i < product.rows && len(rows) < most; i++ {
			elements, degrees := product.row(i)
			names, rows = append(names, only(i == 0, "line "+strconv.Itoa(product.line)+": ")+strings.Join(elements, ", ")), append(rows, degrees)
		}
		all += product.rows
	}
	p.note(only(all > len(rows), "Left out: the last "+counted(all-len(rows), "row")+"."), s.otherRules(products))
	p.drawMatrix(matrix{rows: names, columns: v.Elements, across: v.Name, widest: 80, cell: func(i, j int) cell {
		return cell{words: degree(rows[i][j]), fill: p.shade(rows[i][j])}
	}})
	return p.trimmed(s.Options), nil
}

func tabulateRelation(s scene) (*Table, error) {
	v, products := s.variable, productsOf(s.Model, s.variable)
	columns := append([]string{"line", "given"}, mapped(v.Elements, func(element string) string { return v.Name + "." + element })...)
	return &Table{Columns: columns, Note: s.otherRules(products), Rows: func(yield func([]any) bool) {
		for _, product := range products {
			for i := range product.rows {
				if elements, degrees := product.row(i); !yield(append([]any{float64(product.line), elements}, mapped(degrees, value)...)) {
					return
				}
			}
		}
	}}, nil
}
