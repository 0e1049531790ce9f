package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A subject is one way in which inputs grow.
type subject struct {
	name         string
	small, large int
	files        func(random *rand.Rand, size int) files
	setUp        []string
	jobs         []job
}

type files map[string]string

type job struct{ name, command string }

// modelJobs are those that any model.fzr has, with one record in one.jsonl.
var modelJobs = []job{
	{"fmt", "fzr fmt model.fzr"},
	{"check", "fzr check model.fzr"},
	{"run", "fzr run model.fzr one.jsonl"},
	{"explain", "fzr explain model.fzr one.jsonl"},
	{"show", "fzr show model.fzr"},
	{"REPL, five edits", `for i in 1 2 3 4 5; do echo "output extra$i = $i"; done | fzr repl model.fzr`},
	{"editor, seven requests", "fzr lsp < editor.rpc"},
	{"Load from Go", "door load model.fzr"},
	{"test --cover", "fzr test --cover model.fzr one.jsonl"},
	{"diff on a record", "fzr diff model.fzr model.fzr one.jsonl"},
	{"build", "fzr build model.fzr -o model"},
	{"go build of that", `echo "package model; const _ = $$" > model/fresh.go; go build ./model; rm model/fresh.go`},
}

// plainJobs are for a model without facts or engines.
var plainJobs = append(slices.Clip(modelJobs), job{"diff with itself", "fzr diff model.fzr model.fzr"})

var toC = job{"build to C", "fzr build model.fzr --target c -o c"}

// failing is for a command whose answer is no, and which so exits with 1.
func failing(command string) string { return command + "; test $? = 1" }

var subjects = []subject{
	{name: "rules", small: 20, large: 2_000, files: rules, setUp: []string{"fzr convert model.fzr -o model.fll"}, jobs: append(slices.Clip(plainJobs), toC,
		job{"convert to .fcl", "fzr convert model.fzr -o model.fcl"}, job{"run of .fll", "fzr run model.fll one.jsonl"},
		job{"train on 500 rows", "fzr train model.fzr data.csv -o trained.fzr --epochs 3"})},
	{name: "variables in a chain", small: 5, large: 300, files: chain, jobs: append(slices.Clip(plainJobs), toC)},
	{name: "used models", small: 2, large: 50, files: uses, jobs: modelJobs},
	{name: "rows", small: 100, large: 50_000, files: rows, jobs: []job{
		{"run, CSV", "fzr run model.fzr data.csv"},
		{"run, JSON Lines", "fzr run model.fzr data.jsonl"},
		{"run --degrees --keep", "fzr run model.fzr data.csv --degrees --keep"},
		{"run, a state for each id", "fzr run stateful.fzr data.jsonl"},
		{"explain", "fzr explain model.fzr data.csv"},
		{"score", "fzr score model.fzr data.csv"},
		{"train", "fzr train model.fzr data.csv -o trained.fzr"},
		{"induce", "fzr induce data.csv --target y -o induced.fzr"},
	}},
	{name: "clauses", small: 10, large: 300, files: clauses, jobs: modelJobs},
	{name: "facts", small: 20, large: 20_000, files: forest, jobs: []job{
		{"query --count", "fzr query model.fzr 'g.path(X, Y)' --facts facts --count"},
		{"query, all answers", "fzr query model.fzr 'g.path(X, Y)' --facts facts"},
		{"query --explain", "fzr query model.fzr 'g.path(n0, X)' --facts facts --explain"},
		{"components", "fzr query model.fzr 'g.component(X, L)' --facts facts --count"},
		{"run", "fzr run model.fzr --facts facts"},
		{"explain", "fzr explain model.fzr --facts facts"},
		{"fmt, facts in the source", "fzr fmt inline.fzr"},
		{"run, facts in the source", "fzr run inline.fzr"},
	}},
	{name: "nodes to colour", small: 10, large: 2_000, files: colouring, jobs: []job{
		{"solve", "fzr solve model.fzr --facts facts"},
		{"explain", "fzr explain model.fzr --facts facts"},
		{"show", "fzr show model.fzr --facts facts"},
	}},
	{name: "classes of patterns", small: 5, large: 500, files: classes, jobs: modelJobs},
	{name: "objects", small: 20, large: 300, files: objects, setUp: []string{"fzr train draft.fzr data.jsonl -o model.fzr"}, jobs: []job{
		{"train", "fzr train draft.fzr data.jsonl -o again.fzr"},
		{"run of one, trained", "fzr run model.fzr one.jsonl"},
		{"match --count", "fzr match fixed.fzr data.jsonl --count"},
		{"build", "fzr build model.fzr -o model"},
	}},
	{name: "readings for resonance", small: 200, large: 20_000, files: readings, setUp: []string{"fzr train draft.fzr data.csv -o model.fzr"}, jobs: []job{
		{"train", "fzr train draft.fzr data.csv -o again.fzr"},
		{"run of one, trained", "fzr run model.fzr one.jsonl"},
		{"run", "fzr run model.fzr data.csv"},
		{"learn on the stream", "rm -f state; fzr run online.fzr data.csv --state state"},
		{"build", "fzr build model.fzr -o model"},
	}},
	{name: "signals", small: 30, large: 2_000, files: signals, setUp: []string{"fzr train draft.fzr data.jsonl -o model.fzr"}, jobs: []job{
		{"train", "fzr train draft.fzr data.jsonl -o again.fzr"},
		{"run of one, trained", "fzr run model.fzr one.jsonl"},
		{"run", "fzr run model.fzr data.jsonl"},
		{"explain", "fzr explain model.fzr data.jsonl"},
		{"build", "fzr build model.fzr -o model"},
	}},
}

