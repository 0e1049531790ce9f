package cells

import (
	"math"
	"slices"
)

// The prices of a weight, in units of the examples' summed log-loss.
const (
	lowestPrice = 0.6  // for its size
	ridge       = 0.3  // for half its square
	stepPrice   = 0.05 // the share by which each step of its formula raises the first
)

// A fit is a multinomial logistic regression with an elastic net, by coordinate descent
// (Friedman, Hastie and Tibshirani, 2010). Of two classes, only the second has weights.
type fit struct {
	features []feature
	markups  []float64 // by feature, on the price
	labels   []int
	free     []int       // the classes that have weights
	priors   []float64   // by class
	weights  [][]float64 // by class and feature
	scores   [][]float64 // by class and object

	totals   []float64 // by object, of e to each class's score
	near     [][]int   // by class, the features that may soon have a weight
	screened float64   // the price at which those were listed

	residuals, curvatures []float64 // by object, for one class
}

// newFit starts from the priors alone.
func newFit(features []feature, labels []int, classes int) *fit {
	f := &fit{
		features: features, labels: labels, priors: make([]float64, classes), near: make([][]int, classes), screened: math.Inf(1), totals: make([]float64, len(labels)),
		residuals: make([]float64, len(labels)), curvatures: make([]float64, len(labels)),
	}
	for class := range classes {
		f.weights, f.scores = append(f.weights, make([]float64, len(features))), append(f.scores, make([]float64, len(labels)))
		if class > 0 || classes > 2 {
			f.free = append(f.free, class)
		}
	}
	for _, feature := range features {
		// One that parts the objects evenly leans further by chance alone.
		const usualSpread = 10
		spread := float64(len(feature.objects)) * (1 - float64(len(feature.objects))/float64(len(labels)))
		f.markups = append(f.markups, (1+float64(stepPrice*float64(feature.size)))*math.Sqrt(math.Sqrt(spread/usualSpread)))
	}
	f.settle(math.Inf(1))
	return f
}

// snapshot copies the weights.
func (f *fit) snapshot() *fit {
	copied := &fit{free: f.free, priors: slices.Clone(f.priors)}
	for _, weights := range f.weights {
		copied.weights = append(copied.weights, slices.Clone(weights))
	}
	return copied
}

// settle finds the weights at one price, and counts them.
func (f *fit) settle(price float64) (count int) {
	const newtonSteps, stale = 3, 0.7
	for range newtonSteps {
		clear(f.totals)
		for class := range f.scores {
			f.addToTotals(class, 1)
		}
		count = 0
		screens := price < stale*f.screened
		for _, class := range f.free {
			if f.approximate(class); screens {
				f.screen(class, price)
			}
			f.addToTotals(class, -1)
			count += f.improve(class, price)
			f.addToTotals(class, 1)
		}
		if screens {
			f.screened = price
		}
	}
	return count
}

func (f *fit) addToTotals(class int, sign float64) {
	for i, score := range f.scores[class] {
		f.totals[i] = max(0, f.totals[i]+float64(sign*math.Exp(score)))
	}
}

// screen spares most steps the features that are far from paying their price.
func (f *fit) screen(class int, price float64) {
	f.near[class] = f.near[class][:0]
	for j, feature := range f.features {
		if f.weights[class][j] != 0 || math.Abs(sumAt(f.residuals, feature.objects)) > price*f.markups[j]/2 {
			f.near[class] = append(f.near[class], j)
		}
	}
}

// approximate takes the loss as a quadratic in one class's scores.
func (f *fit) approximate(class int) {
	const flattest = 0.02 // keeps a step short where the answer is sure
	for i, label := range f.labels {
		p := min(1, math.Exp(f.scores[class][i])/f.totals[i])
		if f.residuals[i], f.curvatures[i] = -p, max(p*(1-p), flattest); label == class {
			f.residuals[i]++
		}
	}
}

func sumAt(values []float64, places []int32) (sum float64) {
	for _, i := range places {
		sum += values[i]
	}
	return sum
}

// improve minimises the quadratic, and counts the class's weights. The prior follows each change of a weight.
func (f *fit) improve(class int, price float64) (count int) {
	const sweeps, tolerance = 30, 1e-3
	var residual, curvature float64
	for i := range f.labels {
		residual, curvature = residual+f.residuals[i], curvature+f.curvatures[i]
	}
	type candidate struct {
		feature          int
		price, curvature float64
	}
	var active []candidate
	weights, scores := f.weights[class], f.scores[class]
	for _, j := range f.near[class] {
		feature, own := &f.features[j], price*f.markups[j]
		if weights[j] != 0 || math.Abs(sumAt(f.residuals, feature.objects)) > own {
			active = append(active, candidate{j, own, sumAt(f.curvatures, feature.objects)})
		}
	}
	for sweep, gain := 0, math.Inf(1); sweep < sweeps && gain > tolerance; sweep++ {
		gain, count = 0, 0
		for _, c := range active {
			objects, old, share := f.features[c.feature].objects, weights[c.feature], c.curvature/curvature
			bend := float64(c.curvature * (1 - share))
			pull := sumAt(f.residuals, objects) - float64(share*residual) + float64(bend*old)
			weight := math.Copysign(max(math.Abs(pull)-c.price, 0), pull) / (bend + ridge)
			if weight != 0 {
				count++
			}
			if change := weight - old; change != 0 {
				for _, i := range objects {
					f.residuals[i], scores[i] = f.residuals[i]-float64(change*f.curvatures[i]), scores[i]+change
				}
				weights[c.feature], residual, gain = weight, residual-float64(change*c.curvature), max(gain, bend*change*change)
			}
		}
	}
	f.priors[class] += residual / curvature
	for i := range scores {
		scores[i] += residual / curvature
	}
	return count
}
