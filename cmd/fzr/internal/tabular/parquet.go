package tabular

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// convertParquet writes a table, or JSON Lines if a column holds lists or structures.
func convertParquet(from io.ReaderAt, size int64, out *bufio.Writer) error {
	file, err := parquet.OpenFile(from, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("this Parquet file is damaged or cut short: %w", err)
	}
	fields := file.Schema().Fields()
	if slices.ContainsFunc(fields, func(f parquet.Field) bool { return !f.Leaf() || f.Repeated() }) {
		encoder := json.NewEncoder(out)
		return eachRow(file, func(row parquet.Row) error {
			var columns [][]parquet.Value
			for _, values := range row.Range {
				columns = append(columns, values)
			}
			return encoder.Encode(levels{}.members(fields, columns))
		})
	}
	cells, types := make([]cell, len(fields)), make([]parquet.Type, len(fields))
	for i, field := range fields {
		cells[i], types[i] = cell{nameOf(field), true}, field.Type()
	}
	if err := writeRow(out, cells); err != nil {
		return err
	}
	return eachRow(file, func(row parquet.Row) error {
		for i, value := range row {
			cells[i] = cellOf(value, types[i])
		}
		return writeRow(out, cells)
	})
}

// nameOf leaves the index of a pandas frame unnamed, as its CSV does, so that nothing is learned from it.
func nameOf(field parquet.Field) string {
	if strings.HasPrefix(field.Name(), "__index_level_") {
		return ""
	}
	return field.Name()
}

func eachRow(file *parquet.File, write func(parquet.Row) error) error {
	if file.NumRows() == 0 { // the library would seek a page that pyarrow does not write
		return nil
	}
	reader, rows := parquet.NewReader(file), make([]parquet.Row, 256)
	defer reader.Close()
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			if err := write(row); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("this Parquet file is damaged: %w", err)
		}
	}
}

// levels count the fields above a node that may be absent, and those that repeat. A
// value's own levels say how far down it is present, and which list it continues.
type levels struct{ definition, repetition int }

// members makes an object of some fields, from the values of the columns below them.
func (l levels) members(fields []parquet.Field, columns [][]parquet.Value) map[string]any {
	object := make(map[string]any, len(fields))
	for _, field := range fields {
		n := leaves(field)
		if name := nameOf(field); name != "" {
			object[name] = l.field(field, columns[:n], levels.value)
		}
		columns = columns[n:]
	}
	return object
}

// field is nil, one value, or a list of them.
func (l levels) field(node parquet.Node, columns [][]parquet.Value, value func(levels, parquet.Node, [][]parquet.Value) any) any {
	if !node.Required() {
		l.definition++
	}
	present := columns[0][0].DefinitionLevel() >= l.definition
	if !node.Repeated() && present {
		return value(l, node, columns)
	} else if !node.Repeated() {
		return nil
	}
	l.repetition++
	list, rest := []any{}, slices.Clone(columns)
	for present && len(rest[0]) > 0 {
		item := make([][]parquet.Value, len(rest))
		for i, values := range rest {
			end := 1
			for end < len(values) && values[end].RepetitionLevel() > l.repetition {
				end++
			}
			item[i], rest[i] = values[:end], values[end:]
		}
		list = append(list, value(l, node, item))
	}
	return list
}

func (l levels) value(node parquet.Node, columns [][]parquet.Value) any {
	if node.Leaf() {
		c := cellOf(columns[0][0], node.Type())
		if c.isText || c.text != "" && !json.Valid([]byte(c.text)) {
			return c.text
		} else if c.text == "" {
			return nil
		}
		return json.RawMessage(c.text)
	}
	switch logicalOf(node.Type()).(type) {
	case *format.ListType, *format.MapType: // a map is a list of its keys and values
		return l.field(node.Fields()[0], columns, levels.item)
	}
	return l.members(node.Fields(), columns)
}

// item is an element of a list, which most writers wrap in a group of one field.
func (l levels) item(node parquet.Node, columns [][]parquet.Value) any {
	if fields := node.Fields(); len(fields) == 1 {
		return l.field(fields[0], columns, levels.value)
	}
	return l.value(node, columns)
}

func leaves(node parquet.Node) (n int) {
	if node.Leaf() {
		return 1
	}
	for _, field := range node.Fields() {
		n += leaves(field)
	}
	return n
}

func logicalOf(t parquet.Type) any {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func cellOf(v parquet.Value, t parquet.Type) cell {
	if v.IsNull() {
		return cell{}
	}
	switch logical := logicalOf(t).(type) {
	case *format.DecimalType:
		return cell{text: decimal(v, int(logical.Scale))}
	case *format.DateType:
		return cell{text: time.Unix(int64(v.Int32())*24*60*60, 0).UTC().Format(time.DateOnly)}
	case *format.TimeType:
		return cell{text: instant(whole(v), logical.Unit).Format(timeOfDay)}
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return cell{text: instant(v.Int64(), logical.Unit).Format(time.RFC3339Nano)}
		}
		return cell{text: instant(v.Int64(), logical.Unit).Format(localTime)}
	case *format.IntType:
		if !logical.IsSigned {
			return cell{text: strconv.FormatUint(v.Uint64()&(1<<t.Length()-1), 10)}
		}
	case *format.UUIDType:
		b := v.ByteArray()
		return cell{fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), true}
	case *format.Float16Type:
		return float(half(binary.LittleEndian.Uint16(v.ByteArray())), 32)
	}
	switch v.Kind() {
	case parquet.Boolean:
		return cell{text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return cell{text: strconv.FormatInt(whole(v), 10)}
	case parquet.Int96: // Spark's timestamps: nanoseconds within a Julian day
		const unixDay = 2440588
		parts := v.Int96()
		return cell{text: time.Unix((int64(parts[2])-unixDay)*24*60*60, int64(parts[1])<<32|int64(parts[0])).UTC().Format(time.RFC3339Nano)}
	case parquet.Float:
		return float(float64(v.Float()), 32)
	case parquet.Double:
		return float(v.Double(), 64)
	}
	if !utf8.Valid(v.ByteArray()) { // a column of bytes must not spoil the rest of its row
		return cell{hex.EncodeToString(v.ByteArray()), true}
	}
	return cell{string(v.ByteArray()), true}
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func instant(count int64, unit format.TimeUnit) time.Time {
	length := unit.Value.Duration()
	perSecond := int64(time.Second / length)
	return time.Unix(count/perSecond, count%perSecond*int64(length)).UTC()
}

// float takes NaN for no value, as data frames do.
func float(x float64, bits int) cell {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return cell{}
	case 1e-6 <= size && size < 1e15:
		return cell{text: strconv.FormatFloat(x, 'f', -1, bits)}
	}
	return cell{text: strconv.FormatFloat(x, 'g', -1, bits)}
}

// half is the value of a 16-bit float.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func decimal(v parquet.Value, scale int) string {
	digits := big.NewInt(whole(v))
	if v.Kind() != parquet.Int32 && v.Kind() != parquet.Int64 {
		bytes := v.ByteArray() // in two's complement
		if digits.SetBytes(bytes); len(bytes) > 0 && bytes[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}
