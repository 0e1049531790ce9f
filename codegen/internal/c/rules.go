package c

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

const (
	// Straight-line code needs no list of the rules that fired, which a chip has little room for.
	// Past this many rules, it takes too long to compile.
	maxUnrolledRows = 1000
	// Past this many, it pays to skip the rules whose first conditions do not hold.
	maxUnguardedRows = 100
)

func (g *generator) conclude(step *plan.Infer) []string {
	g.infer, g.subject = step, step.Variable.Name
	base := step.RuleBase
	_, levels := base.Defuzzifier.(fuzzy.Leveller)
	_, chooses := base.Defuzzifier.(fuzzy.Choice)
	_, weighs := base.Defuzzifier.(*fuzzy.Weighted)
	selects := slices.ContainsFunc(base.Rules, func(table fuzzy.Rules) bool { return table.Select != nil })
	if !levels && !chooses && !weighs || selects || base.Overrides != nil || g.model.Unbounded || len(step.Rows) > maxUnrolledRows {
		return g.tabled(step)
	}
	return g.unrolled(step)
}

func (g *generator) ruleComment(row int) string {
	syntax := g.infer.Rows[row].Rule.Syntax
	return strings.Join(append(doc(syntax.Doc), comment("%s", lang.Text(syntax))), "\n")
}

func (g *generator) norm(n fuzzy.Norm, a, b string) string {
	return call(g.kernel.Use(op.Norm(n).Row().Go), a, b)
}

// concluded wraps the statements that conclude a variable, and keeps the slots that later steps read.
func (g *generator) concluded(step *plan.Infer, inner []string, valueOf func(plan.Slot) string) []string {
	var names []string
	step.Writes(func(slot plan.Slot) {
		if g.live[slot] || slot == plan.Slot(step.RuleBase.Value) {
			names = append(names, g.slotName(slot))
			if value := valueOf(slot); value != "" {
				inner = append(inner, g.slotName(slot)+" = "+value+";")
			}
		}
	})
	return []string{"", comment("The rules for %s.", lang.Quote(step.Variable.Name)), "real " + strings.Join(names, ", ") + ";", block("", inner...)}
}

func (g *generator) unrolled(step *plan.Infer) []string {
	base := step.RuleBase
	result, room := g.slotName(plan.Slot(base.Value)), max(1, base.Value-base.Degrees) // the scratch slots follow the degrees
	weighted, weighs := base.Defuzzifier.(*fuzzy.Weighted)
	graded := !weighs
	for i := range base.Graded {
		graded = graded || g.live[plan.Slot(base.Degrees+i)]
	}
	var code []string
	if graded {
		code = append(code, fmt.Sprintf("real levels[%d] = {0};", room))
	}
	if weighs {
		code = append(code, "real firing, sum = 0, weight = 0;")
	}
	if weighs && base.Crisp != nil {
		code = append(code, g.kernel.Use("Agreement")+" agreed = {0, 0};")
	}
	code = append(code, g.eachRule(step, func(row int, option int32, f firing) (code []string) {
		if weighs {
			code, f = []string{"firing = " + f.degree + ";", g.weigh(step, row, base.Options[option].Number.(plan.Expr))}, firing{degree: "firing"}
		}
		if graded && option < base.Graded {
			code = append(code, g.aggregate(base.Aggregate, fmt.Sprintf("levels[%d]", option), f))
		}
		return code
	})...)
	levels := fmt.Sprintf("(fzr_real_slice){levels, %d}", room)
	switch _, chooses := base.Defuzzifier.(fuzzy.Choice); {
	case weighs:
		quotient := "sum"
		if weighted.Average {
			quotient = "sum / weight"
		}
		underflow := g.kernel.Use("Underflow")
		code = append(code, fmt.Sprintf("%s = weight < %s ? %s : %s;", result, underflow, g.number(math.NaN()), quotient),
			fmt.Sprintf("if (!(weight < %s) && !isfinite(%s)) %s", underflow, result, g.refuse("%s", fuzzy.NotFinite(base.Name))))
	case chooses:
		code = append(code, result+" = "+call(g.kernel.Use("Strongest"), levels)+";")
	default:
		sets := g.table(step.Variable.Name+" sets", base.Defuzzifier)
		code = append(code, result+" = "+call(g.kernel.Use(typeName(base.Defuzzifier)+".Of"), sets, levels)+";")
	}
	return g.concluded(step, code, func(slot plan.Slot) string {
		switch int32(slot) {
		case base.Value:
			return ""
		case base.ByTerms:
			return "!isnan(" + result + ")"
		}
		return fmt.Sprintf("levels[%d]", int32(slot)-base.Degrees)
	})
}

