package value

import (
	"math"
	"math/big"
	"math/rand"
	"testing"
)

func TestWholeArithmeticIsExactOrNaN(t *testing.T) {
	rng := rand.New(rand.NewSource(1))
	whole := func() float64 {
		return math.Ldexp(float64(rng.Int63n(1<<(1+rng.Intn(54)))-3), rng.Intn(2)*rng.Intn(20))
	}
	exactly := func(x float64) *big.Int { n, _ := big.NewFloat(x).Int(nil); return n }
	for i := 0; i < 20_000; i++ {
		x, y, base, exponent := whole(), whole(), float64(rng.Intn(40)-20), float64(rng.Intn(40))
		for name, c := range map[string]struct {
			got  float64
			want *big.Int
		}{
			"+": {ExactSum(x, y), new(big.Int).Add(exactly(x), exactly(y))},
			"-": {ExactDifference(x, y), new(big.Int).Sub(exactly(x), exactly(y))},
			"*": {ExactProduct(x, y), new(big.Int).Mul(exactly(x), exactly(y))},
			"^": {ExactPower(base, exponent), new(big.Int).Exp(exactly(base), exactly(exponent), nil)},
		} {
			want, accuracy := new(big.Float).SetInt(c.want).Float64()
			if accuracy == big.Exact && c.got != want || accuracy != big.Exact && !math.IsNaN(c.got) {
				t.Fatalf("%s of %v and %v, or %v and %v, is %v, and should be %v", name, x, y, base, exponent, c.got, c.want)
			}
		}
	}
}

func TestRounded(t *testing.T) {
	for text, want := range map[string]bool{
		"9007199254740992": false, "9007199254740993": true, "-09007199254740993.00": true, "9007199254740994": false,
		"9007199254740993.5": false, "9.007199254740993e15": false, "1e23": false, "100000000000000000000000": true,
	} {
		x, _ := new(big.Rat).SetString(text)
		if nearest, _ := x.Float64(); Rounded(text, nearest) != want {
			t.Errorf("Rounded(%s) is not %v", text, want)
		}
	}
}
