package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

type hopfieldBlock struct {
	step    *plan.Hopfield
	outcome *ground.Outcome // of the last search, which may stand for later records
	wanted  *Network        // if set, a run only grounds this, and ends
}

func (b *hopfieldBlock) run(m *Machine) error {
	if b.wanted != nil {
		return b.wanted.ground()
	}
	outcome, err := b.step.Block.Run(m.Database(), m.frame, m.seedOf(b.step), m.Options.Jobs)
	if b.outcome = cmp.Or(outcome, b.outcome); m.tracing {
		m.keep(b.step.Variable, b.outcome)
	}
	return err
}

func (m *Machine) seedOf(step *plan.Hopfield) uint64 {
	if m.Options.Seed != nil {
		return *m.Options.Seed
	}
	return step.Block.Search.Seed
}

// Network is a hopfield block as one record grounds it.
type Network struct {
	*ground.Grounding
	Step    *plan.Hopfield
	machine *Machine
	traced  func() (*Network, error) // grounds it again, with a record of the derivations; may be nil
}

var errGround = errors.New("the block is ground")

// Ground takes the record as far as a block, as Run would, and returns its network
// unsolved. It leaves the machine and the state as they were.
func (m *Machine) Ground(step *plan.Hopfield, state State) (*Network, error) {
	twin := m.twin()
	copy(twin.Inputs(), m.Inputs())
	twin.Given = slices.Clone(m.Given) // the machine may go on to another record
	for i, fact := range twin.Given {
		twin.Given[i].Args = slices.Clone(fact.Args)
	}
	n, err := twin.network(step, func() error { return twin.Run(state) })
	if n != nil {
		n.traced = func() (*Network, error) {
			again := twin.twin()
			copy(again.Inputs(), twin.Inputs())
			return again.network(step, func() error { return again.RunTraced(state) })
		}
	}
	return n, err
}

// GroundAgain returns the network that the last successful Run solved.
func (m *Machine) GroundAgain(step *plan.Hopfield) (*Network, error) {
	hasLearned := func(step plan.Step) bool { // from this record, so it would now answer otherwise
		engineStep, learns := step.(plan.EngineStep)
		if learns {
			_, learns = m.blockOf(engineStep).(learner)
		}
		return learns
	}
	s := &Sweep{twin: m.twin()}
	s.operations = append([]operation{begin}, s.assemble(slices.DeleteFunc(slices.Clone(m.Model.Steps), hasLearned), m.frame)...)
	return s.twin.network(step, func() error {
		_, err := s.At()
		return err
	})
}

// network makes a run end at a block.
func (m *Machine) network(step *plan.Hopfield, run func() error) (*Network, error) {
	n := &Network{Step: step, machine: m}
	m.blockOf(step).(*hopfieldBlock).wanted = n
	if err := run(); !errors.Is(err, errGround) {
		return nil, err
	}
	return n, nil
}

func (n *Network) ground() (err error) {
	if n.Grounding, err = n.Step.Block.Ground(n.machine.Database(), n.machine.frame); err != nil {
		return err
	}
	if n.Grounding == nil {
		return fmt.Errorf("%s has %w, since %s", lang.Quote(n.Step.Variable.Name), ErrNoValue, n.machine.Database().Wanting(n.Step.Block.Task.Reads...))
	}
	return errGround
}

// Search is how the block and the machine's options say to search.
func (n *Network) Search() hopfield.Search {
	search := n.Step.Block.Search
	search.Seed, search.Jobs = n.machine.seedOf(n.Step), n.machine.Options.Jobs
	return search
}

// Fact returns an atom.
func (n *Network) Fact(atom int) plan.Fact {
	relation, row := n.Atom(atom)
	return plan.Fact{Relation: n.machine.Model.Relations[relation], Args: n.machine.values(nil, row), Degree: 1}
}

// TrueAtoms is the block's value, in the order of Machine.Facts. It is empty unless solved.
func (n *Network) TrueAtoms(result *hopfield.Result) (atoms []plan.Fact) {
	for atom, truth := range result.State {
		if truth && result.Solved() {
			atoms = append(atoms, n.Fact(atom))
		}
	}
	slices.SortStableFunc(atoms, func(a, b plan.Fact) int { return cmp.Compare(a.Relation.Name, b.Relation.Name) })
	return atoms
}

// Weights multiplies out the constraints of at most order atoms.
func (n *Network) Weights(learning hopfield.Learning, order int) *plan.Weights {
	weights := &plan.Weights{Order: order}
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
		weights.Synapses = append(weights.Synapses, plan.Synapse{Atoms: atoms, Weight: synapse.Weight})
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

// Report says what a search has shown, with the statements that conflict or that its state violates.
func (n *Network) Report(result *hopfield.Result) Finding {
	withFacts := false
	if result.Impossible() && n.traced != nil && n.Step.Numbered == nil { // only a conflict is worth the record of its facts
		if again, _ := n.traced(); again != nil && reflect.DeepEqual(again.Network, n.Network) {
			n, withFacts = again, true
		}
	}
	found := n.cause().Report(proof.Of(n.machine.view()), &ground.Outcome{Grounding: n.Grounding, Result: *result}, withFacts)
	found.Summary = lang.Quote(n.Step.Variable.Name) + ": " + found.Summary
	return found
}

// Violations lists the clauses that a state violates, the heaviest first. A
// reason's degree is its weight in the energy.
func (n *Network) Violations(state []bool) []Reason {
	return n.cause().Violations(proof.Of(n.machine.view()), n.Grounding, state)
}

func (n *Network) cause() *ground.Cause {
	return n.machine.legend().Variable(n.Step.Variable).Cause.(*ground.Cause)
}

// Preground returns the model as it is best generated: each hopfield block that
// needs no input holds its network and weights, and has no joins left to do.
// A network too large for Go source stays as it is.
func Preground(model *plan.Model, options Options) (*plan.Model, error) {
	const mostLiterals, mostTerms = 50_000, 20_000
	result := *model
	result.Steps, result.ExplainSteps = slices.Clone(model.Steps), model.Steps
	for _, step := range model.HopfieldSteps() {
		needed := *model
		if needed.Steps, needed.Details = model.StepsToGround(step), nil; needed.Steps == nil {
			continue
		}
		m := NewProgram(&needed).NewMachine()
		m.Options = options
		n, err := m.Ground(step, nil)
		if err != nil {
			return nil, err
		}
		if len(n.Literals)+len(n.Constraints) <= mostLiterals {
			held := *step
			held.Block.Grounded, held.Weights = n.Network, n.Weights(hopfield.Abdullah, n.OrderWithin(UsualOrder, mostTerms))
			result.Steps[slices.Index(result.Steps, plan.Step(step))] = &held
			result.Steps = dropJoins(result.Steps, &held.Block)
		}
	}
	return &result, nil
}

// dropJoins removes a block's statements, and the steps that served only them.
func dropJoins(steps []plan.Step, block *ground.Block) []plan.Step {
	needless := map[int]bool{}
	for _, relation := range block.Task.Reads {
		needless[relation] = true
	}
	for _, choice := range block.Choices {
		delete(needless, choice.Domain)
	}
	block.Statements = nil
	return slices.DeleteFunc(steps, func(step plan.Step) bool {
		deduce, ok := step.(*plan.Deduce)
		return ok && needless[deduce.Task.Derives[0]]
	})
}
