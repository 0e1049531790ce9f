package picture

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var termsView = view{
	name: "terms", about: "the membership of each term", draw: drawTerms, table: tabulateTerms,
	ofVariable: func(_ *net, v *plan.Variable) bool {
		_, ranged := rangeOf(v)
		return v.Kind == plan.Set || ranged && slices.ContainsFunc(v.Terms, func(t *plan.Term) bool { return fixedShape(t) != nil || v.Infer == nil })
	},
}

// rangeOf is the stretch on which to show a number: its range or, without one,
// that in which its terms turn.
func rangeOf(v *plan.Variable) (axis, bool) {
	if !v.Kind.IsNumeric() {
		return axis{}, false
	}
	if finite(v.Low) && finite(v.High) {
		return spanning(v.Name, []float64{v.Low, v.High}), true
	}
	turns := slices.DeleteFunc(cornersOf(v.Terms...), func(x float64) bool { return !finite(x) })
	a := spanning(v.Name, turns, []float64{v.Low, v.High}).padded(0.2)
	a.low, a.high = max(a.low, v.Low), min(a.high, v.High)
	return a, len(turns) > 0 && a.low < a.high
}

// A spike is the set that holds one number.
type spike float64

func (s spike) At(x float64) float64 {
	if x == float64(s) {
		return 1
	}
	return 0
}

// fixedShape is a term's set, or nil if it is a formula that each record decides.
func fixedShape(t *plan.Term) fuzzy.Shape {
	if number, ok := t.Syntax.(*lang.Number); ok && t.Variable.Infer != nil {
		return spike(number.Value)
	}
	return t.Shape
}

func cornersOf(terms ...*plan.Term) (corners []float64) {
	for _, t := range terms {
		if at, ok := fixedShape(t).(spike); ok {
			corners = append(corners, float64(at))
		}
		corners = append(corners, t.Corners...)
	}
	return corners
}

// samplesOf spreads numbers over an axis, with more at and beside each corner, so
// that no term is too narrow or too steep to be drawn.
func samplesOf(a axis, corners []float64) []float64 {
	xs := a.steps(361)
	for _, x := range corners {
		xs = append(xs, math.Nextafter(x, math.Inf(-1)), x, math.Nextafter(x, math.Inf(1)))
	}
	xs = slices.DeleteFunc(xs, func(x float64) bool { return !(a.low <= x && x <= a.high) })
	slices.Sort(xs)
	return slices.Compact(xs)
}

// membership samples a term, or returns nil for one that is no set.
func (s scene) membership(t *plan.Term, xs []float64) []float64 {
	if shape := fixedShape(t); shape != nil {
		return mapped(xs, shape.At)
	}
	if t.Variable.Infer != nil {
		return nil
	}
	base, _, err := s.base()
	if err != nil {
		return nil
	}
	sweep := base.Sweep([]*plan.Variable{t.Variable}, t.Degree)
	return mapped(xs, func(x float64) float64 { return reading(sweep, t.Degree, x) })
}

func drawTerms(s scene) (*page, error) {
	v, subtitle := s.variable, s.described(s.variable)
	x, _ := rangeOf(v)
	if s.Record && v.Kind == plan.Number {
		subtitle += x.remarkOn(s.Cells(v)[0])
	}
	p := newPage(s.Options, s.chartHeight()*0.85, "Terms of "+v.Name, subtitle)
	if v.Kind == plan.Set {
		s.drawDiscreteTerms(p)
		return p, nil
	}
	xs, ys := make([][]float64, len(v.Terms)), make([][]float64, len(v.Terms))
	var formulas []string
	for i, t := range v.Terms {
		xs[i] = samplesOf(x, cornersOf(t))
		if ys[i] = s.membership(t, xs[i]); ys[i] == nil {
			formulas = append(formulas, t.Name)
		}
	}
	earlier := s.earlierTerms()
	p.note(only(formulas != nil, "Left out, since each record decides them: "+listed(formulas, 5)+"."),
		only(earlier != nil, "Dashed: the terms as they were."))
	p.free.Top += headroom
	g := p.plot(p.free, x, degreeAxis)
	p.spots.Terms = &Plot{g.box, x.low, x.high, p.hue}
	for _, t := range earlier {
		if xs := samplesOf(x, cornersOf(t)); fixedShape(t) != nil {
			g.Lines(style{Stroke: p.faint, Dashed: true}, g.trace(xs, mapped(xs, fixedShape(t).At))...)
		}
	}
	var labels []label
	for i, t := range v.Terms {
		if ys[i] != nil {
			g.drawTerm(t, xs[i], ys[i], p.hue(i))
			lower, upper := s.bounds(t)
			labels = append(labels, g.labelOf(t, xs[i], ys[i], p.hue(i), lower, upper))
		}
	}
	s.markNumber(g)
	g.writeAbove(labels)
	return p, nil
}

