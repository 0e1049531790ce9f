package lab

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/experiment"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// The limits of a model's own network in the simulator.
const (
	maxNeurons  = 1000
	maxLiterals = 100_000
	searchTime  = 3 * time.Second // for its best state
)

// parameters set up the simulator, under the names of the paper.
type parameters struct {
	NN, NC1, NC2, NC3                int
	RELAX, COMBMAX, NCHCHECK, NH, NT int
	TOL                              float64
	Hebb, Fuzzy, Shuffled            bool
	Seed                             uint64

	Network string // a hopfield block's variable, or "" for random programs
	Record  choice // that grounds the block
}

func (p parameters) check() error {
	for _, limit := range []struct {
		name         string
		x, low, high float64
	}{
		{"NN", float64(p.NN), 3, 200},
		{"NC1", float64(p.NC1), 0, 1000},
		{"NC2", float64(p.NC2), 0, 1000},
		{"NC3", float64(p.NC3), 0, 1000},
		{"RELAX", float64(p.RELAX), 1, 100},
		{"COMBMAX", float64(p.COMBMAX), 1, 1000},
		{"NCHCHECK", float64(p.NCHCHECK), 1, 100},
		{"NH", float64(p.NH), 0, 1000},
		{"NT", float64(p.NT), 1, 1000},
		{"TOL", p.TOL, 0, 1e9},
	} {
		if limit.x < limit.low || limit.x > limit.high {
			return fmt.Errorf("%s lies in %s..%s", limit.name, lang.FormatNumber(limit.low), lang.FormatNumber(limit.high))
		}
	}
	return nil
}

// experiment returns what the parameters describe, with the names of its neurons.
func (s *Server) experiment(ctx context.Context, p parameters) (e experiment.Hopfield, names []string, err error) {
	if err := p.check(); err != nil {
		return e, nil, err
	}
	e = experiment.Hopfield{
		Neurons: p.NN, Clauses: []int{p.NC1, p.NC2, p.NC3}, Combinations: p.COMBMAX, Trials: p.NT, Tolerance: p.TOL,
		Events: p.NH, Sweeps: p.RELAX, Checks: p.NCHCHECK, Fuzzy: p.Fuzzy, Shuffled: p.Shuffled, Seed: p.Seed,
	}
	if p.Hebb {
		e.Learning = hopfield.Hebb
	}
	if p.Network != "" {
		e.Combinations = 1
		e.Given, names, err = s.problem(ctx, p.Network, p.Record)
		return e, names, err
	}
	for atom := range p.NN {
		names = append(names, fmt.Sprint("x", atom+1))
	}
	return e, names, nil
}

// problem grounds one of the model's blocks, and searches as the model would.
func (s *Server) problem(ctx context.Context, variable string, record choice) (*experiment.Problem, []string, error) {
	b, err := s.current()
	if err != nil {
		return nil, nil, err
	}
	steps := b.Model.HopfieldSteps()
	i := slices.IndexFunc(steps, func(step *plan.Hopfield) bool { return step.Variable.Name == variable })
	if i < 0 {
		return nil, nil, fmt.Errorf("no hopfield block defines %s", lang.Quote(variable))
	}
	machine, state, err := b.prepare(ctx, record)
	if err != nil {
		return nil, nil, err
	}
	n, err := machine.Ground(steps[i], state)
	switch {
	case err != nil:
		return nil, nil, err
	case n == nil || n.Atoms == 0:
		return nil, nil, fmt.Errorf("%s has no neurons for the present record", lang.Quote(variable))
	case n.Atoms > maxNeurons || len(n.Literals) > maxLiterals:
		return nil, nil, fmt.Errorf("the simulator is limited to %d neurons and %d literals, and %s has %d and %d",
			maxNeurons, maxLiterals, lang.Quote(variable), n.Atoms, len(n.Literals))
	}
	names := make([]string, n.Atoms)
	for atom := range names {
		names[atom] = n.Fact(atom).Atom()
	}
	search, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	return &experiment.Problem{Network: n.Network, Best: n.Solve(search, n.Search()).State}, names, ctx.Err()
}
