package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A role is what a number means.
type role byte

const (
	peak        role = 'p' // where a term is highest
	foot        role = 'f' // any other position on its range
	width       role = 'w'
	slope       role = 's' // the inverse of a width
	exponent    role = 'e'
	degree      role = 'd' // in 0..1
	coefficient role = 'c' // of a number that a rule concludes
	param       role = 'k' // that the model declares
)

// roles gives each shape's parameters theirs. Those of points repeat.
var roles = map[string]string{
	"triangle": "fpf", "trapezoid": "fppf", "rectangle": "pp", "singleton": "p", "ramp": "fp", "points": "fd",
	"gauss": "pw", "gauss2": "pwpw", "bell": "pwe", "cosine": "pw", "spike": "pw", "concave": "fp",
	"sigmoid": "fs", "sigmoid_difference": "fsfs", "sigmoid_product": "fsfs",
	"s_shape": "fp", "z_shape": "pf", "pi_shape": "fppf",
}

// minDegree keeps a weight or a height from silencing its rule or term for good.
const minDegree = 0.01

// A parameter is a number in the syntax tree that training may change.
type parameter struct {
	name        string
	node        *lang.Number
	given       lang.Number // as it was found
	role        role
	variable    string  // whose term or conclusion holds it
	scale       float64 // a change of this size is a large one
	least, most float64 // its bounds, unless they are equal
	direct      bool    // the backward pass finds its gradient, and no probe is needed

	// Of a symmetric variable.
	pinned bool // it stays, or moves only as an image
	images []image

	// Of a coefficient.
	feature     lang.Expr    // that it multiplies; nil for the constant
	sum         *lang.Binary // that it is the right side of, or nil
	sign        float64
	constant    *parameter // of the same sum, or nil
	featureMean float64
}

func (p *parameter) set(x float64) {
	if p.pinned {
		return
	}
	p.put(x)
	for _, image := range p.images {
		switch {
		case x == p.given.Value:
			image.put(image.given.Value)
		case image.offset == 0:
			image.put(image.sign * x)
		default: // without the noise of binary arithmetic
			image.put(Round(image.offset+image.sign*x, math.Abs(image.offset)+math.Abs(x), 14))
		}
	}
}

func (p *parameter) bounded(x float64) float64 {
	if p.least == p.most {
		return x
	}
	return min(max(x, p.least), p.most)
}

// rounded keeps so many digits of the parameter's scale, or of a param's own size.
func (p *parameter) rounded(x float64, digits int) float64 {
	scale := min(p.scale, cmp.Or(math.Abs(x), p.scale)*100)
	if p.isFactor() {
		scale = x
	}
	return p.bounded(Round(x, scale, digits))
}

func (p *parameter) put(x float64) {
	if *p.node = p.given; x != p.given.Value {
		p.node.Value, p.node.Text = x+0, "" // without a negative zero
	}
}

func (p *parameter) isPosition() bool { return p.role == peak || p.role == foot }

// A shape is a term that is a built-in shape with literal numbers.
type shape struct {
	term  string
	kind  *stdlib.Shape
	args  []*lang.Number
	roles []role
	free  []*parameter // by argument; nil where it is fixed
	// A height is optional, and so is its parameter.
	height     *lang.Number
	freeHeight *parameter
}

func (s *shape) values() (values []float64) {
	for _, arg := range s.args {
		values = append(values, arg.Value)
	}
	return values
}

// centre is the middle of the term's top, or NaN if it has none.
func (s *shape) centre() float64 {
	var sum, n float64
	for i, arg := range s.args {
		if s.roles[i] == peak && !math.IsInf(arg.Value, 0) {
			sum, n = sum+arg.Value, n+1
		}
	}
	return sum / n
}

// A space is all that training may change in one syntax tree.
type space struct {
	file       *lang.File
	parameters []*parameter
	of         map[*lang.Number]*parameter
	layouts    []*layout
	sums       map[lang.Expr][]*parameter // the coefficients of a concluded expression
}

