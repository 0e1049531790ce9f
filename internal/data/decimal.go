package data

import (
	"cmp"
	"iter"
	"strings"
)

// decimal is what is known of how a file writes fractions. It matters only for a
// number such as 1,234 or 1.234; any other can be read in just one way.
type decimal struct {
	mark        byte // '.', ',' or 0 for unknown
	stated      bool // by the user, so the other mark groups thousands
	settled     bool
	continental bool // the file has semicolons, so a point may well group thousands
	percent     Percent
	currencies  map[string]rune // by column
}

func (d *decimal) settle(mark byte) {
	if !d.settled {
		d.mark, d.settled = mark, true
	}
}

// settleDecimal takes the decimal mark from the first number that shows it. If an
// ambiguous one comes before that, it reads ahead.
func (r *Reader) settleDecimal() {
	record := Record{reader: r}
	for i := 0; i < len(r.early) && !r.decimal.settled; i++ {
		switch mark, ambiguous := record.decimalMarks(r.early[i]); {
		case mark != 0:
			r.decimal.settle(mark)
		case ambiguous == '.' && !r.decimal.continental && r.stream.live:
			r.decimal.settle('.') // too likely to keep a pipe waiting for
		case ambiguous == '.' && !r.decimal.continental:
			r.decimal.settle(cmp.Or(r.markAfter(i), '.'))
		case ambiguous != 0:
			r.decimal.settle(r.markAfter(i))
		}
	}
}

func (r *Reader) markAfter(i int) byte {
	record := Record{reader: r}
	for _, later := range r.peekAhead(i + 1) {
		if mark, _ := record.decimalMarks(later); mark != 0 {
			return mark
		}
	}
	return 0
}

// decimalMarks returns the mark that a record's numbers show to be decimal, or
// else one that is ambiguous.
func (r *Record) decimalMarks(from span) (decimalMark, ambiguous byte) {
	if !r.reader.mayHoldMark(from.text) {
		return 0, 0
	}
	for field := range r.numbers(from) {
		text, _ := cutUnit(trim(field.Text))
		if mark := ambiguousMark(text); mark != 0 {
			ambiguous = mark
		} else if _, mark, err := parseNumber(text); err == nil && mark != 0 {
			return mark, 0
		}
	}
	return 0, ambiguous
}

// numbers reads a row, and yields its cells that are to hold numbers.
func (r *Record) numbers(from span) iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		if !r.read(from, decimal{}) || r.Err != nil {
			return
		}
		for i, column := range r.reader.options.Columns {
			places := r.reader.wide[i]
			if places == nil {
				places = r.places[i : i+1]
			}
			for _, place := range places {
				if place >= 0 && column.Numeric && !r.Fields[place].argument && !yield(&r.Fields[place]) {
					return
				}
			}
		}
	}
}

// mayHoldMark spares a file of whole numbers from being taken apart twice.
func (r *Reader) mayHoldMark(text string) bool {
	sign := ","
	if t, ok := r.syntax.(*table); ok && t.separators == "," {
		sign = `"`
	}
	return strings.Contains(text, ".") || strings.Contains(text, sign)
}
