package hopfield

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A rule is a constraint as it was asked for, before Add simplified it.
type rule struct {
	literals []Literal
	need     int
	cost     float64 // 0 is hard
}

func build(atoms int, rules []rule, scale float64) *Network {
	n := &Network{Atoms: atoms}
	var costs []float64
	for _, r := range rules {
		weight := uint64(1)
		if r.cost == 0 {
			weight = Hard
		}
		if n.Add(r.literals, r.need, weight) {
			costs = append(costs, r.cost*scale)
		}
	}
	n.Price(costs)
	return n
}

func naive(rules []rule, state []bool) (hard int64, cost float64) {
	for _, r := range rules {
		missed := r.need
		for _, literal := range r.literals {
			if state[literal.Atom()] == literal.Positive() && missed > 0 {
				missed--
			}
		}
		if cost += r.cost * float64(missed); r.cost == 0 {
			hard += int64(missed)
		}
	}
	return hard, cost
}

// randomRules mixes clauses, with repeats and tautologies, and counts, some with a guard.
func randomRules(random *Random, atoms, count int) (rules []rule) {
	for i := 0; i < count; i++ {
		r := rule{need: 1, cost: float64(random.Below(4) * random.Below(20))}
		if random.Below(3) > 0 {
			for k := 1 + random.Below(4); k > 0; k-- {
				r.literals = append(r.literals, Literal(random.Below(2*atoms)))
			}
		} else {
			for atom := random.Below(atoms); atom < atoms && len(r.literals) < 6; atom += 1 + random.Below(2) {
				r.literals = append(r.literals, Is(atom, random.Below(2) == 0))
			}
			r.need = 1 + random.Below(3)
			guard := Literal(random.Below(2 * atoms))
			for times := r.need * random.Below(2); times > 0; times-- {
				r.literals = append(r.literals, guard)
			}
		}
		rules = append(rules, r)
	}
	return rules
}

func everyState(atoms int, visit func([]bool)) {
	state := make([]bool, atoms)
	for code := 0; code < 1<<atoms; code++ {
		for atom := range state {
			state[atom] = code>>atom&1 == 1
		}
		visit(state)
	}
}

// abdullah is A :- B, C; D :- B; C.
func abdullah() *Network {
	return build(4, []rule{{[]Literal{0, 3, 5}, 1, 0}, {[]Literal{6, 3}, 1, 0}, {[]Literal{4}, 1, 0}}, 1)
}

func TestWorkedExample(t *testing.T) {
	const a, b, c, d = 0, 1, 2, 3
	for _, learning := range []Learning{Abdullah, Hebb} {
		assert.Equal(t, []Synapse{
			{[]int{a, b, c}, 1. / 16},
			{[]int{a, b}, 1. / 8}, {[]int{a, c}, 1. / 8}, {[]int{b, c}, -1. / 8}, {[]int{b, d}, 1. / 4},
			{[]int{a}, 1. / 8}, {[]int{b}, -3. / 8}, {[]int{c}, 3. / 8}, {[]int{d}, 1. / 4},
		}, abdullah().Synapses(learning, 3))
	}
	result := abdullah().Solve(context.Background(), Search{})
	assert.Equal(t, Result{State: []bool{false, false, true, false}, Proved: true}, result, "the least model, without a flip")
	assert.InDelta(t, -7./8, abdullah().Energy(result.State), 0)

	blend := NewBlend(abdullah())
	blend.Relax(make([]bool, 4), nil)
	assert.InDeltaSlice(t, []float64{1, 0, 1, 9. / 34}, blend.Memberships, 1e-3)
}

func TestEnergyIsCostLessItsMean(t *testing.T) {
	for seed := uint64(0); seed < 100; seed++ {
		random := NewRandom(seed, 0)
		rules := randomRules(&random, 7, 8)
		n := build(7, rules, 1)
		synapses := n.Synapses(Abdullah, 7)
		require.Equal(t, synapses, n.Synapses(Hebb, 7))
		hardWeight := 1.0
		for c, constraint := range n.Constraints {
			hardWeight += n.CostOf(c) * float64(constraint.Need)
		}
		mean := 0.0
		everyState(7, func(state []bool) {
			hard, cost := naive(rules, state)
			mean += (hardWeight*float64(hard) + cost) / (1 << 7)
		})
		everyState(7, func(state []bool) {
			hard, cost := naive(rules, state)
			energy := 0.0
			for _, synapse := range synapses {
				energy += synapse.Energy(state)
			}
			want := hardWeight*float64(hard) + cost - mean
			require.InDelta(t, want, energy, 1e-9)
			require.InDelta(t, want, n.Energy(state), 1e-9)
		})
	}
}

func TestEnergyOfALongCount(t *testing.T) {
	literals := make([]Literal, 5000)
	for atom := range literals {
		literals[atom] = Is(atom, true)
	}
	n := build(5000, []rule{{literals, 4000, 1}}, 1)
	assert.InDelta(t, 4000-1500, n.Energy(make([]bool, 5000)), 1e-6)
}

