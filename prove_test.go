package fzr_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestProve(t *testing.T) {
	model, err := fzr.Parse("gate.fzr", []byte(`
input relation banned(who)
input age 0..120
input user: name
output open = when(age >= 18 and not banned(user), 1, 0)
promise "no children" { given age < 18 expect open = 0 }
promise "no teenagers" { given age < 20 expect open = 0 }
`))
	require.NoError(t, err)
	promises, err := model.Prove(t.Context(), fzr.Budget{})
	require.NoError(t, err)
	require.Len(t, promises, 2)
	assert.Equal(t, fzr.Proved, promises[0].Verdict, promises[0].Reason)
	require.Equal(t, fzr.Refuted, promises[1].Verdict, promises[1].Reason)
	out, err := model.Eval(promises[1].Records[0])
	require.NoError(t, err)
	assert.Equal(t, fzr.Record{"open": 1.0}, out)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = model.Prove(ended, fzr.Budget{})
	assert.ErrorIs(t, err, context.Canceled)
}
