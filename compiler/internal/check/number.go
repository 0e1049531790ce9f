package check

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// number lowers an expression that must give a number. A degree is one.
func (c *Checker) number(e lang.Expr, in scope) Operand {
	switch e := lang.Unparen(e).(type) {
	case *lang.Number:
		return Operand{Expr: plan.Const(c.exactNumber(e))}
	case *lang.Name:
		return c.named(e, in)
	case *lang.Attribute:
		return c.attribute(e, in)
	case *lang.Aggregate:
		return c.aggregate(e, in)
	case *lang.Engine: // reported with its declaration
		return faulty
	case *lang.Call:
		return c.call(e, in)
	case *lang.In:
		return c.among(e, in.exactly())
	case *lang.String:
		if in.times != nil {
			return Operand{Expr: plan.Const(c.timeConstant(e, in.times))}
		}
	case *lang.Is:
		return c.is(e, in.exactly())
	case *lang.Unary:
		in = in.exactly()
		if e.Op == "not" {
			return hedged(c.condition(e.X, in), op.Not)
		}
		x := c.number(e.X, in)
		return merged(plan.Apply(op.Multiply, plan.Const(-1), x.Expr), x)
	case *lang.Binary:
		if lang.Precedence(e.Op) <= lang.AndLevel {
			return c.connective(e, in)
		}
		if lang.Precedence(e.Op) == lang.CompareLevel {
			return c.comparison(e, in.exactly())
		}
		if c.refuseBareDate(e) {
			return faulty
		}
		return c.arithmetic(e, c.besideTime(e, in).exactly())
	}
	c.Faults.Errorf(e, "type", "expected a number, found %s", lang.Text(e))
	return faulty
}

// exactNumber reports a whole number that has lost digits.
func (c *Checker) exactNumber(n *lang.Number) float64 {
	if n.Text != "" && value.Rounded(n.Text, n.Value) { // an imported number has no text
		c.Faults.Errorf(n, "value", "%s is %s", n.Text, value.TooLarge).
			Hintf("keep an id as text; write a measure with an exponent, as in %s", strconv.FormatFloat(n.Value, 'e', -1, 64))
	}
	return n.Value
}

// exactly has the operations of clauses, which never round a result of whole numbers.
var exactly = map[string]op.Op{"+": op.ExactSum, "-": op.ExactDifference, "*": op.ExactProduct, "/": op.ExactQuotient, "^": op.ExactPower}

func (c *Checker) named(name *lang.Name, in scope) Operand {
	if in.owner != nil && name.Text == in.owner.Name {
		c.Record.Refer(name, in.owner.Variable)
		return Operand{Expr: in.position}
	}
	if in.body.logicName(name) != "" {
		if c.isText(name, in) {
			c.Faults.Errorf(name, "type", "%s is text, and not a number", name.Text).Hintf(NumbersHint)
		}
		return c.read(name, in)
	}
	if r, _ := c.Atom(name); r != nil && len(r.Columns) == 0 {
		return c.atomDegree(name, in)
	}
	if constant, ok := stdlib.Constants[name.Text]; ok && c.Variables[name.Text] == nil {
		c.Record.Note(name, symbol.Pi)
		return Operand{Expr: plan.Const(constant), isDegree: name.Text != "pi"}
	}
	v := c.Lookup(name)
	if v == nil || !c.isNumeric(v, name) || !c.Define(v, name) {
		return faulty
	}
	result := v.Read(v.Crisp)
	if exact, ok := c.exactSlots[v.Crisp]; ok && in.wants > lowerBound {
		result.Expr, result.Absent = exact, []plan.Slot{exact}
	}
	if v.Constant != nil {
		result.Expr = v.Constant
	}
	return result
}

func (c *Checker) isNumeric(v *Variable, use lang.Node) bool {
	if !v.Kind.IsNumeric() && v.Elements == nil {
		hintNumber(c.Faults.Errorf(use, "type", "%s is not a number", lang.Quote(v.Name)), v)
		return false
	}
	if v.Elements != nil {
		example := v.AllTerms[len(v.AllTerms)-1].Name
		if i := slices.IndexFunc(v.Elements, isAffirmative); i >= 0 {
			example = v.Elements[i]
		}
		c.Faults.Errorf(use, "type", "%s has elements, and is not a number", lang.Quote(v.Name)).
			Hintf("write %s is %s", lang.Quote(v.Name), lang.Quote(example))
	}
	return v.Elements == nil
}

