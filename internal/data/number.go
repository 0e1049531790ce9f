package data

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	notation "github.com/fzr-lang/fzr/internal/kernel/record"
)

// Number reads the field. Its error is the rest of a sentence about the field.
func (f *Field) Number() (float64, error) {
	if x, ok := parseShort(f.Text); ok && (f.decimal.mark == '.' || notation.AmbiguousMark(f.Text) == 0) {
		return x, nil
	}
	text, unit := notation.CutUnit(narrow(trim(f.Text)))
	// JSON's own numbers never group thousands.
	if mark := notation.AmbiguousMark(text); mark != 0 && mark != f.decimal.mark && f.JSON != text {
		whole := strings.Replace(text, string(mark), "", 1)
		if !f.decimal.stated {
			return 0, fmt.Errorf("is %s, which could be %s or %s; say which mark is decimal with --decimal point or --decimal comma",
				shown(text), strings.Replace(text, ",", ".", 1), whole)
		}
		text = whole
	}
	x, mark, err := notation.ParseNumber(text)
	switch {
	case err == nil && mark == ',' && f.decimal.guessed:
		return 0, fmt.Errorf("is %s, so the point may have grouped thousands in the rows above too; say which mark is decimal with --decimal point or --decimal comma", shown(text))
	case err != nil && garbled(text):
		return 0, errEncoding
	case err != nil && !errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("is %s, which is not a number", shown(narrow(trim(f.Text))))
	case math.IsNaN(x):
		return 0, errors.New("is NaN; for no value, leave it empty")
	case math.IsInf(x, 0):
		return 0, fmt.Errorf("is %s, which is not finite", shown(text))
	case unit == '%':
		return f.fromPercent(x)
	case unit != 0 && unit != cmp.Or(f.decimal.currencies[f.Name], unit):
		return 0, fmt.Errorf("is %s, and its column began in %c; convert them to one currency", shown(trim(f.Text)), f.decimal.currencies[f.Name])
	}
	return x, notation.CheckWhole(text, x, mark)
}

// narrow replaces full-width digits and signs.
func narrow(text string) string {
	if isASCII(text) {
		return text
	}
	return width.Fold.String(text)
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// LikelyNumber is Number, except that it takes the mark in 1,234 or 1.234 as decimal,
// and 5% as 5, unless it is told otherwise.
func (f *Field) LikelyNumber() (float64, error) {
	likely := *f
	text, _ := notation.CutUnit(narrow(trim(f.Text)))
	if !likely.decimal.stated {
		likely.decimal.mark = notation.AmbiguousMark(text)
	}
	likely.decimal.percent = cmp.Or(likely.decimal.percent, 100)
	return likely.Number()
}

// Percent is the number that a cell of 100% stands for: 100, 1, or 0 if that is not known.
type Percent int

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

// hasCurrency is quick where the text is ASCII, since all of a file passes through it.
func hasCurrency(text string) bool {
	return strings.Contains(text, "$") || !isASCII(text) && strings.ContainsFunc(text, isCurrency)
}

// settleCurrencies notes each column's first currency. Batches that are under way
// keep the map that they were given.
func (r *Reader) settleCurrencies(rows []span) {
	record := Record{reader: r}
	for _, row := range rows {
		if !hasCurrency(row.text) {
			continue
		}
		for field := range record.numbers(row) {
			if _, unit := notation.CutUnit(narrow(trim(field.Text))); isCurrency(unit) && r.decimal.currencies[field.Name] == 0 {
				known := map[string]rune{strings.Clone(field.Name): unit}
				maps.Copy(known, r.decimal.currencies)
				r.decimal.currencies = known
			}
		}
	}
}

// fromPercent gives the number for a cell of x%.
func (f *Field) fromPercent(x float64) (float64, error) {
	// Moving the point gives the nearest float, which dividing by 100 may miss.
	fraction, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', -1, 64)+"e-2", 64)
	switch f.decimal.percent {
	case 100:
		return x, nil
	case 1:
		return fraction, nil
	}
	cure := "say what 100% is with --percent 100 or --percent 1"
	if f.argument || f.Name == "" { // the flag is for cells
		cure = "write one of those"
	}
	return 0, fmt.Errorf("is %s, which could be %v or %v; %s", shown(trim(f.Text)), x, fraction, cure)
}

// decimal is what is known of how a file writes fractions. It matters only for a
// number such as 1,234 or 1.234; any other can be read in just one way.
type decimal struct {
	mark        byte // '.', ',' or 0 for unknown
	stated      bool // by the user, so the other mark groups thousands
	settled     bool
	guessed     bool // no number has shown the mark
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
			r.decimal.guessed = true
			r.decimal.settle('.') // too likely to keep a pipe waiting for
		case ambiguous == '.' && !r.decimal.continental:
			later := r.markAfter(i)
			r.decimal.guessed = later == 0
			r.decimal.settle(cmp.Or(later, '.'))
		case ambiguous != 0:
			r.decimal.settle(r.markAfter(i))
		}
	}
}

// firstGrouping returns the first of some rows in which the decimal mark groups thousands, or -1.
// From there on the mark tells nothing.
func (r *Reader) firstGrouping(rows []span) int {
	record := Record{reader: r}
	for i, row := range rows {
		if !r.mayGroup(row.text) {
			continue
		}
		for field := range record.numbers(row) {
			text, _ := notation.CutUnit(trim(field.Text))
			if _, mark, err := notation.ParseNumber(text); err == nil && mark != r.decimal.mark && strings.IndexByte(text, r.decimal.mark) >= 0 {
				return i
			}
		}
	}
	return -1
}

// mayGroup looks for the decimal mark with three digits and another mark after it. All of a
// file passes through it on one goroutine, so it tries eight places at a time.
func (r *Reader) mayGroup(text string) bool {
	t, isTable := r.syntax.(*table)
	if !isTable || r.decimal.stated || r.decimal.mark == 0 {
		return false
	}
	const ones, size = 0x0101010101010101, 8
	mark, other := r.decimal.mark, r.decimal.mark^'.'^','
	if t.separators == "," && (!r.decimal.guessed || !strings.Contains(text, `"`)) {
		other = mark
	}
	marks, ignored := ones*uint64(mark), ones*uint64(mark^other)
	for ; len(text) > 4; text = text[min(size, len(text)):] {
		if len(text) >= size+4 {
			digits := load(text[1:]) & load(text[2:]) & load(text[3:]) // each has the bit 0x10
			if x := (load(text) ^ marks) | (load(text[4:])^marks)&^ignored | ^digits&(ones*0x10); (x-ones)&^x&(ones*0x80) == 0 {
				continue
			}
		}
		for i := range min(size, len(text)-4) {
			if text[i] == mark && (text[i+4] == mark || text[i+4] == other) && isDigits(text[i+1:i+4]) {
				return true
			}
		}
	}
	return false
}

func load(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }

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
		text, _ := notation.CutUnit(trim(field.Text))
		if mark := notation.AmbiguousMark(text); mark != 0 {
			ambiguous = mark
		} else if _, mark, err := notation.ParseNumber(text); err == nil && mark != 0 {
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
