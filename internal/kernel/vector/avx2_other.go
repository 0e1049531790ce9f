//go:build !amd64 || !gc || purego

package vector

import "github.com/fzr-lang/fzr/internal/kernel/fuzzy"

// Nothing calls these where cpu.HasAVX2 is false.

func addAVX2(_, _, _ *Column, _ int) {}

func subtractAVX2(_, _, _ *Column, _ int) {}

func multiplyAVX2(_, _, _ *Column, _ int) {}

func divideAVX2(_, _, _ *Column, _ int) {}

func minAVX2(_, _, _ *Column, _ int) {}

func maxAVX2(_, _, _ *Column, _ int) {}

func leastAVX2(_, _, _ *Column, _ int) {}

func greatestAVX2(_, _, _ *Column, _ int) {}

func lessAVX2(_, _, _ *Column, _ int) {}

func atMostAVX2(_, _, _ *Column, _ int) {}

func equalAVX2(_, _, _ *Column, _ int) {}

func unknownAVX2(_, _, _ *Column, _ int) {}

func sqrtAVX2(_, _ *Column, _ int) {}

func decayAVX2(_, _ *Column, _ int, _ *[256]float64) {}

func selectAVX2(_, _, _, _ *Column, _ int) {}

func admitAVX2(_, _ *Column, _ int, _ *Admit) (outside, missing bool) { return }

func trapezoidAVX2(_, _ *Column, _ int, _ *fuzzy.Trapezoid) {}

func gaussAVX2(_, _ *Column, _ int, _ *[256]float64, _ *fuzzy.Gauss) {}

func maxOfMinsAVX2(_ *Column, _ int, _ []Pair) {}

func maxOfProductsAVX2(_ *Column, _ int, _ []Pair) {}

func weighMinsAVX2(_, _, _ *Column, _ int, _ []Pair, _ []int32, _ []float64) {}

func weighProductsAVX2(_, _, _ *Column, _ int, _ []Pair, _ []int32, _ []float64) {}

func bandsAVX2(_, _, _ *Column, _ int, _ []fuzzy.Band) {}

func centreAVX2(_, _, _ *Column, _ int, _ *fuzzy.Axis) {}

func gaugeAVX2(_, _, _ *Column, _, _ int, _ *[256]fuzzy.Logarithm) {}

func fillAVX2(_, _, _, _, _ *Column, _ int, _ *fuzzy.Curved, _ *float64) (matters bool) { return }
