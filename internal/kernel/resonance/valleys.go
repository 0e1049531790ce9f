package resonance

import (
	"context"
	"math"
	"slices"
)

// A piece is some rows of a sample, with their count and their mean.
type piece struct {
	Node
	rows []int
}

func pieceOf(rows []int, sample matrix) piece {
	p := piece{Node{Count: int64(len(rows)), Weights: make([]float64, sample.width)}, rows}
	for _, i := range rows {
		addScaled(p.Weights, 1/float64(len(rows)), sample.row(i))
	}
	return p
}

// valleyGroups joins the two nearest pieces that have no valley between them, until all have one.
// The idea is that of Magland and Barnett's ISO-SPLIT.
func valleyGroups(ctx context.Context, fine grouping, sample matrix, cores []float64) grouping {
	pieces, costs := make([]piece, fine.count), newMatrix(fine.count, fine.count)
	for i, j := range fine.of {
		pieces[j].rows = append(pieces[j].rows, i)
	}
	set := func(a, b int, cost float64) { costs.row(a)[b], costs.row(b)[a] = cost, cost }
	replace := func(a int, rows []int) {
		pieces[a] = pieceOf(rows, sample)
		for b, other := range pieces {
			if set(a, b, math.Inf(1)); a != b && rows != nil && other.Count > 0 {
				set(a, b, wardCost(pieces[a].Node, other.Node))
			}
		}
	}
	for a := range pieces {
		replace(a, pieces[a].rows)
	}
	for least := slices.Min(costs.cells); !math.IsInf(least, 1) && ctx.Err() == nil; least = slices.Min(costs.cells) {
		at := slices.Index(costs.cells, least)
		a, b := at/len(pieces), at%len(pieces)
		if before, after := pieces[a].partAtValley(pieces[b], sample, cores); before != nil {
			pieces[a], pieces[b] = pieceOf(before, sample), pieceOf(after, sample)
			set(a, b, math.Inf(1))
		} else {
			replace(a, append(pieces[a].rows, pieces[b].rows...))
			replace(b, nil)
		}
	}
	labels := make([]int, len(fine.of))
	for j, p := range pieces {
		for _, i := range p.rows {
			labels[i] = j
		}
	}
	return groupingOf(labels)
}

// dithered moves each number by up to half the usual step between those of its column, or there
// would be a valley between any two whole numbers. A complement moves the other way.
func dithered(rows matrix) matrix {
	const fewestSteps, rounding = 3, 1e-9
	moved, column := matrix{rows.width, slices.Clone(rows.cells)}, make([]float64, rows.rows())
	for c := 0; c < rows.width; c++ {
		for i := range column {
			column[i] = rows.row(i)[c]
		}
		slices.Sort(column)
		var steps []float64
		for i, x := range column[1:] {
			if x-column[i] > rounding {
				steps = append(steps, x-column[i])
			}
		}
		slices.Sort(steps)
		input, sign := c%max(1, rows.width/2), float64(1-2*(2*c/rows.width))
		for i := 0; i < len(column) && len(steps) >= fewestSteps; i++ {
			share := float64(mix(uint64(i*rows.width+input)))/(1<<64) - 0.5
			moved.row(i)[c] += float64(sign * share * steps[len(steps)/2])
		}
	}
	return moved
}

// The line through two means is measured in steps. The first mean lies at lineSteps, and the second at twice that.
// A stretch of it reaches stretchSteps each way.
const lineSteps, stretchSteps = 24, 3

// partAtValley returns the rows of two pieces that lie before a valley and after it, or nil if there is none.
func (p piece) partAtValley(q piece, sample matrix, cores []float64) (before, after []int) {
	const sparseShare = 0.7
	places := p.placesTowards(q, sample)
	valley, found := valleyAmong(places)
	if !found {
		return nil, nil
	}
	// The shadow of a bent piece may have a valley that the piece has not. The rows in a true one lie far apart.
	usual, inValley, sparse := min(p.medianOf(cores), q.medianOf(cores)), 0.0, 0.0
	for k, i := range append(slices.Clone(p.rows), q.rows...) {
		if math.Abs(places[k]-valley) < stretchSteps {
			if inValley++; cores[i] > usual {
				sparse++
			}
		}
		if places[k] < valley {
			before = append(before, i)
		} else {
			after = append(after, i)
		}
	}
	if sparse < sparseShare*inValley {
		return nil, nil
	}
	return before, after
}

func (p piece) medianOf(values []float64) float64 {
	own := make([]float64, len(p.rows))
	for k, i := range p.rows {
		own[k] = values[i]
	}
	slices.Sort(own)
	return own[len(own)/2]
}

// placesTowards lays the rows of two pieces along the line through their means. It takes back each
// row's own pull on the line, by which any two pieces of many dimensions would seem to stand apart.
func (p piece) placesTowards(q piece, sample matrix) (places []float64) {
	line := slices.Clone(q.Weights)
	addScaled(line, -1, p.Weights)
	length := dot(line, line) + alike
	for side, of := range []piece{p, q} {
		centre := dot(line, of.Weights)
		for _, i := range of.rows {
			pull := squaredDistance(sample.row(i), of.Weights) / float64(int64(2*side-1)*max(1, of.Count-1))
			places = append(places, lineSteps*(float64(1+side)+(dot(line, sample.row(i))-centre-pull)/length))
		}
	}
	return places
}

// valleyAmong finds the stretch between the means that most surely has fewer rows than one on each side of it.
// Of equal ones it takes that nearest the middle.
func valleyAmong(places []float64) (valley float64, found bool) {
	const deep, deviations = 0.7, 3
	var counts [3 * lineSteps]float64
	for _, place := range places {
		for step := max(0, int(place)+1-stretchSteps); step <= int(place)+stretchSteps && step < len(counts); step++ {
			counts[step]++
		}
	}
	best := float64(deviations)
	for step := lineSteps; step <= 2*lineSteps; step++ {
		low, high := counts[step], min(slices.Max(counts[:step]), slices.Max(counts[step:]))
		if sure := (high - low) / math.Sqrt(high+low+1); low < deep*high && (sure > best || sure == best && 2*step <= 3*lineSteps) {
			valley, found, best = float64(step), true, sure
		}
	}
	return valley, found
}
