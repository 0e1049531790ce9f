package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/internal/kernel/state"
)

type stateFlags struct {
	path  string
	limit int
}

func (f *stateFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "state", "", "go on from the state in this `FILE`, and keep it there")
	cmd.Flags().IntVar(&f.limit, "max-state", state.DefaultLimit, "how many `MB` the state of all ids may take")
}

// limitHeap is for a model in which only the state grows. It keeps Go from doubling
// a heap that is near the limit.
func (f *stateFlags) limitHeap() {
	const room = 512 << 20
	if int64(f.limit) < (debug.SetMemoryLimit(-1)-room)>>20 {
		debug.SetMemoryLimit(int64(f.limit)<<20 + room)
	}
}

// A keeper holds the file of --state in step with the rows that are written.
type keeper struct {
	path   string
	worker *data.Evaluator

	mutex   sync.Mutex
	unsaved bool
	err     error // after it the state is not saved again
}

var errStateless = usagef("--state is for a model that learns online or uses previous")

// resume makes the evaluation go on from the state in a file, if there is a path.
func (e *evaluation) resume(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	if !e.stateful {
		return errStateless
	}
	worker := e.newEvaluator(ctx)
	e.keeper, e.reading = &keeper{path: path, worker: worker}, append(e.reading, path)
	stored, err := safefile.Open(path)
	if err != nil {
		return err
	}
	defer stored.Close()
	states, lacking, err := worker.RestoreFrom(stored)
	if err != nil {
		return fmt.Errorf("cannot go on from %s: %w", path, err)
	}
	if lacking != nil {
		notef("%s holds nothing yet for %s", path, strings.Join(lacking, ", "))
	}
	states.Limit, worker.States = worker.States.Limit, states
	return nil
}

// keeping does some work from the state in a file, and saves the state there. On a
// stream rows count at once, so it is saved every second and however the work ends.
// A file of results is written whole or not at all, and then the state is too.
func (o *options) keeping(ctx context.Context, e *evaluation, flags stateFlags, work func() error) error {
	if e.Model.Remembers() && e.Model.Facts == nil && e.Model.Learners() == nil {
		flags.limitHeap()
	}
	switch e.maxState = flags.limit; {
	case flags.limit < 1:
		return usagef("--max-state is more than 0")
	case flags.path == "":
		return work()
	case !e.stateful:
		return errStateless
	case samePath(flags.path, o.output):
		return usagef("--state and -o name the same file")
	}
	unlock, err := safefile.Lock(ctx, flags.path)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer unlock()
	if err := e.resume(ctx, flags.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	trial, err := safefile.Create(flags.path)
	if err != nil {
		return err
	}
	trial.Discard()
	windUpOnSignal()
	if !o.toStdout() && !safefile.IsStream(o.output) {
		if err = work(); err != nil && !errors.Is(err, errReported) {
			return err
		}
		return cmp.Or(e.keeper.save(), err)
	}
	var saving sync.WaitGroup
	done := make(chan struct{})
	saving.Go(func() { e.keeper.saveRegularly(done) })
	err = work()
	close(done)
	saving.Wait()
	return cmp.Or(e.keeper.save(), err)
}

func samePath(a, b string) bool {
	a, _ = filepath.Abs(safefile.Resolve(a)) // it fails for both or neither
	b, _ = filepath.Abs(safefile.Resolve(b))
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
		err := k.write()
		if safefile.IsBusy(err) { // a slow reader only puts it off
			return err
		}
		k.unsaved, k.err = false, err
	}
	return k.err
}

func (k *keeper) write() error {
	file, err := safefile.Create(k.path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := k.worker.SaveTo(file, k.worker.States); err != nil {
		return err
	}
	return file.Commit()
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
		if k.err != nil {
			return k.err
		}
		err := deliver(work(batch))
		if k.unsaved = true; !errors.Is(err, context.Canceled) { // after which its rows are written
			k.err = err
		}
		return err
	})
}
