package network_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// fzr does not learn Horn clauses, thresholds in patterns or a Hopfield block's costs.
// So that those engines do not compete on guesses, these learners fit them.

type example struct {
	numbers map[string]float64
	class   int // in classes
}

func namesOf(numbers map[string]float64) []string { return slices.Sorted(maps.Keys(numbers)) }

func tally(examples []example) []float64 {
	counts := make([]float64, len(classes))
	for _, e := range examples {
		counts[e.class]++
	}
	return counts
}

func greatest(list []float64) int { return slices.Index(list, slices.Max(list)) }

// information is how many nats it takes to tell the classes of so many examples.
func information(counts []float64) (nats float64) {
	total := 0.0
	for _, n := range counts {
		total += n
		nats -= n * math.Log(max(n, 1))
	}
	return nats + total*math.Log(max(total, 1))
}

// A leaf of a decision tree has the comparisons that lead to it.
type leaf struct {
	path  []string
	class int
}

// growTree splits the examples for as long as that gains enough information.
func growTree(examples []example, path []string) []leaf {
	const leastGain = 4.5
	var column string
	var threshold float64
	gain, all := leastGain, tally(examples)
	whole := information(all)
	for _, name := range namesOf(examples[0].numbers) {
		type point struct {
			x     float64
			class int
		}
		var points []point
		for _, e := range examples {
			points = append(points, point{e.numbers[name], e.class})
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		below, above := tally(nil), slices.Clone(all)
		for i, p := range points[:len(points)-1] {
			below[p.class]++
			above[p.class]--
			if next := points[i+1].x; next-p.x > 1e-9 {
				if g := whole - information(below) - information(above); g > gain+1e-9 {
					gain, column, threshold = g, name, (p.x+next)/2
				}
			}
		}
	}
	if column == "" {
		return []leaf{{path, greatest(all)}}
	}
	sides := map[bool][]example{}
	for _, e := range examples {
		isBelow := e.numbers[column] < threshold
		sides[isBelow] = append(sides[isBelow], e)
	}
	return slices.Concat(
		growTree(sides[true], append(slices.Clone(path), fmt.Sprint(column, " < ", threshold))),
		growTree(sides[false], append(slices.Clone(path), fmt.Sprint(column, " >= ", threshold))))
}

// A hinge is 0 up to one value of a number, and rises to 1 at another.
type hinge struct {
	name      string
	low, high float64
}

func (h hinge) at(e example) float64 {
	return min(max((e.numbers[h.name]-h.low)/(h.high-h.low), 0), 1)
}

// hinges cuts each number at some quantiles, so that a sum of them can bend.
func hinges(examples []example) (list []hinge) {
	for _, name := range namesOf(examples[0].numbers) {
		var values, knots []float64
		for _, e := range examples {
			values = append(values, e.numbers[name])
		}
		slices.Sort(values)
		for _, percent := range []int{1, 50, 75, 90, 99} {
			knots = append(knots, values[len(values)*percent/100])
		}
		knots = slices.Compact(knots)
		for i, high := range knots[1:] {
			list = append(list, hinge{name, knots[i], high})
		}
	}
	return list
}

// fitScores is softmax regression by stochastic descent. It returns each class's score
// as an expression.
func fitScores(examples []example) (scores []string) {
	const epochs, rate = 20, 0.1
	terms, rows := hinges(examples), make([][]float64, len(examples))
	for i, e := range examples {
		for _, h := range terms {
			rows[i] = append(rows[i], h.at(e))
		}
		rows[i] = append(rows[i], 1)
	}
	weights := make([][]float64, len(classes))
	for class := range weights {
		weights[class] = make([]float64, len(terms)+1)
	}
	for epoch := range epochs {
		for i, row := range rows {
			descend(weights, row, examples[i].class, rate*float64(epochs-epoch)/epochs)
		}
	}
	for _, w := range weights {
		sum := []string{fmt.Sprintf("%.3f", w[len(terms)])}
		for i, h := range terms {
			sum = append(sum, fmt.Sprintf("%.3f * clamp((%s - %g) / %g, 0, 1)", w[i], h.name, h.low, h.high-h.low))
		}
		scores = append(scores, strings.Join(sum, " + "))
	}
	return scores
}

func descend(weights [][]float64, row []float64, right int, rate float64) {
	odds, total := make([]float64, len(weights)), 0.0
	for class, w := range weights {
		score := 0.0
		for i, x := range row {
			score += w[i] * x
		}
		odds[class] = math.Exp(score)
		total += odds[class]
	}
	for class, w := range weights {
		step := rate * (truth(class == right) - odds[class]/total)
		for i, x := range row {
			w[i] += step * x
		}
	}
}
