package lab

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

const (
	trainingTime = 10 * time.Minute // and then the model is the best so far
	reloadTime   = 3 * time.Second  // that a run goes on without a page
	maxKeptSize  = 8 << 20          // bytes of source, over the epochs that keep their terms
)

// A trainer holds the latest training. A new one ends the one before.
type trainer struct {
	mutex sync.Mutex // guards the run too
	run   *run
}

type run struct {
	id     int
	from   *plan.Model
	data   stamps // of the records and the facts
	pages  int    // that attend it
	cancel context.CancelFunc
	ended  chan struct{}

	progress train.Progress
	tree     *lang.File // the latest that was kept
	keptSize int
	start    []epoch // the given model's error, if that is known
	epochs   []epoch

	done   bool
	result *train.Result // nil after an error
	files  map[string][]byte
	err    error
}

// An epoch is a point of the error curve.
type epoch struct {
	train.Progress
	tree *lang.File // nil while the terms are as they were
}

type trainRequest struct {
	Method string
	Epochs int
}

var errNoData = errors.New("training needs records; start the lab with them: fzr lab MODEL DATA")

// train starts a run on the data file, and answers with its id.
func (s *Server) train(_ context.Context, l trainRequest) (int, error) {
	b, err := s.current()
	switch {
	case err != nil:
		return 0, err
	case !b.hasData:
		return 0, errNoData
	case l.Epochs < 0:
		return 0, errors.New("the epochs cannot be negative")
	}
	ctx, cancel := context.WithTimeout(s.life, trainingTime)
	r := &run{id: 1, from: b.Model, data: stamps{}, cancel: cancel, ended: make(chan struct{})}
	if r.data.add(s.config.Data.Path); s.config.Facts != "" {
		r.data.addFolder(s.config.Facts)
	}
	t := &s.trainer
	t.mutex.Lock()
	defer t.mutex.Unlock()
	last := t.run
	if t.run = r; last != nil {
		r.id = last.id + 1
		last.cancel()
	}
	go func() {
		defer close(r.ended)
		defer cancel()
		if last != nil {
			<-last.ended
		}
		result, files, err := s.learn(ctx, r, l)
		t.mutex.Lock()
		defer t.mutex.Unlock()
		r.done, r.result, r.files, r.err = true, result, files, err
	}()
	return r.id, nil
}

// latestRun answers with its id, or 0, so that a page that is loaded anew finds it.
func (s *Server) latestRun(context.Context, struct{}) (int, error) {
	s.trainer.mutex.Lock()
	defer s.trainer.mutex.Unlock()
	return cmp.Or(s.trainer.run, &run{}).id, nil
}

func (s *Server) trainingOptions(model *plan.Model, l trainRequest) train.Options {
	path := filepath.Join(filepath.Dir(s.config.Model), model.Name+"_trained.fzr")
	return train.Options{Method: l.Method, Epochs: l.Epochs, Seed: s.config.Seed, Jobs: s.config.Data.Jobs, Path: path}
}

func (s *Server) learn(ctx context.Context, r *run, l trainRequest) (*train.Result, map[string][]byte, error) {
	options := s.trainingOptions(r.from, l)
	options.Watch = func(tree *lang.File) {
		s.trainer.mutex.Lock()
		defer s.trainer.mutex.Unlock()
		if r.keptSize += len(r.from.File.Source.Text); r.keptSize <= maxKeptSize {
			r.tree = tree
		}
	}
	options.Progress = func(p train.Progress) {
		s.trainer.mutex.Lock()
		defer s.trainer.mutex.Unlock()
		r.note(p)
	}
	result, err := s.config.Data.Train(ctx, r.from, options)
	if err != nil {
		return nil, nil, err
	}
	files := map[string][]byte{}
	maps.Copy(files, result.Side)
	if files[filepath.Base(options.Path)], err = sourcefile.Format(result.Model.File, s.config.Data.Reading.Encoding); err != nil {
		return nil, nil, err
	}
	return result, files, nil
}

func (r *run) note(p train.Progress) {
	switch r.progress = p; {
	case math.IsNaN(p.Error) || math.IsInf(p.Error, 0):
	case p.Done == 0 && r.epochs == nil:
		r.start = []epoch{{p, nil}}
	default:
		r.epochs = append(r.epochs, epoch{p, r.tree})
	}
}

// seen returns a copy of a run as it stands.
func (t *trainer) seen(id int) (run, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.run == nil || t.run.id != id {
		return run{}, errors.New("another training has taken this one's place")
	}
	return *t.run, nil
}

