package resonance

import (
	"cmp"
	"math"
	"slices"
)

// denseGroups joins rows along the shortest tree of their mutual reach, as HDBSCAN does.
// A link is a gap if each side has enough rows that lie much closer together than it is long.
// It also returns the cores of the rows.
func denseGroups(rows matrix) (g grouping, cores []float64) {
	const leastShare, deviations = 50, 4
	n := rows.rows()
	neighbours := min(n-1, max(3, int(math.Sqrt(float64(n))/4)))
	enough := max(neighbours+1, n/leastShare)
	cores, dimension := coresOf(rows, neighbours)
	// By chance, the logarithm of a density varies by 1/√neighbours.
	contrast := math.Exp(deviations / math.Sqrt(float64(neighbours)) / dimension)
	links := shortestTree(rows, cores)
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
	return groupingOf(labels), cores
}

type link struct {
	from, to int
	length   float64
}

// coresOf returns the square of how far each row reaches for so many neighbours. Equal rows count as
// one, or the steps of whole numbers would be gaps. How fast the reach grows tells the rows' dimension.
func coresOf(rows matrix, neighbours int) (cores []float64, dimension float64) {
	n, growth := rows.rows(), 0.0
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
		for j := 1; j < len(nearest)-1; j++ {
			growth += math.Log(cores[i]/nearest[j]) / float64(2*n*(len(nearest)-2))
		}
	}
	return cores, 1 / growth
}

// shortestTree is Prim's, with the shortest link first. Lengths are squared, and none is less than a core at its ends.
func shortestTree(rows matrix, cores []float64) (links []link) {
	for to := 1; to < rows.rows(); to++ {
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
	return links
}
