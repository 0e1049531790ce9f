package main

import (
	"math"
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// gauge is the first loop of fuzzy.Curves.Of, for one option: its key, its level and its fuzzy.Depth.
func gauge() {
	function("gauge", "(key, gauges, level *byte, rows int, wide bool, option int, logarithms *byte)", func() {
		const whole = 1 << 52 // a small integer in its low bits adds to it
		keys, gauges, levels, table := param("key"), param("gauges"), param("level"), param("logarithms")
		option, optionBits := spill(spread(param("option"))), pattern(fuzzy.MaxCurves-1)
		lift, ln2, bias := spill(constant(1<<fuzzy.Lift)), spill(constant(math.Ln2)), constant(whole+1023+fuzzy.Lift)
		fraction, asNumber, one := spill(pattern(1<<52-1)), spill(constant(whole)), constant(1)
		third, half, quarter := constant(1.0/3), constant(0.5), constant(0.25)
		overRows(1, func(at cursor) {
			level := load(at.in(levels))
			build.VMOVUPD(or(unless(optionBits, level), option), at.in(keys))
			build.VMOVUPD(level, at.in(gauges))
			lifted := mul(level, lift)
			indices, exponent := spill(shiftedDown(lifted, 44)), shiftedDown(lifted, 52)
			inverse, log := gatherTwo(func(lane int) operand.Mem {
				i := lowByte(indices, lane)
				build.ADDQ(i, i)
				return operand.Mem{Base: table, Index: i, Scale: 8}
			})
			r := sub(mul(or(and(lifted, fraction), one), inverse), one)
			r2 := mul(r, r)
			series := add(r, mul(r2, sub(sub(mul(r, third), half), mul(r2, quarter))))
			square := sub(sub(mul(sub(bias, or(exponent, asNumber)), ln2), log), series)
			build.VMOVUPD(square, at.in(gauges).Offset(columnBytes))
		})
		none := zero()
		eachVector(func(at cursor) {
			depths := at.in(gauges).Offset(columnBytes)
			build.VMOVUPD(sqrt(higher(load(depths), none)), depths)
		})
	})
}

// fill is the second loop of fuzzy.Curves.Of, for one region. It reports whether the
// region mattered to any row, since otherwise no later one will.
func fill() {
	function("fill", "(key, a, b, gauges, sums *byte, rows int, wide bool, region, faint *byte) (matters bool)", func() {
		masks := scratch()
		partial := fillWhole(masks)
		levels, depths := partial.gauges()
		partial.fillLayers(masks, levels, depths, partial.findLayers(levels))
	})
}

// A worklist holds the offsets of the vectors in which a region is partly full.
type worklist struct{ offsets, count reg.Register }

func (w worklist) each(body func(at cursor)) {
	loop, test, i, offset := label("work"), label("more"), build.GP64(), build.GP64()
	build.XORQ(i, i)
	build.JMP(operand.LabelRef(test))
	build.Label(loop)
	build.MOVQ(operand.Mem{Base: w.offsets, Index: i, Scale: 8}, offset)
	body(cursor{offset, 0})
	build.INCQ(i)
	build.Label(test)
	build.CMPQ(i, w.count)
	build.JB(operand.LabelRef(loop))
}

// addToSums adds to the area and the moment, where a mask holds.
func addToSums(at cursor, mask, area, moment reg.VecVirtual) {
	sums := at.in(param("sums"))
	build.VMOVUPD(add(and(mask, area), sums), sums)
	build.VMOVUPD(add(and(mask, moment), sums.Offset(columnBytes)), sums.Offset(columnBytes))
}

// fillWhole sets the region's keys, and adds it to the rows in which it is full. It
// leaves a mask of those in which it is partly so.
func fillWhole(masks reg.Register) worklist {
	var r fuzzy.Curved
	keys, a, b, sums, region := param("key"), param("a"), param("b"), param("sums"), param("region")
	faint, negligible, underflow := field(param("faint"), 0), constant(fuzzy.Negligible), constant(fuzzy.Underflow)
	rest, bottom, top := field(region, unsafe.Offsetof(r.Rest)), field(region, unsafe.Offsetof(r.Bottom)), field(region, unsafe.Offsetof(r.Top))
	wholeArea, wholeMoment, mattered := field(region, unsafe.Offsetof(r.Area)), field(region, unsafe.Offsetof(r.Moment)), zero()
	partial := worklist{scratch(), build.GP64()}
	build.XORQ(partial.count, partial.count)
	overRows(1, func(at cursor) {
		key, area := higher(load(at.in(a)), at.in(b)), load(at.in(sums))
		build.VMOVUPD(key, at.in(keys))
		matters := compare(mul(area, negligible), atMost, rest)
		build.VORPD(matters, mattered, mattered)
		full := and(matters, compare(top, atMost, key))
		addToSums(at, full, wholeArea, wholeMoment)
		partly := and(unless(full, matters), compare(key, greater, higher(add(mul(area, faint), underflow), bottom)))
		build.VMOVUPD(partly, at.in(masks))

		build.MOVQ(at.offset, operand.Mem{Base: partial.offsets, Index: partial.count, Scale: 8})
		build.NEGL(bitsOf(partly)) // which carries unless it is 0
		build.ADCQ(operand.U8(0), partial.count)
	})
	report(mattered, "matters")
	return partial
}

// gauges fetches the level and the depth of each key's option.
func (w worklist) gauges() (levels, depths reg.Register) {
	keys, gauges, levels, depths := param("key"), param("gauges"), scratch(), scratch()
	w.each(func(at cursor) {
		for i, to := range []reg.Register{levels, depths} {
			build.VMOVUPD(gather(func(lane int) operand.Mem {
				option := lowByte(at.in(keys), lane)
				build.ANDQ(operand.U8(fuzzy.MaxCurves-1), option)
				build.IMUL3Q(operand.U32(2*columnBytes), option, option)
				build.ADDQ(gauges, option)
				return at.in(option).Offset(8*lane + i*columnBytes)
			}), at.in(to))
		}
	})
	return levels, depths
}

// findLayers returns the address of each level's layer. It never passes the last,
// so that not even a refused record's is out of bounds.
func (w worklist) findLayers(levels reg.Register) (addresses reg.Register) {
	const size = unsafe.Sizeof(fuzzy.Layer{})
	layers := operand.Mem{Base: param("region"), Disp: int(unsafe.Offsetof(fuzzy.Curved{}.Layers))}
	first, last, step := build.GP64(), build.GP64(), pattern(uint64(size))
	build.MOVQ(layers, first)
	build.IMUL3Q(operand.U32(size), layers.Offset(8), last)
	build.LEAQ(operand.Mem{Base: first, Index: last, Scale: 1, Disp: -int(size)}, last)
	addresses = scratch()
	w.each(func(at cursor) {
		level, address, layer := load(at.in(levels)), broadcast(layers), build.GP64()
		build.MOVQ(first, layer)
		loop, test := label("layer"), label("more")
		build.JMP(operand.LabelRef(test))
		build.Label(loop)
		build.VPADDQ(and(compare(level, less, field(layer, unsafe.Offsetof(fuzzy.Layer{}.From))), step), address, address)
		build.ADDQ(operand.U32(size), layer)
		build.Label(test)
		build.CMPQ(layer, last)
		build.JB(operand.LabelRef(loop))
		build.VMOVUPD(address, at.in(addresses))
	})
	return addresses
}

// fillLayers adds what filledTo of fuzzy.Curved gives.
func (w worklist) fillLayers(masks, levels, depths, addresses reg.Register) {
	var layer fuzzy.Layer
	w.each(func(at cursor) {
		within := func(offset uintptr) func(lane int) operand.Mem {
			return func(lane int) operand.Mem {
				address := build.GP64()
				build.MOVQ(at.in(addresses).Offset(8*lane), address)
				return operand.Mem{Base: address, Disp: int(offset)}
			}
		}
		u := sub(load(at.in(depths)), gather(within(unsafe.Offsetof(layer.Middle))))
		u2 := mul(u, u)
		u4 := mul(u2, u2)
		cubic := func(offset uintptr) reg.VecVirtual {
			c := gatherFour(within(offset))
			return add(add(c[0], mul(u, c[1])), mul(u2, add(c[2], mul(u, c[3]))))
		}
		whole := func(offset uintptr) reg.VecVirtual {
			return mul(add(cubic(offset), mul(u4, cubic(offset+4*8))), at.in(levels))
		}
		area, moment := whole(unsafe.Offsetof(layer.Pair)), whole(unsafe.Offsetof(layer.Pair)+unsafe.Sizeof(layer.Pair[0]))
		addToSums(at, load(at.in(masks)), area, moment)
	})
}
