// Package ruleindex plans how a table of rules finds the few that fire: by a grid of their
// conditions, or by screens on the inputs' values.
package ruleindex

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Grid returns nil unless the rows fill a fair share of all the combinations of
// their conditions, one to a cell. Where sums depend on the order of the rules,
// the grid must keep it.
func Grid(table fuzzy.Rules, keepOrder bool) *fuzzy.Grid {
	const cellsPerRow, longestSide = 3, 64
	if table.Select != nil || table.Width < 2 || table.And != fuzzy.ByMin && table.And != fuzzy.ByProduct {
		return nil
	}
	rows := len(table.Rows) / table.Width
	g, cells, cellOf := &fuzzy.Grid{}, 1, make([]int, rows)
	for column := 1; column < table.Width; column++ {
		var side []int32
		indices := make([]int, rows)
		for row := range rows {
			slot := table.Rows[row*table.Width+column]
			if indices[row] = slices.Index(side, slot); indices[row] < 0 {
				indices[row], side = len(side), append(side, slot)
			}
			if len(side) > longestSide || cells*len(side) > cellsPerRow*rows {
				return nil
			}
		}
		for row, index := range indices {
			cellOf[row] = cellOf[row]*len(side) + index
		}
		g.Sides, g.Room, cells = append(g.Sides, side), g.Room+cells+len(side), cells*len(side)
	}
	if keepOrder && !slices.IsSorted(cellOf) {
		return nil
	}
	g.Cells = make([]fuzzy.Cell, cells)
	for row, cell := range cellOf {
		if g.Cells[cell].Weight > 0 {
			return nil
		}
		g.Cells[cell] = fuzzy.Cell{Row: table.FirstRow + int32(row), Option: table.Rows[row*table.Width], Weight: 1}
		if table.Weights != nil {
			g.Cells[cell].Weight = table.Weights[row]
		}
	}
	return g
}
