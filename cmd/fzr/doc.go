package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/manual"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

func docCommand(opts *options) *cobra.Command {
	var source bool
	cmd := &cobra.Command{
		Use:   "doc [TOPIC | MODEL]",
		Short: "Describe the built-ins, the standard modules or a model",
		Long: `List the standard modules and the built-ins, or describe one of them or a kind of built-in.
For a module or a model file, print its inputs and outputs.`,
		Example: "  fzr doc gauss\n  fzr doc hedges\n  fzr doc std/graph",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return manual.Topics(), cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := opts.describe(args, source)
			if err != nil {
				return err
			}
			return opts.writeResults(cmd.Context(), args, func(out io.Writer) error {
				_, err := io.WriteString(out, text)
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&source, "source", false, "print the whole of a standard module, to read or to adapt")
	return cmd
}

func (o *options) describe(args []string, source bool) (text string, err error) {
	var topic string
	if len(args) > 0 {
		topic = args[0]
	}
	switch module, isModule := stdlib.Module(topic); {
	case source && isModule:
		return module, nil
	case source:
		return "", usagef("--source takes a standard module; %s", lang.Suggestion(topic, stdlib.Modules()))
	case topic == "":
		return manual.Index(), nil
	case isModel(topic):
		model, err := o.load(topic)
		if err != nil {
			return "", err
		}
		return manual.Interface(model.File), nil
	}
	if text = manual.Lookup(topic); text != "" {
		return text, nil
	}
	hint := lang.Suggestion(topic, manual.Topics())
	if _, isModule := stdlib.Module(stdlib.ModulePrefix + topic); isModule {
		hint = "did you mean " + stdlib.ModulePrefix + topic + "?"
	} else if hint == "" {
		hint = "fzr doc lists the topics"
	}
	return "", usagef("there is no topic %s; %s", topic, hint)
}
