package picture

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

func TestWeights(t *testing.T) {
	t.Parallel()
	m := example(t, "abdullah")
	c := drawn(t, m, "weights", "state", Options{})
	assert.Subset(t, textsOf(c), []string{"4 neurons and 9 weights", "A B C", "0.0625"})
	pair := tipped(c, "B C: -0.125")[0]
	assert.Equal(t, pair.Fill, tipped(c, "C B: -0.125")[0].Fill)
	assert.NotEqual(t, pair.Fill, tipped(c, "A B: 0.125")[0].Fill, "the sign has a colour")
	dot, err := DOT(m, Picture{"weights", "state"}, Options{})
	require.NoError(t, err)
	assert.Contains(t, dot, `n1 -- n2 [label="-0.125", style=dashed]`)

	source := "output state = hopfield {\n choose on(X) :- node(X)\n :- on(X), on(Y), next(X, Y)\n}\n"
	for i := range 2000 {
		source += fmt.Sprintf("node(n%d)\nnext(n%[1]d, n%d)\n", i, (i+1)%2000)
	}
	c = drawn(t, compiled(t, source), "weights", "state", Options{})
	assert.Contains(t, prose(c), "2,000 neurons and 4,000 weights")
	assert.Contains(t, prose(c), "between two runs of 40 neurons")
}

const paths = `input relation edge(from, to), colour(of, hue)
	output shape = patterns {
	  match: fuzzy
	  rank: coverage
	  _step(A, B) :- edge(A, B), colour(A, red)
	  loop :- _step(A, B), edge(B, C), edge(C, A)
	}
	test "t" {
	  given edge(p, q), edge(q, r), edge(s, t), colour(p, red), colour(s, blue)
	  expect shape = loop
	}`

func TestMatch(t *testing.T) {
	t.Parallel()
	m := compiled(t, paths)
	c := drawn(t, m, "match", "shape", withRecord)
	assert.Contains(t, prose(c), "shape = loop with 0.75: 3 of 4 literals")
	assert.Subset(t, textsOf(c), []string{"A = p: colour red", "C = r", "s: colour blue", "Missing: edge(r, p)."})
	for tip, hue := range map[string]colour{"edge: p, q": light.hue(0), "edge: r, p": light.hue(1), "edge: s, t": light.faint} {
		assert.Equal(t, hue, tipped(c, tip)[0].Stroke, tip)
	}
	assert.Contains(t, rowsOf(t, m, "match", "shape", withRecord), []any{"loop", 0.75, "edge(r, p)", "missing"})

	chain := strings.Join(mapped(upTo(500), func(i int) string { return fmt.Sprintf("edge(e%d, e%d)", i, i+1) }), ", ")
	c = drawn(t, compiled(t, strings.Replace(paths, "given ", "given "+chain+", edge(r, e400), ", 1)), "match", "shape", withRecord)
	assert.Regexp(t, `Left out: 4\d\d elements further from the match`, prose(c))
	assert.NotEmpty(t, tipped(c, "e400"))
	assert.Empty(t, tipped(c, "e0"))
}

func TestLevels(t *testing.T) {
	t.Parallel()
	c := drawn(t, compiled(t, paths), "levels", "shape", withRecord)
	at := func(words string) point { return c.Texts[slices.Index(textsOf(c), words)].At }
	assert.Less(t, at("_step").Y, at("loop").Y)
	assert.Subset(t, textsOf(c), []string{"2 literals", "4 literals", "level 2"})
	assert.Len(t, filtered(c.Shapes, func(s canvas.Shape) bool { return s.Stroke == light.ink }), 3, "both boxes and their line are the match")
}

func TestClusters(t *testing.T) {
	t.Parallel()
	m := example(t, "pump")
	c := drawn(t, m, "clusters", "state", Options{Record: true, X: "flow", Y: "current"})
	at := numbersOf(t, c, tipped(c, "the record")[0].Centre)[0]
	assert.InDeltaSlice(t, []float64{m.Cells(m.Model.Named["flow"])[0], m.Cells(m.Model.Named["current"])[0]}, []float64{at.X, at.Y}, 1e-9)
	for _, row := range rowsOf(t, m, "clusters", "state", Options{}) {
		at := numbersOf(t, c, tipped(c, fmt.Sprintf("%s: %v readings", row[0], row[1]))[0].Centre)[0]
		assert.InDeltaSlice(t, []any{row[2], row[4]}, []float64{at.X, at.Y}, 1e-6)
	}
	drawn(t, m, "clusters", "state", Options{Record: true, X: "flow"})
}

