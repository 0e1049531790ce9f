package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	notation "github.com/fzr-lang/fzr/internal/kernel/record"
)

// A table is the syntax of CSV and its relatives.
type table struct {
	separators string   // one, once the header is found
	width      int      // of the header
	named      int      // that width, less the empty cells at its end
	endsFilled bool     // the last named column must hold a value
	strays     string   // in a table of one column, the separators that a row may yet have
	twins      [][2]int // the places of two columns of one name, which is read
}

func (t *table) cut(text string, last bool) (start, end, next int) {
	for start < len(text) && text[start] == '\n' {
		start++
	}
	end, whole := lineEnd(text, start)
	for at := start; ; {
		n := strings.IndexByte(text[at:end], '"')
		if n < 0 {
			break
		}
		if at += n + 1; !t.startsCell(text[start : at-1]) {
			continue
		}
		closing := closingQuote(text, at)
		if closing >= 0 && closing < end {
			at = closing + 1
			continue
		}
		after, afterWhole := lineEnd(text, max(closing, end))
		if !last && (closing < 0 || !afterWhole) {
			return 0, 0, 0
		}
		if closing < 0 || !t.endsCell(text[closing+1:after]) {
			break // a stray quote spoils its own line, and not those that follow
		}
		at, end, whole = closing+1, after, afterWhole
	}
	switch {
	case whole:
		return start, end, end + 1
	case last:
		return start, end, end
	}
	return 0, 0, 0
}

func (t *table) startsCell(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || strings.IndexByte(t.separators, before[len(before)-1]) >= 0
}

func (t *table) endsCell(after string) bool {
	after = strings.TrimLeft(after, " ")
	return after == "" || strings.IndexByte(t.separators, after[0]) >= 0
}

// closingQuote returns the first quote from text[at] on that is not doubled, or -1.
func closingQuote(text string, at int) int {
	for {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		if at += n; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at += 2
	}
}

var errQuote = errors.New(`a quote is left open, or text follows it; inside quotes, write " as ""`)

// split appends a row's cells, up to the first that is faulty. Only quotes keep
// the spaces around a text.
func split(cells []Field, row string, separator byte) ([]Field, error) {
	for len(cells) < MaxFields {
		for row != "" && row[0] == ' ' {
			row = row[1:]
		}
		var text string
		quoted := row != "" && row[0] == '"'
		if quoted {
			closing := closingQuote(row, 1)
			if closing < 0 {
				return cells, errQuote
			}
			text, row = strings.ReplaceAll(row[1:closing], `""`, `"`), strings.TrimLeft(row[closing+1:], " ")
			if row != "" && row[0] != separator {
				return cells, errQuote
			}
		} else if end := strings.IndexByte(row, separator); end >= 0 {
			text, row = trim(row[:end]), row[end:]
		} else {
			text, row = trim(row), ""
		}
		if text != "" && text[0] == '\'' {
			text = unguarded(text)
		}
		if cells = append(cells, Field{Text: text, quoted: quoted}); row == "" {
			return cells, nil
		}
		row = row[1:]
	}
	return cells, errTooWide
}

func (t *table) parse(r *Record) bool {
	row, separator := r.text, t.separators[0]
	if t.strays != "" {
		row = strings.TrimRight(row, ",;\t ")
		if at := strings.IndexAny(row, t.strays); at >= 0 && row[0] != '[' && !strings.HasPrefix(trim(row), `"`) {
			separator = row[at]
		}
	}
	cells, err := split(r.Fields[:0], row, separator)
	count, filled := len(cells), filledWidth(cells)
	// In a file of one column, "" is how programs write a record with no value.
	if err == nil && filled == 0 && (t.width > 1 && !r.reader.converted || !strings.Contains(r.text, `"`)) || isFence(r.text) {
		return false
	}
	// Spare empty cells are safe only if no value can have moved into the last column.
	fits := count == t.width || filled <= t.named && t.named <= count && (count < t.width || t.endsFilled)
	if err != nil {
		r.Err = r.reader.fault(r.Line, count+1, err)
	} else if !fits {
		r.Err = r.reader.fault(r.Line, min(count, t.named)+1, t.ragged(count, string(rune(separator))))
	}
	for len(cells) < t.width {
		cells = append(cells, Field{})
	}
	r.Fields, r.places = cells[:t.width], r.reader.places
	for i := range r.Fields {
		r.Fields[i].Name = r.reader.Header[i]
	}
	for _, twin := range t.twins {
		if a, b := &r.Fields[twin[0]], &r.Fields[twin[1]]; a.Text != b.Text && r.Err == nil {
			r.Err = r.Fault(b, fmt.Errorf("columns %d and %d both match %s, and differ; rename or remove one", twin[0]+1, twin[1]+1, shown(a.Name)))
		}
	}
	return true
}

func (t *table) ragged(count int, separator string) error {
	fix := fmt.Sprintf("separate cells by %q, and keep the empty ones", separator)
	if count > t.width && separator == "," {
		fix = "put quotes around a cell that holds a comma, even a decimal one"
	} else if count > t.width {
		fix = fmt.Sprintf("put quotes around a cell that holds %q", separator)
	}
	return fmt.Errorf("the header has %d cells, and this row has %d; %s", t.width, count, fix)
}

