// Package tidy restates an imported model in the short forms that a person would
// use, where they mean exactly the same.
package tidy

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// File returns a tidy tree, and leaves the given one as it is.
func File(file *lang.File) *lang.File {
	order := termOrder{}
	statements := slices.Clone(file.Statements)
	for i, statement := range statements {
		if v, ok := statement.(*lang.Variable); ok {
			order.add(v)
			statements[i] = variable(*v)
		}
	}
	return &lang.File{Source: file.Source, Statements: order.tabulate(statements)}
}

func variable(v lang.Variable) *lang.Variable {
	if v.Range == nil || v.Body == nil {
		return &v
	}
	var terms []*lang.Term
	var body []lang.Statement
	settings := map[string]string{}
	for _, statement := range v.Body.Statements {
		if term, ok := statement.(*lang.Term); ok {
			terms = append(terms, term)
		} else if setting, ok := statement.(*lang.Setting); ok {
			settings[setting.Name.Text] = lang.Text(setting.Value)
		}
	}
	low, high := v.Range.Low.Value, v.Range.High.Value
	neverOutside := v.Role != lang.Input && settings["defuzzify"] != system.WeightedSum && system.WithinRange(terms, low, high)
	bare := v.Role == lang.Input && isPartition(terms, low, high, settings["outside"] == system.Extend)
	for _, statement := range v.Body.Statements {
		switch statement := statement.(type) {
		case *lang.Setting:
			if statement.Name.Text != "outside" || !neverOutside {
				body = append(body, statement)
			}
		case *lang.Term:
			term := *statement
			if term.Spaced = term.Spaced && len(body) > 1; bare {
				term.Value = nil
			}
			body = append(body, &term)
		}
	}
	if v.Body = (&lang.Block{Statements: body, Inline: bare || len(terms) == 0}); bare {
		slices.SortStableFunc(body, func(a, b lang.Statement) int { return rank(a) - rank(b) })
	}
	return &v
}

// rank puts terms before settings.
func rank(statement lang.Statement) int {
	if _, isTerm := statement.(*lang.Term); isTerm {
		return 0
	}
	return 1
}

// isPartition reports whether terms are the even triangles of bare names. Their
// outer edges matter only where the range extends.
func isPartition(terms []*lang.Term, low, high float64, extends bool) bool {
	last := len(terms) - 1
	if last < 1 || math.IsInf(high-low, 0) {
		return false
	}
	peak := func(i int) float64 {
		if i == last {
			return high
		}
		return low + (high-low)*float64(i)/float64(last)
	}
	for i, term := range terms {
		shape, ok := system.ShapeOf(term.Value)
		if !ok || shape.Height != 1 {
			return false
		}
		corners, ok := shape.Corners()
		want := [4]float64{peak(i - 1), peak(i), peak(i), peak(i + 1)}
		if i == 0 && !extends {
			want[0], want[1] = corners[0], corners[1]
		}
		if i == last && !extends {
			want[2], want[3] = corners[2], corners[3]
		}
		if !ok || corners != want {
			return false
		}
	}
	return true
}

// fewestCells is the number of rules from which a table reads better than a list.
const fewestCells = 6

// termOrder has the place of each term, by its variable's name and its own.
type termOrder map[[2]string]int

func (order termOrder) add(v *lang.Variable) {
	for i, statement := range v.Body.Items() {
		if term, ok := statement.(*lang.Term); ok {
			order[[2]string{v.Names[0].Text, term.Name.Text}] = i
		}
	}
}

// A cell is a rule that a table can hold: the variables, then their terms.
type cell struct{ variables, terms [3]string }

func asCell(statement lang.Statement) (c cell, ok bool) {
	rule, ok := statement.(*lang.Rule)
	if !ok || rule.Weight != nil || rule.Trailing != "" || len(rule.Conclusions) != 1 {
		return c, false
	}
	parts := append(lang.Operands(rule.Condition, "and"), rule.Conclusions[0])
	if len(parts) != len(c.terms) {
		return c, false
	}
	for i, part := range parts {
		is, ok := part.(*lang.Is)
		if !ok || len(is.Hedges) > 0 || is.Power != nil || is.Term.Text == "any" {
			return c, false
		}
		c.variables[i], c.terms[i] = is.Subject.(*lang.Name).Text, is.Term.Text
	}
	return c, c.variables[0] != c.variables[1]
}

// tabulate makes a table of each run of rules that fills most of a grid.
func (order termOrder) tabulate(statements []lang.Statement) (tidied []lang.Statement) {
	for len(statements) > 0 {
		first, isCell := asCell(statements[0])
		cells := []cell{first}
		for isCell && len(cells) < len(statements) {
			next, ok := asCell(statements[len(cells)])
			if notes := statements[len(cells)].Layout(); !ok || next.variables != first.variables || notes.Doc != nil || notes.Spaced {
				break
			}
			cells = append(cells, next)
		}
		run := statements[:len(cells)]
		statements = statements[len(cells):]
		if group, ok := run[0].(*lang.RuleGroup); ok && !activates(group) {
			tidied = append(tidied, &lang.RuleGroup{Notes: group.Notes, Name: group.Name, Body: &lang.Block{Statements: order.tabulate(group.Body.Items())}})
		} else if table := order.table(cells); table != nil {
			table.Notes = *run[0].Layout()
			tidied = append(tidied, table)
		} else {
			tidied = append(tidied, run...)
		}
	}
	return tidied
}

// activates reports whether the order of a group's rules may matter.
func activates(group *lang.RuleGroup) bool {
	return slices.ContainsFunc(group.Body.Items(), func(statement lang.Statement) bool {
		setting, ok := statement.(*lang.Setting)
		return ok && setting.Name.Text == "activation"
	})
}

// table returns nil where the cells are few or sparse, or two share a place.
func (order termOrder) table(cells []cell) *lang.Table {
	if len(cells) < fewestCells {
		return nil
	}
	grid := map[[2]string]string{}
	for _, c := range cells {
		grid[[2]string(c.terms[:2])] = c.terms[2]
	}
	downs, acrosses := order.headings(cells, 0), order.headings(cells, 1)
	if len(grid) < len(cells) || min(len(downs), len(acrosses)) < 2 || len(downs)*len(acrosses) > 2*len(cells) {
		return nil
	}
	heading := &lang.TableRow{}
	for _, across := range acrosses {
		heading.Cells = append(heading.Cells, name(across))
	}
	rows := []lang.Statement{heading}
	for _, down := range downs {
		row := &lang.TableRow{Cells: append(make([]lang.Expr, 0, 1+len(acrosses)), name(down))}
		for _, across := range acrosses {
			if term, ok := grid[[2]string{down, across}]; ok {
				row.Cells = append(row.Cells, name(term))
			} else {
				row.Cells = append(row.Cells, nil)
			}
		}
		rows = append(rows, row)
	}
	variables := cells[0].variables
	return &lang.Table{Down: name(variables[0]), Across: name(variables[1]), Target: name(variables[2]), Body: &lang.Block{Statements: rows}}
}

func name(text string) *lang.Name { return &lang.Name{Text: text} }

// headings lists the terms of one side, in the order of their declaration.
func (order termOrder) headings(cells []cell, side int) []string {
	places := map[string]int{}
	for _, c := range cells {
		places[c.terms[side]] = order[[2]string{c.variables[side], c.terms[side]}]
	}
	return slices.SortedFunc(maps.Keys(places), func(a, b string) int { return cmp.Compare(places[a], places[b]) })
}
