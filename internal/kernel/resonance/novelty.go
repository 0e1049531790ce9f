package resonance

import (
	"cmp"
	"math"
	"slices"
)

// Shares are the shares of the training rows at which strangeness is calibrated.
var Shares = [...]float64{0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.999}

// noveltyAt is the novelty of a reading that is stranger than a share of the
// training rows. It is a half at 95%.
func noveltyAt(share float64) float64 { return share / (share + float64(19*(1-share))) }

// neighbourhoods returns, around some of the categories, the mean of the nearest
// prototypes that together hold the usual share of all readings.
//
// One dot product with such a mean is the average cosine to all those readings.
// Anomalies that were learned cannot vouch for one another, as they do when only
// the nearest category counts, since a rare group's neighbourhood is mostly far off.
func neighbourhoods(categories []Node, usual float64) (means []Node) {
	const overlap, mostCentres, mostNeighbours = 8, 1024, 2048
	if usual == 0 {
		return nil
	}
	neighbours := thinned(categories, mostNeighbours)
	type ranked struct {
		cosine float64
		place  int
	}
	order := make([]ranked, len(neighbours))
	wanted := float64(usual * float64(total(neighbours)))
	for _, centre := range thinned(categories, int(min(overlap/usual, mostCentres))) {
		for i, neighbour := range neighbours {
			order[i] = ranked{dot(centre.Weights, neighbour.Weights), i}
		}
		slices.SortFunc(order, func(a, b ranked) int {
			if a.cosine != b.cosine {
				return cmp.Compare(b.cosine, a.cosine)
			}
			return a.place - b.place
		})
		mean, lacking := make([]float64, len(centre.Weights)), wanted
		for i := 0; i < len(order) && lacking > 0; i++ {
			neighbour := neighbours[order[i].place]
			taken := min(lacking, float64(neighbour.Count))
			addScaled(mean, taken/wanted, neighbour.Weights)
			lacking -= taken
		}
		means = append(means, Node{Count: centre.Count, Weights: mean})
	}
	return means
}

// thinned returns at most n categories: those that evenly spaced readings belong
// to, each counting how many of these it has.
func thinned(categories []Node, n int) (kept []Node) {
	if len(categories) <= n {
		return categories
	}
	all, sum, taken := float64(total(categories)), int64(0), int64(0)
	for _, category := range categories {
		sum += category.Count
		if due := int64(math.Round(float64(sum) / all * float64(n))); due > taken {
			kept, taken = append(kept, Node{Count: due - taken, Weights: category.Weights}), due
		}
	}
	return kept
}

func total(categories []Node) (count int64) {
	for _, category := range categories {
		count += category.Count
	}
	return count
}

func bankOf(nodes []Node) (bank Bank) {
	for _, node := range nodes {
		bank.Add(node.Weights, 0)
	}
	return bank
}

// strangeness is 1 minus the cosine to the best neighbourhood, or without any to
// the category that matched.
func strangeness(usual *Bank, u []float64, match float64) float64 {
	if usual.size > 0 {
		_, match = usual.Best(u)
	}
	return max(1-match, 0)
}

// calibrate sorts the strangeness of training rows, and finds that at each of the
// Shares. These are kept apart, or with many equal rows rounding would decide
// whether all of them are novel.
func calibrate(scores []float64) (knots []float64) {
	slices.Sort(scores)
	last := 0.0
	for _, share := range Shares {
		last = max(quantile(scores, share), float64(last*1.001)+1e-6)
		knots = append(knots, last)
	}
	return knots
}

// novelty maps strangeness to 0..1, strictly rising. Two things that strangeness
// can miss add to it: an input beyond what training saw, which coding clips, and a
// reading far from every category, as between two rare states. Half a width, or
// twice the distance of the Reach, is enough to pass the last of the Shares.
func (l *Learned) novelty(strange, match float64, reading []float64) float64 {
	top, beyond := l.Calibration[len(Shares)-1], 0.0
	if 1-match > l.Reach {
		beyond = (math.Sqrt((1-match)/l.Reach) - 1) / 2
	}
	for i, x := range reading {
		if scale := &l.Scales[i]; x < scale.Min || x > scale.Max {
			beyond = max(beyond, scale.Beyond(x))
		}
	}
	strange += float64(4 * beyond * beyond * top)
	if strange >= top {
		return 1 - (1-noveltyAt(Shares[len(Shares)-1]))*top/strange
	}
	from, low, i := 0.0, 0.0, 0
	for strange >= l.Calibration[i] {
		i++
	}
	if i > 0 {
		from, low = l.Calibration[i-1], noveltyAt(Shares[i-1])
	}
	return low + (noveltyAt(Shares[i])-low)*(strange-from)/(l.Calibration[i]-from)
}
