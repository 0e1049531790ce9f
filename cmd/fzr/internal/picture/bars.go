package picture

import "github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"

// bars are a degree for each of some elements.
type bars struct {
	key
	degrees []float64
}

func (p *page) drawBars(name string, elements []string, sets []bars) {
	const widest = 56
	y := degreeAxis
	for _, set := range sets {
		y.high = max(y.high, spanning("", set.degrees, []float64{0}).high)
	}
	p.free.Top += headroom / 2
	g := p.plot(p.free, elementAxis(name, elements), y)
	width := min(widest, 0.8*g.Width()/float64(len(elements)*len(sets)))
	for i, set := range sets {
		var shapes [][]point
		for e, d := range set.degrees {
			top := g.at(float64(e), d).Plus((float64(i)-float64(len(sets)-1)/2)*width, 0)
			if d > 0 {
				shapes = append(shapes, box{Left: top.X - width*0.46, Top: top.Y, Right: top.X + width*0.46, Bottom: g.Bottom}.Corners())
			}
			if d > 0 && width >= 20 {
				p.place(text(p.small, degree(d), top.Plus(0, -8), canvas.Middle))
			}
		}
		p.Polygons(style{Fill: set.colour, Tip: set.name}, shapes...)
	}
}

func elementAxis(name string, elements []string) axis {
	return axis{name: name, low: -0.5, high: float64(len(elements)) - 0.5, elements: elements}
}
