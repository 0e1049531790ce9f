package conformance_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/upstream"
)

// engineNames are the parts of testdata/pairs/sources.fzr, and the files beside it.
var engineNames = []string{"rules", "clauses", "hopfield", "patterns", "resonance", "process"}

// A scene is a record for the models of testdata/pairs, and which of their sources it rouses.
type scene struct {
	record         fzr.Record
	roused, silent map[string]bool
}

func randomScenes(seed uint64, n int) (scenes []scene) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		s := scene{roused: map[string]bool{}, silent: map[string]bool{}}
		for _, name := range engineNames {
			s.roused[name] = random.Float64() < 0.3
		}
		// either draws a number a little above one of two.
		either := func(source string, quiet, roused float64) float64 {
			if s.roused[source] {
				return roused + random.Float64()
			}
			return quiet + random.Float64()
		}
		wave, hum, height := make([]float64, 12), make([]float64, 4), either("process", 0, 6)
		for i := range wave {
			wave[i], hum[i%4] = height*math.Sin(float64(i)/3), random.Float64()
		}
		s.record = fzr.Record{
			"heat": either("rules", -0.5, 9), "flow": either("resonance", 10, 50), "pressure": either("resonance", 9, 2),
			"wave": wave, "hum": hum, "facts": sceneFacts(s.roused, either),
		}
		scenes = append(scenes, s)
	}
	return scenes
}

// silence leaves a source without a value, if it can be.
func (s scene) silence(source string) {
	if input := map[string]string{"rules": "heat", "resonance": "flow", "process": "wave"}[source]; input != "" {
		delete(s.record, input)
	} else if source == "hopfield" {
		s.record["facts"] = append(s.record["facts"].([]fzr.Fact), fzr.NewFact("jammed"))
	} else {
		return
	}
	s.roused[source], s.silent[source] = false, true
}

func sceneFacts(roused map[string]bool, either func(source string, quiet, roused float64) float64) []fzr.Fact {
	list := []fzr.Fact{
		fzr.NewFact("link", "a", "b").With(0.7 + either("", 0, 0)/4), fzr.NewFact("bond", "p", "q"), fzr.NewFact("bond", "q", "r"), fzr.NewFact("bond", "r", "s"),
	}
	if roused["clauses"] {
		list = append(list, fzr.NewFact("link", "b", "c"), fzr.NewFact("link", "c", "d").With(0.9))
	}
	if roused["patterns"] {
		list = append(list, fzr.NewFact("bond", "r", "p"))
	}
	for _, job := range []string{"wash", "dry", "iron"} {
		list = append(list, fzr.NewFact("job", job, either("hopfield", 0.1, 8)))
	}
	return list
}

// lesson is the scene's record with a target for each part of a model that needs one.
func (s scene) lesson(model *fzr.Model) fzr.Record {
	r := s.inputsOf(model)
	r["process"] = map[bool]string{false: "calm", true: "rough"}[s.roused["process"]]
	for _, output := range model.Outputs() {
		if from, _, _ := strings.Cut(output.Name, "_"); slices.Equal(output.Elements, []string{"quiet", "roused"}) {
			r[output.Name] = map[bool]string{false: "quiet", true: "roused"}[s.roused[from]]
		}
	}
	return r
}

func (s scene) inputsOf(model *fzr.Model) fzr.Record {
	r := maps.Clone(s.record)
	if !slices.ContainsFunc(model.Inputs(), func(v fzr.Variable) bool { return v.Name == "hum" }) {
		delete(r, "hum")
	}
	return r
}

// trainPairs joins the sources to the parts of some engines, and trains them all at once.
func trainPairs(t *testing.T, jobs int, engines ...string) *fzr.Trained {
	t.Helper()
	var source []byte
	for _, name := range append([]string{"sources"}, engines...) {
		text, err := os.ReadFile("testdata/pairs/" + name + ".fzr")
		require.NoError(t, err)
		source = append(source, text...)
	}
	model, err := fzr.Parse("pairs.fzr", source)
	require.NoError(t, err)
	var lessons []fzr.Record
	for _, s := range randomScenes(1, 120) {
		lessons = append(lessons, s.lesson(model))
	}
	trained, err := model.Train(t.Context(), lessons, fzr.Learning{Jobs: jobs})
	require.NoError(t, err)
	return trained
}

// seriesOf turns scenes into the records of one id.
func seriesOf(model *plan.Model, scenes []scene) gentest.Case {
	c := gentest.Case{Model: model, Series: true, Explain: true}
	for _, s := range scenes {
		cells, signals := slices.Repeat([]float64{math.NaN()}, model.InputCells()), map[*plan.Variable][]float64{}
		for _, input := range model.Inputs {
			switch given := s.record[input.Name].(type) {
			case float64:
				cells[input.Given] = given
			case []float64:
				signals[input] = given
			}
		}
		var given []plan.Fact
		for _, fact := range s.record["facts"].([]fzr.Fact) {
			f := plan.Fact{Relation: model.Relation(fact.Relation), Degree: fact.Degree()}
			for _, arg := range fact.Args {
				text, isText := arg.(string)
				number, _ := arg.(float64)
				f.Args = append(f.Args, facts.Value{Text: text, Number: number, IsNumber: !isText})
			}
			given = append(given, f)
		}
		c.Records, c.Signals, c.Facts = append(c.Records, cells), append(c.Signals, signals), append(c.Facts, given)
	}
	return c
}

