package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
)

// doubtfulSource makes a random program's inputs optional, and reads heat in more ways.
func doubtfulSource(rng *rand.Rand, p testProgram) string {
	source := strings.NewReplacer("who: name", "who: name optional", "heat 0..1", "heat 0..1 optional").Replace(p.source())
	parts := strings.Split(source, "(heat or ")
	for i := range parts[1:] {
		parts[i] += oneOf(rng, "(heat or ", "not (heat or ", "(heat < 0.5 or ", "(heat > 0.5 and ", "heat < 0.5, not (")
	}
	lines := strings.Split(strings.Join(parts, ""), "\n")
	for i, line := range lines {
		if strings.Contains(line, ":-") && !strings.Contains(line, " with ") {
			lines[i] += oneOf(rng, "", "", "", "", "", "", "", ", heat > 0.2", ", not heat", " with heat", ", step(_K), _K > 2 * heat")
		}
		if strings.HasPrefix(line, "r7") { // a min has no weight
			lines[i] = strings.Replace(lines[i], " with heat", ", heat", 1)
		}
	}
	return strings.Join(lines, "\n") + "var relation step(n: number)\nstep(0)\nstep(1)\n"
}

// What is derived while an input is absent is derived for every value of it. A list that
// comes without an error is the same for every value.
func TestWhatHoldsWithoutAnInputHoldsForEveryValue(t *testing.T) {
	t.Parallel()
	values := map[string][]any{"who": {"0", "1", "2", "3", "other"}, "heat": {0.0, 0.375, 0.75, 1.0}}
	var generated []gentest.Case
	var found, complete, incomplete int
	for seed := range programs(150) {
		rng := rand.New(rand.NewPCG(6, uint64(seed)))
		p := randomProgram(rng)
		source := doubtfulSource(rng, p)
		model, err := fzr.Parse("m.fzr", []byte(source))
		require.NoError(t, err, source)
		asks := []func(fzr.Record) (map[string]float64, error){func(in fzr.Record) (map[string]float64, error) {
			out, err := model.Eval(in)
			degrees := map[string]float64{}
			for _, value := range out {
				list, _ := value.([]fzr.Fact)
				for _, fact := range list {
					degrees[fmt.Sprint(fact.Relation, fact.Args)] = fact.Degree()
				}
			}
			return degrees, err
		}}
		for _, r := range p.relations[3:] {
			atom := testAtom{testRelation: r}
			for i := range r.numeric {
				atom.args = append(atom.args, oneOf(rng, "1", fmt.Sprint("X", i), fmt.Sprint("X", i)))
			}
			query, err := model.Query(atom.String())
			require.NoError(t, err, source)
			asks = append(asks, func(in fzr.Record) (map[string]float64, error) {
				answers, err := query.Answers(t.Context(), in)
				degrees := map[string]float64{}
				for _, answer := range answers {
					degrees[fmt.Sprint(atom, answer.Values)] = answer.Degree
				}
				return degrees, err
			})
		}
		for _, input := range []string{"who", "heat"} {
			w := p.randomWorld(rng)
			for _, ask := range asks {
				in := fzr.Record{"who": fmt.Sprint(w.who), "heat": w.heat, "facts": p.given(w)}
				delete(in, input)
				without, doubt := ask(in)
				if found += len(without); doubt == nil {
					complete++
				} else {
					require.ErrorIs(t, doubt, fzr.ErrNoValue, source)
					incomplete++
				}
				for _, in[input] = range values[input] {
					with, err := ask(in)
					require.NoError(t, err, "%s\n%v", source, in)
					for fact, degree := range without {
						require.GreaterOrEqual(t, with[fact], degree, "%s without %s\n%s\n%v", fact, input, source, in)
					}
					if doubt == nil {
						require.Equal(t, with, without, "without %s\n%s\n%v", input, source, in)
					}
				}
			}
		}
		if seed%30 == 0 {
			generated = append(generated, doubtfulCase(t, seed, rng, p, source))
		}
	}
	require.Greater(t, min(found, complete, incomplete), 200, "the programs leave too little to test")
	gentest.Both(t, generated)
}

// doubtfulCase has records that lack either input or both.
func doubtfulCase(t *testing.T, seed int, rng *rand.Rand, p testProgram, source string) gentest.Case {
	t.Helper()
	c := gentest.Case{Model: compileSource(t, fmt.Sprint("doubtful", seed), source), Explain: true}
	who, none := float64(c.Model.Facts.OfText("1")), math.NaN()
	c.Records = slices.Repeat([][]float64{{who, none, none}, {none, 0.375, none}, {none, none, none}, {who, 1, none}}, 2)
	c.Facts = make([][]plan.Fact, len(c.Records))
	for i := range c.Facts {
		c.Facts[i] = p.planned(c.Model, p.randomWorld(rng))
	}
	return c
}
