package train

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
)

// A turn is that of one block, or of the rules that lead to some targets.
type turn struct {
	engine, variable string
	targets          []*dataset.Target
	settled          []string // blocks that rely on what feeds them, so that rules must leave it alone
	optional         bool     // other turns make training worth while, should nothing learn in this one
}

// A schedule is who learns when. A block learns after all that feeds it. The rules
// learn as late as they can, so that those of several targets are fitted together.
type schedule struct {
	turns []turn
	notes []string // on the parts that get no turn

	model   *plan.Model
	data    *dataset.Data
	blocks  []*plan.Variable // each after those that feed it
	learns  map[*plan.Variable]bool
	pending []*dataset.Target // of rules that have no turn yet
	settled []string
}

func newSchedule(model *plan.Model, data *dataset.Data, options Options) (*schedule, error) {
	p := &schedule{model: model, data: data, learns: map[*plan.Variable]bool{}}
	var names []string
	for _, v := range model.Variables {
		if v.Engine != "" {
			names = append(names, v.Name)
		}
	}
	p.blocks = slices.DeleteFunc(upstream.Of(model, names...).Variables, func(v *plan.Variable) bool { return v.Engine == "" })
	if cost := options.cost().Variable; cost != "" { // no block learns from one
		p.turns = []turn{{engine: rulesEngine, settled: p.learned(names)}}
		p.noteUsedModels(cost)
		return p, nil
	}
	if err := p.chooseBlocks(); err != nil {
		return nil, err
	}
	for _, target := range data.Targets {
		if v := model.Named[target.Name]; v.Engine == "" && !v.Open {
			p.pending = append(p.pending, target)
		}
	}
	p.order(isWholeModelMethod(options.Method))
	if len(p.turns) == 0 {
		return nil, errors.New("nothing in this model can learn: " + strings.Join(p.notes, "; "))
	}
	p.noteIdleRules()
	p.noteUsedModels(namesOf(data.Targets)...)
	return p, p.checkMethod(options.Method)
}

// isWholeModelMethod reports one that takes all rules at once, and fits no number to a target.
func isWholeModelMethod(method string) bool { return method == "paper" || method == "competitive" }

// chooseBlocks finds those that learn. One without a target stays as it is, and so
// does a clustering that it has learned on.
func (p *schedule) chooseBlocks() error {
	var lacking []*plan.Variable
	var kept []string
	for _, v := range slices.Backward(p.blocks) {
		e, awaits := engines[v.Engine], p.model.AwaitsTraining(v)
		switch {
		case e.train == nil:
		case v.Syntax.Linked && awaits:
			return fmt.Errorf("%s is not trained yet, and belongs to %s; train that model first", lang.Quote(v.Name), v.Path())
		case v.Syntax.Linked:
			kept = append(kept, v.Name)
		case e.supervised && p.data.Target(v.Name) == nil && awaits:
			lacking = slices.Insert(lacking, 0, v)
		case e.supervised && p.data.Target(v.Name) == nil:
			p.notef("%s stays as it is, since %s has no target for it", lang.Quote(v.Name), p.data.Source)
			kept = append(kept, v.Name)
		case !e.supervised && !awaits && upstream.Of(p.model, p.learned(kept)...).Has(v.Name):
			p.notef("%s stays as it is, since a block that has learned on it does", lang.Quote(v.Name))
			kept = append(kept, v.Name)
		default:
			p.learns[v] = true
		}
	}
	if slices.Reverse(p.notes); lacking != nil {
		return fmt.Errorf("%s has no target for %s, which cannot learn without one; add a column of that name, or write --target %s=COLUMN",
			p.data.Source, listed(lacking), lacking[0].Name)
	}
	p.settled = p.learned(kept)
	return nil
}

// learned leaves out the blocks that may as well be written by hand.
func (p *schedule) learned(blocks []string) []string {
	return slices.DeleteFunc(slices.Clone(blocks), func(name string) bool { return engines[p.model.Named[name].Engine].authored })
}

