package resonance

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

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
