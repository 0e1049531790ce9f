package system

import (
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Form is how a format spells a shape.
type Form struct {
	Foreign, Native string
	Order           []int // the place of each of fzr's parameters; nil for any number, in order
}

// Forms lists a format's shapes. Of several for one shape, the first is written.
type Forms []Form

// Read is Find for a word that must be listed.
func (forms Forms) Read(word *lang.Name) *Form {
	if form := forms.Find(word.Text); form != nil {
		return form
	}
	var known []string
	for _, form := range forms {
		known = append(known, form.Foreign)
	}
	panic(Unknown(word, "kind of term", known...))
}

// Find returns the form that a word names, or nil.
func (forms Forms) Find(word string) *Form {
	for i := range forms {
		if strings.EqualFold(forms[i].Foreign, word) {
			return &forms[i]
		}
	}
	return nil
}

// widths lists the parameters whose sign makes no difference, and which training
// in other tools can leave negative.
var widths = map[string][]int{"gauss": {1}, "gauss2": {1, 3}, "bell": {1}, "spike": {1}}

// Read builds the shape, and returns the parameters that are left over.
func (f *Form) Read(at lang.Node, params []lang.Expr) (shape *lang.Call, surplus []lang.Expr) {
	if len(params) < len(f.Order) {
		panic(lang.Errorf(at, "arguments", "%s takes %d parameters, and has %d here", f.Foreign, len(f.Order), len(params)))
	}
	shape = Call(at, f.Native)
	for _, place := range f.Order {
		shape.Args = append(shape.Args, params[place])
	}
	if f.Order == nil {
		shape.Args = params[:len(params)&^1]
	}
	for i, arg := range shape.Args {
		if number, ok := arg.(*lang.Number); ok && NotNaN(number).Value < 0 && slices.Contains(widths[f.Native], i) {
			shape.Args[i] = negated(number)
		}
	}
	return shape, params[len(shape.Args):]
}

// Shape is a built-in shape whose parameters are numbers.
type Shape struct {
	Name   string
	Params []float64
	Height float64
}

// ShapeOf recognises `shape(…)` and `height * shape(…)`.
func ShapeOf(e lang.Expr) (shape Shape, ok bool) {
	shape.Height = 1
	if product, ok := e.(*lang.Binary); ok && product.Op == "*" {
		if height, ok := product.X.(*lang.Number); ok {
			shape.Height, e = height.Value, product.Y
		}
	}
	call, ok := e.(*lang.Call)
	if !ok {
		return shape, false
	}
	builtin := stdlib.Shapes.Find(call.Func.Text)
	shape.Name = call.Func.Text
	shape.Params, ok = Values(call.Args)
	return shape, ok && builtin != nil && builtin.Takes(len(call.Args))
}

// Expr spells the shape at the position of a node.
func (s Shape) Expr(at lang.Node) lang.Expr {
	return Scaled(Number(at, s.Height), CallOf(at, s.Name, s.Params...))
}

// Scaled gives a shape a height.
func Scaled(height *lang.Number, shape lang.Expr) lang.Expr {
	if NotNaN(height).Value == 1 {
		return shape
	}
	return &lang.Binary{Pos: shape.Position().To(height.Pos), Op: "*", X: height, Y: shape}
}

// Corners gives a straight shape as the four corners of a trapezoid, if it is one.
// An open side has both of its corners at infinity.
func (s Shape) Corners() (corners [4]float64, ok bool) {
	p, inf := s.Params, math.Inf(1)
	switch s.Name {
	case "triangle":
		corners = [4]float64{p[0], p[1], p[1], p[2]}
	case "trapezoid":
		corners = [4]float64(p)
	case "rectangle":
		corners = [4]float64{p[0], p[0], p[1], p[1]}
	case "ramp":
		if corners = [4]float64{p[0], p[1], inf, inf}; p[0] > p[1] {
			corners = [4]float64{-inf, -inf, p[1], p[0]}
		}
	case "points":
		return cornersOfPoints(p)
	default:
		return corners, false
	}
	if corners[0] == -inf {
		corners[1] = -inf
	}
	if corners[3] == inf {
		corners[2] = inf
	}
	return corners, true
}

// cornersOfPoints recognises zeros, then ones, then zeros, with no upright edge.
func cornersOfPoints(p []float64) (corners [4]float64, ok bool) {
	inf := math.Inf(1)
	corners = [4]float64{-inf, -inf, inf, inf}
	edges := 0
	for i := 2; i+1 < len(p); i += 2 {
		switch from, to := p[i-1], p[i+1]; {
		case p[i-2] >= p[i]:
			return corners, false
		case from == to:
		case from == 0 && to == 1 && edges == 0:
			corners[0], corners[1], edges = p[i-2], p[i], 1
		case from == 1 && to == 0:
			corners[2], corners[3], edges = p[i-2], p[i], 2
		default:
			return corners, false
		}
	}
	return corners, edges > 0
}

// Trapezoid is the plainest shape with these corners.
func Trapezoid(c [4]float64, height float64) Shape {
	switch {
	case c[0] == c[1] && c[2] == c[3]:
		return Shape{"rectangle", []float64{c[0], c[3]}, height}
	case math.IsInf(c[0], -1):
		return Shape{"ramp", []float64{c[3], c[2]}, height}
	case math.IsInf(c[3], 1):
		return Shape{"ramp", []float64{c[0], c[1]}, height}
	case c[1] == c[2]:
		return Shape{"triangle", []float64{c[0], c[1], c[3]}, height}
	}
	return Shape{"trapezoid", c[:], height}
}

// IsInterval reports whether a term's value is type-2.
func IsInterval(e lang.Expr) bool {
	call, ok := e.(*lang.Call)
	return ok && call.Func.Text == stdlib.Between.Name
}

// spike recognises a shape of no width, which stands for the number that it is at.
func spike(e lang.Expr) (at float64, ok bool) {
	shape, ok := ShapeOf(e)
	if ok && shape.Name == "singleton" {
		return shape.Params[0], true
	}
	if !ok || shape.Name == "points" {
		return 0, false
	}
	corners, ok := shape.Corners()
	return corners[0], ok && corners[0] == corners[3]
}

// widenSpikes makes slivers of the shapes that have no width, where others have.
// A sliver counts for nothing beside them, and is its own number when alone.
func (v *Variable) widenSpikes() {
	if v.Weighted() || !v.Ranged() || !slices.ContainsFunc(v.Terms, v.IsSet) {
		return
	}
	for _, term := range v.Terms {
		if at, ok := spike(term.Value); ok {
			half := (v.High - v.Low) * 1e-9
			term.Value = CallOf(term.Value, "triangle", at-half, at, at+half)
		}
	}
}

// IsSet reports whether a term of a concluded variable is a fuzzy set, as a shape
// or a formula of the variable is, and not a number.
func (v *Variable) IsSet(term *lang.Term) (found bool) {
	if _, isSpike := spike(term.Value); isSpike {
		return false
	}
	lang.Inspect(term.Value, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Name:
			found = found || e.Text == v.Name.Text
		case *lang.Call:
			found = found || stdlib.Shapes.Find(e.Func.Text) != nil
		}
		return !found
	})
	return found
}

