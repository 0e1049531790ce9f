package fuzzy

import (
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// traceCurves integrates from one cut to the next, splitting at corners and
// wherever the quadrature is in doubt.
func (t *tracer) traceCurves(from, to float64) {
	var y Samples
	t.sample(&y, from, to)
	area, moment, doubt := y.Integrate(from-t.Axis.Origin, to-t.Axis.Origin)
	if t.Smooth {
		doubt = FinerDoubt(area, doubt)
	}
	split := t.corner(from, to, &y)
	if split == from && doubt > t.allowance && doubt > area*t.Tolerance {
		split = (from + to) / 2
	}
	if from < split && split < to && t.splits > 0 {
		t.splits--
		t.traceCurves(from, split)
		t.traceCurves(split, to)
	} else if area > 0 {
		t.spans = append(t.spans, span{t.panel, from, to, y[0], y[6], area, moment})
	}
}

// corner finds where one strand passes another under max, or returns from.
func (t *tracer) corner(from, to float64, y *Samples) float64 {
	if t.base.Aggregate != ByMax {
		return from
	}
	near := 1 - value.Tie - t.precision()
	var early, late *strand
	for i := range t.strands {
		s := &t.strands[i]
		if s.atStart >= y[0]*near && s.atFinish >= y[6]*near {
			return from
		}
		if s.atStart >= y[0]*near && (early == nil || s.atFinish > early.atFinish) {
			early = s
		}
		if s.atFinish >= y[6]*near && (late == nil || s.atStart > late.atStart) {
			late = s
		}
	}
	lead := func(x float64) float64 { return t.implied(early, x) - t.implied(late, x) }
	return Root(lead, from, to, early.atStart-late.atStart, early.atFinish-late.atFinish, t.precision()*(to-from))
}

// sample evaluates the outline at the nodes of an interval that holds no cut.
func (t *tracer) sample(y *Samples, from, to float64) {
	at := &t.Panels[t.panel]
	whole := from == at.From && to == at.To
	var sampled *Piece // whose values term holds
	var term, implied Samples
	for i := range t.strands {
		s := &t.strands[i]
		if s.flatFrom <= from && to <= s.flatTo {
			implied = Samples{s.degree, s.degree, s.degree, s.degree, s.degree, s.degree, s.degree}
		} else {
			if whole {
				term = s.piece.Y
			} else if sampled != s.piece {
				t.sampleTerm(&term, s, from, to)
			}
			sampled = s.piece
			implied = Samples{s.degree, s.degree, s.degree, s.degree, s.degree, s.degree, s.degree}
			switch {
			case s.imply != ByNilpotentMin && s.imply != ByDrasticProduct:
				implied.join(s.imply, &term)
			case s.imply.Func()(s.degree, term[3]) > 0: // these jump at a cut, so the middle speaks for the ends
				implied.join(ByMin, &term)
			default:
				implied = Samples{}
			}
		}
		s.atStart, s.atFinish = implied[0], implied[6]
		if i == 0 {
			*y = implied
		} else {
			y.join(t.base.Aggregate, &implied)
		}
	}
}

func (t *tracer) sampleTerm(y *Samples, s *strand, from, to float64) {
	first, last := t.term(s, from), t.term(s, to)
	if s.piece.Straight {
		y.line(first, last)
	} else {
		Sample(y, t.Terms[s.piece.Option].Shape, from, to, first, last)
	}
}

// part integrates some of a span.
func (t *tracer) part(s *span, from, to float64) (area, moment float64) {
	if s.panel != t.panel {
		t.enter(s.panel)
	}
	var y Samples
	t.sample(&y, from, to)
	area, moment, _ = y.Integrate(from-t.Axis.Origin, to-t.Axis.Origin)
	return area, moment
}

func (t *tracer) reach(s *span, amount float64) float64 {
	excess := func(x float64) float64 {
		area, _ := t.part(s, s.from, x)
		return area - amount
	}
	return Root(excess, s.from, s.to, -amount, s.area-amount, t.Tolerance*(s.to-s.from))
}

// addInnerPeaks adds, as spans of no length, the peaks that a rising and a
// falling strand make between them.
func (t *tracer) addInnerPeaks() {
	for i := 0; i < len(t.spans); i++ {
		s := t.spans[i]
		if s.panel == straight {
			continue
		}
		if s.panel != t.panel {
			t.enter(s.panel)
		}
		x := Peak(t.outline, s.from, s.to)
		if y := t.outline(x); y > Max(s.first, s.last)*(1+value.Tie) {
			t.spans = append(t.spans[:i+1], t.spans[i:]...)
			t.spans[i+1] = span{straight, x, x, y, y, 0, 0}
		}
	}
}

// join combines each sample with the other's. The common norms are spelled out
// so that they are inlined.
func (y *Samples) join(by Norm, others *Samples) {
	switch by {
	case ByMin:
		for i, other := range others {
			y[i] = Min(y[i], other)
		}
	case ByMax:
		for i, other := range others {
			y[i] = Max(y[i], other)
		}
	case ByProduct:
		for i, other := range others {
			y[i] *= other
		}
	default:
		for i, other := range others {
			y[i] = normFuncs[by](y[i], other)
		}
	}
}
