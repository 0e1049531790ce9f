// Package tableindex builds the tree by which the kernel decision finds a table's row.
package tableindex

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/internal/plan"
)

const (
	leafRows = 6 // are quicker to test than to part
	// Overlapping ranges put a row below several branches. These bound that for one node,
	// and for each row the size of the tree and the work on it. Past them, leaves grow longer.
	copiesInNode, sizePerRow, workPerRow = 4, 100, 1000
	// A node with few branches may copy freely, since its rows then often hide one another.
	fewBranches = 256
)

type builder struct {
	*decision.Table
	step *plan.Decide
	work int

	unknowns int                      // how many columns have no value on the way to the place at hand
	scales   map[string]decision.Node // a node with each list of edges, whose guide others share
}

// Build returns the tests and the tree of a step's rows.
func Build(step *plan.Decide) *decision.Table {
	b := &builder{Table: &decision.Table{Unique: step.Unique, Lists: []int32{-1}}, step: step, scales: map[string]decision.Node{}}
	rows := make([]int32, len(step.Rows))
	for i, row := range step.Rows {
		rows[i], b.Starts = int32(i), append(b.Starts, int32(len(b.Tests)/2))
		for _, test := range row.Tests {
			b.Tests = append(b.Tests, int32(test.Column), int32(len(b.Bounds)))
			for _, stretch := range test.Stretches {
				b.Bounds = append(b.Bounds, stretch.Low, stretch.High)
			}
		}
	}
	b.Starts, b.Tests = append(b.Starts, int32(len(b.Tests)/2)), append(b.Tests, 0, int32(len(b.Bounds)))
	b.Root = b.place(rows, nil, sizePerRow*(len(rows)+len(b.Bounds)/8))
	return b.Table
}

func (b *builder) test(row int32, column int) *plan.TableTest {
	tests := b.step.Rows[row].Tests
	if i := slices.IndexFunc(tests, func(t plan.TableTest) bool { return t.Column == column }); i >= 0 {
		return &tests[i]
	}
	return nil
}

// passes reports a row that has no test left.
func (b *builder) passes(row int32, settled []int) bool {
	return !slices.ContainsFunc(b.step.Rows[row].Tests, func(t plan.TableTest) bool { return !slices.Contains(settled, t.Column) })
}

// hides reports a row after which no other can count.
func (b *builder) hides(row int32, settled []int) bool { return !b.Unique && b.passes(row, settled) }

// place adds a leaf or a node of about the given size at most. No row fails in the settled columns.
func (b *builder) place(rows []int32, settled []int, room int) int32 {
	if i := slices.IndexFunc(rows, func(row int32) bool { return b.hides(row, settled) }); i >= 0 {
		rows = rows[:i+1]
	}
	if len(rows) == 0 {
		return 0
	} else if len(rows) == 1 && b.unknowns == 0 && b.passes(rows[0], settled) {
		return decision.Sure + rows[0]
	}
	if b.work += len(rows); len(rows) > leafRows && room > 2*len(rows) && b.work < workPerRow*len(b.step.Rows) {
		if best := b.bestCut(rows, settled, room); best != nil {
			return b.node(best, rows[0], settled, room)
		}
	}
	start := len(b.Lists)
	b.Lists = append(append(b.Lists, rows...), -1)
	return int32(-start)
}

// A cut is a way to part rows by one column.
type cut struct {
	column         int
	tested, beside []int32
	edges          []float64
	exact          bool // every bound is an edge, which settles the column
	score          float64
}

func (b *builder) bestCut(rows []int32, settled []int, room int) (best *cut) {
	const mostTried = 32 // a column that few rows test is no use
	uses := map[int]int{}
	for _, row := range rows {
		for _, test := range b.step.Rows[row].Tests {
			uses[test.Column]++
		}
	}
	for column := range b.step.Columns {
		if uses[column]*mostTried < len(rows) || slices.Contains(settled, column) {
			continue
		}
		if c := b.cutBy(column, rows, settled, room); c != nil && (best == nil || c.score < best.score) {
			best = c
		}
	}
	return best
}

// reach returns the first and the last branch that a stretch meets.
func (c *cut) reach(s plan.Stretch) (first, last int) {
	last, _ = slices.BinarySearch(c.edges, s.High)
	return sort.Search(len(c.edges), func(i int) bool { return c.edges[i] > s.Low }), last
}

