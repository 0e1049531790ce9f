package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// maxBranches bounds a chain, each of whose rules denies all those before it.
const maxBranches = 200

// A chain is the branches so far of an if with its elses, or of a first table with fuzzy cells.
type chain struct {
	written []lang.Statement
	denials []lang.Expr
}

// extend spells a branch out as a plain rule. Its own condition is nil for the last resort.
func (c *Checker) extend(ch *chain, r *plan.Rule, written lang.Statement) {
	syntax, own := *r.Syntax, r.Syntax.Condition
	if len(ch.written) == maxBranches {
		c.Faults.Errorf(written, "limit", "a chain of else, or a first table with fuzzy cells, is limited to %d branches", maxBranches).
			Hintf("a table of crisp cells may have any number of rows")
		*ch = chain{}
	}
	parts := slices.Clip(ch.denials)
	if own != nil {
		parts = append(parts, own)
	}
	if len(ch.written) > 0 || own == nil {
		syntax.Condition, syntax.Else = allOf(syntax.Pos, parts), false
		r.Syntax, r.Written, r.Passed = &syntax, written, slices.Clip(ch.written)
	}
	own = allOf(syntax.Pos, parts[len(ch.denials):])
	ch.written, ch.denials = append(ch.written, written), append(ch.denials, &lang.Unary{Pos: own.Position(), Op: "not", X: own})
}

func allOf(at lang.Pos, conditions []lang.Expr) lang.Expr { return joinedBy("and", at, conditions) }

// joinedBy halves the list, so that a long one makes no deep expression.
func joinedBy(word string, at lang.Pos, conditions []lang.Expr) lang.Expr {
	switch half := (len(conditions) + 1) / 2; len(conditions) {
	case 0:
		return &lang.Number{Pos: at, Value: 1}
	case 1:
		return conditions[0]
	default:
		return &lang.Binary{Pos: at, Op: word, X: joinedBy(word, at, conditions[:half]), Y: joinedBy(word, at, conditions[half:])}
	}
}

// addBranch adds a rule, which may go on from the statement before it.
func (c *Checker) addBranch(syntax *lang.Rule, before lang.Statement, ch *chain, in *group) {
	switch rule, _ := before.(*lang.Rule); {
	case !syntax.Else:
		*ch = chain{}
	case rule == nil || rule.Condition == nil:
		c.Faults.Errorf(syntax, "syntax", "else must follow a rule with an if")
		*ch = chain{}
	case rule.Override:
		c.Faults.Errorf(syntax, "syntax", "an override has no else").Hintf("other rules already count only where it does not hold")
	}
	r := c.addRule(syntax, in)
	c.extend(ch, r.Rule, syntax)
	c.Model.Rules = append(c.Model.Rules, r.Rule)
}

// leastOf shares each step with the lists that start alike, so that a chain costs no more than its branches.
func (c *Checker) leastOf(slots []plan.Slot) plan.Slot {
	least := slots[0]
	for _, slot := range slots[1:] {
		pair := [2]plan.Slot{least, slot}
		next, known := c.leasts[pair]
		if !known {
			next = c.Store("", c.topGroup.join(pair[:]))
			c.leasts[pair] = next
		}
		least = next
	}
	return least
}

// capByDenials makes a branch fire to the lesser of its condition and its denials, in a group whose and is not min.
func (c *Checker) capByDenials(r *rule, conditions []plan.Condition) []plan.Condition {
	denials := len(r.Passed)
	if denials == 0 || r.group.and == c.topGroup.and {
		return conditions
	}
	slots := (&rule{Rule: &plan.Rule{Conditions: conditions}}).degrees()
	var degree plan.Expr = c.leastOf(slots[:denials])
	if len(slots) > denials {
		degree = plan.Apply(op.Min, degree, r.group.join(slots[denials:]))
	}
	for i := range conditions { // every t-norm ignores 1
		conditions[i].Degree = c.slotOfOne()
	}
	conditions[0].Degree = c.Store("", degree)
	return conditions
}
