package main

import (
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// sumNodes is sumNodesPortable of the kernel fuzzy. Its rows are the nodes of one record.
func sumNodes() {
	function("sumNodes", "(table *byte, rows int, wide bool, fired []byte, sums *byte)", func() {
		var d fuzzy.Nodes
		var f fuzzy.Firing
		table, sums, rowBytes := param("table"), param("sums"), param("rows")
		build.SHLQ(operand.U8(3), rowBytes)
		terms, slacks := pointer(table, unsafe.Offsetof(d.Terms)), pointer(table, unsafe.Offsetof(d.Slacks))
		algebraic, einstein, one := field(table, unsafe.Offsetof(d.Algebraic)), field(table, unsafe.Offsetof(d.Einstein)), constant(1)
		vectors := fuzzy.NodeLanes / vectorLanes()
		overRows(vectors, func(at cursor) {
			var overs, unders []reg.VecVirtual
			for range vectors {
				overs, unders = append(overs, zero()), append(unders, or(one, one))
			}
			overSlice("fired", unsafe.Sizeof(f), func(firing reg.Register) {
				row := build.GP64()
				build.MOVLQSX(operand.Mem{Base: firing, Disp: int(unsafe.Offsetof(f.Option))}, row)
				degree := field(firing, unsafe.Offsetof(f.Degree))
				slack := mul(sub(one, degree), broadcast(operand.Mem{Base: slacks, Index: row, Scale: 8}))
				build.IMULQ(rowBytes, row)
				build.ADDQ(terms, row)
				for i, over := range overs {
					term := load(at.next(i).in(row))
					above, below := mul(degree, term), add(one, mul(slack, sub(one, term)))
					both := mul(over, above)
					build.VSUBPD(mul(algebraic, both), add(mul(over, below), mul(above, unders[i])), over)
					build.VADDPD(mul(einstein, both), mul(unders[i], below), unders[i])
				}
			})
			weights, xs := pointer(table, unsafe.Offsetof(d.Weights)), pointer(table, unsafe.Offsetof(d.X))
			for i, over := range overs {
				part, area := mul(div(over, unders[i]), at.next(i).in(weights)), operand.Mem{Base: sums, Disp: i * vectorBytes()}
				addTo(area, part)
				addTo(area.Offset(8*fuzzy.NodeLanes), mul(part, at.next(i).in(xs)))
			}
		})
	})
}