// A firing is the expression of a rule's degree.
type firing struct {
	degree   string
	lesserOf []string // its two operands, if it is their minimum
}

const raiseText = `// Raises a level to the lesser of two degrees. Where size counts, a call is shorter than its code.
#if defined(__GNUC__) && defined(__OPTIMIZE_SIZE__)
static __attribute__((noinline))
#else
static inline
#endif
void fzr_raise(real *level, real a, real b) { *level = fzr_Max(*level, fzr_Min(a, b)); }`

// aggregate adds a firing to the level of its term.
func (g *generator) aggregate(by fuzzy.Norm, level string, f firing) string {
	statement := level + " = " + g.norm(by, level, f.degree) + ";"
	if by != fuzzy.ByMax || f.lesserOf == nil {
		return statement
	} else if !slices.Contains(g.tables, raiseText) {
		g.tables = append(g.tables, raiseText)
	}
	return call("fzr_raise", "&"+level, f.lesserOf[0], f.lesserOf[1]) + ";"
}

// weigh adds a rule's number to the sums. One that need not be finite counts only if the rule fires.
func (g *generator) weigh(step *plan.Infer, row int, number plan.Expr) string {
	add := "sum += firing * " + g.factor(number, "firing") + ", weight += firing;"
	if crisp := step.RuleBase.Crisp; crisp != nil && crisp[row] != "" {
		agree := call(g.kernel.Use("Agreement.Add"), "&agreed", "1", "1", g.expr(number, "firing"))
		return block("if (firing > 0)", add, "if (firing >= 1 && "+agree+") "+g.refuse("%s has crisp rules that disagree", step.RuleBase.Name))
	} else if _, isConst := number.(plan.Const); isConst {
		return add
	}
	return "if (firing > 0) " + add
}

// An unrolledRule is a rule's code, with the conditions without which it cannot fire.
type unrolledRule struct {
	conditions []int32
	code       []string
}

// eachRule writes each rule under its own text.
func (g *generator) eachRule(step *plan.Infer, conclude func(row int, option int32, f firing) []string) []string {
	var rules []unrolledRule
	for _, table := range step.RuleBase.Rules {
		for i := range len(table.Rows) / table.Width {
			row, number := table.Rows[i*table.Width:][:table.Width], int(table.FirstRow)+i
			f := firing{degree: g.local(plan.Slot(row[1]))}
			for _, slot := range row[2:] {
				if plan.Slot(slot) == g.model.One {
					continue
				} else if table.And == fuzzy.ByMin {
					f.lesserOf = []string{f.degree, g.local(plan.Slot(slot))}
				}
				f.degree = g.norm(table.And, f.degree, g.local(plan.Slot(slot)))
			}
			if table.Weights != nil && table.Weights[i] != 1 {
				f = firing{degree: f.degree + " * " + g.number(table.Weights[i])}
			}
			rule := unrolledRule{code: append([]string{g.ruleComment(number)}, conclude(number, row[0], f)...)}
			if len(step.Rows) > maxUnguardedRows {
				rule.conditions = row[1:]
			}
			rules = append(rules, rule)
		}
	}
	return g.guarded(rules, 0)
}

