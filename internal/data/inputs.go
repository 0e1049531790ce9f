package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Inputs gives records' fields to a model. It is safe for concurrent use.
type Inputs []input

type input struct {
	*plan.Variable
	exact, loose map[string]int // indexes of elements; -1 where two are loosely equal
}

// InputsOf prepares a model's inputs.
func InputsOf(model *plan.Model) Inputs {
	var inputs Inputs
	for _, v := range model.Inputs {
		in := input{v, map[string]int{}, map[string]int{}}
		for i, element := range v.Elements {
			in.exact[element] = i
			key := elementKey(element)
			if _, taken := in.loose[key]; taken {
				i = -1
			}
			in.loose[key] = i
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// elementKey is nameKey, except that it tells A- from A, -1 from 1 and 1-2 from 12,
// and that 1.0 is 1, as a column of floats has it.
func elementKey(text string) string {
	if whole, ok := strings.CutSuffix(text, ".0"); ok && isNumber(whole) {
		text = whole
	}
	var key strings.Builder
	words := strings.FieldsFunc(text, isSpacing)
	for i, word := range words {
		if i > 0 && unicode.IsDigit(rune(word[0])) && unicode.IsDigit(rune(words[i-1][len(words[i-1])-1])) {
			key.WriteByte(' ')
		}
		key.WriteString(nameKey(word))
	}
	return fmt.Sprint(strings.HasPrefix(text, "-"), key.String(), strings.HasSuffix(text, "-"))
}

// Columns returns what the reader must look for. Its list must start with them.
func (inputs Inputs) Columns() (columns []Column) {
	for _, in := range inputs {
		numeric := in.Kind == plan.Number || in.Kind == plan.FuzzyNumber || in.Kind == plan.Signal
		columns = append(columns, Column{
			Name: in.Column, Variable: in.Name, Required: !in.Optional, Numeric: numeric,
			Signal: in.Kind == plan.Signal, Clock: in.IsClock, Silent: in.Implied,
		})
	}
	return columns
}

// Fill gives a machine a record's inputs.
func (inputs Inputs) Fill(m *runtime.Machine, record *Record) error {
	if record.Err != nil {
		return record.Err
	}
	cells := m.Inputs()
	for i := range inputs {
		in, field := &inputs[i], record.Field(i)
		if field == nil && !in.Optional {
			return record.Fault(nil, record.reader.columns.lacking(i, record.names()))
		}
		var err error
		if in.Kind == plan.Signal {
			if places := record.reader.wide[i]; places != nil {
				samples, err := record.wideSamples(places)
				if m.SetSignal(in.Variable, samples); err != nil {
					return err
				}
				continue
			}
			err = in.giveSignal(m, field)
		} else {
			err = in.fill(cells[in.Given:][:in.Cells()], field)
		}
		if err != nil {
			return record.Fault(field, fmt.Errorf("%s %w", lang.Quote(in.Name), err))
		}
		if in.Kind == plan.Name {
			m.SetName(in.Variable, field.name())
		}
	}
	return nil
}

// CheckArguments reports an argument that would make every record bad.
func (inputs Inputs) CheckArguments(arguments []Field) error {
	for _, in := range inputs {
		if i := slices.IndexFunc(arguments, func(f Field) bool { return f.Name == in.Column }); i >= 0 {
			if err := in.fill(make([]float64, in.Cells()), &arguments[i]); err != nil {
				return fmt.Errorf("%s %w", lang.Quote(in.Name), err)
			}
		}
	}
	return nil
}

// Blame gives a machine's error its place: an input's field, or else the record.
func (inputs Inputs) Blame(record *Record, err error) error {
	if fault, ok := errors.AsType[*value.Fault](err); ok {
		for i, in := range inputs {
			// A set's fault names its element too: x.b.
			if rest, ok := strings.CutPrefix(fault.Variable, lang.Quote(in.Name)); ok && (rest == "" || rest[0] == '.') {
				return record.Fault(record.Field(i), err)
			}
		}
	}
	return record.Fault(nil, err)
}

// truths are the words that an input on 0..1 takes.
var truths = map[string]float64{"true": 1, "false": 0, "yes": 1, "no": 0}

func (in *input) fill(cells []float64, field *Field) (err error) {
	if field == nil || field.Empty() {
		for i := range cells {
			cells[i] = math.NaN()
		}
		return nil
	}
	if in.Kind == plan.Signal { // only to check it
		_, err = field.Samples(in.IsClock)
		return err
	}
	if in.Kind == plan.Number {
		if cells[0], err = field.Number(); err != nil && in.Low == 0 && in.High == 1 {
			if degree, isTruth := truths[strings.ToLower(trim(field.Text))]; isTruth {
				cells[0], err = degree, nil
			}
		}
		return err
	}
	text := trim(field.Text)
	if in.Kind == plan.Name && garbled(text) {
		return errEncoding
	} else if in.Kind == plan.Name {
		return nil // the machine keeps its text
	}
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
	switch {
	case known && index >= 0:
		in.SetElement(cells, index)
		return nil
	case known:
		return fmt.Errorf("is %s, which could be more than one of its elements; spell it as the model does", shown(text))
	case garbled(text):
		return errEncoding
	}
	return lang.Hinted(fmt.Errorf("cannot be %s", shown(text)), text, in.Elements)
}

func (in *input) fillList(cells []float64, list string) error {
	numbers := make([]float64, 0, 16)
	for item := range strings.SplitSeq(list, ",") {
		x, _, err := parseNumber(trim(item))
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
