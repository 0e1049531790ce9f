package train

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
)

// heirs gives each category that the author has named, or that the model speaks of, to
// the new one that holds its centre. So rules keep their meaning, or training fails.
func (j *job) heirs(before []*lang.Term, old, memory *resonance.Memory) (map[int]*lang.Term, error) {
	var variables []string
	for _, v := range j.model.Variables {
		variables = append(variables, v.Name)
	}
	spoken, numbered := upstream.Of(j.model, variables...).Terms, regexp.MustCompile(`^c[0-9]+$`)
	inherited := map[int]*lang.Term{}
	for i, category := range before {
		name := category.Name.Text
		if numbered.MatchString(name) && !spoken[upstream.Term{Variable: j.variable.Name, Name: name}] {
			continue
		}
		heir, found := heirOf(i, category, old, memory)
		switch rival := inherited[heir]; {
		case !found:
			return nil, fmt.Errorf("%s: no category is like %s now; add records of that state, or drop the name", memory.Name, lang.Quote(name))
		case rival != nil:
			return nil, fmt.Errorf("%s: %s and %s are near the same category; ask for more clusters, or drop one name",
				memory.Name, lang.Quote(rival.Name.Text), lang.Quote(name))
		}
		inherited[heir] = category
	}
	return inherited, nil
}

// heirOf finds the new category for the old one at an index. A typical reading takes the
// nearest. A learned centre must also be within its reach, or else be the nearest to it in turn.
func heirOf(index int, category *lang.Term, old, memory *resonance.Memory) (heir int, found bool) {
	var centre []float64
	if old.Learned != nil {
		centre = old.Centre(old.Categories()[index].Weights)
	} else {
		for _, arg := range category.Value.(*lang.Call).Args { // of near
			centre = append(centre, arg.(*lang.Number).Value)
		}
	}
	result := make([]float64, resonance.Cells)
	if memory.Recognise(centre, result) != nil {
		return 0, false
	}
	heir = int(result[resonance.CategoryCell])
	if old.Learned == nil || 1-result[resonance.MatchCell] <= memory.Learned.Reach && isWithin(memory.Learned.Scales, centre) {
		return heir, true
	}
	err := old.Recognise(memory.Centre(memory.Categories()[heir].Weights), result)
	return heir, err == nil && int(result[resonance.CategoryCell]) == index
}

func isWithin(scales []resonance.Scale, reading []float64) bool {
	for i, x := range reading {
		if scales[i].Beyond(x) > 0 {
			return false
		}
	}
	return true
}

// categoryNames numbers those that inherit no name, by their places where it can.
func categoryNames(count int, inherited map[int]*lang.Term) []string {
	names := make([]string, count)
	for i, category := range inherited {
		names[i] = category.Name.Text
	}
	for i := range names {
		for number := i + 1; names[i] == ""; number = number%count + 1 {
			if name := fmt.Sprint("c", number); !slices.Contains(names, name) {
				names[i] = name
			}
		}
	}
	return names
}
