package hopfield

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
)

// Method is a way to relax.
type Method int

// The methods.
const (
	Focused Method = iota // flips among the atoms of violated constraints, with changing weights
	Plain                 // each neuron takes the sign of its field
	Fuzzy                 // memberships relax first
)

// MethodNames spells each method as a model does.
var MethodNames = []string{Focused: "focused", Plain: "plain", Fuzzy: "fuzzy"}

// Endless as Search.Flips leaves the end of a search to its context.
const Endless = math.MaxInt64

// Search says how to relax a network.
type Search struct {
	Method Method
	Seed   uint64
	Flips  int64 // the most steps, over all runs; 0 takes a default from the network's size
	Jobs   int   // the most runs at once; 0 is 1
	// Improved, unless nil, hears of each state better than all before it, one at a time.
	Improved func(Penalty)
}

// Result is the best state that a search found.
type Result struct {
	State   []bool
	Penalty Penalty
	Flips   int64
	// Proved says that no state is better: that none satisfies the hard
	// constraints, or, where this one does, that none costs less.
	Proved bool
}

// Solved reports that no hard constraint is violated.
func (r *Result) Solved() bool { return r.Penalty.Hard == 0 }

// Solve searches until nothing better can exist, the flips are spent or the
// context ends. Only in the last case does the result depend on Jobs.
func (n *Network) Solve(ctx context.Context, s Search) Result {
	rest, forced, refuted := simplify(n)
	floor := rest.floor()
	if refuted { // a short search still shows what is at fault
		floor.Hard = max(floor.Hard, 1)
		s.Flips = min(rest.defaultFlips(), 100_000)
	} else if s.Flips == 0 {
		s.Flips = rest.defaultFlips()
	}
	if !refuted && rest.softCount > 0 {
		floor = rest.raised(floor)
	}

	result := newContest(ctx, rest, s, floor).hold()
	for atom := range result.State {
		result.State[atom] = result.State[atom] && rest.connected(atom)
	}
	impose(forced, result.State)
	inexact := n.Rounded && result.Solved() && result.Penalty.Soft > 0
	result.Proved = refuted || result.Penalty == floor && !inexact
	return result
}

// raised is the least penalty of a solution, where the network is so small that
// trying every state is quicker than a search that cannot know when to stop.
// Otherwise it is the floor as given.
func (w *wiring) raised(floor Penalty) Penalty {
	const mostAtoms, mostWork = 10, 1 << 17
	if size := w.size(); size > mostAtoms || len(w.Literals)+len(w.Constraints) > mostWork>>size {
		return floor
	}
	var free []int
	for atom := 0; atom < w.Atoms; atom++ {
		if w.connected(atom) {
			free = append(free, atom)
		}
	}
	least, state := unmatched, make([]bool, w.Atoms)
	for bits := 0; bits < 1<<len(free) && floor.below(least); bits++ {
		for i, atom := range free {
			state[atom] = bits>>i&1 == 1
		}
		if p := w.Penalty(state); p.below(least) {
			least = p
		}
	}
	if least.Hard > 0 {
		return floor
	}
	return least
}

// size counts the atoms that there is anything to decide about.
func (w *wiring) size() (atoms int64) {
	for atom := 0; atom < w.Atoms; atom++ {
		if w.connected(atom) {
			atoms++
		}
	}
	return atoms
}

// defaultFlips is generous where every constraint is hard, since such a search
// ends as soon as it succeeds. One with soft costs usually spends them all.
func (w *wiring) defaultFlips() int64 {
	atoms := w.size()
	few := min(atoms, 250)
	if w.softCount == 0 {
		return 3*few*few*few + 4000*atoms
	}
	return 40*few*few + 500*atoms
}

// A turn is a kind of run.
type turn struct {
	relax  func(*worker, *run)
	length int64 // in the first round, in flips for each atom
}

// turns lists the runs of one round.
func (w *wiring) turns(method Method) []turn {
	if method != Focused {
		return []turn{{func(k *worker, r *run) { k.settle(r, method == Fuzzy) }, 200}}
	}
	var descents []turn
	for i := range tempers {
		t := tempers[i]
		descents = append(descents, turn{func(k *worker, r *run) { k.descend(r, t) }, 50})
	}
	if w.softCount == 0 { // the first temper's long memory serves costs
		descents = append(descents[1:], descents[0])
	}
	if !w.walkable() {
		return descents
	}
	// Walks excel on long clauses. Many short ones are a sign of structure, where weights do.
	short := 0
	for c := range w.Constraints {
		if len(w.Of(c)) < 3 {
			short++
		}
	}
	if short > len(w.Constraints)/10 {
		return append(descents, turn{(*worker).wander, 200})
	}
	return append([]turn{{(*worker).wander, 3000}, {(*worker).wander, 3000}}, descents...)
}

// A worker keeps the memory of its runs for the next.
type worker struct {
	*wiring
	walk    *walk
	descent *descent
}

func (k *worker) wander(r *run) {
	if k.walk == nil {
		k.walk = newWalk(k.wiring)
	}
	k.walk.relax(r)
}

func (k *worker) descend(r *run, t temper) {
	if k.descent == nil {
		k.descent = newDescent(k.wiring)
	}
	k.descent.relax(r, t)
}

