package lab

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// savingTime is for an editor that takes a file away before it writes the new one.
const savingTime = 20 * time.Millisecond

// restTime is how long a draft must stay as it is before the lab looks for its warnings.
const restTime = 250 * time.Millisecond

// A follower keeps up with the files. The page asks a few times a second, and
// each time the follower looks whether any has changed.
type follower struct {
	good   atomic.Pointer[loadedModel] // the last model that was valid
	broken atomic.Bool                 // the files no longer give that model

	mutex   sync.Mutex // guards the rest, and one reading at a time
	stamps  stamps
	status  status
	draft   draft
	edition int // counts the readings that a change on disk has caused
}

// A status is what the page knows of the files.
type status struct {
	Version     int          `json:"version"` // counts the readings
	File        string       `json:"file"`
	Faulty      bool         `json:"faulty"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Model       *description `json:"model"` // nil until one is valid
	Draft       draftState   `json:"draft"`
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
	if f.settle(); !f.mutex.TryLock() {
		return nil, nil // another request is reading, and the page will ask again
	}
	defer f.mutex.Unlock()
	if s.follow(); known.Version == f.status.Version || !f.draft.shaped.IsZero() {
		return nil, nil
	}
	return new(f.status), nil
}

// settle announces a draft that has come to rest. Shaping may go on while it looks for warnings.
func (f *follower) settle() {
	if !f.mutex.TryLock() {
		return
	}
	shaped, next := f.draft.shaped, f.good.Load()
	if f.mutex.Unlock(); shaped.IsZero() || time.Since(shaped) < restTime {
		return
	}
	warnings := lint.Check(next.Model)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.draft.shaped.Equal(shaped) {
		f.announce(next, nil)
		f.status.report(warnings)
	}
}

// follow reads the files again if any has changed.
func (s *Server) follow() {
	f := &s.files
	if f.stamps != nil {
		if !f.stamps.changed() {
			return
		}
		time.Sleep(savingTime)
	}
	f.edition++
	s.reload()
}

func (s *Server) reload() {
	f := &s.files
	f.stamps, f.status.File = stamps{}, filepath.Base(s.config.Model)
	var next *loadedModel
	model, files, err := compile(s.config, f.stamps, f.draft.files())
	if f.draft.check() {
		f.edition++
	}
	if err == nil {
		next, err = s.load(model, f.stamps)
	}
	if f.broken.Store(err != nil); err != nil {
		f.stamps.add(filepath.Dir(s.config.Model)) // the cure may be a side file
	} else {
		next.files, next.edition, next.isDraft = files, f.edition, len(f.draft.files()) > 0
		f.good.Store(next)
	}
	f.noteDraft()
	if f.announce(next, err); err == nil {
		f.status.report(lint.Check(next.Model))
	}
}

// announce makes a new status of a model, or of why there is none.
func (f *follower) announce(next *loadedModel, err error) {
	f.status.Version++
	f.status.Faulty, f.status.Diagnostics, f.draft.shaped = err != nil, []diagnostic{}, time.Time{}
	if err != nil {
		f.status.report(err)
		return
	}
	f.status.Model = next.describe()
	if next.dataFault != nil {
		f.status.report(next.dataFault)
	}
	for _, name := range next.folder.Skipped {
		f.status.Diagnostics = append(f.status.Diagnostics, diagnostic{lang.Warning, name + " is left out, since it matches no input relation"})
	}
}

func (s *status) report(err error) {
	findings, ok := errors.AsType[lang.Diagnostics](err)
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined && !ok && strings.Contains(err.Error(), "\n") {
		for _, each := range joined.Unwrap() {
			s.report(each)
		}
	} else if !ok {
		s.Diagnostics = append(s.Diagnostics, diagnostic{lang.Error, err.Error()})
	}
	for _, d := range findings {
		s.Diagnostics = append(s.Diagnostics, diagnostic{d.Severity, d.String()})
	}
}

// compile takes the given files in place of those on disk, and returns all that can be shaped.
// It stamps each model file that it looks for, even one that it does not find.
func compile(config Config, seen stamps, given modelFiles) (*plan.Model, modelFiles, error) {
	read, enc := modelFiles{}, config.Data.Reading.Encoding
	open := func(from, used string) (_ *lang.File, err error) {
		path := parser.Beside(from, used)
		if seen.add(path); sourcefile.IsForeign(path) || safefile.IsStream(path) {
			return parser.FromDisk(enc)(from, used)
		}
		var file *sourcefile.File
		if known, isGiven := given[realPath(path)]; isGiven {
			file, err = sourcefile.Read(path, bytes.NewReader(known.content), enc)
		} else {
			file, err = sourcefile.Load(path, enc)
		}
		if err != nil {
			return nil, err
		}
		read[realPath(path)] = modelFile{file.Syntax.Source, file.Content}
		return file.Syntax, nil
	}
	file, err := open("", config.Model)
	if err == nil {
		err = parser.Resolve(file, open)
	}
	if err != nil {
		return nil, nil, err
	}
	model, err := compiler.Compile(file)
	return model, read, err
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
