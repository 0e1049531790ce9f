package conformance_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/stdlib"
)

type randomModel struct {
	*rand.Rand
	variables []*randomVariable // each reads only those before it
}

type randomVariable struct {
	role, name           string
	low, high            float64
	elements             int           // 0 for a number
	terms                []*randomTerm // nil for a category
	optional, hasDefault bool
	defuzzify, aggregate string
	groups               []*randomGroup
}

type randomTerm struct {
	shape  string
	params []float64
	height float64
}

type randomGroup struct {
	and, or, then, activation string
	rules                     []*randomRule
}

type randomRule struct {
	group     *randomGroup
	condition *randomCondition
	hedge     string
	term      int
	weight    float64
	override  bool
}

type randomCondition struct {
	op       string
	parts    []*randomCondition
	variable *randomVariable
	hedge    string
	term     int
}

func (v *randomVariable) termCount() int {
	if v.terms == nil {
		return v.elements
	}
	return len(v.terms)
}

func (m *randomModel) chance(p float64) bool { return m.Float64() < p }

func (m *randomModel) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// usually returns the first choice most of the time.
func (m *randomModel) usually(choices ...string) string {
	if m.chance(0.55) {
		return choices[0]
	}
	return m.pick(choices...)
}

var (
	straightShapes = []string{"triangle", "trapezoid", "rectangle", "ramp", "points"}
	allShapes      = slices.Sorted(maps.Keys(oracleShapes))
	allHedges      = slices.Sorted(maps.Keys(oracleHedges))
	// A norm with a jump turns rounding into a different answer, unless its
	// operands are straight.
	continuousTNorms = []string{"min", "product", "bounded_difference", "einstein_product", "hamacher_product"}
	continuousSNorms = []string{"max", "algebraic_sum", "bounded_sum", "einstein_sum", "hamacher_sum", "normalized_sum"}
)

func newRandomModel(seed uint64) *randomModel {
	m := &randomModel{Rand: rand.New(rand.NewPCG(seed, 1))}
	for i := range 1 + m.IntN(3) {
		v := m.variable("input", fmt.Sprint("x", i), i > 0 && m.chance(0.3))
		v.optional = i > 0 && m.chance(0.3)
		m.fill(v, allShapes)
		m.variables = append(m.variables, v)
	}
	for i := range 1 + m.IntN(3) {
		m.variables = append(m.variables, m.output(fmt.Sprint("y", i)))
	}
	return m
}

func (m *randomModel) variable(role, name string, discrete bool) *randomVariable {
	v := &randomVariable{role: role, name: name, aggregate: "max"}
	width := math.Pow10(m.IntN(6) - 2)
	v.low = width * float64(m.IntN(5)-2)
	if v.high = v.low + width; discrete {
		v.elements = 2 + m.IntN(3)
	}
	return v
}

func (m *randomModel) fill(v *randomVariable, shapes []string) {
	if v.elements > 0 && m.chance(0.5) {
		return
	}
	for range 1 + m.IntN(6) {
		t := &randomTerm{shape: m.pick(shapes...), height: 1}
		if t.params = m.params(t.shape, v); v.elements > 0 {
			t.params = m.degrees(v.elements)
		} else if m.chance(0.1) && !strings.HasPrefix(v.defuzzify, "weighted") {
			t.height = 0.3 + 0.7*m.Float64()
		}
		v.terms = append(v.terms, t)
	}
}

func (m *randomModel) degrees(n int) (list []float64) {
	for range n {
		list = append(list, max(0, min(1, 1.5*m.Float64()-0.25)))
	}
	return list
}

func (m *randomModel) params(shape string, v *randomVariable) []float64 {
	span := v.high - v.low
	centre := v.low + span*m.Float64()
	width := func() float64 { return span * (0.03 + 0.3*m.Float64()) }
	sign := float64(1 - 2*m.IntN(2))
	b, c := centre-width()/3, centre+width()/3
	a, d := b-width(), c+width()
	return map[string][]float64{
		"triangle": {a, centre, d}, "trapezoid": {a, b, c, d}, "rectangle": {a, d}, "pi_shape": {a, b, c, d},
		"ramp": {centre, centre + sign*width()}, "s_shape": {a, d}, "z_shape": {a, d},
		"points": {a, m.degrees(1)[0], b, 1, centre, m.Float64(), d, m.degrees(1)[0]},
		"gauss":  {centre, width() / 2}, "gauss2": {centre, width() / 2, centre + sign*width()/3, width() / 2},
		"bell": {centre, width(), float64(2+m.IntN(5)) / 2}, "sigmoid": {centre, sign * 2 / width()},
		"sigmoid_difference": {a, 2 / width(), d, 2 / width()}, "sigmoid_product": {a, 2 / width(), d, -2 / width()},
		"concave": {centre + sign*width(), centre}, "cosine": {centre, 2 * width()}, "spike": {centre, 3 * width()},
		"linear": {m.NormFloat64(), centre},
	}[shape]
}

