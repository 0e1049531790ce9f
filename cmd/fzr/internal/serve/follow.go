package serve

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fzr-lang/fzr"
)

// glance is how often the files are looked at. One is read once it has rested that long.
const glance = 200 * time.Millisecond

// stamps tell whether files have changed. One that is absent, or not yet looked at, has nil.
type stamps map[string]os.FileInfo

func stampsOf(paths []string) stamps {
	s := stamps{}
	for _, path := range paths {
		s[path], _ = os.Stat(path)
	}
	return s
}

// include adds files that were read before they were stamped, and so will be read again.
func (s stamps) include(paths []string) {
	for _, path := range paths {
		if _, known := s[path]; !known {
			s[path] = nil
		}
	}
}

func (s stamps) equal(other stamps) bool {
	return maps.EqualFunc(s, other, func(a, b os.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
	})
}

// follow takes each new model that is fit to serve.
func (s *Server) follow(ctx context.Context) {
	last, said := s.stamps, ""
	for sleep(ctx, glance) {
		now := stampsOf(slices.Collect(maps.Keys(s.stamps)))
		rested := now.equal(last)
		if last = now; !rested || now.equal(s.stamps) {
			continue
		}
		s.stamps = maps.Clone(now)
		err := s.reload(ctx)
		if s.metrics.stale.Store(err != nil); err == nil {
			said = ""
		} else if err.Error() != said {
			said = err.Error()
			s.config.Log.Printf("keeping the model %s:\n%v", s.current.Load().digest, err)
		}
	}
}

func (s *Server) reload(ctx context.Context) error {
	old := s.current.Load()
	model, err := s.load(old.model)
	if err != nil {
		faults, _ := errors.AsType[fzr.Diagnostics](err)
		for _, fault := range faults { // the cure may be in a file that is newly used, or in one beside it
			if source := fault.Pos.Source; source != nil {
				beside, _ := filepath.Glob(filepath.Join(filepath.Dir(source.Path), "*.fzr"))
				s.stamps.include(append(beside, source.Path, filepath.Dir(source.Path)))
			}
		}
		return err
	}
	maps.DeleteFunc(s.stamps, func(path string, _ os.FileInfo) bool {
		return path != s.config.Model && !slices.Contains(model.Paths(), path)
	})
	s.stamps.include(model.Paths())
	if model.Digest() == old.digest {
		return nil
	}
	if err := s.install(ctx, model); err != nil {
		return err
	}
	s.config.Log.Printf("serving the model %s", model.Digest())
	return nil
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
