//go:build amd64 && gc && !purego

package fuzzy

import "github.com/fzr-lang/fzr/internal/kernel/cpu"

// sumNodes is sumNodesPortable, bit for bit.
func sumNodes(d *Nodes, fired []Firing, sums *NodeSums) {
	if cpu.HasAVX2 && len(fired) < rescaleEvery && len(d.X) > 0 {
		sumNodesAVX(d, len(d.X), cpu.HasAVX512, fired, sums)
	} else {
		sumNodesPortable(d, fired, sums)
	}
}

//go:noescape
func sumNodesAVX(table *Nodes, rows int, wide bool, fired []Firing, sums *NodeSums)
