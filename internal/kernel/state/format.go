package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// A stored state is this line, its entries, its ids in order with a value for each entry,
// and the CRC-32 of all that. docs/state.md has the layout.
const header = "fzr state 2\n"

// Format is the entries that a model remembers.
type Format struct{ Entries []Entry }

// Entry is one thing that a model remembers.
type Entry struct {
	Name     string
	Kind     string   // one of the constants, or a kind of variable whose value is its cells
	Elements []string // of a category or a set
	Length   int      // its cells, or the most readings of a window
	Span     *Span    // of a window of time
}

// The kinds of entry that are more than a list of numbers.
const (
	Category = "category" // the index of an element
	Set      = "set"      // a degree for each element
	Readings = "window"
	Events   = "events"    // of a window of time
	Learned  = "resonance" // has only what all ids share
)

// A part is where an entry's value starts in a Series.
type part struct{ cell, window, log int }

func (f *Format) parts() (parts []part, end part) {
	for _, entry := range f.Entries {
		if parts = append(parts, end); entry.Kind == Readings {
			end.window++
		} else if entry.Kind == Events {
			end.log++
		} else {
			end.cell += entry.Length
		}
	}
	return parts, end
}

// Stored is the content of a file, in a model's terms.
type Stored struct {
	Table   *Table
	Learned [][]byte // for each entry of that kind; nil where the file has none
	Lacking []string // the entries that the file does not have, which start with nothing
}

// Encode returns the stored form. The same content always gives the same bytes.
func (f *Format) Encode(table *Table, learned [][]byte) []byte {
	var data bytes.Buffer
	_ = f.Write(&data, table, learned) // a buffer takes all
	return data.Bytes()
}

// Write is Encode in pieces, so that a large state is not held twice.
func (f *Format) Write(out io.Writer, table *Table, learned [][]byte) error {
	const piece = 64 << 10
	data := binary.AppendUvarint([]byte(header), uint64(len(f.Entries)))
	parts, _ := f.parts()
	for i, entry := range f.Entries {
		data = appendText(appendText(data, entry.Name), entry.Kind)
		data = binary.AppendUvarint(data, uint64(len(entry.Elements)))
		for _, element := range entry.Elements {
			data = appendText(data, element)
		}
		shared := ""
		switch entry.Kind {
		case Learned:
			shared, learned = string(learned[0]), learned[1:]
		case Events:
			shared = string(table.clocks[parts[i].log].appendTo(nil))
		}
		data = appendText(data, shared)
	}
	ids := make([]string, 0, len(table.rows))
	for id := range table.rows {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	sum := uint32(0)
	for _, id := range ids {
		series := table.at(table.rows[id])
		if series.isEmpty() {
			continue
		}
		data = appendText(data, id)
		for i := range f.Entries {
			data = appendValue(data, &f.Entries[i], parts[i], series)
		}
		if len(data) >= piece {
			if _, err := out.Write(data); err != nil {
				return err
			}
			sum, data = crc32.Update(sum, crc32.IEEETable, data), data[:0]
		}
	}
	_, err := out.Write(binary.LittleEndian.AppendUint32(data, crc32.Update(sum, crc32.IEEETable, data)))
	return err
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendValue(data []byte, entry *Entry, at part, series Series) []byte {
	if entry.Kind == Events {
		start := len(data)
		data = entry.Span.Append(data, series.Logs[at.log])
		var length [binary.MaxVarintLen64]byte
		return slices.Insert(data, start, binary.AppendUvarint(length[:0], uint64(len(data)-start))...)
	}
	var cells []Cell
	if entry.Kind == Readings {
		cells = series.Windows[at.window]
	} else if cells = series.Cells[at.cell:][:entry.Length]; len(cells) == 0 || slices.Max(cells) == 0 {
		cells = nil
	}
	data = binary.AppendUvarint(data, uint64(8*len(cells)))
	for _, cell := range cells {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(cell.Recall()))
	}
	return data
}

// Decode is Read of some bytes.
func (f *Format) Decode(data []byte) (*Stored, error) { return f.Read(bytes.NewReader(data)) }

// Read takes a state of any version, in pieces. It finds entries and elements by name, and
// refuses a state with a value that the model has no place for.
func (f *Format) Read(in io.Reader) (stored *Stored, err error) {
	r := &reader{in: in}
	switch start := r.peek(uint64(len(header))); {
	case bytes.HasPrefix(start, []byte(firstHeader)):
		whole := slices.Clone(r.peek(math.MaxUint64))
		if err := r.finish(); err != nil {
			return nil, err
		}
		return f.migrate(whole[len(firstHeader):])
	case bytes.HasPrefix(start, []byte(header)):
		r.at = len(header)
		stored, err = f.readIDs(r)
	case bytes.HasPrefix(r.buffer, []byte(header)), bytes.HasPrefix(r.buffer, []byte(firstHeader)), r.err != nil && !errors.Is(r.err, io.EOF):
		r.failed = true
	default:
		return nil, fmt.Errorf("it is not in the format %q, or an earlier one", header[:len(header)-1])
	}
	if damage := r.finish(); damage != nil { // which may be why the rest failed
		return nil, damage
	}
	return stored, err
}

func (f *Format) readIDs(r *reader) (*Stored, error) {
	stored := &Stored{Table: f.NewTable()}
	readers, err := f.readEntries(r, stored)
	if err != nil {
		return nil, err
	}
	for r.more() {
		id := string(r.field())
		if _, twice := stored.Table.rows[id]; twice {
			return nil, errDamaged
		}
		series := stored.Table.lend(stored.Table.add(id))
		for _, read := range readers {
			if value := r.field(); len(value) > 0 {
				if err := read(series, value); err != nil {
					return nil, err
				}
			}
		}
		stored.Table.settle()
	}
	return stored, nil
}

// valueReader returns what gives a series one of its stored values.
func valueReader(elements []string, entry *Entry, at part) func(*Series, []byte) error {
	convert := converter(elements, entry, at)
	var numbers []float64
	return func(series *Series, value []byte) (err error) {
		if entry.Kind == Events {
			series.Logs[at.log], err = entry.Span.Read(value)
			return err
		}
		for numbers = numbers[:0]; len(value) >= 8; value = value[8:] {
			numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(value)))
		}
		if len(value) > 0 {
			return errDamaged
		}
		return convert(series, numbers)
	}
}

