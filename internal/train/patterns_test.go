package train_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

const untrainedPatterns = `input relation t(a), u(a) strict
input relation s(a, b) symmetric
input relation e(a, b), v(a, b, c), w(a, n: number), z
output kind = patterns { find: whole }
`

func compileText(t *testing.T, source string) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("model.fzr", source))
	require.NoError(t, err, source)
	model, err := compiler.Compile(file)
	require.NoError(t, err, source)
	return model
}

// randomObject returns the same facts for the same seed, each once.
func randomObject(model *plan.Model, seed int) (given []plan.Fact) {
	random, seen := rand.New(rand.NewPCG(uint64(seed), 3)), map[string]bool{}
	for range 4 + random.IntN(12) {
		fact := plan.Fact{Relation: model.InputRelations()[random.IntN(7)], Degree: 1}
		for _, column := range fact.Relation.Columns {
			value := facts.Value{Text: fmt.Sprint("e", random.IntN(5))}
			if column.IsNumber {
				value = facts.Value{Number: float64(random.IntN(3) - 1), IsNumber: true}
			}
			fact.Args = append(fact.Args, value)
		}
		if !seen[fact.Atom()] && (!fact.Relation.Symmetric || fact.Args[0].Text <= fact.Args[1].Text) {
			seen[fact.Atom()], given = true, append(given, fact)
		}
	}
	return given
}

// learnObjects trains on objects that are each a class of their own, and returns the source.
func learnObjects(t *testing.T, source string, from, to, jobs int) string {
	t.Helper()
	model := compileText(t, source)
	data, target := dataset.New("objects", model), &dataset.Target{Name: "kind", Kind: plan.Category, Width: 1}
	machine := runtime.NewProgram(model).NewMachine()
	for seed := from; seed < to; seed++ {
		machine.Given, target.Cells = randomObject(model, seed), append(target.Cells, float64(target.Class(fmt.Sprint("k", seed))))
		data.Add(machine.InputRecord(), "", seed)
	}
	data.Targets = append(data.Targets, target)
	result, err := train.Train(t.Context(), model, data, train.Options{Jobs: jobs})
	require.NoError(t, err)
	return string(lang.Format(result.Model.File))
}

// With its levels expanded, each class has as many literals as its example has
// facts, and matches it whole. So it is that example, and no answer has changed.
func TestLevelsExpandToTheExamples(t *testing.T) {
	t.Parallel()
	for _, count := range []int{12, 60, 260} {
		first := learnObjects(t, untrainedPatterns, 0, count-5, 1)
		assert.Equal(t, first, learnObjects(t, untrainedPatterns, 0, count-5, 3), "other jobs")
		assert.Equal(t, first, learnObjects(t, first, 0, count-5, 1), "the same examples again")
		model := compileText(t, learnObjects(t, first, count-5, count, 1))
		machine, step := runtime.NewProgram(model).NewMachine(), model.PatternsSteps()[0]
		require.Len(t, step.Planned, count)
		assert.Greater(t, len(step.Conjunctions), count+count/4)
		for seed, c := range step.Planned {
			machine.Given = randomObject(model, seed)
			require.NoError(t, machine.Run(nil))
			require.Len(t, c.Literals, len(machine.Given))
			require.InDelta(t, 1, machine.Degree(step.Variable.Terms[c.Class]), 0, c.Name)
		}
	}
}
