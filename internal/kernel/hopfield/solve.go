package hopfield

import (
	"context"
	"math"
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
	Bound   uint64 // no solution has a lower soft penalty
	// Proved says that no state is better: that none satisfies the hard
	// constraints, or, where this one does, that none costs less.
	Proved bool
}

// Solved reports that no hard constraint is violated.
func (r *Result) Solved() bool { return r.Penalty.Hard == 0 }

// Impossible reports a proof that no state meets the hard constraints.
func (r *Result) Impossible() bool { return r.Proved && !r.Solved() }

// Solve searches until nothing better can exist, the flips are spent or the
// context ends. Only in the last case does the result depend on Jobs.
func (n *Network) Solve(ctx context.Context, s Search) Result {
	rest, forced, refuted := simplify(n)
	if s.Flips == 0 {
		s.Flips = rest.defaultFlips()
	}
	c := newContest(ctx, rest, s)
	if !refuted {
		c.hold(rest.turns(s.Method, true))
		refuted = c.refuted
	}
	if refuted { // a short search still finds a state that comes near
		c.floor.Hard, c.unspent = max(c.floor.Hard, 1), min(rest.defaultFlips(), 100_000)
		c.started, c.guide, c.result.Flips = 0, nil, 0
		c.bound.Store(c.floor.Soft)
		c.hold(rest.turns(s.Method, false))
	}

	result := c.result
	for atom := range result.State {
		if !rest.connected(atom) {
			result.State[atom] = c.first[atom]
		}
	}
	impose(forced, result.State)
	result.Bound = c.bound.Load()
	if result.Proved = refuted || c.reaches(result.Penalty); n.Rounded && !refuted {
		result.Proved = result.Solved() && n.Cost(result.State) == 0
	}
	return result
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
	if w.grains != nil { // few items can be packed in very many ways
		few = 300
	}
	return 50*few*few + 650*atoms
}

// A turn is a kind of run.
type turn struct {
	relax  func(*worker, *run) // nil for the prover's
	length int64               // in the first round, in flips for each atom
}

// turns lists the runs of one round. Without proving, none of them needs the prover.
func (w *wiring) turns(method Method, proving bool) []turn {
	prove := func(length int64) []turn {
		if proving {
			return []turn{{nil, length}}
		}
		return nil
	}
	if method != Focused {
		return append([]turn{{func(k *worker, r *run) { k.settle(r, method == Fuzzy) }, 200}}, prove(100)...)
	}
	var descents []turn
	for i := range tempers {
		t := tempers[i]
		descents = append(descents, turn{func(k *worker, r *run) { k.descend(r, t, nil) }, 50})
	}
	if w.softCount == 0 { // the first temper's long memory serves costs
		descents = append(descents[1:], descents[0])
	}
	if !proving {
		return descents
	}
	resume := []turn{{(*worker).resume, 50}}
	var round []turn
	if w.Start != nil {
		round = resume
	}
	join := func(parts ...[]turn) []turn {
		for _, part := range parts {
			round = append(round[:len(round):len(round)], part...)
		}
		return round
	}
	exchange := []turn{{(*worker).exchange, 200}}
	switch {
	case w.grains != nil:
		glance := []turn{{descents[0].relax, 10}}
		return join(glance, prove(100), exchange, exchange, descents[1:2], prove(50), exchange, resume, descents[2:3])
	case w.softCount > 0:
		return join(descents[:1], prove(120), descents[1:4], prove(120), descents[4:], resume)
	case !w.walkable():
		return join(descents[:1], prove(150), descents[1:4], prove(150), descents[4:])
	}
	// Walks excel on long clauses. Many short ones are a sign of structure, where weights and learning do.
	short := 0
	for c := range w.Constraints {
		if len(w.Of(c)) < 3 {
			short++
		}
	}
	if short > len(w.Constraints)/10 {
		return join(descents[:1], prove(200), descents[1:], prove(200), []turn{{(*worker).wander, 200}})
	}
	// From some size on, the first walks would keep the prover waiting too long, so it has a glance before them.
	const longWalk, glance = 1000, 100_000
	if w.Atoms > longWalk && w.Atoms <= glance {
		join(prove(min(30, glance/int64(w.Atoms))))
	}
	walk := []turn{{(*worker).wander, 3000}}
	return join(walk, walk, prove(1200), descents)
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

func (k *worker) descend(r *run, t temper, from []bool) {
	if k.descent == nil {
		k.descent = newDescent(k.wiring)
	}
	k.descent.relax(r, t, from)
}

// resume descends from the best state that the prover has heard of, or else from the earlier plan.
func (k *worker) resume(r *run) {
	from := r.first
	if g := r.guidance(); g.state != nil {
		from = g.state
	}
	k.descend(r, tempers[r.number/int64(len(r.round))%int64(len(tempers))], from)
}

func (k *worker) exchange(r *run) { newAnnealing(k.wiring, r).relax() }

func (k *worker) settle(r *run, fuzzy bool) {
	s := settling{k.wiring, make([]bool, k.Atoms), make([]int64, len(k.Constraints))}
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
