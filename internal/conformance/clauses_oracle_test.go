package conformance_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A random program is kept as data, so that the naive evaluator shares nothing
// with the parser or the compiler. It tries every assignment of every clause
// until nothing changes.

// domain holds every value that a fact can have, as a text or as a number.
var domain = []int{0, 1, 2, 3}

type testRelation struct {
	name    string
	numeric []bool // by column
	level   int    // 0 for an input; a clause negates and aggregates only lower ones
	keeps   string // "min" or "max", of its last column; then it reads only itself and the inputs
}

// A testAtom's arguments are variables, _, the input who, or constants.
type testAtom struct {
	*testRelation
	args []string
}

type testLiteral struct {
	text   string
	degree func(w world, env map[string]int) float64
}

type testClause struct {
	head      testAtom
	body      []testLiteral
	variables []string
	weight    float64
}

type testProgram struct {
	relations []*testRelation
	clauses   []testClause
}

// A world is a record, and all facts found so far by relation.
type world struct {
	who   int
	heat  float64
	facts map[string]map[[3]int]float64
}

func (a testAtom) String() string {
	if len(a.args) == 0 {
		return a.name
	}
	return a.name + "(" + strings.Join(a.args, ", ") + ")"
}

func (w world) valueOf(arg string, env map[string]int) int {
	if constant, err := strconv.Atoi(arg); err == nil {
		return constant
	} else if arg == "who" {
		return w.who
	}
	return env[arg]
}

// each visits the facts that fit an atom, in which free stands for any value.
func (w world) each(a testAtom, env map[string]int, free string, visit func(row [3]int, degree float64)) {
	for row, degree := range w.facts[a.name] {
		fits := true
		for i, arg := range a.args {
			fits = fits && (arg == "_" || arg == free || w.valueOf(arg, env) == row[i])
		}
		if fits {
			visit(row, degree)
		}
	}
}

func (w world) best(a testAtom, env map[string]int) (best float64) {
	w.each(a, env, "_", func(_ [3]int, degree float64) { best = max(best, degree) })
	return best
}

func (w world) add(name string, row [3]int, degree float64) bool {
	if degree <= w.facts[name][row] {
		return false
	}
	if w.facts[name] == nil {
		w.facts[name] = map[[3]int]float64{}
	}
	w.facts[name][row] = degree
	return true
}

// solutions visits every assignment of a clause's variables, with its degree.
func (w world) solutions(c testClause, env map[string]int, visit func(row [3]int, degree float64)) {
	if len(env) < len(c.variables) {
		next := c.variables[len(env)]
		for _, x := range domain {
			env[next] = x
			w.solutions(c, env, visit)
		}
		delete(env, next)
		return
	}
	degree := 1.0
	for i := 0; i < len(c.body) && degree > 0; i++ {
		degree = min(degree, c.body[i].degree(w, env))
	}
	var row [3]int
	for i, arg := range c.head.args {
		row[i] = w.valueOf(arg, env)
	}
	if c.head.keeps != "" {
		degree = truth(degree > 0.5)
	}
	visit(row, degree*c.weight)
}

func (p testProgram) naive(w world) {
	for level := range topLevel + 1 {
		for changed := true; changed; {
			changed = false
			for _, c := range p.clauses {
				if c.head.level == level {
					w.solutions(c, map[string]int{}, func(row [3]int, degree float64) { changed = w.add(c.head.name, row, degree) || changed })
				}
			}
		}
		w.keepBest(p.relations[len(p.relations)-1])
	}
}

// keepBest drops all but the best of the values that were derived for each key.
func (w world) keepBest(r *testRelation) {
	for row := range w.facts[r.name] {
		for other := range w.facts[r.name] {
			if other[0] == row[0] && other[1] != row[1] && other[1] < row[1] == (r.keeps == "min") {
				delete(w.facts[r.name], row)
			}
		}
	}
}

