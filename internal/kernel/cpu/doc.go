// Package cpu says which vector instructions the other kernels may use. The
// command in its avo folder writes their assembly.
package cpu
