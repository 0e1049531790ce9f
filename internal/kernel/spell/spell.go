// Package spell writes numbers, names and curves as a model's source and its
// explanations show them.
package spell

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number spells x in the fewest digits that read back exactly, and a whole number below 1e21 in full.
func Number(x float64) string {
	size := math.Abs(x)
	switch {
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(x, 'e', -1, 64)
	case size > 1<<53: // the fewest digits, padded with zeros, would be another whole number
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Value rounds a variable's value for reading.
func Value(x float64) string { return rounded(x, 6) }

// Degree rounds a degree, or another number of which only the size matters.
func Degree(x float64) string { return rounded(x, 3) }

// rounded formats to so many significant digits, or to the units if that is more.
func rounded(x float64, digits int) string {
	if math.Abs(x) >= math.Pow10(digits) {
		return Number(math.Round(x))
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// List spells numbers in brackets.
func List(numbers []float64, format func(float64) string) string {
	texts := make([]string, len(numbers))
	for i, x := range numbers {
		texts[i] = format(x)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// Keyword returns the word of a rule that text spells, in small or capital
// letters, or "" if it spells none.
func Keyword(text string) string {
	switch text {
	case "if", "then", "is", "and", "or", "not", "with":
		return text
	case "IF", "THEN", "IS", "AND", "OR", "NOT", "WITH":
		return strings.ToLower(text)
	}
	return ""
}

// IsNameRune reports whether r may stand in an unquoted name.
func IsNameRune(r rune, first bool) bool {
	return r == '_' || unicode.IsLetter(r) || !first && (unicode.IsDigit(r) || unicode.IsMark(r))
}

// IsPlain reports whether a name needs no quotes.
func IsPlain(name string) bool {
	plain := name != "" && name != "inf" && Keyword(name) == ""
	for i, r := range name {
		plain = plain && IsNameRune(r, i == 0)
	}
	return plain
}

// IsLogicVariable reports whether a name, as an atom's argument, is a variable:
// it is capitalised, or starts with `_`, and has no dot.
func IsLogicVariable(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return (first == '_' || unicode.IsUpper(first) || unicode.IsTitle(first)) && !strings.Contains(name, ".")
}

// Text spells a text as an atom's argument, in quotes if it needs them.
func Text(text string) string {
	if text != "" && strings.Trim(text, "0123456789") == "" || IsPlain(text) && !IsLogicVariable(text) {
		return text
	}
	return strconv.Quote(text)
}

// Atom writes a relation's name with some arguments.
func Atom(name string, args []string) string {
	if len(args) == 0 {
		return name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// Printable replaces the characters that could steer a terminal or break a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == '\ufeff' {
			return ' '
		}
		return r
	}, text)
}

// Line cites a line. The file is "" for the model's own.
func Line(file string, line int) string {
	if file == "" {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprint("line ", line, " of ", file)
}

// SketchPoints is the width of a curve in text.
const SketchPoints = 16

// Sketch draws a curve in one line, with its least and greatest value.
func Sketch(curve []float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	low, high := slices.Min(curve), slices.Max(curve)
	columns := min(len(curve), SketchPoints)
	var line strings.Builder
	for i := 0; i < columns; i++ {
		part, height := curve[i*len(curve)/columns:(i+1)*len(curve)/columns], 0.0
		for _, x := range part {
			if high-low > 1e-12*math.Abs(high) {
				height += (x/2 - low/2) / (high/2 - low/2) / float64(len(part))
			}
		}
		line.WriteRune(bars[max(0, min(int(height*float64(len(bars))), len(bars)-1))])
	}
	return fmt.Sprintf("%s (%s..%s)", &line, Degree(low), Degree(high))
}
