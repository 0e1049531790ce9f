package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

// A proofResult is one promise's verdict or, without a name, a model's errors.
type proofResult struct {
	File    string           `json:"file"`
	Line    int              `json:"line"`
	Promise string           `json:"promise"`
	Of      string           `json:"of,omitempty"`
	Verdict prove.Verdict    `json:"verdict"`
	Reason  string           `json:"reason"`
	Within  float64          `json:"within,omitempty"`
	Records []map[string]any `json:"records,omitempty"`
	Earlier int              `json:"earlier,omitempty"`
	Boxes   int              `json:"boxes"`
	Errors  lang.Diagnostics `json:"errors,omitempty"`
}

func proveCommand(opts *options) *cobra.Command {
	var patience time.Duration
	var boxes int
	cmd := &cobra.Command{
		Use:   "prove [PATH…]",
		Short: "Prove the promises that models carry, for all inputs",
		Long: `Prove decides the promise blocks of each model in the files and folders, or in the
current folder. A promise is proved, refuted with records that break it, or undecided
with the bounds that were reached. The command fails unless all are proved.`,
		Example: "  fzr prove loan.fzr\n  fzr prove models --timeout 2m --format jsonl",
		RunE: func(cmd *cobra.Command, args []string) error {
			if patience <= 0 || boxes <= 0 {
				return usagef("--timeout and --boxes are above 0")
			}
			counts, faulty := map[prove.Verdict]int{}, false
			visit := func(r *report, path string) {
				model, err := opts.load(path)
				if err != nil {
					faults := diagnosticsOf(path, err)
					faulty = true
					result := proofResult{File: path, Line: faults[0].Pos.Line(), Verdict: prove.Undecided, Reason: faults[0].Message, Errors: faults}
					r.add(faults.Error()+"\n", result, result.row(nil))
					return
				}
				for result := range prove.All(cmd.Context(), model, boxes, patience) {
					counts[result.Verdict]++
					reportProof(r, path, result)
				}
			}
			header := []string{"file", "line", "promise", "verdict", "reason", "records"}
			return opts.reportOn(cmd.Context(), args, header, visit, func() error {
				if len(counts) == 0 && !faulty {
					return summarise(true, `fzr: there are no promises; write one as: promise "title" { given x > 1 expect y <= 2 }`)
				}
				failed := faulty || counts[prove.Refuted]+counts[prove.Undecided] > 0
				return summarise(failed, "%d proved, %d refuted, %d undecided", counts[prove.Proved], counts[prove.Refuted], counts[prove.Undecided])
			})
		},
	}
	cmd.Flags().DurationVar(&patience, "timeout", prove.DefaultPatience, "leave a promise undecided after this long")
	cmd.Flags().IntVar(&boxes, "boxes", prove.DefaultBoxes, "leave a claim undecided after this many boxes")
	opts.acceptJSON(cmd)
	return cmd
}

func reportProof(r *report, path string, result prove.Result) {
	model := result.Part.Model
	found := proofResult{
		File: path, Line: result.Part.Line(result.Promise), Promise: result.Promise.Name, Of: result.Part.Alias,
		Verdict: result.Verdict, Reason: result.Reason, Within: result.Within, Boxes: result.Boxes,
	}
	text := fmt.Sprintf("%s:%d: %s: %s\n  %s\n", path, found.Line, result.Verdict, result.Part.Title(result.Promise), lang.Printable(result.Reason))
	var spelled []string
	records, earlier := result.Records()
	for i, record := range records {
		line := prove.ShellArguments(model, record)
		found.Records, spelled = append(found.Records, data.InputsOf(model, record)), append(spelled, line)
		switch {
		case earlier == 0 && found.Of != "": // no file holds that model with these params
			text += lang.Printable("    inputs of "+found.Of+": "+line) + "\n"
		case earlier == 0:
			text += lang.Printable("    fzr explain "+prove.ShellWord(path)+" "+line) + "\n"
		case i >= earlier:
			text += lang.Printable("    then: "+line) + "\n"
		case i == earlier-1: // they are all the same
			text += lang.Printable(fmt.Sprintf("    first, %d × %s", earlier, line)) + "\n"
		}
		for j := 0; i == len(records)-1 && j < len(record.Facts); j++ {
			text += lang.Printable("    with the fact "+record.Facts[j].Atom()+" at "+lang.FormatNumber(record.Facts[j].Degree)) + "\n"
		}
	}
	found.Earlier = earlier
	r.add(text, found, found.row(spelled))
}

func (p proofResult) row(records []string) []string {
	return []string{p.File, strconv.Itoa(p.Line), p.Promise, string(p.Verdict), p.Reason, strings.Join(records, "; ")}
}
