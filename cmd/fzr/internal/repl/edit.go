package repl

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// maxUndo is how many changes can be taken back.
const maxUndo = 100

// A revision is the model before a change.
type revision struct {
	text   string
	origin *origin // if the change was to load a file
}

func (s *Session) remember(r revision) {
	s.undoable = slices.Concat(s.undoable[max(0, len(s.undoable)+1-maxUndo):], []revision{r})
}

// change makes the statements the model.
func (s *Session) change(statements []lang.Statement) error {
	s.remember(revision{text: s.text()})
	err := s.adopt(string(lang.Format(&lang.File{Statements: statements})))
	if err == nil {
		return nil
	}
	// The statements' own positions point into what was typed.
	if closer := s.resolve(&lang.File{Source: s.file.Source, Statements: statements}); closer != nil {
		return closer
	}
	if _, closer := compileDraft(s.file.Source, statements); closer != nil {
		return closer
	}
	return err
}

func (s *Session) add(statements []lang.Statement) error {
	old := s.file.Statements
	if len(old) > 0 {
		last := old[len(old)-1]
		_, isTest := last.(*lang.Test)
		statements[0].Layout().Spaced = isTest || reflect.TypeOf(last) != reflect.TypeOf(statements[0])
	}
	if err := s.change(slices.Concat(old, statements)); err != nil {
		faults, _ := errors.AsType[lang.Diagnostics](err)
		for _, fault := range faults {
			if fault.Code == "redeclared" && s.model.Named[fault.Pos.Source.Text[fault.Pos.Start:fault.Pos.End]] != nil {
				fault.Hintf("to change it, put replace before this declaration")
			}
		}
		return err
	}
	s.say("added line %d", s.file.Statements[len(old)].Position().Line())
	s.afterChange()
	return nil
}

// A location is where a statement stands, in a fresh tree of the model.
type location struct {
	file  *lang.File
	list  *[]lang.Statement
	index int
}

func (p location) statement() lang.Statement { return (*p.list)[p.index] }

// find locates the outermost statement that starts on a line, or that declares a name.
func (s *Session) find(target string) (location, error) {
	line, err := strconv.Atoi(target)
	if v := s.model.Named[strings.Trim(target, "`")]; err != nil && v != nil && !v.Syntax.Linked {
		line = v.Syntax.Line()
	} else if err != nil {
		return location{}, fmt.Errorf("%q is no variable and no line number; list shows both", target)
	}
	file, err := s.parse(s.text())
	if err != nil {
		return location{}, err
	}
	for list := &file.Statements; list != nil; {
		after := slices.IndexFunc(*list, func(next lang.Statement) bool { return next.Position().Line() >= line })
		if after >= 0 && (*list)[after].Position().Line() == line {
			return location{file, list, after}, nil
		}
		if after < 0 {
			after = len(*list)
		}
		if after == 0 || body((*list)[after-1]) == nil {
			break
		}
		list = &body((*list)[after-1]).Statements
	}
	return location{}, fmt.Errorf("no statement starts on line %d", line)
}

func body(statement lang.Statement) *lang.Block {
	switch s := statement.(type) {
	case *lang.Variable:
		return s.Braces()
	case *lang.RuleGroup:
		return s.Body
	case *lang.Table:
		return s.Body
	case *lang.Test:
		return s.Body
	}
	return nil
}

func (s *Session) remove(target string) error {
	at, err := s.find(target)
	if err != nil {
		return err
	}
	removed := at.statement()
	text := lang.Text(removed)
	if declaration, ok := removed.(*lang.Variable); ok && len(declaration.Names) > 1 && s.model.Named[strings.Trim(target, "`")] != nil {
		text = target
		declaration.Names = slices.DeleteFunc(declaration.Names, func(name *lang.Name) bool { return name.Text == strings.Trim(target, "`") })
	} else if *at.list = slices.Delete(*at.list, at.index, at.index+1); at.index < len(*at.list) && removed.Layout().Spaced {
		at.statement().Layout().Spaced = true
	}
	if err := s.change(at.file.Statements); err != nil {
		return fmt.Errorf("the model cannot do without %s: %s", text, firstFault(err))
	}
	s.say("removed %s", text)
	s.afterChange()
	return nil
}

func firstFault(err error) string {
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		return fmt.Sprintf("on line %d, %s", faults[0].Pos.Line(), faults[0].Message)
	}
	return err.Error()
}

