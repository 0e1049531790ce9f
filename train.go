package fzr

import (
	"cmp"
	"context"
	"fmt"
	goruntime "runtime"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Learning says how to train or induce. Each zero value is the default.
type Learning struct {
	Method   string // as for `fzr train --method`
	Seed     uint64 // 0 stands for 1, the commands' default
	Jobs     int    // threads; the result never depends on it
	Epochs   int    // the most passes over the data
	Progress func(Progress)

	// For Train.
	Minimise, Maximise string // the variable to tune for, in place of targets; each record is then a scenario
	Steps              int    // for which each record is held, from a fresh state

	// For Induce.
	Rules           int      // the most that it may write; by default, as many as pay
	Ignore          []string // entries that are no inputs
	Weight          string   // the entry that says how much each record counts
	Rising, Falling []string // entries with which the answer must never fall, or never rise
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

// Train fits a copy of the model to records. A record holds inputs, targets under the
// names of outputs or inner parts, and perhaps an "id" that keeps it with others in a
// split. Without any target, training is unsupervised. Once the context is done, the
// result is the best so far.
func (m *Model) Train(ctx context.Context, records []Record, how Learning) (*Trained, error) {
	return m.train(ctx, sourceOf(records), how)
}

// TrainFile is Train on a data file, which it reads as `fzr train` does.
func (m *Model) TrainFile(ctx context.Context, path string, how Learning) (*Trained, error) {
	return m.train(ctx, train.Source{Path: path}, how)
}

func (m *Model) train(ctx context.Context, source train.Source, how Learning) (*Trained, error) {
	if source.Facts, source.Steps = m.sharedFacts, how.Steps; how.Steps != 0 {
		if err := checkSteps(how.Steps); err != nil {
			return nil, err
		}
	}
	return how.learn(source, m.options, func(source train.Source, options train.Options) (*train.Result, error) {
		options.Minimise, options.Maximise = how.Minimise, how.Maximise
		options.Path = m.program.Model.Name + ".fzr" // which names the side files
		return source.Train(ctx, m.program.Model, options)
	})
}

// Induce makes a short model that predicts one entry of the records from the others.
// A target of strings is classes, and one of numbers is a number.
func Induce(ctx context.Context, records []Record, target string, how Learning) (*Trained, error) {
	return induce(ctx, sourceOf(records), target, how)
}

// InduceFile is Induce on a data file, which it reads as `fzr induce` does. A file
// has no types, so a target of a few whole numbers is classes there.
func InduceFile(ctx context.Context, path, target string, how Learning) (*Trained, error) {
	return induce(ctx, train.Source{Path: path}, target, how)
}

func induce(ctx context.Context, source train.Source, target string, how Learning) (*Trained, error) {
	source.Targets = []string{target}
	return how.learn(source, Options{}, func(source train.Source, options train.Options) (*train.Result, error) {
		draft, set, err := source.Draft(ctx, options)
		if err != nil {
			return nil, err
		}
		return train.Induce(ctx, draft, set, options)
	})
}

// Score compares the model with the targets in records, which are as for Train. It
// gives each output's measures under the names of `fzr score --format csv`.
func (m *Model) Score(ctx context.Context, records []Record) (map[string]map[string]float64, error) {
	return m.score(ctx, sourceOf(records))
}

// ScoreFile is Score on a data file, which it reads as `fzr score` does.
func (m *Model) ScoreFile(ctx context.Context, path string) (map[string]map[string]float64, error) {
	return m.score(ctx, train.Source{Path: path})
}

func (m *Model) score(ctx context.Context, source train.Source) (map[string]map[string]float64, error) {
	source.Facts, source.Jobs = m.sharedFacts, goruntime.GOMAXPROCS(0)
	scores, _, _, err := source.Score(ctx, m.program.Model, 0, train.Options{Jobs: source.Jobs}) // a refused record is unanswered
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

func sourceOf(records []Record) train.Source {
	list := make([]map[string]any, len(records))
	for i, record := range records {
		list[i] = record
	}
	return train.Source{Records: list}
}

func (m *Model) sharedFacts(context.Context, *plan.Model) (*data.Folder, error) {
	return &data.Folder{Store: m.machineOptions.Facts, Lacking: m.binder.Lacking(), Shared: m.binder.ByName}, nil
}

// learn runs a training. The notes on its data begin the summary.
func (how Learning) learn(source train.Source, shared Options, run func(train.Source, train.Options) (*train.Result, error)) (*Trained, error) {
	var notes []string
	source.Jobs = cmp.Or(how.Jobs, goruntime.GOMAXPROCS(0))
	source.Note = func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	result, err := run(source, train.Options{
		Method: how.Method, Seed: cmp.Or(how.Seed, 1), Jobs: source.Jobs, Epochs: how.Epochs, Progress: how.Progress,
		Wishes: train.Wishes{Rules: how.Rules, Ignore: how.Ignore, Weight: how.Weight, Rising: how.Rising, Falling: how.Falling},
	})
	if err != nil {
		return nil, err
	}
	model, err := newModel(runtime.NewProgram(result.Model), shared)
	if err != nil {
		return nil, err
	}
	return &Trained{model, lang.Format(result.Model.File), result.Side, append(notes, result.Notes...)}, nil
}
