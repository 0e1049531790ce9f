package c

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

const guards = `#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "NaN stands for no value, so compile this without -ffast-math"
#endif`

const doubleGuard = `#if defined(__SIZEOF_DOUBLE__) && __SIZEOF_DOUBLE__ < 8
#error "this chip has no double precision, so build the model with --float 32"
#endif`

func (g *generator) source() string {
	entries, checks := g.entries(g.body()), guards
	if g.widens() {
		checks += "\n\n" + decimalText
	} else if !g.Single {
		checks += "\n" + doubleGuard
	}
	return g.file(g.fill(`#include "NAME.h"`), checks, "typedef "+floating(g.Single)+" real;", g.kernel.Take(), strings.Join(g.tables, "\n"), entries)
}

// liveSteps leaves out the steps that nothing depends on.
func (g *generator) liveSteps() (steps []plan.Step) {
	read := func(slot plan.Slot) { g.live[slot] = true }
	for _, memory := range g.model.Memories {
		read(memory.Current)
	}
	for _, v := range g.model.Outputs {
		for i := range plan.Slot(v.Cells()) {
			read(v.Value + i)
		}
	}
	for _, slot := range g.probed {
		read(slot)
	}
	for _, step := range slices.Backward(g.model.Steps) {
		if assign, ok := step.(*plan.Assign); !ok || g.live[assign.To] {
			step.Reads(read)
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}

// cell is one of a variable's cells in a struct.
func (g *generator) cell(record string, v *plan.Variable, i int) string {
	if v.Kind.IsList() {
		return fmt.Sprintf("%s%s[%d]", record, g.fields[v], i)
	}
	return record + g.fields[v]
}

// set declares a slot's variable.
func (g *generator) set(slot plan.Slot, value string) string {
	return "real " + g.slotName(slot) + " = " + value + ";"
}

func (g *generator) body() (code []string) {
	g.findProbed()
	steps := g.liveSteps()
	var results, lacking []string
	for _, v := range g.model.Outputs {
		for i := range v.Cells() {
			nothing, value := g.cast("float", g.number(math.NaN())), g.cast("float", g.local(v.Value+plan.Slot(i)))
			if v.Kind == plan.Category {
				nothing, value = "0", call(g.kernel.Use("Ordinal"), g.local(v.Value))
			}
			code, results = append(code, g.cell("out->", v, i)+" = "+nothing+";"), append(results, g.cell("out->", v, i)+" = "+value+";")
		}
		lacking = append(lacking, call("isnan", g.local(v.Value)))
	}
	code = append(code, "")
	for _, v := range g.model.Inputs {
		for i := range v.Cells() {
			value := g.cell("in->", v, i)
			if v.Kind == plan.Category {
				value = fmt.Sprintf("%s ? (real)%[1]s - 1 : %s", value, g.number(math.NaN()))
			} else if g.widens() {
				value = call("fzr_decimal", value)
			}
			code = append(code, g.set(v.Given+plan.Slot(i), value))
		}
	}
	recall, keep := g.state()
	code = append(code, recall...)
	for _, step := range steps {
		code = append(code, g.step(step)...)
	}
	code = append(append(append(code, ""), keep...), results...)
	if g.probed != nil {
		code = append(code, g.fill("#ifdef NAME_OBSERVE // by the model's tests\nNAME_OBSERVE\n#endif"))
	}
	for slot, name := range g.slotNames {
		if name != "" && !g.mentioned[plan.Slot(slot)] {
			code = append(code, "(void)"+name+";")
		}
	}
	if g.model.Inputs == nil {
		code = append(code, "(void)in;")
	}
	if lacking == nil {
		return append(code, "(void)out;", g.fill("return NAME_OK;"))
	}
	return append(code, g.fill("return %s ? NAME_NO_VALUE : NAME_OK;", strings.Join(lacking, " || ")))
}

// state returns the statements that read the state into its slots, and those that advance it.
func (g *generator) state() (recall, keep []string) {
	for _, m := range g.memories {
		for i, cell := range m.cells {
			field, current := m.field, g.local(cell.Current)
			if len(m.cells) > 1 {
				field += fmt.Sprintf("[%d]", i)
			}
			if g.live[cell.Previous] {
				recall = append(recall, g.set(cell.Previous, fmt.Sprintf("state->has.%s ? %s : %s", field, g.cast("real", "state->"+field), g.number(math.NaN()))))
			}
			keep = append(keep, fmt.Sprintf("if (!isnan(%s)) state->%s = %s, state->has.%[2]s = 1;", current, field, g.cast("double", current)))
		}
	}
	return recall, keep
}

func (g *generator) step(step plan.Step) []string {
	switch step := step.(type) {
	case *plan.Assign:
		g.subject = g.slotName(step.To)
		line := g.set(step.To, g.expr(step.Value, ""))
		if term := g.terms[step.To]; term != nil {
			return []string{comment("%s = %s", lang.Quote(term.Name), lang.Text(term.Syntax)), line}
		}
		return []string{line}
	case *plan.Admit:
		return g.admit(step)
	case *plan.Check:
		return []string{"if (" + g.factor(step.Fails, "") + " > 0) " + g.refuse("%s", step.Fault.Error())}
	case *plan.Operate:
		return []string{g.set(step.To, g.among(step))}
	case *plan.Decide:
		return g.decide(step)
	}
	return g.conclude(step.(*plan.Infer))
}

// admit calls the kernel only for a number that is not plainly within its range.
func (g *generator) admit(step *plan.Admit) []string {
	from, code := g.local(step.From), []string{""}
	inside := fmt.Sprintf("%s >= %s && %[1]s <= %[3]s", from, g.number(step.Range.Low), g.number(step.Range.High))
	cause := "is outside its range " + step.Range.Text
	if step.Range.Category {
		cause = "is none of its elements"
	} else if step.Range.Slack >= math.MaxFloat64 || step.Range.High >= math.MaxFloat64 {
		cause = "is not finite"
	}
	if !step.Range.Optional {
		cause = "is missing, or " + cause
	}
	slow := []string{
		"fzr_real_and_int admitted = " + call(g.kernel.Use("Range.Admit"), g.table(step.Range.Name+" range", step.Range), from) + ";",
		"if (admitted.second) " + g.refuse("%s %s", step.Range.Name, cause),
	}
	if step.To != step.From && g.live[step.To] {
		code, slow = append(code, g.set(step.To, from)), append(slow, g.slotName(step.To)+" = admitted.first;")
	}
	return append(code, block("if (!("+inside+"))", slow...))
}

func (g *generator) among(step *plan.Operate) string {
	x := g.expr(step.Args[0], "")
	value := call(g.kernel.Use("Among"), x, g.table("some numbers", step.Prepared))
	if step.Matters != nil {
		value = g.factor(step.Matters, "") + " == 0 ? 0 : " + value
	}
	if step.Needs != nil {
		value = call("isnan", x) + " ? " + g.number(math.NaN()) + " : " + value
	}
	return value
}