// optimalClauses make the best of a number along the edges. Their steps may go either way, and come to rest at the ends of the domain.
func optimalClauses(rng *rand.Rand, edge, best *testRelation) []testClause {
	type env = map[string]int
	atom := func(r *testRelation, args ...string) testLiteral { return present(testAtom{r, args}) }
	step := func(from, to string) testClause {
		by := oneOf(rng, -1, 0, 1, 1, 2)
		body := []testLiteral{atom(best, "A", "N"), atom(edge, from, to), {
			fmt.Sprintf("M = clamp(N + %d, 0, 3)", by), func(_ world, e env) float64 { return truth(e["M"] == min(max(e["N"]+by, 0), 3)) },
		}}
		if rng.IntN(3) == 0 && best.keeps == "min" {
			body = append(body, testLiteral{"N < 3", func(_ world, e env) float64 { return truth(e["N"] < 3) }})
		}
		return testClause{testAtom{best, []string{"B", "M"}}, body, []string{"A", "B", "N", "M"}, 1}
	}
	return []testClause{
		{testAtom{best, []string{oneOf(rng, "who", "0"), oneOf(rng, "0", "1", "2")}}, nil, nil, 1},
		{testAtom{best, []string{"A", oneOf(rng, "1", "2", "3")}}, []testLiteral{atom(edge, "A", "A")}, []string{"A"}, 1},
		step("A", "B"), step("B", "A"),
	}
}

// listed spells a relation's facts as gentest does, sorted.
func (w world) listed(r *testRelation) (list []string) {
	for _, row := range slices.SortedFunc(maps.Keys(w.facts[r.name]), func(a, b [3]int) int { return slices.Compare(a[:], b[:]) }) {
		list = append(list, strings.TrimSpace(fmt.Sprint(strings.Trim(fmt.Sprint(row[:len(r.numeric)]), "[]"), " ", w.facts[r.name][row])))
	}
	return list
}

func (p testProgram) source() string {
	text := "input who: name\ninput heat 0..1\ninput size 0..3 optional { small, large }\nknown(0)\nknown(1)\nknown(2)\nknown(3)\n"
	for _, r := range p.relations {
		columns := make([]string, len(r.numeric))
		for i, isNumber := range r.numeric {
			if columns[i] = fmt.Sprint("c", i); isNumber {
				columns[i] += ": number"
			}
		}
		if r.keeps != "" {
			columns[1] = "c1: " + r.keeps
		}
		text += fmt.Sprintln(map[bool]string{true: "input", false: "output"}[r.level == 0 && r.keeps == ""], "relation", testAtom{r, columns}, "distinct")
	}
	for _, c := range p.clauses {
		text += c.head.String()
		if len(c.body) > 0 {
			text += " :- " + c.bodyText()
		}
		if c.weight < 1 {
			text += fmt.Sprint(" with ", c.weight)
		}
		text += "\n"
	}
	return text
}

func (c testClause) bodyText() string {
	var texts []string
	for _, l := range c.body {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, ", ")
}

const topLevel = 2

func oneOf[T any](rng *rand.Rand, list ...T) T { return list[rng.IntN(len(list))] }

func randomProgram(rng *rand.Rand) (p testProgram) {
	for i, level := range []int{0, 0, 0, 1, 1, 2, 2} {
		r := &testRelation{name: fmt.Sprint("r", i), level: level}
		for range oneOf(rng, 0, 1, 2, 2, 2, 2, 3) {
			r.numeric = append(r.numeric, rng.IntN(4) == 0)
		}
		p.relations = append(p.relations, r)
	}
	p.relations[0].numeric, p.relations[3].numeric = []bool{false, false}, []bool{false, false}
	best := &testRelation{name: "r7", numeric: []bool{false, true}, keeps: oneOf(rng, "min", "max")}
	p.relations, p.clauses = append(p.relations, best), optimalClauses(rng, p.relations[0], best)
	for _, r := range p.relations[3:7] {
		for range 1 + rng.IntN(3) {
			p.clauses = append(p.clauses, p.randomClause(rng, r))
		}
	}
	// A closure in one of its forms, since chance seldom makes one.
	edge, path := p.relations[0], p.relations[3]
	p.clauses = append(p.clauses,
		testClause{testAtom{path, []string{"A", "B"}}, []testLiteral{present(testAtom{edge, []string{"A", "B"}})}, []string{"A", "B"}, 1},
		testClause{testAtom{path, []string{"A", "C"}}, []testLiteral{
			present(testAtom{oneOf(rng, edge, path), []string{"A", "B"}}), present(testAtom{oneOf(rng, edge, path), []string{"B", "C"}}),
		}, []string{"A", "B", "C"}, oneOf(rng, 1, 1, 1, 0.75)})
	return p
}

