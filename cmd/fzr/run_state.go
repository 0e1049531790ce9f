package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/safefile"
)

// A keeper holds the file of --state in step with the rows that are written.
type keeper struct {
	path   string
	worker *data.Evaluator

	mutex   sync.Mutex
	unsaved bool
	err     error // after it the state is not saved again
}

// resume makes the evaluation go on from the state in a file, if there is a path.
func (e *evaluation) resume(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	if !e.stateful {
		return usagef("--state is for a model that learns online or uses previous")
	}
	e.keeper, e.reading = &keeper{path: path, worker: e.newEvaluator(ctx)}, append(e.reading, path)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if e.keeper.worker.States, err = e.keeper.worker.Restore(data); err != nil {
		return fmt.Errorf("cannot go on from %s: %w", path, err)
	}
	return nil
}

// keeping does some work from the state in a file, and saves the state there. On
// stdout rows count at once, so it is saved every second and however the work ends.
// A file of results is written whole or not at all, and then the state is too.
func (o *options) keeping(ctx context.Context, e *evaluation, path string, work func() error) error {
	if path == "" {
		return work()
	}
	if err := e.resume(ctx, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if samePath(path, o.output) {
		return usagef("--state and -o name the same file")
	}
	trial, err := safefile.Create(path)
	if err != nil {
		return err
	}
	trial.Discard()
	if !o.toStdout() {
		if err = work(); err != nil && !errors.Is(err, errReported) {
			return err
		}
		return cmp.Or(e.keeper.save(), err)
	}
	done := make(chan struct{})
	defer close(done)
	go e.keeper.saveRegularly(done)
	err = work()
	return cmp.Or(e.keeper.save(), err)
}

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a) // it fails for both or neither
	b, _ = filepath.Abs(b)
	return a == b
}

// saveRegularly spends at most a tenth of the time on saving.
func (k *keeper) saveRegularly(done <-chan struct{}) {
	for pause := time.Second; ; {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		start := time.Now()
		_ = k.save() // the next batch ends with the error
		pause = max(time.Second, 10*time.Since(start))
	}
}

func (k *keeper) save() error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.unsaved && k.err == nil {
		var data []byte
		if data, k.err = k.worker.Save(k.worker.States); k.err == nil {
			k.unsaved, k.err = false, safefile.Write(k.path, data)
		}
	}
	return k.err
}

// processKeeping is data.Process for an evaluation. Where the state is kept, a batch
// is evaluated and delivered as one move, so a saved state is never ahead of the rows.
func processKeeping[Result any](ctx context.Context, e *evaluation, newWorker func() func(data.Batch) Result, deliver func(Result) error) error {
	k := e.keeper
	if k == nil {
		return data.Process(ctx, e.reader, e.jobs, newWorker, deliver)
	}
	work, unchanged := newWorker(), func(batch data.Batch) data.Batch { return batch }
	return data.Process(ctx, e.reader, 1, func() func(data.Batch) data.Batch { return unchanged }, func(batch data.Batch) error {
		k.mutex.Lock()
		defer k.mutex.Unlock()
		if k.err == nil {
			k.unsaved, k.err = true, deliver(work(batch))
		}
		return k.err
	})
}