func (m *randomModel) output(name string) *randomVariable {
	v := m.variable("output", name, m.chance(0.15))
	shapes, implications, hedged := allShapes, continuousTNorms, m.chance(0.2)
	v.aggregate = m.usually(append(continuousSNorms[:6:6], "sum", "sum")...)
	if v.elements == 0 {
		v.defuzzify = m.usually(stdlib.Defuzzifiers.Names()...)
		v.hasDefault = m.chance(0.3)
	}
	switch {
	case strings.HasPrefix(v.defuzzify, "weighted"):
		shapes, hedged = [][]string{{"linear"}, {"linear"}, {"ramp", "s_shape", "z_shape", "linear"}}[m.IntN(3)], false
	case strings.HasSuffix(v.defuzzify, "max"): // where the oracle's plateaus are sure to be real
		shapes, implications, hedged, v.aggregate = []string{"trapezoid", "rectangle", "pi_shape"}, continuousTNorms[:2], false, "max"
	case m.chance(0.5):
		if shapes = straightShapes; m.chance(0.2) && v.defuzzify == "centroid" {
			implications, v.aggregate, hedged = stdlib.TNorms.Names(), m.pick(stdlib.SNorms.Names()...), false
		}
	}
	if shapes[0] == "linear" || len(shapes) == 4 {
		v.hasDefault = false
	}
	m.fill(v, shapes)
	for range 1 + m.IntN(5)/4 {
		v.groups = append(v.groups, m.group(v, implications, hedged))
	}
	if m.chance(0.15) {
		v.groups[0].rules[0].override = true
	}
	return v
}

func (m *randomModel) group(v *randomVariable, implications []string, hedged bool) *randomGroup {
	g := &randomGroup{
		and: m.usually(continuousTNorms...), or: m.usually(continuousSNorms...), then: m.usually(implications...),
		activation: m.usually("all", "all", "all", "highest(2)", "last(2, 0.11)", "above(0.21)", "proportional"),
	}
	count := 1 + m.IntN(8)
	if v.aggregate == "max" && m.chance(0.15) { // enough for a screened table
		count = 20 + m.IntN(120)
	}
	for range count {
		rule := &randomRule{group: g, condition: m.condition(m.IntN(3)), term: m.IntN(v.termCount()), weight: 1}
		// Firings near 1 and ties are decided by rounding under some norms and defuzzifiers.
		if m.chance(0.2) || g.activation == "highest(2)" || v.defuzzify != "centroid" || g.then != "min" && g.then != "product" {
			rule.weight = 0.1 + 0.8*m.Float64()
		}
		if hedged {
			rule.hedge = m.usually(allHedges...)
		}
		g.rules = append(g.rules, rule)
	}
	return g
}

func (m *randomModel) condition(depth int) *randomCondition {
	if depth > 0 {
		return &randomCondition{op: m.usually("and", "or", "not"), parts: []*randomCondition{m.condition(depth - 1), m.condition(0)}}
	}
	for {
		// A sum of firings is not a degree.
		if v := m.variables[m.IntN(len(m.variables))]; v.aggregate != "sum" {
			return &randomCondition{variable: v, term: m.IntN(v.termCount()), hedge: m.usually(allHedges...)}
		}
	}
}

func (m *randomModel) record() (cells []float64) {
	for _, v := range m.variables {
		if v.role != "input" {
			continue
		}
		value := []float64{v.low + (v.high-v.low)*(1.1*m.Float64()-0.05)}
		if v.elements > 0 && v.terms == nil {
			value[0] = float64(m.IntN(v.elements))
		} else if v.elements > 0 {
			value = m.degrees(v.elements)
		}
		if v.optional && m.chance(0.3) {
			value = slices.Repeat([]float64{math.NaN()}, len(value))
		}
		cells = append(cells, value...)
	}
	return cells
}

func (m *randomModel) source() string {
	var text strings.Builder
	for _, v := range m.variables {
		v.write(&text)
		for _, g := range v.groups {
			fmt.Fprintf(&text, "rules {\n  and: %s\n  or: %s\n  then: %s\n  activation: %s\n", g.and, g.or, g.then, g.activation)
			for _, r := range g.rules {
				fmt.Fprintf(&text, "  %s if %s then %s is %s t%d with %v\n",
					map[bool]string{true: "override"}[r.override], r.condition, v.name, r.hedge, r.term, r.weight)
			}
			text.WriteString("}\n")
		}
	}
	return text.String()
}

