package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// While its recursion runs, a min or max column holds values that may yet be bettered. The result
// is the same in any order only if a better value never makes a clause give less. This file proves that.

// declareOptimum checks a relation that has a min or max column.
func (c *Checker) declareOptimum(r *Relation, signature *lang.Signature) {
	for i, column := range r.Columns {
		switch {
		case column.Keeps == facts.KeepsAll:
		case i < len(r.Columns)-1:
			c.Faults.Errorf(signature.Columns[i].Type, "declaration", "only the last column can be a min or a max").Hintf("the columns before it are its key")
			r.Columns[i].Keeps = facts.KeepsAll
		case r.Symmetric || r.Repeats:
			c.Faults.Errorf(signature, "declaration", "%s keeps one value for each key, so it cannot be symmetric or repeat", lang.Quote(r.Name))
		default:
			r.Distinct, r.Columns[i].IsNumber = true, r.Role == lang.Input
		}
	}
}

// describeOptimum tells a relation's table what it keeps, once the types of the columns are known.
func (c *Checker) describeOptimum(r *plan.Relation) {
	if table := &c.Facts().Tables[r.Number]; r.Keeps() != facts.KeepsAll {
		table.Keeps, table.KeepsText, table.Name = r.Keeps(), !r.Columns[len(r.Columns)-1].IsNumber, lang.Quote(r.Name)
	}
}

// A trend is how a value moves as the optima that it comes from get better.
type trend int8

const (
	falls   = trend(facts.KeepsLeast)
	stays   = trend(0)
	rises   = trend(facts.KeepsGreatest)
	wanders = trend(2)
)

func (t trend) and(other trend) trend {
	switch {
	case t == stays:
		return other
	case other == stays || other == t:
		return t
	}
	return wanders
}

func (t trend) reversed() trend {
	if t == wanders {
		return t
	}
	return -t
}

// trends follows the optima of a recursion through one clause.
type trends struct {
	of       map[*plan.Register]trend
	slots    map[plan.Slot]trend
	premises []plan.Guard // what must not fail, for the last expression to have its trend
}

func (t *trends) set(r *plan.Register, to trend) {
	if t.of[r] = to; r.Slot >= 0 {
		t.slots[r.Slot] = to
	}
}

func (t *trends) move(registers []*plan.Register) bool {
	return slices.ContainsFunc(registers, func(r *plan.Register) bool { return t.of[r] != stays })
}

var risingFunctions = []string{"math.Sqrt", "math.Log", "math.Log10", "math.Log1p", "math.Exp", "math.Round", "math.Floor", "math.Ceil", "value.Least", "value.Greatest"}

func (t *trends) expr(e plan.Expr) (result trend) {
	if slot, ok := e.(plan.Slot); ok {
		return t.slots[slot]
	}
	plan.Reads(e, func(slot plan.Slot) {
		if t.slots[slot] != stays {
			result = wanders
		}
	})
	call, _ := e.(*plan.Call)
	if result == stays || call == nil {
		return result
	}
	x, y := call.Args[0], call.Args[len(call.Args)-1]
	switch call.Op {
	case op.ExactSum, op.Add:
		return t.expr(x).and(t.expr(y))
	case op.ExactDifference, op.Subtract:
		return t.expr(x).and(t.expr(y).reversed())
	case op.ExactProduct, op.Multiply:
		return t.scaled(x, y).and(t.scaled(y, x))
	case op.ExactQuotient:
		if t.expr(y) == stays {
			return t.scaled(x, y)
		}
	case op.When:
		if t.expr(x) == stays {
			return t.expr(call.Args[1]).and(t.expr(y))
		}
	case op.Clamp:
		if t.expr(call.Args[1]) == stays && t.expr(y) == stays {
			return t.expr(x)
		}
	default:
		if slices.Contains(risingFunctions, call.Op.Row().Go) {
			return t.expr(x).and(t.expr(y))
		}
	}
	return wanders
}

// scaled is the trend that x gives to its product with a factor.
func (t *trends) scaled(x, factor plan.Expr) trend {
	moves := t.expr(x)
	if constant, ok := factor.(plan.Const); ok && constant < 0 {
		return moves.reversed()
	} else if !ok && moves != stays {
		t.premises = append(t.premises, plan.Guard{Fails: plan.Apply(op.Less, factor, plan.Const(0)), Cause: "scales a min or a max by a negative number within its recursion"})
	}
	return moves
}

// formula returns the trend of a formula's value, and gives it the guards on which that rests.
func (t *trends) formula(f *plan.Formula, value func(plan.Expr) trend) trend {
	if !t.move(f.Needs()) {
		return stays
	}
	if f.Operations != nil || f.Span != nil || slices.ContainsFunc(f.Aggregates, func(a *plan.Aggregate) bool { return t.move(a.Shared) }) {
		return wanders
	}
	t.premises = nil
	result := value(f.Value)
	if len(t.premises) > 0 && !slices.ContainsFunc(f.Guards, func(g plan.Guard) bool { return g.Cause == t.premises[0].Cause }) {
		f.Guards = slices.Concat(f.Guards, t.premises)
	}
	return result
}

// condition is the trend of the lesser side of a comparison, less the greater.
func (t *trends) condition(e plan.Expr) trend {
	if lesser, greater, ok := plan.Comparison(e); ok {
		return t.expr(lesser).and(t.expr(greater).reversed())
	}
	return wanders
}

