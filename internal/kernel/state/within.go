package state

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Aggregate is what a window of time makes of its events.
type Aggregate uint8

// The aggregates.
const (
	Count Aggregate = iota
	Sum
	Mean
	Least
	Most
	Distinct
)

// Span is a window of time. A record sees the events in (at − Length, at].
type Span struct {
	Of     Aggregate
	Length int64  // in microseconds
	Call   string // as it is written, for errors
}

// The limits keep differences of times, and sums, from overflowing.
const (
	MaxSeconds = 1e12
	maxAddend  = 1e280
)

// Microseconds rounds a time, so that the edge of a window is exact.
func Microseconds(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }

type event struct {
	at   int64
	x    float64
	best float64 // the extreme of the events from this one to the pivot
	key  string
}

// Log is one id's events in order of time. It reaches two spans back, for the sake of late
// records. Its tally covers the events from lo up to hi, which slide to where a record looks,
// so a record in order costs amortised constant time, and a late one the events that it is behind.
type Log struct {
	events        []event
	lo, hi, pivot int
	keyBytes      int
	sum           exactSum
	keys          map[string]int32 // nil while the events are few
}

// Ask returns the aggregate with the present event, which it does not keep. The log may be nil.
// An event that lacks its time or its value has no aggregate.
func (s *Span) Ask(log *Log, clock *Clock, seconds, x float64, key string) (float64, error) {
	if clock.refusal != nil {
		if err := clock.refuse(seconds); err != nil {
			return 0, err
		}
	}
	if math.IsNaN(seconds) || math.IsNaN(x) {
		return math.NaN(), nil
	} else if math.Abs(seconds) > MaxSeconds || s.adds() && math.Abs(x) > maxAddend {
		return 0, &value.Fault{Variable: s.Call, Cause: "is given a time or a number that is too large"}
	}
	at := Microseconds(seconds)
	if log != nil && log.latest()-at > s.Length {
		return 0, s.late(log.latest()-at, "an earlier record of its id")
	} else if clock.Freed && at-s.Length < clock.Horizon {
		return 0, s.late(clock.Horizon+2*s.Length-at, "the records of other ids")
	}
	if log == nil {
		if s.Of == Count || s.Of == Distinct {
			return 1, nil
		}
		return x + 0, nil
	}
	s.slide(log, at)
	n := float64(log.hi - log.lo + 1)
	switch s.Of {
	case Count:
		return n, nil
	case Sum:
		return log.sum.with(x), nil
	case Mean:
		return log.sum.with(x) / n, nil
	case Distinct:
		return float64(log.distinctWith(key)), nil
	default:
		return s.extremeWith(log, x), nil
	}
}

func (s *Span) adds() bool { return s.Of == Sum || s.Of == Mean }

func (s *Span) late(by int64, than string) error {
	seconds := strconv.FormatFloat(float64(by)/1e6, 'f', -1, 64)
	return &value.Fault{Variable: s.Call, Cause: "cannot take a record that is late by more than its span: this one is " + seconds + "s behind " + than}
}

func (l *Log) latest() int64 { return l.events[len(l.events)-1].at }

// Keep adds an event that Ask has taken.
func (s *Span) Keep(log **Log, clock *Clock, seconds, x float64, key string) {
	if !math.IsNaN(seconds) && !math.IsNaN(x) {
		at := Microseconds(seconds)
		clock.note(at)
		s.insert(log, event{at: at, x: x, key: strings.Clone(key)})
	}
}

func (s *Span) insert(log **Log, e event) {
	if *log == nil {
		*log = &Log{}
	}
	l := *log
	s.slide(l, e.at)
	l.events, l.keyBytes = slices.Insert(l.events, l.hi, e), l.keyBytes+len(e.key)
	s.tally(l, l.hi, 1)
	if l.hi++; s.Of == Least || s.Of == Most {
		s.mendExtremes(l)
	}
	for lapsed := l.latest() - 2*s.Length; l.events[0].at <= lapsed; {
		l.keyBytes -= len(l.events[0].key)
		l.events[0].key = ""
		l.events, l.lo, l.hi, l.pivot = l.events[1:], l.lo-1, l.hi-1, l.pivot-1
	}
}

// slide moves the tally to the events in (at − Length, at]. It widens first, so it never counts below nothing.
func (s *Span) slide(l *Log, at int64) {
	for ; l.hi < len(l.events) && l.events[l.hi].at <= at; l.hi++ {
		s.tally(l, l.hi, 1)
	}
	for ; l.lo > 0 && l.events[l.lo-1].at > at-s.Length; l.lo-- {
		s.tally(l, l.lo-1, 1)
	}
	for ; l.hi > 0 && l.events[l.hi-1].at > at; l.hi-- {
		s.tally(l, l.hi-1, -1)
	}
	for ; l.lo < l.hi && l.events[l.lo].at <= at-s.Length; l.lo++ {
		s.tally(l, l.lo, -1)
	}
}

func (s *Span) tally(l *Log, i int, sign int32) {
	if e := &l.events[i]; s.adds() {
		l.sum = l.sum.plus(float64(sign) * e.x)
	} else if l.keys != nil {
		if l.keys[e.key] += sign; l.keys[e.key] == 0 {
			delete(l.keys, e.key)
		}
	}
}

func (l *Log) distinctWith(key string) int {
	const few = 8 // are quicker to compare than to hash, and need no map
	seen := l.events[l.lo:l.hi]
	if l.keys == nil && len(seen) <= few {
		n := 1
		for i := range seen {
			isNew := seen[i].key != key
			for j := 0; j < i && isNew; j++ {
				isNew = seen[j].key != seen[i].key
			}
			if isNew {
				n++
			}
		}
		return n
	}
	if l.keys == nil {
		l.keys = map[string]int32{}
		for i := range seen {
			l.keys[seen[i].key]++
		}
	}
	if l.keys[key] == 0 {
		return len(l.keys) + 1
	}
	return len(l.keys)
}

func (s *Span) better(x, y float64) float64 {
	if s.Of == Least {
		return min(x, y)
	}
	return max(x, y)
}

// extremeWith reads two events where the window holds the pivot, as it nearly always does.
func (s *Span) extremeWith(l *Log, x float64) float64 {
	if l.pivot < l.lo || l.pivot > l.hi {
		for i := l.lo; i < l.hi; i++ {
			x = s.better(x, l.events[i].x)
		}
		return x
	}
	if l.lo < l.pivot {
		x = s.better(x, l.events[l.lo].best)
	}
	if l.pivot < l.hi {
		x = s.better(x, l.events[l.hi-1].best)
	}
	return x
}

// mendExtremes follows the insertion of the event before hi. Once the window has left the pivot, that moves to the end.
func (s *Span) mendExtremes(l *Log) {
	if added := l.hi - 1; l.lo <= l.pivot && l.pivot <= added {
		for i := added; i < len(l.events); i++ {
			if l.events[i].best = l.events[i].x; i > l.pivot {
				l.events[i].best = s.better(l.events[i].x, l.events[i-1].best)
			}
		}
		return
	}
	l.pivot = len(l.events)
	best := l.events[l.pivot-1].x
	for i := l.pivot - 1; i >= 0; i-- {
		best = s.better(best, l.events[i].x)
		l.events[i].best = best
	}
}

func (l *Log) size() int64 {
	const logBytes, eventBytes, keyBytes = 96, 60, 48 // with the room to grow
	if l == nil {
		return 0
	}
	return int64(logBytes + eventBytes*len(l.events) + l.keyBytes + keyBytes*len(l.keys))
}
