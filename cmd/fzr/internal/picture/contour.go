package picture

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

// A field is a function of two numbers, sampled on a square grid. NaN is no value.
type field struct {
	x, y   axis
	xs, ys []float64
	values []float64 // by x, and then by y
	at     func(x, y float64) float64
}

func newField(x, y axis, side int, at func(x, y float64) float64) *field {
	f := &field{x: x, y: y, xs: x.steps(side), ys: y.steps(side), at: at}
	for _, x := range f.xs {
		for _, y := range f.ys {
			f.values = append(f.values, at(x, y))
		}
	}
	return f
}

// value is NaN beyond the grid, so that every contour closes.
func (f *field) value(i, j int) float64 {
	if i < 0 || j < 0 || i >= len(f.xs) || j >= len(f.ys) {
		return math.NaN()
	}
	return f.values[i*len(f.ys)+j]
}

// A gridEdge leads from a sample at or above a level to a neighbour that is not.
type gridEdge struct{ inI, inJ, outI, outJ int }

// outline traces, by marching squares, the region in which the field reaches a level.
func (f *field) outline(g plot, level float64, smooth bool) (loops [][]point) {
	next := map[gridEdge]gridEdge{}
	var starts []gridEdge
	for i := -1; i < len(f.xs); i++ {
		for j := -1; j < len(f.ys); j++ {
			is, js := [4]int{i, i + 1, i + 1, i}, [4]int{j, j, j + 1, j + 1}
			var inside [4]bool
			for k := range inside {
				inside[k] = f.value(is[k], js[k]) >= level
			}
			for k := range inside {
				if out := (k + 1) % 4; inside[k] && !inside[out] {
					exit := gridEdge{is[k], js[k], is[out], js[out]}
					for !inside[(out+1)%4] {
						out = (out + 1) % 4
					}
					next[exit], starts = gridEdge{is[(out+1)%4], js[(out+1)%4], is[out], js[out]}, append(starts, exit)
				}
			}
		}
	}
	for _, edge := range starts {
		var loop []point
		for after, more := next[edge]; more; after, more = next[edge] {
			delete(next, edge)
			loop, edge = append(loop, g.at(f.crossing(edge, level, smooth))), after
		}
		if loop != nil {
			loops = append(loops, simplified(loop))
		}
	}
	return loops
}

// crossing is where an edge meets a level. Where the field jumps, as between two
// categories or to no value, or lies flat at the level, it asks the function again.
func (f *field) crossing(e gridEdge, level float64, smooth bool) (x, y float64) {
	x, y = f.xs[e.inI], f.ys[e.inJ]
	if e.outI < 0 || e.outJ < 0 || e.outI == len(f.xs) || e.outJ == len(f.ys) {
		return x, y
	}
	dx, dy := f.xs[e.outI]-x, f.ys[e.outJ]-y
	if in, out := f.value(e.inI, e.inJ), f.value(e.outI, e.outJ); smooth && finite(out) && in-level > (in-out)/1000 {
		share := (in - level) / (in - out)
		return x + share*dx, y + share*dy
	}
	share := 0.5
	for step := 0.25; step > 0.03; step /= 2 {
		if f.at(x+share*dx, y+share*dy) >= level {
			share += step
		} else {
			share -= step
		}
	}
	return x + share*dx, y + share*dy
}

// A gradient colours the numbers of an axis.
type gradient struct {
	axis
	colour func(share float64) colour
}

// bands splits the gradient at round numbers. The first band starts at its low end.
func (r gradient) bands() (starts []float64) {
	starts = []float64{r.low}
	for _, t := range r.ticks(21) {
		if share := r.share(t.at); share > 1e-6 && share < 1-1e-6 {
			starts = append(starts, t.at-1e-9*(r.high-r.low)) // so that rounding cannot fray a plateau
		}
	}
	return starts
}

// drawMap fills the page with a field seen from above. Its values are the indices
// of elements if there are any. The gradient may be nil.
func (p *page) drawMap(f *field, name string, elements []string, r *gradient) plot {
	var levels []float64
	var keys []key
	var fills []colour
	for i, element := range elements {
		if slices.Contains(f.values, float64(i)) {
			fill := p.tint(p.hue(i), 0.7)
			levels, fills, keys = append(levels, float64(i)), append(fills, fill), append(keys, key{element, fill})
		}
	}
	hasGaps := slices.ContainsFunc(f.values, math.IsNaN)
	if hasGaps {
		keys = append(keys, p.noValue())
	}
	p.legend(keys...)
	if elements == nil && slices.ContainsFunc(f.values, finite) {
		if r == nil {
			r = &gradient{spanning(name, f.values), sequential}
		}
		levels = r.bands()
		for i := range levels {
			fills = append(fills, r.colour((float64(i)+0.5)/float64(len(levels))))
		}
		p.colourBar(r.axis, levels, fills)
		levels[0] = -math.MaxFloat64
	}
	g := p.plot(p.free, f.x, f.y)
	if hasGaps {
		p.hatch(g.box)
	}
	for i, level := range levels {
		var tip string
		if elements != nil {
			tip = elements[int(level)]
		}
		p.Polygons(style{Fill: fills[i], Stroke: translucent(p.paper, 0.35), Width: 0.6, Tip: tip}, f.outline(g, level, elements == nil)...)
	}
	return g
}

// colourBar takes the page's right edge for a key to the bands that start at some levels.
func (p *page) colourBar(a axis, levels []float64, fills []colour) {
	const width = 12
	top, bottom := p.free.Top+6, p.free.Bottom-2*(lineHeight+2)
	ticks, widest := a.ticks(int((bottom-top)/40)), 0.0
	for _, t := range ticks {
		widest = max(widest, p.small.Measure(t.label))
	}
	left := p.free.Right - lineHeight - widest - 5 - width
	y := func(level float64) float64 { return bottom - a.share(level)*(bottom-top) }
	for i, level := range levels {
		p.Rect(style{Fill: fills[i]}, box{Left: left, Top: top, Right: left + width, Bottom: y(level)})
	}
	for _, t := range ticks {
		p.place(text(p.small, t.label, canvas.Pt(left+width+5, y(t.at)), canvas.Start))
	}
	font := coloured(p.plain, p.muted)
	p.put(upright(text(font, font.Fit(a.name, bottom-top), canvas.Pt(p.free.Right-6, (top+bottom)/2), canvas.Middle)))
	p.taken = append(p.taken, box{Left: left - 4, Top: top, Right: left + width, Bottom: bottom})
	p.free.Right = left - 8
}

func (p *page) noValue() key { return key{"no value", colour{}} }

// hatch marks a box as having no value.
func (p *page) hatch(b box) {
	const spacing = 7
	p.Rect(style{Fill: p.panel, Tip: p.noValue().name}, b)
	var lines [][]point
	for d := spacing / 2.0; d < b.Width()+b.Height(); d += spacing {
		across, down := min(d, b.Width()), min(d, b.Height())
		lines = append(lines, []point{canvas.Pt(b.Left+across, b.Top+d-across), canvas.Pt(b.Left+d-down, b.Top+down)})
	}
	p.Lines(style{Stroke: p.faint, Width: 0.8}, lines...)
}
