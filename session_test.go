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