func (s scene) earlierTerms() []*plan.Term {
	if s.Earlier == nil || s.Earlier.Named[s.variable.Name] == nil {
		return nil
	}
	return s.Earlier.Named[s.variable.Name].Terms
}

func (g plot) drawTerm(t *plan.Term, xs, ys []float64, hue colour) {
	line := style{Stroke: hue, Width: 2, Tip: t.Name}
	if t.Lower == nil {
		g.Polygons(style{Fill: translucent(hue, 0.08)}, g.between(xs, ys, nil))
		g.Lines(line, g.aboveZero(xs, ys)...)
		return
	}
	lower, upper := mapped(xs, t.Lower.At), mapped(xs, t.Upper.At)
	g.Polygons(style{Fill: translucent(hue, 0.25), Tip: t.Name}, g.between(xs, upper, lower))
	line.Width = 1.5
	g.Lines(line, slices.Concat(g.aboveZero(xs, upper), g.aboveZero(xs, lower))...)
}

// aboveZero traces a set but for where it lies on the axis, which all sets share.
func (g plot) aboveZero(xs, ys []float64) [][]point {
	const unseen = 0.002
	kept := slices.Clone(ys)
	for i := range ys {
		if max(ys[max(i-1, 0)], ys[i], ys[min(i+1, len(ys)-1)]) < unseen {
			kept[i] = math.NaN()
		}
	}
	return g.trace(xs, kept)
}

// A label names something from above. The weightier ones get their room first.
type label struct {
	words  string
	at     point
	hue    colour
	weight float64
}

// headroom is what labels above a plot need.
const headroom = 12

// labelOf names a term above the middle of its first peak, with the bounds of its degree if it has one.
func (g plot) labelOf(t *plan.Term, xs, ys []float64, hue colour, lower, upper float64) label {
	if t.Upper != nil {
		ys = mapped(xs, t.Upper.At)
	}
	top := spanning("", ys, []float64{0}).high
	first := max(0, slices.IndexFunc(ys, func(y float64) bool { return y >= top-1e-9 }))
	last := first
	for last+1 < len(ys) && ys[last+1] >= top-1e-9 {
		last++
	}
	l := label{words: t.Name, at: g.at(xs[first]/2+xs[last]/2, top), hue: hue}
	if upper >= leastDegree {
		l.words, l.weight = t.Name+" "+only(degree(lower) != degree(upper), degree(lower)+" to ")+degree(upper), upper
	}
	return l
}

// leastDegree is the least that is worth a mark.
const leastDegree = 0.005

// bounds are those of a term's degree in the record, which differ only if it is type-2.
func (s scene) bounds(t *plan.Term) (lower, upper float64) {
	switch x := s.Frame()[t.Sees()]; {
	case !s.Record || math.IsNaN(s.Degree(t)):
		return 0, 0
	case t.Lower != nil && t.Variable.Kind == plan.Number:
		return t.Lower.At(x), t.Upper.At(x)
	}
	return s.Degree(t), s.Degree(t)
}

