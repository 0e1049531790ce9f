package cells

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A fold is a fit to most of the examples, and the others to try it on.
type fold struct {
	*fit
	whole  []feature // with the objects of all
	others []int
}

const folds = 4

// newFolds deals out each class's examples in a fixed random order. The only one of a class is never held out.
func newFolds(mine func(hidden []int) []feature, labels []int, classes int) (list []fold) {
	sizes, turns := make([]int, classes), make([]int, len(labels))
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(labels)) {
		turns[i] = sizes[labels[i]] + labels[i]
		sizes[labels[i]]++
	}
	for k := range folds {
		places := make([]int32, len(labels))
		var taught, others []int
		for i, class := range labels {
			if turns[i]%folds == k && sizes[class] > 1 {
				places[i], others = -1, append(others, i)
			} else {
				places[i], taught = int32(len(taught)), append(taught, class)
			}
		}
		features := mine(others)
		parts := make([]feature, len(features))
		for j, f := range features {
			parts[j] = feature{formula: f.formula, objects: make([]int32, 0, len(f.objects))}
			for _, i := range f.objects {
				if places[i] >= 0 {
					parts[j].objects = append(parts[j].objects, places[i])
				}
			}
		}
		list = append(list, fold{newFit(parts, taught, classes), features, others})
	}
	return list
}

// loss sums the log-loss on the examples that the fold has not learned from.
func (f fold) loss(labels []int) (loss float64) {
	scores := make([][]float64, len(f.weights))
	for class, weights := range f.weights {
		scores[class] = slices.Repeat(f.priors[class:class+1], len(labels))
		for _, j := range f.near[class] {
			for k := 0; weights[j] != 0 && k < len(f.whole[j].objects); k++ {
				scores[class][f.whole[j].objects[k]] += weights[j]
			}
		}
	}
	for _, i := range f.others {
		odds := 0.0
		for _, other := range scores {
			odds += math.Exp(other[i] - scores[labels[i]][i])
		}
		loss += math.Log(odds)
	}
	return loss
}

// fitWeights lowers the price of a weight for as long as there are no more than so many, and held-out
// examples fare nearly as well as they ever did. It also returns their mean log-loss.
func fitWeights(features []feature, trials []fold, labels []int, classes, most int) (best *fit, loss float64) {
	const cooling, triedEvery, slack, hopeless = 0.9, 3, 0.05, 0.15 // shares of the best gain, and of the first loss
	f, lowest := newFit(features, labels, classes), math.Inf(1)
	best, fares, first := f.snapshot(), true, 0.0
	for step, price := 0, float64(len(labels))/4; ; step, price = step+1, price*cooling {
		price = max(price, lowestPrice)
		if step%triedEvery == 0 {
			loss = 0
			for _, trial := range trials {
				trial.settle(price)
				loss += trial.loss(labels) / float64(len(labels))
			}
			if lowest = min(lowest, loss); step == 0 {
				first = loss
			}
			fares = loss-lowest <= slack*(first-lowest)
		}
		if f.settle(price) > most || loss-lowest > hopeless*first {
			return best, lowest
		}
		if fares {
			best = f.snapshot()
		}
		if price == lowestPrice {
			return best, lowest
		}
	}
}
