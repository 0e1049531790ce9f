package prove

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// inferred is fuzzy.RuleBase.Infer as nodes.
type inferred struct {
	*Frame
	step             *plan.Infer
	base             *fuzzy.RuleBase
	overrides, rules []firing
	firings          map[int32]Node // by row
}

type firing struct {
	row, option int32
	degree      Node
}

func (f *Frame) infer(step *plan.Infer) *inferred {
	in := f.infers[step]
	if in == nil {
		in = &inferred{Frame: f, step: step, base: step.RuleBase, firings: map[int32]Node{}}
		for i := range in.base.Overrides {
			in.overrides = append(in.overrides, in.fire(&in.base.Overrides[i])...)
		}
		for i := range in.base.Rules {
			in.rules = append(in.rules, in.fire(&in.base.Rules[i])...)
		}
		f.infers[step] = in
	}
	return in
}

// Firing returns the node of a row's degree, before any override silences it.
func (f *Frame) Firing(step *plan.Infer, row int) Node { return f.infer(step).firings[int32(row)] }

func (in *inferred) fire(table *fuzzy.Rules) (list []firing) {
	g := in.Graph
	positive := func(n Node, needed bool) Node {
		if needed && in.Model.Unbounded {
			return g.Apply(op.Greatest, n, g.Const(0))
		}
		return n
	}
	var degrees []Node
	for row := range slices.Chunk(table.Rows, table.Width) {
		var factors []Node
		for _, slot := range row[1:] {
			factor := in.Slot(plan.Slot(slot))
			if g.nodes[factor].free { // a condition always has a degree, though a free value's range may not show that
				factor = g.Apply(op.Otherwise, factor, g.Const(0))
			}
			factors = append(factors, positive(factor, table.Grid != nil))
		}
		degree := g.fold(op.Norm(table.And), factors...)
		if table.Weights != nil && table.Weights[len(degrees)] != 1 {
			degree = g.Apply(op.Multiply, degree, g.Const(table.Weights[len(degrees)]))
		}
		degrees = append(degrees, positive(degree, true))
	}
	for i, degree := range g.activate(table.Select, degrees) {
		if table.Hedges != nil && table.Hedges[i] != nil {
			degree = g.Apply(op.IfFired, degree, in.member(table.Hedges[i], degree))
		}
		row := table.FirstRow + int32(i)
		if in.firings[row] = degree; table.Rows[i*table.Width] >= 0 {
			list = append(list, firing{row, table.Rows[i*table.Width], degree})
		}
	}
	return list
}

func (g *Graph) activate(by fuzzy.Activation, degrees []Node) []Node {
	left, zero := slices.Clone(degrees), g.Const(0)
	for i, degree := range degrees {
		switch by := by.(type) {
		case nil:
		case fuzzy.InOrder, fuzzy.ByDegree:
			left[i] = g.add(kept{i, by}, degrees...)
		case fuzzy.Threshold:
			level, only := g.Const(by.Level), map[bool]Node{true: degree, false: zero}
			left[i] = g.When(g.Apply(op.Less, degree, level), only[by.Below], g.When(g.Apply(op.Greater, degree, level), only[by.Above], only[by.At]))
		case fuzzy.Proportional:
			later := slices.Clone(degrees[i+1:])
			slices.Reverse(later) // so that the rows share their sums
			left[i] = g.add(share{}, degree, g.Apply(op.Add, g.fold(op.Add, degrees[:i]...), g.fold(op.Add, later...)))
		default:
			left[i] = g.free("an activation", interval.Up, false)
		}
	}
	return left
}

// slot returns the node of one of the slots that the step fills.
func (in *inferred) slot(slot plan.Slot) Node {
	g, at := in.Graph, int32(slot)
	switch composition, _ := in.base.Defuzzifier.(*fuzzy.Composition); {
	case at == in.base.Value:
		return in.decide(in.value, func(f firing) Node {
			return g.Apply(op.Otherwise, in.number(f), g.Const(math.Inf(1)))
		})
	case at == in.base.ByTerms:
		return in.decide(func(list []firing) Node { return g.Apply(op.Not, g.Apply(op.Missing, in.value(list))) }, func(firing) Node { return g.Const(0) })
	case in.base.Degrees <= at && at < in.base.Degrees+in.base.Graded:
		return in.decide(func(list []firing) Node { return in.levels(list)[at-in.base.Degrees] }, nil)
	case composition != nil:
		return in.decide(func(list []firing) Node { return in.elements(composition, list)[at-composition.Elements] }, nil)
	}
	return g.free(in.base.Name, interval.Anything, false)
}

