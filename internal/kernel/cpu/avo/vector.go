package main

import (
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

// A formula computes a vector of results from two vectors of numbers.
type formula func(x reg.VecVirtual, y operand.Op) reg.VecVirtual

func arithmetic() {
	comparison := func(predicate operand.U8) formula {
		return func(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return compare(x, predicate, y) }
	}
	binary("add", add)
	binary("subtract", sub)
	binary("multiply", mul)
	binary("divide", div)
	binary("min", func(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return minOfBits(x, load(y.(operand.Mem))) })
	binary("max", func(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return maxOfBits(x, load(y.(operand.Mem))) })
	// Taking both orders keeps a NaN, and tells -0 from 0.
	binary("least", func(x reg.VecVirtual, from operand.Op) reg.VecVirtual {
		y := load(from.(operand.Mem))
		return or(lower(x, y), lower(y, x))
	})
	binary("greatest", func(x reg.VecVirtual, from operand.Op) reg.VecVirtual {
		y := load(from.(operand.Mem))
		return or(and(higher(x, y), higher(y, x)), compare(x, unordered, y))
	})
	binary("less", comparison(less))
	binary("atMost", comparison(atMost))
	binary("equal", comparison(equal))
	binary("unknown", comparison(unordered))
	function("einsteinProduct", "(to, x, y *byte, rows int, wide bool)", func() {
		to, xs, ys, one := param("to"), param("x"), param("y"), constant(1)
		overRows(1, func(at cursor) {
			x, y := load(at.in(xs)), load(at.in(ys))
			build.VMOVUPD(div(mul(x, y), add(one, mul(sub(one, x), sub(one, y)))), at.in(to))
		})
	})
	function("extremely", "(to, x *byte, rows int, wide bool)", func() {
		to, xs, half, one := param("to"), param("x"), constant(0.5), constant(1)
		overRows(1, func(at cursor) {
			x := load(at.in(xs))
			rest := sub(one, x)
			build.VMOVUPD(choose(compare(x, greater, half), sub(one, mul(add(rest, rest), rest)), mul(add(x, x), x)), at.in(to))
		})
	})
	function("sqrt", "(to, x *byte, rows int, wide bool)", func() {
		to, x := param("to"), param("x")
		eachVector(func(at cursor) { build.VMOVUPD(sqrt(load(at.in(x))), at.in(to)) })
	})
	function("select", "(to, holds, yes, no *byte, rows int, wide bool)", func() {
		to, holds, yes, no := param("to"), param("holds"), param("yes"), param("no")
		eachVector(func(at cursor) { build.VMOVUPD(choose(load(at.in(holds)), at.in(yes), load(at.in(no))), at.in(to)) })
	})
}

func binary(name string, of formula) {
	function(name, "(to, x, y *byte, rows int, wide bool)", func() {
		to, x, y := param("to"), param("x"), param("y")
		eachVector(func(at cursor) { build.VMOVUPD(of(load(at.in(x)), at.in(y)), at.in(to)) })
	})
}

func admit() {
	function("admit", "(to, x *byte, rows int, wide bool, limits *byte) (outside, missing bool)", func() {
		var a vector.Admit
		to, from, limits := param("to"), param("x"), param("limits")
		low, high := field(limits, unsafe.Offsetof(a.Low)), field(limits, unsafe.Offsetof(a.High))
		floor, ceiling := field(limits, unsafe.Offsetof(a.Floor)), field(limits, unsafe.Offsetof(a.Ceiling))
		outside, missing := zero(), zero()
		overRows(2, func(at cursor) {
			x, y := load(at.in(from)), load(at.next(1).in(from))
			build.VORPD(compare(x, unordered, y), missing, missing)
			for i, number := range []reg.VecVirtual{x, y} {
				build.VORPD(or(compare(number, less, floor), compare(number, greater, ceiling)), outside, outside)
				build.VMOVUPD(lower(high, higher(low, number)), at.next(i).in(to))
			}
		})
		report(outside, "outside")
		report(missing, "missing")
	})
}

func shapes() {
	function("trapezoid", "(to, x *byte, rows int, wide bool, shape *byte)", func() {
		var t fuzzy.Trapezoid
		to, from, shape := param("to"), param("x"), param("shape")
		left, rise := field(shape, unsafe.Offsetof(t.Left)), field(shape, unsafe.Offsetof(t.Rise))
		right, fall := field(shape, unsafe.Offsetof(t.Right)), field(shape, unsafe.Offsetof(t.Fall))
		none, whole := zero(), constant(1)
		eachVector(func(at cursor) {
			x := load(at.in(from))
			build.VMOVUPD(stronger(weaker(weaker(mul(sub(x, left), rise), mul(sub(right, x), fall)), whole), none), at.in(to))
		})
	})
	function("decay", "(to, x *byte, rows int, wide bool, powers *byte)", func() {
		decay(func(x reg.VecVirtual) reg.VecVirtual { return x })
	})
	function("gauss", "(to, x *byte, rows int, wide bool, powers, shape *byte)", func() {
		var g fuzzy.Gauss
		shape := param("shape")
		centre, scale := field(shape, unsafe.Offsetof(g.Centre)), field(shape, unsafe.Offsetof(g.Scale))
		decay(func(x reg.VecVirtual) reg.VecVirtual {
			z := mul(sub(x, centre), scale)
			return mul(z, z)
		})
	})
}

// bell is fuzzy.Bell.At. It reports whether any number lay outside the table, and then its results mean nothing.
func bell() {
	function("bell", "(to, x *byte, rows int, wide bool, shape *byte) (untabled bool)", func() {
		var b fuzzy.Bell
		var t fuzzy.Powers
		to, from, shape, table := param("to"), param("x"), param("shape"), pointer(param("shape"), unsafe.Offsetof(b.Powers))
		centre, scale := field(shape, unsafe.Offsetof(b.Centre)), field(shape, unsafe.Offsetof(b.Scale))
		octaves, steps, untabled, one := scratch(), scratch(), zero(), constant(1)
		lowest, exponentBits, octaveBits := pattern(1023+fuzzy.LowestOctave), pattern(2047), pattern(fuzzy.PowerOctaves-1)
		fraction, stepBits, stepPart, halfStep := pattern(1<<52-1), pattern(fuzzy.PowerSteps-1), pattern((fuzzy.PowerSteps-1)<<46), constant(1+0.5/fuzzy.PowerSteps)
		overRows(1, func(at cursor) {
			z := mul(sub(load(at.in(from)), centre), scale)
			octave := apply(build.VPSUBQ, and(shiftedDown(z, 52), exponentBits), lowest)
			build.VORPD(or(octave, apply(build.VPSUBQ, octaveBits, octave)), untabled, untabled) // which has the sign of either
			build.VMOVUPD(and(octave, octaveBits), at.in(octaves))
			build.VMOVUPD(and(shiftedDown(z, 46), stepBits), at.in(steps))
			build.VMOVUPD(sub(mul(or(and(z, fraction), one), div(one, or(and(z, stepPart), halfStep))), one), at.in(to))
		})
		report(untabled, "untabled")
		var c [len(t.Series)]reg.VecVirtual
		for i := range c {
			c[i] = field(table, unsafe.Offsetof(t.Series)+8*uintptr(i))
		}
		overRows(1, func(at cursor) {
			lookUp := func(offset uintptr, indices reg.Register) reg.VecVirtual {
				return gather(func(lane int) operand.Mem {
					return operand.Mem{Base: table, Index: lowByte(at.in(indices), lane), Scale: 8, Disp: int(offset)}
				})
			}
			near, r := mul(lookUp(unsafe.Offsetof(t.Octaves), octaves), lookUp(unsafe.Offsetof(t.Steps), steps)), load(at.in(to))
			line := func(i int) reg.VecVirtual { return add(c[i], mul(r, c[i+1])) }
			r2 := mul(r, r)
			series := add(add(line(0), mul(r2, line(2))), mul(mul(r2, r2), line(4)))
			build.VMOVUPD(div(one, add(add(one, near), mul(mul(near, r), series))), at.in(to))
		})
	})
}

// decay is fuzzy.Decay of a function of the parameter x.
func decay(of func(x reg.VecVirtual) reg.VecVirtual) {
	to, from, powers := param("to"), param("x"), param("powers")
	shifts, masks := scratch(), scratch()
	vanishing, rounder, perStep := constant(fuzzy.Vanishing), constant(fuzzy.Rounder), constant(fuzzy.PerStep)
	overRows(1, func(at cursor) {
		x := of(load(at.in(from)))
		vanishes := compare(x, greater, vanishing)
		x = unless(vanishes, x)
		build.VMOVUPD(x, at.in(to))
		build.VMOVUPD(vanishes, at.in(masks))
		build.VMOVUPD(sub(rounder, mul(x, perStep)), at.in(shifts))
	})
	minusHigh, stepLow, half, sixth, last := constant(-fuzzy.StepHigh), constant(fuzzy.StepLow), constant(0.5), constant(1.0/6), constant(1.0/24)
	overRows(1, func(at cursor) {
		steps := sub(load(at.in(shifts)), rounder)
		r := sub(sub(mul(steps, minusHigh), at.in(to)), mul(steps, stepLow))
		r2 := mul(r, r)
		build.VMOVUPD(add(r, mul(r2, add(add(half, mul(r, sixth)), mul(r2, last)))), at.in(to))
	})
	drop := constant(1.0 / (1 << fuzzy.Lift))
	overRows(1, func(at cursor) {
		exponent := shiftedDown(load(at.in(shifts)), 8)
		build.VPSLLQ(operand.U8(52), exponent, exponent)
		power := gather(func(lane int) operand.Mem {
			return operand.Mem{Base: powers, Index: lowByte(at.in(shifts), lane), Scale: 8}
		})
		scale := apply(build.VPADDQ, power, exponent)
		build.VMOVUPD(unless(load(at.in(masks)), mul(add(scale, mul(scale, at.in(to))), drop)), at.in(to))
	})
}
