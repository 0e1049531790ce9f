package patterns

import "slices"

// Pattern is a conjunction, prepared for a Search.
type Pattern struct {
	Literals  []Literal
	Variables int

	uses      [][]use // by variable
	variables []int32 // by literal, how many it has
	isNumber  []bool  // by variable
	colours   []int32 // by variable: one of its types, plus 1, or 0
	typed     bool    // each variable that is no number has a type

	// A tight literal matches a fact that no other tight literal can. It is positive,
	// and has constants in just its relation's fixed columns, and no number variable.
	tight  []bool
	groups []group
	loose  int
}

// A use is the columns in which a variable stands in a literal, or a node in a
// fact. Both columns of a symmetric relation count as its first.
type use struct {
	item    int32
	columns uint64
}

// A group is the tight literals of one relation.
type group struct {
	relation int32
	fixed    uint64
	literals int
}

// columnsOf returns the use of row[column], or 0 if an earlier column has it too.
func columnsOf[T comparable](row []T, column int, symmetric bool) (columns uint64) {
	if symmetric && row[0] != row[1] {
		return 1
	}
	for i, x := range row {
		if x == row[column] && i < column {
			return 0
		} else if x == row[column] {
			columns |= 1 << i
		}
	}
	return columns
}

// NewPattern prepares distinct literals, whose variables are numbered from 0 on.
func (n *Network) NewPattern(literals []Literal) *Pattern {
	p := &Pattern{Literals: literals, variables: make([]int32, len(literals)), tight: make([]bool, len(literals)), typed: true}
	for _, l := range literals {
		for _, arg := range l.Args {
			p.Variables = max(p.Variables, int(arg)+1)
		}
	}
	p.uses, p.isNumber, p.colours = make([][]use, p.Variables), make([]bool, p.Variables), make([]int32, p.Variables)
	for i := range literals {
		r := &Relation{}
		if literals[i].Relation >= 0 {
			r = &n.Relations[literals[i].Relation]
		}
		p.note(i, r)
	}
	for v, colour := range p.colours {
		p.typed = p.typed && (colour != 0 || p.isNumber[v])
	}
	return p
}

func (p *Pattern) note(i int, r *Relation) {
	l, constants := &p.Literals[i], uint64(0)
	for column, v := range l.Args {
		if v < 0 {
			constants |= 1 << column
		} else if columns := columnsOf(l.Args, column, r.Symmetric); columns != 0 {
			p.uses[v], p.isNumber[v] = append(p.uses[v], use{int32(i), columns}), p.isNumber[v] || !r.holdsElements(column)
			if p.variables[i]++; r.IsType() && !l.Not {
				p.colours[v] = l.Relation + 1
			}
		}
	}
	if l.Binds() && p.variables[i] > 0 && r.Numbers&^constants == 0 && (!r.Symmetric || constants == 0) {
		if p.groupOf(l.Relation) == nil {
			p.groups = append(p.groups, group{relation: l.Relation, fixed: constants})
		}
		if g := p.groupOf(l.Relation); g.fixed == constants {
			p.tight[i] = true
			g.literals++
			return
		}
	}
	p.loose++
}

func (p *Pattern) groupOf(relation int32) *group {
	if i := slices.IndexFunc(p.groups, func(g group) bool { return g.relation == relation }); i >= 0 {
		return &p.groups[i]
	}
	return nil
}

// ceiling bounds the literals that can match, by counts alone.
func (p *Pattern) ceiling(o *Object) int {
	most := p.loose
	for _, g := range p.groups {
		most += min(g.literals, o.tables[g.relation].facts)
	}
	return most
}
