package hopfield

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// A contest hands out runs, and judges them in the order of their numbers.
//
// The prover's turn waits until all earlier runs are judged, and a run that wants
// its guidance waits for the latest such turn. So no run sees more or less by chance.
type contest struct {
	*wiring
	Search
	ctx     context.Context
	floor   Penalty // what is violated in every state
	first   []bool  // the earlier plan, or every atom false
	round   []turn
	atoms   int64
	prover  *prover
	bound   atomic.Uint64 // on the soft penalty, by the runs that are judged
	decided atomic.Int64  // the first run known to end the search; later ones are void

	mutex   sync.Mutex
	judged  sync.Cond
	started int64
	unspent int64
	waiting []*run // not yet judged
	guide   *guide // of the prover's latest turn
	heard   Penalty
	result  Result
	refuted bool
}

// A run is one restart, or one turn of the prover.
type run struct {
	*contest
	number int64
	turn   turn
	random Random
	guide  *guide // of the prover's latest turn, which may be this one
	length int64
	spent  int64
	found  int64 // what was spent on reaching the best penalty
	best   Penalty
	state  []bool    // that has the best penalty
	news   []Penalty // improvements that wait for the earlier runs to end
	ended  bool
}

// A guide is what a turn of the prover leaves to the runs after it.
type guide struct {
	ready   bool
	refuted bool
	bound   uint64
	state   []bool    // the best so far
	prices  []float64 // of a unit of each constraint, in the linear relaxation; may be nil
}

var unmatched = Penalty{Hard: Endless}

// newContest starts from the earlier plan, or from the state with every atom false.
// After propagation that is the least model of a Horn program, which so needs no search.
func newContest(ctx context.Context, w *wiring, s Search) *contest {
	c := &contest{wiring: w, Search: s, ctx: ctx, floor: w.floor(), first: make([]bool, w.Atoms), atoms: w.size(), unspent: s.Flips, heard: unmatched}
	c.judged.L = &c.mutex
	c.bound.Store(c.floor.Soft)
	impose(w.Start, c.first)
	c.result.State = slices.Clone(c.first)
	c.result.Penalty = w.Penalty(c.first)
	c.announce(c.result.Penalty)
	return c
}

// reaches reports that no state is known to be possible below a penalty.
func (c *contest) reaches(p Penalty) bool {
	return !Penalty{c.floor.Hard, c.bound.Load()}.below(p)
}

func (c *contest) hold(round []turn) {
	if c.reaches(c.result.Penalty) {
		return
	}
	c.round, c.refuted = round, false
	c.decided.Store(Endless)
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
}

func (c *contest) work() {
	k := &worker{wiring: c.wiring}
	for r := c.next(); r != nil; r = c.next() {
		if r.state = make([]bool, c.Atoms); r.turn.relax != nil {
			r.turn.relax(k, r)
		} else {
			r.prove(k)
		}
		c.mutex.Lock()
		r.ended = true
		c.judge()
		c.mutex.Unlock()
		c.judged.Broadcast()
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
	if r.turn.relax == nil {
		c.guide = &guide{}
	}
	r.random, r.guide = NewRandom(c.Seed, uint64(r.number)), c.guide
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
		open := !c.refuted && !c.reaches(c.result.Penalty)
		for _, p := range r.news {
			if open {
				c.announce(p)
			}
		}
		if r.news = r.news[:0]; !r.ended {
			return
		}
		if open {
			c.take(r)
		}
		if r.turn.relax == nil {
			r.guide.state, r.guide.ready = c.result.State, true
		}
		c.waiting[0], c.waiting = nil, c.waiting[1:]
	}
}

func (c *contest) take(r *run) {
	if r.best.below(c.result.Penalty) {
		c.result.Penalty, c.result.State = r.best, r.state
	}
	if r.turn.relax == nil {
		c.refuted = r.guide.refuted
		c.bound.Store(max(c.bound.Load(), r.guide.bound))
	} else if c.reaches(r.best) { // how soon it heard of the bound is chance
		r.spent = r.found
	}
	if c.result.Flips += r.spent; c.refuted || c.reaches(c.result.Penalty) {
		c.decided.Store(min(c.decided.Load(), r.number))
	}
}

func (c *contest) announce(p Penalty) {
	if c.Improved != nil && p.below(c.heard) {
		c.heard = p
		c.Improved(p)
	}
}

// prove gives the prover its turn, with the best of all earlier runs.
func (r *run) prove(k *worker) {
	r.mutex.Lock()
	for r.waiting[0] != r {
		r.judged.Wait()
	}
	best := r.result
	r.mutex.Unlock()
	if r.allowance(1) == 0 {
		return
	}
	if r.prover == nil {
		r.prover = newProver(r.wiring)
	}
	if r.Method == Focused && r.prover.rests(r) {
		k.descend(r, tempers[0], nil)
	} else {
		r.prover.take(r, best)
	}
}

// guidance waits for the prover's latest turn. It is empty before the first.
func (r *run) guidance() guide {
	if r.guide == nil {
		return guide{}
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for !r.guide.ready {
		r.judged.Wait()
	}
	return *r.guide
}

// void reports that nothing more of the run can count.
func (r *run) void() bool {
	return r.decided.Load() <= r.number || r.reaches(r.best) || r.ctx.Err() != nil
}

// allowance is how many flips a run may make before it asks again.
func (r *run) allowance(wanted int) int {
	if r.void() {
		return 0
	}
	return int(max(0, min(int64(wanted), r.length-r.spent)))
}

// improve records the penalty of the run's state.
func (r *run) improve(p Penalty) {
	r.best, r.found = p, r.spent
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.reaches(p) {
		r.decided.Store(min(r.decided.Load(), r.number))
	}
	if r.Improved != nil && p.below(r.heard) {
		r.news = append(r.news, p)
		r.judge()
	}
}
