package trie_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

var libraries = flag.Int("libraries", 150, "random libraries in each property test")

func compile(t testing.TB, source string) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("model.fzr", source))
	require.NoError(t, err, source)
	model, err := compiler.Compile(file)
	require.NoError(t, err, source)
	return model
}

// recogniser runs a model as far as its block, and returns that with the object loaded.
func recogniser(t testing.TB, model *plan.Model, given []plan.Fact) (r *patterns.Recogniser) {
	t.Helper()
	m := runtime.NewProgram(model).NewMachine()
	m.Given = given
	m.Options.Context = model.PatternsSteps()[0].Network().Listen(context.Background(), func(heard *patterns.Recogniser) { r = heard })
	require.ErrorIs(t, m.Run(nil), patterns.ErrHeard)
	return r
}

// A library is a random block. Its classes may contain its one cell.
type library struct {
	*rand.Rand
	world
	typed   bool
	cell    conjunction
	classes []conjunction // expanded
	onCell  []bool
	bodies  []string
}

var arities = map[string]int{"t": 1, "u": 1, "p": 1, "e": 2, "s": 2, "v": 3, "w": 2, "z": 0}

func pick[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func (b *library) atom(elements, numbers []string) literal {
	l := literal{name: pick(b.Rand, "t", "u", "p", "p", "e", "e", "e", "s", "s", "s", "v", "v", "w", "w", "z")}
	for range arities[l.name] {
		l.args = append(l.args, pick(b.Rand, elements...))
	}
	if l.name == "w" {
		l.args[1] = pick(b.Rand, numbers...)
	}
	return l
}

func (b *library) conjunction(size int) (c conjunction) {
	names := []string{"A", "B", "C", "D"}[:2+b.IntN(3)]
	for range size {
		c = append(c, b.atom(slices.Concat(names, names, names, []string{"a"}), []string{"N", "N", "M", "1"}))
	}
	variables := c.variables()
	numbers := append(slices.DeleteFunc(slices.Clone(variables), func(v string) bool { return !isNumeric(v) }), "2")
	elements := slices.DeleteFunc(variables, isNumeric)
	for i := 0; b.typed && i < len(elements); i++ {
		c = append(c, literal{name: pick(b.Rand, "t", "u"), args: elements[i : i+1]})
	}
	if b.IntN(3) == 0 {
		l := b.atom(append(elements, "b"), numbers)
		c = append(c, literal{l.name, l.args, true})
	}
	if len(numbers) > 1 && b.IntN(2) == 0 {
		c = append(c, literal{name: "<", args: []string{numbers[0], numbers[1]}})
	}
	return c
}

func newLibrary(seed int) *library {
	b := &library{Rand: rand.New(rand.NewPCG(uint64(seed), 5))}
	b.strict = pick(b.Rand, nil, []string{"t", "u"}, []string{"t", "u"}, []string{"t", "e"})
	b.typed = b.IntN(2) == 0
	all := []conjunction{
		{{name: "v", args: []string{"X", "Y", "Z"}}, {name: "v", args: []string{"X", "Z", "Y"}}},
		{{name: "e", args: []string{"X", "Y"}}, {name: "e", args: []string{"Z", "Y"}}},
		{{name: "s", args: []string{"X", "Y"}}, {name: "p", args: []string{"Y"}}},
	}
	b.nevers = pick(b.Rand, nil, all[:1], all[1:2], all[1:])
	b.cell = b.conjunction(2)
	for range 4 {
		own := b.conjunction(1 + b.IntN(4))
		body, onCell := own.String(), b.IntN(2) == 0
		if onCell {
			own, body = slices.Concat(b.cell, own), b.cellHead()+", "+body
		}
		b.classes, b.bodies, b.onCell = append(b.classes, own.distinct()), append(b.bodies, body), append(b.onCell, onCell)
	}
	b.cell = b.cell.distinct()
	return b
}

func (b *library) cellHead() string { return literal{name: "_cell", args: b.cell.variables()}.atom() }

// source has two clauses for each class, and makes a relation of the last.
func (b *library) source(settings ...string) string {
	var out strings.Builder
	for _, signature := range []string{"t(a)", "u(a)", "p(a)", "e(a, b)", "s(a, b) symmetric", "v(a, b, c)", "w(a, n: number)", "z", "pad(a)"} {
		if slices.Contains(b.strict, signature[:1]) {
			signature += " strict"
		}
		fmt.Fprintln(&out, "input relation", signature)
	}
	fmt.Fprintf(&out, "output kind = patterns {\n%s\n%s :- %s\n", strings.Join(settings, "\n"), b.cellHead(), b.cell)
	for i, body := range b.bodies {
		fmt.Fprintf(&out, "k%d :- %s\n", i/2, body)
	}
	for _, never := range b.nevers {
		fmt.Fprintln(&out, "never", never)
	}
	fmt.Fprintf(&out, "who(%s) :- %s\n_padded :- pad(X)\n}\n", b.subject(), b.bodies[3])
	return out.String() + "output relation who(a)\noutput d0 = kind is k0\noutput d1 = kind is k1\noutput q = kind.q\noutput r = kind.r\noutput sure = kind.proved\n"
}

func (b *library) subject() string {
	return append(slices.DeleteFunc(b.classes[3].variables(), isNumeric), "nobody")[0]
}

// object draws the world's facts. Padding takes it past the size of a word.
func (b *library) object(model *plan.Model, padded bool) (given []plan.Fact) {
	b.facts, b.denied, b.elements, b.numbers = map[string]bool{}, map[string]bool{}, nil, nil
	give := func(l literal) {
		fact := plan.Fact{Relation: model.Relation(l.name), Degree: 1, Denied: l.not}
		for _, arg := range l.args {
			x, err := strconv.Atoi(arg)
			value, seen := facts.Value{Text: arg}, &b.elements
			if err == nil {
				value, seen = facts.Value{Number: float64(x), IsNumber: true}, &b.numbers
			}
			if fact.Args = append(fact.Args, value); !l.not && l.name != "pad" && !slices.Contains(*seen, arg) {
				*seen = append(*seen, arg)
			}
		}
		if l.not {
			fact.Degree, b.denied[l.atom()] = 0, true
		} else {
			b.facts[l.atom()] = true
		}
		given = append(given, fact)
	}
	names := []string{"b", "c", "a", "d"}[:2+b.IntN(3)]
	for i := 0; b.typed && i < len(names); i++ {
		give(literal{name: pick(b.Rand, "t", "u"), args: names[i : i+1]})
	}
	for range b.IntN(30) {
		if l := b.atom(names, []string{"1", "2", "3"}); !b.typed || l.name != "t" && l.name != "u" || b.IntN(20) == 0 {
			give(l)
		}
	}
	for range b.IntN(4) {
		if l := b.atom(names, []string{"1"}); !b.facts[l.atom()] {
			give(literal{l.name, l.args, true})
		}
	}
	for i := 0; padded && i < 70; i++ {
		give(literal{name: "pad", args: []string{fmt.Sprint("x", i)}})
	}
	return given
}

func evaluate(t *testing.T, model *plan.Model, given []plan.Fact) (*runtime.Machine, func(string) float64) {
	t.Helper()
	m := runtime.NewProgram(model).NewMachine()
	m.Given = given
	_, err := m.Explain(nil)
	require.NoError(t, err)
	return m, func(name string) float64 { return m.Cells(model.Named[name])[0] }
}

func TestEmbeddingsAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	total := 0
	for seed := range *libraries {
		b, whole := newLibrary(seed), seed%4 == 0
		source := b.source("find: " + map[bool]string{false: "part", true: "whole"}[whole])
		model := compile(t, source)
		step := model.PatternsSteps()[0]
		for i := range 6 {
			given := b.object(model, !whole && i%2 == 0)
			var want, got, wantWho, gotWho []string
			sets := [2]map[string]bool{{}, {}}
			for k, c := range b.classes {
				for _, m := range b.embeddings(c) {
					if whole && !b.usesAll(c, m) {
						continue
					}
					want = append(want, fmt.Sprint(k/2, m))
					sets[k/2][fmt.Sprint(slices.DeleteFunc(slices.Sorted(maps.Values(m)), isNumeric))] = true
					if who, _ := (literal{name: "who", args: []string{b.subject()}}).under(m); k == 3 && !slices.Contains(wantWho, who.atom()) {
						wantWho = append(wantWho, who.atom())
					}
				}
			}
			r := recogniser(t, model, given)
			require.True(t, r.Match(patterns.Request{Classes: []int{0, 1}, Visit: func(formula int, at []patterns.Node) bool {
				c, m := step.Planned[formula], mapping{}
				for v, name := range c.Names {
					m[name] = plan.Constant(r.Value(at[c.Places[v]]))
				}
				got = append(got, fmt.Sprint(c.Class, m))
				return true
			}}))
			require.ElementsMatch(t, want, got, "%s\n%v", source, b.facts)
			total += len(want)

			r.Match(patterns.Request{Distinct: true, Limit: 3})
			m, value := evaluate(t, model, given)
			for class, name := range []string{"d0", "d1"} {
				require.EqualValues(t, min(3, len(sets[class])), r.Matcher.Counts[class], "%s\n%v", source, b.facts)
				require.InDelta(t, min(1, len(sets[class])), value(name), 0, "%s\n%v", source, b.facts)
			}
			for fact := range m.Facts(model.Relation("who")) {
				gotWho = append(gotWho, fact.Atom())
			}
			require.ElementsMatch(t, wantWho, gotWho, "%s\n%v", source, b.facts)
		}
	}
	assert.Greater(t, total, *libraries)
}

func TestBestFragmentsAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	for seed := range *libraries {
		b, rank := newLibrary(seed), []string{"similarity", "coverage"}[seed%2]
		source := b.source("match: fuzzy", "rank: "+rank)
		model := compile(t, source)
		for i := range 2 {
			given := b.object(model, i == 0)
			var degrees [2]float64
			shares := map[[3]float64]bool{{}: true}
			for k, c := range b.classes {
				most, all := b.best(c, mapping{})
				q, r := float64(most)/float64(len(c)), 1.0
				degree := q
				if rank == "similarity" {
					degree = float64(most) / float64(len(c)+max(0, len(b.facts)-most))
				}
				if degrees[k/2] = max(degrees[k/2], degree); most > 0 && len(c.variables()) > 0 {
					r = float64(len(slices.MaxFunc(all, func(a, b mapping) int { return len(a) - len(b) }))) / float64(len(c.variables()))
				}
				shares[[3]float64{degree, q, r}] = true
			}
			_, value := evaluate(t, model, given)
			about := fmt.Sprint(source, b.facts, b.denied)
			got := []float64{value("d0"), value("d1")}
			require.InDeltaSlice(t, degrees[:], got, 0, about)
			require.True(t, shares[[3]float64{max(degrees[0], degrees[1]), value("q"), value("r")}], about)
			require.InDelta(t, 1, value("sure"), 0, about)
		}
	}
}

