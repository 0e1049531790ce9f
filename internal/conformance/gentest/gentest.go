// Package gentest compiles and runs generated packages for tests, many to a
// program, so that a test pays for one link.
package gentest

import (
	"bytes"
	_ "embed" // for the driver
	_ "embed" // for the test
	"encoding/gob"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// Case is a model and the input cells of some records. The cell of a name is
// that of one of the model's constants.
type Case struct {
	Names   [][]string // of each record, by cell; without them a name's cell is that of a constant of the model
	Model   *plan.Model
	Records [][]float64
	Facts   [][]plan.Fact                  // of each record, if the model has input relations
	Signals []map[*plan.Variable][]float64 // of each record, if the model has any
	Series  bool                           // the records share one state
	Explain bool                           // they are explained too, which takes longer to compile
}

// Result is a record's output cells, or its fault.
type Result struct {
	Cells []float64 // none for an output that holds facts
	Facts []string  // of those outputs, in order, each as its columns and its degree
	Fault string

	Explanation string
}

// record is what the driver fills an Input from.
type record struct {
	Cells   []float64
	Names   []string
	Signals [][]float64
	Facts   [][]fact // by input relation
}

type fact struct {
	Args   []facts.Value
	Degree float64
	Denied bool
}

func (c Case) record(i int) plan.Record {
	r := plan.Record{Cells: c.Records[i], Names: make([]string, len(c.Records[i]))}
	for _, input := range c.Model.Inputs {
		if cell := r.Cells[input.Given]; input.Kind == plan.Name && !math.IsNaN(cell) && c.Names != nil {
			r.Names[input.Given] = c.Names[i][input.Given]
		} else if input.Kind == plan.Name && !math.IsNaN(cell) {
			r.Names[input.Given] = c.Model.Facts.Text(facts.Cell(cell))
		}
	}
	if c.Signals != nil {
		r.Signals = c.Signals[i]
	}
	if c.Facts != nil {
		r.Facts = c.Facts[i]
	}
	return r
}

func (c Case) state(program *runtime.Program) runtime.State {
	if c.Series {
		return program.NewState()
	}
	return nil
}

func (c Case) driverRecords() (list []record) {
	relations := c.Model.InputRelations()
	for i, cells := range c.Records {
		r := record{Facts: make([][]fact, len(relations))}
		for _, input := range c.Model.Inputs {
			switch cell := cells[input.Given]; {
			case input.Kind == plan.Signal:
				r.Signals = append(r.Signals, c.record(i).Signals[input])
			case input.Kind != plan.Name:
				r.Cells = append(r.Cells, cells[input.Given:][:input.Cells()]...)
			case math.IsNaN(cell):
				r.Names = append(r.Names, "")
			default:
				r.Names = append(r.Names, c.record(i).Names[input.Given])
			}
		}
		for _, given := range c.record(i).Facts {
			place := slices.Index(relations, given.Relation)
			r.Facts[place] = append(r.Facts[place], fact{given.Args, given.Degree, given.Denied})
		}
		list = append(list, r)
	}
	return list
}

func spell(f plan.Fact) string {
	var fields []any
	for _, arg := range f.Args {
		if fields = append(fields, arg.Text); arg.IsNumber {
			fields[len(fields)-1] = arg.Number
		}
	}
	return strings.TrimSpace(fmt.Sprintln(append(fields, f.Degree)...))
}

// Module writes each model's package, as m0, m1 and so on, into a new Go module
// named generated, and returns its folder.
func Module(t testing.TB, models ...*plan.Model) string {
	t.Helper()
	var cases []Case
	for _, model := range models {
		cases = append(cases, Case{Model: model, Explain: true})
	}
	return moduleOf(t, cases)
}

func moduleOf(t testing.TB, cases []Case) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, filepath.Join(dir, "go.mod"), []byte("module generated\n\ngo 1.21\n"))
	for i, c := range cases {
		var without []codegen.Part
		if !c.Explain {
			without = append(without, codegen.Explain)
		}
		files, err := codegen.Generate(c.Model, fmt.Sprint("m", i), without...)
		require.NoError(t, err, c.Model.Name)
		for _, file := range files {
			Write(t, filepath.Join(dir, fmt.Sprint("m", i), file.Name), file.Content)
		}
	}
	return dir
}

