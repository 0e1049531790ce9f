package fuzzy

import (
	"math"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Flank is a straight side of a term.
type Flank struct{ From, To, First, Last, Slope float64 }

// Broken is an option's set as a row of lines, without gaps.
type Broken struct {
	Option int32
	Clips  bool // its implication is min, and otherwise product
	Peak   float64
	Lines  []Flank
}

// Lines defuzzifies straight terms under max, by building their exact envelope.
type Lines struct {
	Axis   Axis
	Reduce Reduction
	Terms  []Broken // in the order in which they start
	Steps  []Step   // for the bisector, where they can serve
}

// A line is a stretch of an envelope. It starts where the one before it ends.
type line struct{ to, last, slope, top float64 }

func (l *line) at(x float64) float64 { return l.last - float64(l.slope*(l.to-x)) }

// upTo is the line, cut short.
func (l *line) upTo(x float64) line { return line{x, l.at(x), l.slope, l.top} }

// Defuzzify implements Defuzzifier.
func (d *Lines) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	if x := bisect(d.Steps, f[p.Degrees:]); !math.IsNaN(x) {
		return x
	}
	return d.reduce(f[p.Degrees:], w)
}

var spareWork = sync.Pool{New: func() any { return new(Work) }}

// Of implements Leveller.
func (d *Lines) Of(levels []float64) float64 {
	if x := bisect(d.Steps, levels); !math.IsNaN(x) {
		return x
	}
	w := spareWork.Get().(*Work)
	result := d.reduce(levels, w)
	spareWork.Put(w)
	return result
}

// reduce lays each term over the part of the envelope that reaches past the
// term's start; what lies before that is final.
func (d *Lines) reduce(levels []float64, w *Work) float64 {
	if w.spans = w.spans[:0]; d.Reduce == Centroid {
		w.spans = append(w.spans, span{})
	}
	open, spare := w.lines[0][:0], w.lines[1][:0]
	x, lowest := 0.0, 0.0
	if d.Reduce > Bisector { // only the highest terms can hold a maximum
		for i := range d.Terms {
			lowest = Max(lowest, d.Terms[i].height(levels)*(1-2*value.Tie))
		}
	}
	for i := range d.Terms {
		term := &d.Terms[i]
		if level := levels[term.Option]; term.height(levels) > lowest {
			start := term.Lines[0].From
			if done, split := d.settle(w, open, x, start), len(open); done == split {
				open = term.appendLines(open[:0], level)
			} else {
				open = term.appendLines(open, level)
				open, spare = envelope(spare[:0], open[done:split], open[split:], start), open
			}
			x = start
		}
	}
	d.settle(w, open, x, math.Inf(1))
	w.lines[0], w.lines[1] = open, spare
	return reduceSpans(w.spans, d.Axis, d.Reduce, nil)
}

// settle turns the lines from x up to a limit into spans, and counts those that
// it has used up.
func (d *Lines) settle(w *Work, lines []line, x, limit float64) int {
	for i := range lines {
		l := &lines[i]
		to, last := l.to, l.last
		if to > limit {
			to, last = limit, l.at(limit)
		}
		// A faint firing puts the line's top within rounding of 0.
		first, last, width := Min(l.at(x), l.top), Min(last, l.top), to-x
		if area := float64((first + last) * width / 2); area > 0 {
			moment := float64(area*((x+to)/2-d.Axis.Origin)) + float64((last-first)*width*width*(1.0/12))
			if d.Reduce == Centroid { // it needs only the sums
				w.spans[0].area += area
				w.spans[0].moment += moment
			} else {
				w.spans = append(w.spans, span{straight, x, to, first, last, area, moment})
			}
		}
		if x = to; l.to > limit {
			return i
		}
	}
	return len(lines)
}

func (b *Broken) height(levels []float64) float64 {
	return Conjoin(levels[b.Option], b.Peak, b.Clips)
}

// appendLines adds the term as a firing shapes it.
func (b *Broken) appendLines(lines []line, level float64) []line {
	for i := range b.Lines {
		switch l := &b.Lines[i]; {
		case !b.Clips:
			lines = append(lines, line{l.To, l.Last * level, l.Slope * level, level})
		case Max(l.First, l.Last) <= level:
			lines = append(lines, line{l.To, l.Last, l.Slope, level})
		case Min(l.First, l.Last) >= level:
			lines = append(lines, line{l.To, level, 0, level})
		case l.First < level:
			lines = append(lines, line{l.From + (level-l.First)/l.Slope, level, l.Slope, level}, line{l.To, level, 0, level})
		default:
			lines = append(lines, line{l.To + (level-l.Last)/l.Slope, level, 0, level}, line{l.To, l.Last, l.Slope, level})
		}
	}
	return lines
}

// envelope appends the higher of two rows of lines, both starting at x.
func envelope(out, a, b []line, x float64) []line {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		high, low := &a[i], &b[j]
		to := min(high.to, low.to)
		i, j = i+count(high.to <= low.to), j+count(low.to <= high.to)
		if to <= x {
			continue
		}
		before, after := high.at(x)-low.at(x), high.at(to)-low.at(to)
		if after < 0 || after == 0 && before < 0 {
			high, low, before, after = low, high, -before, -after
		}
		if before < 0 {
			crossing := x + float64((to-x)*(before/(before-after)))
			out = append(out, low.upTo(crossing))
		}
		out, x = append(out, high.upTo(to)), to
	}
	return append(append(out, a[i:]...), b[j:]...)
}
