package data

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	notation "github.com/fzr-lang/fzr/internal/kernel/record"
)

var flowAndLevel = []Column{
	{Name: "flow_rate", Variable: "flow_rate", Required: true, Numeric: true},
	{Name: "level", Variable: "level", Required: true, Numeric: true},
}

func open(ctx context.Context, data io.Reader, live bool, options Options) (*Reader, error) {
	r := newReader("data", options)
	r.stream = newStream(ctx, data, options.Encoding, live)
	if err := r.start(); err != nil {
		return nil, err
	}
	_, err := r.CheckColumns()
	return r, err
}

func each(r *Reader, visit func(*Record)) error {
	for {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for record := range batch.Records() {
			visit(record)
		}
	}
}

// transcript gives a line for each record and for a last error: its id and its
// numbers, or its message.
func transcript(t *testing.T, data io.Reader, options Options) string {
	var lines []string
	if options.Columns == nil {
		options.Columns = flowAndLevel
	}
	r, err := open(t.Context(), data, false, options)
	if err == nil {
		err = each(r, func(record *Record) { lines = append(lines, describe(record, len(options.Columns))) })
	}
	if err != nil {
		lines = append(lines, "fatal: "+err.Error())
	}
	return strings.Join(lines, "\n")
}

func describe(record *Record, columns int) string {
	if record.Err != nil {
		return record.Err.Error()
	}
	var words []string
	if id := record.ID(); id != nil {
		words = append(words, id.Text)
	}
	for i := range columns {
		if field := record.Field(i); field == nil || field.Empty() {
			words = append(words, "-")
		} else if x, err := field.Number(); err != nil {
			return record.Fault(field, err).Error()
		} else {
			words = append(words, fmt.Sprint(x))
		}
	}
	return strings.Join(words, " ")
}

func zipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

const (
	clean     = "id,flow_rate,level\na,2.5,1234.5\nb,-3,7\n"
	cleanJSON = `{"id":"a","flow_rate":2.5,"level":1234.5}` + "\n" + `{"id":"b","flow_rate":-3,"level":7}` + "\n"
)

func waysOfSaving() map[string]string {
	replaced := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replaced(clean, ",", "\t", "\n", "\r\n"))
	return map[string]string{
		"clean":               clean,
		"semicolons":          replaced(clean, ",", ";"),
		"bars":                replaced(clean, ",", "|"),
		"decimal commas":      replaced(clean, ",", ";", ".", ","),
		"quoted commas":       replaced(clean, "2.5", `"2,5"`, "1234.5", `"1234,5"`),
		"thousands commas":    replaced(clean, "1234", `"1,234`, ".5\nb", ".5\"\nb"),
		"thousands points":    "id;flow_rate;level\na;2,5;1.234,5\nb;-3;7",
		"thousands spaces":    "id;flow_rate;level\na;2,5;1\u00a0234,5\nb;−3;７",
		"exponents":           replaced(clean, "2.5", "25E-1"),
		"byte-order mark":     "\ufeff" + clean,
		"UTF-16":              utf16,
		"CRLF":                replaced(clean, "\n", "\r\n"),
		"CR":                  replaced(clean, "\n", "\r"),
		"gzip":                zipped(clean),
		"sep line":            "sep=:\n" + replaced(clean, ",", ":"),
		"quotes and spaces":   "\"id\", \"flow_rate\" ,level \n\"a\", 2.5 ,\"1234.5\"\n b , -3, 7",
		"blank rows":          "\n" + replaced(clean, "\n", "\n\n  \n,,\n"),
		"titles":              "\"Pumps, 2024\nLevel,all\nExported,\"by\nme\",\n\n" + clean,
		"metadata":            "Channels,level,flow_rate\nUnits,m,l/s\n\n" + clean,
		"fence":               "```csv\n" + clean + "```\n",
		"other names":         replaced(clean, "id", "ID", "flow_rate", "Flow Rate", "level", "LEVEL"),
		"trailing separators": replaced(clean, "\n", ",\n"),
		"only rows trail":     replaced(clean, "5\n", "5,\n", "7", "7,"),
		"other columns":       "level,n\xe9e,id,flow_rate\n1234.5,\"x\n\"\"y\"\"\",a,2.5\n7,5\" pipe,b,-3\n",
		"JSON Lines":          cleanJSON,
		"JSON gzipped":        zipped("\ufeff" + cleanJSON),
		"JSON on one line":    replaced(cleanJSON, "\n", ""),
		"JSON array":          "[" + replaced(cleanJSON, "}\n{", "},{") + "]",
		"JSON spread out":     replaced(cleanJSON, ",", ",\r\n  ", "{", "{\r\n  "),
		"JSON commented":      "```json\n// pumps\n" + replaced(cleanJSON, "\n", ",\n \n") + "```",
		"JSON loosely named":  replaced(cleanJSON, `"id":"b","flow_rate":-3`, `"x":{"level":["}"]},"flowRate":"-3","id":"\u0062"`),
	}
}

