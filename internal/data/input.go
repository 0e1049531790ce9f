package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	notation "github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// An input reads and writes the values of one variable. All that depends on their kind is here.
// Its errors are the rest of a sentence about the variable.
type input struct {
	*plan.Variable
	exact, worded, loose map[string]int // indexes of elements, by text, wordKey and elementKey; -1 where two share a key
}

func newInput(v *plan.Variable) input {
	in := input{v, map[string]int{}, map[string]int{}, map[string]int{}}
	note := func(indexes map[string]int, key string, i int) {
		if _, taken := indexes[key]; taken {
			i = -1
		}
		indexes[key] = i
	}
	for i, element := range v.Elements {
		in.exact[element] = i
		note(in.worded, wordKey(element), i)
		note(in.loose, elementKey(element), i)
	}
	return in
}

// fault completes the sentence of an error, if there is one.
func (in *input) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %w", lang.Quote(in.Name), err)
}

// composed gives a text the one form that the kernel, which has no tables of Unicode, expects.
func composed(text string) string { return norm.NFC.String(narrow(text)) }

func elementKey(text string) string { return notation.ElementKey(composed(text)) }

func wordKey(text string) string { return notation.WordKey(composed(text)) }

func elementWords(text string) []string { return notation.Words(composed(text)) }

func (in *input) column() Column {
	numeric := in.Kind == plan.Number && in.Time == nil || in.Kind == plan.FuzzyNumber || in.Kind == plan.Signal
	return Column{
		Name: in.Column, Variable: in.Name, Input: true, Required: !in.Optional, Numeric: numeric,
		Signal: in.Kind == plan.Signal, Clock: in.IsClock, Silent: in.Implied,
	}
}

// setField reads text. A nil field is no value.
func (in *input) setField(to *plan.Record, field *Field) error {
	switch in.Kind {
	case plan.Signal:
		samples, err := field.Samples(in.IsClock)
		to.SetSignal(in.Variable, samples)
		return err
	case plan.Name:
		name := field.name()
		if to.SetName(in.Variable, name); name != "" && field.undecoded() {
			return errEncoding
		}
		return nil
	}
	return in.fill(to.CellsOf(in.Variable), field)
}

// setValue reads a Go value. Numbers are taken as they are, and the rest as the JSON that it stands for.
func (in *input) setValue(to *plan.Record, given any) error {
	switch given := given.(type) {
	case nil:
		return in.setField(to, nil)
	case time.Time:
		if in.Time != nil {
			to.Cells[in.Given] = clock.Seconds(given)
			return nil
		}
	case float64:
		if in.Kind == plan.Number && in.Time == nil && !math.IsNaN(given) {
			to.Cells[in.Given] = given
			return nil
		}
	case string:
		if in.Kind == plan.Name && utf8.ValidString(given) && trim(given) != "" {
			to.SetName(in.Variable, given)
			return nil
		}
		if index, exact := in.exact[given]; exact {
			in.SetElement(to.CellsOf(in.Variable), index)
			return nil
		}
		return in.setField(to, &Field{Text: given, decimal: decimal{mark: '.'}})
	case []float64:
		if in.Kind == plan.Signal {
			to.SetSignal(in.Variable, given)
			return nil
		}
		return in.SetNumbers(to.CellsOf(in.Variable), given...)
	case bool:
		_, isElement := in.loose[elementKey(strconv.FormatBool(given))]
		if in.Kind == plan.Number && in.Low == 0 && in.High == 1 {
			return in.SetNumbers(to.CellsOf(in.Variable), value.Truth(given))
		} else if !isElement && in.Kind != plan.Name && in.Otherwise == "" {
			return errors.New("cannot be a bool")
		}
	}
	// A small whole number may be a name or an element. A large one may have lost digits.
	x, isNumber := asNumber(given)
	if isLabel := (in.Kind == plan.Name || in.Elements != nil) && x == math.Trunc(x) && math.Abs(x) < 1<<53; isNumber && !isLabel && in.Time == nil {
		return in.SetNumbers(to.CellsOf(in.Variable), x)
	}
	field, isJSON := fieldOf(given)
	if !isJSON || strings.HasPrefix(field.JSON, "{") {
		return fmt.Errorf("cannot be a %T", given)
	}
	return in.setField(to, &field)
}

