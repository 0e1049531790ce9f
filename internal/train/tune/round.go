package tune

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// round sets the parameters to values with so many digits of their scale. What the
// author typed stays if it has not moved.
func (s *space) round(values []float64, digits int) {
	for i, p := range s.parameters {
		x := values[i]
		if x != p.given.Value || p.given.Text == "" {
			x = Round(x, min(p.scale, cmp.Or(math.Abs(x), p.scale)*100), digits)
		}
		if p.role == degree {
			x = max(x, p.least)
		}
		p.set(x)
	}
}

// Round keeps the decimal places that some digits of a scale would take.
func Round(x, scale float64, digits int) float64 {
	unit := int(math.Floor(math.Log10(scale))) + 1 - digits
	rounded, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", x/math.Pow10(unit), unit), 64)
	if err != nil {
		return x
	}
	return rounded + 0
}
