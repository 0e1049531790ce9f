package lsp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const declarations = `input heat 0..40 { cold, hot }
input ` + "`flow 𝒳`" + ` 0..1 { weak, strong }
input sky over (clear, grey) { dull = [0, 1] }
output verdict over (yes, no)
input relation edge(a, b)
path(X, Y) :- edge(X, Y)
var state = resonance(heat)
`

func offers(t *testing.T, q query) (labels []string, items []completionItem) {
	t.Helper()
	result, err := q.completion()
	require.NoError(t, err)
	items = result.([]completionItem)
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels, items
}

// Each case gives the start of the list, or with a full stop all of it. The
// declarations stand below the broken line, which must not swallow them.
func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"‸":                                               "input var output param if",
		"if ‸":                                            "heat `flow 𝒳` sky verdict state edge path not",
		"if heat ‸":                                       "is and or then.",
		"if heat is ‸":                                    "cold hot not very",
		"IF heat IS NOT very h‸":                          "cold hot",
		"if (`flow 𝒳` is ‸":                               "weak strong",
		"if heat is hot\n  and sky is ‸":                  "dull clear grey",
		"if heat is hot then ‸":                           "verdict.",
		"if heat is hot then verdict = ‸":                 "yes no.",
		"if heat + 1 is ‸":                                "heat `flow 𝒳`",
		"if heat + 1 is heat.‸":                           "cold hot.",
		"if state.‸":                                      "match novelty",
		"if heat > 0.‸":                                   ".",
		"if heat > 1‸":                                    ".",
		"// if heat is ‸":                                 ".",
		`test "if heat is ‸`:                              ".",
		"path(a, b).‸":                                    ".",
		"far(From, To) :- path(From, ‸":                   "From To heat",
		"var v = ‸":                                       "heat",
		"input v 0..1 ‸":                                  "over optional fuzzy.",
		"input v 0..‸":                                    ".",
		"input relation r(a: ‸":                           "number time min max.",
		"output v 0..1 { low, ‸ }":                        "outside default defuzzify",
		"output v 0..1 { low, defuzzify: ‸ }":             "centroid bisector",
		"output v 0..1 {\n  low = tri‸\n}":                "triangle",
		"output v 0..1 { lo, hi, fixed: [‸] }":            "lo hi.",
		"output v over (p, q) { default: ‸ }":             "p q previous.",
		"rules {\n  and: ‸\n}":                            "min product",
		"rules {\n  and: min\n  if sky is ‸\n}":           "dull",
		"table heat, sky -> ‸":                            "verdict.",
		"table heat, sky -> verdict {\n ‸\n}":             "dull clear grey.",
		"table heat, sky -> verdict {\n dull\n ‸\n}":      "cold hot.",
		"table heat, sky -> verdict {\n dull\n hot ‸\n}":  "yes no.",
		"var h = hopfield {\n  relax: ‸\n}":               "focused plain fuzzy.",
		"var h = hopfield {\n  choose p(X)\n  ‸\n}":       "choose keep exactly at most at least never",
		"var p = patterns { match: ‸ }":                   "exact fuzzy network weighted.",
		"test \"t\" {\n  given heat = 1, ‸\n}":            "heat `flow 𝒳` sky edge.",
		"test \"t\" { given heat = 1 for 40 ‸}":           "steps.",
		"use \"std/plant\" as p { ‸}":                     "value dt initial tau second_tau seed target band delay_steps.",
		"test \"t\" { given heat = 1 expect verdict = ‸}": "yes no.",
	} {
		labels, _ := offers(t, ask(line+"\n"+declarations))
		got := strings.Join(labels, " ") + "."
		assert.True(t, strings.HasPrefix(got, want), "%s\nwant %s\n got %s", line, want, got)
	}
}

func TestCompletionEdits(t *testing.T) {
	for line, want := range map[string][2]string{
		"if fl‸ is":            {"`flow 𝒳`", "if `flow 𝒳` is"},
		"if `flow 𝒳‸` is":      {"`flow 𝒳`", "if `flow 𝒳` is"},
		"if `flow 𝒳` is w‸":    {"weak", "if `flow 𝒳` is weak"},
		"rules { hed‸ }":       {"hedges", "rules { hedges:  }"},
		"rules { hed‸: set }":  {"hedges", "rules { hedges: set }"},
		"// `\r\nif heat is ‸": {"hot", "// `\r\nif heat is hot"},
	} {
		q := ask(declarations + line)
		_, items := offers(t, q)
		var edits []textEdit
		for _, item := range items {
			if item.Label == want[0] {
				edits = append(edits, item.TextEdit)
			}
		}
		assert.Equal(t, declarations+want[1], apply(q.text, edits))
	}
}
