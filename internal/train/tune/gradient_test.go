package tune

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/stdlib"
)

var sampleShapes = map[string]string{
	"triangle": "1, 4, 9", "trapezoid": "1, 3, 5, 9", "rectangle": "2, 7", "singleton": "4", "ramp": "8, 2",
	"points": "1, 0.2, 4, 0.9, 8, 0.4", "gauss": "4, 2", "gauss2": "3, 1.5, 6, 2", "bell": "4, 2, 1.5", "sigmoid": "4, 1.2",
	"sigmoid_difference": "3, 2, 7, 1.5", "sigmoid_product": "3, 2, 7, -1.5", "s_shape": "2, 8", "z_shape": "2, 8",
	"pi_shape": "1, 4, 5, 9", "concave": "3, 7", "cosine": "5, 8", "spike": "4, 15",
}

// checkGradient compares the derivative of the summed squares by each parameter with
// central differences of the whole compiled model.
func checkGradient(t *testing.T, source string, taped bool) {
	t.Helper()
	model := compile(t, source)
	data := taught(model, 60, 1)
	for _, target := range data.Targets { // each row gets another's target
		target.Cells = append(target.Cells[target.Width:], target.Row(0)...)
	}
	tuner, err := newSupervisor(t.Context(), model, data, Options{})
	require.NoError(t, err)
	tuner.fit = tuner.usable
	s := tuner.newSpace(model)
	tuner.scaleCoefficients(model, s)
	j := tuner.newJacobian(model, s, func(int) bool { return true })
	require.Equal(t, taped, j.tape != nil)

	got, largest := make([]float64, len(s.parameters)), 0.0
	j.each(tuner, tuner.usable, func(residual float64, gradient *sparse) {
		for _, i := range gradient.indexes {
			got[i] += 2 * residual * gradient.values[i] * s.parameters[i].scale / float64(len(tuner.usable))
			largest = max(largest, math.Abs(got[i]))
		}
	})
	require.Positive(t, largest)
	for i, p := range s.parameters {
		const step = 1e-5
		lossAt := func(move float64) float64 {
			defer p.set(p.given.Value)
			p.set(p.given.Value + move*p.scale)
			moved, err := compiler.Compile(s.file)
			require.NoError(t, err)
			return tuner.measure(moved, tuner.usable).loss
		}
		assert.InDelta(t, (lossAt(step)-lossAt(-step))/(2*step), got[i], 2e-3*largest, p.name)
	}
}

func TestGradientOfEveryShape(t *testing.T) {
	for _, name := range stdlib.Shapes.Names() {
		require.Contains(t, roles, name)
		t.Run(name, func(t *testing.T) {
			checkGradient(t, fmt.Sprintf(`
input x 0..10 { a = 0.9 * %[1]s(%[2]s), b = gauss(7, 3), c = gauss(1, 3) }
output y 0..10 { a = %[1]s(%[2]s), b = triangle(5, 8, 9.5) }
if x is a then y is a with 0.8
if x is c then y is a with 0.5
if x is very b then y is b`, name, sampleShapes[name]), true)
		})
	}
}

const twoInputs = `
input x 0..10 { low = gauss(2, 4), high = trapezoid(-1, 6, 9, 12) }
input z 0..10 { low = bell(1, 5, 2), high = sigmoid(4, 0.7) }
`

func TestGradientOfEveryNorm(t *testing.T) {
	const model = twoInputs + `
output y 0..10 { a = triangle(0.5, 3, 7), b = triangle(4, 7, 9.5), aggregate: %[2]s }
rules {
  and: %[1]s
  or: %[2]s
  then: %[3]s
  if x is low and z is low then y is a with 0.9
  if x is high and z is not low then y is b with 0.7
  if x is very low or z is extremely high then y is b with 0.3
  if z is somewhat low then y is a with 0.4
}`
	for _, norm := range stdlib.TNorms.Names() {
		t.Run(norm, func(t *testing.T) {
			checkGradient(t, fmt.Sprintf(model, norm, "max", "min"), true)
			source := fmt.Sprintf(model, "product", "max", norm)
			if norm == "drastic_product" { // as an implication it leaves only a term's plateau
				source = strings.NewReplacer("triangle(0.5, 3, 7)", "trapezoid(0.5, 2, 5, 7)", "triangle(4, 7, 9.5)", "trapezoid(3, 4, 8, 9.5)").Replace(source)
			}
			checkGradient(t, source, true)
		})
	}
	for _, norm := range stdlib.SNorms.Names() {
		t.Run(norm, func(t *testing.T) {
			source := fmt.Sprintf(model, "product", norm, "product")
			if norm == "drastic_sum" { // as an aggregation it is flat wherever two rules conclude one term
				source = strings.NewReplacer("y is b with 0.3", "y is c with 0.3", "y is a with 0.4", "y is d with 0.4",
					"aggregate:", "c = triangle(8, 9, 9.9), d = triangle(0.1, 0.7, 1.5), aggregate:").Replace(source)
			}
			checkGradient(t, source, true)
		})
	}
}

func TestGradientThroughRings(t *testing.T) {
	const middle = `
var m 0..10 { a = triangle(0.5, 3, 7), b = triangle(4, 7, 9.5), pass: %s }
if x is low and z is low then m is a
if x is high then m is b with 0.9
output y
if m is a then y = 2*z - 0.5*m + 1
if m is b and z is high then y = 3 - x*0.2 + 0.1*x*z
if z is low then y = 4 * firing()`
	for name, source := range map[string]string{
		"degree": fmt.Sprintf(middle, "degree"),
		"value":  fmt.Sprintf(middle, "value"),
		"set":    fmt.Sprintf(middle, "set"),
		"category": `
output c over (p, q, r)
if x is low and z is low then c is p with 0.9
if x is high then c is q with 0.8
if z is high then c is r with 0.7`,
		"summed category": `
output c over (p, q, r) { aggregate: sum }
if x is low and z is low then c is p with 0.9
if x is high then c is not q with 0.3
if z is high then c is r with 0.7`,
		"computed": `
var m { a = 2*z + 1 }
if x is low then m is a
if x is high then m = 5
var twice 0..45 = 2 * m { big = ramp(3, 40) }
output y = (twice is big) + x.low`,
		"tsukamoto": `
output y 0..10 { a = ramp(6, 1), b = s_shape(3, 9), defuzzify: weighted_average }
if x is low then y is a
if z is high then y is b with 0.8`,
		"discrete": `
input u over (e, f, g) { A = [0.2, 0.63, 0.3] }
var v over (e, f, g) { C = [0.35, 0.9, 0.45] }
output o over (e, f, g) { F = [0.1, 0.7, 0.33] }
if u is A and x is low then v is C
if v is C then o is F`,
	} {
		t.Run(name, func(t *testing.T) { checkGradient(t, twoInputs+source, true) })
	}
}

func TestGradientByProbes(t *testing.T) {
	for name, source := range map[string]string{
		"state": `
output y
if x is low then y = 0.5*previous(y, 0) + 1
if z is high then y = 2*z`,
		"type-2": `
input w 0..10 { low = between(0.7 * gauss(2, 2), gauss(2, 3)) }
output y
if w is low then y = between(1, 2)
if z is high then y = 2*z`,
	} {
		t.Run(name, func(t *testing.T) { checkGradient(t, twoInputs+source, false) })
	}
}
