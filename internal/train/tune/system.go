package tune

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// mostDense is the number of unknowns up to which the normal matrix is formed.
const mostDense = 700

// A system is a linear least-squares problem |Jx + r|², taken in row by row. A small
// one sums JᵀJ. A large one keeps J, whose rows are mostly zeros, and iterates.
type system struct {
	size     int
	gradient []float64 // Jᵀr

	normal  []float64 // the lower triangle of JᵀJ, in a square
	pending []float64 // full rows that wait to be added, column after column
	waiting int

	rows []sparseRow
}

type sparseRow struct {
	indexes []int32
	values  []float64
}

const blockRows = 64

func newSystem(size int) *system {
	s := &system{size: size, gradient: make([]float64, size)}
	if size <= mostDense {
		s.normal, s.pending = make([]float64, size*size), make([]float64, size*blockRows)
	}
	return s
}

func (s *system) add(residual float64, row *sparse) {
	for _, i := range row.indexes {
		s.gradient[i] += residual * row.values[i]
	}
	switch {
	case s.normal == nil:
		kept := sparseRow{slices.Clone(row.indexes), make([]float64, len(row.indexes))}
		for k, i := range row.indexes {
			kept.values[k] = row.values[i]
		}
		s.rows = append(s.rows, kept)
	case 3*len(row.indexes) > s.size: // dot products are several times as fast as scattered sums
		for _, i := range row.indexes {
			s.pending[int(i)*blockRows+s.waiting] = row.values[i]
		}
		if s.waiting++; s.waiting == blockRows {
			s.flush()
		}
	default:
		for k, i := range row.indexes {
			for _, j := range row.indexes[:k+1] {
				s.normal[int(max(i, j))*s.size+int(min(i, j))] += row.values[i] * row.values[j]
			}
		}
	}
}

func (s *system) flush() {
	for i := 0; i < s.size && s.waiting > 0; i++ {
		column := s.pending[i*blockRows:][:s.waiting]
		for j := range i + 1 {
			s.normal[i*s.size+j] += floats.Dot(column, s.pending[j*blockRows:][:s.waiting])
		}
	}
	clear(s.pending)
	s.waiting = 0
}

// clone copies a system that has been flushed.
func (s *system) clone() *system {
	copied := newSystem(s.size)
	copied.merge(s)
	return copied
}

// merge takes in the rows of another system. Both must have been flushed.
func (s *system) merge(other *system) {
	floats.Add(s.gradient, other.gradient)
	floats.Add(s.normal, other.normal)
	s.rows = append(s.rows, other.rows...)
}

// solve returns the x for which (JᵀJ + diagonal)x = -(Jᵀr + pull), or nil if it finds none.
func (s *system) solve(diagonal, pull []float64) []float64 {
	right := floats.AddTo(make([]float64, s.size), s.gradient, pull)
	floats.Scale(-1, right)
	if s.normal == nil {
		return s.iterate(diagonal, right)
	}
	matrix := mat.NewSymDense(s.size, nil)
	for i := range s.size {
		for j := range i {
			matrix.SetSym(j, i, s.normal[i*s.size+j])
		}
		matrix.SetSym(i, i, s.normal[i*s.size+i]+diagonal[i])
	}
	var factors mat.Cholesky
	if !factors.Factorize(matrix) {
		return nil
	}
	x := mat.NewVecDense(s.size, nil)
	_ = factors.SolveVecTo(x, mat.NewVecDense(s.size, right)) // a poor step is found out when it is tried
	return finite(x.RawVector().Data)
}

