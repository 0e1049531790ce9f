package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

func (g *generator) declareState(file *jen.File) {
	file.Add(comment("State is what the model remembers of one series of records. Its zero value"))
	file.Add(comment("stands before the first."))
	if memory := jen.Id("memory").Index(jen.Lit(len(g.model.Memories))).Add(typeOf[value.Memory](g)); g.learns() {
		g.declareLearningState(file, memory)
	} else {
		file.Type().Id("State").Struct(memory).Line()
	}
}

// A memoryRun is memories whose slots lie side by side in the frame, as a window's
// do. It becomes a loop, since Go takes long to compile thousands of statements.
type memoryRun struct {
	plan.Memory  // the first
	first, count int
}

func (g *generator) memoryRuns() (runs []memoryRun) {
	pinned := func(m plan.Memory) bool { return g.pinned[m.Previous] && g.pinned[m.Current] }
	for i, m := range g.model.Memories {
		if i > 0 {
			if last := g.model.Memories[i-1]; pinned(last) && pinned(m) && m.Previous == last.Previous+1 && m.Current == last.Current+1 {
				runs[len(runs)-1].count++
				continue
			}
		}
		runs = append(runs, memoryRun{m, i, 1})
	}
	return runs
}

// memory is the run's memory, which in a loop is the i-th.
func (r memoryRun) memory() *jen.Statement {
	index := jen.Lit(r.first)
	if r.count > 1 {
		index.Op("+").Id("i")
	}
	return jen.Id("s").Dot("memory").Index(index)
}

func (r memoryRun) loop(statement jen.Code) jen.Code {
	return jen.For(jen.Id("i").Op(":=").Lit(0), jen.Id("i").Op("<").Lit(r.count), jen.Id("i").Op("++")).Block(statement)
}

func (g *generator) ithSlot(first plan.Slot) *jen.Statement {
	return jen.Id("f").Index(jen.Id(g.name(first)).Op("+").Id("i"))
}

// recall reads the state into its slots.
func (g *generator) recall() (code []jen.Code) {
	for _, run := range g.memoryRuns() {
		if recalled := run.memory().Dot("Recall").Call(); run.count > 1 {
			code = append(code, run.loop(g.ithSlot(run.Previous).Op("=").Add(recalled)))
		} else if g.read[run.Previous] {
			code = append(code, g.set(run.Previous, recalled))
		}
	}
	return code
}

// keep advances the state.
func (g *generator) keep() (code []jen.Code) {
	for _, run := range g.memoryRuns() {
		if run.count > 1 {
			code = append(code, run.loop(run.memory().Dot("Keep").Call(g.ithSlot(run.Current))))
		} else {
			code = append(code, run.memory().Dot("Keep").Call(g.ref(run.Current)))
		}
	}
	return code
}

const countsAsFirst = "The record counts as the first of its series."

// onFreshState is the statements that call a method on a State of their own.
func (g *generator) onFreshState(method string) []jen.Code {
	call := jen.Id("s").Dot(method).Call(jen.Id("in"))
	if g.deduces() {
		call = jen.Id("s").Dot(method+"Context").Call(jen.Id("ctx"), jen.Id("in"))
	}
	fresh := jen.Var().Id("s").Id("State")
	if g.learns() {
		fresh = jen.Id("s").Op(":=").Id("State").Values(jen.Id("asking").Op(":").True())
	}
	return []jen.Code{fresh, jen.Return(call)}
}
