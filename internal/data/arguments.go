package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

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
