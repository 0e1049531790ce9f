// Package repl is the conversation behind `fzr repl`.
//
// A Session holds a model as .fzr text. Each entry that changes the model is
// printed into that text, which the ordinary parser and compiler then read again,
// so the REPL knows no more of the language than how to tell a statement from an
// expression. An entry that fails changes nothing.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Session is a model, and the record that is being tried on it.
type Session struct {
	// Options gives a model's machine its shared facts and its limits, and lists the
	// input relations that only a record can then supply.
	Options func(context.Context, *plan.Model) (runtime.Options, []*plan.Relation, error)
	// Train, if set, fits a model to a data file, or induces one if it is given none.
	Train func(ctx context.Context, model *plan.Model, lesson Lesson) (*train.Result, error)
	// HasFolder says that Options reads a folder, so a record's list "facts" supplies only the relations that it names.
	HasFolder bool
	// Interruptible makes Ctrl-C stop the entry that is being carried out.
	Interruptible bool

	ctx         context.Context // of that entry
	out, faults io.Writer
	encoding    encoding.Encoding // of files; nil for UTF-8
	state
	comments string // typed last, for the statement that may follow
	ended    bool
}

// state is all that an entry can change. Its maps and slices are replaced and
// never written, so a copy of it is a snapshot.
type state struct {
	document
	record
	undoable []revision
}

// New starts with an empty model. It writes results to out.
func New(out, faults io.Writer, enc encoding.Encoding) *Session {
	s := &Session{ctx: context.Background(), out: out, faults: faults, encoding: enc}
	s.Options = func(_ context.Context, model *plan.Model) (runtime.Options, []*plan.Relation, error) {
		return runtime.Options{}, data.NewBinder(model).Required, nil
	}
	_ = s.adopt("") // an empty model compiles
	return s
}

// enter carries out one entry, or else reports its fault and leaves all as it was.
func (s *Session) enter(entry, prefix string) (ok bool) {
	if s.Interruptible {
		var stop context.CancelFunc
		s.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
	}
	before := s.state
	err := s.guarded(entry)
	if err != nil {
		s.state = before
		fmt.Fprintln(s.faults, prefix+describe(err))
	}
	return err == nil
}

// guarded keeps a fault in fzr itself from taking the user's unsaved work with it.
func (s *Session) guarded(entry string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in fzr: %v", cause)
		}
	}()
	return s.interpret(strings.TrimSpace(entry))
}

func (s *Session) interpret(entry string) error {
	comments := s.comments
	s.comments = ""
	if entry == "" {
		return nil
	}
	if name, argument, ok := s.splitCommand(entry); ok {
		return s.command(name, argument)
	}
	if isJSON(entry) {
		if err := s.giveJSON(entry); err != nil {
			return err
		}
		return s.showProgress()
	}
	if question, marked := strings.CutPrefix(entry, "?-"); marked {
		literals, err := parser.ParseQuery("", question)
		if err != nil {
			return err
		}
		return s.query(literals)
	}
	file, statementErr := parser.Parse(typed(comments + entry))
	list, listErr := parseList(entry)
	switch {
	case statementErr == nil && !slices.ContainsFunc(file.Statements, isCode):
		s.comments = comments + entry + "\n"
		return nil
	case statementErr == nil && (listErr != nil || s.isFact(list[0])):
		return s.add(file.Statements)
	case listErr == nil && s.isQuestion(list):
		return s.query(list)
	case listErr == nil && slices.ContainsFunc(list, s.assignsInput):
		if err := s.give(list); err != nil {
			return err
		}
		return s.showProgress()
	case listErr == nil:
		return s.evaluate(list)
	case s.meantAsStatement(entry):
		return statementErr
	}
	return listErr
}

func isCode(statement lang.Statement) bool {
	_, isRemark := statement.(*lang.Remark)
	return !isRemark
}

// isFact decides about what reads as a statement and as an expression alike. An
// atom of a relation that clauses derive is a question. That of a new relation
// must hold a constant, so that a misspelt function is not added to the model.
func (s *Session) isFact(e lang.Expr) bool {
	call, isCall := e.(*lang.Call)
	if !isCall {
		_, hasDegree := e.(*lang.With)
		return hasDegree
	}
	if relation := s.model.Relation(call.Func.Text); relation != nil {
		return !slices.ContainsFunc(relation.Clauses, func(c *plan.Clause) bool { return c.Syntax != nil && len(c.Body) > 0 }) &&
			!slices.ContainsFunc(call.Args, isLogicVariable)
	}
	return !slices.Contains(builtinNames(), call.Func.Text) && slices.ContainsFunc(call.Args, func(arg lang.Expr) bool {
		name, isName := arg.(*lang.Name)
		_, isText := arg.(*lang.String)
		return isText || isName && s.model.Named[name.Text] == nil
	})
}

func isLogicVariable(e lang.Expr) bool {
	name, ok := e.(*lang.Name)
	return ok && lang.IsLogicVariable(name.Text)
}

var statementWords = []string{"input", "var", "output", "param", "if", "override", "rules", "table", "test", "promise", "query"}

// firstWord is the name that starts an entry, or "".
func firstWord(entry string) string {
	for i, r := range entry {
		if !lang.IsNameRune(r, i == 0) {
			return entry[:i]
		}
	}
	return entry
}

// meantAsStatement chooses whose complaint to show about an entry that is neither
// a statement nor an expression.
func (s *Session) meantAsStatement(entry string) bool {
	word := firstWord(entry)
	if s.model.Named[word] != nil {
		return false
	}
	return strings.Contains(entry, ":-") || strings.HasPrefix(entry, "/") ||
		strings.HasPrefix(lang.Suggestion(word, statementWords), "did you mean") && strings.HasPrefix(entry, word+" ")
}

// typed is the source of an entry. Its path is empty, which no file's is.
func typed(text string) *lang.Source { return lang.NewSource("", text) }

var spacedAssignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s,])\s+([\pL\pN_]+=)`) })

// parseList also takes `a=1 b=2`, as the command line and `check` spell a record.
func parseList(text string) ([]lang.Expr, error) {
	list, err := parser.ParseList(typed(text))
	if err != nil {
		if spaced, err := parser.ParseList(typed(spacedAssignment().ReplaceAllString(text, "$1, $2"))); err == nil {
			return spaced, nil
		}
	}
	return list, err
}

// describe words an error. What was just typed needs no file and line.
func describe(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	diagnostics, ok := errors.AsType[lang.Diagnostics](err)
	if !ok {
		return "error: " + lang.Printable(err.Error())
	}
	texts := make([]string, len(diagnostics))
	for i, d := range diagnostics {
		if texts[i] = d.String(); d.Pos.Source == nil || d.Pos.Source.Path == "" {
			texts[i] = strings.TrimPrefix(texts[i], d.Pos.Where()+": ")
		}
	}
	return strings.Join(texts, "\n")
}

func (s *Session) say(format string, args ...any) {
	fmt.Fprintln(s.out, lang.Printable(fmt.Sprintf(format, args...)))
}