// asNumber converts any Go number that a float holds exactly.
func asNumber(given any) (float64, bool) {
	switch x := reflect.ValueOf(given); {
	case x.CanFloat():
		return x.Float(), true
	case x.CanInt():
		whole := float64(x.Int())
		return whole, whole < 1<<63 && int64(whole) == x.Int()
	case x.CanUint():
		whole := float64(x.Uint())
		return whole, whole < 1<<64 && uint64(whole) == x.Uint()
	}
	return 0, false
}

// asMap returns nil unless the value is a map[string]any, by whatever name.
func asMap(given any) map[string]any {
	if x, object := reflect.ValueOf(given), reflect.TypeFor[map[string]any](); x.Kind() == reflect.Map && x.CanConvert(object) {
		return x.Convert(object).Interface().(map[string]any)
	}
	return nil
}

// fieldOf returns a Go value as a member of a JSON object, if it can be one.
func fieldOf(given any) (Field, bool) {
	text, err := json.Marshal(given)
	if err != nil || string(text) == "null" {
		return Field{}, err == nil
	}
	return jsonField(string(text)), true
}

// setExpr reads a constant of the language. Its error is a lang.Diagnostics.
func (in *input) setExpr(to *plan.Record, e lang.Expr) error {
	cells, err := compiler.Literal(in.Variable, e)
	switch {
	case err != nil:
	case in.Kind == plan.Name:
		to.SetName(in.Variable, constantText(e))
	case in.Kind == plan.Signal:
		samples, _ := compiler.Samples(in.Variable, e) // Literal has checked it
		to.SetSignal(in.Variable, samples)
	default:
		copy(to.CellsOf(in.Variable), cells)
	}
	return err
}

func constantText(e lang.Expr) string {
	switch e := e.(type) {
	case *lang.Name:
		return e.Text
	case *lang.String:
		return e.Value
	}
	return lang.Text(e)
}

// Value returns an input's value as Binder.Map takes it.
func Value(record *plan.Record, input *plan.Variable) any {
	switch cells := record.CellsOf(input); {
	case math.IsNaN(cells[0]):
		return nil
	case input.Kind == plan.Name:
		return strings.Clone(record.Name(input)) // or it would hold on to its whole batch
	case input.Kind == plan.Signal:
		return record.Signals[input]
	default:
		return CellsValue(input, cells)
	}
}

// CellsValue returns the Go value of a variable whose cells hold all of it.
func CellsValue(v *plan.Variable, cells []float64) any {
	switch {
	case math.IsNaN(cells[0]):
		return nil
	case v.Time != nil:
		return clock.Time(cells[0])
	case v.Kind == plan.Number:
		return cells[0]
	case v.Kind == plan.Category:
		return v.Elements[int(cells[0])]
	}
	return slices.Clone(cells)
}

// Text returns an input's value as Binder.SetText takes it.
func Text(record *plan.Record, input *plan.Variable) string {
	switch given := Value(record, input).(type) {
	case string:
		return given
	case time.Time:
		return given.Format(time.RFC3339Nano)
	case float64:
		return lang.FormatNumber(given)
	case []float64:
		if input.Kind == plan.FuzzyNumber && given[0] == given[3] {
			return lang.FormatNumber(given[0])
		}
		texts := make([]string, len(given))
		for i, x := range given {
			if texts[i] = "null"; !math.IsNaN(x) {
				texts[i] = lang.FormatNumber(x)
			}
		}
		return "[" + strings.Join(texts, ", ") + "]"
	}
	return ""
}

