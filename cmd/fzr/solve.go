package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A solving is the flags of solve.
type solving struct {
	*options
	block  string
	limit  time.Duration
	flips  int64
	method hopfield.Method
}

func solveCommand(opts *options) *cobra.Command {
	s := solving{options: opts}
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "solve MODEL [DATA] [name=value…]",
		Short: "Relax a Hopfield network, and report each improvement",
		Long: `Relax a Hopfield network, and report each improvement.

The search ends when the best state is proved, after its flips, at the time limit
or on Ctrl-C, and then writes the best state that it has found. Where there is no
solution, it names statements that conflict.

MODEL may be a .cnf or .wcnf file, also with .gz, .xz or .bz2 after that, or - to read
one from stdin.

For a .cnf or .wcnf file it writes the competitions' s, o and v lines, and exits with
10 (satisfiable), 20 (proved unsatisfiable), 30 (proved optimal) or 0 (unknown).
For any other model it exits with 1 if that state violates a hard clause.`,
		Example: `  fzr solve roster.fzr --facts ward --time 10s
  fzr solve problem.wcnf --time 1m`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("time") && s.limit <= 0 || cmd.Flags().Changed("flips") && s.flips <= 0 {
				return usagef("--time and --flips are more than 0")
			}
			windUpOnSignal()
			err := s.run(cmd, args, decimal)
			if (err == nil || errors.As(err, new(exitCode))) && byCtrlC(cmd.Context()) {
				return errInterrupted
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&s.limit, "time", 0, "search for so long, such as 10s, in place of the model's flips")
	flags.Int64Var(&s.flips, "flips", 0, "search for so many flips, in place of the model's")
	flags.Var(choiceFlag[hopfield.Method]{&s.method, hopfield.MethodNames}, "relax", "focused, plain or fuzzy, in place of the model's")
	flags.StringVar(&s.block, "block", "", "the variable to solve (default: the last hopfield block to run)")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	return cmd
}

func (s *solving) run(cmd *cobra.Command, args []string, decimal decimalFlag) error {
	ctx, start := cmd.Context(), time.Now()
	// An interrupted search has still found something, so -o keeps it.
	lasting := context.WithoutCancel(ctx)
	problem, err := unlessInterrupted(ctx, func() (groundProblem, error) { return s.ground(ctx, args, decimal) })
	switch {
	case errors.Is(err, context.Canceled) && isDIMACS(args[0]):
		return s.writeResults(lasting, args, func(out io.Writer) error {
			_, err := io.WriteString(out, "s UNKNOWN\n")
			return err
		})
	case err != nil:
		return err
	}
	return s.writeResults(lasting, problem.reading, func(out io.Writer) error { return s.solve(cmd, problem.Network, start, out) })
}

// isDIMACS goes by a file's name, for one that has not been read to its end.
func isDIMACS(path string) bool {
	extensions := strings.Split(strings.ToLower(filepath.Base(path)), ".")[1:]
	return path == "-" || filepath.Ext(path) != ".fzr" && (slices.Contains(extensions, "cnf") || slices.Contains(extensions, "wcnf"))
}

// A groundProblem is a network, with the paths of the files that it came from.
type groundProblem struct {
	*runtime.Network
	reading []string
}

func (s *solving) ground(ctx context.Context, args []string, decimal decimalFlag) (p groundProblem, err error) {
	model, err := s.load(args[0])
	if err != nil {
		return p, err
	}
	e, err := s.problemOf(ctx, model, args[1:], decimal)
	if err != nil {
		return p, err
	}
	defer e.reader.Close()
	step, err := e.HopfieldBlock(s.block)
	if err != nil {
		return p, err
	}
	worker := e.newEvaluator(ctx)
	err = e.only(worker, func(state runtime.State) (err error) {
		p.Network, err = worker.Ground(step, state)
		return err
	})
	p.reading = e.reading
	return p, cmp.Or(ctx.Err(), err)
}

