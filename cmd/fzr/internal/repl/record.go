package repl

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A record is what the model is tried on. It is kept by name, so that it outlasts
// changes to the model.
type record struct {
	given  map[string]lang.Expr
	before memory // of the records that were stepped before this one
	after  memory // with this one; nil unless it was stepped

	learned, learnedAfter []byte // online, likewise
}

// memory is each variable's latest value.
type memory map[string]remembered

type remembered struct {
	elements []string // that give the cells their meaning
	cells    []float64
}

func (r *record) forget() { *r = record{given: r.given} }

// begin moves on from a record that was stepped.
func (r *record) begin() {
	if r.after != nil {
		r.before, r.after, r.learned = r.after, nil, r.learnedAfter
	}
}

// fill gives a new machine the record, with the state that precedes it.
func (s *Session) fill(program *runtime.Program) (machine *runtime.Machine, state runtime.State, err error) {
	machine, state = program.NewMachine(), program.NewState()
	if s.Options != nil {
		if machine.Options, err = s.Options(s.ctx, program.Model); err != nil {
			return nil, nil, err
		}
	}
	machine.Options.Context = s.ctx
	for i := range machine.Inputs() {
		machine.Inputs()[i] = math.NaN()
	}
	for _, input := range program.Model.Inputs {
		if given := s.given[input.Name]; given != nil {
			cells, err := compiler.Literal(input, given)
			if err != nil {
				return nil, nil, err
			}
			if copy(machine.Inputs()[input.Given:], cells); input.Kind == plan.Name {
				machine.SetName(input, spelling(given))
			} else if input.Kind == plan.Signal {
				samples, _ := compiler.Samples(input, given) // Literal has checked it
				machine.SetSignal(input, samples)
			}
		}
	}
	if s.learned != nil {
		_, _ = machine.Restore(s.learned) // a block that has changed starts afresh
	}
	earlier := map[plan.Slot]float64{}
	for name, kept := range s.before {
		if v := program.Model.Named[name]; v != nil && v.Cells() == len(kept.cells) && slices.Equal(v.Elements, kept.elements) {
			for i, cell := range kept.cells {
				earlier[v.Value+plan.Slot(i)] = cell
			}
		}
	}
	for i, memory := range program.Model.Memories {
		if cell, ok := earlier[memory.Current]; ok {
			state[i].Keep(cell)
		} else if kept, ok := s.before[slotKey(program.Model, memory.Previous)]; ok {
			state[i].Keep(kept.cells[0])
		}
	}
	return machine, state, nil
}

// slotKey names a memory that is no variable's, such as a place in a window.
func slotKey(model *plan.Model, slot plan.Slot) string { return "\n" + model.Slots[slot] }

func spelling(name lang.Expr) string {
	switch name := name.(type) {
	case *lang.Name:
		return name.Text
	case *lang.String:
		return name.Value
	}
	return lang.Text(name)
}

func (s *Session) run(program *runtime.Program) (*runtime.Machine, error) {
	machine, state, err := s.fill(program)
	if err == nil {
		err = machine.Run(state)
	}
	if err != nil {
		return nil, err
	}
	machine.Observe()
	return machine, nil
}

// lacking lists the inputs that must be set, and are not.
func (s *Session) lacking() []*plan.Variable {
	return slices.DeleteFunc(slices.Clone(s.model.Inputs), func(v *plan.Variable) bool { return v.Optional || s.given[v.Name] != nil })
}

func stillToSet(inputs []*plan.Variable) error {
	if len(inputs) == 0 {
		return nil
	}
	var names []string
	for _, input := range inputs {
		names = append(names, lang.Quote(input.Name))
	}
	return errors.New("still to set: " + strings.Join(names, ", "))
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
	given := map[string]lang.Expr{}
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

func names(variables []*plan.Variable) (list []string) {
	for _, v := range variables {
		list = append(list, lang.Quote(v.Name))
	}
	return list
}

func (s *Session) set(list []lang.Expr) error {
	if err := s.give(list); err != nil {
		return err
	}
	if lack := stillToSet(s.lacking()); lack != nil {
		if _, err := s.runPartly(); err != nil {
			return err
		}
		s.say("%v", lack)
		return nil
	}
	_, err := s.showOutputs()
	return err
}

func (s *Session) showOutputs() (*runtime.Machine, error) {
	if err := stillToSet(s.lacking()); err != nil {
		return nil, err
	}
	machine, err := s.run(s.program)
	if err != nil {
		return nil, err
	}
	for _, output := range s.model.Outputs {
		s.say("%s", machine.Describe(output))
	}
	if machine.Clamped() {
		s.say("an input lies outside its range, and terms see it clamped")
	}
	return machine, nil
}

// afterChange drops the values that no longer fit the model, and shows what it now
// makes of the rest.
func (s *Session) afterChange() {
	s.given = maps.Clone(s.given)
	maps.DeleteFunc(s.given, func(name string, value lang.Expr) bool {
		if !s.isInput(name) {
			return true
		}
		_, err := compiler.Literal(s.model.Named[name], value)
		return err != nil
	})
	if len(s.given) > 0 && len(s.lacking()) == 0 {
		if _, err := s.showOutputs(); err != nil {
			s.say("for the inputs that are set, %v", err)
		}
	}
}

func (s *Session) step(argument string) error {
	var list []lang.Expr
	var err error
	if argument != "" {
		if list, err = parseList(argument); err != nil {
			return err
		}
	}
	if err := s.give(list); err != nil {
		return err
	}
	machine, err := s.showOutputs()
	if err != nil {
		return err
	}
	if s.learnedAfter, err = machine.Save(nil); err != nil {
		return err
	}
	s.after = memory{}
	maps.Copy(s.after, s.before)
	for _, v := range s.model.Variables {
		if cells := machine.Cells(v); len(cells) > 0 && !math.IsNaN(cells[0]) {
			s.after[v.Name] = remembered{v.Elements, cells}
		}
	}
	for _, memory := range s.model.Memories {
		if cells := machine.Frame()[memory.Current:][:1]; s.model.Slots[memory.Previous] != "" && !math.IsNaN(cells[0]) {
			s.after[slotKey(s.model, memory.Previous)] = remembered{cells: cells}
		}
	}
	return nil
}

func (s *Session) reset(string) error {
	s.forget()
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
	for _, input := range s.model.Inputs {
		if given := s.given[input.Name]; given != nil {
			s.say("%s = %s", lang.Quote(input.Name), lang.Text(given))
		} else if !input.Implied {
			s.say("%s is not set", lang.Quote(input.Name))
		}
	}
	if len(s.lacking()) > 0 {
		return nil
	}
	_, err := s.showOutputs()
	return err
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
	machine, state, err := s.fill(s.program)
	if err != nil {
		return err
	}
	explanation, err := machine.Explain(state)
	if err != nil {
		return err
	}
	explanation = part(explanation, name)
	for i, finding := range explanation {
		isStandIn := func(reason runtime.Reason) bool { return reason.Line == 0 && strings.HasPrefix(reason.Rule, "if 0 ") }
		explanation[i].Reasons = slices.DeleteFunc(finding.Reasons, isStandIn)
	}
	_, err = fmt.Fprint(s.out, explanation)
	return err
}