// misusedOptimum returns an atom of a recursion's min or max column from whose better value
// a clause might derive less, or nil.
func misusedOptimum(clause *plan.Clause, isMember func(*plan.Relation) bool) *plan.Literal {
	t := &trends{of: map[*plan.Register]trend{}, slots: map[plan.Slot]trend{}}
	keeps, settled := clause.Head.Relation.Keeps(), map[*plan.Literal]bool{}
	var atom *plan.Literal
	for _, l := range clause.Body {
		if l.Kind != plan.Present || !isMember(l.Relation) || l.Relation.Keeps() == facts.KeepsAll {
			continue
		}
		last := l.Args[len(l.Args)-1].Register
		if atom = l; last == nil || t.of[last] != stays || keeps == facts.KeepsAll {
			return l
		}
		l.Recurs = true
		t.set(last, trend(l.Relation.Keeps()))
	}
	if atom == nil {
		return nil
	}
	for grew := true; grew; { // through the equations that bind
		grew = false
		for _, l := range clause.Body {
			for i := 0; i < len(l.Args) && !settled[l] && (l.Kind == plan.Equation || l.Kind == plan.Same); i++ {
				target := l.Args[i].Register
				if target == nil || t.of[target] != stays || !bindsAlone(clause, l, target) {
					continue
				}
				moves := t.of[l.Args[len(l.Args)-1-i].Register]
				if l.Kind == plan.Equation {
					moves = t.formula(l.Formula, t.expr)
				}
				if moves != stays {
					t.set(target, moves)
					settled[l], grew = true, true
				}
			}
		}
	}
	for _, l := range clause.Body {
		if !t.allows(l, settled[l], isMember) {
			return atom
		}
	}
	key, last := clause.Head.Args[:len(clause.Head.Args)-1], clause.Head.Args[len(clause.Head.Args)-1].Register
	if t.move(plan.Atom{Args: key}.Registers()) || t.of[last].and(trend(keeps)) == wanders {
		return atom
	}
	return nil
}

// bindsAlone reports whether no other equation could give a register its value. One that an atom also binds is refused there.
func bindsAlone(clause *plan.Clause, l *plan.Literal, r *plan.Register) bool {
	return !slices.ContainsFunc(clause.Body, func(other *plan.Literal) bool {
		return other != l && other.Kind == plan.Equation && other.Args[0].Register == r
	})
}

// allows reports whether a literal still holds when the optima get better. One that binds has given its trend to its register.
func (t *trends) allows(l *plan.Literal, binds bool, isMember func(*plan.Relation) bool) bool {
	of := func(i int) trend { return t.of[l.Args[i].Register] }
	switch {
	case binds: // an operand may have been found to move only later
		return l.Kind == plan.Same || t.formula(l.Formula, t.expr) == of(0)
	case l.Kind == plan.Graded:
		return t.formula(l.Formula, t.condition).and(falls) == falls
	case l.Kind == plan.Before:
		return of(0).and(of(1).reversed()).and(falls) == falls
	case l.Kind == plan.NotBefore:
		return of(1).and(of(0).reversed()).and(falls) == falls
	case l.Kind == plan.Present && isMember(l.Relation) && l.Relation.Keeps() != facts.KeepsAll:
		return !t.move(plan.Atom{Args: l.Args[:len(l.Args)-1]}.Registers())
	}
	return !t.move(slices.Concat(l.Registers(), l.Needs()))
}

// readsTentatively reports whether demands have tied a min or max column into one recursion with a clause
// that needs its final values. It does no harm to ask for too much.
func readsTentatively(group []*Relation) (found bool) {
	isMember := membership(group)
	for _, r := range group {
		for _, clause := range r.running() {
			clause.Atoms(func(l *plan.Literal, _ bool) {
				found = found || isMember(l.Relation) && l.Relation.Keeps() != facts.KeepsAll && !l.Recurs && !clause.Certain
			})
		}
	}
	return found
}

// checkOptima reports the first misuse of a min or max column within a group.
func (c *Checker) checkOptima(group []*Relation) {
	isMember := membership(group)
	for _, r := range group {
		for _, clause := range r.Clauses {
			if atom := misusedOptimum(clause, isMember); atom != nil {
				c.misused(group, atom)
				return
			}
		}
	}
}

// misused reports an atom that misusedOptimum has found in a group.
func (c *Checker) misused(group []*Relation, atom *plan.Literal) {
	word, name := atom.Relation.Keeps().Word(), lang.Quote(atom.Relation.Name)
	if i := slices.IndexFunc(group, func(r *Relation) bool { return r.Keeps() == facts.KeepsAll }); i >= 0 {
		c.Faults.Errorf(atom.Syntax, "cycle", "%s recurs with %s, which has a %s column, and has none itself", lang.Quote(group[i].Name), name, word).
			Hintf("declare its last column min or max too, or write its body in its place")
		return
	}
	c.Faults.Errorf(atom.Syntax, "cycle", "the %s of %s may yet be bettered here, and this clause could then give a worse result", word, name).
		Hintf("within its recursion, only add to the value, scale it, bound it, and hand it on to a last column; test it in a relation of its own")
}
