package repl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A record is what the model is tried on. It is kept by name, so that it outlasts
// changes to the model.
type record struct {
	// given holds a typed input as its lang.Expr. The rest came from JSON, and is as
	// the binder takes it in a map: inputs, and lists of facts.
	given map[string]any
	history
}

// bind reads the record for a model. The caller decides whether what it lacks matters.
func bind(model *plan.Model, given map[string]any) (plan.Record, error) {
	values := maps.Clone(given)
	for name, value := range given {
		if text, isText := value.(*lang.String); isText {
			values[name] = text.Value // as in a data file
		} else if e, isTyped := value.(lang.Expr); isTyped {
			delete(values, name)
			if v := model.Named[name]; v != nil && v.Time != nil && strings.Trim(lang.Text(e), "0123456789-/. ") == "" {
				values[name] = strings.ReplaceAll(lang.Text(e), " ", "") // 2027-01-04 is a date, and no subtraction
			}
		}
	}
	binder, record := data.NewBinder(model), model.NewRecord()
	binder.Required = nil
	err := binder.Map(&record, values)
	for _, input := range model.Inputs {
		if e, isTyped := given[input.Name].(lang.Expr); isTyped && values[input.Name] == nil && err == nil {
			err = binder.SetExpr(&record, input, e)
		}
	}
	return record, err
}

// A trial is a machine that holds the record, with the state that precedes it.
type trial struct {
	*runtime.Machine
	state      runtime.State
	unsupplied []*plan.Relation // input relations that nothing gives facts
}

func (s *Session) prepare(program *runtime.Program) (t trial, err error) {
	t.Machine = program.NewMachine()
	if t.Options, t.unsupplied, err = s.Options(s.ctx, program.Model); err != nil {
		return t, err
	}
	t.Options.Context = s.ctx
	record, err := bind(program.Model, s.given)
	t.unsupplied = slices.DeleteFunc(t.unsupplied, func(r *plan.Relation) bool {
		hasFact := slices.ContainsFunc(record.Facts, func(f plan.Fact) bool { return f.Relation == r })
		return s.given[r.Name] != nil || hasFact || !s.HasFolder && s.given[data.FactsColumn.Name] != nil
	})
	t.SetRecord(record)
	t.state = s.restore(t.Machine)
	return t, err
}

// prepareAll is prepare for work that may read any relation.
func (s *Session) prepareAll(program *runtime.Program) (trial, error) {
	t, err := s.prepare(program)
	return t, cmp.Or(err, unsupplied(t.unsupplied))
}

// unsupplied refuses to take a relation as empty, or `not banned(U)` would admit everyone.
func unsupplied(relations []*plan.Relation) error {
	if len(relations) == 0 {
		return nil
	}
	name := relations[0].Name
	return fmt.Errorf("nothing supplies the input relation %s; add a fact, start with --facts, or type a record that lists them, such as {%q: []}", lang.Quote(name), name)
}

func (t trial) run() error {
	err := t.Run(t.state)
	if err == nil {
		t.Observe()
	}
	return err
}

// lacking lists the inputs that must be set, and are not.
func (s *Session) lacking() []*plan.Variable {
	return slices.DeleteFunc(slices.Clone(s.model.Inputs), func(v *plan.Variable) bool { return v.Optional || s.given[v.Name] != nil })
}

func stillToSet(inputs []*plan.Variable) error {
	if len(inputs) == 0 {
		return nil
	}
	if len(inputs) == 1 {
		return errors.New(names(inputs)[0] + " is missing")
	}
	return errors.New(strings.Join(names(inputs), ", ") + " are missing")
}

func (s *Session) isInput(name string) bool {
	v := s.model.Named[name]
	return v != nil && v.Syntax.Role == lang.Input
}

func (s *Session) assignsInput(e lang.Expr) bool {
	name, _ := lang.Assignment(e)
	return name != nil && s.isInput(name.Text)
}

// give starts a record that differs from the last in these inputs.
func (s *Session) give(list []lang.Expr) error {
	given := map[string]any{}
	maps.Copy(given, s.given)
	for _, e := range list {
		name, value := lang.Assignment(e)
		if name == nil {
			return lang.Diagnostics{lang.Errorf(e, "type", "expected input = value")}
		}
		if !s.isInput(name.Text) {
			return lang.Diagnostics{lang.Errorf(name, "undefined", "there is no input %s", lang.Quote(name.Text)).Suggest(name.Text, names(s.model.Inputs))}
		}
		given[name.Text] = value
	}
	s.given = given
	s.begin()
	return nil
}

// isJSON reports whether a text is meant as a record in JSON.
func isJSON(text string) bool { return strings.HasPrefix(text, "{") }

