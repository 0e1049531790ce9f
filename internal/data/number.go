package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"
)

// Number reads the field. Its error is the rest of a sentence about the field.
func (f *Field) Number() (float64, error) {
	if x, ok := parseShort(f.Text); ok && (f.decimal.mark == '.' || ambiguousMark(f.Text) == 0) {
		return x, nil
	}
	text, unit := cutUnit(narrow(trim(f.Text)))
	// JSON's own numbers never group thousands.
	if mark := ambiguousMark(text); mark != 0 && mark != f.decimal.mark && f.JSON != text {
		whole := strings.Replace(text, string(mark), "", 1)
		if !f.decimal.stated {
			return 0, fmt.Errorf("is %s, which could be %s or %s; say which mark is decimal with --decimal point or --decimal comma",
				shown(text), strings.Replace(text, ",", ".", 1), whole)
		}
		text = whole
	}
	x, _, err := parseNumber(text)
	switch {
	case err != nil && garbled(text):
		return 0, errEncoding
	case err != nil && !errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("is %s, which is not a number", shown(narrow(trim(f.Text))))
	case math.IsNaN(x):
		return 0, errors.New("is NaN; for no value, leave it empty")
	case math.IsInf(x, 0):
		return 0, fmt.Errorf("is %s, which is not finite", shown(text))
	case unit == '%':
		return f.fromPercent(x)
	case unit != 0 && unit != cmp.Or(f.decimal.currencies[f.Name], unit):
		return 0, fmt.Errorf("is %s, and its column began in %c; convert them to one currency", shown(trim(f.Text)), f.decimal.currencies[f.Name])
	}
	return x, nil
}

// narrow replaces full-width digits and signs.
func narrow(text string) string {
	if isASCII(text) {
		return text
	}
	return width.Fold.String(text)
}

func isNumber(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	text, _ = cutUnit(trim(text))
	_, _, err := parseNumber(text)
	return err == nil
}

// ambiguousMark returns the mark in a number such as 1,234, and otherwise 0.
func ambiguousMark(text string) byte {
	at := len(text) - len(",234")
	if at < 1 || text[at] != '.' && text[at] != ',' {
		return 0
	}
	whole := strings.TrimLeft(text[:at], "+-−")
	if whole == "" || len(whole) > 3 || whole[0] == '0' || !isDigits(whole) || !isDigits(text[at+1:]) {
		return 0
	}
	return text[at]
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// parseNumber takes a lone mark as decimal. It also returns the decimal mark that
// the text shows or implies, if any.
func parseNumber(text string) (x float64, mark byte, err error) {
	plain := text
	if comma := strings.IndexByte(text, ','); comma >= 0 {
		plain, mark = text[:comma]+"."+text[comma+1:], ','
	} else if strings.IndexByte(text, '.') >= 0 {
		mark = '.'
	}
	if x, err = strconv.ParseFloat(plain, 64); errors.Is(err, strconv.ErrSyntax) {
		return parseTypeset(text)
	}
	if strings.IndexByte(text, '_') >= 0 { // Go reads 1_2 as 12
		return 0, 0, strconv.ErrSyntax
	}
	return x, mark, err
}

var typeset = sync.OnceValue(func() *regexp.Regexp {
	const space = `['’ \x{a0}\x{2009}\x{202f}]`
	return regexp.MustCompile(`^[-+−]?(?:` +
		`[1-9]\d{0,2}(?:,\d\d,\d{3}|,\d{3})(?:,\d{3})*(?:\.\d*)?()|` + // 1,234.5 and 1,23,456
		`[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?()|` + // 1.234,5
		`(?:[1-9]\d{0,2}(?:` + space + `\d{3})+|\d+)(?:([.,])\d*)?` + // 1 234,5
		`)$`)
})

// parseTypeset reads a number with grouped thousands or a typographer's minus.
func parseTypeset(text string) (x float64, mark byte, err error) {
	const longest = 100
	if len(text) > longest || strings.ContainsFunc(text, unicode.IsLetter) {
		return 0, 0, strconv.ErrSyntax
	}
	switch match := typeset().FindStringSubmatchIndex(text); {
	case match == nil:
		return 0, 0, strconv.ErrSyntax
	case match[2] >= 0 && (strings.Count(text, ",") > 1 || strings.Contains(text, ".")):
		mark = '.'
	case match[4] >= 0 && (strings.Count(text, ".") > 1 || strings.Contains(text, ",")):
		mark = ','
	case match[6] >= 0:
		mark = text[match[6]]
	case match[2] >= 0:
		mark = ','
	case match[4] >= 0:
		mark = '.'
	}
	x, err = strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r == '-' || r == '−':
			return '-'
		case '0' <= r && r <= '9':
			return r
		}
		return -1
	}, text), 64)
	return x, mark, err
}

// LikelyNumber is Number, except that it takes the mark in 1,234 or 1.234 as decimal,
// and 5% as 5, unless it is told otherwise.
func (f *Field) LikelyNumber() (float64, error) {
	likely := *f
	text, _ := cutUnit(narrow(trim(f.Text)))
	if !likely.decimal.stated {
		likely.decimal.mark = ambiguousMark(text)
	}
	likely.decimal.percent = cmp.Or(likely.decimal.percent, 100)
	return likely.Number()
}
