package picture

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/runtime"
)

// scaleOf reads an axis off its printed ticks, as a person would, and returns the
// number at a point. Ticks along the foot are centred, and those up the side end there.
func scaleOf(t *testing.T, c *canvas.Canvas, anchor canvas.Anchor) func(point) float64 {
	t.Helper()
	position := func(p point) float64 { return map[canvas.Anchor]float64{canvas.Middle: p.X, canvas.End: p.Y}[anchor] }
	var positions, numbers []float64
	for _, text := range c.Texts {
		if number, err := strconv.ParseFloat(text.Text, 64); err == nil && text.Anchor == anchor && !text.Bold {
			positions, numbers = append(positions, position(text.At)), append(numbers, number)
		}
	}
	require.Greater(t, len(numbers), 1)
	return func(p point) float64 {
		return numbers[0] + (position(p)-positions[0])*(numbers[1]-numbers[0])/(positions[1]-positions[0])
	}
}

// numbersOf reads a path off both axes.
func numbersOf(t *testing.T, c *canvas.Canvas, path ...point) []point {
	t.Helper()
	x, y := scaleOf(t, c, canvas.Middle), scaleOf(t, c, canvas.End)
	return mapped(path, func(p point) point { return canvas.Pt(x(p), y(p)) })
}

// measure returns a polygon's area, and the x of its centre.
func measure(polygon []point) (area, centre float64) {
	for i, p := range polygon {
		q := polygon[(i+1)%len(polygon)]
		cross := p.X*q.Y - q.X*p.Y
		area, centre = area+cross/2, centre+(p.X+q.X)*cross/6
	}
	return math.Abs(area), centre / area
}

func givenX(x float64) string {
	return fmt.Sprintf("test \"t\" {\n given x = %v\n expect y = 0 within 1000\n}\n", x)
}

func TestTerms(t *testing.T) {
	t.Parallel()
	const source = `input x 0..10 { low = ramp(6, 2), needle = triangle(7, 7.0001, 7.0002), square = (x / 10) ^ 2
		vague = between(triangle(2, 5, 8), triangle(0, 5, 10)) }
		output y 0..1 { no, yes }
		if x is low then y is yes
		`
	m := compiled(t, source+givenX(3))
	c := drawn(t, m, "terms", "x", withRecord)
	assert.Subset(t, textsOf(c), []string{"x = 3", "low 0.75", "needle", "square 0.09", "vague 0.33 to 0.6"})
	for tip, degree := range map[string]float64{"low 0.75": 0.75, "vague 0.33": 1.0 / 3, "vague 0.6": 0.6} {
		at := numbersOf(t, c, tipped(c, tip)[0].Centre)[0]
		assert.InDeltaSlice(t, []float64{3, degree}, []float64{at.X, at.Y}, 1e-9, tip)
	}
	assert.True(t, slices.ContainsFunc(numbersOf(t, c, tipped(c, "needle")[0].Paths[0]...), func(p point) bool { return p.Y > 0.999 }))
	for _, p := range numbersOf(t, c, tipped(c, "square")[0].Paths[0]...) {
		assert.InDelta(t, p.X*p.X/100, p.Y, 1e-9)
	}
	footprint, _ := measure(numbersOf(t, c, tipped(c, "vague")[0].Paths[0]...))
	assert.InDelta(t, 5-3, footprint, 0.01)

	earlier := compiled(t, strings.Replace(source, "ramp(6, 2)", "ramp(9, 8)", 1)).Model
	c = drawn(t, m, "terms", "x", Options{Earlier: earlier})
	old := filtered(c.Shapes, func(s canvas.Shape) bool { return s.Dashed })[0]
	assert.InDelta(t, 8, numbersOf(t, c, old.Paths[0][1])[0].X, 1e-6)
	assert.NotContains(t, textsOf(c), "low 0.75", "without a record")
}

func TestTheOutputSetBalancesOnItsValue(t *testing.T) {
	t.Parallel()
	for name, output := range map[string]string{
		"whole end terms": "{ a, b, c }\n if x is low then y is a\n if x is high then y is b",
		"hedges":          "{ a = gauss(20, 9), b = gauss(70, 20) }\n if x is low then y is very a\n if x is high then y is not b with 0.6",
		"sums":            "{ a, b, c, aggregate: sum }\n rules { then: product\n if x is low then y is b\n if x is low then y is b\n if x is high then y is c\n}",
	} {
		m := compiled(t, "input x 0..1 { low, high }\n output y 0..100 "+output+"\n"+givenX(0.3))
		c, y := drawn(t, m, "output", "y", withRecord), m.Cells(m.Model.Named["y"])[0]
		outline := numbersOf(t, c, slices.Concat(tipped(c, "the aggregated set")[0].Paths...)...)
		_, centre := measure(append(outline, canvas.Pt(outline[len(outline)-1].X, 0), canvas.Pt(outline[0].X, 0)))
		assert.InDelta(t, y, centre, 0.1, name)
		assert.InDelta(t, y, numbersOf(t, c, tipped(c, m.Describe(m.Model.Named["y"]))[0].Paths[0][0])[0].X, 1e-9, name)
	}
}

