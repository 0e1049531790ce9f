package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// compete solves a DIMACS file, and answers as the SAT and MaxSAT competitions ask.
func compete(ctx context.Context, network *runtime.Network, search hopfield.Search, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	weighted := network.Step.Numbered.Weights != nil
	shed(network.Step.Numbered)
	search.Improved = func(p hopfield.Penalty) {
		if weighted && p.Hard == 0 {
			if _, err := fmt.Fprintln(out, "o", p.Soft); err != nil {
				stop()
			}
		}
	}
	result := network.Solve(ctx, search)

	status, code := "SATISFIABLE", exitCode(10)
	switch {
	case !result.Solved() && result.Proved:
		status, code = "UNSATISFIABLE", 20
	case !result.Solved():
		status, code = "UNKNOWN", 0
	case weighted && result.Proved:
		status, code = "OPTIMUM FOUND", 30
	}
	answer := []byte("s " + status + "\n")
	if result.Solved() && weighted {
		answer = appendBits(answer, result.State)
	} else if result.Solved() {
		answer = appendLiterals(answer, result.State)
	}
	_, err := out.Write(answer)
	return cmp.Or(err, error(code))
}

// shed lets go of a large file's text and clauses, which the network now has, and
// keeps the heap near what is in use. That is a few flat arrays, so collecting is cheap.
func shed(file *lang.Numbered) {
	const manyLiterals, slackPercent = 100_000, 10
	if len(file.Literals) > manyLiterals {
		*file.Source = lang.Source{Path: file.Source.Path}
		*file = lang.Numbered{}
		debug.SetGCPercent(slackPercent)
		debug.FreeOSMemory()
	}
}

func appendBits(text []byte, state []bool) []byte {
	text = append(text, "v "...)
	for _, truth := range state {
		if truth {
			text = append(text, '1')
		} else {
			text = append(text, '0')
		}
	}
	return append(text, '\n')
}

func appendLiterals(text []byte, state []bool) []byte {
	const perLine = 16
	text = append(text, 'v')
	for atom, truth := range state {
		if atom > 0 && atom%perLine == 0 {
			text = append(text, "\nv"...)
		}
		if text = append(text, ' '); !truth {
			text = append(text, '-')
		}
		text = strconv.AppendInt(text, int64(atom+1), 10)
	}
	return append(text, " 0\n"...)
}
