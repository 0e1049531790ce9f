// Package kernel holds, in the packages below it, every engine's inner loops.
// The interpreter calls them, and the generator copies what a model needs into
// its package, so both back ends run the same code.
//
// A kernel therefore imports only the standard library and other kernels, needs
// no more than Go 1.21, has no init function, and writes float64(a*b)+c where
// Go might otherwise fuse the two and round differently. Files with a build
// constraint are copied into one file for each last word of their names, with the
// assembly of the functions that are used. Each of those ends in its only RET.
package kernel

import "embed"

// Path is the import path that the kernels lie under.
const Path = "github.com/fzr-lang/fzr/internal/kernel"

// Source holds the kernels' files, a folder for each package.
//
//go:embed */*.go */*.s
var Source embed.FS
