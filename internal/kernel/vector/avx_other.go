//go:build !amd64 || !gc || purego

package vector

import "github.com/fzr-lang/fzr/internal/kernel/fuzzy"

// Nothing calls these where cpu.HasAVX2 is false.

func addAVX(_, _, _ *Column, _ int, _ bool) {}

func subtractAVX(_, _, _ *Column, _ int, _ bool) {}

func multiplyAVX(_, _, _ *Column, _ int, _ bool) {}

func divideAVX(_, _, _ *Column, _ int, _ bool) {}

func minAVX(_, _, _ *Column, _ int, _ bool) {}

func maxAVX(_, _, _ *Column, _ int, _ bool) {}

func leastAVX(_, _, _ *Column, _ int, _ bool) {}

func greatestAVX(_, _, _ *Column, _ int, _ bool) {}

func lessAVX(_, _, _ *Column, _ int, _ bool) {}

func atMostAVX(_, _, _ *Column, _ int, _ bool) {}

func equalAVX(_, _, _ *Column, _ int, _ bool) {}

func unknownAVX(_, _, _ *Column, _ int, _ bool) {}

func sqrtAVX(_, _ *Column, _ int, _ bool) {}

func decayAVX(_, _ *Column, _ int, _ bool, _ *[256]float64) {}

func selectAVX(_, _, _, _ *Column, _ int, _ bool) {}

func admitAVX(_, _ *Column, _ int, _ bool, _ *Admit) (outside, missing bool) { return }

func trapezoidAVX(_, _ *Column, _ int, _ bool, _ *fuzzy.Trapezoid) {}

func gaussAVX(_, _ *Column, _ int, _ bool, _ *[256]float64, _ *fuzzy.Gauss) {}

func bellAVX(_, _ *Column, _ int, _ bool, _ *fuzzy.Bell) (untabled bool) { return }

func maxOfMinsAVX(_ *Column, _ int, _ bool, _ []Pair) {}

func maxOfProductsAVX(_ *Column, _ int, _ bool, _ []Pair) {}

func weighMinsAVX(_, _, _ *Column, _ int, _ bool, _ []Pair, _ []int32, _ []float64) {}

func weighProductsAVX(_, _, _ *Column, _ int, _ bool, _ []Pair, _ []int32, _ []float64) {}

func bandsAVX(_, _, _ *Column, _ int, _ bool, _ []fuzzy.Band) {}

func centreAVX(_, _, _ *Column, _ int, _ bool, _ *fuzzy.Axis) {}

func wedgesAVX(_, _, _ *Column, _ int, _ bool, _ []fuzzy.Wedge) {}

func depthAVX(_, _ *Column, _ int, _ bool, _ *[256]fuzzy.Logarithm) {}

func layeredAVX(_, _, _, _ *Column, _ int, _ bool, _ *fuzzy.Layers) {}

func exposeAVX(_, _, _, _ *Column, _ int, _ bool, _, _ []int32, _ []uint8, _ *fuzzy.Exposed) {}

func keyAVX(_, _, _ *Column, _ int, _ bool, _ int) {}

func fillAVX(_, _, _, _, _ *Column, _ int, _ bool, _ *fuzzy.Curved, _ *float64) (matters bool) {
	return
}

func einsteinProductAVX(_, _, _ *Column, _ int, _ bool) {}

func extremelyAVX(_, _ *Column, _ int, _ bool) {}

func quotientAVX(_, _, _, _ *Column, _ int, _ bool) (faulty bool) { return }
