package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Steps of descent, after a small change and after a large one.
const fewSteps, manySteps = 8, 30

// leastScale keeps a weak effect from vanishing, so that many such can add up.
func (f *fit) leastScale() int {
	if f.classes > 0 {
		return -6
	}
	return int(math.Log2(f.dispersion)) - 9
}

// summarise takes a pull by row, which includes what the effect explains now.
func (f *fit) summarise(h *head, s basis, pull []float64) summary {
	rows := summary{s, s.gram(h.live, h.bend), s.gather(h.live, pull), f.dispersion, f.leastScale(), nil}
	if s.isPair() {
		return rows.withMargins()
	}
	return rows
}

// startStraight gives each feature the plainest effect.
func (f *fit) startStraight() {
	scale := 0
	if f.classes == 0 {
		scale = int(math.Log2(f.dispersion)) - 2
	}
	for _, h := range f.heads {
		for _, feature := range f.features {
			a := cmp.Or(feature.line, feature.fine)
			h.effects = append(h.effects, &effect{choice: choice{basis: basis{a: a}, prior: a.priors[0], scale: scale}, values: make([]float64, a.size)})
		}
	}
	f.settle(manySteps / 2)
}

// review gives each effect the form with the most evidence, and drops those whose evidence is below a bar.
func (f *fit) review(bar float64) {
	own, pull := f.byRow(), f.byRow()
	for _, h := range f.heads {
		baseline := h.effects[0]
		h.effects = slices.DeleteFunc(h.effects, func(e *effect) bool {
			if e == baseline || e.pinned || f.ctx.Err() != nil {
				return false
			}
			f.release(h, e, own, pull)
			best := f.choose(h, e.choice, pull)
			if best.evidence < bar {
				h.pull, pull = pull, h.pull // so that another effect can stand in for it
				return true
			}
			f.reform(h, e, best, own)
			return false
		})
	}
	f.restore(f.save())
}

// centre moves an effect's mean to the baseline.
func (h *head) centre(e *effect) {
	masses := e.gather(h.live, h.bend)
	mean := floats.Dot(masses, e.values) / max(floats.Sum(masses), finest)
	floats.AddConst(-mean, e.values)
	h.effects[0].values[0] += mean
}

// release finds the pull that the rows would have without an effect, and the effect's own share of that.
func (f *fit) release(h *head, e *effect, own, pull []float64) {
	h.centre(e)
	clear(own)
	e.add(own, e.values)
	for _, row := range h.live {
		own[row] *= h.bend[row]
		pull[row] = h.pull[row] + own[row]
	}
}

// reform gives a released effect another form, with the values that come nearest to its own.
func (f *fit) reform(h *head, e *effect, form choice, own []float64) {
	if form.basis != e.basis {
		rows := f.summarise(h, form.basis, own)
		e.values = rows.solve(form)
	}
	e.choice = form
}

// choose finds the best form for an effect. A table keeps its size.
func (f *fit) choose(h *head, now choice, pull []float64) choice {
	const forBending = 0.7 // few effects are truly straight, and a line has the fewer ways to be likely
	if now.isPair() {
		s := f.summarise(h, now.basis, pull)
		best := s.climb(now.prior, now.scale)
		best.freedom = s.freedom(best)
		return best
	}
	best, rows := choice{evidence: math.Inf(-1)}, summary{}
	for _, a := range []*axis{now.a.line, now.a.fine} {
		if a == nil {
			continue
		}
		s := f.summarise(h, basis{a: a}, pull)
		for _, p := range a.priors {
			c := s.climb(p, now.scale)
			if now.scale = c.scale; len(a.knots) > 2 {
				c.evidence += forBending
			}
			c.evidence -= min(float64(len(a.elements))/20, 3) // a long list must earn its reading
			if !(c.evidence <= best.evidence) {
				best, rows = c, s
			}
		}
	}
	best.freedom = rows.freedom(best)
	return best
}

// strength is about how much the loss would rise without an effect.
func (f *fit) strength(h *head, e *effect) float64 {
	gram := e.gram(h.live, h.bend)
	pushed := gram.times(e.values)
	sum := floats.Sum(pushed)
	return floats.Dot(pushed, e.values) - sum*sum/max(gram.total(), finest) + f.dispersion*e.precision()*floats.Dot(e.prior.times(e.values), e.values)
}

// direct makes each effect rise or fall that must, and fits the others around it.
func (f *fit) direct() {
	h := f.heads[0]
	if len(f.Rising)+len(f.Falling) == 0 {
		return
	}
	for _, e := range h.effects[1:] {
		if e.a.direction != 0 {
			monotone(e.values[:len(e.a.knots)], e.gather(h.live, h.bend), e.a.direction)
			e.pinned = true
		}
	}
	f.restore(f.save())
	f.settle(manySteps)
}

// monotone pools neighbours that go the wrong way.
func monotone(values, masses []float64, direction float64) {
	type pool struct {
		mean, mass float64
		from       int
	}
	var pools []pool
	for i, x := range values {
		p := pool{x, masses[i] + finest, i}
		for len(pools) > 0 && direction*(pools[len(pools)-1].mean-p.mean) > 0 {
			q := pools[len(pools)-1]
			p, pools = pool{(p.mean*p.mass + q.mean*q.mass) / (p.mass + q.mass), p.mass + q.mass, q.from}, pools[:len(pools)-1]
		}
		pools = append(pools, p)
		for k := p.from; k <= i; k++ {
			values[k] = p.mean
		}
	}
}
