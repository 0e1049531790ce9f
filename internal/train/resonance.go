package train

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/internal/train/upstream"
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
	} else if learned.Groups != nil {
		how = fmt.Sprintf("found among %d parts %s", len(learned.Nodes), how)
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
	isListed := memory.Learned.Groups != nil || memory.Mode == resonance.Cosine && n <= mostListed && n*len(memory.Inputs) <= mostNumbers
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
	for i := range memory.Categories() {
		var parts []lang.Expr
		for _, part := range memory.Parts(i) {
			parts = append(parts, &lang.Number{Value: float64(part.Count)}, listCentre(memory, part))
		}
		category := &lang.Term{Name: &lang.Name{Text: names[i]}}
		if old := inherited[i]; old != nil {
			category.Doc, category.Trailing = old.Doc, old.Trailing
		}
		category.Spaced = i == 0
		category.Value = &lang.Call{Func: &lang.Name{Text: "category"}, Args: parts}
		items = append(items, category)
	}
	return items
}

func listCentre(memory *resonance.Memory, node resonance.Node) *lang.List {
	centre := &lang.List{}
	for input, x := range memory.Centre(node.Weights) {
		yardstick := 0.1
		if !memory.Raw {
			yardstick = memory.Learned.Scales[input].Width()
		}
		centre.Items = append(centre.Items, roundedWithin(x, yardstick))
	}
	return centre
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
		centre = old.Centre(old.Parts(index)[0].Weights) // the mean of a curved group may lie outside it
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
	err := old.Recognise(memory.Centre(memory.Parts(heir)[0].Weights), result)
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
