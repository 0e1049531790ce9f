// Package check is the checker: it declares a model's names, checks its statements and
// lowers them to the steps of a plan, in one pass. A variable is defined when it is first
// needed, so the steps come out in dependency order, and a cycle shows as a variable that
// needs itself. A fault is recorded and the work goes on, so one run reports them all.
//
// Each file lowers one thing:
//
//	variables    declare, setting, define, param, term, literal, bound
//	expressions  operand, number, function, condition, category, text, time, within, delay
//	rules        rule (with its conditions), branch, decision, cell, conclude, option, interval, rows, weighted
//	clauses      relation, column, clause, alternatives, witness, body, range, subgoal, optimum, aggregate, lineage, stratum, demand, query
//	tests        test_block, promise
//	names        lookup (with its hints), record
//
// A new statement is collected in [Checker.Declare]. One that means several rules or clauses
// is best spelled out as those, as a table is. A new kind of value starts in declareUniverse.
//
// What is exported is all that the linker and the engines may touch. An [Engine] needs these:
//
//	to read settings      NewSetting, Choice, WholeNumber, WholeSetting, PlainNumbers
//	to name its answers   AddElement, AddTerm, Term.SetDegree
//	to read variables     Argument, Lookup, Define, Degree, Variable.Read
//	to read relations     Atom, HasArity, Complete, ConstantIn, CheckColumn, LogicOf, Filter
//	to define relations   OwnRelation, HiddenClause
//	to add to the plan    Slot, Store, Emit, Task
//	for editors and use   Skip, RecordLogic, ForNames, where it leaves names unlowered
package check

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// A Checker checks one model, and makes its plan.
type Checker struct {
	Model     *plan.Model
	Faults    lang.Diagnostics
	Variables map[string]*Variable
	Relations map[string]*Relation
	Members   map[string]string // for hints: the outputs of used models, from the bare name to a qualified one
	Record    *symbol.Record    // nil unless someone asks what the names refer to
	namesOnly bool              // no plan is wanted, so its tables are not made

	engines     Engines
	numbered    []*Relation        // with those that have no name of their own
	gathered    map[plan.Slot]bool // the results of aggregates within clauses
	lineages    map[lineageKey]*lineage
	defining    []string                // the chain of names whose definitions are under way
	exactSlots  map[plan.Slot]plan.Slot // for a variable that may hold only a lower bound, its exact degree
	topGroup    *group
	faultyRules []*rule                    // rules with a faulty conclusion
	conditions  map[conditionKey]condition // rules share them
	denials     map[lang.Expr]condition    // the same for those of a chain, which need no spelling
	leasts      map[[2]plan.Slot]plan.Slot // the min of two degrees, which the branches of a chain share
	byEngines   []*plan.Variable
	operations  map[plan.Slot]*plan.Operate // by the slots that they fill
	operated    map[string]plan.Slot        // the results that any expression may share
	prepared    map[string]*text.Pattern
	windows     map[string]Operand // of time or of a delay, by their names in a state
	zones       map[string]*clock.Zone
	asked       map[string][]*plan.Relation // by an aggregate's text, what its atoms read
	versions    int                         // how many relations are Narrowed
	asking      bool                        // a question is planned, and no output
	unexplained bool                        // no proof will look at what is being planned
	queued      []func()                    // checks that serve only the record
}

// New returns a checker that knows the given engines.
func New(engines Engines) *Checker {
	return &Checker{
		Model: &plan.Model{One: -1, Named: map[string]*plan.Variable{}}, Variables: map[string]*Variable{}, Relations: map[string]*Relation{},
		engines: engines, gathered: map[plan.Slot]bool{}, exactSlots: map[plan.Slot]plan.Slot{},
		asked: map[string][]*plan.Relation{}, windows: map[string]Operand{}, lineages: map[lineageKey]*lineage{}, topGroup: newGroup(nil), conditions: map[conditionKey]condition{},
		denials: map[lang.Expr]condition{}, leasts: map[[2]plan.Slot]plan.Slot{},
		operations: map[plan.Slot]*plan.Operate{}, operated: map[string]plan.Slot{}, prepared: map[string]*text.Pattern{}, zones: map[string]*clock.Zone{},
	}
}

// Fresh returns a checker with the same engines, for another model.
func (c *Checker) Fresh() *Checker { return New(c.engines) }

