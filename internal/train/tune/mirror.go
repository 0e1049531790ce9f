package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
)

// An image is a parameter that follows another, to keep a variable symmetric: it is offset + sign × that one.
type image struct {
	*parameter
	offset, sign float64
}

// mirror leaves one side of a symmetric variable free, and has the other follow. What lies in the
// middle, or opposite something that is fixed, is pinned.
func (s *space) mirror(l *layout) {
	v := l.variable
	for _, a := range l.shapes {
		b, order := l.mirrorOf(a)
		for k, p := range a.free {
			if order == nil {
				reflect(v, p, nil)
			} else {
				reflect(v, p, b.free[order[k]])
			}
		}
		reflect(v, a.freeHeight, b.freeHeight)
	}
	constants := slices.DeleteFunc(slices.Clone(s.parameters), func(p *parameter) bool { return p.variable != v.Name || p.role != coefficient })
	for _, p := range constants {
		if p.constant = nil; p.feature != nil { // a factor is the same on both sides
			continue
		}
		opposite := slices.IndexFunc(constants, func(q *parameter) bool {
			return q.feature == nil && q.sum == nil && isOpposite(v, p.node.Value, q.node.Value)
		})
		if opposite < 0 || p.sum != nil {
			reflect(v, p, nil)
		} else if p.node.Value <= v.Middle() {
			reflect(v, p, constants[opposite])
		} else if first := slices.IndexFunc(constants, func(q *parameter) bool { return q.feature == nil && q.sum == nil && q.node.Value == p.node.Value }); constants[first] != p {
			constants[first].lead(p, 0, 1)
		}
	}
}

// mirrorOf returns the shape opposite one, and which of its arguments mirrors each. There is none if the two are spelled too differently.
func (l *layout) mirrorOf(a *shape) (b *shape, order []int) {
	b = &shape{}
	for _, other := range l.shapes {
		sameHeight := (a.height == nil) == (other.height == nil) && (a.height == nil || a.height.Value == other.height.Value)
		if found := oppositeArguments(l.variable, a, other); found != nil && sameHeight && (order == nil || b.kind != a.kind && other.kind == a.kind) {
			b, order = other, found
		}
	}
	return b, order
}

func oppositeArguments(v *plan.Variable, a, b *shape) []int {
	n := len(a.args)
	if n != len(b.args) {
		return nil
	}
	same, reversed, byPairs := make([]int, n), make([]int, n), make([]int, n)
	for i := range n {
		same[i], reversed[i], byPairs[i] = i, n-1-i, min((n-1-i)^1, n-1)
	}
	for _, order := range [][]int{same, reversed, byPairs} {
		fits := true
		for i, j := range order {
			x, y := a.args[i].Value, b.args[j].Value
			if a.roles[i] == peak || a.roles[i] == foot {
				fits = fits && a.roles[i] == b.roles[j] && isOpposite(v, x, y)
			} else {
				fits = fits && a.roles[i] == b.roles[j] && math.Abs(x) == math.Abs(y)
			}
		}
		if fits {
			return order
		}
	}
	return nil
}

func isOpposite(v *plan.Variable, x, y float64) bool {
	return x == -y && math.IsInf(x, 0) || math.Abs(x+y-2*v.Middle()) <= 1e-9*spanOf(v)
}

// reflect ties a parameter to its opposite, unless it is the one that leads. Either may be nil.
func reflect(v *plan.Variable, p, opposite *parameter) {
	switch {
	case p == nil:
	case opposite == nil:
		p.pinned = true
	case p.isPosition() || p.role == coefficient:
		if p.pinned = isOpposite(v, p.node.Value, p.node.Value); !p.pinned && p.node.Value < v.Middle() {
			opposite.lead(p, 2*v.Middle(), -1)
		}
	case p != opposite && p.images == nil && !opposite.pinned:
		opposite.lead(p, 0, math.Copysign(1, p.node.Value*opposite.node.Value))
	}
}

// lead makes another parameter an image of this one. A probe moves both, so either both need one, or neither.
func (p *parameter) lead(other *parameter, offset, sign float64) {
	p.images, other.pinned = append(p.images, image{other, offset, sign}), true
	p.direct = p.direct && other.direct
	other.direct = p.direct
}
