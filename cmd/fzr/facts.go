package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// registerFacts adds the flags of a command that evaluates models with relations.
func (o *options) registerFacts(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.facts, "facts", "", "a folder of facts for all records: NAME.csv or NAME.facts for each relation")
	cmd.Flags().IntVar(&o.maxFacts, "max-facts", facts.DefaultLimit, "how many facts one record may derive")
	_ = cmd.MarkFlagDirname("facts") // the flag exists
}

// readFacts reads --facts for a model, and returns the options of its machines.
func (o *options) readFacts(ctx context.Context, model *plan.Model, decimal decimalFlag) (runtime.Options, *data.Folder, error) {
	reading := o.dataOptions(decimal, nil)
	reading.Renames = nil // they are for the data file
	folder, err := data.ReadFolder(ctx, o.facts, model, reading)
	if err != nil {
		return runtime.Options{}, nil, wrongCallIfAbsent(err)
	}
	options := runtime.Options{Facts: folder.Store, MaxFacts: o.maxFacts, Jobs: o.jobs}
	if o.seedIsGiven() {
		options.Seed = &o.seed
	}
	return options, folder, nil
}

// unsupplied is the error of an input relation that nothing gives facts.
func (o *options) unsupplied(r *plan.Relation, folder *data.Folder) error {
	if o.facts == "" {
		return fmt.Errorf(`nothing supplies the input relation %s; name a folder with --facts, or give each record a list %q or "facts"`, lang.Quote(r.Name), r.Name)
	}
	cure := "if it has no facts, leave that file empty"
	if len(folder.Skipped) > 0 {
		cure += fmt.Sprintf(" (%.200s matched no input relation)", strings.Join(folder.Skipped, ", "))
	}
	return fmt.Errorf("nothing supplies the input relation %s: %s has no %s.csv or %[3]s.facts; %s", lang.Quote(r.Name), o.facts, r.Name, lang.Printable(cure))
}

// checkSupply refuses an evaluation in which an input relation would be empty by oversight.
func (o *options) checkSupply(e *evaluation, folder *data.Folder) error {
	if len(folder.Lacking) > 0 && o.facts == "" && e.binder.CanList(e.reader) {
		e.binder.Unlisted, e.binder.Required = o.unsupplied(folder.Lacking[0], folder), folder.Lacking
	} else if len(folder.Lacking) > 0 {
		if r, err := e.binder.Unsupplied(e.reader, folder.Lacking); err != nil {
			return err
		} else if r != nil {
			return o.unsupplied(r, folder)
		}
	}
	for _, file := range folder.Skipped {
		notef("%s is for no input relation, and is skipped", file)
	}
	return nil
}
