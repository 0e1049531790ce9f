package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes    = 16 // prototypes in a block
	rowBytes = lanes * 8
)

// bestAVX2 is bestPortable. A lane is a prototype, so each sum keeps its order,
// and nothing is fused.
func bestAVX2() {
	build.TEXT("bestAVX2", build.NOSPLIT, "func(blocks, u []float64) (index int, score float64)")
	row := build.Load(build.Param("blocks").Base(), build.GP64())
	end := build.Load(build.Param("blocks").Len(), build.GP64())
	build.LEAQ(operand.Mem{Base: row, Index: end, Scale: 8}, end)
	u := build.Load(build.Param("u").Base(), build.GP64())
	width := build.Load(build.Param("u").Len(), build.GP64())

	first, index, best := build.GP64(), build.GP64(), build.YMM()
	build.XORQ(first, first)
	build.MOVQ(operand.I32(-1), index)
	bits := build.GP64()
	build.MOVQ(operand.U64(math.Float64bits(-1)), bits)
	build.VMOVQ(bits, best.AsX())
	build.VBROADCASTSD(best.AsX(), best)

	build.Label("block")
	build.CMPQ(row, end)
	build.JAE(operand.LabelRef("done"))
	scores := sumBlock(row, u, width)

	build.Comment("A score below its least turns into NaN, which VMAXPD passes over.")
	top, mask, found := build.YMM(), build.YMM(), build.GP32()
	build.VMOVAPD(best, top)
	for i, score := range scores {
		build.VCMPPD(less, operand.Mem{Base: row, Disp: 32 * i}, score, mask)
		build.VORPD(mask, score, score)
		build.VMAXPD(top, score, top)
	}
	build.ADDQ(operand.U32(rowBytes), row)
	build.ADDQ(operand.U8(lanes), first)
	build.VCMPPD(greater, best, top, mask)
	build.VMOVMSKPD(mask, found)
	build.TESTL(found, found)
	build.JZ(operand.LabelRef("block"))

	build.Comment("The block holds a better score.")
	build.VPERM2F128(operand.U8(1), top, top, mask)
	build.VMAXPD(mask, top, top)
	build.VPERMILPD(operand.U8(5), top, mask)
	build.VMAXPD(mask, top, best)
	build.LEAQ(operand.Mem{Base: first, Index: firstLaneOf(best, scores), Scale: 1, Disp: -lanes}, index)
	build.JMP(operand.LabelRef("block"))

	build.Label("done")
	build.VZEROUPPER()
	build.Store(index, build.Return("index"))
	build.Store(best.AsX(), build.Return("score"))
	build.RET()
}

// sumBlock multiplies a block's prototypes by u, and leaves row at their leasts.
func sumBlock(row, u, width reg.Register) (sums [lanes / 4]reg.VecVirtual) {
	for i := range sums {
		sums[i] = build.YMM()
		build.VXORPD(sums[i], sums[i], sums[i])
	}
	component, factor, product := build.GP64(), build.YMM(), build.YMM()
	build.XORQ(component, component)
	build.Label("component")
	build.VBROADCASTSD(operand.Mem{Base: u, Index: component, Scale: 8}, factor)
	for i, sum := range sums {
		build.VMULPD(operand.Mem{Base: row, Disp: 32 * i}, factor, product)
		build.VADDPD(product, sum, sum)
	}
	build.ADDQ(operand.U32(rowBytes), row)
	build.INCQ(component)
	build.CMPQ(component, width)
	build.JB(operand.LabelRef("component"))
	return sums
}

func firstLaneOf(best reg.VecVirtual, scores [lanes / 4]reg.VecVirtual) reg.Register {
	all, some, mask := build.GP64(), build.GP64(), build.YMM()
	build.XORQ(all, all)
	for i, score := range scores {
		build.VCMPPD(equal, best, score, mask)
		build.VMOVMSKPD(mask, some.As32())
		build.SHLQ(operand.U8(4*i), some)
		build.ORQ(some, all)
	}
	build.BSFQ(all, all)
	return all
}
