package prove

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A centroid defuzzifies sets on a range, by whichever reduction. Its arguments are their levels.
//
// The range is cut into cells, on each of which each set has bounds. Those give a coarse bound
// of the result, and bounds on its slope with each level. The model's own defuzzifier then gives
// the value at one choice of levels, and the slopes say how far any other choice can be from it.
// So the bound closes in on the true value, and no geometry is done twice.
type centroid struct {
	base    *fuzzy.RuleBase
	reduce  fuzzy.Reduction
	typeTwo bool
	values  span    // the variable's range
	error   float64 // of the defuzzifier
	options []int32 // by argument

	edges []float64 // of the cells, measured from the origin
	sets  []outline // by option

	origin float64
	frame  []float64
	work   fuzzy.Work
	found  map[uint64]*finding // by a hash of the levels, which neighbouring boxes often share
}

// An outline is a set's bounds on the cells from first on.
type outline struct {
	first  int
	cells  []span
	height span
	imply  fuzzy.Norm
	convex bool // it is highest on one stretch, wherever it is clipped
}

// The error of a defuzzifier: of an exact one relative to the size of its range's ends, and of a fitted one to its width.
const exactError, fittedError = 2e-12, 2e-6

// faint is an area, relative to the range, below which the defuzzifiers run out of digits.
const faint = 1e-270

func (in *inferred) centroid(list []firing, reduce fuzzy.Reduction, typeTwo bool) Node {
	g, v := in.Graph, in.step.Variable
	c := &centroid{base: in.base, reduce: reduce, typeTwo: typeTwo, values: interval.Of(v.Low, v.High), origin: v.Low/2 + v.High/2}
	var levels []Node
	for _, f := range list {
		levels, c.options = append(levels, f.degree), append(c.options, f.option)
	}
	key := fmt.Sprintf("%T %v %v %v %v", in.base.Defuzzifier, reduce, in.base.Aggregate, c.values, c.options)
	for i, set := range in.step.Sets {
		key += fmt.Sprintln(shapeKey(set.Upper), set.Low, set.High, in.base.Options[i].Imply)
	}
	if g.centroids[key] == nil {
		c.error = exactError * c.values.Size()
		if isFitted(in.base.Defuzzifier) {
			c.error += fittedError * (v.High - v.Low)
		}
		c.frame, c.found = make([]float64, len(in.Model.Slots)), map[uint64]*finding{}
		c.trace(in.Prover, in.step.Sets)
		g.centroids[key] = c
	}
	return g.add(g.centroids[key], levels...)
}

func isFitted(d fuzzy.Defuzzifier) bool {
	switch d := d.(type) {
	case *fuzzy.Bands, *fuzzy.Polygons, *fuzzy.Wedges, *fuzzy.Lines:
		return false
	case *fuzzy.Summits:
		return slices.ContainsFunc(d.Terms, func(s fuzzy.Summit) bool { return s.Shape != nil })
	case *fuzzy.Stack:
		return slices.ContainsFunc(d.Polygons, func(p fuzzy.Polygon) bool { return p.Bands == nil })
	}
	return true
}

