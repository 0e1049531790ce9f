package fuzzy

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Profile defuzzifies under any norms, by tracing the outline of the aggregated
// set. It cuts each panel where a firing bends a term, and integrates between
// the cuts by a quadrature that splits until it is sure.
type Profile struct {
	Axis   Axis
	Reduce Reduction
	Terms  []Outline // by option
	Panels []Panel

	Smooth    bool    // no corner hides between cuts, so quadrature converges fast
	Tolerance float64 // of a span's area, relative to the whole
}

// Outline is an option's set on a range.
type Outline struct {
	Shape        Shape
	Level, Width float64 // it stands above this level for this length
}

// Panel is a stretch of the range on which each term is smooth and monotone.
type Panel struct {
	From, To float64
	Pieces   []Piece // the terms that are not zero here
}

// Piece is one term on one panel. The end samples are limits from the inside.
type Piece struct {
	Option   int32
	Straight bool
	Trend    int32 // for the maxima: 1 if it rises and -1 if it falls, even by less than Y can show
	Y        Samples
}

// A strand is one firing on the panel being traced.
type strand struct {
	piece             *Piece
	degree            float64
	imply             Norm
	flatFrom, flatTo  float64 // where min holds it at its degree
	atStart, atFinish float64 // of the interval being traced
}

type tracer struct {
	*Profile
	base       *RuleBase
	fired      []Firing
	head, next []int32 // chain the firings of each option, counting from 1
	panel      int
	strands    []strand
	cuts       []float64
	spans      []span
	slope      span    // the spans that have only risen or only fallen, joined and not yet kept
	trend      int32   // of that slope, or 0 if there is none
	allowance  float64 // the error that a span's area may have
	negligible float64 // a degree too small to matter
	splits     int     // left for this panel
}

// Defuzzify implements Defuzzifier.
func (d *Profile) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	t := tracerIn(&w.tracers[0])
	t.start(d, p, p.merged(f, w))
	if t.trace(); d.Reduce > Bisector && p.Aggregate != ByMax {
		t.addInnerPeaks()
	}
	return reduceSpans(t.spans, d.Axis, d.Reduce, t.reach)
}

func tracerIn(store *any) *tracer {
	if *store == nil {
		*store = new(tracer)
	}
	return (*store).(*tracer)
}

// trace fills spans.
func (t *tracer) trace() {
	for i := range t.Panels {
		if t.enter(i); len(t.strands) > 0 {
			t.tracePanel()
		}
	}
	t.endSlope()
}

func (t *tracer) start(d *Profile, p *RuleBase, fired []Firing) {
	t.Profile, t.base, t.fired, t.spans = d, p, fired, t.spans[:0]
	t.head, t.next = slices.Grow(t.head[:0], len(d.Terms))[:len(d.Terms)], t.next[:0]
	clear(t.head)
	leastArea := 0.0
	for i, firing := range fired {
		t.next = append(t.next, t.head[firing.Option])
		t.head[firing.Option] = int32(i + 1)
		term := &d.Terms[firing.Option]
		leastArea = Max(leastArea, term.Width*p.Options[firing.Option].Imply.Func()(firing.Degree, term.Level))
	}
	t.allowance, t.negligible = d.Tolerance*leastArea, 0
	if d.Smooth {
		t.negligible = t.allowance / (d.Axis.High - d.Axis.Low) / float64(16*len(fired))
	}
}

// enter gathers a panel's strands, and the cuts at which they bend.
func (t *tracer) enter(panel int) {
	at := &t.Panels[panel]
	t.panel, t.strands, t.cuts, t.splits = panel, t.strands[:0], t.cuts[:0], 2000
	for i := range at.Pieces {
		piece := &at.Pieces[i]
		if Max(piece.Y[0], piece.Y[6]) < t.negligible {
			continue
		}
		for link := t.head[piece.Option]; link > 0; link = t.next[link-1] {
			t.strands = append(t.strands, strand{
				piece: piece, degree: t.fired[link-1].Degree, imply: t.base.Options[piece.Option].Imply,
				flatFrom: at.To, flatTo: at.From,
			})
			t.bend(&t.strands[len(t.strands)-1], at)
		}
	}
}

func (t *tracer) bend(s *strand, at *Panel) {
	switch s.imply {
	case ByMin:
		first, last := s.piece.Y[0], s.piece.Y[6]
		switch x := t.cut(s.piece, at, s.degree); {
		case Min(first, last) >= s.degree:
			s.flatFrom, s.flatTo = at.From, at.To
		case first > s.degree:
			s.flatFrom, s.flatTo = at.From, x
		case last > s.degree:
			s.flatFrom, s.flatTo = x, at.To
		}
	case ByNilpotentMin:
		t.cut(s.piece, at, s.degree)
		t.cut(s.piece, at, 1-s.degree)
	case ByBoundedDifference:
		t.cut(s.piece, at, 1-s.degree)
	default:
	}
}

