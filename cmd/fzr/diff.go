package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/contrast"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

type differ struct {
	*options
	paths     []string
	models    [2]*plan.Model
	decimal   decimalFlag
	precision float64
	patience  time.Duration
	boxes     int
}

func diffCommand(opts *options) *cobra.Command {
	d := differ{options: opts}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [DATA]",
		Short: "Say what a new version of a model changes",
		Long: `Diff compares two models, in any formats. With DATA, it says which decisions change, how
often, and through which rules. Without, it finds each output's largest difference over
all inputs, or proves that there is none. It fails unless nothing changes.`,
		Example: "  fzr diff loan.fzr stricter.fzr applications.csv\n  fzr diff tipper.fis tipper.fzr",
		Args:    cobra.RangeArgs(2, 3),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			switch {
			case !(d.precision > 0) || d.patience <= 0 || d.boxes <= 0:
				return usagef("--precision, --timeout and --boxes are above 0")
			case isModel(opts.output):
				return usagef("-o names a model, and a report would take its place")
			case len(args) == 2 && opts.steps > 0:
				return usagef("--steps goes with DATA")
			case len(args) == 2 && opts.facts != "":
				return usagef("--facts goes with DATA; without, the models are compared for any facts")
			}
			for i := range d.models {
				if d.models[i], err = opts.load(args[i]); err != nil {
					return err
				} else if err := train.CheckTrained(d.models[i]); err != nil {
					return fmt.Errorf("%s: %w", args[i], err)
				}
			}
			if d.paths = args; len(args) == 3 {
				return d.onData(cmd.Context(), args[2])
			}
			return d.onAllInputs(cmd.Context())
		},
	}
	cmd.Flags().Float64Var(&d.precision, "precision", prove.DefaultPrecision, "how nearly to find the largest difference, as a share of the output's range")
	cmd.Flags().DurationVar(&d.patience, "timeout", prove.DefaultPatience, "give the bounds so far on an output after this long")
	cmd.Flags().IntVar(&d.boxes, "boxes", prove.DefaultBoxes, "or after this many boxes")
	d.decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.registerSteps(cmd)
	opts.acceptJSON(cmd)
	return cmd
}

// A differenceResult is one output's verdict or, without an output, one on declarations or refusals.
type differenceResult struct {
	Output  string           `json:"output,omitempty"`
	Verdict prove.Verdict    `json:"verdict"`
	Reason  string           `json:"reason"`
	Largest float64          `json:"largest,omitempty"`
	Bound   float64          `json:"bound,omitempty"`
	Records []map[string]any `json:"records,omitempty"`
	Boxes   int              `json:"boxes"`
}

func (d *differ) onAllInputs(ctx context.Context) error {
	if err := prove.Comparable(d.models[0], d.models[1]); err != nil {
		return err
	}
	finite := func(x float64) float64 { return map[bool]float64{true: x}[!math.IsInf(x, 0)] }
	return d.writeResults(ctx, d.paths, func(out io.Writer) error {
		r, counts := &report{out: out, format: d.format, header: []string{"output", "verdict", "reason", "record"}}, map[prove.Verdict]int{}
		for _, text := range prove.Declarations(d.models[0], d.models[1]) {
			counts[prove.Different]++
			r.add(lang.Printable("different: "+text)+"\n", differenceResult{Verdict: prove.Different, Reason: text}, []string{"", string(prove.Different), text, ""})
		}
		for _, found := range prove.Diff(ctx, d.models[0], d.models[1], d.precision, d.boxes, d.patience) {
			counts[found.Verdict]++
			result := differenceResult{found.Output, found.Verdict, found.Reason, finite(found.Largest), finite(found.Bound), nil, found.Boxes}
			text, line := fmt.Sprintf("%s: %s\n  %s\n", found.Verdict, lang.Printable(found.Title()), lang.Printable(found.Reason)), ""
			for i, trial := range found.Trials {
				if len(trial.Earlier) > 0 {
					text += lang.Printable(fmt.Sprintf("    first, %d × %s", len(trial.Earlier), prove.ShellArguments(d.models[i], trial.Earlier[0]))) + "\n"
				}
				line = prove.ShellArguments(d.models[i], trial.Record)
				text += lang.Printable("    fzr explain "+prove.ShellWord(d.paths[i])+" "+line) + "\n"
				for j := 0; i == 1 && j < len(trial.Record.Facts); j++ {
					text += lang.Printable("    with the fact "+trial.Record.Facts[j].Atom()+" at "+lang.FormatNumber(trial.Record.Facts[j].Degree)) + "\n"
				}
			}
			result.Records = contrast.Witness(d.models, found)
			r.add(text, result, []string{found.Output, string(found.Verdict), found.Reason, line})
		}
		if err := cmp.Or(r.err, ctx.Err()); err != nil {
			return err
		}
		return summarise(counts[prove.Different]+counts[prove.Undecided] > 0,
			"%d same, %d different, %d undecided", counts[prove.Same], counts[prove.Different], counts[prove.Undecided])
	})
}

