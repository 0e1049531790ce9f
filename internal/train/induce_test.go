package train_test

import (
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

func induced(t *testing.T, rows int, how fzr.Learning, draw func(*rand.Rand) fzr.Record) *fzr.Trained {
	t.Helper()
	trained, err := fzr.Induce(t.Context(), drawn(rows, 1, draw), "y", how)
	require.NoError(t, err)
	return trained
}

func answer(t *testing.T, trained *fzr.Trained, output string, record fzr.Record) float64 {
	t.Helper()
	result, err := trained.Eval(record)
	require.NoError(t, err, string(trained.Source))
	return result[output].(float64)
}

func TestInduceFindsNothingInNoise(t *testing.T) {
	for seed := range uint64(6) {
		trained, err := fzr.Induce(t.Context(), drawn(200, seed, func(r *rand.Rand) fzr.Record {
			record := fzr.Record{"kind": fmt.Sprint("e", r.IntN(20)), "y": []any{r.NormFloat64(), fmt.Sprint("c", r.IntN(2))}[seed%2]}
			for i := range 8 {
				record[fmt.Sprint("x", i)] = r.NormFloat64()
			}
			return record
		}), "y", fzr.Learning{})
		require.NoError(t, err)
		assert.Empty(t, trained.Inputs(), string(trained.Source))
	}
}

func TestInduceFindsASum(t *testing.T) {
	trained := induced(t, 300, fzr.Learning{}, func(r *rand.Rand) fzr.Record {
		a, b := r.IntN(100), r.IntN(100)
		return fzr.Record{"a": a, "b": b, "spare": r.Float64(), "y": a + b}
	})
	assert.InDelta(t, 185, answer(t, trained, "y", fzr.Record{"a": 95, "b": 90}), 0.01)
	assert.Contains(t, strings.Join(trained.Summary, "\n"), "together give y away")
}

func TestInduceTellsManyClassesApart(t *testing.T) {
	draw := func(r *rand.Rand) fzr.Record {
		class := r.IntN(25)
		return fzr.Record{"x": 10*class + r.IntN(3), "y": fmt.Sprint("k", class)}
	}
	assert.InDelta(t, 1, scoreOn(t, induced(t, 500, fzr.Learning{}, draw), draw, "accuracy"), 0)
}

func TestInduceGroupsElementsAndAnswersNewOnes(t *testing.T) {
	draw := func(r *rand.Rand) fzr.Record {
		shop := r.IntN(250)
		return fzr.Record{"shop": fmt.Sprint("s", shop), "y": float64(shop%3) + r.NormFloat64()/4}
	}
	trained := induced(t, 3000, fzr.Learning{}, draw)
	assert.Greater(t, scoreOn(t, trained, draw, "r2"), 0.88) // the noise leaves 0.914
	assert.InDelta(t, 1, answer(t, trained, "y", fzr.Record{"shop": "new"}), 0.3)
}

func TestInducedChancesAreCalibrated(t *testing.T) {
	chance := func(x float64) float64 { return 1 / (1 + math.Exp(1-x*x)) }
	draw := func(r *rand.Rand) fzr.Record {
		x := 4*r.Float64() - 2
		return fzr.Record{"x": x, "y": map[bool]string{true: "yes", false: "no"}[r.Float64() < chance(x)]}
	}
	trained := induced(t, 4000, fzr.Learning{}, draw)
	for _, x := range []float64{-1.7, -1, 0, 0.5, 1.5} {
		assert.InDelta(t, chance(x), answer(t, trained, "chance_of_yes", fzr.Record{"x": x}), 0.06, x)
	}
	assert.InDelta(t, 0.56, scoreOn(t, trained, draw, "log_loss"), 0.05)
	assert.InDelta(t, 0.77, scoreOn(t, trained, draw, "auc"), 0.05)
}

func TestInducedAnswersStayWithinTheData(t *testing.T) {
	trained := induced(t, 400, fzr.Learning{}, func(r *rand.Rand) fzr.Record {
		a, b := r.Float64(), r.Float64()
		return fzr.Record{"a": a, "b": b, "y": max(0, 10*(a-b)+r.NormFloat64())}
	})
	assert.InDelta(t, 0.25, answer(t, trained, "y", fzr.Record{"a": -1e9, "b": 1e9}), 0.25)
	assert.InDelta(t, 10, answer(t, trained, "y", fzr.Record{"a": 1e9, "b": -1e9}), 3)
}

func TestInduceReadsDates(t *testing.T) {
	trained := induced(t, 400, fzr.Learning{}, func(r *rand.Rand) fzr.Record {
		day := time.Date(2020, 1, 6+r.IntN(700), 0, 0, 0, 0, time.UTC)
		weekend := map[time.Weekday]float64{time.Saturday: 50, time.Sunday: 50}[day.Weekday()]
		if r.IntN(40) == 0 {
			return fzr.Record{"day": "NA", "y": 110.0}
		}
		return fzr.Record{"day": day.Format("02/01/2006"), "y": 100 + weekend + r.NormFloat64()}
	})
	assert.InDelta(t, 150, answer(t, trained, "y", fzr.Record{"day": "02/01/2027"}), 2)
	assert.InDelta(t, 100, answer(t, trained, "y", fzr.Record{"day": "04/01/2027"}), 2)
}

func TestInduceHeedsWishes(t *testing.T) {
	trained := induced(t, 600, fzr.Learning{Ignore: []string{"copy"}, Weight: "w", Rising: []string{"x"}}, func(r *rand.Rand) fzr.Record {
		x, heavy := 10*r.Float64(), float64(r.IntN(2))
		y := x + 2*math.Sin(2*x) + 20*heavy
		return fzr.Record{"x": x, "w": 1 + 98*heavy, "copy": y, "y": y}
	})
	require.Len(t, trained.Inputs(), 1)
	assert.Contains(t, string(trained.Source), "expect y rises with x")
	assert.InDelta(t, 25, answer(t, trained, "y", fzr.Record{"x": 5}), 1.5)
	for x := 0.0; x < 10; x += 0.05 {
		assert.LessOrEqual(t, answer(t, trained, "y", fzr.Record{"x": x}), answer(t, trained, "y", fzr.Record{"x": x + 0.05})+1e-9)
	}
}

// Whatever the columns and their elements are called, the source reads back.
func TestInduceSpellsAwkwardNames(t *testing.T) {
	words := []string{"not", "very", "missing", "other", "any", "-1", "2", "a`b", "y", "then", "estimate"}
	for _, rules := range []int{0, 1, 12} {
		for _, classes := range []int{0, 2, 3} {
			induced(t, 300, fzr.Learning{Rules: rules}, func(r *rand.Rand) fzr.Record {
				word, flag, x := r.IntN(len(words)), r.IntN(2), r.Float64()
				sum := float64(word%4) + 6*(x-0.5)*(float64(flag)-0.5) + 3*(x-0.5)*float64(word%2)
				record := fzr.Record{"if": words[word], "log odds": flag, "2.x (%)": x, "sometimes": nil, "y": sum}
				if r.IntN(10) == 0 {
					record["2.x (%)"], record["sometimes"], record["log odds"], sum = nil, 1, nil, 2
				}
				if classes > 0 {
					record["y"] = words[int(max(0, sum))%classes]
				}
				return record
			})
		}
	}
}

// A column called spam may well hold spam and ham.
func TestAClassMayBeNamedLikeItsTarget(t *testing.T) {
	for _, classes := range [][]string{{"n", "y"}, {"y", "z"}, {"y", "z", "zz"}} {
		draw := func(r *rand.Rand) fzr.Record {
			class := r.IntN(len(classes))
			return fzr.Record{"x": 10*class + r.IntN(3), "y": classes[class]}
		}
		assert.InDelta(t, 1, scoreOn(t, induced(t, 100, fzr.Learning{}, draw), draw, "accuracy"), 0, classes)
	}
}

// Effects that multiply can mimic a pair, but the sum and its one table are plainer and nearer.
func TestAPairIsNotTakenForEffectsThatMultiply(t *testing.T) {
	trained := induced(t, 800, fzr.Learning{}, func(r *rand.Rand) fzr.Record {
		area, garden, town, age := 20+130*r.Float64(), float64(r.IntN(2)), r.IntN(3), 80*r.Float64()
		rent := 200 + (5+3*garden)*area + 80*float64(town) - age + 25*r.NormFloat64()
		return fzr.Record{"area": area, "garden": garden, "town": fmt.Sprint("t", town), "age": age, "y": rent}
	})
	assert.NotContains(t, string(trained.Source), "exp(")
	assert.Equal(t, 1, strings.Count(string(trained.Source), "  table "), string(trained.Source))
}
