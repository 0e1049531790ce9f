package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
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

func (o *options) unsupplied(r *plan.Relation, folder *data.Folder) error {
	return folder.Unsupplied(r)
}
