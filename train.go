package fzr

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	goruntime "runtime"
	"slices"

	input "github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Learning says how to train or induce. Each zero value is the default.
type Learning struct {
	Method   string // as for `fzr train --method`
	Seed     uint64 // 0 stands for 1, the commands' default
	Jobs     int    // threads; the result never depends on it
	Epochs   int    // the most passes over the data
	Rules    int    // the most that Induce may write
	Progress func(Progress)
}

// Progress is how far a Stage of training has come: Done of Total, and its Error or NaN.
type Progress = train.Progress

// Trained is a model that has learned.
type Trained struct {
	*Model
	Source  []byte            // its .fzr text
	Side    map[string][]byte // files that belong beside that text, by name
	Summary []string          // what moved, and the error before and after
}

const idKey = "id"

// Train fits a copy of the model to records. A record holds inputs, targets under the
// names of outputs or inner parts, and perhaps an "id" that keeps it with others in a
// split. Without any target, training is unsupervised. Once the context is done, the
// result is the best so far.
func (m *Model) Train(ctx context.Context, records []Record, how Learning) (*Trained, error) {
	data, err := m.collect(records)
	if err != nil {
		return nil, err
	}
	options := how.options()
	options.Path = m.program.Model.Name + ".fzr" // which names the side files
	result, err := train.Train(ctx, m.program.Model, data, options)
	return trained(result, m.options, err)
}

// Induce makes a short model that predicts one entry of the records from the others.
// A target of strings is classes, and one of numbers is a number.
func Induce(ctx context.Context, records []Record, target string, how Learning) (*Trained, error) {
	options := how.options()
	survey := surveyOf(records, target)
	if options.TargetAs = train.AsNumbers; survey.Target.Texts > 0 {
		options.TargetAs = train.AsClasses
	}
	draft, err := train.Draft(survey, options)
	if err != nil {
		return nil, err
	}
	reader, err := newModel(runtime.NewProgram(draft), Options{})
	if err != nil {
		return nil, err
	}
	kept := make([]Record, len(records))
	for i, record := range records {
		kept[i] = maps.Clone(record)
		maps.DeleteFunc(kept[i], func(name string, _ any) bool { return name != idKey && draft.Named[name] == nil })
	}
	data, err := reader.collect(kept)
	if err != nil {
		return nil, err
	}
	result, err := train.Induce(ctx, draft, data, options)
	return trained(result, Options{}, err)
}

// Score compares the model with the targets in records, which are as for Train. It
// gives each output's measures under the names of `fzr score --format csv`.
func (m *Model) Score(ctx context.Context, records []Record) (map[string]map[string]float64, error) {
	data, err := m.collect(records)
	if err != nil {
		return nil, err
	}
	scores, _, err := train.Evaluate(ctx, m.program.Model, data, goruntime.GOMAXPROCS(0)) // a refused record is unanswered
	if err != nil {
		return nil, err
	}
	measures := map[string]map[string]float64{}
	for _, score := range scores {
		measures[score.Want.Name] = map[string]float64{}
		for _, measure := range score.Measures() {
			measures[score.Want.Name][measure.Name] = measure.Value
		}
	}
	return measures, nil
}

func (how Learning) options() train.Options {
	return train.Options{
		Method: how.Method, Seed: cmp.Or(how.Seed, 1), Jobs: cmp.Or(how.Jobs, goruntime.GOMAXPROCS(0)),
		Epochs: how.Epochs, Rules: how.Rules, Progress: how.Progress,
	}
}

func trained(result *train.Result, options Options, err error) (*Trained, error) {
	if err != nil {
		return nil, err
	}
	model, err := newModel(runtime.NewProgram(result.Model), options)
	if err != nil {
		return nil, err
	}
	return &Trained{model, lang.Format(result.Model.File), result.Side, result.Notes}, nil
}

func surveyOf(records []Record, target string) *dataset.Survey {
	columns := map[string]*dataset.Column{target: {Name: target}}
	for _, record := range records {
		for name, given := range record {
			if columns[name] == nil {
				columns[name] = &dataset.Column{Name: name}
			}
			if number := reflect.ValueOf(given); given != nil && number.CanConvert(reflect.TypeFor[float64]()) {
				columns[name].Add(fmt.Sprint(given), number.Convert(reflect.TypeFor[float64]()).Float())
			} else if given != nil {
				columns[name].Add(fmt.Sprint(given), math.NaN())
			}
		}
	}
	survey := &dataset.Survey{Rows: len(records), Target: columns[target]}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if name != target && name != idKey {
			survey.Columns = append(survey.Columns, columns[name])
		}
	}
	return survey
}

// collect reads records with their targets.
func (m *Model) collect(records []Record) (data *dataset.Data, err error) {
	model, machine := m.program.Model, m.newMachine()
	data = dataset.New("records", model)
	if data.Shared, err = m.binder.AppendFacts(nil, m.options.Facts); err != nil {
		return nil, err
	}
	targeted := train.Targeted(model)
	for _, v := range targeted {
		if slices.ContainsFunc(records, func(r Record) bool { return r[v.Name] != nil }) {
			data.Targets = append(data.Targets, train.NewTarget(v))
		}
	}
	for i, record := range records {
		inputs, id := maps.Clone(record), ""
		if given := record[idKey]; given != nil {
			id = fmt.Sprint(given)
		}
		maps.DeleteFunc(inputs, func(name string, _ any) bool {
			v := model.Named[name]
			return v == nil && name == idKey || v != nil && (v.Syntax.Role == lang.Output || slices.Contains(targeted, v))
		})
		err := machine.SetMap(inputs)
		for _, target := range data.Targets {
			err = cmp.Or(err, addTarget(target, model.Named[target.Name], record[target.Name]))
		}
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
		data.Add(machine.Machine, id, i+1)
	}
	return data, nil
}

func addTarget(target *dataset.Target, output *plan.Variable, given any) error {
	cells := make([]float64, target.Width)
	if class, isText := given.(string); isText && output.Open {
		cells[0] = float64(target.Class(class))
	} else if err := input.GoValueReader(output)(cells, given); err != nil {
		return fmt.Errorf("the target of %s %w", lang.Quote(output.Name), err)
	} else if slices.ContainsFunc(cells, func(x float64) bool { return math.IsInf(x, 0) }) {
		return fmt.Errorf("the target of %s is not finite", lang.Quote(output.Name))
	}
	target.Cells = append(target.Cells, cells...)
	return nil
}
