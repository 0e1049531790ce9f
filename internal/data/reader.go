package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/lang"
)

const (
	batchSize  = 2048     // records
	batchBytes = 32 << 10 // of rows that are not counted
	lookahead  = 1000     // records that may be read early, to learn how a file is written
)

// Options say how to read a file, and what to look for in it.
type Options struct {
	Encoding  encoding.Encoding // where there is no byte-order mark; nil for UTF-8
	Decimal   byte              // '.' or ','; 0 to go by the file
	Percent   Percent
	Convert   Converter // nil refuses binary files
	Renames   []Rename
	NoHeader  bool     // a table's first row is a record, and its columns are named 1, 2, 3…
	Flatten   bool     // open every JSON object within a record, and not only those that Columns reach into
	Columns   []Column // what Record.Field finds
	Arguments []Field  // in every record, in place of the fields of their names
}

// Reader cuts a file into batches of records.
type Reader struct {
	Name   string   // for messages
	Header []string // the names of a table's columns, or those in the first JSON records

	headerLine int
	options    Options
	columns    matcher
	places     []int         // in Header, of each column
	wide       map[int][]int // by column, the places of a signal's samples
	syntax     syntax
	stream     *stream
	early      []span // cut, and not yet handed out
	decimal    decimal
	long       *longForm // nil unless a record is the rows of one id
	numbered   bool
	converted  bool // from a binary file, in which a row without values is still a record
	handed     int  // records, where they are numbered
	close      func()
}

// A syntax is a way of writing records down.
type syntax interface {
	// cut finds the first record in text, and where the text after it starts. With
	// no whole record, next is 0. At the end of the file, last is set.
	cut(text string, last bool) (start, end, next int)
	// parse fills a record from its text, and reports false if it is blank.
	parse(*Record) bool
}

// Open starts to read a file, or stdin for "-". Its content tells its format.
func Open(ctx context.Context, path string, options Options) (*Reader, error) {
	r, err := openFile(ctx, path, options)
	if err != nil {
		return nil, err
	}
	if err := r.start(); err != nil {
		r.Close()
		return nil, err
	}
	r.chooseForm()
	return r, nil
}

// openFile returns a reader that has no syntax yet.
func openFile(ctx context.Context, path string, options Options) (*Reader, error) {
	file, name := os.Stdin, "stdin"
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		name = path
	}
	ctx, cancel := context.WithCancel(ctx)
	r := newReader(name, options)
	text, enc := converted(file, options.Convert), encoding.Encoding(nil)
	if r.converted = text != nil; text == nil {
		text, enc = io.NopCloser(file), options.Encoding
	}
	r.stream = newStream(ctx, text, enc, isLive(file))
	r.close = func() {
		cancel()
		text.Close()
		if file != os.Stdin {
			file.Close()
		}
	}
	return r, nil
}

// isLive reports that a file may be long in giving more text.
func isLive(file *os.File) bool {
	info, err := file.Stat()
	return err != nil || !info.Mode().IsRegular()
}

func newReader(name string, options Options) *Reader {
	return &Reader{
		Name: name, options: options, columns: newMatcher(options), close: func() {},
		decimal: decimal{mark: options.Decimal, stated: options.Decimal != 0, settled: options.Decimal != 0, percent: options.Percent},
	}
}

func (r *Reader) start() error {
	isJSON, err := r.sniffJSON()
	switch {
	case err != nil:
		return err
	case isJSON:
		return r.startJSON()
	}
	return r.startTable()
}

// Close stops reading.
func (r *Reader) Close() { r.close() }

// Finds reports whether the file has one of Options.Columns.
func (r *Reader) Finds(column int) bool { return r.places[column] >= 0 }

// IsJSON reports that each record has names of its own.
func (r *Reader) IsJSON() bool {
	_, is := r.syntax.(*objects)
	return is
}

// NumberRecords lets a file's records go by their numbers, from 1 on, if they have no id.
func (r *Reader) NumberRecords() { r.numbered = r.Name != "" && r.places[len(r.places)-1] < 0 }

// Batch is a run of records. Any one goroutine may read it.
type Batch struct {
	// Turn, within Process, waits until the results of all earlier batches are delivered.
	Turn func() error

	reader  *Reader
	spans   []span
	lines   span // after the spans: a record on each line
	series  []series
	decimal decimal
	before  int // records, in the earlier batches
}

// Next returns the records that are at hand, and waits only if there are none.
// After the last it returns io.EOF.
func (r *Reader) Next() (Batch, error) {
	if _, err := r.peek(0); err != nil {
		return Batch{}, err
	}
	if r.long != nil {
		return r.nextSeries()
	}
	if lines := r.plainLines(); lines > 0 {
		batch := Batch{reader: r, spans: r.early, lines: r.stream.take(lines), decimal: r.decimal}
		r.early = nil
		return batch, nil
	}
	r.early = slices.Grow(r.early, min(batchSize, len(r.stream.text)))
	for len(r.early) < batchSize {
		if !r.cut() {
			break
		}
	}
	n := len(r.early)
	r.settleDecimal()
	grouping := r.firstGrouping(r.early[:n])
	if grouping >= 0 {
		n = grouping + 1
	}
	r.settleCurrencies(r.early[:n])
	batch := Batch{reader: r, spans: r.early[:n:n], decimal: r.decimal, before: r.handed}
	r.early, r.handed = slices.Clone(r.early[n:]), r.handed+n
	if grouping >= 0 {
		r.decimal.mark = 0
	}
	return batch, nil
}

