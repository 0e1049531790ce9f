package prove

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// fold joins degrees by a norm, from the left. Of none it gives 0.
func (g *Graph) fold(norm op.Op, args ...Node) Node {
	switch {
	case len(args) == 0:
		return g.Const(0)
	case len(args) == 1:
		return args[0]
	case norm == op.Min:
		return g.add(least{}, args...)
	case norm == op.Max:
		return g.add(greatest{}, args...)
	}
	result := args[0]
	for _, arg := range args[1:] {
		result = g.add(call(norm), result, arg)
	}
	return result
}

// least and greatest are min and max of any number of degrees.
type (
	least    struct{}
	greatest struct{}
)

func isDegree(x *bounded) bool { return x.Lo >= 0 && !x.NaN }

// oneOf bounds min and max of what are no degrees, which the kernel may order in any way.
func (e *evaluator) oneOf(args []Node) bounded {
	result := bounded{span: interval.Empty, dims: e.dimsOf(args)}
	for _, arg := range args {
		result.span = result.Hull(e.values[arg].span)
	}
	return result
}

func (least) bound(e *evaluator, args []Node) bounded {
	lo, hi, best := math.Inf(1), math.Inf(1), args[0]
	for _, arg := range args {
		x := &e.values[arg]
		if !isDegree(x) {
			return e.oneOf(args)
		}
		if x.Lo < lo {
			lo = x.Lo
		}
		if x.Hi < hi {
			hi, best = x.Hi, arg
		}
	}
	if lo == hi {
		return bounded{span: interval.Of(lo, hi)}
	}
	result, alone := bounded{span: interval.Of(lo, hi)}, true
	for _, arg := range args {
		if x := &e.values[arg]; x.Lo < hi || arg == best {
			result.dims, alone = result.dims|x.dims, alone && e.origin(arg) == e.origin(best)
		}
	}
	if alone {
		return e.copyOf(best)
	}
	return result
}

func (greatest) bound(e *evaluator, args []Node) bounded {
	lo, hi, best := -1.0, 0.0, args[0]
	for _, arg := range args {
		x := &e.values[arg]
		if !isDegree(x) {
			return e.oneOf(args)
		}
		if x.Hi > hi {
			hi = x.Hi
		}
		if x.Lo > lo {
			lo, best = x.Lo, arg
		}
	}
	if lo == hi {
		return bounded{span: interval.Of(lo, hi)}
	}
	result, first, alone := bounded{span: interval.Of(lo, hi)}, Node(-1), true
	for _, arg := range args {
		if x := &e.values[arg]; x.Hi > lo || arg == best && lo > 0 {
			if first < 0 {
				first = arg
			}
			result.dims, alone = result.dims|x.dims, alone && e.origin(arg) == e.origin(first)
		}
	}
	if alone {
		return e.copyOf(first)
	}
	return result
}

func (least) slope(e *evaluator, n Node, args []Node) span {
	slope, result := interval.Empty, &e.values[n]
	for _, arg := range args {
		if x := &e.values[arg]; x.Lo < result.Hi || x.Hi <= result.Hi || result.Lo < 0 {
			slope = slope.Hull(e.d(arg))
		}
	}
	return slope
}

func (greatest) slope(e *evaluator, n Node, args []Node) span {
	slope, result := interval.Empty, &e.values[n]
	for _, arg := range args {
		if x := &e.values[arg]; x.Hi > result.Lo || x.Lo >= result.Lo && x.Lo > 0 || result.Lo < 0 {
			slope = slope.Hull(e.d(arg))
		}
	}
	return slope
}

// atMost reports that one degree nowhere exceeds another. It looks into min and max, since
// two degrees that share a condition can tie throughout a box, and no bounds would tell.
func (e *evaluator) atMost(a, b Node, depth int) bool {
	a, b = e.origin(a), e.origin(b)
	x, y := &e.values[a], &e.values[b]
	switch {
	case !isDegree(x) || !isDegree(y):
		return false
	case a == b || x.Hi <= y.Lo:
		return true
	case depth == 0 || x.Lo > y.Lo || x.Hi > y.Hi:
		return false
	}
	left, right := &e.nodes[a], &e.nodes[b]
	above := func(arg Node) bool { return e.atMost(a, arg, depth-1) }
	below := func(arg Node) bool { return e.atMost(arg, b, depth-1) }
	switch {
	case left.form == greatest{}:
		return !slices.ContainsFunc(left.args, func(arg Node) bool { return !below(arg) })
	case right.form == least{}:
		return !slices.ContainsFunc(right.args, func(arg Node) bool { return !above(arg) })
	}
	return right.form == greatest{} && slices.ContainsFunc(right.args, above) || left.form == least{} && slices.ContainsFunc(left.args, below)
}

// strongest is the index of the highest degree, and wins says whether that is a given one.
type (
	strongest struct{}
	wins      float64
)

// candidates returns a test for the indices that fuzzy.Strongest may return. It takes time for each
// earlier degree, so its callers ask no more than they must.
func (e *evaluator) candidates(args []Node) (mayWin func(index int) bool, dims dimSet, mayBeNone bool) {
	top := 0.0
	for _, arg := range args {
		if x := &e.values[arg]; !x.NaN {
			top = max(top, x.Lo)
		}
	}
	contends := func(arg Node) bool { return e.values[arg].Hi > 0 && e.values[arg].Hi*(1+value.Tie) >= top }
	for _, arg := range args {
		if contends(arg) {
			dims |= e.values[arg].dims
		}
	}
	return func(i int) bool {
		return contends(args[i]) && !slices.ContainsFunc(args[:i], func(earlier Node) bool { return e.atMost(args[i], earlier, 6) })
	}, dims, top == 0
}

