package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
)

// series is what a model remembers of each id.
type series struct {
	sync.Mutex
	session *fzr.Session // of the current edition
	unsaved bool
	failure error // of the last save; records are refused until one succeeds
}

// turnTo hands the state on to a model.
func (s *series) turnTo(model *fzr.Model) error {
	next := model.NewSession()
	if s.session != nil {
		stored, err := s.session.MarshalBinary()
		if err != nil {
			return err
		} else if err := next.UnmarshalBinary(stored); err != nil {
			return err
		}
	}
	s.session = next
	return nil
}

// preview explains a record, which changes nothing for later ones.
func (s *Server) preview(ctx context.Context, c *call) (fzr.Explanation, error) {
	if !c.stateful {
		return c.model.NewSession().ExplainJSON(ctx, c.body)
	}
	s.series.Lock()
	defer s.series.Unlock()
	c.edition = s.current.Load()
	return s.series.session.PreviewJSON(ctx, c.body)
}

// resume locks the state's file, and goes on from it.
func (s *Server) resume(ctx context.Context) error {
	path := s.config.State
	if path == "" {
		return nil
	}
	unlock, err := safefile.Lock(ctx, path)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { unlock(); return nil })
	stored, err := safefile.Read(path)
	if err == nil {
		err = s.series.session.UnmarshalBinary(stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot go on from %s: %w", path, err)
	}
	trial, err := safefile.Create(path)
	if err == nil {
		trial.Discard()
	}
	return err
}

// saveRegularly spends at most a tenth of the time on saving.
func (s *Server) saveRegularly(ctx context.Context) {
	for pause := time.Second; s.config.State != "" && sleep(ctx, pause); {
		start, err := time.Now(), s.save()
		if err != nil && !safefile.IsBusy(err) { // a slow reader only puts it off
			err = s.failed("the state could not be saved", err)
		} else {
			err = nil
		}
		s.series.Lock()
		s.series.failure = err
		s.series.Unlock()
		pause = max(time.Second, 10*time.Since(start))
	}
}

// save is for one goroutine at a time. Records go on while it writes.
func (s *Server) save() error {
	s.series.Lock()
	if s.config.State == "" || !s.series.unsaved {
		s.series.Unlock()
		return nil
	}
	stored, err := s.series.session.MarshalBinary()
	s.series.unsaved = false
	s.series.Unlock()
	if err == nil {
		err = safefile.Write(s.config.State, stored)
	}
	if err != nil {
		s.series.Lock()
		s.series.unsaved = true
		s.series.Unlock()
	}
	return err
}
