package conformance_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// A grid holds the truth of p(X, Y) as 0 or 1. Its last column is never chosen.
type grid [3][4]int

func (g *grid) row(x int) int    { return g[x][0] + g[x][1] + g[x][2] }
func (g *grid) column(y int) int { return g[0][y] + g[1][y] + g[2][y] }

// gridStatements pairs each form of statement with the units that it misses for
// X and Y. One that lacks a variable answers only where that is 0.
var gridStatements = []struct {
	text   string
	missed func(g *grid, x, y int) int
}{
	{":- p(X, X), n(X)", func(g *grid, x, y int) int { return g[x][x] * first(y) }},
	{":- p(_, 1)", func(g *grid, x, y int) int { return g[x][1] * first(y) }},
	{":- p(X, _), n(_), X > 0", func(g *grid, x, y int) int { return 3 * g[x][y] * min(x, 1) }},
	{"p(Y, X) :- p(X, Y)", func(g *grid, x, y int) int { return g[x][y] * (1 - g[y][x]) }},
	{"p(X, Y + 1) :- p(X, Y), Y > 0", func(g *grid, x, y int) int { return g[x][y] * (1 - g[x][y+1]) * min(y, 1) }},
	{"p(X, 0) or p(0, X) :- n(X)", func(g *grid, x, y int) int { return (1 - g[x][0]) * (1 - g[0][x]) * first(y) }},
	{"p(1, 2) :- not p(2, 1), p(0, 0)", func(g *grid, x, y int) int { return (1 - g[1][2]) * (1 - g[2][1]) * g[0][0] * first(x+y) }},
	{":- n(X), not p(X, _)", func(g *grid, x, y int) int { return first(g.row(x)) * first(y) }},
	{"n(Y - X - 1) :- p(X, Y)", func(g *grid, x, y int) int { return g[x][y] * first(max(0, y-x)) }},
	{"exactly 1 { p(_, Y) } :- n(Y)", func(g *grid, x, y int) int { return max(g.column(y)-1, 1-g.column(y)) * first(x) }},
	{"at least X { p(X, _) } :- n(X)", func(g *grid, x, y int) int { return max(0, x-g.row(x)) * first(y) }},
	{"at most 1.5 { p(X, Y), X != Y } :- n(Y)", func(g *grid, x, y int) int { return max(0, g.column(y)-g[y][y]-1) * first(x) }},
	{"at least 2 { p(X, _) } :- p(X, Y), n(Y)", func(g *grid, x, y int) int { return max(0, 2-g.row(x)) * g[x][y] }},
	{"at most 1 { p(_, Y) } :- n(Y), not p(Y, _)", func(g *grid, x, y int) int { return max(0, g.column(y)-1) * first(g.row(y)) * first(x) }},
	{"at least 4 { p(0, _), p(_, 0) }", func(g *grid, x, y int) int { return max(0, 4-g.row(0)-g.column(0)+g[0][0]) * first(x+y) }},
	{"at most 3 { X + Y : p(X, Y) }", func(g *grid, x, y int) int {
		return max(0, g.weigh(func(x, y int) int { return x + y })-3) * first(x+y)
	}},
	{"exactly X - 1 { 2 * Y - 1 : p(X, Y) } :- n(X)", func(g *grid, x, y int) int {
		off := g[x][1] + 3*g[x][2] - g[x][0] - (x - 1)
		return max(off, -off) * first(y)
	}},
	{"at least 4 { Z : p(1, Y), n(Z), Z >= Y } :- p(0, 0)", func(g *grid, x, y int) int { return max(0, 4-3*g.row(1)+g[1][2]) * g[0][0] * first(x+y) }},
}

func (g *grid) weigh(weight func(x, y int) int) (sum int) {
	for cell := range 9 {
		sum += g[cell/3][cell%3] * weight(cell/3, cell%3)
	}
	return sum
}

func first(i int) int { return 1 - min(i, 1) }

// randomBlock returns a model, and the cost of a state, which is infinite where it is no solution.
func randomBlock(seed uint64) (source string, cost func(*grid) float64) {
	rng := rand.New(rand.NewPCG(seed, 4))
	hole, picks := [2]int{rng.IntN(3), rng.IntN(3)}, rng.Perm(len(gridStatements))[:6]
	costs := make([]float64, len(picks))
	source = fmt.Sprintf("var relation n(x: number)\nn(0)\nn(1)\nn(2)\nvar scale = 0.1\noutput cost = s.cost\noutput energy = s.energy\n"+
		"output s = hopfield {\n seed: %d\n choose p(X, Y) :- n(X), n(Y), 3 * X + Y != %d\n", seed, 3*hole[0]+hole[1])
	for i, pick := range picks {
		source += gridStatements[pick].text
		if costs[i] = math.Inf(1); rng.IntN(4) > 0 {
			costs[i] = float64(rng.IntN(30)) * 0.1
			source += fmt.Sprintf(" cost %.0f * scale", costs[i]*10)
		}
		source += "\n"
	}
	return source + "}\n", func(g *grid) (sum float64) {
		if g[hole[0]][hole[1]] == 1 {
			return math.Inf(1)
		}
		for i, pick := range picks {
			for cell := range 9 {
				if missed := gridStatements[pick].missed(g, cell/3, cell%3); missed > 0 {
					sum += costs[i] * float64(missed)
				}
			}
		}
		return sum
	}
}

