package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A coverTally counts the rules, rows and clauses of some models.
type coverTally struct{ decided, all int }

// add reports those of one model that decided nothing.
func (t *coverTally) add(r *report, path string, coverage *runtime.Coverage) {
	for _, part := range coverage.Parts() {
		if t.all++; part.Decided {
			t.decided++
			continue
		}
		found := struct {
			File string `json:"file"`
			runtime.Covered
		}{path, part}
		message := fmt.Sprintf("this %s never decided: %s", part.Kind, part.Text)
		r.add(fmt.Sprintf("%s:%d: %s\n", path, part.Line, lang.Printable(message)), found, []string{path, strconv.Itoa(part.Line), "", "", message})
	}
}

func (t *coverTally) summarise() {
	fmt.Fprintf(os.Stderr, "%d of %d rules, rows and clauses decided something\n", t.decided, t.all)
}

// namesData reports arguments that are MODEL DATA, and not the paths of models.
func namesData(args []string) bool {
	if len(args) != 2 || !isModel(args[0]) || isModel(args[1]) {
		return false
	}
	info, err := os.Stat(args[1])
	return err != nil || !info.IsDir()
}

// coverData takes the records of a data file through a model, in place of its tests.
func (o *options) coverData(ctx context.Context, args []string, decimal decimalFlag) error {
	e, err := o.openEvaluation(ctx, args, decimal)
	if err != nil {
		return err
	}
	defer e.reader.Close()
	if err := e.checkTrained(); err != nil {
		return err
	}
	return o.writeResults(ctx, e.reading, func(out io.Writer) error {
		worker, coverage, records := e.newEvaluator(ctx), e.NewCoverage(), newTally(e.Model)
		run := func(state runtime.State) error { return coverage.Run(worker.Machine, state) }
		for record, err := range e.reader.All() {
			if err != nil {
				return err
			}
			if records.count(worker.Machine, worker.Evaluate(record, run)); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		r, parts, total := &report{out: out, format: o.format, header: testHeader}, coverTally{}, newTally(e.Model)
		if parts.add(r, args[0], coverage); r.err != nil {
			return r.err
		}
		total.add(records)
		defer parts.summarise()
		return total.report()
	})
}
