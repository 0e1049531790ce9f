package trie_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
)

type graph [][2]int

func randomGraph(random *rand.Rand, nodes int, density float64) (g graph) {
	for b := range nodes {
		for a := range b {
			if random.Float64() < density || a == b-1 && nodes < 7 {
				g = append(g, [2]int{a, b})
			}
		}
	}
	return g
}

func (g graph) body() string {
	var literals []string
	for _, e := range g {
		literals = append(literals, fmt.Sprintf("e(V%d, V%d)", e[0], e[1]))
	}
	return strings.Join(literals, ", ")
}

// given lists the edges, and so many facts that are in no match.
func (g graph) given(model *plan.Model, padding int) (list []plan.Fact) {
	name := func(i int) facts.Value { return facts.Value{Text: fmt.Sprint("n", i)} }
	for i, e := range g {
		list = append(list, plan.Fact{Relation: model.Relation("e"), Degree: 1, Args: []facts.Value{name(e[0]), name(e[1])}})
		for j := 0; i == len(g)/2 && j < padding; j++ {
			list = append(list, plan.Fact{Relation: model.Relation("e"), Degree: 1, Args: []facts.Value{name(-1 - j), name(-1 - j)}})
		}
	}
	return list
}

func (g graph) embeddings(in graph, nodes int, at []int) (count int64) {
	for _, e := range g {
		if e[1] == len(at)-1 && !slices.Contains(in, [2]int{min(at[e[0]], at[e[1]]), max(at[e[0]], at[e[1]])}) {
			return 0
		}
	}
	if len(at) > g[len(g)-1][1] {
		return 1
	}
	for node := range nodes {
		if !slices.Contains(at, node) {
			count += g.embeddings(in, nodes, append(at, node))
		}
	}
	return count
}

// The padding makes the object small, wide, and too sparse for sets.
func TestSymmetricShapesAreCountedInFull(t *testing.T) {
	t.Parallel()
	twins := int64(0)
	for seed := range 60 {
		random, source := rand.New(rand.NewPCG(uint64(seed), 9)), "input relation e(a, b) symmetric\noutput kind = patterns {\n"
		var want []int64
		target := randomGraph(random, 7, 0.7)
		for class := range 1 + seed%3 {
			shape := randomGraph(random, 3+random.IntN(3), pick(random, 0, 0.5, 1))
			source, want = fmt.Sprintf("%sk%d :- %s\n", source, class, shape.body()), append(want, shape.embeddings(target, 7, nil))
		}
		model := compile(t, source+"}\n")
		for _, formula := range model.PatternsSteps()[0].Library.Formulas {
			twins += formula.Twins
		}
		for _, padding := range []int{0, 100, 1000} {
			r := recogniser(t, model, target.given(model, padding))
			require.True(t, r.Match(patterns.Request{}))
			require.Equal(t, want, r.Matcher.Counts, source)
			listed := make([]int64, len(want))
			require.True(t, r.Match(patterns.Request{Visit: func(formula int, _ []patterns.Node) bool {
				listed[formula]++
				return true
			}}))
			require.Equal(t, want, listed, source)
		}
	}
	require.Greater(t, twins, int64(1000))
}

func TestALargeCliqueIsRuledOutWithinFewNodes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 9))
	model := compile(t, "input relation e(a, b) symmetric\noutput kind = patterns {\nk :- "+randomGraph(random, 11, 1).body()+"\n}\n")
	r := recogniser(t, model, randomGraph(random, 100, 0.4).given(model, 0))
	require.True(t, r.Match(patterns.Request{Nodes: 200_000}))
	require.Zero(t, r.Matcher.Counts[0])
	require.True(t, r.Match(patterns.Request{Nodes: 20_000_000, Visit: func(int, []patterns.Node) bool { return true }}))
}
