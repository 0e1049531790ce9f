package patterns

import "slices"

// Network is a library that is ready to run. It is safe for concurrent use.
type Network struct {
	*Library
	Forks []Fork // by branch

	specialised func(*Matcher)
	starts      []start // by relation
	words       int
	above       Node // where the words start that keep the orders, or 0 if there are none
	registers   int  // one more than any formula has variables, so the last is always 0
	parents     []int32
	screen      screen
	patterns    []*Pattern   // by formula, unless the mode is exact
	elements    []int        // by formula, the fewest that it needs
	members     [][]int      // the formulas of each class
	weighed     [][]int      // the formulas of each weight
	guarded     [][]*Literal // by formula, its tests that may not be finite
	refuters    [][]refuter  // by relation
}

// A start is where a relation's words start, for each direction.
type start struct{ from, to Node }

// Fork is a branch as the matcher walks it.
type Fork struct {
	step
	Masks       []Mask     // whose words meet in the candidates, if one element is bound here
	Orders      []Order    // which the last mask keeps, if there are masks
	Rest        []*Literal // that the masks leave to be checked
	First, Last int32      // its children lie from First up to Last
	Ends        []int      // the formulas that are complete here
}

// Mask names a word of a small object: the one at Word plus the node that the
// variable Anchor is bound to, with the bits of Flip inverted.
type Mask struct {
	Word   Node
	Anchor Arg
	Flip   uint64
}

// A step binds the variables from Depth up to end, by whichever of its scans has
// the fewest rows.
type step struct {
	Depth, end Arg
	literals   []*Literal
	scans      []scan
}

// A scan is a literal that has all of a step's variables.
type scan struct {
	*Literal
	known uint64 // the columns that are bound before
}

type refuter struct {
	never int // its index among the Nevers
	seed  *Literal
	steps []*step
}

// NewNetwork prepares a library. Specialised, unless it is nil, does for a small
// object what Descend does from the root.
func NewNetwork(library *Library, specialised func(*Matcher)) *Network {
	n := &Network{Library: library, specialised: specialised, members: make([][]int, library.Classes), registers: 1}
	n.placeWords()
	n.growForks()
	n.weighed = make([][]int, len(n.Weights))
	var scratch Object
	for i, formula := range n.Formulas {
		literals := n.LiteralsOf(i)
		n.screen.prints = append(n.screen.prints, n.printOf(literals, &scratch))
		if n.elements = append(n.elements, scratch.Elements); n.Mode.IsFuzzy() {
			n.patterns = append(n.patterns, n.NewPattern(literals))
		}
		if n.guarded = append(n.guarded, nil); len(n.Tests) > 0 {
			n.guarded[i] = n.guardedAmong(literals)
		}
		if n.Mode == Weighted {
			n.weighed[formula.Weight] = append(n.weighed[formula.Weight], i)
		}
		if formula.Class != NoClass {
			n.members[formula.Class] = append(n.members[formula.Class], i)
			n.Forks[formula.End].Ends = append(n.Forks[formula.End].Ends, i)
		}
	}
	n.screen.file(n.Formulas)
	return n
}

func (n *Network) guardedAmong(literals []Literal) (guarded []*Literal) {
	for i := range literals {
		if l := &literals[i]; l.Relation < 0 && n.Tests[^l.Relation].Guards != nil {
			guarded = append(guarded, l)
		}
	}
	return guarded
}

func (n *Network) placeWords() {
	for _, r := range n.Relations {
		p := start{from: Node(n.words), to: Node(n.words)}
		switch {
		case r.Arity == 1:
			n.words++
		case r.Symmetric:
			n.words += wordSize
		case r.Arity == 2:
			p.to += wordSize
			n.words += 2 * wordSize
		}
		n.starts = append(n.starts, p)
	}
	if slices.ContainsFunc(n.Branches, func(b Branch) bool { return b.Orders != nil }) {
		n.above, n.words = Node(n.words+1), n.words+1+wordSize
	}
}

func (n *Network) growForks() {
	n.Forks = make([]Fork, len(n.Branches))
	for i, branch := range n.Branches {
		parent := &n.Forks[branch.Parent]
		n.Forks[i].step, n.parents = n.newStep(parent.end, branch.Literals), append(n.parents, branch.Parent)
		if n.Forks[i].Orders = branch.Orders; i > 0 && parent.First == 0 {
			parent.First = int32(i)
		}
		if i > 0 {
			parent.Last = int32(i + 1)
		}
	}
	n.refuters = make([][]refuter, len(n.Relations))
	for i, never := range n.Nevers {
		r, depth := refuter{never: i, seed: &n.Literals[never.Seed]}, n.newStep(0, []int32{never.Seed}).end
		for _, literals := range never.Steps {
			next := n.newStep(depth, literals)
			r.steps, depth = append(r.steps, &next), next.end
		}
		n.refuters[r.seed.Relation] = append(n.refuters[r.seed.Relation], r)
	}
	for i := range n.Forks {
		n.findMasks(&n.Forks[i])
	}
}

