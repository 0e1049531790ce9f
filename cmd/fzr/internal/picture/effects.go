package picture

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var (
	effectsView = view{
		name: "effects", about: "what each input adds to the sum", draw: drawEffects, table: tabulateEffects,
		ofVariable: func(n *net, v *plan.Variable) bool { return effectsOf(n, v) != nil },
	}
	importanceView = view{
		name: "importance", about: "how much each effect matters", draw: drawImportance, table: tabulateImportance,
		ofVariable: effectsView.ofVariable,
	}
)

// An effect is one term of a sum, as fzr induce writes them.
type effect struct {
	*plan.Variable
	reads      []*plan.Variable
	importance float64 // in percent, from its comment; NaN if it has none
}

// effectsOf returns nil unless a variable is a sum in which some term's comment gives its importance.
func effectsOf(n *net, v *plan.Variable) (effects []effect) {
	if v.Kind != plan.Number || v.Syntax.Value == nil {
		return nil
	}
	for _, operand := range lang.Operands(v.Syntax.Value, "+") {
		name, ok := operand.(*lang.Name)
		if !ok || n.model.Named[name.Text] == nil {
			continue
		}
		e := effect{Variable: n.model.Named[name.Text], importance: math.NaN()}
		_, _ = fmt.Sscanf(e.Syntax.Trailing, "// importance %f", &e.importance) // it stays NaN
		places := n.ofVariable[e.Variable].sources
		for _, rule := range n.ofVariable[e.Variable].writers {
			places = slices.Concat(places, rule.reads)
		}
		for _, p := range places {
			if p.variable != nil && !slices.Contains(e.reads, p.variable) {
				e.reads = append(e.reads, p.variable)
			}
		}
		effects = append(effects, e)
	}
	if !slices.ContainsFunc(effects, func(e effect) bool { return finite(e.importance) }) {
		return nil
	}
	return effects
}

func (e effect) inputs() string { return strings.Join(mapped(e.reads, nameOf), " with ") }

// places lists the values of its one input at which an effect turns. It is nil for a table.
func (e effect) places() (xs []float64) {
	if len(e.reads) != 1 {
		return nil
	}
	input := e.reads[0]
	for i := range input.Elements {
		xs = append(xs, float64(i))
	}
	if call, ok := e.Syntax.Value.(*lang.Call); ok && call.Func.Text == "curve" {
		for _, arg := range call.Args {
			if point, ok := arg.(*lang.List); ok {
				if x, ok := point.Items[0].(*lang.Number); ok {
					xs = append(xs, x.Value)
				}
			}
		}
	}
	xs = filtered(append(xs, input.Low, input.High), finite)
	slices.Sort(xs)
	return slices.Compact(xs)
}

// A curve is an effect of one input, with its values.
type effectCurve struct {
	effect
	xs, ys []float64
}

func (s scene) effectCurves() (curves []effectCurve, tables []string, err error) {
	base, _, err := s.base()
	if err != nil {
		return nil, nil, err
	}
	for _, e := range effectsOf(s.net, s.variable) {
		xs := e.places()
		if xs == nil {
			tables = append(tables, e.Name)
			continue
		}
		sweep := base.Sweep(e.reads, e.Value)
		curves = append(curves, effectCurve{e, xs, mapped(xs, func(x float64) float64 { return reading(sweep, e.Value, x) })})
	}
	return curves, tables, nil
}