// Write makes a file and its folder.
func Write(t testing.TB, path string, content []byte) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, content, 0o666))
}

// Go runs the go command in a folder, and returns what it prints.
func Go(t testing.TB, dir string, stdin []byte, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	// Without its temporary path in it, a package is found in the build cache. The rest saves a third of the time.
	const flags = " -trimpath -buildvcs=false -gcflags=all=-dwarf=false -ldflags=-w -vet=off"
	cmd.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+flags, "GOWORK=off", "GOGC=400")
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "go %s\n%.4000s\n%.4000s", args[0], out, &stderr)
	return out
}

// Install builds the fzr command into a folder, and returns its path. It keeps the
// flags that the tests were built with, so the build cache has nearly all of it.
func Install(t testing.TB, dir string) string {
	t.Helper()
	out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", dir, "github.com/fzr-lang/fzr/cmd/fzr").CombinedOutput()
	require.NoError(t, err, "%s", out)
	command, err := exec.LookPath(filepath.Join(dir, "fzr"))
	require.NoError(t, err)
	return command
}

//go:embed driver.go.txt
var driver string

// driverFor returns the driver's source after its package clause.
func driverFor(cases []Case, packageOf func(i int) string) string {
	var imports []string
	var evals strings.Builder
	for i, c := range cases {
		pkg := packageOf(i)
		imports = append(imports, "\t\"generated/"+pkg+"\"\n")
		eval, explain := fmt.Sprintf("batched(%s.Eval, %[1]s.EvalBatch, %[1]s.ErrNoValue)", pkg), pkg+".Explain"
		if c.Series && c.Model.Stateful() {
			eval, explain = "new("+pkg+".State).Step", "new("+pkg+".State).Explain"
		}
		if explain = "inWords(" + explain + ")"; !c.Explain {
			explain = "nil"
		}
		fmt.Fprintf(&evals, "\tadapt(%s, %s, %s.ErrNoValue),\n", eval, explain, pkg)
	}
	return strings.NewReplacer("IMPORTS", strings.Join(slices.Compact(imports), ""), "EVALS", evals.String()).Replace(driver)
}

// Generated evaluates the cases with their generated packages, and requires that
// EvalBatch gives just what Eval does.
func Generated(t testing.TB, cases []Case) (results [][]Result) {
	t.Helper()
	var records [][]record
	for _, c := range cases {
		records = append(records, c.driverRecords())
	}
	dir := moduleOf(t, cases)
	Write(t, filepath.Join(dir, "main.go"), []byte("package main\n"+driverFor(cases, func(i int) string { return fmt.Sprint("m", i) })))
	var stdin bytes.Buffer
	require.NoError(t, gob.NewEncoder(&stdin).Encode(records))
	require.NoError(t, gob.NewDecoder(bytes.NewReader(Go(t, dir, stdin.Bytes(), "run", "."))).Decode(&results))
	return results
}

// Interpreted evaluates a case with the interpreter.
func Interpreted(c Case) (results []Result) {
	program := runtime.NewProgram(c.Model)
	machine, state := program.NewMachine(), c.state(program)
	for i := range c.Records {
		var result Result
		machine.SetRecord(c.record(i))
		if err := machine.Run(state); err != nil {
			result.Fault = err.Error()
		}
		for _, output := range c.Model.Outputs {
			if output.Kind == plan.Facts && result.Fault == "" {
				for _, r := range output.Relations {
					for f := range machine.Facts(r) {
						result.Facts = append(result.Facts, spell(f))
					}
				}
			}
			if output.Kind == plan.Name && result.Fault == "" && !math.IsNaN(machine.Cells(output)[0]) && machine.Text(output) != "" {
				result.Facts = append(result.Facts, machine.Text(output))
			}
			for _, cell := range machine.Cells(output)[:cellsOf(output)] {
				if result.Fault != "" {
					cell = math.NaN()
				}
				result.Cells = append(result.Cells, cell)
			}
		}
		results = append(results, result)
	}
	if c.Explain {
		for i, text := range explanations(c) {
			results[i].Explanation = text
		}
	}
	return results
}

