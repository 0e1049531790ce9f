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

const columnBytes = int(unsafe.Sizeof(vector.Column{}))

// wide says that the code being written is for AVX-512. Its masks are vectors too, so that formulas are the same for both.
var wide bool

func vectorLanes() int {
	if wide {
		return 8
	}
	return 4
}

func vectorBytes() int { return 8 * vectorLanes() }

func newVector() reg.VecVirtual {
	if wide {
		return build.ZMM()
	}
	return build.YMM()
}

// An instruction takes its operands in the assembler's order, with the result last.
type instruction func(...operand.Op)

// apply puts x ∘ y in a new register.
func apply(do instruction, x reg.VecVirtual, y operand.Op) reg.VecVirtual {
	result := newVector()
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
	mask := newVector()
	if wide {
		k := build.K()
		build.VCMPPD(predicate, y, x, k)
		build.VPMOVM2Q(k, mask)
	} else {
		build.VCMPPD(predicate, y, x, mask)
	}
	return mask
}

func choose(mask reg.VecVirtual, yes operand.Op, no reg.VecVirtual) reg.VecVirtual {
	result := newVector()
	if wide {
		build.VMOVAPD(mask, result)
		build.VPTERNLOGQ(operand.U8(0xac), yes, no, result)
	} else {
		build.VBLENDVPD(mask, yes, no, result)
	}
	return result
}

// weaker and stronger are lower and higher for degrees, by the instruction that more units can run.
func weaker(x reg.VecVirtual, y operand.Op) reg.VecVirtual {
	if wide {
		return apply(build.VPMINSQ, x, y)
	}
	return lower(x, y)
}

func stronger(x reg.VecVirtual, y operand.Op) reg.VecVirtual {
	if wide {
		return apply(build.VPMAXSQ, x, y)
	}
	return higher(x, y)
}

// minOfBits and maxOfBits are fuzzy.Min and fuzzy.Max.
func minOfBits(x, y reg.VecVirtual) reg.VecVirtual {
	if wide {
		return weaker(x, y)
	}
	return choose(apply(build.VPCMPGTQ, x, y), y, x)
}

func maxOfBits(x, y reg.VecVirtual) reg.VecVirtual {
	if wide {
		return stronger(x, y)
	}
	return choose(apply(build.VPCMPGTQ, y, x), y, x)
}

func shiftedDown(x reg.VecVirtual, bits uint8) reg.VecVirtual {
	result := newVector()
	build.VPSRLQ(operand.U8(bits), x, result)
	return result
}

// bitsOf has a bit for each lane in which a mask holds.
func bitsOf(mask reg.VecVirtual) reg.GPVirtual {
	bits := build.GP32()
	if wide {
		k := build.K()
		build.VPMOVQ2M(mask, k)
		build.KMOVB(k, bits)
	} else {
		build.VMOVMSKPD(mask, bits)
	}
	return bits
}

func sqrt(x reg.VecVirtual) reg.VecVirtual {
	root := newVector()
	build.VSQRTPD(x, root)
	return root
}

func zero() reg.VecVirtual {
	x := newVector()
	build.VXORPD(x, x, x)
	return x
}

func load(from operand.Mem) reg.VecVirtual {
	x := newVector()
	build.VMOVUPD(from, x)
	return x
}

func addTo(sum operand.Mem, x reg.VecVirtual) { build.VMOVUPD(add(x, sum), sum) }

func broadcast(from operand.Mem) reg.VecVirtual {
	x := newVector()
	build.VBROADCASTSD(from, x)
	return x
}

func field(base reg.Register, offset uintptr) reg.VecVirtual {
	return broadcast(operand.Mem{Base: base, Disp: int(offset)})
}

// spread fills the lanes from an integer register.
func spread(bits reg.Register) reg.VecVirtual {
	low, x := build.XMM(), newVector()
	if wide {
		build.VPBROADCASTQ(bits, x)
	} else {
		build.VMOVQ(bits, low)
		build.VBROADCASTSD(low, x)
	}
	return x
}

func pattern(bits uint64) reg.VecVirtual {
	r := build.GP64()
	build.MOVQ(operand.U64(bits), r)
	return spread(r)
}

func constant(x float64) reg.VecVirtual { return pattern(math.Float64bits(x)) }

// gather loads each lane from its own address. VGATHERQPD is no faster on any
// processor, and much slower on some.
func gather(address func(lane int) operand.Mem) reg.VecVirtual {
	four := func(first int) reg.VecVirtual {
		x := build.YMM()
		build.VBROADCASTSD(address(first), x)
		for lane := 1; lane < 4; lane++ {
			next := build.YMM()
			build.VBROADCASTSD(address(first+lane), next)
			build.VBLENDPD(operand.U8(1<<lane), next, x, x)
		}
		return x
	}
	if !wide {
		return four(0)
	}
	x := newVector()
	build.VINSERTF64X4(operand.U8(1), four(4), four(0).AsZ(), x)
	return x
}

