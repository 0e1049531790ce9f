package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/defuzzify"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A Term is an element, a list of degrees, a set on a range, or else an
// expression: a formula for its degree, or a number that rules conclude.
type Term struct {
	*plan.Term
	owner   *Variable
	syntax  lang.Expr // nil for an element or a bare name
	Element int       // its index, or -1
	degrees []float64
	set     stdlib.Set
	crisp   bool // its shape or formula is

	// Of a set that Tsukamoto's rules can conclude.
	monotone fuzzy.Monotone
	height   float64

	lower, upper *Term // of a type-2 term; no model can name them

	state   Progress
	reading Operand
	fired   []plan.Slot // the aggregated firing of the options that conclude it
}

func (v *Variable) concluded() bool { return v.Syntax.Role != lang.Input && v.Syntax.Value == nil }

// isNumber reports whether concluding the term gives a number, and not a set.
func (t *Term) isNumber() bool {
	return t.owner.Kind == plan.Number && (t.set.Shape == nil || t.set.Low == t.set.High)
}

// shapeTerms works out the terms that are fixed, once. It reports false on a cycle.
func (c *Checker) shapeTerms(v *Variable, use lang.Node) bool {
	return c.Once(&v.shaped, "the terms of "+lang.Quote(v.Name), "", use, func() { c.shapeEach(v) })
}

func (c *Checker) shapeEach(v *Variable) {
	var bare []*Term
	for _, t := range v.AllTerms {
		switch {
		case t.Element >= 0:
		case v.Kind == plan.Set && t.syntax == nil:
			c.Faults.Errorf(t, "term", "a term over elements lists their degrees").Hintf("write %s = [0.2, 1, …]", lang.Quote(t.Name))
			t.degrees = make([]float64, len(v.Elements))
		case v.Kind == plan.Set:
			t.degrees = c.degreeList(v, t.syntax)
		case t.syntax == nil:
			bare = append(bare, t)
		case intervalCall(t.syntax) != nil:
			c.shapeInterval(t)
		default:
			c.shapeTerm(t)
		}
	}
	c.partition(v, bare)
	for _, t := range v.AllTerms {
		t.Shape, t.Corners, t.Degrees, t.Syntax = t.set.Shape, t.set.Corners, t.degrees, t.syntax
		if v.concluded() && v.Kind == plan.Number && t.set.Shape == nil {
			c.Skip(t.syntax) // no rule may conclude it
		}
		t.AsGiven = t.set.Shape != nil && c.seesGiven(t)
		if t.lower != nil {
			t.Lower, t.Upper = t.lower.set.Shape, t.upper.set.Shape
			t.lower.AsGiven, t.upper.AsGiven = t.AsGiven, t.AsGiven
		}
	}
	c.checkSymmetric(v)
}

// partition spreads triangles evenly, with the first and last centred on the
// range's ends.
func (c *Checker) partition(v *Variable, terms []*Term) {
	low, high := v.Low, v.High
	if len(terms) > 0 && !v.ranged() {
		c.Faults.Errorf(terms[0], "term", "bare terms share out a range, and %s has none", lang.Quote(v.Name)).
			Hintf("write %s 0..10 { … }", lang.Quote(v.Name))
		low, high = 0, 1
	}
	peak := func(i int) float64 {
		if len(terms) == 1 {
			return []float64{low, low/2 + high/2, high}[i+1]
		}
		if i == len(terms)-1 {
			return high
		}
		return low + (high-low)*float64(i)/float64(len(terms)-1)
	}
	for i, t := range terms {
		t.set, _ = stdlib.Shapes.Find("triangle").New([]float64{peak(i - 1), peak(i), peak(i + 1)}) // in order
	}
}

func (c *Checker) shapeTerm(t *Term) {
	v, body := t.owner, lang.Unparen(t.syntax)
	t.height = 1
	if product, ok := body.(*lang.Binary); ok && product.Op == "*" && shapeCall(product.Y) != nil {
		if height, ok := product.X.(*lang.Number); ok {
			t.height, body = height.Value, product.Y
			if t.height <= 0 || t.height > 1 {
				c.Faults.Errorf(height, "term", "a term's height lies above 0 and at most at 1")
			}
		}
	}
	if call := shapeCall(body); call != nil {
		t.set = c.shape(call)
		t.crisp = isCrispSet(t.set)
		t.monotone, _ = t.set.Shape.(fuzzy.Monotone)
		if t.height != 1 {
			t.set.Shape = fuzzy.Scaled{Height: t.height, Shape: t.set.Shape}
		}
	} else if v.Kind == plan.FuzzyNumber || v.concluded() && describes(t.syntax, v) {
		t.set, t.crisp = c.formulaSet(t), c.isCrisp(t.syntax)
	}
}

