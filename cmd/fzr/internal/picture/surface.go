package picture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var (
	surfaceView = view{
		name: "surface", about: "the value over one or two inputs", table: tabulateSurface,
		draw:       func(s scene) (*page, error) { return s.drawSurface(s.variable.Kind != plan.Number) },
		ofVariable: func(n *net, v *plan.Variable) bool { return hasSurface(v) && len(n.ofVariable[v].axes) > 0 },
	}
	mapView = view{
		name: "map", about: "the surface from above, with contours", table: tabulateSurface,
		draw: func(s scene) (*page, error) { return s.drawSurface(true) },
		ofVariable: func(n *net, v *plan.Variable) bool {
			return v.Kind == plan.Number && hasSurface(v) && len(n.ofVariable[v].axes) > 1
		},
	}
)

// Axes lists what may be X and Y in the surface, the map or the clusters of a variable.
func Axes(model *plan.Model, variable string) []string {
	for _, step := range model.ResonanceSteps() {
		if step.Variable.Name == variable {
			return slices.Clone(step.Memory.Inputs)
		}
	}
	if v := model.Named[variable]; v != nil {
		return mapped(netOf(model).surfaceAxes(v), nameOf)
	}
	return nil
}

func nameOf(v *plan.Variable) string { return v.Name }

// surfaceAxes lists the numbers that a variable depends on and that can be set:
// inputs, and then computed ones.
func (n *net) surfaceAxes(v *plan.Variable) []*plan.Variable {
	if !hasSurface(v) {
		return nil
	}
	var inputs, computed []*plan.Variable
	upstream := n.upstream(v)
	for _, other := range n.model.Variables {
		switch {
		case !upstream[n.ofVariable[other]] || other == v || !isAxis(other):
		case other.Syntax.Role == lang.Input:
			inputs = append(inputs, other)
		default:
			computed = append(computed, other)
		}
	}
	return append(inputs, computed...)
}

func hasSurface(v *plan.Variable) bool {
	return (v.Kind == plan.Number || v.Kind == plan.Category) && v.Engine == "" && (v.Infer != nil || v.Syntax.Role == lang.Output)
}

func isAxis(v *plan.Variable) bool {
	_, ranged := rangeOf(v)
	return ranged && v.Infer == nil && v.Engine == "" && v.Constant == nil // what reads a constant has folded it in
}

// spreadAxes tells each place of two of its axes, in one pass over the net.
func (n *net) spreadAxes() {
	readers := map[*place][]*place{}
	for _, p := range n.places {
		for _, read := range p.sources {
			readers[read] = append(readers[read], p)
		}
		for _, t := range p.writers {
			for _, read := range t.reads {
				readers[read] = append(readers[read], p)
			}
		}
	}
	var spread func(axis, from *place)
	spread = func(axis, from *place) {
		for _, p := range readers[from] {
			if p != axis && len(p.axes) < 2 && !slices.Contains(p.axes, axis) {
				p.axes = append(p.axes, axis)
				spread(axis, p)
			}
		}
	}
	for _, p := range n.places {
		if p.variable != nil && isAxis(p.variable) {
			spread(p, p)
		}
	}
}

// chosenAxes finds X and Y among some names, and otherwise takes the first two.
func (s scene) chosenAxes(names []string) (chosen []int, err error) {
	if s.X == "" && s.Y == "" {
		return upTo(min(2, len(names))), nil
	}
	for _, name := range slices.Compact([]string{s.X, s.Y}) {
		if i := slices.Index(names, name); i >= 0 {
			chosen = append(chosen, i)
		} else if name != "" {
			return nil, wrongOption("%q is no axis for %s, which has %s", name, lang.Quote(s.variable.Name), listed(names, 20))
		}
	}
	return chosen, nil
}

// base returns a machine that has run a valid record, and says which if it is not
// the user's: the middle of each range, or else one from the model's tests.
func (s scene) base() (m *runtime.Machine, origin string, err error) {
	if s.Record {
		return s.Machine, "", nil
	}
	m = s.NewMachine()
	m.Options = s.Machine.Options
	for _, v := range s.Model.Inputs {
		cells := m.Inputs()[v.Given:][:v.Cells()]
		for i := range cells {
			cells[i] = typical(v)
		}
	}
	if err = m.Run(nil); err != nil && len(s.Model.Tests) > 0 && len(s.Model.Tests[0].Records) > 0 {
		m.SetRecord(s.Model.Tests[0].Records[0].Record)
		origin, err = fmt.Sprintf(", as in the test %q", s.Model.Tests[0].Name), m.Run(nil)
	}
	if err != nil {
		return nil, "", errors.Join(s.interruption(), wrongOption("this view needs a record to hold the other inputs at: %w", err))
	}
	m.Observe()
	return m, origin, nil
}

func typical(input *plan.Variable) float64 {
	switch a, ranged := rangeOf(input); {
	case input.Default != nil:
	case ranged:
		return a.at(0.5)
	case (input.Kind == plan.Category || input.Time != nil) && !input.Optional:
		return 0
	}
	return math.NaN()
}

func (s scene) interruption() error {
	if ctx := s.Machine.Options.Context; ctx != nil {
		return ctx.Err()
	}
	return nil
}

// reading is a slot at one point of a sweep. A faulty record has no value.
func reading(sweep *runtime.Sweep, slot plan.Slot, numbers ...float64) float64 {
	frame, err := sweep.At(numbers...)
	if err != nil {
		return math.NaN()
	}
	return frame[slot]
}

// A surface is a variable as a function of one or two others.
type surface struct {
	axes   []axis
	at     func(numbers ...float64) float64
	slow   bool      // so it gets fewer samples
	held   string    // the other inputs, in words
	record []float64 // its place on the axes, or nil
}

