//go:build amd64 && gc && !purego

package vector

import "github.com/fzr-lang/fzr/internal/kernel/fuzzy"

//go:noescape
func addAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func subtractAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func multiplyAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func divideAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func minAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func maxAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func leastAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func greatestAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func lessAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func atMostAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func equalAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func unknownAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func sqrtAVX(to, x *Column, rows int, wide bool)

//go:noescape
func decayAVX(to, x *Column, rows int, wide bool, powers *[256]float64)

//go:noescape
func selectAVX(to, holds, yes, no *Column, rows int, wide bool)

//go:noescape
func admitAVX(to, x *Column, rows int, wide bool, limits *Admit) (outside, missing bool)

//go:noescape
func trapezoidAVX(to, x *Column, rows int, wide bool, shape *fuzzy.Trapezoid)

//go:noescape
func gaussAVX(to, x *Column, rows int, wide bool, powers *[256]float64, shape *fuzzy.Gauss)

//go:noescape
func bellAVX(to, x *Column, rows int, wide bool, shape *fuzzy.Bell) (untabled bool)

//go:noescape
func maxOfMinsAVX(columns *Column, rows int, wide bool, pairs []Pair)

//go:noescape
func maxOfProductsAVX(columns *Column, rows int, wide bool, pairs []Pair)

//go:noescape
func weighMinsAVX(columns, sum, weight *Column, rows int, wide bool, rules []Pair, inputs []int32, factors []float64)

//go:noescape
func weighProductsAVX(columns, sum, weight *Column, rows int, wide bool, rules []Pair, inputs []int32, factors []float64)

//go:noescape
func bandsAVX(columns, area, moment *Column, rows int, wide bool, bands []fuzzy.Band)

//go:noescape
func centreAVX(to, area, moment *Column, rows int, wide bool, axis *fuzzy.Axis)

//go:noescape
func wedgesAVX(columns, area, moment *Column, rows int, wide bool, wedges []fuzzy.Wedge)

//go:noescape
func depthAVX(to, x *Column, rows int, wide bool, logarithms *[256]fuzzy.Logarithm)

//go:noescape
func layeredAVX(first, second, level, u *Column, rows int, wide bool, layers *fuzzy.Layers)

//go:noescape
func exposeAVX(sums, levels, level, depth *Column, rows int, wide bool, earlier, later []int32, choices []uint8, parts *fuzzy.Exposed)

//go:noescape
func keyAVX(key, gauges, level *Column, rows int, wide bool, option int)

//go:noescape
func fillAVX(key, a, b, gauges, sums *Column, rows int, wide bool, region *fuzzy.Curved, faint *float64) (matters bool)

//go:noescape
func einsteinProductAVX(to, x, y *Column, rows int, wide bool)

//go:noescape
func extremelyAVX(to, x *Column, rows int, wide bool)

//go:noescape
func quotientAVX(to, sum, divisor, weight *Column, rows int, wide bool) (faulty bool)
