package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// separators are those that a table may use, the likeliest first.
const separators = ",;\t|"

// mostTitles bounds the rows above a header.
const mostTitles = 50

// A heading is a row as it would read if it were the header.
type heading struct {
	index     int // among the rows
	line      int
	separator byte
	names     []string
	filled    int // cells that hold something
	numbers   int // cells that hold a number
	found     int // columns that are looked for
	enough    bool
}

func (r *Reader) startTable() error {
	t := &table{separators: separators}
	r.syntax = t
	first, err := r.peek(0)
	if errors.Is(err, io.EOF) {
		return r.empty()
	} else if err != nil {
		return err
	}
	if strings.HasPrefix(first.text, "PK\x03\x04") || strings.HasPrefix(first.text, "\xd0\xcf\x11\xe0") {
		return fmt.Errorf("%s is a workbook or an archive; save the sheet as CSV", r.Name)
	}
	if stated, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first.text, `" `)), "sep="); ok && stated != "" && stated[0] != '"' {
		t.separators, r.early = stated[:1], r.early[1:]
	}
	header, err := r.findHeader(t.separators)
	if err != nil {
		return err
	}
	if header, err = r.passMetadata(header, t.separators); err != nil {
		return err
	}
	if len(header.names) == 1 && len(t.separators) > 1 {
		header.separator = ';' // so that a comma can be a decimal one
	}
	r.early, r.headerLine = r.early[header.index+1:], header.line
	if r.Header, r.places, err = r.columns.match(header.names); err != nil {
		return r.fault(header.line, 0, err)
	}
	r.wide = r.columns.wide(r.Header)
	for column, places := range r.wide {
		r.places[column] = places[0]
	}
	t.separators, t.width, t.named = string([]byte{header.separator}), len(header.names), len(header.names)
	for t.named > 1 && header.names[t.named-1] == "" {
		t.named--
	}
	last := slices.Index(r.places, t.named-1)
	t.endsFilled = last >= 0 && r.columns.columns[last].Required
	r.decimal.continental = header.separator == ';' && t.width > 1
	return nil
}

// ErrEmpty is matched by the error of a file that has not even a header.
var ErrEmpty = errors.New("is empty")

func (r *Reader) empty() error { return fmt.Errorf("%s %w", r.Name, ErrEmpty) }

// findHeader passes over titles, to the first row that names the required columns.
func (r *Reader) findHeader(separators string) (heading, error) {
	var rows []heading
	for i, row := range r.peekAhead(0) {
		this, err := r.heading(row, separators)
		if err != nil {
			return heading{}, err
		}
		if this.index = i; this.filled == 0 || isFence(row.text) {
			continue
		}
		rows = append(rows, this)
		// A lone name may yet be a title, and a row of numbers is past the header.
		isData := this.numbers == this.filled && this.numbers > 1
		if this.enough && this.filled > 1 || len(rows) > 1 && (rows[len(rows)-2].enough || isData) || len(rows) > mostTitles {
			break
		}
	}
	if len(rows) == 0 {
		if _, err := r.peek(len(r.early)); err != nil && !errors.Is(err, io.EOF) {
			return heading{}, err
		}
		return heading{}, r.empty()
	}
	return likeliest(rows), nil
}

// passMetadata moves on from a row such as "Sensor,level" to a different header
// below it. It waits for one row only, so that a pipe is never held up.
func (r *Reader) passMetadata(header heading, separators string) (heading, error) {
	if !header.enough {
		return header, nil
	}
	_, _ = r.peek(header.index + 1) // Next will meet any error again
	for len(r.early) <= mostTitles {
		if !r.cut() {
			break
		}
	}
	hasRecords := false
	for i := header.index + 1; i < len(r.early); i++ {
		row, _ := r.heading(r.early[i], separators) // one that is too wide is a bad record
		switch row.index = i; {
		case row.filled == 0:
		case !row.enough || row.numbers > 0 || row.found < header.found || r.fits(row, header):
			hasRecords = hasRecords || r.fits(row, header)
		case slices.EqualFunc(row.names, header.names, func(a, b string) bool { return nameKey(a) == nameKey(b) }):
			return header, nil
		case hasRecords:
			return header, r.fault(row.line, 0, fmt.Errorf("this row and line %d could both be the header; remove the rows above the right one", header.line))
		default:
			header = row
		}
	}
	return header, nil
}

// fits reports whether a row could be a record under a header.
func (r *Reader) fits(row, header heading) bool {
	cells, _ := split(nil, r.early[row.index].text, header.separator)
	for place, name := range header.names[:min(len(header.names), len(cells))] {
		cell := cells[place]
		for _, i := range r.columns.named(name) {
			if r.columns.columns[i].Numeric && !cell.Empty() && !isNumber(cell.Text) || slices.Contains(r.columns.named(cell.Text), i) {
				return false
			}
		}
	}
	return len(cells) >= header.filled
}

// likeliest picks the row that names most columns, or else the first wide one.
func likeliest(rows []heading) heading {
	best, widest := rows[0], 0
	for _, row := range rows {
		if row.enough || row.found > best.found && !best.enough {
			best = row
		}
		if row.numbers < row.filled {
			widest = max(widest, row.filled)
		}
	}
	if best.found > 0 {
		return best
	}
	return rows[slices.IndexFunc(rows, func(row heading) bool { return 2*row.filled > widest })]
}

// heading splits a row at the separator that finds most columns, or most cells.
func (r *Reader) heading(row span, separators string) (best heading, err error) {
	for _, separator := range []byte(separators) {
		cells, err := split(nil, row.text, separator)
		if errors.Is(err, errTooWide) {
			return best, r.fault(row.line, 0, err)
		} else if err != nil {
			continue
		}
		this := heading{line: row.line, separator: separator}
		for _, cell := range cells {
			this.names = append(this.names, trim(cell.Text))
			if !cell.Empty() {
				this.filled++
			}
			if isNumber(cell.Text) {
				this.numbers++
			}
		}
		if bare, ok := strings.CutPrefix(this.names[0], "#"); ok && len(r.columns.named(this.names[0])) == 0 && len(r.columns.named(bare)) > 0 {
			this.names[0] = trim(bare) // as NumPy writes a header
		}
		this.found, this.enough = r.columns.score(this.names)
		if this.found > best.found || this.found == best.found && len(this.names) > len(best.names) {
			best = this
		}
	}
	if best.names == nil { // its quotes are faulty, which a title's may be
		best = heading{line: row.line, separator: separators[0], names: []string{row.text}, filled: 1}
	}
	return best, nil
}
