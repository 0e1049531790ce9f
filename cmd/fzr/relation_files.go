package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
)

// toFolder reports whether -o names a folder: one that exists, or one that ends in a slash.
func (o *options) toFolder() bool {
	info, err := os.Stat(o.output)
	return err == nil && info.IsDir() || o.output != "" && os.IsPathSeparator(o.output[len(o.output)-1])
}

// writeRelations evaluates one record, and writes a file for each output relation into the folder
// that -o names. The other outputs go to stdout.
func (o *options) writeRelations(ctx context.Context, e *evaluation) error {
	var relations []*plan.Relation
	var others []*plan.Variable
	for _, v := range e.Model.Outputs {
		if v.Kind == plan.Facts {
			relations = append(relations, v.Relations...)
		} else {
			others = append(others, v)
		}
	}
	if relations == nil {
		return usagef("-o names a folder, which takes a file for each output relation, and the model has none")
	}
	extension := "." + cmp.Or(strings.Replace(o.format, "table", "csv", 1), "csv")
	for i, r := range relations {
		sameFile := func(other *plan.Relation) bool { return strings.EqualFold(other.Name, r.Name) }
		if file := r.Name + extension; !filepath.IsLocal(file) || filepath.Base(file) != file || slices.ContainsFunc(relations[:i], sameFile) {
			return usagef("the relation %q cannot have a file of its own name; write it with fzr query", r.Name)
		}
	}
	worker := e.newEvaluator(ctx)
	if err := e.only(worker, worker.Run); err != nil {
		return err
	}
	for _, r := range relations { // a file could not tell its reader that it lacks facts
		if err := worker.Incomplete(r.Name, r); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(o.output, 0o777); err != nil {
		return err
	}
	for _, r := range relations {
		file := *o
		file.output, file.format = filepath.Join(o.output, r.Name+extension), ""
		layout := file.layout(nil)
		for i, column := range r.Columns {
			layout.Columns = append(layout.Columns, cmp.Or(column.Name, fmt.Sprint("arg", i+1)))
		}
		err := file.writeResults(ctx, e.reading, func(out io.Writer) error { return writeFacts(ctx, out, layout, worker, r, 0) })
		if err != nil {
			return err
		}
	}
	return o.writeOthers(worker, others)
}

func (o *options) writeOthers(worker *data.Evaluator, outputs []*plan.Variable) error {
	if outputs == nil {
		noteCaveats(worker)
		return nil
	}
	stdout := *o
	stdout.output = ""
	layout := stdout.layout(nil)
	for _, v := range outputs {
		layout.Columns = append(layout.Columns, v.Column)
	}
	err := writeTable(os.Stdout, layout, func(rows *data.Rows) error {
		worker.WriteVariables(rows, outputs)
		rows.End()
		return nil
	})
	tally := newTally(worker.Model)
	tally.count(worker.Machine, nil)
	return cmp.Or(err, tally.report())
}

// writeFacts writes a relation's facts, or the first so many, under the layout's columns and one for the degree.
func writeFacts(ctx context.Context, out io.Writer, layout data.Layout, worker *data.Evaluator, r *plan.Relation, limit int) error {
	const rowsAtOnce = 4096
	layout.Columns = append(slices.Clip(layout.Columns), "degree")
	writer, err := data.NewWriter(out, layout)
	if err != nil {
		return err
	}
	rows, written := writer.NewRows(), 0
	for fact := range worker.Facts(r) {
		if limit > 0 && written == limit {
			notef("only the first %d of %d answers are written", limit, worker.Relation(r).Len())
			break
		}
		for i, arg := range fact.Args {
			rows.Argument(r.Columns[i].Shown(arg))
		}
		rows.Number(fact.Degree)
		rows.End()
		if written++; written%rowsAtOnce > 0 {
			continue
		}
		if err := cmp.Or(ctx.Err(), writer.Write(rows)); err != nil {
			return err
		}
	}
	return writer.Write(rows)
}
