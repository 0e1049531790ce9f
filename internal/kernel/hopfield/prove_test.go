package hopfield

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// randomSums mixes random rules with weighted sums and costs on single atoms.
func randomSums(random *Random, atoms int) *Network {
	n := &Network{Atoms: atoms}
	weight := func(hard int) uint64 {
		if random.Below(4) < hard {
			return Hard
		}
		return uint64(1 + random.Below(1+random.Below(50)))
	}
	for _, r := range randomRules(random, atoms, random.Below(3*atoms)) {
		n.Add(r.literals, r.need, weight(1))
	}
	for sums := random.Below(5); sums > 0; sums-- {
		var terms []Term
		total, greatest := 0, 1+random.Below(100)
		for k := 2 + random.Below(atoms); k > 0; k-- {
			size := 1 + random.Below(greatest)
			terms, total = append(terms, Term{Literal(random.Below(2 * atoms)), int64(size)}), total+size
		}
		n.AddSum(terms, int64(total/4+random.Below(total/2)), weight(3))
	}
	for k := random.Below(2 * atoms); k > 0; k-- {
		n.Add([]Literal{Literal(random.Below(2 * atoms))}, 1, weight(0))
	}
	return n
}

// The classical method seldom finds the best, so with it the prover works from poor solutions too.
func TestEveryProofIsTrue(t *testing.T) {
	proofs, conflicts := 0, 0
	for seed := uint64(0); seed < 400; seed++ {
		random := NewRandom(seed, 5)
		n := randomSums(&random, 2+random.Below(10))
		least := unmatched
		everyState(n.Atoms, func(state []bool) {
			if p := n.Penalty(state); p.below(least) {
				least = p
			}
		})
		for _, search := range []Search{{Seed: seed}, {Seed: seed, Flips: int64(n.Atoms * (20 + random.Below(100)))}, {Method: Fuzzy, Flips: 5000}} {
			result := n.Solve(context.Background(), search)
			require.Equal(t, n.Penalty(result.State), result.Penalty, "seed %d", seed)
			require.True(t, result.Proved || search.Flips > 0, "seed %d", seed)
			if least.Hard > 0 {
				continue
			}
			require.LessOrEqual(t, result.Bound, least.Soft, "seed %d", seed)
			if result.Proved {
				proofs++
				require.Equal(t, least, result.Penalty, "seed %d", seed)
			}
		}
		if least.Hard == 0 {
			proveAlone(t, n, least.Soft, seed)
			continue
		}
		conflicts++
		conflict := n.Conflict(context.Background(), func(c int) int { return c / 3 })
		alone := map[int]bool{} // the constraints that some state violates, and no other of the conflict
		everyState(n.Atoms, func(state []bool) {
			var violated []int
			for _, c := range conflict {
				if n.Constraints[c].Weight == Hard && n.Missed(c, state) > 0 {
					violated = append(violated, c)
				}
			}
			if len(violated) == 0 {
				t.Fatalf("seed %d: %v is no conflict", seed, conflict)
			} else if len(violated) == 1 {
				alone[violated[0]] = true
			}
		})
		require.Len(t, alone, len(conflict), "seed %d: the conflict is not minimal", seed)
	}
	assert.Greater(t, proofs, 400)
	assert.Greater(t, conflicts, 30)
}

// proveAlone gives the prover no help, and turns so short that each of its methods is cut off.
func proveAlone(t *testing.T, n *Network, least, seed uint64) {
	c := newContest(context.Background(), wire(n), Search{Seed: seed, Flips: math.MaxInt32})
	c.atoms = 1
	c.hold([]turn{{nil, 1}, {nil, 2}, {nil, 3}, {nil, 5}})
	require.Equal(t, Penalty{Soft: least}, c.result.Penalty, "seed %d", seed)
	require.Equal(t, least, c.bound.Load(), "seed %d", seed)
}

func pigeons(holes int, pairwise bool) *Network {
	n := &Network{Atoms: (holes + 1) * holes}
	out := make([][]Literal, holes)
	for pigeon := 0; pigeon <= holes; pigeon++ {
		var some []Literal
		for hole := range out {
			in := Is(pigeon*holes+hole, true)
			for _, other := range out[hole] {
				if pairwise {
					n.Add([]Literal{in.Not(), other}, 1, Hard)
				}
			}
			some, out[hole] = append(some, in), append(out[hole], in.Not())
		}
		n.Add(some, 1, Hard)
	}
	for _, literals := range out {
		if !pairwise {
			n.Add(literals, holes, Hard)
		}
	}
	return n
}

func TestPigeonsAreRefuted(t *testing.T) {
	for _, n := range []*Network{pigeons(7, true), pigeons(40, false)} { // by learning, and by counting
		result := n.Solve(context.Background(), Search{Jobs: 2})
		assert.True(t, result.Impossible())
		assert.Len(t, n.Conflict(context.Background(), func(int) int { return 0 }), len(n.Constraints))
	}
}

// knapsack has values that follow the weights, and returns the best value too.
func knapsack(random *Random, items, noise int) (n *Network, total, best uint64) {
	n = &Network{Atoms: items}
	var terms []Term
	var weight int64
	values := make([]uint64, items)
	for item := range values {
		size := 1 + random.Below(1000)
		values[item] = uint64(size + 100 - noise + random.Below(2*noise+1))
		n.Add([]Literal{Is(item, true)}, 1, values[item])
		terms, weight, total = append(terms, Term{Is(item, false), int64(size)}), weight+int64(size), total+values[item]
	}
	table := make([]uint64, weight/3+1)
	for item, t := range terms {
		for room := weight / 3; room >= t.Size; room-- {
			table[room] = max(table[room], table[room-t.Size]+values[item])
		}
	}
	n.AddSum(terms, weight-weight/3, Hard)
	return n, total, table[weight/3]
}

func TestKnapsacksComeNearTheOptimumOnAnyJobs(t *testing.T) {
	for seed := uint64(0); seed < 4; seed++ {
		random := NewRandom(seed, 6)
		n, total, best := knapsack(&random, 40<<seed, int(seed%2*50))
		result := n.Solve(context.Background(), Search{Seed: seed, Flips: 300_000})
		assert.InEpsilon(t, best, total-result.Penalty.Soft, 1e-3)
		assert.GreaterOrEqual(t, total-result.Bound, best)
		assert.Equal(t, result, n.Solve(context.Background(), Search{Seed: seed, Flips: 300_000, Jobs: 3}))
	}
}

func TestEnergyOfSumsHasMeanZero(t *testing.T) {
	for seed := uint64(0); seed < 30; seed++ {
		random := NewRandom(seed, 7)
		n := randomSums(&random, 6)
		synapses := n.Synapses(Abdullah, 6)
		everyState(6, func(state []bool) {
			energy := 0.0
			for _, synapse := range synapses {
				energy += synapse.Energy(state)
			}
			require.InDelta(t, energy, n.Energy(state), 1e-5)
		})
	}
}
