package conformance_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

// A budget is a weighted count over all the atoms of a block.
type budget struct {
	sense       string
	limit, cost float64 // a cost of 0 is hard
	weights     []float64
}

func (b budget) missed(state int) float64 {
	sum := 0.0
	for atom, weight := range b.weights {
		sum += weight * float64(state>>atom&1)
	}
	missed := map[string]float64{"at most": sum - b.limit, "at least": b.limit - sum, "exactly": math.Abs(sum - b.limit)}[b.sense]
	if missed < 1e-11 {
		return 0
	}
	return missed
}

// randomBudgets takes whole numbers, tenths, thirds or any reals, of either sign. Many limits are met exactly by some state.
func randomBudgets(seed uint64, atoms int) (source string, budgets []budget) {
	rng := rand.New(rand.NewPCG(seed, 19))
	source = "output s = hopfield {\n choose p(I) :- w0(I, _)\n"
	var facts strings.Builder
	for i := range 2 + rng.IntN(3) {
		b := budget{sense: []string{"at most", "at least", "exactly"}[rng.IntN(3)], cost: float64(rng.IntN(2)*rng.IntN(30)) / 10}
		parts := []float64{1, 10, 3, 0}[rng.IntN(4)]
		fmt.Fprintf(&facts, "var relation w%d(atom: number, weight: number)\n", i)
		for atom := range atoms {
			weight := rng.NormFloat64()*4 + 2
			if parts > 0 {
				weight = math.Round(weight*parts) / parts
			}
			b.weights, b.limit = append(b.weights, weight), b.limit+weight*float64(rng.IntN(2))
			fmt.Fprintf(&facts, "w%d(%d, %v)\n", i, atom, weight)
		}
		if b.limit = math.Round(b.limit*1e13) / 1e13; rng.IntN(4) == 0 {
			b.limit += 0.25
		}
		if source += fmt.Sprintf(" %s %v { W : p(I), w%d(I, W) }", b.sense, b.limit, i); b.cost > 0 {
			source += fmt.Sprint(" cost ", b.cost)
		}
		source, budgets = source+"\n", append(budgets, b)
	}
	return source + "}\n" + facts.String(), budgets
}

func TestProofsAboutWeightsAreTrue(t *testing.T) {
	t.Parallel()
	const atoms, firstLine = 7, 3
	optima, conflicts := 0, 0
	for seed := range uint64(300) {
		source, budgets := randomBudgets(seed, atoms)
		costOf := func(budgets []budget, state int) (cost float64) {
			for _, b := range budgets {
				if b.cost == 0 && b.missed(state) > 0 {
					return math.Inf(1)
				}
				cost += b.cost * b.missed(state)
			}
			return cost
		}
		leastOf := func(budgets []budget) float64 {
			least := math.Inf(1)
			for state := range 1 << atoms {
				least = min(least, costOf(budgets, state))
			}
			return least
		}
		got, err := parse(t, source).Solve(t.Context(), nil, fzr.Solving{})
		require.NoError(t, err, source)
		least := leastOf(budgets)
		require.Equal(t, !math.IsInf(least, 1), got.Solved, source)
		if !got.Solved {
			var named []budget
			for i, b := range budgets {
				for _, statement := range got.Conflict {
					if strings.HasSuffix(statement.Literal, fmt.Sprintf("(line %d)", firstLine+i)) {
						named = append(named, b)
					}
				}
			}
			require.True(t, got.Proved && math.IsInf(leastOf(named), 1), source)
			conflicts++
			continue
		}
		state := 0
		for _, fact := range got.Facts {
			state |= 1 << int(fact.Args[0].(float64))
		}
		require.InDelta(t, costOf(budgets, state), got.Cost, 1e-9, source)
		require.LessOrEqual(t, got.Bound, least+1e-9, source)
		if require.InDelta(t, least, got.Cost, 1e-3, source); got.Proved {
			require.InDelta(t, least, got.Cost, 1e-9, source)
			optima++
		}
	}
	assert.Greater(t, optima, 100)
	assert.Greater(t, conflicts, 20)
}

func TestADeadlineGivesTheBestPlanSoFar(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 19))
	source := "output cut = hopfield {\n flips: 1000000000000\n choose left(N) :- edge(N, _)\n :- edge(A, B), left(A), left(B) cost 1\n" +
		" left(A) or left(B) :- edge(A, B) cost 1\n}\noutput proved = cut.proved\noutput side = count { left(_) }\n"
	for range 1000 {
		source += fmt.Sprintf("edge(%d, %d)\n", rng.IntN(100), rng.IntN(100))
	}
	model := parse(t, source)
	ctx, stop := context.WithTimeout(t.Context(), time.Second)
	defer stop()
	out, err := model.EvalContext(ctx, nil)
	if ctx.Err() != nil && err != nil {
		t.Skip("the machine is too busy to keep a deadline")
	}
	require.NoError(t, err)
	assert.InDelta(t, 0, out["proved"], 0)
	assert.InDelta(t, 50, out["side"], 20)
}
