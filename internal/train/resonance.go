package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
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