func (k *worker) settle(r *run, fuzzy bool) {
	s := settling{k.wiring, make([]bool, k.Atoms), make([]int32, len(k.Constraints))}
	s.relax(r, fuzzy)
}

// Random is Steele, Lea and Flood's SplitMix64. Its numbers depend on the seed
// alone, whatever the release of Go.
type Random uint64

// NewRandom starts one of a seed's independent streams.
func NewRandom(seed, stream uint64) Random {
	r := Random(seed)
	r = Random(r.next() + stream)
	return Random(r.next())
}

func (r *Random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below returns a number from 0 up to n, which is less than 2³².
func (r *Random) Below(n int) int { return int(r.next() >> 32 * uint64(n) >> 32) }

// Scatter gives each atom a random truth.
func (r *Random) Scatter(state []bool) {
	for atom := range state {
		state[atom] = r.Below(2) == 0
	}
}

// A contest hands out runs, and judges them in the order of their numbers.
type contest struct {
	*wiring
	Search
	ctx     context.Context
	floor   Penalty
	round   []turn
	atoms   int64
	decided atomic.Int64 // the first run known to reach the floor; later ones are void

	mutex   sync.Mutex
	started int64
	unspent int64
	waiting []*run // not yet judged
	heard   Penalty
	result  Result
}

// A run is one restart.
type run struct {
	*contest
	number int64
	turn   turn
	random Random
	length int64
	spent  int64
	best   Penalty
	state  []bool    // that has the best penalty
	news   []Penalty // improvements that wait for the earlier runs to end
	ended  bool
}

var unmatched = Penalty{Hard: Endless}

// newContest starts from the state with every atom false. After propagation
// that is the least model of a Horn program, which so needs no search.
func newContest(ctx context.Context, w *wiring, s Search, floor Penalty) *contest {
	c := &contest{wiring: w, Search: s, ctx: ctx, floor: floor, atoms: w.size(), unspent: s.Flips, heard: unmatched}
	c.decided.Store(Endless)
	c.result.State = make([]bool, w.Atoms)
	c.result.Penalty = w.Penalty(c.result.State)
	c.announce(c.result.Penalty)
	return c
}

func (c *contest) hold() Result {
	if !c.floor.below(c.result.Penalty) {
		return c.result
	}
	c.round = c.turns(c.Method)
	const affordable = 1 << 21 // constraints and atoms in the workers' memory, once there are two
	const worthAJob = 256      // literals
	jobs := min(c.Jobs, max(2, affordable/(len(c.Constraints)+c.Atoms)), 1+len(c.Literals)/worthAJob)
	var others sync.WaitGroup
	for job := 1; job < jobs; job++ {
		others.Add(1)
		go func() {
			defer others.Done()
			c.work()
		}()
	}
	c.work()
	others.Wait()
	return c.result
}

func (c *contest) work() {
	k := &worker{wiring: c.wiring}
	for r := c.next(); r != nil; r = c.next() {
		r.state = make([]bool, c.Atoms)
		r.turn.relax(k, r)
		c.mutex.Lock()
		r.ended = true
		c.judge()
		c.mutex.Unlock()
	}
}

// next starts a run, or returns nil. Each round is twice as long as the last.
func (c *contest) next() *run {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.unspent <= 0 || c.decided.Load() < c.started || c.ctx.Err() != nil {
		return nil
	}
	const lastDoubling = 20
	turns := int64(len(c.round))
	r := &run{contest: c, number: c.started, turn: c.round[c.started%turns], best: unmatched}
	r.random = NewRandom(c.Seed, uint64(r.number))
	r.length = min(c.unspent, r.turn.length*max(c.atoms, 1)<<min(r.number/turns, lastDoubling))
	c.unspent -= r.length
	c.started++
	c.waiting = append(c.waiting, r)
	return r
}

// judge passes on the news of the earliest runs, and takes the results of those that have ended.
func (c *contest) judge() {
	for len(c.waiting) > 0 {
		r := c.waiting[0]
		for _, p := range r.news {
			c.announce(p)
		}
		if r.news = r.news[:0]; !r.ended {
			return
		}
		if c.floor.below(c.result.Penalty) {
			c.result.Flips += r.spent
			if r.best.below(c.result.Penalty) {
				c.result.Penalty, c.result.State = r.best, r.state
			}
		}
		c.waiting[0], c.waiting = nil, c.waiting[1:]
	}
}

func (c *contest) announce(p Penalty) {
	if c.Improved != nil && p.below(c.heard) {
		c.heard = p
		c.Improved(p)
	}
}

// allowance is how many flips a run may make before it asks again.
func (r *run) allowance(wanted int) int {
	if r.decided.Load() <= r.number || r.ctx.Err() != nil {
		return 0
	}
	return int(max(0, min(int64(wanted), r.length-r.spent)))
}

// improve records the penalty of the run's state.
func (r *run) improve(p Penalty) {
	r.best = p
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.floor.below(p) {
		r.decided.Store(min(r.decided.Load(), r.number))
	}
	if r.Improved != nil && p.below(r.heard) {
		r.news = append(r.news, p)
		r.judge()
	}
}
