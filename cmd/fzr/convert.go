package main

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/parser"
)

func convertCommand(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "convert IN -o OUT",
		Short: "Write a model in another format",
		Long: "Write a model in the format that OUT's extension names: " + writableFormats() + ".\n" +
			"What that format cannot express is refused. With -o -, the .fzr goes to stdout.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			target, listed := parser.FormatOf(opts.output)
			if !listed && opts.output != "-" || target.Write == nil {
				return usagef("convert needs -o OUT, with one of the extensions %s", writableFormats())
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			if model.File, err = parser.Moved(model.File, opts.output); err != nil {
				return err
			}
			text, warnings, err := target.Write(model)
			if err != nil {
				return err
			}
			if err := opts.loads(opts.output, text); err != nil {
				return fmt.Errorf("%s cannot hold this model, since the result would not load: %s", target.Extension, err.Error())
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
}

func writableFormats() string {
	var extensions []string
	for _, f := range parser.Formats {
		if f.Write != nil {
			extensions = append(extensions, f.Extension)
		}
	}
	return strings.Join(extensions, ", ")
}

// loads checks a text as the model file that it is to be. Another spelling can take
// a model past a limit.
func (o *options) loads(path string, text []byte) error {
	file, err := parser.Read(path, bytes.NewReader(text), nil)
	if err == nil {
		err = parser.Resolve(file, parser.FromDisk(o.encoding))
	}
	if err == nil {
		_, err = compiler.Compile(file)
	}
	return err
}
