// Command fzr runs, checks, explains and compiles models.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// commands lists the constructor of each command.
var commands = []func(*options) *cobra.Command{
	buildCommand, checkCommand, convertCommand, docCommand, experimentCommand, explainCommand,
	fmtCommand, induceCommand, labCommand, lspCommand, matchCommand, queryCommand,
	replCommand, runCommand, scoreCommand, showCommand, solveCommand, testCommand,
	trainCommand, versionCommand,
}

// errReported ends a command that has already said what is wrong.
var errReported = exitCode(1)

// exitCode ends the program with no further message.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprint("exit status ", int(code)) }

// usageError is a wrong call, as opposed to a faulty model or record.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(execute()) }

func execute() int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as nohup has it
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once

	var opts options
	called := false // cobra's own errors all come before this is set
	root := &cobra.Command{
		Use:           "fzr",
		Short:         "fzr is a language for decisions that people can read",
		Version:       version(),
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
	opts.register(root)
	for _, command := range commands {
		root.AddCommand(command(&opts))
	}

	cmd, err := root.ExecuteContextC(ctx)
	var code exitCode
	var diagnostics lang.Diagnostics
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "fzr: interrupted")
		return 130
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
