package resonance

import (
	"context"
	"math"
	"slices"
)

// merged joins categories by Ward's linkage, weighted by their counts, until k
// are left. It overwrites them.
func merged(categories []Node, k int) []Node {
	partners, costs := make([]int, len(categories)), make([]float64, len(categories))
	seek := func(i int) {
		costs[i] = math.Inf(1)
		for j := range categories {
			if j != i && categories[j].Count > 0 {
				if cost := wardCost(categories[i], categories[j]); cost < costs[i] {
					partners[i], costs[i] = j, cost
				}
			}
		}
	}
	for i := range categories {
		seek(i)
	}
	for left := len(categories); left > k; left-- {
		a := slices.Index(costs, slices.Min(costs))
		b := partners[a]
		kept, gone := &categories[a], &categories[b]
		kept.Count += gone.Count
		for i, x := range gone.Weights {
			kept.Weights[i] += (x - kept.Weights[i]) * float64(gone.Count) / float64(kept.Count)
		}
		gone.Count, costs[b] = 0, math.Inf(1)
		for i, partner := range partners { // a merger is never nearer to another than its parts were
			if categories[i].Count > 0 && (partner == a || partner == b) {
				seek(i)
			}
		}
	}
	return leaves(slices.DeleteFunc(categories, func(category Node) bool { return category.Count == 0 }))
}

func wardCost(a, b Node) (cost float64) {
	for i, x := range a.Weights {
		cost += float64((x - b.Weights[i]) * (x - b.Weights[i]))
	}
	return cost * float64(a.Count) * float64(b.Count) / float64(a.Count+b.Count)
}

// refined moves each cluster to the mean of the readings that it now attracts, a
// few times over. That undoes much of what the order of the readings did.
func refined(ctx context.Context, clusters []Node, coded matrix) []Node {
	const passes = 10
	for pass := 0; pass < passes && ctx.Err() == nil; pass++ {
		bank, next := bankOf(clusters), make([]Node, len(clusters))
		for j := range next {
			next[j].Weights = make([]float64, coded.width)
		}
		for i := 0; i < coded.rows(); i++ {
			j, _ := bank.Best(coded.row(i))
			next[j].Count++
			addScaled(next[j].Weights, 1, coded.row(i))
		}
		if slices.ContainsFunc(next, func(cluster Node) bool { return cluster.Count == 0 }) {
			break
		}
		clusters = leaves(next)
	}
	return clusters
}
