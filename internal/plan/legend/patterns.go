package legend

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func init() { engines["patterns"] = (*Legend).recognise }

func (l *Legend) recognise(engineStep plan.EngineStep) explain.Cause {
	step := engineStep.(*plan.Patterns)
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