// trace cuts the range at the sets' corners, and then until no set changes much within a cell.
func (c *centroid) trace(p *Prover, sets []plan.ConcludedSet) {
	g, whole := NewGraph(), c.values
	z, frame := g.Dim("z", Input, whole, false), p.Lower(g)
	var degrees []Node
	for i, set := range sets {
		whole = whole.Hull(interval.Of(set.Low, set.High))
		g.mark(z.Node, mark{at: set.Low}, mark{at: set.High})
		degrees, c.sets = append(degrees, frame.member(set.Upper, z.Node)), append(c.sets, outline{imply: c.base.Options[i].Imply, convex: isConvex(set.Upper)})
	}
	e, box, width := g.evaluator(degrees...), g.Domain(), whole.Hi-whole.Lo
	degree := func(i int, cell span) span {
		if cell.Hi <= sets[i].Low || cell.Lo >= sets[i].High {
			return interval.Zero
		} else if y := e.values[degrees[i]].span; y.In(interval.Unit) {
			return interval.Of(max(0, y.Lo-1e-300), y.Hi)
		}
		return interval.Unit
	}
	var cut func(cell span)
	cut = func(cell span) {
		box[0] = interval.Of(after(cell.Lo), cell.Hi)
		e.run(box)
		change := 0.0
		for i := range sets {
			change = max(change, degree(i, cell).Hi-degree(i, cell).Lo)
		}
		size, middle := (cell.Hi-cell.Lo)/width, cell.Lo/2+cell.Hi/2
		if cell.Lo < middle && middle < cell.Hi && (size > 1.0/48 || change > 1.01/16 && size > 2e-4 && len(sets) <= 64) {
			cut(interval.Of(cell.Lo, middle))
			cut(interval.Of(middle, cell.Hi))
			return
		}
		for i := range sets {
			if y, set := degree(i, cell), &c.sets[i]; y.Hi > 0 {
				if set.cells == nil {
					set.first = len(c.edges) - 1
				}
				set.cells = append(append(set.cells, make([]span, len(c.edges)-1-set.first-len(set.cells))...), y)
				set.height = interval.Of(max(set.height.Lo, y.Lo), max(set.height.Hi, y.Hi))
			}
		}
		c.edges = append(c.edges, cell.Hi-c.origin)
	}
	c.edges = []float64{whole.Lo - c.origin}
	from := whole.Lo
	for _, m := range append(z.marks, mark{at: whole.Hi}) {
		if from < m.at && m.at <= whole.Hi {
			cut(interval.Of(from, m.at))
			from = m.at
		}
	}
}

// An envelope bounds the aggregated set on the cells from first to before end.
type envelope struct {
	first, end int
	cells      []envelopeCell
	growths    []growth // by argument
}

// A growth is how fast the aggregated set's moment and area rise with one level.
type growth struct{ moment, area span }

type envelopeCell struct {
	lo, hi       float64
	second       float64 // under max, the next highest upper bound
	lowest, tops int32   // the arguments that give lo and hi
}

func (v *envelope) clear(c *centroid) {
	v.cells = slices.Grow(v.cells[:0], len(c.edges))[:len(c.edges)-1]
	clear(v.cells[v.first:v.end])
}

// A finding is what a centroid can be for some bounds on its levels, and its slope with each.
type finding struct {
	span
	levels, rates []span
}

func (set *outline) implied(level, cell span) (lo, hi float64) {
	switch set.imply {
	case fuzzy.ByMin:
		return fuzzy.Min(level.Lo, cell.Lo), fuzzy.Min(level.Hi, cell.Hi)
	case fuzzy.ByProduct:
		return level.Lo * cell.Lo, level.Hi * cell.Hi
	}
	y := op.Norm(set.imply).Bound(level, cell, interval.One)
	return y.Lo, y.Hi
}

// live visits the arguments that may add something to the aggregated set.
func (c *centroid) live(e *evaluator, args []Node, visit func(i int, level span, set *outline)) {
	for i, arg := range args {
		if level, set := &e.values[arg], &c.sets[c.options[i]]; level.Hi > 0 && set.cells != nil {
			visit(i, interval.Of(math.Abs(level.Lo), level.Hi), set)
		}
	}
}

func (c *centroid) bound(e *evaluator, args []Node) bounded {
	dims, top, fixed, proper := e.dimsOf(args), 0.0, !c.typeTwo, true
	for i, arg := range args {
		level, imply := &e.values[arg], c.sets[c.options[i]].imply
		fixed, top = fixed && level.IsPoint(), max(top, level.Hi)
		proper = proper && isDegree(level) && (level.Hi <= 1 || level.Hi < 1e100 && imply <= fuzzy.ByProduct && c.base.Aggregate <= fuzzy.BySum)
	}
	switch {
	case !proper:
		return bounded{span: c.values.OrNaN(true), dims: dims}
	case top == 0:
		return bounded{span: interval.Absent}
	case fixed && c.base.Aggregate == fuzzy.ByMax:
		return bounded{span: interval.Point(c.at(e, args, middleOf))}
	case fixed && c.reduce == fuzzy.Centroid && top > faint: // the rules may come in another order
		return bounded{span: interval.Point(c.at(e, args, middleOf)).Pad(2 * c.error).Meet(c.values.OrNaN(true))}
	}
	return bounded{span: c.find(e, args).span, dims: dims}
}

