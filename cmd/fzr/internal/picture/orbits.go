package picture

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
)

// A body is a place or a transition as it is drawn, or a bundle of many.
type body struct {
	places      []*place
	transitions []*transition
	from        []*body // what has an arc to it
	radius      float64
	turn        float64 // clockwise from the top, as a share of the circle
}

func (b *body) has(role lang.Role) bool {
	return slices.ContainsFunc(b.places, func(p *place) bool { return p.role == role })
}

// An orbit is a circle of bodies. A ring has one for its transitions, one for the
// places they write, and more for what is computed from those.
type orbit struct {
	ring, depth int // transitions have depth -1
	radius      float64
	bodies      []*body
}

// A system is a net laid out in circles, from the outside in.
type system struct {
	orbits                      []*orbit
	ofPlace                     map[*place]*body
	foldedFrom, foldedTo        int // rings that are drawn as one, if the second is greater
	bundledRules, bundledPlaces bool
}

func (n *net) lastRing() (ring int) {
	for _, p := range n.places {
		ring = max(ring, p.ring)
	}
	return ring
}

// depths counts the formulas and clauses between each place and its ring's transitions.
func (n *net) depths(deepest int) map[*place]int {
	depths := map[*place]int{}
	var depthOf func(p *place) int
	depthOf = func(p *place) int {
		if _, seen := depths[p]; !seen {
			depths[p] = 0 // in case of recursion
			for _, source := range p.sources {
				if source.ring == p.ring {
					depths[p] = min(deepest, max(depths[p], 1+depthOf(source)))
				}
			}
		}
		return depths[p]
	}
	for _, p := range n.places {
		depthOf(p)
	}
	return depths
}

// layOut spreads a net between two radii. Where a circle is crowded, it keeps the
// strongest transitions and the outputs, and bundles the rest.
func (n *net) layOut(outer, inner float64, strength map[*transition]float64) *system {
	const leastGap = 19
	s := &system{ofPlace: map[*place]*body{}}
	room := int((outer-inner)/leastGap) + 1
	if rings := max(2, (room-1)/2); n.lastRing() > rings {
		s.foldedFrom, s.foldedTo = (rings+1)/2, n.lastRing()-rings/2
	}
	depths := n.depths(min(5, max(0, room-2*n.lastRing()-1)))
	for _, p := range n.places {
		o := s.orbitAt(p.ring, depths[p])
		o.bodies = append(o.bodies, &body{places: []*place{p}})
	}
	for _, t := range n.transitions {
		o := s.orbitAt(t.ring, -1)
		o.bodies = append(o.bodies, &body{transitions: []*transition{t}})
	}
	slices.SortFunc(s.orbits, func(a, b *orbit) int { return cmp.Or(a.ring-b.ring, a.depth-b.depth) })
	for i, o := range s.orbits {
		if o.radius = outer - (outer-inner)*float64(i)/float64(max(len(s.orbits)-1, 1)); o.depth >= 0 {
			s.bundlePlaces(o)
		}
	}
	for _, o := range s.orbits {
		if o.depth < 0 {
			s.bundleTransitions(o, strength)
		}
	}
	s.link()
	var placed []*body
	for _, o := range s.orbits {
		o.spread(placed)
		placed = append(placed, o.bodies...)
	}
	return s
}

func (s *system) isFolded(ring int) bool {
	return s.foldedFrom > 0 && s.foldedFrom <= ring && ring <= s.foldedTo
}

func (s *system) orbitAt(ring, depth int) *orbit {
	if s.isFolded(ring) {
		ring, depth = s.foldedFrom, min(depth, 0)
	}
	i := slices.IndexFunc(s.orbits, func(o *orbit) bool { return o.ring == ring && o.depth == depth })
	if i < 0 {
		i, s.orbits = len(s.orbits), append(s.orbits, &orbit{ring: ring, depth: depth})
	}
	return s.orbits[i]
}

func (o *orbit) roomFor(spacing float64) int { return max(2, int(2*math.Pi*o.radius/spacing)) }