func (s *solving) solve(cmd *cobra.Command, network *runtime.Network, start time.Time, out io.Writer) error {
	ctx, step := cmd.Context(), network.Step
	ctx, search, stop := network.SearchWithin(ctx, start, s.limit, s.flips)
	defer stop()
	if cmd.Flags().Changed("relax") {
		search.Method = s.method
	}
	if step.Numbered != nil {
		return compete(ctx, network, search, out)
	}

	unit := network.Unit()
	search.Improved = func(p hopfield.Penalty) {
		if elapsed := time.Since(start).Seconds(); p.Hard > 0 {
			fmt.Fprintf(os.Stderr, "%8.3f s  hard violations %d\n", elapsed, p.Hard)
		} else {
			fmt.Fprintf(os.Stderr, "%8.3f s  cost %.12g\n", elapsed, unit*float64(p.Soft))
		}
	}
	result := network.Solve(ctx, search)
	fmt.Fprint(os.Stderr, runtime.Explanation{network.Report(&result)})
	if err := s.writeState(out, network, &result); err != nil || result.Solved() {
		return err
	}
	return errReported
}

// writeState writes one row as run does, but in a table gives each atom a line.
func (s *solving) writeState(out io.Writer, network *runtime.Network, result *hopfield.Result) error {
	layout, v := s.layout(nil), network.Step.Variable
	atoms := network.TrueAtoms(result)
	if layout.Format == data.Table {
		layout.Columns = []string{v.Column}
		return writeTable(out, layout, func(rows *data.Rows) error {
			for _, fact := range atoms {
				rows.Text(fact.Atom())
				rows.End()
			}
			return nil
		})
	}
	layout.Columns = []string{v.Column, v.Name + ".cost", v.Name + ".energy", v.Name + ".solved", v.Name + ".proved", v.Name + ".bound"}
	return writeTable(out, layout, func(rows *data.Rows) error {
		if result.Solved() {
			rows.Facts(slices.Values(atoms))
		} else {
			rows.Null()
		}
		a := (&ground.Outcome{Grounding: network.Grounding, Result: *result}).Attributes()
		for _, number := range []float64{a.Cost, a.Energy, a.Solved, a.Proved, a.Bound} {
			rows.Number(number)
		}
		rows.End()
		return nil
	})
}

// compete solves a DIMACS file, and answers as the SAT and MaxSAT competitions ask.
func compete(ctx context.Context, network *runtime.Network, search hopfield.Search, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	weighted := network.Step.Numbered.Weights != nil
	shed(network.Step.Numbered)
	search.Improved = func(p hopfield.Penalty) {
		if weighted && p.Hard == 0 {
			if _, err := fmt.Fprintln(out, "o", p.Soft); err != nil {
				stop()
			}
		}
	}
	result := network.Solve(ctx, search)

	status, code := "SATISFIABLE", exitCode(10)
	switch {
	case !result.Solved() && result.Proved:
		status, code = "UNSATISFIABLE", 20
	case !result.Solved():
		status, code = "UNKNOWN", 0
	case weighted && result.Proved:
		status, code = "OPTIMUM FOUND", 30
	}
	var answer []byte
	if weighted && !result.Proved && result.Bound > 0 {
		answer = fmt.Appendln(answer, "c no solution costs less than", result.Bound)
	}
	answer = append(answer, "s "+status+"\n"...)
	if result.Solved() && weighted {
		answer = appendBits(answer, result.State)
	} else if result.Solved() {
		answer = appendLiterals(answer, result.State)
	}
	_, err := out.Write(answer)
	return cmp.Or(err, error(code))
}

// shed lets go of a large file's text and clauses, which the network now has, and
// keeps the heap near what is in use. That is a few flat arrays, so collecting is cheap.
func shed(file *lang.Numbered) {
	const manyLiterals, slackPercent = 100_000, 10
	if len(file.Literals) > manyLiterals {
		*file.Source = lang.Source{Path: file.Source.Path}
		*file = lang.Numbered{}
		debug.SetGCPercent(slackPercent)
		debug.FreeOSMemory()
	}
}

func appendBits(text []byte, state []bool) []byte {
	text = append(text, "v "...)
	for _, truth := range state {
		if truth {
			text = append(text, '1')
		} else {
			text = append(text, '0')
		}
	}
	return append(text, '\n')
}

func appendLiterals(text []byte, state []bool) []byte {
	const perLine = 16
	text = append(text, 'v')
	for atom, truth := range state {
		if atom > 0 && atom%perLine == 0 {
			text = append(text, "\nv"...)
		}
		if text = append(text, ' '); !truth {
			text = append(text, '-')
		}
		text = strconv.AppendInt(text, int64(atom+1), 10)
	}
	return append(text, " 0\n"...)
}
