//go:build amd64 && gc && !purego

package vector

import "github.com/fzr-lang/fzr/internal/kernel/fuzzy"

//go:noescape
func addAVX2(to, x, y *Column, rows int)

//go:noescape
func subtractAVX2(to, x, y *Column, rows int)

//go:noescape
func multiplyAVX2(to, x, y *Column, rows int)

//go:noescape
func divideAVX2(to, x, y *Column, rows int)

//go:noescape
func minAVX2(to, x, y *Column, rows int)

//go:noescape
func maxAVX2(to, x, y *Column, rows int)

//go:noescape
func leastAVX2(to, x, y *Column, rows int)

//go:noescape
func greatestAVX2(to, x, y *Column, rows int)

//go:noescape
func lessAVX2(to, x, y *Column, rows int)

//go:noescape
func atMostAVX2(to, x, y *Column, rows int)

//go:noescape
func equalAVX2(to, x, y *Column, rows int)

//go:noescape
func unknownAVX2(to, x, y *Column, rows int)

//go:noescape
func sqrtAVX2(to, x *Column, rows int)

//go:noescape
func decayAVX2(to, x *Column, rows int, powers *[256]float64)

//go:noescape
func selectAVX2(to, holds, yes, no *Column, rows int)

//go:noescape
func admitAVX2(to, x *Column, rows int, limits *Admit) (outside, missing bool)

//go:noescape
func trapezoidAVX2(to, x *Column, rows int, shape *fuzzy.Trapezoid)

//go:noescape
func gaussAVX2(to, x *Column, rows int, powers *[256]float64, shape *fuzzy.Gauss)

//go:noescape
func maxOfMinsAVX2(columns *Column, rows int, pairs []Pair)

//go:noescape
func maxOfProductsAVX2(columns *Column, rows int, pairs []Pair)

//go:noescape
func weighMinsAVX2(columns, sum, weight *Column, rows int, rules []Pair, inputs []int32, factors []float64)

//go:noescape
func weighProductsAVX2(columns, sum, weight *Column, rows int, rules []Pair, inputs []int32, factors []float64)

//go:noescape
func bandsAVX2(columns, area, moment *Column, rows int, bands []fuzzy.Band)

//go:noescape
func centreAVX2(to, area, moment *Column, rows int, axis *fuzzy.Axis)

//go:noescape
func gaugeAVX2(key, gauges, level *Column, rows, option int, logarithms *[256]fuzzy.Logarithm)

//go:noescape
func fillAVX2(key, a, b, gauges, sums *Column, rows int, region *fuzzy.Curved, faint *float64) (matters bool)
