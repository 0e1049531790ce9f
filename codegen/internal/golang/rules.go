package golang

import (
	"fmt"
	"math"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Past this many rules, a table that skips those that cannot fire is faster than
// straight-line code.
const maxUnrolledScreenedRows = 100

// suitsUnrolling reports whether a rule base would be faster as straight-line code.
func (g *generator) suitsUnrolling(step *plan.Infer) bool {
	for _, table := range step.RuleBase.Rules {
		if table.Select != nil || len(step.Rows) > maxUnrolledScreenedRows && skips(step, table) {
			return false
		}
	}
	switch step.RuleBase.Defuzzifier.(type) {
	case fuzzy.Leveller, fuzzy.Piler, fuzzy.Choice, *fuzzy.Weighted:
		return !g.tracing() && !g.model.Unbounded && step.RuleBase.Overrides == nil
	}
	return false
}

// skips reports whether a table passes over most of its rows.
func skips(step *plan.Infer, table fuzzy.Rules) bool {
	bounded := func(c plan.Condition) bool { return c.Term != nil && !math.IsInf(c.High-c.Low, 0) }
	return table.Screens != nil || table.Grid != nil && slices.ContainsFunc(step.Rows, func(row plan.Row) bool {
		return slices.ContainsFunc(row.Rule.Conditions, bounded)
	})
}

func unrolledSize(step *plan.Infer) (nodes int) {
	for _, table := range step.RuleBase.Rules {
		nodes += len(table.Rows)
		for i := 0; i < len(table.Rows); i += table.Width {
			if option := table.Rows[i]; option >= 0 && step.RuleBase.Options[option].Number != nil {
				plan.Walk(step.RuleBase.Options[option].Number.(plan.Expr), func(plan.Expr) { nodes++ })
			}
		}
	}
	return nodes + int(step.RuleBase.Graded) + 8*len(step.RuleBase.Crisp)
}

func (g *generator) conclude(step *plan.Infer) []jen.Code {
	g.infer = step
	if !g.unrolled[step] {
		switch step.RuleBase.Defuzzifier.(type) {
		case fuzzy.Leveller, fuzzy.Piler:
			if !g.tracing() { // EvalBatch may use them on their own
				g.sets(step)
			}
		}
		table, work := g.tableFor(step.RuleBase, step.Variable.Name+" rules", withoutFormulas(step.RuleBase), termsOf(step.Variable)), jen.Op("&").Id("w").Dot("fuzzy")
		if g.tracing() {
			return []jen.Code{jen.Line(), g.try(g.function(explain.Infer).Call(g.traceOf(step.Variable), table, work))}
		}
		return []jen.Code{jen.Line(), g.try(table.Dot("Infer").Call(jen.Id("f").Index(jen.Empty(), jen.Empty()), work))}
	}
	base := step.RuleBase
	result := plan.Slot(base.Value)
	var code []jen.Code
	if weighted, ok := base.Defuzzifier.(*fuzzy.Weighted); ok {
		code = g.weighted(step, weighted)
	} else if _, ok := base.Defuzzifier.(fuzzy.Piler); ok {
		code = g.piled(step)
	} else {
		code = append(g.eachRule(step, func(plan.Slot) bool { return true }, nil), jen.Line(), g.set(result, g.defuzzify(step)))
	}
	if byTerms := plan.Slot(base.ByTerms); g.read[byTerms] {
		code = append(code, g.set(byTerms, g.function(fuzzy.Not).Call(g.function(value.Missing).Call(g.ref(result)))))
	} else if !g.read[result] {
		code = append(code, jen.Id("_").Op("=").Add(g.ref(result)))
	}
	return code
}

// withoutFormulas drops the options of a rule base whose matrix stands for them.
func withoutFormulas(base *fuzzy.RuleBase) *fuzzy.RuleBase {
	if weighted, ok := base.Defuzzifier.(*fuzzy.Weighted); !ok || weighted.Factors == nil || base.Overrides != nil || base.Crisp != nil {
		return base
	}
	lean := *base
	lean.Options = nil
	return &lean
}

// eachRule writes each rule under its own text. It aggregates the firings whose
// slots are wanted and, given a variable for the firing, adds what more returns.
func (g *generator) eachRule(step *plan.Infer, wanted func(plan.Slot) bool, more *perRule) (code []jen.Code) {
	base := step.RuleBase
	started := map[plan.Slot]bool{}
	for _, table := range base.Rules {
		for i := 0; i*table.Width < len(table.Rows); i++ {
			row := table.Rows[i*table.Width:][:table.Width]
			firing := g.firing(table, i, row[1:])
			code = append(code, g.ruleComment(int(table.FirstRow)+i))
			if more != nil {
				term := termLines(concludedTerm(step, int(table.FirstRow)+i))
				code = append(code, jen.Id(more.firing).Op("=").Add(firing), term.Add(more.code(row[0], int(table.FirstRow)+i)))
				firing = jen.Id(more.firing)
			}
			if slot := plan.Slot(base.Degrees + row[0]); row[0] < base.Graded && wanted(slot) {
				if started[slot] {
					firing = g.function(base.Aggregate.Func()).Call(g.ref(slot), firing)
				}
				code, started[slot] = append(code, g.set(slot, firing)), true
			}
		}
	}
	for i := range base.Graded {
		if slot := plan.Slot(base.Degrees + i); !started[slot] && wanted(slot) {
			code = append(code, g.set(slot, g.typed(plan.Const(0))))
		}
	}
	return append([]jen.Code{jen.Line()}, code...)
}

type perRule struct {
	firing string
	code   func(option int32, row int) jen.Code
}

func (g *generator) ruleComment(row int) *jen.Statement {
	syntax := g.infer.Rows[row].Rule.Syntax
	return doc(syntax.Doc...).Add(comment("%s", lang.Text(syntax)))
}

func (g *generator) firing(table fuzzy.Rules, row int, slots []int32) jen.Code {
	firing := g.ref(plan.Slot(slots[0]))
	for _, slot := range slots[1:] {
		if plan.Slot(slot) != g.model.One {
			firing = g.function(table.And.Func()).Call(firing, g.ref(plan.Slot(slot)))
		}
	}
	if table.Weights != nil && table.Weights[row] != 1 {
		return product(firing, number(table.Weights[row]))
	}
	return firing
}

// ruleRows lays a table out a rule to a line, under its own text.
func (g *generator) ruleRows(table fuzzy.Rules) jen.Code {
	var lines []jen.Code
	for i := 0; i*table.Width < len(table.Rows); i++ {
		row := table.Rows[i*table.Width:][:table.Width]
		cells := []jen.Code{jen.Lit(int(row[0]))}
		for _, slot := range row[1:] {
			cells = append(cells, jen.Id(g.name(plan.Slot(slot))))
		}
		lines = append(lines, g.ruleComment(int(table.FirstRow)+i).Line().List(cells...))
	}
	return jen.Index().Int32().Custom(itemPerLine, lines...)
}

func (g *generator) weighted(step *plan.Infer, how *fuzzy.Weighted) []jen.Code {
	name, result := step.Variable.Name, plan.Slot(step.RuleBase.Value)
	total, weight := jen.Id(g.names.private(name+" sum")), jen.Id(g.names.private(name+" weight"))
	weigh := g.weighEach
	if g.surfaces[step] != nil {
		weigh = g.lookUp
	}
	quotient := jen.Add(total)
	if how.Average {
		quotient.Op("/").Add(weight)
	}
	return append(weigh(step, total, weight),
		jen.Line().Add(g.set(result, quotient)),
		jen.If(jen.Add(weight).Op("<").Add(number(fuzzy.Underflow))).Block(g.set(result, number(math.NaN()))).
			Else().If(jen.Op("!").Add(g.function(value.IsFinite)).Call(g.ref(result))).
			Block(g.fail(g.function(fuzzy.NotFinite).Call(jen.Lit(step.RuleBase.Name)))),
	)
}

// weighEach declares the sum and the weight, and adds each rule to them.
func (g *generator) weighEach(step *plan.Infer, total, weight jen.Code) []jen.Code {
	name := step.Variable.Name
	each := &perRule{firing: g.names.private(name + " firing")}
	firing := jen.Id(each.firing)
	var ordinary jen.Code
	isOrdinary, mayOverflow := g.overflows(step.RuleBase)
	if isOrdinary != nil {
		ordinary = jen.Id(g.names.private(name + " cannot overflow"))
	}
	code := []jen.Code{jen.Line().Var().List(firing, total, weight).Float64(), only(isOrdinary != nil, jen.Add(ordinary).Op(":=").Add(isOrdinary))}
	crisp, agreed := step.RuleBase.Crisp, ""
	if crisp != nil {
		agreed = g.names.private(name + " agreed")
		code = append(code, jen.Id(agreed).Op(":=").Add(g.literal(fuzzy.Agreement{})))
	}
	each.code = func(option int32, row int) jen.Code {
		concluded := step.RuleBase.Options[option].Number.(plan.Expr)
		add := jen.List(total, weight).Op("=").List(
			jen.Add(total).Op("+").Add(product(firing, g.factor(concluded, firing))), jen.Add(weight).Op("+").Add(firing))
		if crisp != nil && crisp[row] != "" {
			agree := jen.Id(agreed).Dot("Add").Call(jen.Lit(step.RuleBase.Name), jen.Lit(crisp[row]), g.factor(concluded, firing))
			return jen.If(jen.Add(firing).Op(">").Lit(0)).Block(add, jen.If(jen.Add(firing).Op(">=").Lit(1)).Block(g.try(agree)))
		}
		if linear, _ := concluded.(*plan.Linear); mayOverflow[linear] { // a processor predicts this branch, and not one on the firing alone
			return jen.If(jen.Add(ordinary).Op("||").Add(firing).Op(">").Lit(0)).Block(add)
		}
		if g.model.IsHarmless(concluded) {
			return add
		}
		return jen.If(jen.Add(firing).Op(">").Lit(0)).Block(add)
	}
	return append(code, g.eachRule(step, func(slot plan.Slot) bool { return g.read[slot] }, each)[1:]...)
}

// overflows finds the linear conclusions that a huge input makes infinite, which a firing of 0
// does not undo. The condition holds where none is, and is nil if the ranges see to that.
func (g *generator) overflows(base *fuzzy.RuleBase) (isOrdinary *jen.Statement, may map[*plan.Linear]bool) {
	const safe = 1e300
	largest := map[plan.Slot]float64{}
	for _, step := range g.model.Steps {
		if admit, ok := step.(*plan.Admit); ok {
			largest[admit.From] = max(-admit.Range.Low, admit.Range.High) + admit.Range.Slack
		}
	}
	may, steepest := map[*plan.Linear]bool{}, 1.0
	var slots []plan.Slot
	for _, rules := range base.Rules {
		for i := 0; i < len(rules.Rows); i += rules.Width {
			linear, ok := base.Options[rules.Rows[i]].Number.(*plan.Linear)
			if !ok || !g.model.IsHarmless(linear) {
				continue
			}
			for _, term := range linear.Terms {
				if size, known := largest[term.Slot]; !known || !(math.Abs(term.Factor)*size < safe) {
					may[linear], steepest, slots = true, max(steepest, math.Abs(term.Factor)), append(slots, term.Slot)
				}
			}
		}
	}
	if slots == nil {
		return nil, nil
	}
	slices.Sort(slots)
	var sizes []jen.Code
	for _, slot := range slices.Compact(slots) {
		sizes = append(sizes, jen.Qual("math", "Abs").Call(g.ref(slot)))
	}
	return jen.Custom(jen.Options{Separator: "+"}, sizes...).Op("<").Add(number(safe / steepest)), may
}

// Past this many bands, a loop is as fast as straight-line code.
const maxUnrolledBands = 48

// centroidSize is roughly that of the function which an unrolled rule base may have of its own.
func centroidSize(step *plan.Infer) int { return 30 * int(step.RuleBase.Graded) }

// A centroidKey spells a table of bands and its terms, so that variables with the same share a function.
type centroidKey string

// defuzzify turns the options' degrees, in local variables, into a value.
func (g *generator) defuzzify(step *plan.Infer) jen.Code {
	base := step.RuleBase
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
	if table, ok := base.Defuzzifier.(*fuzzy.Wedges); ok && len(table.Wedges) <= maxUnrolledBands/4 {
		return jen.Id(g.wedgesFunc(step, table)).Call(degrees...)
	}
	// The scratch slots lie between the degrees and the value.
	levels := jen.Parens(jen.Op("&").Index(jen.Lit(int(base.Value-base.Degrees))).Float64().Values(degrees...)).Index(jen.Empty(), jen.Empty())
	if _, isChoice := base.Defuzzifier.(fuzzy.Choice); isChoice {
		return g.function(fuzzy.Strongest).Call(levels)
	}
	return g.sets(step).Dot("Of").Call(levels)
}

// sets declares a defuzzifier's table.
func (g *generator) sets(step *plan.Infer) *jen.Statement {
	return g.table(step.Variable.Name+" sets", step.RuleBase.Defuzzifier, termsOf(step.Variable))
}

// piled lists the rules that fire, for their defuzzifier.
func (g *generator) piled(step *plan.Infer) []jen.Code {
	name := step.Variable.Name
	each := &perRule{firing: g.names.private(name + " firing")}
	list, count := jen.Id(g.names.private(name+" fired")), jen.Id(g.names.private(name+" count"))
	each.code = func(option int32, _ int) jen.Code {
		return jen.Add(count).Op("=").Add(g.function(fuzzy.Pile)).Call(jen.Add(list).Index(jen.Empty(), jen.Empty()), count, jen.Lit(int(option)), jen.Id(each.firing))
	}
	code := []jen.Code{jen.Line().List(jen.Id(each.firing), count, list).Op(":=").List(jen.Lit(0.0), jen.Lit(0), jen.Index(jen.Lit(len(step.Rows))).Add(typeOf[fuzzy.Firing](g)).Values())}
	code = append(code, g.eachRule(step, func(slot plan.Slot) bool { return g.read[slot] }, each)[1:]...)
	return append(code, jen.Line(), g.set(plan.Slot(step.RuleBase.Value), g.sets(step).Dot("OfRules").Call(jen.Add(list).Index(jen.Empty(), count))))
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
	return g.declareCentroid(step, axis, "the bands that they fill", body)
}

// wedgesFunc is centroidFunc for wedges.
func (g *generator) wedgesFunc(step *plan.Infer, table *fuzzy.Wedges) string {
	levels, area, moment := g.levelNames(step), jen.Id("area"), jen.Id("moment")
	add := func(a, m jen.Code) jen.Code {
		return jen.List(area, moment).Op("=").List(jen.Add(area).Op("+").Add(a), jen.Add(moment).Op("+").Add(m))
	}
	body := []jen.Code{jen.Var().List(area, moment, jen.Id("u"), jen.Id("v")).Float64()}
	for i, full := range table.Full {
		body = append(body, termLines(step.Sets[i].Term).Add(add(product(levels[i], number(full[0])), product(levels[i], number(full[1])))))
	}
	for _, w := range table.Wedges {
		lead := func(a, b float64) jen.Code {
			return product(levels[w.A], number(a)).Op("-").Add(product(levels[w.B], number(b)))
		}
		call := g.function(fuzzy.Lead).Call(lead(w.FirstA, w.FirstB), lead(w.LastA, w.LastB), number(w.Width), number(w.Middle))
		body = append(body, jen.List(jen.Id("u"), jen.Id("v")).Op("=").Add(call), add(jen.Id("u"), jen.Id("v")))
	}
	return g.declareCentroid(step, table.Axis, "the wedges in which one stands over another", body)
}

// declareCentroid ends a body that sums an area and a moment, and returns the name of its function.
func (g *generator) declareCentroid(step *plan.Infer, axis fuzzy.Axis, parts string, body []jen.Code) string {
	body = append(body, jen.Return(g.literal(axis).Dot("Centre").Call(jen.Id("area"), jen.Id("moment"))))
	name := g.names.private(step.Variable.Name + " centroid")
	g.helpers = append(g.helpers,
		comment("%s is the exact centroid of the sets of %s, summed over %s.", name, lang.Quote(step.Variable.Name), parts).Line().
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
