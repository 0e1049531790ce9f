package picture

import (
	"fmt"
	"strings"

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
