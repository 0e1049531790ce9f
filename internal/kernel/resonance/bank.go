package resonance

import (
	"math"
	"slices"
)

// lanes is the number of prototypes in a block.
const lanes = 16

// Bank holds prototypes of one width, without negative components, for Best to
// search. A block has a row for each component of its prototypes, and a last row
// with the least score at which each may win.
type Bank struct {
	width, size int
	blocks      []float64
}

// Add appends a prototype.
func (b *Bank) Add(z []float64, least float64) {
	if b.width = len(z); b.size%lanes == 0 {
		b.blocks = append(b.blocks, make([]float64, (b.width+1)*lanes)...)
		for i := len(b.blocks) - lanes; i < len(b.blocks); i++ {
			b.blocks[i] = math.Inf(1) // an empty lane never wins
		}
	}
	b.size++
	lane := b.lane(b.size - 1)
	for i, x := range z {
		lane[i*lanes] = x
	}
	b.setLeast(b.size-1, least)
}

// Best finds the largest dot product with u among those that reach their least,
// and the first on a tie. Without one, both results are -1.
func (b *Bank) Best(u []float64) (index int, score float64) {
	if b.size > 0 && len(u) != b.width {
		panic("resonance: a vector is not as wide as its bank")
	}
	if b.size == 1 { // as at the top of a tree
		if score, passes := b.score(0, u); passes {
			return 0, score
		}
		return -1, -1
	}
	return best(b.blocks, u)
}

// lane has prototype j's numbers at the multiples of lanes.
func (b *Bank) lane(j int) []float64 { return b.blocks[j/lanes*(b.width+1)*lanes+j%lanes:] }

func (b *Bank) setLeast(j int, least float64) { b.lane(j)[b.width*lanes] = least }

// blend makes prototype j keep·z + take·u, and returns its dot product with itself.
func (b *Bank) blend(j int, keep, take float64, u []float64) (square float64) {
	lane := b.lane(j)
	for i, x := range u {
		z := float64(keep*lane[i*lanes]) + float64(take*x)
		lane[i*lanes], square = z, square+float64(z*z)
	}
	return square
}

// get copies prototype j into z.
func (b *Bank) get(j int, z []float64) []float64 {
	lane := b.lane(j)
	for i := range z {
		z[i] = lane[i*lanes]
	}
	return z
}

// score is what Best makes of prototype j.
func (b *Bank) score(j int, u []float64) (score float64, passes bool) {
	lane := b.lane(j)
	for i, x := range u {
		score += float64(lane[i*lanes] * x)
	}
	return score, score >= lane[b.width*lanes]
}

