package parser_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

var foreign = []string{".fll", ".fis", ".fcl"}

func load(t testing.TB, name, text string) *plan.Model {
	t.Helper()
	file, err := parser.Read(name, strings.NewReader(text), nil)
	require.NoError(t, err, text)
	return compile(t, file)
}

// write returns a model's text in a format, or else the refusal, which must have a place.
func write(t testing.TB, model *plan.Model, extension string) (string, error) {
	t.Helper()
	target, _ := parser.FormatOf(extension)
	text, _, err := target.Write(model)
	if err != nil {
		var faults lang.Diagnostics
		require.ErrorAs(t, err, &faults)
		require.Positive(t, faults[0].Pos.Line(), err)
	}
	return string(text), err
}

// convert returns nil where the format refuses the model.
func convert(t testing.TB, model *plan.Model, extension string) *plan.Model {
	t.Helper()
	text, err := write(t, model, extension)
	if err != nil {
		return nil
	}
	return load(t, "converted"+extension, text)
}

// randomRecords reach past each range by a share of its width, and often hit its
// ends and the round numbers where terms have their corners.
func randomRecords(model *plan.Model, count int, beyond float64) (records [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		var record []float64
		for _, input := range model.Inputs {
			low, high := max(input.Low, -1e6), min(input.High, 1e6)
			share := -beyond + (1+2*beyond)*random.Float64()
			if random.IntN(3) == 0 {
				share = float64(random.IntN(11)) / 10
			}
			record = append(record, low+(high-low)*share)
		}
		records = append(records, record)
	}
	return records
}

// requireSame runs two models through the same series of records.
func requireSame(t testing.TB, a, b *plan.Model, records [][]float64) {
	t.Helper()
	require.Len(t, b.Outputs, len(a.Outputs))
	got := gentest.Interpreted(gentest.Case{Model: b, Records: records, Series: true})
	for i, want := range gentest.Interpreted(gentest.Case{Model: a, Records: records, Series: true}) {
		if (want.Fault == "") != (got[i].Fault == "") || !gentest.Near(a, want.Cells, got[i].Cells, 1e-7) {
			require.Fail(t, "outputs differ", "on %v: %v, then %v\n%s\n%s", records[i], want, got[i], a.File.Source.Text, b.File.Source.Text)
		}
	}
}

func TestConversionChangesNoOutput(t *testing.T) {
	converted := map[string]int{}
	for _, r := range references(t) {
		records := append(randomRecords(r.model, 30, 0.3), r.records[:min(len(r.records), 30)]...)
		native := convert(t, r.model, ".fzr")
		require.NotNil(t, native, r.name)
		requireSame(t, r.model, native, records)
		assert.Equal(t, native.File.Source.Text, string(lang.Format(native.File)), "the layout is canonical")
		for _, extension := range foreign {
			if other := convert(t, native, extension); other != nil {
				requireSame(t, r.model, other, records)
				converted[extension]++
			}
		}
	}
	assert.Equal(t, map[string]int{".fll": 78, ".fcl": 90, ".fis": 30}, converted, "the rest are refused")
}
