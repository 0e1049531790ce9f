//go:build !amd64 || !gc || purego

package fuzzy

func sumNodes(d *Nodes, fired []Firing, sums *NodeSums) { sumNodesPortable(d, fired, sums) }