func present(a testAtom) testLiteral {
	return testLiteral{a.String(), func(w world, env map[string]int) float64 { return w.best(a, env) }}
}

// A clauseMaker writes a safe body. A name's first letter tells its type.
type clauseMaker struct {
	testProgram
	rng *rand.Rand
	testClause
}

// The leading _ spares them the check for variables that are used once.
var variablesOf = map[bool][]string{false: {"_A", "_B", "_C"}, true: {"_N", "_M"}}

func (m *clauseMaker) bound(isNumber bool) []string {
	return slices.DeleteFunc(slices.Clone(variablesOf[isNumber]), func(name string) bool { return !slices.Contains(m.variables, name) })
}

// known picks a bound variable, or else a constant.
func (m *clauseMaker) known(isNumber bool) string {
	if bound := m.bound(isNumber); len(bound) > 0 && m.rng.IntN(8) > 0 {
		return oneOf(m.rng, bound...)
	} else if !isNumber && m.rng.IntN(2) == 0 {
		return "who"
	}
	return fmt.Sprint(oneOf(m.rng, domain...))
}

func (m *clauseMaker) bind(isNumber bool) string {
	name := oneOf(m.rng, variablesOf[isNumber]...)
	if !slices.Contains(m.variables, name) {
		m.variables = append(m.variables, name)
	}
	return name
}

func (m *clauseMaker) atom(highest int, binds bool) testAtom {
	a := testAtom{testRelation: oneOf(m.rng, slices.DeleteFunc(slices.Clone(m.relations), func(r *testRelation) bool { return r.level > highest })...)}
	for _, isNumber := range a.numeric {
		switch n := m.rng.IntN(8); {
		case n == 0 || !binds && n < 3:
			a.args = append(a.args, "_")
		case n == 1 || !binds:
			a.args = append(a.args, m.known(isNumber))
		default:
			a.args = append(a.args, m.bind(isNumber))
		}
	}
	return a
}

// extra makes a literal that is no plain atom.
func (m *clauseMaker) extra(level int) testLiteral {
	type env = map[string]int
	isNumber := m.rng.IntN(2) == 0
	x, y, a := m.known(isNumber), m.known(isNumber), m.atom(level-1, false)
	switch kind := m.rng.IntN(10); {
	case kind == 8 && isNumber:
		z, step := m.bind(true), oneOf(m.rng, 1, 1, 2)
		return testLiteral{fmt.Sprintf("%s = range(%s, %s + 1, %d)", z, x, y, step), func(w world, e env) float64 {
			return truth(w.valueOf(x, e) <= e[z] && e[z] <= w.valueOf(y, e) && (e[z]-w.valueOf(x, e))%step == 0)
		}}
	case kind >= 8:
		return m.alternatives(level)
	case kind == 0 && x[0] == '_' && y[0] == '_':
		return testLiteral{x + " <= " + y, func(w world, e env) float64 { return truth(w.valueOf(x, e) <= w.valueOf(y, e)) }}
	case kind <= 1:
		return testLiteral{x + " != " + y, func(w world, e env) float64 { return truth(w.valueOf(x, e) != w.valueOf(y, e)) }}
	case kind == 2 && isNumber:
		z := m.bind(true)
		return testLiteral{z + " = (" + x + " + 1) % 4", func(w world, e env) float64 { return truth(e[z] == (w.valueOf(x, e)+1)%4) }}
	case kind == 2:
		z := m.bind(false)
		return testLiteral{z + ` = "1"`, func(_ world, e env) float64 { return truth(e[z] == 1) }}
	case kind == 3 && isNumber:
		return testLiteral{x + " is size.large", func(w world, e env) float64 { return float64(w.valueOf(x, e)) / 3 }}
	case kind == 3:
		return testLiteral{"(heat or " + a.String() + ")", func(w world, e env) float64 { return max(w.heat, w.best(a, e)) }}
	case kind == 4 || kind == 5:
		return m.aggregate(a)
	}
	return testLiteral{"not " + a.String(), func(w world, e env) float64 { return 1 - w.best(a, e) }}
}

