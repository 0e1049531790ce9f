package fzr_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestGoIntegersAreExactOrRefused(t *testing.T) {
	model, err := fzr.Parse("whole.fzr", []byte("input x\ninput relation e(id: number)\noutput y = x\noutput top = max { I : e(I) }"))
	require.NoError(t, err)
	record := func(x, id any) fzr.Record { return fzr.Record{"x": x, "facts": []fzr.Fact{fzr.NewFact("e", id)}} }
	out, err := model.Eval(record(int64(1<<60), uint64(1<<63)))
	require.NoError(t, err)
	assert.Equal(t, fzr.Record{"y": float64(1 << 60), "top": float64(1 << 63)}, out)
	for _, rounded := range []any{int64(1<<53 + 1), int64(math.MaxInt64), uint64(math.MaxUint64)} {
		_, err = model.Eval(record(rounded, 1))
		require.ErrorContains(t, err, "too large to be exact")
		_, err = model.Eval(record(1, rounded))
		assert.ErrorContains(t, err, "too large to be exact")
	}
}
