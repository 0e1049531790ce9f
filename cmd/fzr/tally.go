package main

import (
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
	"github.com/fzr-lang/fzr/stdlib"
)

// mostRecordFaults is how many bad records get a message. The rest are counted.
const mostRecordFaults = 100

// A tally is what stderr must say about some records.
type tally struct {
	outputs                               []*plan.Variable
	proofs                                []plan.Slot // the attributes named proved
	records, bad, clamped, unproved, full int
	undecided                             []int // for each output
	faults                                []error
}

func newTally(model *plan.Model) *tally {
	t := &tally{outputs: model.Outputs, undecided: make([]int, len(model.Outputs))}
	for _, v := range model.Variables {
		for _, attribute := range v.Attributes {
			if attribute.Name == "proved" {
				t.proofs = append(t.proofs, attribute.Slot)
			}
		}
	}
	return t
}

// count adds the record that the machine has just run, or failed to.
func (t *tally) count(m *runtime.Machine, err error) {
	if t.records++; err != nil {
		if t.bad++; t.bad <= mostRecordFaults {
			t.faults = append(t.faults, err)
		}
		return
	}
	if m.IsFull() {
		t.full++
	}
	if m.Clamped() {
		t.clamped++
	}
	if slices.ContainsFunc(t.proofs, func(slot plan.Slot) bool { return m.Frame()[slot] == 0 }) {
		t.unproved++
	}
	for i, v := range t.outputs {
		if math.IsNaN(m.Frame()[v.Given]) {
			t.undecided[i]++
		}
	}
}

// add takes in the tally of the next batch, and prints its faults.
func (t *tally) add(batch *tally) {
	for _, fault := range batch.faults[:min(len(batch.faults), max(0, mostRecordFaults-t.bad))] {
		fmt.Fprintln(os.Stderr, fault)
	}
	t.records, t.bad, t.clamped = t.records+batch.records, t.bad+batch.bad, t.clamped+batch.clamped
	t.unproved, t.full = t.unproved+batch.unproved, t.full+batch.full
	for i, n := range batch.undecided {
		t.undecided[i] += n
	}
}

// report prints the counts, and returns errReported if a record was bad.
func (t *tally) report() error {
	say := func(n int, what string) {
		if n > 0 {
			fmt.Fprintf(os.Stderr, "fzr: %d of %d records: %s\n", n, t.records, lang.Printable(what))
		}
	}
	say(t.clamped, "an input was clamped to its range")
	say(t.unproved, "a search spent its budget, so its result is the best found and unproved; the block's settings can raise it")
	say(t.full, "a memory was full, so the nearest category learned a new pattern; raise the block's max_categories")
	for i, v := range t.outputs {
		what := lang.Quote(v.Name) + " could not be computed"
		if engine := stdlib.Engines.Find(v.Engine); engine != nil && engine.Undecided != "" {
			what = fmt.Sprintf(engine.Undecided, lang.Quote(v.Name))
		} else if v.Infer != nil {
			what = "no rule fired for " + lang.Quote(v.Name)
		}
		if v.Default != nil {
			what += ", so its default applied"
		}
		say(t.undecided[i], what)
	}
	switch {
	case t.bad == 0:
		return nil
	case t.bad > mostRecordFaults:
		say(t.bad, fmt.Sprintf("bad, and left without outputs; the first %d are named above", mostRecordFaults))
	case t.records > 1:
		say(t.bad, "bad, and left without outputs")
	}
	return errReported
}
