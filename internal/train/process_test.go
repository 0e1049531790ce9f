package train_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

func compileNetwork(t *testing.T, source string) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("network.fzr", source))
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return model
}

// A lesson makes up a record, and what the output y should be.
type lesson func(random *rand.Rand, row int) (cells []float64, signals map[string][]float64, want []float64)

func (l lesson) records(model *plan.Model, n int, seed uint64) (c gentest.Case, wants []float64) {
	c, random := gentest.Case{Model: model, Series: true}, rand.New(rand.NewPCG(seed, 0))
	for row := range n {
		cells, signals, want := l(random, row)
		byInput := map[*plan.Variable][]float64{}
		for name, samples := range signals {
			byInput[model.Named[name]] = samples
		}
		cells = append(cells, slices.Repeat([]float64{math.NaN()}, model.InputCells()-len(cells))...)
		c.Records, c.Signals, wants = append(c.Records, cells), append(c.Signals, byInput), append(wants, want...)
	}
	return c, wants
}

// learn returns the trained model as it is read back from its source.
func (l lesson) learn(t *testing.T, source string, n int) *plan.Model {
	t.Helper()
	model := compileNetwork(t, source)
	c, wants := l.records(model, n, 1)
	data, machine, y := dataset.New("made up", model), runtime.NewProgram(model).NewMachine(), model.Named["y"]
	for row, cells := range c.Records {
		machine.SetRecord(plan.Record{Cells: cells, Signals: c.Signals[row]})
		data.Add(machine.InputRecord(), "", row)
	}
	data.Targets = []*dataset.Target{{Name: "y", Kind: y.Kind, Classes: y.Elements, Width: y.Cells(), Cells: wants}}
	result, err := train.Train(t.Context(), model, data, train.Options{})
	require.NoError(t, err)
	return compileNetwork(t, string(lang.Format(result.Model.File)))
}

// ramp rises by so much, at random times that come in no order.
func ramp(random *rand.Rand, rise float64) map[string][]float64 {
	times := []float64{1, 0}
	for range 5 + random.IntN(20) {
		times = append(times, math.Pow(random.Float64(), 3))
	}
	samples := make([]float64, len(times))
	for i, time := range times {
		samples[i] = rise * time
	}
	samples[4] = math.NaN()
	return map[string][]float64{"x": samples, "t": times}
}

// Each kind of network learns its lesson, and both back ends agree on new records.
func TestProcessNetworks(t *testing.T) {
	// The sum makes the generated code more than one function.
	long := "output z = 0" + strings.Repeat(" + sin(gain)", 150) + "\noutput w = z" + strings.Repeat(" + cos(z)", 180) + "\n"
	lessons := []struct {
		source string
		within float64
		lesson lesson
	}{
		{"input gain\ninput signal x\noutput y -9..9 = process(x, gain) { basis: legendre }\n" + long, 1e-3,
			func(random *rand.Rand, _ int) ([]float64, map[string][]float64, []float64) {
				gain, rise := random.Float64(), random.Float64()
				return []float64{gain}, ramp(random, rise), []float64{rise - 2*gain}
			}},
		{"input mode over (plain, flipped)\ninput size 0..1 fuzzy { small, big }\ninput signal x\n" +
			"output y over (down, up) = process(x, mode, size, size is big) { basis: walsh }\n" +
			"output push 0..1\nif y is up then push = 1\nif y is down or y.novelty > 9 then push = 0\n", 0,
			func(random *rand.Rand, row int) ([]float64, map[string][]float64, []float64) {
				mode, up, size := row%2, row/2%2, random.Float64()/2
				rise := (1 + random.Float64()/4) * float64(2*up-1)
				return []float64{float64(mode), size, size, size + 0.1, size + 0.2}, ramp(random, rise), []float64{float64(up ^ mode)}
			}},
		{"input signal x\noutput signal y = process(x) { points: 3, basis: trigonometric }\n", 1e-3,
			func(random *rand.Rand, _ int) ([]float64, map[string][]float64, []float64) {
				rise := random.Float64()
				return nil, ramp(random, rise), []float64{rise, 5, -rise}
			}},
		{"input signal x\noutput y over (falling, rising) = process(x)\n", 0, // sawteeth, which need shapes
			func(random *rand.Rand, row int) ([]float64, map[string][]float64, []float64) {
				x, phase, height := make([]float64, 101), random.IntN(9), 1+random.Float64()
				for i := range x {
					x[i] = height * float64((2*(row%2)-1)*((i+phase)%9-4))
				}
				return nil, map[string][]float64{"x": x}, []float64{float64(row % 2)}
			}},
		{"input x\noutput y -2..2 = process(x) { window: 6 }\n", 1e-3,
			func(_ *rand.Rand, row int) ([]float64, map[string][]float64, []float64) {
				return []float64{math.Sin(float64(row))}, nil, []float64{math.Sin(float64(row + 3))}
			}},
	}
	var cases []gentest.Case
	var wants [][]float64
	for _, l := range lessons {
		c, want := l.lesson.records(l.lesson.learn(t, l.source, 80), 30, 2)
		if x := c.Model.Named["x"]; x.Kind == plan.Signal {
			for _, signal := range [][]float64{nil, {0}, {0, 0, 0}, {math.NaN()}, {1e300, -1e300}, {math.Inf(1)}} {
				c.Records, c.Signals = append(c.Records, c.Records[0]), append(c.Signals, map[*plan.Variable][]float64{x: signal})
			}
		}
		cases, wants = append(cases, c), append(wants, want)
	}
	require.Positive(t, cases[3].Model.ProcessOf(cases[3].Model.Named["y"]).Network.Stretches)
	for i, results := range gentest.Both(t, cases) {
		step := cases[i].Model.ProcessOf(cases[i].Model.Named["y"])
		width := step.Variable.Cells()
		for row, result := range results {
			switch got := result.Cells[:width]; {
			case row < step.Window-1:
				assert.True(t, math.IsNaN(got[0]) && result.Fault == "", "a window that is not full has no value")
			case row < 30:
				assert.InDeltaSlice(t, wants[i][row*width:][:width], got, lessons[i].within, "lesson %d, record %d", i, row)
			default:
				assert.Equal(t, result.Fault != "", math.IsNaN(got[0]), "lesson %d, record %d", i, row)
			}
		}
	}

	model, err := fzr.Parse("curve.fzr", lang.Format(cases[2].Model.File))
	require.NoError(t, err)
	out, err := model.Eval(fzr.Record{"x": []float64{0, 0.1, 0.5}, "t": []float64{0, 1, 5}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.5, 5, -0.5}, out["y"], 1e-3)
	_, err = model.Eval(fzr.Record{"x": 1})
	require.EqualError(t, err, "x takes a list of samples")
}
