package patterns

import (
	"context"
	"math/bits"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// A budget counts the nodes of a search, and heeds a context between instalments.
type budget struct {
	context       context.Context // may be nil
	left, reserve int64
	spent         bool
}

func (b *budget) grant(nodes int64) { b.left, b.reserve, b.spent = 0, nodes, false }

func (b *budget) remaining() int64 { return b.left + b.reserve }

// spend reports whether the search may go on.
func (b *budget) spend(nodes int) bool {
	b.left -= int64(nodes)
	return b.left >= 0 || b.refill()
}

func (b *budget) refill() bool {
	const instalment = 1 << 16
	if b.spent = b.spent || b.remaining() < 0 || b.context != nil && b.context.Err() != nil; !b.spent {
		total := b.remaining()
		b.left = min(total, instalment)
		b.reserve = total - b.left
	}
	return !b.spent
}

// A walker binds variables by the rows of an object of any size.
type walker struct {
	budget
	At []Node // by variable; 0 where it is free

	object *Object
	db     *facts.Database // for tests, like the frame
	frame  []float64
	row    [facts.MaxArity]Node

	// Undefined is why the answer depends on arithmetic that is not finite, if it does.
	Undefined string
}

func (w *walker) node(arg Arg) Node {
	if arg < 0 {
		return w.object.constants[^arg]
	}
	return w.At[arg]
}

// ground returns the row of a fully bound atom, until the next call.
func (w *walker) ground(l *Literal) []Node {
	row := w.row[:len(l.Args)]
	for i, arg := range l.Args {
		row[i] = w.node(arg)
	}
	return row
}

// holds lets a test pass that is not finite. That is an error only once all else has
// held too, so it does not depend on the order in which bindings are tried.
func (w *walker) holds(l *Literal) bool {
	if l.Relation >= 0 {
		return w.object.has(l.Relation, w.ground(l)) != l.Not
	}
	test := &w.object.network.Tests[^l.Relation]
	if test.Before {
		return w.db.Before(w.object.Cells[w.At[l.Args[0]]], w.object.Cells[w.At[l.Args[1]]]) != l.Not
	}
	return w.loadTest(l) != "" || facts.Holds(test.Holds.Eval(w.frame, 0))
}

// loadTest gives a test its arguments, and says why it is not finite, if so.
func (w *walker) loadTest(l *Literal) (cause string) {
	test := &w.object.network.Tests[^l.Relation]
	for i, arg := range l.Args {
		cell := w.object.Cells[w.At[arg]]
		if w.frame[test.Slots[i]] = float64(cell); !w.object.isElement[w.At[arg]] {
			w.frame[test.Slots[i]] = w.db.Number(cell)
		}
	}
	for _, guard := range test.Guards {
		if guard.Fails.Eval(w.frame, 0) > 0 {
			return guard.Cause
		}
	}
	return ""
}

// notFinite says why one of the fully bound tests among some literals is not finite, if so.
func (w *walker) notFinite(literals []*Literal) (cause string) {
	for _, l := range literals {
		if cause == "" && l.Relation < 0 && w.object.network.Tests[^l.Relation].Guards != nil && !slices.ContainsFunc(l.Args, w.isFree) {
			cause = w.loadTest(l)
		}
	}
	return cause
}

func (w *walker) isFree(v Arg) bool { return w.At[v] == 0 }

func (w *walker) holdAll(literals []*Literal, except *Literal) bool {
	for _, l := range literals {
		if l != except && !w.holds(l) {
			return false
		}
	}
	return true
}

// each calls next for each way to take a step, until that reports true.
func (w *walker) each(s *step, next func() (stop bool)) (stopped bool) {
	if len(s.scans) == 0 {
		return w.holdAll(s.literals, nil) && next()
	}
	by, rows := w.shortest(s.scans)
	for arity := len(by.Args); len(rows) > 0; rows = rows[arity:] {
		if !w.spend(len(s.literals)+int(s.end)/itemsPerNode) || w.assign(s, by, rows) && w.holdAll(s.literals, by.Literal) && next() {
			return true
		}
	}
	return false
}

// shortest keeps a hub from being walked where a quiet neighbour would do.
func (w *walker) shortest(scans []scan) (best scan, rows []Node) {
	const shortEnough = 4
	for i, s := range scans {
		key := w.row[:0]
		for rest := s.known; rest != 0; rest &= rest - 1 {
			key = append(key, w.node(s.Args[bits.TrailingZeros64(rest)]))
		}
		if group := w.object.tables[s.Relation].group(s.known, key); i == 0 || len(group)*len(best.Args) < len(rows)*len(s.Args) {
			best, rows = s, group
		}
		if len(rows) <= shortEnough*len(best.Args) {
			break
		}
	}
	return best, rows
}

// assign binds a step's variables to a row's nodes, if they fit.
func (w *walker) assign(s *step, by scan, row []Node) bool {
	for v := s.Depth; v < s.end; v++ {
		w.At[v] = 0
	}
	for column, v := range by.Args {
		if v >= s.Depth && !w.unify(v, row[column], s.end) {
			return false
		}
	}
	return true
}

// unify binds a variable, unless it or one below end stands in the way.
func (w *walker) unify(v Arg, node Node, end Arg) bool {
	if w.At[v] == 0 && (!w.object.isElement[node] || !slices.Contains(w.At[:end], node)) {
		w.At[v] = node
	}
	return w.At[v] == node
}

// follow is each, for several steps in turn.
func (w *walker) follow(steps []*step, found func() (stop bool)) (stopped bool) {
	if len(steps) == 0 {
		return found()
	}
	return w.each(steps[0], func() bool { return w.follow(steps[1:], found) })
}

// refutes reports whether a never clause would hold if a row were a fact.
func (w *walker) refutes(r *refuter, row []Node) bool {
	clear(w.At)
	for column, arg := range r.seed.Args {
		if arg < 0 && w.node(arg) != row[column] || arg >= 0 && !w.unify(arg, row[column], Arg(len(w.At))) {
			return false
		}
	}
	undefined := ""
	refuted := w.follow(r.steps, func() bool {
		for _, s := range r.steps {
			if cause := w.notFinite(s.literals); cause != "" {
				undefined = cause
				return false
			}
		}
		return true
	})
	if !refuted && undefined != "" {
		w.Undefined = undefined
	}
	return refuted
}

// A reach is scratch space for a walk outwards from a fragment.
type reach struct {
	seen  []bool // by variable or node
	items []bool // by literal or fact
	queue []int32
}

func (r *reach) start(ends, items int) {
	r.seen, r.items, r.queue = zeroed(r.seen, ends), zeroed(r.items, items), r.queue[:0]
}

func (r *reach) add(end int32) {
	if end >= 0 && !r.seen[end] {
		r.seen[end], r.queue = true, append(r.queue, end)
	}
}

// cutOff gives up the literals and facts that a connected fragment can no longer
// reach, and reports whether it is still promising.
func (s *Search) cutOff() bool {
	const factsWorthWalking = 8 // for each literal
	if !s.goal.Connected || len(s.bound) == 0 {
		return true
	}
	s.cutOffLiterals()
	if s.promising() && len(s.object.web.facts) <= factsWorthWalking*len(s.free) {
		s.cutOffFacts()
	}
	return s.promising()
}

func (s *Search) cutOffLiterals() {
	r, p := &s.reach, s.pattern
	r.start(p.Variables, len(p.Literals))
	for _, v := range s.bound {
		r.add(v)
	}
	for i := 0; i < len(r.queue); i++ {
		for _, u := range p.uses[r.queue[i]] {
			if !r.items[u.item] && s.isOpen(u.item) {
				r.items[u.item] = true
				for _, arg := range p.Literals[u.item].Args {
					r.add(arg)
				}
			}
		}
	}
	for l, in := range s.binOf[literalSide] {
		if in >= firstBin && !r.items[l] && s.free[l] == p.variables[l] {
			s.move(literalSide, int32(l), lostBin)
		}
	}
}

func (s *Search) cutOffFacts() {
	r, w, bins := &s.reach, &s.object.web, s.binOf[factSide]
	if s.pattern.loose > 0 { // such a literal may lead on through any fact
		return
	}
	r.start(len(s.object.Cells), len(w.facts))
	for _, v := range s.bound {
		r.add(int32(s.At[v]))
	}
	for i := 0; i < len(r.queue); i++ {
		for _, u := range w.usesOf(Node(r.queue[i])) {
			if !r.items[u.item] && s.bins[bins[u.item]].sizes[literalSide] > 0 {
				r.items[u.item] = true
				for _, node := range s.object.rowOf(u.item) {
					r.add(int32(node))
				}
			}
		}
	}
	for f, in := range bins {
		if in != idleBin && !r.items[f] {
			s.move(factSide, int32(f), idleBin)
		}
	}
}
