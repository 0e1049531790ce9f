package fzr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestASessionKeepsEachID(t *testing.T) {
	model, err := fzr.Parse("total.fzr", []byte("input x\noutput total = previous(total, 0) + x"))
	require.NoError(t, err)
	var totals []any
	session := model.NewSession()
	for i, id := range []any{"a", "b", nil, "a", "b", nil} {
		out, err := session.Step(fzr.Record{"id": id, "x": i + 1})
		require.NoError(t, err)
		totals = append(totals, out["total"])
		saved, err := session.MarshalBinary()
		require.NoError(t, err)
		session = model.NewSession()
		require.NoError(t, session.UnmarshalBinary(saved))
	}
	assert.Equal(t, []any{1.0, 2.0, 3.0, 5.0, 7.0, 9.0}, totals)
}

func TestStepsByJSONAndByNameShareASession(t *testing.T) {
	model, err := fzr.Parse("total.fzr", []byte("input x\noutput total = previous(total, 0) + x"))
	require.NoError(t, err)
	session := model.NewSession()
	for want := range 3 {
		out, err := session.Step(fzr.Record{"id": "a", "x": 1})
		require.NoError(t, err)
		assert.InDelta(t, want+1, out["total"], 0)
		_, err = session.StepJSON(t.Context(), []byte(`{"id": "b", "x": 100}`))
		require.NoError(t, err)
	}
}

func TestAPreviewChangesNothing(t *testing.T) {
	model, err := fzr.Parse("seen.fzr", []byte(`input x, at
output total = previous(total, 0) + x
output spent = sum_within(10, at, x)
output group = resonance(x) { learn: online }`))
	require.NoError(t, err)
	session := model.NewSession()
	_, err = session.Step(fzr.Record{"id": "a", "x": 1, "at": 1})
	require.ErrorIs(t, err, fzr.ErrNoValue, "there is no group yet")
	before, err := session.MarshalBinary()
	require.NoError(t, err)
	for _, record := range []string{`{"id": "a", "x": 20, "at": 2}`, `{"id": "b", "x": 20, "at": 2}`} {
		previewed, err := session.PreviewJSON(t.Context(), []byte(record))
		require.NoError(t, err)
		after, err := session.MarshalBinary()
		require.NoError(t, err)
		assert.Equal(t, before, after)

		other := model.NewSession()
		require.NoError(t, other.UnmarshalBinary(before))
		explained, err := other.ExplainJSON(t.Context(), []byte(record))
		require.NoError(t, err)
		assert.Equal(t, explained.String(), previewed.String())
	}
}
