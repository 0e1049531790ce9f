//go:build !amd64 || !gc || purego

package cpu

// HasAVX2 is false in a build without assembly.
var HasAVX2 = false

// HasAVX512 is false there too.
var HasAVX512 = false