// guarded puts each long run of rules that share a condition under a test of it.
func (g *generator) guarded(rules []unrolledRule, depth int) (code []string) {
	const shortestRun = 8
	for len(rules) > 0 {
		run, shared := 1, rules[0].conditions
		for depth < len(shared) && run < len(rules) && depth < len(rules[run].conditions) && rules[run].conditions[depth] == shared[depth] {
			run++
		}
		if run >= shortestRun {
			code = append(code, block("if ("+g.local(plan.Slot(shared[depth]))+" > 0)", g.guarded(rules[:run], depth+1)...))
		} else {
			for _, rule := range rules[:run] {
				code = append(code, rule.code...)
			}
		}
		rules = rules[run:]
	}
	return code
}

// tabled gives the kernel the interpreter's table, with a frame of just the slots that it needs.
func (g *generator) tabled(step *plan.Infer) []string {
	read, place := map[plan.Slot]bool{}, map[plan.Slot]int32{}
	step.Reads(func(slot plan.Slot) { read[slot], place[slot] = true, 0 })
	step.Writes(func(slot plan.Slot) { place[slot] = 0 })
	for slot := step.RuleBase.Degrees; slot < step.RuleBase.Value; slot++ {
		place[plan.Slot(slot)] = 0
	}
	if weighted, ok := step.RuleBase.Defuzzifier.(*fuzzy.Weighted); ok {
		for _, slot := range weighted.Slots {
			place[plan.Slot(slot)] = 0
		}
	}
	var given []string
	for i, slot := range slices.Sorted(maps.Keys(place)) {
		if place[slot] = int32(i); read[slot] {
			given = append(given, fmt.Sprintf("[%d] = %s,", i, g.local(slot)))
		}
	}
	g.slot = func(slot plan.Slot) string { return fmt.Sprintf("frame.at[%d]", place[slot]) }
	table := g.table(step.Variable.Name+" rules", moved(*step.RuleBase, func(slot int32) int32 { return place[plan.Slot(slot)] }))
	g.slot = g.local
	infer := call(g.kernel.Use("RuleBase.Infer"), table, fmt.Sprintf("(fzr_real_slice){frame, %d}", len(place)), "&work")
	return g.concluded(step, []string{
		block(fmt.Sprintf("real frame[%d] =", len(place)), given...) + ";",
		g.kernel.Work(step.RuleBase),
		"if (" + infer + ") " + g.refuse("%s has rules that disagree, or is not finite", step.RuleBase.Name),
	}, func(slot plan.Slot) string { return fmt.Sprintf("frame[%d]", place[slot]) })
}

// moved returns a rule base whose slots are elsewhere, in the same order.
func moved(base fuzzy.RuleBase, move func(slot int32) int32) fuzzy.RuleBase {
	base.Degrees, base.ByTerms, base.Value = move(base.Degrees), move(base.ByTerms), move(base.Value)
	all := func(slots []int32) []int32 { return mapped(slots, move) }
	table := func(rules fuzzy.Rules) fuzzy.Rules {
		rules.Rows = slices.Clone(rules.Rows)
		for row := range slices.Chunk(rules.Rows, rules.Width) {
			copy(row[1:], all(row[1:]))
		}
		rules.Screens = mapped(rules.Screens, func(screen fuzzy.Screen) fuzzy.Screen {
			screen.Slot = move(screen.Slot)
			return screen
		})
		if grid := rules.Grid; grid != nil {
			rules.Grid = &fuzzy.Grid{Sides: mapped(grid.Sides, all), Cells: grid.Cells, Room: grid.Room}
		}
		return rules
	}
	base.Rules, base.Lower, base.Overrides = mapped(base.Rules, table), mapped(base.Lower, table), mapped(base.Overrides, table)
	switch d := base.Defuzzifier.(type) {
	case *fuzzy.Weighted:
		base.Defuzzifier = &fuzzy.Weighted{Average: d.Average, Slots: all(d.Slots), Factors: d.Factors}
		if d.Factors != nil && base.Overrides == nil && base.Crisp == nil { // its matrix stands for the formulas
			base.Options = nil
		}
	case *fuzzy.Composition:
		base.Defuzzifier = &fuzzy.Composition{Elements: move(d.Elements), Sets: d.Sets}
	}
	return base
}

func mapped[T, U any](list []T, change func(T) U) (changed []U) {
	for _, item := range list {
		changed = append(changed, change(item))
	}
	return changed
}
