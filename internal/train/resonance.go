package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// trainResonance learns a block afresh. It reads no target.
func trainResonance(ctx context.Context, j *job) error {
	step := j.model.StepOf(j.variable).(*plan.Resonance)
	settings := step.Memory.Settings
	settings.Seed = j.Seed
	readings, err := j.readingsOf(ctx, step)
	if err != nil {
		return err
	}
	learned, err := resonance.Train(ctx, settings, readings, j.Jobs)
	if err != nil {
		return fmt.Errorf("%s: %w", settings.Name, err)
	}
	memory := resonance.New(settings, learned)
	if err := j.writeMemory(step, memory); err != nil {
		return err
	}

	rows, how := len(readings)/len(settings.Inputs), fmt.Sprintf("at vigilance %.6g", learned.Vigilance)
	if settings.Clusters > 0 {
		how = "as asked"
	}
	j.notef("%s: %d categories %s, from %d records and no target", settings.Name, len(memory.Categories()), how, rows)
	if skipped := j.data.Len() - rows; skipped > 0 {
		j.notef("%s: %d records are left out, since an input has no value", settings.Name, skipped)
	}
	for i, scale := range learned.Scales {
		if scale.Min == scale.Max {
			j.notef("%s: %s is always %s, so a change in it will be novel", settings.Name, settings.Inputs[i], lang.FormatNumber(scale.Min))
		}
	}
	return nil
}

// readingsOf returns what a step reads in each record that gives all of it a value.
func (j *job) readingsOf(ctx context.Context, step *plan.Resonance) ([]float64, error) {
	width := len(step.Memory.Inputs)
	readings, faults := make([]float64, j.data.Len()*width), make([]error, j.data.Len())
	err := j.data.Run(ctx, j.feeding(step), j.Jobs, func(row int, m *runtime.Machine, err error) {
		reading := m.Frame()[step.Reading:][:width]
		if copy(readings[row*width:], reading); err == nil && !slices.ContainsFunc(reading, math.IsNaN) {
			err = step.Memory.Admit(reading)
		}
		faults[row] = err
	})
	kept := readings[:0]
	for row, fault := range faults {
		if fault != nil {
			return nil, fmt.Errorf("%s: %w", j.data.Where(row), fault)
		}
		if reading := readings[row*width:][:width]; !slices.ContainsFunc(reading, math.IsNaN) {
			kept = append(kept, reading...)
		}
	}
	return kept, err
}

// draftResonance reads the columns of numbers. A target only names the output,
// and sets the number of clusters unless the options do.
func draftResonance(survey *dataset.Survey, options Options) (*lang.File, error) {
	if options.Clusters < 0 || options.Clusters > dataset.MaxClasses {
		return nil, fmt.Errorf("%w: the clusters number from 1 to %d", ErrOption, dataset.MaxClasses)
	}
	file, block := &lang.File{}, &lang.Engine{Name: &lang.Name{Text: "resonance"}, Body: &lang.Block{}}
	taken := map[string]bool{}
	var inputs []lang.Statement
	for _, column := range survey.Columns {
		taken[column.Name] = true
		if why := whyNoReading(column, survey); why != "" {
			file.Statements = append(file.Statements, induce.LeftOut(column, why))
			continue
		}
		name := &lang.Name{Text: column.Name}
		block.Args = append(block.Args, name)
		inputs = append(inputs, &lang.Variable{
			Notes: lang.Notes{Spaced: inputs == nil}, Role: lang.Input, Names: []*lang.Name{name}, Optional: column.Numbers+column.Texts < survey.Rows,
		})
	}
	file.Statements = append(file.Statements, inputs...)
	if block.Args == nil {
		return nil, errors.New("resonance needs a column that mostly holds numbers, and does not merely count")
	}
	unused := func(name string) *lang.Name {
		for taken[name] {
			name += "_found"
		}
		taken[name] = true
		return &lang.Name{Text: name}
	}
	category, clusters := "category", options.Clusters
	if target := survey.Target; target != nil {
		if target.Fractions > 0 || len(target.Values) > dataset.MaxClasses {
			return nil, fmt.Errorf("resonance finds categories, and %s does not hold classes", lang.Quote(target.Name))
		}
		category, clusters = target.Name, cmp.Or(clusters, len(target.Values))
	}
	if clusters != 0 {
		block.Body.Statements = []lang.Statement{newSetting("clusters", &lang.Number{Value: float64(clusters)})}
	}
	name := unused(category)
	file.Statements = append(file.Statements,
		&lang.Variable{Notes: lang.Notes{Spaced: true}, Role: lang.Output, Names: []*lang.Name{name}, Value: block},
		&lang.Variable{
			Notes: lang.Notes{Spaced: true}, Role: lang.Output, Names: []*lang.Name{unused("novelty")},
			Value: &lang.Attribute{Of: name, Name: &lang.Name{Text: "novelty"}},
		})
	return file, nil
}

// whyNoReading says why a column does not tell of a record's state, or returns "".
func whyNoReading(column *dataset.Column, survey *dataset.Survey) string {
	switch {
	case !column.IsNumeric():
		return "does not hold numbers"
	case len(survey.Columns) == 1:
		return ""
	case column.Counts() || isClock(column) && column.Rises():
		return "counts rows or time" // so every later record would be novel
	case 2*column.Numbers < survey.Rows:
		return "is mostly empty" // and a record with a gap has no category
	}
	return ""
}

// induceResonance repeats the draft's remarks in the summary.
func induceResonance(ctx context.Context, j *job) error {
	j.result.Notes = append(j.result.Notes, induce.Remarks(j.model.File)...)
	return trainResonance(ctx, j)
}
