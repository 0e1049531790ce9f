package resonance

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Training finds groups in three ways, on a sample of the readings. Gaps in their density show groups of
// any shape. Valleys show round ones of any size and number, and the variance ratio a few that overlap.

// A grouping gives each of some rows its group, from 0.
type grouping struct {
	of    []int
	count int
}

// sampleOf picks so few readings that all their pairs are soon compared.
func sampleOf(coded matrix) matrix {
	const most, work = 1500, 1 << 27
	sample := newMatrix(min(coded.rows(), most, int(math.Sqrt(work/float64(coded.width)))), coded.width)
	for i := 0; i < sample.rows(); i++ {
		copy(sample.row(i), coded.row(spread(i, sample.rows(), coded.rows())))
	}
	return sample
}

// groupsOf takes the way that finds the most groups, unless those would cut across a gap.
func groupsOf(ctx context.Context, sample matrix) grouping {
	const agreement = 0.95
	straight := newMatrix(sample.rows(), sample.width)
	for i := 0; i < sample.rows(); i++ {
		addScaled(straight.row(i), 1/sizeOf(sample.row(i)), sample.row(i))
	}
	dense, cores := denseGroups(straight)
	g, fine := dense, fineGroups(sample)
	if valleys := valleyGroups(ctx, fine, dithered(straight), cores); valleys.count >= g.count && valleys.shareWithin(dense) >= agreement {
		g = valleys
	}
	round := roundGroups(ctx, leaves(fine.means(sample)), sample)
	isFiner := round.count > g.count && round.shareWithin(dense) >= agreement || round.count >= g.count && round.isTight(sample)
	if isFiner && round.varianceRatio(sample) > g.varianceRatio(sample) {
		g = round
	}
	return g
}

// fineGroups is a few passes of k-means, towards groups so small that each lies within a true one.
func fineGroups(sample matrix) grouping {
	const most, usualRows, passes = 200, 5, 4
	seeds := make([]Node, min(most, 1+sample.rows()/usualRows))
	for j := range seeds {
		seeds[j].Weights = sample.row(spread(j, len(seeds), sample.rows()))
	}
	g := nearestOf(seeds, sample)
	for pass := 0; pass < passes; pass++ {
		g = nearestOf(leaves(g.means(sample)), sample)
	}
	return g
}

// roundGroups takes the most groups whose variance ratio is near its peak, and joins those
// that do not stand apart. Along a curve the ratio has no clear peak, and that is one group.
// Readings that repeat exactly peak at the finest grouping, which leaves no scatter.
func roundGroups(ctx context.Context, categories []Node, sample matrix) grouping {
	const mostGroups, leastRows, sharp, near = 40, 4, 1.25, 0.9
	var tried []grouping
	var ratios []float64
	for k := min(len(categories), mostGroups, max(2, sample.rows()/leastRows)); k >= 2; k-- {
		categories = merged(categories, k)
		g := nearestOf(refined(ctx, categories, sample, 3), sample)
		tried, ratios = append(tried, g), append(ratios, g.varianceRatio(sample))
	}
	if len(tried) == 0 || len(tried) > leastRows && slices.Max(ratios) < sharp*ratios[0] && tried[0].scatter(sample) > alike {
		return grouping{make([]int, sample.rows()), 1}
	}
	g := tried[slices.IndexFunc(ratios, func(ratio float64) bool { return !(ratio < near*slices.Max(ratios)) })]
	g = nearestOf(refined(ctx, leaves(g.means(sample)), sample, refinements), sample)
	for a, b, found := g.halves(sample); found; a, b, found = g.halves(sample) {
		for i, j := range g.of {
			if j == b {
				g.of[i] = a
			}
		}
		g = groupingOf(g.of)
	}
	return g
}

// nearestOf groups rows by their nearest prototypes, and leaves out those that get none.
func nearestOf(prototypes []Node, rows matrix) grouping {
	bank, labels := bankOf(prototypes), make([]int, rows.rows())
	for i := range labels {
		labels[i], _ = bank.Best(rows.row(i))
	}
	return groupingOf(labels)
}

// groupingOf numbers labels as they come, in place.
func groupingOf(labels []int) grouping {
	numbers := map[int]int{}
	for i, label := range labels {
		if _, ok := numbers[label]; !ok {
			numbers[label] = len(numbers)
		}
		labels[i] = numbers[label]
	}
	return grouping{labels, len(numbers)}
}

func (g grouping) means(rows matrix) []Node {
	means := make([]Node, g.count)
	for j := range means {
		means[j].Weights = make([]float64, rows.width)
	}
	for _, j := range g.of {
		means[j].Count++
	}
	for i, j := range g.of {
		addScaled(means[j].Weights, 1/float64(means[j].Count), rows.row(i))
	}
	return means
}

// sizeOf is the sum of a code. Dividing by it undoes how normalising bends the scales.
func sizeOf(u []float64) (sum float64) {
	for _, x := range u {
		sum += x
	}
	return sum
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64((x - b[i]) * (x - b[i]))
	}
	return sum
}

func (g grouping) scatter(rows matrix) (sum float64) {
	means := g.means(rows)
	for i, j := range g.of {
		sum += squaredDistance(rows.row(i), means[j].Weights)
	}
	return sum
}

// varianceRatio is Caliński and Harabasz's: the variance between groups over that within them.
func (g grouping) varianceRatio(rows matrix) float64 {
	all, within := grouping{make([]int, len(g.of)), 1}.scatter(rows), g.scatter(rows)
	return (all - within) / float64(max(1, g.count-1)) / (within + alike) * float64(len(g.of)-g.count)
}

