// Command fzr runs, checks, explains and compiles models.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// commands lists the constructor of each command. Scripts call run for each record, so it comes first.
var commands = []func(*options) *cobra.Command{
	runCommand, buildCommand, checkCommand, convertCommand, diffCommand, docCommand, experimentCommand, explainCommand,
	fmtCommand, induceCommand, labCommand, lspCommand, matchCommand, proveCommand, queryCommand,
	replCommand, scoreCommand, serveCommand, showCommand, solveCommand, testCommand,
	trainCommand, versionCommand,
}

// errReported ends a command that has already said what is wrong.
var errReported = exitCode(1)

// errInterrupted ends one that has kept its work after a signal.
var errInterrupted = exitCode(130)

// exitCode ends the program with no further message.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprint("exit status ", int(code)) }

// usageError is a wrong call, as opposed to a faulty model or record.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(execute()) }

func execute() int {
	ctx := watchSignals()

	var opts options
	called := false // cobra's own errors all come before this is set
	root := &cobra.Command{
		Use:           "fzr",
		Short:         "fzr is a language for decisions that people can read",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Name() == cobra.ShellCompRequestCmd { // no other call pays for this
				opts.addCompletion(cmd.Root())
			}
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), opts.validate())
			if strings.HasPrefix(cmd.CommandPath(), "fzr completion") && !opts.toStdout() { // cobra's, which knows no -o
				err = errors.New("a completion script goes to stdout; redirect it with >")
			}
			called = err == nil
			return err
		},
	}
	help := &watchedWriter{to: os.Stdout} // cobra prints without looking
	root.SetOut(help)
	opts.register(root)
	addCommands(root, &opts)

	cmd, err := root.ExecuteContextC(ctx)
	err = cmp.Or(err, help.err)
	var code exitCode
	var diagnostics lang.Diagnostics
	switch {
	case err == nil:
		return 0
	case help.err != nil:
		fmt.Fprintln(os.Stderr, "fzr:", help.err)
	case errors.Is(err, errInterrupted):
		return endInterrupted(ctx)
	case errors.As(err, &code):
		return int(code)
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "fzr: interrupted")
		return endInterrupted(ctx)
	case !called || errors.As(err, new(usageError)) || errors.As(err, new(runtime.NameError)):
		fmt.Fprintf(os.Stderr, "fzr: %v\nsee: %s --help\n", err, cmd.CommandPath())
		return 2
	case errors.As(err, &diagnostics):
		fmt.Fprintln(os.Stderr, diagnostics)
	default:
		fmt.Fprintln(os.Stderr, "fzr:", err)
	}
	return 1
}

// addCommands stops at the one that is called, since the rest would only slow its start.
func addCommands(root *cobra.Command, opts *options) {
	for _, command := range commands {
		cmd := command(opts)
		if root.AddCommand(cmd); len(os.Args) > 1 && os.Args[1] == cmd.Name() {
			root.CompletionOptions.DisableDefaultCmd = true
			return
		}
	}
	root.Version = version()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			cmd.Args = namesCommand
		} else if cmd.Name() == "completion" { // cobra checks the arguments only of a command that runs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

// namesCommand checks the arguments of help.
func namesCommand(cmd *cobra.Command, args []string) error {
	_, rest, err := cmd.Root().Find(args)
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("unknown command %q", strings.Join(args, " "))
	}
	return err
}
