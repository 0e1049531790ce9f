package main

import (
	"math"
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

func bands() {
	function("bands", "(columns, area, moment *byte, rows int, bands []byte)", func() {
		var b fuzzy.Band
		columns := param("columns")
		overRows(len(stripe{}), func(at cursor) {
			areas, moments := zeros(), zeros()
			overSlice("bands", unsafe.Sizeof(b), func(band reg.Register) {
				x, y := column(columns, band, unsafe.Offsetof(b.A)), column(columns, band, unsafe.Offsetof(b.B))
				top, from := field(band, unsafe.Offsetof(b.Top)), field(band, unsafe.Offsetof(b.From))
				var heights stripe
				for i := range heights {
					heights[i] = sub(higher(lower(lower(top, at.next(i).in(x)), at.next(i).in(y)), from), from)
				}
				addPolynomial(areas, heights, band, unsafe.Offsetof(b.Area), len(b.Area))
				addPolynomial(moments, heights, band, unsafe.Offsetof(b.Moment), len(b.Moment))
			})
			areas.store(at, param("area"))
			moments.store(at, param("moment"))
		})
	})
}

// addPolynomial adds c[0]·u + c[1]·u² + …, in Horner's order.
func addPolynomial(sums, us stripe, base reg.Register, offset uintptr, degree int) {
	c := make([]reg.VecVirtual, degree)
	for k := range c {
		c[k] = field(base, offset+8*uintptr(k))
	}
	for i, u := range us {
		part := mul(u, c[degree-1])
		for k := degree - 2; k >= 0; k-- {
			part = mul(u, add(part, c[k]))
		}
		build.VADDPD(part, sums[i], sums[i])
	}
}

func centre() {
	function("centre", "(to, area, moment *byte, rows int, axis *byte)", func() {
		var a fuzzy.Axis
		to, areas, moments, axis := param("to"), param("area"), param("moment"), param("axis")
		origin, low, high := field(axis, unsafe.Offsetof(a.Origin)), field(axis, unsafe.Offsetof(a.Low)), field(axis, unsafe.Offsetof(a.High))
		underflow, noValue := constant(fuzzy.Underflow), constant(math.NaN())
		overRows(1, func(at cursor) {
			area := load(at.in(areas))
			x := lower(high, higher(low, add(origin, div(load(at.in(moments)), area))))
			build.VMOVUPD(choose(compare(area, less, underflow), noValue, x), at.in(to))
		})
	})
}
