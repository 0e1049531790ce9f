package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/lang"
)

// The limits of one record.
const (
	MaxRecordSize = 16 << 20 // bytes
	MaxFields     = 100_000
)

var (
	errTooLong = fmt.Errorf("a record is limited to %d MB", MaxRecordSize>>20)
	errTooWide = fmt.Errorf("a record is limited to %d columns", MaxFields)
)

// Field is a cell of a table, a member of a JSON object, or an argument.
type Field struct {
	Name string
	Text string // without quotes and escapes; "" for null
	JSON string // as it was written, if it comes from JSON

	offset   int // in a JSON record's text
	argument bool
	quoted   bool // in a table
	decimal  decimal
	samples  []float64 // of a signal in long form
}

// Empty reports that the field holds no value.
func (f *Field) Empty() bool { return trim(f.Text) == "" }

// Record is one row or object. It is valid until its batch yields the next.
type Record struct {
	Line   int
	Fields []Field
	Err    error // why it cannot be read, with the place

	reader  *Reader
	text    string
	number  int   // in its file, if the reader numbers them
	places  []int // in Fields, of each of the reader's columns; -1 where it lacks one
	members int   // of the JSON object that places was found for; -1 if that failed
}

// Field returns the field for one of Options.Columns, or nil if the record has none.
func (r *Record) Field(column int) *Field {
	if place := r.places[column]; place >= 0 && place < len(r.Fields) {
		return &r.Fields[place]
	}
	return nil
}

// ID returns the field named id, or nil.
func (r *Record) ID() *Field { return r.Field(len(r.places) - 1) }

// Fault puts the record's place before an error, with the column of the field
// unless that is nil. In a table, columns count cells; in JSON, characters.
func (r *Record) Fault(field *Field, err error) error {
	switch {
	case field != nil && field.argument:
		return err
	case field != nil && field.JSON != "":
		return r.faultAt(field.offset, err)
	}
	for i := range r.Fields {
		if field == &r.Fields[i] {
			return r.reader.fault(r.Line, i+1, err)
		}
	}
	return r.reader.fault(r.Line, 0, err)
}

func (r *Record) faultAt(offset int, err error) error {
	before := r.text[:offset]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return r.reader.fault(r.Line+strings.Count(before, "\n"), column, err)
}

// Where is the record's file and line, or "" if it consists of arguments.
func (r *Record) Where() string { return r.reader.where(r.Line) }

func (r *Record) names() []string {
	names := make([]string, len(r.Fields))
	for i := range r.Fields {
		names[i] = r.Fields[i].Name
	}
	return names
}

var errEncoding = errors.New("is not UTF-8 text; name the file's encoding, as in --encoding windows-1252")

// garbled reports text that was decoded wrongly, here or by an earlier program.
func garbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// undecoded reports text that this reading has failed to decode. A replacement character
// that the file itself holds is text like any other; half a surrogate pair is not.
func (f *Field) undecoded() bool {
	if isASCII(f.Text) {
		return false
	}
	return !utf8.ValidString(f.Text) || f.JSON != "" && garbled(f.Text) && !garbled(f.JSON) && !strings.Contains(strings.ToLower(f.JSON), `\ufffd`)
}

// trim is strings.TrimSpace, made quick for text that needs none.
func trim(text string) string {
	if text != "" && isGraphic(text[0]) && isGraphic(text[len(text)-1]) {
		return text
	}
	return strings.TrimSpace(text)
}

func isGraphic(c byte) bool { return ' ' < c && c < utf8.RuneSelf }

// shown quotes a user's text for a message.
func shown(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}

// ParseArguments reads name=value arguments, each for one of the columns or for id.
func ParseArguments(args []string, columns []Column, decimalMark byte) ([]Field, error) {
	columns = append(slices.Clip(columns), idColumn)
	var fields []Field
	for _, arg := range args {
		name, text, _ := strings.Cut(arg, "=")
		column, err := findColumn(trim(name), columns)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(fields, func(f Field) bool { return f.Name == column.Name }) {
			return nil, fmt.Errorf("%s is given twice", shown(name))
		}
		convention := decimal{mark: cmp.Or(decimalMark, '.'), stated: decimalMark != 0}
		fields = append(fields, Field{Name: column.Name, Text: text, argument: true, decimal: convention})
	}
	return fields, nil
}

// findColumn prefers a variable's name to a column's, and exact names to loose ones.
func findColumn(name string, columns []Column) (Column, error) {
	for _, matches := range []func(Column) bool{
		func(c Column) bool { return c.Variable == name },
		func(c Column) bool { return c.Name == name },
		func(c Column) bool { return nameKey(c.Variable) == nameKey(name) || nameKey(c.Name) == nameKey(name) },
	} {
		first := slices.IndexFunc(columns, matches)
		if first < 0 || name == "" {
			continue
		}
		if slices.ContainsFunc(columns, func(c Column) bool { return matches(c) && c.Name != columns[first].Name }) {
			return Column{}, fmt.Errorf("%s could be more than one input; spell it as the model does", shown(name))
		}
		return columns[first], nil
	}
	var names []string
	for _, column := range columns[:len(columns)-1] {
		names = append(names, column.Variable)
	}
	return Column{}, lang.Hinted(fmt.Errorf("there is no input %s", shown(name)), name, names)
}

// Single returns a reader of one record, which consists of the arguments.
func Single(options Options) *Reader {
	r := newReader("", options)
	r.syntax, r.stream, r.early = nothing{}, &stream{ended: true}, []span{{}}
	r.Header, r.places, _ = r.columns.match(nil) // no names, so no clash
	return r
}

// nothing is the syntax of a record with no fields of its own.
type nothing struct{}

func (nothing) cut(string, bool) (start, end, next int) { return 0, 0, 0 }

func (nothing) parse(r *Record) bool {
	r.Fields, r.places = r.Fields[:0], r.reader.places
	return true
}

// takeArguments puts each argument where the matcher made a place for it.
func (r *Record) takeArguments() {
	for i, argument := range r.reader.options.Arguments {
		if place := r.places[r.reader.columns.supplied[i]]; place < len(r.Fields) {
			argument.Name = r.Fields[place].Name
			r.Fields[place] = argument
		} else {
			r.Fields = append(r.Fields, argument)
		}
	}
}
