package fuzzylite

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// argument is what a Function calls the number that it is applied to.
const argument = "x"

// Extras are the settings of a fuzzylite file that have no place in a System.
type Extras struct {
	Disabled     map[lang.Statement]bool   // variables and blocks
	TakagiSugeno map[*system.Variable]bool // its defuzzifier inverts no shape
}

// NewExtras starts with everything enabled.
func NewExtras() Extras { return Extras{map[lang.Statement]bool{}, map[*system.Variable]bool{}} }

// Interpret rewrites a system that was read, so that it means in fzr what it means
// in fuzzylite.
func Interpret(s *system.System, extras Extras) {
	if len(s.Faults) > 0 {
		return
	}
	if len(extras.Disabled) > 0 {
		disable(s, extras.Disabled)
	}
	for _, block := range s.Blocks {
		block.HedgesFiring = block.HedgesFiring || s.FromFuzzylite
	}
	read := s.Read()
	for v, zeroMatters := range read {
		if v.Pass, v.Aggregate = "degree", cmp.Or(v.Aggregate, "sum"); zeroMatters {
			v.Pass = system.DegreeOrZero
		}
	}
	for _, v := range s.Outputs() {
		if v.Default != nil && v.Outside == system.Saturate {
			v.Default = system.Number(v.Default, min(max(v.Default.Value, v.Low), v.High))
		}
	}
	interpretTerms(s, extras)
	if len(read) == 0 {
		return
	}
	if early := firstEarlyRead(s); early != nil {
		s.Unsupported(early, "this rule reads %s before the last rule that concludes it, so fuzzylite's answer depends on their order", lang.Text(early.Subject)).
			Hintf("move it below the rules that conclude %s", lang.Text(early.Subject))
	}
}

// disable takes out what is switched off. A block's rules stay as comments.
func disable(s *system.System, disabled map[lang.Statement]bool) {
	isOff := func(e lang.Expr) bool {
		is, ok := e.(*lang.Is)
		return ok && disabled[s.Subject(is)]
	}
	for _, block := range s.Blocks {
		block.Rules = slices.DeleteFunc(block.Rules, func(rule *lang.Rule) bool {
			kept := slices.DeleteFunc(slices.Clone(rule.Conclusions), isOff)
			if len(kept) == 0 && block.Activation != nil && !disabled[block] {
				s.Unsupported(rule, "this rule concludes only disabled variables, and yet counts in its block's activation")
			}
			if len(kept) == 0 || disabled[block] {
				block.Doc = append(block.Doc, system.Doc("Disabled: "+lang.Text(rule))...)
				return true
			}
			rule.Conclusions = kept
			rule.Condition = system.Rewrite(rule.Condition, func(e lang.Expr) lang.Expr {
				if isOff(e) {
					return system.Number(e, 0)
				}
				return e
			})
			return false
		})
	}
	for _, v := range s.Outputs() {
		if disabled[v] {
			v.Default, v.Previous = nil, false
		}
	}
}

// firstEarlyRead finds a condition that comes before a writer of its variable.
func firstEarlyRead(s *system.System) (early *lang.Is) {
	read := map[*system.Variable]*lang.Is{}
	for _, rule := range s.Rules {
		system.Phrases(rule.Condition, func(is *lang.Is) {
			if v := s.Subject(is); v != nil && !v.IsInput() && read[v] == nil && is.Term.Text != "any" {
				read[v] = is
			}
		})
		for _, conclusion := range rule.Conclusions {
			if early = read[s.Subject(conclusion.(*lang.Is))]; early != nil {
				return early
			}
		}
	}
	return nil
}

// interpretTerms finishes the terms that ReadTerm began.
func interpretTerms(s *system.System, extras Extras) {
	inputs := s.Inputs()
	known := map[*system.Variable]bool{} // whose values fuzzylite has worked out by now
	for _, v := range slices.Concat(inputs, s.Outputs()) {
		for _, term := range v.Terms {
			s.Try(func() {
				call, _ := term.Value.(*lang.Call)
				switch {
				case call != nil && call.Func.Text == Linear:
					factors := call.Args
					if len(factors) > len(inputs) { // the last is the constant, however many come before
						factors = append(factors[:len(inputs):len(inputs)], factors[len(factors)-1])
					}
					term.Value = bind(s, v, known, system.Linear(call, factors, inputs), "")
				case call != nil && call.Func.Text == Function:
					term.Value = bind(s, v, known, call.Args[0], argument)
				case v.Weighted():
					term.Value = concludedNumber(v, term.Value, extras.TakagiSugeno[v])
				}
				_, isShape := system.ShapeOf(term.Value)
				if s.FromFuzzylite && !isShape && !v.IsInput() && !v.Weighted() && v.Defuzzify != "" && !v.IsSet(term) {
					term.Value = levelSet(v, term.Value)
				}
			})
		}
		known[v] = true
	}
}