func shapeCall(e lang.Expr) *lang.Call {
	if call, ok := e.(*lang.Call); ok && stdlib.Shapes.Find(call.Func.Text) != nil {
		return call
	}
	return nil
}

// describes reports whether an expression is a formula of the variable itself.
func describes(e lang.Expr, v *Variable) (found bool) {
	lang.Inspect(e, func(e lang.Expr) bool {
		name, isName := e.(*lang.Name)
		found = found || isName && name.Text == v.Name || shapeCall(e) != nil
		call, isCall := e.(*lang.Call)
		return !isCall || call.Func.Text != "previous"
	})
	return found
}

// shape builds a built-in shape. After a fault it returns a stand-in.
func (c *Checker) shape(call *lang.Call) stdlib.Set {
	shape, before := stdlib.Shapes.Find(call.Func.Text), len(c.Faults)
	if c.takes(shape.Builtin, call) {
		set, err := shape.New(c.constants(call.Args))
		if err == nil {
			return set
		}
		if len(c.Faults) == before {
			c.Faults.Errorf(call, "term", "this %s is not valid: %v", shape.Name, err).Hintf("it reads: %s", shape.Signature())
		}
	}
	standIn, _ := stdlib.Shapes.Find("gauss").New([]float64{0, 1})
	return standIn
}

// formulaSet makes a fixed set of a formula, which must read only its variable.
func (c *Checker) formulaSet(t *Term) stdlib.Set {
	v := t.owner
	set := stdlib.Set{Probes: []float64{}, Rough: true, Saturates: true, Low: math.Inf(-1), High: math.Inf(1)}
	in := c.topScope()
	in.local, in.owner, in.position, in.given = true, v, plan.Arg{}, plan.Arg{}
	formula := c.number(t.syntax, in).Expr
	set.Shape = plan.ShapeExpr{Expr: plan.Apply(op.Unit, formula)}
	fixed := true
	plan.Reads(formula, func(plan.Slot) { fixed = false })
	if !fixed || !v.ranged() {
		c.Faults.Errorf(t.syntax, "term", "this set needs a range on %[1]s, and may depend on %[1]s alone", lang.Quote(v.Name))
		set.Shape = plan.ShapeExpr{Expr: plan.Const(1)}
		return set
	}
	lang.Inspect(t.syntax, func(e lang.Expr) bool {
		if call := shapeCall(e); call != nil {
			part := c.shape(call)
			set.Corners, set.Probes = append(set.Corners, part.Corners...), append(set.Probes, part.Probes...)
		} else if number, ok := e.(*lang.Number); ok { // a narrow feature lies at a number that the formula names
			set.Probes = append(set.Probes, number.Value, -number.Value)
			if math.Abs(set.Shape.At(math.Nextafter(number.Value, v.Low))-set.Shape.At(math.Nextafter(number.Value, v.High))) > 1e-9 {
				set.Corners = append(set.Corners, number.Value)
			}
		}
		return true
	})
	const probes = 1000
	for i := range probes {
		if x := v.Low + (v.High-v.Low)*(float64(i)+0.5)/probes; !value.IsFinite(formula.Eval(nil, x)) {
			c.Faults.Errorf(t.syntax, "term", "this formula is undefined at %s = %.6g", lang.Quote(v.Name), x)
			break
		}
	}
	return set
}

// row lists a discrete term's degree for each element.
func (t *Term) row() []float64 {
	if t.degrees == nil {
		t.degrees = make([]float64, len(t.owner.Elements))
		t.degrees[t.Element] = 1
	}
	return t.degrees
}

// Degree returns a term's degree as rules read it. Its variable is defined.
func (c *Checker) Degree(t *Term, use lang.Node) Operand {
	v := t.owner
	name := v.Name + " is " + t.Name
	sound := c.Once(&t.state, name, "", use, func() {
		if v.Infer != nil && v.pass != "value" {
			t.reading = c.concludedDegree(t)
		} else {
			t.reading = c.degreeAtValue(t)
		}
		t.Degree = c.Store(name, t.reading.Expr)
		t.reading.Expr, t.reading.isDegree, t.reading.risky = t.Degree, true, false
		t.reading.Ring = max(t.reading.Ring, v.Ring)
		if len(t.reading.Absent) > 0 {
			t.reading.Absent = []plan.Slot{t.Degree}
		}
	})
	if !sound {
		return faulty
	}
	return t.reading
}