// gatherTwo is gather for two numbers that lie side by side.
func gatherTwo(address func(lane int) operand.Mem) (first, second reg.VecVirtual) {
	start, insert := instruction(func(ops ...operand.Op) { build.VBROADCASTF128(ops[0], ops[1]) }),
		instruction(func(ops ...operand.Op) { build.VINSERTF128(ops[0], ops[1], ops[2], ops[3]) })
	if wide {
		start, insert = build.VBROADCASTF64X2, build.VINSERTF64X2
	}
	halves := [2]reg.VecVirtual{newVector(), newVector()}
	for i, half := range halves {
		start(address(i), half)
		for lane := i + 2; lane < vectorLanes(); lane += 2 {
			insert(operand.U8(lane/2), address(lane), half, half)
		}
	}
	return apply(build.VUNPCKLPD, halves[0], halves[1]), apply(build.VUNPCKHPD, halves[0], halves[1])
}

// gatherFour is gather for four numbers in a row.
func gatherFour(address func(lane int) operand.Mem) (numbers [4]reg.VecVirtual) {
	if !wide {
		at := [4]operand.Mem{address(0), address(1), address(2), address(3)}
		numbers[0], numbers[1] = gatherTwo(func(lane int) operand.Mem { return at[lane] })
		numbers[2], numbers[3] = gatherTwo(func(lane int) operand.Mem { return at[lane].Offset(16) })
		return numbers
	}
	var rows [4]reg.VecVirtual
	for i, lane := range []int{0, 1, 4, 5} {
		rows[i] = newVector()
		build.VBROADCASTF64X4(address(lane), rows[i])
		build.VINSERTF64X4(operand.U8(1), address(lane+2), rows[i], rows[i])
	}
	for i, unpack := range []instruction{build.VUNPCKLPD, build.VUNPCKHPD} {
		low, high := apply(unpack, rows[0], rows[1]), apply(unpack, rows[2], rows[3])
		numbers[i], numbers[i+2] = newVector(), newVector()
		build.VSHUFF64X2(operand.U8(0x88), high, low, numbers[i])
		build.VSHUFF64X2(operand.U8(0xdd), high, low, numbers[i+2])
	}
	return numbers
}

// lowByte reads a lane of a vector in memory, modulo 256.
func lowByte(lanes operand.Mem, lane int) reg.Register {
	r := build.GP64()
	build.MOVBQZX(lanes.Offset(8*lane), r)
	return r
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// pointer reads a field that is a pointer or a slice.
func pointer(base reg.Register, offset uintptr) reg.Register {
	address := build.GP64()
	build.MOVQ(operand.Mem{Base: base, Disp: int(offset)}, address)
	return address
}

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
func (c cursor) next(vectors int) cursor { return cursor{c.offset, c.extra + vectors*vectorBytes()} }

// scratch is a column on the stack. A long formula goes through some of these in
// several loops, since a processor overlaps only short chains of instructions.
func scratch() reg.Register {
	column := build.GP64()
	build.LEAQ(build.AllocLocal(8*vector.Rows+vectorBytes()).Offset(vectorBytes()), column)
	build.ANDQ(operand.I8(-vectorBytes()), column)
	return column
}

var labels int // in the function so far

func label(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

// overRows loops over the parameter rows, by so many vectors.
func overRows(vectors int, body func(at cursor)) { overBytes(vectors*vectorBytes(), body) }

func overBytes(step int, body func(at cursor)) {
	end, offset := param("rows"), build.GP64()
	build.SHLQ(operand.U8(3), end)
	build.XORQ(offset, offset)
	loop := label("rows")
	build.Label(loop)
	body(cursor{offset, 0})
	build.ADDQ(operand.U32(step), offset)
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
	loop, test := label(name), label("more")
	build.JMP(operand.LabelRef(test))
	build.Label(loop)
	body(element)
	build.ADDQ(operand.U32(elementBytes), element)
	build.Label(test)
	build.CMPQ(element, end)
	build.JB(operand.LabelRef(loop))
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
	holds, bits := build.GP8(), bitsOf(mask)
	build.TESTL(bits, bits)
	build.SETNE(holds)
	build.Store(holds, build.Return(result))
}

// function writes one whose pointers are all spelled *byte. It has the body twice, and its parameter wide chooses.
func function(name, signature string, body func()) {
	build.TEXT(name+"AVX", 0, "func"+signature)
	labels = 0
	isWide := build.Load(build.Param("wide"), build.GP8())
	build.TESTB(isWide, isWide)
	build.JNE(operand.LabelRef("avx512"))
	wide = false
	body()
	build.JMP(operand.LabelRef("done"))
	build.Label("avx512")
	wide = true
	body()
	build.Label("done")
	build.VZEROUPPER()
	build.RET()
}
