package record

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Number reads a number as people write it, where the point is known to be decimal.
func Number(text string) (float64, error) {
	x, mark, err := nearest(text)
	if err != nil {
		return 0, err
	}
	return x, CheckWhole(strings.Map(narrow, strings.TrimSpace(text)), x, mark)
}

// nearest reads a number as people write it, and returns its decimal mark too.
func nearest(text string) (float64, byte, error) {
	plain, unit := CutUnit(strings.Map(narrow, strings.TrimSpace(text)))
	if x, mark, err := ParseNumber(plain); err != nil || !value.IsFinite(x) {
		return 0, 0, fmt.Errorf("is %.60q, which is not a number", text)
	} else if unit != '%' && AmbiguousMark(plain) != ',' {
		return x, mark, nil
	}
	return 0, 0, fmt.Errorf("is %.60q, which could be either of two numbers", text)
}

// ErrRounded ends the error of a whole number that a float cannot hold. A signal takes it as it is rounded.
var ErrRounded = errors.New(value.TooLarge + "; keep ids in a text column, and write a measure with an exponent")

// CheckWhole refuses a whole number that ParseNumber has rounded.
func CheckWhole(text string, x float64, mark byte) error {
	if math.Abs(x) < value.MaxWhole {
		return nil
	}
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case unicode.IsDigit(r) || unicode.IsLetter(r):
			return r
		}
		return -1
	}, text)
	if value.Rounded(plain, x) {
		return fmt.Errorf("is %.60q, %w", text, ErrRounded)
	}
	return nil
}

// CutUnit takes a percent sign or a currency sign from a number. The unit is 0 if there is neither.
func CutUnit(text string) (number string, unit rune) {
	rest := strings.TrimLeft(text, "+-−")
	if last, size := utf8.DecodeLastRuneInString(rest); last == '%' || unicode.Is(unicode.Sc, last) {
		return text[:len(text)-len(rest)] + strings.TrimSpace(rest[:len(rest)-size]), last
	} else if first, size := utf8.DecodeRuneInString(rest); unicode.Is(unicode.Sc, first) {
		return text[:len(text)-len(rest)] + strings.TrimSpace(rest[size:]), first
	}
	return text, 0
}

// AmbiguousMark returns the mark in a number such as 1,234, and otherwise 0.
func AmbiguousMark(text string) byte {
	rest := strings.TrimPrefix(strings.TrimLeft(text, "+-"), "−")
	if at := len(rest) - len(",234"); 1 <= at && at <= 3 && (rest[at] == '.' || rest[at] == ',') && rest[0] != '0' && len(strings.Trim(rest, "0123456789")) == 1 {
		return rest[at]
	}
	return 0
}

// ParseNumber takes a lone mark as decimal. It also returns the decimal mark that the text shows or implies, if any.
func ParseNumber(text string) (x float64, mark byte, err error) {
	if last := strings.LastIndexAny(text, ".,"); last >= 0 {
		if mark = text[last]; strings.IndexByte(text, mark) < last {
			mark = '.' + ',' - mark // one that recurs groups thousands
		}
	}
	if x, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); strings.Contains(text, "_") { // Go reads 1_2 as 12
		return 0, 0, strconv.ErrSyntax
	} else if err != nil && isTypeset(text) {
		digits := strings.FieldsFunc(strings.Replace(text, "−", "-", 1), func(r rune) bool { return r != rune(mark) && r != '-' && !unicode.IsDigit(r) })
		x, err = strconv.ParseFloat(strings.Replace(strings.Join(digits, ""), ",", ".", 1), 64)
	}
	return x, mark, err
}

var compileTypeset, typeset = new(sync.Once), (*regexp.Regexp)(nil)

// isTypeset is for 1,234.5 and 1,23,456, for 1.234,5, for 1 234,5, and for a typographer's minus.
func isTypeset(text string) bool {
	compileTypeset.Do(func() {
		typeset = regexp.MustCompile(`^[-+−]?([1-9]\d{0,2}(,\d\d)?(,\d{3})+(\.\d*)?|[1-9]\d{0,2}(\.\d{3})+(,\d*)?|` +
			`([1-9]\d{0,2}(['’ \x{a0}\x{2009}\x{202f}]\d{3})+|\d+)([.,]\d*)?)$`)
	})
	return len(text) <= 100 && !strings.ContainsFunc(text, unicode.IsLetter) && typeset.MatchString(text)
}

// Truth reads the words that an input on 0..1 takes.
func Truth(text string) (degree float64, ok bool) {
	word := strings.ToLower(strings.TrimSpace(text))
	yes := word == "true" || word == "yes"
	return value.Truth(yes), yes || word == "false" || word == "no"
}

// Flag reads whether a fact is denied: such a word, or 1 or 0.
func Flag(text string) (truth, ok bool) {
	degree, ok := Truth(text)
	text = strings.TrimSpace(text)
	return degree == 1 || text == "1", ok || text == "0" || text == "1"
}

// Sample reads a sample that is no number: NaN for a gap, or a clock's date or time of
// day, in seconds. For any other text it returns the error that says why it is no number.
func Sample(text string, clock bool, notNumber error) (float64, error) {
	text = strings.TrimSpace(text)
	switch gap := text == "" || strings.EqualFold(text, "null") || text == "NA"; {
	case !clock && gap:
		return math.NaN(), nil
	case gap:
		return 0, errors.New("is empty, and every sample needs its time")
	case !clock:
		return 0, notNumber
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return float64(moment.Unix()) + float64(moment.Nanosecond())/1e9, nil
		}
	}
	return 0, fmt.Errorf("%w, nor a time such as 2024-05-31 14:30:00", notNumber)
}

// PassMidnight moves a clock's times of day to the next day where they fall back by more than half of one.
func PassMidnight(times []float64, clock bool) error {
	const day, firstMidnight = 24 * 60 * 60, -62167219200 // a time of day has the year 0
	isUndated := func(t float64) bool { return firstMidnight <= t && t < firstMidnight+day }
	if !clock || slices.IsSorted(times) || !slices.ContainsFunc(times, isUndated) {
		return nil
	}
	passed, days := slices.Clone(times), 0.0
	for i := 1; i < len(times); i++ {
		if times[i-1]-times[i] > day/2 {
			days++
		}
		passed[i] += days * day
	}
	switch {
	case slices.IsSorted(passed) && isUndated(slices.Max(times)):
		copy(times, passed)
	case slices.Max(times)-slices.Min(times) >= day/2:
		return errors.New("has times of day out of order, which may lie on both sides of midnight; sort the rows, or give each time its date")
	}
	return nil
}
