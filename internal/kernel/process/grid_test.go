package process

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSines(t *testing.T) {
	for x := -4.0; x <= 4; x += 1.0 / 384 {
		require.InDelta(t, math.Sin(math.Pi*x), sinPi(x), 3e-15, x)
		require.InDelta(t, math.Cos(math.Pi*x), cosPi(x), 3e-15, x)
	}
}
