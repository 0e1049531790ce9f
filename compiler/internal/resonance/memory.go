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

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/lang"
)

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
	for _, category := range b.categories {
		learned.Nodes = append(learned.Nodes, b.readCategory(category, learned.Scales))
	}
	b.Memory = resonance.New(b.config, learned)
}

// readCategory reads `name = category(rows, [centre])`.
func (b *block) readCategory(category *lang.Term, scales []resonance.Scale) (node resonance.Node) {
	var count, centre []float64
	if call, ok := category.Value.(*lang.Call); ok && call.Func.Text == "category" && len(call.Args) == 2 {
		count, centre = literalNumbers(&lang.List{Items: call.Args[:1]}), literalNumbers(call.Args[1])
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
