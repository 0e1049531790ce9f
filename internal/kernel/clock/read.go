package clock

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Reading says how the times of an input or a column are written. Its zero value takes them in UTC.
type Reading struct {
	Zone  *Zone // of a time without an offset; nil for UTC
	Order Order
}

// Order is that of the day and the month in a date such as 04/01/2027.
type Order uint8

// The orders.
const (
	Unstated Order = iota
	DayFirst
	MonthFirst
)

var errNoTime = errors.New("which is not a time such as 2027-01-04T10:00:00Z, or a date")

// Parse reads a time. Its error is the rest of a sentence about what holds the text.
func (r Reading) Parse(text string) (float64, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil && t.Unix() > Earliest {
		return sinceEpoch(t), nil
	}
	x, err := r.parse(strings.ToLower(strings.Join(strings.Fields(text), " ")))
	if err == nil && (x <= Earliest || x > Latest) {
		err = errors.New("which stands for no time at all; leave it empty")
	}
	if err != nil {
		return 0, fmt.Errorf("is %.60q, %w", text, err)
	}
	return x, nil
}

// spelling has the three parts of a date, the hour, minute, second, fraction, half of the day and offset.
var spelling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(\d{1,4}|[a-z]{3,9})(\. ?|[-/ 年])(\d{1,2}|[a-z]{3,9})(?:[.,] ?|[-/ 月])(\d{1,4})[日.]?` +
		`(?:(?:t|,? | at )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(am|pm)? ?(z|(?:utc|gmt)?(?:[-+]\d\d?(?::?\d\d)?)?)(?: utc)?)?$`)
})

func (r Reading) parse(text string) (float64, error) {
	whole, _, _ := strings.Cut(text, ".")
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "0123456789.") == "" {
		switch len(whole) {
		case 9, 10:
			return x, nil
		case 13:
			return x / 1000, nil
		case 8:
			text = text[:4] + "-" + text[4:6] + "-" + text[6:]
		default:
			return 0, errors.New("which could count days or seconds; save it as a date such as 2027-01-04 10:00")
		}
	}
	parts := spelling().FindStringSubmatch(text)
	if parts == nil {
		return 0, errNoTime
	}
	year, month, day, err := r.date(parts[1], parts[3], parts[4], parts[2][0] == '.')
	if err != nil {
		return 0, err
	}
	hour, minute, second, half := number(parts[5]), number(parts[6]), number(parts[7]), parts[9]
	if half != "" && hour > 12 || hour > 23 || minute > 59 || second > 60 { // 60 is a leap second
		return 0, errors.New("which is no time of day")
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if midnight.Day() != day || int(midnight.Month()) != month {
		return 0, errors.New("which is no day of the calendar")
	}
	fraction, _ := strconv.ParseFloat("0."+parts[8], 64)
	x := sinceEpoch(midnight) + float64(3600*hour+60*minute+second)
	if offset, ok := Offset(strings.TrimLeft(parts[10], "zutcgm")); ok {
		x -= float64(offset)
	} else if strings.ContainsAny(parts[10], "+-") {
		return 0, errors.New("whose offset is none")
	} else if parts[10] == "" && r.Zone != nil && !strings.HasSuffix(text, "utc") {
		x, err = r.Zone.universal(x, parts[5] == "")
	}
	return x + fraction, err
}

// Offset reads one such as +01:00, -0330 or +1, as seconds east of UTC.
func Offset(text string) (east int, ok bool) {
	if text == "" || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	digits := strings.Replace(text[1:], ":", "", 1)
	hours, minutes := number(digits), 0
	if len(digits) > 2 {
		hours, minutes = hours/100, hours%100
	}
	if east = 3600*hours + 60*minutes; text[0] == '-' {
		east = -east
	}
	return east, digits != "" && strings.Trim(digits, "0123456789") == "" && hours < 24 && minutes < 60
}

// number is 0 for a text that is none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// monthOf reads a month's number, or the start of its English name.
func monthOf(text string) int {
	for month := time.January; month <= time.December && len(text) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return int(month)
		}
	}
	return number(text)
}

// date orders the parts of one. With dots between them, the day comes first everywhere.
func (r Reading) date(a, b, c string, dotted bool) (year, month, day int, err error) {
	const cure = "; write it as 2027-01-04, or give the input { dates: day_first } or { dates: month_first }"
	isWord := func(part string) bool { return part[0] > '9' }
	switch year = number(c); {
	case len(a) == 4 && !isWord(a):
		return number(a), monthOf(b), number(c), nil
	case len(c) == 2 && r.Order == Unstated:
		return 0, 0, 0, errors.New("which could be read in more than one way" + cure)
	case len(c) == 2: // as POSIX has it
		year = 1969 + (year+31)%100
	case len(c) != 4:
		return 0, 0, 0, errNoTime
	}
	switch {
	case isWord(a), !isWord(b) && (r.Order == MonthFirst || r.Order == Unstated && !dotted && number(b) > 12):
		return year, monthOf(a), number(b), nil
	case isWord(b), r.Order == DayFirst, dotted, number(a) > 12, number(a) == number(b):
		return year, monthOf(b), number(a), nil
	}
	return 0, 0, 0, errors.New("which could have the day or the month first" + cure)
}
