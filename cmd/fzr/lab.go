package main

import (
	"context"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/lab"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

func labCommand(opts *options) *cobra.Command {
	flags := dataFlags{options: opts}
	var port int
	cmd := &cobra.Command{
		Use:   "lab MODEL [DATA]",
		Short: "Try, shape and train a model in the browser",
		Long: `The lab serves one page to this computer, and prints its address. The page follows
the model as you save it. It has a control for each input, draws what the model makes
of them, proves promises, trains on DATA, and simulates Hopfield networks. You can shape
terms, tables and params on the page. Only its Save button writes a file.`,
		Example: "  fzr lab tipper.fzr dinners.csv",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if port < 0 || port > math.MaxUint16 {
				return usagef("--port lies in 0..%d", math.MaxUint16)
			}
			if err := checkFollowable(args); err != nil {
				return err
			}
			server, err := lab.Listen(port, flags.labConfig(args))
			if err != nil {
				return err
			}
			fmt.Println(server.URL())
			fmt.Fprintln(os.Stderr, "fzr: open this address in a browser; Ctrl-C ends the lab")
			windUpOnSignal()
			err = server.Serve(cmd.Context())
			for _, line := range server.Unsaved() {
				notef("shaped, and not saved: %s", line)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&port, "port", 0, "on 127.0.0.1 (default: any that is free)")
	flags.register(cmd, targetUsage)
	opts.registerFacts(cmd)
	return cmd
}

func checkFollowable(paths []string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err == nil && !info.Mode().IsRegular() {
			return usagef("the lab reads its files again as they change, and %s is not a file", path)
		} else if err != nil {
			return wrongCallIfAbsent(err)
		}
	}
	return nil
}

func (f *dataFlags) labConfig(args []string) lab.Config {
	config := lab.Config{Model: args[0], Facts: f.facts, Data: f.source(""), Seed: f.seed}
	config.Data.Fault = nil // so that the page names the bad record
	config.ReadFacts = func(ctx context.Context, model *plan.Model) (runtime.Options, *data.Folder, error) {
		return f.readFacts(ctx, model, f.decimal)
	}
	if len(args) > 1 {
		config.Data.Path = args[1]
	}
	return config
}
