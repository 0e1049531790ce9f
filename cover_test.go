package fzr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestCover(t *testing.T) {
	model, err := fzr.Parse("fee.fzr", []byte(`input amount
output fee
if amount > 100 then fee = 0
else fee = 3
test "small" {
  given amount = 5
  expect fee = 3
}
`))
	require.NoError(t, err)
	assert.Equal(t, []fzr.Covered{
		{Line: 3, Column: 1, Kind: "rule", Text: "if amount > 100 then fee = 0"},
		{Line: 4, Column: 1, Kind: "rule", Text: "else fee = 3", Decided: true},
	}, model.Cover())

	parts, err := model.CoverRecords(t.Context(), []fzr.Record{{"amount": 500}})
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false}, []bool{parts[0].Decided, parts[1].Decided})

	_, err = model.CoverRecords(t.Context(), []fzr.Record{{"amount": 500}, {}})
	require.ErrorContains(t, err, "record 2: ")
}