func TestTreeOfManyCategories(t *testing.T) {
	t.Parallel()
	m := compiled(t, "input a, b, c, d, e\n output state = resonance(a, b, c, d, e) { mode: tree, levels: 6, coding: complement }")
	_, err := Draw(m, Picture{"tree", "state"}, Options{})
	require.ErrorContains(t, err, plan.Untrained)

	step := m.Model.ResonanceSteps()[0]
	readings := mapped(upTo(5*4000), func(i int) float64 { return float64(i * i % 1009) })
	learned, err := resonance.Train(t.Context(), step.Memory.Settings, readings, 1)
	require.NoError(t, err)
	step.Memory = resonance.New(step.Memory.Settings, learned)
	m = runtime.NewProgram(m.Model).NewMachine()
	copy(m.Inputs(), readings)
	require.NoError(t, m.Run(nil))
	m.Observe()

	c, categories := drawn(t, m, "tree", "state", withRecord), len(step.Memory.Categories())
	assert.Contains(t, prose(c), whole(categories)+" categories from 4,000 readings")
	assert.Len(t, filtered(c.Shapes, func(s canvas.Shape) bool { return s.Stroke == light.ink }), 6, "the record's path")
	assert.Len(t, rowsOf(t, m, "tree", "state", Options{}), len(learned.Nodes))
	assert.Contains(t, prose(drawn(t, m, "clusters", "state", withRecord)), "Left out: the "+whole(categories-300)+" smallest")
	assertHasEveryForm(t, m, Picture{"tree", "state"}, withRecord)
}

func TestCentres(t *testing.T) {
	t.Parallel()
	m := example(t, "bearing")
	step := m.Model.ProcessOf(m.Model.Named["condition"])
	signal := mapped(upTo(step.Network.Samples), func(i int) float64 { return float64(i%8) / 10 })
	m.SetSignal(m.Model.Named["vibration"], signal)
	m.Inputs()[m.Model.Named["load"].Given], m.Inputs()[step.Clock.Given] = 60, math.NaN()
	explanation, err := m.Explain(nil)
	require.NoError(t, err)

	c := drawn(t, m, "centres", "condition", withRecord)
	for _, p := range numbersOf(t, c, tipped(c, "vibration")[0].Paths[0]...) {
		assert.InDelta(t, signal[int(p.X*float64(len(signal)))], p.Y, 1e-9)
	}
	centre := rowsOf(t, m, "centres", "condition", Options{})[0][4]
	assert.InDelta(t, centre, numbersOf(t, c, tipped(c, "rule 1")[0].Paths[0][0])[0].Y, 1e-9)
	for _, finding := range explanation {
		if finding.Variable == "condition" {
			assert.Contains(t, prose(c), "): "+degree(finding.Reasons[0].Degree))
		}
	}
}

func TestWeightsAreThoseThatTheRecordRelaxed(t *testing.T) {
	t.Parallel()
	m := compiled(t, `input x 0..1
		var kind = resonance(x) { learn: online, warmup: 4, coding: complement }
		output pick = hopfield {
		  choose on
		  :- on cost 1 + novelty
		}
		output novelty = kind.novelty { default: 0 }`)
	for _, x := range []float64{0.1, 0.12, 0.11, 0.13, 0.1, 0.12} {
		m.Inputs()[0] = x
		require.NoError(t, m.Run(m.NewState()))
	}
	m.Inputs()[0] = 0.9
	before, err := m.Ground(m.Model.HopfieldSteps()[0], m.NewState())
	require.NoError(t, err)
	require.NoError(t, m.Run(m.NewState()))
	m.Observe()
	want := -(1 + m.Cells(m.Model.Named["novelty"])[0]) / 2
	assert.InDelta(t, want, before.Weights(hopfield.Abdullah, 1).Synapses[0].Weight, 1e-6)
	assert.InDelta(t, want, rowsOf(t, m, "weights", "pick", withRecord)[0][2], 1e-6)
}
