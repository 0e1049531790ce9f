package legend

import (
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// briefly spells a formula. A long curve goes without its points, which would bury its value.
func briefly(formula lang.Expr) string {
	const longest = 80
	text := lang.Text(formula)
	if call, ok := formula.(*lang.Call); ok && call.Func.Text == "curve" && len(text) > longest {
		return "curve(" + lang.Text(call.Args[0]) + ", …)"
	}
	return text
}

// withHeadings puts a grid's headings back into the text of one of its cells.
func withHeadings(text string, conditions ...plan.Condition) string {
	for _, condition := range conditions {
		if call, ok := condition.Syntax.(*lang.Call); ok && call.Heading != "" {
			text = strings.Replace(text, lang.Text(call), call.Heading, 1)
		}
	}
	return text
}
