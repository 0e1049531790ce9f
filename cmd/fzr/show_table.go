package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// tableLayout is for people, on a terminal or not, unless a format is chosen.
func (s *showing) tableLayout() data.Layout {
	layout := s.layout(nil)
	if _, chosen := s.chosenFormat(); !chosen {
		layout.Format = data.Table
	}
	return layout
}

func (s *showing) writeTable(out io.Writer, table *picture.Table) error {
	if table.Note != "" {
		notef("%s", lang.Printable(strings.ToLower(table.Note[:1])+strings.TrimSuffix(table.Note[1:], ".")))
	}
	layout := s.tableLayout()
	if table.Prose != "" && layout.Format == data.Table {
		_, err := io.WriteString(out, table.Prose)
		return err
	}
	layout.Columns = table.Columns
	return writeTable(out, layout, func(rows *data.Rows) error {
		for row := range table.Rows {
			for _, cell := range row {
				writeCell(rows, cell, layout.Format)
			}
			rows.End()
		}
		return nil
	})
}

func writeCell(rows *data.Rows, cell any, format data.Format) {
	switch cell := cell.(type) {
	case string:
		rows.Text(cell)
	case float64:
		rows.Number(cell)
	case []string:
		if format != data.JSONLines {
			rows.Text(strings.Join(cell, " "))
			return
		}
		list, _ := json.Marshal(cell) // texts always marshal
		rows.JSON(string(list))
	default:
		rows.Null()
	}
}

// writeSeveral prints tables under headings. In place of one that cannot be had, it says why.
func (s *showing) writeSeveral(out io.Writer, m *runtime.Machine, chosen []picture.Picture, hasRecord bool) error {
	for i, p := range chosen {
		heading := strings.Repeat("\n", min(i, 1)) + titleOf(p)
		table, err := s.tabulate(m, p, hasRecord)
		if err != nil {
			table = &picture.Table{Prose: lang.Printable(err.Error()) + "\n"}
		}
		if _, err := fmt.Fprintf(out, "%s:\n", heading); err != nil {
			return err
		}
		if err := s.writeTable(out, table); err != nil {
			return err
		}
	}
	return m.Options.Context.Err()
}

func (s *showing) tabulate(m *runtime.Machine, p picture.Picture, hasRecord bool) (*picture.Table, error) {
	if isWeights(p) && !hasRecord && (len(m.Model.Inputs) > 0 || slices.ContainsFunc(m.Model.Relations, m.Model.AwaitsFacts)) {
		return nil, errors.New("they depend on the inputs; give a record, as to fzr run")
	}
	return picture.Tabulate(m, p, s.look)
}

func listOfViews(model *plan.Model) *picture.Table {
	var rows [][]any
	for _, p := range picture.List(model) {
		forms := []string{"table", "svg", "png"}
		if p.IsGraph() {
			forms = append(forms, "dot")
		}
		rows = append(rows, []any{p.View, p.Variable, forms, p.About()})
	}
	return &picture.Table{Columns: []string{"view", "variable", "forms", "shows"}, Rows: slices.Values(rows)}
}