func (in *inferred) fires(list []firing) Node {
	var degrees []Node
	for _, f := range list {
		degrees = append(degrees, f.degree)
	}
	return in.Graph.Apply(op.Greater, in.Graph.fold(op.Max, degrees...), in.Graph.Const(0))
}

// decide takes a result from the overrides if one fires, and otherwise from the other rules.
// The first override that fires may spell its number out.
func (in *inferred) decide(byTerms func([]firing) Node, direct func(firing) Node) Node {
	g, result := in.Graph, byTerms(in.rules)
	if in.overrides == nil {
		return result
	}
	overridden := byTerms(in.overrides)
	if direct == nil || !slices.ContainsFunc(in.overrides, func(f firing) bool { return in.base.Options[f.option].Direct }) {
		return g.When(in.fires(in.overrides), overridden, result)
	}
	for _, f := range slices.Backward(in.overrides) {
		own := overridden
		if in.base.Options[f.option].Direct {
			own = direct(f)
		}
		result = g.When(in.fires([]firing{f}), own, result)
	}
	return result
}

func (in *inferred) number(f firing) Node {
	return in.formula(in.base.Options[f.option].Number, f.degree)
}

func (in *inferred) formula(number fuzzy.Formula, degree Node) Node {
	e, _ := number.(plan.Expr)
	return in.expr(e, degree)
}

// aggregate joins some degrees by the variable's s-norm.
func (in *inferred) aggregate(degrees []Node) Node {
	joined := in.Graph.fold(op.Norm(in.base.Aggregate), degrees...)
	if in.base.Aggregate == fuzzy.ByMax || len(degrees) < 2 {
		return joined
	}
	return in.Graph.add(anyOrder{map[bool]float64{false: 1, true: math.Inf(1)}[in.base.Aggregate == fuzzy.BySum]}, joined)
}

// levels gives each graded option's aggregated firing.
func (in *inferred) levels(list []firing) (levels []Node) {
	byOption := make([][]Node, len(in.base.Options))
	for _, f := range list {
		byOption[f.option] = append(byOption[f.option], f.degree)
	}
	for _, degrees := range byOption[:in.base.Graded] {
		levels = append(levels, in.aggregate(degrees))
	}
	return levels
}

// byOption has one entry for each graded option.
func (in *inferred) byOption(list []firing) (merged []firing) {
	for option, level := range in.levels(list) {
		merged = append(merged, firing{option: int32(option), degree: level})
	}
	return merged
}

// merged lists what a set is made of: the options where max makes those enough, and otherwise the rules.
func (in *inferred) merged(list []firing) []firing {
	if in.base.Aggregate == fuzzy.ByMax {
		return in.byOption(list)
	}
	return slices.DeleteFunc(slices.Clone(list), func(f firing) bool { return f.option >= in.base.Graded })
}

func (in *inferred) elements(d *fuzzy.Composition, list []firing) (elements []Node) {
	g, list := in.Graph, in.merged(list)
	for i := range d.Sets[0] {
		var parts []Node
		for _, f := range list {
			parts = append(parts, g.Apply(op.Norm(in.base.Options[f.option].Imply), f.degree, g.Const(d.Sets[f.option][i])))
		}
		elements = append(elements, in.aggregate(parts))
	}
	return elements
}

// value defuzzifies some firings.
func (in *inferred) value(list []firing) Node {
	g := in.Graph
	pairs := func(list []firing) (args []Node) {
		for _, f := range list {
			args = append(args, f.degree, in.number(f))
		}
		return args
	}
	switch d := in.base.Defuzzifier.(type) {
	case fuzzy.Choice:
		return g.add(strongest{}, in.levels(list)...)
	case *fuzzy.Composition:
		return g.add(strongest{}, in.elements(d, list)...)
	case *fuzzy.Weighted:
		return g.add(mean{!d.Average, fuzzy.Underflow}, pairs(list)...)
	case fuzzy.Singletons:
		if d.Reduce == fuzzy.Centroid {
			return g.add(mean{false, math.SmallestNonzeroFloat64}, pairs(in.byOption(list))...)
		}
		return g.add(among{d.Reduce}, pairs(in.byOption(list))...)
	case fuzzy.IntervalAverage:
		args := pairs(list)
		for _, f := range list {
			if lower := in.base.Options[f.option].LowerNumber; lower != nil {
				args = append(args, f.degree, in.formula(lower, f.degree))
			}
		}
		return in.withLower(g.add(among{}, args...), list)
	case *fuzzy.IntervalCentroid:
		return in.withLower(in.centroid(in.merged(list), d.Upper.Reduce, true), list)
	case *fuzzy.Lines:
		return in.centroid(in.merged(list), d.Reduce, false)
	case *fuzzy.Summits:
		return in.centroid(in.merged(list), d.Reduce, false)
	case *fuzzy.Halves:
		return in.centroid(in.merged(list), fuzzy.Bisector, false)
	case *fuzzy.Profile:
		return in.centroid(in.merged(list), d.Reduce, false)
	case *fuzzy.Stack, *fuzzy.Bands, *fuzzy.Polygons, *fuzzy.Wedges, *fuzzy.Exposures, *fuzzy.Curves, *fuzzy.Skyline, *fuzzy.Nodes, *fuzzy.Overlay:
		return in.centroid(in.merged(list), fuzzy.Centroid, false)
	}
	return g.free(in.base.Name, interval.Anything, false)
}

