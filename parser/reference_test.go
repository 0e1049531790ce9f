package parser_test

import (
	"encoding/csv"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// A reference is a model of another tool, with that tool's answers.
type reference struct {
	name      string // its path below the data folder
	file      *lang.File
	model     *plan.Model
	records   [][]float64
	want      [][]float64
	tolerance float64 // as a share of each output's range
}

func dataFolder(t testing.TB) string {
	t.Helper()
	if os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_DATA is not set")
	}
	return filepath.Join(os.Getenv("FZR_DATA"), "fuzzy")
}

func references(t *testing.T) (list []reference) {
	t.Helper()
	folder := dataFolder(t)
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if _, isModel := parser.FormatOf(name); err != nil || !isModel {
			return err
		}
		path := filepath.Join(folder, name)
		for suffix, tolerance := range map[string]float64{".expected.csv": 1e-5, ".jfl.csv": 1e-3} {
			if table, err := os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + suffix); err == nil {
				r := reference{name: name, tolerance: tolerance}
				r.file, err = parser.Load(path, nil)
				require.NoError(t, err)
				r.model = compile(t, r.file)
				r.records, r.want = columns(t, string(table), r.model.Inputs), columns(t, string(table), r.model.Outputs)
				list = append(list, r)
			}
		}
		return nil
	}))
	require.NotEmpty(t, list)
	return list
}

func compile(t testing.TB, file *lang.File) *plan.Model {
	t.Helper()
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return model
}

// columns picks the variables' columns from a CSV table.
func columns(t *testing.T, table string, variables []*plan.Variable) [][]float64 {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	require.NoError(t, err)
	picked := make([][]float64, len(rows)-1)
	for _, v := range variables {
		column := slices.Index(rows[0], strings.ReplaceAll(v.Name, "-", ""))
		require.GreaterOrEqual(t, column, 0, "%s is not among %v", v.Name, rows[0])
		for i, row := range rows[1:] {
			cell, err := strconv.ParseFloat(row[column], 64)
			require.NoError(t, err)
			picked[i] = append(picked[i], cell)
		}
	}
	return picked
}

