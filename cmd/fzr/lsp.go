package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/lsp"
)

func lspCommand(*options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor by the Language Server Protocol",
		Long: `Lsp gives an editor diagnostics, completion, hover, definitions, references,
symbols, renaming and formatting. The editor starts it, and speaks to it on stdin
and stdout.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := lsp.Serve(cmd.Context(), os.Stdin, os.Stdout)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitCode(1)
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors pass it")
	return cmd
}
