package golang

import (
	"math"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// textSlots lists the slots that a text lies beside.
func textSlots(model *plan.Model) (slots []plan.Slot) {
	for _, v := range model.Inputs {
		if v.Kind == plan.Name {
			slots = append(slots, v.Given)
		}
	}
	return append(slots, model.Texts...)
}

// text is the string that lies beside a slot. It is a local variable if the slot is.
func (g *generator) text(slot plan.Slot) *jen.Statement {
	if g.tracing() { // a trace finds it by its slot
		return jen.Id("w").Dot("texts").Index(jen.Id(g.name(slot)))
	} else if g.pinned[slot] {
		return jen.Id("w").Dot("texts").Index(jen.Lit(slices.Index(g.texts, slot)))
	}
	if g.inTest && !g.inClaim[slot] {
		return g.fieldOf("out", g.model.Outputs[slices.IndexFunc(g.model.Outputs, func(v *plan.Variable) bool { return v.Value == slot })])
	}
	if input := slices.IndexFunc(g.model.Inputs, func(v *plan.Variable) bool { return v.Given == slot }); input >= 0 {
		return g.fieldOf("in", g.model.Inputs[input])
	}
	if g.textNames[slot] == "" {
		g.textNames[slot] = g.names.private(g.slotWords[slot] + " text")
	}
	return jen.Id(g.textNames[slot])
}

func (g *generator) argument(e plan.Expr) *jen.Statement {
	switch e := e.(type) {
	case plan.TextConst:
		return jen.Lit(string(e))
	case plan.TextSlot:
		return g.text(plan.Slot(e))
	case plan.TextCell:
		return database().Dot("Text").Call(jen.Uint32().Call(g.ref(plan.Slot(e))))
	}
	return g.expr(e, nil)
}

// operate writes a typed operation. An explanation does the work that does not matter too, since it may show it.
func (g *generator) operate(step *plan.Operate, fail func(err jen.Code) jen.Code) (code []jen.Code) {
	to, result, givesText := g.ref(step.To), g.ref(step.To), step.Op.GivesText()
	if code = []jen.Code{g.set(step.To, g.typed(plan.Const(0)))}; givesText {
		if result = g.text(step.To); g.pinned[step.To] {
			code = append(code, jen.Add(result).Op("=").Lit(""))
		} else {
			code = append(code, jen.Add(result).Op(":=").Lit(""), jen.List(jen.Id("_"), jen.Id("_")).Op("=").List(to, result))
		}
	} else if !g.pinned[step.To] && !g.read[step.To] {
		code = append(code, jen.Id("_").Op("=").Add(to))
	}
	noValue := jen.Add(to).Op("=").Add(number(math.NaN()))
	needs, work := step.Needs, g.applied(step, result, noValue, fail)
	if step.Op == op.Pick {
		needs, work = slices.DeleteFunc(slices.Clone(needs), func(e plan.Expr) bool { return e != step.Args[0] }), g.picked(step, result, noValue)
	}
	if step.Matters != nil && !g.tracing() {
		work = jen.If(jen.Parens(g.expr(step.Matters, nil)).Op("!=").Lit(0)).Block(work)
	}
	var lacks []jen.Code
	for _, arg := range needs {
		lacks = append(lacks, g.isNaN(arg))
	}
	if lacks != nil {
		work = jen.If(jen.Custom(jen.Options{Separator: "||"}, lacks...)).Block(noValue).Else().Block(work)
	}
	if code = append(code, work); step.Cell && g.deduces() {
		code = append(code, jen.If(jen.Add(to).Op("==").Lit(0)).Block(jen.Add(to).Op("=").Float64().Call(database().Dot("Built").Call(result))))
	}
	return code
}

func (g *generator) isNaN(e plan.Expr) jen.Code {
	switch text := e.(type) {
	case plan.TextSlot:
		e = plan.Slot(text)
	case plan.TextCell:
		e = plan.Slot(text)
	}
	return jen.Qual("math", "IsNaN").Call(g.expr(e, nil))
}

func (g *generator) applied(step *plan.Operate, result, noValue jen.Code, fail func(err jen.Code) jen.Code) jen.Code {
	if step.Op == op.Pick {
		return nil
	}
	var args []jen.Code
	for _, arg := range step.Args {
		args = append(args, g.argument(arg))
	}
	if step.Prepared != nil {
		args = append(args, g.prepared(step))
	}
	call := g.spelled(step.Op.Row().Go).Call(args...)
	if !step.Op.MayFail() {
		return jen.Add(result).Op("=").Add(call)
	}
	refuse := noValue
	if step.Subject != "" {
		refuse = fail(g.function(text.Fault).Call(jen.Lit(step.Subject), jen.Err()))
	}
	if step.Matters != nil && g.tracing() {
		refuse = jen.If(jen.Parens(g.expr(step.Matters, nil)).Op("!=").Lit(0)).Block(refuse)
	}
	return jen.If(jen.List(jen.Id("fzrFound"), jen.Err()).Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(refuse).
		Else().Block(jen.Add(result).Op("=").Id("fzrFound"))
}

// prepared names the table of a step's constant, which steps may share.
func (g *generator) prepared(step *plan.Operate) jen.Code {
	if name := g.shared[step.Prepared]; name != "" {
		return jen.Id(name)
	}
	if g.inTest {
		return g.literal(step.Prepared)
	}
	return g.table(g.slotWords[step.To]+" constant", step.Prepared)
}

// picked takes constants from a table, and otherwise reads only the text that it picks.
func (g *generator) picked(step *plan.Operate, result, noValue jen.Code) jen.Code {
	index, texts := jen.Int().Call(g.expr(step.Args[0], nil)), step.Args[1:]
	var constants []string
	var cases []jen.Code
	for i, e := range texts {
		if constant, ok := e.(plan.TextConst); ok {
			constants = append(constants, string(constant))
		}
		take := jen.Add(result).Op("=").Add(g.argument(e))
		if step.Lacks(e) {
			take = jen.If(g.isNaN(e)).Block(noValue).Else().Block(take)
		}
		cases = append(cases, jen.Case(jen.Lit(i)).Block(take))
	}
	if len(constants) == len(texts) && len(texts) > 2 && !g.inTest {
		return jen.Add(result).Op("=").Add(g.table(g.slotWords[step.To]+" texts", constants)).Index(index)
	}
	return jen.Switch(index).Block(cases...)
}

// operate writes a step within a clause.
func (l *loops) operate(step *plan.Operate) []jen.Code {
	l.usesFrame = true
	return l.generator.operate(step, func(err jen.Code) jen.Code {
		return jen.Id("db").Dot("Fail").Call(jen.Lit("finds that ").Op("+").Add(err).Dot("Error").Call())
	})
}

// readsOnlyFields reports whether a test's step can take an output's text from its field, which cannot tell "" from no value.
func readsOnlyFields(step *plan.Operate) bool {
	constant, ok := step.Args[len(step.Args)-1].(plan.TextConst)
	return step.Op == op.SameText && ok && constant != ""
}