func (n *Network) newStep(depth Arg, literals []int32) step {
	s := step{Depth: depth, end: depth, literals: make([]*Literal, 0, len(literals)), scans: make([]scan, 0, len(literals))}
	for _, i := range literals {
		s.literals = append(s.literals, &n.Literals[i])
		for _, arg := range n.Literals[i].Args {
			s.end = max(s.end, arg+1)
		}
	}
	n.registers = max(n.registers, int(s.end)+1)
	for _, l := range s.literals {
		suits, known := l.Binds() && s.end > depth, uint64(0)
		for v := depth; v < s.end; v++ {
			suits = suits && slices.Contains(l.Args, v)
		}
		for column, arg := range l.Args {
			if arg < depth {
				known |= 1 << column
			}
		}
		if suits {
			s.scans = append(s.scans, scan{l, known})
		}
	}
	return s
}

func (n *Network) findMasks(f *Fork) {
	binds := false
	f.Masks = make([]Mask, 0, len(f.literals))
	for _, l := range f.literals {
		if mask, ok := n.maskOf(l, f.Depth); ok {
			f.Masks, binds = append(f.Masks, mask), binds || !l.Not
		} else {
			f.Rest = append(f.Rest, l)
		}
	}
	if !binds || f.end != f.Depth+1 {
		f.Masks, f.Rest = nil, nil
	} else if f.Orders != nil {
		f.Masks = append(f.Masks, Mask{Word: n.above, Anchor: f.Orders[0].Low})
	}
}

// maskOf returns the mask of the elements that make a literal hold as variable v.
func (n *Network) maskOf(l *Literal, v Arg) (Mask, bool) {
	column := slices.Index(l.Args, v)
	if l.Relation < 0 || len(l.Args) > 2 || column < 0 || !n.Relations[l.Relation].holdsElements(column) {
		return Mask{}, false
	}
	mask := Mask{Word: n.starts[l.Relation].from, Anchor: n.NoAnchor()}
	if l.Not {
		mask.Flip = ^uint64(0)
	}
	if len(l.Args) == 1 {
		return mask, true
	}
	if mask.Anchor = l.Args[1-column]; column == 0 {
		mask.Word = n.starts[l.Relation].to
	}
	return mask, 0 <= mask.Anchor && mask.Anchor < v
}

// NoAnchor is the anchor of a unary relation's mask.
func (n *Network) NoAnchor() Arg { return Arg(n.registers - 1) }

// forksTo lists the forks from the root to a branch.
func (n *Network) forksTo(end int32) []*Fork {
	forks := make([]*Fork, 0, n.Forks[end].end+1)
	for i := end; i > 0; i = n.parents[i] {
		forks = append(forks, &n.Forks[i])
	}
	slices.Reverse(forks)
	return forks
}

// path lists the steps of a formula.
func (n *Network) path(formula int) (steps []*step) {
	for _, f := range n.forksTo(n.Formulas[formula].End) {
		steps = append(steps, &f.step)
	}
	return steps
}

// LiteralsOf lists a formula's literals.
func (n *Network) LiteralsOf(formula int) []Literal {
	steps := n.forksTo(n.Formulas[formula].End)
	literals := make([]Literal, 0, 3*len(steps))
	for _, s := range steps {
		for _, l := range s.literals {
			literals = append(literals, *l)
		}
	}
	return literals
}

// A web is an object's facts as a Search reads them: each once, and listed by node.
type web struct {
	built   bool
	facts   []fact
	firsts  []int32 // by relation, its first fact
	starts  []int32 // by node, its first use
	uses    []use
	colours []int32 // by node
	typed   bool    // no element has two types
}

type fact struct {
	relation int32
	row      []Node
}

// Weave prepares the object for searches, after which they only read it. A Search
// does so by itself, unless the object is shared.
func (o *Object) Weave() {
	w := &o.web
	if w.built {
		return
	}
	w.built, w.typed, w.facts, w.firsts = true, true, w.facts[:0], append(w.firsts[:0], 0)
	w.starts, w.colours = zeroed(w.starts, len(o.Cells)+2), zeroed(w.colours, len(o.Cells))
	for i := range o.tables {
		r, t := &o.network.Relations[i], &o.tables[i]
		for j := 0; j < t.count; j++ {
			row := t.row(j)
			if !r.Symmetric || row[0] <= row[1] {
				w.facts = append(w.facts, fact{int32(i), row})
			}
			if r.IsType() {
				w.typed, w.colours[row[0]] = w.typed && w.colours[row[0]] == 0, int32(i+1)
			}
		}
		w.firsts = append(w.firsts, int32(len(w.facts)))
	}
	o.eachUse(func(node Node, _ use) { w.starts[node+2]++ })
	accumulate(w.starts)
	w.uses = zeroed(w.uses, int(w.starts[len(w.starts)-1]))
	o.eachUse(func(node Node, u use) {
		w.uses[w.starts[node+1]] = u
		w.starts[node+1]++
	})
}

func (o *Object) eachUse(visit func(Node, use)) {
	for i, f := range o.web.facts {
		for column, node := range f.row {
			if columns := columnsOf(f.row, column, o.network.Relations[f.relation].Symmetric); columns != 0 {
				visit(node, use{int32(i), columns})
			}
		}
	}
}

func (o *Object) rowOf(fact int32) []Node { return o.web.facts[fact].row }

func (w *web) usesOf(node Node) []use { return w.uses[w.starts[node]:w.starts[node+1]] }
