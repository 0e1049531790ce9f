package conformance_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan/vectorise"
	"github.com/fzr-lang/fzr/stdlib"
)

// requireBatchAgrees compares EvalBatch with EvalFloats, bit for bit.
func requireBatchAgrees(t *testing.T, name string, model *fzr.Model, records [][]float64) {
	t.Helper()
	width := 0
	for _, output := range model.Outputs() {
		width += output.Cells
	}
	want, got := make([]float64, width*len(records)), make([]float64, width*len(records))
	var fault, lack error
	for i, record := range slices.Backward(records) {
		if err := model.EvalFloats(record, want[i*width:][:width]); errors.Is(err, fzr.ErrNoValue) {
			lack = err
		} else if err != nil {
			fault = fmt.Errorf("record %d: %w", i, err)
		}
	}
	if err := model.EvalBatch(slices.Concat(records...), got); fault != nil {
		require.EqualError(t, err, fault.Error(), name)
	} else {
		require.Equal(t, lack, err, name)
	}
	for i := range want {
		if math.Float64bits(want[i]) != math.Float64bits(got[i]) && !(math.IsNaN(want[i]) && math.IsNaN(got[i])) {
			require.Failf(t, "EvalBatch differs", "%s on %v: cell %d is %v, not %v", name, records[i/width], i%width, got[i], want[i])
		}
	}
}

// withAndWithoutAssembly is not for parallel tests, since it changes a global.
func withAndWithoutAssembly(t *testing.T, test func(*testing.T)) {
	if cpu.HasAVX512 {
		t.Run("wide assembly", test)
		cpu.HasAVX512 = false
		defer func() { cpu.HasAVX512 = true }()
	}
	if cpu.HasAVX2 {
		t.Run("assembly", test)
		cpu.HasAVX2 = false
		defer func() { cpu.HasAVX2 = true }()
	}
	t.Run("portable", test)
}

// spoil puts an extreme number into one cell in twenty.
func spoil(random *rand.Rand, records [][]float64) {
	extremes := []float64{math.NaN(), math.Inf(1), -1e308, 1e308, 1e9, -40, 0, 1, 0.5, 5e-324}
	for _, record := range records {
		for i := range record {
			if random.IntN(20) == 0 {
				record[i] = extremes[random.IntN(len(extremes))]
			}
		}
	}
}

func TestBatchAgreesOnRandomModels(t *testing.T) {
	var loaded []*fzr.Model
	var records [][][]float64
	var plans strings.Builder
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		random, c := randomCase(t, seed, 90)
		if seed%4 < 2 {
			spoil(random.Rand, c.Records)
		}
		model, err := fzr.Parse("random.fzr", []byte(random.source()))
		require.NoError(t, err)
		loaded, records = append(loaded, model), append(records, c.Records)
		if plan := vectorise.Plan(c.Model, vectorise.Target{}); plan != nil {
			fmt.Fprint(&plans, opNames(plan))
		}
	}
	for _, op := range []string{"MaxOfMins", "MaxOfProducts", "Bands", "Exposures", "Layered", "Pile", "Level", "Infer", "Gauss", "Decay"} {
		assert.Contains(t, plans.String(), "*vector."+op+" ")
	}
	withAndWithoutAssembly(t, func(t *testing.T) {
		for i, model := range loaded {
			requireBatchAgrees(t, fmt.Sprint("seed ", *firstSeed+uint64(i)), model, records[i])
		}
	})
}

func opNames(plan *vector.Plan) (names string) {
	for _, op := range plan.Ops {
		names += fmt.Sprintf("%T ", op)
	}
	return names
}

// evenRecords draws each input from a little more than its range, and often
// takes a round number, where terms have their corners.
func evenRecords(random *rand.Rand, model *fzr.Model, count int) [][]float64 {
	records, inputs := make([][]float64, count), model.Inputs()
	for i := range records {
		for _, input := range inputs {
			low, high := input.Low, input.High
			if input.Elements != nil {
				low, high = 0, 1
			} else if math.IsInf(high-low, 0) {
				low, high = -10, 10
			}
			for range input.Cells {
				x := low + (high-low)*(1.02*random.Float64()-0.01)
				if input.Elements != nil && input.Cells == 1 {
					x = float64(random.IntN(len(input.Elements)))
				} else if random.IntN(4) == 0 {
					x = low + (high-low)*float64(random.IntN(21))/20
				}
				records[i] = append(records[i], x)
			}
		}
	}
	return records
}

func TestBatchAgreesOnWrittenModels(t *testing.T) {
	patterns := []string{"testdata/*.fzr", "../../examples/*/*.fzr"}
	if data := os.Getenv("FZR_DATA"); data != "" {
		patterns = append(patterns, data+"/fuzzy/bench/*.fll", data+"/fuzzy/fuzzylite/fll/*.fll")
	}
	random := rand.New(rand.NewPCG(1, 2))
	loaded := map[string]*fzr.Model{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			// Some need training, facts or signals.
			if model, err := fzr.Load(path); err == nil && model.EvalBatch(nil, nil) == nil && model.Inputs() != nil {
				loaded[path] = model
			}
		}
	}
	require.Greater(t, len(loaded), 10)
	withAndWithoutAssembly(t, func(t *testing.T) {
		for _, path := range slices.Sorted(maps.Keys(loaded)) {
			records := evenRecords(random, loaded[path], 150)
			requireBatchAgrees(t, path, loaded[path], records)
			spoil(random, records)
			requireBatchAgrees(t, path, loaded[path], append(records, cornerRecords(random, loaded[path], 100)...))
		}
	})
}

