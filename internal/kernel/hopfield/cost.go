package hopfield

import (
	"math"
	"sort"
)

// Price sets the costs of the constraints, of which the hard ones' are ignored.
// The soft weights become whole numbers in the same proportions, so that sums
// are exact and a search does not depend on the scale of the costs.
func (n *Network) Price(costs []float64) {
	n.Costs = costs
	// The most that the weights sum to. No weight is below 1, so coarser rounding would overprice a sum's fine units.
	const exact, rounded = 1 << 52, 1 << 51
	least, total := math.Inf(1), 0.0
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			least, total = min(least, costs[c]), total+float64(costs[c]*float64(constraint.Need))
		}
	}
	parts := 1.0 // into which the least cost must be cut
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard && total/least*parts <= exact {
			parts *= Denominator(costs[c] / least * parts)
		}
	}
	if total/least*parts > exact {
		least, parts, n.Rounded = total, rounded, true
	}
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			n.Constraints[c].Weight = uint64(max(1, math.Round(costs[c]/least*parts)))
		}
	}
}

// Denominator is that of the simplest fraction that is x but for rounding.
func Denominator(x float64) float64 {
	const rounding = 2e-15
	before, q := 0.0, 1.0
	for rest := x; ; { // along x's continued fraction
		multiple := float64(x * q)
		if rest -= math.Floor(rest); rest == 0 || math.Abs(multiple-math.Round(multiple)) <= rounding*multiple {
			return q
		}
		rest = 1 / rest
		before, q = q, float64(math.Floor(rest)*q)+before
	}
}

// CostOf is what each missed unit of a soft constraint costs.
func (n *Network) CostOf(c int) float64 {
	if n.Costs != nil {
		return n.Costs[c]
	}
	return float64(n.Constraints[c].Weight)
}

// Unit is the cost that a soft weight of 1 stands for.
func (n *Network) Unit() float64 {
	unit, greatest := 1.0, uint64(0)
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard && constraint.Weight > greatest {
			unit, greatest = n.CostOf(c)/float64(constraint.Weight), constraint.Weight
		}
	}
	return unit
}

// Measure is a sum as it was written, where the network's whole sizes only stand for it.
type Measure struct {
	Constraint int
	Unit       float64 // what a size of 1 stands for
	Doubt      float64 // how far rounding can move the sum
	Need       float64
	Literals   []Literal
	Sizes      []float64
}

func (n *Network) measure(c int) *Measure {
	i := sort.Search(len(n.Measures), func(i int) bool { return n.Measures[i].Constraint >= c })
	if i == len(n.Measures) || n.Measures[i].Constraint != c {
		return nil
	}
	return &n.Measures[i]
}

// UnitOf is the amount that a unit of a constraint stands for.
func (n *Network) UnitOf(c int) float64 {
	if m := n.measure(c); m != nil {
		return m.Unit
	}
	return 1
}

// Shortfall is Missed without the rounding of the sizes.
func (n *Network) Shortfall(c int, state []bool) float64 {
	m := n.measure(c)
	if m == nil || m.Doubt == 0 {
		return float64(n.Missed(c, state))
	}
	short := m.Need
	for i, literal := range m.Literals {
		if literal.holds(state) {
			short -= m.Sizes[i]
		}
	}
	const noise = 1e-14
	if short <= noise*m.Need {
		return 0
	}
	return short / m.Unit
}

// Cost sums the soft constraints that a state violates.
func (n *Network) Cost(state []bool) (cost float64) {
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			cost += float64(n.CostOf(c) * n.Shortfall(c, state))
		}
	}
	return cost
}

