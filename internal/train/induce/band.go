package induce

import (
	"math"
	"slices"
)

// A band is a symmetric matrix that is 0 far from its diagonal. The search factors
// thousands that have a dozen rows, where a library's calls would cost more than the work.
type band struct {
	size, width int
	cells       []float64 // each row from its diagonal leftwards
}

func newBand(size, width int) band { return band{size, width, make([]float64, size*(width+1))} }

func (b band) row(i int) []float64 { return b.cells[i*(b.width+1):][:min(i, b.width)+1] }

func (b band) at(i, j int) float64 {
	if i, j = max(i, j), min(i, j); i-j <= b.width {
		return b.cells[i*(b.width+1)+i-j]
	}
	return 0
}

// addSquare adds the form weight × (Σ factors[k] x[first+k])².
func (b band) addSquare(weight float64, first int, factors ...float64) {
	for i, x := range factors {
		for j, y := range factors[:i+1] {
			b.row(first + i)[i-j] += weight * x * y
		}
	}
}

// plus returns b + factor × other.
func (b band) plus(factor float64, other band) band {
	b.cells = slices.Clone(b.cells)
	for i, x := range other.cells {
		b.cells[i] += factor * x
	}
	return b
}

func (b band) times(x []float64) []float64 {
	product := make([]float64, b.size)
	for i := range product {
		row := b.row(i)
		product[i] += row[0] * x[i]
		for d := 1; d < len(row); d++ {
			product[i] += row[d] * x[i-d]
			product[i-d] += row[d] * x[i]
		}
	}
	return product
}

// total is the sum of all cells of the matrix.
func (b band) total() (sum float64) {
	for _, x := range b.cells {
		sum += 2 * x
	}
	for i := range b.size {
		sum -= b.row(i)[0]
	}
	return sum
}

// kronecker is the product of two tridiagonal matrices.
func kronecker(a, b band) band {
	product := newBand(a.size*b.size, b.size+1)
	for i := range a.size {
		for j := range b.size {
			for k := max(0, i-1); k <= i; k++ {
				for l := max(0, j-1); l < min(j+2, b.size); l++ {
					if d := (i-k)*b.size + j - l; d >= 0 {
						product.row(i*b.size + j)[d] += a.at(i, k) * b.at(j, l)
					}
				}
			}
		}
	}
	return product
}

// A cholesky is the lower factor of a band.
type cholesky struct{ band }

// factor overwrites the matrix.
func (b band) factor() cholesky {
	const leastPivot = 1e-13 // of the diagonal, against rounding
	for i := range b.size {
		row := b.row(i)
		for d := len(row) - 1; d > 0; d-- {
			above, sum := b.row(i-d), row[d]
			for k, x := range row[d+1:] {
				sum -= x * above[k+1]
			}
			row[d] = sum / above[0]
		}
		pivot := row[0]
		for _, x := range row[1:] {
			pivot -= x * x
		}
		row[0] = math.Sqrt(max(pivot, leastPivot*row[0], 1e-200))
	}
	return cholesky{b}
}

func (c cholesky) logDeterminant() float64 {
	product, twos := 1.0, 0
	for i := range c.size {
		fraction, exponent := math.Frexp(product * c.row(i)[0])
		product, twos = fraction, twos+exponent
	}
	return 2 * (math.Log(product) + float64(twos)*math.Ln2)
}

// forward solves with the factor alone.
func (c cholesky) forward(b []float64) []float64 {
	x := slices.Clone(b)
	for i := range x {
		row := c.row(i)
		for d := 1; d < len(row); d++ {
			x[i] -= row[d] * x[i-d]
		}
		x[i] /= row[0]
	}
	return x
}

func (c cholesky) solve(b []float64) []float64 {
	x := c.forward(b)
	for i := len(x) - 1; i >= 0; i-- {
		row := c.row(i)
		x[i] /= row[0]
		for d := 1; d < len(row); d++ {
			x[i-d] -= row[d] * x[i]
		}
	}
	return x
}
