// Package trie plans a library of conjunctions as one network. Each is ordered
// rarest and most constrained first, and equal beginnings are merged.
package trie

import (
	"cmp"
	"encoding/binary"
	"math"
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
		formula := patterns.Formula{Class: c.Class, End: ends[i].number, Weight: c.Weight}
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
	if !p.library.Mode.IsFuzzy() {
		breakSymmetries(p.library)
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

// Estimates are logarithms of the factor by which candidates shrink. Nothing is
// known of the objects, so what is rare in the library is taken to be rare in them.
const (
	linkGain  = 3.0 // for each further argument of an atom
	checkGain = 0.5 // for a negation or a comparison
	headGain  = 1.0 // for binding a head's variable early, after which one embedding is enough
	foresight = 0.5 // the share that the best literal of the next step counts with
	openGain  = 0.1 // for each literal that a step leaves partly bound
)

func (p *planner) weigh(conjunctions []*plan.Conjunction) {
	counts, totals := make([]float64, len(p.library.Relations)), map[int]float64{}
	for _, c := range conjunctions {
		for _, l := range c.Literals {
			if l.Binds() {
				counts[l.Relation]++
				totals[len(l.Args)]++
			}
		}
	}
	for i, r := range p.library.Relations {
		// Rounded, so that the plan is the same on every processor.
		p.rarity = append(p.rarity, math.Round(64*math.Log((totals[r.Arity]+2)/(counts[i]+1)))/64)
	}
}

// An ordering is one conjunction while its variables are being numbered.
type ordering struct {
	*planner
	*plan.Conjunction
	places     []patterns.Arg // −1 until a variable is bound
	bound      patterns.Arg
	uses       [][]int        // by variable, its literals
	done, near []bool         // by literal: it is in a step; it is in the frontier, or has been
	frontier   []int          // the literals with a constant or a bound variable
	property   []float64      // by variable, the gain from its unary atoms
	fresh      []patterns.Arg // scratch
}

// order returns the number of each variable, and the literals of each step. The
// variables of the seed, which may be nil, are bound beforehand.
func (p *planner) order(c *plan.Conjunction, seed *patterns.Literal) (places []patterns.Arg, steps [][]int32) {
	o := &ordering{
		planner: p, Conjunction: c, places: slices.Repeat([]patterns.Arg{-1}, len(c.Names)),
		uses: make([][]int, len(c.Names)),
		done: make([]bool, len(c.Literals)), near: make([]bool, len(c.Literals)), property: make([]float64, len(c.Names)),
	}
	for i := range c.Literals {
		l := &c.Literals[i]
		for _, v := range o.free(l) {
			if o.uses[v] = append(o.uses[v], i); l.Binds() && len(l.Args) == 1 {
				o.property[v] += p.rarity[l.Relation]
			}
		}
		if o.done[i] = l == seed; len(l.Args) == 0 || slices.Min(l.Args) < 0 {
			o.approach(i)
		}
	}
	for next := cmp.Or(seed, &patterns.Literal{}); next != nil; next = o.choose() {
		if literals := o.take(next); literals != nil {
			steps = append(steps, p.internAll(literals))
		}
	}
	return o.places, steps
}

// free lists a literal's unbound variables, until the next call.
func (o *ordering) free(l *patterns.Literal) []patterns.Arg {
	o.fresh = o.fresh[:0]
	for _, arg := range l.Args {
		if o.isFree(arg) && !slices.Contains(o.fresh, arg) {
			o.fresh = append(o.fresh, arg)
		}
	}
	return o.fresh
}

func (o *ordering) isFree(arg patterns.Arg) bool { return arg >= 0 && o.places[arg] < 0 }

// take binds a literal's variables, and returns the literals that this completes.
func (o *ordering) take(l *patterns.Literal) (complete []patterns.Literal) {
	for _, v := range o.free(l) {
		o.places[v] = o.bound
		o.bound++
		for _, i := range o.uses[v] {
			o.approach(i)
		}
	}
	o.frontier = slices.DeleteFunc(o.frontier, func(i int) bool {
		if !o.done[i] && !slices.ContainsFunc(o.Literals[i].Args, o.isFree) {
			o.done[i], complete = true, append(complete, o.placed(o.Literals[i], o.places))
		}
		return o.done[i]
	})
	return complete
}

func (o *ordering) approach(literal int) {
	if !o.near[literal] {
		o.near[literal], o.frontier = true, append(o.frontier, literal)
	}
}

// choose returns the atom to bind next, or nil. One that hangs on what is bound
// comes first, then one with fewer new elements, then the one that gains most.
func (o *ordering) choose() (best *patterns.Literal) {
	var bestRank int
	var bestGain float64
	consider := func(i int) {
		l := &o.Literals[i]
		if o.done[i] || !l.Binds() {
			return
		}
		rank := o.rank(l)
		if best != nil && rank > bestRank {
			return
		}
		gain := o.gain(l)
		if best == nil || rank < bestRank || gain > bestGain || gain == bestGain && o.anchor(l) < o.anchor(best) {
			best, bestRank, bestGain = l, rank, gain
		}
	}
	for _, i := range o.frontier {
		consider(i)
	}
	if best == nil || bestRank >= apart {
		for i := range o.Literals {
			consider(i)
		}
	}
	return best
}

// apart is in the rank of an atom that has no bound element.
const apart = 1000

func (o *ordering) rank(l *patterns.Literal) (rank int) {
	rank = apart
	for column, arg := range l.Args {
		switch {
		case !o.isFree(arg) && o.library.Relations[l.Relation].Numbers>>column&1 == 0:
			rank %= apart
		case o.isFree(arg) && o.library.Relations[l.Relation].Numbers>>column&1 == 0 && slices.Index(l.Args, arg) == column:
			rank++
		}
	}
	return rank
}

// anchor breaks ties alike in all conjunctions, so that they begin alike.
func (o *ordering) anchor(l *patterns.Literal) int {
	first := o.bound
	for _, arg := range l.Args {
		if arg >= 0 && o.places[arg] >= 0 {
			first = min(first, o.places[arg])
		}
	}
	return int(first)*len(o.rarity) + int(l.Relation)
}

// gain estimates how much binding a literal's variables narrows the search.
func (o *ordering) gain(l *patterns.Literal) (gain float64) {
	fresh, ahead := o.free(l), 0.0
	for k, v := range fresh {
		if o.Head != nil && slices.Contains(o.Head.Args, v) {
			gain += headGain
		}
		for _, i := range o.uses[v] {
			other := &o.Literals[i]
			if slices.ContainsFunc(fresh[:k], func(earlier patterns.Arg) bool { return slices.Contains(other.Args, earlier) }) {
				continue
			}
			worth, complete := checkGain, true
			if other.Binds() {
				worth = o.rarity[other.Relation]
			}
			for _, arg := range other.Args {
				if o.isFree(arg) && !slices.Contains(fresh, arg) {
					worth, complete = worth+o.property[arg], false
				}
			}
			switch {
			case !complete:
				gain, ahead = gain+openGain, max(ahead, worth)
			case other.Binds():
				gain += worth + float64(linkGain*float64(len(other.Args)-1))
			default:
				gain += worth
			}
		}
	}
	return math.Round(1024 * (gain + float64(foresight*ahead)))
}
