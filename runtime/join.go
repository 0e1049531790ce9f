package runtime

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/joins"
)

// A joiner is what a machine's joins work in. Its Owner is the machine.
type joiner struct {
	join.Joiner
	prover *proof.Prover // nil until something is described
	given  [facts.MaxArity]facts.Cell
}

func tabulator() joins.Tabulator {
	return joins.Tabulator{
		Work:  func(step *plan.Operate) join.Move { return work(operateOperation(step)) },
		Watch: func(clause *plan.Clause, bound []join.Binding) join.Watcher { return &watcher{clause, bound} },
	}
}

func joinOperation(step join.Step) operation {
	run := step.Link()
	return func(m *Machine) error { return run(&m.joiner.Joiner) }
}

func deduceOperation(step *plan.Deduce) operation { return joinOperation(tabulator().Deduce(step)) }

func askOperation(step *plan.Ask) operation { return joinOperation(tabulator().Ask(step)) }

// work is a step within a clause.
type work operation

// Link implements join.Move.
func (run work) Link(next join.Next) join.Next {
	return func(j *join.Joiner, degree float64) {
		if err := run(j.Owner.(*Machine)); err != nil {
			j.DB.Fail("finds that " + err.Error())
		}
		next(j, degree)
	}
}

// A watcher tells a Coverage and the prover of a clause's derivations.
type watcher struct {
	clause *plan.Clause
	bound  []join.Binding
}

// Derived implements join.Watcher.
func (w *watcher) Derived(j *join.Joiner, degree float64, row []facts.Cell, provable bool) {
	m := j.Owner.(*Machine)
	if m.derived != nil && degree > 0 {
		m.derived[w.clause] = true
	}
	if written := w.clause.Recorded(); j.Prover != nil && written != nil {
		recorder := join.Recorder{Clause: m.legend().Clauses[written], Bound: w.bound}
		recorder.Derived(j, degree, row, provable)
	}
}