// attend waits for a run's end. The page holds this call open, so that the run
// ends when the page is closed, and not when it is loaded anew.
func (s *Server) attend(ctx context.Context, q struct{ Run int }) (bool, error) {
	r, err := s.trainer.seen(q.Run)
	if err != nil {
		return false, err
	}
	s.trainer.count(q.Run, 1)
	defer func() {
		time.AfterFunc(reloadTime, func() {
			if s.trainer.count(q.Run, -1) == 0 {
				r.cancel()
			}
		})
	}()
	select {
	case <-r.ended:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// count changes the number of pages that attend a run, and returns it.
func (t *trainer) count(id, change int) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.run.id != id {
		return 0
	}
	t.run.pages += change
	return t.run.pages
}

// stop ends a run with the best model so far.
func (s *Server) stop(_ context.Context, q struct{ Run int }) (bool, error) {
	r, err := s.trainer.seen(q.Run)
	if err == nil {
		r.cancel()
	}
	return err == nil, err
}

type fileRequest struct {
	Run  int
	Name string
}

// trained answers with a file of the trained model.
func (s *Server) trained(_ context.Context, q fileRequest) ([]byte, error) {
	r, err := s.trainer.seen(q.Run)
	switch {
	case err != nil:
		return nil, err
	case r.files[q.Name] == nil:
		return nil, errors.New("training has made no such file")
	case s.outdates(&r):
		return nil, errOutdated
	}
	return r.files[q.Name], nil
}

var errOutdated = errors.New("this training is of the model before your edit; train again, or undo the edit")

// outdates reports that a run's files would undo an edit, or were fitted to a used model that is gone.
func (s *Server) outdates(r *run) bool {
	return s.files.broken.Load() || !slices.Equal(texts(s.files.good.Load().Model.File), texts(r.from.File))
}

// texts lists a model's source, and that of all it uses. A side file's digest is in its name.
func texts(file *lang.File) []string {
	list := []string{file.Source.Text}
	for use := range file.Uses() {
		list = append(list, texts(use.Model.File)...)
	}
	return list
}

type epochRequest struct {
	Run, Epoch int // 0 is before the first
	Curve      frame
	Pictures   []pictureRequest
}

type epochResponse struct {
	Epoch    int       `json:"epoch"`
	Epochs   int       `json:"epochs"` // so far
	Stage    string    `json:"stage"`
	Done     bool      `json:"done"`
	Fault    string    `json:"fault,omitempty"`
	Warning  string    `json:"warning,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
	Files    []string  `json:"files,omitempty"`
	Offers   []offer   `json:"offers"`
	Curve    drawing   `json:"curve"`
	Pictures []drawing `json:"pictures"`
}

// epoch shows a run as it was after an epoch. The last shows the trained model.
func (s *Server) epoch(ctx context.Context, q epochRequest) (a epochResponse, err error) {
	r, err := s.trainer.seen(q.Run)
	if err != nil {
		return a, err
	}
	a = epochResponse{Epoch: min(max(q.Epoch, 0), len(r.epochs)), Epochs: len(r.epochs), Stage: r.progress.Stage, Done: r.done}
	switch {
	case errors.Is(r.err, context.Canceled):
		a.Fault = "training was stopped before it had a model"
	case r.err != nil:
		a.Fault = errorText(r.err, trainingTime)
	case s.outdates(&r):
		a.Fault = errOutdated.Error()
	case r.done:
		if a.Notes = r.result.Notes; a.Epoch == a.Epochs {
			a.Files = slices.Sorted(maps.Keys(r.files))
		}
		if r.result.Interrupted {
			a.Notes = append(slices.Clip(a.Notes), "training was stopped, so the model is the best so far")
		}
		if r.data.changed() {
			a.Warning = "The data has changed since this training."
		} else if s.files.good.Load().isDraft {
			a.Warning = "This training is of your draft, and not of the file."
		}
	}
	if a.Epoch > 0 || r.start != nil {
		a.Curve = q.Curve.chart(r.curve(a.Epoch))
	}
	model, err := r.modelAfter(a.Epoch)
	if err != nil {
		return a, err
	}
	a.Offers = offers(model)
	a.Pictures, err = draw(ctx, runtime.NewProgram(model).NewMachine(), q.Pictures, false, r.from)
	if a.Epoch > 0 && (r.result == nil || model != r.result.Model) {
		for i := range a.Pictures {
			if q.Pictures[i].View != "terms" { // an epoch keeps nothing else
				a.Pictures[i] = drawing{Fault: "This picture is known only before the first epoch and after the last."}
			}
		}
	}
	return a, err
}

func (r *run) modelAfter(epochs int) (*plan.Model, error) {
	switch {
	case epochs == len(r.epochs) && r.result != nil:
		return r.result.Model, nil
	case epochs == 0 || r.epochs[epochs-1].tree == nil:
		return r.from, nil
	}
	return compiler.Compile(r.epochs[epochs-1].tree)
}

// curve has a series for each stage, since their errors are not alike.
func (r *run) curve(last int) picture.Chart {
	epochs := slices.Concat(r.start, r.epochs[:last])
	chart := picture.Chart{Title: "Error", X: "epoch", Y: "error"}
	for i, e := range epochs {
		if i == 0 || e.Stage != epochs[i-1].Stage {
			chart.Series = append(chart.Series, picture.Series{Name: e.Stage})
		}
		series := &chart.Series[len(chart.Series)-1]
		series.X, series.Y = append(series.X, float64(i+1-len(r.start))), append(series.Y, e.Error)
	}
	return chart
}