// writeAbove counts, beside the axis's name, the labels that find no room.
func (g plot) writeAbove(labels []label) {
	const spacing = 4
	unnamed := 0
	slices.SortStableFunc(labels, func(a, b label) int { return cmp.Compare(b.weight, a.weight) })
	for _, l := range labels {
		font := coloured(g.plain, mix(l.hue, g.ink, 0.2))
		font.Bold = l.weight > 0
		var choices []canvas.Text
		for _, words := range []string{font.Fit(l.words, g.Width()/2), font.Fit(l.words, max(80, g.Width()/4))} {
			half := font.Measure(words) / 2
			at := canvas.Pt(min(max(l.at.X, g.Left+half), g.Right-half), l.at.Y-13)
			choices = append(choices, text(font, words, at, canvas.Middle), text(font, words, at.Plus(0, -14), canvas.Middle))
		}
		if !g.place(filtered(choices, func(t canvas.Text) bool { return t.At.Y > g.Top-2*headroom })...) {
			unnamed++
			continue
		}
		room := g.Texts[len(g.Texts)-1].Box()
		if g.taken = append(g.taken, box{Left: room.Left - spacing, Top: room.Top, Right: room.Right + spacing, Bottom: room.Bottom}); room.Bottom > g.Top {
			g.veil()
		}
	}
	g.place(text(g.small, only(unnamed > 0, whole(unnamed)+" unnamed"), canvas.Pt(g.Right, g.free.Bottom-6), canvas.End))
}

// markNumber draws the record's value, and where it meets each term.
func (s scene) markNumber(g plot) {
	v, frame := s.variable, s.Frame()
	if !s.Record || math.IsNaN(frame[v.Seen]) {
		return
	}
	x, mark := frame[v.Seen], style{Stroke: g.ink, Width: 1.5, Tip: s.Describe(v)}
	if corners := s.Cells(v); v.Kind == plan.FuzzyNumber && corners[0] < corners[3] {
		moved := mapped(corners, func(corner float64) float64 { return corner - frame[v.Crisp] + x })
		set := fuzzy.Polyline{X: moved, Y: []float64{0, 1, 1, 0}}
		xs := samplesOf(axis{low: max(moved[0], g.x.low), high: min(moved[3], g.x.high)}, moved)
		mark.Fill = translucent(g.ink, 0.12)
		g.Polygons(mark, g.between(xs, mapped(xs, set.At), nil))
		return
	}
	g.Line(mark, g.at(x, 0), g.at(x, 1))
	for i, t := range v.Terms {
		if lower, upper := s.bounds(t); v.Infer == nil && upper >= leastDegree {
			for _, d := range slices.Compact([]float64{lower, upper}) {
				g.dot(g.at(x, d), g.hue(i), t.Name+" "+degree(d))
			}
		}
	}
}

func (s scene) drawDiscreteTerms(p *page) {
	v := s.variable
	var sets []bars
	for _, t := range v.Terms {
		if t.Degrees != nil && !slices.Contains(v.Elements, t.Name) {
			name := t.Name + only(s.Record && finite(s.Degree(t)), " "+degree(s.Degree(t)))
			sets = append(sets, bars{key{name, p.hue(len(sets))}, t.Degrees})
		}
	}
	if s.Record && finite(s.Cells(v)[0]) {
		sets = append(sets, bars{key{"the record", p.ink}, s.Cells(v)})
	}
	p.legend(mapped(sets, func(b bars) key { return b.key })...)
	p.drawBars(v.Name, v.Elements, sets)
}

func tabulateTerms(s scene) (*Table, error) {
	var rows [][]any
	for _, t := range s.variable.Terms {
		var definition string
		switch {
		case t.Syntax != nil:
			definition = lang.Text(t.Syntax)
		case t.Shape != nil:
			corners := mapped(t.Corners, func(x float64) string { return rounded(x, 10) })
			definition = "a triangle through " + joined(", ", corners...)
		default:
			continue // an element
		}
		rows = append(rows, []any{t.Name, definition, s.ofRecord(s.Degree(t))})
	}
	return tableOf(rows, "term", "definition", "degree"), nil
}
