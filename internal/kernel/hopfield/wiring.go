package hopfield

// A wiring is a network with the way from each literal to its constraints.
// Runs share it and do not change it.
type wiring struct {
	*Network
	starts      []int32 // in occurrences, for each literal
	occurrences []int32
	unit        uint64 // the greatest common divisor of the soft weights
	softTotal   uint64 // in units
	softCount   int
}

func wire(n *Network) *wiring {
	w := &wiring{Network: n, starts: make([]int32, 2*n.Atoms+1), occurrences: make([]int32, len(n.Literals))}
	for _, literal := range n.Literals {
		w.starts[literal]++
	}
	for i := 1; i < len(w.starts); i++ {
		w.starts[i] += w.starts[i-1]
	}
	for c := len(n.Constraints) - 1; c >= 0; c-- {
		for _, literal := range n.Of(c) {
			w.starts[literal]--
			w.occurrences[w.starts[literal]] = int32(c)
		}
		if constraint := n.Constraints[c]; constraint.Weight != Hard {
			w.unit = gcd(w.unit, constraint.Weight)
			w.softTotal += constraint.Weight * uint64(constraint.Need)
			w.softCount++
		}
	}
	w.softTotal /= max(w.unit, 1)
	return w
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// with lists the constraints that hold a literal, once for each time they do.
func (w *wiring) with(literal Literal) []int32 {
	return w.occurrences[w.starts[literal]:w.starts[literal+1]]
}

// connected reports that some constraint holds the atom.
func (w *wiring) connected(atom int) bool { return w.starts[2*atom] < w.starts[2*atom+2] }

// strength is a constraint's weight, free of the scale of the costs.
func (w *wiring) strength(c int32) float64 {
	if weight := w.Constraints[c].Weight; weight != Hard {
		return float64(weight / w.unit)
	}
	return 1 + float64(w.softTotal)
}
