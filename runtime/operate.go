package runtime

import (
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// SetName gives an input declared `: name` its text. The empty text is no value.
func (m *Machine) SetName(v *plan.Variable, name string) {
	m.texts[v.Given], m.frame[v.Given] = name, text.Presence(name)
}

// Text returns the value of a variable that is a name, as Cells does that of others.
func (m *Machine) Text(v *plan.Variable) string { return m.texts[v.Value] }

// operateOperation does the work that does not matter too while an explanation is recorded, which may show it.
func operateOperation(step *plan.Operate) operation {
	apply, needs, givesText := applier(step), step.Needs, step.Op.GivesText()
	if step.Op == op.Pick || len(needs) == 0 && step.Matters == nil && !givesText && !step.Op.MayFail() {
		return apply
	}
	return func(m *Machine) error {
		f, matters := m.frame, step.Matters == nil || step.Matters.Eval(m.frame, 0) != 0
		for _, arg := range needs {
			if math.IsNaN(arg.Eval(f, 0)) {
				f[step.To] = math.NaN()
				return nil
			}
		}
		if f[step.To] = 0; !matters && !m.tracing {
			if givesText {
				m.texts[step.To] = ""
			}
		} else if err := apply(m); err != nil && matters && step.Subject != "" {
			return text.Fault(step.Subject, err)
		} else if err != nil && matters {
			f[step.To] = math.NaN()
		}
		if step.Cell && m.joiner != nil && f[step.To] == 0 {
			f[step.To] = float64(m.joiner.DB.Built(m.texts[step.To]))
		}
		return nil
	}
}

// A textArg is a constant, where its slot is negative.
type textArg struct {
	constant string
	slot     plan.Slot
	isCell   bool
}

func textArgs(list []plan.Expr) []textArg {
	args := make([]textArg, len(list))
	for i, e := range list {
		switch e := e.(type) {
		case plan.TextConst:
			args[i] = textArg{constant: string(e), slot: -1}
		case plan.TextSlot:
			args[i].slot = plan.Slot(e)
		case plan.TextCell:
			args[i] = textArg{slot: plan.Slot(e), isCell: true}
		}
	}
	return args
}

func (a *textArg) of(m *Machine) string {
	switch {
	case a.slot < 0:
		return a.constant
	case a.isCell:
		return m.joiner.DB.Text(facts.Cell(m.frame[a.slot]))
	}
	return m.texts[a.slot]
}

// picker needs only the text that it picks. It does all of its step's work.
func picker(step *plan.Operate) operation {
	index, texts, to := step.Args[0], textArgs(step.Args[1:]), step.To
	slot, isSlot := index.(plan.Slot)
	return func(m *Machine) error {
		f := m.frame
		i := f[slot]
		if !isSlot {
			i = index.Eval(f, 0)
		}
		if math.IsNaN(i) || texts[int(i)].slot >= 0 && math.IsNaN(f[texts[int(i)].slot]) {
			f[to], m.texts[to] = math.NaN(), ""
			return nil
		}
		if f[to], m.texts[to] = 0, texts[int(i)].of(m); step.Cell && m.joiner != nil {
			f[to] = float64(m.joiner.DB.Built(m.texts[to]))
		}
		return nil
	}
}

// applier has a case for each signature among the typed operations.
func applier(step *plan.Operate) operation {
	args, texts, to := step.Args, textArgs(step.Args), step.To
	x, y := &texts[0], &texts[len(texts)-1]
	switch f := step.Op.Row().Typed.(type) {
	case func(float64, ...string) string:
		return picker(step)
	case func(string) string:
		return func(m *Machine) error { m.texts[to] = f(x.of(m)); return nil }
	case func(float64) string:
		return func(m *Machine) error { m.texts[to] = f(args[0].Eval(m.frame, 0)); return nil }
	case func(string) float64:
		return func(m *Machine) error { m.frame[to] = f(x.of(m)); return nil }
	case func(string, string) float64:
		return func(m *Machine) error { m.frame[to] = f(x.of(m), y.of(m)); return nil }
	case func(string) (float64, error):
		return func(m *Machine) (err error) { m.frame[to], err = f(x.of(m)); return err }
	case func(string, string) (float64, error):
		return func(m *Machine) (err error) { m.frame[to], err = f(x.of(m), y.of(m)); return err }
	case func(string, float64, float64) (string, error):
		return func(m *Machine) (err error) {
			m.texts[to], err = f(x.of(m), args[1].Eval(m.frame, 0), args[2].Eval(m.frame, 0))
			return err
		}
	case func(...string) (string, error):
		return func(m *Machine) (err error) {
			m.parts = m.parts[:0]
			for i := range texts {
				m.parts = append(m.parts, texts[i].of(m))
			}
			m.texts[to], err = f(m.parts...)
			return err
		}
	case func(string, *text.Network) (float64, error):
		network := step.Prepared.(*text.Network)
		return func(m *Machine) (err error) { m.frame[to], err = f(x.of(m), network); return err }
	case func(string, *text.Part) float64:
		return textTest(f, step, x)
	case func(string, *text.Set) float64:
		return textTest(f, step, x)
	case func(string, *text.Pattern) float64:
		return textTest(f, step, x)
	case func(float64, *value.Numbers) float64:
		return numberTest(f, step)
	case func(float64, *clock.Zone) float64:
		return numberTest(f, step)
	}
	panic(fmt.Sprintf("runtime: no operation for %T", step.Op.Row().Typed))
}

func textTest[T any](f func(string, T) float64, step *plan.Operate, x *textArg) operation {
	prepared, to := step.Prepared.(T), step.To
	return func(m *Machine) error { m.frame[to] = f(x.of(m), prepared); return nil }
}

func numberTest[T any](f func(float64, T) float64, step *plan.Operate) operation {
	prepared, x, to := step.Prepared.(T), step.Args[0], step.To
	return func(m *Machine) error { m.frame[to] = f(x.Eval(m.frame, 0), prepared); return nil }
}
