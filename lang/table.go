package lang

import (
	"strings"

	"github.com/rivo/uniseg"
)

// The policies of a decision table.
const (
	First  = "first"  // the first row that holds decides
	Unique = "unique" // at most one row may hold
)

// Cell is what a row of a decision table asks of one input: that any of its tests holds. A dash has none.
type Cell struct {
	Pos
	Tests []CellTest
}

// CellTest is `Value`, `Op Value`, `Value..High`, or a term after its Hedges.
type CellTest struct {
	Op          string
	Hedges      []*Name
	Value, High Expr
}

func (c Cell) String() string {
	if len(c.Tests) == 0 {
		return "-"
	}
	texts := make([]string, len(c.Tests))
	for i, test := range c.Tests {
		if test.Op != "" {
			texts[i] = test.Op + " "
		}
		for _, hedge := range test.Hedges {
			texts[i] += hedge.Text + " "
		}
		if texts[i] += Text(test.Value); test.High != nil {
			texts[i] += ".." + Text(test.High)
		}
	}
	return strings.Join(texts, ", ")
}

// Concluded lists the variables that a table gives values.
func (t *Table) Concluded() []*Name {
	if t.Policy == "" {
		return []*Name{t.Target}
	}
	return t.Outputs
}

func (p *printer) decisionHeading(t *Table) {
	p.write("table ", t.Policy)
	commaList(p, " ", t.Inputs)
	p.write(" ->")
	commaList(p, " ", t.Outputs)
}

func (row *TableRow) decisionTexts() (texts []string) {
	for _, cell := range row.Conditions {
		texts = append(texts, cell.String())
	}
	for _, result := range row.Cells {
		texts = append(texts, cellText(result))
	}
	return texts
}

// decisionWidths measures the columns. A cell that is very long widens no other row.
func decisionWidths(rows []*TableRow) (widths []int) {
	const widest = 60
	for _, row := range rows {
		for i, text := range row.decisionTexts() {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if width := uniseg.StringWidth(text); width <= widest {
				widths[i] = max(widths[i], width)
			}
		}
	}
	return widths
}

func (p *printer) decisionRow(row *TableRow) {
	texts := row.decisionTexts()
	for i, text := range texts {
		if i == len(row.Conditions) {
			p.write(" -> ")
		} else if i > 0 {
			p.write(" | ")
		}
		if p.write(text); i < len(texts)-1 && i < len(p.widths) {
			p.write(padding(text, p.widths[i]))
		}
	}
}
