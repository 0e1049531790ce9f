package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/lang"
)

func checkCommand(opts *options) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "check [PATH…]",
		Short: "Report the errors in models, and what is suspect in them",
		Long: `Check compiles each model in the files and folders, or in the current folder.
Besides errors it finds unused names, rules that are duplicate, contradictory or
can never fire, and rows that overlap or can never be reached. It also searches
briefly for a record that shows a gap, a tie, a jump or a broken promise.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			counts := map[lang.Severity]int{}
			visit := func(r *report, path string) {
				for _, d := range opts.check(path) {
					counts[d.Severity]++
					r.add(d.String()+"\n", d, []string{
						path, strconv.Itoa(d.Pos.Line()), strconv.Itoa(d.Pos.Column()), string(d.Severity), d.Code, d.Message, d.Hint,
					})
				}
			}
			header := []string{"file", "line", "column", "severity", "code", "message", "hint"}
			return opts.reportOn(cmd.Context(), args, header, visit, func() error {
				if len(counts) == 0 {
					return nil
				}
				return summarise(strict || counts[lang.Error] > 0, "%s, %s",
					counted(counts[lang.Error], "error"), counted(counts[lang.Warning], "warning"))
			})
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	opts.acceptJSON(cmd)
	return cmd
}

func (o *options) check(path string) lang.Diagnostics {
	model, err := o.loadQuietly(path)
	if err != nil {
		return diagnosticsOf(path, err)
	}
	return lint.Check(model)
}
