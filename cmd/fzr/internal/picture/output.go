package picture

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var outputView = view{
	name: "output", about: "what the record's rules conclude, and the value that comes of it", needsRecord: true,
	draw: drawOutput, table: tabulateOutput,
	ofVariable: func(_ *net, v *plan.Variable) bool {
		return v.Infer != nil && v.Kind != plan.Name || v.Kind == plan.Category && len(v.Terms) > 0 && (v.Engine == "patterns" || v.Engine == "process")
	},
}

func drawOutput(s scene) (*page, error) {
	v, subtitle := s.variable, s.Describe(s.variable)
	var c runtime.Conclusion
	if v.Infer != nil {
		c = s.Conclusion(v)
		switch {
		case c.Firings == nil:
			subtitle += only(finite(s.Cells(v)[0]), ", by default") + ": no rule fired"
		case c.Firings[0].Rule.Syntax.Override:
			subtitle += ", by override"
		default:
			subtitle += ", from " + counted(len(c.Firings), "rule") + " that fired"
		}
	}
	p := newPage(s.Options, s.chartHeight()*0.85, "Output "+v.Name, subtitle)
	switch {
	case v.Kind != plan.Number:
		p.drawBars(v.Name, v.Elements, []bars{{key{v.Name, p.hue(0)}, s.elementDegrees()}})
	case v.Infer.Sets != nil:
		s.drawClipped(p, c)
	default:
		s.drawNumbers(p, c)
	}
	return p, nil
}

func (s scene) elementDegrees() []float64 {
	if s.variable.Kind == plan.Set {
		return s.Cells(s.variable)
	}
	return mapped(s.variable.Terms, s.Degree)
}

// outlineAxis is the range, and as much more as the defuzzifier sees.
func outlineAxis(v *plan.Variable) (x axis, samples []float64) {
	x, _ = rangeOf(v)
	corners := cornersOf(v.Terms...)
	for _, outline := range v.Infer.Sets {
		x.low, x.high = min(x.low, outline.Low), max(x.high, outline.High)
		corners = append(corners, outline.Low, outline.High)
	}
	return x, samplesOf(x, corners)
}

func sampleSet(c runtime.Conclusion, xs []float64) (lower, upper []float64) {
	lower, upper = make([]float64, len(xs)), make([]float64, len(xs))
	for i, x := range xs {
		lower[i], upper[i] = c.At(x)
	}
	return lower, upper
}

func (s scene) drawClipped(p *page, c runtime.Conclusion) {
	v := s.variable
	x, xs := outlineAxis(v)
	lower, upper := sampleSet(c, xs)
	isInterval := v.Infer.RuleBase.Lower != nil
	p.note(only(x.low < v.Low || x.high > v.High, "The end terms count whole, beyond the range "+rounded(v.Low, 6)+".."+rounded(v.High, 6)+"."),
		only(isInterval, "The set lies between the two heavy lines."))
	p.free.Top += headroom
	g := p.plot(p.free, x, axis{name: degreeAxis.name, high: max(1, slices.Max(upper))})
	var labels []label
	for i, t := range v.Terms {
		if shape := cmp.Or(t.Upper, t.Shape); shape != nil {
			xs := samplesOf(x, t.Corners)
			ys := mapped(xs, shape.At)
			g.Lines(style{Stroke: translucent(p.hue(i), 0.55), Tip: t.Name}, g.aboveZero(xs, ys)...)
			lower, upper := c.Firing(t)
			labels = append(labels, g.labelOf(t, xs, ys, p.hue(i), lower, upper))
		}
	}
	for option, outline := range v.Infer.Sets {
		if part := c.Only(option); len(part.Firings) > 0 {
			_, ys := sampleSet(part, xs)
			hue := p.hue(slices.Index(v.Terms, outline.Term))
			g.Polygons(style{Fill: translucent(hue, 0.32), Tip: outline.Term.Name}, g.between(xs, ys, nil))
		}
	}
	g.Lines(style{Stroke: p.ink, Width: 2, Tip: "the aggregated set"}, g.aboveZero(xs, upper)...)
	if isInterval {
		g.Lines(style{Stroke: p.ink, Width: 2, Tip: "its lower bound"}, g.aboveZero(xs, lower)...)
	}
	s.markValue(g)
	g.writeAbove(labels)
}