// find remembers what it has worked out, up to some number of levels.
func (c *centroid) find(e *evaluator, args []Node) *finding {
	const mostLevels = 1 << 17
	var hash uint64
	for _, arg := range args {
		level := &e.values[arg]
		hash = bits.RotateLeft64((hash^math.Float64bits(level.Lo))*0x9e3779b97f4a7c15, 29)
		hash = bits.RotateLeft64((hash^math.Float64bits(level.Hi))*0x9e3779b97f4a7c15, 29)
	}
	f := c.found[hash]
	if f != nil && slices.EqualFunc(f.levels, args, func(level span, arg Node) bool { return level == e.values[arg].span }) {
		return f
	} else if len(c.found)*len(args) > mostLevels {
		clear(c.found)
	}
	room := make([]span, 2*len(args))
	f = &finding{levels: room[:len(args)], rates: room[len(args):]}
	for i, arg := range args {
		f.levels[i] = e.values[arg].span
	}
	f.span, c.found[hash] = c.enclose(e, args, f.rates), f
	return f
}

// enclose bounds the result, and leaves the slopes of a centroid that surely has a value.
func (c *centroid) enclose(e *evaluator, args []Node, rates []span) span {
	v, area := &e.weights.envelope, c.envelop(e, args)
	if v.first >= v.end {
		return interval.Absent
	}
	result, least := interval.Of(c.edges[v.first], c.edges[v.end]), faint*max(1, c.values.Hi-c.values.Lo)
	switch {
	case area.Hi < least:
		result = interval.Whole
	case c.typeTwo:
	case c.reduce > fuzzy.Bisector:
		result = c.maxima(e, args)
	default:
		if result = c.place(&e.weights); c.reduce == fuzzy.Centroid && area.Lo >= least {
			result = c.refine(e, args, result, area, rates)
		}
		if area.Lo < area.Hi/4 {
			result = result.Meet(c.byStrongest(e, args))
		}
	}
	if area.Lo < least {
		result = result.Pad(1e-6 * (c.values.Hi - c.values.Lo))
	}
	result = result.Add(interval.Point(c.origin)).Pad(c.error).Map(func(x float64) float64 { return min(max(x, c.values.Lo), c.values.Hi) })
	return result.OrNaN(area.Lo < least)
}

func middleOf(_ int, level span) float64 { return (level.Lo + level.Hi) / 2 }

// at asks the model's defuzzifier for one choice of each level.
func (c *centroid) at(e *evaluator, args []Node, choose func(i int, level span) float64) float64 {
	degrees, join := c.frame[c.base.Degrees:][:c.base.Graded], c.base.Aggregate.Func()
	clear(degrees)
	c.work.Fired = c.work.Fired[:0]
	for i, arg := range args {
		if level, option := choose(i, e.values[arg].span), c.options[i]; level > 0 {
			degrees[option], c.work.Fired = join(degrees[option], level), append(c.work.Fired, fuzzy.Firing{Option: option, Degree: level})
		}
	}
	return c.base.Defuzzifier.Defuzzify(c.base, c.frame, &c.work)
}

