package tune

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// fitted trains a student on what a teacher answers.
func fitted(t *testing.T, teacher, student string) (model *plan.Model, text string, miss float64) {
	t.Helper()
	outcome, err := Supervised(t.Context(), compile(t, student), taught(compile(t, teacher), 300, 1), Options{Seed: 1, Jobs: 2})
	require.NoError(t, err)
	model, text = reread(t, outcome)
	return model, text, errorOn(t, model, taught(compile(t, teacher), 300, 2))
}

func levelOf(model *plan.Model, term string) float64 {
	return irTerm(model.Named["y"], term).Syntax.(*lang.Number).Value
}

func TestParamsLearnFromTargets(t *testing.T) {
	for name, c := range map[string]struct{ teacher, student, want string }{
		"in a formula": {"output y = 3*exp(-x/2.5)", "param a, b 0.1..10 = 1\noutput y = a*exp(-x/b)", "param a 0.1..10 = 3\nparam b 0.1..10 = 2.5\n"},
		"in a shape":   {"var z = x { near = gauss(4, 2) }\noutput y = z is near", "param c 0..10 = 5\nvar z = x { near = gauss(c, 2) }\noutput y = z is near", "= 4\n"},
		"a far valley": {"output y = sin(3*x)", "param w 0.1..5 = 0.5\noutput y = sin(w*x)", "= 3\n"},
		"a threshold":  {"output y = when(x > 7.2, 1, 0)", "param edge 0..10 = 2\noutput y = when(x > edge, 1, 0)", "= 7."},
		"at its bound": {"output y = 5*x + 1", "param a 0..2 = 1\nparam b -50..50 = 0\noutput y = a*x + b", "param a 0..2 = 2\nparam b -50..50 = 1"},
		"fixed":        {"output y = 6*x", "param a 0..9 = 2 { fixed: all }\nparam b 0..9 = 1\noutput y = a*b*x", "= 2 { fixed: all }\nparam b 0..9 = 3\n"},
	} {
		t.Run(name, func(t *testing.T) {
			_, text, _ := fitted(t, "input x 0..10\n"+c.teacher, "input x 0..10\n"+c.student)
			assert.Contains(t, text, c.want)
		})
	}
}

const threeRules = `
if x is low then y is small
if x is middle then y is medium
if x is high then y is large
`

func TestConcludedConstantsKeepTheirOrder(t *testing.T) {
	const input = "input x 0..10 { low, middle, high, fixed: all }\n"
	model, text, _ := fitted(t, input+"output y { small = 0, medium = 10, large = 7 }"+threeRules, input+"output y { small = 1, medium = 2, large = 3 }"+threeRules)
	small, medium, large := levelOf(model, "small"), levelOf(model, "medium"), levelOf(model, "large")
	assert.True(t, small < medium && medium < large, text)
	assert.InDelta(t, 9, medium, 0.3, "the two meet where the data has them: %s", text)
	assert.InDelta(t, medium, large, 0.1, text)
}

func TestSymmetricTermsStayMirrored(t *testing.T) {
	const teacher = "input x 0..10\noutput y = 4*tanh(x - 5.5) + 0.3"
	for _, terms := range []string{
		"low, middle, high",
		"low = z_shape(2, 5), middle = gauss(5, 1), high = s_shape(5, 8)",
		"low = sigmoid(3, -2), middle = trapezoid(2, 4, 6, 8), high = sigmoid(7, 2)",
		"low = 0.9*gauss(0, 2), middle = points(1, 0, 4, 0.8, 5, 1, 6, 0.8, 9, 0), high = 0.9*gauss(10, 2)",
		"low = between(ramp(4, 0), ramp(5, 1)), middle = triangle(0, 5, 10), high = between(ramp(6, 10), ramp(5, 9))",
	} {
		student := "input x 0..10 { " + terms + ", symmetric: yes }\noutput y { small = -1, medium = 0, large = 1, symmetric: yes }" + threeRules
		model, text, miss := fitted(t, teacher, student) // which compiles only if they are
		assert.Less(t, miss, 0.7*errorOn(t, compile(t, student), taught(compile(t, teacher), 300, 2)), text)
		assert.Zero(t, levelOf(model, "medium"), text)

		outcome, err := Competitive(t.Context(), compile(t, student), taught(compile(t, teacher), 100, 1), Options{Seed: 1})
		require.NoError(t, err)
		reread(t, outcome)
	}
}

func TestNumbersInRulesAreMirroredToo(t *testing.T) {
	_, text, _ := fitted(t, "input x 0..10\noutput y = 0.6*x - 2.9", `input x 0..10 { low, middle, high, fixed: all }
output y { symmetric: yes }
if x is low then y = -1
if x is middle then y = 0
if x is high then y = 1`)
	assert.Regexp(t, `y = -(3|2\.9)[.\d]*\n.*y = 0\n.*y = (3|2\.9)`, text)
}