func TestOutputOfNumbersAndOfNothing(t *testing.T) {
	t.Parallel()
	const source = "input x 0..10 { low = ramp(4, 0), mid = triangle(0, 4, 6) }\n output y { default: 0 }\n if x is low then y = 2 * x\n if x is mid then y = 10\n"
	m := compiled(t, source+givenX(1))
	assert.Equal(t, [][]any{{2.0, 0.75}, {10.0, 0.25}}, rowsOf(t, m, "output", "y", withRecord))
	assert.Subset(t, textsOf(drawn(t, m, "output", "y", withRecord)), []string{"y = 4, from 2 rules that fired", "line 3: 0.75"})
	assert.Contains(t, textsOf(drawn(t, compiled(t, source+givenX(8)), "output", "y", withRecord)), "y = 0, by default: no rule fired")
}

// The surface repeats only some steps, and must give what a whole run gives.
func TestSurfacesAgreeWithTheInterpreter(t *testing.T) {
	t.Parallel()
	const throughClauses = `input a 0..10 { low, high }
		input b 0..10 { low, high }
		input held 0..1
		var relation limit(at: number)
		limit(2)
		limit(7)
		above(L) :- limit(L), a > L
		var n 0..2 = count { above(_) } { few, many }
		output y 0..1 { no, yes }
		if n is many and b is high then y is yes
		if b is low and held > 0.5 then y is no
		test "t" { given a = 1, b = 2, held = 0.7
		  expect y = 0 within 1 }`
	for variable, m := range map[string]*runtime.Machine{"next": example(t, "mackey_glass"), "tip": example(t, "tipper"), "y": compiled(t, throughClauses)} {
		axes, rows := Axes(m.Model, variable), rowsOf(t, m, "surface", variable, withRecord)
		require.Len(t, rows, 21*21)
		for _, row := range rows {
			for i, axis := range axes[:2] {
				m.Inputs()[m.Model.Named[axis].Given] = row[i].(float64)
			}
			require.NoError(t, m.Run(nil))
			require.Equal(t, value(m.Cells(m.Model.Named[variable])[0]), row[2], "%s at %v", variable, row)
		}
	}
}

func TestAComputedAxis(t *testing.T) {
	t.Parallel()
	m := example(t, "loan")
	assert.Equal(t, []string{"score", "burden"}, Axes(m.Model, "verdict"))
	rows := rowsOf(t, m, "surface", "verdict", Options{Record: true, X: "burden"})
	assert.Equal(t, []any{"approve", "review"}, []any{rows[0][1], rows[len(rows)-1][1]})
	assert.Contains(t, prose(drawn(t, m, "surface", "verdict", Options{})), `Held, as in the test "a good score and little debt": job = permanent, bankrupt = no.`)
}

func TestRegions(t *testing.T) {
	t.Parallel()
	m := compiled(t, `input a, b 0..10
		output kind over (near, far)
		output size 0..1 { small, large }
		if a^2 + b^2 < 25 then kind is near and size is small
		if a^2 + b^2 > 64 then kind is far and size is large
		test "t" { given a = 1, b = 2
		  expect kind = near }`)
	c := drawn(t, m, "surface", "kind", withRecord)
	far, _ := measure(numbersOf(t, c, tipped(c, "far")[0].Paths[0]...))
	assert.InDelta(t, 100-16*math.Pi, far, 0.2)
	valued := 0.0
	for _, loop := range tipped(c, "near")[0].Paths { // far is painted over it
		area, _ := measure(numbersOf(t, c, loop...))
		valued += area
	}
	assert.InDelta(t, 6.25*math.Pi, valued-far, 0.2, "the rest shows the hatching")
	at := numbersOf(t, c, tipped(c, "kind = near")[0].Centre)[0]
	assert.InDeltaSlice(t, []float64{1, 2}, []float64{at.X, at.Y}, 1e-9)

	c = drawn(t, m, "surface", "size", Options{Record: true, X: "a"})
	gap := numbersOf(t, c, tipped(c, "no value")[1].Paths[0]...)
	assert.InDeltaSlice(t, []float64{math.Sqrt(21), math.Sqrt(60)}, []float64{gap[0].X, gap[1].X}, 0.02)
	assert.Contains(t, textsOf(c), "Held: b = 2.")
	assert.Contains(t, textsOf(drawn(t, m, "surface", "size", withRecord)), "no value")
}