// envelop fills the evaluator's envelope, and bounds the area under it.
func (c *centroid) envelop(e *evaluator, args []Node) (area span) {
	v, join := &e.weights.envelope, c.base.Aggregate.Func()
	v.first, v.end = len(c.edges)-1, len(c.edges)-1
	end := 0
	c.live(e, args, func(_ int, _ span, set *outline) {
		v.first, end = min(v.first, set.first), max(end, set.first+len(set.cells))
	})
	v.end = max(end, v.first)
	v.clear(c)
	c.live(e, args, func(i int, level span, set *outline) {
		for k, cell := range set.cells {
			lo, hi := set.implied(level, cell)
			at := &v.cells[set.first+k]
			if c.base.Aggregate != fuzzy.ByMax {
				at.lo, at.hi = join(at.lo, lo), join(at.hi, hi)
				continue
			}
			if lo > at.lo {
				at.lo, at.lowest = lo, int32(i)
			}
			if hi > at.hi {
				at.hi, at.second, at.tops = hi, at.hi, int32(i)
			} else if hi > at.second {
				at.second = hi
			}
		}
	})
	for k := v.first; k < v.end; k++ {
		width := c.edges[k+1] - c.edges[k]
		area.Lo, area.Hi = area.Lo+width*v.cells[k].lo, area.Hi+width*v.cells[k].hi
	}
	return area
}

// place bounds the centroid or the bisector of any set within the envelope.
func (c *centroid) place(w *weights) span {
	furthest := func(sign float64) float64 {
		w.list = w.list[:0]
		rest := 0.0
		for k := w.first; k < w.end; k++ {
			width, at := c.edges[k+1]-c.edges[k], c.edges[k+1]
			if sign < 0 {
				at = -c.edges[k]
			}
			w.list, rest = append(w.list, weight{at, width * w.cells[k].lo, width * w.cells[k].hi}), rest+width*w.cells[k].hi
		}
		if sign < 0 {
			slices.Reverse(w.list)
		}
		if c.reduce != fuzzy.Bisector {
			return w.greatestMean(w.list)
		}
		passed, slack := 0.0, 1e-5*rest
		for _, item := range w.list {
			if passed, rest = passed+item.lo, rest-item.hi; passed > rest+slack || rest <= 0 {
				return item.at
			}
		}
		return w.list[len(w.list)-1].at
	}
	return interval.Between(-furthest(-1), furthest(1))
}

// refine bounds the centroid from its value at the middle levels, and keeps its slopes.
func (c *centroid) refine(e *evaluator, args []Node, coarse, area span, rates []span) span {
	v := &e.weights.envelope
	v.growths = slices.Grow(v.growths[:0], len(args))[:len(args)]
	middle, shift := c.at(e, args, middleOf)-c.origin, interval.Zero
	isInside := c.values.Lo < middle+c.origin && middle+c.origin < c.values.Hi // and not cut off by the range
	if !isInside {
		middle = coarse.Lo/2 + coarse.Hi/2
	}
	c.live(e, args, func(i int, level span, set *outline) {
		var moment, total span
		for k, cell := range set.cells {
			rate := c.rate(i, level, set, cell, &v.cells[set.first+k])
			if rate.Hi == 0 {
				continue
			}
			from, to := c.edges[set.first+k]-middle, c.edges[set.first+k+1]-middle
			width := to - from
			if total.Lo, total.Hi = total.Lo+width*rate.Lo, total.Hi+width*rate.Hi; from >= 0 {
				arm := width * (from + to) / 2
				moment.Lo, moment.Hi = moment.Lo+arm*rate.Lo, moment.Hi+arm*rate.Hi
			} else if to <= 0 {
				arm := width * (from + to) / 2
				moment.Lo, moment.Hi = moment.Lo+arm*rate.Hi, moment.Hi+arm*rate.Lo
			} else {
				moment = moment.Add(rate.Scale(to * to / 2)).Sub(rate.Scale(from * from / 2))
			}
		}
		if !moment.IsFinite() || !total.IsFinite() {
			moment, total = interval.Whole, interval.Up
		}
		v.growths[i] = growth{moment, total}
		shift = shift.Add(moment.Scale((level.Hi - level.Lo) / 2).Hull(moment.Scale((level.Lo - level.Hi) / 2)))
	})
	if isInside {
		coarse = coarse.Meet(shift.Over(area).Add(interval.Point(middle)).Pad(c.error * area.Hi / area.Lo))
	}
	if !coarse.HasNumbers() { // the defuzzifier is further off than it should be
		coarse = interval.Whole
	}
	setRates := func() {
		cutOff := !coarse.Add(interval.Point(c.origin)).In(c.values)
		c.live(e, args, func(i int, _ span, _ *outline) {
			if rates[i] = v.growths[i].moment.Add(interval.Point(middle).Sub(coarse).Times(v.growths[i].area)).Over(area); cutOff {
				rates[i] = rates[i].Hull(interval.Zero)
			}
		})
	}
	setRates()
	// Where the slopes keep their signs, the centroid is highest at a corner, and lowest at the opposite one.
	furthest := func(sign float64) float64 {
		rise := 0.0
		x := c.at(e, args, func(i int, level span) float64 {
			from, more := summit(level, rates[i].Scale(sign))
			rise += more
			return from
		})
		return x - c.origin + sign*(rise+2*c.error)
	}
	if closer := coarse.Meet(interval.Of(furthest(-1), furthest(1))); closer.HasNumbers() {
		coarse = closer
		setRates()
	}
	return coarse
}

