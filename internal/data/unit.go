package data

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Percent is the number that a cell of 100% stands for: 100, 1, or 0 if that is not known.
type Percent int

// cutUnit takes a percent sign or a currency sign from a number, as a spreadsheet
// shows them. The unit is 0 if there is neither.
func cutUnit(text string) (number string, unit rune) {
	if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
		return trim(number), '%'
	}
	unsigned := strings.TrimLeft(text, "+-−")
	if first, size := utf8.DecodeRuneInString(unsigned); isCurrency(first) {
		number, unit = unsigned[size:], first
	} else if last, size := utf8.DecodeLastRuneInString(unsigned); isCurrency(last) {
		number, unit = unsigned[:len(unsigned)-size], last
	} else {
		return text, 0
	}
	return text[:len(text)-len(unsigned)] + trim(number), unit
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// hasCurrency is quick where the text is ASCII, since all of a file passes through it.
func hasCurrency(text string) bool {
	return strings.Contains(text, "$") || !isASCII(text) && strings.ContainsFunc(text, isCurrency)
}

// settleCurrencies notes each column's first currency. Batches that are under way
// keep the map that they were given.
func (r *Reader) settleCurrencies(rows []span) {
	record := Record{reader: r}
	for _, row := range rows {
		if !hasCurrency(row.text) {
			continue
		}
		for field := range record.numbers(row) {
			if _, unit := cutUnit(narrow(trim(field.Text))); isCurrency(unit) && r.decimal.currencies[field.Name] == 0 {
				known := map[string]rune{strings.Clone(field.Name): unit}
				maps.Copy(known, r.decimal.currencies)
				r.decimal.currencies = known
			}
		}
	}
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
