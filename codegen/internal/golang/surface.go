package golang

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A surface is a rule base that is a full table of numbers between two partitions, as induced
// models have. Only four of its rules can fire, so it is looked up, and needs no term's degree.
// A long row of rules on one partition is a surface too, with one side and a strip.
type surface struct {
	fuzzy.Surface
	strip fuzzy.Strip
	sides []side
}

type side struct {
	terms   fuzzy.Partition
	x, gap  plan.Slot   // gap is the degree of a last heading `missing`, or -1
	degrees []plan.Slot // that the terms stand in for
}

func (s *surface) reads(visit func(plan.Slot)) {
	for _, side := range s.sides {
		if visit(side.x); side.gap >= 0 {
			visit(side.gap)
		}
	}
}

// findSurfaces returns the degrees that they do without.
func (g *generator) findSurfaces() (spared map[plan.Slot]bool) {
	values := map[plan.Slot]plan.Expr{}
	for _, step := range plan.StepsOf[*plan.Assign](g.model) {
		values[step.To] = step.Value
	}
	g.surfaces, spared = map[*plan.Infer]*surface{}, map[plan.Slot]bool{}
	for _, step := range plan.StepsOf[*plan.Infer](g.model) {
		if g.tracing() || g.model.Unbounded || !isPlainTable(step.RuleBase) {
			continue
		}
		find := g.surfaceOf
		if step.RuleBase.Rules[0].Width == 2 {
			find = g.stripOf
		}
		if s := find(step.RuleBase, values); s != nil {
			g.surfaces[step] = s
			for _, side := range s.sides {
				for _, degree := range side.degrees {
					spared[degree] = true
				}
			}
		}
	}
	return spared
}

// isPlainTable reports one table of weighted conclusions, of which only the value is read.
func isPlainTable(base *fuzzy.RuleBase) bool {
	_, weighted := base.Defuzzifier.(*fuzzy.Weighted)
	return weighted && len(base.Rules) == 1 && (base.Graded == 0 || base.Ungraded) && base.Overrides == nil && base.Crisp == nil &&
		base.Rules[0].Weights == nil && base.Rules[0].Select == nil
}

// Fewer rules than these are as quick in straight-line code.
const fewestOnSurface, fewestOnStrip = 12, 8

func (g *generator) stripOf(base *fuzzy.RuleBase, values map[plan.Slot]plan.Expr) *surface {
	var slots []int32
	for row := range slices.Chunk(base.Rules[0].Rows, 2) {
		slots = append(slots, row[1])
	}
	only, ok := g.sideOf(slots, values)
	if !ok || only.gap >= 0 || len(slots) < fewestOnStrip {
		return nil
	}
	s := &surface{sides: []side{only}}
	for row := range slices.Chunk(base.Rules[0].Rows, 2) {
		switch number := base.Options[row[0]].Number.(type) {
		case plan.Const:
			s.strip = append(s.strip, [2]float64{0, float64(number)})
		case *plan.Linear:
			if len(number.Terms) != 1 || number.Terms[0].Slot != only.x {
				return nil
			}
			s.strip = append(s.strip, [2]float64{number.Terms[0].Factor, number.Constant})
		default:
			return nil
		}
	}
	return s
}

func (g *generator) surfaceOf(base *fuzzy.RuleBase, values map[plan.Slot]plan.Expr) *surface {
	grid := base.Rules[0].Grid // which joins by min or by product
	if grid == nil || len(grid.Sides) != 2 || len(grid.Cells) != base.RowCount || base.RowCount < fewestOnSurface {
		return nil
	}
	s := &surface{Surface: fuzzy.Surface{Width: len(grid.Sides[1]), ByMin: base.Rules[0].And == fuzzy.ByMin}, sides: make([]side, 2)}
	for i, cell := range grid.Cells {
		number, ok := base.Options[cell.Option].Number.(plan.Const)
		if !ok || int(cell.Row) != i {
			return nil
		}
		s.Numbers = append(s.Numbers, float64(number))
	}
	for i, slots := range grid.Sides {
		var ok bool
		if s.sides[i], ok = g.sideOf(slots, values); !ok {
			return nil
		}
	}
	return s
}

