package prove

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// A weight is a place, and the bounds of what stands there.
type weight struct{ at, lo, hi float64 }

// weights is an evaluator's scratch space.
type weights struct {
	list, sums []weight
	envelope
}

// greatestMean is the highest average that weights in rising order allow. As Karnik and Mendel
// showed, that has the lower bounds up to some place, and the upper ones from there on.
func (w *weights) greatestMean(list []weight) float64 {
	w.sums = w.sums[:0]
	var moment, total float64
	for _, item := range list {
		w.sums = append(w.sums, weight{at: moment, lo: total})
		moment, total = moment+item.at*item.lo, total+item.lo
	}
	best := math.Inf(-1)
	moment, total = 0, 0
	for i, item := range slices.Backward(list) {
		moment, total = moment+item.at*item.hi, total+item.hi
		switch below := w.sums[i]; {
		case item.hi == 0:
		case total+below.lo < 1e-290: // too few digits
			best = max(best, item.at)
		case (moment+below.at)/(total+below.lo) > best:
			best = (moment + below.at) / (total + below.lo)
		}
	}
	return best
}

// A mean is a weighted average or sum. Its arguments are pairs of a weight and a number.
type mean struct {
	sum   bool
	least float64 // of the weights together, for there to be a value
}

// A tally describes the pairs whose weight may be above 0.
type tally struct {
	count, last    int
	total, numbers span
	dims           dimSet
}

func (e *evaluator) tally(args []Node) tally {
	t := tally{numbers: interval.Empty}
	for i := 0; i < len(args); i += 2 {
		if w, z := &e.values[args[i]], &e.values[args[i+1]]; w.Hi > 0 || w.NaN {
			t.count, t.last, t.total, t.numbers, t.dims = t.count+1, i, t.total.Add(w.span).OrNaN(w.NaN || t.total.NaN), t.numbers.Hull(z.span), t.dims|w.dims|z.dims
		}
	}
	return t
}

// isSafe reports that no sum can overflow.
func (t tally) isSafe() bool {
	return t.total.IsFinite() && t.total.Lo >= 0 && !t.numbers.NaN && t.numbers.Size()*max(1, t.total.Hi) < 1e305
}

func (m mean) rounding(t tally) float64 {
	steps := float64(2*t.count + 4)
	if m.sum {
		return steps * (0x1p-52*t.numbers.Size()*t.total.Hi + math.SmallestNonzeroFloat64)
	}
	return steps * (0x1p-52*t.numbers.Size() + math.SmallestNonzeroFloat64/max(t.total.Lo, m.least)/4)
}

func (m mean) bound(e *evaluator, args []Node) bounded {
	t := e.tally(args)
	switch {
	case t.count == 0:
		return bounded{span: interval.Absent}
	case t.count == 1 && t.total == interval.One && !t.numbers.NaN:
		return e.copyOf(args[t.last+1])
	case !t.isSafe():
		return bounded{span: interval.Anything, dims: t.dims}
	}
	highest := func(sign float64) (sum float64) {
		list := e.weights.list[:0]
		for i := 0; i < len(args); i += 2 {
			if w := &e.values[args[i]]; w.Hi > 0 {
				z := e.values[args[i+1]].Scale(sign)
				list, sum = append(list, weight{z.Hi, w.Lo, w.Hi}), sum+z.Times(w.span).Hi
			}
		}
		if e.weights.list = list; m.sum {
			return sum
		}
		if t.total.IsPoint() && t.total.Lo > 1e-290 { // the weights leave no choice
			return sum / t.total.Lo
		}
		slices.SortFunc(list, func(a, b weight) int { return cmp.Compare(a.at, b.at) })
		return e.weights.greatestMean(list)
	}
	result := interval.Between(-highest(-1), highest(1)).Pad(2 * m.rounding(t))
	if t.numbers.Lo >= 0 {
		result.Lo = max(0, result.Lo)
	}
	return bounded{span: result.OrNaN(t.total.Lo < m.least*(1+1e-6) || t.total.Lo == 0), dims: t.dims}
}

func (m mean) slope(e *evaluator, n Node, args []Node) span {
	t, slope, y := e.tally(args), interval.Zero, e.values[n].span
	inverse := interval.One.Over(t.total)
	for i := 0; i < len(args); i += 2 {
		w, z, dw, dz := e.values[args[i]].span, e.values[args[i+1]].span, e.d(args[i]), e.d(args[i+1])
		switch {
		case w.Hi <= 0:
		case m.sum:
			slope = slope.Add(z.Times(dw)).Add(w.Times(dz))
		case t.count == 1:
			slope = dz
		default:
			if !dw.IsZero() { // a number's distance from the mean is at most that from the furthest other
				slope = slope.Add(z.Sub(y).Meet(z.Sub(t.numbers)).Times(dw).Times(inverse))
			}
			if !dz.IsZero() {
				slope = slope.Add(w.Times(inverse).Meet(interval.Unit).Times(dz))
			}
		}
	}
	return e.erring(slope, allErrors, m.rounding(t))
}

// among lies between the numbers that have a weight, or between those that have the most.
type among struct{ reduce fuzzy.Reduction }

func (a among) bound(e *evaluator, args []Node) bounded {
	t, top, result := e.tally(args), 0.0, interval.Empty
	if t.count == 0 {
		return bounded{span: interval.Absent}
	} else if !t.isSafe() {
		return bounded{span: interval.Anything, dims: t.dims}
	}
	for i := 0; a.reduce > fuzzy.Bisector && i < len(args); i += 2 {
		top = max(top, e.values[args[i]].Lo*(1-value.Tie))
	}
	for i := 0; i < len(args); i += 2 {
		if w := e.values[args[i]]; w.Hi > 0 && w.Hi >= top {
			result = result.Hull(e.values[args[i+1]].span)
		}
	}
	return bounded{span: result.Pad(2 * mean{least: math.SmallestNonzeroFloat64}.rounding(t)).OrNaN(t.total.Lo == 0), dims: t.dims}
}

func (among) slope(*evaluator, Node, []Node) span { return interval.Whole }