// giveJSON starts a record that holds just what an object holds.
func (s *Session) giveJSON(text string) error {
	var values map[string]any
	if err := json.Unmarshal([]byte(text), new(any)); err != nil {
		return fmt.Errorf("this is not a JSON object: %w", err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()         // or a long number would lose digits as a name
	_ = decoder.Decode(&values) // it is sound
	record, err := bind(s.model, values)
	if err != nil {
		return err
	}
	maps.DeleteFunc(values, func(name string, _ any) bool { return name != data.FactsColumn.Name && s.model.Relation(name) == nil })
	for _, input := range s.model.Inputs {
		if value := data.Value(&record, input); value != nil {
			values[input.Name] = value
		}
	}
	s.given = values
	s.begin()
	return nil
}

func names(variables []*plan.Variable) (list []string) {
	for _, v := range variables {
		list = append(list, lang.Quote(v.Name))
	}
	return list
}

// showProgress shows the outputs, or else what is still to set.
func (s *Session) showProgress() error {
	t, err := s.runPartly()
	if err != nil {
		return err
	}
	if lack := cmp.Or(stillToSet(s.lacking()), unsupplied(t.unsupplied)); lack != nil {
		s.say("%v", lack)
	} else {
		s.sayOutputs(t.Machine)
	}
	return nil
}

func (s *Session) showOutputs() error {
	if err := stillToSet(s.lacking()); err != nil {
		return err
	}
	t, err := s.prepareAll(s.program)
	if err == nil {
		err = t.run()
	}
	if err == nil {
		s.sayOutputs(t.Machine)
	}
	return err
}

func (s *Session) sayOutputs(machine *runtime.Machine) {
	for _, output := range s.model.Outputs {
		s.say("%s", machine.Describe(output))
	}
	if machine.Clamped() {
		s.say("an input lies outside its range, and terms see it clamped")
	}
}

// afterChange drops the values that no longer fit the model, and shows what it now
// makes of the rest.
func (s *Session) afterChange() {
	s.given = maps.Clone(s.given)
	maps.DeleteFunc(s.given, func(name string, value any) bool {
		_, err := bind(s.model, map[string]any{name: value})
		_, isTyped := value.(lang.Expr)
		return err != nil || isTyped && !s.isInput(name)
	})
	if len(s.given) > 0 && len(s.lacking()) == 0 {
		if err := s.showOutputs(); err != nil {
			s.say("for the inputs that are set, %v", err)
		}
	}
}

func (s *Session) step(argument string) (err error) {
	argument, steps, err := cutSteps(argument)
	if err != nil {
		return err
	}
	var list []lang.Expr
	if argument != "" && !isJSON(argument) {
		if list, err = parseList(argument); err != nil {
			return err
		}
	}
	if isJSON(argument) {
		err = s.giveJSON(argument)
	} else {
		err = s.give(list)
	}
	if err = cmp.Or(err, stillToSet(s.lacking())); err != nil {
		return err
	}
	t, err := s.prepareAll(s.program)
	if err != nil {
		return err
	}
	steps = max(1, steps)
	return t.Hold(steps, func(step int) error {
		if err := t.run(); err != nil || step < steps-1 {
			return err
		}
		if s.keep(t.Machine); step < steps { // so that explain sees what the last step saw
			s.begin()
		} else {
			s.sayOutputs(t.Machine)
		}
		return nil
	})
}

func (s *Session) reset(string) error {
	s.history = history{}
	s.say("the next record is the first")
	return nil
}

func (s *Session) unset(argument string) error {
	given := maps.Clone(s.given)
	if argument == "" {
		given = nil
	}
	for name := range strings.SplitSeq(argument, ",") {
		if name = strings.Trim(name, "` "); argument != "" && !s.isInput(name) {
			return fmt.Errorf("there is no input %s", lang.Quote(name))
		}
		delete(given, name)
	}
	s.given = given
	s.begin()
	s.afterChange()
	return nil
}

func (s *Session) show(string) error {
	record, err := bind(s.model, s.given)
	if err != nil {
		return err
	}
	for _, input := range s.model.Inputs {
		if typed, ok := s.given[input.Name].(lang.Expr); ok {
			s.say("%s = %s", lang.Quote(input.Name), lang.Text(typed))
		} else if s.given[input.Name] != nil {
			s.say("%s = %s", lang.Quote(input.Name), data.Text(&record, input))
		} else if !input.Implied {
			s.say("%s is not set", lang.Quote(input.Name))
		}
	}
	for _, fact := range record.Facts {
		s.say("%s", data.FactsText([]plan.Fact{fact}))
	}
	if len(s.lacking()) > 0 {
		return nil
	}
	return s.showOutputs()
}

func (s *Session) explain(name string) error {
	return s.explainPart(name, func(all runtime.Explanation, name string) runtime.Explanation {
		return slices.DeleteFunc(all, func(f runtime.Finding) bool { return name != "" && f.Variable != name })
	})
}

func (s *Session) why(name string) error { return s.explainPart(name, runtime.Explanation.Why) }

// explainPart proves an atom, or else prints the part of the explanation that is about a name.
func (s *Session) explainPart(name string, part func(runtime.Explanation, string) runtime.Explanation) error {
	if strings.HasSuffix(strings.TrimSuffix(name, "."), ")") || strings.Contains(name, "),") || s.model.Named[name] == nil && s.model.Relation(name) != nil {
		return s.prove(name)
	}
	if err := stillToSet(s.lacking()); err != nil {
		return err
	}
	if name = strings.Trim(name, "`"); name != "" && s.model.Named[name] == nil {
		return lang.Diagnostics{lang.Errorf(lang.Pos{}, "undefined", "there is no variable %s", lang.Quote(name)).Suggest(name, names(s.model.Variables))}
	}
	t, err := s.prepareAll(s.program)
	if err != nil {
		return err
	}
	explanation, err := t.Explain(t.state)
	if err != nil {
		return err
	}
	explanation = part(explanation, name)
	for i, finding := range explanation {
		isPlaceholder := func(reason runtime.Reason) bool { return reason.Line == 0 && strings.HasPrefix(reason.Rule, "if 0 ") }
		explanation[i].Reasons = slices.DeleteFunc(finding.Reasons, isPlaceholder)
	}
	_, err = fmt.Fprint(s.out, explanation)
	return err
}
