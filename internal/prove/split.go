package prove

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// narrow cuts a box down to where its dimensions are in order, and reports whether they can be.
func (s *search) narrow(box Box) bool {
	for _, pair := range s.Ordered {
		a, b := &box[pair[0].index], &box[pair[1].index]
		if a.Hi, b.Lo = min(a.Hi, b.Hi), max(a.Lo, b.Lo); a.Lo > a.Hi || b.Lo > b.Hi {
			return false
		}
	}
	return true
}

// flatten shrinks a box to its highest face, along each input with which the excess only rises or only falls.
// It reports whether there was one.
func (s *search) flatten(at *pending) (flattened bool) {
	if !s.smooth {
		return false
	}
	tied := s.whole.dimsOf(s.Given)
	for _, cut := range s.cuts {
		tied |= s.whole.values[s.nodes[cut.Node].args[0]].dims
	}
	for _, d := range s.dims {
		slope, face := s.slopes[d.index], s.centre[d.index]
		if d.Kind != Input || tied&d.bit() != 0 || slope.IsZero() || slope.Lo < 0 && slope.Hi > 0 || slices.ContainsFunc(s.Ordered, func(pair [2]*Dim) bool {
			return d == pair[0] && face.Hi > at.box[pair[1].index].Lo || d == pair[1] && face.Lo < at.box[pair[0].index].Hi
		}) {
			continue
		}
		if !flattened {
			noise := s.whole.errorOf(s.Excess, allErrors)
			if !(16*noise < s.threshold()-s.point.values[s.Excess].Hi) { // it would eat up the margin
				return false
			}
			at.slack += noise
		}
		at.box[d.index], flattened = face, true
	}
	return flattened
}

// split queues the two parts of a box, and reports false if it has no side left to split.
func (s *search) split(at pending, live dimSet, bySlope, atEdges bool) bool {
	var chosen *Dim
	var left, right span
	best := math.Inf(-1)
	bySlope = bySlope && at.depth%4 != 3 // a side with no slope may yet widen the slopes of others
	for _, d := range s.dims {
		side := at.box[d.index]
		if live&d.bit() == 0 || !side.Varies() || d.fixed {
			continue
		}
		a, b, urgency := s.halves(d, side, atEdges)
		if bySlope && urgency <= 1 {
			gain := (s.slopes[d.index].Hi - s.slopes[d.index].Lo + s.slopes[d.index].Size()/8) * (side.Hi - side.Lo)
			urgency = urgency*1e-300 + min(1e-200*gain, 1)
		}
		if urgency > best && a != side && b != side {
			chosen, left, right, best = d, a, b, urgency
		}
	}
	if chosen == nil {
		return false
	}
	at.depth++
	other := at
	other.box = slices.Clone(at.box)
	at.box[chosen.index], other.box[chosen.index] = left, right
	s.add(at)
	s.add(other)
	return true
}

// halves parts a side. A choice or a jump is more urgent than any width, which is at most 1.
func (s *search) halves(d *Dim, side span, atEdges bool) (left, right span, urgency float64) {
	if side.NaN {
		return side.Numbers(), interval.Absent, 4
	}
	at, urgency := s.middle(d, side), s.width(d, side)
	if m, found := d.nearestMark(side, at, atEdges, s.Overlap && !d.Whole); found {
		if at = m.at; m.sharp {
			urgency += 2
		}
	}
	switch {
	case d.Whole && side.Size() < 1<<52:
		if at = min(math.Floor(at), side.Hi-1); side.Hi-side.Lo < 1000 {
			urgency = 3
		}
		return interval.Of(side.Lo, at), interval.Of(at+1, side.Hi), urgency
	case s.Overlap:
		return interval.Of(side.Lo, at), interval.Of(at, side.Hi), urgency
	}
	at = min(at, before(side.Hi))
	return interval.Of(side.Lo, at), interval.Of(after(at), side.Hi), urgency
}

