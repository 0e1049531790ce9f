package picture

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/scale"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang"
)

// An axis is a stretch of numbers.
type axis struct {
	name      string
	low, high float64
	log       bool
	whole     bool     // it counts something
	elements  []string // name the ticks 0, 1, 2…
	bare      bool     // its ticks have no labels
	gutter    float64  // the least room for those, by which plots above one another line up
}

var degreeAxis = axis{name: "degree", high: 1}

// spanning is the axis that just holds the finite ones of some numbers.
func spanning(name string, lists ...[]float64) axis {
	const largest, rounding = 1e300, 1e-12 // so that no arithmetic on the axis overflows
	a := axis{name: name, low: math.Inf(1), high: math.Inf(-1)}
	for _, list := range lists {
		for _, x := range list {
			if finite(x) {
				x = min(max(x, -largest), largest)
				a.low, a.high = min(a.low, x), max(a.high, x)
			}
		}
	}
	if a.low > a.high {
		a.low, a.high = 0, 1
	} else if a.high-a.low <= max(rounding*math.Abs(a.high), 1/largest) {
		room := math.Abs(a.high) / 10
		if room < 1/largest {
			room = 1
		}
		a.low, a.high = a.low-room, a.high+room
	}
	return a
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func finiteOr(x, otherwise float64) float64 {
	if finite(x) {
		return x
	}
	return otherwise
}

// padded is the axis with a share of its length added at each end.
func (a axis) padded(share float64) axis {
	a.low, a.high = a.at(-share), a.at(1+share)
	return a
}

// share is how far along the axis a number lies, and at is its inverse.
func (a axis) share(x float64) float64 {
	if a.log {
		return math.Log(x/a.low) / math.Log(a.high/a.low)
	}
	return (x - a.low) / (a.high - a.low)
}

func (a axis) at(share float64) float64 {
	if a.log {
		return a.low * math.Pow(a.high/a.low, share)
	}
	return a.low*(1-share) + a.high*share
}

// steps returns evenly spaced numbers from one end to the other.
func (a axis) steps(n int) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = min(a.low+(a.high-a.low)*float64(i)/float64(n-1), a.high)
	}
	list[n-1] = a.high
	return list
}

type tick struct {
	at    float64
	label string
}

// ticks returns at most so many round numbers, or all the elements.
func (a axis) ticks(most int) (list []tick) {
	for i, element := range a.elements {
		list = append(list, tick{float64(i), element})
	}
	if list != nil {
		return list
	}
	options := scale.TickOptions{Max: max(most, 3)}
	numbers, _ := scale.Linear{Min: a.low, Max: a.high}.Ticks(options)
	halves, _ := scale.Linear{Min: a.low / 2, Max: a.high / 2}.Ticks(options)
	if len(halves) > len(numbers) { // its steps are 1 and 5, and this adds 2
		numbers = mapped(halves, func(x float64) float64 { return 2 * x })
	}
	digits := 3 + int(max(0, math.Log10(max(math.Abs(a.low), math.Abs(a.high))/(a.high-a.low))))
	if log, err := scale.NewLog(a.low, a.high, 10); a.log && err == nil {
		numbers, _ = log.Ticks(options)
	}
	if a.whole {
		numbers = slices.DeleteFunc(numbers, func(x float64) bool { return math.Abs(x-math.Round(x)) > 1e-9 })
	}
	for _, x := range numbers {
		if !a.log && math.Abs(x) < 1e-9*(a.high-a.low) {
			x = 0
		}
		list = append(list, tick{x, rounded(x, digits)})
	}
	return list
}

// A plot is a pair of axes on a page.
type plot struct {
	*page
	box
	x, y axis
}

// plot draws axes and their grid within some room.
func (p *page) plot(room box, x, y axis) plot {
	g := plot{p, room, x, y}
	if x.name != "" {
		g.Bottom -= lineHeight + 2
	}
	if y.name != "" {
		g.Left += lineHeight + 2
	}
	if !x.bare {
		g.Bottom -= lineHeight + 2
	}
	g.Top, g.Right = g.Top+6, g.Right-8
	rows, widest := y.ticks(int(g.Height()/28)), y.gutter
	for _, t := range rows {
		widest = min(max(widest, p.small.Measure(t.label)), room.Width()/4)
	}
	if !y.bare {
		g.Left += widest + 6
	}
	var grid [][]point
	for _, t := range rows {
		at := g.at(x.low, t.at)
		if grid = append(grid, []point{at, g.at(x.high, t.at)}); !y.bare {
			p.place(text(p.small, p.small.Fit(t.label, widest), at.Plus(-6, 0), canvas.End))
		}
	}
	for _, t := range x.ticks(int(g.Width() / 56)) {
		at := g.at(t.at, y.low)
		if x.elements == nil {
			grid = append(grid, []point{at, g.at(t.at, y.high)})
		}
		if !x.bare {
			p.place(text(p.small, p.small.Fit(t.label, max(90, g.Width()/float64(len(x.elements)+1))), at.Plus(0, 12), canvas.Middle))
		}
	}
	p.Lines(style{Stroke: p.grid}, grid...)
	p.Line(style{Stroke: p.faint}, g.at(x.low, y.low), g.at(x.high, y.low))
	name := coloured(p.plain, p.muted)
	p.write(name, name.Fit(lang.Printable(x.name), g.Width()), canvas.Pt(g.Centre().X, room.Bottom-6), canvas.Middle)
	p.put(upright(text(name, name.Fit(lang.Printable(y.name), g.Height()), canvas.Pt(room.Left+6, g.Centre().Y), canvas.Middle)))
	return g
}

