package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/convert"
)

func convertCommand(opts *options) *cobra.Command {
	var part convert.Options
	cmd := &cobra.Command{
		Use:   "convert IN -o OUT",
		Short: "Write a model in another format",
		Long: "Write a model in the format that OUT's extension names: " + convert.Extensions() + ".\n" +
			"What that format cannot express is refused, unless --only or --lossy leaves it out.\n" +
			"With -o -, the .fzr goes to stdout.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !convert.CanWrite(opts.output) {
				return usagef("convert needs -o OUT, with one of the extensions %s", convert.Extensions())
			}
			if cmd.Flags().Changed("only") && (len(part.Only) == 0 || slices.Contains(part.Only, "")) {
				return usagef("--only has an empty name; list the outputs to write, as in --only speed,angle")
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			text, warnings, err := convert.To(opts.output, model, opts.encoding, part)
			if err != nil {
				return err
			}
			if len(warnings) > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), warnings)
			}
			return opts.writeResults(cmd.Context(), args, func(w io.Writer) error {
				_, err := w.Write(text)
				return err
			})
		},
	}
	cmd.Flags().StringSliceVar(&part.Only, "only", nil, "write just the rules that conclude this `OUTPUT` or var; what they read becomes an input")
	cmd.Flags().BoolVar(&part.Lossy, "lossy", false, "leave out what the format lacks, and list it")
	return cmd
}
