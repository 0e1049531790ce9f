package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A part is an effect as it will be written. Its values are 0 on average.
type part struct {
	basis
	values     []float64 // by level or cell; of a curve, by its own knots and then for a gap
	knots      []float64
	importance float64 // the mean size of its value
	evidence   float64
}

// A sum is a head as it will be written, with the most important part first.
type sum struct {
	baseline float64
	parts    []*part
}

// price is the rise in twice the loss that one number less to read is worth.
func (f *fit) price() float64 {
	return max(f.dispersion, 1e-6) * (0.2 + 1e-4*float64(len(f.y))/float64(len(f.heads)))
}

// simplify leaves each effect the knots and groups that matter.
func (f *fit) simplify() (sums []sum) {
	const slight, doubtful = 0.005, 4 // a part with less importance and less evidence is not worth its lines
	all := make([]int32, len(f.y))
	for row := range all {
		all[row] = int32(row)
	}
	for _, h := range f.heads {
		s, curves := sum{baseline: h.effects[0].values[0]}, map[*feature]*part{}
		curveOf := func(x *feature, mayAdd bool) *part { // twins share one, or each would show half
			if x = cmp.Or(x.twin, x); curves[x] == nil && mayAdd {
				curves[x] = &part{basis: basis{a: x.fine}, values: make([]float64, x.fine.size)}
				s.parts = append(s.parts, curves[x])
			}
			return curves[x]
		}
		for _, e := range h.effects[1:] {
			if !e.isPair() {
				curve := curveOf(e.a.feature, true)
				floats.Add(curve.values, e.a.refine(e.values))
				curve.evidence += e.evidence
			}
		}
		for _, e := range h.effects[1:] {
			if e.isPair() {
				table := &part{basis: e.basis, values: slices.Clone(e.values), evidence: e.evidence}
				table.purify(e.gather(all, f.weights), curveOf(e.a.feature, f.Rules == 0), curveOf(e.b.feature, f.Rules == 0))
				s.parts = append(s.parts, table)
			}
		}
		own, total := f.byRow(), 0.0
		for _, p := range s.parts {
			if !p.isPair() {
				f.shorten(h, p)
			}
			values := p.values
			if p.knots != nil {
				values = (&axis{feature: p.a.feature, knots: p.knots}).refine(values)
			}
			clear(own)
			p.add(own, values)
			mean := floats.Dot(own, f.weights) / floats.Sum(f.weights)
			floats.AddConst(-mean, p.values)
			for row, weight := range f.weights {
				p.importance += weight * math.Abs(own[row]-mean)
			}
			s.baseline, p.importance = s.baseline+mean, p.importance/floats.Sum(f.weights)
			total += p.importance
		}
		s.parts = slices.DeleteFunc(s.parts, func(p *part) bool { return p.importance < 1e-6 || p.importance < slight*total && p.evidence < doubtful })
		slices.SortStableFunc(s.parts, func(a, b *part) int { return cmp.Compare(b.importance, a.importance) })
		sums = append(sums, s)
	}
	return sums
}

// purify moves what a table says of one feature alone into that feature's curve, if it
// has one, so that the two do not cancel.
func (p *part) purify(masses []float64, down, across *part) {
	const rounds = 12
	move := func(to *part, a *axis, length, stride, step int) {
		if to == nil {
			return
		}
		means := make([]float64, a.size)
		for i := range means {
			var sum, mass float64
			for j := range length {
				sum, mass = sum+masses[i*stride+j*step]*p.values[i*stride+j*step], mass+masses[i*stride+j*step]
			}
			means[i] = sum / (mass + 0.1) // a level without rows has no mean
			for j := range length {
				p.values[i*stride+j*step] -= means[i]
			}
		}
		floats.Add(to.values, a.refine(means))
	}
	for range rounds {
		move(down, p.a, p.b.size, p.b.size, 1)
		move(across, p.b, p.a.size, 1, p.b.size)
	}
}

