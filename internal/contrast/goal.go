package contrast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// A Goal is some conditions, and the inputs that may change to meet them.
type Goal struct {
	Model  *plan.Model // compiled anew, with the conditions as its last promise; records must be bound to this one
	Varied []*plan.Variable

	conditions string
}

// NewGoal reads conditions as `given` takes them. Without any names, all numbers and categories may vary.
func NewGoal(model *plan.Model, conditions string, vary []string) (*Goal, error) {
	list, err := parser.ParseList(lang.NewSource("goal", conditions))
	if err != nil {
		return nil, err
	} else if len(list) == 0 {
		return nil, errors.New("the goal is empty; write a condition, such as verdict = approve")
	}
	blank, err := parser.Parse(lang.NewSource("goal", `promise "goal" { given 1 = 1 expect 1 = 1 }`))
	if err != nil {
		return nil, err
	}
	for _, item := range blank.Statements[0].(*lang.Test).Body.Items() {
		if given, ok := item.(*lang.Given); ok {
			given.Values = list
		}
	}
	file := lang.Clone(model.File)
	file.Statements = append(file.Statements, blank.Statements[0])
	g := &Goal{conditions: conditions}
	if g.Model, err = compiler.Compile(file); err != nil {
		return nil, err
	}
	var names []string
	for _, v := range g.Model.Inputs {
		if v.Kind != plan.Number && v.Kind != plan.Category {
			continue
		}
		if names = append(names, v.Name); vary == nil || slices.Contains(vary, v.Name) {
			g.Varied = append(g.Varied, v)
		}
	}
	for _, name := range vary {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%q cannot vary; the numbers and categories among the inputs are: %s", name, strings.Join(names, ", "))
		}
	}
	return g, nil
}

// Reach finds the smallest change to a record that meets the goal. An input without a value keeps none.
func (g *Goal) Reach(ctx context.Context, from plan.Record, options runtime.Options, boxes int) prove.Nearest {
	varied := slices.DeleteFunc(slices.Clone(g.Varied), func(v *plan.Variable) bool { return math.IsNaN(from.Cells[v.Given]) })
	return prove.New(g.Model).Nearest(ctx, g.Model.Promises[len(g.Model.Promises)-1], from, varied, options, boxes)
}

// Changed lists the inputs in which the record that was reached differs from the first.
func (g *Goal) Changed(from plan.Record, nearest prove.Nearest) []*plan.Variable {
	return slices.DeleteFunc(slices.Clone(g.Varied), func(v *plan.Variable) bool {
		return nearest.Record == nil || data.Text(nearest.Record, v) == data.Text(&from, v)
	})
}

// Summary says in a line what Reach has found.
func (g *Goal) Summary(from plan.Record, nearest prove.Nearest) string {
	var names, moves []string
	for _, v := range g.Varied {
		if data.Text(&from, v) != "" {
			names = append(names, lang.Quote(v.Name))
		}
	}
	for _, v := range g.Changed(from, nearest) {
		moves = append(moves, fmt.Sprintf("%s from %s to %s", lang.Quote(v.Name), data.Text(&from, v), data.Text(nearest.Record, v)))
	}
	switch {
	case nearest.Record == nil && nearest.Settled:
		return fmt.Sprintf("no change to %s within the ranges gives %s", cmp.Or(strings.Join(names, ", "), "the inputs"), g.conditions)
	case nearest.Record == nil:
		return fmt.Sprintf("no change that gives %s was found in %d boxes, but there may be one", g.conditions, nearest.Boxes)
	case moves == nil:
		return g.conditions + " holds already"
	case nearest.Settled:
		return fmt.Sprintf("the smallest change that gives %s: %s", g.conditions, strings.Join(moves, ", "))
	}
	return fmt.Sprintf("a change that gives %s, perhaps not the smallest: %s", g.conditions, strings.Join(moves, ", "))
}
