package hopfield

import "math"

// A settling is the classical relaxation, from one random state after another.
type settling struct {
	*wiring
	state []bool
	short []int64 // each constraint's Need, less the literals that hold
}

func (s *settling) relax(r *run, fuzzy bool) {
	blend := s.newBlend()
	for trial := true; trial; trial = r.allowance(1) > 0 {
		if r.random.Scatter(s.state); fuzzy {
			blend.start(s.state)
			for sweeps := 0; sweeps < mostSweeps && r.allowance(1) > 0 && blend.sweep(); sweeps++ {
				r.spent += int64(s.Atoms)
			}
			blend.round(s.state)
		}
		for c := range s.Constraints {
			s.short[c] = s.Network.short(c, s.state)
		}
		for moved := true; moved; moved = s.sweep() && r.allowance(1) > 0 {
			r.spent += int64(s.Atoms)
		}
		if p := s.Penalty(s.state); p.below(r.best) {
			copy(r.state, s.state)
			r.improve(p)
		}
	}
}

// sweep gives each neuron in turn the sign of its field, and reports whether any
// changed. One hard unit outweighs all soft costs, so the two are compared apart.
func (s *settling) sweep() (moved bool) {
	for atom, truth := range s.state {
		made := Is(atom, !truth)
		if mended, broken := s.exchange(made); broken.below(mended) {
			s.state[atom], moved = !truth, true
		} else {
			s.exchange(made.Not())
		}
	}
	return moved
}

func (s *settling) exchange(made Literal) (mended, broken Penalty) {
	s.move(made, -1, &mended)
	s.move(made.Not(), 1, &broken)
	return mended, broken
}

// move changes the shortfall of a literal's constraints, and adds up the units that it changes.
func (s *settling) move(literal Literal, by int64, p *Penalty) {
	for i, c := range s.with(literal) {
		before := s.short[c]
		s.short[c] += by * s.share(literal, i)
		units := by * (max(0, s.short[c]) - max(0, before))
		if weight := s.Constraints[c].Weight; weight == Hard {
			p.Hard = min(p.Hard+units, greatestSize)
		} else {
			p.Soft += weight * uint64(units)
		}
	}
}

// Memberships start as c-means gives them for the states ±1 and the centres ±4.
const (
	nearMembership = 25.0 / 34
	farMembership  = 9.0 / 34
	mostSweeps     = 100
	leastMove      = 1e-3
)

// A Blend gives each atom a membership of "true", and minimises the sum over the
// clauses of their weight times the product of their literals' squared falsities.
// That is fuzzy c-means with m = 2.
type Blend struct {
	*wiring
	Memberships []float64
	mass        []float64 // the sum of the truths of each constraint's literals
}

// NewBlend prepares the fuzzy relaxation of a network.
func NewBlend(n *Network) *Blend { return wire(n).newBlend() }

func (w *wiring) newBlend() *Blend {
	return &Blend{w, make([]float64, w.Atoms), make([]float64, len(w.Constraints))}
}

// Relax moves the memberships from a state until they rest, and rounds them into it.
// Unless it is nil, watch is called before each sweep and after the last.
func (b *Blend) Relax(state []bool, watch func()) {
	b.start(state)
	for sweeps, moved := 0, true; ; sweeps++ {
		if watch != nil {
			watch()
		}
		if !moved || sweeps == mostSweeps {
			break
		}
		moved = b.sweep()
	}
	b.round(state)
}

func (b *Blend) start(state []bool) {
	for atom, truth := range state {
		if b.Memberships[atom] = farMembership; truth {
			b.Memberships[atom] = nearMembership
		}
	}
	for c := range b.mass {
		b.mass[c] = 0
		for i, end := b.span(c); i < end; i++ {
			b.mass[c] += float64(float64(b.sizeAt(i)) * b.truth(b.Literals[i]))
		}
	}
}

func (b *Blend) truth(literal Literal) float64 {
	if literal.Positive() {
		return b.Memberships[literal.Atom()]
	}
	return 1 - b.Memberships[literal.Atom()]
}

func (b *Blend) sweep() (moved bool) {
	for atom, before := range b.Memberships {
		literal := Is(atom, true)
		up, down := b.pull(literal), b.pull(literal.Not())
		if up+down == 0 {
			continue
		}
		b.Memberships[atom] = up / (up + down)
		change := b.Memberships[atom] - before
		for i, c := range b.with(literal) {
			b.mass[c] += float64(change * float64(b.share(literal, i)))
		}
		for i, c := range b.with(literal.Not()) {
			b.mass[c] -= float64(change * float64(b.share(literal.Not(), i)))
		}
		moved = moved || math.Abs(change) >= leastMove
	}
	return moved
}

// pull is how strongly the constraints ask for a literal.
func (b *Blend) pull(literal Literal) (sum float64) {
	for i, c := range b.with(literal) {
		size := float64(b.share(literal, i))
		falsity := b.falsityWithout(c, literal, size)
		sum += float64(b.strength(c) * size * falsity * falsity)
	}
	return sum
}

// falsityWithout is how far a constraint fails if one literal does. For a count
// that is what the others' memberships leave wanting.
func (b *Blend) falsityWithout(c int32, literal Literal, size float64) float64 {
	const negligible = 1e-162 // its square is 0
	if need := b.Constraints[c].Need; need > 1 {
		return min(max(0, (float64(need)-b.mass[c])/size+b.truth(literal)), 1)
	}
	falsity := 1.0
	for _, other := range b.Of(int(c)) {
		if other != literal {
			falsity *= b.truth(other.Not())
		}
		if falsity < negligible {
			return 0
		}
	}
	return falsity
}

func (b *Blend) round(state []bool) {
	for atom, membership := range b.Memberships {
		if membership != 0.5 {
			state[atom] = membership > 0.5
		}
	}
}
