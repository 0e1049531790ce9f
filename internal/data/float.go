package data

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/fzr-lang/fzr/lang"
)

// Converting floats costs a small model more than inference does. These two
// functions give strconv's results for the usual numbers, in a third of its time.

var powersOfTen = func() (powers [20]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// parseShort reads a plain decimal of up to 15 digits. They and their power of ten
// are exact as floats, so one division rounds correctly.
func parseShort(text string) (x float64, ok bool) {
	sign := 1.0
	if text != "" && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) > 15 || text == "" || text == "." {
		return 0, false
	}
	digits, places := int64(0), -1
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			digits = 10*digits + int64(digit)
		case text[i] == '.' && places < 0:
			places = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	return sign * float64(digits) / float64(int64(powersOfTen[max(places, 0)])), true
}

// appendFloat appends lang.FormatNumber(x).
func appendFloat(out []byte, x float64) []byte {
	size := math.Abs(x)
	if !(1e-3 < size && size < 1e9) {
		return append(out, lang.FormatNumber(x)...)
	}
	if x < 0 {
		out = append(out, '-')
	}
	digits, places := shortest(size)
	if size < 1 {
		start := len(out)
		out = strconv.AppendUint(append(out, '0'), digits+powersOfTen[places], 10)
		out[start+1] = '.' // in place of the 1 that kept the leading zeros
		return out
	}
	if out = strconv.AppendUint(out, digits, 10); places > 0 {
		point := len(out) - places
		out = append(out[:point+1], out[point:]...)
		out[point] = '.'
	}
	return out
}

// shortest returns the decimal digits/10^places of fewest places that reads back as
// x, which lies in 1e-3..1e9. With enough places, between one and ten whole numbers
// lie within half a float's step of x; at most one of them ends in 0.
func shortest(x float64) (digits uint64, places int) {
	const fractionBits, bias = 52, 1023
	raw := math.Float64bits(x)
	mantissa, shift := raw&(1<<fractionBits-1)|1<<fractionBits, bias+fractionBits-raw>>fractionBits
	places = int(shift*30103/100000) + 1 // log10(2) per bit
	scaled := func(halfSteps uint64) (whole, fraction uint64) {
		high, low := bits.Mul64(halfSteps, powersOfTen[places])
		return high<<(63-shift) | low>>(shift+1), low << (63 - shift)
	}
	below, _ := scaled(2*mantissa - 1)
	above, _ := scaled(2*mantissa + 1)
	if digits = above / 10; 10*digits > below {
		for places--; places > 0 && digits%10 == 0; places-- {
			digits /= 10
		}
		return digits, places
	}
	digits, fraction := scaled(2 * mantissa)
	if fraction|digits&1 > 1<<63 { // a tie goes to the even digit
		digits++
	}
	return digits, places
}
