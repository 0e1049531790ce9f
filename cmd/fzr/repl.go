package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/repl"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

func replCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repl [MODEL]",
		Short: "Try a model, or build one, line by line",
		Long: `The REPL sets inputs, evaluates expressions, explains, and changes and saves the
model. Type help there for its commands. From a pipe it runs each line, and exits
with 1 if any failed.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			interactive := term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) && opts.output == ""
			// A read of stdin does not watch the context, so signals act directly.
			if signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP); interactive {
				signal.Notify(make(chan os.Signal, 1), os.Interrupt) // or a stray Ctrl-C would lose unsaved work
			}
			return opts.writeResults(cmd.Context(), append(args, "-"), func(out io.Writer) error {
				session := repl.New(out, os.Stderr, opts.encoding)
				session.Interruptible, session.Options, session.Train = interactive, opts.replOptions, opts.replTrain
				session.HasFolder = opts.facts != ""
				for _, path := range args {
					if err := session.Open(path); err != nil {
						return wrongCallIfAbsent(err)
					}
				}
				if interactive {
					return session.Converse()
				}
				ok, err := session.Script(os.Stdin)
				if err == nil && !ok {
					return errReported
				}
				return err
			})
		},
	}
	opts.registerFacts(cmd)
	return cmd
}

// replOptions reads --facts anew, since the model that they are for keeps changing.
func (o *options) replOptions(ctx context.Context, model *plan.Model) (runtime.Options, []*plan.Relation, error) {
	options, folder, err := o.readFacts(ctx, model, 0)
	if err != nil {
		return options, nil, err
	}
	return options, folder.Lacking, nil
}
