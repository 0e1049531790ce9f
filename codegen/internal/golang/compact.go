package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/joins"
)

// The last steps of a very large model are compact: they take Go as little time as they can.
// Their clauses are the interpreter's tables, their tables are packed, and no call is inlined.

// spelledSize is how much of a model is not compact, and moveSize is one level of a join's loops.
// Go takes about three seconds for so much, with its explanations.
const spelledSize, moveSize = 20_000, 15

// compaction says which steps are compact, and holds the rule bases among them until they are packed.
type compaction struct {
	compact    map[plan.Step]bool
	joined     bool // some clauses are tables
	compacting bool // such a step is being written
	bases      []*fuzzy.RuleBase
	basesName  string
}

// findCompact takes all steps of an explanation, if Eval has any.
func (g *generator) findCompact() {
	room := spelledSize
	if g.Compact || g.tracing() && len(g.compact) > 0 {
		room = 0
	}
	g.compaction = compaction{compact: map[plan.Step]bool{}}
	for _, step := range g.model.Steps {
		moves, tabular := countMoves(movesOf(step))
		if room -= stepSize(step) + moveSize*moves; room < 0 && tabular {
			g.compact[step], g.joined = true, g.joined || moves > 0
		}
	}
}

// countMoves also reports whether a table can hold them, which it cannot a typed operation.
func countMoves(moves []plan.Move) (count int, tabular bool) {
	tabular = true
	plan.WalkMoves(moves, func(m *plan.Move) { count, tabular = count+1, tabular && m.Op != plan.Work })
	return count, tabular
}

func movesOf(step plan.Step) (moves []plan.Move) {
	switch step := step.(type) {
	case *plan.Deduce:
		for _, nest := range slices.Concat(step.Start, step.Round, step.Doubts) {
			moves = append(moves, nest.Moves...)
		}
	case *plan.Ask:
		return step.Moves
	}
	return moves
}

// joinTables returns those of the compact steps of clauses that a list starts with.
func (g *generator) joinTables(steps []plan.Step) (tables []join.Step) {
	tabulator := joins.Tabulator{Watch: func(clause *plan.Clause, bound []join.Binding) join.Watcher {
		if !g.tracing() || clause.Recorded() == nil {
			return nil
		}
		return &join.Recorder{Clause: g.legend.Clauses[clause.Recorded()], Bound: bound}
	}}
	for _, step := range steps {
		if deduce, ok := step.(*plan.Deduce); ok && g.compact[step] {
			tables = append(tables, tabulator.Deduce(deduce))
		} else if ask, ok := step.(*plan.Ask); ok && g.compact[step] {
			tables = append(tables, tabulator.Ask(ask))
		} else {
			break
		}
	}
	return tables
}

func (g *generator) runJoins(tables []join.Step) jen.Code {
	name, recorder := g.names.private("packed clauses"), jen.Nil()
	if g.tracing() {
		recorder = prover()
	}
	program := g.declarePacked(name, "holds clauses that are too many to compile quickly as loops.", &join.Program{Steps: tables, Registers: g.model.Registers})
	return g.try(program.Dot("Run").Call(jen.Op("&").Id("w").Dot("joiner"), database(), jen.Id("w").Dot("frame").Index(jen.Op(":")), recorder))
}

// inferPacked runs a compact rule base that is not straight-line code.
func (g *generator) inferPacked(step *plan.Infer) jen.Code {
	if g.bases = append(g.bases, withoutFormulas(step.RuleBase)); g.basesName == "" {
		g.basesName = g.names.private("packed rules")
	}
	variable := jen.Null()
	if g.tracing() {
		variable = jen.Lit(int(g.legend.Variables[step.Variable]))
	}
	return g.try(jen.Id("w").Dot("infer").Call(jen.Lit(len(g.bases)-1), variable))
}

// declareBases packs the rule bases that inferPacked has met, and writes the method that it calls.
func (g *generator) declareBases() {
	if g.bases == nil {
		return
	}
	bases := g.declarePacked(g.basesName, "holds rule bases that are too many to compile quickly as literals.", &g.bases)
	base, work := jen.Parens(jen.Op("*").Add(bases)).Index(jen.Id("base")), jen.Op("&").Id("w").Dot("fuzzy")
	call := jen.Add(base).Dot("Infer").Call(jen.Id("w").Dot("frame").Index(jen.Op(":")), work)
	if g.tracing() {
		call = g.function(explain.Infer).Call(trace(), jen.Id("variable"), base, work)
	}
	g.helpers = append(g.helpers, g.method("infer").Params(jen.Id("base").Int(), only(g.tracing(), jen.Id("variable").Int32())).Error().Block(jen.Return(call)))
}

// outOfLine returns a function as it is or, for a compact step, a variable that holds it.
// The time for a function grows with the square of the calls that Go inlines there.
func (g *generator) outOfLine(name string, function *jen.Statement) *jen.Statement {
	type key string
	if !g.compacting {
		return function
	}
	if g.shared[key(name)] == "" {
		g.shared[key(name)] = g.names.private("call " + name)
		g.tables = append(g.tables, jen.Var().Id(g.shared[key(name)]).Op("=").Add(function))
	}
	return jen.Id(g.shared[key(name)])
}
