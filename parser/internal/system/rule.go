package system

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Rule reads `if … then … with w`, as .fll and .fcl spell it. Where conclusions
// differ in weight, each run of one weight becomes a rule.
func (s *Scanner) Rule() (rules []*lang.Rule) {
	start := s.Here()
	s.operators = 0
	s.Expect("if")
	condition := s.condition()
	s.Expect("then")
	var rule *lang.Rule
	for more := true; more; {
		if rule == nil {
			rule = &lang.Rule{Condition: condition}
		}
		rule.Conclusions = Append(rule.Conclusions, s.conclusion())
		weighted := s.Accept("with")
		if weighted {
			rule.Weight = Finite(s.Number())
			if rule.Weight.Value == 1 {
				rule.Weight = nil
			}
		}
		if more = s.Accept(",") || s.Accept("and"); weighted || !more {
			rule.Pos = s.Since(start)
			rules, rule = append(rules, rule), nil
		}
		if len(rules) > lang.MaxNesting {
			panic(lang.Errorf(start, "limit", "this rule has more than %d weights", lang.MaxNesting))
		}
	}
	return rules
}

func (s *Scanner) condition() lang.Expr {
	if s.FromLeft {
		return s.chain(s.factor, Binary, "and", "or")
	}
	return s.chain(func() lang.Expr { return s.chain(s.factor, Binary, "and") }, Binary, "or")
}

func (s *Scanner) factor() lang.Expr {
	start := s.Here()
	switch {
	case s.Accept("("):
		inner := s.nested(s.condition)
		s.Expect(")")
		return inner
	case s.Accept("not"):
		inner := s.nested(s.factor)
		return &lang.Unary{Pos: s.Since(start), Op: "not", X: inner}
	}
	return s.phrase()
}

func (s *Scanner) conclusion() lang.Expr {
	if s.Accept("(") {
		inner := s.nested(s.conclusion)
		s.Expect(")")
		return inner
	}
	return s.phrase()
}

// phrase reads `variable is hedges term`.
func (s *Scanner) phrase() *lang.Is {
	subject := s.Word("a variable")
	s.Expect("is")
	is := &lang.Is{Subject: subject, Term: s.Word("a term")}
	for !endsPhrase(s.PeekWord()) && stdlib.Hedges.Find(strings.ToLower(is.Term.Text)) != nil {
		if len(is.Hedges) == lang.MaxNesting {
			panic(lang.Errorf(is.Term, "limit", "this term has more than %d hedges", lang.MaxNesting))
		}
		is.Hedges = append(is.Hedges, Name(is.Term, strings.ToLower(is.Term.Text)))
		is.Term = s.Word("a term")
	}
	is.Pos = subject.To(is.Term.Pos)
	return is
}

func endsPhrase(word string) bool {
	return slices.Contains([]string{"", "and", "or", "then", "with", "rule", "end_ruleblock"}, strings.ToLower(word))
}

// Phrases calls visit on each `variable is term` in a condition.
func Phrases(condition lang.Expr, visit func(*lang.Is)) {
	lang.Inspect(condition, func(e lang.Expr) bool {
		is, isPhrase := e.(*lang.Is)
		if isPhrase {
			visit(is)
		}
		return !isPhrase
	})
}

// AllPhrases is Phrases for a rule's condition and its conclusions.
func AllPhrases(rule *lang.Rule, visit func(*lang.Is)) {
	Phrases(rule.Condition, visit)
	for _, conclusion := range rule.Conclusions {
		Phrases(conclusion, visit)
	}
}

// Hedged reports whether a phrase changes its term.
func Hedged(is *lang.Is) bool { return len(is.Hedges) > 0 || is.Power != nil }

// liftsZero reports whether a phrase may be above 0 where its term is not.
func liftsZero(is *lang.Is) bool {
	return is.Term.Text == "any" || slices.ContainsFunc(is.Hedges, func(word *lang.Name) bool { return word.Text == "not" || word.Text == "any" })
}

// Uses reports whether a condition of the block holds the connective.
func (b *Block) Uses(connective string) bool {
	isJoint := func(e lang.Expr) bool {
		joint, ok := e.(*lang.Binary)
		return ok && joint.Op == connective
	}
	return slices.ContainsFunc(b.Rules, func(rule *lang.Rule) bool { return holds(rule.Condition, isJoint) })
}

// holds reports whether any part of a condition passes the test.
func holds(condition lang.Expr, test func(lang.Expr) bool) (found bool) {
	lang.Inspect(condition, func(e lang.Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// Concludes reports whether one of the block's conclusions passes the test.
func (b *Block) Concludes(test func(*lang.Is) bool) bool {
	return slices.ContainsFunc(b.Rules, func(rule *lang.Rule) bool {
		return slices.ContainsFunc(rule.Conclusions, func(e lang.Expr) bool { return test(e.(*lang.Is)) })
	})
}

// ConcludesSet reports whether a conclusion is a fuzzy set, which implication
// shapes, and not a number.
func (s *System) ConcludesSet(is *lang.Is) bool {
	v := s.Subject(is)
	return v != nil && !v.Weighted() && v.Term(is.Term.Text) != nil && v.IsSet(v.Term(is.Term.Text))
}

// Read finds the concluded variables that conditions speak of. It says of each
// whether it matters that its terms read 0 where no rule has fired.
func (s *System) Read() map[*Variable]bool {
	read := map[*Variable]bool{}
	for _, rule := range s.Rules {
		negates := holds(rule.Condition, isNot)
		Phrases(rule.Condition, func(is *lang.Is) {
			if v := s.Subject(is); v != nil && !v.IsInput() {
				read[v] = read[v] || negates || liftsZero(is) || v.Default != nil || v.Previous
			}
		})
	}
	return read
}

func isNot(e lang.Expr) bool {
	_, ok := e.(*lang.Unary)
	return ok
}
