package shaping

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Cell finds a table's cell in the source. Rows and columns count from 0, with a grid's headings.
func Cell(table *lang.Table, row, column int) (lang.Pos, error) {
	rows := table.Rows()
	if row < 0 || row >= len(rows) || column < 0 || column >= len(rows[row].Conditions)+len(rows[row].Cells) {
		return lang.Pos{}, ErrNoSuchPart
	}
	r := rows[row]
	if column < len(r.Conditions) {
		return r.Conditions[column].Pos, nil
	}
	at := r.Source.At(int(r.Start), int(r.Start))
	if len(r.Conditions) > 0 {
		at = r.Conditions[len(r.Conditions)-1].Pos
	}
	for _, result := range r.Cells[:column-len(r.Conditions)+1] {
		if result != nil {
			at = result.Position()
		} else {
			at = dashAfter(r, at.End)
		}
	}
	return at, nil
}

// dashAfter finds an empty cell, of which the tree keeps no position.
func dashAfter(row *lang.TableRow, at int32) lang.Pos {
	for text := row.Source.Text; ; at++ {
		inComment := slices.ContainsFunc(row.Inner, func(c lang.Comment) bool { return c.Start <= at && at < c.End })
		if text[at] == '-' && !strings.HasPrefix(text[at:], "->") && !inComment {
			return row.Source.At(int(at), int(at)+1)
		}
	}
}

// Written is a stretch of source as its author spelled it, which a used model's tree may not.
func Written(at lang.Pos) string { return at.Source.Text[at.Start:at.End] }

// Choices lists the terms that would suit a cell.
func Choices(model *plan.Model, table *lang.Table, column int) []string {
	var subject lang.Expr = table.Target
	if column < len(table.Inputs) {
		subject = table.Inputs[column]
	} else if table.Policy != "" {
		subject = table.Outputs[column-len(table.Inputs)]
	}
	var choices []string
	if name, ok := subject.(*lang.Name); ok && model.Named[name.Text] != nil {
		for _, t := range model.Named[name.Text].Terms {
			choices = append(choices, lang.Spell(t.Name))
		}
	}
	return append(choices, "-")
}