// alternatives makes an `or` of two atoms that have the same variables, which may be new.
func (m *clauseMaker) alternatives(level int) testLiteral {
	x, y := m.bind(false), m.bind(false)
	a, b := testAtom{m.relations[0], []string{x, y}}, testAtom{m.relations[oneOf(m.rng, 0, 3*min(level, 1))], []string{y, x}}
	return testLiteral{a.String() + " or " + b.String(), func(w world, e map[string]int) float64 { return max(w.best(a, e), w.best(b, e)) }}
}

func (m *clauseMaker) aggregate(a testAtom) testLiteral {
	function, before, place := "count", "", slices.Index(a.numeric, true)
	if place >= 0 {
		function, before, a.args[place] = oneOf(m.rng, "count", "sum", "min", "max"), "V : ", "V"
	}
	z := m.bind(true)
	return testLiteral{fmt.Sprintf("%s = %s { %s%s } %% 4", z, function, before, a), func(w world, e map[string]int) float64 {
		var values []int
		w.each(a, e, "V", func(row [3]int, degree float64) {
			if degree > 0.5 {
				values = append(values, row[max(place, 0)])
			}
		})
		slices.Sort(values)
		result := 0
		switch {
		case function == "count" && place >= 0:
			result = len(slices.Compact(values))
		case function == "count":
			result = len(values)
		case function == "sum":
			for _, x := range values {
				result += x
			}
		case len(values) == 0:
			return 0
		default:
			result = values[map[string]int{"max": len(values) - 1}[function]]
		}
		return truth(e[z] == result%4)
	}}
}

func (p testProgram) randomClause(rng *rand.Rand, r *testRelation) testClause {
	m := &clauseMaker{testProgram: p, rng: rng}
	for range oneOf(rng, 0, 1, 1, 2, 2, 3, 3, 4) {
		m.body = append(m.body, present(m.atom(r.level, true)))
	}
	for range oneOf(rng, 0, 0, 1, 1, 2) {
		m.body = append(m.body, m.extra(r.level))
	}
	rng.Shuffle(len(m.body), func(i, j int) { m.body[i], m.body[j] = m.body[j], m.body[i] })
	m.head, m.weight = testAtom{testRelation: r}, oneOf(rng, 1, 1, 1, 0.75)
	for _, isNumber := range r.numeric {
		m.head.args = append(m.head.args, m.known(isNumber))
	}
	return m.testClause
}

func (p testProgram) randomWorld(rng *rand.Rand) world {
	w := world{who: oneOf(rng, domain...), heat: oneOf(rng, 0, 0.375, 1), facts: map[string]map[[3]int]float64{}}
	degrees := oneOf(rng, []float64{1}, []float64{1, 0.875, 0.625, 0.5, 0.25})
	for _, r := range p.relations[:3] {
		for range rng.IntN(int(math.Pow(2.6, float64(len(r.numeric)))) + 1) {
			var row [3]int
			for i := range r.numeric {
				row[i] = oneOf(rng, domain...)
			}
			w.add(r.name, row, oneOf(rng, degrees...))
		}
	}
	return w
}
