package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/stdlib"
)

// A cornerModel mixes formulas with rules, and has only round parameters, so that
// records meet its corners and ties exactly. No oracle could follow it there, but
// a batch must.
type cornerModel struct {
	randomModel
	numbers, terms []string // that may be read so far
	text           strings.Builder
}

var cornerShapes = []string{
	"triangle(-1, 0, 1)", "triangle(0, 0, 2)", "triangle(-2, 1, 1)", "trapezoid(-2, -2, 0, 1)", "trapezoid(-inf, -inf, 0, 1)",
	"rectangle(0, 1)", "ramp(0, 1)", "ramp(1, -1)", "s_shape(-1, 1)", "z_shape(0, 2)", "pi_shape(-2, -1, 0, 2)",
	"points(-1, 0, 0, 1, 0, 0.5, 1, 0.5, 1, 0)", "points(0, 1, 0, 0, 2, 1)", "gauss(0, 0.05)", "gauss(1, 1)", "gauss2(-1, 0.5, 0, 1)",
	"bell(0, 1, 2)", "bell(1, 1, 1.5)", "sigmoid(0, 400)", "sigmoid_difference(-1, 4, 1, 4)", "sigmoid_product(-1, 4, 1, -4)",
	"concave(0, 1)", "cosine(0, 2)", "spike(0, 2)", "0.5 * triangle(-2, 0, 2)",
}

func cornerSource(seed uint64) string {
	m := &cornerModel{randomModel: randomModel{Rand: rand.New(rand.NewPCG(seed, 3))}}
	m.printf("input share 0..1 %s\ninput kind over (a, b, c) %s\n", m.usually("", "optional"), m.usually("", "optional", "{ default: b }"))
	m.printf("input wind over (calm, gale) %s { strong = [0.5, 1] }\n", m.usually("", "optional"))
	m.numbers, m.terms = []string{"share"}, []string{"share", "kind is a", "kind != c", "wind is strong"}
	for _, name := range []string{"x", "y"} {
		m.printf("input %s -2..2 %s { %s, outside: %s%s }\n", name, m.usually("", "optional"), m.shapes(cornerShapes),
			m.pick("clamp", "saturate", "error", "extend"), m.usually("", ", default: 1", ", default: previous or 0"))
		m.offer(name)
	}
	for i := range 1 + m.IntN(3) {
		if name := fmt.Sprint("z", i); m.chance(0.3) {
			m.printf("output %s -2..2 = %s { %s, outside: %s }\n", name, m.number(3), m.shapes(cornerShapes), m.pick("saturate", "extend"))
			m.offer(name)
		} else {
			m.conclude(name)
		}
	}
	return m.text.String()
}

func (m *cornerModel) printf(format string, args ...any) { fmt.Fprintf(&m.text, format, args...) }

func (m *cornerModel) shapes(from []string) string {
	return fmt.Sprintf("a = %s, b = %s, c = %s", m.pick(from...), m.pick(from...), m.pick(from...))
}

func (m *cornerModel) offer(name string) {
	m.numbers = append(m.numbers, name)
	for _, term := range []string{"a", "b", "c", "a", "b", "c", "missing", m.pick(allHedges...) + " a"} {
		m.terms = append(m.terms, name+" is "+term)
	}
}

func (m *cornerModel) number(depth int) string {
	if depth == 0 {
		return m.usually(m.pick(m.numbers...), "0", "1", "-2", "previous(x, 1)", "("+m.pick(m.terms...)+")")
	}
	format := m.pick("(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / (y + %s))", "min(%s, %s)", "max(%s, %s)", "abs(%s - %s)",
		"(-%s * %s)", "(%s + sqrt(y * %s))", "clamp(%s, %s, 2)", "when("+m.degree(1)+", %s, %s)", "when("+m.degree(0)+", %s, %s)")
	return fmt.Sprintf(format, m.number(depth-1), m.number(m.IntN(depth)))
}

func (m *cornerModel) degree(depth int) string {
	switch {
	case depth > 0:
		return fmt.Sprintf(m.usually("(%s and %s)", "(%s or %s)", "not (%s and %s)"), m.degree(depth-1), m.degree(0))
	case m.chance(0.1):
		return fmt.Sprint(m.pick(m.numbers...), m.pick(comparisons...), m.number(0))
	}
	return m.pick(m.terms...)
}

