package resonance

import (
	"math"
	"slices"
	"sort"
)

// The paper's network, step by step and with none of the kernel's short cuts.

func length(x []float64) float64 { return math.Sqrt(dot(x, x)) }

func combine(a float64, x []float64, b float64, y []float64) []float64 {
	sum := make([]float64, len(x))
	for i := range sum {
		sum[i] = a*x[i] + b*y[i]
	}
	return sum
}

func unit(x []float64) []float64 { return combine(1/length(x), x, 0, x) }

// settle iterates the input field twice.
func settle(s []float64, theta float64) []float64 {
	const a, b = 10, 10
	threshold := func(x []float64) []float64 {
		x = slices.Clone(x)
		for i := range x {
			if x[i] < theta {
				x[i] = 0
			}
		}
		return x
	}
	u, q := make([]float64, len(s)), make([]float64, len(s))
	for range 2 {
		u = unit(combine(1, threshold(unit(combine(1, s, a, u))), b, threshold(q)))
		q = unit(u)
	}
	return u
}

func resetLength(u, z []float64) float64 {
	p := combine(1, u, paperD, z)
	return length(combine(1, u, paperC, p)) / (length(u) + paperC*length(p))
}

type oracle struct {
	z        []float64
	children []*oracle
}

// learn tries the children from the most active down, and returns the leaf.
func (o *oracle) learn(u, vigilances []float64) *oracle {
	if len(vigilances) == 0 {
		return o
	}
	order := slices.Clone(o.children)
	sort.SliceStable(order, func(i, j int) bool { return dot(order[i].z, u) > dot(order[j].z, u) })
	for _, child := range order {
		if resetLength(u, child.z) >= vigilances[0] {
			child.z = combine(1, child.z, paperD*(1-paperD), combine(1/(1-paperD), u, -1, child.z))
			return child.learn(u, vigilances[1:])
		}
	}
	child := &oracle{z: combine(paperD, u, 0, u)}
	o.children = append(o.children, child)
	return child.learn(u, vigilances[1:])
}
