package resonance

import "math"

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
