package runtime

import (
	"math"
	"math/bits"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A leveller runs rules that aggregate by max, for a defuzzifier that needs only their levels.
// It compares degrees by their bits, as fuzzy.Min does.
type leveller struct {
	base    *fuzzy.RuleBase
	how     fuzzy.Leveller
	byTable operation
	bands   *bands   // stands in for how, unless it is nil
	lattice *lattice // or else
	start   tape
	raises  []raise // level by level
}

// A raise is a rule that lifts a level to the min of a pair.
type raise struct {
	pair
	level uint32
	kept  int32 // a mask for the level so far: 0 in its first rule
}

// levelOperation returns byTable where that is as fast.
func (a *assembler) levelOperation(base *fuzzy.RuleBase, how fuzzy.Leveller, byTable operation) operation {
	l := &leveller{base: base, how: how, byTable: byTable, bands: newBands(how, base.Graded), lattice: a.newLattice(base)}
	if l.lattice != nil {
		return l.run
	} else if base.RowCount > maxTriedRules {
		return byTable
	}
	byOption, zero := make([][]pair, base.Graded), uint32(a.register(0))
	a.eachRule(&l.start, base, op.Min, a.register(1), func(option int32, firing pair) { byOption[option] = append(byOption[option], firing) })
	for option, firings := range byOption {
		if firings == nil {
			firings = []pair{{zero, zero}}
		}
		for i, firing := range firings {
			l.raises = append(l.raises, raise{firing, uint32(base.Degrees) + uint32(option), -int32(min(i, 1))})
		}
	}
	return l.run
}

func (l *leveller) run(m *Machine) error {
	if m.tracing {
		return l.byTable(m)
	}
	if l.start != nil {
		l.start.run(m.registers)
	}
	r, raises, top := m.bits, l.raises, int64(0)
	for i := range raises {
		rule := &raises[i]
		top = max(top&int64(rule.kept), min(r[rule.x], r[rule.y]))
		r[rule.level] = top
	}
	if l.lattice != nil {
		l.lattice.fire(r)
	}
	var x float64
	if l.bands != nil {
		x = l.bands.centroid(m.bits[l.base.Degrees:])
	} else {
		x = l.how.Of(m.frame[l.base.Degrees:])
	}
	if m.frame[l.base.Value], m.frame[l.base.ByTerms] = x, 1; math.IsNaN(x) {
		m.frame[l.base.ByTerms] = 0
	}
	return nil
}

// A lattice is a grid of rules under min whose sides are partitions, so only the
// corners of one box of cells can fire.
type lattice struct {
	sides        []*partition
	levels       []uint32 // by cell, the register that its rule lifts
	corners      []int    // of a box, as distances from its first cell
	first, count int32    // of the levels
}

const maxLatticeSides = 5

// newLattice returns nil unless the rules are such a grid.
func (a *assembler) newLattice(base *fuzzy.RuleBase) *lattice {
	if len(base.Rules) != 1 {
		return nil
	}
	table := base.Rules[0]
	if table.Grid == nil || table.And != fuzzy.ByMin || table.Weights != nil || len(table.Grid.Sides) > maxLatticeSides {
		return nil
	}
	l := &lattice{corners: []int{0}, first: base.Degrees, count: base.Graded}
	for _, slots := range table.Grid.Sides {
		side := a.partitions[plan.Slot(slots[0])]
		if side == nil || !side.isSide(slots) {
			return nil
		}
		l.sides = append(l.sides, side)
		for i := range l.corners {
			l.corners[i] *= len(slots)
			l.corners = append(l.corners, l.corners[i]+1)
		}
	}
	l.levels = slices.Repeat([]uint32{uint32(a.register(0))}, len(table.Grid.Cells)) // a cell without a rule lifts a spare one
	for i, cell := range table.Grid.Cells {
		if cell.Weight > 0 {
			l.levels[i] = uint32(base.Degrees + cell.Option)
		}
	}
	return l
}

func (l *lattice) fire(r []int64) {
	const half = 1 << (maxLatticeSides - 1)
	for i, levels := 0, r[l.first:][:l.count]; i < len(levels); i++ {
		levels[i] = 0
	}
	var degrees [half]int64 // by corner, of all sides but the last
	degrees[0] = math.MaxInt64
	cell, n := 0, uint(1)
	for i, side := range l.sides {
		at := int(r[side.at])
		low, high := r[int(side.first)+at], r[int(side.first)+at+1]
		if cell = cell*len(side.terms) + at; i == len(l.sides)-1 {
			l.lift(r, l.levels[cell:], degrees[:n], low, high)
			return
		}
		for j := range n {
			degree := degrees[j%half]
			degrees[j%half], degrees[(n+j)%half] = min(degree, low), min(degree, high)
		}
		n *= 2
	}
}

// lift fires the corners of a box, two neighbours on the last side at a time.
func (l *lattice) lift(r []int64, box []uint32, degrees []int64, low, high int64) {
	for i, corner := range l.corners[:len(degrees)] {
		first, second := &r[box[corner]], &r[box[corner+1]]
		*first = max(*first, min(degrees[i], low))
		*second = max(*second, min(degrees[i], high))
	}
}

// bands is fuzzy.Bands for levels as bits. Where they are many it skips the empty ones, which add nothing.
type bands struct {
	axis  fuzzy.Axis
	list  []band
	all   uint64   // a bit for each
	needs []uint64 // by option, those that are empty without it; nil where a branch would cost more
}

type band struct {
	fuzzy.Band
	from, top int64
}

// newBands returns nil for any other defuzzifier.
func newBands(how fuzzy.Leveller, options int32) *bands {
	const maxUnskipped = 6
	table, ok := how.(*fuzzy.Bands)
	if !ok || len(table.Bands) > 64 {
		return nil
	}
	d := &bands{axis: table.Axis, needs: make([]uint64, options)}
	for i, b := range table.Bands {
		d.list = append(d.list, band{b, int64(math.Float64bits(b.From)), int64(math.Float64bits(b.Top))})
		d.all |= 1 << i
		d.needs[b.A] |= 1 << i
		d.needs[b.B] |= 1 << i
	}
	if len(d.list) <= maxUnskipped {
		d.needs = nil
	}
	return d
}

func (d *bands) centroid(levels []int64) float64 {
	filled, list := d.all, d.list
	for i, needing := range d.needs {
		filled &^= needing & uint64((levels[i]-1)>>63)
	}
	var area, moment float64
	for ; filled != 0; filled &= filled - 1 {
		b := &list[bits.TrailingZeros64(filled)]
		u := math.Float64frombits(uint64(max(min(levels[b.A], levels[b.B], b.top), b.from))) - b.From
		area, moment = area+b.AreaTo(u), moment+b.MomentTo(u)
	}
	return d.axis.Centre(area, moment)
}
