package data

import (
	"cmp"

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

// GoValueReader is ValueReader for a Go value, as Binder.Map takes it.
func GoValueReader(v *plan.Variable) func(cells []float64, given any) error {
	first := *v
	first.Given = 0
	in := newInput(&first)
	return func(cells []float64, given any) error { return in.setValue(&plan.Record{Cells: cells}, given) }
}
