package conformance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// Each way of running a rule base: as a tape or straight-line code, beside an override, and as a table.
func TestCrispRulesMustAgreeEverywhere(t *testing.T) {
	const rules = `input a, b 0..4 { low, high }
output y { default: -1 }
if a > 1 then y = 3
if b > 1 then y = a
if a is high and b < 1 then y = 9
`
	var records [][]float64
	for i := range 200 {
		records = append(records, []float64{float64(i % 5), float64(i / 5 % 5)})
	}
	var cases []gentest.Case
	for _, more := range []string{"", "override if a > 5 then y = 0\n", strings.Repeat("if a > 5 then y = 0\n", 40) + "rules { activation: first(1, 0)\nif a > 6 then y = 1 }\n"} {
		model, err := fzr.Parse("crisp.fzr", []byte(rules+more))
		require.NoError(t, err)
		withAndWithoutAssembly(t, func(t *testing.T) { requireBatchAgrees(t, more, model, records) })
		cases = append(cases, gentest.Case{Model: compileSource(t, "crisp", rules+more), Records: records})
	}
	for _, results := range gentest.Both(t, cases) {
		for i, result := range results {
			if a, b := records[i][0], records[i][1]; a > 1 && b > 1 && a != 3 {
				assert.Contains(t, result.Fault, "y has crisp rules that disagree: y = 3 (line 3), and y = a (line 4)")
			} else {
				assert.Empty(t, result.Fault, records[i])
			}
		}
	}
}
