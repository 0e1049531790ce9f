package main

import (
	"math"
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

// A stripe is the rows that go through a whole table of rules together. With wide vectors it is twice a stride.
type stripe [vector.Stride / 4]reg.VecVirtual

func zeros() (s stripe) {
	for i := range s {
		s[i] = zero()
	}
	return s
}

func (s stripe) store(at cursor, to reg.Register) {
	for i, x := range s {
		build.VMOVUPD(x, at.next(i).in(to))
	}
}

func rules() {
	maxOfPairs("maxOfMins", weaker)
	maxOfPairs("maxOfProducts", mul)
	weigh("weighMins", weaker)
	weigh("weighProducts", mul)
}

// eachJoined joins a pair's two columns, one vector of the stripe at a time.
func eachJoined(columns, pair reg.Register, at cursor, join formula, use func(i int, firing reg.VecVirtual)) {
	a, b := column(columns, pair, unsafe.Offsetof(vector.Pair{}.A)), column(columns, pair, unsafe.Offsetof(vector.Pair{}.B))
	for i := range len(stripe{}) {
		use(i, join(load(at.next(i).in(a)), at.next(i).in(b)))
	}
}

func maxOfPairs(name string, join formula) {
	function(name, "(columns *byte, rows int, wide bool, pairs []byte)", func() {
		columns := param("columns")
		overRows(len(stripe{}), func(at cursor) {
			greatest := zeros()
			overSlice("pairs", unsafe.Sizeof(vector.Pair{}), func(pair reg.Register) {
				eachJoined(columns, pair, at, join, func(i int, firing reg.VecVirtual) {
					if wide {
						build.VPMAXSQ(greatest[i], firing, greatest[i])
					} else {
						build.VMAXPD(greatest[i], firing, greatest[i])
					}
				})
				to := column(columns, pair, unsafe.Offsetof(vector.Pair{}.To))
				build.CMPQ(to, columns)
				next := label("next")
				build.JE(operand.LabelRef(next))
				greatest.store(at, to)
				for _, x := range greatest {
					build.VXORPD(x, x, x)
				}
				build.Label(next)
			})
		})
	})
}

func weigh(name string, join formula) {
	function(name, "(columns, sum, weight *byte, rows int, wide bool, rules, inputs, factors []byte)", func() {
		columns := param("columns")
		overRows(len(stripe{}), func(at cursor) {
			sums, weights := zeros(), zeros()
			factors := build.Load(build.Param("factors").Base(), build.GP64())
			nextFactor := func() reg.VecVirtual {
				defer build.ADDQ(operand.U8(8), factors)
				return field(factors, 0)
			}
			overSlice("rules", unsafe.Sizeof(vector.Pair{}), func(rule reg.Register) {
				numbers := zeros()
				overSlice("inputs", unsafe.Sizeof(int32(0)), func(input reg.Register) {
					x, factor := column(columns, input, 0), nextFactor()
					for i, number := range numbers {
						build.VADDPD(mul(factor, at.next(i).in(x)), number, number)
					}
				})
				last := nextFactor()
				eachJoined(columns, rule, at, join, func(i int, firing reg.VecVirtual) {
					build.VADDPD(mul(firing, add(numbers[i], last)), sums[i], sums[i])
					build.VADDPD(firing, weights[i], weights[i])
				})
			})
			sums.store(at, param("sum"))
			weights.store(at, param("weight"))
		})
	})
}

func quotient() {
	function("quotient", "(to, sum, divisor, weight *byte, rows int, wide bool) (faulty bool)", func() {
		to, sums, divisors, weights := param("to"), param("sum"), param("divisor"), param("weight")
		underflow, noValue, faulty := constant(fuzzy.Underflow), constant(math.NaN()), zero()
		overRows(1, func(at cursor) {
			x, unfired := div(load(at.in(sums)), at.in(divisors)), compare(load(at.in(weights)), less, underflow)
			difference := sub(x, x) // which is NaN unless x is finite
			build.VORPD(unless(unfired, compare(difference, unordered, difference)), faulty, faulty)
			build.VMOVUPD(choose(unfired, noValue, x), at.in(to))
		})
		report(faulty, "faulty")
	})
}

func bands() {
	function("bands", "(columns, area, moment *byte, rows int, wide bool, bands []byte)", func() {
		var b fuzzy.Band
		columns := param("columns")
		overRows(len(stripe{}), func(at cursor) {
			areas, moments := zeros(), zeros()
			overSlice("bands", unsafe.Sizeof(b), func(band reg.Register) {
				x, y := column(columns, band, unsafe.Offsetof(b.A)), column(columns, band, unsafe.Offsetof(b.B))
				top := field(band, unsafe.Offsetof(b.Top))
				var heights stripe
				for i := range heights {
					heights[i] = weaker(weaker(top, at.next(i).in(x)), at.next(i).in(y))
				}
				grounded := label("grounded") // as most bands are
				build.CMPQ(operand.Mem{Base: band, Disp: int(unsafe.Offsetof(b.From))}, operand.U8(0))
				build.JE(operand.LabelRef(grounded))
				from := field(band, unsafe.Offsetof(b.From))
				for _, height := range heights {
					build.VSUBPD(from, stronger(height, from), height)
				}
				build.Label(grounded)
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

// wedges adds what fuzzy.Wedge.Over gives.
func wedges() {
	function("wedges", "(columns, area, moment *byte, rows int, wide bool, wedges []byte)", func() {
		var w fuzzy.Wedge
		columns, areas, moments := param("columns"), param("area"), param("moment")
		none, size, least := zero(), pattern(math.MaxInt64), constant(math.SmallestNonzeroFloat64)
		half, quarter, sixth := constant(0.5), constant(0.25), constant(1.0/6)
		overSlice("wedges", unsafe.Sizeof(w), func(wedge reg.Register) {
			a, b := column(columns, wedge, unsafe.Offsetof(w.A)), column(columns, wedge, unsafe.Offsetof(w.B))
			overRows(1, func(at cursor) {
				lead := func(ofA, ofB uintptr) reg.VecVirtual {
					return sub(mul(field(wedge, ofA), at.in(a)), mul(field(wedge, ofB), at.in(b)))
				}
				before, after := lead(unsafe.Offsetof(w.FirstA), unsafe.Offsetof(w.FirstB)), lead(unsafe.Offsetof(w.LastA), unsafe.Offsetof(w.LastB))
				first, last := higher(before, none), higher(after, none)
				both, whole := add(first, last), field(wedge, unsafe.Offsetof(w.Width))
				share := div(both, higher(add(and(before, size), and(after, size)), least))
				width := mul(share, whole)
				part := mul(mul(both, half), width)
				tilt := mul(mul(mul(sub(last, first), whole), width), sub(quarter, mul(share, sixth)))
				addTo(at.in(areas), part)
				addTo(at.in(moments), add(mul(part, field(wedge, unsafe.Offsetof(w.Middle))), tilt))
			})
		})
	})
}

func centre() {
	function("centre", "(to, area, moment *byte, rows int, wide bool, axis *byte)", func() {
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
