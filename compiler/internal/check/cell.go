package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A tableColumn lowers the cells below one input of a decision table.
type tableColumn struct {
	*Checker
	table    *decisionTable
	step     *plan.Decide
	input    int
	syntax   lang.Expr
	variable *Variable // that the input is, or nil
	kind     *Variable // its category, or nil
	isText   bool
	value    Operand // the input, less any change of case; no Expr for a set
	fuzzy    bool    // some cell is

	own        int            // the step's column for constants, or -1
	conditions map[string]int // and those for other cells
	places     map[string]int // of the texts
	texts      []string
	change     text.Case
}

func (c *Checker) newColumn(t *decisionTable, step *plan.Decide, input int) *tableColumn {
	e, in := t.syntax.Inputs[input], c.topScope().exactly()
	col := &tableColumn{
		Checker: c, table: t, step: step, input: input, syntax: e, kind: c.categoryOf(e), isText: c.isText(e, in),
		own: -1, conditions: map[string]int{}, places: map[string]int{},
	}
	if name, ok := lang.Unparen(e).(*lang.Name); ok {
		col.variable = c.Variables[name.Text]
	}
	switch {
	case col.isText:
		col.change, e = c.changedCase(e)
		col.value = c.text(e, in)
	case col.kind != nil:
		col.value = c.category(e, col.kind, in)
	case col.variable != nil && col.variable.Kind == plan.Set:
		c.Define(c.Lookup(lang.Unparen(e).(*lang.Name)), e)
	default:
		col.value = c.finiteNumber(e, in)
	}
	t.reads, t.ring = append(t.reads, col.syntax), max(t.ring, col.value.Ring)
	return col
}

// add gives a row a cell's test, and returns the cell as a condition.
func (col *tableColumn) add(cell lang.Cell, row *plan.TableRow) lang.Expr {
	var options []lang.Expr
	var stretches []plan.Stretch
	constant := true
	for _, test := range cell.Tests {
		option, comparisons := col.spell(test)
		if len(cell.Tests) > 1 && (test.Op == "!=" || len(test.Hedges) > 0 && test.Hedges[0].Text == "not") {
			col.Faults.Errorf(cell, "table", "a comma in a cell means or, so a denial stands alone").Hintf("give the values an earlier row of their own")
		}
		found, ok := col.stretches(comparisons)
		options, stretches, constant = append(options, option), append(stretches, found...), constant && ok
	}
	condition := joinedBy("or", cell.Pos, options)
	if !constant {
		row.Tests = append(row.Tests, plan.TableTest{Column: col.columnFor(condition), Stretches: []plan.Stretch{{Low: 1, High: math.Inf(1)}}})
		return condition
	}
	if col.own < 0 {
		col.own, col.step.Columns = len(col.step.Columns), append(col.step.Columns, plan.TableColumn{Input: col.input, Optional: len(col.value.Absent) > 0})
	}
	if stretches = united(stretches); len(stretches) == 0 {
		col.Faults.Errorf(cell, "table", "no number lies in %s", cell).Hintf("a range reads low..high")
	}
	row.Tests = append(row.Tests, plan.TableTest{Column: col.own, Stretches: stretches})
	return condition
}

// spell returns a test as a condition, and the comparisons that this consists of, if it does.
func (col *tableColumn) spell(test lang.CellTest) (lang.Expr, []*lang.Binary) {
	at := test.Value.Position()
	compare := func(sign string, with lang.Expr) *lang.Binary {
		return &lang.Binary{Pos: with.Position(), Op: sign, X: col.syntax, Y: with}
	}
	if test.High != nil {
		low, high := compare(">=", test.Value), compare("<=", test.High)
		return &lang.Binary{Pos: at, Op: "and", X: low, Y: high}, []*lang.Binary{low, high}
	}
	if name, ok := test.Value.(*lang.Name); ok && test.Op == "" {
		v, unbound := col.variable, col.Variables[name.Text] == nil
		isTerm := v != nil && v.termOf[name.Text] != nil
		switch truth := unbound && (name.Text == "true" || name.Text == "false"); {
		case isTerm && col.kind != nil && test.Hedges == nil:
		case isTerm, test.Hedges != nil, v != nil && unbound && (name.Text == "missing" || !truth && !col.isText && len(v.Terms) > 0 && col.kind == nil):
			return &lang.Is{Pos: at, Subject: col.syntax, Hedges: test.Hedges, Term: name}, nil
		case truth && col.value.isDegree && !col.isCrisp(col.syntax):
			if name.Text == "true" {
				return col.syntax, nil
			}
			return &lang.Unary{Pos: at, Op: "not", X: col.syntax}, nil
		}
	}
	comparison := compare(cmp.Or(test.Op, "="), test.Value)
	return comparison, []*lang.Binary{comparison}
}