func (v *randomVariable) write(text *strings.Builder) {
	universe := fmt.Sprintf("%v..%v", v.low, v.high)
	if v.elements > 0 {
		universe = "over (" + strings.Join([]string{"t0", "t1", "t2", "t3"}[:v.elements], ", ") + ")"
		if v.terms != nil {
			universe = strings.ReplaceAll(universe, "t", "e")
		}
	}
	fmt.Fprintf(text, "%s %s %s %s {\n", v.role, v.name, universe, map[bool]string{true: "optional"}[v.optional])
	for i, t := range v.terms {
		params := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.params), "[]"), " ", ", ")
		switch {
		case v.elements > 0:
			fmt.Fprintf(text, "  t%d = [%s]\n", i, params)
		case t.shape == "linear":
			fmt.Fprintf(text, "  t%d = %v*x0 + %v\n", i, t.params[0], t.params[1])
		default:
			fmt.Fprintf(text, "  t%d = %v * %s(%s)\n", i, t.height, t.shape, params)
		}
	}
	if v.role == "output" {
		fmt.Fprintf(text, "  aggregate: %s\n", v.aggregate)
	}
	if v.defuzzify != "" {
		fmt.Fprintf(text, "  defuzzify: %s\n  outside: extend\n", v.defuzzify)
	}
	if v.hasDefault {
		fmt.Fprintf(text, "  default: %v\n", v.low)
	}
	text.WriteString("}\n")
}

func (c *randomCondition) String() string {
	switch {
	case c.variable != nil:
		return fmt.Sprintf("%s is %s t%d", c.variable.name, c.hedge, c.term)
	case c.op == "not":
		return fmt.Sprintf("not (%s)", c.parts[0])
	}
	return fmt.Sprintf("(%s %s %s)", c.parts[0], c.op, c.parts[1])
}

// A style is the choices that lead the compiler to one of its defuzzifiers.
type style struct {
	then, aggregate, defuzzify string
	shapes                     []string
}

var styles = []style{
	{"min", "max", "centroid", []string{"triangle"}},
	{"min", "max", "centroid", straightShapes},
	{"min", "max", "centroid", allShapes},
	{"min", "max", "bisector", straightShapes},
	{"min", "sum", "centroid", allShapes},
	{"min", "algebraic_sum", "centroid", []string{"gauss", "triangle", "bell", "rectangle"}},
	{"product", "max", "centroid", straightShapes},
	{"product", "max", "centroid", allShapes},
	{"product", "algebraic_sum", "centroid", allShapes},
	{"einstein_product", "einstein_sum", "centroid", []string{"gauss"}},
	{"min", "max", "weighted_average", []string{"linear"}},
}

// newGridModel has a rule for most combinations of its inputs' terms. Some fire
// only faintly.
func newGridModel(seed uint64) *randomModel {
	m, s := &randomModel{Rand: rand.New(rand.NewPCG(seed, 2))}, styles[seed%uint64(len(styles))]
	conditions := []*randomCondition{nil}
	for i := range 1 + m.IntN(2) + m.IntN(2)*int(truth(s.aggregate == "max")) {
		v := m.variable("input", fmt.Sprint("x", i), false)
		m.fill(v, []string{"triangle", "trapezoid", "gauss"})
		var longer []*randomCondition
		for _, start := range conditions {
			for term := range v.terms {
				next := &randomCondition{variable: v, term: term}
				if start != nil {
					next = &randomCondition{op: "and", parts: []*randomCondition{start, next}}
				}
				longer = append(longer, next)
			}
		}
		m.variables, conditions = append(m.variables, v), longer
	}
	v := m.variable("output", "y", false)
	v.aggregate, v.defuzzify = s.aggregate, s.defuzzify
	m.fill(v, s.shapes)
	g := &randomGroup{and: m.pick("min", "product"), or: "max", then: s.then, activation: "all"}
	scale := []float64{1, 1, 1, 1e-3, 1e-40}[m.IntN(5)]
	for i, condition := range conditions {
		if i == 0 || m.chance(0.9) {
			g.rules = append(g.rules, &randomRule{group: g, condition: condition, term: m.IntN(len(v.terms)), weight: scale * min(1, 0.5+m.Float64())})
		}
	}
	v.groups, m.variables = []*randomGroup{g}, append(m.variables, v)
	return m
}
