package picture

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var traceView = view{
	name: "trace", about: "the outputs step by step, while one record is held",
	ofModel: func(n *net) bool {
		return len(n.model.Memories) > 0 && slices.ContainsFunc(n.model.Outputs, isTraceable)
	},
	needsRecord: true, draw: drawTrace, table: traceTable,
}

func isTraceable(v *plan.Variable) bool { return v.Kind == plan.Number || v.Kind == plan.Category }

// TraceSteps is how long a trace is unless the options say: as long as the first record that a test holds.
func TraceSteps(model *plan.Model) int {
	const usual = 100
	for _, test := range model.Tests {
		for _, record := range test.Records {
			if record.Steps > 1 {
				return record.Steps
			}
		}
	}
	return usual
}

// A course is a variable's value at each step.
type course struct {
	*plan.Variable
	values []float64
}

// courses holds the record, and follows the outputs, or the variables that Y lists.
func (s scene) courses() ([]course, error) {
	traced := filtered(s.Model.Outputs, isTraceable)
	if s.Y != "" {
		traced = nil
		for name := range strings.SplitSeq(s.Y, ",") {
			v := s.Model.Named[strings.TrimSpace(name)]
			if v == nil || !isTraceable(v) {
				return nil, wrongOption("a trace follows numbers and categories, and %s has none named %q", s.Model.Name, name)
			}
			traced = append(traced, v)
		}
	}
	list := mapped(traced, func(v *plan.Variable) course { return course{Variable: v} })
	return list, s.Trace(cmp.Or(s.Steps, TraceSteps(s.Model)), func(m *runtime.Machine) {
		for i, c := range list {
			list[i].values = append(list[i].values, m.Frame()[c.Value])
		}
	})
}

func traceTable(s scene) (*Table, error) {
	courses, err := s.courses()
	if err != nil {
		return nil, err
	}
	columns := mapped(courses, func(c course) string { return c.Column })
	counter := "step"
	for slices.Contains(columns, counter) {
		counter += "_"
	}
	return &Table{Columns: slices.Insert(columns, 0, counter), Rows: func(yield func([]any) bool) {
		for i := range courses[0].values {
			if !yield(slices.Insert(mapped(courses, func(c course) any { return c.cell(i) }), 0, any(float64(i+1)))) {
				return
			}
		}
	}}, nil
}

func (c course) cell(step int) any {
	if x := c.values[step]; c.Kind == plan.Category && finite(x) {
		return c.Elements[int(x)]
	}
	return value(c.values[step])
}

// outline keeps the lowest and the highest point of each short stretch, which is all that a picture can show.
func (c course) outline() (steps, values []float64) {
	const stretches = 1000
	length := 1 + len(c.values)/stretches
	for start := 0; start < len(c.values); start += length {
		part := c.values[start:min(start+length, len(c.values))]
		low, high := max(0, slices.Index(part, slices.Min(part))), max(0, slices.Index(part, slices.Max(part)))
		for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
			steps, values = append(steps, float64(start+i+1)), append(values, part[i])
		}
	}
	return steps, values
}

func drawTrace(s scene) (*page, error) {
	const mostPanels, panelHeight, axisHeight = 6, 130, 2 * (lineHeight + 2)
	courses, err := s.courses()
	if err != nil {
		return nil, err
	}
	shown, steps := courses[:min(mostPanels, len(courses))], len(courses[0].values)
	inputs := filtered(s.Model.Inputs, isTraceable)
	p := newPage(s.Options, max(300, float64(110+panelHeight*len(shown))), s.Model.Name+" for "+counted(steps, "step"), listed(mapped(inputs, s.Describe), 6))
	if rest := courses[len(shown):]; len(rest) > 0 {
		p.note("Left out: " + listed(mapped(rest, func(c course) string { return c.Name }), 6) + ".")
	}
	height := (p.free.Height() - axisHeight) / float64(len(shown))
	var plots []plot
	for i, c := range shown {
		x, y := axis{high: float64(steps), whole: true, bare: true}, spanning(c.Name, c.values).padded(0.08)
		room := box{Left: p.free.Left, Right: p.free.Right, Top: p.free.Top + float64(i)*height, Bottom: p.free.Top + float64(i+1)*height - 6}
		if i == len(shown)-1 {
			x.name, x.bare, room.Bottom = "step", false, p.free.Bottom
		}
		if c.Kind == plan.Category {
			y = elementAxis(c.Name, c.Elements)
		}
		y.gutter = 40
		plots = append(plots, p.plot(room, x, y))
	}
	for i, c := range shown {
		g, last := plots[i], c.values[steps-1]
		for _, input := range inputs { // one that the curve ends near is its set point, most likely
			if x := s.Frame()[input.Value]; input.Kind == plan.Number && c.Kind == plan.Number && math.Abs(x-last) < (g.y.high-g.y.low)/15 {
				g.Line(style{Stroke: p.faint, Width: 1.5, Tip: s.Describe(input)}, g.at(0, x), g.at(float64(steps), x))
			}
		}
		g.Lines(style{Stroke: p.hue(i), Width: 2, Tip: lang.Quote(c.Name)}, g.trace(c.outline())...)
		if end := g.at(float64(steps), last); finite(last) && c.Kind == plan.Number {
			g.dot(end, p.hue(i), c.Name)
			g.caption(p.plain, end.Plus(-24, 0), 6, point{X: end.X - 24, Y: end.Y + end.Y - g.Centre().Y}, rounded(last, 4))
		}
	}
	return p, nil
}
