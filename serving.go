package fzr

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Paths lists the model's file, and then those of the models that it uses.
func (m *Model) Paths() []string { return m.program.Model.File.Paths() }

// Digest names the text of the model and of all that it uses, wherever their files lie.
func (m *Model) Digest() string {
	hash := sha256.New()
	writeSources(hash, m.program.Model.File)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// writeSources leaves out side files, since the source names each by a digest.
func writeSources(out io.Writer, file *lang.File) {
	fmt.Fprintf(out, "%d\n%s", len(file.Source.Text), file.Source.Text)
	for use := range file.Uses() {
		if use.Model != nil {
			writeSources(out, use.Model.File)
		}
	}
}

// Stateful reports whether a record's outputs may depend on earlier records, and so need a Session.
func (m *Model) Stateful() bool { return m.program.Model.Stateful() }

// CheckTrained returns an error if a block awaits training, so that every record would fail.
func (m *Model) CheckTrained() error { return train.CheckTrained(m.program.Model) }

// StepJSON is Step in the form of EvalJSON. A long deduction or search stops once the context is done.
func (s *Session) StepJSON(ctx context.Context, object []byte) ([]byte, error) {
	s.machine.Options.Context, s.state = ctx, nil // the table lends one series at a time
	defer func() { s.machine.Options.Context = nil }()
	row := s.machine.ParseObject(string(object))
	if err := s.machine.Evaluate(row, s.machine.Run); err != nil {
		return nil, err
	}
	text, err := s.machine.AppendJSON(nil, row)
	return text, cmp.Or(err, s.model.firstWithoutValue(s.machine))
}

// EvalJSONContext is EvalJSON, but a long deduction or search stops once the context is done.
func (m *Model) EvalJSONContext(ctx context.Context, object []byte) ([]byte, error) {
	machine := m.borrow(ctx)
	defer m.giveBack(machine)
	row := machine.ParseObject(string(object))
	if err := machine.SetRow(row); err != nil {
		return nil, err
	}
	if err := machine.Run(nil); err != nil {
		return nil, err
	}
	text, err := machine.AppendJSON(nil, row)
	return text, cmp.Or(err, m.firstWithoutValue(machine))
}

// ExplainJSON is Explain for one JSON object, and stops as StepJSON does.
func (s *Session) ExplainJSON(ctx context.Context, object []byte) (Explanation, error) {
	return s.explainJSON(ctx, object, s.machine.Evaluate)
}

// PreviewJSON is ExplainJSON, but the session neither remembers the record nor learns from it.
func (s *Session) PreviewJSON(ctx context.Context, object []byte) (Explanation, error) {
	return s.explainJSON(ctx, object, s.machine.Preview)
}

func (s *Session) explainJSON(ctx context.Context, object []byte, take func(*data.Record, func(runtime.State) error) error) (why Explanation, err error) {
	s.machine.Options.Context, s.state = ctx, nil
	defer func() { s.machine.Options.Context = nil }()
	err = take(s.machine.ParseObject(string(object)), func(state runtime.State) (err error) {
		why, err = s.machine.Explain(state)
		return err
	})
	return why, err
}

// ParseJSON is the model's, but asks only for the inputs that the question needs.
func (q *Query) ParseJSON(object []byte) (Record, error) { return q.model.ParseJSON(object) }

// ParseFacts reads facts for a Change from JSON. That is a list such as [["member", "ann", "payroll"]],
// or an object with a list for each of some relations, where an empty one gives NoFacts.
// A fact that the store would not keep, since the model never reads its relation, is an error.
func (s *Store) ParseFacts(text []byte) ([]Fact, error) {
	return s.binder.Clone().JSONFacts(string(text))
}

// CountsRows tells what adding a fact that is there does, for a program that keeps a copy of the
// store. If the relation is counted, that is one more row. Unless it also repeats, the
// earlier rows with another degree are removed.
func (s *Store) CountsRows(relation string) (counted, repeats bool) {
	r := s.model.Relation(relation)
	if r == nil || r.Stored == nil {
		return false, false
	}
	table := &s.model.Facts.Tables[r.Stored.Number]
	return table.Counted, table.Repeats
}
