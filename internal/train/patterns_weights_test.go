package train_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

// A maker draws one object's facts, and gives its class.
type maker func(random *rand.Rand) (facts [][]any, class string)

func objectsFile(t *testing.T, draw maker, count int, seed uint64) string {
	t.Helper()
	random, out := rand.New(rand.NewPCG(seed, 7)), &strings.Builder{}
	for range count {
		facts, class := draw(random)
		require.NoError(t, json.NewEncoder(out).Encode(map[string]any{"facts": facts, "kind": class}))
	}
	path := filepath.Join(t.TempDir(), "objects.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(out.String()), 0o600))
	return path
}

func atomName(i int) string { return fmt.Sprint("a", i) }

// A chain's class is what its nitrogen is bound to. Each bond is written either way round.
func labelledChain(random *rand.Rand) (facts [][]any, class string) {
	class, at := []string{"oxygen", "sulphur", "carbon"}[random.IntN(3)], random.IntN(3)
	elements := []string{"carbon", "carbon", "carbon", "carbon", "carbon", "oxygen", "sulphur"}
	elements[at], elements[at+1] = "nitrogen", class
	for i, element := range elements {
		if facts = append(facts, []any{"atom", atomName(i), element}); i > 0 {
			flip := random.IntN(2)
			facts = append(facts, []any{"bond", atomName(i - flip), atomName(i - 1 + flip)})
		}
	}
	return facts, class
}

// The class is whether the one valve's pressure lies in a band.
func measuredPlant(random *rand.Rand) (facts [][]any, class string) {
	pressure := 10 * random.Float64()
	facts = [][]any{{"valve", "v"}, {"pump", "p"}, {"reads", "v", pressure}, {"reads", "p", 10 * random.Float64()}, {"age", 50 * random.Float64()}}
	return facts, map[bool]string{true: "fine", false: "faulty"}[3 <= pressure && pressure < 7]
}

// The class is which way a star's edges run. Its elements go by numbers.
func directedStar(random *rand.Rand) (facts [][]any, class string) {
	out := random.IntN(2)
	for leaf := 1; leaf <= 3; leaf++ {
		facts = append(facts, []any{"edge", leaf * (1 - out), leaf * out}, []any{"edge", leaf*out + (leaf+3)*(1-out), leaf*(1-out) + (leaf+3)*out})
	}
	return facts, []string{"sink", "source"}[out]
}

// The class is mostly whether the cube lies on the ball, or under it.
func stackedPair(random *rand.Rand) (facts [][]any, class string) {
	top := random.IntN(2)
	facts = [][]any{{"cube", "a0"}, {"ball", "a1"}, {"on", atomName(top), atomName(1 - top)}}
	return facts, []string{"falls", "stands"}[top^random.IntN(5)/4]
}

func TestADirectionThatHelpsInPartIsKept(t *testing.T) {
	t.Parallel()
	trained, err := fzr.InduceFile(t.Context(), objectsFile(t, stackedPair, 400, 1), "kind", fzr.Learning{})
	require.NoError(t, err)
	assert.NotContains(t, string(trained.Source), "symmetric")
}

func TestObjectsAloneGiveAModelThatAnswersNewOnes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		draw     maker
		examples int
		has      []string
	}{
		{labelledChain, 90, []string{"bond(x1, x2) symmetric", `"nitrogen")`, "match: weighted"}},
		{measuredPlant, 200, []string{"reads(x1, x2: number)", "valve(x1) strict", " < "}},
		{directedStar, 40, []string{"edge(x1, x2)\n"}},
	} {
		path := objectsFile(t, c.draw, c.examples, 1)
		trained, err := fzr.InduceFile(t.Context(), path, "kind", fzr.Learning{Jobs: 1})
		require.NoError(t, err)
		for _, text := range c.has {
			assert.Contains(t, string(trained.Source), text)
		}
		scores, err := trained.ScoreFile(t.Context(), objectsFile(t, c.draw, 200, 2))
		require.NoError(t, err)
		assert.GreaterOrEqual(t, scores["kind"]["accuracy"], 0.95, string(trained.Source))

		again, err := trained.TrainFile(t.Context(), path, fzr.Learning{Jobs: 3})
		require.NoError(t, err)
		assert.Equal(t, strings.Count(string(trained.Source), "\n"), strings.Count(string(again.Source), "\n"), "training again replaces the cells")
	}
}

func TestRandomLabelsGiveFewCells(t *testing.T) {
	t.Parallel()
	noise := func(random *rand.Rand) ([][]any, string) {
		facts, _ := measuredPlant(random)
		return facts, []string{"a", "b"}[random.IntN(2)]
	}
	const samples = 4 // one alone may lean by chance
	loss, unseen := 0.0, objectsFile(t, noise, 400, 0)
	for seed := range uint64(samples) {
		trained, err := fzr.InduceFile(t.Context(), objectsFile(t, noise, 200, seed+1), "kind", fzr.Learning{})
		require.NoError(t, err)
		scores, err := trained.ScoreFile(t.Context(), unseen)
		require.NoError(t, err)
		loss += scores["kind"]["log_loss"] / samples
	}
	assert.Less(t, loss, 0.75, "a coin has 0.69")
}

func TestAFewStoredExamplesHoldRanges(t *testing.T) {
	t.Parallel()
	var records []fzr.Record
	object := func(grams float64) []fzr.Fact {
		return []fzr.Fact{{Relation: "box", Args: []any{"b"}}, {Relation: "weighs", Args: []any{"b", grams}}}
	}
	for grams, class := range map[float64]string{1.1: "light", 1.4: "light", 8.2: "heavy", 9.3: "heavy"} {
		records = append(records, fzr.Record{"facts": object(grams), "kind": class})
	}
	trained, err := fzr.Induce(t.Context(), records, "kind", fzr.Learning{})
	require.NoError(t, err)
	assert.Contains(t, string(trained.Source), "match: fuzzy")
	scores, err := trained.Score(t.Context(), []fzr.Record{{"facts": object(2.5), "kind": "light"}, {"facts": object(7.7), "kind": "heavy"}})
	require.NoError(t, err)
	assert.InDelta(t, 1, scores["kind"]["accuracy"], 0, string(trained.Source))
}
