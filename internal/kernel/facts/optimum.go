package facts

import (
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A relation whose last column is min or max keeps one value for each key. A clause only offers
// it a value. The best offer that waits becomes a row whenever the joins have nothing else to do,
// as in Dijkstra's algorithm, so as a rule each key gets one row.
//
// A negative step can better a key that has its row. It then gets another, and the older one is
// dropped at the end: the compiler lets a clause use a value only so that a worse one gives nothing
// better. Where that happens often, offers are taken in the order of their coming, as in the
// algorithm of Bellman and Ford, since best first could take exponential time.

// Keeps says which value of its last column a relation keeps for each key. It is the factor that makes that the least.
type Keeps int8

// The choices.
const (
	KeepsAll      Keeps = 0
	KeepsLeast    Keeps = 1
	KeepsGreatest Keeps = -1
)

// Word is the one that declares it.
func (k Keeps) Word() string { return [...]string{"max", "", "min"}[k+1] }

// leastBettered is how often keys may be bettered before a cycle is held against them, since some come to rest.
const leastBettered = 100_000

// optima holds the best offer for each key of a relation.
type optima struct {
	keeps     Keeps
	isText    bool
	keys      Tuples
	standings []standing
	frontier  *frontier
}

type standing struct {
	score
	cause         waiter // the key from whose row the offer came
	caused        bool
	waits, hasRow bool
	converges     bool   // a cycle has bettered it by little, and yet by more than rounding
	isResidue     bool   // its cost is only what rounding has left of larger ones
	visit         uint32 // of the search for a cycle
}

// A score is a value, times its relation's Keeps. That of a text is the number that it spells, or infinite.
type score struct {
	cost float64
	text Cell
}

type offer struct {
	score
	waiter // its row is the key's number
}

// A frontier holds the offers of one task that wait.
type frontier struct {
	db      *Database
	derives []int
	heap    Heap[offer]
	queue   []waiter // come before the heap
	inTurn  bool     // all offers join the queue
	latest  offer    // to become a row,
	causes  bool     // which the running joins start from
	drifts  bool     // a cycle has cancelled but for rounding

	keys, waiting, bettered, nextLook int
	visits                            uint32
	largest                           float64 // size of any row's number
}

// Keeps returns which values of its last column the relation keeps.
func (r *Relation) Keeps() Keeps { return r.db.schema.Tables[r.number].Keeps }

// Optimise is Derive for a task in which some relations keep the best values.
func (db *Database) Optimise(t *Task, frame []float64, start, round, doubts func()) error {
	return db.run(t, frame, func() {
		f := db.openFrontier(t, round == nil)
		defer f.blameCycle()
		if round != nil {
			db.recur(t, start, func() { round(); f.causes = false }, f.advance)
		} else {
			start()
			for more := true; more; {
				more = f.advance()
			}
		}
		f.eachOptimal(func(r *Relation) { r.keepOnly(r.optima.isBest) })
		if f.bettered = 0; doubts != nil {
			db.Lack(db.firstDoubt(doubts), t.Derives...)
		}
		if !db.Complete(t.Derives...) { // what is lacking may be better than what was found
			f.eachOptimal(func(r *Relation) { r.keepOnly(nil) })
		}
	})
}

func (db *Database) openFrontier(t *Task, inTurn bool) *frontier {
	f, _ := db.Kept[t.Number].(*frontier)
	if f == nil {
		f = new(frontier)
		db.Kept[t.Number], f.heap.Before = f, func(a, b offer) bool { return f.before(a.score, b.score, a.relation) }
	}
	f.heap.items = f.heap.items[:0]
	*f = frontier{db: db, derives: t.Derives, heap: f.heap, inTurn: inTurn, nextLook: leastBettered}
	for _, i := range t.Reads { // their values bring their rounding along
		if o := db.Relations[i].optima; o != nil && o.frontier.drifts {
			f.drifts, f.largest = true, max(f.largest, o.frontier.largest)
		}
	}
	f.eachOptimal(func(r *Relation) {
		if r.optima == nil {
			r.optima = &optima{keeps: r.Keeps(), isText: db.schema.Tables[r.number].KeepsText}
		}
		r.optima.keys.Reset(r.Arity() - 1)
		r.optima.standings, r.optima.frontier = r.optima.standings[:0], f
	})
	return f
}

func (f *frontier) eachOptimal(visit func(*Relation)) {
	for _, i := range f.derives {
		if r := &f.db.Relations[i]; r.Keeps() != KeepsAll {
			visit(r)
		}
	}
}

// Offer offers a key a number, or a text's cell as a slot holds it. It reports whether that is the best so far.
func (r *Relation) Offer(x float64, key ...Cell) bool {
	o := r.optima
	f, offered := o.frontier, r.scoreOf(x)
	i, isNew := o.keys.Intern(key)
	if isNew {
		o.standings = append(roomy(o.standings), standing{})
		f.keys++
		r.db.Charge(degreeCharge)
	}
	s, w := &o.standings[i], waiter{r.number, uint32(i)}
	if !isNew && !f.before(offered, s.score, r.number) {
		return false
	}
	if s.hasRow && f.causes && !o.isText && f.isDrift(w, offered.cost) {
		return false
	}
	s.isResidue = offered.cost != 0 && f.leavesResidue(offered.cost)
	waited := s.waits
	s.score, s.waits, s.cause, s.caused = offered, true, f.latest.waiter, f.causes
	if !waited {
		if f.waiting++; s.hasRow {
			f.bettered++
		}
	}
	switch {
	case f.inTurn && waited:
	case f.inTurn, f.causes && offered == f.latest.score:
		f.queue = append(f.queue, w)
	default:
		f.heap.Push(offer{offered, w})
	}
	return true
}

// The shares of a number that rounding may lose in some steps, and that are small but more than that.
const rounding, little = 0x1p-46, 0x1p-26

// leavesResidue reports a cost that is next to nothing, and has not come by small steps from one that was more.
func (f *frontier) leavesResidue(cost float64) bool {
	size, from := math.Abs(cost), math.Abs(f.latest.cost)
	return size <= rounding*f.largest && (!f.causes || from == 0 || size <= little*from || f.standing(f.latest.waiter).isResidue)
}

// isDrift reports a key's own value that has come back round a cycle, bettered only by rounding.
// Steps of 0.3, -0.1 and -0.2 would otherwise keep falling. After one such, no value is exact
// any more, and a clause that adds two would double the error. So rounding then betters nothing.
func (f *frontier) isDrift(key waiter, cost float64) bool {
	s := f.standing(key)
	gain := s.cost - cost
	if s.converges || gain > little*f.largest || gain == math.Trunc(gain) { // whole numbers are exact
		return false
	}
	if (f.drifts || s.isResidue && key == f.latest.waiter) && gain <= rounding*f.largest {
		f.drifts = true
		return true
	}
	size := math.Abs(s.cost)
	for w, steps := f.latest.waiter, 0; w != key; steps++ {
		on := f.standing(w)
		if !on.caused || steps == f.keys {
			return false
		}
		w, size = on.cause, max(size, math.Abs(on.cost))
	}
	s.converges = gain > rounding*size && gain <= little*size
	f.drifts = f.drifts || gain <= rounding*size
	return gain <= rounding*size
}

// Drifted reports whether a task has met such a cycle.
func (db *Database) Drifted() bool {
	for _, kept := range db.Kept {
		if f, ok := kept.(*frontier); ok && f.drifts {
			return true
		}
	}
	return false
}

func (r *Relation) scoreOf(x float64) score {
	if o := r.optima; !o.isText {
		return score{cost: x * float64(o.keeps)}
	}
	return score{r.db.spelled(Cell(x)) * float64(r.optima.keeps), Cell(x)}
}

// Slotted returns a cell of the last column as Offer takes it.
func (r *Relation) Slotted(c Cell) float64 {
	if r.optima.isText {
		return float64(c)
	}
	return r.db.Number(c)
}

// Betters reports whether the relation would keep one cell of its last column in place of another.
func (r *Relation) Betters(a, b Cell) bool {
	if r.Keeps() == KeepsGreatest {
		a, b = b, a
	}
	if r.db.schema.Tables[r.number].KeepsText {
		return r.db.Before(a, b)
	}
	return r.db.Number(a) < r.db.Number(b)
}

// Offered returns the cell of what was given to Offer.
func (r *Relation) Offered(x float64) Cell {
	if r.optima.isText {
		return Cell(x)
	}
	return r.db.OfNumber(x)
}

func (f *frontier) before(a, b score, relation uint32) bool {
	if a.cost != b.cost || a.text == b.text {
		return a.cost < b.cost
	}
	return a.text != 0 && b.text != 0 && f.db.Text(a.text) < f.db.Text(b.text) == (f.db.Relations[relation].optima.keeps == KeepsLeast)
}

func (f *frontier) standing(w waiter) *standing {
	return &f.db.Relations[w.relation].optima.standings[w.row]
}

// next returns a key whose offer waits. The queue and the heap also hold offers that were bettered.
func (f *frontier) next() (w waiter) {
	if !f.inTurn && f.bettered > f.keys {
		for f.inTurn = true; f.heap.Len() > 0; {
			f.queue = append(f.queue, f.heap.Pop().waiter)
		}
	}
	if len(f.queue) == 0 && f.heap.Len() > 4*f.waiting {
		all := f.heap.items
		f.heap.items = all[:0]
		for _, o := range all {
			if s := f.standing(o.waiter); s.waits && s.score == o.score {
				f.heap.Push(o)
			}
		}
	}
	for {
		if len(f.queue) > 0 {
			w, f.queue = f.queue[0], f.queue[1:]
		} else {
			w = f.heap.Pop().waiter
		}
		if f.standing(w).waits {
			return w
		}
	}
}

// advance makes a row of the next offer, if any waits.
func (f *frontier) advance() bool {
	if f.waiting == 0 {
		return false
	}
	if f.bettered >= f.nextLook {
		f.nextLook = f.bettered + f.keys
		f.refuseCycle()
	}
	w := f.next()
	r, s := &f.db.Relations[w.relation], f.standing(w)
	s.waits, s.hasRow, f.latest, f.causes = false, true, offer{s.score, w}, true
	f.waiting, f.largest = f.waiting-1, max(f.largest, math.Abs(s.cost))
	cell := s.text
	if cell == 0 {
		cell = f.db.Computed(s.cost * float64(r.optima.keeps))
	}
	r.Add(1, append(append(f.db.entry[:0], r.optima.keys.Row(int(w.row))...), cell)...)
	return true
}

func (o *optima) isBest(row []Cell) bool {
	s, last := &o.standings[o.keys.Find(row[:len(row)-1])], row[len(row)-1]
	return last == s.text || !o.isText && o.frontier.db.Number(last)*float64(o.keeps) == s.cost
}

// keepOnly drops the rows that fail a test, or all if that is nil.
func (r *Relation) keepOnly(test func(row []Cell) bool) {
	if test != nil && r.Len() == r.optima.keys.Len() {
		return
	}
	var kept []Cell
	for i := 0; i < r.Len() && test != nil; i++ {
		if test(r.Row(i)) {
			kept = append(kept, r.Row(i)...)
		}
	}
	wanting, varies, room := r.Wanting, r.varies, r.db.room
	r.Clear()
	for r.db.room = math.MaxInt; len(kept) > 0; kept = kept[r.Arity():] {
		r.Add(1, kept[:r.Arity()]...)
	}
	r.Wanting, r.varies, r.db.room = wanting, varies, room
}

// blameCycle replaces an error, such as an overflow, by the cycle that has led to it.
func (f *frontier) blameCycle() {
	if cause := recover(); cause != nil {
		if _, ok := cause.(halt); ok && f.bettered > 0 && (f.db.Context == nil || f.db.Context.Err() == nil) {
			f.refuseCycle()
		}
		panic(cause)
	}
}

// refuseCycle fails the task if some key has its value from an earlier one of its own.
func (f *frontier) refuseCycle() {
	first := f.visits + 1
	f.eachOptimal(func(r *Relation) {
		for i := range r.optima.standings {
			f.visits++
			w := waiter{r.number, uint32(i)}
			for s := f.standing(w); s.caused && s.visit < first; s = f.standing(w) {
				s.visit, w = f.visits, s.cause
			}
			if f.standing(w).visit == f.visits {
				panic(halt{f.cycleFault(w)})
			}
		}
	})
}

func (f *frontier) cycleFault(start waiter) error {
	const shown = 6
	cycle := []waiter{start}
	for w := f.standing(start).cause; w != start; w = f.standing(w).cause {
		cycle = append(cycle, w)
	}
	slices.Reverse(cycle[1:])
	var steps []string
	for _, w := range cycle[:min(len(cycle), shown)] {
		steps = append(steps, f.db.atom(int(w.relation), append(slices.Clone(f.db.Relations[w.relation].optima.keys.Row(int(w.row))), 0)))
	}
	if len(cycle) > shown {
		steps = append(steps, "…")
	}
	table, cause := &f.db.schema.Tables[start.relation], "has no min, since it keeps falling round the cycle "
	if table.Keeps == KeepsGreatest {
		cause = "has no max, since it keeps rising round the cycle "
	}
	return &value.Fault{Variable: table.Name, Cause: cause + strings.Join(append(steps, steps[0]), " → ")}
}
