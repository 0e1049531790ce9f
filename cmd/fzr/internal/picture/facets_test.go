package picture

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// covers follows the even-odd rule.
func covers(polygon []point, p point) (inside bool) {
	for i, a := range polygon {
		if b := polygon[(i+1)%len(polygon)]; (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(b.X-a.X)*(p.Y-a.Y)/(b.Y-a.Y) {
			inside = !inside
		}
	}
	return inside
}

func TestNearFacetsLieAboveThoseThatTheyHide(t *testing.T) {
	t.Parallel()
	random, unit := rand.New(rand.NewPCG(1, 2)), axis{high: 1}
	for trial := range 12 {
		f := newField(unit, unit, 12, func(x, y float64) float64 {
			if math.Hypot(x-0.3, y-0.6) < 0.1 {
				return math.NaN()
			}
			return 0.4 + 0.3*math.Sin(float64(trial)*x)*math.Cos(7*y) + 0.1*random.Float64()
		})
		c := cube{page: &page{theme: &light}, room: box{Right: 1, Bottom: 1}, x: unit, y: unit, z: unit, flipX: trial%2 == 0, flipY: trial%3 == 0}
		facets := c.facets(f)
		for range 400 {
			p, layer := point{X: random.Float64(), Y: random.Float64()}, -1
			for _, facet := range facets {
				if covers(facet.corners, p) {
					require.Greater(t, facet.layer, layer, "trial %d at %v", trial, p)
					layer = facet.layer
				}
			}
		}
	}
}
