package resonance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Cause explains a reading. Its evidence is the Memory, as it was before that reading.
type Cause struct {
	Reads           []int32  // variables
	Asks            []int32  // the atoms and aggregates among its inputs
	Names           []string // of the categories that the source lists
	Reading, Result int32    // the first slot of each
}

// Explain compares the reading with its nearest category.
func (c *Cause) Explain(s *explain.Subject) {
	memory, finding := s.Evidence.(*Memory), s.Finding
	reading, result := s.Frame[c.Reading:][:len(memory.Inputs)], s.Frame[c.Result:][:Cells]
	s.Rest(c.Reads...)
	s.Answer(c.Asks)
	if i := slices.IndexFunc(reading, math.IsNaN); i >= 0 {
		finding.Summary += ": " + memory.Inputs[i] + " has none"
		return
	}
	if memory.Learned == nil {
		finding.Summary += fmt.Sprintf(": it is learning its scales from the first %d records", memory.Warmup)
		return
	}
	finding.Summary += ", match " + spell.Value(result[MatchCell]) + ", novelty " + spell.Degree(result[NoveltyCell])
	nearest := int(result[CategoryCell])
	if result[CreatedCell] == 1 {
		finding.Summary += ", a new category"
		old := make([]float64, Cells)
		_ = memory.Recognise(reading, old) // it has been read once
		nearest = int(old[CategoryCell])
	}
	name := fmt.Sprint(nearest + 1)
	if nearest < len(c.Names) {
		name = c.Names[nearest]
	}
	finding.Details = compareWithCategory(memory, nearest, name, reading)
}

// compareWithCategory describes a category, and the inputs in which a reading
// differs most from it, each measured by its own scale.
func compareWithCategory(memory *Memory, index int, name string, reading []float64) []string {
	const shown = 5
	category, all := memory.Categories()[index], total(memory.Categories())
	lines := []string{fmt.Sprintf("the nearest category is %s, with %d of %d readings (%s%%)",
		name, category.Count, all, spell.Degree(100*float64(category.Count)/float64(all)))}
	if parts := memory.Parts(index); len(parts) > 1 {
		bank, u := bankOf(parts), make([]float64, memory.width())
		_ = memory.code(memory.Learned.Scales, reading, u) // it has been read once
		nearest, _ := bank.Best(u)
		category = parts[nearest]
		lines[0] += fmt.Sprintf("; the nearest of its %d parts has %d", len(parts), category.Count)
	}
	centre, scales := memory.Centre(category.Weights), memory.Learned.Scales
	yardstick, size := "the scale", 0.0
	if memory.Raw {
		lines[0] += "; it is a direction, shown at this reading's size"
		yardstick = "that size"
		for _, x := range reading {
			size = math.Hypot(size, x)
		}
		for i := range centre {
			centre[i] *= size
		}
	}
	order, differences := make([]int, len(reading)), make([]float64, len(reading))
	for i := range order {
		unit := size
		if size == 0 {
			unit = scales[i].Width()
		}
		order[i], differences[i] = i, math.Abs(reading[i]-centre[i])/unit
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(differences[b], differences[a]) })
	for _, i := range order[:min(len(order), shown)] {
		line := fmt.Sprintf("%s is %s against its %s, a difference of %.0f%% of %s",
			memory.Inputs[i], spell.Value(reading[i]), spell.Value(centre[i]), min(100*differences[i], 1e9), yardstick)
		if scales[i].Beyond(reading[i]) > 0 {
			line += fmt.Sprintf(", and outside the %s..%s of training", spell.Value(scales[i].Min), spell.Value(scales[i].Max))
		}
		lines = append(lines, line)
	}
	if len(order) > shown {
		lines = append(lines, fmt.Sprintf("and %d more, which differ less", len(order)-shown))
	}
	return lines
}
