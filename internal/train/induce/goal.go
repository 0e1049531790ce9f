package induce

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A link turns the sums of effects into an answer.
type link int

const (
	plain    link = iota // the sum is the number
	growth               // the sum is its logarithm, so effects multiply
	logistic             // the sum is the log-odds of a class, or of a number's place in its range
	softmax              // each class has a sum
)

// A goal is the target as one link sees it.
type goal struct {
	link
	classes      int // 0 for a number
	y            []float64
	origin, unit float64 // that were taken out of a number
}

func (g *goal) heads() int {
	if g.link == softmax {
		return g.classes
	}
	return 1
}

// goalsOf lists the links that suit a target, the plainest first.
func goalsOf(y []float64, classes int) []*goal {
	const leastRows = 50 // to tell links apart
	if classes == 2 {
		return []*goal{{logistic, classes, y, 0, 1}}
	} else if classes > 2 {
		return []*goal{{softmax, classes, y, 0, 1}}
	}
	scaled := func(l link, origin, unit float64) *goal {
		g := &goal{l, 0, slices.Clone(y), origin, unit}
		for i := range y {
			g.y[i] = (y[i] - origin) / unit
		}
		return g
	}
	low, high := slices.Min(y), slices.Max(y)
	if low == high {
		return []*goal{scaled(plain, low, 1)}
	}
	mean, deviation := stat.PopMeanStdDev(y, nil)
	goals := []*goal{scaled(plain, mean, deviation)}
	if len(y) >= leastRows && low >= 0 && deviation > mean/5 {
		goals = append(goals, scaled(growth, 0, mean))
	}
	if len(y) >= leastRows {
		goals = append(goals, scaled(logistic, low, high-low))
	}
	return goals
}

// answer gives the mean for a sum, its slope, and the loss against a target.
func (l link) answer(sum, y float64) (mean, slope, loss float64) {
	switch l {
	case growth:
		mean = math.Exp(min(sum, 50))
		return mean, mean, mean - y*sum
	case logistic:
		odds := math.Exp(-math.Abs(sum))
		if mean = 1 / (1 + odds); sum < 0 {
			mean *= odds
		}
		return mean, mean * (1 - mean), max(sum, 0) + math.Log(1+odds) - y*sum
	}
	return sum, 1, (sum - y) * (sum - y) / 2
}

// sumFor is the sum that answers a mean.
func (l link) sumFor(mean float64) float64 {
	const least = 1e-6
	switch l {
	case plain:
		return mean
	case logistic:
		return math.Log(max(mean, least) / max(1-mean, least))
	}
	return math.Log(max(mean, least))
}

// chancesOf is the softmax of a row's sums. It returns the loss against a class.
func chancesOf(chances []float64, heads []*head, row, class int) float64 {
	const negligible = -14
	top, total := math.Inf(-1), 0.0
	for k, h := range heads {
		if chances[k] = h.sums[row]; chances[k] > top {
			top = chances[k]
		}
	}
	loss := top - chances[class]
	for k, sum := range chances {
		if chances[k] = 0; sum-top > negligible {
			chances[k] = math.Exp(sum - top)
			total += chances[k]
		}
	}
	for k := range chances {
		chances[k] *= 1 / total
	}
	return loss + math.Log(total)
}
