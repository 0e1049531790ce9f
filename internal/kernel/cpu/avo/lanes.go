package main

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

const (
	vectorBytes = 32
	columnBytes = int(unsafe.Sizeof(vector.Column{}))
)

// An instruction takes its operands in the assembler's order, with the result last.
type instruction func(...operand.Op)

// apply puts x ∘ y in a new register.
func apply(do instruction, x reg.VecVirtual, y operand.Op) reg.VecVirtual {
	result := build.YMM()
	do(y, x, result)
	return result
}

func add(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VADDPD, x, y) }
func sub(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VSUBPD, x, y) }
func mul(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VMULPD, x, y) }
func div(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VDIVPD, x, y) }
func and(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VANDPD, x, y) }
func or(x reg.VecVirtual, y operand.Op) reg.VecVirtual  { return apply(build.VORPD, x, y) }

// unless is y where the mask does not hold.
func unless(mask reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VANDNPD, mask, y) }

// lower and higher give y where the two are equal, or either is NaN.
func lower(x reg.VecVirtual, y operand.Op) reg.VecVirtual  { return apply(build.VMINPD, x, y) }
func higher(x reg.VecVirtual, y operand.Op) reg.VecVirtual { return apply(build.VMAXPD, x, y) }

func compare(x reg.VecVirtual, predicate operand.U8, y operand.Op) reg.VecVirtual {
	mask := build.YMM()
	build.VCMPPD(predicate, y, x, mask)
	return mask
}

func choose(mask reg.VecVirtual, yes operand.Op, no reg.VecVirtual) reg.VecVirtual {
	result := build.YMM()
	build.VBLENDVPD(mask, yes, no, result)
	return result
}

func sqrt(x reg.VecVirtual) reg.VecVirtual {
	root := build.YMM()
	build.VSQRTPD(x, root)
	return root
}

func zero() reg.VecVirtual {
	x := build.YMM()
	build.VXORPD(x, x, x)
	return x
}

func load(from operand.Mem) reg.VecVirtual {
	x := build.YMM()
	build.VMOVUPD(from, x)
	return x
}

func broadcast(from operand.Mem) reg.VecVirtual {
	x := build.YMM()
	build.VBROADCASTSD(from, x)
	return x
}

func field(base reg.Register, offset uintptr) reg.VecVirtual {
	return broadcast(operand.Mem{Base: base, Disp: int(offset)})
}

// spread fills the lanes from an integer register.
func spread(bits reg.Register) reg.VecVirtual {
	low, x := build.XMM(), build.YMM()
	build.VMOVQ(bits, low)
	build.VBROADCASTSD(low, x)
	return x
}

func pattern(bits uint64) reg.VecVirtual {
	r := build.GP64()
	build.MOVQ(operand.U64(bits), r)
	return spread(r)
}

func constant(x float64) reg.VecVirtual { return pattern(math.Float64bits(x)) }

// spill moves a vector to the stack, to free its register or to read single lanes.
func spill(x reg.VecVirtual) operand.Mem {
	slot := build.AllocLocal(vectorBytes)
	build.VMOVUPD(x, slot)
	return slot
}

// gather loads each lane from its own address. VGATHERQPD is no faster on any
// processor, and much slower on some.
func gather(address func(lane int) operand.Mem) reg.VecVirtual {
	x := broadcast(address(0))
	for lane := 1; lane < 4; lane++ {
		build.VBLENDPD(operand.U8(1<<lane), broadcast(address(lane)), x, x)
	}
	return x
}

// gatherTwo is gather for two numbers that lie side by side.
func gatherTwo(address func(lane int) operand.Mem) (first, second reg.VecVirtual) {
	halves := [2]reg.VecVirtual{build.YMM(), build.YMM()}
	for lane, half := range halves {
		build.VBROADCASTF128(address(lane), half)
		build.VINSERTF128(operand.U8(1), address(lane+2), half, half)
	}
	return apply(build.VUNPCKLPD, halves[0], halves[1]), apply(build.VUNPCKHPD, halves[0], halves[1])
}

// lowByte reads a lane of a vector in memory, modulo 256.
func lowByte(lanes operand.Mem, lane int) reg.Register {
	r := build.GP64()
	build.MOVBQZX(lanes.Offset(8*lane), r)
	return r
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// bounds returns where a slice starts and ends.
func bounds(name string, elementBytes uintptr) (start, end reg.Register) {
	start, end = build.Load(build.Param(name).Base(), build.GP64()), build.Load(build.Param(name).Len(), build.GP64())
	build.IMUL3Q(operand.U32(elementBytes), end, end)
	build.ADDQ(start, end)
	return start, end
}

// A cursor is the place in every column that a loop has reached.
type cursor struct {
	offset reg.Register
	extra  int
}

func (c cursor) in(column reg.Register) operand.Mem {
	return operand.Mem{Base: column, Index: c.offset, Scale: 1, Disp: c.extra}
}

// next is the cursor so many vectors on.
func (c cursor) next(vectors int) cursor { return cursor{c.offset, c.extra + vectors*vectorBytes} }

// scratch is a column on the stack. A long formula goes through some of these in
// several loops, since a processor overlaps only short chains of instructions.
func scratch() reg.Register {
	column := build.GP64()
	build.LEAQ(build.AllocLocal(8*vector.Rows+vectorBytes).Offset(vectorBytes), column)
	build.ANDQ(operand.I8(-vectorBytes), column)
	return column
}

var labels int // in the function so far

func label(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// overRows loops over the parameter rows, by so many vectors.
func overRows(vectors int, body func(at cursor)) {
	end, offset := param("rows"), build.GP64()
	build.SHLQ(operand.U8(3), end)
	build.XORQ(offset, offset)
	loop := label("rows")
	build.Label(loop)
	body(cursor{offset, 0})
	build.ADDQ(operand.U32(vectors*vectorBytes), offset)
	build.CMPQ(offset, end)
	build.JB(operand.LabelRef(loop))
}

// eachVector is overRows with a short body, which it repeats.
func eachVector(body func(at cursor)) {
	const repeats = 4
	overRows(repeats, func(at cursor) {
		for i := range repeats {
			body(at.next(i))
		}
	})
}

// overSlice loops over the elements of a slice parameter, of which there may be none.
func overSlice(name string, elementBytes uintptr, body func(element reg.Register)) {
	element, end := bounds(name, elementBytes)
	build.JMP(operand.LabelRef(name + "Test"))
	build.Label(name + "Loop")
	body(element)
	build.ADDQ(operand.U32(elementBytes), element)
	build.Label(name + "Test")
	build.CMPQ(element, end)
	build.JB(operand.LabelRef(name + "Loop"))
}

// column returns the address of the column whose number a structure holds.
func column(columns, structure reg.Register, offset uintptr) reg.Register {
	address := build.GP64()
	build.IMUL3L(operand.U32(columnBytes), operand.Mem{Base: structure, Disp: int(offset)}, address.As32())
	build.ADDQ(columns, address)
	return address
}

// report returns whether a mask holds in any lane.
func report(mask reg.VecVirtual, result string) {
	holds := build.GP8()
	build.VTESTPD(mask, mask)
	build.SETNE(holds)
	build.Store(holds, build.Return(result))
}

// function writes one whose pointers are all spelled *byte.
func function(name, signature string, body func()) {
	build.TEXT(name+"AVX2", 0, "func"+signature)
	labels = 0
	body()
	build.VZEROUPPER()
	build.RET()
}
