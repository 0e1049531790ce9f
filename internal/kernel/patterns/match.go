package patterns

import (
	"context"
	"math/bits"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// The default budget of an exact search is so many nodes, and more for each fact.
const (
	ExactNodes        = 500_000_000
	ExactNodesPerFact = 1000
)

// MaxSets is how many sets of elements a Distinct request can remember.
const MaxSets = 10_000_000

// MaxCount is how far embeddings are counted. A number holds all counts up to it exactly.
const MaxCount = 1 << 53

// Request says which embeddings are wanted. Its zero value counts them all.
type Request struct {
	Classes  []int // nil for all
	Distinct bool  // one for each class and set of elements
	Limit    int64 // for each class, if above 0
	Nodes    int64 // replaces the library's budget, if above 0

	// Visit, unless it is nil, gets each embedding as the nodes of its formula's
	// variables, and reports whether to go on.
	Visit func(formula int, at []Node) bool

	weigh bool // counts for the weights, each as far as its Least, and not for the classes
}

// Matcher finds exact embeddings, for one goroutine. Specialised code reads Words
// and Live, and binds At.
type Matcher struct {
	walker
	Counts []int64  // by class
	Words  []uint64 // the object's
	Live   []int32  // by branch, how many formulas below it are still wanted

	network *Network
	forks   []Fork
	request Request
	passed  []int32 // the screen
	wanted  []bool  // by formula
	sets    map[int]*facts.Tuples
	setKey  []Node
	kept    int // sets

	ordered bool    // it keeps the orders, and so meets one of each set of twins
	tallies []int64 // by weight
	doubts  []doubt
}

// A doubt is an embedding of a formula that lacks only a test that is not finite.
type doubt struct {
	formula int
	cause   string
}

// NewMatcher returns a matcher for the network's objects.
func (n *Network) NewMatcher() *Matcher {
	return &Matcher{
		walker: walker{At: make([]Node, n.registers)}, network: n, forks: n.Forks, sets: map[int]*facts.Tuples{},
		Counts: make([]int64, n.Classes), Live: make([]int32, len(n.Forks)), wanted: make([]bool, len(n.Formulas)),
		tallies: make([]int64, len(n.Weights)),
	}
}

// Match streams an object's embeddings, and fills Counts. It reports false if
// the budget or the context ended the search, and may set Undefined.
func (m *Matcher) Match(ctx context.Context, o *Object, request Request) (proved bool) {
	m.context, m.object, m.Words, m.request = ctx, o, o.words, request
	m.doubts, m.Undefined = m.doubts[:0], ""
	clear(m.tallies)
	m.grant(m.network.exactNodes(request.Nodes, o))
	for _, formula := range m.passed { // of the object before
		m.Counts[m.network.Formulas[formula].Class] = 0
	}
	if m.kept > 0 {
		clear(m.sets)
		m.kept = 0
	}
	m.stop()
	m.screen()
	listsTwins := request.Visit != nil && !request.Distinct && request.Limit != 1
	if m.ordered = true; listsTwins {
		m.dropAbsent()
	}
	m.order(!listsTwins)
	if o.small && m.network.specialised != nil {
		m.network.specialised(m)
	} else {
		m.Descend(0, 0)
	}
	for _, d := range m.doubts {
		if m.wanted[d.formula] {
			m.Undefined = d.cause
		}
	}
	return !m.spent
}

// order says whether to keep the orders.
func (m *Matcher) order(keep bool) {
	if first := m.network.above; first > 0 && m.object.small {
		words, set := m.Words[first:][:len(m.object.Cells)], ^uint64(0)
		for node := range words {
			if keep {
				set <<= 1
			}
			words[node] = set
		}
	}
	m.ordered = keep
}

// dropAbsent spares a search without the orders the very symmetric formulas that do not occur.
func (m *Matcher) dropAbsent() {
	const manyTwins = 23
	for _, formula := range m.passed {
		if f := &m.network.Formulas[formula]; m.wanted[formula] && f.Twins >= manyTwins && !m.occurs(m.network.forksTo(f.End)) {
			m.want(int(formula), -1)
		}
	}
}

func (m *Matcher) occurs(forks []*Fork) bool {
	if len(forks) == 0 {
		return true
	}
	return m.each(&forks[0].step, func() bool { return m.keeps(forks[0].Orders) && m.occurs(forks[1:]) })
}

func (m *Matcher) keeps(orders []Order) bool {
	for _, order := range orders {
		if m.At[order.Low] > m.At[order.High] {
			return !m.ordered
		}
	}
	return true
}

func (n *Network) exactNodes(asked int64, o *Object) int64 {
	return n.nodes(asked, ExactNodes+ExactNodesPerFact*int64(o.Facts))
}

// nodes returns the first budget that is set.
func (n *Network) nodes(asked, usual int64) int64 {
	switch {
	case asked > 0:
		return asked
	case n.Budget > 0:
		return n.Budget
	}
	return usual
}

// screen wakes the branches of the formulas that might match.
func (m *Matcher) screen() {
	n := m.network
	m.passed = n.screen.pass(m.passed[:0], &m.object.print)
	for _, i := range m.passed {
		class, elements := n.Formulas[i].Class, m.object.Elements
		fits := n.elements[i] <= elements && (!n.Whole || elements <= int(m.forks[n.Formulas[i].End].end)+len(n.Constants))
		if fits && (m.request.Classes == nil || slices.Contains(m.request.Classes, class)) {
			m.want(int(i), 1)
		}
	}
}

func (m *Matcher) want(formula int, change int32) {
	m.wanted[formula] = change > 0
	for i, parents := m.network.Formulas[formula].End, m.network.parents; i > 0; i = parents[i] {
		m.Live[i] += change
	}
}

// stop unwinds the walk, since nothing is wanted any more.
func (m *Matcher) stop() {
	for _, formula := range m.passed {
		m.wanted[formula] = false
		for i := m.network.Formulas[formula].End; i > 0 && m.Live[i] != 0; i = m.network.parents[i] {
			m.Live[i] = 0
		}
	}
}

// Charge counts a set of candidates against the budget.
func (m *Matcher) Charge(set uint64) {
	if m.left -= int64(bits.OnesCount64(set)); m.left < 0 {
		m.renew()
	}
}

func (m *Matcher) renew() {
	if !m.refill() {
		m.stop()
	}
}

// Descend takes the live children of a branch. In a small object, used has a bit
// for each element that is bound.
func (m *Matcher) Descend(branch int32, used uint64) {
	f := &m.forks[branch]
	for i := f.First; i < f.Last; i++ {
		if m.Live[i] == 0 {
			continue
		}
		masks := m.forks[i].Masks
		if masks != nil && m.object.wide.width > 0 {
			m.sweep(i)
			continue
		} else if masks == nil || !m.object.small {
			m.Scan(i, used)
			continue
		}
		set := ^used
		for _, mask := range masks {
			set &= m.Words[mask.Word+m.At[mask.Anchor]] ^ mask.Flip
		}
		if set != 0 {
			m.Sift(i, set, used)
		}
	}
}

// Sift binds a branch's one variable to each element of a set.
func (m *Matcher) Sift(branch int32, set, used uint64) {
	f := &m.forks[branch]
	for m.Charge(set); set != 0 && m.Live[branch] != 0; set &= set - 1 {
		m.At[f.Depth] = Node(bits.TrailingZeros64(set))
		if f.Rest != nil && !m.holdAll(f.Rest, nil) {
			continue
		}
		if f.Ends != nil {
			m.Arrive(branch)
		}
		if f.First != 0 {
			m.Descend(branch, used|set&-set)
		}
	}
}

// Scan binds a branch's variables from the object's rows.
func (m *Matcher) Scan(branch int32, used uint64) {
	f := &m.forks[branch]
	m.each(&f.step, func() bool {
		if !m.keeps(f.Orders) {
			return false
		}
		taken := used
		for _, node := range m.At[f.Depth:f.end] {
			taken |= 1 << node // a number's bit is in no mask
		}
		m.Arrive(branch)
		m.Descend(branch, taken)
		return m.Live[branch] == 0
	})
	if m.spent {
		m.stop()
	}
}

// Arrive reports the embeddings of the formulas that end at a branch.
func (m *Matcher) Arrive(branch int32) {
	f, request := &m.forks[branch], &m.request
	for _, formula := range f.Ends {
		if !m.wanted[formula] || m.network.Whole && !m.usesAll(formula) || m.network.guarded[formula] != nil && m.isDoubtful(formula) ||
			request.Distinct && !m.isNewSet(m.network.Formulas[formula].Class, f.end) {
			continue
		}
		found := &m.network.Formulas[formula]
		count, limit := &m.Counts[found.Class], request.Limit
		if request.weigh {
			count, limit = &m.tallies[found.Weight], m.network.Weights[found.Weight].Least
		}
		if *count++; m.ordered && !request.Distinct {
			*count += found.Twins
		}
		if request.Visit != nil && !request.Visit(formula, m.At[:f.end]) {
			m.stop()
		}
		if limit > 0 && *count >= limit {
			*count = limit
			m.retire(found)
		} else if *count > MaxCount {
			m.spent = true
			m.stop()
		}
	}
}

// isDoubtful notes an embedding in which a test is not finite.
func (m *Matcher) isDoubtful(formula int) bool {
	d := doubt{formula, m.notFinite(m.network.guarded[formula])}
	if d.cause != "" && !slices.Contains(m.doubts, d) {
		m.doubts = append(m.doubts, d)
	}
	return d.cause != ""
}

// retire gives up a formula, and all that count towards the same limit.
func (m *Matcher) retire(f *Formula) {
	formulas := m.network.members[f.Class]
	if m.request.weigh {
		formulas = m.network.weighed[f.Weight]
	}
	for _, formula := range formulas {
		if m.wanted[formula] {
			m.want(formula, -1)
		}
	}
}

// elementsOf returns the elements among some nodes, sorted, until the next call.
func (m *Matcher) elementsOf(nodes []Node) []Node {
	m.setKey = m.setKey[:0]
	for _, node := range nodes {
		if m.object.isElement[node] {
			m.setKey = append(m.setKey, node)
		}
	}
	slices.Sort(m.setKey)
	return m.setKey
}

// usesAll reports whether a formula's variables and constants cover the elements.
func (m *Matcher) usesAll(formula int) bool {
	n := m.network
	nodes := m.At[:m.forks[n.Formulas[formula].End].end]
	if len(n.Constants) > 0 {
		nodes = slices.Clone(nodes)
		for _, l := range n.LiteralsOf(formula) {
			if l.Binds() {
				nodes = append(nodes, m.ground(&l)...)
			}
		}
	}
	return len(slices.Compact(m.elementsOf(nodes))) == m.object.Elements
}

func (m *Matcher) isNewSet(class int, variables Arg) bool {
	m.setKey = append(m.elementsOf(m.At[:variables]), Node(class))
	sets := m.sets[len(m.setKey)]
	if sets == nil {
		sets = new(facts.Tuples)
		sets.Reset(len(m.setKey))
		m.sets[len(m.setKey)] = sets
	}
	_, isNew := sets.Intern(m.setKey)
	if isNew {
		m.kept++
	}
	if m.kept > MaxSets {
		m.spent = true
		m.stop()
	}
	return isNew
}

// project adds the facts of a formula's head. Once the head's variables are
// bound, one way to bind the others is enough.
func (m *Matcher) project(formula int) {
	head, steps, split := m.network.Formulas[formula].Head, m.network.path(formula), 0
	for split < len(steps) && steps[split].Depth <= slices.Max(head.Args) {
		split++
	}
	relation, row := &m.db.Relations[head.Relation], make([]facts.Cell, len(head.Args))
	var doubted [][]facts.Cell
	complete := func() bool {
		if m.network.Whole && !m.usesAll(formula) {
			return false
		}
		cause := m.notFinite(m.network.guarded[formula])
		if cause != "" && (doubted == nil || !slices.Equal(row, doubted[len(doubted)-1])) {
			doubted, m.doubts = append(doubted, slices.Clone(row)), append(m.doubts[:0], doubt{formula, cause})
		}
		return cause == ""
	}
	m.follow(steps[:split], func() bool {
		for i, arg := range head.Args {
			if arg < 0 {
				row[i] = m.network.Constants[^arg].In(m.frame)
			} else {
				row[i] = m.object.Cells[m.At[arg]]
			}
		}
		if relation.DegreeOf(row...) == 0 && m.follow(steps[split:], complete) && !m.spent {
			relation.Add(1, row...)
		}
		return m.spent
	})
	for _, row := range doubted {
		if relation.DegreeOf(row...) == 0 && !m.spent {
			m.Undefined = m.doubts[0].cause
		}
	}
}
