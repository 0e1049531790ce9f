package fuzzy

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecayAndDepthFollowPackageMath(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := 760 * math.Pow(random.Float64(), 3)
		level := math.Exp(-x)
		require.LessOrEqual(t, math.Abs(float64(bits(Decay(x))-bits(level))), 2.0, "units in the last place, at %v", x)
		if x < 700 {
			require.InDelta(t, x, Very(Depth(level)), 1e-14*(1+x))
		}
	}
	assert.Equal(t, []float64{1, 0}, []float64{Decay(0), Decay(math.Inf(1))})
	assert.True(t, math.IsNaN(Decay(math.NaN())))
}
