package train_test

import (
	"encoding/json"
	"fmt"
	"go/build"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

func compileResonance(t *testing.T, source string, side map[string][]byte) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("model.fzr", source))
	require.NoError(t, err)
	file.Side = side
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return model
}

func dataOf(model *plan.Model, records [][]float64) *dataset.Data {
	data := dataset.New("data", model)
	for i, record := range records {
		data.Cells, data.Lines = append(data.Cells, record...), append(data.Lines, i+2)
	}
	return data
}

// trainedOn trains a model, and compiles the text that is written.
func trainedOn(t *testing.T, model *plan.Model, records [][]float64) *plan.Model {
	t.Helper()
	result, err := train.Train(t.Context(), model, dataOf(model, records), train.Options{Path: "model.fzr", Jobs: 2})
	require.NoError(t, err)
	return compileResonance(t, string(lang.Format(result.Model.File)), result.Side)
}

func randomReadings(seed uint64, rows int) (records [][]float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range rows {
		records = append(records, []float64{random.Float64(), 3 * random.Float64(), random.ExpFloat64()})
	}
	return records
}

func resonanceModel(settings string) string {
	return "input x, y\ninput z optional\noutput state = resonance(x, 2 * y, z) { " + settings + " }\n" +
		"output match = state.match\noutput novelty = state.novelty\n"
}

func TestResonanceBackEndsAgree(t *testing.T) {
	records := append(randomReadings(2, 300), []float64{0, 0, 0}, []float64{-1, 2, 3}, []float64{1, 1, math.NaN()}, []float64{1e300, 1, 1})
	var cases []gentest.Case
	for _, settings := range []string{
		"", "clusters: 4", "vigilance: 0.9998, usual: 0", "coding: raw, noise: 0.2", "mode: flat, recognition: greedy",
		"mode: tree, coding: complement", "learn: online, rate: 0.1", "mode: tree, learn: online, max_categories: 400",
	} {
		model := trainedOn(t, compileResonance(t, resonanceModel(settings), nil), randomReadings(1, 1500))
		cases = append(cases, gentest.Case{Model: model, Records: records, Series: true})
	}
	long := resonanceModel("learn: online, warmup: 50") + "output change = x - previous(x, 0)\noutput new = state.created\n"
	for i := range 150 { // so that it is generated in parts
		long += fmt.Sprintf("output o%d = sin(x + %[1]d)\n", i)
	}
	cases = append(cases,
		gentest.Case{Model: compileResonance(t, long, nil), Records: records, Series: true},
		gentest.Case{Model: cases[6].Model, Records: records})
	results := gentest.Both(t, cases)
	for i, rows := range results[:9] {
		assert.Greater(t, rows[299].Cells[1], 0.8, "the match of case %d", i)
		assert.True(t, math.IsNaN(rows[302].Cells[0]), "case %d without z", i)
	}
	untrained := gentest.Case{Model: compileResonance(t, resonanceModel(""), nil), Records: records[:1]}
	assert.Contains(t, gentest.Interpreted(untrained)[0].Fault, "is not trained")
	assert.NotEqual(t, results[6][299], results[9][299], "Step learns, and Eval does not")
}

func TestResonanceLearnsOnWhatEarlierBlocksLearned(t *testing.T) {
	source := "input x, y, z\noutput late = resonance(early.novelty, x - previous(last, 0))\nvar early = resonance(x, y)\nvar last = x\n"
	model := trainedOn(t, compileResonance(t, source, nil), randomReadings(3, 200))
	scales := model.ResonanceSteps()[1].Memory.Learned.Scales
	assert.Greater(t, scales[0].Max, 0.9)
	assert.Less(t, scales[1].Min, -0.5)
}

const resumingProgram = `package main

import (
	"fmt"
	"testing"

	"generated/m0"
)

func main() {
	var steady, stopped m0.State
	must(stopped.Load("interpreted.state"))
	for i := 0; i < 100; i++ {
		in := m0.Input{X: float64(i % 7), Y: float64(i % 5), Z: m0.Some(1.0)}
		want, _ := steady.Step(in)
		if i >= 50 {
			must(stopped.Save("generated.state"))
			stopped = m0.State{}
			must(stopped.Load("generated.state"))
			if got, _ := stopped.Step(in); got != want {
				panic(fmt.Sprint(i, got, want))
			}
		}
	}
	fmt.Print(testing.AllocsPerRun(10, func() { m0.Eval(m0.Input{}) }))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
`