// lines joins n of them.
func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// numbers draws n from 0..10, joined by commas.
func numbers(random *rand.Rand, n int) string {
	return strings.Join(strings.Fields(lines(n, func(int) string { return fmt.Sprintf("%.3f", 10*random.Float64()) })), ",")
}

const sixInputs = `{"a":1,"b":2.5,"c":4,"d":5.5,"e":7,"f":8.5}`

func rules(random *rand.Rand, size int) files {
	const terms = "t0, t1, t2, t3, t4, t5, t6"
	cells := random.Perm(7 * 7 * 7 * 7 * 7 * 7)
	rule := func(i int) string {
		var conditions []string
		for _, input := range "abcdef" {
			conditions, cells[i] = append(conditions, fmt.Sprintf("%c is t%d", input, cells[i]%7)), cells[i]/7
		}
		return fmt.Sprintf("if %s then y is t%d", strings.Join(conditions, " and "), random.IntN(7))
	}
	return files{
		"model.fzr": "input a, b, c, d, e, f 0..10 { " + terms + " }\noutput y 0..10 { " + terms + ", default: 5 }\n" + lines(size, rule),
		"one.jsonl": sixInputs, "data.csv": "a,b,c,d,e,f,y\n" + lines(500, func(int) string { return numbers(random, 7) }),
	}
}

func chain(random *rand.Rand, size int) files {
	return files{"one.jsonl": `{"v0":3}`, "model.fzr": "input v0 0..10 { low, high }\n" + fmt.Sprintf("output y = v%d\n", size) + lines(size, func(i int) string {
		return fmt.Sprintf("var v%d 0..10 { low, high }\nif v%d is low or v%d is low then v%[1]d is high\nif v%[2]d is high then v%[1]d is low", i+1, i, random.IntN(i+1))
	})}
}

func uses(random *rand.Rand, size int) files {
	return files{"one.jsonl": `{"x":3}`, "model.fzr": "input x\n" + lines(size, func(i int) string {
		return fmt.Sprintf("use \"std/control\" as c%d { error = x, big_error = %d, big_change = 1 }\noutput y%[1]d = c%[1]d.action", i, 1+random.IntN(9))
	})}
}

func rows(random *rand.Rand, size int) files {
	const inputs = "input a, b 0..10 { t0, t1, t2, t3, t4 }\n"
	var csv, json strings.Builder
	for i := range size {
		a, b := 10*random.Float64(), 10*random.Float64()
		y := 5 + 3*math.Sin(a/2)*math.Cos(b/3) + random.NormFloat64()/10
		fmt.Fprintf(&csv, "%.4f,%.4f,%.4f\n", a, b, y)
		fmt.Fprintf(&json, "{\"id\":\"unit%d\",\"a\":%.4f,\"b\":%.4f}\n", random.IntN(i/10+1), a, b)
	}
	return files{
		"data.csv": "a,b,y\n" + csv.String(), "data.jsonl": json.String(), "stateful.fzr": inputs + "output change = a - previous(b, 0)",
		"model.fzr": inputs + "output y 0..10 { t0, t1, t2, t3, t4 }\n" + lines(25, func(i int) string {
			return fmt.Sprintf("if a is t%d and b is t%d then y is t%d", i/5, i%5, 1+random.IntN(3))
		}),
	}
}

