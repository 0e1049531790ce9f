package system

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func (f *flattener) variables(model *plan.Model) {
	for _, v := range model.Variables {
		f.Declare(v.Syntax.Role, Name(v, v.Name))
	}
	for _, v := range model.Variables {
		f.variable(v)
	}
}

func (f *flattener) variable(compiled *plan.Variable) {
	v, syntax := f.Variable(compiled.Name), compiled.Syntax
	switch {
	case syntax.Value != nil:
		f.Unsupported(syntax.Value, "this format cannot compute a variable").Hintf("only rules can give %s its value there", lang.Quote(v.Name.Text))
		return
	case compiled.Kind != plan.Number || syntax.Signal || syntax.Type != nil:
		f.Unsupported(v, "in this format, a variable can only be a number")
		return
	case v.IsInput() && compiled.Optional:
		f.Unsupported(v, "in this format, an input cannot be optional or have a default")
	case v.Role == lang.Internal:
		f.Warnings.Add(lang.Warnf(v, "unsupported", "%s becomes an output, since this format hides no variable", lang.Quote(v.Name.Text)))
	}
	v.Low, v.High, v.column, v.Aggregate = compiled.Low, compiled.High, compiled.Column, "max"
	if syntax.Range != nil {
		v.Outside = "clamp"
	}
	terms := compiled.Terms
	for _, statement := range f.items(syntax.Body) {
		switch statement := statement.(type) {
		case *lang.Term:
			f.term(v, statement, terms[0])
			terms = terms[1:]
		case *lang.Setting:
			f.hold(statement)
			f.setting(v, statement)
			v.Doc = append(v.Doc, f.release()...)
		default:
			f.hold(statement)
		}
	}
	v.Doc = append(v.Doc, f.release()...)
}

func (f *flattener) term(v *Variable, syntax *lang.Term, compiled *plan.Term) {
	var value lang.Expr
	if c := compiled.Corners; syntax.Value == nil {
		value, v.partition = CallOf(syntax, "triangle", c[0], c[1], c[3]), append(v.partition, len(v.Terms))
	} else {
		value = f.formula(syntax.Value)
	}
	v.AddTerm(syntax.Name, value).Notes = f.notes(syntax)
}

func (f *flattener) setting(v *Variable, setting *lang.Setting) {
	switch word := lang.Text(setting.Value); setting.Name.Text {
	case "outside":
		v.Outside = word
	case "defuzzify":
		v.Defuzzify = word
	case "aggregate":
		v.Aggregate = word
	case "pass":
		v.Pass = word
	case "default":
		for _, choice := range lang.Operands(f.folded(setting.Value), "or") {
			if number, ok := choice.(*lang.Number); ok {
				v.Default = number
			} else if v.Previous = lang.Text(choice) == "previous"; !v.Previous {
				f.Unsupported(choice, "in this format, a default can only be a plain number")
			}
		}
	case "column", "fixed":
	default:
		f.Unsupported(setting, "this format has no setting %s", setting.Name.Text)
	}
}

func (f *flattener) settleAll(*plan.Model) {
	concluded, read := f.concluded(), f.Read()
	for _, v := range f.Outputs() {
		_, isRead := read[v]
		f.settle(v, concluded[v], isRead)
	}
	f.checkComplements()
}

// settle spells out how a concluded variable gets its value, given how often each
// term is concluded.
func (f *flattener) settle(v *Variable, concluded map[string]int, isRead bool) {
	numbers, repeats := false, false
	for _, term := range v.Terms {
		count := concluded[term.Name.Text]
		numbers, repeats = numbers || !v.IsSet(term) && (count > 0 || concluded == nil), repeats || count > 1
	}
	// The centroid of singletons is their weighted average, unless aggregation merges rules.
	isAverage := v.Defuzzify == "" || v.Defuzzify == Centroid && (v.Aggregate == "sum" || !repeats)
	if isAverage && (numbers || len(v.Terms) == 0) {
		v.Defuzzify = WeightedAverage
	}
	if v.Defuzzify, v.Pass = cmp.Or(v.Defuzzify, Centroid), cmp.Or(v.Pass, "degree"); !isRead {
		v.Pass = ""
	}
	for i, term := range v.Terms {
		at, isSpike := spike(term.Value)
		if _, isBare := slices.BinarySearch(v.partition, i); isBare && v.Weighted() {
			shape, _ := ShapeOf(term.Value)
			at, isSpike = shape.Params[1], true
		}
		if isSpike {
			term.Value = Number(term.Value, at)
		}
		if shape, _ := ShapeOf(term.Value); v.Weighted() && v.IsSet(term) && (shape.Name != "ramp" || shape.Height != 1) {
			f.Unsupported(term, "other tools take another number for this shape under %s", v.Defuzzify).Hintf("make the term a number")
		}
	}
	switch {
	case v.Weighted() || numbers:
		if v.Outside != Saturate && v.Defuzzify != WeightedSum && WithinRange(v.Terms, v.Low, v.High) {
			v.Outside = Extend
		}
	case len(v.partition) > 0:
		f.widen(v, concluded)
	default:
		v.Outside = Extend
	}
}

// WithinRange reports whether each term is a number in the range, so that no
// average of them can leave it.
func WithinRange(terms []*lang.Term, low, high float64) bool {
	return !slices.ContainsFunc(terms, func(term *lang.Term) bool {
		number, ok := term.Value.(*lang.Number)
		return !ok || number.Value < low || number.Value > high
	})
}

// widen stretches a range over the end triangles of its even partition, which fzr
// keeps whole and other tools would cut.
func (f *flattener) widen(v *Variable, concluded map[string]int) {
	low, high := v.Low, v.High
	for i, term := range v.Terms {
		shape, ok := ShapeOf(term.Value)
		if _, isBare := slices.BinarySearch(v.partition, i); isBare {
			v.Low, v.High = min(v.Low, shape.Params[0]), max(v.High, shape.Params[2])
		} else if concluded[term.Name.Text] > 0 && (!ok || shape.Set().Low < low || shape.Set().High > high) {
			f.Unsupported(term, "this term is cut at the range and the even partition beside it is not, which this format cannot tell apart").
				Hintf("give every term of %s a shape", lang.Quote(v.Name.Text))
		}
	}
	v.Outside, v.widened = Extend, true
}

// checkComplements refuses a complement on a widened range, over all of which it
// would reach.
func (f *flattener) checkComplements() {
	for block, is := range f.Conclusions {
		if f.Subject(is).widened && !block.HedgesFiring && liftsZero(is) {
			f.Unsupported(is, "this complement ends at the range and the even partition does not, which this format cannot tell apart").
				Hintf("give every term of %s a shape", lang.Text(is.Subject))
		}
	}
}
