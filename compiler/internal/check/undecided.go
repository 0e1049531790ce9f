package check

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A default stands in where nothing gives a value. It never stands in for what a clause or
// a search could not decide, or a rule that denies would give way to a default that allows.

// A doubting makes expressions that are 1 where a value is lacking for such a cause, and
// otherwise 0. They are nil where that cannot happen.
type doubting struct {
	*Checker
	writers map[plan.Slot]plan.Step
	known   map[plan.Slot]plan.Expr
	sources []string // the atoms, aggregates and blocks that may be undecided
}

// refuseUndecided fails a record in which a variable's value rests on passing over
// something undecided: it is the default, or an undecided rule would go before it.
func (c *Checker) refuseUndecided(v *Variable) {
	if v.Syntax.Role == lang.Input || v.Default == nil && v.Infer == nil || !c.Planning() || !c.mayBeUndecided() {
		return
	}
	d := &doubting{Checker: c, writers: map[plan.Slot]plan.Step{}, known: map[plan.Slot]plan.Expr{}}
	for _, step := range c.Model.Steps {
		plan.Writes(step, func(slot plan.Slot) { d.writers[slot] = step })
	}
	var fails plan.Expr
	if v.Default != nil {
		fails = d.slot(v.Given)
	}
	if v.Infer != nil {
		fails = either(fails, d.outranked(v))
	}
	if fails != nil {
		c.Emit(&plan.Check{Fails: fails, Fault: value.Fault{
			Variable: lang.Quote(v.Name),
			Cause:    "cannot be decided while " + d.suspects() + " is unknown; give the inputs that it needs, or raise its search's budget",
		}})
	}
}

// mayBeUndecided reports whether there is an incomplete relation or a search so far.
func (c *Checker) mayBeUndecided() bool {
	return slices.ContainsFunc(c.numbered, func(r *Relation) bool { return r.MayBeAbsent }) ||
		slices.ContainsFunc(c.byEngines, func(v *plan.Variable) bool { return slices.ContainsFunc(v.Attributes, isProved) })
}

func isProved(a plan.Attribute) bool { return a.Name == "proved" }

func (d *doubting) suspects() string {
	const most = 3
	if len(d.sources) > most {
		d.sources = append(d.sources[:most], "another")
	}
	return strings.Join(d.sources, " or ")
}

func (d *doubting) suspect(syntax string) {
	if !slices.Contains(d.sources, syntax) {
		d.sources = append(d.sources, syntax)
	}
}

// outranked finds a value that an undecided rule would replace: an override, or a rule for an
// element that wins a tie. A rule that fires on `is missing` is the model's own answer to that.
func (d *doubting) outranked(v *Variable) plan.Expr {
	var found, overridden, answered plan.Expr
	for _, overrides := range []bool{true, false} {
		for _, w := range v.writers {
			if w.rule.Syntax.Override != overrides {
				continue
			}
			if slices.ContainsFunc(lang.Operands(w.rule.Syntax.Condition, "and"), asksMissing) {
				answered = either(answered, fires(w.rule))
			}
			if overrides {
				found = either(found, unless(d.rule(w.rule), overridden))
				overridden = either(overridden, fires(w.rule))
			} else if is, ok := w.conclusion.(*lang.Is); ok && v.Kind == plan.Category && v.termOf[is.Term.Text] != nil {
				beaten := otherwise(plan.Apply(op.Greater, v.Given, plan.Const(v.termOf[is.Term.Text].Element)), plan.Const(0))
				found = either(found, unless(both(d.rule(w.rule), beaten), overridden))
			}
		}
	}
	return unless(unless(found, answered), missing(v.Given))
}

func asksMissing(e lang.Expr) bool {
	is, ok := lang.Unparen(e).(*lang.Is)
	return ok && is.Term.Text == "missing" && is.Hedges == nil
}

func fires(r *rule) plan.Expr {
	var all plan.Expr = plan.Const(1)
	for _, condition := range r.Conditions {
		all = both(all, plan.Apply(op.Greater, condition.Degree, plan.Const(0)))
	}
	return all
}

// rule finds a rule of which one condition is undecided, and none is 0.
func (d *doubting) rule(r *rule) plan.Expr {
	var undecided, possible plan.Expr = nil, plan.Const(1)
	for _, condition := range r.Conditions {
		var degree plan.Expr = condition.Degree
		if step, ok := d.writers[condition.Degree].(*plan.Assign); ok {
			if known, ok := step.Value.(*plan.Call); ok && known.Op == op.Otherwise && known.Args[1] == plan.Const(0) {
				degree = known.Args[0]
			}
		}
		undecided = either(undecided, d.expr(degree))
		possible = both(possible, plan.Apply(op.Greater, otherwise(degree, plan.Const(1)), plan.Const(0)))
	}
	return both(undecided, possible)
}

