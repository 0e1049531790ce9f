package fzr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestDiff(t *testing.T) {
	const inputs = "input x 0..10\ninput kind over (a, b)\n"
	for _, c := range []struct {
		old, now string
		verdict  fzr.Verdict
		largest  float64
	}{
		{inputs + "output y = 2 * x", inputs + "var twice = 2 * x\noutput y = twice", fzr.Same, 0},
		{inputs + "output y = x", inputs + "output y = when(x = 3.25 and kind = b, 7.25, x)", fzr.Different, 4},
		{inputs + "output y = when(kind = a, x, 0)", "input x 0..10\ninput kind over (b, a)\noutput y = when(kind = a, x, 0)", fzr.Same, 0},
		{inputs + "output y = x * (10 - x)", inputs + "output y = 0 * x", fzr.Different, 25},
	} {
		old, err := fzr.Parse("old.fzr", []byte(c.old))
		require.NoError(t, err)
		now, err := fzr.Parse("new.fzr", []byte(c.now))
		require.NoError(t, err)
		list, err := old.Diff(t.Context(), now, fzr.Budget{})
		require.NoError(t, err)
		require.Len(t, list, 1, c.now)
		require.Equal(t, c.verdict, list[0].Verdict, "%s: %s", c.now, list[0].Reason)
		assert.InDelta(t, c.largest, list[0].Largest, 0.1, c.now)
		changes, err := old.DiffRecords(t.Context(), now, append(list[0].Records, fzr.Record{"x": 0, "kind": "a"}))
		require.NoError(t, err)
		assert.Equal(t, len(list[0].Records), changes.Changed, c.now)
		assert.InDelta(t, list[0].Largest, changes.Outputs[0].Largest, 1e-9)
	}
}

func TestReach(t *testing.T) {
	model, err := fzr.Parse("sum.fzr", []byte("input a 0..10\ninput b 0..10\noutput y = a + 3 * b"))
	require.NoError(t, err)
	found, err := model.Reach(t.Context(), fzr.Record{"a": 1, "b": 1}, "y >= 10")
	require.NoError(t, err)
	assert.Equal(t, fzr.Recourse{Changes: fzr.Record{"b": 3.0}, Proved: true}, found)
	found, err = model.Reach(t.Context(), fzr.Record{"a": 1, "b": 1}, "y >= 14", "a")
	require.NoError(t, err)
	assert.Equal(t, fzr.Recourse{Proved: true}, found)
}
