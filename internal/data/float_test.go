package data

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
)

func TestFloatsAreConvertedAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	check := func(x float64) {
		if got, want := string(appendFloat(nil, x)), lang.FormatNumber(x); got != want {
			require.Equal(t, want, got)
		}
	}
	for power := -12; power <= 32; power++ {
		for _, x := range []float64{math.Ldexp(1, power), math.Pow10(power)} {
			check(x)
			check(math.Nextafter(x, 0))
			check(-math.Nextafter(x, 2*x))
		}
	}
	for range 200_000 {
		x := (random.Float64() - 0.5) * math.Pow10(random.IntN(14)-3)
		check(x)
		check(float64(float32(x))) // few bits, so ties occur
		text := strconv.FormatFloat(x, 'f', random.IntN(12), 64)
		want, _ := strconv.ParseFloat(text, 64)
		check(want)
		if got, ok := parseShort(text); ok && got != want || !ok && len(text) <= 15 {
			require.Failf(t, "parseShort", "%s gave %v, %v", text, got, ok)
		}
	}
}