func (g *generator) sideOf(slots []int32, values map[plan.Slot]plan.Expr) (s side, ok bool) {
	s.gap = -1
	for i, slot := range slots {
		degree := plan.Slot(slot)
		if i > 0 && i == len(slots)-1 && g.lacks(values[degree], s.x) {
			s.gap = degree
			break
		}
		s.degrees = append(s.degrees, degree)
		known := values[degree]
		if args := argsOf(known, op.Otherwise); args != nil && args[1] == plan.Const(0) {
			known = args[0]
		}
		if term, isSlot := known.(plan.Slot); isSlot {
			known, s.degrees = values[term], append(s.degrees, term)
		}
		term, x, ok := g.trapezoidOf(known)
		if !ok || i > 0 && x != s.x || !fuzzy.Continues(s.terms, term) {
			return s, false
		}
		s.terms, s.x = append(s.terms, term), x
	}
	return s, len(s.terms) > 1
}

// argsOf returns nil unless an expression is a call of that operation.
func argsOf(e plan.Expr, operation op.Op) []plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Op == operation {
		return call.Args
	}
	return nil
}

// lacks reports a degree that is 1 just where a slot has no value.
func (g *generator) lacks(degree plan.Expr, x plan.Slot) bool {
	args := argsOf(degree, op.Missing)
	return args != nil && (args[0] == x || slices.ContainsFunc(g.model.Inputs, func(v *plan.Variable) bool {
		return v.Value == x && args[0] == v.Seen && v.Default == nil
	}))
}

// trapezoidOf recognises a degree that is a trapezoid of one slot, wherever that has a value.
func (g *generator) trapezoidOf(degree plan.Expr) (term fuzzy.Trapezoid, x plan.Slot, ok bool) {
	if args := argsOf(degree, op.Equal); args != nil {
		element, isConst := args[1].(plan.Const)
		x, ok = args[0].(plan.Slot)
		isCategory := slices.ContainsFunc(g.model.Inputs, func(v *plan.Variable) bool { return v.Value == x && v.Kind == plan.Category })
		return fuzzy.Trapezoid{Left: float64(element) - 1, Rise: 1, Right: float64(element) + 1, Fall: 1}, x, ok && isConst && isCategory
	}
	if args := argsOf(degree, op.When); args != nil {
		if unknown, _ := args[1].(plan.Const); math.IsNaN(float64(unknown)) {
			term, x, ok = g.trapezoidOf(args[2])
			return term, x, ok && g.lacks(args[0], x)
		}
	}
	if member, isMember := degree.(*plan.Member); isMember {
		x, ok = member.X.(plan.Slot)
		switch shape := member.Shape.(type) {
		case fuzzy.Trapezoid:
			return shape, x, ok
		case fuzzy.Ramp:
			return fuzzy.AsTrapezoid(shape), x, ok
		}
	}
	return term, x, false
}

// lookUp declares the sum and the weight of a surface. Tables that have the same side locate it once in a function.
func (g *generator) lookUp(step *plan.Infer, sum, weight jen.Code) (code []jen.Code) {
	s, name := g.surfaces[step], step.Variable.Name
	var spots []jen.Code
	for _, side := range s.sides {
		key, gap := fmt.Sprint(side.x, side.gap, side.terms), jen.Lit(0)
		if side.gap >= 0 {
			gap = g.ref(side.gap)
		}
		if words := strings.TrimSuffix(g.slotWords[side.x], " value"); g.spots[key] == "" {
			g.spots[key] = g.names.private(words + " spot")
			code = append(code, jen.Id(g.spots[key]).Op(":=").Add(g.table(words+" headings", side.terms)).Dot("Locate").Call(g.ref(side.x), gap))
		}
		spots = append(spots, jen.Id(g.spots[key]))
	}
	about := comment("The table of %s, from line %d.", lang.Quote(name), step.Rows[0].Rule.Syntax.Line()).Line()
	var table any = &s.Surface
	if s.strip != nil {
		table, spots = s.strip, append(spots, g.ref(s.sides[0].x))
	}
	code = append(code, jen.List(sum, weight).Op(":=").Add(g.table(name+" table", table, about)).Dot("Weigh").Call(spots...))
	return append([]jen.Code{jen.Line().Add(code[0])}, code[1:]...)
}
