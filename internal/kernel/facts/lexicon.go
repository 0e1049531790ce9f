package facts

import (
	"encoding/binary"
	"math"
	"strings"
	"sync/atomic"
)

// A lexicon interns a store's values in one text, which the collector need not scan.
// A cell is where its value starts: a varint that is 0 before the bits of a number,
// and otherwise 1 more than the length of the text that follows.
type lexicon struct {
	directory
	text strings.Builder
}

func newLexicon() *lexicon {
	l := new(lexicon)
	l.text.WriteByte(0) // no value has cell 0
	l.roomy()
	return l
}

// valueAt returns what a store's cell stands for, and the next cell.
func valueAt(text string, at Cell) (Value, Cell) {
	var size Cell
	for shift, more := 0, true; more; shift, at = shift+7, at+1 {
		size, more = size|Cell(text[at]&0x7f)<<shift, text[at] >= 0x80
	}
	if size == 0 {
		return Value{Number: math.Float64frombits(binary.LittleEndian.Uint64([]byte(text[at : at+8]))), IsNumber: true}, at + 8
	}
	return Value{Text: text[at : at+size-1]}, at + size - 1
}

// find returns the cell of a value within a snapshot's text, or 0.
func (l *lexicon) find(text string, v Value, tag uint32) Cell {
	table := *l.slots.Load()
	for i, cell := table.seek(tag, table.home(tag)); cell != 0; i, cell = table.seek(tag, i+1) {
		if int(cell) < len(text) {
			if held, _ := valueAt(text, cell); held == v {
				return cell
			}
		}
	}
	return 0
}

func (l *lexicon) intern(v Value) Cell {
	tag := v.tag()
	if cell := l.find(l.text.String(), v, tag); cell != 0 {
		return cell
	}
	var head [binary.MaxVarintLen64]byte
	cell := Cell(l.text.Len())
	if v.IsNumber {
		l.text.Write(binary.LittleEndian.AppendUint64(head[:1], math.Float64bits(unsigned(v.Number))))
	} else {
		l.text.Write(binary.AppendUvarint(head[:0], uint64(len(v.Text)+1)))
		l.text.WriteString(v.Text)
	}
	if uint64(l.text.Len()) > math.MaxUint32 {
		panic("a store holds at most 4 GiB of distinct texts")
	}
	table := l.roomy()
	atomic.StoreUint64(table.vacancy(tag), tagged(tag, cell))
	l.used++
	return cell
}