func drawEffects(s scene) (*page, error) {
	const panelWidth, panelHeight, most = 220, 160, 24
	curves, leftOut, err := s.effectCurves()
	if err != nil {
		return nil, err
	}
	for _, c := range curves[min(most, len(curves)):] {
		leftOut = append(leftOut, c.Name)
	}
	curves = curves[:min(most, len(curves))]
	columns := max(1, min(int(s.width()/panelWidth), len(curves)))
	rows := max(1, (len(curves)+columns-1)/columns)
	p := newPage(s.Options, float64(120+rows*panelHeight), "Effects on "+s.variable.Name, s.described(s.variable))
	p.note(only(leftOut != nil, "Not drawn: "+listed(leftOut, 4)+". The map view draws a table of two numbers."))
	y := spanning("", append(mapped(curves, func(c effectCurve) []float64 { return c.ys }), []float64{0})...).padded(0.06)
	width, height := p.free.Width()/float64(columns), p.free.Height()/float64(rows)
	for i, c := range curves {
		left, top, input := p.free.Left+float64(i%columns)*width, p.free.Top+float64(i/columns)*height, c.reads[0]
		x := spanning(input.Name, c.xs)
		if input.Elements != nil {
			x = elementAxis(input.Name, input.Elements)
		}
		g := p.plot(box{Left: left, Top: top, Right: left + width - 6, Bottom: top + height - 6}, x, y)
		g.Line(style{Stroke: p.faint}, g.at(x.low, 0), g.at(x.high, 0))
		if input.Elements == nil {
			g.Lines(style{Stroke: p.hue(0), Width: 2, Tip: c.Name}, g.trace(c.xs, c.ys)...)
		}
		for k, element := range input.Elements {
			from, to := g.at(c.xs[k]-0.35, max(0, finiteOr(c.ys[k], 0))), g.at(c.xs[k]+0.35, min(0, finiteOr(c.ys[k], 0)))
			g.Rect(style{Fill: p.hue(0), Tip: element}, box{Left: from.X, Top: from.Y, Right: to.X, Bottom: to.Y})
		}
		if at, value := s.Cells(input)[0], s.Cells(c.Variable)[0]; s.Record && finite(at) && finite(value) {
			g.target(g.at(at, value), s.Describe(c.Variable))
		}
	}
	return p, nil
}

func tabulateEffects(s scene) (*Table, error) {
	curves, tables, err := s.effectCurves()
	var rows [][]any
	for _, c := range curves {
		for i, x := range c.xs {
			at := any(x)
			if elements := c.reads[0].Elements; elements != nil {
				at = elements[i]
			}
			rows = append(rows, []any{c.inputs(), at, value(c.ys[i])})
		}
	}
	table := tableOf(rows, "input", "at", "effect")
	table.Note = only(tables != nil, "the tables are left out: "+listed(tables, 4))
	return table, err
}

func drawImportance(s scene) (*page, error) {
	const rowHeight = 20
	effects := filtered(effectsOf(s.net, s.variable), func(e effect) bool { return finite(e.importance) })
	p := newPage(s.Options, side(90+rowHeight*len(effects)), "Importance for "+s.variable.Name, "Each effect's share of their mean sizes, on the rows that the model was induced from")
	fitting := max(1, min(len(effects), int(p.free.Height()/rowHeight)))
	p.note(only(fitting < len(effects), "The last "+whole(len(effects)-fitting)+" are left out."))
	room, greatest := p.free.Width()*0.4, max(1e-9, slices.Max(mapped(effects, func(e effect) float64 { return e.importance })))
	for i, e := range effects[:fitting] {
		at := canvas.Pt(p.free.Left+room, p.free.Top+(float64(i)+0.5)*min(2*rowHeight, p.free.Height()/float64(fitting)))
		length := (p.free.Width() - room - 50) * max(0, e.importance) / greatest
		p.write(p.plain, p.plain.Fit(lang.Printable(e.inputs()), room-8), at.Plus(-8, 0), canvas.End)
		p.Rect(style{Fill: p.hue(0), Tip: e.Name}, canvas.Around(at.Plus(length/2, 0), length, 12))
		p.write(p.small, rounded(e.importance, 2)+"%", at.Plus(length+6, 0), canvas.Start)
	}
	return p, nil
}

func tabulateImportance(s scene) (*Table, error) {
	return tableOf(mapped(effectsOf(s.net, s.variable), func(e effect) []any {
		return []any{e.Name, e.inputs(), value(e.importance), s.ofRecord(s.Cells(e.Variable)[0])}
	}), "effect", "of", "importance", "adds"), nil
}
