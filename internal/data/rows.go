package data

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Rows is results that one goroutine has formatted for a Writer. A row is Copy if
// there is a source, a call for each of the layout's Columns, and End.
type Rows struct {
	writer *Writer
	text   []byte
	cells  int      // in this row so far
	column int      // among the layout's Columns
	start  int      // of this row in text
	order  []*Field // reused by arranged

	// Dropped is a field that Copy found no column for, since no JSON record had
	// its name when the header was written.
	Dropped string
	// Turn waits until all earlier rows are written. With it, a long list is written as it is added.
	Turn func() error
	err  error // of such a write
}

// NewRows returns no rows.
func (w *Writer) NewRows() *Rows { return &Rows{writer: w} }

// Copy starts a row with a record's id, or with all its fields if they are kept.
// It reports one that is not text.
func (r *Rows) Copy(record *Record) (err error) {
	w, id := r.writer, record.ID()
	if id == nil && record.reader.numbered {
		number := strconv.Itoa(max(record.number, 1)) // long form without an id is one record
		id = &Field{Text: number, JSON: number}
	}
	copyField := func(name string, field *Field, numeric bool) {
		if field != nil && !utf8.ValidString(field.Text) {
			err = record.Fault(field, errEncodingOf(field.Text))
		}
		r.field(name, field, numeric)
	}
	switch {
	case !w.Keep && w.Format == JSONLines && id != nil, !w.Keep && w.Format != JSONLines && w.copied != nil:
		copyField(w.idName, id, false)
	case !w.Keep && id != nil:
		r.Dropped = id.Name
	case w.Keep && w.Format == JSONLines:
		for i := range record.Fields {
			if field := &record.Fields[i]; field.Name != "" || !field.Empty() {
				copyField(w.keptName(field.Name), field, record.isNumeric(i))
			}
		}
	case w.Keep:
		for _, field := range r.arranged(record) {
			copyField("", field, false)
		}
	}
	return err
}

func errEncodingOf(text string) error { return fmt.Errorf("%s %w", shown(text), errEncoding) }

// arranged returns a record's fields in the order of the header.
func (r *Rows) arranged(record *Record) []*Field {
	w := r.writer
	r.order = append(r.order[:0], make([]*Field, len(w.copied))...)
	for i := range record.Fields {
		field := &record.Fields[i]
		if i < len(w.copied) && field.Name == w.Source.Header[i] {
			r.order[i] = field
		} else if place, ok := w.places[w.Source.columns.identity(field.Name)]; ok {
			r.order[place] = field
		} else {
			r.Dropped = field.Name
		}
	}
	return r.order
}

// isNumeric reports that the field at a place is for a column of numbers.
func (r *Record) isNumeric(place int) bool {
	for i, column := range r.reader.options.Columns {
		if r.places[i] == place {
			return column.Numeric && &r.Fields[place] != r.ID()
		}
	}
	return false
}

func (r *Rows) field(name string, field *Field, numeric bool) {
	if r.separate(); field != nil && field.samples != nil {
		field = field.asList()
	}
	if r.writer.Format != JSONLines {
		if field != nil {
			r.appendText(field.Text)
		}
		return
	}
	r.text = append(appendJSONString(r.text, name), ':')
	switch {
	case field.JSON != "":
		r.text = appendJSON(r.text, field.JSON)
		return
	case field.Text == "":
		r.text = append(r.text, "null"...)
		return
	case numeric:
		if x, err := field.Number(); err == nil {
			r.appendNumber(x)
			return
		}
	}
	r.appendText(field.Text)
}

func (r *Rows) separate() {
	switch format := r.writer.Format; {
	case r.cells == 0 && format == JSONLines:
		r.text = append(r.text, '{')
	case r.cells == 0:
	case format == TSV || format == Table:
		r.text = append(r.text, '\t')
	default:
		r.text = append(r.text, ',')
	}
	r.cells++
}

// next starts the cell of the next result.
func (r *Rows) next() {
	if r.separate(); r.writer.Format == JSONLines {
		r.text = append(r.text, r.writer.labels[r.column]...)
	}
	r.column++
}

