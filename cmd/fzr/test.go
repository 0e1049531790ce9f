package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A testResult is one test's outcome or, without a name, a model's errors.
type testResult struct {
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Test     string           `json:"test"`
	Passed   bool             `json:"passed"`
	Waits    bool             `json:"awaits_training,omitempty"`
	Failures lang.Diagnostics `json:"failures,omitempty"`
}

const awaitsTraining = "the model is not trained yet"

var testHeader = []string{"file", "line", "test", "passed", "message"}

func testCommand(opts *options) *cobra.Command {
	var verbose, cover bool
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "test [PATH…]",
		Short: "Run the tests that models carry",
		Long: `Test runs the test blocks of each model in the files and folders, or in the
current folder. It fails if a test does, or if none could run. The tests of a model
that is not trained yet are counted, and wait for the trained one.

With --cover it also lists the rules, rows and clauses that never decided anything.
Given a model and a data file, --cover takes the file's records in place of the tests.`,
		Example: "  fzr test models\n  fzr test --cover loan.fzr\n  fzr test --cover loan.fzr applications.csv",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cover && namesData(args) {
				return opts.coverData(cmd.Context(), args, decimal)
			} else if opts.facts != "" || decimal != 0 || cmd.Flags().Changed("max-facts") {
				return usagef("--facts, --max-facts and --decimal go with --cover MODEL DATA")
			}
			passed, failed, waiting, parts := 0, 0, 0, coverTally{}
			visit := func(r *report, path string) {
				results, coverage := opts.test(path, cover)
				for _, result := range results {
					switch {
					case result.Passed:
						passed++
					case result.Waits:
						waiting++
					default:
						failed++
					}
					r.add(result.text(verbose), result, result.row())
				}
				if coverage != nil {
					parts.add(r, path, coverage)
				}
			}
			return opts.reportOn(cmd.Context(), args, testHeader, visit, func() error {
				if cover {
					parts.summarise()
				}
				if waiting > 0 {
					return summarise(failed > 0 || passed == 0, "%d passed, %d failed, %d waiting for fzr train", passed, failed, waiting)
				} else if passed+failed == 0 {
					return summarise(true, `fzr: there are no tests; write one as: test "title" { given x = 1 expect y = 2 }`)
				}
				return summarise(failed > 0, "%d passed, %d failed", passed, failed)
			})
		},
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "name the tests that pass too")
	cmd.Flags().BoolVar(&cover, "cover", false, "list the rules, rows and clauses that never decided anything")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.acceptJSON(cmd)
	return cmd
}

// test also returns a coverage, if one is wanted and the model can run.
func (o *options) test(path string, cover bool) (results []testResult, coverage *runtime.Coverage) {
	model, err := o.load(path)
	if err != nil {
		faults := diagnosticsOf(path, err)
		return []testResult{{File: path, Line: faults[0].Pos.Line(), Failures: faults}}, nil
	}
	program, untrained := runtime.NewProgram(model), len(model.UntrainedBlocks()) > 0
	run := program.Test
	if cover && !untrained {
		coverage = program.NewCoverage()
		run = coverage.Test
	}
	for _, test := range model.Tests {
		result := testResult{File: path, Line: test.Line(), Test: test.Name, Waits: untrained}
		if !untrained {
			result.Failures = run(test)
			result.Passed = len(result.Failures) == 0
		}
		results = append(results, result)
	}
	return results, coverage
}

func (t testResult) text(verbose bool) string {
	switch {
	case t.Waits:
		return fmt.Sprintf("%s:%d: not run: test %q: %s\n", t.File, t.Line, t.Test, awaitsTraining)
	case !t.Passed:
		return t.Failures.Error() + "\n"
	case verbose:
		return fmt.Sprintf("%s:%d: ok: test %q\n", t.File, t.Line, t.Test)
	}
	return ""
}

func (t testResult) row() []string {
	var messages []string
	if t.Waits {
		messages = append(messages, awaitsTraining)
	}
	for _, failure := range t.Failures {
		messages = append(messages, failure.Message)
	}
	return []string{t.File, strconv.Itoa(t.Line), t.Test, strconv.FormatBool(t.Passed), strings.Join(messages, "; ")}
}