func (d *Dim) findMark(at float64) (int, bool) {
	return slices.BinarySearchFunc(d.marks, at, func(m mark, at float64) int { return cmp.Compare(m.at, at) })
}

// nearestMark passes over a corner at the very edge of a side, unless what happens on the edge itself matters.
func (d *Dim) nearestMark(side span, to float64, atEdges, inside bool) (best mark, found bool) {
	first, _ := d.findMark(side.Lo)
	margin := 1e-9 * min(side.Hi-side.Lo, d.scale())
	for _, m := range d.marks[first:] {
		switch {
		case m.at >= side.Hi:
			return best, found
		case inside && m.at == side.Lo:
		case !m.sharp && !atEdges && (m.at-side.Lo <= margin || side.Hi-m.at <= margin):
		case !found || math.Abs(m.at-to) < math.Abs(best.at-to):
			best, found = m, true
		}
	}
	return best, found
}

// vast is the size from which a range counts as having no end, and is split by orders of magnitude.
const vast = 1e18

// scale is the size of the numbers that matter in a vast range.
func (d *Dim) scale() float64 {
	size := 0.0
	for _, m := range d.marks {
		if math.Abs(m.at) < vast {
			size = max(size, math.Abs(m.at))
		}
	}
	if size < 1e-100 {
		return 1
	}
	return size
}

func (s *search) width(d *Dim, side span) float64 {
	whole := s.domain[d.index]
	if whole.Size() < vast {
		return min(1, (side.Hi-side.Lo)/(whole.Hi-whole.Lo))
	}
	scale := d.scale()
	squeezed := side.Meet(interval.Finite).Map(func(x float64) float64 {
		return math.Copysign(math.Log1p(math.Log1p(min(math.Abs(x)/scale, math.MaxFloat64))), x)
	})
	return min(1, squeezed.Hi-squeezed.Lo)
}

// middle is a value of a side: NaN if it has no number.
func (s *search) middle(d *Dim, side span) float64 {
	switch {
	case !side.HasNumbers():
		return math.NaN()
	case side.Lo == side.Hi:
		return side.Lo
	}
	side = side.Meet(interval.Finite)
	x := side.Lo/2 + side.Hi/2
	if s.domain[d.index].Size() >= vast {
		scale, size := d.scale(), side.Abs()
		if near := max(size.Lo, scale); size.Hi > 64*near && side.Lo < -scale && side.Hi > scale {
			x = 0
		} else if size.Hi > 64*near {
			x = math.Copysign(min(near*max(4, near/scale), math.Sqrt(near)*math.Sqrt(size.Hi)), x)
		}
	}
	if d.Whole {
		x = math.Floor(x)
	}
	return min(max(x, side.Lo), side.Hi)
}

// Restrict cuts each range down to where the conditions that read nothing else may hold.
func (g *Graph) Restrict(given []Node) {
	for _, truth := range given {
		dims := g.DimsOf(truth)
		if len(dims) != 1 || !dims[0].Range.HasNumbers() {
			continue
		}
		d, e, box := dims[0], g.evaluator(truth), g.Domain()
		pieces, from := []span{interval.Absent.Meet(d.Range)}, d.Range.Lo
		for _, m := range append(slices.Clone(d.marks), mark{at: d.Range.Hi}) {
			if d.Whole {
				m.at = math.Floor(m.at)
			}
			if from <= m.at && m.at <= d.Range.Hi {
				if pieces, from = append(pieces, interval.Of(from, m.at)), after(m.at); d.Whole {
					from = m.at + 1
				}
			}
		}
		kept := interval.Empty
		for _, piece := range pieces {
			if box[d.index] = piece; piece != interval.Empty {
				if e.run(box); e.values[truth].Hi > 0.5 {
					kept = kept.Hull(piece)
				}
			}
		}
		if kept != interval.Empty {
			d.Range = kept
		}
	}
}
