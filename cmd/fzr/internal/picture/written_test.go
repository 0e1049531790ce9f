package picture

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADecisionTableShowsItsDecidingRow(t *testing.T) {
	m := compiled(t, `input a, b
output y
table first a, b -> y {
  > 5 | -   -> 1
  -   | < 2 -> 2
  -   | 3   -> a + b
  -   | -   -> 4
}
test "t" {
  given a = 1, b = 3
  expect y = 4
}`)
	c, spots, err := DrawWithSpots(m, Picture{"table", "y"}, withRecord)
	require.NoError(t, err)
	assert.Contains(t, prose(c), "y = 4; row 3, on line 6, holds")
	for _, obstacle := range []string{"> 5", "< 2"} {
		assert.Equal(t, light.tint(light.hue(1), 0.3), tipped(c, obstacle)[0].Fill)
	}
	assert.Len(t, spots.Cells, 12)
	assert.Equal(t, []any{6.0, "- | 3", "a + b", 1.0}, rowsOf(t, m, "table", "y", withRecord)[2])
}

func TestFuzzyTablesShowTheirFirings(t *testing.T) {
	m := compiled(t, `input a, b 0..1 { low, high }
output y, z
table a, b -> y {
        low high
  low   1   -
  high  3   4
}
table first a -> z {
  low -> 1
  -   -> 2
}
test "t" {
  given a = 0.25, b = 0
  expect y = 1.5
}`)
	assert.Equal(t, [][]any{{5.0, "low | low", "1", 0.75}, {6.0, "high | low", "3", 0.25}, {6.0, "high | high", "4", 0.0}}, rowsOf(t, m, "table", "y", withRecord))
	assert.Equal(t, [][]any{{9.0, "low", "1", 0.75}, {10.0, "-", "2", 0.25}}, rowsOf(t, m, "table", "z", withRecord))
	assert.Contains(t, prose(drawn(t, m, "table", "z", withRecord)), "row 1, on line 9, fires most")
}

func TestContributionsComeLargestFirst(t *testing.T) {
	m := compiled(t, `input a, b
var a_effect = curve(a, [0, 0], [1, 1]) // importance 70%
var b_effect = curve(b, [0, 0], [1, -4]) // importance 30%
output y = 10 + a_effect + b_effect
test "t" {
  given a = 1, b = 0.5
  expect y = 9
}`)
	assert.Equal(t, [][]any{{"b = 0.5", -2.0}, {"a = 1", 1.0}}, rowsOf(t, m, "contributions", "y", withRecord))
	assert.Contains(t, prose(drawn(t, m, "contributions", "y", withRecord)), "y = 9, from a baseline of 10")
}

func TestWeightedCellsLieOnTheObject(t *testing.T) {
	m := compiled(t, `input relation c(atom), o(atom), bond(a, b)
output kind = patterns {
  match: weighted
  other with 1
  acid :- c(A), bond(A, B), o(B) with 2.5
  acid :- count { c(A) } >= 2 with -0.5
  acid :- o(A), bond(A, B) with 9
}
test "t" {
  given c(c1), c(c2), o(o1), bond(c1, c2), bond(c2, o1)
  expect kind = acid
}`)
	assert.Equal(t, [][]any{
		{"acid", 2.5, 5.0, "c(c2), bond(c2, o1), o(o1)"}, {"other", 1.0, nil, "from the start"}, {"acid", -0.5, 6.0, "at least 2 like c(c1)"},
	}, rowsOf(t, m, "cells", "kind", withRecord))
	oxygens := tipped(drawn(t, m, "cells", "kind", withRecord), "o1: o")
	require.Len(t, oxygens, 2)
	assert.Equal(t, []colour{light.hue(0), light.paper}, []colour{oxygens[0].Fill, oxygens[1].Fill})
}

func TestAParamIsNoAxis(t *testing.T) {
	assert.Equal(t, []string{"x"}, Axes(compiled(t, "param gain 1..5 = 2\ninput x 0..1\noutput y = gain * x").Model, "y"))
}