// certainty is the fuzzy cells' verdict on one clause.
func (b *library) certainty(k int) (certainty float64) {
	c, before, starts := b.classes[k], 1.0, []mapping{{}}
	if b.onCell[k] {
		most, all := b.best(b.cell, mapping{})
		before, starts = float64(most)/float64(len(b.cell)), all
	}
	for _, pins := range starts {
		most, _ := b.best(c, pins)
		certainty = max(certainty, min(before, float64(most)/float64(len(c))))
	}
	return certainty
}

func TestCertaintyFollowsTheCellsAndNeverExceedsTheBestQ(t *testing.T) {
	t.Parallel()
	for seed := range *libraries {
		b := newLibrary(seed)
		source := b.source("match: network", "rank: coverage")
		cells, best := compile(t, source), compile(t, b.source("match: fuzzy", "rank: coverage"))
		given := b.object(cells, false)
		_, certainty := evaluate(t, cells, given)
		for i := range given {
			given[i].Relation = best.Relation(given[i].Relation.Name)
		}
		_, q := evaluate(t, best, given)
		for class, name := range []string{"d0", "d1"} {
			require.InDelta(t, max(b.certainty(2*class), b.certainty(2*class+1)), certainty(name), 0, fmt.Sprint(source, b.facts, b.denied))
			require.LessOrEqual(t, certainty(name), q(name))
		}
	}
}

func TestGeneratedCodeAgrees(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	for seed, setting := range []string{"find: part", "nodes: 9", "find: whole", "match: fuzzy", "match: network"} {
		b := newLibrary(seed)
		source := b.source(setting)
		for i := 0; i < 40 && seed < 2; i++ {
			source = strings.Replace(source, "_padded", fmt.Sprintf("m%d :- %s\n_padded", i, b.conjunction(3)), 1) + fmt.Sprintf("output e%d = kind is m%[1]d\n", i)
		}
		c := gentest.Case{Model: compile(t, source), Explain: seed >= 2}
		for i := range 200 {
			c.Records, c.Facts = append(c.Records, nil), append(c.Facts, b.object(c.Model, i%5 == 0))
		}
		cases = append(cases, c)
	}
	gentest.Both(t, cases)
}
