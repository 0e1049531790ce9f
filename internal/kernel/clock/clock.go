// Package clock is the kernel of times. In the frame a time is the seconds since 1970
// began in UTC, which a float holds to the microsecond until the year 2242.
package clock

import (
	"math"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// A time lies in the years 1 to 9999.
const (
	Earliest = -62135596800
	Latest   = 253402300799
)

// Seconds is what the frame holds for a time. The zero time is no value.
func Seconds(t time.Time) float64 {
	if t.IsZero() {
		return math.NaN()
	}
	return sinceEpoch(t)
}

func sinceEpoch(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

// Time is the inverse of Seconds, in UTC and to the microsecond.
func Time(x float64) time.Time {
	if math.IsNaN(x) {
		return time.Time{}
	}
	whole := math.Floor(x)
	return time.Unix(int64(whole), 1000*int64(math.Round((x-whole)*1e6))).UTC()
}

// Format spells a time as RFC 3339 does, in UTC.
func Format(x float64) string { return Time(x).Format(time.RFC3339Nano) }

// Speller writes times in explanations.
type Speller struct{}

// Spell is Format.
func (Speller) Spell(x float64) string { return Format(x) }

// inCalendar allows a day more at each end, for a zone's offset.
func inCalendar(x float64) bool { return Earliest-secondsPerDay <= x && x <= Latest+secondsPerDay }

// sinceMonday is the whole seconds since a Monday's midnight before the calendar starts.
func sinceMonday(x float64) uint64 { return uint64(int64(math.Floor(x)) - Earliest + 7*secondsPerDay) }

// Hour is that of the day, from 0 to 23.
func Hour(x float64) float64 {
	if !inCalendar(x) {
		return math.NaN()
	}
	return float64(int(sinceMonday(x) / 3600 % 24))
}

// Weekday is 1 for Monday, and 7 for Sunday.
func Weekday(x float64) float64 {
	if !inCalendar(x) {
		return math.NaN()
	}
	return float64(int(sinceMonday(x)/secondsPerDay%7) + 1)
}

func date(x float64) (year, month, day float64) {
	if !inCalendar(x) {
		return math.NaN(), math.NaN(), math.NaN()
	}
	y, m, d := time.Unix(int64(math.Floor(x)), 0).UTC().Date()
	return float64(y), float64(m), float64(d)
}

// Day is that of the month, from 1.
func Day(x float64) float64 {
	_, _, day := date(x)
	return day
}

// Month is 1 for January.
func Month(x float64) float64 {
	_, month, _ := date(x)
	return month
}

// Year is that of the Gregorian calendar.
func Year(x float64) float64 {
	year, _, _ := date(x)
	return year
}