// iterate is the conjugate gradient method, scaled by the diagonal.
func (s *system) iterate(diagonal, rest []float64) []float64 {
	const mostSteps, tolerance = 200, 1e-10
	scale := slices.Clone(diagonal)
	for _, row := range s.rows {
		for k, i := range row.indexes {
			scale[i] += row.values[k] * row.values[k]
		}
	}
	x, image := make([]float64, s.size), make([]float64, s.size)
	scaled := floats.DivTo(make([]float64, s.size), rest, scale)
	direction, size := slices.Clone(scaled), floats.Dot(rest, scaled)
	for step, enough := 0, size*tolerance; step < mostSteps && size > enough; step++ {
		floats.MulTo(image, diagonal, direction)
		for _, row := range s.rows {
			along := 0.0
			for k, i := range row.indexes {
				along += row.values[k] * direction[i]
			}
			for k, i := range row.indexes {
				image[i] += along * row.values[k]
			}
		}
		length := size / floats.Dot(direction, image)
		floats.AddScaled(x, length, direction)
		floats.AddScaled(rest, -length, image)
		before := size
		size = floats.Dot(rest, floats.DivTo(scaled, rest, scale))
		floats.AddScaledTo(direction, scaled, size/before, direction)
	}
	return finite(x)
}

func finite(x []float64) []float64 {
	if sum := floats.Norm(x, 1); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil
	}
	return x
}

func (s *space) addRule(model *plan.Model, rule *lang.Rule, where string, fixed map[termKey]bool) {
	if rule.Override {
		return
	}
	weighable, hedged := true, false
	for _, conclusion := range rule.Conclusions {
		name, number := plan.Concluded(conclusion)
		v := model.Named[name]
		if is, ok := conclusion.(*lang.Is); ok {
			hedged = hedged || is.Power != nil || len(is.Hedges) > 0 && v.Kind == plan.Number
		}
		if fixed[keyFor(name, "")] {
			weighable = false
		} else if number != nil && v.Kind == plan.Number {
			s.sums[number] = s.addSum(v, where+" "+name, number)
		}
	}
	if weighable && rule.Weight != nil && rule.Weight.Value > 0 {
		name, _ := plan.Concluded(rule.Conclusions[0])
		s.add(&parameter{name: where + " weight", node: rule.Weight, role: degree, variable: name, scale: 1, least: min(minDegree, rule.Weight.Value), direct: !hedged})
	}
}

// addSum takes the literal factors and the constant of a concluded number.
func (s *space) addSum(v *plan.Variable, name string, e lang.Expr) (found []*parameter) {
	var constant *parameter
	var walk func(e lang.Expr, sum *lang.Binary, sign float64)
	walk = func(e lang.Expr, sum *lang.Binary, sign float64) {
		p := &parameter{name: name + " constant", role: coefficient, variable: v.Name, sum: sum, sign: sign, scale: spanOf(v)}
		switch e := lang.Unparen(e).(type) {
		case *lang.Number:
			p.node = e
		case *lang.Call:
			for i := 0; e.Func.Text == stdlib.Between.Name && i < len(e.Args); i++ {
				found = append(found, s.addSum(v, name+" "+stdlib.Between.Params[i], e.Args[i])...)
			}
		case *lang.Binary:
			switch e.Op {
			case "+", "-":
				walk(e.X, nil, sign)
				walk(e.Y, e, sign*map[string]float64{"+": 1, "-": -1}[e.Op])
			case "*":
				p.node, p.feature = factorOf(e)
			}
		}
		if p.node == nil || math.IsInf(p.node.Value, 0) {
			return
		}
		if p.feature != nil {
			p.name = name + " per " + strings.Trim(lang.Text(p.feature), "()")
		} else {
			constant = p
		}
		found = append(found, s.add(p))
	}
	walk(e, nil, 1)
	for _, p := range found {
		if p.feature != nil {
			p.constant = constant
		}
	}
	return found
}

// factorOf splits a product into a literal and the rest, or returns nil.
func factorOf(product *lang.Binary) (*lang.Number, lang.Expr) {
	if number, ok := product.X.(*lang.Number); ok {
		return number, product.Y
	}
	if number, ok := product.Y.(*lang.Number); ok {
		return number, product.X
	}
	if left, ok := product.X.(*lang.Binary); ok && left.Op == "*" {
		if number, rest := factorOf(left); number != nil {
			return number, &lang.Binary{Op: "*", X: rest, Y: product.Y}
		}
	}
	return nil, nil
}
