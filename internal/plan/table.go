package plan

import (
	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/lang"
)

// Decide finds the row of a crisp decision table that holds. Rows says all that it means, and
// Index is only a quick way to the same answer.
//
// A row fails if one of its tests does, and is otherwise unknown if one of their columns has no
// value. A first table takes the first row that does not fail, and none if that is unknown.
// A unique table takes the row that holds, and it is a fault for two to hold.
type Decide struct {
	Syntax  *lang.Table
	Unique  bool
	Columns []TableColumn
	Rows    []TableRow
	Index   *decision.Table

	Row     Slot // gets the row's number from 0, or no value
	Results []TableResult
}

// TableName names a decision table in a record's fault.
func TableName(table *lang.Table) string { return "the table for " + lang.Quote(table.Outputs[0].Text) }

// TableColumn is a number that rows test. That of a text is its place among the column's constants,
// or -1. A cell that is no constant, such as a term, has a column to itself, which is 1 where it holds.
type TableColumn struct {
	Slot     Slot
	Input    int // of the Syntax
	Optional bool
}

// TableRow holds where all of its tests do. A dash has none.
type TableRow struct {
	Syntax    *lang.TableRow
	Condition lang.Expr // its cells, spelled as a rule's condition
	Tests     []TableTest
}

// TableTest holds where a column lies in one of some stretches, which rise and do not touch.
type TableTest struct {
	Column    int
	Stretches []Stretch
}

// Stretch is the numbers from Low up to, and not at, High.
type Stretch struct{ Low, High float64 }

// TableResult gives a slot the constant of the row that holds, or else no value.
type TableResult struct {
	To     Slot
	Values []float64 // by row; NaN for a dash
}

// Reads implements Step.
func (s *Decide) Reads(visit func(Slot)) {
	for _, column := range s.Columns {
		visit(column.Slot)
	}
}

// Writes visits the slots that the step fills.
func (s *Decide) Writes(visit func(Slot)) {
	visit(s.Row)
	for _, result := range s.Results {
		visit(result.To)
	}
}

// Decision is a table's part in one variable.
type Decision struct {
	*Decide
	Reads *lang.List // the table's inputs, and the expressions in its cells and in this result
}

// Tables lists the grids and the decision tables as they are written, with those of used models.
func (m *Model) Tables() (tables []*lang.Table) {
	for _, statement := range m.Statements {
		items := []lang.Statement{statement}
		if group, ok := statement.(*lang.RuleGroup); ok {
			items = group.Body.Items()
		}
		for _, item := range items {
			if table, ok := item.(*lang.Table); ok {
				tables = append(tables, table)
			}
		}
	}
	return tables
}