// Least is a cost that, as a search has shown, no solution goes below.
func (n *Network) Least(result *Result) float64 {
	if result.Proved && result.Solved() {
		return n.Cost(result.State)
	}
	unit := n.Unit()
	least := float64(unit * float64(result.Bound))
	for c, constraint := range n.Constraints {
		if !n.Rounded || constraint.Weight == Hard {
			continue
		}
		least -= float64(max(0, float64(unit*float64(constraint.Weight))-n.CostOf(c)) * float64(constraint.Need))
		if m := n.measure(c); m != nil {
			least -= float64(n.CostOf(c) * (m.Doubt / m.Unit))
		}
	}
	if n.Rounded {
		least *= 1 - 1e-12
	}
	return max(0, least)
}

// HardWeight is what a hard constraint weighs in the energy: 1 more than all soft costs together.
func (n *Network) HardWeight() float64 {
	weight := 1.0
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			weight += float64(n.CostOf(c) * float64(constraint.Need))
		}
	}
	return weight
}

// weigher gives the weight in the energy of a unit of each constraint.
func (n *Network) weigher() func(c int) float64 {
	hard := n.HardWeight()
	return func(c int) float64 {
		if n.Constraints[c].Weight == Hard {
			return hard * n.UnitOf(c)
		}
		return n.CostOf(c)
	}
}

// Energy is the Lyapunov function H: the weight that a state violates, less the
// mean of that over all states.
func (n *Network) Energy(state []bool) (energy float64) {
	weight := n.weigher()
	for c := range n.Constraints {
		energy += float64(weight(c) * (float64(n.Missed(c, state)) - n.meanMissed(c)))
	}
	return energy
}

// meanMissed is 2⁻ᵏ for a clause of k literals, and a binomial tail for a count.
func (n *Network) meanMissed(c int) (mean float64) {
	if n.Constraints[c].Weighted {
		return n.meanShort(c)
	}
	need, exponent, members := n.Constraints[c].Need, -len(n.Of(c)), int64(0)
	for i, end := n.span(c); i < end; i++ {
		if n.sizeAt(i) < need {
			members++
		}
	}
	ways := 1.0 // times 2 to the exponent, the chance that just so many members hold
	for held := int64(0); held < need && held <= members; held++ {
		mean += float64(float64(need-held) * math.Ldexp(ways, exponent))
		fraction, scale := math.Frexp(ways * float64(members-held) / float64(held+1))
		ways, exponent = fraction, exponent+scale
	}
	return mean
}

// meanShort follows the chance of each sum below the need. Where the sums are too many, it takes them as normal.
func (n *Network) meanShort(c int) (mean float64) {
	type outcome struct {
		sum    int64
		chance float64
	}
	const mostWork = 1 << 18
	need, terms, work := n.Constraints[c].Need, n.terms(nil, c), 0
	outcomes, next := []outcome{{0, 1}}, []outcome(nil)
	for _, t := range terms {
		if work += len(outcomes); work > mostWork {
			return normalShort(terms, need)
		}
		next = next[:0]
		without := outcomes
		for _, o := range outcomes {
			if o.sum += t.Size; o.sum >= need {
				break
			}
			for ; len(without) > 0 && without[0].sum < o.sum; without = without[1:] {
				next = append(next, without[0])
			}
			if len(without) > 0 && without[0].sum == o.sum {
				o.chance, without = o.chance+without[0].chance, without[1:]
			}
			next = append(next, o)
		}
		next = append(next, without...)
		outcomes, next = next, outcomes
		for i := range outcomes {
			outcomes[i].chance /= 2
		}
	}
	for _, o := range outcomes {
		mean += float64(o.chance * float64(need-o.sum))
	}
	return mean
}

func normalShort(terms []Term, need int64) float64 {
	gap, variance, chance := float64(need), 0.0, 1.0
	for _, t := range terms {
		if half := float64(t.Size) / 2; t.Size < need {
			gap, variance = gap-half, variance+float64(half*half)
		} else {
			chance /= 2
		}
	}
	spread := math.Sqrt(2 * variance)
	z := gap / spread
	return chance * (float64(gap*math.Erfc(-z)) + float64(spread*math.Exp(-z*z)/math.SqrtPi)) / 2
}
