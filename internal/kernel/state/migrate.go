package state

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"strings"
)

const firstHeader = "fzr state 1\n"

// migrate reads the first version. That has a list of cells for each id and names no
// elements, so it opens only under a model that remembers the same cells in the same order.
func (f *Format) migrate(data []byte) (*Stored, error) {
	var old struct {
		Names    string
		Streams  [][]byte
		Previous map[string][]float64
	}
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&old) != nil {
		return nil, errDamaged
	}
	names, streams := f.firstNames()
	if old.Names != strings.Join(names, ", ") || len(old.Streams) != streams {
		return nil, errors.New("it is the state of another model; run it once with the model that saved it, and then edit that")
	}
	stored := &Stored{Table: f.NewTable(), Learned: old.Streams}
	parts, _ := f.parts()
	var converters []func(*Series, []float64) error
	for i := range f.Entries {
		converters = append(converters, converter(f.Entries[i].Elements, &f.Entries[i], parts[i]))
	}
	for id, cells := range old.Previous {
		if len(cells) != len(names) {
			return nil, errDamaged
		}
		series := stored.Table.lend(stored.Table.add(id))
		for i, entry := range f.Entries {
			if err := converters[i](series, cells[:entry.Length]); err != nil {
				return nil, err
			}
			cells = cells[entry.Length:]
		}
		stored.Table.settle()
	}
	return stored, nil
}

// firstNames returns what the first version calls each cell, and its number of streams.
func (f *Format) firstNames() (names []string, streams int) {
	for _, entry := range f.Entries {
		if entry.Kind == Learned {
			streams++
		}
		for i := 0; i < entry.Length; i++ {
			switch {
			case entry.Kind == Readings:
				names = append(names, fmt.Sprintf("%s ago %d", entry.Name, entry.Length-i))
			case i == 0:
				names = append(names, strings.TrimSpace(entry.Name+" before"))
			default:
				names = append(names, "")
			}
		}
	}
	return names, streams
}
