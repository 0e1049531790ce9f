// Package check is the checker: it declares a model's names, checks its statements and
// lowers them to the steps of a plan, in one pass. A variable is defined when it is first
// needed, so the steps come out in dependency order, and a cycle shows as a variable that
// needs itself. A fault is recorded and the work goes on, so one run reports them all.
//
// Each file lowers one thing:
//
//	variables    declare, setting, define, term, literal, bound
//	expressions  operand, number (with functions), condition, category, text
//	rules        rule, table, premise, conclude, option, degree, interval, rows, weighted
//	clauses      relation, column, clause, body, aggregate, stratum, query
//	tests        test_block
//	names        lookup, hint, record, resolve
//
// A new statement is collected in [Checker.Declare]. One that means several rules or clauses
// is best spelled out as those, as a table is. A new kind of value starts in declareUniverse.
//
// What is exported here is all that the linker and the engines may touch; engine.go has the
// part that is made for engines.
package compiler

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// A compiler checks one model, and makes its plan.
type compiler struct {
	model     *plan.Model
	faults    lang.Diagnostics
	variables map[string]*variable
	relations map[string]*relation
	members   map[string]string // for hints: the outputs of used models, from the bare name to a qualified one
	record    *symbol.Record    // nil unless someone asks what the names refer to
	namesOnly bool              // no plan is wanted, so its tables are not made

	engines    engineList
	numbered   []*relation        // with those that have no name of their own
	gathered   map[plan.Slot]bool // the results of aggregates within clauses
	defining   []string           // the chain of names whose definitions are under way
	topGroup   *group
	strays     []*rule                    // rules with a faulty conclusion
	conditions map[conditionKey]condition // rules share them
	queued     []func()                   // checks that serve only the record
}

// newCompiler returns a checker that knows the given engines.
func newCompiler(engines engineList) *compiler {
	return &compiler{
		model: &plan.Model{One: -1, Named: map[string]*plan.Variable{}}, variables: map[string]*variable{}, relations: map[string]*relation{},
		engines: engines, gathered: map[plan.Slot]bool{}, topGroup: newGroup(nil), conditions: map[conditionKey]condition{},
	}
}

// fresh returns a checker with the same engines, for another model.
func (c *compiler) fresh() *compiler { return newCompiler(c.engines) }

// declareAll learns every name, and defines nothing. The statements are the file's own,
// and then any that are linked in.
func (c *compiler) declareAll(file *lang.File, statements []lang.Statement) {
	c.model.File, c.model.Statements = file, statements
	if file.Source != nil {
		c.model.Name = file.Source.ModelName()
	}
	for _, statement := range statements {
		switch declaration := statement.(type) {
		case *lang.Variable:
			c.declare(declaration)
		case *lang.Relations:
			c.declareRelations(declaration)
		}
	}
	c.checkOutputColumns()
	c.collectClauses(statements)
	c.declareEngines()
	c.inheritElements()
	c.inferColumns()
	for _, r := range c.numbered {
		c.checkName(r)
	}
	c.collectRules(statements, c.topGroup)
	for _, input := range c.model.Inputs {
		input.Given = c.cells(input, "")
	}
}

// defineAll plans all that is declared, and the file's tests.
func (c *compiler) defineAll() {
	for _, v := range slices.Concat(c.model.Inputs, c.model.Variables) {
		c.define(c.variables[v.Name], v)
	}
	c.defineRelations()
	for _, r := range c.strays {
		c.lowerConditions(r)
	}
	c.finishVariables()
	c.compileTests(c.model.File.Statements)
	if c.planning() {
		c.setDetailsAside()
	}
	c.finishRecord()
}

// slot adds a slot to the frame.
func (c *compiler) slot(name string) plan.Slot {
	c.model.Slots = append(c.model.Slots, name)
	return plan.Slot(len(c.model.Slots) - 1)
}

// cells adds a slot for each of a variable's cells, and returns the first.
func (c *compiler) cells(v *plan.Variable, suffix string) plan.Slot {
	first := c.slot(strings.TrimSpace(v.Name + " " + suffix))
	for range v.Cells() - 1 {
		c.slot("")
	}
	return first
}

// emit adds a step to the plan.
func (c *compiler) emit(step plan.Step) { c.model.Steps = append(c.model.Steps, step) }

// store returns a slot that holds e.
func (c *compiler) store(name string, e plan.Expr) plan.Slot {
	if slot, ok := e.(plan.Slot); ok {
		return slot
	}
	slot := c.slot(name)
	c.emit(&plan.Assign{To: slot, Value: e})
	return slot
}

// progress is how far the definition of a variable or a term has come.
type progress uint8

// The stages of a definition.
const (
	undefined progress = iota
	underway
	defined
)

// maxChain bounds the depth to which definitions wait for one another.
const maxChain = 10_000

// once runs a definition unless it is done, and reports a cycle, with any cure,
// if it is under way.
func (c *compiler) once(state *progress, name, cure string, use lang.Node, definition func()) bool {
	switch {
	case *state == underway:
		chain := append(slices.Clone(c.defining[slices.Index(c.defining, name):]), name)
		c.faults.Errorf(use, "cycle", "%s depends on itself: %s", name, strings.Join(chain, " → ")).Hint = cure
		return false
	case *state == undefined && len(c.defining) > maxChain:
		c.faults.Errorf(use, "limit", "more than %d variables wait for one another here", maxChain).
			Hintf("declare each before those that read it")
		return false
	case *state == undefined:
		*state, c.defining = underway, append(c.defining, name)
		definition()
		*state, c.defining = defined, c.defining[:len(c.defining)-1]
	}
	return true
}

// setDetailsAside moves the assignments that nothing needs out of the main steps.
func (c *compiler) setDetailsAside() {
	m := c.model
	needed := make([]bool, len(m.Slots))
	need := func(slot plan.Slot) { needed[slot] = true }
	for _, output := range m.Outputs {
		for i := range plan.Slot(output.Cells()) {
			need(output.Value + i)
		}
	}
	for _, memory := range m.Memories {
		need(memory.Current)
	}
	for claim := range m.Claims() {
		for _, got := range claim.Got {
			plan.Reads(got, need)
		}
		for _, ask := range claim.Asks {
			ask.Reads(need)
		}
	}
	steps := m.Steps
	m.Steps = nil
	for _, step := range slices.Backward(steps) {
		if assign, ok := step.(*plan.Assign); ok && !needed[assign.To] {
			m.Details = append(m.Details, step)
			continue
		}
		if infer, ok := step.(*plan.Infer); ok {
			m.Details = append(m.Details, skipUnreadDegrees(infer, needed)...)
		}
		step.Reads(need)
		m.Steps = append(m.Steps, step)
	}
	slices.Reverse(m.Steps)
	slices.Reverse(m.Details)
}