// rate bounds how fast the aggregated set rises with one level, on one cell.
func (c *centroid) rate(i int, level span, set *outline, cell span, all *envelopeCell) span {
	rate := interval.Unit
	switch {
	case cell.Hi == 0 || set.imply == fuzzy.ByMin && cell.Hi <= level.Lo:
		return interval.Zero
	case set.imply == fuzzy.ByMin && cell.Lo >= level.Hi:
		rate = interval.One
	case set.imply == fuzzy.ByProduct:
		rate = cell
	case set.imply == fuzzy.ByDrasticProduct || set.imply == fuzzy.ByNilpotentMin:
		rate = interval.Up
	}
	switch lo, hi := set.implied(level, cell); c.base.Aggregate {
	case fuzzy.ByMax:
		switch {
		case hi <= all.lo && all.lowest != int32(i):
			return interval.Zero
		case all.tops != int32(i) || lo < all.second:
			rate.Lo = 0
		}
	case fuzzy.BySum:
	case fuzzy.ByAlgebraicSum: // what the others leave
		if hi > 0.999 {
			return rate.Times(interval.Unit)
		}
		return rate.Times(interval.Of((1-all.hi)/(1-hi), (1-all.lo)/(1-lo)).Pad(1e-11).Meet(interval.Unit))
	case fuzzy.ByDrasticSum, fuzzy.ByNilpotentMax:
		return interval.Up
	default:
		rate.Lo = 0
	}
	return rate
}

func (c *centroid) slope(e *evaluator, _ Node, args []Node) span {
	if c.typeTwo || c.reduce != fuzzy.Centroid {
		return interval.Whole
	}
	rates, slope := c.find(e, args).rates, interval.Zero
	c.live(e, args, func(i int, _ span, _ *outline) { slope = slope.Add(rates[i].Times(e.d(args[i]))) })
	return e.erring(slope, defuzzifierErrors, c.error)
}

// isPlain reports that each set is clipped or scaled, and that the aggregate lies between their max and their sum.
func (c *centroid) isPlain() bool {
	return c.base.Aggregate != fuzzy.ByDrasticSum && c.base.Aggregate != fuzzy.ByNilpotentMax &&
		!slices.ContainsFunc(c.sets, func(set outline) bool { return set.imply > fuzzy.ByProduct })
}

