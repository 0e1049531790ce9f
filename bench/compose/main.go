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
	"maps"
	"math"
	"math/rand/v2"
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

func main() { timing.Main(run) }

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

type record struct {
	values fzr.Record
	facts  []fzr.Fact
	curve  string
}

// columns are those of each input relation.
var columns = map[string][]string{"calls": {"from", "to"}, "wire": {"a", "b"}, "repair": {"name", "price"}}

func randomRecords(seed uint64, n int) (records []record) {
	const hosts, samples = 12, 64
	random := rand.New(rand.NewPCG(seed, 0))
	host := func(i int) string { return fmt.Sprint("h", i) }
	for range n {
		r, height := record{values: fzr.Record{}, curve: "flat"}, 0.0
		for _, name := range []string{"cpu", "memory", "disk", "traffic", "load", "errors"} {
			r.values[name] = 100 * random.Float64()
		}
		if random.IntN(2) == 0 {
			r.curve, height = "spiky", 3
		}
		latency := make([]float64, samples)
		for i := range latency {
			latency[i] = random.NormFloat64() + height*math.Sin(float64(i)/8)
		}
		r.values["latency"] = latency
		for i := 1; i < hosts; i++ {
			r.facts = append(r.facts, fzr.NewFact("calls", host(i), host(random.IntN(i))), fzr.NewFact("wire", host(i), host((i+1+random.IntN(hosts-1))%hosts)))
		}
		for i := range 4 {
			r.facts = append(r.facts, fzr.NewFact("repair", host(i), 10*random.Float64()))
		}
		records = append(records, r)
	}
	return records
}

func (r record) lesson() fzr.Record {
	lesson := maps.Clone(r.values)
	lesson["facts"], lesson["curve"] = r.facts, r.curve
	return lesson
}

func (r record) inputsOf(model *fzr.Model) fzr.Record {
	in := fzr.Record{"facts": r.facts}
	for _, input := range model.Inputs() {
		in[input.Name] = r.values[input.Name]
	}
	return in
}

// fields are those of any generated Input.
func (r record) fields() map[string]any {
	fields := maps.Clone(r.values)
	fields["facts"] = []any{} // so a relation without a list is empty
	for _, fact := range r.facts {
		row := map[string]any{}
		for i, column := range columns[fact.Relation] {
			row[column] = fact.Args[i]
		}
		rows, _ := fields[fact.Relation].([]any)
		fields[fact.Relation] = append(rows, row)
	}
	return fields
}
