package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/lang"
)

const (
	mostSteps   = 100 // that can be undone one by one
	mostChanges = 200 // lines that the page lists
)

// A modelFile is a .fzr file that the model rests on.
type modelFile struct {
	*lang.Source
	content []byte
}

// modelFiles are by the real path, so that a file with two names is one.
type modelFiles map[string]modelFile

func realPath(path string) string {
	resolved, _ := filepath.Abs(safefile.Resolve(path)) // it was opened from the working folder
	return resolved
}

// A draft is what has been shaped and not saved. It stands in for its files wherever the lab
// reads them, so every view is of it, in every page that is open.
type draft struct {
	base     modelFiles   // as they were on disk
	steps    []modelFiles // each has the files that differ from those
	done     int          // the steps that are not undone
	conflict string       // names a file that is no longer its base

	gesture int          // that made the last step, and may go on with it
	before  *loadedModel // which that gesture started from
	shaped  time.Time    // zero once the status has caught up
}

// A draftState is what the page knows of the draft.
type draftState struct {
	Revision    int      `json:"revision"`
	Changes     []change `json:"changes"`
	MoreChanges int      `json:"moreChanges,omitempty"`
	CanUndo     bool     `json:"canUndo"`
	CanRedo     bool     `json:"canRedo"`
	Conflict    string   `json:"conflict,omitempty"`
}

// A change is to one line, since shaping adds none and takes none away.
type change struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Was  string `json:"was"`
	Now  string `json:"now"`
}

func (d *draft) files() modelFiles {
	if d.done == 0 {
		return nil
	}
	return d.steps[d.done-1]
}

// add makes a step of the files that differ between two models, or revises the gesture's own.
func (d *draft) add(gesture int, before, after *loadedModel) {
	if d.shaped = time.Now(); d.gesture == gesture {
		d.done--
	}
	if after == before { // the gesture is back where it began
		d.steps, d.gesture = d.steps[:d.done], 0
		return
	}
	step := modelFiles{}
	for path, file := range after.files {
		if _, isKnown := d.base[path]; !isKnown && !bytes.Equal(file.content, before.files[path].content) {
			d.base[path] = before.files[path]
		}
		if base, isKnown := d.base[path]; isKnown && !bytes.Equal(file.content, base.content) {
			step[path] = file
		}
	}
	if d.steps = append(d.steps[:d.done], step); len(d.steps) > mostSteps {
		d.steps = slices.Delete(d.steps, 0, 1)
	}
	d.done, d.gesture, d.before, after.isDraft = len(d.steps), gesture, before, len(step) > 0
}

// check reports whether the disk has changed under the draft. A newer file takes the place of what other steps did to it.
func (d *draft) check() (hasChanged bool) {
	d.conflict, d.gesture, d.before = "", 0, nil
	for path, base := range d.base {
		if content, err := safefile.Read(path); err == nil && bytes.Equal(content, base.content) && realPath(base.Path) == path {
			continue
		}
		if hasChanged = true; d.files()[path].Source != nil {
			d.conflict = filepath.Base(base.Path)
			continue
		}
		delete(d.base, path)
		for _, step := range d.steps {
			delete(step, path)
		}
	}
	if d.base == nil || hasChanged && len(d.files()) == 0 {
		*d = draft{base: modelFiles{}}
	}
	return hasChanged
}

func (d *draft) changes() (list []change) {
	for _, path := range slices.Sorted(maps.Keys(d.files())) {
		was := strings.Split(d.base[path].Text, "\n")
		for i, now := range strings.Split(d.files()[path].Text, "\n") {
			if now != was[i] {
				list = append(list, change{filepath.Base(d.base[path].Path), i + 1, was[i], now})
			}
		}
	}
	return list
}

// noteDraft brings the status up to the draft.
func (f *follower) noteDraft() {
	d, changes := &f.draft, f.draft.changes()
	listed := append([]change{}, changes[:min(len(changes), mostChanges)]...)
	f.status.Draft = draftState{f.status.Draft.Revision + 1, listed, len(changes) - len(listed), d.done > 0, d.done < len(d.steps), d.conflict}
}

// undo goes back by so many steps, or forward by a negative number.
func (s *Server) undo(_ context.Context, q struct{ Steps int }) (draftState, error) {
	f := &s.files
	f.mutex.Lock()
	defer f.mutex.Unlock()
	s.follow()
	f.draft.done -= min(max(q.Steps, f.draft.done-len(f.draft.steps)), f.draft.done)
	s.reload()
	return f.status.Draft, nil
}

// save is the lab's only write. It replaces the files of the draft that the page has shown.
func (s *Server) save(_ context.Context, shown struct{ Revision int }) (draftState, error) {
	f := &s.files
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.draft.check() {
		f.edition++
		s.reload()
	}
	switch {
	case f.draft.conflict != "":
		return draftState{}, fmt.Errorf("nothing is saved, since %s has changed on disk", f.draft.conflict)
	case shown.Revision != f.status.Draft.Revision:
		return draftState{}, errors.New("nothing is saved, since the draft or the files have just changed; look again, and then save")
	}
	var contents []safefile.Content
	for path, file := range f.draft.files() {
		if _, isUsed := f.good.Load().files[path]; !isUsed {
			return draftState{}, fmt.Errorf("nothing is saved, since the model no longer uses %s", file.Path)
		}
		contents = append(contents, safefile.Content{Path: file.Path, Bytes: file.content})
	}
	if err := safefile.WriteAll(contents); err != nil {
		return draftState{}, err
	}
	f.draft = draft{}
	s.reload()
	return f.status.Draft, nil
}

// Unsaved lists the lines of the draft that the files lack, each after its place.
func (s *Server) Unsaved() (lines []string) {
	s.files.mutex.Lock()
	defer s.files.mutex.Unlock()
	for _, c := range s.files.draft.changes() {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", c.File, c.Line, strings.TrimSpace(c.Now)))
	}
	return lines
}
