package resonance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Readable is the most categories that training makes when it chooses the vigilance.
const Readable = 128

// Train learns readings, given row after row, each of which passes Admit.
func Train(ctx context.Context, s Settings, readings []float64, jobs int) (*Learned, error) {
	table := matrix{len(s.Inputs), readings}
	if table.rows() == 0 {
		return nil, errors.New("there is no reading to learn from")
	}
	learned := &Learned{Scales: scalesOf(table, jobs)}
	coded, err := s.codeAll(learned.Scales, table)
	if err != nil {
		return nil, err
	}
	n, err := s.categorise(ctx, coded, jobs)
	if errors.Is(err, ErrLimit) {
		return nil, fmt.Errorf("%w: more than %d; lower the vigilance, or raise max_categories", err, s.Limit)
	} else if err != nil {
		return nil, err
	}
	learned.Vigilance, learned.Nodes = n.vigilances[s.depth()-1], n.nodes()
	if s.Mode == Cosine {
		s.gather(ctx, learned, coded)
	}
	learned.Calibration, learned.Reach = New(s, learned).calibration(coded)
	return learned, ctx.Err()
}

// gather turns the categories of one pass into those that the settings ask for, largest first.
func (s *Settings) gather(ctx context.Context, l *Learned, coded matrix) {
	const agreement = 0.98
	if s.Clusters > 0 {
		round := refined(ctx, merged(leaves(l.Nodes), s.Clusters), coded, refinements)
		sample := sampleOf(coded)
		if nearest := nearestOf(round, sample); s.Grouped && !nearest.isTight(sample) {
			if found := groupsOf(ctx, sample); found.count == s.Clusters && found.shareWithin(nearest) < agreement {
				if l.group(found, sample); l.Groups[len(l.Groups)-1]+1 == s.Clusters {
					return
				}
			}
		}
		l.Vigilance, l.Nodes, l.Groups = 0, round, nil
	}
	if s.Clusters > 0 || !s.Grouped {
		sortByCount(l.Nodes)
		return
	}
	sample := sampleOf(coded)
	l.group(groupsOf(ctx, sample), sample)
}

func sortByCount(nodes []Node) {
	slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(b.Count, a.Count) })
}

// Categorise is the learning in Train alone: it codes raw readings, learns them at
// the settings' vigilance, and returns the number of categories.
func Categorise(ctx context.Context, s Settings, readings []float64, jobs int) (int, error) {
	coded, err := s.codeAll(nil, matrix{len(s.Inputs), readings})
	if err != nil {
		return 0, err
	}
	n, err := s.categorise(ctx, coded, jobs)
	return n.categories, err
}

func (s *Settings) codeAll(scales []Scale, table matrix) (coded matrix, err error) {
	coded = newMatrix(table.rows(), s.width())
	for i := 0; i < table.rows() && err == nil; i++ {
		err = s.code(scales, table.row(i), coded.row(i))
	}
	return coded, err
}

func scalesOf(table matrix, jobs int) []Scale {
	scales := make([]Scale, table.width)
	sideBySide(table.width, jobs, func(input int) {
		column := make([]float64, table.rows())
		for i := range column {
			column[i] = table.cells[i*table.width+input]
		}
		scales[input] = scaleOf(column)
	})
	return scales
}

// categorise makes one pass at the settings' vigilance. Without one it starts from
// the cosines of random pairs, and searches on while the categories are too few for
// the clusters, or too many, as when one very steady state sets the measure for the others.
func (s *Settings) categorise(ctx context.Context, coded matrix, jobs int) (*network, error) {
	pass := func(vigilance float64, limit int) (*network, error) {
		n := newNetwork(s, vigilance, nil)
		return n, n.learnAll(ctx, coded, limit, jobs)
	}
	if s.Vigilance > 0 {
		return pass(s.Vigilance, s.Limit)
	}
	limit := min(Readable, s.Limit)
	if s.Clusters > 0 {
		limit = max(1000, 4*s.Clusters)
	}
	tooFine, tooCoarse := 0.0, math.Inf(1)
	for gap := pairGap(coded, s.Seed); ; {
		n, err := pass(1-gap, limit)
		switch {
		case errors.Is(err, ErrLimit):
			tooFine, gap = gap, min(gap*1.25, 1, (gap+tooCoarse)/2)
		case err == nil && n.categories < s.Clusters:
			if tooCoarse, gap = gap, (gap+tooFine)/2; gap-tooFine < alike {
				return n, fmt.Errorf("the readings fall into only %d distinct groups, and not %d clusters", n.categories, s.Clusters)
			}
		default:
			return n, err
		}
		if tooCoarse-tooFine < alike {
			return n, fmt.Errorf("no vigilance gives a number of categories from %d to %d", s.Clusters, limit)
		}
	}
}

// alike is how far below 1 the cosine of readings that count as equal may lie.
const alike = 1e-12

// pairGap is 1 minus a high quantile of the cosines between unequal readings.
func pairGap(coded matrix, seed uint64) float64 {
	const pairs, share, unvaried = 5000, 0.95, 1e-3
	var gaps []float64
	pick := func(i uint64) []float64 { return coded.row(int(mix(mix(seed)+i) % uint64(coded.rows()))) }
	for i := uint64(0); i < pairs; i++ {
		if gap := 1 - dot(pick(2*i), pick(2*i+1)); gap > alike {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return unvaried
	}
	slices.Sort(gaps)
	return quantile(gaps, 1-share)
}

// calibration finds what strangeness and match the training rows have. The reach
// has a floor, since among few rows each may be a category that matches perfectly.
func (m *Memory) calibration(coded matrix) (knots []float64, reach float64) {
	const sampled, median = 20_000, 2
	scores := make([]float64, min(coded.rows(), sampled))
	misses := make([]float64, len(scores))
	for i := range scores {
		u := coded.row(spread(i, len(scores), coded.rows()))
		_, match := m.match(u)
		scores[i], misses[i] = strangeness(m.usual(), u, match), 1-match
	}
	knots = calibrate(scores)
	return knots, max(calibrate(misses)[len(Shares)-1], knots[median]/4)
}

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

func wardCost(a, b Node) float64 {
	return squaredDistance(a.Weights, b.Weights) * float64(a.Count) * float64(b.Count) / float64(a.Count+b.Count)
}

const refinements = 10

// refined moves each cluster to the mean of the readings that it now attracts, a
// few times over. That undoes much of what the order of the readings did.
func refined(ctx context.Context, clusters []Node, coded matrix, passes int) []Node {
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
