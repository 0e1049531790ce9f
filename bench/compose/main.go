// Command compose measures what it costs to put engines into one model. It cuts a
// chain of all six into its parts, and races each stretch of the chain against the
// sum of its parts, which are given what the parts before them concluded. Run it in
// bench/.
package main

import (
	"context"
	_ "embed" // for the model
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds = flag.Int("rounds", 1501, "of each race")
	count  = flag.Int("records", 25, "in each round; few, so that most rounds run undisturbed")
)

//go:embed chain.fzr
var chainSource []byte

// A part is one engine's statements. It reads the output of the part before it.
type part struct{ engine, source, output string }

// A stretch is the parts from first to last.
type stretch struct{ first, last int }

// A backEnd gives the nanoseconds for a record of a stretch and of its parts, and the ratio of the two.
type backEnd func(whole stretch) (together, apart, ratio float64, err error)

func main() {
	flag.Parse()
	if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

func run(w timing.Workshop) error {
	chain, records, err := trainedChain()
	if err != nil {
		return err
	}
	last := len(chain) - 1
	var stretches []stretch
	for i := range last {
		stretches = append(stretches, stretch{i, i + 1})
	}
	stretches = append(stretches, stretch{0, last - 1}, stretch{0, last})

	generated, err := generatedBackEnd(w, chain, stretches, records)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "engines\tinterpreted ns\tits parts\tratio\tgenerated ns\tits parts\tratio")
	for _, s := range stretches {
		fmt.Fprint(table, chain[s.first].engine, " to ", chain[s.last].engine)
		for _, race := range []backEnd{interpretedBackEnd(chain, records), generated} {
			together, apart, ratio, err := race(s)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "\t%.0f\t%.0f\t%.2f", together, apart, ratio)
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// trainedChain returns the parts, and records that hold their inputs and outputs.
func trainedChain() (chain []part, records []record, err error) {
	model, err := fzr.Parse("chain.fzr", chainSource)
	if err != nil {
		return nil, nil, err
	}
	var lessons []fzr.Record
	for _, r := range randomRecords(1, 400) {
		lessons = append(lessons, r.lesson())
	}
	trained, err := model.Train(context.Background(), lessons, fzr.Learning{})
	if err != nil {
		return nil, nil, err
	}
	for i, text := range strings.Split(string(trained.Source), "// part: ")[1:] {
		engine, source, _ := strings.Cut(text, "\n")
		chain = append(chain, part{engine, source, model.Outputs()[i].Name})
	}
	records = randomRecords(2, *count)
	for _, r := range records {
		out, err := trained.Eval(r.inputsOf(trained.Model))
		if err != nil {
			return nil, nil, err
		}
		for name, number := range out {
			r.values[name] = number
		}
	}
	return chain, records, nil
}

// source is that of a model with just the stretch's parts.
func (s stretch) source(chain []part) string {
	var text strings.Builder
	if s.first > 0 {
		text.WriteString("input " + chain[s.first-1].output + "\n")
	}
	for _, p := range chain[s.first : s.last+1] {
		text.WriteString(p.source)
	}
	return text.String()
}

func (s stretch) parts() (parts []stretch) {
	for i := s.first; i <= s.last; i++ {
		parts = append(parts, stretch{i, i})
	}
	return parts
}
