// Package resonance lowers a resonance block, and reads the memory that training wrote for it.
package resonance

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A block is a `resonance(…) { … }` on its way to a step.
type block struct {
	*check.Checker
	*plan.Resonance
	owner  *check.Variable
	syntax *lang.Engine
	config resonance.Settings

	settings   map[string]*lang.Setting
	scales     []*lang.Setting
	categories []*lang.Term
}

// Declare declares a block. Its variable is a category where the source lists all its
// elements, or will once it is trained. Otherwise it is the category's number, from 1.
func Declare(c *check.Checker, v *check.Variable, syntax *lang.Engine) check.Engine {
	b := &block{Checker: c, Resonance: &plan.Resonance{Variable: v.Variable}, owner: v, syntax: syntax}
	before := len(c.Faults)
	b.sortItems()
	b.readSettings()
	if b.Memory = resonance.New(b.config, nil); len(c.Faults) == before {
		b.readMemory()
	}
	if b.Online || b.config.Mode != resonance.Cosine || b.settings["memory"] != nil {
		return b
	}
	var names []*lang.Name
	for _, category := range b.categories {
		names = append(names, category.Name)
	}
	for i := len(names); b.Memory.Learned == nil && i < max(b.config.Clusters, 1); i++ {
		names = append(names, &lang.Name{Pos: v.Pos, Text: fmt.Sprint("c", i+1)})
	}
	v.Kind = plan.Category
	for _, name := range names {
		c.AddElement(v, name)
	}
	return b
}

func (b *block) sortItems() {
	b.settings = map[string]*lang.Setting{}
	for _, item := range b.syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Remark:
		case *lang.Term:
			b.categories, b.Names = append(b.categories, item), append(b.Names, item.Name.Text)
		case *lang.Setting:
			if name := item.Name.Text; name == "scale" {
				b.scales = append(b.scales, item)
			} else if slices.Contains(settingNames, name) {
				b.NewSetting(item, b.settings)
			} else {
				b.Faults.Errorf(item.Name, "setting", "resonance has no setting %s", name).Suggest(name, settingNames)
			}
		default:
			b.Faults.Errorf(item, "declaration", "resonance takes settings and categories, and no clauses")
		}
	}
}

func (b *block) Plan() {
	c, v := b.Checker, b.owner
	if from := b.settings["learned_from"]; from != nil {
		c.Skip(from.Value)
	}
	var reading []check.Operand
	for _, arg := range b.syntax.Args {
		reading = append(reading, c.Argument(arg))
	}
	all := check.Operand{}.With(reading...)
	v.Ring, v.MayBeAbsent = all.Ring+1, len(all.Absent) > 0 || b.Online && b.Memory.Learned == nil

	b.Reading = plan.Slot(len(c.Model.Slots))
	for _, number := range reading {
		c.Emit(&plan.Assign{To: c.Slot(""), Value: number.Expr})
	}
	if len(reading) > 0 {
		c.Model.Slots[b.Reading] = v.Name + " reading"
	}
	b.Result = c.Slot(v.Name + " category")
	for cell, name := range []string{"match", "novelty", "created", "full"} {
		slot := c.Slot(v.Name + " " + name)
		if b.Online || cell+1 < resonance.CreatedCell {
			v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: true, Optional: v.MayBeAbsent})
		}
	}
	c.Emit(b.Resonance)
	if v.Given = b.Result; v.Kind == plan.Number {
		v.Given = c.Store(v.Name, plan.Apply(op.Add, b.Result, plan.Const(1)))
		b.nameNumbers(v)
	}
}

// nameNumbers lets rules say `state is idle` where the variable is a number.
func (b *block) nameNumbers(v *check.Variable) {
	for i, category := range b.categories {
		if t := b.AddTerm(v, category.Name, i); t != nil {
			t.SetDegree(b.Store(v.Name+" is "+t.Name, plan.Apply(op.Equal, b.Result, plan.Const(i))), v.MayBeAbsent)
		}
	}
}

// The limits of a block.
const (
	maxInputs     = 4096
	maxCategories = 10_000_000
	maxClusters   = 1000
	maxLevels     = 12
	maxWarmup     = 100_000
)

