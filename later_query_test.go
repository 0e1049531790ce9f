package fzr_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestLaterQueryMindsColumnsLeftOut(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte("input relation visit(who)\noutput seen = visit(_)\n"))
	require.NoError(t, err)
	count := func(model *fzr.Model, record fzr.Record) error {
		query, err := model.Query("N = count { visit(_) }")
		require.NoError(t, err)
		_, err = query.Answers(t.Context(), record)
		return err
	}

	record, err := model.ParseJSON([]byte(`{"visit": [{"who": "ann", "day": 1}, {"who": "ann", "day": 2}]}`))
	require.NoError(t, err)
	require.ErrorContains(t, count(model, record), "would merge")

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "visit.csv"), []byte("who,day\nann,1\nann,2\n"), 0o666))
	facts, err := model.ReadFacts(t.Context(), dir, fzr.Reading{})
	require.NoError(t, err)
	model, err = model.With(fzr.Options{Facts: facts})
	require.NoError(t, err)
	require.ErrorContains(t, count(model, nil), "would merge")
}