func (s *system) bundlePlaces(o *orbit) {
	kept := o.roomFor(64) - 1
	if s.isFolded(o.ring) {
		kept = 0
	}
	if len(o.bodies) > kept+1 {
		isOutput := func(b *body) bool { return b.has(lang.Output) }
		ranked := append(filtered(o.bodies, isOutput), slices.DeleteFunc(o.bodies, isOutput)...)
		rest := &body{places: mapped(ranked[kept:], func(b *body) *place { return b.places[0] })}
		o.bodies, s.bundledPlaces = slices.Concat(ranked[:kept], []*body{rest}), true
	}
	for _, b := range o.bodies {
		for _, p := range b.places {
			s.ofPlace[p] = b
		}
	}
}

func (s *system) bundleTransitions(o *orbit, strength map[*transition]float64) {
	const mostKept = 16
	if len(o.bodies) <= min(o.roomFor(18), 64) && !s.isFolded(o.ring) {
		return
	}
	of := func(b *body) float64 { return strength[b.transitions[0]] }
	kept := filtered(o.bodies, func(b *body) bool { return of(b) > 0 && !s.isFolded(o.ring) })
	slices.SortStableFunc(kept, func(a, b *body) int { return cmp.Compare(of(b), of(a)) })
	kept = kept[:min(len(kept), mostKept, o.roomFor(44))]
	var bodies []*body
	bundles := map[*body]*body{} // by the place that they write
	for _, b := range o.bodies {
		var target *body
		if t := b.transitions[0]; len(t.writes) > 0 {
			target = s.ofPlace[t.writes[0]]
		}
		switch {
		case slices.Contains(kept, b):
			bodies = append(bodies, b)
		case bundles[target] == nil:
			bundles[target], bodies = b, append(bodies, b)
		default:
			bundles[target].transitions, s.bundledRules = append(bundles[target].transitions, b.transitions...), true
		}
	}
	o.bodies = bodies
}

func (s *system) link() {
	arc := func(from, to *body) {
		if from != to && !slices.Contains(to.from, from) {
			to.from = append(to.from, from)
		}
	}
	for _, o := range s.orbits {
		for _, b := range o.bodies {
			for _, p := range b.places {
				for _, source := range p.sources {
					arc(s.ofPlace[source], b)
				}
			}
			for _, t := range b.transitions {
				for _, p := range t.reads {
					arc(s.ofPlace[p], b)
				}
				for _, p := range t.writes {
					arc(b, s.ofPlace[p])
				}
			}
		}
	}
}

// spread spaces the bodies evenly, in the order of what they come from, and turns
// them together to where their arcs are short and they crowd no others. The top
// stays clear for the way from the core to the supervisor.
func (o *orbit) spread(outer []*body) {
	const spared, trials = 0.03, 12
	for _, b := range o.bodies {
		placed := filtered(b.from, func(from *body) bool { return from.radius > o.radius })
		for _, from := range placed {
			b.turn += from.turn / float64(len(placed))
		}
	}
	slices.SortStableFunc(o.bodies, func(a, b *body) int { return cmp.Compare(math.Round(a.turn*1e6), math.Round(b.turn*1e6)) })
	place := func(shift float64) (cost float64) {
		for i, b := range o.bodies {
			b.radius, b.turn = o.radius, spared+(1-2*spared)*(float64(i)+0.5+shift)/float64(len(o.bodies))
			cost += b.awkwardness(outer)
		}
		return cost + shift*shift/20
	}
	best, least := 0.0, place(0)
	for trial := range trials + 1 {
		shift := 0.7 * (float64(trial)/trials - 0.5)
		if cost := place(shift); cost < least-1e-9 {
			best, least = shift, cost
		}
	}
	place(best)
}

func (b *body) awkwardness(outer []*body) (cost float64) {
	const elbowRoom = 64
	for _, from := range b.from {
		if from.radius > b.radius {
			cost += math.Pow(math.Remainder(from.turn-b.turn, 1), 2) / float64(len(b.from))
		}
	}
	for _, other := range outer {
		if gap := other.radius - b.radius; gap < elbowRoom {
			cost += 0.3 * max(0, 1-math.Hypot(gap, 2*math.Pi*b.radius*math.Remainder(other.turn-b.turn, 1))/elbowRoom)
		}
	}
	return cost
}
