package repl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// A document is the session's model.
type document struct {
	origin
	file    *lang.File
	model   *plan.Model
	program *runtime.Program
}

// An origin is the file that was last read or saved.
type origin struct {
	path    string // "" if there is none
	content []byte // as it then was on disk
	saved   string // the model's text at that time
}

func (d *document) text() string { return d.file.Source.Text }

func (d *document) unsaved() bool { return d.text() != d.saved }

func (s *Session) parse(text string) (*lang.File, error) {
	file, err := parser.Parse(lang.NewSource(cmp.Or(s.path, "session"), text))
	if err != nil {
		return nil, err
	}
	return file, s.resolve(file)
}

func (s *Session) resolve(file *lang.File) error {
	return parser.Resolve(file, parser.FromDisk(s.encoding))
}

// adopt makes a text the model.
func (s *Session) adopt(text string) error {
	file, err := s.parse(text)
	if err != nil {
		return err
	}
	model, err := compileDraft(file.Source, file.Statements)
	if err != nil {
		return err
	}
	s.file, s.model, s.program = file, model, runtime.NewProgram(model)
	return nil
}

// compileDraft compiles a model that may declare a variable before any rule
// concludes it. A rule that never fires is its placeholder until then.
func compileDraft(source *lang.Source, statements []lang.Statement) (*plan.Model, error) {
	model, err := compiler.Compile(&lang.File{Source: source, Statements: statements})
	faults, _ := errors.AsType[lang.Diagnostics](err)
	var placeholders []lang.Statement
	for _, fault := range faults {
		if fault.Code == "unconcluded" {
			placeholders = append(placeholders, placeholder(statements, fault.Pos)...)
		}
	}
	if placeholders == nil {
		return model, err
	}
	return compiler.Compile(&lang.File{Source: source, Statements: slices.Concat(statements, placeholders)})
}

// placeholder returns an idle rule or fact for the variable or relation whose name is at a position.
func placeholder(statements []lang.Statement, at lang.Pos) []lang.Statement {
	for _, statement := range statements {
		if relations, ok := statement.(*lang.Relations); ok {
			if i := slices.IndexFunc(relations.Signatures, func(s *lang.Signature) bool { return s.Pos == at }); i >= 0 {
				return []lang.Statement{absentFact(relations.Signatures[i])}
			}
		}
		declaration, ok := statement.(*lang.Variable)
		if !ok {
			continue
		}
		for _, name := range declaration.Names {
			if name.Pos == at {
				return []lang.Statement{&lang.Rule{Condition: &lang.Number{}, Conclusions: []lang.Expr{anyConclusion(declaration, name)}}}
			}
		}
	}
	return nil
}

func anyConclusion(declaration *lang.Variable, name *lang.Name) lang.Expr {
	for _, item := range declaration.Body.Items() {
		if term, ok := item.(*lang.Term); ok {
			return &lang.Is{Subject: name, Term: term.Name}
		}
	}
	if declaration.Over != nil {
		return &lang.Is{Subject: name, Term: declaration.Over[0]}
	}
	return &lang.Binary{Op: "=", X: name, Y: &lang.Number{}}
}

// Open makes a file in any format the session's model.
func (s *Session) Open(path string) error {
	source, err := sourcefile.Load(path, s.encoding)
	if err != nil {
		return err
	}
	text := source.Syntax.Source.Text
	if sourcefile.IsForeign(path) {
		if _, err := compiler.Compile(source.Syntax); err != nil { // while positions are still the file's
			return err
		}
		for _, warning := range source.Syntax.AllWarnings() {
			fmt.Fprintln(s.faults, warning)
		}
		text = string(lang.Format(source.Syntax))
	}
	s.origin = origin{path, source.Content, text}
	return s.adopt(text)
}

func (s *Session) reload(path string) error {
	if path = cmp.Or(unquoted(path), s.path); path == "" {
		return errors.New("no file was loaded; name one, as in: load model.fzr")
	}
	before := s.document
	if err := s.Open(path); err != nil {
		return err
	}
	s.remember(revision{before.text(), &before.origin})
	if s.say("loaded %s", path); before.unsaved() {
		s.say("undo brings back the unsaved changes")
	}
	s.history = history{}
	s.afterChange()
	return nil
}

func (s *Session) save(path string) error {
	switch path = cmp.Or(unquoted(path), s.path); {
	case path == "":
		return errors.New("name a file, as in: save model.fzr")
	case sourcefile.IsForeign(path):
		return fmt.Errorf("save writes .fzr text, and %s names another format; try: save %s.fzr", path, strings.TrimSuffix(path, filepath.Ext(path)))
	}
	if err := s.mayReplace(path); err != nil {
		return err
	}
	moved, err := parser.Moved(s.file, path)
	if err != nil {
		return err
	}
	content, err := sourcefile.Format(moved, s.encoding)
	if err != nil {
		return err
	}
	if err := safefile.Write(path, content); err != nil {
		return err
	}
	s.say("saved %s", path)
	if slices.Equal(moved.Statements, s.file.Statements) {
		s.origin = origin{path, content, s.text()}
		return nil
	}
	s.undoable = nil // whose paths of used models hold only in the old folder
	return s.Open(path)
}

// mayReplace allows a new file, and the session's own if no one else has changed it.
func (s *Session) mayReplace(path string) error {
	target, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if own, err := os.Stat(s.path); err != nil || !os.SameFile(own, target) {
		return fmt.Errorf("%s exists, and is not this session's file; choose another name", path)
	}
	content, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(content, s.content) {
		return fmt.Errorf("%s has changed on disk; save under another name, or reload", path)
	}
	return err
}

func unquoted(path string) string { return strings.Trim(path, `"'`) }
