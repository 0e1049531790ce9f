package train

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
)

// writeMemory replaces what training wrote in a block before. A small cosine
// memory is listed there, in the inputs' own units, and any other gets a side file.
func (j *job) writeMemory(step *plan.Resonance, memory *resonance.Memory) error {
	const mostListed, mostNumbers = 1000, 500_000
	block := j.variable.Syntax.Value.(*lang.Engine)
	var kept []lang.Statement
	written := []lang.Statement{newSetting("learned_from", &lang.List{Items: block.Args})}
	var before []*lang.Term
	for _, item := range block.Body.Items() {
		setting, isSetting := item.(*lang.Setting)
		if category, ok := item.(*lang.Term); ok {
			before = append(before, category)
		} else if !isSetting || !slices.Contains([]string{"learned_from", "learned_vigilance", "scale", "calibration", "reach", "memory"}, setting.Name.Text) {
			kept = append(kept, item)
		}
	}
	if setting := memorySetting(j.variable); setting != nil {
		delete(j.result.Side, setting.Value.(*lang.String).Value)
	}
	n := len(memory.Learned.Nodes)
	isListed := memory.Mode == resonance.Cosine && n <= mostListed && n*len(memory.Inputs) <= mostNumbers
	inherited, err := j.heirs(before, step.Memory, memory)
	switch {
	case err != nil:
		return err
	case isListed:
		written = slices.Concat(written, listScales(memory), listCategories(memory, inherited))
	case len(inherited) > 0:
		return fmt.Errorf("%s: its %d categories are too many to list, so none can keep a name; lower the vigilance, or set clusters", memory.Name, n)
	default:
		written = append(written, newSetting("memory", addSideFile(j.model, j.variable, j.Path, memory)))
	}
	if block.Body == nil {
		block.Body = &lang.Block{}
	}
	written[0].Layout().Spaced = kept != nil
	block.Body.Statements, block.Body.Inline = slices.Concat(kept, written), false
	return nil
}

// addSideFile gives the model at a path a file with a block's memory, and returns its
// name: MODEL.VARIABLE.DIGEST.art. By the digest, a new file never replaces one that an
// old model needs. The variable's place in the model stands for a name that some file
// system might refuse or confuse.
func addSideFile(model *plan.Model, v *plan.Variable, path string, memory *resonance.Memory) *lang.String {
	name, data := v.Name, memory.Encode()
	if !regexp.MustCompile(`^[a-z_][a-z0-9_]{0,63}$`).MatchString(name) {
		name = fmt.Sprint(slices.Index(model.Variables, v) + 1)
	}
	name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + "." + name + compiler.SideEnding(data)
	model.File.Side[name] = data
	return &lang.String{Value: name}
}

// memorySetting finds the line that names a block's side file, or returns nil.
func memorySetting(v *plan.Variable) *lang.Setting {
	return v.Syntax.Value.(*lang.Engine).Body.Setting("memory")
}

// carryMemory gives a block that has a side file one that suits the model's new path.
func carryMemory(model *plan.Model, v *plan.Variable, path string) {
	if setting := memorySetting(v); setting != nil {
		setting.Value = addSideFile(model, v, path, model.StepOf(v).(*plan.Resonance).Memory)
	}
}

func listScales(memory *resonance.Memory) []lang.Statement {
	learned := memory.Learned
	vigilance := memory.Vigilance
	if vigilance == 0 {
		vigilance = roundedWithin(learned.Vigilance, 1-learned.Vigilance).Value
	}
	items := []lang.Statement{newSetting("learned_vigilance", &lang.Number{Value: vigilance})}
	for i, s := range learned.Scales {
		list := &lang.List{}
		for _, x := range []float64{s.Min, s.Low, s.High, s.Max} {
			if x != s.Min && x != s.Max {
				x = min(max(roundedWithin(x, s.Width()).Value, s.Min), s.Max)
			}
			list.Items = append(list.Items, &lang.Number{Value: x})
		}
		scale := newSetting("scale", list)
		scale.Trailing = "// " + lang.Printable(memory.Inputs[i])
		items = append(items, scale)
	}
	knots := &lang.List{}
	for _, x := range learned.Calibration {
		knots.Items = append(knots.Items, roundedWithin(x, x))
	}
	return append(items, newSetting("calibration", knots), newSetting("reach", roundedWithin(learned.Reach, learned.Reach)))
}

func listCategories(memory *resonance.Memory, inherited map[int]*lang.Term) (items []lang.Statement) {
	names := categoryNames(len(memory.Categories()), inherited)
	for i, node := range memory.Categories() {
		centre := &lang.List{}
		for input, x := range memory.Centre(node.Weights) {
			if memory.Raw {
				centre.Items = append(centre.Items, roundedWithin(x, 0.1))
			} else {
				centre.Items = append(centre.Items, roundedWithin(x, memory.Learned.Scales[input].Width()))
			}
		}
		category := &lang.Term{Name: &lang.Name{Text: names[i]}}
		if old := inherited[i]; old != nil {
			category.Doc, category.Trailing = old.Doc, old.Trailing
		}
		category.Spaced = i == 0
		category.Value = &lang.Call{Func: &lang.Name{Text: "category"}, Args: []lang.Expr{&lang.Number{Value: float64(node.Count)}, centre}}
		items = append(items, category)
	}
	return items
}

// roundedWithin keeps the digits of x down to a hundred-thousandth of a yardstick.
func roundedWithin(x, yardstick float64) *lang.Number {
	digits := math.Floor(math.Log10(math.Abs(x))) - math.Floor(math.Log10(yardstick)) + 6
	if !(digits >= 1) {
		return &lang.Number{}
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', int(min(digits, 17)), 64), 64) // it is what Format wrote
	return &lang.Number{Value: x}
}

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
