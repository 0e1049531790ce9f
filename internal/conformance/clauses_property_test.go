package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// programs is how many random programs a test takes. FZR_PROGRAMS multiplies it.
func programs(usual int) int {
	factor, _ := strconv.Atoi(os.Getenv("FZR_PROGRAMS"))
	return usual * max(factor, 1)
}

// given lists a world's input facts in a fixed order, before any is derived.
func (p testProgram) given(w world) (list []fzr.Fact) {
	list = []fzr.Fact{}
	for _, r := range p.relations[:3] {
		for _, line := range w.listed(r) {
			fields := strings.Fields(line)
			degree, _ := strconv.ParseFloat(fields[len(r.numeric)], 64)
			fact := fzr.NewFact(r.name).With(degree)
			for i, isNumber := range r.numeric {
				if fact.Args = append(fact.Args, fields[i]); isNumber {
					fact.Args[i], _ = strconv.ParseFloat(fields[i], 64)
				}
			}
			list = append(list, fact)
		}
	}
	return list
}

// planned is given, for a compiled model.
func (p testProgram) planned(model *plan.Model, w world) (list []plan.Fact) {
	for _, fact := range p.given(w) {
		f := plan.Fact{Relation: model.Relation(fact.Relation), Degree: fact.Degree()}
		for _, arg := range fact.Args {
			text, _ := arg.(string)
			number, isNumber := arg.(float64)
			f.Args = append(f.Args, facts.Value{Text: text, Number: number, IsNumber: isNumber})
		}
		list = append(list, f)
	}
	return list
}

// deductionCase runs the naive evaluator on some records of a random program.
func deductionCase(t *testing.T, seed int) (c gentest.Case, want [][]string) {
	t.Helper()
	rng := rand.New(rand.NewPCG(4, uint64(seed)))
	p := randomProgram(rng)
	c.Model = compileSource(t, fmt.Sprint("program", seed), p.source())
	for range 5 {
		w := p.randomWorld(rng)
		given := p.planned(c.Model, w)
		who := c.Model.Facts.OfText(fmt.Sprint(w.who))
		c.Records, c.Facts = append(c.Records, []float64{float64(who), w.heat, math.NaN()}), append(c.Facts, given)
		p.naive(w)
		var all []string
		for _, r := range p.relations[3:] {
			all = append(all, w.listed(r)...)
		}
		want = append(want, all)
	}
	return c, want
}

// sameFacts allows for the rounding of a term's degree.
func sameFacts(t *testing.T, want, got []string, context ...any) {
	t.Helper()
	rounded := func(list []string) (out []string) {
		for _, line := range list {
			cut := strings.LastIndex(line, " ") + 1
			degree, _ := strconv.ParseFloat(line[cut:], 64)
			out = append(out, fmt.Sprintf("%s%.9f", line[:cut], degree))
		}
		return out
	}
	require.Equal(t, rounded(want), rounded(got), fmt.Sprintln(context...))
}

func TestDeductionEqualsNaiveEvaluation(t *testing.T) {
	t.Parallel()
	var generated []gentest.Case
	total := 0
	for seed := range programs(150) {
		c, want := deductionCase(t, seed)
		for i, got := range gentest.Interpreted(c) {
			require.Empty(t, got.Fault)
			sameFacts(t, want[i], got.Facts, c.Model.File.Source.Text, c.Facts[i], c.Records[i])
			total += len(got.Facts)
		}
		if seed%25 == 0 {
			c.Explain = true
			generated = append(generated, c)
		}
	}
	require.Greater(t, total, 5000, "the programs derive too little to test anything")
	gentest.Both(t, generated)
}

// checkProof requires that no step claims more than its premises give.
func checkProof(t *testing.T, proof fzr.Proof, context string) {
	t.Helper()
	for _, premise := range proof.Premises {
		if strings.HasPrefix(proof.Literal, "r7") { // a min or a max is certain, from what is above one half
			require.Equal(t, proof.Degree == 1, premise.Degree > 0.5, context+proof.String())
		} else if !strings.HasPrefix(proof.Literal, "not ") {
			require.GreaterOrEqual(t, premise.Degree+1e-12, proof.Degree, context+proof.String())
			require.Equal(t, proof.Degree == 0, premise.Degree == 0, context+proof.String())
		}
		checkProof(t, premise, context)
	}
}

