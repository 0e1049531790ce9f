package conformance_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// These deductions are large enough for what the random programs never reach: several cores, trees
// over ranges, and offers that are taken in turn.

func numberFact(model *plan.Model, name string, degree float64, numbers ...float64) plan.Fact {
	f := plan.Fact{Relation: model.Relation(name), Degree: degree}
	for _, x := range numbers {
		f.Args = append(f.Args, facts.Value{Number: x, IsNumber: true})
	}
	return f
}

func coresCase(t *testing.T) gentest.Case {
	t.Helper()
	model := compileSource(t, "cores", `input relation edge(from: number, to: number), trap(at: number) distinct
		path(X, Y) :- edge(X, Y)
		path(X, Z) :- path(X, Y), edge(Y, Z)
		via(X, Y, Z) :- path(X, Y), edge(Y, Z), not edge(X, Z), X < Z
		safe(X, Y) :- path(X, Y), edge(Y, Z), trap(T), 1 / (X + Z - T) > 0
		both(X, Y) :- edge(X, Y), X < 200
		both(X, Z) :- both(X, Y), edge(Y, Z), both(Y, Z)
		output boths = count { both(_, _) }
		output paths = count { path(_, _) }
		output rounded = sum { X / 7 + Y / 3 : via(X, Y, _) }
		output safes = count { safe(_, _) }`)
	c, rng := gentest.Case{Model: model, Records: make([][]float64, 3)}, rand.New(rand.NewPCG(7, 1))
	for record, trap := range []float64{-1, -1, 500} {
		given := []plan.Fact{numberFact(model, "trap", 1, trap)}
		for range 800 {
			given = append(given, numberFact(model, "edge", oneOf(rng, 1, 1, 1, 1-float64(record%2)/4), float64(rng.IntN(300)), float64(rng.IntN(300))))
		}
		c.Facts = append(c.Facts, given)
	}
	return c
}

func TestAllCoresDeriveTheRowsOfOneInTheirOrder(t *testing.T) {
	t.Parallel()
	c := coresCase(t)
	for record, given := range c.Facts {
		run := func(jobs int) (rows []facts.Cell, degrees []float64, err error) {
			m := runtime.NewProgram(c.Model).NewMachine()
			m.Options.Jobs, m.Given = jobs, given
			if err = m.Run(nil); err != nil {
				return nil, nil, err
			}
			for i := range m.Database().Relations {
				for r, j := &m.Database().Relations[i], 0; j < r.Len(); j++ {
					rows, degrees = append(rows, r.Row(j)...), append(degrees, r.Degree(j))
				}
			}
			return rows, degrees, nil
		}
		rows, degrees, err := run(1)
		require.Equal(t, record == 2, err != nil, err)
		require.True(t, err != nil || len(degrees) > 100_000)
		sharedRows, sharedDegrees, sharedErr := run(3)
		require.Equal(t, err, sharedErr)
		require.True(t, slices.Equal(rows, sharedRows) && slices.Equal(degrees, sharedDegrees), "record %d", record)
	}
}

// rangesCase returns the sums that a scan of all pairs gives.
func rangesCase(t *testing.T) (gentest.Case, []float64) {
	t.Helper()
	model := compileSource(t, "ranges", `input relation span(kind: number, from: number, to: number) distinct
		output overlaps = count { span(_, A, B), span(_, C, D), C <= B, A < D }
		output near = count { span(K, A, _), span(K, C, _), abs(A - C) <= 0.3 }
		output after = count { span(_, _, B), span(1, C, _), C - B > 0.1, B + 2 >= C }`)
	rng, want := rand.New(rand.NewPCG(7, 2)), make([]float64, 3)
	var spans [][3]float64
	var given []plan.Fact
	for range 600 {
		from := float64(rng.IntN(1000)-500) / 10
		if span := [3]float64{float64(rng.IntN(3)), from, from + float64(rng.IntN(40))/10}; !slices.Contains(spans, span) {
			spans, given = append(spans, span), append(given, numberFact(model, "span", 1, span[:]...))
		}
	}
	for _, x := range spans {
		for _, y := range spans {
			want[0] += truth(y[1] <= x[2] && x[1] < y[2])
			want[1] += truth(x[0] == y[0] && math.Abs(x[1]-y[1]) <= 0.3)
			want[2] += truth(y[0] == 1 && y[1]-x[2] > 0.1 && x[2]+2 >= y[1])
		}
	}
	return gentest.Case{Model: model, Records: make([][]float64, 1), Facts: [][]plan.Fact{given}}, want
}

// routesCase has roads of negative length but no such cycle, and then one. It returns the first sum, by Bellman and Ford.
func routesCase(t *testing.T) (gentest.Case, float64) {
	t.Helper()
	const towns = 400
	model := compileSource(t, "routes", `input relation road(from: number, to: number, km: number)
		var relation distance(town, km: min)
		distance(0, 0)
		distance(Y, D + K) :- distance(X, D), road(X, Y, K)
		output total = sum { D : distance(_, D) }`)
	rng, distances := rand.New(rand.NewPCG(7, 3)), map[float64]float64{0: 0}
	heights := rng.Perm(towns)
	var given []plan.Fact
	for i := range 6 * towns {
		from, to := i/6, rng.IntN(towns)
		given = append(given, numberFact(model, "road", 1, float64(from), float64(to), float64(rng.IntN(30)+heights[to]-heights[from])))
	}
	for changed := true; changed; {
		changed = false
		for _, road := range given {
			here, reached := distances[road.Args[0].Number]
			if there, known := distances[road.Args[1].Number]; reached && (!known || here+road.Args[2].Number < there) {
				distances[road.Args[1].Number], changed = here+road.Args[2].Number, true
			}
		}
	}
	total := 0.0
	for _, distance := range distances {
		total += distance
	}
	cycle := []plan.Fact{numberFact(model, "road", 1, 0, 1000, 5), numberFact(model, "road", 1, 1000, 1001, 2), numberFact(model, "road", 1, 1001, 1000, -3)}
	return gentest.Case{Model: model, Records: make([][]float64, 3), Facts: [][]plan.Fact{given, slices.Concat(given, cycle), given}}, total
}

func TestLargeDeductions(t *testing.T) {
	t.Parallel()
	ranges, sums := rangesCase(t)
	routes, total := routesCase(t)
	results := gentest.Both(t, []gentest.Case{ranges, routes, coresCase(t)})
	assert.Equal(t, sums, results[0][0].Cells)
	assert.Equal(t, []float64{total}, results[1][0].Cells)
	assert.Regexp(t, `distance has no min, since it keeps falling round the cycle distance\(100\d, _\) → distance\(100\d, _\) →`, results[1][1].Fault)
	assert.Equal(t, results[1][0], results[1][2], "a fault leaves nothing behind")
}
