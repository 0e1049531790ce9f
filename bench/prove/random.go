//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/runtime"
)

// randomModel has one to four inputs on 0..10, and an output on 0..100.
func randomModel(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	terms := func(count int, high float64, shape string) (text string) {
		step := high / float64(count-1)
		for i := range count {
			at, width := step*(float64(i)+0.4*r.Float64()-0.2), step*(0.8+0.6*r.Float64())
			text += fmt.Sprintf("  t%d = %s\n", i, map[string]string{
				"triangle":  fmt.Sprintf("triangle(%v, %v, %v)", at-width, at, at+width),
				"trapezoid": fmt.Sprintf("trapezoid(%v, %v, %v, %v)", at-width, at-width/4, at+width/4, at+width),
				"gauss":     fmt.Sprintf("gauss(%v, %v)", at, width/2.5),
				"bell":      fmt.Sprintf("bell(%v, %v, 2)", at, width/2),
				"linear":    fmt.Sprintf("%v + %v*x0", at, r.NormFloat64()),
			}[shape])
		}
		return text
	}
	var source strings.Builder
	conditions, shapes := []string{""}, []string{"triangle", "trapezoid", "gauss", "bell"}
	for i := range 1 + r.IntN(4) {
		count, longer := 2+r.IntN(4), []string{}
		fmt.Fprintf(&source, "input x%d 0..10 {\n%s}\n", i, terms(count, 10, pick(shapes...)))
		for _, start := range conditions {
			for t := range count {
				longer = append(longer, fmt.Sprintf("%s and x%d is t%d", start, i, t))
			}
		}
		conditions = longer
	}
	count, defuzzify := 3+r.IntN(5), pick("centroid", "centroid", "centroid", "centroid", "weighted_average", "weighted_average", "bisector", "mean_of_max")
	aggregate := pick("max", "max", "sum", "algebraic_sum")
	switch defuzzify {
	case "weighted_average":
		shapes = []string{"linear"}
	case "mean_of_max":
		aggregate = "max"
	}
	fmt.Fprintf(&source, "output y 0..100 {\n%s  defuzzify: %s\n  aggregate: %s\n  outside: extend\n}\n", terms(count, 100, pick(shapes...)), defuzzify, aggregate)
	fmt.Fprintf(&source, "rules {\n  and: %s\n  then: %s\n", pick("min", "product"), pick("min", "product"))
	for _, condition := range conditions {
		fmt.Fprintf(&source, "  if %s then y is t%d\n", strings.TrimPrefix(condition, " and "), r.IntN(count))
	}
	return source.String() + "}\n"
}

// decideRandomBounds claims, for each model, that its output stays within 5 of the highest of some samples.
func decideRandomBounds() {
	count, verdicts := map[bool]int{true: 100, false: 500}[*short], map[prove.Verdict]int{}
	for seed := range uint64(count) {
		r := rand.New(rand.NewPCG(seed, 18))
		source, highest := randomModel(r), math.Inf(-1)
		model := compile(source)
		m := runtime.NewProgram(model).NewMachine()
		for range 2000 {
			for i := range m.Inputs() {
				m.Inputs()[i] = min(max(12*r.Float64()-1, 0), 10)
			}
			if m.Run(nil) == nil && m.Cells(model.Outputs[0])[0] > highest {
				highest = m.Cells(model.Outputs[0])[0]
			}
		}
		_, result, took := decide(source, fmt.Sprint("expect y <= ", highest+5), prove.DefaultBoxes, time.Second)
		if took > time.Second {
			result.Verdict = prove.Undecided
		}
		verdicts[result.Verdict]++
	}
	fmt.Printf("\nOf %d random bounds, %d were proved and %d refuted within a second of CPU time.\n", count, verdicts[prove.Proved], verdicts[prove.Refuted])
}
