// Package trie plans a library of conjunctions as one network. Each is ordered
// rarest and most constrained first, and equal beginnings are merged.
package trie

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
)

type planner struct {
	library  *patterns.Library
	rarity   []float64        // by relation
	literals map[string]int32 // places in the library, by Key
	root     branch
}

type branch struct {
	literals []int32
	children []*branch
	childOf  map[string]*branch
	number   int32
}

// Plan fills the step's library with the formulas of its conjunctions, and with
// some never clauses. The library has its relations and its mode.
func Plan(step *plan.Patterns, nevers []*plan.Conjunction) {
	p := &planner{library: &step.Library, literals: map[string]int32{}}
	p.weigh(step.Conjunctions)
	var ends []*branch
	for _, c := range step.Conjunctions {
		if c.Class != patterns.NoClass || p.library.Mode == patterns.Cells {
			var steps [][]int32
			c.Places, steps = p.order(c, nil)
			step.Planned, ends = append(step.Planned, c), append(ends, p.insert(steps))
		}
	}
	p.layOut()
	formulaOf := map[*plan.Conjunction]int{}
	for i, c := range step.Planned {
		formula := patterns.Formula{Class: c.Class, End: ends[i].number}
		if formulaOf[c] = i; c.Head != nil {
			formula.Head = &patterns.Head{Relation: c.Head.Relation, Args: renumbered(c.Head.Args, c.Places)}
		}
		for j := 0; j < len(c.Parents) && p.library.Mode == patterns.Cells; j++ {
			parent, args := c.Parents[j].Parent, make([]patterns.Arg, len(c.Parents[j].Args))
			for v, arg := range renumbered(c.Parents[j].Args, c.Places) {
				args[parent.Places[v]] = arg
			}
			formula.Parents = append(formula.Parents, patterns.Parent{Formula: formulaOf[parent], Args: args})
		}
		p.library.Formulas = append(p.library.Formulas, formula)
	}
	for _, never := range nevers {
		for i := range never.Literals {
			if seed := &never.Literals[i]; seed.Binds() {
				places, steps := p.order(never, seed)
				p.library.Nevers = append(p.library.Nevers, patterns.Never{Seed: p.intern(p.placed(*seed, places)), Steps: steps})
				step.Nevers = append(step.Nevers, never)
			}
		}
	}
}

func renumbered(args, places []patterns.Arg) []patterns.Arg {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg >= 0 {
			args[i] = places[arg]
		}
	}
	return args
}

// Normal puts the arguments of a symmetric literal in rising order, in place.
func Normal(l patterns.Literal, relations []patterns.Relation) patterns.Literal {
	if l.Relation >= 0 && relations[l.Relation].Symmetric {
		slices.Sort(l.Args)
	}
	return l
}

func (p *planner) placed(l patterns.Literal, places []patterns.Arg) patterns.Literal {
	l.Args = renumbered(l.Args, places)
	return Normal(l, p.library.Relations)
}

// Key is the same for equal literals, and for no others.
func Key(l patterns.Literal) string {
	sign := int32(0)
	if l.Not {
		sign = 1
	}
	return string(appendKey(appendKey(make([]byte, 0, 16), sign, l.Relation), l.Args...))
}

func appendKey(key []byte, numbers ...int32) []byte {
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return key
}

func (p *planner) intern(l patterns.Literal) int32 {
	key := Key(l)
	place, known := p.literals[key]
	if !known {
		place = int32(len(p.library.Literals))
		p.literals[key], p.library.Literals = place, append(p.library.Literals, l)
	}
	return place
}

// internAll returns a step's literals in one fixed order: wide atoms, which are
// likely to have the fewest rows once partly bound, and then the rest.
func (p *planner) internAll(literals []patterns.Literal) []int32 {
	width := func(l patterns.Literal) int {
		if l.Binds() {
			return len(l.Args)
		}
		return -1
	}
	slices.SortFunc(literals, func(a, b patterns.Literal) int {
		return cmp.Or(width(b)-width(a), cmp.Compare(b.Relation, a.Relation), slices.Compare(a.Args, b.Args))
	})
	places := make([]int32, len(literals))
	for i, l := range literals {
		places[i] = p.intern(l)
	}
	return places
}

func (p *planner) insert(steps [][]int32) *branch {
	at := &p.root
	for _, literals := range steps {
		key := string(appendKey(nil, literals...))
		if at.childOf == nil {
			at.childOf = map[string]*branch{}
		}
		if at.childOf[key] == nil {
			at.childOf[key] = &branch{literals: literals}
			at.children = append(at.children, at.childOf[key])
		}
		at = at.childOf[key]
	}
	return at
}

// layOut numbers the branches breadth first, so that siblings lie side by side.
func (p *planner) layOut() {
	p.library.Branches = []patterns.Branch{{}}
	for queue := []*branch{&p.root}; len(queue) > 0; queue = queue[1:] {
		for _, child := range queue[0].children {
			child.number, queue = int32(len(p.library.Branches)), append(queue, child)
			p.library.Branches = append(p.library.Branches, patterns.Branch{Parent: queue[0].number, Literals: child.literals})
		}
	}
}