// drawNumbers stands each rule at the number that it concludes, as high as it fired.
func (s scene) drawNumbers(p *page, c runtime.Conclusion) {
	const mostStems = 60
	v, firings := s.variable, strongestFirst(c.Firings)
	if len(firings) > mostStems {
		p.note("Left out: the " + counted(len(firings)-mostStems, "rule") + " that fired at " + degree(firings[mostStems].Degree) + " or less.")
		firings = firings[:mostStems]
	}
	numbers := mapped(firings, func(f runtime.Firing) float64 { return f.Number })
	p.free.Top += headroom
	g := p.plot(p.free, spanning(v.Name, numbers, s.Cells(v), []float64{v.Low, v.High}).padded(0.03), axis{name: "firing", high: 1})
	var labels []label
	for _, f := range slices.Backward(firings) {
		words, hue, top := s.where(f.Rule.Syntax)+":", p.hue(0), g.at(f.Number, f.Degree)
		if is, ok := f.Conclusion.(*lang.Is); ok {
			words, hue = is.Term.Text, p.hue(max(0, slices.Index(v.Terms, termNamed(v, is.Term.Text))))
		}
		g.Line(style{Stroke: hue, Width: 2}, g.at(f.Number, 0), top)
		if f.Lower < f.Degree {
			g.Line(style{Stroke: hue, Width: 6}, g.at(f.Number, f.Lower), top)
		}
		g.dot(top, hue, degree(f.Degree)+": "+lang.Text(f.Rule.Syntax))
		if f.Degree >= firings[0].Degree/10 {
			labels = append(labels, label{words + " " + degree(f.Degree), top, hue, f.Degree})
		}
	}
	s.markValue(g)
	g.writeAbove(labels)
}

func strongestFirst(firings []runtime.Firing) []runtime.Firing {
	return slices.SortedStableFunc(slices.Values(firings), func(a, b runtime.Firing) int { return cmp.Compare(b.Degree, a.Degree) })
}

// markValue draws the defuzzified value.
func (s scene) markValue(g plot) {
	x := s.Cells(s.variable)[0]
	if !finite(x) {
		return
	}
	foot, top := g.at(x, 0), g.at(x, g.y.high)
	g.Line(style{Stroke: g.ink, Width: 1.5, Dashed: true}, foot, top)
	g.Polygons(style{Fill: g.ink, Tip: s.Describe(s.variable)}, []point{foot.Plus(0, -9), foot.Plus(6, 1), foot.Plus(-6, 1)})
	g.tag(rounded(x, 4), canvas.Pt(top.X, top.Y+18))
}

func tabulateOutput(s scene) (*Table, error) {
	var rows [][]any
	switch v := s.variable; {
	case v.Kind != plan.Number:
		for i, d := range s.elementDegrees() {
			rows = append(rows, []any{v.Elements[i], value(d)})
		}
	case v.Infer.Sets == nil:
		for _, f := range strongestFirst(s.Conclusion(v).Firings) {
			rows = append(rows, []any{value(f.Number), f.Degree})
		}
	default:
		x, _ := outlineAxis(v)
		c := s.Conclusion(v)
		for _, x := range x.steps(101) {
			lower, upper := c.At(x)
			if rows = append(rows, []any{x, upper}); v.Infer.RuleBase.Lower != nil {
				rows[len(rows)-1] = []any{x, lower, upper}
			}
		}
		if v.Infer.RuleBase.Lower != nil {
			return tableOf(rows, v.Name, v.Name+".lower", v.Name+".upper"), nil
		}
	}
	return tableOf(rows, s.variable.Name, s.variable.Name+".degree"), nil
}
