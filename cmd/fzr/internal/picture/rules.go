package picture

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var rulesView = view{
	name: "rules", about: "the rule matrix", draw: drawRules, table: tabulateRules,
	ofVariable: func(_ *net, v *plan.Variable) bool { return v.Infer != nil },
}

// A ruleRow is one conclusion about a variable, and how strongly it fired.
type ruleRow struct {
	plan.Row
	firing float64
}

func (s scene) ruleRows() (rows []ruleRow) {
	firings := map[plan.Row]float64{}
	if s.Record {
		for _, f := range s.Conclusion(s.variable).Firings {
			firings[f.Row] = f.Degree
		}
	}
	for _, row := range s.variable.Infer.Rows {
		if row.Conclusion != nil {
			rows = append(rows, ruleRow{row, firings[row]})
		}
	}
	slices.SortStableFunc(rows, func(a, b ruleRow) int { return a.Rule.Syntax.Line() - b.Rule.Syntax.Line() })
	return rows
}

// predicate is what a condition or a conclusion says of a variable: "very hot", "> 3".
func predicate(e lang.Expr, v *plan.Variable) string {
	words := lang.Text(e)
	for _, verb := range []string{" is ", " = ", " "} {
		if rest, ok := strings.CutPrefix(words, lang.Quote(v.Name)+verb); ok {
			return rest
		}
	}
	return words
}

func (r ruleRow) conclusion(v *plan.Variable) string {
	words := predicate(r.Conclusion, v)
	if weight := r.Rule.Syntax.Weight; weight != nil && weight.Value != 1 {
		words += " ×" + rounded(weight.Value, 2)
	}
	return words
}

// plainTerm is the term that a phrase names without hedges, or nil.
func plainTerm(model *plan.Model, e lang.Expr) *plan.Term {
	if is, ok := e.(*lang.Is); ok && is.Hedges == nil && is.Power == nil && is.Owner == nil {
		if name, ok := is.Subject.(*lang.Name); ok && model.Named[name.Text] != nil {
			return termNamed(model.Named[name.Text], is.Term.Text)
		}
	}
	return nil
}

// A ruleGrid is rules that each pair a term of one variable with a term of another.
type ruleGrid struct {
	down, across *plan.Variable
	cells        map[[2]*plan.Term]ruleRow
}

// gridOf returns nil unless the rules make a grid.
func gridOf(model *plan.Model, rows []ruleRow) *ruleGrid {
	const mostTerms = 25
	g := &ruleGrid{cells: map[[2]*plan.Term]ruleRow{}}
	for _, row := range rows {
		terms := mapped(row.Rule.Conditions, func(c plan.Condition) *plan.Term { return plainTerm(model, c.Syntax) })
		if len(terms) != 2 || slices.Contains(terms, nil) || row.Rule.Syntax.Override {
			return nil
		}
		if terms[1].Variable == g.down {
			slices.Reverse(terms)
		}
		g.down, g.across = cmp.Or(g.down, terms[0].Variable), cmp.Or(g.across, terms[1].Variable)
		if _, repeated := g.cells[[2]*plan.Term(terms)]; repeated || terms[0].Variable != g.down || terms[1].Variable != g.across {
			return nil
		}
		g.cells[[2]*plan.Term(terms)] = row
	}
	if len(rows) < 4 || g.down == g.across || max(len(g.down.Terms), len(g.across.Terms)) > mostTerms {
		return nil
	}
	return g
}

func termName(t *plan.Term) string { return t.Name }

func drawRules(s scene) (*page, error) {
	v, rows := s.variable, s.ruleRows()
	fired := filtered(rows, func(r ruleRow) bool { return r.firing > 0 })
	subtitle := counted(len(rows), "rule") + only(s.Record, ", of which "+whole(len(fired))+" fired; "+s.described(v))
	p := newPage(s.Options, tallPage, "Rules for "+v.Name, subtitle)
	if g := gridOf(s.Model, rows); g != nil {
		s.drawRuleGrid(p, g)
	} else {
		s.drawRuleList(p, rows)
	}
	return p.trimmed(s.Options), nil
}