func TestGeneratedResonanceResumesAndIsPortable(t *testing.T) {
	source := resonanceModel("learn: online") + "output change = x - previous(x, 0)\n"
	model := trainedOn(t, compileResonance(t, source, nil), randomReadings(4, 100))
	dir := gentest.Module(t, model)

	program := runtime.NewProgram(model)
	machine, states := program.NewMachine(), program.NewStates()
	state, err := states.Of("")
	require.NoError(t, err)
	for i := range 50 {
		copy(machine.Inputs(), []float64{float64(i % 7), float64(i % 5), 1})
		require.NoError(t, machine.Run(state))
	}
	saved := machine.Save(states)
	gentest.Write(t, filepath.Join(dir, "interpreted.state"), saved)
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(resumingProgram))
	assert.Equal(t, "0", string(gentest.Go(t, dir, nil, "run", ".")), "allocations in Eval")

	gentest.Go(t, dir, nil, "vet", "./m0")
	gentest.Go(t, dir, nil, "build", "-tags", "purego", "./m0")
	// Building for other targets would compile the standard library for each.
	filesFor := func(system, architecture string, tags ...string) []string {
		target := build.Context{GOOS: system, GOARCH: architecture, Compiler: "gc", BuildTags: tags}
		pkg, err := target.ImportDir(filepath.Join(dir, "m0"), 0)
		require.NoError(t, err)
		return append(pkg.GoFiles, pkg.SFiles...)
	}
	portable := filesFor("linux", "amd64", "purego")
	assert.Equal(t, portable, filesFor("linux", "arm64"))
	assert.Subset(t, filesFor("js", "wasm"), []string{"fzr_kernel_other.go", "fzr_kernel_nolock.go"})
	assert.Contains(t, filesFor("windows", "amd64"), "fzr_kernel_amd64.s")
}

// labelledTable reads a public table, whose last column is its label.
func labelledTable(t *testing.T, name string) (columns string, records [][]float64, labels []float64) {
	t.Helper()
	if os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_DATA is not set")
	}
	text, err := os.ReadFile(filepath.Join(os.Getenv("FZR_DATA"), "tables", name+".csv"))
	require.NoError(t, err)
	lines := strings.Fields(string(text))
	for _, line := range lines[1:] {
		var row []float64
		require.NoError(t, json.Unmarshal([]byte("["+line+"]"), &row))
		records, labels = append(records, row[:len(row)-1]), append(labels, row[len(row)-1])
	}
	return strings.TrimSuffix(lines[0], ",label"), records, labels
}

func TestResonanceOnPublicTables(t *testing.T) {
	const (
		anomalies = "input %s\nvar state = resonance(%[1]s)\noutput label = state.novelty\n"
		clusters  = "input %s\noutput label = resonance(%[1]s) { clusters: 3 }\n"
	)
	for _, c := range []struct {
		table, source string
		least         float64 // AUC, or the adjusted Rand index
	}{{"shuttle", anomalies, 0.997}, {"thyroid", anomalies, 0.977}, {"iris", clusters, 0.70}, {"wine", clusters, 0.80}} {
		columns, records, labels := labelledTable(t, c.table)
		model := trainedOn(t, compileResonance(t, fmt.Sprintf(c.source, columns), nil), records)
		data := dataOf(model, records)
		data.Targets = []*dataset.Target{{Name: "label", Kind: model.Named["label"].Kind, Classes: []string{"0", "1", "2"}, Width: 1, Cells: labels}}
		scores, faults, err := train.Evaluate(t.Context(), model, data, 2)
		require.NoError(t, err)
		require.Empty(t, faults)
		measures := scores[0].Measures()
		last := measures[len(measures)-1]
		assert.Contains(t, []string{"auc", "adjusted_rand_index"}, last.Name)
		assert.GreaterOrEqual(t, last.Value, c.least, c.table)
	}
}
