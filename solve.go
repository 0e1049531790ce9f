package fzr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// Solving says how to relax a hopfield block, as the flags of fzr solve do. Each zero value is the model's own.
type Solving struct {
	Variable string        // that the block defines; "" for the last block to run
	Time     time.Duration // search for so long, in place of the model's flips
	Flips    int64         // the most to make
	Method   string        // "focused", "plain" or "fuzzy"
	Seed     uint64
	// Improved hears of each state that is better than all before it.
	Improved func(hardViolations int64, cost float64)
}

// Solution is the best state that a search has found.
type Solution struct {
	Solved bool    // it violates no hard clause
	Proved bool    // no state is better; if it is not solved, none is
	Cost   float64 // the weight of the soft clauses that it violates
	Facts  []Fact  // its true atoms, if it is solved
	Bound  float64 // no solution costs less
	// Conflict names hard statements that cannot all hold, with their facts, if it is proved and not solved.
	Conflict []Proof
}

// Solve relaxes a hopfield block for one record. The search ends when nothing better can
// exist, after its flips or its time, or once the context is done, with the best so far.
func (m *Model) Solve(ctx context.Context, in Record, how Solving) (Solution, error) {
	start, method := time.Now(), slices.Index(hopfield.MethodNames, how.Method)
	if how.Method != "" && method < 0 {
		return Solution{}, fmt.Errorf("the method is one of %q, not %q", hopfield.MethodNames, how.Method)
	} else if how.Time < 0 || how.Flips < 0 {
		return Solution{}, errors.New("the time and the flips cannot be negative")
	}
	block, err := m.program.HopfieldBlock(how.Variable)
	if err != nil {
		return Solution{}, err
	}
	machine := m.borrow(ctx)
	defer m.giveBack(machine)
	if err := machine.SetMap(in); err != nil {
		return Solution{}, err
	}
	network, err := machine.Ground(block, nil)
	if err != nil {
		return Solution{}, err
	}
	ctx, search, stop := network.SearchWithin(ctx, start, how.Time, how.Flips)
	defer stop()
	if method >= 0 {
		search.Method = hopfield.Method(method)
	}
	if how.Seed != 0 {
		search.Seed = how.Seed
	}
	if how.Improved != nil {
		search.Improved = func(p hopfield.Penalty) { how.Improved(p.Hard, network.Unit()*float64(p.Soft)) }
	}
	result := network.Solve(ctx, search)
	solution := Solution{
		Solved: result.Solved(), Proved: result.Proved, Cost: network.Cost(result.State), Bound: network.Least(&result),
		Facts: data.FactsOf(slices.Values(network.TrueAtoms(&result))),
	}
	if result.Impossible() {
		solution.Conflict = network.Report(&result).Proofs
	}
	return solution, nil
}