func TestQueriesEqualNaiveEvaluation(t *testing.T) {
	t.Parallel()
	for seed := range programs(100) {
		rng := rand.New(rand.NewPCG(5, uint64(seed)))
		p := randomProgram(rng)
		if seed%3 == 0 { // leave the closure as it is, so that it may be walked
			p.clauses = slices.Concat(slices.DeleteFunc(slices.Clone(p.clauses), func(c testClause) bool { return c.head.name == "r3" }), p.clauses[len(p.clauses)-2:])
		}
		model, err := fzr.Parse("m.fzr", []byte(p.source()))
		require.NoError(t, err, p.source())
		w := p.randomWorld(rng)
		in := fzr.Record{"who": fmt.Sprint(w.who), "heat": w.heat, "facts": p.given(w)}
		if seed%2 == 1 { // the same facts from a store
			shared := p.given(w)
			for _, input := range model.Inputs() {
				if input.Kind == fzr.Facts {
					shared = append(shared, fzr.NoFacts(input.Name))
				}
			}
			model, err = model.With(fzr.Options{Facts: shared})
			require.NoError(t, err)
			delete(in, "facts")
		}
		p.naive(w)
		for _, r := range append(p.relations[3:], p.relations[3]) {
			asked, answer := testAtom{testRelation: r}, testAtom{testRelation: &testRelation{name: "answer"}}
			for i := range r.numeric {
				if asked.args = append(asked.args, oneOf(rng, "0", map[bool]string{true: "1", false: "who"}[r.numeric[i]], fmt.Sprint("X", i), fmt.Sprint("X", i), "_")); asked.args[i][0] == 'X' {
					answer.args, answer.numeric = append(answer.args, asked.args[i]), append(answer.numeric, false)
				}
			}
			delete(w.facts, "answer")
			w.solutions(testClause{answer, []testLiteral{present(asked)}, answer.args, 1}, map[string]int{},
				func(row [3]int, degree float64) { w.add("answer", row, degree) })

			context := fmt.Sprintln(p.source(), in, asked)
			query, err := model.Query(asked.String())
			require.NoError(t, err, context)
			answers, err := query.Answers(t.Context(), in)
			require.NoError(t, err, context)
			var got []string
			for _, a := range answers {
				line := ""
				for _, name := range answer.args {
					line += fmt.Sprint(a.Values[name]) + " "
				}
				got = append(got, line+fmt.Sprint(a.Degree))
			}
			sameFacts(t, w.listed(answer.testRelation), got, context)

			proofs, err := query.Explain(t.Context(), in, len(answers))
			require.NoError(t, err, context)
			require.Len(t, proofs, max(len(answers), 1), context)
			for i, proof := range proofs {
				require.InDelta(t, append(answers, fzr.Answer{})[i].Degree, proof.Degree, 1e-12, context)
				checkProof(t, proof, context)
			}
		}
	}
}

func TestFaultsInClauses(t *testing.T) {
	t.Parallel()
	model := compileSource(t, "shares", `input relation part(size: number, whole: number), void(whole: number)
		share(S / W) :- part(S, W), not void(W)
		sure :- part(S, _) with S
		output best = max { S : share(S) }`)
	fact := func(name string, numbers ...float64) plan.Fact {
		f := plan.Fact{Relation: model.Relation(name), Degree: 1}
		for _, x := range numbers {
			f.Args = append(f.Args, facts.Value{Number: x, IsNumber: true})
		}
		return f
	}
	results := gentest.Both(t, []gentest.Case{{Model: model, Records: make([][]float64, 4), Facts: [][]plan.Fact{
		{fact("part", 1, 0)}, {fact("part", 1, 0), fact("void", 0), fact("part", 1, 4)}, {fact("part", 2, 4)}, nil,
	}}})[0]
	assert.Contains(t, results[0].Fault, "`share(S / W) :- part(S, W), not void(W)` (line 2) finds that S / W is not finite")
	assert.Equal(t, gentest.Result{Cells: []float64{0.25}}, results[1], "the rest of the body rules the division out")
	assert.Contains(t, results[2].Fault, "has a weight outside 0..1")
	assert.True(t, math.IsNaN(results[3].Cells[0]))
}
