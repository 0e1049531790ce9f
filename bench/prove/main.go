//go:build unix

// Command prove times the prover beside z3, and counts the bounds that it decides on random models.
//
//	go run ./prove -data DIR      DIR/fuzzy/bench has the larger models
//	go run ./prove -short         there are fewer random models
//
// Each claim is true, and has a margin of a thousandth of the output's range.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

var (
	data  = flag.String("data", os.Getenv("FZR_DATA"), "the folder of reference data")
	short = flag.Bool("short", false, "100 random models, in place of 500")
	peer  = flag.Bool("z3", true, "also run z3")
	only  = flag.String("only", "", "one model, or random")
	diffs = flag.Bool("diff", false, "only the differences between versions")
)

func main() {
	flag.Parse()
	paths := []string{"../examples/tipper/tipper.fzr", "prove/loan.fzr"}
	for _, name := range []string{"pd49", "gauss25", "sugeno27", "grid625"} {
		if *data != "" {
			paths = append(paths, filepath.Join(*data, "fuzzy", "bench", name+".fll"))
		}
	}
	fmt.Println("| model | claim | verdict | boxes | fzr, CPU | z3, CPU | times as fast |\n|---|---|---|---|---|---|---|")
	for _, path := range paths {
		if strings.Contains(path, *only) {
			measure(path)
		}
	}
	if *only == "" && !*diffs || *only == "random" {
		decideRandomBounds()
	}
}

func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func compile(source string) *plan.Model {
	return must(compiler.Compile(must(parser.Parse(lang.NewSource("bench.fzr", source)))))
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A deadline ends a search at some processor time, so that other work on the machine does not matter.
type deadline struct {
	context.Context
	at time.Duration
}

func (d deadline) Err() error {
	if cpuTime() > d.at {
		return context.DeadlineExceeded
	}
	return nil
}

// decide adds a promise to a model, and times its proof.
func decide(source, promise string, boxes int, patience time.Duration) (*plan.Model, prove.Result, time.Duration) {
	model := compile(fmt.Sprintf("%s\npromise \"timed\" {\n%s\n}\n", source, promise))
	start := cpuTime()
	result := prove.New(model).Prove(deadline{context.Background(), start + patience}, model.Promises[len(model.Promises)-1], boxes)
	return model, result, cpuTime() - start
}

// tighten raises a claim's limit past each refutation, until it lies a margin above the worst record known.
func tighten(source, format string, worst, margin float64, isTrend bool) string {
	for step := margin / 8; ; {
		_, result, _ := decide(source, fmt.Sprintf(format, worst+step), map[bool]int{true: 5000, false: 300_000}[step < margin], time.Minute)
		switch {
		case result.Verdict == prove.Refuted && !math.IsNaN(result.Reached) && isTrend:
			worst, step = result.Reached, margin/8
		case result.Verdict == prove.Refuted && !math.IsNaN(result.Reached):
			worst, step = worst+step+result.Reached, margin/8
		case step < margin:
			step = margin
		default:
			return fmt.Sprintf(format, worst+margin)
		}
	}
}

func measure(path string) {
	source := string(lang.Format(must(parser.Load(path, nil))))
	defer measureDifference(path, source)
	if *diffs {
		return
	}
	model := compile(source)
	y, x, along := model.Outputs[0], model.Inputs[0], model.Inputs[0]
	if model.Named["score"] != nil {
		x, along = model.Named["score"], model.Named["payments"]
	}
	name, margin := lang.Quote(y.Name), (y.High-y.Low)/1000
	bound := fmt.Sprintf("given %s >= %v\nexpect %s <= %%v", lang.Quote(x.Name), x.Low+0.7*(x.High-x.Low), name)
	if _, rising, _ := decide(source, fmt.Sprintf("expect %s rises with %s within %v", name, lang.Quote(x.Name), 300*margin), 3000, time.Minute); rising.Verdict != prove.Refuted {
		bound = fmt.Sprintf("given %s <= %v\nexpect %s <= %%v", lang.Quote(x.Name), x.Low+0.3*(x.High-x.Low), name)
	}
	for _, claim := range [][2]string{
		{"a bound", tighten(source, bound, y.Low, margin, false)},
		{"no gap", "expect " + name + " is any"},
		{"monotone", tighten(source, fmt.Sprintf("expect %s rises with %s within %%v", name, lang.Quote(along.Name)), 0, margin, true)},
	} {
		promised, result, took := decide(source, claim[1], prove.DefaultBoxes, time.Minute)
		rival, ratio := "", ""
		if *peer {
			rival, ratio = againstZ3(promised, took)
		}
		fmt.Printf("| %s | %s: `%s` | %s | %d | %.1f ms | %s | %s |\n",
			nameOf(path), claim[0], strings.ReplaceAll(claim[1], "\n", " "), result.Verdict, result.Boxes, took.Seconds()*1000, rival, ratio)
	}
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
