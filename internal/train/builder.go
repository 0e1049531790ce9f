package train

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// A builder makes training data of records of any origin, on one goroutine. The binder
// reads their inputs and facts. The builder adds targets, and takes marks such as NA for gaps.
type builder struct {
	model   *plan.Model
	binder  *data.Binder
	columns []data.Column // the binder's, which those of the targets follow
	targets []targetColumn

	set    *dataset.Data
	record plan.Record
	cells  [][]float64 // of each target
}

// fork returns a builder for another goroutine.
func (b builder) fork() *builder {
	b.binder, b.record, b.cells = b.binder.Clone(), b.model.NewRecord(), nil
	for _, target := range b.targets {
		b.cells = append(b.cells, make([]float64, target.output.Cells()))
	}
	return &b
}

// start begins an empty set.
func (b *builder) start(source string) *dataset.Data {
	b.set = dataset.New(source, b.model)
	for _, target := range b.targets {
		b.set.Targets = append(b.set.Targets, dataset.NewTarget(target.output))
	}
	return b.set
}

// addRow adds a record of a data file.
func (b *builder) addRow(row *data.Record) error {
	if row.Err != nil {
		return row.Err
	}
	for i, column := range b.columns {
		if field := row.Field(i); field != nil && dataset.IsGapMark(field.Text) && b.takesMarks(column) {
			field.Text = ""
		}
	}
	if err := b.binder.Row(&b.record, row); err != nil {
		return err
	}
	for i := range b.targets {
		field := row.Field(len(b.columns) + i)
		if err := b.setTarget(i, field); err != nil {
			return row.Fault(field, err)
		}
	}
	b.add(row.ID(), row.Line)
	return nil
}

// takesMarks reports a column of numbers or times, among which NA can only be a gap.
func (b *builder) takesMarks(column data.Column) bool {
	v := b.model.Named[column.Variable]
	return column.Numeric || v != nil && v.Time != nil
}

// addMap adds a Go program's record.
func (b *builder) addMap(values map[string]any, number int) error {
	inputs := maps.Clone(values)
	for _, column := range b.columns {
		for _, name := range [...]string{column.Variable, column.Name} {
			if text, _ := inputs[name].(string); dataset.IsGapMark(text) && b.takesMarks(column) {
				inputs[name] = nil
			}
		}
	}
	for _, v := range b.model.Outputs {
		delete(inputs, v.Name)
	}
	for _, target := range b.targets {
		delete(inputs, target.Variable)
		if b.model.Named[target.Name] == nil {
			delete(inputs, target.Name)
		}
	}
	if err := b.binder.Map(&b.record, inputs); err != nil {
		return err
	}
	for i, target := range b.targets {
		given, named := values[target.Variable]
		if !named {
			given = values[target.Name]
		}
		if err := b.setTarget(i, data.FieldOf(given)); err != nil {
			return err
		}
	}
	b.add(data.FieldOf(values["id"]), number)
	return nil
}

// setTarget reads one target of the bound record. A nil field is a gap.
func (b *builder) setTarget(i int, field *data.Field) (err error) {
	target, cells := &b.targets[i], b.cells[i]
	if field != nil && dataset.IsGapMark(field.Text) && !isClass(target.output, strings.TrimSpace(field.Text)) {
		field = nil
	}
	switch {
	case target.output.Open && field != nil && !field.Empty():
		cells[0], err = label(b.set.Targets[i], field)
	case target.output.Kind == plan.Curve:
		err = field.Curve(cells, b.record.Signals[b.model.ProcessOf(target.output).Clock])
	default:
		err = target.read(cells, field)
	}
	if err != nil {
		return fmt.Errorf("the target of %s %w", lang.Quote(target.Variable), err)
	}
	return nil
}

// isClass reports that a mark such as NA is one of an output's classes, or may turn out to be.
func isClass(output *plan.Variable, mark string) bool {
	if output.Open && len(output.Elements) == 0 {
		return dataset.IsWordMark(mark)
	}
	return slices.ContainsFunc(output.Elements, func(element string) bool { return strings.EqualFold(element, mark) })
}

// settleClasses gives each class one spelling. Where the classes are numbers, NA is a gap after all.
func settleClasses(target *dataset.Target, declared []string) {
	spellings := data.Spellings(declared, target.Classes)
	hasTexts := len(declared) > 0 || slices.ContainsFunc(target.Classes, func(class string) bool {
		_, err := (&data.Field{Text: class}).LikelyNumber()
		return err != nil && !dataset.IsGapMark(class)
	})
	target.Respell(func(class string) string {
		if !hasTexts && dataset.IsGapMark(class) {
			return ""
		}
		return spellings[class]
	})
}

// label reads a class of a target whose classes come from the data.
func label(target *dataset.Target, field *data.Field) (float64, error) {
	text := strings.TrimSpace(field.Text)
	if x, err := field.Number(); err == nil && x != math.Floor(x) {
		return 0, errors.New("is " + text + ", and a fraction is no class; give the output a range to learn a number")
	}
	return float64(target.Class(strings.Clone(text))), checkSpellable(text)
}

// checkSpellable refuses a name that the trained model's source could not hold.
func checkSpellable(name string) error {
	if strings.ContainsRune(name, utf8.RuneError) {
		return fmt.Errorf("is %q, which was decoded wrongly; mend it, or name the file's encoding, as in --encoding windows-1252", name)
	}
	return nil
}

// add puts the bound record in the set, with its targets.
func (b *builder) add(id *data.Field, line int) {
	for i, target := range b.set.Targets {
		target.Cells = append(target.Cells, b.cells[i]...)
	}
	text := ""
	if id != nil {
		text = strings.Clone(id.Text)
	}
	b.set.Add(b.record, text, line)
}

// finish settles the spelling of the classes, and drops the targets that the records lack.
func (b *builder) finish() *dataset.Data {
	set, all := b.set, b.set.Targets
	set.Targets = nil
	for i, target := range b.targets {
		if target.output.Open {
			settleClasses(all[i], target.output.Elements)
		}
		if target.Required || slices.ContainsFunc(all[i].Cells, func(x float64) bool { return !math.IsNaN(x) }) {
			set.Targets = append(set.Targets, all[i])
		}
	}
	return set
}

func checkClasses(set *dataset.Data) error {
	for _, t := range set.Targets {
		if t.Kind == plan.Category && len(t.Classes) > dataset.MaxClasses {
			return fmt.Errorf("%s: a target is limited to %d classes, and %s has more", set.Source, dataset.MaxClasses, lang.Quote(t.Name))
		}
	}
	return nil
}
