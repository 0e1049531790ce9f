// Command simulate prints seeded data for a training example, as CSV.
//
//	go run ./examples/simulate -rows 1000 -seed 1 car
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/fzr-lang/fzr/examples/internal/world"
)

func main() {
	rows, seed := flag.Int("rows", 1000, "how many"), flag.Uint64("seed", 1, "for the draws")
	path := flag.String("o", "", "write this file, and not to stdout")
	flag.Parse()
	random := rand.New(rand.NewPCG(*seed, 0))
	source, known := map[string]struct {
		header string
		next   func() []any
	}{
		"car":          {"position,speed,push", func() []any { return world.CarRecord(random) }},
		"pole":         {"angle,spin,speed,push", func() []any { return world.PoleRecord(random) }},
		"ttest":        {"gain,spread,efficacy", func() []any { return world.TrialRecord(random) }},
		"offc":         {"pointer,rate,torque", func() []any { return world.RotorRecord(random) }},
		"churn":        {"months,bill,calls,rating,contract,region,leaves", func() []any { return world.CustomerRecord(random) }},
		"mackey_glass": {"x18,x12,x6,x0,next", world.MackeyGlass(random)},
	}[flag.Arg(0)]
	if !known {
		log.Fatal("name car, pole, ttest, offc, churn or mackey_glass")
	}
	out := &bytes.Buffer{}
	fmt.Fprintln(out, source.header)
	for range *rows {
		var cells []string
		for _, cell := range source.next() {
			if x, ok := cell.(float64); ok {
				cell = fmt.Sprintf("%.5f", x)
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		fmt.Fprintln(out, strings.Join(cells, ","))
	}
	if *path == "" {
		fmt.Print(out)
	} else if err := os.WriteFile(*path, out.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