func TestBlocksReachTheBruteForceOptimum(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		source, cost := randomBlock(seed)
		least := math.Inf(1)
		for code := range 1 << 9 {
			var g grid
			for cell := range 9 {
				g[cell/3][cell%3] = code >> cell & 1
			}
			least = min(least, cost(&g))
		}
		out, err := parse(t, source).Eval(nil)
		if math.IsInf(least, 1) {
			require.ErrorIs(t, err, fzr.ErrNoValue, source)
			continue
		}
		require.NoError(t, err, source)
		var g grid
		for _, fact := range out["s"].([]fzr.Fact) {
			g[int(fact.Args[0].(float64))][int(fact.Args[1].(float64))] = 1
		}
		require.InDelta(t, least, cost(&g), 1e-9, source)
		require.InDelta(t, least, out["cost"], 1e-9, source)
	}
}

func TestGeneratedBlocksEqualInterpreted(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	for seed := range uint64(3) {
		source, _ := randomBlock(seed)
		model := compileSource(t, "block", source)
		held, err := runtime.Preground(model, runtime.Options{})
		require.NoError(t, err)
		require.NotNil(t, held.HopfieldSteps()[0].Block.Grounded)
		assert.Less(t, len(held.Steps), len(model.Steps))
		cases = append(cases, gentest.Case{Model: model, Records: make([][]float64, 2), Explain: seed == 0},
			gentest.Case{Model: held, Records: make([][]float64, 2), Explain: seed == 0})
	}
	for pair := range slices.Chunk(gentest.Both(t, cases), 2) {
		assert.Equal(t, pair[0], pair[1])
	}
}

func TestABlockThatReadsInputIsNotHeld(t *testing.T) {
	t.Parallel()
	for _, reading := range []string{"input x", "input relation r(a)\nvar x = count { r(_) }", "var c = s.cost\nvar x = previous(c, 1)", "var t = hopfield { choose B }\nvar x = count { B }"} {
		model, err := runtime.Preground(compileSource(t, "m", reading+"\noutput s = hopfield {\n choose A\n A cost x\n}"), runtime.Options{})
		require.NoError(t, err)
		assert.Nil(t, model.HopfieldSteps()[len(model.HopfieldSteps())-1].Block.Grounded, reading)
	}
}

func TestGroundingFaultsNameTheStatement(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]string{
		"A cost x":                       "`A cost x` (line 5) has the negative cost -2.5",
		"exactly -x { A }":               "`exactly -x { A }` (line 5) asks for exactly 2.5",
		"at most y { A }":                "`at most y { A }` (line 5) needs y, which has no value",
		"A cost 1 / (x + 2.5)":           "(line 5)",
		"at least 1e19 { A } cost 1e140": "(line 5) takes the sum of the costs beyond",
		"at most 1 { y : A }":            "`at most 1 { y : A }` (line 5) needs y, which has no value",
		"at most 1 { x * 1e200 : A }":    "(line 5) has weights that sum beyond",
		"A cost x * -1e200":              "(line 5) takes the sum of the costs beyond",
		"A cost min { N : none(N) }":     "(line 5) needs min { N : none(N) }, which has no value",
	} {
		model := parse(t, "input x\ninput y optional\noutput s = hopfield {\n choose A\n"+statement+"\n}\nnone(N) :- N = x, N > 0")
		_, err := model.Eval(fzr.Record{"x": -2.5})
		assert.ErrorContains(t, err, want)
	}
}

// TestPublicDIMACS gives few flips to the files that cannot reach cost 0.
func TestPublicDIMACS(t *testing.T) {
	t.Parallel()
	if os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_DATA is not set")
	}
	for _, folder := range []string{"satlib", "flat", "maxsat"} {
		dir := filepath.Join(os.Getenv("FZR_DATA"), "clauses", folder)
		text, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
		require.NoError(t, err)
		reader := csv.NewReader(strings.NewReader(string(text)))
		reader.Comma = '\t'
		table, err := reader.ReadAll()
		require.NoError(t, err)
		for _, row := range table[1:] {
			if !strings.Contains(row[0], "250-stripped") { // which the benchmark has
				solveDIMACS(t, filepath.Join(dir, row[0]), row)
			}
		}
	}
}

func solveDIMACS(t *testing.T, path string, expected []string) {
	file, err := parser.Load(path, nil)
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	network, err := runtime.NewProgram(model).NewMachine().Ground(model.HopfieldSteps()[0], nil)
	require.NoError(t, err)
	if slices.Contains(expected, "UNSATISFIABLE") {
		result := network.Solve(t.Context(), hopfield.Search{Flips: 1000})
		assert.False(t, result.Solved(), path)
		assert.True(t, network.Atoms > 100 || network.Solve(t.Context(), hopfield.Search{}).Proved, path)
		return
	}
	optimum, _ := strconv.ParseUint(expected[len(expected)-1], 10, 64) // 0 for a .cnf
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	search := network.Search()
	search.Improved = func(p hopfield.Penalty) {
		if p == (hopfield.Penalty{Soft: optimum}) {
			stop()
		}
	}
	result, cost := network.Solve(ctx, search), 0.0
	for _, violated := range network.Violations(result.State) { // read from the file's own clauses
		cost += violated.Degree
	}
	assert.True(t, result.Solved(), path)
	assert.InDelta(t, optimum, cost, 0, path)
}

func parse(t *testing.T, source string) *fzr.Model {
	t.Helper()
	model, err := fzr.Parse("model.fzr", []byte(source))
	require.NoError(t, err)
	return model
}