func (d *doubting) expr(e plan.Expr) (found plan.Expr) {
	plan.Reads(e, func(slot plan.Slot) { found = either(found, d.slot(slot)) })
	return both(found, missing(e))
}

func (d *doubting) slot(slot plan.Slot) plan.Expr {
	found, done := d.known[slot]
	if done {
		return found
	}
	d.known[slot] = nil // a step may read what it writes
	switch step := d.writers[slot].(type) {
	case *plan.Assign:
		found = d.expr(step.Value)
	case *plan.Admit:
		found = d.slot(step.From)
	case *plan.Ask:
		if !d.mayLackFacts(step) {
			break
		}
		d.suspect(lang.Text(step.Syntax))
		found = missing(slot)
		if kind := step.Aggregate.Kind; kind == plan.Min || kind == plan.Max { // of no facts, those have no value anyway
			found = missing(d.askAgain(step, plan.Count, 0))
		}
	case *plan.Infer:
		for _, w := range d.Variables[step.Variable.Name].writers {
			found = either(found, d.rule(w.rule))
		}
		for _, option := range step.RuleBase.Options {
			if number, ok := option.Number.(plan.Expr); ok {
				plan.Reads(number, func(slot plan.Slot) { found = either(found, d.slot(slot)) })
			}
		}
		found = both(found, missing(plan.Slot(step.RuleBase.Value)))
	case *plan.Decide, *plan.Within, *plan.Operate:
		step.Reads(func(slot plan.Slot) { found = either(found, d.slot(slot)) })
		found = both(found, missing(slot))
	case plan.EngineStep:
		step.Reads(func(slot plan.Slot) { found = either(found, d.slot(slot)) })
		for _, a := range step.Defines().Attributes {
			if isProved(a) {
				d.suspect(lang.Quote(step.Defines().Name))
				found = either(found, unless(plan.Apply(op.Equal, otherwise(a.Slot, plan.Const(0)), plan.Const(0)), lacksVariable(step)))
			}
		}
		found = both(found, missing(slot))
	}
	if found != nil {
		found = d.Store("undecided", found)
	}
	d.known[slot] = found
	return found
}

// lacksVariable finds a patterns block that has no value as any formula has none: a variable that it reads has none.
func lacksVariable(step plan.EngineStep) (found plan.Expr) {
	if block, ok := step.(*plan.Patterns); ok {
		for _, slot := range block.Library.Slots.Needs {
			found = either(found, missing(plan.Slot(slot)))
		}
	}
	return found
}

func (c *Checker) mayLackFacts(step *plan.Ask) (may bool) {
	(&plan.Formula{Aggregates: []*plan.Aggregate{step.Aggregate}}).Atoms(func(l *plan.Literal) {
		may = may || c.numbered[l.Relation.Number].MayBeAbsent
	})
	return may
}

// askAgain folds a step's body in another way. Enough is as in facts.Task.
func (c *Checker) askAgain(step *plan.Ask, kind plan.AggregateKind, enough float64) plan.Slot {
	a := &plan.Aggregate{Syntax: step.Syntax, Kind: kind, Body: step.Aggregate.Body, Number: c.Model.Folds, To: c.Slot(lang.Text(step.Syntax) + " for certain")}
	c.Model.Folds++
	moves, _ := a.Plan(plan.Order{Forks: maxForks})
	task := c.Task(nil, moves)
	task.Enough = enough
	c.Emit(&plan.Ask{Task: task, Syntax: a.Syntax, Label: step.Label, Aggregate: a, Moves: moves})
	return a.To
}

// risingAsk returns the step that fills a slot with an atom's degree, if that may be too low.
func (c *Checker) risingAsk(slot plan.Slot) *plan.Ask {
	if _, isAtom := c.gathered[slot]; !isAtom {
		return nil
	}
	for _, step := range slices.Backward(c.Model.Steps) {
		if ask, ok := step.(*plan.Ask); ok && ask.Aggregate.To == slot {
			if ask.Aggregate.Rising && c.mayLackFacts(ask) {
				return ask
			}
			break
		}
	}
	return nil
}

// In these three, nil is never.

func either(x, y plan.Expr) plan.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return plan.Apply(op.Max, x, y)
}

func both(x, y plan.Expr) plan.Expr {
	if x == nil || y == nil {
		return nil
	}
	return plan.Apply(op.Min, x, y)
}

func unless(x, y plan.Expr) plan.Expr {
	if y == nil {
		return x
	}
	return both(x, plan.Apply(op.Not, y))
}
