package resonance

import (
	"context"
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Stream goes on learning from where a Memory stands, within its Limit. The zero
// value has learned nothing yet. Each call must be given the same memory.
//
// Scales and calibration stay as they were trained, so that novelty keeps its
// meaning. An untrained memory gets them from the first Warmup readings.
type Stream struct {
	early   []float64 // readings of the warm-up
	learned *Learned  // what it started from; nil while that is all
	network *network
	usual   []Node // the neighbourhoods,
	bank    Bank   // ready for search,
	fresh   int64  // and how many more readings they will do for
}

// Read fills the Cells of a result as Learn will find them, and changes nothing.
// The match of a reading that starts a category is that to the nearest old one.
func (s *Stream) Read(m *Memory, reading, result []float64) error {
	if blank(result); lacking(reading) {
		return nil
	}
	learned, n, usual := s.learned, s.network, &s.bank
	if learned == nil && m.Learned == nil {
		return m.Admit(reading)
	} else if learned == nil {
		learned, n, usual = m.Learned, m.network(), m.usual()
	}
	var scratch room
	u := scratch.take(m.width())
	if err := m.code(learned.Scales, reading, u); err != nil {
		return err
	}
	category, match, resonates := n.descend(u)
	creates := !resonates && n.categories < m.Limit
	if creates {
		category = n.categories
	}
	result[CategoryCell], result[MatchCell] = float64(learned.categoryOf(category)), min(match, 1)
	result[NoveltyCell] = learned.novelty(strangeness(usual, u, match), match, reading)
	result[CreatedCell], result[FullCell] = value.Truth(creates), value.Truth(!resonates && !creates)
	return nil
}

// Learn takes in a reading that Read has accepted. It fails only if the warm-up
// cannot be learned from, which then starts again.
func (s *Stream) Learn(m *Memory, reading []float64) error {
	switch {
	case lacking(reading):
		return nil
	case s.learned == nil && m.Learned == nil:
		return s.warm(m, reading)
	case s.learned == nil:
		s.start(m, m.Learned)
	}
	var scratch room
	u := scratch.take(m.width())
	if err := m.code(s.learned.Scales, reading, u); err != nil {
		return err
	}
	s.network.learn(u)
	if s.fresh--; s.fresh <= 0 {
		s.refresh(m)
	}
	return nil
}

func (s *Stream) warm(m *Memory, reading []float64) error {
	if s.early = append(s.early, reading...); len(s.early) < m.Warmup*len(reading) {
		return nil
	}
	learned, err := Train(context.Background(), m.Settings, s.early, 1)
	if s.early = nil; err != nil {
		return &value.Fault{Variable: m.Name, Cause: fmt.Sprintf("starts its warm-up again: %v", err)}
	}
	s.start(m, learned)
	return nil
}

func (s *Stream) start(m *Memory, learned *Learned) {
	s.learned, s.network = learned, newNetwork(&m.Settings, learned.Vigilance, learned.Nodes)
	s.refresh(m)
}

// refresh finds the neighbourhoods anew. They rest on shares of all readings, so
// they last until there are a few percent more.
func (s *Stream) refresh(m *Memory) {
	categories := leaves(s.network.nodes())
	s.usual = neighbourhoods(categories, m.Usual)
	s.bank, s.fresh = bankOf(s.usual), max(total(categories)/32, 64)
}

// Memory returns what the stream has learned so far.
func (s *Stream) Memory(m *Memory) *Memory {
	if s.learned == nil {
		return m
	}
	learned := *s.learned
	learned.Nodes = s.network.nodes()
	return New(m.Settings, &learned)
}

// SaveStreams returns the stored form of a stream for each memory.
func SaveStreams(memories []*Memory, streams []Stream) (stored [][]byte) {
	for i, m := range memories {
		stored = append(stored, streams[i].Save(m))
	}
	return stored
}

// RestoreStreams reads what SaveStreams returned. A stream that is nil there starts afresh.
func RestoreStreams(memories []*Memory, stored [][]byte, into []Stream) error {
	for i, m := range memories {
		if stored[i] == nil {
			continue
		}
		if err := into[i].Restore(m, stored[i]); err != nil {
			return err
		}
	}
	return nil
}