var settingNames = []string{
	"mode", "vigilance", "clusters", "usual", "learn", "warmup", "rate", "max_categories", "coding", "noise", "levels", "recognition",
	"learned_from", "learned_vigilance", "scale", "calibration", "reach", "memory",
}

func (b *block) readSettings() {
	s := &b.config
	s.Name = lang.Quote(b.Variable.Name)
	for _, arg := range b.syntax.Args {
		s.Inputs = append(s.Inputs, lang.Text(arg))
	}
	if n := len(s.Inputs); n == 0 || n > maxInputs {
		b.Faults.Errorf(b.syntax.Name, "declaration", "resonance reads from 1 to %d numbers", maxInputs).Hintf("write resonance(cpu, memory)")
	}
	modes := []string{"cosine", "flat", "tree"}
	s.Mode = resonance.Mode(slices.Index(modes, b.word("mode", modes...)))
	isCosine := s.Mode == resonance.Cosine
	if isCosine {
		s.Raw = b.word("coding", "complement", "raw") == "raw"
	} else {
		s.Raw = b.word("coding", "raw", "complement") == "raw"
	}
	b.Online = b.word("learn", "offline", "online") == "online"
	s.Greedy = b.word("recognition", "exact", "greedy") == "greedy" || b.Online && !isCosine
	s.Usual = b.fraction("usual", 0.1, 1)
	s.Rate = b.fraction("rate", 0, 1)
	s.Noise = b.fraction("noise", 0, 1/math.Sqrt(float64(len(s.Inputs))))
	s.Clusters = b.whole("clusters", 0, maxClusters)
	s.Warmup = b.whole("warmup", 500, maxWarmup)
	b.readVigilance()
	s.Grouped = isCosine && !b.Online && s.Vigilance == 0
	limit := 100_000
	if b.Online {
		limit = 10_000
	} else if s.Mode == resonance.Tree {
		limit = 1_000_000
	}
	s.Limit = b.whole("max_categories", limit, maxCategories)

	b.onlyWith("levels", s.Mode == resonance.Tree, "with mode: tree")
	b.onlyWith("recognition", !isCosine && !b.Online, "with mode: flat or tree, and not while learning online")
	b.onlyWith("rate", isCosine, "with mode: cosine")
	b.onlyWith("clusters", isCosine && b.settings["vigilance"] == nil && b.settings["max_categories"] == nil,
		"with mode: cosine, in place of vigilance and max_categories")
	b.onlyWith("noise", s.Raw, "with coding: raw")
	b.onlyWith("warmup", b.Online, "with learn: online")
}

// readVigilance gives a tree the paper's levels up to its vigilance, or the
// vigilance of its last level.
func (b *block) readVigilance() {
	const paperLevels = 5
	s := &b.config
	s.Vigilance, s.Levels = b.fraction("vigilance", 0.5, 1), b.whole("levels", paperLevels, maxLevels)
	setting := b.settings["vigilance"]
	switch {
	case setting != nil && s.Vigilance == 0:
		b.Faults.Errorf(setting.Value, "setting", "at vigilance 0 there is only one category")
	case setting != nil && b.settings["levels"] == nil:
		for s.Levels = 1; s.Levels < maxLevels && resonance.LevelVigilance(s.Levels) < s.Vigilance; {
			s.Levels++
		}
	case setting == nil && s.Mode == resonance.Cosine:
		s.Vigilance = 0
	case setting == nil:
		s.Vigilance = resonance.LevelVigilance(s.Levels)
	}
	if s.Mode != resonance.Tree {
		s.Levels = 0
	}
}

func (b *block) onlyWith(name string, applies bool, where string) {
	if setting := b.settings[name]; setting != nil && !applies {
		b.Faults.Errorf(setting.Name, "setting", "%s applies %s", name, where)
	}
}

// word returns the choice that a setting names, and otherwise the first.
func (b *block) word(name string, choices ...string) string {
	if setting := b.settings[name]; setting != nil {
		return b.Choice(setting, setting.Value, choices...)
	}
	return choices[0]
}

func (b *block) fraction(name string, fallback, above float64) float64 {
	setting := b.settings[name]
	if setting == nil {
		return fallback
	}
	if number, ok := setting.Value.(*lang.Number); ok && number.Value >= 0 && number.Value < above {
		return number.Value
	}
	b.Faults.Errorf(setting.Value, "setting", "%s is a number from 0 to below %.6g", name, above)
	return fallback
}

