package trie

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
)

// The bounds of the search for one formula's symmetries. Past them it is matched without.
const (
	mostSymmetric = 64     // variables
	symmetryNodes = 20_000 // images tried
)

// An orbit is a variable, and the later ones that a symmetry which moves no earlier one can
// put in its place. Asking it for the lowest node of them all keeps one in so many
// embeddings, whichever other orbits are ordered too (Grochow and Kellis, 2007).
type orbit []patterns.Arg

// A symmetric formula has some orbits.
type symmetric struct {
	formula  *patterns.Formula
	orbits   []orbit
	branchOf []int32 // by variable, where it is bound
}

type placedOrder struct {
	branch int32
	patterns.Order
}

func (s *symmetric) orders(o orbit) (list []placedOrder) {
	for _, v := range o[1:] {
		list = append(list, placedOrder{s.branchOf[v], patterns.Order{Low: o[0], High: v}})
	}
	return list
}

// breakSymmetries gives each branch the orders that all formulas through it agree on, so the trie stays as it is.
func breakSymmetries(library *patterns.Library) {
	var all []*symmetric
	passing, asking := make([]int, len(library.Branches)), map[placedOrder]int{}
	for i := range library.Formulas {
		s := findOrbits(library, &library.Formulas[i])
		for branch := s.formula.End; branch > 0; branch = library.Branches[branch].Parent {
			passing[branch]++
		}
		for _, o := range s.orbits {
			for _, order := range s.orders(o) {
				asking[order]++
			}
		}
		all = append(all, s)
	}
	for settled := false; !settled; {
		settled = true
		for _, s := range all {
			s.orbits = slices.DeleteFunc(s.orbits, func(o orbit) bool {
				orders := s.orders(o)
				if !slices.ContainsFunc(orders, func(order placedOrder) bool { return asking[order] < passing[order.branch] }) {
					return false
				}
				for _, order := range orders {
					asking[order]--
				}
				settled = false
				return true
			})
		}
	}
	for _, s := range all {
		s.write(library)
	}
}

// write gives a variable only the order of the last orbit that it is in, from which the others follow.
func (s *symmetric) write(library *patterns.Library) {
	for _, o := range s.orbits {
		s.formula.Twins = min((s.formula.Twins+1)*int64(len(o))-1, patterns.MaxCount)
		for _, order := range s.orders(o) {
			branch := &library.Branches[order.branch]
			branch.Orders = append(slices.DeleteFunc(branch.Orders, func(old patterns.Order) bool { return old.High == order.High }), order.Order)
		}
	}
}

// A mirror searches for the ways to map a formula's variables onto each other.
type mirror struct {
	library  *patterns.Library
	literals []patterns.Literal
	closing  [][]int  // by variable, the literals of which it is the last
	colours  []uint64 // by variable; a symmetry keeps them
	isNumber []bool
	images   []patterns.Arg
	row      []patterns.Arg
	left     int
}

func findOrbits(library *patterns.Library, formula *patterns.Formula) *symmetric {
	s, m := &symmetric{formula: formula}, &mirror{library: library, left: symmetryNodes}
	for branch := formula.End; branch > 0; branch = library.Branches[branch].Parent {
		for _, i := range library.Branches[branch].Literals {
			m.literals = append(m.literals, library.Literals[i])
			for _, v := range library.Literals[i].Args {
				if int(v) >= len(s.branchOf) {
					s.branchOf = append(s.branchOf, make([]int32, int(v)+1-len(s.branchOf))...)
				}
				if v >= 0 {
					s.branchOf[v] = branch
				}
			}
		}
	}
	if len(s.branchOf) > mostSymmetric {
		return s
	}
	m.colour(len(s.branchOf))
	for v := range patterns.Arg(len(s.branchOf)) {
		o := orbit{v}
		for image := v + 1; int(image) < len(s.branchOf) && !m.isNumber[v]; image++ {
			if m.maps(v, image) {
				o = append(o, image)
			}
		}
		if m.images[v] = v; len(o) > 1 && m.left >= 0 { // or the orbit may not be whole
			s.orbits = append(s.orbits, slices.Clone(o))
		}
	}
	return s
}

// colour tells variables apart by their literals, and by those of their neighbours.
func (m *mirror) colour(variables int) {
	const rounds = 3
	mix := func(h, x uint64) uint64 { return (h ^ h>>31 + x + 1) * 0x9E3779B97F4A7C15 }
	m.colours, m.isNumber, m.images = make([]uint64, variables), make([]bool, variables), make([]patterns.Arg, variables)
	for range rounds {
		before := slices.Clone(m.colours)
		for _, l := range m.literals {
			h, stride := mix(0, uint64(l.Relation)), uint64(1)
			if l.Relation >= 0 && m.library.Relations[l.Relation].Symmetric {
				stride = 0
			}
			for column, v := range l.Args {
				if v >= 0 {
					h += mix(mix(before[v], stride*uint64(column)), 0)
				}
			}
			for column, v := range l.Args {
				if v >= 0 {
					m.colours[v] += mix(mix(h, stride*uint64(column)), 0)
					m.isNumber[v] = m.isNumber[v] || l.Relation >= 0 && m.library.Relations[l.Relation].Numbers>>column&1 != 0
				}
			}
		}
	}
}

// maps reports whether the images of the variables before v, and one for v, are a part of a symmetry.
func (m *mirror) maps(v, image patterns.Arg) bool {
	if m.colours[v] != m.colours[image] || slices.Contains(m.images[:v], image) {
		return false
	}
	if m.closing == nil {
		m.closing = make([][]int, len(m.images))
		for i, l := range m.literals {
			if len(l.Args) > 0 && slices.Max(l.Args) >= 0 {
				m.closing[slices.Max(l.Args)] = append(m.closing[slices.Max(l.Args)], i)
			}
		}
	}
	if m.images[v], m.left = image, m.left-1; m.left < 0 || slices.ContainsFunc(m.closing[v], m.lacksImage) {
		return false
	}
	for next := range patterns.Arg(len(m.images)) {
		if int(v)+1 == len(m.images) || m.maps(v+1, next) {
			return true
		}
	}
	return false
}

func (m *mirror) lacksImage(literal int) bool {
	l := m.literals[literal]
	m.row = append(m.row[:0], l.Args...)
	for i, v := range m.row {
		if v >= 0 {
			m.row[i] = m.images[v]
		}
	}
	l.Args = m.row
	l = Normal(l, m.library.Relations)
	return !slices.ContainsFunc(m.closing[slices.Max(l.Args)], func(i int) bool {
		other := &m.literals[i]
		return other.Relation == l.Relation && other.Not == l.Not && slices.Equal(other.Args, l.Args)
	})
}