// Null adds no value.
func (r *Rows) Null() {
	switch r.next(); r.writer.Format {
	case JSONLines:
		r.text = append(r.text, "null"...)
	case Table:
		r.text = append(r.text, '-')
	}
}

// Text adds a text.
func (r *Rows) Text(text string) {
	r.next()
	r.appendText(text)
}

// JSON adds a value that is valid JSON already.
func (r *Rows) JSON(text string) {
	if r.next(); r.writer.Format == JSONLines {
		r.text = appendJSON(r.text, text)
	} else {
		r.appendText(text)
	}
}

// Number adds a number, or no value for NaN.
func (r *Rows) Number(x float64) {
	if math.IsNaN(x) {
		r.Null()
		return
	}
	r.next()
	r.appendNumber(x)
}

// Value adds a variable's cells.
func (r *Rows) Value(v *plan.Variable, cells []float64) {
	switch {
	case v.Time != nil && !math.IsNaN(cells[0]):
		r.Text(clock.Format(cells[0]))
	case v.Kind == plan.Number || math.IsNaN(cells[0]):
		r.Number(cells[0])
	case v.Kind == plan.Category:
		r.Text(v.Elements[int(cells[0])])
	default:
		r.list(cells)
	}
}

func (r *Rows) list(numbers []float64) {
	r.next()
	opening, closing := "[", "]"
	if r.writer.Format == CSV {
		opening, closing = `"[`, `]"`
	}
	r.text = append(r.text, opening...)
	for i, x := range numbers {
		if i > 0 {
			r.text = append(r.text, ',')
		}
		r.appendNumber(x)
	}
	r.text = append(r.text, closing...)
}

// End ends the row, with no value in the columns that are left.
func (r *Rows) End() {
	for r.column < len(r.writer.Columns) {
		r.Null()
	}
	switch format := r.writer.Format; {
	case format == JSONLines && r.cells == 0:
		r.text = append(r.text, "{}"...)
	case format == JSONLines:
		r.text = append(r.text, '}')
	case len(r.text) == r.start && format != Table:
		r.text = append(r.text, `""`...) // readers skip a blank line
	}
	r.text = append(r.text, '\n')
	r.cells, r.column, r.start = 0, 0, len(r.text)
}

// appendNumber writes a number that reads back exactly, but rounds it in a table.
func (r *Rows) appendNumber(x float64) {
	switch size := math.Abs(x); {
	case x == 0:
		r.text = append(r.text, '0')
	case r.writer.Format == Table && size < 1e5:
		r.text = strconv.AppendFloat(r.text, x, 'g', 6, 64)
	default:
		r.text = appendFloat(r.text, x)
	}
}

func (r *Rows) appendText(text string) {
	switch w := r.writer; {
	case w.Format == JSONLines:
		r.text = appendJSONString(r.text, text)
	case w.Format == Table:
		r.text = append(r.text, lang.Printable(text)...)
	case w.Terminal:
		r.text = appendCell(r.text, lang.Printable(text))
	default:
		r.text = appendCell(r.text, text)
	}
}

// Mapping adds the values of some variables, as a JSON object. A table has them as A=c1 B=o2.
func (r *Rows) Mapping(names []string, values []facts.Value) {
	if r.next(); r.writer.Format == Table {
		for i, name := range names {
			r.appendText(name)
			r.text = append(r.text, '=')
			r.appendArgument(values[i])
			r.text = append(r.text, ' ')
		}
		return
	}
	start := len(r.text)
	json := Rows{writer: &Writer{Layout: Layout{Format: JSONLines}}, text: append(r.text, '{')}
	for i, name := range names {
		if i > 0 {
			json.text = append(json.text, ',')
		}
		json.text = append(appendJSONString(json.text, name), ':')
		json.appendArgument(values[i])
	}
	json.text = append(json.text, '}')
	if r.text = json.text; r.writer.Format != JSONLines {
		object := string(r.text[start:])
		r.text = r.text[:start]
		r.appendText(object)
	}
}
