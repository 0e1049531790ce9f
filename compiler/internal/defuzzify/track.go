package defuzzify

import (
	"math"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// faintest is the degree below which a tail is dropped.
const faintest = 1e-307

// A track is a term as a row of flanks.
type track struct {
	Term
	option       int32
	origin       float64 // about which moments are taken
	flanks       []*flank
	level, width float64 // it stands above half its peak for this length
}

// A flank is a stretch on which a term is smooth, monotone and not zero.
type flank struct {
	*track
	from, to    float64
	first, last float64 // its limits at those ends
	mesh        []mark  // from the lower end to the higher; nil if straight
}

// A mark is a point of a flank, with the integrals from its lower end. Summing
// from there keeps the precision of a faint tail.
type mark struct{ x, y, area, moment float64 }

func newTrack(term Term, origin float64) *track {
	t := &track{Term: term, origin: origin}
	cuts := within(append(Turns(term.Set, term.Low, term.High), term.Low, term.High), term.Low, term.High)
	for i := 1; i < len(cuts); i++ {
		f := &flank{track: t, from: cuts[i-1], to: cuts[i]}
		f.first, f.last = t.limit(f.from, 1), t.limit(f.to, -1)
		if max(f.first, f.last) > faintest {
			f.trace()
			t.flanks = append(t.flanks, f)
			t.level = max(t.level, f.first/2, f.last/2)
		}
	}
	for _, f := range t.flanks {
		_, top := f.ends(f.from, f.to)
		t.width += math.Abs(top - f.passes(t.level))
	}
	return t
}

// at is the term's degree, cut to its range.
func (t *track) at(x float64) float64 {
	if x < t.Low || x > t.High {
		return 0
	}
	return t.Shape.At(x)
}

// limit is the term's value as it comes to x from one side.
func (t *track) limit(x, side float64) float64 {
	at, beside := t.Shape.At(x), t.Shape.At(x+side*max(5e-16*math.Abs(x), 2e-300))
	if math.Abs(at-beside) > 1e-9 {
		return beside
	}
	return at
}

// ends names the ends of a part of the flank by height.
func (f *flank) ends(from, to float64) (foot, top float64) {
	if f.first > f.last {
		return to, from
	}
	return from, to
}

func (f *flank) At(x float64) float64 {
	switch {
	case x <= f.from:
		return f.first
	case x >= f.to:
		return f.last
	case f.Straight:
		return f.first + (f.last-f.first)*((x-f.from)/(f.to-f.from))
	}
	return f.Shape.At(x)
}

// trace lays a mesh on a smooth flank, and drops the part of it that underflows.
func (f *flank) trace() {
	if f.Straight {
		return
	}
	foot, top := f.ends(f.from, f.to)
	if f.At(foot) < faintest && f.At(foot+(top-foot)*1e-6) < faintest {
		excess := func(x float64) float64 { return math.Log(max(f.At(x), 1e-320)) - math.Log(faintest) }
		if foot = fuzzy.Root(excess, foot, top, excess(foot), excess(top), 0); foot < top {
			f.from, f.first = foot, faintest
		} else {
			f.to, f.last = foot, faintest
		}
	}
	f.mesh = []mark{{x: foot, y: f.At(foot)}}
	f.refine(top)
}

// refine extends the mesh to x, in steps that the quadrature is sure of.
func (f *flank) refine(x float64) {
	last := f.mesh[len(f.mesh)-1]
	next, doubt := f.extend(last, x)
	step, length := math.Abs(x-last.x), f.to-f.from
	isNoise := doubt < 1e-15*step && step < length/2000
	unsure := step > length/7 || doubt > 1e-7*(next.area-last.area) && !isNoise
	if unsure && step > max(1e-11*length, 1e-13*math.Abs(x)) && len(f.mesh) < 1<<16 {
		f.refine((last.x + x) / 2)
		f.refine(x)
		return
	}
	f.mesh = append(f.mesh, next)
}

// extend integrates from a mark to x.
func (f *flank) extend(m mark, x float64) (next mark, doubt float64) {
	var y fuzzy.Samples
	from, to := min(m.x, x), max(m.x, x)
	fuzzy.Sample(&y, f, from, to, f.At(from), f.At(to))
	area, moment, doubt := y.Integrate(0, to-from)
	return mark{x, f.At(x), m.area + area, m.moment + moment + area*(from-f.origin)}, doubt
}

// markAt gives the integrals from the flank's lower end to x.
func (f *flank) markAt(x float64) mark {
	foot, _ := f.ends(f.from, f.to)
	start := mark{x: foot}
	if i := sort.Search(len(f.mesh), func(i int) bool { return math.Abs(f.mesh[i].x-foot) > math.Abs(x-foot) }); i > 0 {
		start = f.mesh[i-1]
	}
	next, _ := f.extend(start, x)
	return next
}

// passes finds where the flank has a level, or else its nearest end.
func (f *flank) passes(level float64) float64 {
	foot, top := f.ends(f.from, f.to)
	low, high := f.At(foot), f.At(top)
	switch {
	case level <= low:
		return foot
	case level >= high:
		return top
	case f.Straight:
		return foot + (top-foot)*(level-low)/(high-low)
	}
	i := sort.Search(len(f.mesh), func(i int) bool { return f.mesh[i].y >= level })
	below, above := f.mesh[i-1], f.mesh[i]
	excess := func(x float64) float64 { return f.At(x) - level }
	return fuzzy.Root(excess, below.x, above.x, below.y-level, above.y-level, 1e-7*math.Abs(above.x-below.x))
}

func (t *track) whole() (area, moment float64) {
	for _, f := range t.flanks {
		_, top := f.ends(f.from, f.to)
		m := f.markAt(top)
		area, moment = area+m.area, moment+m.moment
	}
	return area, moment
}
