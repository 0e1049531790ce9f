//go:build unix

package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

// measureDifference times the largest difference after each of two edits, and the proof that a model equals itself.
func measureDifference(path, source string) {
	old, precision := compile(source), prove.DefaultPrecision
	if nameOf(path) == "grid625" {
		precision = 1e-2
	}
	for _, edit := range [][2]string{{"none", source}, {"a rule concludes another term", withOtherConclusion(old, source)}, {"a term moves", withMovedTerm(old, source)}} {
		if edit[0] != "none" && edit[1] == source {
			continue
		}
		now, start := compile(edit[1]), cpuTime()
		list := prove.Diff(context.Background(), old, now, precision, prove.DefaultBoxes, prove.DefaultPatience)
		took, boxes := cpuTime()-start, 0
		for _, d := range list {
			boxes += d.Boxes
		}
		fmt.Printf("| %s | difference at %v, edit: %s | %s, %.4g to %.4g | %d | %.1f ms | | |\n",
			nameOf(path), precision, edit[0], list[0].Verdict, list[0].Largest, list[0].Bound, boxes, took.Seconds()*1000)
	}
}

// withOtherConclusion gives the middle one of the first output's rules the next term.
func withOtherConclusion(model *plan.Model, source string) string {
	y := model.Outputs[0]
	places := regexp.MustCompile(`then `+regexp.QuoteMeta(lang.Quote(y.Name))+` is (\w+)`).FindAllStringSubmatchIndex(source, -1)
	if places == nil || len(y.Terms) == 0 {
		return source
	}
	at := places[len(places)/2]
	i := slices.IndexFunc(y.Terms, func(t *plan.Term) bool { return t.Name == source[at[2]:at[3]] })
	return source[:at[2]] + lang.Quote(y.Terms[(i+1)%len(y.Terms)].Name) + source[at[3]:]
}

// withMovedTerm raises the first number of the middle term of the first input that has terms, by a fiftieth of its range.
func withMovedTerm(model *plan.Model, source string) string {
	x := model.Inputs[slices.IndexFunc(model.Inputs, func(v *plan.Variable) bool { return len(v.Terms) > 0 })]
	at := regexp.MustCompile(`\b` + x.Terms[len(x.Terms)/2].Name + ` *= \w+\(([^,]+),`).FindStringSubmatchIndex(source)
	if at == nil {
		return source
	}
	var number float64
	must(fmt.Sscan(strings.TrimSpace(source[at[2]:at[3]]), &number))
	return source[:at[2]] + lang.FormatNumber(number+(x.High-x.Low)/50) + source[at[3]:]
}
