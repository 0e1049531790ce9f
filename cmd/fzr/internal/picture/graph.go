package picture

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang"
)

// A graph is a picture for Graphviz to lay out.
type graph struct {
	undirected bool
	note       string // what is left out, if anything
	nodes      []graphNode
	edges      []graphEdge
}

type graphNode struct {
	shape string
	lines []string
	bold  bool
}

type graphEdge struct {
	from, to     int
	label, style string
}

// add returns the new node's number.
func (g *graph) add(shape string, bold bool, lines ...string) int {
	g.nodes = append(g.nodes, graphNode{shape, lines, bold})
	return len(g.nodes) - 1
}

func (g *graph) link(from, to int, label, style string) {
	g.edges = append(g.edges, graphEdge{from, to, label, style})
}

// dotEscapes keeps a text from ending its string, and from being read as an escape or an entity.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotLabel(lines ...string) string {
	var escaped []string
	for _, line := range lines {
		if line != "" {
			escaped = append(escaped, dotEscapes.Replace(lang.Printable(line)))
		}
	}
	return `label="` + strings.Join(escaped, `\n`) + `"`
}

func (g *graph) dot(name string) string {
	var out strings.Builder
	start, arrow := "digraph %s {\n  rankdir=LR\n", "->"
	if g.undirected {
		start, arrow = "graph %s {\n  layout=neato\n  overlap=false\n", "--"
	}
	fmt.Fprintf(&out, start, name)
	out.WriteString("  node [fontname=Helvetica]\n  edge [fontname=Helvetica]\n")
	out.WriteString(only(g.note != "", "  "+dotLabel(g.note)+"\n"))
	for i, n := range g.nodes {
		fmt.Fprintf(&out, "  n%d [shape=%s, %s%s]\n", i, n.shape, dotLabel(n.lines...), only(n.bold, ", style=bold"))
	}
	for _, e := range g.edges {
		attributes := joined(", ", only(e.label != "", dotLabel(e.label)), only(e.style != "", "style="+e.style))
		fmt.Fprintf(&out, "  n%d %s n%d%s\n", e.from, arrow, e.to, only(attributes != "", " ["+attributes+"]"))
	}
	return out.String() + "}\n"
}

// hopsFrom counts the links from the nearest of some nodes to each node. One that
// cannot be reached gets the number of nodes.
func hopsFrom(neighbours [][]int, starts ...int) []int {
	far := len(neighbours)
	hops := slices.Repeat([]int{far}, far)
	for _, start := range starts {
		hops[start] = 0
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			if hops[next] == far {
				hops[next], queue = hops[queue[0]]+1, append(queue, next)
			}
		}
	}
	return hops
}

// spreadGraph places nodes so that their distances are like their hops, by Zheng,
// Pawar and Goodman's descent on the stress, and fits them into a box.
func spreadGraph(neighbours [][]int, room box) []point {
	const rounds, lastRate, goldenAngle, longestLink = 40, 0.05, 2.39996, 130
	n := len(neighbours)
	hops := mapped(upTo(n), func(i int) []int { return hopsFrom(neighbours, i) })
	widest := 1
	for _, list := range hops {
		widest = max(widest, slices.Max(filtered(list, func(h int) bool { return h < n })))
	}
	at := mapped(upTo(n), func(i int) point {
		sin, cos := math.Sincos(goldenAngle * float64(i))
		return canvas.Pt(math.Sqrt(float64(i))*cos, math.Sqrt(float64(i))*sin)
	})
	firstRate := float64(widest * widest)
	for round := range rounds {
		rate := firstRate * math.Pow(lastRate/firstRate, float64(round)/(rounds-1))
		for i := range n {
			for j := range i {
				wanted := float64(min(hops[i][j], widest+1))
				move := min(1, rate/(wanted*wanted)) * (at[i].Distance(at[j]) - wanted) / 2
				at[i], at[j] = at[i].Towards(at[j], move), at[j].Towards(at[i], move)
			}
		}
	}
	var best []point
	bestScale := 0.0
	for turn := range 18 {
		sin, cos := math.Sincos(math.Pi * float64(turn) / 18)
		xs, ys := mapped(at, func(p point) float64 { return p.X*cos - p.Y*sin }), mapped(at, func(p point) float64 { return p.X*sin + p.Y*cos })
		x, y := spanning("", xs), spanning("", ys)
		if scale := min(room.Width()/(x.high-x.low), room.Height()/(y.high-y.low)); scale > bestScale {
			bestScale, scale = scale, min(scale, longestLink)
			best = mapped(upTo(n), func(i int) point { return room.Centre().Plus((xs[i]-x.at(0.5))*scale, (ys[i]-y.at(0.5))*scale) })
		}
	}
	return best
}
