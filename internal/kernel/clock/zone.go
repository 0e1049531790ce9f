package clock

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Zone is a time zone as a table, so that it needs no zone files and is the same on every machine.
type Zone struct {
	Name    string
	Changes []int64  // the times at which the offset changes, in order
	Offsets []int32  // in seconds east of UTC: before each change, and after the last
	Passed  []uint16 // how many changes lie before each stretch of time from 1970 on, as far as they go
}

// A table ends with 28 years, among which is every calendar that a later year can have.
const (
	cycleYear = 2101
	tableEnd  = 5017593600 // when 2129 begins
)

// stretch is about half a year, so that few changes lie in one.
const stretch = 1 << 24

// NewZone tabulates a location.
func NewZone(name string, location *time.Location) *Zone {
	offsetAt := func(t int64) int32 {
		_, offset := time.Unix(t, 0).In(location).Zone()
		return int32(offset)
	}
	z := &Zone{Name: name, Offsets: []int32{offsetAt(Earliest)}}
	for t := int64(Earliest); t < tableEnd; {
		_, end := time.Unix(t, 0).In(location).ZoneBounds()
		if end.IsZero() {
			break
		}
		// On the last day of a leap year, a zone's yearly rule gives an end that has passed.
		if t = max(end.Unix(), t+3600); offsetAt(t) != z.Offsets[len(z.Offsets)-1] {
			z.Changes, z.Offsets = append(z.Changes, t), append(z.Offsets, offsetAt(t))
		}
	}
	for t := int64(0); len(z.Changes) > 0 && t <= z.Changes[len(z.Changes)-1]; t += stretch {
		passed, _ := slices.BinarySearch(z.Changes, t)
		z.Passed = append(z.Passed, uint16(passed))
	}
	return z
}

func (z *Zone) offset(x float64) float64 {
	t := int64(math.Floor(x))
	if t >= tableEnd {
		t = withinTable(t)
	}
	passed := 0
	if t >= 0 {
		if passed = len(z.Changes); t/stretch < int64(len(z.Passed)) {
			passed = int(z.Passed[t/stretch])
		}
	}
	for passed < len(z.Changes) && z.Changes[passed] <= t {
		passed++
	}
	return float64(z.Offsets[passed])
}

// withinTable moves a time to a year that has the same calendar.
func withinTable(t int64) int64 {
	start := func(year int) int64 { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Unix() }
	year := time.Unix(t, 0).UTC().Year()
	for like := cycleYear; ; like++ {
		if shift := start(year) - start(like); shift%(7*secondsPerDay) == 0 && start(year+1)-start(like+1) == shift {
			return t - shift
		}
	}
}

// Local returns the time at which clocks in UTC show what the zone's show at x.
func Local(x float64, z *Zone) float64 {
	if !inCalendar(x) {
		return math.NaN()
	}
	return x + z.offset(x)
}

// universal is the inverse of Local. Where clocks skip a day's start, that is when they do.
func (z *Zone) universal(local float64, isDate bool) (float64, error) {
	early, late := local-z.offset(local-secondsPerDay), local-z.offset(local+secondsPerDay)
	switch isEarly, isLate := Local(early, z) == local, Local(late, z) == local; {
	case isEarly && isLate && early != late && !isDate:
		return 0, fmt.Errorf("which clocks in %s show twice; give it an offset such as +01:00", z.Name)
	case isLate && !isEarly:
		return late, nil
	case isEarly || isDate:
		return early, nil
	}
	return 0, fmt.Errorf("which clocks in %s skip", z.Name)
}
