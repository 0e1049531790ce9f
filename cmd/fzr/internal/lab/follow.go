package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// savingTime is for an editor that takes a file away before it writes the new one.
const savingTime = 20 * time.Millisecond

// A follower keeps up with the files. The page asks a few times a second, and
// each time the follower looks whether any has changed.
type follower struct {
	good   atomic.Pointer[loadedModel] // the last model that was valid
	broken atomic.Bool                 // the files no longer give that model

	mutex  sync.Mutex // guards the rest, and one reading at a time
	stamps stamps
	status status
}

// A status is what the page knows of the files.
type status struct {
	Version     int          `json:"version"` // counts the readings
	File        string       `json:"file"`
	Faulty      bool         `json:"faulty"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Model       *description `json:"model"` // nil until one is valid
}

type diagnostic struct {
	Severity lang.Severity `json:"severity"`
	Text     string        `json:"text"`
}

// stamps tell whether files have changed. One that is absent has nil.
type stamps map[string]os.FileInfo

// add is called before a file is read, so that a change during the reading leads to another.
func (s stamps) add(path string) {
	s[path], _ = os.Stat(path)
}

func (s stamps) changed() bool {
	for path, was := range s {
		now, _ := os.Stat(path)
		if (was == nil) != (now == nil) || was != nil && !isUnchanged(was, now) {
			return true
		}
	}
	return false
}

func isUnchanged(was, now os.FileInfo) bool {
	return os.SameFile(was, now) && was.Size() == now.Size() && was.Mode() == now.Mode() && was.ModTime().Equal(now.ModTime())
}

// model answers with the status, or with nil if the page has it already.
func (s *Server) model(_ context.Context, known struct{ Version int }) (*status, error) {
	f := &s.files
	if !f.mutex.TryLock() {
		return nil, nil // another request is reading, and the page will ask again
	}
	defer f.mutex.Unlock()
	if f.stamps == nil {
		s.reload()
	} else if f.stamps.changed() {
		time.Sleep(savingTime)
		s.reload()
	}
	if known.Version == f.status.Version {
		return nil, nil
	}
	return new(f.status), nil
}

func (s *Server) reload() {
	f := &s.files
	f.stamps = stamps{}
	next, err := s.read(f.stamps)
	f.broken.Store(err != nil)
	f.status.Version++
	f.status.File, f.status.Faulty, f.status.Diagnostics = filepath.Base(s.config.Model), err != nil, []diagnostic{}
	if err != nil {
		f.status.report(err)
		f.stamps.add(filepath.Dir(s.config.Model)) // the cure may be a side file
		return
	}
	f.good.Store(next)
	f.status.Model = next.describe()
	if next.dataFault != nil {
		f.status.report(next.dataFault)
	}
	for _, name := range next.folder.Skipped {
		f.status.Diagnostics = append(f.status.Diagnostics, diagnostic{lang.Warning, name + " is left out, since it matches no input relation"})
	}
	f.status.report(lint.Check(next.Model))
}

func (s *status) report(err error) {
	findings, ok := errors.AsType[lang.Diagnostics](err)
	if !ok {
		s.Diagnostics = append(s.Diagnostics, diagnostic{lang.Error, err.Error()})
	}
	for _, d := range findings {
		s.Diagnostics = append(s.Diagnostics, diagnostic{d.Severity, d.String()})
	}
}

// compile stamps each model file that it looks for, even one that it does not find.
func compile(config Config, seen stamps) (*plan.Model, error) {
	open := func(from, used string) (*lang.File, error) {
		seen.add(parser.Beside(from, used))
		return parser.FromDisk(config.Data.Reading.Encoding)(from, used)
	}
	file, err := open("", config.Model)
	if err == nil {
		err = parser.Resolve(file, open)
	}
	if err != nil {
		return nil, err
	}
	return compiler.Compile(file)
}

// addFolder stamps a folder of facts, with all that is in it.
func (s stamps) addFolder(path string) {
	s.add(path)
	entries, _ := os.ReadDir(path) // reading the facts will say what is wrong
	for _, entry := range entries {
		s.add(filepath.Join(path, entry.Name()))
	}
}

// current returns the last valid model.
func (s *Server) current() (*loadedModel, error) {
	if good := s.files.good.Load(); good != nil {
		return good, nil
	}
	return nil, errors.New("the model has errors")
}
