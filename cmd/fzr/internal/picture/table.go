package picture

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var tableView = view{
	name: "table", about: "the tables as they are written, with the deciding row", draw: drawTables, table: tabulateTables,
	ofVariable: func(n *net, v *plan.Variable) bool { return n.tables[v.Name] != nil },
}

func (n *net) addTables() {
	n.tables = map[string][]*lang.Table{}
	for _, table := range n.model.Tables() {
		for _, name := range table.Concluded() {
			n.tables[name.Text] = append(n.tables[name.Text], table)
		}
	}
}

// TablesOf lists the tables that conclude a variable.
func TablesOf(model *plan.Model, variable string) []*lang.Table { return netOf(model).tables[variable] }

// An outcome is how a table fares with the record.
type outcome struct {
	*lang.Table
	rows     []*lang.TableRow
	firings  map[lang.Pos]float64 // of a decision table's rows, or a grid's cells
	ruledOut map[int]int          // for a row of a crisp table, the cell that stands in its way
}

func (s scene) outcomeOf(table *lang.Table) outcome {
	o := outcome{table, table.Rows(), map[lang.Pos]float64{}, map[int]int{}}
	if !s.Record {
		return o
	}
	for _, name := range table.Concluded() {
		v := s.Model.Named[name.Text]
		if v.Decision != nil && v.Decision.Syntax == table {
			s.decide(o, v.Decision.Decide)
			break
		} else if v.Infer != nil {
			for _, f := range s.Conclusion(v).Firings {
				at := f.Rule.Syntax.Pos
				if f.Rule.Written != nil {
					at = f.Rule.Written.Position()
				}
				o.firings[at] = max(o.firings[at], f.Degree)
			}
		}
	}
	return o
}

// decide follows a crisp table as far as it looks.
func (s scene) decide(o outcome, step *plan.Decide) {
	columns := mapped(step.Columns, func(c plan.TableColumn) float64 { return s.Frame()[c.Slot] })
	for i, row := range o.rows {
		fails, unknown := step.Index.Test(int32(i), columns)
		switch {
		case float64(i) == s.Frame()[step.Row]:
			o.firings[row.Pos] = 1
		case fails >= 0:
			o.ruledOut[i] = step.Columns[fails].Input
		case unknown >= 0:
			o.ruledOut[i] = step.Columns[unknown].Input
		}
		if fails < 0 && !step.Unique {
			return
		}
	}
}

// deciding is the row of a decision table that fires most, or -1.
func (o outcome) deciding() int {
	best, most := -1, 0.0
	for i, row := range o.rows {
		if o.Policy != "" && o.firings[row.Pos] > most {
			best, most = i, o.firings[row.Pos]
		}
	}
	return best
}

func resultText(e lang.Expr) string {
	if e == nil {
		return "-"
	}
	return lang.Text(e)
}

func cellTexts(row *lang.TableRow) []string {
	return append(mapped(row.Conditions, lang.Cell.String), mapped(row.Cells, resultText)...)
}

func drawTables(s scene) (*page, error) {
	const mostTables, mostRows, tableHeight = 4, 40, 1200
	v, all := s.variable, s.net.tables[s.variable.Name]
	shown, most := all[:min(len(all), mostTables)], mostRows
	if s.Height > 0 {
		shown, most = all[:1], max(1, int(side(s.Height)-190)/rowHeight)
	}
	outcomes, words, leftOut := mapped(shown, s.outcomeOf), s.described(v), 0
	for _, o := range outcomes {
		if row := o.deciding(); row >= 0 {
			words += "; row " + strconv.Itoa(row+1) + ", on " + s.where(o.rows[row]) + cmp.Or(only(o.firings[o.rows[row].Pos] == 1, ", holds"), ", fires most")
		} else if s.Record && o.Policy != "" {
			words += "; no row is taken"
		}
		leftOut += max(0, len(o.rows)-most)
	}
	p := newPage(s.Options, float64(tableHeight*len(shown)), "Table for "+v.Name, words)
	p.note(only(len(shown) < len(all), "Left out: "+counted(len(all)-len(shown), "later table")+"."),
		only(leftOut > 0, "Left out: "+counted(leftOut, "row")+"."),
		only(slices.ContainsFunc(outcomes, func(o outcome) bool { return len(o.ruledOut) > 0 }), "An orange cell keeps its row from holding."),
		only(s.Record && shown[0].Policy == "", "Framed cells fired, to the degree shown."))
	for _, o := range outcomes {
		if o.Policy == "" {
			p.drawMatrix(s.gridMatrix(p, o, most))
		} else {
			p.drawMatrix(decisionMatrix(p, o, most))
		}
	}
	return p.trimmed(s.Options), nil
}