// degreeAtValue is the degree of the variable's own value in the term.
func (c *Checker) degreeAtValue(t *Term) Operand {
	v := t.owner
	result := v.Read(v.Seen)
	switch {
	case v.Kind == plan.Category:
		result.Expr = plan.Apply(op.Equal, v.Value, plan.Const(t.Element))
	case v.Kind == plan.Set && v.pass == "value":
		indices := make([]float64, len(v.Elements))
		for i := range indices {
			indices[i] = float64(i)
		}
		atStrongest := &plan.Member{Shape: fuzzy.Polyline{X: indices, Y: t.row()}, X: plan.Slot(v.Infer.RuleBase.Value)}
		result.Expr = when(plan.Slot(v.Infer.RuleBase.ByTerms), atStrongest, &plan.Height{Set: v.Value, Term: t.row()})
	case v.Kind == plan.Set && t.Element >= 0:
		result.Expr = v.Value + plan.Slot(t.Element)
	case v.Kind == plan.Set:
		result.Expr = &plan.Height{Set: v.Value, Term: t.row()}
	case v.Kind == plan.FuzzyNumber:
		term := &fuzzy.Possibility{Term: t.set.Shape, Turns: defuzzify.Turns(t.set, v.Low, v.High)}
		corners := v.corners
		if t.AsGiven {
			corners = v.Value
			term.Turns = slices.Sorted(slices.Values(slices.Concat(term.Turns, t.set.Corners)))
		}
		return unknownIfAbsent(result, &plan.Possibility{Term: term, Corners: corners})
	case v.concluded() && t.set.Shape == nil: // a number, and no set
		return unknownIfAbsent(result, plan.Const(0))
	default:
		result = c.membership(t, result, v.Crisp, c.topScope())
		if exact, ok := c.exactSlots[v.Crisp]; ok { // a term cannot be read at a lower bound
			result.Expr, result.Absent = when(missing(exact), unknown, result.Expr), append(slices.Clip(result.Absent), exact)
		}
	}
	return result
}

// membership is the degree of a number in a term on a range. What is crisp in the term
// sees the number as it was given, before any clamp.
func (c *Checker) membership(t *Term, number Operand, given plan.Expr, in scope) Operand {
	if t.owner.outside == "saturate" {
		given = number.Expr
	}
	if t.AsGiven {
		number.Expr = given
	}
	if t.set.Shape != nil {
		return unknownIfAbsent(number, &plan.Member{Shape: t.set.Shape, X: number.Expr})
	}
	in.owner, in.position, in.given, in.group = t.owner, number.Expr, given, c.topGroup
	formula := c.number(t.syntax, in)
	formula = c.finite(merged(formula.Expr, formula, number), t.syntax, in)
	return unknownIfAbsent(formula, plan.Apply(op.Unit, formula.Expr))
}

// concludedDegree reads a term from the rules that concluded its variable or,
// where the value is a default or an override's number, at that value.
func (c *Checker) concludedDegree(t *Term) Operand {
	v := t.owner
	if v.Kind == plan.Set && v.pass == "set" {
		return c.degreeAtValue(t)
	}
	parts := make([]plan.Expr, len(t.fired))
	for i, slot := range t.fired {
		parts[i] = slot
	}
	join := op.Norm(v.aggregate)
	if v.Kind == plan.Number && v.pass == "set" && t.set.Shape != nil {
		parts, join = nil, op.Max
		for _, other := range v.AllTerms {
			for _, slot := range other.fired {
				overlap := defuzzify.Overlap(t.set, other.set, v.Low, v.High)
				parts = append(parts, plan.Apply(op.Min, slot, plan.Const(overlap)))
			}
		}
	}
	var firing plan.Expr = plan.Const(0)
	for i, part := range parts {
		if i > 0 {
			part = plan.Apply(join, firing, part)
		}
		firing = part
	}
	if v.orZero {
		return Operand{Expr: firing}
	}
	result := c.degreeAtValue(t)
	if v.Default == nil && !slices.ContainsFunc(v.Infer.RuleBase.Options, func(o fuzzy.Option) bool { return o.Direct }) {
		result.Expr = unknown
	}
	result.Expr = when(plan.Slot(v.Infer.RuleBase.ByTerms), firing, result.Expr)
	return result
}
