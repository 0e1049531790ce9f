package picture

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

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