func (s scene) gridMatrix(p *page, o outcome, most int) matrix {
	rows := o.rows[1:min(len(o.rows), max(2, most))]
	return matrix{
		rows: mapped(rows, func(row *lang.TableRow) string { return resultText(row.Cells[0]) }), columns: cellTexts(o.rows[0]),
		down: o.Down.Text, across: o.Across.Text, widest: 130, height: 36,
		cell: func(i, j int) cell {
			result := rows[i].Cells[j+1]
			c := cell{words: resultText(result), of: Cell{o.Table, i + 1, j + 1}}
			if result == nil {
				return c
			}
			c.fill, c.marked = p.grid, o.firings[result.Position()] > 0
			c.under = only(c.marked, degree(o.firings[result.Position()]))
			if name, ok := result.(*lang.Name); ok {
				c.fill = p.tint(p.hue(max(0, slices.Index(s.variable.Terms, termNamed(s.variable, name.Text)))), 0.35)
			}
			return c
		},
	}
}

// decisionMatrix keeps the rows around the one that decides.
func decisionMatrix(p *page, o outcome, most int) matrix {
	deciding := o.deciding()
	first := max(0, min(deciding-most/2, len(o.rows)-most))
	rows := o.rows[first:min(first+most, len(o.rows))]
	texts := mapped(rows, cellTexts)
	return matrix{
		rows: mapped(upTo(len(rows)), func(i int) string {
			firing := o.firings[rows[i].Pos]
			return only(0 < firing && firing < 1, degree(firing)+" for ") + "row " + strconv.Itoa(first+i+1)
		}),
		columns: append(mapped(o.Inputs, resultText), mapped(o.Outputs, func(name *lang.Name) string { return "→ " + name.Text })...),
		widest:  200, height: 26,
		cell: func(i, j int) cell {
			c := cell{words: texts[i][j], tip: texts[i][j], of: Cell{o.Table, first + i, j}, marked: first+i == deciding && j >= len(o.Inputs)}
			switch obstacle, isOut := o.ruledOut[first+i]; {
			case o.firings[rows[i].Pos] > 0:
				c.fill = p.shade(o.firings[rows[i].Pos])
			case isOut && j == obstacle:
				c.fill = p.tint(p.hue(1), 0.3)
			case j >= len(o.Inputs):
				c.fill = p.grid
			}
			return c
		},
	}.fitted(p)
}

// tabulateTables has a row for each of a decision table's, and for each cell of a grid.
func tabulateTables(s scene) (*Table, error) {
	var rows [][]any
	for _, o := range mapped(s.net.tables[s.variable.Name], s.outcomeOf) {
		for i, row := range o.rows {
			texts, line := cellTexts(row), float64(row.Line())
			if n := len(row.Conditions); o.Policy != "" {
				rows = append(rows, []any{line, joined(" | ", texts[:n]...), joined(" | ", texts[n:]...), s.ofRecord(o.firings[row.Pos])})
				continue
			}
			for j, result := range row.Cells {
				if i > 0 && j > 0 && result != nil {
					rows = append(rows, []any{line, texts[0] + " | " + resultText(o.rows[0].Cells[j-1]), texts[j], s.ofRecord(o.firings[result.Position()])})
				}
			}
		}
	}
	return tableOf(rows, "line", "if", "then", "firing"), nil
}