func (s scene) drawRuleGrid(p *page, g *ruleGrid) {
	v := s.variable
	p.note(only(s.Record, "Framed rules fired, to the degree shown."))
	p.drawMatrix(matrix{
		rows: mapped(g.down.Terms, termName), columns: mapped(g.across.Terms, termName), down: g.down.Name, across: g.across.Name,
		widest: 130, height: 36,
		cell: func(i, j int) cell {
			row, exists := g.cells[[2]*plan.Term{g.down.Terms[i], g.across.Terms[j]}]
			if !exists {
				return cell{}
			}
			c := cell{words: row.conclusion(v), tip: lang.Text(row.Rule.Syntax), fill: p.grid, marked: row.firing > 0}
			if t := slices.Index(v.Terms, plainTerm(s.Model, row.Conclusion)); t >= 0 {
				c.fill = p.tint(p.hue(t), 0.35)
			}
			c.under = only(c.marked, degree(row.firing))
			return c
		},
	})
}

// subjectOf is the one variable that a condition reads, or nil.
func (s scene) subjectOf(c plan.Condition) *plan.Variable {
	if places := s.net.mentioned(nil, c.Syntax); len(places) == 1 {
		return places[0].variable
	}
	return nil
}

// drawRuleList gives each rule a row, and each variable that they read a column.
func (s scene) drawRuleList(p *page, rows []ruleRow) {
	const narrowest, mostRows = 64, 25
	v, all := s.variable, len(rows)
	if most := min(mostRows, p.rowsThatFit(80)); all > most {
		slices.SortStableFunc(rows, func(a, b ruleRow) int { return cmp.Compare(b.firing, a.firing) })
		if firstIdle := slices.IndexFunc(rows, func(r ruleRow) bool { return r.firing == 0 }); firstIdle > 0 {
			most = min(most, firstIdle)
		}
		rows = rows[:most]
	}
	subjects := s.subjectsOf(rows, max(1, int(p.free.Width()/narrowest)-3))
	columns := mapped(subjects, func(v *plan.Variable) string {
		if v == nil {
			return "conditions"
		}
		return v.Name
	})
	if columns = append(columns, "→ "+v.Name); s.Record {
		columns = append(columns, "firing")
	}
	which := cmp.Or(only(rows[0].firing > 0, "strongest"), "first")
	p.note(only(s.Record, "The shade of a condition is its degree."),
		only(all > len(rows), "Left out: "+counted(all-len(rows), "rule")+", all but the "+which+"."))
	p.drawMatrix(matrix{
		rows: mapped(rows, func(r ruleRow) string {
			return only(r.Rule.Syntax.Override, "override, ") + s.where(r.Rule.Syntax)
		}),
		columns: columns, widest: 320,
		cell: func(i, j int) cell {
			switch row := rows[i]; j - len(subjects) {
			case 0:
				return cell{words: row.conclusion(v), tip: lang.Text(row.Rule.Syntax), fill: p.tint(p.hue(1), 0.16)}
			case 1:
				return cell{words: degree(row.firing), fill: p.shade(row.firing)}
			default:
				return s.conditionCell(p, row.Rule, subjects, subjects[j])
			}
		},
	}.fitted(p))
}

// subjectsOf lists at most so many variables that rules read. A last nil stands for all other conditions.
func (s scene) subjectsOf(rows []ruleRow, most int) []*plan.Variable {
	read := map[*plan.Variable]bool{}
	for _, row := range rows {
		for _, c := range row.Rule.Conditions {
			read[s.subjectOf(c)] = true
		}
	}
	subjects := filtered(s.Model.Variables, func(v *plan.Variable) bool { return read[v] })
	switch {
	case len(read) > most:
		return []*plan.Variable{nil}
	case read[nil]:
		return append(subjects, nil)
	}
	return subjects
}

func (s scene) conditionCell(p *page, rule *plan.Rule, subjects []*plan.Variable, subject *plan.Variable) cell {
	var parts []string
	least := 1.0
	for _, c := range rule.Conditions {
		switch of := s.subjectOf(c); {
		case subject != nil && of == subject:
			parts = append(parts, predicate(c.Syntax, of))
		case subject == nil && (of == nil || !slices.Contains(subjects, of)):
			parts = append(parts, lang.Text(c.Syntax))
		default:
			continue
		}
		least = min(least, s.Frame()[c.Degree])
	}
	c := cell{words: strings.Join(parts, ", ")}
	if c.tip = c.words; parts != nil && s.Record {
		c.fill, c.tip = p.shade(least), c.words+": "+degree(least)
	}
	return c
}

func tabulateRules(s scene) (*Table, error) {
	return tableOf(mapped(s.ruleRows(), func(r ruleRow) []any {
		return []any{float64(r.Rule.Syntax.Line()), lang.Text(r.Rule.Syntax), s.ofRecord(r.firing)}
	}), "line", "rule", "firing"), nil
}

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
