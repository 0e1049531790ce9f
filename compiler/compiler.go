// Package compiler turns a syntax tree into a plan. It declares every name, then
// defines each variable when it is first needed, so the steps come out in
// dependency order and a cycle shows as a variable that needs itself.
//
// Compile goes through these phases, here with their files:
//
//   - link the models that are used into one list of statements (use);
//   - declare variables, terms and relations (declare, term, relation), let each engine
//     declare its block (engine), and sort out the clauses and rules (column, rule, table);
//   - define each variable (define): by a formula (number, condition, category), by rules
//     (conclude, premise, option, rows), or by an engine, whose files bear its name;
//   - deduce each relation when it is first read (clause, body, aggregate, stratum);
//   - lower the tests (test_block), and set aside the steps that only an observer needs.
//
// A fault is recorded and the work goes on, so one run reports them all. Query plans a
// question in place of the outputs (query, demand), and Resolve says what each name
// refers to (names).
package compiler

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Compile checks a model and plans its evaluation. Its error is a lang.Diagnostics.
func Compile(file *lang.File) (*plan.Model, error) {
	c := newCompiler()
	if err := c.compile(file); err != nil {
		return nil, err
	}
	return c.model, nil
}

func (c *compiler) compile(file *lang.File) error {
	if !c.declareAll(file, nil) {
		return c.faults.Err()
	}
	for _, v := range slices.Concat(c.model.Inputs, c.model.Variables) {
		c.define(c.variables[v.Name], v)
	}
	c.defineRelations()
	for _, r := range c.strays {
		c.lowerConditions(r)
	}
	c.finishVariables()
	c.compileTests(file.Statements)
	if len(c.faults) == 0 {
		c.setDetailsAside()
	}
	return c.faults.Err()
}

// declareAll learns every name, and defines nothing. It reports false if the models
// that the file uses do not fit it. A query's literals may need more of those.
func (c *compiler) declareAll(file *lang.File, literals []lang.Expr) bool {
	c.model.File, c.model.Statements = file, c.link(file, literals)
	if len(c.faults) > 0 {
		return false
	}
	if file.Source != nil {
		c.model.Name = file.Source.ModelName()
	}
	for _, statement := range c.model.Statements {
		switch declaration := statement.(type) {
		case *lang.Variable:
			c.declare(declaration)
		case *lang.Relations:
			c.declareRelations(declaration)
		}
	}
	c.checkOutputColumns()
	c.collectClauses(c.model.Statements)
	c.collectRules(c.model.Statements, c.topGroup)
	for _, input := range c.model.Inputs {
		input.Given = c.cells(input, "")
	}
	return c.checkBoundRelations()
}

type compiler struct {
	model          *plan.Model
	faults         lang.Diagnostics
	variables      map[string]*variable
	relations      map[string]*relation
	numbered       []*relation        // with those that have no name of their own
	gathered       map[plan.Slot]bool // the results of aggregates within clauses
	defining       []string           // the chain of names whose definitions are under way
	topGroup       *group
	boundRelations []relationBinding
	members        map[string]string          // the outputs of used models, from the bare name to one that is qualified
	strays         []*rule                    // with a faulty conclusion
	conditions     map[conditionKey]condition // rules share them
}

func newCompiler() *compiler {
	return &compiler{
		model: &plan.Model{One: -1, Named: map[string]*plan.Variable{}}, variables: map[string]*variable{}, conditions: map[conditionKey]condition{},
		relations: map[string]*relation{}, gathered: map[plan.Slot]bool{}, topGroup: newGroup(nil),
	}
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