// order gives the turns. No gradient passes through a block, so the rules before one
// learn apart from those after it. A method for whole models has one turn, the last.
func (p *schedule) order(whole bool) {
	kept := p.settled
	p.settled = nil
	for _, v := range p.blocks {
		if !p.learns[v] && !slices.Contains(kept, v.Name) && !upstream.Of(p.model, namesOf(p.pending)...).Has(v.Name) {
			continue
		}
		if feeds := upstream.Of(p.model, v.Name); !whole {
			p.addRules(func(t *dataset.Target) bool { return feeds.Has(t.Name) })
		}
		if p.settled = append(p.settled, v.Name); p.learns[v] {
			own := slices.DeleteFunc(slices.Clone(p.data.Targets), func(t *dataset.Target) bool { return t.Name != v.Name })
			p.turns = append(p.turns, turn{engine: v.Engine, variable: v.Name, targets: own})
		}
	}
	if p.pending != nil {
		p.addRules(func(*dataset.Target) bool { return true })
	} else if whole || p.turns == nil && len(kept) == 0 {
		p.turns = append(p.turns, turn{engine: rulesEngine, settled: p.settled})
	}
	for i := range p.turns {
		p.turns[i].optional = len(p.turns) > 1
	}
}

// addRules gives a turn to the pending targets that are due, if any are.
func (p *schedule) addRules(isDue func(*dataset.Target) bool) {
	var due, later []*dataset.Target
	for _, target := range p.pending {
		if isDue(target) {
			due = append(due, target)
		} else {
			later = append(later, target)
		}
	}
	if p.pending = later; due != nil {
		p.turns = append(p.turns, turn{engine: rulesEngine, targets: due, settled: p.settled})
	}
}

func namesOf(targets []*dataset.Target) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}

// noteIdleRules names the concluded variables that no turn can change, in a model with blocks.
func (p *schedule) noteIdleRules() {
	if len(p.blocks) == 0 {
		return
	}
	idle := slices.DeleteFunc(slices.Clone(p.model.Variables), func(v *plan.Variable) bool { return v.Infer == nil || v.Syntax.Linked })
	for _, turn := range p.turns {
		if turn.engine == rulesEngine {
			reached, settled := upstream.Of(p.model, namesOf(turn.targets)...), upstream.Of(p.model, turn.settled...)
			idle = slices.DeleteFunc(idle, func(v *plan.Variable) bool {
				return (turn.targets == nil || reached.Has(v.Name)) && !settled.Has(v.Name)
			})
		}
	}
	if len(idle) > 0 {
		p.notef("the rules for %s stay as they are, for want of a target", listed(idle))
	}
}

// noteUsedModels names those whose terms and rules lead to some goals, and yet cannot change.
func (p *schedule) noteUsedModels(goals ...string) {
	var paths []string
	for _, v := range upstream.Of(p.model, goals...).Variables {
		if v.Syntax.Linked && (v.Infer != nil || len(v.Terms) > 0) && !slices.Contains(paths, v.Path()) {
			paths = append(paths, v.Path())
			p.notef("%s stays as it is, since this model only uses it", v.Path())
		}
	}
}

func (p *schedule) checkMethod(method string) error {
	methods := methodsOf(func(engine string) bool {
		return slices.ContainsFunc(p.turns, func(t turn) bool { return t.engine == engine })
	})
	switch {
	case method == "" || slices.Contains(methods, method) || method == "auto" && len(p.model.Rules) > 0:
		return nil
	case methods == nil:
		return fmt.Errorf("%w: what learns in this model has no choice of method", ErrOption)
	}
	return fmt.Errorf("%w: the method for this model is one of %s, not %q", ErrOption, strings.Join(methods, ", "), method)
}

// start returns the copy of the model that the turns work on. It has side files of
// its own, which suit its path.
func (p *schedule) start(path string, side map[string][]byte) (*plan.Model, error) {
	model, err := compiler.Compile(lang.Clone(p.model.File))
	if err != nil || len(p.blocks) == 0 {
		return model, err
	}
	model.File.Side = side
	for _, block := range p.blocks {
		v := model.Named[block.Name]
		if e := engines[v.Engine]; p.learns[block] && e.forget != nil {
			e.forget(v.Syntax.Value.(*lang.Engine))
		} else if e.carry != nil && !v.Syntax.Linked {
			e.carry(model, v, path)
		}
	}
	return compiler.Compile(model.File)
}

func (p *schedule) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// listed spells some variables as a, b and c.
func listed(variables []*plan.Variable) string {
	var names []string
	for _, v := range variables {
		names = append(names, lang.Quote(v.Name))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}
