package cells

import (
	"math"
	"slices"
	"strconv"
)

// bins is how many stretches a column of numbers is parted into, at most.
const bins = 48

// quantileCuts parts some numbers evenly, or each from the next if they are few.
func quantileCuts(numbers []float64) (cuts []float64) {
	slices.Sort(numbers)
	stride := len(numbers) / bins
	if len(slices.Compact(slices.Clone(numbers))) <= bins {
		stride = 0
	}
	for i, last := 1, 0; i < len(numbers); i++ {
		if numbers[i] > numbers[i-1] && i-last >= stride {
			cuts, last = append(cuts, between(numbers[i-1], numbers[i])), i
		}
	}
	return cuts
}

// NaturalCuts parts some sorted numbers into low and high ones, and either part again if it has two clear groups.
func NaturalCuts(sorted []float64) (cuts []float64) {
	const clearShare, fewest = 0.9, 4
	at, _ := bestSplit(sorted)
	if at == 0 {
		return nil
	}
	cuts = []float64{between(sorted[at-1], sorted[at])}
	for _, part := range [][]float64{sorted[:at], sorted[at:]} {
		if at, share := bestSplit(part); len(part) >= fewest && share >= clearShare {
			cuts = append(cuts, between(part[at-1], part[at]))
		}
	}
	slices.Sort(cuts)
	return cuts
}

// bestSplit returns the place that explains the largest share of the variance, or 0 if all are equal.
func bestSplit(sorted []float64) (at int, share float64) {
	var mean, variance, sum float64
	n := float64(len(sorted))
	for _, x := range sorted {
		mean += x / n
	}
	for _, x := range sorted {
		variance += float64((x - mean) * (x - mean))
	}
	for i := 1; i < len(sorted); i++ {
		sum += sorted[i-1] - mean
		if explained := sum * sum * n / (float64(i) * (n - float64(i))) / variance; sorted[i] > sorted[i-1] && explained > share {
			at, share = i, explained
		}
	}
	return at, share
}

// between returns a number of few digits that is above low, and at most high.
func between(low, high float64) float64 {
	if low == math.Floor(low) && high == low+1 {
		return high
	}
	for digits := 1; digits < 17; digits++ {
		x, _ := strconv.ParseFloat(strconv.FormatFloat(low/2+high/2, 'g', digits, 64), 64) // too large a one fails the test
		if margin := high/4 - low/4; low < x && low+margin <= x && x <= high-margin {
			return x
		}
	}
	return high
}