// cutBy drops every other edge until few rows are copied. It returns nil if nothing is gained.
func (b *builder) cutBy(column int, rows []int32, settled []int, room int) *cut {
	c := &cut{column: column, exact: true}
	var stretches []plan.Stretch
	after, allHide := append(slices.Clip(settled), column), true
	for _, row := range rows {
		if test := b.test(row, column); test != nil {
			c.tested, stretches, allHide = append(c.tested, row), append(stretches, test.Stretches...), allHide && b.hides(row, after)
		} else {
			c.beside = append(c.beside, row)
		}
	}
	for _, s := range stretches {
		c.edges = append(c.edges, s.Low, s.High)
	}
	c.edges = slices.DeleteFunc(c.edges, func(x float64) bool { return math.IsInf(x, 0) })
	slices.Sort(c.edges)
	for c.edges = slices.Compact(c.edges); len(c.edges) > 0; c.exact = false {
		changes, copies := make([]int, len(c.edges)+2), 0
		for _, s := range stretches {
			first, last := c.reach(s)
			changes[first]++
			changes[last+1]--
			copies += last - first + 1
		}
		if allHide {
			c.score = float64(1 + len(c.beside))
			return c
		}
		if copies <= copiesInNode*len(stretches) || c.exact && len(c.edges) <= fewBranches && copies < room {
			size, squares := 0, 0.0
			for _, change := range changes {
				size += change
				squares += float64(size) * float64(size)
			}
			typical := squares / float64(copies) // the rows in the branch of a row
			if c.score = typical + float64(len(c.beside)); !c.exact && typical > 0.9*float64(len(c.tested)) {
				return nil
			}
			return c
		}
		for i := range len(c.edges) / 2 {
			c.edges[i] = c.edges[2*i+1]
		}
		c.edges = c.edges[:len(c.edges)/2]
	}
	return nil
}

// share gives each branch its rows, up to one that hides the rest.
func (b *builder) share(c *cut, settled []int) (branches [][]int32, copies int) {
	branches = make([][]int32, len(c.edges)+1)
	skips := make([]int, len(branches)+1) // how far it is to a branch that may still be open
	open := func(i int) int {
		for ; skips[i] > 0; i += skips[i] {
			skips[i] += skips[i+skips[i]]
		}
		return i
	}
	for _, row := range c.tested {
		hides := b.hides(row, settled)
		for _, s := range b.test(row, c.column).Stretches {
			first, last := c.reach(s)
			for i := open(first); i <= last; i = open(i + 1) {
				if n := len(branches[i]); n == 0 || branches[i][n-1] != row {
					branches[i], copies = append(branches[i], row), copies+1
				}
				if hides {
					skips[i] = 1
				}
			}
		}
	}
	return branches, copies
}

// scale returns a node that has only its edges and their guide.
func (b *builder) scale(edges []float64) decision.Node {
	key, _ := binary.Append(nil, binary.LittleEndian, edges) // their size is fixed
	n, known := b.scales[string(key)]
	if known {
		return n
	}
	n = decision.Node{Edges: int32(len(b.Edges)), Count: int32(len(edges)), Guide: int32(len(b.Lists))}
	if scale := float64(n.Count) / (edges[n.Count-1] - edges[0]); scale < math.MaxFloat32 {
		n.Scale = scale
	}
	guide := make([]int32, n.Count+1)
	for _, edge := range edges {
		guide[n.Bucket(edge-edges[0])+1]++
	}
	for i := range n.Count {
		guide[i+1] += guide[i]
	}
	b.Edges, b.Lists, b.scales[string(key)] = append(b.Edges, edges...), append(b.Lists, guide...), n
	return n
}

func (b *builder) node(c *cut, first int32, settled []int, room int) int32 {
	n := b.scale(c.edges)
	n.Column, n.First = int32(c.column), first
	below, known := settled, append(slices.Clip(settled), c.column)
	if c.exact {
		below = known
	}
	branches, copies := b.share(c, below)
	optional := b.step.Columns[c.column].Optional && !b.Unique
	if copies += len(c.beside); optional {
		copies += len(c.tested)
	}
	place := func(rows []int32, settled []int) int32 {
		return b.place(rows, settled, int(float64(room-3*len(c.edges))*float64(len(rows))/float64(copies)))
	}
	if n.Beside = place(c.beside, known); optional {
		b.unknowns++
		n.Unknown = place(c.tested, known)
		b.unknowns--
	}
	places := make([]int32, len(branches))
	for i, rows := range branches {
		if i > 0 && slices.Equal(rows, branches[i-1]) {
			places[i] = places[i-1]
		} else {
			places[i] = place(rows, below)
		}
	}
	n.Branches = int32(len(b.Lists))
	b.Lists, b.Nodes = append(b.Lists, places...), append(b.Nodes, n)
	return int32(len(b.Nodes))
}
