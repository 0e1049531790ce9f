package conformance_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Each of our models gives the same outputs when another uses it, though that one
// gives a meaning of its own to every word in it.
func TestUsingAModelChangesNothing(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"testdata/*.fzr", "testdata/used/*.fzr", "../../examples/*/*.fzr", "../../stdlib/modules/*.fzr"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			t.Run(path, func(t *testing.T) {
				file, err := parser.Load(path, nil)
				require.NoError(t, err)
				alone, err := compiler.Compile(file)
				require.NoError(t, err)
				user := compileSource(t, "user", userOf(alone, path))
				for i, test := range alone.Tests {
					assert.Equal(t, outcomes(alone, test, alone.Outputs, ""), outcomes(user, user.Tests[i], alone.Outputs, "M."), test.Name)
				}
			})
		}
	}
}

func userOf(model *plan.Model, path string) string {
	var source strings.Builder
	fmt.Fprintf(&source, "use %q as M\n", filepath.ToSlash(path))
	decoys := map[string]bool{}
	lang.Rewrite(model.Statements, func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok && name.Dot == 0 {
			decoys[name.Text] = true
		}
		return e
	})
	for _, word := range []string{"M", "t", "_"} {
		delete(decoys, word)
	}
	for _, v := range model.Inputs {
		declaration := lang.Variable{Role: lang.Input, Names: []*lang.Name{{Text: v.Name}}, Type: v.Syntax.Type, Signal: v.Syntax.Signal, Over: v.Syntax.Over, Optional: true}
		if declaration.Fuzzy = v.Kind == plan.Set || v.Kind == plan.FuzzyNumber; v.Kind == plan.FuzzyNumber {
			declaration.Range = v.Syntax.Range
		}
		if delete(decoys, v.Name); !v.Implied {
			fmt.Fprintln(&source, lang.Text(&declaration), readingOf(v))
		}
	}
	for _, r := range model.InputRelations() {
		delete(decoys, r.Name)
		fmt.Fprintln(&source, "input relation", r.Signature(), map[bool]string{true: "strict"}[r.Strict], map[bool]string{true: "symmetric"}[r.Symmetric])
	}
	for i, v := range model.Outputs {
		if v.Kind == plan.Facts && v.Engine == "" {
			blanks := slices.Repeat([]string{"_"}, len(v.Relations[0].Columns))
			fmt.Fprintf(&source, "output `read %d` = M.%s\n", i, v.Relations[0].Spell(blanks))
		} else {
			fmt.Fprintf(&source, "output `read %d` = M.%s is missing\n", i, lang.Spell(v.Name))
		}
	}
	for _, statement := range model.File.Statements {
		if test, ok := statement.(*lang.Test); ok && !test.Promise {
			fmt.Fprintf(&source, "test %q {\n%s}\n", test.Name, givens(test, decoys))
		}
	}
	for _, word := range slices.Sorted(maps.Keys(decoys)) {
		fmt.Fprintf(&source, "input %s: name optional\n", lang.Spell(word))
	}
	return source.String()
}

// readingOf repeats the settings that say how a record spells an input, since only the outer model reads records.
func readingOf(v *plan.Variable) string {
	var settings []string
	for _, item := range v.Syntax.Braces().Items() {
		if setting, ok := item.(*lang.Setting); ok && slices.Contains([]string{"otherwise", "zone", "dates"}, setting.Name.Text) {
			settings = append(settings, setting.Name.Text+": "+lang.Text(setting.Value))
		}
	}
	if settings == nil {
		return ""
	}
	return "{ " + strings.Join(settings, ", ") + " }"
}

// givens repeats a test's records, with each constant that a decoy would take in quotes.
func givens(test *lang.Test, decoys map[string]bool) (lines string) {
	for _, item := range lang.Clone(test).Body.Items() {
		switch item.(type) {
		case *lang.Expect:
			lines += "expect 1\n"
		case *lang.Given:
			lang.Rewrite(item, func(e lang.Expr) lang.Expr {
				if name, ok := e.(*lang.Name); ok && name.Text == "pi" {
					return &lang.Number{Value: math.Pi}
				} else if ok && decoys[name.Text] {
					return &lang.String{Value: name.Text}
				}
				return e
			})
			lines += lang.Text(item) + "\n"
		}
	}
	return lines
}

