package hopfield

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Synapse is the weight J of a set of atoms. With S = ±1, it adds
// −(r−1)!·J·ΠS to the energy, where r is the number of atoms.
type Synapse struct {
	Atoms  []int
	Weight float64
}

// Learning is a way to find the synapses. Both give the same.
type Learning int

// The learning rules.
const (
	Abdullah Learning = iota // compares the coefficients of cost and energy
	Hebb                     // strengthens the synapses for each assignment that satisfies a constraint
)

// MostTerms limits the work of multiplying a network out.
const MostTerms = 5_000_000

// Expansion counts the terms that Synapses would sum, and the constraints that
// it would leave out for having more atoms than order.
func (n *Network) Expansion(order int) (terms float64, factored int) {
	for c := range n.Constraints {
		if k := len(n.Of(c)); k <= order {
			terms += math.Ldexp(1, k) - 1
		} else {
			factored++
		}
	}
	return terms, factored
}

// Synapses multiplies out the constraints of at most order atoms. It returns the
// weights that are not 0, those of the most atoms first.
func (n *Network) Synapses(learning Learning, order int) []Synapse {
	var synapses []Synapse
	places := map[string]int{}
	var key []byte
	var atoms []int
	weight := n.weigher()
	for c, constraint := range n.Constraints {
		literals := n.Of(c)
		if len(literals) > order {
			continue
		}
		var terms []float64
		if learning == Abdullah && constraint.Need == 1 {
			terms = compared(literals)
		} else {
			terms = n.rehearsed(c, literals)
		}
		for set := 1; set < len(terms); set++ {
			key, atoms = key[:0], atoms[:0]
			term := weight(c) * terms[set]
			for rest := uint(set); rest != 0; rest &= rest - 1 {
				atom := literals[bits.TrailingZeros(rest)].Atom()
				key, atoms = binary.AppendUvarint(key, uint64(atom)), append(atoms, atom)
			}
			place, known := places[string(key)]
			if !known {
				place = len(synapses)
				places[string(key)], synapses = place, append(synapses, Synapse{Atoms: slices.Clone(atoms)})
			}
			synapses[place].Weight += float64(term)
		}
	}
	synapses = slices.DeleteFunc(synapses, func(s Synapse) bool { return s.Weight == 0 })
	for i, s := range synapses {
		synapses[i].Weight /= s.orderings()
	}
	slices.SortFunc(synapses, func(a, b Synapse) int {
		if len(a.Atoms) != len(b.Atoms) {
			return cmp.Compare(len(b.Atoms), len(a.Atoms))
		}
		return slices.Compare(a.Atoms, b.Atoms)
	})
	return synapses
}

// compared gives, for each set T of a clause's k literals, (−1)^(r+1)·2⁻ᵏ·Πσ,
// where σ is 1 for a positive literal and −1 for a negative one.
func compared(literals []Literal) []float64 {
	terms := []float64{-math.Ldexp(1, -len(literals))}
	for _, literal := range literals {
		for _, term := range terms {
			terms = append(terms, -term*spin(literal.Positive()))
		}
	}
	return terms
}

// rehearsed gives, for each set of a constraint's atoms, 2⁻ᵏ times the sum of ΠS
// over the assignments, each once for every unit that it meets. The sums share
// their work as a Walsh-Hadamard transform.
func (n *Network) rehearsed(c int, literals []Literal) []float64 {
	terms := []float64{0} // at first, the sizes that hold in each assignment
	for _, t := range n.terms(nil, c) {
		times, half := float64(t.Size), len(terms)
		terms = append(terms, terms...)
		holding := terms[:half]
		if t.Literal.Positive() {
			holding = terms[half:]
		}
		for i := range holding {
			holding[i] += times
		}
	}
	for i, held := range terms {
		terms[i] = math.Ldexp(min(held, float64(n.Constraints[c].Need)), -len(literals))
	}
	for bit := 1; bit < len(terms); bit *= 2 {
		for i := range terms {
			if i&bit == 0 {
				terms[i], terms[i|bit] = terms[i|bit]+terms[i], terms[i|bit]-terms[i]
			}
		}
	}
	return terms
}

func spin(truth bool) float64 {
	if truth {
		return 1
	}
	return -1
}

// orderings is (r−1)!.
func (s Synapse) orderings() float64 {
	product := 1.0
	for i := 2; i < len(s.Atoms); i++ {
		product *= float64(i)
	}
	return product
}

// Energy is the synapse's part of a state's energy.
func (s Synapse) Energy(state []bool) float64 {
	energy := -s.orderings() * s.Weight
	for _, atom := range s.Atoms {
		energy *= spin(state[atom])
	}
	return energy
}
