package patterns

import "math/bits"

// A fingerprint has a bit for each of the first few occurrences of a feature. An
// embedding keeps features distinct, so a formula can only match an object that
// has all of its bits. The first half is for relations and for links, which are
// binary facts with a property of each end. The second is for links that meet:
// any two, or more that are alike.
type fingerprint [2 * halfWords]uint64

const (
	halfWords          = 8
	countedOccurrences = 8
	featureBits        = 10 // features are counted by so many bits of their hash
)

func (f *fingerprint) within(g *fingerprint) bool {
	for i := 0; i < len(f); i += 4 {
		if f[i]&^g[i]|f[i+1]&^g[i+1]|f[i+2]&^g[i+2]|f[i+3]&^g[i+3] != 0 {
			return false
		}
	}
	return true
}

func (f *fingerprint) each(visit func(bit int)) {
	for i, word := range f {
		for ; word != 0; word &= word - 1 {
			visit(64*i + bits.TrailingZeros64(word))
		}
	}
}

func mix(h, x uint64) uint64 {
	h = (h + 1) * 0x9E3779B97F4A7C15
	return (h ^ h>>29 + x) * 0xBF58476D1CE4E5B9
}

// A census fills half of a fingerprint. It gives up where the features would far
// outnumber the facts.
type census struct {
	half []uint64
	seen [1 << featureBits]uint8
	room int
}

func (c *census) count(hash uint64) {
	c.room--
	if feature := hash >> (64 - featureBits); c.seen[feature] < countedOccurrences {
		bit := mix(feature, uint64(c.seen[feature])) >> 55
		c.half[bit/64] |= 1 << (bit % 64)
		c.seen[feature]++
	}
}

// saturateIfShort lets every formula pass a census that gave up.
func (c *census) saturateIfShort() {
	for i := 0; c.room < 0 && i < halfWords; i++ {
		c.half[i] = ^uint64(0)
	}
}

// A printer is scratch space for fingerprints.
type printer struct {
	last []int32 // by node, its newest arm
	arms []arm
}

// An arm is a link as one of its ends sees it.
type arm struct {
	hash    uint64
	earlier int32
}

// takePrint fills the properties and the fingerprint. That of a formula may lack bits, and that of an object may not.
func (o *Object) takePrint(ofFormula bool) {
	const mostMeetings = 4096 // past which their half is nearly full anyway
	o.print = fingerprint{}
	links, meetings := census{half: o.print[:halfWords], room: 1024}, census{half: o.print[halfWords:], room: mostMeetings}
	p := &o.printer
	o.properties, p.last, p.arms = zeroed(o.properties, len(o.Cells)), zeroed(p.last, len(o.Cells)), append(p.arms[:0], arm{})
	for i := range o.tables {
		t := &o.tables[i]
		links.room += 16 * t.count
		for k := 0; k < min(t.facts, countedOccurrences); k++ {
			links.count(mix(0, uint64(i)))
		}
		for j := 0; t.arity == 1 && j < t.count; j++ {
			o.properties[t.rows[j]] |= 1 << (i % 64)
		}
	}
	for i := range o.tables {
		for rows := o.tables[i].rows; o.tables[i].arity == 2 && len(rows) > 0 && links.room >= 0; rows = rows[2:] {
			o.countLinks(i, rows[0], rows[1], &links, &meetings)
		}
	}
	if meetings.room = min(meetings.room, links.room); !ofFormula {
		links.saturateIfShort()
		meetings.saturateIfShort()
	}
}

func (o *Object) countLinks(relation int, a, b Node, links, meetings *census) {
	p, symmetric := &o.printer, o.network.Relations[relation].Symmetric
	for from := o.properties[a]; from != 0; from &= from - 1 {
		for to := o.properties[b]; to != 0; to &= to - 1 {
			x, y := bits.TrailingZeros64(from), bits.TrailingZeros64(to)
			hash := mix(uint64(relation+1), uint64(x<<6|y))
			if links.room--; !symmetric || x <= y { // the reversed row has the others
				links.count(hash)
			}
			if p.meet(a, hash, meetings); !symmetric {
				p.meet(b, mix(hash, 0), meetings)
			}
		}
	}
}

func (p *printer) meet(node Node, hash uint64, meetings *census) {
	if meetings.room--; meetings.room < 0 {
		return
	}
	alike := uint64(0)
	for i := p.last[node]; i != 0; i = p.arms[i].earlier {
		if meetings.count(mix(hash+p.arms[i].hash, 0)); p.arms[i].hash == hash {
			alike++
		}
	}
	if alike >= 2 {
		meetings.count(mix(hash, alike))
	}
	p.arms, p.last[node] = append(p.arms, arm{hash, p.last[node]}), int32(len(p.arms))
}

// printOf returns the bits that a formula needs. Numbers may coincide, and a
// variable may be a constant, so only literals over element variables count.
func (n *Network) printOf(literals []Literal, scratch *Object) fingerprint {
	scratch.Reset(n)
	row := make([]Node, 0, 8)
	for _, l := range literals {
		counts := l.Binds() && n.Relations[l.Relation].Numbers == 0
		row = row[:0]
		for _, arg := range l.Args {
			counts, row = counts && arg >= 0, append(row, Node(arg+1))
		}
		if counts {
			scratch.AddFact(int(l.Relation), row)
		}
	}
	scratch.takePrint(true)
	return scratch.print
}

// A screen files each class's formula under the bit that the fewest others have,
// so that an object meets only a few of those that it cannot match.
type screen struct {
	prints   []fingerprint // by formula
	keys     fingerprint
	filed    [][]int32 // by bit
	bareOnes []int32   // that need no bit
}

func (s *screen) file(formulas []Formula) {
	s.filed = make([][]int32, 64*len(s.keys))
	users := make([]int, len(s.filed))
	for i := range s.prints {
		s.prints[i].each(func(bit int) { users[bit]++ })
	}
	for i, formula := range formulas {
		key := -1
		s.prints[i].each(func(bit int) {
			if key < 0 || users[bit] < users[key] {
				key = bit
			}
		})
		switch {
		case formula.Class == NoClass:
		case key < 0:
			s.bareOnes = append(s.bareOnes, int32(i))
		default:
			s.filed[key] = append(s.filed[key], int32(i))
			s.keys[key/64] |= 1 << (key % 64)
		}
	}
}

// pass appends the formulas that an object's fingerprint lets through.
func (s *screen) pass(list []int32, has *fingerprint) []int32 {
	for i := range has {
		for word := has[i] & s.keys[i]; word != 0; word &= word - 1 {
			for _, formula := range s.filed[64*i+bits.TrailingZeros64(word)] {
				if s.prints[formula].within(has) {
					list = append(list, formula)
				}
			}
		}
	}
	return append(list, s.bareOnes...)
}
