package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/ground"
	"github.com/fzr-lang/fzr/runtime/kernel/hopfield"
)

func init() { engines["hopfield"] = relaxOperation }

func relaxOperation(engineStep ir.EngineStep) operation {
	step := engineStep.(*ir.Relax)
	return func(m *Machine) error {
		if wanted, ok := m.Options.Engine.(*Network); ok && wanted.Step == step {
			return wanted.ground()
		}
		outcome, err := step.Block.Run(m.Database(), m.frame, m.seedOf(step), m.Options.Jobs)
		if m.outcomes == nil {
			m.outcomes = map[*ir.Relax]*ground.Outcome{}
		}
		if outcome != nil {
			m.outcomes[step] = outcome
		}
		if m.tracing {
			m.keep(step.Variable, m.outcomes[step])
		}
		return err
	}
}

func (m *Machine) seedOf(step *ir.Relax) uint64 {
	if m.Options.Seed != nil {
		return *m.Options.Seed
	}
	return step.Block.Search.Seed
}

// Network is a hopfield block as one record grounds it.
type Network struct {
	*ground.Grounding
	Step    *ir.Relax
	machine *Machine
}

var errGround = errors.New("the block is ground")

// Ground takes the record as far as a block, and returns its network unrelaxed.
// It leaves the machine as it was.
func (m *Machine) Ground(step *ir.Relax) (*Network, error) {
	twin := m.NewMachine()
	n := &Network{Step: step, machine: twin}
	copy(twin.Inputs(), m.Inputs())
	twin.Given, twin.names, twin.Options, twin.signals.samples = m.Given, m.names, m.Options, m.signals.samples
	twin.Options.Engine = n
	if err := twin.Run(nil); !errors.Is(err, errGround) {
		return nil, err
	}
	return n, nil
}

func (n *Network) ground() (err error) {
	if n.Grounding, err = n.Step.Block.Ground(n.machine.Database(), n.machine.frame); err != nil {
		return err
	}
	if n.Grounding == nil {
		return fmt.Errorf("%s has no network, since something that it reads has no value", lang.Quote(n.Step.Variable.Name))
	}
	return errGround
}

// Search is how the block and the machine's options say to relax.
func (n *Network) Search() hopfield.Search {
	search := n.Step.Block.Search
	search.Seed, search.Jobs = n.machine.seedOf(n.Step), n.machine.Options.Jobs
	return search
}

// Fact returns an atom.
func (n *Network) Fact(atom int) ir.Fact {
	relation, row := n.Atom(atom)
	return ir.Fact{Relation: n.machine.Model.Relations[relation], Args: n.machine.values(nil, row), Degree: 1}
}

// TrueAtoms is the block's value, in the order of Machine.Facts. It is empty unless solved.
func (n *Network) TrueAtoms(result *hopfield.Result) (atoms []ir.Fact) {
	for atom, truth := range result.State {
		if truth && result.Solved() {
			atoms = append(atoms, n.Fact(atom))
		}
	}
	slices.SortStableFunc(atoms, func(a, b ir.Fact) int { return cmp.Compare(a.Relation.Name, b.Relation.Name) })
	return atoms
}

// Weights multiplies out the constraints of at most order atoms.
func (n *Network) Weights(learning hopfield.Learning, order int) *ir.Weights {
	weights := &ir.Weights{Order: order}
	_, weights.Factored = n.Expansion(order)
	names := make([]string, n.Atoms)
	for _, synapse := range n.Synapses(learning, order) {
		atoms := make([]string, len(synapse.Atoms))
		for i, atom := range synapse.Atoms {
			if names[atom] == "" {
				names[atom] = n.Fact(atom).Atom()
			}
			atoms[i] = names[atom]
		}
		weights.Synapses = append(weights.Synapses, ir.Synapse{Atoms: atoms, Weight: synapse.Weight})
	}
	return weights
}

// OrderWithin returns the greatest order, up to one that is wanted, at which
// Weights has at most so many terms to sum.
func (n *Network) OrderWithin(order int, terms float64) int {
	for ; order > 0; order-- {
		if needed, _ := n.Expansion(order); needed <= terms {
			break
		}
	}
	return order
}

// UsualOrder is the length up to which a constraint's weights are worth reading.
const UsualOrder = 8

// Preground returns the model as it is best generated: each hopfield block that
// needs no input holds its network and weights, and has no joins left to do.
// A network too large for Go source stays as it is.
func Preground(model *ir.Model, options Options) (*ir.Model, error) {
	const mostLiterals, mostTerms = 50_000, 20_000
	result := *model
	result.Steps, result.Unheld = slices.Clone(model.Steps), model.Steps
	for _, step := range model.Networks() {
		needed := *model
		if needed.Steps, needed.Details = model.StepsToGround(step), nil; needed.Steps == nil {
			continue
		}
		m := NewProgram(&needed).NewMachine()
		m.Options = options
		n, err := m.Ground(step)
		if err != nil {
			return nil, err
		}
		if len(n.Literals)+len(n.Constraints) <= mostLiterals {
			held := *step
			held.Block.Held, held.Weights = n.Network, n.Weights(hopfield.Abdullah, n.OrderWithin(UsualOrder, mostTerms))
			result.Steps[slices.Index(result.Steps, ir.Step(step))] = &held
			result.Steps = dropJoins(result.Steps, &held.Block)
		}
	}
	return &result, nil
}

// dropJoins removes a block's statements, and the steps that served only them.
func dropJoins(steps []ir.Step, block *ground.Block) []ir.Step {
	needless := map[int]bool{}
	for _, relation := range block.Task.Reads {
		needless[relation] = true
	}
	for _, choice := range block.Choices {
		delete(needless, choice.Domain)
	}
	block.Statements = nil
	return slices.DeleteFunc(steps, func(step ir.Step) bool {
		deduce, ok := step.(*ir.Deduce)
		return ok && needless[deduce.Task.Derives[0]]
	})
}
