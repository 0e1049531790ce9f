package lab

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A row keeps its numbers as a model spells them, whatever a file or a box has as its decimal mark.

func takesNumber(input *plan.Variable) bool { return input.Time == nil && input.Kind.IsNumeric() }

// respell reads one cell of a bad row as its file means it. The error is for a
// text that would pass for a number only away from its file.
func (b *loadedModel) respell(input *plan.Variable, field *data.Field) (string, error) {
	text := strings.Clone(field.Text)
	if input.Kind == plan.Signal {
		if samples, err := field.Samples(input.IsClock); err == nil {
			record := b.Model.NewRecord()
			record.SetSignal(input, samples)
			return data.Text(&record, input), nil
		}
	} else if takesNumber(input) {
		x, err := field.Number()
		if err == nil {
			return lang.FormatNumber(x), nil
		}
		if _, alone := (&data.Field{Text: text}).LikelyNumber(); alone == nil {
			return text, err
		}
	}
	return text, nil
}

// typed reads a box by --decimal and --percent. What is no number is left to the binder.
func (b *loadedModel) typed(input *plan.Variable, text string) string {
	if !takesNumber(input) {
		return text
	}
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	fields, err := data.ParseArguments([]string{"x=" + digits}, []data.Column{{Name: "x", Variable: "x"}}, b.reading.Decimal)
	if err != nil || isPercent && b.reading.Percent == 0 {
		return text
	}
	x, err := fields[0].Number()
	switch {
	case err != nil:
		return text
	case isPercent && b.reading.Percent == 1:
		return strconv.FormatFloat(x, 'f', -1, 64) + "e-2"
	}
	return lang.FormatNumber(x)
}

// boxTexts spells a row so that typed reads it back.
func (b *loadedModel) boxTexts(r row) []string {
	texts := slices.Clone(r.values)
	for i, text := range texts {
		if _, err := strconv.ParseFloat(text, 64); err == nil && b.reading.Decimal == ',' && takesNumber(b.Model.Inputs[i]) {
			texts[i] = strings.Replace(text, ".", ",", 1)
		}
	}
	return texts
}
