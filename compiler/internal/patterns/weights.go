package patterns

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/lang"
)

// The limits of a weighted clause.
const (
	maxWeight = 1e100 // so that no sum of them overflows
	maxLeast  = 1_000_000_000
)

func (k *block) isWeighted() bool { return k.step.Library.Mode == patterns.Weighted }

// counted takes apart a weighted clause's `count { Body } >= Least`. Any other body stays whole, with a nil least.
func counted(clause *lang.Clause) (body []lang.Expr, least lang.Expr) {
	if clause.Weight == nil || len(clause.Body) != 1 {
		return clause.Body, nil
	}
	if e, ok := lang.Unparen(clause.Body[0]).(*lang.Binary); ok && e.Op == ">=" {
		if count, ok := e.X.(*lang.Aggregate); ok && count.Func.Text == "count" && len(count.Values) == 0 {
			return count.Body, e.Y
		}
	}
	return clause.Body, nil
}

// takeWeight reports whether a clause has a weight just where it needs one.
func (k *block) takeWeight(clause *lang.Clause) bool {
	var name *lang.Name
	var args []lang.Expr
	if len(clause.Heads) == 1 {
		name, args = lang.Atom(clause.Heads[0])
	}
	switch isClass := name != nil && !isCellName(name.Member()); {
	case clause.Weight == nil && (!isClass || !k.isWeighted()):
		return true
	case !k.isWeighted():
		k.Faults.Errorf(clause, "clause", "a clause has a weight only with match: weighted")
	case !isClass:
		k.Faults.Errorf(clause, "clause", "only a class's clause has a weight").Hintf("weigh a cell for a class: toxic :- _nitro(A, B, C) with 1.5")
	case clause.Weight == nil:
		k.Faults.Errorf(clause, "clause", "with match: weighted, each clause of a class has a weight").Hintf("end it as in: with 1.5")
	case len(args) > 0:
		k.Faults.Errorf(clause.Heads[0], "arguments", "with match: weighted, a class has no arguments")
	default:
		k.weightOf[clause], k.weighted = len(k.weighted), append(k.weighted, clause)
		return true
	}
	return false
}

func (k *block) planWeights() {
	for _, clause := range k.weighted {
		name, _ := lang.Atom(clause.Heads[0])
		weight := patterns.Weight{Class: k.heads[name.Text].class, Least: int64(min(len(clause.Body), 1)), Value: k.Constant(clause.Weight)}
		if !(math.Abs(weight.Value) <= maxWeight) {
			k.Faults.Errorf(clause.Weight, "value", "a weight lies between -%g and %g", maxWeight, maxWeight)
		}
		if _, least := counted(clause); least != nil {
			weight.Least = int64(k.WholeNumber("the count", least, 1, maxLeast))
		}
		k.step.Library.Weights = append(k.step.Library.Weights, weight)
	}
}