func clauses(random *rand.Rand, size int) files {
	return files{
		"one.jsonl": `{"facts":[["r0","a","b"],["r0","b","a"],["r0","b","c"]]}`,
		"model.fzr": fmt.Sprintf("input relation r0(a, b)\noutput y = count { r%d(_, _) }\n", size) + lines(size, func(i int) string {
			return fmt.Sprintf("r%d(X, Z) :- r%d(X, Y), r%d(Y, Z)", i+1, i, random.IntN(i+1))
		}),
	}
}

// forest is trees of twenty nodes, so that its closure grows as it does.
func forest(random *rand.Rand, size int) files {
	const model = "use \"std/graph\" as g\noutput routes = count { g.path(_, _) }\n"
	var inline strings.Builder
	edges := lines(size, func(i int) string {
		from, to := i/20*21+random.IntN(i%20+1), i/20*21+i%20+1
		fmt.Fprintf(&inline, "edge(n%d, n%d)\n", from, to)
		return fmt.Sprintf("n%d\tn%d", from, to)
	})
	return files{"model.fzr": model + "input relation edge(from, to)\n", "facts/edge.facts": edges, "inline.fzr": model + inline.String()}
}

func colouring(random *rand.Rand, size int) files {
	return files{
		"facts/edge.facts": lines(2*size, func(i int) string { return fmt.Sprintf("n%d\tn%d", i/2, (i/2+1+random.IntN(size-1))%size) }),
		"model.fzr": `input relation edge(a, b) symmetric
node(N) :- edge(N, _)
` + lines(4, func(i int) string { return fmt.Sprintf("colour(c%d)", i) }) + `output plan = hopfield {
  choose paint(N, C) :- node(N), colour(C)
  exactly 1 { paint(N, _) } :- node(N)
  :- edge(X, Y), paint(X, C), paint(Y, C)
}`,
	}
}

const atoms = "input relation k0(a), k1(a), k2(a), k3(a) strict\ninput relation bond(a, b) symmetric\n"

// tree spells the facts of a tree of atoms of four kinds.
func tree(random *rand.Rand, size int, kind, bond string) string {
	var facts []string
	for i := range size {
		if facts = append(facts, fmt.Sprintf(kind, random.IntN(4), i)); i > 0 {
			facts = append(facts, fmt.Sprintf(bond, random.IntN(i), i))
		}
	}
	return strings.Join(facts, ",")
}

func object(random *rand.Rand, size int) string {
	return fmt.Sprintf(`{"kind":"c%d","facts":[%s]}`, random.IntN(2), tree(random, size, `["k%d","a%d"]`, `["bond","a%d","a%d"]`))
}

func classes(random *rand.Rand, size int) files {
	return files{"one.jsonl": object(random, 40), "model.fzr": atoms + "output kind = patterns {\n" + lines(size, func(i int) string {
		return fmt.Sprintf("c%d :- %s", i, tree(random, 3+random.IntN(6), "k%d(A%d)", "bond(A%d, A%d)"))
	}) + "}\n"}
}

func objects(random *rand.Rand, size int) files {
	return files{
		"draft.fzr": atoms + "output kind = patterns { match: fuzzy }\n", "fixed.fzr": classes(random, 100)["model.fzr"],
		"one.jsonl": object(random, 14), "data.jsonl": lines(size, func(int) string { return object(random, 10+random.IntN(8)) }),
	}
}

func readings(random *rand.Rand, size int) files {
	const model = "input a, b, c, d, e, f\nvar state = resonance(a, b, c, d, e, f) { %s }\noutput novelty = state.novelty\n"
	return files{
		"draft.fzr": fmt.Sprintf(model, ""), "online.fzr": fmt.Sprintf(model, "learn: online"), "one.jsonl": sixInputs,
		"data.csv": "a,b,c,d,e,f\n" + lines(size, func(int) string { return numbers(random, 6) }),
	}
}

func signals(random *rand.Rand, size int) files {
	record := func(i int) string {
		phase := random.Float64()
		samples := lines(64, func(t int) string {
			return fmt.Sprintf("%.3f", math.Sin(phase+float64(t*(1+i%3))/10)+random.NormFloat64()/2)
		})
		return fmt.Sprintf(`{"kind":"c%d","x":[%s]}`, i%3, strings.Join(strings.Fields(samples), ","))
	}
	return files{"draft.fzr": "input signal x\noutput kind over (c0, c1, c2) = process(x)\n", "one.jsonl": record(0), "data.jsonl": lines(size, record)}
}
