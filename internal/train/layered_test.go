package train_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

// layered has rules before a resonance block, a network after it, and rules after that.
// It is written from the outside in, so the order of training is not that of the source.
const layered = `
output cost { default: 0 }

if trend = up then cost = 0*load + 0
if trend = down then cost = 1*state.match

var trend over (up, down) = process(wave, state) { functions: 2, rules: 1, texture: off }
var state = resonance(load) { clusters: 2 }
var load

if x is any then load = 0*x + 1

input x 0..10
input signal wave
`

func layeredLessons(n int) (lessons []fzr.Record) {
	random := rand.New(rand.NewPCG(5, 0))
	for range n {
		x := 10 * random.Float64()
		lesson := fzr.Record{"x": x, "load": 3*x + 100, "wave": []float64{2, 1, random.Float64()}, "trend": "down", "cost": 1.0}
		if random.IntN(2) == 0 {
			lesson["wave"], lesson["trend"], lesson["cost"] = []float64{random.Float64(), 1, 2}, "up", 6*x+200
		}
		lessons = append(lessons, lesson)
	}
	return lessons
}

func without(records []fzr.Record, keys ...string) (rest []fzr.Record) {
	for _, r := range records {
		r = maps.Clone(r)
		for _, key := range keys {
			delete(r, key)
		}
		rest = append(rest, r)
	}
	return rest
}

func trainSource(t *testing.T, source string, lessons []fzr.Record) (*fzr.Trained, error) {
	t.Helper()
	model, err := fzr.Parse("layered.fzr", []byte(source))
	require.NoError(t, err)
	return model.Train(t.Context(), lessons, fzr.Learning{})
}

// paragraph returns the trained source from a declaration to its closing brace.
func paragraph(trained *fzr.Trained, start string) string {
	_, rest, _ := strings.Cut(string(trained.Source), start)
	text, _, _ := strings.Cut(rest, "\n}")
	return text
}

func TestPartsLearnOnWhatFeedsThem(t *testing.T) {
	t.Parallel()
	lessons := layeredLessons(100)
	trained, err := trainSource(t, layered, lessons)
	require.NoError(t, err)
	assert.Contains(t, string(trained.Source), "load = 3*x + 100")
	assert.Regexp(t, `scale: \[100\.\d+, .*, 129\.\d+\]`, paragraph(trained, "var state"), "the block saw the trained load")
	scores, err := trained.Score(t.Context(), layeredLessons(300)[100:])
	require.NoError(t, err)
	assert.InDelta(t, 1, scores["trend"]["accuracy"], 0)
	assert.InDelta(t, 0, scores["load"]["rmse"], 1e-6)
	assert.Greater(t, scores["cost"]["r2"], 0.99)

	t.Run("rules that feed a block do not follow a later target", func(t *testing.T) {
		again, err := trainSource(t, strings.Replace(layered, "0*x + 1", "2*x + 1", 1), without(lessons, "load"))
		require.NoError(t, err)
		assert.Contains(t, string(again.Source), "load = 2*x + 1")
		assert.Contains(t, again.Summary, "the rules for load stay as they are, for want of a target")
	})
	t.Run("a network learns anew on other clusters", func(t *testing.T) {
		again, err := trainSource(t, strings.Replace(string(trained.Source), "clusters: 2", "clusters: 4", 1), lessons)
		require.NoError(t, err)
		assert.Contains(t, paragraph(again, "var state"), "c4")
	})
	t.Run("a network without a target keeps its clusters", func(t *testing.T) {
		again, err := trainSource(t, string(trained.Source), without(lessons[:40], "trend", "load"))
		require.NoError(t, err)
		assert.Equal(t, paragraph(trained, "var trend"), paragraph(again, "var trend"))
		assert.Equal(t, paragraph(trained, "var state"), paragraph(again, "var state"))
		assert.Contains(t, again.Summary, "trend stays as it is, since records has no target for it")
	})
}

func TestUntrainedPartsAreNamed(t *testing.T) {
	t.Parallel()
	source, lessons := layered+"input relation e(a, b)\nvar kind = patterns(e)\n", without(layeredLessons(20), "trend")
	for _, lesson := range lessons {
		lesson["facts"] = []fzr.Fact{}
	}
	_, err := trainSource(t, source, lessons)
	require.ErrorContains(t, err, "records has no target for trend and kind")
	model, err := fzr.Parse("layered.fzr", []byte(source))
	require.NoError(t, err)
	_, err = model.Score(t.Context(), lessons)
	require.EqualError(t, err, "trend, state and kind are not trained yet; run fzr train")
}

func TestInterruptedTrainingKeepsTheFinishedParts(t *testing.T) {
	t.Parallel()
	model, err := fzr.Parse("layered.fzr", []byte(layered))
	require.NoError(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	trained, err := model.Train(ctx, layeredLessons(100), fzr.Learning{Progress: func(p fzr.Progress) {
		if p.Done > 0 {
			interrupt()
		}
	}})
	require.NoError(t, err)
	assert.NotContains(t, string(trained.Source), "0*x + 1")
	assert.Contains(t, trained.Summary, "trend and state are not trained yet; run fzr train")
}

func TestNetworkLearnsOnAnEarlierRecordOfALaterPart(t *testing.T) {
	t.Parallel()
	const source = "input x\ninput signal wave\noutput y -100..100 = process(wave, previous(later, 0)) { functions: 1, rules: 1, texture: off }\nvar later = 2 * x\n"
	random, last := rand.New(rand.NewPCG(6, 0)), 0.0
	var lessons []fzr.Record
	for range 60 {
		x := random.Float64()
		lessons, last = append(lessons, fzr.Record{"x": x, "wave": []float64{1, random.Float64()}, "y": last}), x
	}
	trained, err := trainSource(t, source, lessons)
	require.NoError(t, err)
	scores, err := trained.Score(t.Context(), lessons)
	require.NoError(t, err)
	assert.Greater(t, scores["y"]["r2"], 0.99)
}

func TestTermsThatClausesBorrowLearn(t *testing.T) {
	t.Parallel()
	const source = "input usage 0..100 optional { high = ramp(10, 90) }\ninput relation load(host, percent: number)\n" +
		"busy(H) :- load(H, P), P is usage.high\noutput alarm = busy(_)\n"
	var lessons []fzr.Record
	for percent := range 100 {
		lessons = append(lessons, fzr.Record{"facts": []fzr.Fact{fzr.NewFact("load", "a", percent)}, "alarm": min(1, max(0, float64(percent-40)/20))})
	}
	trained, err := trainSource(t, source, lessons)
	require.NoError(t, err)
	assert.Contains(t, string(trained.Source), "ramp(40, 60)")
}

func TestScoringLearnsNothingOnline(t *testing.T) {
	t.Parallel()
	const source = "input x, y\nvar state = resonance(x, y) { learn: online, vigilance: 0.999 }\noutput new = state.created\noutput last = previous(x, 0)\n"
	var lessons, strangers []fzr.Record
	for i := range 20 {
		lessons, strangers = append(lessons, fzr.Record{"x": i % 2, "y": i % 2}), append(strangers, fzr.Record{"x": 0, "y": 1, "new": 1})
	}
	trained, err := trainSource(t, source, lessons)
	require.NoError(t, err)
	scores, err := trained.Score(t.Context(), strangers)
	require.NoError(t, err)
	assert.Zero(t, scores["new"]["rmse"])
}
