package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/fzr-lang/fzr"
)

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
