package picture

import "github.com/fzr-lang/fzr/lang/ir"

func hasTerms(_ *ir.Model, v *ir.Variable) bool {
	return v != nil && finite(v.High-v.Low) && len(v.Terms) > 0 && v.Terms[0].Shape != nil
}

func drawTerms(s scene) (*page, error) {
	v := s.variable
	p := newPage(s.Options, s.chartHeight(), "Terms of "+v.Name, "")
	var keys []key
	for i, t := range v.Terms {
		keys = append(keys, key{t.Name, p.hue(i)})
	}
	p.legend(keys...)
	g := p.plot(p.free, axis{name: v.Name, low: v.Low, high: v.High}, degreeAxis)
	xs := g.x.steps(400)
	for i, t := range v.Terms {
		ys := make([]float64, len(xs))
		for j := 0; t.Shape != nil && j < len(xs); j++ {
			ys[j] = t.Shape.At(xs[j])
		}
		g.Lines(style{Stroke: p.hue(i), Width: 2}, g.trace(xs, ys)...)
		if s.Record && s.Degree(t) > 0 {
			g.dot(g.at(s.Frame()[v.Seen], s.Degree(t)), p.hue(i), t.Name)
		}
	}
	return p, nil
}