func cellsOf(output *plan.Variable) int {
	if output.Kind == plan.Facts || output.Kind == plan.Name {
		return 0
	}
	return output.Cells()
}

// Both evaluates the cases both ways, requires that they agree as promised, and
// returns the interpreter's results.
func Both(t testing.TB, cases []Case) (results [][]Result) {
	t.Helper()
	for i, generated := range Generated(t, cases) {
		model, interpreted := cases[i].Model, Interpreted(cases[i])
		for j, want := range interpreted {
			require.Equal(t, want.Fault, generated[j].Fault, "%s on %v", model.Name, cases[i].Records[j])
			require.Equal(t, want.Facts, generated[j].Facts, "%s, record %d", model.Name, j)
			require.Equal(t, want.Explanation, generated[j].Explanation, "%s, record %d", model.Name, j)
			require.True(t, Near(model, want.Cells, generated[j].Cells, 1e-12),
				"%s on %v: interpreted %v, generated %v", model.Name, cases[i].Records[j], want.Cells, generated[j].Cells)
		}
		results = append(results, interpreted)
	}
	return results
}

// Near reports whether two rows of output cells differ by at most a share of each
// output's range, or of its value where that is larger.
func Near(model *plan.Model, a, b []float64, share float64) bool {
	i := 0
	for _, output := range model.Outputs {
		for range cellsOf(output) {
			scale := math.Abs(a[i])
			if width := output.High - output.Low; !math.IsInf(width, 0) {
				scale = max(scale, width)
			} else if output.Kind == plan.Set {
				scale = 1
			}
			if math.IsNaN(a[i]) != math.IsNaN(b[i]) || math.Abs(a[i]-b[i]) > share*scale {
				return false
			}
			i++
		}
	}
	return true
}

// explanations returns each record's, in words and then as JSON, or its fault.
func explanations(c Case) (texts []string) {
	program := runtime.NewProgram(c.Model.Explainable())
	machine, state := program.NewMachine(), c.state(program)
	for i := range c.Records {
		machine.SetRecord(c.record(i))
		explanation, err := machine.Explain(state)
		data, _ := json.Marshal(explanation) // the driver would fail on the same
		texts = append(texts, fmt.Sprint(explanation, string(data), err))
	}
	return texts
}

//go:embed explain_test.go.txt
var explainTest string

// AddExplainTests gives each package of a Module one more test: on the records of
// its model's own tests, it explains as the interpreter does.
func AddExplainTests(t testing.TB, dir string, models ...*plan.Model) {
	t.Helper()
	for i, model := range models {
		var cases []Case
		var expected struct {
			Records      [][]record
			Explanations [][]string
		}
		for _, test := range model.Tests {
			c := Case{Model: model, Series: true, Explain: true}
			for _, r := range test.Records {
				c.Names = append(c.Names, r.Names)
				c.Records, c.Facts, c.Signals = append(c.Records, r.Cells), append(c.Facts, r.Facts), append(c.Signals, r.Signals)
			}
			cases = append(cases, c)
			expected.Records, expected.Explanations = append(expected.Records, c.driverRecords()), append(expected.Explanations, explanations(c))
		}
		var data bytes.Buffer
		require.NoError(t, gob.NewEncoder(&data).Encode(expected))
		pkg := fmt.Sprint("m", i)
		heading := "package " + pkg + "_test\n"
		Write(t, filepath.Join(dir, pkg, "driver_test.go"), []byte(heading+driverFor(cases, func(int) string { return pkg })))
		Write(t, filepath.Join(dir, pkg, "explain_test.go"), []byte(heading+explainTest+"\nconst expected = "+strconv.QuoteToASCII(data.String())+"\n"))
	}
}