func bestPortable(blocks, u []float64) (index int, score float64) {
	index, score = -1, -1
	leasts := len(u) * lanes
	for first := 0; len(blocks) > 0; first, blocks = first+lanes, blocks[leasts+lanes:] {
		for lane := 0; lane < lanes && !math.IsInf(blocks[leasts+lane], 1); lane += 4 {
			var s0, s1, s2, s3 float64
			for i, x := range u {
				z := blocks[i*lanes+lane:][:4]
				s0 += float64(z[0] * x)
				s1 += float64(z[1] * x)
				s2 += float64(z[2] * x)
				s3 += float64(z[3] * x)
			}
			for i, sum := range [4]float64{s0, s1, s2, s3} {
				if sum > score && sum >= blocks[leasts+lane+i] {
					index, score = first+lane+i, sum
				}
			}
		}
	}
	return index, score
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

// normalise scales x to length 1 in place, unless it is all zero.
func normalise(x []float64) []float64 {
	if length := math.Sqrt(dot(x, x)); length > 0 {
		factor := 1 / length
		for i := range x {
			x[i] *= factor
		}
	}
	return x
}

// addScaled adds a multiple of x to sum.
func addScaled(sum []float64, factor float64, x []float64) {
	for i := range sum {
		sum[i] += float64(factor * x[i])
	}
}

// room is scratch space for a vector, which stays on the stack.
type room [64]float64

func (r *room) take(n int) []float64 {
	if n > len(r) {
		return make([]float64, n)
	}
	return r[:n]
}

// An index finds the nearest of some unit prototypes, as a scan of them would. It
// is a k-d tree with banks for leaves.
type index struct {
	bank    Bank
	members []int // of a leaf, rising

	sides     *[2]index // nil in a leaf
	component int
	split     float64
}

const (
	bucket     = 64  // prototypes in a leaf
	smallIndex = 512 // prototypes that are quicker to scan
)

// newIndex builds a tree, and keeps it if trial searches skip most of it.
// Otherwise, as with many independent inputs, it is one leaf.
func newIndex(categories []Node) *index {
	const trials = 16
	members := make([]int, len(categories))
	for i := range members {
		members[i] = i
	}
	root := &index{}
	if len(categories) > smallIndex {
		root.build(categories, slices.Clone(members), bucket)
		scanned := 0
		for i := 0; i < trials; i++ {
			u := slices.Clone(categories[spread(i, trials, len(categories))].Weights)
			addScaled(u, 0.25, categories[mix(uint64(i+1))%uint64(len(categories))].Weights)
			scanned += root.find(normalise(u)).scanned
		}
		if scanned < trials*len(categories)/2 {
			return root
		}
	}
	root = &index{}
	root.build(categories, members, len(members))
	return root
}

func (x *index) build(categories []Node, members []int, leafSize int) {
	if len(members) <= leafSize {
		slices.Sort(members)
		x.members = members
		for _, member := range members {
			x.bank.Add(categories[member].Weights, 0)
		}
		return
	}
	x.component = widest(categories, members)
	order := make([]keyed, len(members))
	for i, member := range members {
		order[i] = keyed{categories[member].Weights[x.component], member}
	}
	half := (len(members)/2 + lanes - 1) / lanes * lanes // whole blocks
	partAt(order, half)
	for i := range order {
		members[i] = order[i].member
	}
	x.split, x.sides = order[half].key, new([2]index)
	x.sides[0].build(categories, members[:half], leafSize)
	x.sides[1].build(categories, members[half:], leafSize)
}

type keyed struct {
	key    float64
	member int
}

// partAt moves the item that sorting would put at a place there, with no greater key
// before it and no less after it. That is Hoare's selection.
func partAt(items []keyed, place int) {
	for low, high := 0, len(items)-1; low < high; {
		pivot, i, j := items[low+int(mix(uint64(high))%uint64(high-low+1))].key, low, high
		for i <= j {
			for items[i].key < pivot {
				i++
			}
			for items[j].key > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < place {
			low = i
		}
		if place < i {
			high = j
		}
	}
}

// widest finds the component in which a sample of the members varies most.
func widest(categories []Node, members []int) (component int) {
	width := len(categories[0].Weights)
	sums, squares := make([]float64, width), make([]float64, width)
	for i := 0; i < bucket; i++ {
		for c, x := range categories[members[spread(i, bucket, len(members))]].Weights {
			sums[c], squares[c] = sums[c]+x, squares[c]+float64(x*x)
		}
	}
	for c := range squares {
		if squares[c] -= sums[c] * sums[c] / bucket; squares[c] > squares[component] {
			component = c
		}
	}
	return component
}

// A hit is the best that a search has found.
type hit struct {
	category int
	cosine   float64
	scanned  int
}

func (x *index) find(u []float64) hit {
	if x.sides == nil {
		category, cosine := x.bank.Best(u)
		return hit{category, cosine, len(x.members)}
	}
	var scratch room
	found := hit{cosine: math.Inf(-1)}
	x.search(u, scratch.take(len(u)), 0, &found)
	return found
}

// search visits a cell. Gaps holds u's distance from it in each component, and
// away the sum of their squares. Between unit vectors, cos = 1 - distance²/2.
func (x *index) search(u, gaps []float64, away float64, found *hit) {
	const rounding = 1e-12
	if x.sides == nil {
		j, cosine := x.bank.Best(u)
		if cosine > found.cosine || cosine == found.cosine && x.members[j] < found.category {
			found.category, found.cosine = x.members[j], cosine
		}
		found.scanned += len(x.members)
		return
	}
	near, far := &x.sides[0], &x.sides[1]
	gap, before := u[x.component]-x.split, gaps[x.component]
	if gap >= 0 {
		near, far = far, near
	}
	near.search(u, gaps, away, found)
	if away += float64(gap*gap) - float64(before*before); 1-away/2+rounding >= found.cosine {
		gaps[x.component] = gap
		far.search(u, gaps, away, found)
		gaps[x.component] = before
	}
}
