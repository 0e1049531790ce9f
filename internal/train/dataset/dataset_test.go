package dataset

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
)

// labelled has 100 rows, of which every tenth is of the second class.
func labelled(kind plan.Kind) *Data {
	target := &Target{Kind: kind, Classes: []string{"a", "b"}, Width: 1, Cells: make([]float64, 100)}
	for row := 0; row < 100; row += 10 {
		target.Cells[row] = 1
	}
	return &Data{Lines: make([]int, 100), Targets: []*Target{target}}
}

func TestFoldsAreStratifiedAndSeeded(t *testing.T) {
	data := labelled(plan.Category)
	folds := data.Folds(5, 1)
	require.Len(t, folds, 5)
	for _, fold := range folds {
		assert.Len(t, fold, 20)
		assert.Len(t, slices.DeleteFunc(slices.Clone(fold), func(row int) bool { return row%10 != 0 }), 2)
	}
	assert.ElementsMatch(t, data.Without(nil), slices.Concat(folds...))
	assert.Equal(t, folds, data.Folds(5, 1))
	assert.NotEqual(t, folds, data.Folds(5, 2))
	assert.NotEqual(t, labelled(plan.Number).Folds(5, 1), labelled(plan.Number).Folds(5, 2))
}

func TestSplitKeepsAnIDTogether(t *testing.T) {
	data := labelled(plan.Category)
	for row := range 100 {
		data.IDs = append(data.IDs, fmt.Sprint(row%13))
	}
	kept, held := data.Split(4, 1)
	require.NotEmpty(t, held)
	assert.Len(t, kept, 100-len(held))
	for _, id := range data.Pick(held).IDs {
		assert.NotContains(t, data.Pick(kept).IDs, id)
	}
}
