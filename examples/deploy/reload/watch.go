package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fzr-lang/fzr"
)

// A watcher holds the last valid model that a file has held.
type watcher struct {
	path  string
	log   *log.Logger
	model atomic.Pointer[fzr.Model] // all that requests touch

	served, seen edition // of the file, in that model and at the last look
	reported     string
}

// An edition has the text too, since two writes can fall within one tick of the clock.
type edition struct {
	modified int64
	text     string
}

func editionOf(path string) (edition, error) {
	info, err := os.Stat(path)
	if err != nil {
		return edition{}, err
	}
	text, err := os.ReadFile(path)
	return edition{info.ModTime().UnixNano(), string(text)}, err
}

func newWatcher(path string, log *log.Logger) (*watcher, error) {
	first, err := editionOf(path)
	if err != nil {
		return nil, err
	}
	w := &watcher{path: path, log: log, seen: first}
	return w, w.adopt()
}

func (w *watcher) watch(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			w.look()
		}
	}
}

// look adopts a new edition once it has stood still since the last look. One that is refused
// is tried each time, since a file that it uses may yet arrive, but is reported once.
func (w *watcher) look() {
	now, err := editionOf(w.path)
	if err == nil {
		settled := now == w.seen
		if w.seen = now; !settled || now == w.served {
			w.reported = ""
			return
		}
		err = w.adopt()
	}
	if err != nil && err.Error() != w.reported {
		w.reported = err.Error()
		w.log.Printf("keeping the old model: %v", err)
	}
}

func (w *watcher) adopt() error {
	model, err := fzr.Load(w.path)
	if err != nil {
		return err
	}
	// A file that is cut off between two rules still compiles, but lacks the tests at its end.
	if err := model.Test(); err != nil {
		return err
	}
	if old := w.model.Load(); old != nil && (!sameNames(old.Inputs(), model.Inputs()) || !sameNames(old.Outputs(), model.Outputs())) {
		return errors.New("the new one has other inputs or outputs, which would break its clients")
	}
	w.served = w.seen
	w.model.Store(model)
	w.log.Printf("loaded %s", w.path)
	return nil
}

func sameNames(a, b []fzr.Variable) bool {
	return slices.EqualFunc(a, b, func(a, b fzr.Variable) bool { return a.Name == b.Name })
}