// newSpace finds the parameters of a model, whose tree it will change.
func (t *tuner) newSpace(model *plan.Model) *space {
	s := &space{file: model.File, of: map[*lang.Number]*parameter{}, sums: map[lang.Expr][]*parameter{}}
	fixed, borrowed := t.fixed, borrowedTerms(model)
	var literals map[string][]level
	if t.Cost.Variable != "" { // no data holds them in place
		literals = literalLevels(model)
	}
	for _, v := range model.Variables {
		if v.Syntax.Param && !fixed[keyFor(v.Name, "")] {
			s.addParam(v)
		}
		l := &layout{variable: v, levels: literals[v.Name]}
		for _, term := range termsOf(v) {
			free := !fixed[keyFor(v.Name, term.Name.Text)] && isUsed(v, term)
			direct := v.Infer == nil && v.Kind == plan.Number && !borrowed[keyFor(v.Name, term.Name.Text)]
			s.addTerm(l, term, free, direct)
		}
		if len(l.shapes)+len(l.levels) > 0 || v.Symmetric {
			l.remember()
			s.layouts = append(s.layouts, l)
		}
	}
	for i, rule := range model.Rules {
		s.addRule(model, rule.Syntax, fmt.Sprint("rule ", i+1), fixed)
	}
	for _, l := range s.layouts {
		if l.variable.Symmetric {
			s.mirror(l)
		}
	}
	return s
}

func (s *space) add(p *parameter) *parameter {
	if p.given = *p.node; p.role == degree {
		p.most = 1
	}
	s.parameters, s.of[p.node] = append(s.parameters, p), p
	return p
}

func (s *space) values() []float64 {
	values := make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		values[i] = p.node.Value
	}
	return values
}

func (s *space) set(values []float64) {
	for i, p := range s.parameters {
		p.set(values[i])
	}
}

func (s *space) addTerm(l *layout, term *lang.Term, free, direct bool) {
	v := l.variable
	name := v.Name + "." + term.Name.Text
	if list, ok := term.Value.(*lang.List); ok {
		for i, item := range list.Items {
			if number, ok := item.(*lang.Number); ok && free {
				s.add(&parameter{name: name + " at " + v.Elements[i], node: number, role: degree, variable: v.Name, scale: 1})
			}
		}
		return
	}
	bounds := []lang.Expr{term.Value}
	if call, ok := term.Value.(*lang.Call); ok && call.Func.Text == stdlib.Between.Name {
		bounds, direct = call.Args, false
	}
	for i, bound := range bounds {
		name := name
		if len(bounds) > 1 {
			name += " " + stdlib.Between.Params[i]
		}
		switch found := shapeOf(term.Name.Text, bound); {
		case found != nil && found.kind.Name == "singleton" && isWeighted(v):
			bound = found.args[0]
		case found != nil:
			if l.shapes = append(l.shapes, found); free {
				s.addShape(l, found, name, direct)
			}
			continue
		}
		if number, ok := bound.(*lang.Number); ok && v.Infer != nil && len(bounds) == 1 && isUsed(v, term) {
			l.levels = append(l.levels, level{number, number.Value})
		}
		if isNumber := v.Infer != nil && irTerm(v, term.Name.Text).Shape == nil; free && (isNumber || isWeighted(v) && isLiteral(bound)) {
			s.sums[term.Value] = append(s.sums[term.Value], s.addSum(v, name, bound)...)
		}
	}
}

func isLiteral(e lang.Expr) bool {
	_, is := e.(*lang.Number)
	return is
}

// shapeOf returns nil unless e is a shape of literal numbers, perhaps with a height.
func shapeOf(term string, e lang.Expr) *shape {
	found := &shape{term: term}
	e = lang.Unparen(e)
	if product, ok := e.(*lang.Binary); ok && product.Op == "*" && isLiteral(product.X) {
		found.height, e = product.X.(*lang.Number), product.Y
	}
	call, ok := e.(*lang.Call)
	if !ok || roles[call.Func.Text] == "" {
		return nil
	}
	found.kind = stdlib.Shapes.Find(call.Func.Text)
	for i, arg := range call.Args {
		if !isLiteral(arg) {
			return nil
		}
		pattern := roles[call.Func.Text]
		found.args, found.roles = append(found.args, arg.(*lang.Number)), append(found.roles, role(pattern[i%len(pattern)]))
	}
	if found.kind.Name == "points" {
		found.markPeaks()
	}
	found.free = make([]*parameter, len(found.args))
	return found
}

