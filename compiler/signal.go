package compiler

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// declareSignal leaves a signal that is no input to its engine.
func (c *compiler) declareSignal(v *variable) {
	declaration := v.Syntax
	engine, _ := declaration.Value.(*lang.Engine)
	switch {
	case declaration.Type != nil || declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy ||
		slices.ContainsFunc(declaration.Body.Items(), isTerm):
		c.faults.Errorf(v, "declaration", "a signal has no range, elements or terms")
	case slices.ContainsFunc(declaration.Body.Items(), isDefault):
		c.faults.Errorf(v, "declaration", "a signal has no default").Hintf("declare it optional")
	case declaration.Role == lang.Input:
		v.Kind = plan.Signal
	case engine == nil || engine.Name.Text != "process":
		c.faults.Errorf(v, "declaration", "a signal is an input, or comes from process(…)")
	}
}

func isDefault(s lang.Statement) bool {
	setting, ok := s.(*lang.Setting)
	return ok && setting.Name.Text == "default"
}

// Samples reads a signal as a test's `given` does. Its error is a lang.Diagnostics.
func Samples(of *plan.Variable, e lang.Expr) ([]float64, error) {
	c := newCompiler()
	samples := c.samples(of, e)
	return samples, c.faults.Err()
}

func (c *compiler) samples(v *plan.Variable, e lang.Expr) []float64 {
	list, ok := e.(*lang.List)
	if !ok || len(list.Items) == 0 {
		c.faults.Errorf(e, "type", "%s is a signal, and takes its samples in square brackets", lang.Quote(v.Name))
		return nil
	}
	return c.plainNumbers(lang.Quote(v.Name), e, len(list.Items))
}
