package resonance

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Training finds groups in two ways, on a sample of the readings. Gaps in their density
// show groups of any shape. Merging categories shows round groups, which may touch.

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

// denseGroups joins rows along the shortest tree of their mutual reach, as HDBSCAN does.
// A link is a gap if each side has enough rows that lie much closer together than it is long.
func denseGroups(sample matrix) grouping {
	const leastShare = 50
	n, rows := sample.rows(), newMatrix(sample.rows(), sample.width)
	for i := 0; i < n; i++ {
		addScaled(rows.row(i), 1/sizeOf(sample.row(i)), sample.row(i))
	}
	contrast := 1.5
	if rows.width <= 2 { // on a line, spacing varies more by chance
		contrast = 3
	}
	neighbours := min(n-1, max(3, int(math.Sqrt(float64(n))/2.5)))
	enough := max(neighbours+1, n/leastShare)
	cores, links := shortestTree(rows, neighbours)
	labels := make([]int, n)
	for i := range labels {
		labels[i] = i
	}
	for _, link := range links {
		a, b := labels[link.from], labels[link.to]
		denseA, denseB := 0, 0
		for i, label := range labels {
			switch {
			case contrast*contrast*cores[i] >= link.length:
			case label == a:
				denseA++
			case label == b:
				denseB++
			}
		}
		for i := 0; i < n && min(denseA, denseB) < enough; i++ {
			if labels[i] == b {
				labels[i] = a
			}
		}
	}
	return groupingOf(labels)
}

type link struct {
	from, to int
	length   float64
}

// shortestTree returns each row's core, which is how far it reaches for so many neighbours,
// and Prim's tree with the shortest link first. No link is shorter than a core at its ends.
// All lengths are squared. Equal rows count as one neighbour, or the steps of whole
// numbers would be gaps.
func shortestTree(rows matrix, neighbours int) (cores []float64, links []link) {
	n := rows.rows()
	cores = make([]float64, n)
	nearest := make([]float64, 0, neighbours+2)
	for i := range cores {
		nearest = nearest[:0]
		for j := 0; j < n; j++ {
			distance := squaredDistance(rows.row(i), rows.row(j))
			if len(nearest) > neighbours && distance >= nearest[neighbours] {
				continue
			}
			if at, found := slices.BinarySearch(nearest, distance); !found {
				nearest = slices.Insert(nearest, at, distance)
				nearest = nearest[:min(len(nearest), neighbours+1)]
			}
		}
		cores[i] = nearest[len(nearest)-1]
	}
	for to := 1; to < n; to++ {
		links = append(links, link{0, to, math.Inf(1)})
	}
	for done, last := 0, 0; done < len(links); done++ {
		for i := done; i < len(links); i++ {
			l := &links[i]
			if length := max(squaredDistance(rows.row(last), rows.row(l.to)), cores[last], cores[l.to]); length < l.length {
				l.from, l.length = last, length
			}
			if l.length < links[done].length {
				links[i], links[done] = links[done], links[i]
			}
		}
		last = links[done].to
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.length, b.length) })
	return cores, links
}

// agreesWith reports that nearly all rows of each group lie in one of another's.
func (g grouping) agreesWith(other grouping) bool {
	const share = 0.98
	agreed := 0
	for _, votes := range g.votes(other) {
		agreed += slices.Max(votes)
	}
	return float64(agreed) >= share*float64(len(g.of))
}

// votes counts, for each group, its rows in each of another's.
func (g grouping) votes(other grouping) [][]int {
	votes := make([][]int, g.count)
	for j := range votes {
		votes[j] = make([]int, other.count)
	}
	for i, j := range g.of {
		votes[j][other.of[i]]++
	}
	return votes
}

// group makes the nodes the parts of a sample's groups, and puts the largest group first.
// A node joins the group of the sampled reading that is most like it.
func (l *Learned) group(g grouping, sample matrix) {
	var bank Bank
	for i := range g.of {
		bank.Add(sample.row(i), 0)
	}
	sortByCount(l.Nodes)
	parts := make([][]Node, g.count)
	for _, node := range l.Nodes {
		nearest, _ := bank.Best(node.Weights)
		parts[g.of[nearest]] = append(parts[g.of[nearest]], node)
	}
	slices.SortStableFunc(parts, func(a, b []Node) int { return cmp.Compare(total(b), total(a)) })
	l.Nodes = nil
	for j, nodes := range parts {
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
