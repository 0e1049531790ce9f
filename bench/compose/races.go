package main

import (
	_ "embed" // for the driver
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// interpretedBackEnd times bare machines. Through Model.Eval, each part would pay for
// maps of its own, which flatters the whole.
func interpretedBackEnd(chain []part, records []record) backEnd {
	contender := func(stretches ...stretch) (timing.Contender, error) {
		var passes []func() error
		for _, s := range stretches {
			pass, err := interpret(s.source(chain), records)
			if err != nil {
				return nil, err
			}
			passes = append(passes, pass)
		}
		return func() (took float64, err error) {
			start := time.Now()
			for _, pass := range passes {
				err = errors.Join(err, pass())
			}
			return float64(time.Since(start).Nanoseconds()) / float64(len(records)), err
		}, nil
	}
	return func(whole stretch) (float64, float64, float64, error) {
		together, err := contender(whole)
		apart, partErr := contender(whole.parts()...)
		if err := errors.Join(err, partErr); err != nil {
			return 0, 0, 0, err
		}
		return race(together, apart)
	}
}

func race(together, apart timing.Contender) (float64, float64, float64, error) {
	times, ratios, err := timing.Race(*rounds, together, apart)
	if err != nil {
		return 0, 0, 0, err
	}
	return times[0], times[1], ratios[1], nil
}

// interpret returns a function that runs a model on all records.
func interpret(source string, records []record) (func() error, error) {
	file, err := parser.Parse(lang.NewSource("stretch.fzr", source))
	if err != nil {
		return nil, err
	}
	model, err := compiler.Compile(file)
	if err != nil {
		return nil, err
	}
	machine := runtime.NewProgram(model).NewMachine()
	var given []plan.Record
	for _, r := range records {
		given = append(given, r.givenTo(model))
	}
	latency := model.Named["latency"]
	return func() error {
		for i, r := range given {
			if copy(machine.Inputs(), r.Cells); latency != nil {
				machine.SetSignal(latency, records[i].values["latency"].([]float64))
			}
			machine.Given = r.Facts
			if err := machine.Run(nil); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (r record) givenTo(model *plan.Model) plan.Record {
	given := plan.Record{Cells: slices.Repeat([]float64{math.NaN()}, model.InputCells())}
	for _, input := range model.Inputs {
		if number, ok := r.values[input.Name].(float64); ok {
			given.Cells[input.Given] = number
		}
	}
	for _, fact := range r.facts {
		f := plan.Fact{Relation: model.Relation(fact.Relation), Degree: 1}
		for _, arg := range fact.Args {
			text, isText := arg.(string)
			number, _ := arg.(float64)
			f.Args = append(f.Args, facts.Value{Text: text, Number: number, IsNumber: !isText})
		}
		if f.Relation != nil {
			given.Facts = append(given.Facts, f)
		}
	}
	return given
}

//go:embed driver.go.txt
var driverSource string

// generatedBackEnd builds one program with a package for each stretch and each part.
func generatedBackEnd(w timing.Workshop, chain []part, stretches []stretch, records []record) (backEnd, error) {
	var fields []map[string]any
	for _, r := range records {
		fields = append(fields, r.fields())
	}
	text, err := json.Marshal(fields)
	if err := errors.Join(err, w.Write("records.json", string(text))); err != nil {
		return nil, err
	}
	packages := slices.Concat(stretch{0, len(chain) - 1}.parts(), stretches)
	var imports, passes strings.Builder
	for i, s := range packages {
		name := fmt.Sprint("m", i)
		if err := w.Write(name+".fzr", s.source(chain)); err != nil {
			return nil, err
		}
		if _, err := w.Fzr("build", name+".fzr", "-o", name); err != nil {
			return nil, err
		}
		fmt.Fprintf(&imports, "\t\"generated/%s\"\n", name)
		fmt.Fprintf(&passes, "\tprepare(%s.Eval),\n", name)
	}
	if err := w.Write("main.go", strings.NewReplacer("IMPORTS", imports.String(), "PASSES", passes.String()).Replace(driverSource)); err != nil {
		return nil, err
	}
	_, err = timing.Run(w.Dir, "go", "build", "-trimpath", "-o", "driver", ".")
	return func(whole stretch) (float64, float64, float64, error) { return raceInDriver(w, packages, whole) }, err
}

func raceInDriver(w timing.Workshop, packages []stretch, whole stretch) (float64, float64, float64, error) {
	var parts []string
	for _, s := range whole.parts() {
		parts = append(parts, fmt.Sprint(slices.Index(packages, s)))
	}
	out, err := timing.Run(w.Dir, w.Path("driver"), fmt.Sprint(*rounds), fmt.Sprint(slices.Index(packages, whole)), strings.Join(parts, ","))
	var times [2][]float64
	if err == nil {
		err = json.Unmarshal(out, &times)
	}
	if err != nil {
		return 0, 0, 0, err
	}
	replay := func(list []float64) timing.Contender {
		return func() (took float64, _ error) {
			took, list = list[0], list[1:]
			return took, nil
		}
	}
	return race(replay(times[0]), replay(times[1]))
}
