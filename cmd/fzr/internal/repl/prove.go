package repl

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/contrast"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

func (s *Session) promises(string) error {
	none := true
	for result := range prove.All(s.ctx, s.model, prove.DefaultBoxes, prove.DefaultPatience) {
		none = false
		s.say("%s: %s", result.Verdict, result.Part.Title(result.Promise))
		s.say("  %s", result.Reason)
		records, _ := result.Records()
		s.sayRecords(result.Part.Model, records...)
	}
	if none {
		return errors.New(`there are no promises; write one as: promise "title" { given x > 1 expect y <= 2 }`)
	}
	return nil
}

func (s *Session) sayRecords(model *plan.Model, records ...plan.Record) {
	for _, record := range records {
		s.say("    %s", strings.Join(prove.Arguments(model, record), ", "))
	}
}

// diff compares a file with the session's model. Without one, it takes the model as it was last loaded or saved.
func (s *Session) diff(path string) error {
	if path == "" && s.path == "" {
		return errors.New("no file was loaded; name one, as in: diff model.fzr")
	}
	file, err := s.parse(s.saved)
	if path != "" {
		file, err = parser.Load(unquoted(path), s.encoding)
	}
	if err != nil {
		return err
	}
	old, oldErr := compiler.Compile(file)
	now, err := compiler.Compile(s.file) // the session's own model may have placeholders
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	} else if err := cmp.Or(train.CheckTrained(old), train.CheckTrained(now), prove.Comparable(old, now)); err != nil {
		return err
	}
	for _, text := range prove.Declarations(old, now) {
		s.say("%s: %s", prove.Different, text)
	}
	for _, found := range prove.Diff(s.ctx, old, now, prove.DefaultPrecision, prove.DefaultBoxes, prove.DefaultPatience) {
		s.say("%s: %s", found.Verdict, found.Title())
		if s.say("  %s", found.Reason); found.Trials != nil {
			s.sayRecords(now, append(found.Trials[1].Earlier, found.Trials[1].Record)...)
		}
	}
	return nil
}

// reach takes `CONDITIONS`, or `CONDITIONS by INPUT, …`. It leaves the inputs as they are set.
func (s *Session) reach(argument string) error {
	var vary []string
	if at := strings.LastIndex(argument, " by "); at >= 0 && !strings.Contains(argument[at:], `"`) {
		for name := range strings.SplitSeq(argument[at+len(" by "):], ",") {
			vary = append(vary, strings.Trim(name, "` "))
		}
		argument = argument[:at]
	}
	goal, err := contrast.NewGoal(s.model, argument, vary)
	if err := cmp.Or(err, stillToSet(s.lacking())); err != nil {
		return err
	}
	t, err := s.prepareAll(runtime.NewProgram(goal.Model))
	if err != nil {
		return err
	}
	record := t.InputRecord()
	from := record.Clone()
	if err := t.Run(nil); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(s.ctx, prove.DefaultPatience)
	defer cancel()
	s.say("%s", goal.Summary(from, goal.Reach(limited, from, t.Options, prove.DefaultBoxes)))
	return nil
}