// at is where a pair of numbers lies. What is beyond an axis stays at its end.
func (g plot) at(x, y float64) point {
	within := func(share float64) float64 { return min(max(share, 0), 1) }
	return canvas.Pt(g.Left+within(g.x.share(x))*g.Width(), g.Bottom-within(g.y.share(y))*g.Height())
}

// trace returns the line through some points, broken where there is no value.
func (g plot) trace(xs, ys []float64) (paths [][]point) {
	path := make([]point, 0, len(xs))
	for i := 0; i <= len(xs); i++ {
		if i < len(xs) && finite(xs[i]) && finite(ys[i]) {
			path = append(path, g.at(xs[i], ys[i]))
		} else if len(path) > 0 {
			paths, path = append(paths, simplified(path)), path[len(path):]
		}
	}
	return paths
}

// between returns the polygon between two lines. A nil one is the foot of the plot.
func (g plot) between(xs, upper, lower []float64) []point {
	if lower == nil {
		lower = slices.Repeat([]float64{g.y.low}, len(xs))
	}
	back := slices.Concat(g.trace(xs, lower)...)
	slices.Reverse(back)
	return append(slices.Concat(g.trace(xs, upper)...), back...)
}

// simplified drops the points that no one would miss, as Douglas and Peucker do.
func simplified(path []point) []point {
	const tolerance = 0.15
	if len(path) < 3 {
		return path
	}
	first, last := path[0], path[len(path)-1]
	furthest, square := 0, tolerance*tolerance
	dx, dy := last.X-first.X, last.Y-first.Y
	for i, p := range path {
		along := min(max(((p.X-first.X)*dx+(p.Y-first.Y)*dy)/max(dx*dx+dy*dy, 1e-9), 0), 1)
		if x, y := p.X-first.X-along*dx, p.Y-first.Y-along*dy; x*x+y*y > square {
			furthest, square = i, x*x+y*y
		}
	}
	if furthest == 0 {
		return []point{first, last}
	}
	return slices.Concat(simplified(path[:furthest+1]), simplified(path[furthest:])[1:])
}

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

// Chart is curves over a count of steps, such as the error in training.
type Chart struct {
	Title, X, Y string // the last two name the axes
	Series      []Series
}

// Series is one curve. NaN in it is a gap.
type Series struct {
	Name string
	X, Y []float64
}

// Draw makes the chart's picture. Its scale is logarithmic where the values are
// positive and span two powers of ten.
func (c Chart) Draw(o Options) *canvas.Canvas {
	p := newPage(o, o.chartHeight(), c.Title, "")
	var xs, ys [][]float64
	var keys []key
	for i, series := range c.Series {
		xs, ys = append(xs, series.X), append(ys, series.Y)
		if last := len(series.Y) - 1; last >= 0 && finite(series.Y[last]) {
			series.Name += ": " + rounded(series.Y[last], 4)
		}
		keys = append(keys, key{series.Name, p.hue(i)})
	}
	p.legend(keys...)
	x, y := spanning(c.X, xs...), spanning(c.Y, ys...)
	x.whole = !slices.ContainsFunc(slices.Concat(xs...), func(x float64) bool { return x != math.Round(x) })
	y.log = y.low > 1e-100 && y.high > 100*y.low && y.high < 1e100
	g := p.plot(p.free, x, y.padded(0.04))
	for i, series := range c.Series {
		paths := g.trace(series.X, series.Y)
		g.Lines(style{Stroke: p.hue(i), Width: 2, Tip: series.Name}, paths...)
		if points := slices.Concat(paths...); len(points) > 0 {
			g.dot(points[len(points)-1], p.hue(i), keys[i].name)
		}
	}
	return p.Canvas
}