func TestWaysOfSavingGiveTheCleanResult(t *testing.T) {
	for name, data := range waysOfSaving() {
		assert.Equal(t, "a 2.5 1234.5\nb -3 7", transcript(t, strings.NewReader(data), Options{}), name)
	}
}

func TestFaultsAndAmbiguities(t *testing.T) {
	const header, semicolons = "flow_rate,level\n", "flow_rate;level\n"
	for _, c := range []struct {
		data, want string
		options    Options
	}{
		{data: header + `"1,234",2.5`, want: `data:2:1: is "1,234", which could be 1.234 or 1234; .*--decimal`},
		{data: header + `"1,234",2`, want: `1234 2$`, options: Options{Decimal: '.'}},
		{data: header + "1.234,2", want: `1.234 2$`},
		{data: semicolons + "1,234;2", want: `data:2:1: .*--decimal`},
		{data: semicolons + "1.234;2", want: `data:2:1: .*--decimal`},
		{data: semicolons + "1.234;2,345", want: `1234 2.345$`, options: Options{Decimal: ','}},
		{data: semicolons + "1,234;2\n1;0,5", want: "1.234 2\n1 0.5$"},
		{data: semicolons + "1.234;2\n1;0.125", want: "1.234 2\n1 0.125$"},
		{data: "flow_rate\tlevel\n1.234\t2\n1\t0,5", want: `data:2:1: .*--decimal.*\n1 0.5$`},
		{data: header + strings.Repeat("1.234,2\n", 1100) + "1.250.000,2\n2.500,2", want: `(1.234 2\n)+data:1102:1: .*rows above too.*\ndata:1103:1: .*--decimal.*$`},
		{data: header + strings.Repeat("0.5,2\n", 50_000) + "1.250.000,2\n2.500,2", want: `(0.5 2\n)+1.25e\+06 2\ndata:50003:1: .*--decimal.*$`},
		{data: semicolons + "0,5;2\n1,250,000;2\n2,500;2", want: `0.5 2\n1.25e\+06 2\ndata:4:1: .*--decimal`},
		{data: "level\n0,5,\n2;\n3;4", want: "0.5\n2\ndata:4:2: the header has 1", options: Options{Columns: flowAndLevel[1:]}},
		{data: "Level\nid;level\na;0,5", want: `a 0.5$`, options: Options{Columns: flowAndLevel[1:]}},
		{data: "Sensor,level\nUnit,m\n\nid,level\na,2", want: `a 2$`, options: Options{Columns: flowAndLevel[1:]}},
		{data: "level,in metres\nid,level\na,2", want: `a 2$`, options: Options{Columns: flowAndLevel[1:]}},
		{data: "Sensor,level\nSerial,12\nid,level\na,2", want: `fatal: data:3: this row and line 1 could both`, options: Options{Columns: flowAndLevel[1:]}},
		{data: "kind,level\nlevel,1\nlevel,\nb,2", want: "1\n-\n2$", options: Options{Columns: flowAndLevel[1:]}},
		{data: header + "1,2\n\ufeff" + header + "3,4", want: `1 2\ndata:3:1: .*\n3 4$`},
		{data: "flow_rate level\n1 2", want: `fatal: .*"flow_rate level" is one cell`},
		{data: "# " + header + "1,2", want: `1 2$`},
		{data: "level\n0,5\n\n\"\"\n", want: "0.5\n-$", options: Options{Columns: flowAndLevel[1:]}},
		{data: header + "1_0,1\n1 2,1\n5%,1\ninf,1\n1e999,1\nnan,1", want: `(.*not a number\n){2}.*could be 5 or 0.05.*\n(.*not finite\n){2}.*is NaN`},
		{data: header + "2,5,1\n3\n4,5", want: `data:2:3: .* has 3; put quotes .*\ndata:3:2: .* has 1; .*\n4 5$`},
		{data: "flow_rate,level,note\n2,5,1,", want: `data:2:4: the header has 3 cells`},
		{data: header + "\"1,2\n3,4\n\"5\",6", want: `data:2:1: a quote is left open.*\n3 4\n5 6$`},
		{data: "flow_rate,level,Flow Rate\n", want: `fatal: data:1: columns 1 \("flow_rate"\) and 3 \("Flow Rate"\) both match`},
		{data: "Pumps\nflow_rate,levl\n1,2", want: `fatal: data:2: there is no column "level"; did you mean levl\?$`},
		{data: "flow_rate,Level (m)\n1,2", want: `fatal: .*if it is "Level \(m\)", say --column`},
		{data: "h\xf6he\n1", want: `fatal: .*--encoding`, options: Options{Columns: []Column{{Name: "höhe"}}}},
		{data: "H\xd6HE\n1", want: `1$`, options: Options{Columns: []Column{{Name: "höhe"}}, Encoding: charmap.Windows1252}},
		{data: "A,a\n1,2", want: `2 1$`, options: Options{Columns: []Column{{Name: "a"}, {Name: "A"}}}},
		{data: "\n \n", want: `fatal: data is empty`},
		{data: "PK\x03\x04", want: `fatal: .*save the sheet as CSV`},
		{data: zipped(clean)[:len(zipped(clean))-4], want: "a .*\nb .*\nfatal: .*cut short"},
		{data: strings.Repeat(",", MaxFields+1), want: `fatal: .*limited to 100000 columns`},
		{data: "[]", want: `$`},
		{data: `{"flow_rate":1,"level":2` + "\n" + cleanJSON, want: `data:1:24: this is not valid JSON.*\na .*\nb `},
		{data: cleanJSON + `{"level":NaN}` + "\n[1]\n{\"level\":1,}", want: `a .*\nb .*\ndata:3:10: JSON has no NaN.*\ndata:4:1: a record is an object.*\n.*no comma`},
		{data: `{"flow_rate":1.234,"level":null}`, want: `1.234 -$`, options: Options{Decimal: ','}},
		{data: `{"flow_rate":1,"level":2,"Level":3}`, want: `data:1: columns 2 .* both match level`},
		{data: "[{\"flow_rate\":1,\n \"level\":true}", want: `data:2:10: is "true".*\nfatal: .*never closed`},
		{data: cleanJSON + `{"x":` + strings.Repeat("[", 1e5), want: `a .*\nb .*\ndata:3: .*200 levels`},
	} {
		assert.Regexp(t, "^"+c.want, transcript(t, strings.NewReader(c.data), c.options), shown(c.data))
	}
}

