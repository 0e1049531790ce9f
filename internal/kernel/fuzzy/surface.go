package fuzzy

import "math"

// Partition is terms in order, of which only two neighbours ever hold together.
type Partition []Trapezoid

// Continues reports whether a term may come next in a partition.
func Continues(p Partition, term Trapezoid) bool {
	n := len(p)
	return n == 0 || term.Left >= p[n-1].Left && term.Right >= p[n-1].Right && (n == 1 || term.Left >= p[n-2].Right)
}

// AsTrapezoid gives the same degrees as a ramp.
func AsTrapezoid(s Ramp) Trapezoid {
	if s.Slope < 0 {
		return Trapezoid{Left: math.Inf(-1), Rise: 1, Right: s.Foot, Fall: -s.Slope}
	}
	return Trapezoid{Left: s.Foot, Rise: s.Slope, Right: math.Inf(1), Fall: 1}
}

// Spot is the degrees of the terms At and At+1 of a partition. All others are 0.
type Spot struct {
	At        int
	Low, High float64
}

// Locate finds the terms that hold. Where x has no value, a term after the last holds to the degree gap, 0 or 1.
func (p Partition) Locate(x, gap float64) Spot {
	if math.IsNaN(x) {
		return Spot{int(gap) * (len(p) - 1), 0, gap}
	}
	at := 0
	for i := range p[:len(p)-2] {
		at += count(x >= p[i].Right)
	}
	return Spot{at, p[at].At(x), p[at+1].At(x)}
}

// Surface is a rule that concludes a number for each pair of terms of two partitions, row by row.
type Surface struct {
	Width   int
	Numbers []float64
	ByMin   bool // and otherwise by product
}

// Weigh sums the four rules that can fire, to the very bits that all rules would give.
func (s *Surface) Weigh(down, across Spot) (sum, weight float64) {
	corner := s.Numbers[down.At*s.Width+across.At:]
	a, b := Conjoin(down.Low, across.Low, s.ByMin), Conjoin(down.Low, across.High, s.ByMin)
	c, d := Conjoin(down.High, across.Low, s.ByMin), Conjoin(down.High, across.High, s.ByMin)
	return 0 + float64(a*corner[0]) + float64(b*corner[1]) + float64(c*corner[s.Width]) + float64(d*corner[s.Width+1]), a + b + c + d
}

// Strip is a rule for each term of one partition. Each concludes a factor of the partition's number, and a constant.
type Strip [][2]float64

// Weigh sums the two rules that can fire, likewise.
func (s Strip) Weigh(spot Spot, x float64) (sum, weight float64) {
	a, b := &s[spot.At], &s[spot.At+1]
	return 0 + IfFired(spot.Low, spot.Low*(float64(a[0]*x)+a[1])) + IfFired(spot.High, spot.High*(float64(b[0]*x)+b[1])), spot.Low + spot.High
}