// isTight reports that the groups leave little scatter, so that no other shape could do better.
// Density alone misses a group of equal readings, which count as one neighbour.
func (g grouping) isTight(rows matrix) bool {
	const share = 0.1
	return g.scatter(rows) < share*grouping{make([]int, len(g.of)), 1}.scatter(rows)
}

// halves finds two groups that are only the halves of one cloud. On the line through their
// means, halving a normal cloud explains 2/π of its variance.
func (g grouping) halves(rows matrix) (a, b int, found bool) {
	least, means := 0.715, g.means(rows)
	for i, mean := range means {
		for j, other := range means[:i] {
			line, within := slices.Clone(mean.Weights), 0.0
			addScaled(line, -1, other.Weights)
			length := dot(line, line)
			for row, k := range g.of {
				if k == i || k == j {
					along := dot(line, rows.row(row)) - dot(line, means[k].Weights)
					within += along * along / length / float64(means[k].Count) / 2
				}
			}
			if explained := length / (length + float64(4*within)); explained < least {
				a, b, found, least = i, j, true, explained
			}
		}
	}
	return a, b, found
}

// shareWithin is the share of rows that lie in the same one of another's groups as most of their own group do.
func (g grouping) shareWithin(other grouping) float64 {
	agreed := 0
	for _, lists := range g.crossed(other) {
		agreed += len(slices.MaxFunc(lists, func(a, b []int) int { return len(a) - len(b) }))
	}
	return float64(agreed) / float64(len(g.of))
}

// crossed lists, for each group, its rows in each of another's.
func (g grouping) crossed(other grouping) [][][]int {
	lists := make([][][]int, g.count)
	for j := range lists {
		lists[j] = make([][]int, other.count)
	}
	for i, j := range g.of {
		lists[j][other.of[i]] = append(lists[j][other.of[i]], i)
	}
	return lists
}

// group makes the nodes the parts of a sample's groups, and puts the largest group first. A node joins the
// group of the sampled reading that is most like it, and gives up a part to any other that it
// reaches far into, if that would else lose many of its readings.
func (l *Learned) group(g grouping, sample matrix) {
	const oneIn, lostOneIn = 4, 8 // of the rows of the node or the group, and of the group
	var readings Bank
	nodes, drawn := bankOf(leaves(l.Nodes)), grouping{make([]int, len(g.of)), len(l.Nodes)}
	nodeRows, groupRows, lost := make([]int, len(l.Nodes)), make([]int, g.count), make([]int, g.count)
	for i, group := range g.of {
		readings.Add(sample.row(i), 0)
		drawn.of[i], _ = nodes.Best(sample.row(i))
		nodeRows[drawn.of[i]]++
		groupRows[group]++
	}
	owners := make([]int, len(l.Nodes))
	for j, node := range l.Nodes {
		nearest, _ := readings.Best(node.Weights)
		owners[j] = g.of[nearest]
	}
	for i, group := range g.of {
		if owners[drawn.of[i]] != group {
			lost[group]++
		}
	}
	parts := make([][]Node, g.count)
	for j, lists := range drawn.crossed(g) {
		node, own := l.Nodes[j], owners[j]
		for group, rows := range lists {
			if group == own || rows == nil || lostOneIn*lost[group] < groupRows[group] || oneIn*len(rows) < min(nodeRows[j], groupRows[group]) {
				continue
			}
			if count := max(1, l.Nodes[j].Count*int64(len(rows))/int64(nodeRows[j])); count < node.Count {
				parts[group] = append(parts[group], Node{Count: count, Weights: normalise(pieceOf(rows, sample).Weights)})
				node.Count -= count
			}
		}
		if node.Count < l.Nodes[j].Count && lists[own] != nil {
			node.Weights = normalise(pieceOf(lists[own], sample).Weights)
		}
		parts[own] = append(parts[own], node)
	}
	slices.SortStableFunc(parts, func(a, b []Node) int { return cmp.Compare(total(b), total(a)) })
	l.Nodes = nil
	for j, nodes := range parts {
		sortByCount(nodes)
		for _, node := range nodes {
			l.Nodes, l.Groups = append(l.Nodes, node), append(l.Groups, j)
		}
	}
}

// categoryOf is the category that a leaf is a part of. One beyond the Groups is a category itself.
func (l *Learned) categoryOf(leaf int) int {
	switch n := len(l.Groups); {
	case leaf < n:
		return l.Groups[leaf]
	case n > 0:
		return l.Groups[n-1] + 1 + leaf - n
	}
	return leaf
}

// Parts lists the fine categories that make up a category. The caller must not change them.
func (m *Memory) Parts(category int) []Node {
	groups := m.Learned.Groups
	from, _ := slices.BinarySearch(groups, category)
	if to, _ := slices.BinarySearch(groups, category+1); from < to {
		return m.leaves()[from:to]
	}
	return m.Categories()[category:][:1]
}

// joined returns each category as the mean of its parts.
func (l *Learned) joined(leaves []Node) (categories []Node) {
	if l.Groups == nil {
		return leaves
	}
	for i, leaf := range leaves {
		if l.categoryOf(i) == len(categories) {
			categories = append(categories, Node{Weights: make([]float64, len(leaf.Weights))})
		}
		category := &categories[len(categories)-1]
		category.Count += leaf.Count
		addScaled(category.Weights, float64(leaf.Count)/sizeOf(leaf.Weights), leaf.Weights)
	}
	for _, category := range categories {
		normalise(category.Weights)
	}
	return categories
}