func (strongest) bound(e *evaluator, args []Node) bounded {
	mayWin, dims, none := e.candidates(args)
	first, last := 0, len(args)-1
	for first <= last && !mayWin(first) {
		first++
	}
	for first < last && !mayWin(last) {
		last--
	}
	result := interval.Empty
	if first <= last {
		result = interval.Of(float64(first), float64(last))
	}
	return bounded{span: result.OrNaN(none), dims: dims}
}

func (w wins) bound(e *evaluator, args []Node) bounded {
	mayWin, dims, none := e.candidates(args)
	var mayFail, mayHold bool
	for i := range args {
		if float64(i) == float64(w) {
			mayHold = mayWin(i)
		} else {
			mayFail = mayFail || mayWin(i)
		}
	}
	return bounded{span: interval.Truth(mayFail, mayHold).OrNaN(none), dims: dims}
}

func (strongest) slope(*evaluator, Node, []Node) span { return interval.Whole }
func (wins) slope(*evaluator, Node, []Node) span      { return interval.Whole }

// A join is a plan.Join. Its arguments are the two conditions, and their norm.
type join struct {
	or     bool
	enough float64 // for a known side to decide an `or`
	norm   op.Op
}

func (j join) bound(e *evaluator, args []Node) bounded {
	x, y, _ := e.three(args)
	if !x.NaN && !y.NaN {
		return e.copyOf(args[2])
	}
	result := interval.Empty.OrNaN(x.NaN && y.NaN)
	if x.HasNumbers() && y.HasNumbers() {
		result = result.Hull(j.norm.Bound(x.Numbers(), y.Numbers(), interval.One))
	}
	deciding := interval.Zero
	if j.or {
		deciding = interval.Of(j.enough, math.Inf(1))
	}
	for _, sides := range [...][2]span{{x, y}, {y, x}} {
		if known := sides[0].Numbers(); sides[1].NaN {
			result = result.Hull(known.Meet(deciding)).OrNaN(!known.In(deciding))
		}
	}
	return bounded{span: result, dims: e.dimsOf(args)}
}

func (join) slope(*evaluator, Node, []Node) span { return interval.Whole }

// kept is the firing that an activation leaves to one of its rules, whose firings are the arguments.
type kept struct {
	row int
	by  fuzzy.Activation // InOrder or ByDegree
}

func (k kept) bound(e *evaluator, args []Node) bounded {
	own := e.values[args[k.row]].span
	if own.Hi <= 0 {
		return bounded{}
	}
	inOrder, isInOrder := k.by.(fuzzy.InOrder)
	byDegree, _ := k.by.(fuzzy.ByDegree)
	count, floor := inOrder.Count+byDegree.Count, max(inOrder.AtLeast, math.SmallestNonzeroFloat64)
	surely, perhaps, dims := 0, 0, e.values[args[k.row]].dims // ahead of it
	for row, arg := range args {
		other := e.values[arg].span
		sure, may := other.Lo >= floor && !other.NaN, other.Hi >= floor && row != k.row
		high, low := other, own
		if byDegree.Lowest {
			high, low = own, other
		}
		if isInOrder {
			may = may && row < k.row != inOrder.Last
		} else {
			sure, may = sure && high.Lo > low.Hi || sure && row < k.row && high.Lo == low.Hi, may && (high.Hi > low.Lo || row < k.row && high.Hi == low.Lo)
		}
		if may {
			perhaps++
		}
		if may && sure {
			surely++
		} else if may {
			dims |= e.values[arg].dims
		}
	}
	switch {
	case surely >= count || own.Hi < floor:
		return bounded{}
	case perhaps < count && own.Lo >= inOrder.AtLeast && !own.NaN:
		return e.copyOf(args[k.row])
	}
	return bounded{span: interval.Of(0, own.Hi), dims: dims}
}

func (kept) slope(*evaluator, Node, []Node) span { return interval.Whole }

// A share is a firing over the sum of itself and the rest, or 0 if it is 0.
type share struct{}

func (share) bound(e *evaluator, args []Node) bounded {
	own, rest, _ := e.three(args)
	result := interval.Unit
	if own.Hi <= 0 {
		return bounded{}
	} else if own.IsFinite() && rest.IsFinite() && rest.Lo >= 0 {
		if result.Hi = own.Hi / (own.Hi + rest.Lo); own.Lo > 0 {
			result.Lo = own.Lo / (own.Lo + rest.Hi)
		}
	}
	return bounded{span: result.Outward().Meet(interval.Unit), dims: e.dimsOf(args)}
}

func (share) slope(e *evaluator, n Node, args []Node) span {
	own, rest, _ := e.three(args)
	part := e.values[n].span
	slope := e.d(args[0]).Times(interval.One.Sub(part)).Sub(e.d(args[1]).Times(part)).Over(own.Add(rest))
	return e.erring(slope, allErrors, interval.Rough)
}