// endless repeats one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestEndlessRecordsAreRefused(t *testing.T) {
	for start, filler := range map[string]endless{"": 0, clean + `"`: '\n', `[{"a":`: '['} {
		assert.Contains(t, transcript(t, io.MultiReader(strings.NewReader(start), filler), Options{}), "limited to 16 MB")
	}
}

func TestCellsAreThoseOfEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", `"`, ",", "\n", ";", "é", "1.5", "x y"}
	want := [][]string{{"flow_rate", "level", "note"}}
	for i := range 30_000 {
		row := []string{fmt.Sprint(i, ".5"), "", ""}
		for range random.IntN(6) * (i / 5000 % 2) { // stretches with and without quotes
			row[1+random.IntN(2)] += pieces[random.IntN(len(pieces))]
		}
		want = append(want, row)
	}
	var data bytes.Buffer
	require.NoError(t, csv.NewWriter(&data).WriteAll(want))
	oracle := csv.NewReader(bytes.NewReader(data.Bytes()))
	_, _ = oracle.Read()
	r, err := open(t.Context(), &data, false, Options{Columns: flowAndLevel})
	require.NoError(t, err)
	count := 1
	require.NoError(t, each(r, func(record *Record) {
		cells, _ := oracle.Read()
		line, _ := oracle.FieldPos(0)
		require.Equal(t, fmt.Sprint(line, cells), fmt.Sprint(record.Line, []string{record.Fields[0].Text, record.Fields[1].Text, record.Fields[2].Text}))
		count++
	}))
	assert.Len(t, want, count)
}

// FuzzReader checks that no file causes a panic, that the pieces it arrives in make
// no difference, and that what is written for it can be read.
func FuzzReader(f *testing.F) {
	for _, data := range waysOfSaving() {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range []Format{CSV, JSONLines} {
			whole, count := copied(t, bytes.NewReader(data), format)
			if format == CSV {
				rows, err := csv.NewReader(strings.NewReader(whole)).ReadAll()
				require.NoError(t, err)
				require.Equal(t, count, max(len(rows)-1, 0))
				continue
			}
			for line := range strings.Lines(whole) {
				require.True(t, json.Valid([]byte(line)), line)
			}
			if !bytes.HasPrefix(data, []byte("\x1f\x8b")) && len(data) < 2000 {
				trickled, _ := copied(t, iotest.OneByteReader(bytes.NewReader(data)), format)
				require.Equal(t, whole, trickled)
			}
		}
	})
}

// copied writes each record with its description, from a live stream.
func copied(t *testing.T, data io.Reader, format Format) (text string, count int) {
	var out strings.Builder
	r, err := open(t.Context(), data, true, Options{Columns: flowAndLevel})
	if err != nil {
		return "", 0
	}
	w, err := NewWriter(&out, Layout{Format: format, Source: r, Keep: true, Columns: []string{"read"}})
	if err != nil {
		return "", 0
	}
	rows := w.NewRows()
	_ = each(r, func(record *Record) {
		record.Err = cmp.Or(rows.Copy(record), record.Err)
		rows.Text(describe(record, len(flowAndLevel)))
		rows.End()
		count++
	})
	require.NoError(t, w.Write(rows))
	return out.String(), count
}

func TestAPipeThatGroupsThousandsGivesNoFraction(t *testing.T) {
	r, err := open(t.Context(), iotest.OneByteReader(strings.NewReader("level\n1.234\n1.250.000\n2.500\n")), true, Options{Columns: flowAndLevel[1:]})
	require.NoError(t, err)
	var last string
	require.NoError(t, each(r, func(record *Record) { last = describe(record, 1) }))
	assert.Contains(t, last, "could be 2.500 or 2500")
}

func TestTimesOfDayPassMidnight(t *testing.T) {
	times, err := (&Field{Text: `["23:59:58", "23:59:59", "00:00:01"]`}).Samples(true)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 3}, []float64{times[1] - times[0], times[2] - times[0]})
	_, err = (&Field{Text: `["00:00:01", "23:59:59", "23:59:58"]`}).Samples(true)
	assert.ErrorContains(t, err, "midnight")
}

func TestAbsentInputsGetFewNotes(t *testing.T) {
	var columns []Column
	var header []string
	for i := range 8000 {
		columns, header = append(columns, Column{Name: fmt.Sprint("input", i), Input: true}), append(header, fmt.Sprint("other", i))
	}
	r, err := open(t.Context(), strings.NewReader(strings.Join(header, ",")), false, Options{Columns: columns})
	require.NoError(t, err)
	notes, _ := r.CheckColumns()
	require.Len(t, notes, 11)
	assert.EqualError(t, notes[10], "7990 more optional inputs are absent")
}

func TestSlipsAndOtherNames(t *testing.T) {
	for _, pair := range [][2]string{{"edge", "edges"}, {"edge", "egde"}, {"suspended", "Suspendd"}, {"temperature", "temperiture"}} {
		assert.True(t, notation.Resembles(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{{"rate", "date"}, {"flow_a", "flow_b"}, {"sensor1", "sensor2"}, {"plan", "plant"}, {"weight", "height"}, {"x", ""}} {
		assert.False(t, notation.Resembles(pair[0], pair[1]), pair)
	}
}