// markPeaks finds the highest of a term's points.
func (s *shape) markPeaks() {
	highest := 0.0
	for pair := range slices.Chunk(s.args, 2) {
		highest = max(highest, pair[1].Value)
	}
	for i := 0; i < len(s.args); i += 2 {
		if s.args[i+1].Value == highest {
			s.roles[i] = peak
		}
	}
}

func (s *space) addShape(l *layout, found *shape, name string, direct bool) {
	v := l.variable
	for i, arg := range found.args {
		p := &parameter{node: arg, role: found.roles[i], variable: v.Name, scale: math.Abs(arg.Value), direct: direct}
		if p.name = name + " " + found.kind.Params[i%len(roles[found.kind.Name])]; found.kind.Name == "points" {
			p.name += fmt.Sprint(i/2 + 1)
		}
		switch {
		case math.IsInf(arg.Value, 0), found.isRigid(i, v):
			continue
		case p.role == degree:
			p.scale = 1
		case p.role == exponent, p.role == slope:
			p.scale *= 4
		default:
			p.scale = spanOf(v)
		}
		found.free[i] = s.add(p)
	}
	if found.height != nil {
		found.freeHeight = s.add(&parameter{name: name + " height", node: found.height, role: degree, variable: v.Name, scale: 1, least: minDegree, direct: direct})
	}
}

// isRigid reports the arguments that no gradient can guide, or whose move would
// change what kind of term this is: an upright edge of a condition, one at the end
// of a range, a slope of 0, and the 0s and 1s of points.
func (s *shape) isRigid(i int, v *plan.Variable) bool {
	x := s.args[i].Value
	switch s.roles[i] {
	case degree:
		return x == 0 || x == 1
	case slope:
		return x == 0
	case peak, foot:
		upright := s.kind.Name == "rectangle" || s.kind.Name == "singleton" && v.Infer == nil
		for j, other := range s.args {
			upright = upright || j != i && other.Value == x && (s.roles[j] == foot || s.roles[j] == peak && s.roles[i] == foot)
		}
		return upright && (v.Infer == nil || x <= v.Low || x >= v.High)
	default:
		return false
	}
}

// spanOf is the width of a variable's range, or else of the stretch that its terms mark.
func spanOf(v *plan.Variable) float64 {
	low, high := extentOf(v)
	return high - low
}

func extentOf(v *plan.Variable) (low, high float64) {
	marks := []float64{v.Low, v.High}
	for _, term := range v.Terms {
		if math.IsInf(v.High-v.Low, 0) {
			marks = append(marks, term.Corners...)
		}
	}
	marks = slices.DeleteFunc(marks, func(x float64) bool { return math.IsInf(x, 0) })
	if len(marks) == 0 {
		return 0, 1
	}
	if low, high = slices.Min(marks), slices.Max(marks); low == high {
		return low - 1, high + 1
	}
	return low, high
}

// round sets the parameters to values with so many digits of their scale. What the
// author typed stays if it has not moved.
func (s *space) round(values []float64, digits int) {
	for i, p := range s.parameters {
		x := values[i]
		if x != p.given.Value || p.given.Text == "" {
			x = p.rounded(x, digits)
		}
		p.set(x)
	}
}

// Round keeps the decimal places that some digits of a scale would take.
func Round(x, scale float64, digits int) float64 {
	unit := int(math.Floor(math.Log10(scale))) + 1 - digits
	rounded, err := strconv.ParseFloat(fmt.Sprintf("%.0fe%d", x/math.Pow10(unit), unit), 64)
	if err != nil {
		return x
	}
	return rounded + 0
}
