package trie_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
)

type object struct {
	ID    string
	Facts [][]string
}

func read(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_DATA is not set")
	}
	text, err := os.ReadFile(filepath.Join(os.Getenv("FZR_DATA"), "objects", name))
	require.NoError(t, err)
	return string(text)
}

func readLines[T any](t *testing.T, name string) (list []T) {
	t.Helper()
	for line := range strings.Lines(read(t, name)) {
		var item T
		require.NoError(t, json.Unmarshal([]byte(line), &item))
		list = append(list, item)
	}
	return list
}

// blockOf compiles a class for each object.
func blockOf(t *testing.T, declarations, settings string, classes []object) *plan.Model {
	t.Helper()
	source := []string{declarations, "output kind = patterns {", settings}
	for _, class := range classes {
		var literals []string
		for _, fact := range class.Facts {
			literals = append(literals, fact[0]+"("+strings.ToUpper(strings.Join(fact[1:], ", "))+")")
		}
		source = append(source, class.ID+" :- "+strings.Join(literals, ", "))
	}
	return compile(t, strings.Join(source, "\n")+"\n}")
}

func chemistry(objects []object, modifier string) string {
	var elements []string
	for _, o := range objects {
		for _, fact := range o.Facts {
			if len(fact) == 2 && !slices.Contains(elements, fact[0]) {
				elements = append(elements, fact[0])
			}
		}
	}
	return "input relation single(a, b), double(a, b), triple(a, b), aromatic(a, b) symmetric\ninput relation " + strings.Join(elements, "(a), ") + "(a) " + modifier
}

func (o object) given(model *plan.Model) (given []plan.Fact) {
	for _, row := range o.Facts {
		fact := plan.Fact{Relation: model.Relation(row[0]), Degree: 1}
		for _, arg := range row[1:] {
			fact.Args = append(fact.Args, facts.Value{Text: arg})
		}
		given = append(given, fact)
	}
	return given
}

// A comparer searches one object of a set for the formula of another.
type comparer struct {
	*testing.T
	model   *plan.Model
	objects []object
}

func (c comparer) prepare(formula, in string) (*patterns.Recogniser, *patterns.Pattern, *plan.Conjunction) {
	step := c.model.PatternsSteps()[0]
	place := func(id string) int { return slices.IndexFunc(c.objects, func(o object) bool { return o.ID == id }) }
	r := recogniser(c.T, c.model, c.objects[place(in)].given(c.model))
	return r, step.Network().NewPattern(step.Network().LiteralsOf(place(formula))), step.Planned[place(formula)]
}

func (c comparer) best(formula, in string, goal patterns.Goal) (patterns.Fragment, bool) {
	r, p, _ := c.prepare(formula, in)
	goal.Nodes = patterns.FuzzyNodes
	return r.Search.Best(p, &r.Object, goal)
}

func TestAlertsPairByPair(t *testing.T) {
	t.Parallel()
	alerts, molecules := readLines[object](t, "nci5k/alerts.jsonl"), readLines[object](t, "nci5k/objects.jsonl")
	model := blockOf(t, chemistry(slices.Concat(alerts, molecules), "strict"), "", alerts)
	expected := readLines[struct{ Hits map[string]int64 }](t, "nci5k/alerts.expected.jsonl")
	total := int64(0)
	for _, molecule := range molecules {
		r := recogniser(t, model, molecule.given(model))
		require.True(t, r.Match(patterns.Request{}))
		for i, n := range r.Matcher.Counts {
			if total += n; n != expected[i].Hits[molecule.ID] {
				t.Errorf("%s in %s: %d embeddings", alerts[i].ID, molecule.ID, n)
			}
		}
	}
	assert.EqualValues(t, 161_377, total)
}

type optimum struct {
	Literals, Variables int
	Maps                int `json:"optimal_maps"`
}

func (c comparer) check(want optimum, formula, in string, goal patterns.Goal) {
	r, p, _ := c.prepare(formula, in)
	goal.Nodes = patterns.FuzzyNodes
	all, proved := r.Search.All(p, &r.Object, goal, 1000)
	require.True(c, proved)
	var got optimum
	for _, f := range all {
		if f.Bound > got.Variables {
			got = optimum{Literals: f.Matched, Variables: f.Bound}
		}
		if f.Bound == got.Variables {
			got.Maps++
		}
	}
	assert.Equal(c, want, got, "%s in %s, %+v", formula, in, goal)
}

func TestBoxes(t *testing.T) {
	t.Parallel()
	var expected struct {
		MCS []struct {
			A, B           string
			Any, Connected optimum
		}
		Control []struct {
			Formula    string
			Plain      optimum
			WithRule   optimum `json:"with_rule"`
			PinnedRule optimum `json:"pinned_with_rule"`
			Pinned     optimum `json:"pinned_to_papers_w"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "boxes/expected.json")), &expected))
	boxes := readLines[object](t, "boxes/objects.jsonl")
	c := comparer{t, blockOf(t, "input relation v(x, y, z), l(x, y, z)", "match: fuzzy\nnever v(X, Y, Z), v(X, Z, Y)", boxes), boxes}
	for _, pair := range expected.MCS {
		c.check(pair.Any, pair.A, pair.B, patterns.Goal{Lenient: true})
		c.check(pair.Connected, pair.A, pair.B, patterns.Goal{Lenient: true, Connected: true})
	}
	// The first-level tuple, as the paper's unifiers place it in each formula.
	tuples := map[string]string{"omega1": "A1 A2 A3 A4 A5 A9 A10", "omega2": "B1 B2 B4 B5 B6 B7 B8", "omega3": "C1 C2 C3 C4 C6 C9 C10"}
	for _, control := range expected.Control {
		c.check(control.Plain, control.Formula, "control", patterns.Goal{Lenient: true})
		c.check(control.WithRule, control.Formula, "control", patterns.Goal{})
		r, p, conjunction := c.prepare(control.Formula, "control")
		pins, tuple := make([]patterns.Node, p.Variables), strings.Fields(tuples[control.Formula[:len("omega1")]])
		for node := 1; node < len(r.Object.Cells); node++ {
			if i := slices.Index(strings.Fields("d1 d6 d2 d7 d5 d3 d4"), r.Value(patterns.Node(node)).Text); i >= 0 {
				pins[conjunction.Places[slices.Index(conjunction.Names, tuple[i])]] = patterns.Node(node)
			}
		}
		c.check(control.Pinned, control.Formula, "control", patterns.Goal{Lenient: true, Pins: pins})
		c.check(control.PinnedRule, control.Formula, "control", patterns.Goal{Pins: pins})
	}
}

func TestCommonSubformulasOfMutagens(t *testing.T) {
	t.Parallel()
	molecules := readLines[object](t, "mutag/objects.jsonl")
	typed := comparer{t, blockOf(t, chemistry(molecules, "strict"), "match: fuzzy", molecules), molecules}
	untyped := comparer{t, blockOf(t, chemistry(molecules, ""), "match: fuzzy", molecules), molecules}
	for _, line := range strings.Split(strings.TrimSpace(read(t, "mutag/mcs_sample.expected.tsv")), "\n")[1:] {
		cells := strings.Split(line, "\t")
		for i, c := range []comparer{typed, typed, untyped} {
			if want, err := strconv.Atoi(cells[2+i]); err == nil {
				best, proved := c.best(cells[0], cells[1], patterns.Goal{Connected: i == 0})
				assert.Equal(t, want, best.Matched, fmt.Sprint(line, ", column ", i))
				assert.True(t, proved, fmt.Sprint(line, ", column ", i))
			}
		}
	}
}
