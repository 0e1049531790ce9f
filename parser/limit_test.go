package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/lang"
)

func TestForeignLimits(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 50_000) }
	const rule, term, block = "RuleBlock:\nrule: if ", "OutputVariable: y\nterm: t Function ", "FUNCTION_BLOCK\nRULEBLOCK\nRULE 1 : IF "
	for i, c := range [][3]string{
		{".fll", rule + many("("), "nests more than"},
		{".fll", rule + many("not "), "nests more than"},
		{".fll", rule + "a is " + many("very ") + "b", "hedges"},
		{".fll", rule + many("a is b and "), "operators"},
		{".fll", rule + "a is b then " + many("c is d with 0.5 and "), "weights"},
		{".fll", term + many("sin("), "nests more than"},
		{".fll", term + many("~"), "nests more than"},
		{".fll", term + many("2^"), "nests more than"},
		{".fll", term + many("1+"), "operators"},
		{".fll", "InputVariable: a\nterm: t Discrete " + many("1 1 1 "), "more than 100000 items"},
		{".fis", many("[Input]\n[Input]\n[Input]\n"), "100000 variables"},
		{".fll", many("?\n"), "the rest are left out"},
		{".fcl", block + "a IS b THEN " + many("("), "nests more than"},
		{".fcl", many("?\n"), "the rest are left out"},
		{".fis", many("[Input]\nMF1='a':'trimf',[0 1 2]\n") + "[Output]\nMF1='a':'constant',[1]\n[Rules]\n" + many("1 ") + ", 1 (1) : 1", "operators"},
		{".fis", strings.Repeat(" ", lang.MaxSourceSize+1), "limited to 16 MB"},
	} {
		assert.Contains(t, conversion("m"+c[0], c[1], ".fzr"), c[2], fmt.Sprint("case ", i))
	}
}
