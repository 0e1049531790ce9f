package picture

import (
	"math"
	"strconv"
	"strings"
)

// rounded spells a number to so many significant digits, or to the units if that is more.
func rounded(x float64, digits int) string {
	if size := math.Abs(x); size >= math.Pow10(digits) && size < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	if x == 0 {
		return "0" // and not -0
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(x, 'g', digits, 64))
}

// whole spells a count, with its thousands apart.
func whole(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
