package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A series is the rows of one id in a table of long form, which are one record.
type series struct {
	rows    []span
	resumed int // the line where the id first stood, if another has come between
}

// maxIDsSize limits the bytes that a table in long form keeps of its ids.
const maxIDsSize = 1 << 30

// longForm finds the series of a table.
type longForm struct {
	firstLines map[string]int // of each id so far
	size       int            // of that, in bytes
	cells      []Field
}

// chooseForm takes a table as long form if its signals are not lists.
func (r *Reader) chooseForm() {
	if r.IsJSON() || len(r.wide) > 0 || !slices.ContainsFunc(r.options.Columns, func(c Column) bool { return c.Signal }) {
		return
	}
	record := Record{reader: r}
	for _, row := range r.peekAhead(0) {
		if !record.read(row, r.decimal) {
			continue
		}
		for i, column := range r.options.Columns {
			if field := record.Field(i); column.Signal && field != nil && !field.argument && !field.Empty() {
				if field.Text[0] != '[' {
					r.startLongForm()
				}
				return
			}
		}
	}
}

func (r *Reader) startLongForm() {
	r.long = &longForm{firstLines: map[string]int{}}
	for i, column := range r.columns.columns {
		if column.Clock { // its absence is news here, where the times may stand under another name
			r.columns.columns[i].Silent = false
		}
	}
}

// idOf returns a row's id, and false if the row is blank or too broken to have one.
func (r *Reader) idOf(row span) (string, bool) {
	t, place := r.syntax.(*table), r.places[len(r.places)-1]
	if place < 0 || place >= t.width {
		return "", true
	}
	if place == 0 && row.text[0] != '"' && row.text[0] != ' ' {
		if id, _, found := strings.Cut(row.text, t.separators); found && id != "" {
			return trim(id), true
		}
	}
	r.long.cells, _ = split(r.long.cells[:0], row.text, t.separators[0])
	if place >= len(r.long.cells) || filledWidth(r.long.cells) == 0 || isFence(row.text) {
		return "", false
	}
	return r.long.cells[place].Text, true
}

// nextSeries is Next for long form. A series ends only where the next begins.
func (r *Reader) nextSeries() (Batch, error) {
	var ends []int
	var current string
	started, size := false, 0
	for i := 0; len(ends) == 0 || i < batchSize && (i < len(r.early) || r.cut()); i++ {
		row, err := r.peek(i)
		if errors.Is(err, io.EOF) && i > 0 {
			ends = append(ends, i)
			break
		} else if err != nil {
			return Batch{}, err
		}
		if id, ok := r.idOf(row); ok {
			if started && id != current {
				ends, size = append(ends, i), 0
			}
			current, started = id, true
		}
		if r.long.size > maxIDsSize {
			return Batch{}, r.fault(row.line, 0, fmt.Errorf("the ids of a table in long form are limited to %d MB; split the file, or give the signals as lists", maxIDsSize>>20))
		}
		if size += len(row.text) + 1; size > MaxRecordSize {
			return Batch{}, r.fault(row.line, 0, fmt.Errorf("the rows of one id are limited to %d MB", MaxRecordSize>>20))
		}
	}
	r.settleDecimal()
	r.settleCurrencies(r.early)
	if r.firstGrouping(r.early) >= 0 {
		r.decimal.mark = 0
	}
	batch, start := Batch{reader: r, decimal: r.decimal}, 0
	for _, end := range ends {
		batch.series, start = append(batch.series, r.newSeries(r.early[start:end:end])), end
	}
	r.early = r.early[start:]
	return batch, nil
}

func (r *Reader) newSeries(rows []span) series {
	for _, row := range rows {
		if id, ok := r.idOf(row); ok {
			first, resumed := r.long.firstLines[id]
			if !resumed {
				const mapBytes = 56
				r.long.firstLines[strings.Clone(id)], r.long.size = row.line, r.long.size+mapBytes+len(id)
			}
			return series{rows, first}
		}
	}
	return series{rows: rows}
}

