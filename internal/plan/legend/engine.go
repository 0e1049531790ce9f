package legend

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// engines prepares the Cause of a step, for each of stdlib.Engines. The engine's file
// adds it. The generator prints a Cause field by field, so it holds only exported data.
var engines = map[string]func(*Legend, plan.EngineStep) explain.Cause{}

// sources lists the variables behind some relations: those that hold them or, for
// one that the compiler has made, all that its clauses read.
func (l *Legend) sources(relations []int) (list []int32) {
	seen := map[int]bool{}
	for pending := slices.Clone(relations); len(pending) > 0; pending = pending[1:] {
		r := l.plan.Relations[pending[0]]
		if holder, ok := l.holders[r]; ok {
			list = union(list, []int32{holder})
		} else if !seen[r.Number] {
			seen[r.Number], list = true, union(list, l.Program.Relations[r.Number].Reads)
			for _, clause := range r.Clauses {
				clause.Atoms(func(atom *plan.Literal, _ bool) { pending = append(pending, atom.Relation.Number) })
			}
		}
	}
	slices.Sort(list)
	return list
}

// argumentAsks lists the atoms and aggregates among a block's arguments.
func (l *Legend) argumentAsks(block lang.Expr) []int32 {
	return l.asksIn(&lang.List{Items: block.(*lang.Engine).Args})
}
