package data

import (
	"crypto/sha256"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

func TestALongListIsWrittenAsItGoes(t *testing.T) {
	relation := &plan.Relation{Name: "r", Columns: make([]plan.Column, 1)}
	list := func(yield func(plan.Fact) bool) {
		for i := range 100_000 {
			if !yield(plan.Fact{Relation: relation, Args: []facts.Value{{Text: `a "b", ` + strconv.Itoa(i)}}, Degree: 0.5}) {
				return
			}
		}
	}
	write := func(format Format, turn func() error) (early int, text string, err error) {
		var out strings.Builder
		writer, err := NewWriter(&out, Layout{Format: format, Columns: []string{"r", "x"}})
		require.NoError(t, err)
		rows := writer.NewRows()
		rows.Turn = turn
		for range 2 {
			rows.Facts(list)
			rows.Number(7)
			rows.End()
		}
		early, err = out.Len(), writer.Write(rows)
		return early, out.String(), err
	}
	for _, format := range []Format{CSV, JSONLines, Table} {
		_, whole, _ := write(format, nil)
		early, streamed, err := write(format, func() error { return nil })
		require.NoError(t, err)
		assert.Equal(t, sha256.Sum256([]byte(whole)), sha256.Sum256([]byte(streamed)), "format %d", format)
		assert.Less(t, len(whole)-early, spillSize+100)
	}
	stop := errors.New("stop")
	_, text, err := write(CSV, func() error { return stop })
	require.ErrorIs(t, err, stop)
	assert.Empty(t, text)
}