// onData reads the file once for each model, since each has its own columns.
func (d *differ) onData(ctx context.Context, path string) error {
	var kept string // a copy of the standard input
	if path == "-" {
		folder, err := os.MkdirTemp("", "fzr-diff")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		kept = filepath.Join(folder, "stdin")
		if err := keepStdin(ctx, kept); err != nil {
			return err
		}
	} else if info, err := os.Stat(path); err != nil {
		return wrongCallIfAbsent(err)
	} else if !info.Mode().IsRegular() {
		return usagef("diff reads DATA once for each model, so it must be a file, or - for the standard input")
	}
	changes := contrast.NewChanges(d.models[0], d.models[1])
	if len(changes.Outputs) == 0 {
		return prove.Comparable(d.models[0], d.models[1])
	}
	var versions [2]contrast.Version
	var next [2]func() (*data.Record, error, bool)
	var rows [2]*data.Record
	var reading []string
	for i, model := range d.models {
		if kept != "" {
			file, err := os.Open(kept)
			if err != nil {
				return err
			}
			defer file.Close()
			os.Stdin = file
		}
		e, err := d.problemOf(ctx, model, []string{path}, d.decimal)
		if err != nil {
			return err
		}
		defer e.reader.Close()
		worker := e.newEvaluator(ctx)
		pull, stop := iter.Pull2(e.reader.All())
		defer stop()
		next[i] = pull
		versions[i] = contrast.Version{Evaluator: worker, With: func(run func(runtime.State) error) error { return worker.Evaluate(rows[i], run) }}
		reading = append(reading, e.reading...)
	}
	for _, text := range prove.Declarations(d.models[0], d.models[1]) {
		notef("%s", text)
	}
	for faults := 0; ; {
		var errs [2]error
		var more [2]bool
		for i := range rows {
			rows[i], errs[i], more[i] = next[i]()
		}
		if err := cmp.Or(errs[0], errs[1], ctx.Err()); err != nil {
			return err
		} else if !more[0] || !more[1] {
			break
		}
		if err := changes.Add(recordPlace(rows[1]), versions[0], versions[1]); err != nil {
			if faults++; faults <= mostRecordFaults {
				fmt.Fprintln(os.Stderr, lang.Printable(err.Error()))
			}
		}
	}
	changes.Finish()
	return d.writeResults(ctx, reading, func(out io.Writer) error { return d.reportChanges(out, changes) })
}

// keepStdin writes the standard input to a file. A read of it cannot be interrupted, so that is left behind.
func keepStdin(ctx context.Context, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(file, os.Stdin)
		copied <- err
	}()
	select {
	case err := <-copied:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func recordPlace(record *data.Record) string {
	return strings.TrimSuffix(recordHeading(record, nil), "\n")
}

func (d *differ) reportChanges(out io.Writer, changes *contrast.Changes) error {
	r := &report{out: out, format: d.format, header: []string{"output", "changed", "records", "example", "moves", "through"}}
	for _, c := range changes.Outputs {
		lines := []string{fmt.Sprintf("%s changes in %d of %s", lang.Quote(c.Output), c.Changed, counted(changes.Records, "record"))}
		if c.Changed > 0 {
			lines[0] += fmt.Sprintf(" (%.3g%%)", 100*float64(c.Changed)/float64(changes.Records))
		}
		if c.Largest > 0 {
			lines = append(lines, fmt.Sprintf("  by %s on average, and by %s at most: %s", spell.Value(c.Mean), spell.Value(c.Largest), c.Example))
		} else if c.Changed > 0 {
			lines = append(lines, "  first at "+c.Example)
		}
		row := []string{c.Output, strconv.Itoa(c.Changed), strconv.Itoa(changes.Records), c.Example}
		for _, list := range [][]contrast.Count{c.Moves, c.Through} {
			const most = 10
			var parts []string
			for i, count := range list {
				if parts = append(parts, fmt.Sprintf("%d %s", count.Records, count.Text)); i < most {
					lines = append(lines, fmt.Sprintf("%7d  %s", count.Records, count.Text))
				} else if i == most {
					lines = append(lines, fmt.Sprintf("         and %d more, which --json lists", len(list)-most))
				}
			}
			row = append(row, strings.Join(parts, "; "))
		}
		text := ""
		for _, line := range lines {
			text += lang.Printable(line) + "\n"
		}
		r.add(text, struct {
			*contrast.Change
			Records int `json:"records"`
		}{c, changes.Records}, row)
	}
	if r.err != nil {
		return r.err
	}
	for _, by := range [][2]string{{"old", "only the old model refuses"}, {"new", "only the new model refuses"}, {"both", "both models refuse"}} {
		if n := changes.Refused[by[0]]; n > 0 {
			fmt.Fprintln(os.Stderr, by[1], counted(n, "record"))
		}
	}
	return summarise(changes.Changed > 0 || len(changes.Refused) > 0, "%d of %s changed", changes.Changed, counted(changes.Records, "record"))
}
