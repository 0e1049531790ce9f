package fcl

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// finish gives what was read the meaning of its dialect.
func (r *reader) finish() {
	if len(r.Faults) > 0 {
		return
	}
	for _, block := range r.Blocks {
		r.completeOperators(block)
	}
	for _, v := range r.Outputs() {
		v.Defuzzify = cmp.Or(v.Defuzzify, system.Centroid)
		if v.Defuzzify == singletons && r.FromFuzzylite {
			v.Defuzzify = system.WeightedAverage
		}
	}
	if r.FromFuzzylite {
		fuzzylite.Interpret(r.System, r.extras)
	} else {
		r.interpret()
		r.Warnings = append(r.Warnings, r.twoReadings...)
	}
	for _, v := range r.Variables {
		if low, high, ok := v.Reach(); ok && math.IsInf(v.Low, -1) && math.IsInf(v.High, 1) { // it has no RANGE
			v.Low, v.High = low, high
		}
		for _, term := range v.Terms {
			if shape, ok := system.ShapeOf(term.Value); ok && shape.Name == "points" {
				if corners, ok := shape.Corners(); ok {
					term.Value = system.Trapezoid(corners, shape.Height).Expr(term.Value)
				}
			}
		}
	}
}

// completeOperators fills in those that a block leaves out, and hands its
// accumulation to the variables that it concludes.
func (r *reader) completeOperators(b *system.Block) {
	dualOfOr, _ := duals.Foreign(b.Or)
	b.And, b.Then = cmp.Or(b.And, dualOfOr, "min"), cmp.Or(b.Then, "min")
	dualOfAnd, _ := duals.Native(b.And)
	b.Or = cmp.Or(b.Or, dualOfAnd, "max")
	accumulation := r.accumulation[b]
	if accumulation == nil {
		return
	}
	b.Concludes(func(is *lang.Is) (conflicts bool) {
		if v := r.Subject(is); v != nil {
			if conflicts = v.Aggregate != "" && v.Aggregate != accumulation.Text; conflicts {
				r.Unsupported(accumulation, "%s is accumulated in two different ways", v.Name.Text).Hintf("give each block that concludes it the same ACCU")
			}
			v.Aggregate = accumulation.Text
		}
		return conflicts
	})
}

// interpret gives the meaning of the standard, and jFuzzyLogic's where that is silent.
func (r *reader) interpret() {
	for _, v := range r.Variables {
		for _, term := range v.Terms {
			if call, ok := term.Value.(*lang.Call); ok && call.Func.Text == fuzzylite.Function {
				term.Value = call.Args[0]
			} else if _, ok := term.Value.(*lang.Number); ok && v.IsInput() {
				term.Value = system.Call(term.Value, "singleton", term.Value)
			}
		}
	}
	read := r.Read()
	for _, v := range r.Outputs() {
		v.Aggregate = cmp.Or(v.Aggregate, "sum")
		hasSets := slices.ContainsFunc(v.Terms, v.IsSet)
		if v.Defuzzify == singletons {
			v.Defuzzify = system.Centroid
		}
		if v.Defuzzify == system.Centroid && v.Aggregate == "sum" && !hasSets {
			v.Defuzzify = system.WeightedAverage
		}
		if _, isRead := read[v]; isRead && hasSets {
			v.Pass = "value"
		}
	}
	r.mergeSingletons()
}

// mergeSingletons has rules conclude the first of several terms of one value,
// since accumulation joins whatever lies in one place.
func (r *reader) mergeSingletons() {
	type place struct {
		*system.Variable
		value string
	}
	first, merged := map[place]string{}, map[*lang.Term]string{}
	for _, is := range r.Conclusions {
		v := r.Subject(is)
		if v == nil || v.Weighted() || v.Term(is.Term.Text) == nil {
			continue
		}
		if term := v.Term(is.Term.Text); merged[term] == "" {
			key := place{v, lang.Text(term.Value)}
			if first[key] == "" || v.IsSet(term) {
				first[key] = term.Name.Text
			}
			merged[term] = first[key]
		}
		is.Term.Text = merged[v.Term(is.Term.Text)]
	}
}

// A scope is a function block. Its names are found as spelled, or else in any case.
type scope struct {
	name      string
	variables map[string]*system.Variable
}

func folded(name string) string { return "\n" + strings.ToLower(name) } // unlike any name as spelled

func (s *scope) add(name string, v *system.Variable) {
	s.variables[name], s.variables[folded(name)] = v, cmp.Or(s.variables[folded(name)], v)
}

func (s *scope) variable(name string) *system.Variable {
	return cmp.Or(s.variables[name], s.variables[folded(name)])
}

// declared spells a variable's name as the system has it.
func (s *scope) declared(name *lang.Name) lang.Expr {
	if v := s.variable(name.Text); v != nil {
		return system.Name(name, v.Name.Text)
	}
	return name
}

// resolve spells the names in rules as they are declared. The compiler reports
// those that are not.
func (s *scope) resolve(blocks []*system.Block) {
	terms := map[*system.Variable]map[string]string{}
	resolved := map[*lang.Is]bool{} // rules can share a condition
	respell := func(is *lang.Is) {
		v := s.variable(is.Subject.(*lang.Name).Text)
		if v == nil || resolved[is] {
			return
		}
		if terms[v] == nil {
			terms[v] = map[string]string{folded("any"): "any"}
			for _, term := range v.Terms {
				terms[v][folded(term.Name.Text)] = term.Name.Text
			}
		}
		if is.Subject, resolved[is] = system.Name(is.Subject, v.Name.Text), true; v.Term(is.Term.Text) == nil {
			is.Term.Text = cmp.Or(terms[v][folded(is.Term.Text)], is.Term.Text)
		}
	}
	for _, block := range blocks {
		for _, rule := range block.Rules {
			system.AllPhrases(rule, respell)
		}
	}
}
