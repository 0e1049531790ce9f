package records

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Percent is the number that a cell of 100% stands for: 100, 1, or 0 if that is not known.
type Percent int

// cutUnit takes a percent sign or a currency sign from a number, as a spreadsheet shows them.
func cutUnit(text string) (number string, isPercent bool) {
	if number, isPercent = strings.CutSuffix(text, "%"); isPercent {
		return trim(number), true
	}
	unsigned := strings.TrimLeft(text, "+-−")
	if first, size := utf8.DecodeRuneInString(unsigned); unicode.Is(unicode.Sc, first) {
		number = unsigned[size:]
	} else if last, size := utf8.DecodeLastRuneInString(unsigned); unicode.Is(unicode.Sc, last) {
		number = unsigned[:len(unsigned)-size]
	} else {
		return text, false
	}
	return text[:len(text)-len(unsigned)] + trim(number), false
}

// fromPercent gives the number for a cell of x%.
func (f *Field) fromPercent(x float64) (float64, error) {
	// Moving the point gives the nearest float, which dividing by 100 may miss.
	fraction, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+"e-2", 64)
	switch f.decimal.percent {
	case 100:
		return x, nil
	case 1:
		return fraction, nil
	}
	cure := "say what 100% is with --percent 100 or --percent 1"
	if f.argument || f.Name == "" { // the flag is for cells
		cure = "write one of those"
	}
	return 0, fmt.Errorf("is %s, which could be %v or %v; %s", shown(trim(f.Text)), x, fraction, cure)
}