// bind resolves the names in a formula of one of the owner's terms.
func bind(s *system.System, owner *system.Variable, known map[*system.Variable]bool, formula lang.Expr, argument string) lang.Expr {
	return system.Substitute(formula, func(name *lang.Name) lang.Expr {
		switch v := s.Variable(name.Text); {
		case name.Text == argument && owner.Weighted():
			return system.Call(name, "firing")
		case name.Text == argument:
			return system.Name(name, owner.Name.Text)
		case v == nil:
		case !v.IsInput() && !known[v]:
			panic(lang.Errorf(name, "unsupported", "fuzzylite works out %s only after this formula, which so reads its value from the record before", name.Text).
				Hintf("an output's formula can read the inputs, and the outputs declared above it"))
		case v.IsInput() && v != owner && v.Outside == system.Saturate:
			return system.Call(name, "clamp", name, system.Number(name, v.Low), system.Number(name, v.High))
		}
		return name
	})
}

// levelSet is what an integrating defuzzifier makes of a number: that degree
// across the whole range.
func levelSet(v *system.Variable, value lang.Expr) lang.Expr {
	if degree, ok := value.(*lang.Number); ok && 0 <= degree.Value && degree.Value <= 1 {
		return system.CallOf(value, "points", 0, degree.Value)
	}
	panic(lang.Errorf(value, "unsupported", "this is a number, which fuzzylite's %s takes for a degree across the whole range", v.Defuzzify).
		Hintf("a weighted average defuzzifies numbers"))
}

// inverses are the places at which monotone shapes with the parameters a and b have the
// firing degree. Unlike fzr's own shapes, fuzzylite's do not hold them to the range.
// c and d are the ends of the range at which the shape is 1 and 0.
var inverses = map[string]system.Template{
	"sigmoid": "when(gt(firing(), 0.999999), c, when(lt(firing(), 0.000001), d, a + log(firing()/(1 - firing()))/b))",
	"s_shape": "when(lt(firing(), 0.5), a + (b - a)*sqrt(firing()/2), b - (b - a)*sqrt((1 - firing())/2))",
	"z_shape": "when(gt(firing(), 0.5), a + (b - a)*sqrt((1 - firing())/2), b - (b - a)*sqrt(firing()/2))",
	"concave": "when(lt(firing(), 1), a + (b - a)*(2 - 1/firing()), b)",
}

// concludedNumber is what a term stands for under a weighted defuzzifier.
func concludedNumber(v *system.Variable, value lang.Expr, takagiSugeno bool) lang.Expr {
	shape, ok := system.ShapeOf(value)
	if !ok {
		return value
	}
	call := system.CallOf(value, shape.Name, shape.Params...)
	switch {
	case takagiSugeno:
	case shape.Name == "ramp":
		return value
	case inverses[shape.Name] != "":
		return inverse(value, v, shape)
	}
	// For any other shape it takes the degree that the firing has in it.
	if degree := system.DegreeAt(call, system.Call(value, "firing")); degree != nil {
		return system.Scaled(system.Number(value, shape.Height), degree)
	}
	panic(lang.Errorf(value, "unsupported", "under a weighted defuzzifier, fuzzylite gives this shape no value that lies in it").
		Hintf("conclude a constant, or defuzzify by centroid"))
}

// asInverse recognises what inverse makes, and returns the shape that it is made of.
func asInverse(v *system.Variable, value lang.Expr) (system.Shape, bool) {
	if call, ok := value.(*lang.Call); !ok || call.Func.Text != "when" {
		return system.Shape{}, false
	}
	for name, template := range inverses {
		shape := system.Shape{Name: name, Params: template.Guess(value, 2), Height: 1}
		if lang.Text(system.Folded(inverse(value, v, shape))) == lang.Text(value) {
			return shape, true
		}
	}
	return system.Shape{}, false
}

func inverse(at lang.Node, v *system.Variable, shape system.Shape) lang.Expr {
	top, foot := v.High, v.Low
	if shape.Params[1] < 0 {
		top, foot = foot, top
	}
	formula := inverses[shape.Name].Fill(at, system.CallOf(at, "", shape.Params[0], shape.Params[1], top, foot).Args...)
	return system.Rewrite(formula, func(e lang.Expr) lang.Expr {
		if call, ok := e.(*lang.Call); ok && call.Func.Text == "firing" && shape.Height != 1 {
			return system.Template("min(1, a/b)").Fill(at, call, system.Number(at, shape.Height))
		}
		return e
	})
}
