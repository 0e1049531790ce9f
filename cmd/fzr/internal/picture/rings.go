package picture

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var ringsView = view{
	name: "rings", about: "the Petri net, from the inputs in to the core", draw: drawRings, table: tabulateRings, graph: graphRings,
	ofModel: func(*net) bool { return true },
}

// Steps is the number of steps that tokens take through a model's rings: to the
// inputs, through each ring, and into the core.
func Steps(model *plan.Model) int { return netOf(model).lastRing() + 2 }

// step is the one that the options ask for, or 0 without a record.
func (s scene) step() (int, error) {
	last := s.net.lastRing() + 2
	switch {
	case s.Step < 0 || s.Step > last:
		return 0, wrongOption("the steps of %s run from 1 to %d", s.Model.Name, last)
	case !s.Record:
		return 0, nil
	}
	return cmp.Or(s.Step, last), nil
}

// strengths is how strongly each transition fired before a step. An engine that gave a value has 1.
func (s scene) strengths(step int) map[*transition]float64 {
	ofRule := map[*plan.Rule]float64{}
	for _, v := range s.Model.Variables {
		if v.Infer != nil && s.Record {
			for _, f := range s.Conclusion(v).Firings {
				ofRule[f.Rule] = max(ofRule[f.Rule], f.Degree)
			}
		}
	}
	strengths := map[*transition]float64{}
	for _, t := range s.net.transitions {
		switch {
		case t.ring >= step:
		case ofRule[t.rule] > 0:
			strengths[t] = ofRule[t.rule]
		case t.rule == nil && s.token(t.writes[0]) != "":
			strengths[t] = 1
		}
	}
	return strengths
}

// token is what a place holds in the record, or nothing.
func (s scene) token(p *place) string {
	v := p.variable
	switch {
	case !s.Record || v != nil && math.IsNaN(s.Cells(v)[0]):
		return ""
	case v == nil || v.Kind == plan.Facts:
		relations, count := []*plan.Relation{p.relation}, 0
		if v != nil {
			relations = v.Relations
		}
		for _, r := range relations {
			count += s.Relation(r).Len()
		}
		return only(count > 0 || v != nil, counted(count, "fact"))
	case v.Kind == plan.Number && v.Time == nil:
		return rounded(s.Cells(v)[0], 4)
	case v.Kind == plan.Signal:
		return counted(len(s.Signal(v)), "sample")
	case v.Kind == plan.Curve:
		return counted(v.Points, "point")
	}
	return strings.TrimPrefix(s.Describe(v), lang.Quote(v.Name)+" = ")
}

func (t *transition) text() string {
	if t.rule == nil {
		return lang.Quote(t.writes[0].name) + " = " + t.writes[0].variable.Engine
	}
	return lang.Text(t.rule.Syntax)
}

func (t *transition) syntax() lang.Node {
	if t.rule == nil {
		return t.writes[0].variable
	}
	return t.rule.Syntax
}

// origin says what gives a place its value.
func (p *place) origin() string {
	var reads []*place
	for _, t := range p.writers {
		reads = including(reads, t.reads, nil)
	}
	on := only(len(reads)+len(p.sources) > 0, " on "+listed(mapped(append(reads, p.sources...), placeName), 6))
	switch v := p.variable; {
	case v == nil && p.relation.Clauses != nil:
		return counted(len(filtered(p.relation.Clauses, func(c *plan.Clause) bool { return c.Syntax != nil })), "clause") + on
	case p.role == lang.Input:
		return "the record"
	case v == nil:
		return "facts"
	case v.Engine != "":
		return v.Engine + on
	case v.Infer != nil:
		return counted(len(p.writers), "rule") + on
	}
	return "a formula" + on
}

func tabulateRings(s scene) (*Table, error) {
	depths, columns := s.net.depths(len(s.net.places)), []string{"ring", "role", "place", "terms", "from"}
	places := slices.SortedStableFunc(slices.Values(s.net.places), func(a, b *place) int { return cmp.Or(a.ring-b.ring, depths[a]-depths[b]) })
	rows := mapped(places, func(p *place) []any {
		var terms []string
		if v := p.variable; v != nil {
			terms = mapped(filtered(v.Terms, func(t *plan.Term) bool { return v.Kind != plan.Set || t.Syntax != nil }), func(t *plan.Term) string { return t.Name })
		}
		row := []any{float64(p.ring), string(cmp.Or(p.role, lang.Internal)), p.name, listed(terms, 7), p.origin()}
		if s.Record {
			row = append(row, s.token(p))
		}
		return row
	})
	if s.Record {
		columns = append(columns, "value")
	}
	return tableOf(rows, columns...), nil
}

func graphRings(s scene) (*graph, error) {
	step, err := s.step()
	if err != nil {
		return nil, err
	}
	g, nodes, strength := &graph{}, map[*place]int{}, s.strengths(step)
	supervisor, core := g.add("ellipse", false, "supervisor"), g.add("doublecircle", false, "core")
	g.link(core, supervisor, "", "dashed")
	for _, p := range s.net.places {
		nodes[p] = g.add("ellipse", p.role == lang.Output, p.name, only(p.ring < step, s.token(p)))
	}
	for _, p := range s.net.places {
		for _, source := range p.sources {
			g.link(nodes[source], nodes[p], "", "dashed")
		}
		switch p.role {
		case lang.Input:
			g.link(supervisor, nodes[p], "", "dashed")
		case lang.Output:
			g.link(nodes[p], core, "", "")
		default:
		}
	}
	for _, t := range s.net.transitions {
		node := g.add("box", strength[t] > 0, t.text(), joined(", ", "ring "+whole(t.ring), only(strength[t] > 0 && t.rule != nil, "fired at "+degree(strength[t]))))
		for _, p := range t.reads {
			g.link(nodes[p], node, "", "")
		}
		for _, p := range t.writes {
			g.link(node, nodes[p], "", "")
		}
	}
	return g, nil
}