func TestTokensStepThroughTheRings(t *testing.T) {
	t.Parallel()
	m := example(t, "dpn_unsupervised")
	require.Equal(t, 4, Steps(m.Model))
	tokens := func(step int) []string {
		return filtered(textsOf(drawn(t, m, "rings", "", Options{Record: true, Step: step})), func(text string) bool { return strings.Contains(text, ": [") })
	}
	assert.Len(t, tokens(1), 3)
	assert.Contains(t, tokens(2), "Y1: [0.3, 0.6, 0.4]")
	assert.Len(t, tokens(2), 4)
	assert.Contains(t, tokens(3), "O: [0.2, 0.8, 0.3]")

	c := drawn(t, m, "rings", "", Options{})
	core := c.Texts[slices.Index(textsOf(c), "core")].At
	radius := func(tip string) float64 { return tipped(c, tip)[0].Centre.Distance(core) }
	assert.InDelta(t, radius("X1"), radius("X3"), 1e-9)
	assert.IsDecreasing(t, []float64{radius("in training it holds the error, and every change made"), radius("X1"), radius("Y1"), radius("O")})
}

func TestMatrices(t *testing.T) {
	t.Parallel()
	m := example(t, "dpn_unsupervised")
	assert.Equal(t, []any{[]string{"a2", "b2"}, 0.3, 0.6, 0.4}, rowsOf(t, m, "relation", "Y1", Options{})[4][1:])
	assert.Equal(t, []any{-1.0, -1.0, 0.0, 1.0, 0.0}, rowsOf(t, m, "incidence", "", Options{})[0][2:])

	c := drawn(t, example(t, "loan"), "rules", "verdict", withRecord)
	assert.Contains(t, textsOf(c), "4 rules, of which 1 fired; verdict = approve")
	c = drawn(t, compiled(t, "input x 0..1 { lo, hi }\n var z 0..1 = x { lo, hi }\n output y 0..1 { p, q, r, s }\n table x, z -> y {\n lo hi\n lo p q\n hi r s\n}\n"+givenX(0.9)), "rules", "y", withRecord)
	at := func(words string) point { return c.Texts[slices.Index(textsOf(c), words)].At }
	assert.True(t, at("q").X > at("p").X && at("q").Y == at("p").Y && at("r").X == at("p").X && at("r").Y > at("p").Y, "a grid")
	assert.InDelta(t, at("s").X, at("0.9").X, 1e-9)
}

// gridModel has a rule for each choice of one of five terms for each input.
func gridModel(inputs int) string {
	var source strings.Builder
	given := make([]string, inputs)
	for i := range inputs {
		fmt.Fprintf(&source, "input x%d 0..1 { t0, t1, t2, t3, t4 }\n", i)
		given[i] = fmt.Sprintf("x%d = 0.3", i)
	}
	source.WriteString("output y 0..1 { t0, t1, t2, t3, t4 }\n")
	for rule := range int(math.Pow(5, float64(inputs))) {
		conditions := mapped(upTo(inputs), func(i int) string { return fmt.Sprintf("x%d is t%d", i, rule/int(math.Pow(5, float64(i)))%5) })
		fmt.Fprintf(&source, "if %s then y is t%d\n", strings.Join(conditions, " and "), rule%7%5)
	}
	return source.String() + "test \"t\" {\n given " + strings.Join(given, ", ") + "\n expect y = 0 within 1\n}\n"
}

func TestLargeModelsSayWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	m := compiled(t, gridModel(5))
	for _, p := range List(m.Model) {
		assert.Less(t, len(drawn(t, m, p.View, p.Variable, withRecord).SVG()), 100_000, p)
	}
	assert.Contains(t, prose(drawn(t, m, "rings", "", withRecord)), "32 of 3,125 transitions fired")
	assert.Contains(t, prose(drawn(t, m, "rings", "", withRecord)), "3,109 rules")
	assert.Contains(t, prose(drawn(t, m, "rules", "y", withRecord)), "Left out: 3,100 rules, all but the strongest.")
	assert.Contains(t, textsOf(drawn(t, m, "incidence", "", withRecord)), "t1 to t3125")
	assert.Len(t, rowsOf(t, m, "rules", "y", withRecord), 3125, "a table has it all")

	chain := "input v0 0..1 { lo, hi }\n"
	for i := 1; i <= 40; i++ {
		chain += fmt.Sprintf("output v%d 0..1 { lo, hi }\n if v%d is lo then v%[1]d is hi\n", i, i-1)
	}
	assert.Subset(t, textsOf(drawn(t, compiled(t, chain), "rings", "", Options{})), []string{"rings 3 to 38", "36 places", "ring 40", "v40"})
}

func BenchmarkDraw(b *testing.B) {
	m := compiled(b, gridModel(4))
	for _, p := range List(m.Model) {
		if p.Variable == "y" || p.Variable == "" {
			b.Run(p.View, func(b *testing.B) {
				for b.Loop() {
					c, err := Draw(m, p, withRecord)
					require.NoError(b, err)
					b.ReportMetric(float64(len(c.SVG())), "bytes")
				}
			})
		}
	}
}