// TestEveryPair runs two packages in one program. Each holds all the engines, and
// between them each engine feeds each.
func TestEveryPair(t *testing.T) {
	t.Parallel()
	const warmUp = 2 // records before the windows are full
	scenes, halves := randomScenes(2, 200), [][]string{engineNames[:3], engineNames[3:]}
	for i, s := range scenes[len(scenes)/2:] {
		s.silence(engineNames[i%len(engineNames)])
	}
	var cases []gentest.Case
	for _, half := range halves {
		cases = append(cases, seriesOf(compileSource(t, "pairs", string(trainPairs(t, 2, half...).Source)), scenes))
	}
	for i, results := range gentest.Both(t, cases) {
		model := cases[i].Model
		requireWhysGoBack(t, cases[i], halves[i])
		for _, to := range halves[i] {
			for _, from := range engineNames {
				cell := requirePair(t, model, from, to)
				for j := warmUp; j < len(scenes); j++ {
					require.Empty(t, results[j].Fault)
					require.True(t, scenes[j].silent[from] || !math.IsNaN(results[j].Cells[cell]), "%s into %s, record %d", from, to, j)
					require.Equal(t, scenes[j].roused[from], results[j].Cells[cell] > 0.5, "%s into %s, record %d", from, to, j)
				}
			}
		}
	}
}

// requirePair checks that a model has a pair, and returns the output cell that shows it at work.
func requirePair(t *testing.T, model *plan.Model, from, to string) (cell int) {
	t.Helper()
	name := from + "_" + to
	part, shown := model.Named[name], model.Named[name+"_roused"]
	require.True(t, part != nil && shown != nil, "the pair %s is missing", name)
	require.Equal(t, to, engineOf(part), name)
	read := upstream.Of(model, shown.Name)
	require.True(t, read.Has(name) || to == "clauses", "%s is not read", name)
	require.True(t, read.Has(from) || from == "clauses", "%s does not read %s", name, from)
	for _, output := range model.Outputs[:slices.Index(model.Outputs, shown)] {
		if output.Kind != plan.Facts {
			cell += output.Cells()
		}
	}
	return cell
}

func engineOf(v *plan.Variable) string {
	switch {
	case v.Infer != nil:
		return "rules"
	case v.Engine == "" && v.Kind == plan.Facts:
		return "clauses"
	}
	return v.Engine
}

func TestAllEnginesServeManyGoroutines(t *testing.T) {
	t.Parallel()
	trained, scenes := trainPairs(t, 3, engineNames...), randomScenes(3, 12)
	assert.Equal(t, string(trainPairs(t, 1, engineNames...).Source), string(trained.Source), "training depends on the jobs")
	answers := func(model *fzr.Model) (list []string) {
		session := model.NewSession()
		for _, s := range scenes {
			alone, aloneErr := model.Eval(s.record)
			inSeries, seriesErr := session.Step(s.record)
			why, whyErr := model.Explain(s.record)
			list = append(list, fmt.Sprintln(aloneErr, seriesErr, whyErr, alone, inSeries, why))
		}
		return list
	}
	fresh, err := fzr.Parse("pairs.fzr", trained.Source) // so that all it prepares on first use is raced for
	require.NoError(t, err)
	var callers sync.WaitGroup
	got := make([][]string, 8)
	for i := range got {
		callers.Go(func() { got[i] = answers(fresh) })
	}
	callers.Wait()
	want := answers(fresh)
	require.Contains(t, want[len(want)-1], "<nil> map[clauses_clauses:", "the records are sound")
	for _, list := range got {
		assert.Equal(t, want, list)
	}
}

func TestPackageHoldsOnlyItsKernels(t *testing.T) {
	t.Parallel()
	trained := func(source string, keys ...string) string {
		model, err := fzr.Parse("part.fzr", []byte(source))
		require.NoError(t, err)
		var lessons []fzr.Record
		for _, s := range randomScenes(4, 20) {
			lesson := s.lesson(model)
			maps.DeleteFunc(lesson, func(key string, _ any) bool { return !slices.Contains(keys, key) })
			lessons = append(lessons, lesson)
		}
		result, err := model.Train(t.Context(), lessons, fzr.Learning{})
		require.NoError(t, err)
		return string(result.Source)
	}
	const rules, graph = "input x 0..1 { low, high }\noutput y 0..1 { off, on }\nif x is low then y is on\n", "input relation e(a, b)\n"
	resonance := trained("input flow\noutput state = resonance(flow)\n", "flow")
	declared := regexp.MustCompile(`(?m)^(?:func (?:\(\w+ \*?)?|TEXT ·)(fuzzy|vector|facts|ground|hopfield|patterns|resonance|process)[A-Z]`)
	for source, want := range map[string]string{
		"input x\noutput y = 2 * x":            "",
		rules:                                  "fuzzy vector",
		graph + "output n = count { e(_, _) }": "facts",
		graph + "output s = hopfield {\nchoose p(X) :- e(X, _)\nexactly 1 { p(_) }\n}": "facts ground hopfield",
		graph + "output k = patterns {\nloop :- e(A, B), e(B, A)\n}":                   "facts patterns",
		resonance:         "resonance",
		resonance + rules: "fuzzy resonance",
		trained("input signal wave\noutput process = process(wave)", "wave", "process"): "fuzzy process", // for its exponential
	} {
		files, err := codegen.Generate(compileSource(t, "part", source), "part")
		require.NoError(t, err)
		held := map[string]bool{}
		for _, file := range files {
			for _, match := range declared.FindAllSubmatch(file.Content, -1) {
				held[string(match[1])] = true
			}
		}
		assert.Equal(t, want, strings.Join(slices.Sorted(maps.Keys(held)), " "), "%.200s", source)
	}
}
