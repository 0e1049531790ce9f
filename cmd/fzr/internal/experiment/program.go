package experiment

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// rounding is far below any true difference in energy, where a clause weighs about 1.
const rounding = 1e-6

// A program is one network of an experiment.
type program struct {
	network *hopfield.Network
	learned *hopfield.Network // what the neurons relax, which few events leave unlike the clauses
	random  hopfield.Random   // of its first states
	model   []bool            // a global minimum
	least   float64           // its energy
	blend   *hopfield.Blend

	// Of a random program.
	heads    []hopfield.Literal // of each clause
	synapses []hopfield.Synapse
	touching [][]hopfield.Synapse // by atom

	// Of a given one, whose constraints may be too long to multiply out.
	constraints [][]int // by atom
	hard        float64 // the weight of a hard one
}

func (e Hopfield) newProgram(combination int) *program {
	p := &program{random: hopfield.NewRandom(e.Seed, uint64(combination))}
	if e.Given != nil {
		p.take(e.Given)
	} else {
		p.invent(e)
	}
	p.blend, p.least = hopfield.NewBlend(p.learned), p.network.Energy(p.model)
	return p
}

func (p *program) take(given *Problem) {
	p.network, p.model, p.hard = given.Network, given.Best, given.HardWeight()
	p.learned = p.network
	p.constraints = make([][]int, given.Atoms)
	for c := range given.Constraints {
		for _, literal := range slices.Compact(slices.Clone(given.Of(c))) {
			p.constraints[literal.Atom()] = append(p.constraints[literal.Atom()], c)
		}
	}
}

// invent draws Horn clauses, with a model that makes every head true.
func (p *program) invent(e Hopfield) {
	p.network, p.model = &hopfield.Network{Atoms: e.Neurons}, make([]bool, e.Neurons)
	p.random.Scatter(p.model)
	for atom := range p.model {
		p.model[atom] = p.model[atom] || !e.Shuffled
	}
	for i, count := range e.Clauses {
		for range count {
			p.addClause(i + 1)
		}
	}
	if e.Learning == hopfield.Hebb && e.Events > 0 {
		p.learned = p.rehearse(e.Events, hopfield.NewRandom(uint64(p.random), 0))
		p.synapses = p.learned.Synapses(hopfield.Abdullah, len(e.Clauses))
	} else {
		p.learned, p.synapses = p.network, p.network.Synapses(e.Learning, len(e.Clauses))
	}
	p.touching = make([][]hopfield.Synapse, e.Neurons)
	for _, synapse := range p.synapses {
		for _, atom := range synapse.Atoms {
			p.touching[atom] = append(p.touching[atom], synapse)
		}
	}
}

func (p *program) addClause(order int) {
	var atoms []int
	var literals []hopfield.Literal
	for len(atoms) < order {
		if atom := p.random.Below(len(p.model)); !slices.Contains(atoms, atom) {
			isHead := len(atoms) == 0
			atoms, literals = append(atoms, atom), append(literals, hopfield.Is(atom, p.model[atom] == isHead))
		}
	}
	p.network.Add(literals, 1, hopfield.Hard)
	p.heads = append(p.heads, literals[0])
}

// rehearse is Hebb's rule on random assignments that satisfy each clause. An event adds
// λ·ΠS to each synapse, the opposite of what the clause that forbids it would add. So
// the weights tend to Wan Abdullah's as the events grow. Fuzzy relaxation needs positive costs,
// so an assignment costs what it lacks of the most frequent, which shifts the energy by a constant.
func (p *program) rehearse(events int, random hopfield.Random) *hopfield.Network {
	seen := &hopfield.Network{Atoms: p.network.Atoms}
	var shares []float64
	for c := range p.network.Constraints {
		clause := p.network.Of(c)
		times := make([]int, 1<<len(clause)) // by the set of literals that hold
		for range events {
			times[1+random.Below(len(times)-1)]++
		}
		most := slices.Max(times)
		for holding, n := range times {
			if weight := (most - n) * (len(times) - 1); seen.Add(forbidding(clause, holding), 1, uint64(weight)) {
				shares = append(shares, float64(weight)/float64(events))
			}
		}
	}
	seen.Costs = shares
	return seen
}

// forbidding returns the clause that fails just where a set of another's literals hold.
func forbidding(clause []hopfield.Literal, holding int) []hopfield.Literal {
	clause = slices.Clone(clause)
	for i := range clause {
		if holding>>i&1 == 1 {
			clause[i] = clause[i].Not()
		}
	}
	return clause
}

// opposes reports that a neuron's field has the other sign than its state. The
// energy of its synapses is −S·h.
func (p *program) opposes(atom int, state []bool) bool {
	if p.constraints != nil {
		before := p.violation(atom, state)
		state[atom] = !state[atom]
		after := p.violation(atom, state)
		state[atom] = !state[atom]
		return after < before
	}
	energy := 0.0
	for _, synapse := range p.touching[atom] {
		energy += synapse.Energy(state)
	}
	return energy > rounding
}

// violation is the weight that a state misses of an atom's constraints.
func (p *program) violation(atom int, state []bool) (sum float64) {
	for _, c := range p.constraints[atom] {
		weight := p.hard
		if p.network.Constraints[c].Weight != hopfield.Hard {
			weight = p.network.CostOf(c)
		}
		sum += weight * float64(p.network.Missed(c, state))
	}
	return sum
}

// distance counts the neurons that part a state from a global minimum. In a Horn
// program, those are the heads that forward chaining sets.
func (p *program) distance(state []bool) (flips int) {
	if p.constraints != nil {
		return p.distanceFromBest(state)
	}
	state = slices.Clone(state)
	for before := -1; before < flips; {
		before = flips
		for c, head := range p.heads {
			if p.network.Missed(c, state) > 0 {
				state[head.Atom()] = head.Positive()
				flips++
			}
		}
	}
	return flips
}

func (p *program) distanceFromBest(state []bool) (flips int) {
	if p.network.Energy(state) <= p.least+rounding {
		return 0 // it is another minimum
	}
	for atom, truth := range state {
		if truth != p.model[atom] {
			flips++
		}
	}
	return flips
}
