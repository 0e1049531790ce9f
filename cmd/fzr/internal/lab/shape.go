package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/shaping"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A part is a corner, a cell or a param. It has the same name in every draft of one edition.
type part struct {
	Kind     string `json:"kind"`
	Variable string `json:"variable,omitempty"`
	Index    int    `json:"index"` // of the corner, or of the table
	Row      int    `json:"row"`
	Column   int    `json:"column"`
}

type shapeRequest struct {
	Edition int
	Gesture int // not 0; the requests of one drag share it, and make one step
	Part    part
	Text    string
}

// shape gives a part of the draft a new value. It refuses one that the compiler does.
func (s *Server) shape(_ context.Context, q shapeRequest) (draftState, error) {
	f := &s.files
	f.mutex.Lock()
	defer f.mutex.Unlock()
	s.follow()
	before := f.good.Load()
	switch {
	case f.status.Faulty:
		return draftState{}, errors.New("the model cannot be shaped while it has errors")
	case q.Edition != before.edition || q.Gesture == 0:
		return draftState{}, errors.New("the files have just changed; try again")
	case q.Gesture == f.draft.gesture:
		before = f.draft.before
	}
	after, err := s.shaped(before, q.Part, cmp.Or(strings.TrimSpace(q.Text), "-"))
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		err = errors.New(faults[max(0, slices.IndexFunc(faults, isError))].Message)
	}
	if err != nil && q.Part.Kind == "param" {
		after = before // or one who types 150, which is refused, would be left with 15
	} else if err != nil {
		return draftState{}, err
	}
	if after != f.good.Load() {
		f.draft.add(q.Gesture, before, after)
		f.good.Store(after)
		f.noteDraft()
	}
	return f.status.Draft, err
}

func isError(d *lang.Diagnostic) bool { return d.Severity == lang.Error }

func (s *Server) shaped(b *loadedModel, p part, text string) (*loadedModel, error) {
	edits, err := editsOf(b.Model, p, text)
	if err != nil || len(edits) == 0 {
		return b, err
	}
	if why := whyFixed(edits[0].Pos); why != "" {
		return nil, errors.New(why)
	} else if slices.ContainsFunc(edits, func(e sourcefile.Edit) bool { return e.EndLine() != e.Line() }) {
		return nil, errors.New("this is written over several lines, so change it in the file")
	}
	files, path := maps.Clone(b.files), realPath(edits[0].Path())
	if files[path].Source == nil {
		return nil, shaping.ErrNoSuchPart
	}
	content, err := sourcefile.Edited(files[path].content, b.reading.Encoding, edits)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be shaped: %w", edits[0].Path(), err)
	}
	files[path] = modelFile{content: content}
	model, files, err := compile(s.config, stamps{}, files)
	if err != nil {
		return nil, err
	}
	if at, err := cellOf(model, p); p.Kind == "cell" && (err != nil || shaping.Written(at) != text) {
		return nil, errNoCell
	}
	return s.reshaped(b, model, files)
}

var errNoCell = errors.New("a cell holds one value, on one line, and no comment")

func editsOf(model *plan.Model, p part, text string) ([]sourcefile.Edit, error) {
	switch v := model.Named[p.Variable]; {
	case p.Kind == "cell" && strings.ContainsAny(text, "\r\n"):
		return nil, errNoCell
	case p.Kind == "cell":
		at, err := cellOf(model, p)
		if err != nil || shaping.Written(at) == text {
			return nil, err
		}
		return []sourcefile.Edit{{Pos: at, Text: text}}, nil
	case p.Kind == "param" && v != nil:
		return shaping.Set(v, text)
	case p.Kind == "corner" && v != nil:
		if x, err := strconv.ParseFloat(text, 64); err == nil && value.IsFinite(x) {
			return shaping.Move(v, p.Index, x)
		}
	}
	return nil, shaping.ErrNoSuchPart
}

func cellOf(model *plan.Model, p part) (lang.Pos, error) {
	if tables := model.Tables(); p.Index >= 0 && p.Index < len(tables) {
		return shaping.Cell(tables[p.Index], p.Row, p.Column)
	}
	return lang.Pos{}, shaping.ErrNoSuchPart
}

// reshaped keeps a model's records and facts for its draft, since to read them again may take long.
func (s *Server) reshaped(b *loadedModel, model *plan.Model, files modelFiles) (next *loadedModel, err error) {
	if slices.EqualFunc(b.Model.InputRelations(), model.InputRelations(), func(was, now *plan.Relation) bool {
		return was.Name == now.Name && (was.Stored == nil) == (now.Stored == nil) && b.Model.Counts(was) == model.Counts(now)
	}) {
		next = s.newModel(model, b.options, b.folder)
		next.sources, next.dataFault = slices.Clone(b.sources), b.dataFault
		if tests := next.tests(); len(tests) > 0 { // they may give an input the value of a param
			copy(next.sources[slices.IndexFunc(b.sources, func(s source) bool { return s.name == tests[0].name }):], tests)
		}
	} else if next, err = s.load(model, stamps{}); err != nil { // a cell has changed which facts it needs
		return nil, err
	}
	next.files, next.edition = files, b.edition
	return next, nil
}

// whyFixed says why some source cannot be shaped, or nothing if it can.
func whyFixed(at lang.Pos) string {
	switch path := at.Path(); {
	case slices.Contains(stdlib.Modules(), path):
		return path + " is a standard module, and cannot be shaped."
	case sourcefile.IsForeign(path):
		return filepath.Base(path) + " cannot be shaped, since the lab writes only .fzr text. Make such a copy of it with fzr convert."
	}
	return ""
}