func TestEveryMethodFindsTheOptimum(t *testing.T) {
	for seed := uint64(0); seed < 300; seed++ {
		random := NewRandom(seed, 1)
		atoms := 1 + random.Below(10)
		rules := randomRules(&random, atoms, random.Below(25))
		least := math.Inf(1)
		everyState(atoms, func(state []bool) {
			if hard, cost := naive(rules, state); hard == 0 {
				least = min(least, cost)
			}
		})
		n := build(atoms, rules, 1)
		for _, method := range []Method{Focused, Plain, Fuzzy} {
			result := n.Solve(context.Background(), Search{Method: method, Seed: seed})
			hard, cost := naive(rules, result.State)
			require.Equal(t, n.Penalty(result.State), result.Penalty, "seed %d", seed)
			require.Equal(t, hard, result.Penalty.Hard)
			require.InDelta(t, cost, n.Cost(result.State), 0)
			if method == Fuzzy && !result.Proved { // which goes to much the same state from anywhere
				continue
			}
			if require.Equal(t, math.IsInf(least, 1), !result.Solved(), "seed %d", seed); result.Solved() {
				require.InDelta(t, least, cost, 0, "seed %d, method %d", seed, method)
			}
		}
	}
}

func TestGainsFollowFlipsAndWeights(t *testing.T) {
	random := NewRandom(1, 2)
	n := build(12, randomRules(&random, 12, 60), 1)
	f := newFields(wire(n))
	f.reset()
	weighted := func() (sum int64) {
		for c, t := range f.tensions {
			sum += int64(t.weight) * n.Missed(c, f.state)
		}
		return sum
	}
	for step := 0; step < 500; step++ {
		f.reweigh(int32(random.Below(len(n.Constraints))), int32(random.Below(100)))
		f.flip(int32(random.Below(12)))
		require.Equal(t, n.Penalty(f.state), f.penalty)
		for atom, before := 0, weighted(); atom < 12; atom++ {
			f.state[atom] = !f.state[atom]
			require.Equal(t, before-weighted(), f.neurons[atom].gain)
			require.True(t, f.neurons[atom].gain <= 0 || f.queued[atom])
			f.state[atom] = !f.state[atom]
		}
	}
}

// planted makes clauses of a width that some state satisfies.
func planted(random *Random, atoms, width, count int) (rules []rule) {
	model := make([]bool, atoms)
	for random.Scatter(model); len(rules) < count; {
		r := rule{need: 1}
		for len(r.literals) < width {
			r.literals = append(r.literals, Literal(random.Below(2*atoms)))
		}
		if hard, _ := naive([]rule{r}, model); hard == 0 {
			rules = append(rules, r)
		}
	}
	return rules
}

func TestResultsDependOnNeitherJobsNorScale(t *testing.T) {
	for seed := uint64(0); seed < 12; seed++ {
		random := NewRandom(seed, 3)
		rules := planted(&random, 100, 3+int(seed%3), 420)
		for i := 0; i < 150*int(seed%2); i++ {
			rules = append(rules, rule{[]Literal{Literal(random.Below(200))}, 1, float64(3 + random.Below(40))})
		}
		solve := func(jobs int, scale float64) (Result, []Penalty) {
			var heard []Penalty
			search := Search{Method: Method(seed / 4), Seed: seed, Flips: 60_000, Jobs: jobs, Improved: func(p Penalty) { heard = append(heard, p) }}
			return build(100, rules, scale).Solve(context.Background(), search), heard
		}
		want, wantHeard := solve(1, 1)
		require.Equal(t, want.Penalty, wantHeard[len(wantHeard)-1])
		require.True(t, want.Solved() || seed >= 4)
		for jobs, scale := range map[int]float64{2: 0.1, 3: math.Pi * 1e-9, 8: 1e12} {
			got, heard := solve(jobs, scale)
			require.Equal(t, want, got, "seed %d", seed)
			require.Equal(t, wantHeard, heard)
		}
	}
}

func TestContradictionsAreProved(t *testing.T) {
	horn := build(2, []rule{{[]Literal{0}, 1, 0}, {[]Literal{1, 2}, 1, 0}, {[]Literal{3}, 1, 0}}, 1)
	result := horn.Solve(context.Background(), Search{Flips: Endless})
	assert.True(t, result.Proved)
	assert.Equal(t, Penalty{Hard: 1}, result.Penalty)

	square := build(2, []rule{{[]Literal{0, 2}, 1, 0}, {[]Literal{0, 3}, 1, 0}, {[]Literal{1, 2}, 1, 0}, {[]Literal{1, 3}, 1, 0}}, 1)
	result = square.Solve(context.Background(), Search{})
	assert.True(t, result.Impossible())
}

func TestAnInterruptedSearchKeepsItsBest(t *testing.T) {
	random := NewRandom(1, 4)
	rules := planted(&random, 200, 3, 600)
	for atom := 0; atom < 200; atom++ {
		rules = append(rules, rule{[]Literal{Is(atom, true)}, 1, 1})
	}
	n := build(200, rules, 1)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var last Penalty
	result := n.Solve(ctx, Search{Flips: Endless, Jobs: 3, Improved: func(p Penalty) {
		if last = p; p.Hard == 0 {
			cancel()
		}
	}})
	assert.True(t, result.Solved())
	assert.False(t, result.Proved)
	assert.Equal(t, last, n.Penalty(result.State))
}