func isAffirmative(element string) bool {
	return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(element))
}

func (c *Checker) arithmetic(e *lang.Binary, in scope) Operand {
	x, y := c.number(e.X, in), c.number(e.Y, in)
	var result plan.Expr
	switch {
	case (e.Op == "/" || e.Op == "%") && y.Expr == plan.Const(0):
		c.Faults.Errorf(e.Y, "value", "this divides by zero")
		return faulty
	case in.body != nil && e.Op != "%":
		result = plan.Apply(exactly[e.Op], x.Expr, y.Expr)
	case e.Op == "^":
		result = power(x.Expr, y.Expr)
	default:
		result = plan.Apply(op.Operator(e.Op), x.Expr, y.Expr)
	}
	sum := merged(result, x, y)
	if constant, ok := sum.Expr.(plan.Const); ok && in.body != nil && math.IsNaN(float64(constant)) {
		c.Faults.Errorf(e, "value", "this is not a number, or is %s", value.TooLarge)
		return faulty
	}
	sum.risky, sum.exact = true, in.body != nil && e.Op != "%" || sum.exact
	return sum
}

func power(base, exponent plan.Expr) plan.Expr {
	if exponent == plan.Const(2) {
		return plan.Apply(op.Square, base)
	}
	return plan.Apply(op.Power, base, exponent)
}

func (c *Checker) call(call *lang.Call, in scope) Operand {
	function := c.function(call)
	if r, _ := c.Atom(call); r != nil && function == nil && (in.position == nil || shapeCall(call) == nil) {
		return c.atomDegree(call, in)
	}
	in = in.exactly()
	if shapeCall(call) != nil {
		if in.position == nil {
			c.Faults.Errorf(call, "type", "a %s is a term's shape, and not a number", call.Func.Text)
			return faulty
		}
		set := c.shape(call)
		if isCrispSet(set) {
			in.position = in.given
		}
		return Operand{Expr: &plan.Member{Shape: set.Shape, X: in.position}, isDegree: true}
	}
	if function == nil && stdlib.IsEngine(call.Func.Text) {
		c.Faults.Errorf(call.Func, "type", "%s defines a variable of its own", call.Func.Text).Hintf("write var part = %s, and read that here", lang.Text(call))
		return faulty
	} else if function == nil {
		what := "function or shape"
		if len(c.Relations) > 0 {
			what = "relation, function or shape"
		}
		fault := c.Faults.Errorf(call.Func, "undefined", "there is no %s %s", what, call.Func.Text)
		if strings.HasSuffix(call.Func.Text, "mf") { // the nearest name alone would leave gaussmf's parameters swapped
			fault.Hintf("MATLAB's shapes have other names here, and a curve takes its centre first; fzr doc shapes lists them")
		} else {
			fault.Suggest(call.Func.Text, slices.Concat(c.relationNames(), stdlib.Shapes.Names(), stdlib.Functions.Names()))
			c.hintMember(fault, call.Func.Text)
		}
		return faulty
	}
	if !function.Special && function.Op.GivesText() {
		c.text(call, in)
		c.Faults.Errorf(call, "type", "%s is a text, and not a number", lang.Text(call)).Hintf("compare it, or read it with number(…)")
		return faulty
	}
	if !function.Reserved {
		c.noteBuiltin(call)
		if row := function.Op.Row(); row.Typed != nil {
			return c.typedCall(function, call, in)
		} else if row.Zoned && (len(call.Args) == 1 || len(call.Args) == 2) {
			return c.calendar(function.Op, call, in)
		}
	}
	if !c.takes(function.Builtin, call) {
		return faulty
	}
	switch function.Name {
	case "curve":
		return c.curve(call, in)
	case "delay":
		return c.delay(call, in)
	}
	if _, isWindow := windowAggregates[function.Name]; isWindow {
		return c.within(call, in)
	} else if function.Special {
		return c.specialCall(call, in, c.number, func(v *Variable) bool { return v.Kind == plan.Number || c.isNumeric(v, call.Args[0]) })
	}
	args := make([]Operand, len(call.Args))
	for i, arg := range call.Args {
		args[i] = c.number(arg, in)
	}
	result := args[0]
	for rest, more := args[1:], function.Op.Arity()-1; ; rest = rest[more:] { // min and max fold from the left
		parts, applied := append([]Operand{result}, rest[:more]...), &plan.Call{Op: function.Op}
		for _, part := range parts {
			applied.Args = append(applied.Args, part.Expr)
		}
		if result = merged(applied, parts...); len(rest) == more {
			break
		}
	}
	result.risky = true
	return result
}

