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
