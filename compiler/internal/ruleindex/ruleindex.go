// Package ruleindex plans how a table of rules finds the few that fire: by a grid of their
// conditions, or by screens on the inputs' values.
package ruleindex

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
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

const (
	minScreenedRows = 12  // fewer are quicker to try than to screen
	maxEdges        = 32  // the kernel scans them
	maxPassing      = 0.8 // the share of rows that a useful screen lets through
)

// Screens picks the variables whose values rule out the most rows, given the conditions of each.
func Screens(rows [][]plan.Condition) []fuzzy.Screen {
	if len(rows) < minScreenedRows {
		return nil
	}
	type candidate struct {
		variable *plan.Variable
		supports []support
		screen   fuzzy.Screen
		passing  float64
	}
	var candidates []*candidate
	of := map[*plan.Variable]*candidate{}
	for i, r := range rows {
		for j := range r {
			part := &r[j]
			if part.Term == nil || math.IsInf(part.Low, 0) && math.IsInf(part.High, 0) {
				continue
			}
			v := part.Term.Variable
			c := of[v]
			if c == nil {
				c = &candidate{variable: v}
				of[v], candidates = c, append(candidates, c)
			}
			if len(c.supports) == cap(c.supports) { // append would grow a long list in many small steps
				c.supports = slices.Grow(c.supports, len(c.supports))
			}
			c.supports = append(c.supports, support{i, part})
		}
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool {
		if float64(len(c.supports)) < (1-maxPassing)*float64(len(rows)) {
			return true
		}
		c.screen, c.passing = screen(c.variable, c.supports, len(rows))
		return c.passing > maxPassing
	})
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.passing, b.passing) })
	var best []fuzzy.Screen
	for _, c := range candidates[:min(len(candidates), fuzzy.MaxScreens)] {
		best = append(best, c.screen)
	}
	return best
}

// A support is a row with one of its conditions, outside whose Low..High it cannot fire.
type support struct {
	row int
	*plan.Condition
}

func screen(v *plan.Variable, supports []support, rows int) (s fuzzy.Screen, passing float64) {
	ends := map[float64]bool{}
	for _, part := range supports {
		ends[part.Low], ends[part.High] = true, true
	}
	edges := slices.DeleteFunc(slices.Sorted(maps.Keys(ends)), func(x float64) bool { return x <= v.Low || x >= v.High })
	s.Slot = int32(v.Seen)
	for i := range min(len(edges), maxEdges) {
		s.Edges = append(s.Edges, edges[i*len(edges)/min(len(edges), maxEdges)])
	}

	words, stretches := (rows+63)/64, len(s.Edges)+1
	all := make([]uint64, words)
	for row := range rows {
		all[row/64] |= 1 << (row % 64)
	}
	s.Live = slices.Repeat(all, stretches)
	dead := 0
	for _, part := range supports {
		first := sort.Search(len(s.Edges), func(i int) bool { return s.Edges[i] > part.Low })
		last := sort.SearchFloat64s(s.Edges, part.High)
		for i := range stretches {
			if i < first || i > last {
				s.Live[i*words+part.row/64] &^= 1 << (part.row % 64)
				dead++
			}
		}
	}
	return s, 1 - float64(dead)/float64(rows*stretches)
}