// stretches returns where all of some comparisons hold, unless one is with what is no constant.
func (col *tableColumn) stretches(comparisons []*lang.Binary) ([]plan.Stretch, bool) {
	all := plan.Stretch{Low: math.Inf(-1), High: math.Inf(1)}
	for _, comparison := range comparisons {
		x, ok := col.constant(comparison)
		next := math.Nextafter(x, math.Inf(1))
		if col.isText || col.kind != nil {
			next = x + 1
		}
		switch {
		case !ok:
			return nil, false
		case comparison.Op == "!=":
			return []plan.Stretch{{Low: all.Low, High: x}, {Low: next, High: all.High}}, true
		case comparison.Op == "=":
			all = plan.Stretch{Low: x, High: next}
		case comparison.Op == "<":
			all.High = x
		case comparison.Op == "<=":
			all.High = next
		case comparison.Op == ">":
			all.Low = next
		default:
			all.Low = x
		}
	}
	return []plan.Stretch{all}, comparisons != nil
}

func (col *tableColumn) constant(comparison *lang.Binary) (float64, bool) {
	e, in := comparison.Y, col.topScope()
	var result Operand
	switch ordered := comparison.Op != "=" && comparison.Op != "!="; {
	case col.value.Expr == nil, ordered && (col.isText || col.kind != nil), col.isText && !col.isTextConstant(nil, e):
		return 0, false
	case col.isText:
		spelling := string(col.comparedText(e, in).Expr.(plan.TextConst))
		if _, known := col.places[spelling]; !known {
			col.places[spelling], col.texts = len(col.texts), append(col.texts, spelling)
		}
		return float64(col.places[spelling]), true
	case col.kind != nil:
		result = col.category(e, col.kind, in)
	default:
		result = col.finiteNumber(e, col.besideTime(comparison, in))
	}
	x, ok := result.Expr.(plan.Const)
	if _, isNumber := e.(*lang.Number); ok && !isNumber && col.kind == nil {
		col.table.reads = append(col.table.reads, e)
	}
	return float64(x), ok
}

func united(stretches []plan.Stretch) (apart []plan.Stretch) {
	slices.SortFunc(stretches, func(a, b plan.Stretch) int { return cmp.Compare(a.Low, b.Low) })
	for _, s := range stretches {
		if last := len(apart) - 1; last >= 0 && s.Low <= apart[last].High {
			apart[last].High = max(apart[last].High, s.High)
		} else if s.Low < s.High {
			apart = append(apart, s)
		}
	}
	return apart
}

// columnFor returns the column that says whether a condition holds.
func (col *tableColumn) columnFor(condition lang.Expr) int {
	name := lang.Text(condition)
	if column, known := col.conditions[name]; known {
		col.ForNames(func() { col.condition(condition, col.topScope()) })
		return column
	}
	degree := col.condition(condition, col.topScope().exactly())
	col.fuzzy = col.fuzzy || !col.isCrisp(condition)
	col.table.reads, col.table.ring = append(col.table.reads, condition), max(col.table.ring, degree.Ring)
	col.conditions[name] = len(col.step.Columns)
	col.step.Columns = append(col.step.Columns, plan.TableColumn{Slot: col.Store(name, degree.Expr), Input: col.input, Optional: len(degree.Absent) > 0})
	return col.conditions[name]
}

// finish computes the column for constants, now that all are known.
func (col *tableColumn) finish() {
	if col.own < 0 {
		return
	}
	number, name := col.value, lang.Text(col.syntax)
	if col.isText {
		step := &plan.Operate{Op: op.Place, Prepared: text.NewSet(col.change, col.texts)}
		number = col.operate(step, &lang.Name{Pos: col.syntax.Position(), Text: name + " place"}, col.topScope(), number)
	}
	col.step.Columns[col.own].Slot = col.Store(name, number.Expr)
}
