package cells

import (
	"math"
	"slices"
)

// A fold is a fit to most of the examples, and the others to try it on.
type fold struct {
	*fit
	others []int // by number among all
}

const folds = 4

// newFolds deals out each class's examples in turn. The last of a class is never held out.
func newFolds(features []feature, labels []int, classes int) (list []fold) {
	sizes := make([]int, classes)
	for _, class := range labels {
		sizes[class]++
	}
	for k := range folds {
		places, seen := make([]int32, len(labels)), make([]int, classes)
		var taught, others []int
		for i, class := range labels {
			if seen[class]++; (seen[class]+class)%folds == k && sizes[class] > 1 {
				places[i], others = -1, append(others, i)
			} else {
				places[i], taught = int32(len(taught)), append(taught, class)
			}
		}
		parts := make([]feature, len(features))
		for j, f := range features {
			parts[j] = feature{formula: f.formula, objects: make([]int32, 0, len(f.objects))}
			for _, i := range f.objects {
				if places[i] >= 0 {
					parts[j].objects = append(parts[j].objects, places[i])
				}
			}
		}
		list = append(list, fold{newFit(parts, taught, classes), others})
	}
	return list
}

// loss sums the log-loss on the examples that the fold has not learned from.
func (f fold) loss(all *fit) (loss float64) {
	scores := make([][]float64, len(f.weights))
	for class, weights := range f.weights {
		scores[class] = slices.Repeat(f.priors[class:class+1], len(all.labels))
		for _, j := range f.near[class] {
			for k := 0; weights[j] != 0 && k < len(all.features[j].objects); k++ {
				scores[class][all.features[j].objects[k]] += weights[j]
			}
		}
	}
	for _, i := range f.others {
		odds := 0.0
		for _, other := range scores {
			odds += math.Exp(other[i] - scores[all.labels[i]][i])
		}
		loss += math.Log(odds)
	}
	return loss
}

// fitWeights lowers the price of a weight for as long as there are no more than so many, and held-out
// examples fare nearly as well as they ever did. It also returns their mean log-loss.
func fitWeights(features []feature, labels []int, classes, most int) (best *fit, loss float64) {
	const cooling, triedEvery, slack, hopeless = 0.9, 3, 1.03, 1.15
	f, trials, lowest := newFit(features, labels, classes), newFolds(features, labels, classes), math.Inf(1)
	best, fares := f.snapshot(), true
	for step, price := 0, float64(len(labels))/4; ; step, price = step+1, price*cooling {
		price = max(price, lowestPrice)
		if step%triedEvery == 0 {
			loss = 0
			for _, trial := range trials {
				trial.settle(price)
				loss += trial.loss(f) / float64(len(labels))
			}
			lowest = min(lowest, loss)
			fares = loss <= slack*lowest
		}
		if f.settle(price) > most || loss > hopeless*lowest {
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
