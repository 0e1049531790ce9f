package decision

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
)

// Cause explains a variable that a table decides.
type Cause struct {
	Legend *Legend
	Reads  []int32       // the variables in the table's columns and in this result
	Rules  explain.Cause // where rules have a say too, or nil
}

// Legend is a table as it is written.
type Legend struct {
	Table   *Table
	Row     int32   // the slot of the row that holds
	Slots   []int32 // of the columns
	Cells   []int32 // for each column, the place of its cell in a row
	Heads   []string
	File    string
	Rows    []string
	Lines   []int32
	Written []string // the cells, row by row
}

// Explain names the row that holds, and says why those before it do not.
func (c *Cause) Explain(s *explain.Subject) {
	const shown = 10
	l, finding := c.Legend, s.Finding
	columns := make([]float64, len(l.Slots))
	for i, slot := range l.Slots {
		columns[i] = s.Frame[slot]
	}
	end, outcome := int32(len(l.Rows)), ": no row holds"
	for row := int32(0); row < end; row++ {
		if fails, unknown := l.Table.Test(row, columns); fails < 0 && unknown < 0 {
			end, outcome = row, fmt.Sprintf(", by row %d", row+1)
		} else if fails < 0 && !l.Table.Unique {
			end, outcome = row+1, fmt.Sprintf(": the table stops at row %d", row+1)
		}
	}
	if s.Rest(c.Reads...); c.Rules != nil {
		c.Rules.Explain(s)
	} else if finding.Summary += outcome; s.Has(l.Row) {
		finding.Reasons = append(finding.Reasons, explain.Reason{Degree: 1, Rule: l.Rows[end], File: l.File, Line: int(l.Lines[end])})
	}
	if l.Table.Unique && s.Has(l.Row) { // its order means nothing
		return
	}
	for row := int32(0); row < end; row++ {
		if row == shown-1 && end > shown {
			finding.Details = append(finding.Details, fmt.Sprintf("rows %d to %d do not hold either", row+1, end-1))
			row = end - 1
		}
		column, unknown := l.Table.Test(row, columns)
		verdict := "does not hold"
		if column < 0 {
			column, verdict = unknown, "is unknown"
		}
		cell := int(l.Cells[column])
		written := l.Written[int(row)*len(l.Heads)+cell]
		finding.Details = append(finding.Details, fmt.Sprintf("row %d (line %d) %s: %s", row+1, l.Lines[row], verdict, because(l.Heads[cell], written, column == unknown)))
	}
}

func because(head, cell string, unknown bool) string {
	if unknown {
		return head + " may or may not be " + cell
	}
	return head + " is not " + cell
}
