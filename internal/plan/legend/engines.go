package legend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// cause prepares what explains an engine's step. The generator prints a Cause field by
// field, so it holds only exported data.
func (l *Legend) cause(step plan.EngineStep) explain.Cause {
	switch step := step.(type) {
	case *plan.Hopfield:
		return l.hopfield(step)
	case *plan.Patterns:
		return l.patterns(step)
	case *plan.Process:
		return l.process(step)
	case *plan.Resonance:
		return l.resonance(step)
	}
	panic(fmt.Sprintf("legend: no cause for %T", step))
}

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

func (l *Legend) hopfield(step *plan.Hopfield) explain.Cause {
	cause := &ground.Cause{Proved: int32(step.Block.Proved), Reads: l.sources(step.Block.Task.Reads), Relations: step.Block.Task.Reads}
	for _, source := range step.Sources {
		_, isBound := source.Syntax.(*lang.Bound)
		cause.Written = append(cause.Written, ground.Written{Source: l.source(source.Syntax), Variables: source.Variables, IsBound: isBound})
	}
	if file := step.Numbered; file != nil {
		cause.File = &ground.Numbered{Path: l.plan.FileOf(file.Pos), Literals: file.Literals, Weights: file.Weights, Lines: make([]int32, len(file.Starts))}
		for i, start := range file.Starts {
			cause.File.Lines[i] = int32(file.Source.At(int(start), int(start)).Line())
		}
	}
	return cause
}

func (l *Legend) patterns(step *plan.Patterns) explain.Cause {
	var read []int
	for _, r := range step.Relations {
		read = append(read, r.Number)
	}
	cause, variables := &patterns.Cause{Reads: l.sources(read)}, step.Variables()
	for i, c := range step.Planned {
		written := patterns.Written{Source: l.source(c.Clause), Name: lang.Quote(c.Name), Variables: variables[i], Literals: c.Literals}
		written.Source.Text = abridged(written.Source.Text)
		for _, literal := range c.Syntax {
			written.Spellings = append(written.Spellings, spelling(literal, c.Names))
		}
		cause.Formulas = append(cause.Formulas, written)
	}
	for i := 0; step.Library.Mode == patterns.Weighted && i < len(step.Variable.Elements); i++ {
		cause.Classes = append(cause.Classes, lang.Quote(step.Variable.Elements[i]))
	}
	for _, never := range step.Nevers {
		cause.Nevers = append(cause.Nevers, l.source(never.Clause))
	}
	if len(step.Library.Task.Slots) > 0 {
		for _, c := range slices.Concat(step.Planned, step.Nevers) {
			cause.Reads = union(cause.Reads, l.reads(&lang.List{Items: c.Syntax}))
		}
	}
	return cause
}

// abridged cuts a clause whose literals are listed anyway.
func abridged(clause string) string {
	const longest = 100
	if len(clause) <= longest {
		return clause
	}
	return strings.ToValidUTF8(clause[:longest], "") + "…"
}

// spelling marks the variables in a literal's text.
func spelling(literal lang.Expr, variables []string) string {
	return lang.Text(lang.Substitute(literal, func(name *lang.Name) lang.Expr {
		if v := slices.Index(variables, name.Text); v >= 0 {
			return &lang.Number{Text: patterns.Mark + strconv.Itoa(v) + patterns.Mark}
		}
		return nil
	}))
}

func (l *Legend) process(step *plan.Process) explain.Cause {
	block := step.Variable.Syntax.Value
	return &process.Cause{
		Reads: l.reads(block), Asks: l.argumentAsks(block), File: l.plan.FileOf(block.Position()), Lines: step.Lines,
		Plain: step.PlainNames, Window: step.Window, Novelty: int32(step.Novelty),
	}
}

func (l *Legend) resonance(step *plan.Resonance) explain.Cause {
	block := step.Variable.Syntax.Value
	cause := &resonance.Cause{Reads: l.reads(block), Asks: l.argumentAsks(block), Reading: int32(step.Reading), Result: int32(step.Result)}
	for _, name := range step.Names {
		cause.Names = append(cause.Names, lang.Quote(name))
	}
	return cause
}
