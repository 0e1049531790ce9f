package hopfield

import (
	"context"
	"sync"
	"sync/atomic"
)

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
