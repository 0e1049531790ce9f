package picture

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var briefExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// rounded spells a number to so many significant digits, or to the units if that is more.
func rounded(x float64, digits int) string {
	if size := math.Abs(x); size >= math.Pow10(digits) && size < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	if x == 0 {
		return "0" // and not -0
	}
	return briefExponent.Replace(strconv.FormatFloat(x, 'g', digits, 64))
}

// degree spells a degree briefly, and never a small one as 0.
func degree(x float64) string {
	if x < 0.01 {
		return rounded(x, 1)
	}
	return rounded(x, 2)
}

// whole spells a count, with its thousands apart.
func whole(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted spells a count of things: "1 rule", "2 categories".
func counted(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
		return "1 " + noun
	case endsInY:
		return whole(n) + " " + stem + "ies"
	case strings.HasSuffix(noun, "s"):
		return whole(n) + " " + noun + "es"
	}
	return whole(n) + " " + noun + "s"
}

// only is the words if a condition holds, and otherwise nothing.
func only(holds bool, words string) string {
	if holds {
		return words
	}
	return ""
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// listed joins the first few of some names, and counts the rest.
func listed(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + whole(len(names)-most) + " more"
}

// mapped applies a function to each item of a list.
func mapped[T, U any](list []T, f func(T) U) []U {
	results := make([]U, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// filtered returns a new list of the items that are wanted.
func filtered[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// upTo lists the numbers from 0 up to n.
func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}
