package plan

import (
	"maps"
	"math"
	"slices"
)

// Record is what a model is given for one evaluation. The binder in internal/data
// makes it from any origin, the compiler makes those of tests, and a machine takes it.
type Record struct {
	Cells   []float64               // each input's start at its Given slot, and NaN is no value
	Names   map[*Variable]string    // the text of each input declared `: name`
	Signals map[*Variable][]float64 // the samples of each signal, with NaN for a gap
	Facts   []Fact                  // all of input relations
}

// NewRecord returns a record in which no input has a value.
func (m *Model) NewRecord() Record {
	return Record{Cells: slices.Repeat([]float64{math.NaN()}, m.InputCells())}
}

// CellsOf returns an input's cells.
func (r *Record) CellsOf(input *Variable) []float64 { return r.Cells[input.Given:][:input.Cells()] }

// SetName gives an input declared `: name` its text. The empty text is no value.
func (r *Record) SetName(input *Variable, text string) {
	if r.Names == nil {
		r.Names = map[*Variable]string{}
	}
	if r.Names[input], r.Cells[input.Given] = text, 0; text == "" {
		r.Cells[input.Given] = math.NaN()
	}
}

// SetSignal gives a signal its samples, which it does not copy. Without any it has no value.
func (r *Record) SetSignal(input *Variable, samples []float64) {
	if r.Signals == nil {
		r.Signals = map[*Variable][]float64{}
	}
	if r.Signals[input], r.Cells[input.Given] = samples, float64(len(samples)); len(samples) == 0 {
		r.Cells[input.Given] = math.NaN()
	}
}

// Clone returns a copy that stays as it is when the record is filled again.
func (r *Record) Clone() Record {
	clone := Record{slices.Clone(r.Cells), maps.Clone(r.Names), maps.Clone(r.Signals), slices.Clone(r.Facts)}
	for i := range clone.Facts {
		clone.Facts[i].Args = slices.Clone(clone.Facts[i].Args)
	}
	return clone
}