var comparisons = []string{"!=", "<", "<=", "=", ">", ">="}

// builtinModels has a small model for each function, comparison, hedge and norm, and
// for the shapes whose parameters choose among several ways.
func builtinModels() (sources []string) {
	const inputs = "input x -2..2 { low, high }\ninput y -2..2 { a = gauss(0, 0.05), b = bell(0, 1, 4), c = points(-1, 0, 0, 0.2, 0, 0.9, 1, 0.9, 1, 0.5) }\n"
	add := func(format string, args ...any) { sources = append(sources, inputs+fmt.Sprintf(format, args...)) }
	for _, f := range stdlib.Functions {
		if !f.Special && f.Op.Row().Typed == nil {
			add("output z = %s(%s)", f.Name, strings.Join([]string{"x", "y", "1"}[:f.Op.Arity()], ", "))
		}
	}
	for _, comparison := range comparisons {
		add("output z = when(x %s y, clamp(x, -1, y), 2*x - y)", comparison)
	}
	for _, hedge := range stdlib.Hedges {
		add("output z = x is %s low", hedge.Name)
	}
	const rules = `output z 0..1 { low, mid, high, aggregate: %s }
		rules { and: %s, or: %[1]s
		  if x is low and y is a and y is b then z is low
		  if x is high and y is c then z is mid with 0.7
		  if x is high or y is b then z is mid
		}`
	for _, or := range stdlib.SNorms {
		add(rules, or.Name, "min")
	}
	for _, and := range stdlib.TNorms {
		add(rules, "max", and.Name)
		add(strings.ReplaceAll(rules, " or y", " and y"), "sum", and.Name)
	}
	for _, terms := range []string{"low, mid, high", "low = gauss(0, 0.2), mid = bell(0.5, 0.2, 1.3), high = s_shape(0.4, 0.9)"} {
		for _, way := range []string{"defuzzify: mean_of_max", "defuzzify: smallest_of_max", "defuzzify: largest_of_max", "aggregate: sum", "aggregate: max"} {
			add(`output z 0..1 { %s, %s }
				if x is low then z is low
				if x is high and y is b then z is mid
				if y is c or y is b then z is high`, terms, way)
		}
	}
	many, theirRules := "", "" // too many overlap for a table of each
	for i := range 8 {
		many += fmt.Sprintf("t%d = gauss(%[1]d, 0.6)\n", i)
		theirRules += fmt.Sprintf("if x is %s and y is %c then z is t%d\n", []string{"low", "high"}[i%2], 'a'+i%3, i)
	}
	add("output z 0..7 {\n%s}\n%s", many, theirRules)
	for _, shape := range []string{"ramp(1, 0)", "s_shape(0, 1)", "sigmoid(0.5, 8)", "concave(0.5, 1)"} {
		add("output z 0..1 { t = %s, defuzzify: weighted_average }\nif y is b then z is t\nif y is c then z = x * firing()", shape)
	}
	return sources
}

func TestBatchAgreesOnEachBuiltin(t *testing.T) {
	withAndWithoutAssembly(t, func(t *testing.T) {
		for _, source := range builtinModels() {
			model, err := fzr.Parse("builtin.fzr", []byte(source))
			require.NoError(t, err)
			requireBatchAgrees(t, source, model, evenRecords(rand.New(rand.NewPCG(1, 2)), model, 256))
		}
	})
}

func TestBatchOfAnyLength(t *testing.T) {
	t.Parallel()
	model, err := fzr.Parse("gap.fzr", []byte(`
		input x 0..10 { low = triangle(0, 2, 4), high = triangle(6, 8, 10) }
		output y 0..1 { low, high }
		if x is low then y is high
		if x is high then y is low`))
	require.NoError(t, err)
	for _, count := range []int{0, 1, 15, 16, 17, 64, 65, 513, 70_001} {
		records := slices.Repeat([][]float64{{1.5}}, count)
		requireBatchAgrees(t, "sound", model, records)
		for _, x := range []float64{5, 50} { // no value, and then a fault, which counts for more
			for i := count - 1; i > count/3; i -= 1 + count/7 {
				records[i-int(x)/50] = []float64{x}
			}
			requireBatchAgrees(t, fmt.Sprint(count, " records with ", x), model, records)
		}
	}
	assert.EqualError(t, model.EvalBatch(make([]float64, 4), make([]float64, 2)), "the model maps each 1 numbers to 1, not 4 to 2")
}

func TestBatchInPlace(t *testing.T) {
	t.Parallel()
	model, err := fzr.Parse("double.fzr", []byte("input x 0..1000\noutput twice = 2 * x\noutput next = x + 1"))
	require.NoError(t, err)
	for _, count := range []int{3, 200} {
		cells, want := make([]float64, 2*count), make([]float64, 2*count)
		for i := range count {
			cells[i], want[2*i], want[2*i+1] = float64(i), float64(2*i), float64(i+1)
		}
		require.NoError(t, model.EvalBatch(cells[:count], cells))
		assert.Equal(t, want, cells)
	}
}

func TestBatchesShareAModel(t *testing.T) {
	t.Parallel()
	model, err := fzr.Load("../../examples/loan/loan.fzr")
	require.NoError(t, err)
	for seed := range uint64(6) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			requireBatchAgrees(t, "loan", model, cornerRecords(rand.New(rand.NewPCG(seed, 1)), model, 2000))
		})
	}
}
