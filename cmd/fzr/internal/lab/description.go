package lab

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/train"
)

// A description is what the page builds itself from.
type description struct {
	Controls  []control     `json:"controls"`
	Outputs   []string      `json:"outputs,omitempty"`
	Queries   []string      `json:"queries,omitempty"`
	Relations []string      `json:"relations,omitempty"` // that take facts
	Folder    string        `json:"folder,omitempty"`    // whose facts every record has
	Shared    int           `json:"sharedFacts"`
	Sources   []shownSource `json:"sources"`
	Pictures  []offer       `json:"pictures"`
	Steps     int           `json:"steps"` // of the tokens through the rings
	Rules     int           `json:"rules"`
	Networks  []string      `json:"networks,omitempty"` // the variables of the hopfield blocks
	Promises  []promise     `json:"promises,omitempty"`
	Shapeable shapeable     `json:"shapeable"`
	Learns    bool          `json:"learns"`
	HasData   bool          `json:"hasData"`
	Stateful  bool          `json:"stateful"`
}

type control struct {
	Name     string   `json:"name"`
	Kind     string   `json:"kind"`
	Doc      string   `json:"doc,omitempty"`
	Optional bool     `json:"optional"`
	Comma    bool     `json:"comma,omitempty"` // is the decimal mark
	Elements []string `json:"elements,omitempty"`
	Slider   *slider  `json:"slider,omitempty"`
}

type shownSource struct {
	Name string `json:"name"`
	Note string `json:"note,omitempty"`
	Rows int    `json:"rows"`
}

func (b *loadedModel) describe() *description {
	o := &description{
		Controls: []control{}, Pictures: offers(b.Model), Steps: picture.Steps(b.Model), Rules: len(b.rules),
		HasData: b.hasData, Stateful: b.Model.Stateful(), Promises: promisesOf(b.Model), Shapeable: b.shapeable(),
	}
	o.Learns = len(train.MethodsFor(b.Model)) > 0 || len(b.Model.ResonanceSteps()) > 0
	if b.folder.Dir != "" {
		o.Folder, o.Shared = filepath.Base(b.folder.Dir), b.folder.Store.Snapshot().Len()
	}
	for i, input := range b.Model.Inputs {
		c := control{Name: input.Name, Kind: input.Kind.String(), Doc: prose(input.Syntax.Doc), Optional: input.Optional, Elements: input.Elements}
		if i > 0 && slices.Equal(input.Syntax.Doc, b.Model.Inputs[i-1].Syntax.Doc) {
			c.Doc = "" // they share a declaration
		}
		if input.Implied && input.IsClock {
			c.Doc = "The time of each sample. Without it, they are evenly spaced."
		}
		if input.Time != nil {
			c.Kind = "time"
		} else if input.Kind.IsNumeric() {
			c.Slider, c.Comma = new(b.slider(i)), b.reading.Decimal == ','
		}
		o.Controls = append(o.Controls, c)
	}
	for _, output := range b.Model.Outputs {
		o.Outputs = append(o.Outputs, output.Name)
	}
	for _, query := range b.Model.Queries() {
		o.Queries = append(o.Queries, query.Name)
	}
	for _, r := range b.Model.InputRelations() {
		o.Relations = append(o.Relations, r.Signature())
	}
	for _, source := range b.sources {
		o.Sources = append(o.Sources, shownSource{source.name, strings.TrimSpace(source.note), len(source.rows)})
	}
	for _, step := range b.Model.HopfieldSteps() {
		o.Networks = append(o.Networks, step.Variable.Name)
	}
	return o
}

// prose takes the marks off some comments.
func prose(comments []string) string {
	text := strings.NewReplacer("\n//", " ", "/*", "", "*/", "").Replace("\n" + strings.Join(comments, "\n"))
	return strings.Join(strings.Fields(text), " ")
}

type slider struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Step float64 `json:"step"`
}

// slider spans an input's range. Where that is open, it reaches past the corners
// of the terms and the values in the records.
func (b *loadedModel) slider(i int) slider {
	input := b.Model.Inputs[i]
	s := slider{Low: input.Low, High: input.High}
	if math.IsInf(s.High-s.Low, 0) {
		low, high := b.landmarks(i)
		margin := (high - low) / 4
		if margin == 0 {
			margin = max(math.Abs(low), 1)
		}
		unit := powerOfTen(margin)
		if math.IsInf(s.Low, 0) {
			if s.Low = tidy(unit * math.Floor((low-margin)/unit)); low >= 0 && high > 0 {
				s.Low = max(s.Low, 0)
			}
		}
		if math.IsInf(s.High, 0) {
			s.High = tidy(unit * math.Ceil((high+margin)/unit))
		}
	}
	return s.graduated()
}

// graduated gives a slider round steps. It gives up ends that are not round.
func (s slider) graduated() slider {
	coarsest := powerOfTen((s.High - s.Low) / 100)
	for _, step := range []float64{coarsest, tidy(coarsest / 10), tidy(coarsest / 100)} {
		if inside := s.within(step); inside.Low == s.Low && inside.High == s.High {
			return inside
		}
	}
	return s.within(coarsest)
}

func (s slider) within(step float64) slider {
	return slider{tidy(step * math.Ceil(tidy(s.Low/step))), tidy(step * math.Floor(tidy(s.High/step))), step}
}

// landmarks returns the least and the greatest number that is known of an input.
func (b *loadedModel) landmarks(i int) (low, high float64) {
	const largest = 1e100 // as for the ends of a range
	input := b.Model.Inputs[i]
	numbers := []float64{input.Low, input.High}
	for _, term := range input.Terms {
		numbers = append(numbers, term.Corners...)
	}
	for _, source := range b.sources {
		for _, r := range source.rows {
			if x, err := strconv.ParseFloat(r.values[i], 64); err == nil {
				numbers = append(numbers, x)
			}
		}
	}
	numbers = slices.DeleteFunc(numbers, func(x float64) bool { return !value.IsFinite(x) || math.Abs(x) > largest })
	if len(numbers) == 0 {
		return 0, 0
	}
	return slices.Min(numbers), slices.Max(numbers)
}

func (s slider) middle() float64 { return tidy(math.Round((s.Low+s.High)/2/s.Step) * s.Step) }

func powerOfTen(atMost float64) float64 {
	const least = -300
	return math.Pow10(int(max(math.Floor(math.Log10(atMost)+1e-9), least)))
}

// tidy drops the digits that rounding has added.
func tidy(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64)
	return x + 0 // and a zero's sign
}