func (b *block) whole(name string, fallback, most int) int {
	if setting := b.settings[name]; setting != nil {
		return b.WholeNumber(name, setting.Value, 1, most)
	}
	return fallback
}

const retrainHint = "delete what training wrote in this block, and train again"

// readMemory takes what training wrote, in the block or in a side file.
func (b *block) readMemory() {
	parts := []bool{b.settings["learned_vigilance"] != nil, b.settings["calibration"] != nil, b.settings["reach"] != nil, b.scales != nil, b.categories != nil}
	side, listed := b.settings["memory"], slices.Contains(parts, true)
	from := b.settings["learned_from"]
	switch {
	case from != nil && lang.Text(from.Value) != lang.Text(&lang.List{Items: b.syntax.Args}):
		b.Faults.Errorf(b.syntax.Name, "setting", "this block was trained on %s", lang.Text(from.Value)).
			Hintf("rename an input in learned_from too; after any other change, " + retrainHint)
	case slices.ContainsFunc(b.categories, isExample):
		b.checkExamples()
	case side != nil && listed:
		b.Faults.Errorf(side.Name, "setting", "memory stands in place of listed categories and scales").Hintf(retrainHint)
	case side != nil:
		b.readSideFile(side)
	case listed && b.config.Mode != resonance.Cosine:
		b.Faults.Errorf(b.syntax.Name, "setting", "only mode: cosine lists its categories").Hintf(retrainHint)
	case listed && slices.Contains(parts, false):
		b.Faults.Errorf(b.syntax.Name, "setting", "a trained block has learned_vigilance, scale, calibration, reach and categories, and this lacks some").Hintf(retrainHint)
	case listed:
		b.readListing()
	}
}

// isExample reports a category that is named ahead of training, as `idle = near(2, 1.2)`.
func isExample(category *lang.Term) bool {
	call, ok := category.Value.(*lang.Call)
	return ok && call.Func.Text == "near"
}

func (b *block) checkExamples() {
	first := b.categories[slices.IndexFunc(b.categories, isExample)]
	isLearned := func(category *lang.Term) bool { return !isExample(category) }
	switch {
	case b.scales != nil || b.settings["memory"] != nil || slices.ContainsFunc(b.categories, isLearned):
		b.Faults.Errorf(first, "term", "near names a category before training, and this block is trained").Hintf("rename one of its categories, or " + retrainHint)
	case b.config.Mode != resonance.Cosine || b.Online:
		b.Faults.Errorf(first, "term", "near needs mode: cosine and learn: offline")
	default:
		for _, category := range b.categories {
			if reading := literalNumbers(&lang.List{Items: category.Value.(*lang.Call).Args}); len(reading) != len(b.config.Inputs) {
				b.Faults.Errorf(category.Value, "term", "near takes a number for each of the block's %d arguments", len(b.config.Inputs))
			}
		}
	}
}

func (b *block) readSideFile(setting *lang.Setting) {
	name, ok := setting.Value.(*lang.String)
	if !ok || filepath.Base(name.Value) != name.Value {
		b.Faults.Errorf(setting.Value, "setting", "memory is the name of a file beside the model, in double quotes")
		return
	}
	data, isNew := b.Model.File.Side[name.Value]
	var err error
	if !isNew || b.Variable.Syntax.Linked {
		data, err = readBeside(cmp.Or(name.Source, &lang.Source{}), name.Value)
	}
	var memory *resonance.Memory
	if err == nil {
		memory, err = resonance.Decode(b.config, data)
	}
	if err == nil && !strings.HasSuffix(name.Value, SideEnding(data)) {
		err = errors.New("it is that of another training, since its digest is not the one in its name")
	}
	if err != nil {
		b.Faults.Errorf(name, "setting", "the memory cannot be read: %v", err).Hintf("keep it beside the model, or delete this line and train again")
		return
	}
	b.Memory = memory
}

// SideEnding is how the name of a side file ends: with a digest of its content.
func SideEnding(data []byte) string {
	digest := sha256.Sum256(data)
	return fmt.Sprintf(".%x.art", digest[:4])
}

