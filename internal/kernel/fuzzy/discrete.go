package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Strongest returns the index of the highest degree, the first on a tie, and
// NaN where all are 0.
func Strongest(degrees []float64) float64 {
	best, toBeat := math.NaN(), 0.0
	for i, degree := range degrees {
		if degree > toBeat {
			best, toBeat = float64(i), degree*(1+value.Tie)
		}
	}
	return best
}

// Choice decides a category whose options are its elements, in order.
type Choice struct{}

// Defuzzify implements Defuzzifier.
func (Choice) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 {
	return Strongest(f[p.Degrees:][:p.Graded])
}

// Composition builds a set over a discrete universe from its options' sets, and
// gives its strongest element.
type Composition struct {
	Elements int32 // the first of their slots
	Sets     [][]float64
}

// Defuzzify implements Defuzzifier.
func (d *Composition) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	result := f[d.Elements:][:len(d.Sets[0])]
	clear(result)
	join := p.Aggregate.Func()
	for _, firing := range p.merged(f, w) {
		imply := p.Options[firing.Option].Imply.Func()
		for i, degree := range d.Sets[firing.Option] {
			result[i] = join(result[i], imply(firing.Degree, degree))
		}
	}
	return Strongest(result)
}

// merged lists what fired, with one entry per option where max makes that enough.
func (p *RuleBase) merged(f []float64, w *Work) []Firing {
	if p.Aggregate != ByMax {
		return w.Fired
	}
	w.merged = w.merged[:0]
	for option, degree := range f[p.Degrees:][:p.Graded] {
		if degree > 0 {
			w.merged = append(w.merged, Firing{Option: int32(option), Degree: degree})
		}
	}
	return w.merged
}

// Height is the possibility of a term given a discrete set: the height of the
// smaller of the two. It is unknown where the set has no value.
func Height(set, term []float64) float64 {
	height := 0.0
	for i, degree := range term {
		height = max(height, min(set[i], degree))
	}
	return height
}

// Possibility is the degree of a term on a range, given a fuzzy number.
type Possibility struct {
	Term  Shape
	Turns []float64 // in order; the term is monotone between them
}

// Of returns the height of the smaller of the term and the trapezoid a, b, c, d.
func (p *Possibility) Of(a, b, c, d float64) float64 {
	height := Max(p.onFlank(a, b), p.onFlank(d, c))
	for _, x := range p.Turns {
		if b < x && x < c {
			height = Max(height, p.Term.At(x))
		}
	}
	return height
}

func (p *Possibility) onFlank(foot, top float64) float64 {
	height := p.Term.At(top)
	if foot == top {
		return height
	}
	flank := func(x float64) float64 { return (x - foot) / (top - foot) }
	excess := func(x float64) float64 { return p.Term.At(x) - flank(x) }
	from, end := min(foot, top), max(foot, top)
	for i := 0; from < end; i++ {
		to := end
		if i < len(p.Turns) {
			to = min(end, p.Turns[i])
		}
		if to <= from {
			continue
		}
		if atFrom, atTo := excess(from), excess(to); (atFrom < 0) != (atTo < 0) {
			height = Max(height, flank(Root(excess, from, to, atFrom, atTo, 0)))
		}
		height = Max(height, Max(Min(p.Term.At(from), flank(from)), Min(p.Term.At(to), flank(to))))
		from = to
	}
	return height
}