// specialCall lowers the functions that are not plain arithmetic. They serve numbers
// and categories alike: lower reads their values, and fits accepts a variable.
func (c *Checker) specialCall(call *lang.Call, in scope, lower func(lang.Expr, scope) Operand, fits func(*Variable) bool) Operand {
	switch call.Func.Text {
	case "when":
		test := c.condition(call.Args[0], in)
		ifYes, ifNo := c.where(in, when(test.Expr, plan.Const(1), plan.Const(0))), c.where(in, when(test.Expr, plan.Const(0), plan.Const(1)))
		yes, no := lower(call.Args[1], ifYes), lower(call.Args[2], ifNo)
		if len(yes.Absent)+len(no.Absent) > 0 { // what one branch lacks must excuse no error in the other
			yes, no = c.finite(yes, call.Args[1], ifYes), c.finite(no, call.Args[2], ifNo)
		}
		result := merged(when(test.Expr, yes.Expr, no.Expr), test, yes, no)
		result.isDegree = yes.isDegree && no.isDegree
		return result
	case "previous":
		name, ok := call.Args[0].(*lang.Name)
		if !ok {
			c.Faults.Errorf(call.Args[0], "type", "previous takes the name of a variable").Hintf("name this expression with var")
			return faulty
		}
		v := c.Lookup(name)
		if v == nil || !fits(v) {
			return faulty
		}
		if v.Kind == plan.FuzzyNumber {
			c.Faults.Errorf(name, "type", "previous does not keep a fuzzy number").Hintf("keep its middle: var middle = %s", lang.Quote(v.Name))
		}
		result := lower(call.Args[1], in)
		result.Expr, result.isDegree = otherwise(c.previous(v), result.Expr), false
		return result
	}
	if !in.firing {
		c.Faults.Errorf(call, "type", "firing() has a value only in what a rule concludes")
		return faulty
	}
	return Operand{Expr: plan.Arg{}, isDegree: true}
}

func (c *Checker) takes(builtin stdlib.Builtin, call *lang.Call) bool {
	if !builtin.Takes(len(call.Args)) {
		c.Faults.Errorf(call, "arguments", "%s does not take %d arguments", builtin.Name, len(call.Args)).
			Hintf("it reads: %s", builtin.Signature())
	}
	return builtin.Takes(len(call.Args))
}

// linear rewrites a sum of scaled slots as an plan.Linear, which the interpreter
// evaluates in one loop. It leaves anything else as it is.
func linear(e plan.Expr) plan.Expr {
	sum := &plan.Linear{}
	var add func(e plan.Expr, factor float64) bool
	add = func(e plan.Expr, factor float64) bool {
		switch e := e.(type) {
		case plan.Const:
			sum.Constant += factor * float64(e)
			return true
		case plan.Slot:
			sum.Terms = append(sum.Terms, plan.Scaled{Factor: factor, Slot: e})
			return true
		case *plan.Call:
			if len(e.Args) != 2 {
				return false
			}
			x, y := e.Args[0], e.Args[1]
			if _, first := x.(plan.Const); first && e.Op == op.Multiply {
				x, y = y, x
			}
			_, isSlot := x.(plan.Slot)
			scale, isConst := y.(plan.Const)
			return e.Op == op.Add && add(x, factor) && add(y, factor) ||
				e.Op == op.Subtract && add(x, factor) && add(y, -factor) ||
				e.Op == op.Multiply && isSlot && isConst && add(x, factor*float64(scale))
		}
		return false
	}
	if _, isSum := e.(*plan.Call); isSum && add(e, 1) {
		return sum
	}
	return e
}
