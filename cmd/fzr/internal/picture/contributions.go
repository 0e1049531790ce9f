package picture

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var contributionsView = view{
	name: "contributions", about: "what each input adds for the record", draw: drawContributions, table: tabulateContributions,
	ofVariable: effectsView.ofVariable, needsRecord: true,
}

// A contribution is an effect's value for the record.
type contribution struct {
	inputs string // with their values
	adds   float64
}

// contributions come with the largest first, and those without a value before it.
func (s scene) contributions() []contribution {
	list := mapped(effectsOf(s.net, s.variable), func(e effect) contribution {
		inputs := joined(", ", mapped(e.reads, func(v *plan.Variable) string { return briefly(s.Machine, v) })...)
		return contribution{cmp.Or(inputs, e.Name), s.Cells(e.Variable)[0]}
	})
	size := func(c contribution) float64 { return finiteOr(math.Abs(c.adds), math.Inf(1)) }
	slices.SortStableFunc(list, func(a, b contribution) int { return cmp.Compare(size(b), size(a)) })
	return list
}

func signed(x float64) string { return only(x > 0, "+") + rounded(x, 3) }

func drawContributions(s scene) (*page, error) {
	const most, roomForNumber = 20, 56
	list, baseline := s.contributions(), ""
	if number, ok := lang.Operands(s.variable.Syntax.Value, "+")[0].(*lang.Number); ok {
		baseline = ", from a baseline of " + rounded(number.Value, 6)
	}
	p := newPage(s.Options, float64(130+rowHeight*min(len(list), most)), "Contributions to "+s.variable.Name, s.described(s.variable)+baseline)
	shown := list[:min(len(list), most, p.rowsThatFit(20))]
	p.note(only(len(shown) < len(list), "Left out: the smallest "+whole(len(list)-len(shown))+"."))
	names := min(p.free.Width()*0.45, longest(p.plain, mapped(shown, func(c contribution) string { return lang.Printable(c.inputs) })))
	left, x := p.free.Left+names+roomForNumber+8, spanning("", mapped(shown, func(c contribution) float64 { return c.adds }), []float64{0})
	across := func(adds float64) float64 { return left + (p.free.Right-left)*x.share(adds) }
	top := p.free.Top
	p.free.Top += float64(rowHeight * len(shown))
	p.Line(style{Stroke: p.faint}, canvas.Pt(across(0), top), canvas.Pt(across(0), p.free.Top))
	for i, c := range shown {
		y, words := top+(float64(i)+0.5)*rowHeight, "no value"
		if finite(c.adds) {
			words = signed(c.adds)
			p.Rect(style{Fill: p.leaning(c.adds), Tip: c.inputs}, box{Left: across(min(0, c.adds)), Top: y - 6, Right: across(max(0, c.adds)), Bottom: y + 6})
		}
		p.write(p.plain, p.plain.Fit(lang.Printable(c.inputs), names), canvas.Pt(p.free.Left, y), canvas.Start)
		p.write(p.small, p.small.Fit(words, roomForNumber-4), canvas.Pt(left-8, y), canvas.End)
	}
	return p.trimmed(s.Options), nil
}

// leaning is the colour of what speaks for something, or against it.
func (t *theme) leaning(by float64) colour {
	if by < 0 {
		return t.hue(1)
	}
	return t.hue(0)
}

func tabulateContributions(s scene) (*Table, error) {
	return tableOf(mapped(s.contributions(), func(c contribution) []any { return []any{c.inputs, value(c.adds)} }), "of", "adds"), nil
}