// readSeries fills the record with the first row's fields, and the samples of all.
// It reports false if the rows are blank.
func (r *Record) readSeries(s series, row *Record, convention decimal) bool {
	for len(s.rows) > 0 && !r.read(s.rows[0], convention) {
		s.rows = s.rows[1:]
	}
	if len(s.rows) == 0 {
		return false
	}
	if id := r.ID(); s.resumed > 0 && r.Err == nil {
		r.Err = r.Fault(id, fmt.Errorf("the id %s comes back after another, and began on line %d; sort the rows by id", shown(id.Text), s.resumed))
	}
	for i, taken := 0, 0; i < len(s.rows) && r.Err == nil; i++ {
		if row.read(s.rows[i], convention) {
			r.Err = cmp.Or(row.Err, r.takeRow(row, taken, len(s.rows)))
			taken++
		}
	}
	return true
}

// takeRow adds a sample to each signal. Any other column has one value, which may
// stand in any or all of the rows.
func (r *Record) takeRow(row *Record, taken, rows int) error {
	for i, column := range r.reader.options.Columns {
		whole, part := r.Field(i), row.Field(i)
		if whole == nil || whole.argument || len(whole.samples) > taken { // two inputs may read one column
			continue
		}
		if whole.Empty() {
			whole.Text = part.Text
		}
		if column.Signal {
			x, err := part.sample(column.Clock)
			if err != nil {
				return row.Fault(part, fmt.Errorf("%s %w", column.Name, err))
			}
			if whole.samples == nil {
				whole.samples = make([]float64, 0, rows)
			}
			whole.samples = append(whole.samples, x)
		} else if part.Text != whole.Text && !part.Empty() {
			err := fmt.Errorf("%s is %s here and %s before, but only a signal can change within one id", column.Name, shown(part.Text), shown(whole.Text))
			if r.ID() == nil {
				err = fmt.Errorf("%w; name the column that tells the records apart with --column id=COLUMN", err)
			}
			return row.Fault(part, err)
		}
	}
	return nil
}

// Numbered is a run of columns such as x1, x2, x3, x4: a signal in wide form.
type Numbered struct {
	Stem   string // "" where the headings are bare numbers
	Places []int  // among the headings, in the order of their numbers
}

// FindNumbered lists the runs of headings that count up without a gap.
func FindNumbered(headings []string) (runs []Numbered) {
	const fewest = 4
	numbers, byStem := make([]int, len(headings)), map[string]int{}
	for place, heading := range headings {
		stem := strings.TrimRight(heading, "0123456789")
		number, err := strconv.Atoi(heading[len(stem):])
		if err != nil {
			continue
		}
		stem = strings.TrimRight(stem, " _-.")
		if _, known := byStem[stem]; !known {
			byStem[stem], runs = len(runs), append(runs, Numbered{Stem: stem})
		}
		run := &runs[byStem[stem]]
		numbers[place], run.Places = number, append(run.Places, place)
	}
	return slices.DeleteFunc(runs, func(run Numbered) bool {
		slices.SortFunc(run.Places, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
		for i, place := range run.Places {
			if numbers[place] != numbers[run.Places[0]]+i {
				return true
			}
		}
		return len(run.Places) < fewest
	})
}

// wide returns the places of the samples of each signal that has a run of columns, and
// no column of its own. Bare numbers serve a model with just one signal.
func (m *matcher) wide(names []string) map[int][]int {
	var signals []int
	for i, column := range m.columns {
		if column.Signal && !column.Clock {
			signals = append(signals, i)
		}
	}
	if signals == nil {
		return nil
	}
	samples, spare := map[int][]int{}, slices.Clone(names)
	for place, name := range names {
		if isDigits(name) && len(m.named(name)) > 0 { // as a target is in a table with no header
			spare[place] = ""
		}
	}
	for _, run := range FindNumbered(spare) {
		for _, i := range m.named(run.Stem) {
			if m.columns[i].Signal {
				samples[i] = run.Places
			}
		}
		if run.Stem == "" && len(signals) == 1 && samples[signals[0]] == nil {
			samples[signals[0]] = run.Places
		}
	}
	for _, name := range names {
		for _, i := range m.named(name) {
			delete(samples, i)
		}
	}
	return samples
}

// wideSamples reads a signal from its cells. Empty ones at the end make it shorter.
func (r *Record) wideSamples(places []int) ([]float64, error) {
	var samples []float64
	length := 0
	for _, place := range places {
		cell := &r.Fields[place]
		x, err := cell.sample(false)
		if err != nil {
			return nil, r.Fault(cell, fmt.Errorf("%s %w", cell.Name, err))
		}
		if samples = append(samples, x); !math.IsNaN(x) {
			length = len(samples)
		}
	}
	return samples[:length], nil
}
