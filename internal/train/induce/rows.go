package induce

import (
	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/train/dataset"
)

// sample draws about so many rows, and weighs them. A rare class keeps more of its own.
func sample(target *dataset.Target, rows []int, most int, seed uint64) (drawn []int, weights []float64) {
	const enough = 500 // of a class
	sizes, random := make([]float64, len(target.Classes)), dataset.Random(seed, 1)
	for i := 0; i < len(rows) && len(sizes) > 0; i++ {
		sizes[int(target.Cells[rows[i]])]++
	}
	for _, row := range rows {
		share := float64(most) / float64(len(rows))
		if len(sizes) > 0 {
			share = max(share, min(enough, float64(most/len(sizes)))/sizes[int(target.Cells[row])])
		}
		if random.Float64() < share {
			drawn, weights = append(drawn, row), append(weights, max(1, 1/share))
		}
	}
	floats.Scale(float64(len(drawn))/floats.Sum(weights), weights)
	return drawn, weights
}

// foldsOf lists the rows that judge: a fifth where that is plenty, and else each fifth in turn.
func foldsOf(data *dataset.Data, seed uint64) [][]int {
	const k, plenty = 5, 2000
	folds := data.Folds(k, seed)
	if len(folds) < k { // too few ids to keep apart
		apart := *data
		apart.IDs = nil
		folds = apart.Folds(k, seed)
	}
	for i, held := 0, 0; i < k; i++ {
		if held += len(folds[i]); held >= plenty {
			return folds[:i+1]
		}
	}
	return folds
}