// shorten takes a part on a fine axis.
func (f *fit) shorten(h *head, p *part) {
	// A row counts by the loss's curvature, but a little even where the answer is sure.
	masses, counts := p.gather(h.live, h.bend), p.gather(h.live, f.weights)
	floats.AddScaled(masses, 0.1*floats.Sum(masses)/max(floats.Sum(counts), 1), counts)
	floats.AddConst(1e-3*(floats.Sum(masses)/float64(len(masses))+1e-6), masses)
	if p.a.isCategory() {
		known := len(p.values) - count(p.a.hasGaps)
		group(p.values[:known], masses, f.price(), f.mostGroups)
		return
	}
	known := len(p.a.knots)
	knots, values := thin(p.a.knots, p.values[:known], masses, f.price())
	if p.a.direction != 0 {
		monotone(values, slices.Repeat([]float64{1}, len(values)), p.a.direction)
	}
	p.knots, p.values = knots, append(values, p.values[known:]...)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// group gives elements of like value their mean.
func group(values, masses []float64, price float64, most int) {
	type cluster struct {
		mean, mass float64
		levels     []int
	}
	var clusters []cluster
	for level, x := range values {
		clusters = append(clusters, cluster{x, masses[level], []int{level}})
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(a.mean, b.mean) })
	for len(clusters) > 1 {
		at, least := 0, math.Inf(1)
		for i, b := range clusters[1:] {
			a := clusters[i]
			if cost := (a.mean - b.mean) * (a.mean - b.mean) * a.mass * b.mass / (a.mass + b.mass); cost < least {
				at, least = i, cost
			}
		}
		if least > price/2 && len(clusters) <= most {
			break
		}
		a, b := clusters[at], clusters[at+1]
		clusters = slices.Replace(clusters, at, at+2, cluster{(a.mean*a.mass + b.mean*b.mass) / (a.mass + b.mass), a.mass + b.mass, append(a.levels, b.levels...)})
	}
	for _, c := range clusters {
		for _, level := range c.levels {
			values[level] = c.mean
		}
	}
}

// thin drops the knots that a curve can do without, and fits the values of the rest.
func thin(knots, values, masses []float64, price float64) (fewer, fitted []float64) {
	const most = 24
	fit := func(kept []float64) (fitted []float64, loss float64) {
		gram, pull := newBand(len(kept), 1), make([]float64, len(kept))
		for i, x := range knots {
			at, share := locate(kept, x)
			gram.addSquare(masses[i], at, 1-share, share)
			pull[at] += masses[i] * (1 - share) * values[i]
			pull[at+1] += masses[i] * share * values[i]
		}
		fitted = gram.factor().solve(pull)
		return fitted, -floats.Dot(fitted, pull)
	}
	if fewer = slices.Clone(knots); len(knots) < 3 {
		return fewer, slices.Clone(values)
	}
	fitted, loss := fit(fewer)
	for len(fewer) > 2 {
		// The knot whose loss bends the curve least.
		costs := make([]float64, len(fewer))
		for i, x := range knots {
			at, share := locate(fewer, x)
			costs[at] += masses[i] * (1 - share) * (1 - share)
			costs[at+1] += masses[i] * share * share
		}
		for k := range fewer {
			without := fitted[max(1, k-1)]
			if 0 < k && k < len(fewer)-1 {
				without = fitted[k-1] + (fitted[k+1]-fitted[k-1])*(fewer[k]-fewer[k-1])/(fewer[k+1]-fewer[k-1])
			}
			costs[k] *= (without - fitted[k]) * (without - fitted[k])
		}
		k := floats.MinIdx(costs)
		trial := slices.Delete(slices.Clone(fewer), k, k+1)
		refitted, worse := fit(trial)
		if worse-loss > price && len(fewer) <= most {
			break
		}
		fewer, fitted, loss = trial, refitted, worse
	}
	return fewer, fitted
}

// rulesOf counts what a reader must read of a part: a curve, each row of a table, and each
// group of elements but one.
func rulesOf(p *part) int {
	switch {
	case p.isPair():
		return min(p.a.size, p.b.size)
	case p.a.isCategory():
		return len(slices.Compact(slices.Sorted(slices.Values(p.values)))) - 1
	}
	return 1
}

// cost is the rules that an effect would take.
func (f *fit) cost(h *head, e *effect) int {
	p := &part{basis: e.basis, values: slices.Clone(e.values)}
	if !p.isPair() && p.a.isCategory() {
		f.shorten(h, p)
	}
	return rulesOf(p)
}