// plainLines returns the length of the next rows of a table if they have no quotes,
// so that their ends need not be found here.
func (r *Reader) plainLines() int {
	text := r.stream.text[:min(len(r.stream.text), batchBytes)]
	if r.IsJSON() || r.numbered || !r.decimal.settled || strings.Contains(text, `"`) || hasCurrency(text) || r.mayGroup(text) ||
		slices.ContainsFunc(r.early, func(row span) bool { return hasCurrency(row.text) || r.mayGroup(row.text) }) {
		return 0
	}
	return strings.LastIndexByte(text, '\n') + 1
}

// peek returns the record that comes after i others.
func (r *Reader) peek(i int) (span, error) {
	for len(r.early) <= i {
		if r.cut() {
			continue
		}
		if err := r.more(); err != nil {
			return span{}, err
		}
	}
	return r.early[i], nil
}

// peekAhead is peek for a look that can be given up, as it is before it takes
// much memory. Next will meet any error again.
func (r *Reader) peekAhead(from int) iter.Seq2[int, span] {
	return func(yield func(int, span) bool) {
		for i, size := from, 0; i < from+lookahead && size < MaxRecordSize; i++ {
			next, err := r.peek(i)
			if err != nil || !yield(i, next) {
				return
			}
			size += len(next.text)
		}
	}
}

// cut moves a record from the text that is at hand to early, if there is one.
func (r *Reader) cut() bool {
	text := r.stream.text
	start, end, next := r.syntax.cut(text[:min(len(text), MaxRecordSize)], r.stream.ended && len(text) <= MaxRecordSize)
	if next == 0 {
		return false
	}
	if start > 0 {
		r.stream.take(start)
	}
	record := r.stream.take(next - start)
	if record.text = record.text[:end-start]; end > start {
		r.early = append(r.early, record)
	}
	return true
}

// more waits for more text, and returns io.EOF if there will be none.
func (r *Reader) more() error {
	switch list, _ := r.syntax.(*objects); {
	case len(r.stream.text) > MaxRecordSize:
		return r.fault(r.stream.line, 0, fmt.Errorf("%w; is a quote or a bracket left open?", errTooLong))
	case r.stream.ended && list != nil && list.inArray:
		return r.fault(r.stream.line, 0, errors.New("the array is never closed; is the file cut short?"))
	case r.stream.ended:
		return io.EOF
	}
	err := r.stream.fill()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the gzipped file is cut short")
	}
	if err != nil {
		return r.fault(r.stream.line, 0, err)
	}
	return nil
}

// Records yields each record, whether valid or not.
func (b Batch) Records() iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		record := &Record{reader: b.reader}
		b.readInto(record, func() *Record {
			if !yield(record) {
				return nil
			}
			return record
		})
	}
}

// Groups is Records, so many at a time. A group is valid until the next.
func (b Batch) Groups(size int) iter.Seq[[]Record] {
	return func(yield func([]Record) bool) {
		group, filled := slices.Repeat([]Record{{reader: b.reader}}, size), 0
		b.readInto(&group[0], func() *Record {
			if filled = (filled + 1) % size; filled == 0 && !yield(group) {
				return nil
			}
			return &group[filled]
		})
		if filled > 0 {
			yield(group[:filled])
		}
	}
}

// readInto calls next after each record, for the one to fill then, or nil to stop.
func (b Batch) readInto(record *Record, next func() *Record) {
	goesOn := func(filled bool) bool {
		if filled {
			record = next()
		}
		return record != nil
	}
	row := &Record{reader: b.reader}
	for _, series := range b.series {
		if !goesOn(record.readSeries(series, row, b.decimal)) {
			return
		}
	}
	for i, span := range b.spans {
		if record.number = b.before + i + 1; !goesOn(record.read(span, b.decimal)) {
			return
		}
	}
	line := b.lines.line
	for text := range strings.Lines(b.lines.text) {
		if !goesOn(record.read(span{text[:len(text)-1], line}, b.decimal)) {
			return
		}
		line++
	}
}

// read fills the record, and reports false if the text is blank.
func (r *Record) read(from span, convention decimal) bool {
	r.Line, r.text, r.Err = from.line, from.text, nil
	if !r.reader.syntax.parse(r) {
		return false
	}
	for i := range r.Fields {
		r.Fields[i].decimal = convention
	}
	r.takeArguments()
	return true
}

func (r *Reader) where(line int) string {
	if r.Name == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", r.Name, line)
}

func (r *Reader) fault(line, column int, err error) error {
	return &fault{r, line, column, err}
}

// A fault is an error at a place. Most are only counted, so it is worded late.
type fault struct {
	reader       *Reader
	line, column int
	cause        error
}

func (f *fault) Unwrap() error { return f.cause }

func (f *fault) Error() string {
	switch where := f.reader.where(f.line); {
	case where == "":
		return lang.Printable(f.cause.Error())
	case f.column == 0:
		return lang.Printable(fmt.Sprintf("%s: %v", where, f.cause))
	default:
		return lang.Printable(fmt.Sprintf("%s:%d: %v", where, f.column, f.cause))
	}
}

// All yields each row, valid or not, and last any error that ends the reading.
func (r *Reader) All() iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		for {
			batch, err := r.Next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			for row := range batch.Records() {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}
