// Package facts is the kernel of deduction: relations, their indexes, and the
// loop that takes a group of clauses to its least model. The joins themselves
// are the interpreter's closures, or generated loops.
//
// Every text and number is interned as a Cell, and a relation is a list of rows
// of cells that only grows. Nothing is ever listed in the order of its cells, so
// a result depends on the order of the given facts and on nothing else.
package facts

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Cell stands for a text or a number. Cell 0 is in no relation.
type Cell = uint32

// Value is what a cell stands for.
type Value struct {
	Text     string
	Number   float64
	IsNumber bool
}

// The seed of tags, so that no one can choose values whose tags are alike.
var (
	seed = maphash.MakeSeed()
	salt = maphash.String(seed, "a number")
)

func (v Value) tag() uint32 {
	if v.IsNumber {
		high, low := bits.Mul64(math.Float64bits(unsigned(v.Number))^salt, 0x9E3779B97F4A7C15)
		return uint32((high ^ low) * 0x9E3779B97F4A7C15 >> 32)
	}
	return uint32(maphash.String(seed, v.Text))
}

// Symbols interns values. Its zero value is empty.
type Symbols struct {
	texts    []string  // by cell, less 1
	numbers  []float64 // likewise, and NaN for a text
	decimals []float64 // what the first texts spell, as far as Before has needed
	table    slots     // of the cells that are neither the base's nor a store's
	tabled   int
	recent   [128]Cell // by a text's last two bytes, since a record names the same few things again and again
	base     *Symbols  // holds the first cells, and is only read
	mirror   *mirror   // nil unless there is a store
}

// extend empties s down to the cells of base.
func (s *Symbols) extend(base *Symbols) {
	const reused = 1 << 14
	n := base.Len()
	texts, numbers := base.texts[:n:n], base.numbers[:n:n]
	if s.base == base && n < s.Len() && s.Len() <= reused {
		clear(s.texts[n:])
		texts, numbers = s.texts[:n], s.numbers[:n]
	}
	*s = Symbols{texts: texts, numbers: numbers, base: base}
}

// Len is the number of cells, and the highest.
func (s *Symbols) Len() int { return len(s.texts) }

// Value returns what a cell stands for.
func (s *Symbols) Value(c Cell) Value {
	if x := s.numbers[c-1]; !math.IsNaN(x) {
		return Value{Number: x, IsNumber: true}
	}
	return Value{Text: s.texts[c-1]}
}

// Text returns a text cell's text.
func (s *Symbols) Text(c Cell) string { return s.texts[c-1] }

// Number returns a number cell's number.
func (s *Symbols) Number(c Cell) float64 { return s.numbers[c-1] }

// Intern returns a value's cell.
func (s *Symbols) Intern(v Value) Cell {
	if v.IsNumber {
		return s.OfNumber(v.Number)
	}
	return s.OfText(v.Text)
}

func (s *Symbols) intern(v Value) Cell {
	tag := v.tag()
	if c := s.find(v, tag); c != 0 {
		return c
	}
	if s.tabled++; s.table.isFull(s.tabled) {
		s.table = s.table.grown(s.tabled)
	}
	c := s.add(Value{strings.Clone(v.Text), v.Number, v.IsNumber}) // or it might hold on to a whole file
	*s.table.vacancy(tag) = tagged(tag, c)
	return c
}

// OfText returns a text's cell.
func (s *Symbols) OfText(text string) Cell {
	n := len(text)
	if n < 2 {
		return s.intern(Value{Text: text})
	}
	recent := &s.recent[(text[n-1]+10*text[n-2])%uint8(len(s.recent))]
	if *recent == 0 || s.texts[*recent-1] != text {
		*recent = s.intern(Value{Text: text})
	}
	return *recent
}

// OfNumber returns the cell of a number that is not NaN.
func (s *Symbols) OfNumber(x float64) Cell { return s.intern(Value{Number: x, IsNumber: true}) }

// FindNumber returns a number's cell, or 0 if it has none.
func (s *Symbols) FindNumber(x float64) Cell {
	v := Value{Number: x, IsNumber: true}
	return s.find(v, v.tag())
}

func (s *Symbols) find(v Value, tag uint32) Cell {
	c := s.own(v, tag)
	if c == 0 && s.mirror != nil {
		return s.stored(v, tag)
	}
	return c
}

// own returns the cell of a value that did not come from a store, or 0.
func (s *Symbols) own(v Value, tag uint32) Cell {
	for layer := s; layer != nil; layer = layer.base {
		if table := layer.table; table != nil {
			for i, c := table.seek(tag, table.home(tag)); c != 0; i, c = table.seek(tag, i+1) {
				if s.Value(c) == v {
					return c
				}
			}
		}
	}
	return 0
}

// unsigned turns −0 into 0.
func unsigned(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

func (s *Symbols) add(v Value) Cell {
	text, x := v.Text, math.NaN()
	if v.IsNumber {
		x = unsigned(v.Number)
	}
	s.texts, s.numbers = append(roomy(s.texts), text), append(roomy(s.numbers), x)
	return Cell(len(s.texts))
}

// Compare orders two cells of one column, as results are listed: numbers by size
// and texts by their bytes.
func (s *Symbols) Compare(a, b Cell) int {
	if order := cmp.Compare(s.Number(a), s.Number(b)); order != 0 {
		return order
	}
	return strings.Compare(s.Text(a), s.Text(b))
}

// Before is < between two texts. Those that spell decimal numbers come first, by
// size, so that 9 is before 10 in a column that no one declared a number.
func (s *Symbols) Before(a, b Cell) bool {
	if x, y := s.spelled(a), s.spelled(b); x != y {
		return x < y
	}
	return s.Text(a) < s.Text(b)
}

// spelled returns the decimal of a text.
func (s *Symbols) spelled(c Cell) float64 {
	for len(s.decimals) < int(c) {
		s.decimals = append(roomy(s.decimals), decimal(s.texts[len(s.decimals)]))
	}
	return s.decimals[c-1]
}

// decimal reads a plain decimal number, and is infinite for any other text.
func decimal(text string) float64 {
	if text != "" && strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789.") == "" {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return x
		}
	}
	return math.Inf(1)
}
