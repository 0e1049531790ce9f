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
	"math"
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

// Symbols interns values. Its zero value is empty.
type Symbols struct {
	texts    []string  // by cell, less 1
	numbers  []float64 // likewise, and NaN for a text
	decimals []float64 // what the first texts spell, as far as Before has needed
	ofText   map[string]Cell
	ofNumber map[uint64]Cell
	base     *Symbols // holds the first cells, and is only read
	mirror   *mirror  // nil unless there is a store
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

// OfText returns a text's cell.
func (s *Symbols) OfText(text string) Cell {
	if c := s.find(Value{Text: text}); c != 0 {
		return c
	}
	if s.ofText == nil {
		s.ofText = map[string]Cell{}
	}
	text = strings.Clone(text) // or it might hold on to a whole file
	c := s.add(text, math.NaN())
	s.ofText[text] = c
	return c
}

// FindNumber returns a number's cell, or 0 if it has none.
func (s *Symbols) FindNumber(x float64) Cell { return s.find(Value{Number: x, IsNumber: true}) }

func (s *Symbols) find(v Value) Cell {
	c := s.own(v)
	if c == 0 && s.mirror != nil {
		return s.stored(v)
	}
	return c
}

// own returns the cell of a value that did not come from a store, or 0.
func (s *Symbols) own(v Value) (c Cell) {
	for layer := s; layer != nil && c == 0; layer = layer.base {
		if v.IsNumber {
			c = layer.ofNumber[math.Float64bits(unsigned(v.Number))]
		} else {
			c = layer.ofText[v.Text]
		}
	}
	return c
}

// OfNumber returns the cell of a number that is not NaN.
func (s *Symbols) OfNumber(x float64) Cell {
	if c := s.FindNumber(x); c != 0 {
		return c
	}
	if s.ofNumber == nil {
		s.ofNumber = map[uint64]Cell{}
	}
	c := s.add("", unsigned(x))
	s.ofNumber[math.Float64bits(unsigned(x))] = c
	return c
}

// unsigned turns −0 into 0.
func unsigned(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

func (s *Symbols) add(text string, x float64) Cell {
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
