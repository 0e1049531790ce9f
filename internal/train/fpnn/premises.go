package fpnn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/process"
)

const meansRounds = 15

// placeRules centres up to so many rules by k-means++, and gives them all the RMS
// distance to the nearest centre as their width.
func placeRules(features [][]float64, most int, random *rand.Rand) []process.Rule {
	centres := seedCentres(features, most, random)
	owners, total := make([]int, len(features)), 0.0
	for round := 0; ; round++ {
		moved := round == 0
		total = 0
		for i, row := range features {
			owner, distance := nearest(centres, row)
			moved, owners[i], total = moved || owner != owners[i], owner, total+distance
		}
		if !moved || round == meansRounds {
			break
		}
		recentre(centres, features, owners)
	}
	// Where every sample is a centre, a share of the features' unit length serves.
	width := max(math.Sqrt(total/float64(len(features))), 0.05)
	rules := make([]process.Rule, len(centres))
	for j, centre := range centres {
		rules[j] = process.Rule{Centre: centre, Width: width}
	}
	return rules
}

func seedCentres(features [][]float64, most int, random *rand.Rand) [][]float64 {
	centres := [][]float64{slices.Clone(features[random.IntN(len(features))])}
	distances, sums := slices.Repeat([]float64{math.Inf(1)}, len(features)), make([]float64, len(features))
	for len(centres) < most {
		for i, row := range features {
			distances[i] = min(distances[i], squaredDistance(centres[len(centres)-1], row))
		}
		total := floats.CumSum(sums, distances)[len(sums)-1]
		if total == 0 {
			break
		}
		next, _ := slices.BinarySearch(sums, total*(1-random.Float64()))
		centres = append(centres, slices.Clone(features[next]))
	}
	return centres
}

func recentre(centres, features [][]float64, owners []int) {
	counts := make([]float64, len(centres))
	for i, owner := range owners {
		if counts[owner]++; counts[owner] == 1 {
			clear(centres[owner])
		}
		floats.Add(centres[owner], features[i])
	}
	for j, count := range counts {
		floats.Scale(1/max(count, 1), centres[j])
	}
}

func nearest(centres [][]float64, row []float64) (index int, distance float64) {
	distance = math.Inf(1)
	for j, centre := range centres {
		if d := squaredDistance(centre, row); d < distance {
			index, distance = j, d
		}
	}
	return index, distance
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, x := range b[:len(a)] {
		sum += (a[i] - x) * (a[i] - x)
	}
	return sum
}

// fire returns each rule's normalised firing, and its distance in widths, squared.
func fire(rules []process.Rule, row []float64) (firings, distances []float64) {
	firings, distances = make([]float64, len(rules)), make([]float64, len(rules))
	for j, rule := range rules {
		distances[j] = squaredDistance(rule.Centre, row) / (rule.Width * rule.Width)
	}
	process.Normalise(firings, distances)
	return firings, distances
}
