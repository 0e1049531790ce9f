//go:build !amd64 || !gc || purego

package resonance

func best(blocks, u []float64) (index int, score float64) { return bestPortable(blocks, u) }
