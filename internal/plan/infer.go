package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/lang"
)

// Infer concludes a variable by fuzzy rules. Each Formula in its RuleBase is an Expr.
type Infer struct {
	Variable *Variable
	RuleBase *fuzzy.RuleBase
	Rows     []Row          // what each row of the RuleBase's tables came from
	Sets     []ConcludedSet // by option, where the rules conclude sets on a range
}

// ConcludedSet is the set that an option concludes, with its hedges applied. Its bounds
// are the same unless it is type-2.
type ConcludedSet struct {
	Term         *Term
	Lower, Upper fuzzy.Shape
	Low, High    float64 // the defuzzifier sees it between these
}

// Row is one conclusion of a rule. The conclusion is nil for a rule that only
// competes in its group's activation.
type Row struct {
	Rule       *Rule
	Conclusion lang.Expr
}

// Reads implements Step.
func (s *Infer) Reads(visit func(Slot)) {
	for _, table := range slices.Concat(s.RuleBase.Overrides, s.RuleBase.Rules, s.RuleBase.Lower) {
		for i, slot := range table.Rows {
			if i%table.Width > 0 {
				visit(Slot(slot))
			}
		}
		for _, screen := range table.Screens {
			visit(Slot(screen.Slot))
		}
	}
	for _, option := range s.RuleBase.Options {
		for _, number := range []fuzzy.Formula{option.Number, option.LowerNumber} {
			if number != nil {
				Reads(number.(Expr), visit)
			}
		}
	}
}

// Writes visits the slots that the step leaves for later steps.
func (s *Infer) Writes(visit func(Slot)) {
	for i := range s.RuleBase.Graded {
		visit(Slot(s.RuleBase.Degrees + i))
	}
	visit(Slot(s.RuleBase.Value))
	visit(Slot(s.RuleBase.ByTerms))
	if composition, ok := s.RuleBase.Defuzzifier.(*fuzzy.Composition); ok {
		for i := range composition.Sets[0] {
			visit(Slot(composition.Elements) + Slot(i))
		}
	}
}

// IsHarmless reports whether a number is finite even where its rule does not
// fire, so that adding it needs no branch.
func (m *Model) IsHarmless(number Expr) bool {
	switch number := number.(type) {
	case Const:
		return true
	case *Inverse:
		_, isSigmoid := number.Shape.(fuzzy.Sigmoid)
		_, isConcave := number.Shape.(fuzzy.Concave)
		return !isSigmoid && !isConcave
	case *Linear:
		return !slices.ContainsFunc(number.Terms, func(term Scaled) bool {
			return !slices.ContainsFunc(m.Inputs, func(v *Variable) bool { return v.Value == term.Slot && !v.Optional })
		})
	}
	return false
}