// byStrongest is for levels that may all be near 0. It takes each in turn for the highest, and scales the set by that.
func (c *centroid) byStrongest(e *evaluator, args []Node) span {
	v, result, top, count := &e.weights.envelope, interval.Empty, 0.0, 0
	c.live(e, args, func(_ int, level span, _ *outline) { top, count = max(top, level.Lo), count+1 })
	if !c.isPlain() || count > 8 {
		return interval.Whole
	}
	scaled := func(set *outline, cell, share, by float64) float64 {
		if set.imply == fuzzy.ByProduct || cell == 0 {
			return share * cell
		}
		return min(share, cell/by)
	}
	c.live(e, args, func(_ int, highest span, own *outline) {
		if highest.Hi < top {
			return
		}
		v.clear(c)
		c.live(e, args, func(_ int, level span, set *outline) {
			for k, cell := range set.cells {
				at := &v.cells[set.first+k]
				if hi := scaled(set, cell.Hi, min(1, level.Hi/top), top); c.base.Aggregate == fuzzy.ByMax {
					at.hi = max(at.hi, hi)
				} else {
					at.hi += hi
				}
				share := level.Lo / highest.Hi
				if set == own && level == highest {
					share = 1
				}
				at.lo = min(at.hi, max(at.lo, scaled(set, cell.Lo, min(1, share), highest.Hi)))
			}
		})
		result = result.Hull(c.place(&e.weights))
	})
	return result
}

// maxima bounds the mean, the smallest or the largest of the places where the set is highest.
func (c *centroid) maxima(e *evaluator, args []Node) span {
	const near = 1 - 1e-5
	v, top, result := &e.weights.envelope, 0.0, interval.Empty
	for _, cell := range v.cells[v.first:v.end] {
		top = max(top, cell.lo)
	}
	for k := v.first; k < v.end; k++ {
		if v.cells[k].hi >= top*near {
			result = result.Hull(interval.Of(c.edges[k], c.edges[k+1]))
		}
	}
	if !c.isPlain() || c.base.Aggregate != fuzzy.ByMax {
		return result
	}
	var plateaus []plateau // of the sets that may be the highest
	convex := true         // then the mean of their union lies between their own, even where they overlap
	c.live(e, args, func(_ int, level span, set *outline) {
		if _, hi := set.implied(level, set.height); hi >= top*near {
			plateaus, convex = append(plateaus, c.plateau(set, level)), convex && set.convex
		}
	})
	ends := interval.Empty
	for i, p := range plateaus {
		if c.reduce == fuzzy.MeanOfMax && !convex && slices.ContainsFunc(plateaus[:i], p.overlaps) {
			return result
		}
		ends = ends.Hull(p.reduce(c.reduce))
	}
	return result.Meet(ends)
}

// A plateau is where one implied set is highest. It lies within may, and covers sure.
type plateau struct{ may, sure span }

func (c *centroid) plateau(set *outline, level span) plateau {
	p, height, last := plateau{interval.Empty, interval.Empty}, set.height, -1
	if set.imply == fuzzy.ByMin {
		height = interval.Of(min(level.Lo, height.Lo), min(level.Hi, height.Hi))
	}
	for k, cell := range set.cells {
		place := interval.Of(c.edges[set.first+k], c.edges[set.first+k+1])
		if cell.Hi >= height.Lo*(1-1e-5) {
			p.may = p.may.Hull(place)
		}
		if cell.Lo >= height.Hi*(1-4e-13) && place.Hi-place.Lo > 1e-5*(c.values.Hi-c.values.Lo) && (last < 0 || last == k-1) {
			p.sure, last = p.sure.Hull(place), k
		}
	}
	return p
}

func (p plateau) overlaps(other plateau) bool { return p.may.Meet(other.may).HasNumbers() }

func (p plateau) reduce(by fuzzy.Reduction) span {
	switch {
	case !p.sure.HasNumbers():
		return p.may
	case by == fuzzy.SmallestOfMax:
		return interval.Of(p.may.Lo, p.sure.Lo)
	case by == fuzzy.LargestOfMax:
		return interval.Of(p.sure.Hi, p.may.Hi)
	}
	// The mean moves furthest when all is taken that lies beyond where it ends up.
	reach := func(side float64) float64 {
		length := p.sure.Hi - p.sure.Lo
		if side <= length {
			return side / 2
		}
		return length/2 + side + length - math.Sqrt(2*length*(length+side))
	}
	middle := p.sure.Lo/2 + p.sure.Hi/2
	return interval.Of(middle-reach(p.sure.Lo-p.may.Lo), middle+reach(p.may.Hi-p.sure.Hi))
}
