package stdlib

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The prover allows a shape an error of 1e-13.
func TestBellFollowsItsFormula(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 140 {
		slope := float64(i+1) / 20
		set, err := bell([]float64{0, 1, slope})
		require.NoError(t, err)
		require.Equal(t, []float64{1, 0}, []float64{set.Shape.At(0), set.Shape.At(math.Inf(-1))})
		require.True(t, math.IsNaN(set.Shape.At(math.NaN())))
		for range 500 {
			x := math.Ldexp(random.NormFloat64(), random.IntN(36)-22)
			require.InEpsilon(t, 1/(1+math.Pow(math.Abs(x), 2*slope)), set.Shape.At(x), 3e-14, "slope %v at %v", slope, x)
		}
	}
}
