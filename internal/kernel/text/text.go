// Package text is the kernel of the functions on texts.
//
// A text lies beside the frame, and its slot says only whether it has a value. A condition
// gives 1 or 0. An error is the rest of a sentence about the function's first argument.
package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// MaxBytes bounds a text that a model builds.
const MaxBytes = 1 << 16

// Presence is what the slot of an input holds. Its empty text is no value.
func Presence(s string) float64 {
	if s == "" {
		return math.NaN()
	}
	return 0
}

// Fault completes the sentence of an error.
func Fault(subject string, err error) error {
	return &value.Fault{Variable: subject, Cause: err.Error()}
}

// Pick returns the text at an index.
func Pick(index float64, texts ...string) string { return texts[int(index)] }

// Equal is a = b.
func Equal(a, b string) float64 { return value.Truth(a == b) }

// Lower returns s in small letters.
func Lower(s string) string { return strings.ToLower(s) }

// Upper returns s in capitals.
func Upper(s string) string { return strings.ToUpper(s) }

// Trim returns s without the white space at its ends.
func Trim(s string) string { return strings.TrimSpace(s) }

// Length counts code points.
func Length(s string) float64 { return float64(utf8.RuneCountInString(s)) }

// StartsWith is 1 if s starts with part.
func StartsWith(s, part string) float64 { return value.Truth(strings.HasPrefix(s, part)) }

// EndsWith is 1 if s ends with part.
func EndsWith(s, part string) float64 { return value.Truth(strings.HasSuffix(s, part)) }

// Contains is 1 if part stands anywhere in s.
func Contains(s, part string) float64 { return value.Truth(strings.Contains(s, part)) }

// Concat joins texts, unless that would pass MaxBytes.
func Concat(parts ...string) (string, error) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size > MaxBytes {
		return "", fmt.Errorf("would start a text of %d bytes, and concat builds at most %d", size, MaxBytes)
	}
	return strings.Join(parts, ""), nil
}

// Substring returns at most count code points, from the one numbered start. The first is 1, and the last -1.
func Substring(s string, start, count float64) (string, error) {
	if start == 0 || start != math.Trunc(start) || count < 0 || count != math.Trunc(count) {
		return "", fmt.Errorf("has no %v characters from number %v; the first is 1, and the last -1", count, start)
	}
	if start < 0 {
		start += Length(s) + 1
	}
	s = s[offset(s, start-1):]
	return s[:offset(s, count)], nil
}

// offset is where the first n code points end.
func offset(s string, n float64) int {
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

// OfNumber spells a number in the fewest digits that read back exactly.
func OfNumber(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) <= value.MaxWhole {
		return strconv.FormatInt(int64(x), 10)
	}
	return spell.Number(x)
}

// Number reads a decimal number, as a model spells one.
func Number(s string) (float64, error) {
	digits := strings.TrimSpace(s)
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789+-.eE") != "" {
		return 0, fmt.Errorf("is %.60q, which is not a number", s)
	}
	if value.Rounded(digits, x) {
		return 0, fmt.Errorf("is %.60q, %s", s, value.TooLarge)
	}
	return x, nil
}