// Declare learns every name, and defines nothing. The statements are the file's own,
// and then any that are linked in.
func (c *Checker) Declare(file *lang.File, statements []lang.Statement) {
	c.Model.File, c.Model.Statements = file, statements
	if file.Source != nil {
		c.Model.Name = file.Source.ModelName()
	}
	for _, statement := range statements {
		switch declaration := statement.(type) {
		case *lang.Variable:
			c.DeclareVariable(declaration)
		case *lang.Relations:
			c.declareRelations(declaration)
		}
	}
	c.checkOutputColumns()
	c.collectClauses(statements)
	c.declareQueries()
	c.declareEngines()
	c.inheritElements()
	for _, r := range c.numbered {
		c.splitAlternatives(r)
	}
	c.inferColumns()
	for _, r := range c.numbered {
		c.checkName(r)
	}
	c.collectRules(statements, c.topGroup)
	for _, input := range c.Model.Inputs {
		input.Given = c.cells(input, "")
	}
}

// DefineAll plans all that is declared, and the file's tests.
func (c *Checker) DefineAll() {
	for _, v := range slices.Concat(c.Model.Inputs, c.Model.Variables) {
		c.Define(c.Variables[v.Name], v)
	}
	c.defineRelations()
	for _, r := range c.faultyRules {
		c.lowerConditions(r)
	}
	c.finishVariables()
	c.planQueries()
	c.compileTests(c.Model.File.Statements)
	c.deduceUnread()
	if c.Planning() {
		c.setDetailsAside()
	}
	c.compilePromises(c.Model.File.Statements)
	c.finishRecord()
}

// Slot adds a slot to the frame.
func (c *Checker) Slot(name string) plan.Slot {
	c.Model.Slots = append(c.Model.Slots, name)
	return plan.Slot(len(c.Model.Slots) - 1)
}

// cells adds a slot for each of a variable's cells, and returns the first.
func (c *Checker) cells(v *plan.Variable, suffix string) plan.Slot {
	first := c.Slot(strings.TrimSpace(v.Name + " " + suffix))
	for range v.Cells() - 1 {
		c.Slot("")
	}
	return first
}

// Emit adds a step to the plan.
func (c *Checker) Emit(step plan.Step) { c.Model.Steps = append(c.Model.Steps, step) }

// Store returns a slot that holds e.
func (c *Checker) Store(name string, e plan.Expr) plan.Slot {
	if slot, ok := e.(plan.Slot); ok {
		return slot
	}
	slot := c.Slot(name)
	c.Emit(&plan.Assign{To: slot, Value: e})
	return slot
}

// Progress is how far the definition of a variable or a term has come.
type Progress uint8

// The stages of a definition.
const (
	Pending Progress = iota
	Underway
	Done
)

// maxChain bounds the depth to which definitions wait for one another.
const maxChain = 10_000

// Once runs a definition unless it is done, and reports a cycle, with any cure,
// if it is under way.
func (c *Checker) Once(state *Progress, name, cure string, use lang.Node, definition func()) bool {
	switch {
	case *state == Underway:
		chain := append(slices.Clone(c.defining[slices.Index(c.defining, name):]), name)
		c.Faults.Errorf(use, "cycle", "%s depends on itself: %s", name, strings.Join(chain, " → ")).Hint = cure
		return false
	case *state == Pending && len(c.defining) > maxChain:
		c.Faults.Errorf(use, "limit", "more than %d variables wait for one another here", maxChain).
			Hintf("declare each before those that read it")
		return false
	case *state == Pending:
		*state, c.defining = Underway, append(c.defining, name)
		definition()
		*state, c.defining = Done, c.defining[:len(c.defining)-1]
	}
	return true
}

// setDetailsAside moves the assignments that nothing needs out of the main steps.
func (c *Checker) setDetailsAside() {
	m := c.Model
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
		for _, step := range claim.Operations {
			step.Reads(need)
		}
	}
	for _, query := range m.Queries() {
		for _, step := range query.QuerySteps {
			step.Reads(need)
		}
	}
	steps := m.Steps
	m.Steps = nil
	for _, step := range slices.Backward(steps) {
		if assign, ok := step.(*plan.Assign); ok && !needed[assign.To] {
			m.Details = append(m.Details, step)
			continue
		}
		if operate, ok := step.(*plan.Operate); ok && !needed[operate.To] && operate.Subject == "" {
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
