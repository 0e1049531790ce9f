//go:build amd64 && gc && !purego

package resonance

import "github.com/fzr-lang/fzr/internal/kernel/cpu"

// best is bestPortable, bit for bit.
func best(blocks, u []float64) (index int, score float64) {
	if cpu.HasAVX2 {
		return bestAVX2(blocks, u)
	}
	return bestPortable(blocks, u)
}

//go:noescape
func bestAVX2(blocks, u []float64) (index int, score float64)