// replace takes a line number and a statement, or a declaration alone.
func (s *Session) replace(argument string) error {
	target, text, _ := strings.Cut(argument, " ")
	if _, err := strconv.Atoi(target); err != nil {
		target, text = "", argument
	}
	file, err := parser.Parse(typed(text))
	if err != nil {
		return err
	}
	if len(file.Statements) != 1 {
		return errors.New("replace takes one statement")
	}
	replacement := file.Statements[0]
	if declaration, ok := replacement.(*lang.Variable); ok && target == "" {
		target = declaration.Names[0].Text
	} else if target == "" {
		return errors.New("say which line to replace, as in: replace 12 if …")
	}
	at, err := s.find(target)
	if err != nil {
		return err
	}
	old, notes := at.statement().Layout(), replacement.Layout()
	if notes.Spaced = old.Spaced; notes.Doc == nil {
		notes.Doc = old.Doc
	}
	(*at.list)[at.index] = replacement
	if err := s.change(at.file.Statements); err != nil {
		return err
	}
	s.say("replaced line %d", old.Line())
	s.afterChange()
	return nil
}

func (s *Session) undo(string) error {
	if len(s.undoable) == 0 {
		return errors.New("there is no change to undo")
	}
	last := s.undoable[len(s.undoable)-1]
	if s.undoable = s.undoable[:len(s.undoable)-1]; last.origin != nil {
		s.origin = *last.origin
	}
	if err := s.adopt(last.text); err != nil {
		return err
	}
	s.say("undone")
	s.afterChange()
	return nil
}

// list prints the model's lines with their numbers: all, or those that hold a text.
func (s *Session) list(wanted string) error {
	number := 0
	for line := range strings.Lines(s.text()) {
		if number++; strings.Contains(line, wanted) {
			s.say("%s", strings.TrimRight(fmt.Sprintf("%4d  %s", number, line), " \n"))
		}
	}
	return nil
}

// A history is what the stepped records have left for `previous` and for online learning.
type history struct {
	before snapshot  // of the records before this one
	after  *snapshot // with this one; nil unless it was stepped
}

// A snapshot keeps values by name, so that it outlasts changes to the model.
type snapshot struct {
	latest  map[string]savedValue
	learned []byte
	events  map[string][]byte // of the windows of time
}

type savedValue struct {
	elements []string // that give the cells their meaning
	cells    []float64
}

// begin moves on from a record that was stepped.
func (h *history) begin() {
	if h.after != nil {
		h.before, h.after = *h.after, nil
	}
}

// keep notes the record that a machine has just evaluated.
func (h *history) keep(machine *runtime.Machine) {
	model, latest := machine.Model, map[string]savedValue{}
	maps.Copy(latest, h.before.latest)
	for _, v := range model.Variables {
		if cells := machine.Cells(v); len(cells) > 0 && !math.IsNaN(cells[0]) {
			latest[v.Name] = savedValue{v.Elements, slices.Clone(cells)}
		}
	}
	for _, memory := range model.Memories {
		if cells := machine.Frame()[memory.Current:][:1]; model.Slots[memory.Previous] != "" && !math.IsNaN(cells[0]) {
			latest[slotKey(model, memory.Previous)] = savedValue{cells: slices.Clone(cells)}
		}
	}
	h.after = &snapshot{latest, machine.Save(machine.NewStates()), map[string][]byte{}}
	maps.Copy(h.after.events, h.before.events)
	machine.SaveEvents(h.after.events)
}

// restore gives a new machine what was learned, and returns the state that precedes the record.
func (h *history) restore(machine *runtime.Machine) runtime.State {
	model := machine.Model
	if h.before.learned != nil {
		_, _, _ = machine.Restore(h.before.learned) // a block that has changed starts afresh
	}
	earlier := map[plan.Slot]float64{}
	for name, kept := range h.before.latest {
		if v := model.Named[name]; v != nil && v.Cells() == len(kept.cells) && slices.Equal(v.Elements, kept.elements) {
			for i, cell := range kept.cells {
				earlier[v.Value+plan.Slot(i)] = cell
			}
		}
	}
	state := machine.StateOf(func(memory plan.Memory) float64 {
		if cell, ok := earlier[memory.Current]; ok {
			return cell
		} else if kept, ok := h.before.latest[slotKey(model, memory.Previous)]; ok {
			return kept.cells[0]
		}
		return math.NaN()
	})
	return machine.RestoreEvents(state, h.before.events)
}

// slotKey names a memory that is no variable's, such as a sample in a window.
func slotKey(model *plan.Model, slot plan.Slot) string { return "\n" + model.Slots[slot] }
