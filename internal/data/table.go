package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A table is the syntax of CSV and its relatives.
type table struct {
	separators string // one, once the header is found
	width      int    // of the header
	named      int    // that width, less the empty cells at its end
	endsFilled bool   // the last named column must hold a value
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
		if row != "" && row[0] == '"' {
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
		if cells = append(cells, Field{Text: text}); row == "" {
			return cells, nil
		}
		row = row[1:]
	}
	return cells, errTooWide
}

func (t *table) parse(r *Record) bool {
	cells, err := split(r.Fields[:0], r.text, t.separators[0])
	count, filled := len(cells), filledWidth(cells)
	// In a file of one column, "" is how programs write a record with no value.
	if err == nil && filled == 0 && (t.width > 1 || !strings.Contains(r.text, `"`)) || isFence(r.text) {
		return false
	}
	// Spare empty cells are safe only if no value can have moved into the last column.
	fits := count == t.width || filled <= t.named && t.named <= count && (count < t.width || t.endsFilled)
	if err != nil {
		r.Err = r.reader.fault(r.Line, count+1, err)
	} else if !fits {
		r.Err = r.reader.fault(r.Line, min(count, t.named)+1, t.ragged(count))
	}
	for len(cells) < t.width {
		cells = append(cells, Field{})
	}
	r.Fields, r.places = cells[:t.width], r.reader.places
	for i := range r.Fields {
		r.Fields[i].Name = r.reader.Header[i]
	}
	return true
}

func (t *table) ragged(count int) error {
	fix := fmt.Sprintf("separate cells by %q, and keep the empty ones", t.separators)
	if count > t.width && t.separators == "," {
		fix = "put quotes around a cell that holds a comma, even a decimal one"
	} else if count > t.width {
		fix = fmt.Sprintf("put quotes around a cell that holds %q", t.separators)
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