func readBeside(source *lang.Source, name string) ([]byte, error) {
	const maxSize = 2 << 30
	folder := source.Folder
	if folder == nil {
		folder = os.DirFS(filepath.Dir(source.Path))
	}
	if info, err := fs.Stat(folder, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		return nil, fmt.Errorf("%s is not a file of at most 2 GB", name)
	}
	return fs.ReadFile(folder, name)
}

func (b *block) readListing() {
	inputs, before := len(b.config.Inputs), len(b.Faults)
	if len(b.scales) != inputs {
		b.Faults.Errorf(b.scales[0].Name, "setting", "the block reads %d numbers, and was trained on %d", inputs, len(b.scales)).Hintf(retrainHint)
		return
	}
	learned := &resonance.Learned{Vigilance: b.fraction("learned_vigilance", 0, 1), Reach: b.fraction("reach", 1, 2)}
	if learned.Reach == 0 {
		b.Faults.Errorf(b.settings["reach"].Value, "setting", "reach is above 0")
	}
	for _, setting := range b.scales {
		if n := literalNumbers(setting.Value); len(n) == 4 && slices.IsSorted(n) {
			learned.Scales = append(learned.Scales, resonance.Scale{Min: n[0], Low: n[1], High: n[2], Max: n[3]})
		} else {
			b.Faults.Errorf(setting.Value, "setting", "a scale is [least seen, low, high, most seen], in rising order")
		}
	}
	calibration := b.settings["calibration"].Value
	knots := literalNumbers(calibration)
	if learned.Calibration = knots; len(knots) != len(resonance.Shares) || knots[0] <= 0 || !slices.IsSorted(knots) {
		b.Faults.Errorf(calibration, "setting", "calibration is %d numbers above 0, in rising order", len(resonance.Shares))
	}
	if len(b.Faults) > before {
		return
	}
	for i, category := range b.categories {
		for _, part := range b.readCategory(category, learned.Scales) {
			learned.Nodes, learned.Groups = append(learned.Nodes, part), append(learned.Groups, i)
		}
	}
	if len(learned.Nodes) == len(b.categories) {
		learned.Groups = nil
	}
	b.Memory = resonance.New(b.config, learned)
}

// readCategory reads `name = category(rows, [centre])`, which has such a pair for each part.
func (b *block) readCategory(category *lang.Term, scales []resonance.Scale) (parts []resonance.Node) {
	call, ok := category.Value.(*lang.Call)
	if !ok || call.Func.Text != "category" || len(call.Args) == 0 {
		return []resonance.Node{b.readPart(category, nil, scales)}
	}
	before := len(b.Faults)
	for pair := range slices.Chunk(call.Args, 2) {
		if parts = append(parts, b.readPart(category, pair, scales)); len(b.Faults) > before {
			break
		}
	}
	return parts
}

func (b *block) readPart(category *lang.Term, pair []lang.Expr, scales []resonance.Scale) (node resonance.Node) {
	var count, centre []float64
	if len(pair) == 2 {
		count, centre = literalNumbers(&lang.List{Items: pair[:1]}), literalNumbers(pair[1])
	}
	if count == nil || count[0] < 1 || count[0] > 1e12 || count[0] != math.Floor(count[0]) || len(centre) != len(scales) {
		b.Faults.Errorf(category, "term", "a category reads %s = category(rows, [its %d numbers])", lang.Quote(category.Name.Text), len(scales))
		return node
	}
	weights, err := b.config.Prototype(scales, centre)
	if err != nil {
		b.Faults.Errorf(category.Value, "term", "in this category %v", err).Hintf(retrainHint)
	}
	return resonance.Node{Count: int64(count[0]), Weights: weights}
}

// literalNumbers returns the numbers of a list, or nil if it is anything else.
func literalNumbers(e lang.Expr) (numbers []float64) {
	list, ok := e.(*lang.List)
	if !ok {
		return nil
	}
	for _, item := range list.Items {
		number, ok := item.(*lang.Number)
		if !ok || math.Abs(number.Value) > resonance.MaxReading {
			return nil
		}
		numbers = append(numbers, number.Value)
	}
	return numbers
}
