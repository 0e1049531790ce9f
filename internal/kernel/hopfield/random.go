package hopfield

// Random is Steele, Lea and Flood's SplitMix64. Its numbers depend on the seed
// alone, whatever the release of Go.
type Random uint64

// NewRandom starts one of a seed's independent streams.
func NewRandom(seed, stream uint64) Random {
	r := Random(seed)
	r = Random(r.next() + stream)
	return Random(r.next())
}

func (r *Random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below returns a number from 0 up to n, which is less than 2³².
func (r *Random) Below(n int) int { return int(r.next() >> 32 * uint64(n) >> 32) }

// Scatter gives each atom a random truth.
func (r *Random) Scatter(state []bool) {
	for atom := range state {
		state[atom] = r.Below(2) == 0
	}
}
