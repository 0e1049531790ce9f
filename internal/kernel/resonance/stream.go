package resonance

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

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
	result[CategoryCell], result[MatchCell] = float64(category), min(match, 1)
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

const stateHeader = "fzr state 1\n"

// StateFormat says what a model carries from one record to the next. The interpreter
// and generated code save that alike, so either can go on from the other.
type StateFormat struct {
	Memories []*Memory // one for each stream
	Cells    int       // that `previous` keeps for each id,
	Names    string    // and what they are
}

type storedState struct {
	Names    string
	Streams  [][]byte
	Previous map[string][]float64
}

// Save returns the stored form of the streams, and of the cells of each id.
func (k StateFormat) Save(streams []Stream, previous map[string][]value.Memory) ([]byte, error) {
	stored := storedState{Names: k.Names, Previous: map[string][]float64{}}
	for i, m := range k.Memories {
		stored.Streams = append(stored.Streams, streams[i].Save(m))
	}
	for id, cells := range previous {
		for i := range cells {
			stored.Previous[id] = append(stored.Previous[id], cells[i].Recall())
		}
	}
	data := bytes.NewBufferString(stateHeader)
	err := gob.NewEncoder(data).Encode(stored)
	return (&writer{data.Bytes()}).sealed(), err
}

// Restore reads what Save returned.
func (k StateFormat) Restore(data []byte) (streams []Stream, previous map[string][]value.Memory, err error) {
	var stored storedState
	r := newReader(stateHeader, data)
	r.require(gob.NewDecoder(bytes.NewReader(r.data)).Decode(&stored) == nil, errDamaged)
	errOther := errors.New("it is the state of another model")
	if r.require(stored.Names == k.Names && len(stored.Streams) == len(k.Memories), errOther); r.err != nil {
		return nil, nil, r.err
	}
	streams, previous = make([]Stream, len(k.Memories)), map[string][]value.Memory{}
	for i, m := range k.Memories {
		if err := streams[i].Restore(m, stored.Streams[i]); err != nil {
			return nil, nil, err
		}
	}
	for id, cells := range stored.Previous {
		if len(cells) != k.Cells {
			return nil, nil, errOther
		}
		previous[id] = make([]value.Memory, len(cells))
		for i, cell := range cells {
			previous[id][i].Keep(cell)
		}
	}
	return streams, previous, nil
}

// ReplaceFile writes a file whole or not at all.
func ReplaceFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".fzr-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
