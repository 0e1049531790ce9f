package prove

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// locate moves a point's inputs within the box, so that its cuts get the values that it gives them.
func (s *search) locate(box Box, point Point) bool {
	var cuts []*Dim
	sources, uses := map[*Dim][]*Dim{}, map[*Dim]int{}
	for _, cut := range s.cuts {
		if cut.Whole || math.IsNaN(point[cut.index]) {
			continue
		}
		cuts = append(cuts, cut)
		for _, d := range s.DimsOf(cut.Node) {
			if side := box[d.index]; d.Kind != Cut && !d.Whole && side.Lo < side.Hi && !math.IsNaN(point[d.index]) {
				sources[cut], uses[d] = append(sources[cut], d), uses[d]+1
			}
		}
	}
	const attempts = 6
	for attempt := 0; attempt < attempts && cuts != nil; attempt++ {
		for _, d := range s.dims {
			if side := box[d.index]; uses[d] > 0 && attempt == 0 {
				point[d.index] = plain(side)
			} else if uses[d] > 0 {
				point[d.index] = []float64{side.Lo, side.Hi, s.middle(d, side), plain(side)}[s.random.IntN(4)]
			}
		}
		settled := map[*Dim]bool{}
		if !slices.ContainsFunc(cuts, func(cut *Dim) bool {
			list := sources[cut]
			slices.SortStableFunc(list, func(a, b *Dim) int { return uses[a] - uses[b] })
			solved := slices.ContainsFunc(list, func(d *Dim) bool { return !settled[d] && s.solve(cut, d, box[d.index], point) })
			for _, d := range list {
				settled[d] = true
			}
			return !solved && list != nil
		}) {
			return true
		}
	}
	return cuts == nil
}

// solve finds by bisection the value of one dimension at which a cut is what the point says.
func (s *search) solve(cut, d *Dim, side span, point Point) bool {
	from := s.nodes[cut.Node].args[0]
	e, box := s.evaluator(from), make(Box, len(point))
	miss := func(x float64) float64 {
		for i, other := range s.Dims {
			if box[i] = interval.Point(point[i]); other.Kind == Cut {
				box[i] = interval.Anything
			}
		}
		box[d.index] = interval.Point(x)
		if e.run(box); !e.values[from].HasNumbers() {
			return math.NaN()
		}
		return e.values[from].Lo - point[cut.index]
	}
	lo, hi := side.Lo, side.Hi
	atLo, atHi := miss(lo), miss(hi)
	if !(min(atLo, atHi) <= 0 && max(atLo, atHi) >= 0) {
		return false
	}
	for x := between(lo, hi); atLo != 0 && atHi != 0 && lo < x && x < hi; x = between(lo, hi) {
		if at := miss(x); at != 0 && at < 0 == (atLo < 0) {
			lo, atLo = x, at
		} else {
			hi, atHi = x, at
		}
	}
	if point[d.index] = hi; math.Abs(atLo) < math.Abs(atHi) {
		point[d.index] = lo
	}
	return true
}

// between has as many floats on either side.
func between(lo, hi float64) float64 {
	switch {
	case lo < 0 && hi > 0:
		return 0
	case lo < 0:
		return -between(-hi, -lo)
	}
	return math.Float64frombits((math.Float64bits(math.Abs(lo)) + math.Float64bits(math.Abs(hi))) / 2)
}

// plainTime is a round time of our own day, in January 2027.
const plainTime = 1.8e9

// plain is a round number of a side, of an everyday size if the side is vast.
func plain(side span) float64 {
	side = side.Meet(interval.Finite)
	x := side.Lo/2 + side.Hi/2
	if side.Size() >= vast {
		x = min(max(1000, side.Lo), side.Hi)
	}
	for candidate := range roundings(x) {
		if side.Has(candidate) && (candidate != 0 || side.Size() < vast) {
			return candidate
		}
	}
	return x
}

// roundings yields a number to one digit, to two, and so on, and ends with the number itself.
func roundings(x float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for digits := 1; digits <= 16 && toDigits(x, digits) != x; digits++ {
			near := toDigits(x, digits)
			if !yield(near) || !yield(toDigits(x+math.Copysign(0.5*math.Pow10(int(math.Floor(math.Log10(math.Abs(x))))+1-digits), x-near), digits)) {
				return
			}
		}
		yield(x)
	}
}

func toDigits(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// round gives each number of the witness as few digits as keep it one, and nearly as bad a one.
func (s *search) round() {
	enough := s.Limit
	if s.Further > 0 && s.Found > s.Limit && s.Found < vast {
		enough = s.Limit + 0.98*(s.Found-s.Limit)
	}
	for range 2 {
		for _, d := range s.dims {
			x, side := s.Witness[d.index], s.domain[d.index]
			isDegree := d.Kind == Free && side.Size() < vast // a window's sum, though, shows in an earlier record
			if d.Kind == Cut || isDegree || d.Whole || math.IsNaN(x) {
				continue
			}
			candidates := slices.Collect(roundings(x))
			switch {
			case d.Time:
				candidates = slices.Insert(candidates, 0, plainTime)
			case math.Abs(x) > 1e9 && side.Size() >= vast:
				for _, power := range []int{100, 30, 18, 12, 9, 6, 5, 4, 3, 2, 1} {
					candidates = slices.Insert(candidates, 0, math.Copysign(math.Pow10(power), x))
				}
			case math.Abs(x) < 1e-6:
				candidates = slices.Insert(candidates, 0, 0, 1, 0.1, 0.001, 1e-6)
			}
			for _, candidate := range candidates {
				if candidate == x {
					break
				} else if !side.Has(candidate) {
					continue
				}
				s.Witness[d.index] = candidate
				if excess, ok := s.Replay(s.Witness); ok && (excess > enough || math.IsNaN(excess) && !s.SkipAbsent) {
					x, s.Found = candidate, excess
					break
				}
			}
			s.Witness[d.index] = x
		}
	}
}
