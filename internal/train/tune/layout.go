package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/stdlib"
)

// A layout is the shapes of one variable. It keeps them legible: valid, in the
// order that they were given in, near the range, and covering it if they did.
type layout struct {
	variable  *plan.Variable
	shapes    []*shape
	levels    []level
	low, high float64

	// As they were given.
	args    [][]float64
	centres []float64
	sets    []stdlib.Set
	covered bool
}

const (
	coverProbes = 64
	leastCover  = 0.05 // the degree that some term must keep everywhere
	leastGap    = 1e-3 // between things that must stay apart, as a share of the range
	overhang    = 0.1  // of a peak beyond the range, as a share of it
)

func (l *layout) remember() {
	l.low, l.high = extentOf(l.variable)
	for _, s := range l.shapes {
		set, _ := s.kind.New(s.values()) // the model has compiled
		l.args, l.centres, l.sets = append(l.args, s.values()), append(l.centres, s.centre()), append(l.sets, set)
	}
	l.covered = l.shapes != nil && l.variable.Infer == nil && !slices.ContainsFunc(l.probes(nil), func(x float64) bool { return cover(l.sets, x) == 0 })
}

// probes lists where to look for a gap. One between straight edges holds a corner.
func (l *layout) probes(sets []stdlib.Set) (positions []float64) {
	for i := range coverProbes {
		positions = append(positions, l.low+(l.high-l.low)*(float64(i)+0.5)/coverProbes)
	}
	if sets != nil {
		positions = append(positions, l.low, l.high)
	}
	for _, set := range sets {
		positions = append(positions, set.Corners...)
	}
	return slices.DeleteFunc(positions, func(x float64) bool { return x < l.low || x > l.high })
}

func cover(sets []stdlib.Set, x float64) (highest float64) {
	for _, set := range sets {
		highest = fuzzy.Max(highest, set.Shape.At(x))
	}
	return highest
}

// offenders lists the parameters whose present values are not legible. Some may be nil.
func (l *layout) offenders() (found []*parameter) {
	sets := make([]stdlib.Set, len(l.shapes))
	for i, s := range l.shapes {
		own := l.misshapen(i)
		var err error
		if sets[i], err = s.kind.New(s.values()); err != nil && own == nil {
			own = s.free
		}
		found = append(found, own...)
	}
	if found != nil {
		return found
	}
	for i, a := range l.shapes {
		for j, b := range l.shapes {
			if apart := l.centres[j] - l.centres[i]; apart > 0 && b.centre()-a.centre() < min(apart, leastGap*(l.high-l.low))/2 {
				found = slices.Concat(found, a.peaks(), b.peaks())
			}
		}
	}
	if l.covered {
		found = append(found, l.uncovering(sets)...)
	}
	return found
}

func (s *shape) peaks() []*parameter {
	return slices.DeleteFunc(slices.Clone(s.free), func(p *parameter) bool { return p == nil || p.role != peak })
}

// misshapen finds the faults within one shape.
func (l *layout) misshapen(index int) (found []*parameter) {
	s, given, span := l.shapes[index], l.args[index], l.high-l.low
	for i, arg := range s.args {
		valid := true
		switch x := arg.Value; s.roles[i] {
		case width:
			valid = x >= given[i]/10
		case slope, exponent:
			valid = x == given[i] || x/given[i] > 0.1 && x/given[i] < 10
		case peak:
			valid = x >= min(given[i], l.low-overhang*span) && x <= max(given[i], l.high+overhang*span)
		default:
		}
		if !valid {
			found = append(found, s.free[i])
		}
		for j, other := range s.args {
			bothPlaces := (s.roles[i] == peak || s.roles[i] == foot) && (s.roles[j] == peak || s.roles[j] == foot)
			if apart := given[j] - given[i]; bothPlaces && apart > 0 && other.Value-arg.Value < min(apart, leastGap*span)/2 {
				found = append(found, s.free[i], s.free[j])
			}
		}
	}
	// A concluded set must keep some of its area within the range.
	if set, err := s.kind.New(s.values()); err == nil && l.variable.Infer != nil && set.Low < set.High &&
		(set.High < min(l.sets[index].High, l.variable.Low+leastGap*span) || set.Low > max(l.sets[index].Low, l.variable.High-leastGap*span)) {
		found = append(found, s.free...)
	}
	return found
}

// uncovering blames a gap on the nearest term on either side of it.
func (l *layout) uncovering(sets []stdlib.Set) (found []*parameter) {
	for _, x := range l.probes(sets) {
		if cover(sets, x) >= min(leastCover, cover(l.sets, x)/2) {
			continue
		}
		for _, side := range []float64{-1, 1} {
			var nearest *shape
			for _, s := range l.shapes {
				if math.IsNaN(s.centre()) {
					found = append(found, s.free...)
				} else if away := side * (s.centre() - x); away >= 0 && (nearest == nil || away < side*(nearest.centre()-x)) {
					nearest = s
				}
			}
			if nearest != nil {
				found = append(found, nearest.free...)
			}
		}
	}
	return found
}

// offenders is that of every layout, without the nils.
func (s *space) offenders() (found []*parameter, legible bool) {
	for _, l := range s.layouts {
		found = append(found, l.offenders()...)
	}
	for _, c := range s.crossings() {
		found = append(found, s.of[c.lower], s.of[c.upper])
	}
	legible = len(found) == 0
	return slices.DeleteFunc(found, func(p *parameter) bool { return p == nil }), legible
}