// differences counts, by output, the rows in which the results miss the reference.
func (r reference) differences(results []gentest.Result) map[string]int {
	counts := map[string]int{}
	for i, result := range results {
		for j, output := range r.model.Outputs {
			got, want, scale := result.Cells[j], r.want[i][j], output.High-output.Low
			if math.IsInf(scale, 0) {
				scale = max(1, math.Abs(want))
			}
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > r.tolerance*scale {
				counts[output.Name]++
			}
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return counts
}

// peerFaults counts the rows, by output, in which a reference is itself wrong. The
// next three tests account for each.
var peerFaults = map[string]map[string]int{
	"mamdani_Laundry": {"Detergent": 9},
	"takagi-sugeno_octave_sugeno_tip_calculator": {"AverageTip": 69, "GenerousTip": 97},
	"tsukamoto_tsukamoto":                        {"Concaves": 200, "ZSShapes": 99},
}

func TestReferences(t *testing.T) {
	list := references(t)
	var cases []gentest.Case
	for _, r := range list {
		cases = append(cases, gentest.Case{Model: r.model, Records: r.records})
	}
	for i, results := range gentest.Both(t, cases) {
		faults := peerFaults[list[i].model.Name]
		if list[i].name == "fuzzylite/fis/tsukamoto_tsukamoto.fis" { // another model of that name
			faults = map[string]int{"C": 99}
		}
		assert.Equal(t, faults, list[i].differences(results), list[i].name)
	}
}

func referencesNamed(t *testing.T, name string) []reference {
	t.Helper()
	list := slices.DeleteFunc(references(t), func(r reference) bool { return r.model.Name != name })
	require.NotEmpty(t, list)
	return list
}

func TestFuzzyliteCarriesHedgesOn(t *testing.T) {
	for _, r := range referencesNamed(t, "takagi-sugeno_octave_sugeno_tip_calculator") {
		for _, rule := range r.model.Rules {
			var carried []*lang.Name
			for _, conclusion := range rule.Syntax.Conclusions {
				is := conclusion.(*lang.Is)
				is.Hedges = append(is.Hedges, carried...)
				carried = is.Hedges
			}
		}
		assert.Empty(t, r.differences(gentest.Interpreted(gentest.Case{Model: compile(t, r.file), Records: r.records})), r.name)
	}
}

func TestFuzzyliteTakesOnlyTheFirstPlateau(t *testing.T) {
	for _, r := range referencesNamed(t, "mamdani_Laundry") {
		for i, result := range gentest.Interpreted(gentest.Case{Model: r.model, Records: r.records}) {
			if !(math.Abs(result.Cells[0]-r.want[i][0]) > 1e-3) {
				continue
			}
			// Both terms are cut at the degree w to which the load is normal.
			w := (6 - r.records[i][0]) / 2
			first, second := [2]float64{10 + 30*w, 50 - 10*w}, [2]float64{50 + 30*w, 80}
			middle := func(p [2]float64) float64 { return (p[0] + p[1]) / 2 }
			length := func(p [2]float64) float64 { return p[1] - p[0] }
			assert.InDelta(t, middle(first), r.want[i][0], 1e-3)
			assert.InDelta(t, (middle(first)*length(first)+middle(second)*length(second))/(length(first)+length(second)), result.Cells[0], 1e-9)
		}
	}
}

// fuzzylite 6 misses the inverses of these shapes, and its later releases take the true ones.
func TestMonotoneShapesAreInverted(t *testing.T) {
	for _, term := range []string{"Ramp 0 1", "SShape 0 1", "ZShape 0 1", "Concave 0.9 1", "Concave 0.6 0.4", "Sigmoid 0.5 -30"} {
		for _, height := range []string{"", " 0.8"} {
			model := load(t, "m.fll", "InputVariable: w\nterm: up Ramp 0 1\nOutputVariable: y\nrange: 0 1\ndefuzzifier: WeightedAverage\n"+
				"term: t "+term+height+"\nRuleBlock:\nrule: if w is up then y is t\n")
			shape := load(t, "m.fll", "InputVariable: x\nterm: t "+term+height+"\nOutputVariable: y\ndefuzzifier: WeightedSum\n"+
				"term: one Constant 1\nRuleBlock:\nrule: if x is t then y is one\n")
			for _, degree := range []float64{0.01, 0.3, 0.45, 0.6, 0.79} {
				place := gentest.Interpreted(gentest.Case{Model: model, Records: [][]float64{{degree}}})[0].Cells
				assert.InDelta(t, degree, gentest.Interpreted(gentest.Case{Model: shape, Records: [][]float64{place}})[0].Cells[0], 1e-9, term+height)
			}
		}
	}
}

func TestEdgeCases(t *testing.T) {
	none := math.NaN()
	edges := []struct {
		name string
		x, y float64
	}{
		{"weight", 5, 4.6765}, {"mom_two_plateaus", 5, 6}, {"bisector_gap", 5, 4.5},
		{"narrow_term", 5, 3.025}, {"sugeno_same_term", 5, 3}, {"norule", 5, none}, {"outofrange", 12, none}, {"naninput", none, none},
		// The complement at 0.5 is a band over 0..10, less a notch of area 0.75 around 1.5.
		{"notconsequent", 2.5, (5*5 - 0.75*1.5) / (5 - 0.75)},
	}
	var cases []gentest.Case
	for _, edge := range edges {
		file, err := parser.Load(filepath.Join(dataFolder(t), "edge", edge.name+".fis"), nil)
		require.NoError(t, err)
		cases = append(cases, gentest.Case{Model: compile(t, file), Records: [][]float64{{edge.x}}})
	}
	for i, results := range gentest.Both(t, cases) {
		assert.InDelta(t, edges[i].y, results[0].Cells[0], 5e-5, edges[i].name)
		assert.Equal(t, math.IsNaN(edges[i].x), results[0].Fault != "", edges[i].name)
	}
}

func TestModelsWithoutReference(t *testing.T) {
	for name, fault := range map[string]string{
		"cinthia": "", "junit1": "", "junit2": "", "junit4": "no rules", "membershipFunctionsDemo": "no rules", "scarledOLD": "no rules",
	} {
		file, err := parser.Load(filepath.Join(dataFolder(t), "jfuzzylogic", name+".fcl"), nil)
		if fault != "" {
			require.ErrorContains(t, err, fault)
			continue
		}
		require.NoError(t, err)
		model := compile(t, file)
		requireSame(t, model, convert(t, model, ".fzr"), randomRecords(model, 20, 0.1))
	}
}
