package c

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// decide tries the rows in turn. Their comparisons say that no cell fails, so an unknown row ends the search of a first table too.
func (g *generator) decide(step *plan.Decide) []string {
	row := g.names.name(step.Syntax.Outputs[0].Text + " found")
	code, open := []string{"", comment("%s", lang.Text(step.Syntax)), "int " + row + " = -1;"}, row+" == -1"
	for i, r := range step.Rows {
		var tests, unknown []string
		for _, test := range r.Tests {
			column := step.Columns[test.Column]
			x, options := g.local(column.Slot), []string{}
			for _, stretch := range test.Stretches {
				options = append(options, g.inStretch(x, stretch))
			}
			if column.Optional && !step.Unique {
				options, unknown = append(options, call("isnan", x)), append(unknown, call("isnan", x))
			}
			if len(options) == 0 {
				options = []string{"0"}
			}
			if tests = append(tests, options[0]); len(options) > 1 {
				tests[len(tests)-1] = "((" + strings.Join(options, ") || (") + "))"
			}
		}
		take := fmt.Sprintf("%s = %d;", row, i)
		if unknown != nil {
			take = fmt.Sprintf("%s = %s ? -2 : %d;", row, strings.Join(unknown, " || "), i)
		}
		if step.Unique {
			take = block("", "if ("+row+" >= 0) "+g.refuse("%s has two rows that hold", plan.TableName(step.Syntax)), take)
		} else {
			tests = slices.Insert(tests, 0, open)
		}
		if tests != nil {
			take = "if (" + strings.Join(tests, " && ") + ") " + take
		}
		code = append(code, comment("%s", lang.Text(r.Syntax)), take)
	}
	or := row + " < 0 ? " + g.number(math.NaN()) + " : "
	code = append(code, g.set(step.Row, or+"(real)"+row))
	for _, result := range step.Results {
		if g.live[result.To] {
			code = append(code, g.set(result.To, or+g.constant(g.slotName(result.To)+" by row", result.Values)+".at["+row+"]"))
		}
	}
	return code
}

// inStretch compares with a bound as it was written, since the number just past that would round to it in single precision.
func (g *generator) inStretch(x string, s plan.Stretch) string {
	bound := func(at float64, sign, signBefore string) string {
		if before := math.Nextafter(at, math.Inf(-1)); len(lang.FormatNumber(before)) < len(lang.FormatNumber(at)) || before == 0 {
			sign, at = signBefore, before
		}
		return x + " " + sign + " " + g.number(at)
	}
	switch {
	case math.IsInf(s.High, 1):
		return bound(s.Low, ">=", ">")
	case math.IsInf(s.Low, -1):
		return bound(s.High, "<", "<=")
	case math.Nextafter(s.Low, s.High) == s.High:
		return x + " == " + g.number(s.Low)
	}
	return bound(s.Low, ">=", ">") + " && " + bound(s.High, "<", "<=")
}
