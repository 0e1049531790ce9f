package golang

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Past this many bands, a loop is as fast as straight-line code.
const maxUnrolledBands = 48

// centroidSize is roughly that of the function which an unrolled rule base may have of its own.
func centroidSize(step *plan.Infer) int { return 30 * int(step.RuleBase.Graded) }

// A centroidKey spells a table of bands and its terms, so that variables with the same share a function.
type centroidKey string

// defuzzify turns the options' degrees, in local variables, into a value.
func (g *generator) defuzzify(step *plan.Infer) jen.Code {
	base, name := step.RuleBase, step.Variable.Name
	degrees := make([]jen.Code, base.Graded)
	for i := range degrees {
		degrees[i] = g.ref(plan.Slot(base.Degrees) + plan.Slot(i))
	}
	if axis, bands := g.bandsOf(step); bands != nil && len(bands) <= maxUnrolledBands {
		key := centroidKey(fmt.Sprint(base.Graded, base.Defuzzifier))
		for _, set := range step.Sets {
			key += centroidKey(termSource(set.Term))
		}
		if g.shared[key] == "" {
			g.shared[key] = g.centroidFunc(step, axis, bands)
		}
		return jen.Id(g.shared[key]).Call(degrees...)
	}
	// The scratch slots lie between the degrees and the value.
	levels := jen.Parens(jen.Op("&").Index(jen.Lit(int(base.Value-base.Degrees))).Float64().Values(degrees...)).Index(jen.Empty(), jen.Empty())
	if _, isChoice := base.Defuzzifier.(fuzzy.Choice); isChoice {
		return g.function(fuzzy.Strongest).Call(levels)
	}
	return g.table(name+" sets", base.Defuzzifier, termsOf(step.Variable)).Dot("Of").Call(levels)
}

// levelNames lists the parameters that hold the options' degrees.
func (g *generator) levelNames(step *plan.Infer) (levels []jen.Code) {
	for i := range plan.Slot(step.RuleBase.Graded) {
		levels = append(levels, jen.Id(g.name(plan.Slot(step.RuleBase.Degrees)+i)))
	}
	return levels
}

// A filledBand is a band with the level to which it fills.
type filledBand struct {
	fuzzy.Band
	level   jen.Code
	between [2]int32 // the options, or the regions after them, whose levels are joined
}

// bandsOf lists the bands of a straight centroid, and none for any other.
func (g *generator) bandsOf(step *plan.Infer) (axis fuzzy.Axis, bands []filledBand) {
	levels := g.levelNames(step)
	switch table := step.RuleBase.Defuzzifier.(type) {
	case *fuzzy.Bands:
		axis = table.Axis
		for _, band := range table.Bands {
			bands = append(bands, filledBand{band, g.joinLevels(fuzzy.Min, levels, band.A, band.B), [2]int32{band.A, band.B}})
		}
	case *fuzzy.Polygons:
		axis = table.Axis
		for _, region := range table.Regions {
			level := g.joinLevels(fuzzy.Max, levels, region.A, region.B)
			levels = append(levels, level)
			for _, band := range region.Bands {
				bands = append(bands, filledBand{band, level, [2]int32{region.A, region.B}})
			}
		}
	}
	return axis, bands
}

func (g *generator) joinLevels(join func(a, b float64) float64, levels []jen.Code, a, b int32) jen.Code {
	if a == b {
		return levels[a]
	}
	return g.function(join).Call(levels[a], levels[b])
}

// centroidFunc writes a centroid as polynomials, without a branch, and returns its name.
func (g *generator) centroidFunc(step *plan.Infer, axis fuzzy.Axis, bands []filledBand) string {
	u, assign := jen.Id("u"), ":="
	body := []jen.Code{jen.Var().List(jen.Id("area"), jen.Id("moment")).Float64()}
	for i, band := range bands {
		var terms []*plan.Term
		for _, option := range slices.Compact(slices.Clone(band.between[:])) {
			if int(option) < len(step.Sets) && (i == 0 || band.between != bands[i-1].between) {
				terms = append(terms, step.Sets[option].Term)
			}
		}
		height := band.level
		if band.Top < 1 {
			height = g.function(fuzzy.Min).Call(height, number(band.Top))
		}
		if band.From > 0 {
			height = g.function(fuzzy.Max).Call(height, number(band.From)).Op("-").Add(number(band.From))
		}
		body, assign = append(body, termLines(terms...).Add(u).Op(assign).Add(height), jen.Id("area").Op("+=").Add(horner(u, band.Area[:]))), "="
		if moment := horner(u, band.Moment[:]); moment != nil {
			body = append(body, jen.Id("moment").Op("+=").Add(moment))
		}
	}
	body = append(body, jen.Return(g.literal(axis).Dot("Centre").Call(jen.Id("area"), jen.Id("moment"))))
	name := g.names.private(step.Variable.Name + " centroid")
	g.helpers = append(g.helpers,
		comment("%s is the exact centroid of the sets of %s, summed over the bands that they fill.", name, lang.Quote(step.Variable.Name)).Line().
			Func().Id(name).Params(jen.List(g.levelNames(step)...).Float64()).Float64().Block(body...))
	return name
}

// horner spells c[0]·u + c[1]·u² + …, or returns nil if all are 0.
func horner(u jen.Code, c []float64) jen.Code {
	if len(c) == 0 {
		return nil
	}
	switch rest := horner(u, c[1:]); {
	case rest == nil && c[0] == 0:
		return nil
	case rest == nil:
		return product(u, number(c[0]))
	default:
		return product(u, jen.Parens(number(c[0]).Op("+").Add(rest)))
	}
}