func outcomes(model *plan.Model, test *plan.Test, outputs []*plan.Variable, prefix string) (lines []string) {
	program := runtime.NewProgram(model)
	machine, state := program.NewMachine(), program.NewState()
	for _, record := range test.Records {
		if machine.SetRecord(record.Record); machine.Run(state) != nil {
			lines = append(lines, "a fault")
			continue
		}
		machine.Observe()
		for _, output := range outputs {
			if v := model.Named[prefix+output.Name]; output.Kind == plan.Name && !math.IsNaN(machine.Cells(v)[0]) {
				lines = append(lines, output.Name+" = "+machine.Text(v))
			} else if output.Kind != plan.Facts {
				lines = append(lines, fmt.Sprint(output.Name, v.Elements, machine.Cells(v)))
				for _, term := range v.Terms {
					lines = append(lines, fmt.Sprint(term.Name, machine.Degree(term)))
				}
			}
			for _, r := range output.Relations {
				for fact := range machine.Facts(model.Relation(prefix + r.Name)) {
					lines = append(lines, fmt.Sprint(r.Name, fact.Args, fact.Degree))
				}
			}
		}
	}
	return lines
}

func TestOnlyWhatIsReadIsLinked(t *testing.T) {
	t.Parallel()
	user := compileSource(t, "user", "use \"std/graph\" as g\ninput relation edge(a, b)\noutput cyclic = g.on_cycle(_)")
	var names []string
	for _, r := range user.Relations {
		names = append(names, r.Name)
	}
	assert.Equal(t, []string{"edge", "g.path", "g.on_cycle"}, names)
}

func TestUseFaults(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{
		"lib/part.fzr": {Data: []byte(`input x 0..1 { low, high }
			input colour over (red, green) { default: red }
			input signal wave optional
			input relation load(host, percent: number)
			var hidden = 2 * x
			output y = hidden + (colour = red)
			output z 0..1 { low, high }
			output busy = load(_, _)
			if x is low then z is high`)},
		"lib/broken.fzr": {Data: []byte("output y = nothing")},
		"lib/loop.fzr":   {Data: []byte(`use "../main.fzr" as main`)},
		"wide0.fzr":      {Data: []byte("output y = 1")},
		"deep0.fzr":      {Data: []byte("output y = 1")},
	}
	for i := 1; i <= 40; i++ {
		files[fmt.Sprintf("wide%d.fzr", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "use \"wide%d.fzr\" as a\nuse \"wide%[1]d.fzr\" as b\noutput y = a.y + b.y", i-1)}
		files[fmt.Sprintf("deep%d.fzr", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, "use \"deep%d.fzr\" as a\noutput y = a.y", i-1)}
	}
	const part = "use \"lib/part.fzr\" as p "
	for source, want := range map[string]string{
		`use "std/grahp" as g`:      "did you mean std/graph?",
		`use "./part" as p`:         "neither a standard module nor a model file",
		`use "./gone.fzr" as p`:     "main.fzr:1:5: error: this model cannot be read",
		`use "../outside.fzr" as p`: "cannot be read",
		`use "lib/loop.fzr" as p`:   "main.fzr → lib/loop.fzr → main.fzr",
		`use "deep40.fzr" as p`:     "more than 32 deep",
		`use "wide30.fzr" as p`:     "at most 1000 others",
		`use "std/graph" as _g`:     "a plain name that starts with a letter",
		"use \"lib/broken.fzr\" as a\nuse \"lib/broken.fzr\" as b": "lib/broken.fzr:1:12: error: there is no variable nothing",
		part + "\n" + part:                                             "p already names a used model, on line 1",
		part + "\ninput p":                                             "p is already a variable",
		part + "\noutput o = p.y":                                      "nothing is bound to the input x of p",
		part + "\noutput o = p.busy":                                   "nothing is bound to the input load of p",
		part + "{ xx = 1 }":                                            "did you mean x?",
		part + "{ x = 1, x = 0 }":                                      "x is already bound",
		part + "{ x = nothing }":                                       "main.fzr:1:31: error: there is no variable nothing",
		part + "{ x = p.y }":                                           "p.x depends on itself",
		part + "{ x = 1 }\noutput o = p.hidden":                        "declare it an output in lib/part.fzr",
		part + "{ x = 1 }\noutput o = p.x":                             "that is its input",
		part + "{ x = 1 }\noutput o = p.bussy":                         "did you mean busy?",
		part + "{ x = 1 }\ninput a\noutput o = y":                      "did you mean p.y?",
		part + "{ x = 1 }\noutput o = p.y + hiddenn":                   "choose from o",
		"use \"std/graph\" as g\nedge(a, b)\noutput o = path(a, b)":    "did you mean g.path?",
		"use \"std/graph\" as g\nedge(a, b)\noutput o = g.link(a, b)":  "did you mean sink?",
		part + "{ x = 1 }\nif 1 then p.z is low":                       "only p defines p.z",
		part + "{ x = 1, colour = hue }\ninput hue over (red, blue)":   "hue can be blue, and p.colour has no such element",
		part + "{ wave = n }\ninput n":                                 "is a signal",
		part + "{ load = 3 }":                                          "is a relation",
		part + "{ load = usage }":                                      "there is no relation usage",
		part + "\ninput relation load(host, percent)":                  "load(host, percent) cannot stand for load(host, percent: number)",
		"use \"std/graph\" as g\nedge(a, b)\ng.path(b, a)":             "only g defines g.path",
		"use \"std/graph\" as g\nedge(a, b)\noutput o = g.path.a.b(_)": "model.output.term",
	} {
		files["main.fzr"] = &fstest.MapFile{Data: []byte(source)}
		_, err := fzr.LoadFS(files, "main.fzr")
		var faults fzr.Diagnostics
		if assert.ErrorAs(t, err, &faults, source) {
			assert.Len(t, faults, 1, "%s\n%v", source, faults)
			assert.ErrorContains(t, faults, want, source)
		}
	}
}