// filledWidth counts the cells up to the last that is not empty.
func filledWidth(cells []Field) int {
	for i := range slices.Backward(cells) {
		if !cells[i].Empty() {
			return i + 1
		}
	}
	return 0
}

// isFence reports the line that Markdown puts around a block of data.
func isFence(line string) bool { return strings.HasPrefix(line, "```") }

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
	header, err := r.header(t.separators)
	if err != nil {
		return err
	}
	if len(header.names) == 1 && len(t.separators) > 1 {
		header.separator, t.strays = ';', ";\t" // so that a comma can be a decimal one
		if slices.ContainsFunc(r.columns.named(header.names[0]), func(i int) bool { return !r.columns.columns[i].Numeric }) {
			t.strays += ","
		}
	}
	r.early, r.headerLine = r.early[header.index+1:], header.line
	var single []string
	single, t.twins = r.columns.withoutTwins(header.names)
	if r.Header, r.places, err = r.columns.match(single); err != nil {
		return r.fault(header.line, 0, err)
	}
	copy(r.Header, header.names)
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

// withoutTwins blanks each later heading that repeats one that is read, and returns the places of both.
func (m *matcher) withoutTwins(names []string) (single []string, twins [][2]int) {
	single, firsts := slices.Clone(names), map[string]int{}
	for place, name := range names {
		if first, repeats := firsts[name]; !repeats {
			firsts[name] = place
		} else if len(m.named(name)) > 0 {
			single[place], twins = "", append(twins, [2]int{first, place})
		}
	}
	return single, twins
}

const noHeaderCure = "if the table has no header, say --no-header, and its columns are named 1, 2, 3…"

func (r *Reader) header(separators string) (heading, error) {
	if r.options.NoHeader {
		return r.numberColumns(separators)
	}
	header, err := r.findHeader(separators)
	if err != nil {
		return header, err
	}
	if header, err = r.passMetadata(header, separators); err != nil {
		return header, err
	}
	isRead := header.enough || !slices.ContainsFunc(r.columns.columns, func(c Column) bool { return c.Required })
	if isRead && header.found < header.filled && r.columns.isData(header.names) {
		return header, r.fault(header.line, 0, errors.New("this row would be the header, and it looks like a record; "+noHeaderCure))
	}
	return header, nil
}

// isData reports a row that is mostly numbers, unless they run in order as years, depths or wavelengths do.
func (m *matcher) isData(names []string) bool {
	const many = 8
	var numbers []float64
	filled, whole := 0, true
	for _, name := range names {
		if x, _, err := notation.ParseNumber(name); err == nil && notation.IsNumber(name) {
			numbers, whole = append(numbers, x), whole && isDigits(name)
		}
		if name != "" {
			filled++
		}
	}
	if count := len(numbers); count == 0 || 2*count < filled || 2*count == filled && whole {
		return false
	}
	if len(numbers) >= many && numbers[0] > numbers[1] {
		slices.Reverse(numbers)
	}
	inOrder := slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == len(numbers)
	return !inOrder || !whole && len(numbers) < many
}

// numberColumns makes up the header of a table that has none. Where no column is asked for by
// its number, and the table has just one for each that is looked for, it takes them in order.
func (r *Reader) numberColumns(separators string) (heading, error) {
	for i, row := range r.peekAhead(0) {
		header, err := r.heading(row, separators)
		if err != nil {
			return header, err
		} else if header.filled == 0 || isFence(row.text) {
			continue
		}
		if cells, _ := split(nil, row.text, ';'); len(cells) > 1 && len(separators) > 1 { // its commas are decimal ones
			header.separator, header.names = ';', make([]string, len(cells))
		}
		header.index = i - 1
		for place := range header.names {
			header.names[place] = strconv.Itoa(place + 1)
		}
		var wanted []string
		for i, column := range r.options.Columns {
			if column.model == nil && (!column.Clock || !column.Silent) && !slices.Contains(r.columns.supplied, i) {
				wanted = append(wanted, column.Name)
			}
		}
		if found, _ := r.columns.score(header.names); found == 0 && r.options.Renames == nil && len(wanted) == len(header.names) {
			header.names = wanted
		}
		return header, nil
	}
	if _, err := r.peek(len(r.early)); err != nil && !errors.Is(err, io.EOF) {
		return heading{}, err
	}
	return heading{}, r.empty()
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
		if n := len(rows); n > 0 && this.enough && 2*this.numbers > this.filled && rows[n-1].filled == this.filled && 2*rows[n-1].numbers > this.filled {
			return this, r.fault(this.line, 0, errors.New("this row would be the header, and it looks like those above it; "+noHeaderCure))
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
	if !header.enough || header.found >= max(2, header.filled) { // a row of nothing but columns is no title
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
			if r.columns.columns[i].Numeric && !cell.Empty() && !notation.IsNumber(cell.Text) || slices.Contains(r.columns.named(cell.Text), i) {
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
			if notation.IsNumber(cell.Text) {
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