// readEntries returns what takes the values of each of a file's entries.
func (f *Format) readEntries(r *reader, stored *Stored) (readers []func(*Series, []byte) error, err error) {
	unread := map[string][]int{} // a block may read one window twice
	for i, entry := range f.Entries {
		unread[entry.Name] = append(unread[entry.Name], i)
	}
	parts, _ := f.parts()
	shared := map[int][]byte{}
	for n := r.count(); n > 0; n-- {
		old := Entry{Name: string(r.field())} // before the next field overwrites it
		old.Kind = string(r.field())
		for elements := r.count(); elements > 0 && !r.failed; elements-- {
			old.Elements = append(old.Elements, string(r.field()))
		}
		common, places := slices.Clone(r.field()), unread[old.Name]
		at := slices.IndexFunc(places, func(i int) bool { return f.Entries[i].Kind == old.Kind })
		if r.failed {
			return nil, errDamaged
		} else if at < 0 {
			return nil, fmt.Errorf("it is the state of another model: this one remembers no %s %q", old.Kind, old.Name)
		}
		i := places[at]
		unread[old.Name], shared[i] = slices.Delete(places, at, at+1), common
		readers = append(readers, valueReader(old.Elements, &f.Entries[i], parts[i]))
	}
	for i, entry := range f.Entries {
		common, found := shared[i]
		if !found {
			stored.Lacking = append(stored.Lacking, entry.Name)
		}
		if entry.Kind == Learned {
			stored.Learned = append(stored.Learned, common)
		} else if entry.Kind == Events && found && !stored.Table.clocks[parts[i].log].read(common) {
			return nil, errDamaged
		}
	}
	return readers, nil
}

// converter returns what gives a series a value that was stored over some elements.
func converter(elements []string, entry *Entry, at part) func(*Series, []float64) error {
	index := map[string]int{}
	for i, element := range entry.Elements {
		index[element] = i
	}
	return func(series *Series, numbers []float64) error {
		if entry.Kind == Readings {
			for _, x := range numbers {
				series.Windows[at.window].Keep(x, entry.Length)
			}
			return nil
		}
		if len(numbers) != entry.Length {
			return fmt.Errorf("it holds %d numbers for %q, which now has %d", len(numbers), entry.Name, entry.Length)
		}
		for i, x := range numbers {
			var element string
			switch {
			case math.IsNaN(x):
				continue
			case entry.Kind == Category && x >= 0 && x < float64(len(elements)):
				element = elements[int(x)]
			case entry.Kind == Set && i < len(elements):
				element = elements[i]
			case entry.Kind == Category || entry.Kind == Set:
				return fmt.Errorf("it holds an element that %q does not have", entry.Name)
			default:
				series.Cells[at.cell+i].Keep(x)
				continue
			}
			if now, known := index[element]; !known {
				return fmt.Errorf("it holds the element %q, which %q no longer has", element, entry.Name)
			} else if entry.Kind == Set {
				series.Cells[at.cell+now].Keep(x)
			} else {
				series.Cells[at.cell].Keep(float64(now))
			}
		}
		return nil
	}
}