func (m *cornerModel) conclude(name string) {
	conclusion := func() string { return "is " + m.pick("a", "b", "c") }
	aggregate, isNumber := m.usually(append([]string{"max"}, stdlib.SNorms.Names()...)...), false
	switch m.IntN(6) {
	case 0:
		m.printf("output %s over (a, b, c) { aggregate: %s%s }\n", name, aggregate, m.usually("", ", default: c"))
	case 1:
		m.printf("output %s { defuzzify: %s%s }\n", name, m.usually("weighted_average", "weighted_sum"), m.usually("", ", default: 7"))
		conclusion = func() string {
			return "= " + m.usually(m.pick("2*x - y", "share + 1", "0", "-y"), "x * firing()", m.number(1))
		}
	case 2:
		monotone := []string{"ramp(0, 1)", "s_shape(-1, 1)", "z_shape(0, 2)", "sigmoid(0, 4)", "concave(0, 1)", "1", "x"}
		m.printf("output %s -2..2 { %s, defuzzify: weighted_average, outside: extend }\n", name, m.shapes(monotone))
	default:
		m.printf("output %s -2..2 { %s, aggregate: %s, defuzzify: %s, pass: %s }\n", name, m.shapes(cornerShapes[:5+m.IntN(12)]), aggregate,
			m.usually("centroid", "centroid", "bisector"), m.usually("degree", "degree or 0", "value"))
		isNumber = aggregate != "sum"
	}
	m.printf("rules { and: %s, or: %s\n", m.usually(m.pick("min", "product"), m.pick(stdlib.TNorms.Names()...)), m.usually("max", m.pick(continuousSNorms...), "drastic_sum"))
	for range 1 + m.IntN(9) {
		m.printf("  %s if %s then %s %s %s\n", map[bool]string{true: "override"}[m.chance(0.05)], m.degree(m.IntN(3)), name, conclusion(), m.usually("", "with 0.5", "with 1e-310"))
	}
	if m.printf("}\n"); isNumber {
		m.offer(name)
	}
}

// cornerRecords takes round numbers and their neighbours, and some that are no numbers.
func cornerRecords(random *rand.Rand, model *fzr.Model, count int) [][]float64 {
	negativeZero := math.Copysign(0, -1)
	odd := []float64{negativeZero, negativeZero, 5e-324, -5e-324, 1e-310, 1e-160, math.NaN(), math.Copysign(math.NaN(), -1), math.Inf(1), -math.MaxFloat64}
	records := make([][]float64, count)
	for i := range records {
		for _, input := range model.Inputs() {
			low, high := max(input.Low, -1e3), min(input.High, 1e3)
			if input.Elements != nil {
				low, high = 0, 1
			}
			isCategory := input.Elements != nil && input.Cells == 1
			for range input.Cells {
				x := low + (high-low)*float64(random.IntN(9))/8
				switch choice := random.IntN(16); {
				case isCategory && choice == 0:
					x = math.NaN()
				case isCategory:
					x = float64(random.IntN(len(input.Elements)))
				case choice == 0:
					x = odd[random.IntN(len(odd))]
				case choice < 4:
					x = math.Nextafter(x, math.Inf(random.IntN(2)-1))
				case choice < 7:
					x = low + (high-low)*random.Float64()
				}
				records[i] = append(records[i], x)
			}
		}
	}
	return records
}

func TestBatchAgreesOnCorners(t *testing.T) {
	withAndWithoutAssembly(t, func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
			source := cornerSource(seed)
			model, err := fzr.Parse("corners.fzr", []byte(source))
			require.NoError(t, err, source)
			requireBatchAgrees(t, fmt.Sprint("seed ", seed, "\n", source), model, cornerRecords(rand.New(rand.NewPCG(seed, 4)), model, 200))
		}
	})
}

func TestGeneratedCodeAgreesOnCorners(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	for seed := *firstSeed; seed < *firstSeed+*models/10; seed++ {
		source := cornerSource(seed)
		model, err := fzr.Parse("corners.fzr", []byte(source))
		require.NoError(t, err, source)
		records := cornerRecords(rand.New(rand.NewPCG(seed, 4)), model, 200)
		cases = append(cases, gentest.Case{Model: compileSource(t, fmt.Sprint("seed", seed), source), Records: records})
	}
	gentest.Both(t, cases)
}
