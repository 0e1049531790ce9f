package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A discreteTerm is one whose degrees are all free.
type discreteTerm struct {
	variable, name string
	degrees        []*parameter
}

func discreteTerms(model *plan.Model, s *space) (terms []discreteTerm) {
	for _, v := range model.Variables {
		for _, term := range termsOf(v) {
			found := discreteTerm{variable: v.Name, name: term.Name.Text}
			if list, ok := term.Value.(*lang.List); ok {
				for _, item := range list.Items {
					number, _ := item.(*lang.Number)
					found.degrees = append(found.degrees, s.of[number])
				}
			}
			if found.degrees != nil && !slices.Contains(found.degrees, nil) {
				terms = append(terms, found)
			}
		}
	}
	return terms
}

// setDegree leaves out the noise of binary arithmetic, so that 0.3 - 0.1 is 0.2.
func (d discreteTerm) setDegree(i int, x float64) { d.degrees[i].set(Round(fuzzy.Unit(x), 1, 13)) }

// Paper learns as "Deep Petri nets of unsupervised and supervised learning" does, one
// record at a time. It holds nothing out, and the result may be worse than the model.
func Paper(ctx context.Context, model *plan.Model, data *dataset.Data, options Options) (*Outcome, error) {
	t := newTuner(ctx, model, data, options)
	if err := t.admit(model, nil); err != nil {
		return nil, err
	}
	model = separated(model)
	s := t.newSpace(model)
	terms := discreteTerms(model, s)
	if err := t.checkPaper(model, terms); err != nil {
		return nil, err
	}
	t.meet(s)
	before := t.measure(model, t.usable)
	states := dataset.States{}
	for range cmp.Or(t.Epochs, 1) {
		for _, row := range t.usable {
			if ctx.Err() != nil {
				break
			}
			m := runtime.NewProgram(model).NewMachine()
			if err := data.Feeder(model).Run(m, states, row); err != nil {
				return nil, fmt.Errorf("%s: %w", data.Where(row), err)
			}
			if m.Observe(); len(t.goals) == 0 {
				raise(m, terms, cmp.Or(t.Rate, 1))
			} else {
				correct(m, terms, m.Cells(model.Named[t.goals[0].Name]), t.goals[0].Row(row))
				model = recompiled(s.file)
			}
		}
		if t.record(s, s.values(), t.measure(model, t.usable).headline(t.goals)); ctx.Err() != nil {
			break
		}
	}
	for i, g := range t.goals {
		t.notef("%s, as degrees: RMSE on the training rows %.4g → %.4g", lang.Quote(g.Name), before.error(i, g), t.measure(model, t.usable).error(i, g))
	}
	t.noteMoves(s)
	return &Outcome{s.file, t.notes}, nil
}

func (t *tuner) checkPaper(model *plan.Model, terms []discreteTerm) error {
	switch {
	case len(terms) == 0:
		return errors.New("the paper's method changes only terms that list their degrees, such as [0.2, 0.6, 0.3], and this model has none that is free")
	case len(t.goals) == 0:
		return nil
	case len(t.goals) > 1 || t.goals[0].Kind != plan.Set:
		return errors.New("the paper's supervised method needs one target, which is a set of degrees")
	}
	for _, term := range terms {
		if len(term.degrees) != t.goals[0].Width {
			return fmt.Errorf("the paper's supervised method needs all universes to be of one size, but %s has %d elements and %s has %d",
				lang.Quote(model.Named[term.variable].Name), len(term.degrees), lang.Quote(t.goals[0].Name), t.goals[0].Width)
		}
	}
	return nil
}

// raise is the unsupervised step: W ← min(1, W + α max(0, x − W)).
func raise(m *runtime.Machine, terms []discreteTerm, rate float64) {
	for _, term := range terms {
		if v := m.Model.Named[term.variable]; v.Syntax.Role == lang.Input {
			for i, x := range m.Cells(v) {
				if w := term.degrees[i].node.Value; x > w {
					term.setDegree(i, w+rate*(x-w))
				}
			}
		}
	}
}

// correct is the supervised step: each term becomes its token minus the output's error.
// A variable without a value holds the empty set.
func correct(m *runtime.Machine, terms []discreteTerm, actual, desired []float64) {
	for _, term := range terms {
		token := tokenOf(m, term)
		for i := 0; token != nil && i < len(desired); i++ {
			if math.IsNaN(actual[i]) {
				term.setDegree(i, token[i]+desired[i])
			} else {
				term.setDegree(i, token[i]-(actual[i]-desired[i]))
			}
		}
	}
}

// tokenOf is the input for an input's term, or nil if that is absent. For a concluded
// term it is the conclusion of its own rules.
func tokenOf(m *runtime.Machine, term discreteTerm) []float64 {
	v := m.Model.Named[term.variable]
	if v.Infer == nil {
		if math.IsNaN(m.Cells(v)[0]) {
			return nil
		}
		return m.Cells(v)
	}
	var work fuzzy.Work
	_ = v.Infer.RuleBase.Infer(m.Frame(), &work) // as it has just done without a fault
	token := make([]float64, len(term.degrees))
	for _, firing := range work.Fired {
		if is, ok := v.Infer.Rows[firing.Row].Conclusion.(*lang.Is); ok && is.Term.Text == term.name {
			for i, degree := range term.degrees {
				token[i] = max(token[i], v.Infer.RuleBase.Options[firing.Option].Imply.Func()(firing.Degree, degree.node.Value))
			}
		}
	}
	return token
}
