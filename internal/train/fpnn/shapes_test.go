package fpnn

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Each class is a beat of its own shape, which starts at any phase.
func TestOneSampleOfEachClass(t *testing.T) {
	const classes = 6
	random := rand.New(rand.NewPCG(5, 6))
	beats := func() *Problem {
		var samples []Sample
		for class := range classes {
			phase, target := 7*random.Float64(), make([]float64, classes)
			target[class] = 1
			samples = append(samples, Sample{process.Record{Signals: [][]float64{sampled(400, func(t float64) float64 {
				return math.Sin(60*t+phase) + math.Sin(2*(60*t+phase)+float64(class))/2 + 0.02*random.NormFloat64()
			})}}, target})
		}
		p := problemOf(samples)
		p.Classes = true
		return p
	}
	result, err := Solve(t.Context(), beats())
	require.NoError(t, err)
	assert.Zero(t, result.HeldOut.Count)
	var e Errors
	others := beats()
	require.NoError(t, others.judge(&e, result.Network, others.all()))
	assert.Equal(t, classes, e.Right)
}

func TestSamplesThatSayNothingOfOneAnotherAreStillFitted(t *testing.T) {
	var samples []Sample
	for k := 1.0; k <= 10; k++ {
		samples = append(samples, Sample{process.Record{Signals: [][]float64{
			sampled(128, func(t float64) float64 { return math.Sin(2 * math.Pi * k * t) }),
			sampled(128, func(t float64) float64 { return math.Cos(2 * math.Pi * k * t) }),
		}}, []float64{k}})
	}
	p := problemOf(samples)
	p.ProcessSettings = plan.ProcessSettings{Basis: process.Walsh, Functions: 32, Rules: 4, Texture: plan.TextureOff}
	result, err := Solve(t.Context(), p)
	require.NoError(t, err)
	assert.Less(t, trainingError(t, p, result), 1e-14)
}