// cut notes where a piece passes a level, if it does, and returns that place.
func (t *tracer) cut(piece *Piece, at *Panel, level float64) (x float64) {
	y := &piece.Y
	switch {
	case Min(y[0], y[6]) >= level || Max(y[0], y[6]) <= level:
		return at.To
	case piece.Straight:
		x = at.From + float64((level-y[0])/(y[6]-y[0])*(at.To-at.From))
	default:
		i := 1
		for (y[i] < level) == (y[0] < level) {
			i++
		}
		shape, width := t.Terms[piece.Option].Shape, at.To-at.From
		x = Root(func(x float64) float64 { return shape.At(x) - level },
			at.From+float64(fractions[i-1]*width), at.From+float64(fractions[i]*width), y[i-1]-level, y[i]-level, t.precision()*width)
	}
	x = min(x, at.To)
	i := len(t.cuts)
	for t.cuts = append(t.cuts, x); i > 0 && t.cuts[i-1] > x; i-- {
		t.cuts[i] = t.cuts[i-1]
	}
	t.cuts[i] = x
	return x
}

// precision is how closely to place a corner, as a part of its panel. An area
// feels only the square of that error.
func (t *tracer) precision() float64 {
	if t.Reduce == Centroid && t.Smooth {
		return 1e-5
	}
	return 0
}

func (t *tracer) tracePanel() {
	at := &t.Panels[t.panel]
	from := at.From
	t.cuts = append(t.cuts, at.To)
	for _, to := range t.cuts {
		if to > from {
			t.traceCurves(from, to)
			from = to
		}
	}
}

// term is a strand's membership at x, before the firing acts on it.
func (t *tracer) term(s *strand, x float64) float64 {
	at, y := &t.Panels[t.panel], &s.piece.Y
	switch {
	case x == at.From:
		return y[0]
	case x == at.To:
		return y[6]
	case s.piece.Straight:
		return y[0] + float64((y[6]-y[0])*((x-at.From)/(at.To-at.From)))
	}
	return t.Terms[s.piece.Option].Shape.At(x)
}

func (t *tracer) implied(s *strand, x float64) float64 {
	if s.flatFrom <= x && x <= s.flatTo {
		return s.degree
	}
	return s.imply.Func()(s.degree, t.term(s, x))
}

func (t *tracer) outline(x float64) (y float64) {
	join := t.base.Aggregate.Func()
	for i := range t.strands {
		y = join(y, t.implied(&t.strands[i], x))
	}
	return y
}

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
	switch {
	case from < split && split < to && t.splits > 0:
		t.splits--
		t.traceCurves(from, split)
		t.traceCurves(split, to)
	case area > 0 && t.Reduce > Bisector:
		t.follow(span{t.panel, from, to, y[0], y[6], area, moment})
	case area > 0:
		t.keep(span{t.panel, from, to, y[0], y[6], area, moment})
	}
}

// follow joins the spans of one slope, so that only its ends can count as maxima. Near a
// rounded peak the degrees all tie, and any cut there would pass for the edge of a plateau.
func (t *tracer) follow(s span) {
	trend, last := t.trendOf(&s), t.slope.last
	turnsBack := trend > 0 && s.first < last*(1-value.Tie) || trend < 0 && last < s.first*(1-value.Tie)
	if trend != t.trend || s.from != t.slope.to || turnsBack {
		t.endSlope()
	}
	switch {
	case trend == 0:
		t.keep(s)
	case t.trend == 0:
		t.slope, t.trend = s, trend
		t.slope.panel = straight // it has no inner peak to search for
	default:
		t.slope.to, t.slope.last, t.slope.area = s.to, s.last, t.slope.area+s.area
	}
}

func (t *tracer) endSlope() {
	if t.trend != 0 {
		t.keep(t.slope)
	}
	t.trend = 0
}

// trendOf is the way in which the span just sampled runs, or 0 if it may be level or turn.
// Strands that are as high as the outline decide that, and without those all must agree.
func (t *tracer) trendOf(of *span) int32 {
	const near = 1 - value.Tie
	led, sum := false, 0.0
	for i := range t.strands {
		led, sum = led || t.strands[i].leads(of), sum+t.strands[i].atStart+t.strands[i].atFinish
	}
	if by := t.base.Aggregate; (by == ByBoundedSum || by == ByDrasticSum || by == ByNilpotentMax) &&
		Min(of.first, of.last) >= near && Min(sum, 2) < Max(sum, 2)*near {
		return 0 // the norm holds it at 1
	}
	var trend int32
	for i := range t.strands {
		s := &t.strands[i]
		if led && !s.leads(of) || s.atStart+s.atFinish == 0 {
			continue
		}
		clips := (s.imply == ByMin || s.imply == ByNilpotentMin) && s.degree < 2*t.Terms[s.piece.Option].Level
		level := s.piece.Trend == 0 || clips && Min(s.atStart, s.atFinish) >= s.degree*near
		if level && led || !level && s.piece.Trend == -trend {
			return 0
		}
		if !level {
			trend = s.piece.Trend
		}
	}
	return trend
}

func (s *strand) leads(of *span) bool {
	return s.atStart >= of.first*(1-value.Tie) && s.atFinish >= of.last*(1-value.Tie)
}

// keep is the only place where a list grows without a known bound, so C has its own.
func (t *tracer) keep(s span) { t.spans = append(t.spans, s) }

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