// withLower adds what else decides a type-2 value, and its bound does not read: the lower firings and sets.
func (in *inferred) withLower(value Node, list []firing) Node {
	args, meaning := []Node{value}, ""
	for _, f := range list {
		option := in.base.Options[f.option]
		args, meaning = append(args, f.degree), meaning+fmt.Sprint(f.row, f.option, option.LowerNumber != nil, ";")
	}
	for _, table := range in.base.Lower {
		meaning += fmt.Sprint(table.FirstRow, table.Width, table.And, table.Weights, ";")
		for row := range slices.Chunk(table.Rows, table.Width) {
			for _, slot := range row[1:] {
				args = append(args, in.Slot(plan.Slot(slot)))
			}
		}
	}
	for _, set := range in.step.Sets {
		meaning += shapeKey(set.Lower)
	}
	return in.Graph.add(within{meaning}, args...)
}

// within is some number within the bound of its first argument, which the others decide.
// Nodes with equal arguments are one, so its meaning must tell apart all that may differ.
type within struct{ meaning string }

func (within) bound(e *evaluator, args []Node) bounded {
	return bounded{span: e.values[args[0]].span, dims: e.dimsOf(args)}
}

func (within) slope(*evaluator, Node, []Node) span { return interval.Whole }

// refusals lists the nodes of a result that is not finite, of overrides that disagree, and of crisp rules that do.
func (in *inferred) refusals() []Node {
	g := in.Graph
	list := []Node{g.outside(in.slot(plan.Slot(in.base.Value)), interval.Finite)}
	if len(in.overrides) > 1 {
		list = append(list, in.disagree(in.overrides, func(degree Node) Node { return g.Apply(op.Greater, degree, g.Const(0)) }))
	}
	if in.base.Crisp == nil {
		return list
	}
	full := func(degree Node) Node { return g.Apply(op.AtLeast, degree, g.Const(1)) }
	crisp := func(list []firing) Node {
		return in.disagree(slices.DeleteFunc(slices.Clone(list), func(f firing) bool { return in.base.Crisp[f.row] == "" }), full)
	}
	return append(list, in.decide(crisp, nil))
}

// disagree is 1 wherever two rules that count conclude different things, and perhaps elsewhere.
func (in *inferred) disagree(list []firing, counts func(degree Node) Node) Node {
	type conclusion struct {
		meaning int32
		number  Node
	}
	g := in.Graph
	var distinct []conclusion
	rules := map[conclusion][]Node{}
	for _, f := range list {
		c := conclusion{in.base.Options[f.option].Meaning, -1}
		if in.base.Options[f.option].Number != nil {
			c = conclusion{-1, in.number(f)}
		}
		if rules[c] == nil {
			distinct = append(distinct, c)
		}
		rules[c] = append(rules[c], counts(f.degree))
	}
	var held, clashes []Node
	for _, c := range distinct {
		held = append(held, g.fold(op.Max, rules[c]...))
	}
	const mostPairs = 24
	if len(distinct) > mostPairs {
		return g.Apply(op.Greater, g.fold(op.Add, held...), g.Const(1))
	}
	for i, a := range distinct {
		for j, b := range distinct[:i] {
			parts := []Node{held[i], held[j]}
			if a.number >= 0 && b.number >= 0 {
				parts = append(parts, g.Apply(op.Otherwise, g.Apply(op.Unequal, a.number, b.number), g.Const(1)))
			}
			clashes = append(clashes, g.fold(op.Min, parts...))
		}
	}
	return g.fold(op.Max, clashes...)
}