func (s scene) surface() (*surface, error) {
	choices := s.net.surfaceAxes(s.variable)
	chosen, err := s.chosenAxes(mapped(choices, nameOf))
	if err != nil {
		return nil, err
	}
	base, origin, err := s.base()
	if err != nil {
		return nil, err
	}
	varied := mapped(chosen, func(i int) *plan.Variable { return choices[i] })
	sweep := base.Sweep(varied, s.variable.Value)
	f := &surface{slow: sweep.Deduces, at: func(numbers ...float64) float64 {
		if s.interruption() != nil {
			return math.NaN()
		}
		return reading(sweep, s.variable.Value, numbers...)
	}}
	for _, v := range varied {
		a, _ := rangeOf(v)
		f.axes, f.record = append(f.axes, a), append(f.record, s.Frame()[v.Crisp])
	}
	if !s.Record || slices.ContainsFunc(f.record, math.IsNaN) {
		f.record = nil
	}
	var held []string
	upstream := s.net.upstream(s.variable, varied...)
	for _, input := range s.Model.Inputs {
		if upstream[s.net.ofVariable[input]] && !slices.Contains(varied, input) {
			held = append(held, briefly(base, input))
		}
	}
	f.held = only(held != nil, "Held"+origin+": "+listed(held, 8)+".")
	return f, nil
}

// briefly is a variable's value in few words.
func briefly(m *runtime.Machine, v *plan.Variable) string {
	if v.Kind == plan.Signal {
		return "the signal " + v.Name
	}
	return m.Describe(v)
}

// samples is how many points to take along an axis.
func (f *surface) samples(usual int) int {
	const slowCurve, slowSide = 121, 17
	switch {
	case !f.slow:
		return usual
	case len(f.axes) == 1:
		return slowCurve
	}
	return slowSide
}

func (f *surface) field(usual int) *field {
	return newField(f.axes[0], f.axes[1], f.samples(usual), func(x, y float64) float64 { return f.at(x, y) })
}

func (s scene) drawSurface(flat bool) (*page, error) {
	f, err := s.surface()
	if err != nil {
		return nil, err
	}
	v, height := s.variable, s.chartHeight()
	title := v.Name + " over " + joined(" and ", mapped(f.axes, func(a axis) string { return a.name })...)
	if len(f.axes) == 2 {
		height = max(340, s.width()*0.72)
	}
	var record []string
	for i, x := range f.record {
		record = append(record, f.axes[i].name+" = "+rounded(x, 6)+f.axes[i].remarkOn(x))
	}
	p := newPage(s.Options, height, title, joined(" at ", s.described(v), joined(", ", record...)))
	p.note(f.held)
	switch {
	case len(f.axes) == 1:
		s.drawCurve(p, f)
	case !flat:
		s.drawRelief(p, f)
	default:
		g := p.drawMap(f.field(45), v.Name, v.Elements, nil)
		if f.record != nil {
			s.markRecord(p, g.at(f.record[0], f.record[1]))
		}
	}
	return p, s.interruption()
}

// remarkOn tells of a number that is marked at the end of an axis, and lies beyond it.
func (a axis) remarkOn(x float64) string { return only(x < a.low || x > a.high, " (beyond the axis)") }

func (s scene) markRecord(p *page, at point) {
	v, words := s.variable, "no value"
	if x := s.Cells(v)[0]; finite(x) && v.Kind == plan.Category {
		words = v.Elements[int(x)]
	} else if finite(x) {
		words = rounded(x, 4)
	}
	p.target(at, s.Describe(v))
	p.tag(words, at)
}

func (s scene) drawCurve(p *page, f *surface) {
	v, xs := s.variable, f.axes[0].steps(f.samples(361))
	ys := mapped(xs, func(x float64) float64 { return f.at(x) })
	y := spanning(v.Name, ys).padded(0.05)
	if v.Kind == plan.Category {
		y = elementAxis(v.Name, v.Elements)
	}
	if slices.ContainsFunc(ys, math.IsNaN) {
		p.legend(p.noValue())
	}
	g := p.plot(p.free, f.axes[0], y)
	for from := 0; from < len(xs); from++ {
		to := from
		for to < len(xs) && math.IsNaN(ys[to]) {
			to++
		}
		if to > from {
			left, right := g.at(xs[max(from-1, 0)]/2+xs[from]/2, 0), g.at(xs[to-1]/2+xs[min(to, len(xs)-1)]/2, 0)
			p.hatch(box{Left: left.X, Top: g.Top, Right: right.X, Bottom: g.Bottom})
			from = to
		}
	}
	g.Lines(style{Stroke: p.hue(0), Width: 2.5, Tip: v.Name}, g.trace(xs, ys)...)
	if z := s.Cells(v)[0]; f.record != nil {
		s.markRecord(p, g.at(f.record[0], finiteOr(z, y.low)))
	}
}

func tabulateSurface(s scene) (*Table, error) {
	f, err := s.surface()
	if err != nil {
		return nil, err
	}
	cell := func(z float64) any {
		if finite(z) && s.variable.Kind == plan.Category {
			return s.variable.Elements[int(z)]
		}
		return value(z)
	}
	var rows [][]any
	for _, x := range f.axes[0].steps(21) {
		if len(f.axes) == 1 {
			rows = append(rows, []any{x, cell(f.at(x))})
			continue
		}
		for _, y := range f.axes[1].steps(21) {
			rows = append(rows, []any{x, y, cell(f.at(x, y))})
		}
	}
	table := tableOf(rows, append(mapped(f.axes, func(a axis) string { return a.name }), s.variable.Name)...)
	table.Note = f.held
	return table, s.interruption()
}
