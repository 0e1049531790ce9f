package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fzr-lang/fzr"
)

// A watcher holds the last sound model that a file has held.
type watcher struct {
	path  string
	log   *log.Logger
	model atomic.Pointer[fzr.Model] // all that requests touch

	served, seen []byte // the file's text, in that model and at the last look
	reported     string
}

func newWatcher(path string, log *log.Logger) (*watcher, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	w := &watcher{path: path, log: log, seen: source}
	return w, w.adopt(source)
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

// look adopts a new text once it has stood still since the last look. One that is refused
// is tried each time, since a side file may yet arrive, but is reported once.
func (w *watcher) look() {
	source, err := os.ReadFile(w.path)
	if err == nil {
		settled := bytes.Equal(source, w.seen)
		if w.seen = source; !settled || bytes.Equal(source, w.served) {
			w.reported = ""
			return
		}
		err = w.adopt(source)
	}
	if err != nil && err.Error() != w.reported {
		w.reported = err.Error()
		w.log.Printf("keeping the old model: %v", err)
	}
}

func (w *watcher) adopt(source []byte) error {
	model, err := fzr.Parse(w.path, source)
	if err != nil {
		return err
	}
	// A file that is cut off between two rules still compiles, but lacks the tests at its end.
	if err := model.Test(); err != nil {
		return err
	}
	if old := w.model.Load(); old != nil && !(sameNames(old.Inputs(), model.Inputs()) && sameNames(old.Outputs(), model.Outputs())) {
		return errors.New("the new one has other inputs or outputs, which would break its clients")
	}
	w.served = source
	w.model.Store(model)
	w.log.Printf("loaded %s", w.path)
	return nil
}

func sameNames(a, b []fzr.Variable) bool {
	return slices.EqualFunc(a, b, func(a, b fzr.Variable) bool { return a.Name == b.Name })
}
