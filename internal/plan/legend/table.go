package legend

import (
	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Tables holds the legend of each crisp decision table, which its variables share.
type Tables map[*plan.Decide]*decision.Legend

func (l *Legend) decision(v *plan.Variable) explain.Cause {
	step := v.Decision.Decide
	if l.Tables[step] == nil {
		table := &decision.Legend{Table: step.Index, Row: int32(step.Row), File: l.plan.FileOf(step.Syntax.Pos)}
		for _, column := range step.Columns {
			table.Slots, table.Cells = append(table.Slots, int32(column.Slot)), append(table.Cells, int32(column.Input))
		}
		for _, input := range step.Syntax.Inputs {
			table.Heads = append(table.Heads, lang.Text(input))
		}
		for _, row := range step.Rows {
			table.Rows, table.Lines = append(table.Rows, lang.Text(row.Syntax)), append(table.Lines, int32(row.Syntax.Line()))
			for _, cell := range row.Syntax.Conditions {
				table.Written = append(table.Written, cell.String())
			}
		}
		l.Tables[step] = table
	}
	cause := &decision.Cause{Legend: l.Tables[step], Reads: l.allRead(v.Decision.Reads)}
	if v.Infer != nil {
		cause.Rules = l.rules(v.Infer)
	}
	return cause
}
