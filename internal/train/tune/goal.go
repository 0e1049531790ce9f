package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
)

// A goal turns one target into residuals, whose squares training makes small.
//
// A number's is its error in standard deviations, and a set has one for each element.
// A class has no derivative, so its residual is the root of a log-loss: that of a softmax
// over the elements' degrees.
type goal struct {
	*dataset.Target
	mean, spread float64
	sharpness    float64   // of the softmax
	importance   []float64 // by class; nil where all count alike
}

// mislabelled is the chance that is left to any class, so that one wrong label costs little.
const mislabelled = 0.02

func newGoal(target *dataset.Target) *goal {
	g := &goal{Target: target, spread: 1, sharpness: 4}
	if known := slices.DeleteFunc(slices.Clone(target.Cells), math.IsNaN); target.Kind == plan.Number && len(known) > 0 {
		var spread float64
		if g.mean, spread = stat.PopMeanStdDev(known, nil); spread > 1e-12*math.Abs(g.mean) {
			g.spread = spread
		}
	}
	return g
}

// An aim is a goal with the slots of one compiled model.
type aim struct {
	*goal
	value    plan.Slot
	degrees  plan.Slot // of a category's elements; -1 if no rules conclude it
	additive bool      // those are sums, and only their differences count
}

func (g *goal) aimAt(model *plan.Model) aim {
	v := model.Named[g.Name]
	a := aim{goal: g, value: v.Value, degrees: -1}
	if v.Kind == plan.Category && v.Infer != nil {
		a.degrees, a.additive = plan.Slot(v.Infer.RuleBase.Degrees), v.Infer.RuleBase.Aggregate == fuzzy.BySum
		if composition, ok := v.Infer.RuleBase.Defuzzifier.(*fuzzy.Composition); ok {
			a.degrees = plan.Slot(composition.Elements)
		}
	}
	return a
}

// residual returns that of one of a row's cells, or NaN where the model has no answer.
// Unless adjoint is nil, it gets the residual's derivative by each slot.
func (a *aim) residual(frame []float64, row, cell int, adjoint []float64) float64 {
	want, got := a.Cells[row*a.Width+cell], frame[a.value+plan.Slot(cell)]
	switch {
	case math.IsNaN(got):
		return got
	case a.Kind != plan.Category:
		if adjoint != nil {
			adjoint[a.value+plan.Slot(cell)] = 1 / a.spread
		}
		return (got - want) / a.spread
	case a.degrees < 0:
		return min(1, math.Abs(got-want))
	}
	if adjoint != nil {
		adjoint = adjoint[a.degrees:]
	}
	return a.surprise(frame[a.degrees:][:len(a.Classes)], int(want), adjoint)
}

func (a *aim) surprise(degrees []float64, class int, adjoint []float64) float64 {
	total, highest := 0.0, 0.0
	for _, d := range degrees {
		total, highest = total+d, max(highest, d)
	}
	if a.additive || total == 0 {
		total = 1
	}
	var odds, mean float64
	for _, d := range degrees {
		e := math.Exp(a.sharpness * (d - highest) / total)
		odds, mean = odds+e, mean+e*d
	}
	share := func(k int) float64 { return math.Exp(a.sharpness*(degrees[k]-highest)/total) / odds }
	right, weight := share(class), 1.0
	if a.importance != nil {
		weight = math.Sqrt(a.importance[class])
	}
	chance := mislabelled + (1-mislabelled)*right
	surprise := math.Sqrt(max(-math.Log(chance), 1e-20))
	for k := 0; adjoint != nil && k < len(degrees); k++ {
		towards := -share(k)
		if k == class {
			towards++
		}
		if !a.additive {
			towards -= (degrees[class] - mean/odds) / total
		}
		adjoint[k] = -weight * (1 - mislabelled) * right / (2 * surprise * chance) * a.sharpness / total * towards
	}
	return weight * surprise
}

// forfeit is the squared residual of no answer: worse than guessing the mean.
func (a *aim) forfeit(row, cell int) float64 {
	if a.Kind == plan.Category {
		return -math.Log(mislabelled)
	} else if a.Kind != plan.Number {
		return 1
	}
	z := (a.Cells[row*a.Width+cell] - a.mean) / a.spread
	return 1 + z*z
}

// A tally is how a model does on some rows.
type tally struct {
	loss       float64 // the mean of the squared residuals
	unanswered int
	goals      []goalTally
}

type goalTally struct {
	cells, answered float64
	squares         float64 // of a number's residuals, or else a count of wrong classes
	forfeits        float64
}

func (t *tally) add(other tally) {
	t.loss, t.unanswered = t.loss+other.loss, t.unanswered+other.unanswered
	for i, g := range other.goals {
		own := &t.goals[i]
		*own = goalTally{own.cells + g.cells, own.answered + g.answered, own.squares + g.squares, own.forfeits + g.forfeits}
	}
}

// count adds one cell, whose residual is r.
func (t *tally) count(i int, a *aim, frame []float64, row, cell int, r float64) {
	g := &t.goals[i]
	if g.cells++; math.IsNaN(r) {
		t.loss, t.unanswered = t.loss+a.forfeit(row, cell), t.unanswered+1
		if a.Kind == plan.Category {
			g.squares++
		} else {
			g.forfeits += a.forfeit(row, cell)
		}
		return
	}
	t.loss, g.answered = t.loss+r*r, g.answered+1
	if a.Kind != plan.Category {
		g.squares += r * r
	} else if frame[a.value] != a.Cells[row] {
		g.squares++
	}
}

// noWorseThan compares what a user measures: errors, wrong classes and missing answers.
func (t tally) noWorseThan(other tally) bool {
	for i, g := range t.goals {
		if !(g.squares+g.forfeits <= other.goals[i].squares+other.goals[i].forfeits) {
			return false
		}
	}
	return t.unanswered <= other.unanswered
}

// error is a goal's share of wrong classes, or else its RMSE where there is an answer.
func (t tally) error(i int, g *goal) float64 {
	own := t.goals[i]
	if g.Kind == plan.Category {
		return own.squares / max(1, own.cells)
	}
	return g.spread * math.Sqrt(own.squares/max(1, own.answered))
}

// headline is the error that progress shows: the first goal's, or NaN if there is none.
func (t tally) headline(goals []*goal) float64 {
	if len(goals) == 0 {
		return math.NaN()
	}
	return t.error(0, goals[0])
}
