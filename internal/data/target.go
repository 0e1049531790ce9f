package data

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
)

// ValueReader returns a function that reads a field into a variable's cells, as if
// that were an input. Its error is the rest of a sentence about the variable.
func ValueReader(v *plan.Variable) func(cells []float64, field *Field) error {
	in := newInput(v)
	return in.fill
}

// LikelyNumber is Number, except that it takes the mark in 1,234 or 1.234 as decimal,
// and 5% as 5, unless it is told otherwise.
func (f *Field) LikelyNumber() (float64, error) {
	likely := *f
	text, _ := cutUnit(narrow(trim(f.Text)))
	if !likely.decimal.stated {
		likely.decimal.mark = ambiguousMark(text)
	}
	likely.decimal.percent = cmp.Or(likely.decimal.percent, 100)
	return likely.Number()
}

// SameName reports whether two names would stand for one column.
func SameName(a, b string) bool { return nameKey(a) == nameKey(b) }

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
