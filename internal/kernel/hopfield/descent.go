package hopfield

import "slices"

// A descent goes downhill, and fills each local minimum that it meets by raising
// the weights of the constraints violated there. Now and then the weights ease
// back. The ideas are those of SAPS and NuWLS.
type descent struct {
	*fields
	temper
	medianCost, meanCost float64

	raised  []int32 // the constraints above their first weight
	minima  int
	unsaved []int32 // the atoms flipped since the run's best state, until they are too many
}

// A temper is one way to change the weights. No one suits every network, so runs take turns.
type temper struct {
	first, step, most float64 // for a soft constraint of typical cost, in hard steps
	even              float64 // typical costs added to each as it rises, so that cheap ones get their turn
	steep             bool    // weights follow the costs all the way up, and do not level off
	period            int     // local minima from one easing to the next
	kicks             int     // the percentage of local minima left by a forced flip
	eager             bool    // soft weights rise even while hard constraints are violated
	wishful           bool    // the first state follows the soft constraints too
}

// These complemented each other best on covering, packing, rostering, circuit and random problems.
var tempers = []temper{
	{first: 10, step: 0.3, most: 20, period: 1000, kicks: 30, eager: true},
	{first: 3, step: 0.1, most: 6, even: 1, period: 30, kicks: 100, wishful: true},
	{first: 3, step: 0.1, most: 30, steep: true, period: 10, kicks: 10},
	{first: 3, step: 0.3, most: 6, even: 1, period: 100, eager: true, wishful: true},
	{first: 10, step: 0.3, most: 12, period: 30, kicks: 30},
	{first: 10, step: 0.1, most: 40, steep: true, period: 300, kicks: 30, wishful: true},
}

const (
	hardStep       = 1 << 10 // a hard constraint's first weight, and its rise
	greatestWeight = 1 << 29
	mostRaised     = 200 // constraints in one local minimum
)

func newDescent(w *wiring) *descent {
	d := &descent{fields: newFields(w)}
	costs := make([]float64, 0, w.softCount)
	for c, constraint := range w.Constraints {
		if constraint.Weight != Hard {
			costs = append(costs, w.strength(int32(c))*w.grain(int32(c)))
		}
	}
	if slices.Sort(costs); len(costs) > 0 {
		d.medianCost = costs[len(costs)/2]
	}
	for _, cost := range costs {
		d.meanCost += cost / float64(len(costs))
	}
	return d
}

// relax looks first for any solution, with the soft weights 0, since their pull
// can keep tight constraints from ever being met. It sets out from a state, unless that is nil.
func (d *descent) relax(r *run, t temper, from []bool) {
	d.temper, d.raised, d.minima, d.unsaved = t, d.raised[:0], 0, d.unsaved[:0]
	if d.toil = 0; from == nil {
		d.decimate(d.state, &r.random, t.wishful)
	}
	copy(d.state, from)
	d.reset()
	copy(r.state, d.state)
	d.weigh(true)
	d.eager = false
	d.descend(r, func() bool { return d.penalty.Hard <= r.floor.Hard || r.spent > r.length/2 })
	d.weigh(false)
	d.eager = t.eager
	d.descend(r, func() bool { return !r.floor.below(d.penalty) })
}

// weigh gives the hard constraints, or the soft ones, their first weights.
func (d *descent) weigh(hard bool) {
	for c, constraint := range d.Constraints {
		if (constraint.Weight == Hard) == hard {
			d.reweigh(int32(c), d.weights(int32(c)).first)
		}
	}
}

func (d *descent) descend(r *run, done func() bool) {
	for allowed := r.allowance(256); allowed > 0 && !done(); allowed = r.allowance(256) {
		for ; allowed > 0 && !done() && d.toil < 1<<14; allowed-- {
			d.advance(r)
		}
		const toilOfAFlip = 16
		r.spent, d.toil = r.spent+d.toil/toilOfAFlip, 0
	}
	d.save(r)
}

// advance saves a state only at a turn, since most are followed by a better one.
func (d *descent) advance(r *run) {
	r.spent++
	atom := d.steepest(&r.random)
	if atom < 0 {
		d.save(r)
		if atom = d.escape(&r.random); atom < 0 {
			return
		}
	}
	before := d.penalty
	d.flip(atom)
	if before.below(r.best) && before.below(d.penalty) {
		d.state[atom] = !d.state[atom]
		d.keep(r, before)
		d.state[atom] = !d.state[atom]
	}
	if len(d.unsaved) <= d.Atoms/16 {
		d.unsaved = append(d.unsaved, atom)
	}
}

func (d *descent) save(r *run) {
	if d.penalty.below(r.best) {
		d.keep(r, d.penalty)
	}
}

func (d *descent) keep(r *run, p Penalty) {
	if len(d.unsaved) > d.Atoms/16 {
		copy(r.state, d.state)
	}
	for _, atom := range d.unsaved {
		r.state[atom] = d.state[atom]
	}
	d.unsaved = d.unsaved[:0]
	r.improve(p)
}

// escape changes the weights in a local minimum, and returns an atom to flip regardless, or -1.
func (d *descent) escape(random *Random) int32 {
	violated := d.hard
	if len(violated) == 0 {
		violated = d.soft
	} else if d.eager {
		d.raise(d.soft, random)
	}
	d.raise(violated, random)
	if d.minima++; d.minima%d.period == 0 {
		d.ease()
	}
	if random.Below(100) >= d.kicks {
		return -1
	}
	return d.mender(violated[random.Below(len(violated))])
}

// A ladder is the weights that a constraint goes through.
type ladder struct{ first, step, most int32 }

// weights levels off, unless steep, at some times the median cost. Otherwise a
// few great costs would leave nothing to tell the many small ones apart.
func (d *descent) weights(c int32) ladder {
	if d.Constraints[c].Weight == Hard {
		return ladder{hardStep, hardStep, greatestWeight}
	}
	const level = 8
	cost := d.strength(c) * d.grain(c)
	share := cost / (d.medianCost + cost/level)
	if d.steep {
		share = cost / d.meanCost
	}
	whole := func(steps float64) int32 { return max(1, int32(min(steps*hardStep, greatestWeight))) }
	return ladder{whole(share * d.first), whole((share + d.even) * d.step), whole((share + d.even) * d.most)}
}

func (d *descent) raise(violated []int32, random *Random) {
	for _, c := range violated[:min(len(violated), mostRaised)] {
		if len(violated) > mostRaised {
			c = violated[random.Below(len(violated))]
		}
		weight, ladder := d.tensions[c].weight, d.weights(c)
		if weight >= ladder.most {
			continue
		}
		if weight == ladder.first {
			d.raised = append(d.raised, c)
		}
		d.reweigh(c, weight+ladder.step)
	}
}

// ease takes an eighth off each rise, and a little more so that it comes to an end.
func (d *descent) ease() {
	still := d.raised[:0]
	for _, c := range d.raised {
		weight, ladder := d.tensions[c].weight, d.weights(c)
		weight = max(ladder.first, weight-(weight-ladder.first+ladder.step)/8-1)
		if d.reweigh(c, weight); weight > ladder.first {
			still = append(still, c)
		}
	}
	d.raised = still
}