// formulas spell shapes as arithmetic on a, with their parameters from b on.
var formulas = map[string]Template{
	"triangle":  "min(when(lt(a, c), when(gt(a, b), (a - b)/(c - b), 0), 1), when(gt(a, c), when(lt(a, d), (d - a)/(d - c), 0), 1))",
	"trapezoid": "min(when(lt(a, c), when(gt(a, b), (a - b)/(c - b), 0), 1), when(gt(a, d), when(lt(a, e), (e - a)/(e - d), 0), 1))",
	"ramp":      "clamp((a - b)/(c - b), 0, 1)",
	"gauss":     "exp(-((a - b)/c)^2/2)",
	"bell":      "1/(1 + abs((a - b)/c)^(2*d))",
	"sigmoid":   "1/(1 + exp(c*(b - a)))",
}

// DegreeAt spells a shape's degree at x as arithmetic, whose parameters may vary.
// It returns nil for a shape that has no such spelling.
func DegreeAt(shape *lang.Call, x lang.Expr) lang.Expr {
	if formula, ok := formulas[shape.Func.Text]; ok {
		return formula.Fill(shape, append([]lang.Expr{x}, shape.Args...)...)
	}
	p := shape.Args
	if shape.Func.Text != "points" || len(p) < 2 || len(p) > lang.MaxNesting/2 {
		return nil
	}
	degree := p[len(p)-1]
	for i := len(p) - 4; i >= 0; i -= 2 {
		degree = Template("when(lt(a, d), c + (e - c)*(a - b)/(d - b), f)").Fill(shape, x, p[i], p[i+1], p[i+2], p[i+3], degree)
	}
	return Template("when(le(a, b), c, d)").Fill(shape, x, p[0], p[1], degree)
}

// Set builds the shape, which must be valid.
func (s Shape) Set() stdlib.Set {
	set, _ := stdlib.Shapes.Find(s.Name).New(s.Params)
	return set
}

// Levelled is a straight shape as a clamped input sees it: its points within the
// range, and level beyond. It reports false for any other term.
func (v *Variable) Levelled(term *lang.Term) (Shape, bool) {
	shape, ok := ShapeOf(term.Value)
	if !ok || !v.Ranged() {
		return shape, false
	}
	set := shape.Set()
	if v.Low < set.Low && set.High < v.High {
		return shape, true
	}
	if !set.Straight || hasUprightEdge(shape, v.Low, v.High) {
		return shape, false
	}
	xs := slices.DeleteFunc(append([]float64{v.Low, v.High}, set.Corners...), func(x float64) bool { return x < v.Low || x > v.High })
	slices.Sort(xs)
	level := Shape{Name: "points", Height: shape.Height}
	for _, x := range slices.Compact(xs) {
		level.Params = append(level.Params, x, set.Shape.At(x))
	}
	if corners, ok := level.Corners(); ok {
		return Trapezoid(corners, level.Height), true
	}
	return level, true
}

// hasUprightEdge reports whether a straight shape jumps somewhere in a range.
func hasUprightEdge(shape Shape, low, high float64) bool {
	if c, ok := shape.Corners(); ok {
		return c[0] == c[1] && low < c[0] && c[0] <= high || c[2] == c[3] && low <= c[3] && c[3] < high
	}
	corners := shape.Set().Corners
	return len(slices.Compact(slices.Clone(corners))) < len(corners)
}

// Unsaturate rewrites an input that saturates, for a format that cannot say so.
func (s *System) Unsaturate(v *Variable) {
	if v.Outside != Saturate {
		return
	}
	for _, term := range v.Terms {
		if shape, ok := v.Levelled(term); ok {
			term.Value = shape.Expr(term.Value)
		} else {
			s.Unsupported(Blame(v, "outside"), "this format cannot hold an input to its range, and %s goes on changing beyond it", lang.Text(term.Name)).
				Hintf("convert to .fll, or set outside: extend on %s", lang.Quote(v.Name.Text))
			break
		}
	}
	v.Outside = Extend
}
