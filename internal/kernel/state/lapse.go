package state

import (
	"encoding/binary"
	"math"
)

// Clock is what the ids share of one window of time, so that a Table can free those that have lapsed.
//
// The present is the earliest time in a whole round of records. So neither a time that is far
// ahead nor a file that is sorted by id frees what is still needed.
type Clock struct {
	Freed   bool
	Horizon int64 // the latest event that was freed. No record may look back that far.

	earliest   int64 // in this round,
	kept, goal int64 // and its length so far and in all

	refusal *refusal // of the present record, or nil
}

// A refusal is that of a record for which a table has no room. It waits until each window has seen
// the record's time, or the clocks of a full table would stand still, and nothing would ever lapse.
type refusal struct {
	err     error
	waiting int // windows
}

// refuse notes a refused record's time. The last window to ask gets the error.
func (c *Clock) refuse(seconds float64) error {
	if math.Abs(seconds) <= MaxSeconds {
		c.note(Microseconds(seconds))
	}
	if c.refusal.waiting--; c.refusal.waiting > 0 {
		return nil
	}
	return c.refusal.err
}

// leastRound is the fewest records between two searches for lapsed ids.
const leastRound = 1 << 14

// isDue reports the end of a round, which comes sooner while records are being refused.
func (c *Clock) isDue() bool {
	if c.refusal != nil {
		return c.kept >= max(leastRound/64, c.goal/4)
	}
	return c.kept >= max(leastRound, c.goal)
}

func (c *Clock) note(at int64) {
	if c.kept++; c.kept == 1 || at < c.earliest {
		c.earliest = at
	}
}

// freeLapsed ends the round of one window. The next is long enough to pay for the search.
func (t *Table) freeLapsed(window int) {
	clock := &t.clocks[window]
	lapsed := clock.earliest - 2*t.spans[window].Length
	for id, row := range t.rows {
		series := t.at(row)
		if log := series.Logs[window]; log != nil && log.latest() <= lapsed {
			if !clock.Freed || log.latest() > clock.Horizon {
				clock.Freed, clock.Horizon = true, log.latest()
			}
			t.size, series.Logs[window] = t.size-log.size(), nil
		}
		if series.isEmpty() {
			t.remove(id)
		}
	}
	clock.kept, clock.goal = 0, int64(len(t.rows)/4)
}

func (c *Clock) appendTo(data []byte) []byte {
	data = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(data, c.kept), c.goal), c.earliest)
	if c.Freed {
		data = binary.AppendVarint(data, c.Horizon)
	}
	return data
}

func (c *Clock) read(data []byte) bool {
	for i, field := range []*int64{&c.kept, &c.goal, &c.earliest, &c.Horizon} {
		x, size := binary.Varint(data)
		if size <= 0 {
			return i == 3 && len(data) == 0
		}
		*field, data, c.Freed = x, data[size:], i == 3
	}
	return len(data) == 0
}

// Append adds the stored form of a log, which may be nil.
func (s *Span) Append(data []byte, log *Log) []byte {
	before := int64(0)
	for i := 0; log != nil && i < len(log.events); i++ {
		e := &log.events[i]
		if data, before = binary.AppendVarint(data, e.at-before), e.at; s.Of == Distinct {
			data = appendText(data, e.key)
		} else if s.Of != Count {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(e.x))
		}
	}
	return data
}

// Read returns the log that Append stored.
func (s *Span) Read(data []byte) (log *Log, err error) {
	for e := (event{}); len(data) > 0; s.insert(&log, e) {
		step, size := binary.Varint(data)
		if e.at += step; size <= 0 || log != nil && step < 0 || math.Abs(float64(e.at)) > MaxSeconds*1e6 {
			return nil, errDamaged
		}
		switch data = data[size:]; s.Of {
		case Count:
		case Distinct:
			n, size := binary.Uvarint(data)
			if size <= 0 || n > uint64(len(data)-size) {
				return nil, errDamaged
			}
			e.key, data = string(data[size:][:n]), data[size:][n:]
		default:
			if len(data) < 8 {
				return nil, errDamaged
			}
			e.x, data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
		}
	}
	return log, nil
}
