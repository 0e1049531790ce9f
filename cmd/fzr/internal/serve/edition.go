package serve

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr"
)

// An edition is one version of the model, with its facts.
type edition struct {
	model    *fzr.Model
	store    *fzr.Store // nil if each record brings its own facts
	digest   string
	stateful bool
	queries  map[string]func() (*fzr.Query, error) // the named ones, each planned once
}

func (e *edition) query(question string) (*fzr.Query, error) {
	if named := e.queries[question]; named != nil {
		return named()
	}
	return e.model.Query(question)
}

// load reads the model, and refuses one that is not fit to serve in place of any old one.
func (s *Server) load(old *fzr.Model) (*fzr.Model, error) {
	model, err := fzr.Load(s.config.Model)
	if err != nil {
		return nil, err
	}
	if err := model.CheckTrained(); err != nil {
		return nil, err
	}
	failed := func(err error) bool { return errors.As(err, new(fzr.Diagnostics)) } // or else there are no tests
	if err := model.Test(); failed(err) {
		return nil, err
	} else if err != nil && old != nil && old.Test() == nil {
		return nil, errors.New("the model has lost all its tests, as a half-saved file would; to serve it so, start again")
	}
	return model, nil
}

// install gives a model the facts and the state, and serves it. After an error all is as it was.
func (s *Server) install(ctx context.Context, model *fzr.Model) (err error) {
	if s.disk != nil {
		defer debug.FreeOSMemory() // the facts pass through lists that are several times the store's size
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	e := &edition{digest: model.Digest(), stateful: model.Stateful(), queries: map[string]func() (*fzr.Query, error){}}
	options := s.config.Options
	options.Note = func(note string) { s.config.Log.Print(note) }
	if model, err = model.With(options); err != nil {
		return err
	}
	if e.store, err = s.storeFor(ctx, model); err != nil {
		return err
	}
	options.Store = e.store
	if e.model, err = model.With(options); err != nil {
		return err
	}
	for _, name := range model.Queries() {
		e.queries[name] = sync.OnceValues(func() (*fzr.Query, error) { return e.model.Query(name) })
	}
	s.series.Lock()
	defer s.series.Unlock()
	if err := s.series.turnTo(e.model); err != nil {
		return fmt.Errorf("the model cannot go on from the state: %w", err)
	}
	s.current.Store(e)
	for _, input := range e.model.Inputs() {
		if input.Kind == fzr.Facts && !input.Optional && e.store != nil {
			s.config.Log.Printf("the store does not supply %s yet, so a record without its own list of that is refused", input.Name)
		}
	}
	return nil
}

// storeFor reads the folder only while no fact can have been removed.
func (s *Server) storeFor(ctx context.Context, model *fzr.Model) (*fzr.Store, error) {
	declared := map[string]bool{}
	for _, input := range model.Inputs() {
		declared[input.Name] = input.Kind == fzr.Facts
	}
	switch old := s.current.Load(); {
	case s.disk != nil && !s.disk.isNew:
		list, err := s.disk.read(declared)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.config.Store, err)
		}
		store, err := model.NewStore(list...)
		if err != nil {
			return nil, fmt.Errorf("the facts in %s do not fit the model: %w", s.config.Store, err)
		}
		return store, nil
	case old != nil && s.guard.token != nil:
		return model.NewStore(slices.DeleteFunc(old.store.Facts(), func(f fzr.Fact) bool { return !declared[f.Relation] })...)
	case s.config.Facts != "":
		store, err := model.ReadStore(ctx, s.config.Facts, s.config.Reading)
		if err == nil && s.disk != nil {
			err = s.disk.apply(fzr.Change{Add: store.Facts()}, store.CountsRows)
		}
		return store, err
	case s.guard.token != nil:
		return model.NewStore()
	}
	return nil, nil
}
