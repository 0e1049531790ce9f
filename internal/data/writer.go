package data

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/tidwall/gjson"

	notation "github.com/fzr-lang/fzr/internal/kernel/record"
)

// Format is a way of writing results.
type Format uint8

// The formats.
const (
	CSV Format = iota
	TSV
	JSONLines
	Table
)

// Layout is the form of a command's results.
type Layout struct {
	Format   Format
	Terminal bool     // so control characters are blanked even in CSV
	Columns  []string // of the results themselves
	Source   *Reader  // whose id comes first; nil for none
	Keep     bool     // all of the source's columns come first
}

// Writer writes rows under a header. It holds nothing back.
type Writer struct {
	Layout
	out    io.Writer
	copied []string // the names of the columns before Columns
	idName string
	places map[string]int  // in copied, by the identity of a name in the source
	taken  map[string]bool // the keys of Columns
	labels []string        // Columns, as JSON writes them
	header []byte          // until it is written
	midRow bool            // a table's last row is not yet ended
	widths []int           // of a table's columns, so far
}

// NewWriter writes nothing yet.
func NewWriter(out io.Writer, layout Layout) (*Writer, error) {
	w := &Writer{Layout: layout, out: out, places: map[string]int{}, taken: map[string]bool{}}
	for _, name := range w.Columns {
		w.taken[nameKey(name)] = true
		w.labels = append(w.labels, string(appendJSONString(nil, name))+":")
	}
	if w.Source != nil {
		w.idName = w.keptName(renamed(idColumn, w.Source.options.Renames).Name)
	}
	if source := w.Source; source != nil && w.Keep {
		for i, name := range source.Header {
			if garbled(name) {
				return nil, source.fault(source.headerLine, i+1, errEncodingOf(name))
			}
			w.places[source.columns.identity(name)] = i
			w.copied = append(w.copied, w.keptName(name))
		}
	} else if source != nil && (source.numbered || source.places[len(source.places)-1] >= 0) {
		w.copied = []string{w.idName}
	}
	if w.Format != JSONLines {
		header := w.NewRows()
		for _, name := range slices.Concat(w.copied, w.Columns) {
			header.Text(name)
		}
		header.End()
		w.header = header.text
	}
	return w, nil
}

// keptName keeps a copied column from sharing its name with a result.
func (w *Writer) keptName(name string) string {
	if w.taken[nameKey(name)] {
		return "input." + name
	}
	return name
}

// Write writes the rows, after the header if they are the first, and empties them.
func (w *Writer) Write(rows *Rows) error {
	err := rows.err
	if err == nil {
		err = w.write(rows.text)
	}
	*rows = Rows{writer: w, text: rows.text[:0]}
	return err
}

func (w *Writer) write(text []byte) error {
	if w.header != nil {
		text, w.header = append(w.header, text...), nil
	}
	if w.Format == Table {
		text = w.alignPart(text)
	}
	_, err := w.out.Write(text)
	return err
}

// Close writes the header if there were no rows.
func (w *Writer) Close() error { return w.Write(w.NewRows()) }

// align pads tab-separated cells. A column widens when a later batch needs it.
func (w *Writer) align(text []byte) []byte {
	const widest, gap = 60, 2
	var rows [][]string
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		w.widths = append(w.widths, make([]int, max(0, len(cells)-len(w.widths)))...)
		for i, cell := range cells {
			w.widths[i] = max(w.widths[i], min(uniseg.StringWidth(cell), widest))
		}
		rows = append(rows, cells)
	}
	var out []byte
	for _, cells := range rows {
		for i, cell := range cells {
			out = append(append(out, cell...), strings.Repeat(" ", max(0, w.widths[i]-uniseg.StringWidth(cell))+gap)...)
		}
		out = append(bytes.TrimRight(out, " "), '\n')
	}
	return out
}

// appendCell writes text as a cell of CSV that a spreadsheet will not run.
func appendCell(out []byte, text string) []byte {
	if isPlain(text) {
		return append(out, text...)
	}
	// Some spreadsheets split at semicolons and tabs, whatever the file's separator.
	if !strings.ContainsAny(text, ",;\t\"\n\r") && text == trim(text) && !isFence(text) {
		return append(out, guarded(text)...)
	}
	return AppendQuoted(out, text)
}

// AppendQuoted appends a text as a cell of a table, which reads back as just that text.
func AppendQuoted(row []byte, text string) []byte {
	return append(append(append(row, '"'), strings.ReplaceAll(guarded(text), `"`, `""`)...), '"')
}

// isPlain reports the usual text, which no format needs to quote or escape.
func isPlain(text string) bool {
	for i := range len(text) {
		c := text[i]
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && c != '.' && c != '_' && (c != '-' || i == 0) {
			return false
		}
	}
	return true
}

// guarded puts an apostrophe before a formula, and one more before those that a formula has
// already. It never makes a text with one at each end, such as '-1', which is a label as it stands.
func guarded(text string) string {
	core := strings.TrimLeft(text, "'")
	switch marks, closed := len(text)-len(core), strings.HasSuffix(core, "'"); {
	case !isFormula(core) || closed && marks == 1:
		return text
	case closed && marks == 0:
		return "''" + text
	}
	return "'" + text
}

// unguarded undoes guarded.
func unguarded(text string) string {
	core := strings.TrimLeft(text, "'")
	switch marks, closed := len(text)-len(core), strings.HasSuffix(core, "'"); {
	case marks == 0 || !isFormula(core) || closed && marks == 1:
		return text
	case closed && marks == 2:
		return core
	}
	return text[1:]
}

func isFormula(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return len(text) > 1 && strings.IndexAny(text, "=+-@＝＋－＠") == 0 && !notation.IsNumber(text)
}

func appendJSONString(out []byte, text string) []byte {
	if isPlain(text) {
		return append(append(append(out, '"'), text...), '"')
	}
	return appendJSON(out, string(gjson.AppendJSONString(nil, text)))
}

// appendJSON puts valid JSON on one line, and escapes the control characters that
// JSON allows in a string.
func appendJSON(out []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t': // these stand only between tokens
		case r < unicode.MaxASCII:
			out = append(out, byte(r))
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return out
}
