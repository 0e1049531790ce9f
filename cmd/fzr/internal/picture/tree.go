package picture

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
)

var treeView = view{
	name: "tree", about: "the ART tree of categories", draw: drawTree, table: tabulateTree, graph: graphTree,
	ofVariable: func(n *net, v *plan.Variable) bool {
		return v.Engine == "resonance" && stepOf[*plan.Resonance](n.model, v).Memory.Mode == resonance.Tree
	},
}

// A branch is a node of the tree.
type branch struct {
	parent   *branch // nil at the root, which stands above the first level
	children []*branch
	place    int // among its parent's children, from 1
	level    int
	readings int
	category int // of a leaf
}

type tree struct {
	branches []*branch // the root, and then each after its parent
	leaves   []*branch // by category
}

func treeOf(memory *resonance.Memory) tree {
	t := tree{branches: []*branch{{}}}
	for _, node := range memory.Learned.Nodes {
		parent := t.branches[node.Parent]
		b := &branch{parent: parent, place: len(parent.children) + 1, level: parent.level + 1}
		parent.children, t.branches = append(parent.children, b), append(t.branches, b)
	}
	for i, b := range t.branches[1:] {
		if b.children == nil {
			b.category, t.leaves = len(t.leaves), append(t.leaves, b)
			for above := b; above != nil; above = above.parent {
				above.readings += int(memory.Learned.Nodes[i].Count)
			}
		}
	}
	return t
}

// path says which child leads to the branch at each level, as in 1/1/4/2/7.
func (b *branch) path() string {
	if b.parent == nil {
		return ""
	}
	return joined("/", b.parent.path(), strconv.Itoa(b.place))
}

// lineage holds the branches that lead to a category, if it is one.
func (t tree) lineage(category int) map[*branch]bool {
	lineage := map[*branch]bool{}
	if category >= 0 {
		for b := t.leaves[category]; b != nil; b = b.parent {
			lineage[b] = true
		}
	}
	return lineage
}

// An icicle draws each branch under its parent, as wide as its share of the readings.
type icicle struct {
	*page
	clusterView
	room    box
	height  float64 // of a level
	lineage map[*branch]bool
}

func drawTree(s scene) (*page, error) {
	r, err := s.recollect()
	if err != nil {
		return nil, err
	}
	t := treeOf(r.Memory)
	counts := make([]int, r.Levels+1)
	for _, b := range t.branches {
		counts[b.level]++
	}
	p := newPage(s.Options, min(tallPage, 130+52*float64(r.Levels)), "Tree of "+s.variable.Name, r.summary())
	d := icicle{page: p, clusterView: r, lineage: t.lineage(r.category())}
	p.note("A node lies under its parent, as wide as its n readings. The leaves are the categories. Nodes too narrow to draw merge into a grey strip." + only(len(d.lineage) > 0, " The record's path is framed."))
	d.room, d.height = p.free, p.free.Height()/float64(r.Levels)
	d.room.Left += 84
	for level := 1; level <= r.Levels; level++ {
		at := canvas.Pt(p.free.Left, d.room.Top+(float64(level)-0.5)*d.height-2)
		p.place(text(p.plain, "level "+strconv.Itoa(level), at.Plus(0, -8), canvas.Start))
		p.place(text(p.small, counted(counts[level], "node"), at.Plus(0, 8), canvas.Start))
	}
	d.drawChildren(t.branches[0], d.room.Left, d.room.Width()/float64(max(1, t.branches[0].readings)), -1)
	return p, nil
}

// drawChildren gives each subtree a hue of its own at the first fork, and -1 means that none has come yet.
func (d icicle) drawChildren(parent *branch, left, scale float64, hue int) {
	const narrowest = 2.5
	top := d.room.Top + float64(parent.level)*d.height
	widthOf := func(b *branch) float64 { return float64(b.readings) * scale }
	children := slices.SortedStableFunc(slices.Values(parent.children), func(a, b *branch) int { return cmp.Compare(b.readings, a.readings) })
	if narrow := filtered(children, func(b *branch) bool { return widthOf(b) < narrowest }); len(narrow) > 0 {
		rest := box{Left: left + widthOf(parent), Top: top, Right: left + widthOf(parent), Bottom: d.room.Bottom - 4}
		for _, b := range narrow {
			rest.Left -= widthOf(b)
		}
		d.Rect(style{Fill: d.grid, Tip: counted(len(narrow), "narrow node")}, rest)
	}
	for i, b := range children {
		own := hue
		if own < 0 && len(children) > 1 {
			own = i
		}
		if widthOf(b) >= narrowest || d.lineage[b] {
			d.drawBranch(b, box{Left: left, Top: top, Right: left + widthOf(b), Bottom: top + d.height - 4}, own)
			d.drawChildren(b, left, scale, own)
		}
		left += widthOf(b)
	}
}

func (d icicle) drawBranch(b *branch, room box, hue int) {
	names, readings := []string{"node " + b.path(), only(b.level > 1, b.path())}, []string{counted(b.readings, "reading"), "n=" + whole(b.readings)}
	if name := d.name(b.category); b.children == nil {
		names = []string{"category " + name, only(b.category >= len(d.step.Names), "#") + name}
	}
	look := style{Fill: d.tint(d.muted, 0.3), Tip: names[0] + ": " + readings[0]}
	if hue >= 0 {
		look.Fill = d.tint(d.hue(hue), 0.45)
	}
	if room.Left, room.Right = room.Left+0.5, max(room.Right-0.5, room.Left+1); d.lineage[b] {
		look.Stroke, look.Width = d.ink, 2
	}
	d.Rect(look, room)
	fitting := func(font canvas.Font, wordings []string) string {
		return cmp.Or(filtered(wordings, func(words string) bool { return font.Measure(words) < room.Width()-4 })...)
	}
	if name := fitting(d.plain, names); name != "" && room.Height() > 32 {
		d.Write(text(d.plain, name, room.Centre().Plus(0, -7), canvas.Middle))
		d.Write(text(coloured(d.small, d.ink), fitting(d.small, readings), room.Centre().Plus(0, 8), canvas.Middle))
	}
}

func tabulateTree(s scene) (*Table, error) {
	r, err := s.recollect()
	if err != nil {
		return nil, err
	}
	return tableOf(mapped(treeOf(r.Memory).branches[1:], func(b *branch) []any {
		row := []any{b.path(), float64(b.level), float64(b.readings), float64(len(b.children)), nil}
		if b.children == nil {
			row[4] = r.name(b.category)
		}
		return row
	}), "path", "level", "readings", "children", "category"), nil
}

func graphTree(s scene) (*graph, error) {
	r, err := s.recollect()
	if err != nil {
		return nil, err
	}
	t := treeOf(r.Memory)
	g, nodes, lineage := &graph{}, map[*branch]int{}, t.lineage(r.category())
	for _, b := range t.branches {
		shape, name := "box", cmp.Or(b.path(), s.variable.Name)
		if b.children == nil {
			shape, name = "oval", r.name(b.category)
		}
		if nodes[b] = g.add(shape, lineage[b], name, counted(b.readings, "reading")); b.parent != nil {
			g.link(nodes[b.parent], nodes[b], "", only(lineage[b], "bold"))
		}
	}
	return g, nil
}
