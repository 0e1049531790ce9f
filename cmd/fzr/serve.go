package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/serve"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/tabular"
)

func serveCommand(opts *options) *cobra.Command {
	config := serve.Config{Log: log.New(os.Stderr, "fzr: ", 0)}
	var decimal decimalFlag
	var state stateFlags
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer for a model over HTTP",
		Long: `Serve answers over HTTP, and prints its address. POST a JSON record to /v1/eval or
/v1/explain, a question to /v1/query, or a change to /v1/facts. /openapi.json describes them.

It follows the model's files, and takes a new model once that compiles and passes its tests.
Changing facts needs the token. So does every request, if it listens beyond this computer.`,
		Example: `  fzr serve tipper.fzr
  fzr serve drive.fzr --facts company --store drive.db --token-file token`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range []string{"format", "output", "column"} {
				if cmd.Flags().Changed(name) {
					return usagef("serve takes no --%s", name)
				}
			}
			if config.Timeout <= 0 || state.limit < 1 || config.MaxBody < 1 || config.MaxBody > 1024 {
				return usagef("--timeout and --max-state are more than 0, and --max-body lies in 1..1024")
			}
			config.Model, config.Facts, config.State = args[0], opts.facts, state.path
			config.Options = fzr.Options{MaxFacts: opts.maxFacts, MaxState: state.limit, Jobs: opts.jobs}
			if opts.seedIsGiven() {
				config.Options.Seed = &opts.seed
			}
			config.Reading = fzr.Reading{
				Encoding: opts.encoding, Decimal: byte(decimal), Percent: opts.percent, NoHeader: opts.noHeader, Convert: tabular.Converter(opts.sheet),
			}
			if err := checkServed(config); err != nil {
				return err
			}
			server, err := serve.Open(cmd.Context(), config)
			if err != nil {
				return wrongCallIfAbsent(err)
			}
			windUpOnSignal()
			fmt.Println(server.URL())
			return server.Serve(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on; the port 0 takes any that is free")
	flags.StringVar(&config.Store, "store", "", "keep the facts in this `FILE`, which --facts fills only if it is new")
	flags.StringVar(&config.TokenFile, "token-file", "", "a `FILE` with the token that clients send as Authorization: Bearer")
	flags.StringVar(&config.Decisions, "log", "", "add each record and its outputs to this `FILE`, which fzr run can replay")
	flags.DurationVar(&config.Timeout, "timeout", 10*time.Second, "how long a request may take")
	flags.IntVar(&config.MaxBody, "max-body", 4, "how many `MB` a request may hold")
	decimal.register(cmd)
	state.register(cmd)
	opts.registerFacts(cmd)
	return cmd
}

// checkServed refuses a model that cannot be read twice, and one file for two jobs.
func checkServed(config serve.Config) error {
	if info, err := os.Stat(config.Model); config.Model == "-" || err == nil && !info.Mode().IsRegular() {
		return usagef("the server reads the model again as it changes, and %s is not a file", config.Model)
	}
	paths := []string{config.Model, config.TokenFile, config.Store, config.State, config.Decisions}
	for i, path := range paths {
		for _, other := range paths[:i] {
			if path != "" && other != "" && samePath(path, other) {
				return usagef("%s is named for two jobs; give each a file of its own", path)
			}
		}
	}
	return nil
}