func (in *input) fill(cells []float64, field *Field) (err error) {
	if field == nil || field.Empty() {
		for i := range cells {
			cells[i] = math.NaN()
		}
		return nil
	}
	if in.Time != nil {
		cells[0], err = in.Time.Parse(field.Text)
		return err
	}
	if in.Kind == plan.Number {
		if cells[0], err = field.Number(); err != nil && in.Low == 0 && in.High == 1 {
			if degree, isTruth := notation.Truth(field.Text); isTruth {
				cells[0], err = degree, nil
			}
		}
		return err
	}
	text := trim(field.Text)
	if index, ok := in.exact[text]; ok {
		in.SetElement(cells, index)
		return nil
	}
	switch {
	case in.Kind != plan.Category && text[0] == '[' && text[len(text)-1] == ']':
		return in.fillList(cells, text[1:len(text)-1])
	case in.Kind != plan.FuzzyNumber:
		return in.fillElement(cells, text)
	case text[len(text)-1] == ')':
		return in.fillShape(cells, text)
	}
	x, err := field.Number()
	if err != nil {
		return err
	}
	return in.SetNumbers(cells, x)
}

// name is the field as a constant, and "" if there is none.
func (f *Field) name() string {
	if f == nil || f.Empty() {
		return ""
	}
	return f.Text
}

// longestWords bounds the text that is folded or parsed as a model's would be.
const longestWords = 1 << 10

func (in *input) fillElement(cells []float64, text string) error {
	index, known := in.loose[elementKey(text[:min(len(text), longestWords)])]
	if index < 0 {
		if nearer, found := in.worded[wordKey(text)]; found {
			index = nearer
		}
	}
	switch {
	case known && index >= 0:
		in.SetElement(cells, index)
		return nil
	case known:
		return fmt.Errorf("is %s, which could be more than one of its elements; spell it as the model does", shown(text))
	case garbled(text):
		return errEncoding
	case in.Otherwise != "":
		in.SetElement(cells, in.exact[in.Otherwise])
		return nil
	}
	return lang.Hinted(fmt.Errorf("cannot be %s", shown(text)), text, in.Elements)
}

func (in *input) fillList(cells []float64, list string) error {
	numbers := make([]float64, 0, 16)
	for item := range strings.SplitSeq(list, ",") {
		x, _, err := notation.ParseNumber(trim(item))
		if err != nil {
			return fmt.Errorf("lists %s, which is not a number", shown(trim(item)))
		}
		numbers = append(numbers, x)
	}
	return in.SetNumbers(cells, numbers...)
}

func (in *input) fillShape(cells []float64, text string) error {
	if len(text) <= longestWords {
		if list, err := parser.ParseList(lang.NewSource("", text)); err == nil && len(list) == 1 {
			if corners, err := compiler.Literal(in.Variable, list[0]); err == nil {
				copy(cells, corners)
				return nil
			}
		}
	}
	return fmt.Errorf("is %s, and not a triangle or a trapezoid with its corners in rising order", shown(text))
}

// ValueReader returns a function that reads a field into a variable's cells, as if
// that were an input. Its error is the rest of a sentence about the variable.
func ValueReader(v *plan.Variable) func(cells []float64, field *Field) error {
	in := newInput(v)
	return in.fill
}

// FieldOf returns a Go value as the cell that a JSON file would have.
func FieldOf(given any) *Field {
	if x, ok := given.(float32); ok {
		given = float64(x)
	}
	if field, isJSON := fieldOf(given); isJSON {
		return &field
	}
	text := fmt.Sprint(given) // JSON has no NaN
	if _, isList := given.([]float64); isList {
		text = strings.NewReplacer(" ", ",", "NaN", "null").Replace(text)
	}
	return &Field{Text: text}
}

// Flatten copies a Go record, with each member b of a map a under the name a.b.
func Flatten(values map[string]any) map[string]any {
	flat := make(map[string]any, len(values))
	for name, given := range values {
		if inner := asMap(given); inner == nil {
			flat[name] = given
		} else {
			for member, given := range Flatten(inner) {
				flat[name+"."+member] = given
			}
		}
	}
	return flat
}
