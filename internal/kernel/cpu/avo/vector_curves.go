package main

import (
	"math"
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// depth is fuzzy.Depth.
func depth() {
	function("depth", "(to, x *byte, rows int, wide bool, logarithms *byte)", func() {
		const whole = 1 << 52 // a small integer in its low bits adds to it
		to, levels, table, indices := param("to"), param("x"), param("logarithms"), scratch()
		lift, ln2, bias := constant(1<<fuzzy.Lift), constant(math.Ln2), constant(whole+1023+fuzzy.Lift)
		fraction, asNumber, one := pattern(1<<52-1), constant(whole), constant(1)
		third, half, quarter := constant(1.0/3), constant(0.5), constant(0.25)
		overRows(1, func(at cursor) { build.VMOVUPD(shiftedDown(mul(lift, at.in(levels)), 44), at.in(indices)) })
		overRows(1, func(at cursor) {
			inverse, log := gatherTwo(func(lane int) operand.Mem {
				i := lowByte(at.in(indices), lane)
				build.ADDQ(i, i)
				return operand.Mem{Base: table, Index: i, Scale: 8}
			})
			lifted := mul(lift, at.in(levels))
			rough := sub(mul(sub(bias, or(shiftedDown(lifted, 52), asNumber)), ln2), log)
			r := sub(mul(or(and(lifted, fraction), one), inverse), one)
			r2 := mul(r, r)
			build.VMOVUPD(sub(rough, add(r, mul(r2, sub(sub(mul(r, third), half), mul(r2, quarter))))), at.in(to))
		})
		none := zero()
		overRows(1, func(at cursor) { build.VMOVUPD(sqrt(higher(load(at.in(to)), none)), at.in(to)) })
	})
}

// layered is fuzzy.Layers.At.
func layered() {
	function("layered", "(first, second, level, u *byte, rows int, wide bool, layers *byte)", func() {
		each := func(body func(at cursor)) { overRows(1, body) }
		addresses := findLayers(each, operand.Mem{Base: param("layers")}, param("level"))
		first, second, u := param("first"), param("second"), param("u")
		each(func(at cursor) {
			x, y := pairAt(at.in(addresses), load(at.in(u)))
			build.VMOVUPD(x, at.in(first))
			build.VMOVUPD(y, at.in(second))
		})
	})
}

// expose adds one term of fuzzy.Exposures.Of to an area, and to the moment in the next column.
func expose() {
	function("expose", "(sums, levels, level, depth *byte, rows int, wide bool, earlier, later, choices []byte, parts *byte)", func() {
		layers, heights := findExposed(outrank())
		sums, depths := param("sums"), param("depth")
		overRows(1, func(at cursor) {
			area, moment := pairAt(at.in(layers), load(at.in(depths)))
			addTo(at.in(sums), mul(area, at.in(heights)))
			addTo(at.in(sums).Offset(columnBytes), mul(moment, at.in(heights)))
		})
	})
}

// outrank returns a bit for each stronger rival.
func outrank() (rivals reg.Register) {
	levels, own, rivals := param("levels"), param("level"), scratch()
	overRows(len(stripe{}), func(at cursor) {
		bits := zeros()
		among := func(others string, predicate operand.U8) {
			overSlice(others, unsafe.Sizeof(int32(0)), func(other reg.Register) {
				theirs := column(levels, other, 0)
				for i, x := range bits {
					build.VPSUBQ(compare(load(at.next(i).in(own)), predicate, at.next(i).in(theirs)), apply(build.VPADDQ, x, x), x)
				}
			})
		}
		among("earlier", atMost)
		among("later", less)
		bits.store(at, rivals)
	})
	return rivals
}

// findExposed returns the address of each row's layer, and its height. Rows have different
// parts, so they are searched one by one. Any layer serves a level of 0, which takes the first.
func findExposed(rivals reg.Register) (layers, heights reg.Register) {
	var part fuzzy.Exposed
	const layerBytes = int(unsafe.Sizeof(fuzzy.Layer{}))
	list, guide := unsafe.Offsetof(part.Layers)+unsafe.Offsetof(part.Layers.List), unsafe.Offsetof(part.Layers)+unsafe.Offsetof(part.Layers.Guide)
	levels, depths, layers, heights := param("level"), param("depth"), scratch(), scratch()
	perDepth, lastStep, rounder, none, one := constant(fuzzy.GuideSteps), constant(float64(len(part.Layers.Guide)-1)), constant(fuzzy.Rounder), zero(), constant(1)
	half := constant(0.5) // so that rounding never passes the right step
	overRows(1, func(at cursor) {
		level := load(at.in(levels))
		fires := compare(level, greater, none)
		step := higher(sub(lower(mul(perDepth, at.in(depths)), lastStep), half), none)
		build.VMOVUPD(and(fires, add(step, rounder)), at.in(layers))
		build.VMOVUPD(choose(fires, level, one), at.in(heights))
	})
	choices, parts := build.Load(build.Param("choices").Base(), build.GP64()), param("parts")
	overBytes(8, func(at cursor) {
		chosen, layer, level, step := lowByte(at.in(rivals), 0), lowByte(at.in(layers), 0), build.GP64(), build.GP64()
		build.MOVBQZX(operand.Mem{Base: choices, Index: chosen, Scale: 1}, chosen)
		build.IMUL3Q(operand.U32(unsafe.Sizeof(part)), chosen, chosen)
		build.ADDQ(parts, chosen)
		build.MOVBQZX(operand.Mem{Base: chosen, Index: layer, Scale: 1, Disp: int(guide)}, layer)
		build.IMUL3Q(operand.U32(layerBytes), layer, layer)
		build.ADDQ(operand.Mem{Base: chosen, Disp: int(list)}, layer)
		build.MOVQ(at.in(heights), level)
		from, next := operand.Mem{Base: layer, Disp: int(unsafe.Offsetof(fuzzy.Layer{}.From))}, label("next")
		build.Label(next)
		build.LEAQ(operand.Mem{Base: layer, Disp: layerBytes}, step)
		build.CMPQ(level, from)
		build.CMOVQLT(step, layer)
		build.CMPQ(level, from)
		build.JL(operand.LabelRef(next))
		build.MOVQ(layer, at.in(layers))
		build.MOVQ(operand.Mem{Base: chosen, Disp: int(unsafe.Offsetof(part.Top))}, step)
		build.MOVQ(step, at.in(heights))
	})
	eachVector(func(at cursor) { build.VMOVUPD(lower(load(at.in(levels)), at.in(heights)), at.in(heights)) })
	return layers, heights
}

// key is an option's in fuzzy.Curves.Of. It also copies the level to the option's gauges.
func key() {
	function("key", "(key, gauges, level *byte, rows int, wide bool, option int)", func() {
		keys, gauges, levels, option, optionBits := param("key"), param("gauges"), param("level"), spread(param("option")), pattern(fuzzy.MaxCurves-1)
		eachVector(func(at cursor) {
			level := load(at.in(levels))
			build.VMOVUPD(or(unless(optionBits, level), option), at.in(keys))
			build.VMOVUPD(level, at.in(gauges))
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
		addresses := findLayers(partial.each, operand.Mem{Base: param("region"), Disp: int(unsafe.Offsetof(fuzzy.Curved{}.Layers))}, levels)
		partial.each(func(at cursor) {
			area, moment := pairAt(at.in(addresses), load(at.in(depths)))
			addToSums(at, load(at.in(masks)), mul(area, at.in(levels)), mul(moment, at.in(levels)))
		})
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
	addTo(sums, and(mask, area))
	addTo(sums.Offset(columnBytes), and(mask, moment))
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
func findLayers(each func(body func(at cursor)), layers operand.Mem, levels reg.Register) (addresses reg.Register) {
	const size = unsafe.Sizeof(fuzzy.Layer{})
	list := layers.Offset(int(unsafe.Offsetof(fuzzy.Layers{}.List)))
	first, last, step, start := build.GP64(), build.GP64(), pattern(uint64(size)), broadcast(list)
	build.MOVQ(list, first)
	build.IMUL3Q(operand.U32(size), list.Offset(8), last)
	build.LEAQ(operand.Mem{Base: first, Index: last, Scale: 1, Disp: -int(size)}, last)
	addresses = scratch()
	each(func(at cursor) {
		level, address, layer := load(at.in(levels)), or(start, start), build.GP64()
		loop, test := label("layer"), label("more")
		build.MOVQ(first, layer)
		build.JMP(operand.LabelRef(test))
		build.Label(loop)
		if from := field(layer, unsafe.Offsetof(fuzzy.Layer{}.From)); wide {
			below := build.K()
			build.VCMPPD(less, from, level, below)
			build.VPADDQ(step, address, below, address)
		} else {
			build.VPADDQ(and(compare(level, less, from), step), address, address)
		}
		build.ADDQ(operand.U32(size), layer)
		build.Label(test)
		build.CMPQ(layer, last)
		build.JB(operand.LabelRef(loop))
		build.VMOVUPD(address, at.in(addresses))
	})
	return addresses
}

// pairAt evaluates the polynomials of each lane's layer.
func pairAt(addresses operand.Mem, x reg.VecVirtual) (first, second reg.VecVirtual) {
	var layer fuzzy.Layer
	within := func(offset uintptr) func(lane int) operand.Mem {
		return func(lane int) operand.Mem {
			address := build.GP64()
			build.MOVQ(addresses.Offset(8*lane), address)
			return operand.Mem{Base: address, Disp: int(offset)}
		}
	}
	u := sub(x, gather(within(unsafe.Offsetof(layer.Middle))))
	u2 := mul(u, u)
	u4 := mul(u2, u2)
	cubic := func(offset uintptr) reg.VecVirtual {
		c := gatherFour(within(offset))
		return add(add(c[0], mul(u, c[1])), mul(u2, add(c[2], mul(u, c[3]))))
	}
	whole := func(offset uintptr) reg.VecVirtual { return add(cubic(offset), mul(u4, cubic(offset+4*8))) }
	return whole(unsafe.Offsetof(layer.Pair)), whole(unsafe.Offsetof(layer.Pair) + unsafe.Sizeof(layer.Pair[0]))
}
