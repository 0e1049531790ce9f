package hopfield

import "math"

// Price sets the costs of the constraints, of which the hard ones' are ignored.
// The soft weights become whole numbers in the same proportions, so that sums
// are exact and a search does not depend on the scale of the costs.
func (n *Network) Price(costs []float64) {
	n.Costs = costs
	const exact, rounded = 1 << 52, 1 << 40 // the most that the weights sum to
	least, total := math.Inf(1), 0.0
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			least, total = min(least, costs[c]), total+float64(costs[c]*float64(constraint.Need))
		}
	}
	parts := 1.0 // into which the least cost must be cut
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard && total/least*parts <= exact {
			parts *= denominator(costs[c] / least * parts)
		}
	}
	if total/least*parts > exact {
		least, parts = total, rounded
	}
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			n.Constraints[c].Weight = uint64(max(1, math.Round(costs[c]/least*parts)))
		}
	}
}

// denominator is that of the simplest fraction that is x but for rounding.
func denominator(x float64) float64 {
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

// Cost sums the soft constraints that a state violates.
func (n *Network) Cost(state []bool) (cost float64) {
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			cost += float64(n.CostOf(c) * float64(n.Missed(c, state)))
		}
	}
	return cost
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

// weigher gives each constraint's weight in the energy.
func (n *Network) weigher() func(c int) float64 {
	hard := n.HardWeight()
	return func(c int) float64 {
		if n.Constraints[c].Weight == Hard {
			return hard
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
	literals, need := n.Of(c), int(n.Constraints[c].Need)
	exponent, members := 0, 0
	for len(literals) > 0 {
		times := repeats(literals)
		literals, exponent = literals[times:], exponent-1
		if times < need {
			members++
		}
	}
	ways := 1.0 // times 2 to the exponent, the chance that just so many members hold
	for held := 0; held < need && held <= members; held++ {
		mean += float64(float64(need-held) * math.Ldexp(ways, exponent))
		fraction, scale := math.Frexp(ways * float64(members-held) / float64(held+1))
		ways, exponent = fraction, exponent+scale
	}
	return mean
}
