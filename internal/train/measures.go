package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
)

// Measure is one figure of a score.
type Measure struct {
	Name  string
	Value float64
}

// Measures starts with the counts of rows and of unanswered ones. An unanswered
// row is a wrong class, and is left out of a number's errors.
func (s Score) Measures() []Measure {
	var got, want []float64
	rows, unanswered := 0, 0
	for row := range len(s.Want.Cells) / s.Want.Width {
		if !s.Want.Known(row) {
			continue
		}
		if rows++; !s.Got.Known(row) {
			unanswered++
			continue
		}
		got, want = append(got, s.Got.Row(row)...), append(want, s.Want.Row(row)...)
	}
	measures := []Measure{{"rows", float64(rows)}, {"unanswered", float64(unanswered)}}
	switch {
	case rows > 0 && s.Want.Kind == plan.Category:
		return append(measures, s.classMeasures(got)...)
	case len(got) > 0:
		return append(measures, numberMeasures(got, want)...)
	}
	return measures
}

// Confusion counts rows by their wanted class, and then by the answer. The last
// column is for no answer.
func (s Score) Confusion() [][]int {
	counts := make([][]int, len(s.Want.Classes))
	for i := range counts {
		counts[i] = make([]int, len(s.Got.Classes)+1)
	}
	for row, want := range s.Want.Cells {
		switch {
		case !s.Want.Known(row):
		case s.Got.Known(row):
			counts[int(want)][int(s.Got.Cells[row])]++
		default:
			counts[int(want)][len(s.Got.Classes)]++
		}
	}
	return counts
}

func (s Score) classMeasures(got []float64) []Measure {
	counts := s.Confusion()
	if s.clusters && len(got) > 0 && int(slices.Min(got)) >= len(s.Want.Classes) { // and no answer has a class's name
		return []Measure{{"adjusted_rand_index", adjustedRandIndex(counts)}}
	}
	var right, rows, recalls, classes float64
	for class, row := range counts {
		if n := float64(sum(row)); n > 0 {
			right, rows = right+float64(row[class]), rows+n
			recalls, classes = recalls+float64(row[class])/n, classes+1
		}
	}
	return []Measure{{"accuracy", right / rows}, {"balanced_accuracy", recalls / classes}}
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func adjustedRandIndex(counts [][]int) float64 {
	pairs := func(n int) float64 { return float64(n) * float64(n-1) / 2 }
	var both, wanted, answered float64
	columns := make([]int, len(counts[0]))
	for _, row := range counts {
		wanted += pairs(sum(row))
		for i, n := range row {
			both, columns[i] = both+pairs(n), columns[i]+n
		}
	}
	for _, n := range columns {
		answered += pairs(n)
	}
	chance := wanted * answered / max(1, pairs(sum(columns)))
	if most := (wanted + answered) / 2; most > chance {
		return (both - chance) / (most - chance)
	}
	return 1
}

func numberMeasures(got, want []float64) []Measure {
	n := float64(len(got))
	var mean, squares, absolute, spread float64
	for _, y := range want {
		mean += y / n
	}
	for i, y := range want {
		squares, absolute, spread = squares+(got[i]-y)*(got[i]-y), absolute+math.Abs(got[i]-y), spread+(y-mean)*(y-mean)
	}
	measures := []Measure{{"rmse", math.Sqrt(squares / n)}, {"mae", absolute / n}}
	if slices.Min(want) == slices.Max(want) {
		return measures
	}
	if measures = append(measures, Measure{"r2", 1 - squares/spread}); !slices.ContainsFunc(want, func(y float64) bool { return y != 0 && y != 1 }) {
		measures = append(measures, Measure{"auc", areaUnderCurve(got, want)})
	}
	return measures
}

// areaUnderCurve is the chance that a row whose target is 1 outscores one whose target is 0.
func areaUnderCurve(got, want []float64) float64 {
	order := make([]int, len(got))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(got[a], got[b]) })
	var area, ones, zeros float64
	for len(order) > 0 {
		var tied [2]float64
		for level := got[order[0]]; len(order) > 0 && got[order[0]] == level; order = order[1:] {
			tied[int(want[order[0]])]++
		}
		area += tied[1] * (zeros + tied[0]/2)
		zeros, ones = zeros+tied[0], ones+tied[1]
	}
	return area / (ones * zeros)
}