func TestParseReadsNoFile(t *testing.T) {
	t.Parallel()
	_, err := fzr.Parse("m.fzr", []byte(`use "./testdata/state.fzr" as s`))
	require.ErrorContains(t, err, "reads no files")

	model, err := fzr.Parse("m.fzr", []byte("use \"std/graph\" as g\nedge(a, b)\nedge(b, c)"))
	require.NoError(t, err)
	query, err := model.Query("g.reaches(a, N)")
	require.NoError(t, err)
	answers, err := query.Answers(t.Context(), nil)
	require.NoError(t, err)
	assert.InDelta(t, 2, answers[0].Values["N"], 0)
}

func TestSideFilesComeFromTheModelsOwnFolder(t *testing.T) {
	t.Parallel()
	draft, err := fzr.Parse("pump.fzr", []byte("input flow\noutput state = resonance(flow) { mode: tree }"))
	require.NoError(t, err)
	trained, err := draft.Train(t.Context(), []fzr.Record{{"flow": 1}, {"flow": 2}, {"flow": 40}, {"flow": 41}}, fzr.Learning{})
	require.NoError(t, err)
	require.NotEmpty(t, trained.Side)
	files := fstest.MapFS{
		"parts/pump.fzr": {Data: trained.Source},
		"plant.fzr":      {Data: []byte("use \"parts/pump.fzr\" as pump\ninput flow\noutput state = pump.state")},
	}
	for name, content := range trained.Side {
		files["parts/"+name] = &fstest.MapFile{Data: content}
	}
	plant, err := fzr.LoadFS(files, "plant.fzr")
	require.NoError(t, err)
	want, _ := trained.Eval(fzr.Record{"flow": 40})
	got, err := plant.Eval(fzr.Record{"flow": 40})
	require.NoError(t, err)
	assert.Equal(t, want, got)

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	_, err = fzr.Load(filepath.Join(dir, "plant.fzr"))
	require.NoError(t, err)
	_, err = fzr.Parse(filepath.Join(dir, "parts", "pump.fzr"), trained.Source)
	assert.ErrorContains(t, err, "the memory cannot be read")
}
