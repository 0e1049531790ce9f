// Package hopfield lowers a hopfield block to the clauses that ground it, and the step that searches.
package hopfield

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A block is a hopfield block. It lowers its statements to clauses for hidden
// relations: a domain for each chosen relation, and the groundings of each constraint.
type block struct {
	*check.Checker
	owner       *check.Variable
	step        plan.Hopfield
	choices     map[*check.Relation]int // indices among the block's Choices
	reads       []*check.Relation
	constraints []*constraint
	statements  [][]lang.Expr // the parts of each statement
	faulty      bool          // a statement is faulty, and grounding would only say so again
}

// Declare declares a block.
func Declare(c *check.Checker, v *check.Variable, syntax *lang.Engine) check.Engine {
	n := &block{Checker: c, owner: v, choices: map[*check.Relation]int{}}
	v.Kind = plan.Facts
	n.step.Variable, n.step.Block.Name, n.step.Block.Search.Seed = v.Variable, lang.Quote(v.Name), 1
	if syntax.Args != nil {
		c.Faults.Errorf(syntax.Name, "arguments", "hopfield takes no arguments").Hintf("its clauses read the model's relations and variables by name")
	}
	faults := len(c.Faults)
	for _, statement := range syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Choose:
			if !statement.Keep {
				n.declareChoice(statement)
			}
		case *lang.Numbered:
			n.declareNumbered(statement)
		}
	}
	if len(n.choices) == 0 && len(c.Faults) == faults {
		c.Faults.Errorf(syntax.Name, "clause", "the block chooses nothing").Hintf("name its atoms, as in: choose paint(N, C) :- node(N), colour(C)")
	}
	settings := map[string]*lang.Setting{}
	for _, statement := range syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Choose:
			if n.checkConditions(statement.Body); statement.Keep {
				n.keep(statement)
			}
		case *lang.Clause:
			n.constrain(statement, statement.Heads, statement.Tail)
		case *lang.Bound:
			n.constrain(statement, nil, statement.Tail)
		case *lang.Setting:
			if c.NewSetting(statement, settings) {
				n.setting(statement)
			}
		case *lang.Term:
			c.Faults.Errorf(statement, "clause", "a hopfield block has no terms").Hintf("a setting has a colon, as in relax: fuzzy")
		}
	}
	n.faulty = len(c.Faults) > faults
	return n
}

func domainName(r *check.Relation) string { return "choose " + r.Name }

func (n *block) declareChoice(choice *lang.Choose) {
	if choice.Weight != nil || choice.Cost != nil {
		n.Faults.Errorf(choice, "clause", "choose takes no weight and no cost").Hintf("give the cost to a clause, as in :- paint(_, blue) cost 1")
	}
	for _, atom := range choice.Atoms {
		r := n.OwnRelation(n.owner, atom, choice.Body)
		if r == nil {
			continue
		}
		_, args := lang.Atom(atom)
		domain := n.HiddenClause(domainName(r), args, choice.Body, choice)
		if _, known := n.choices[r]; known || domain == nil {
			continue
		}
		if r.Symmetric {
			n.Faults.Errorf(atom, "declaration", "a chosen relation cannot be symmetric").Hintf("say so in the block: %[1]s(Y, X) :- %[1]s(X, Y)", lang.Quote(r.Name))
		}
		domain.Columns = r.Columns // so that they have their types together
		n.addChoice(r, domain.Number)
		n.reads = append(n.reads, domain)
	}
	if len(choice.Body) > 0 {
		n.statements = append(n.statements, slices.Concat(choice.Atoms, choice.Body))
	}
}

// keep makes a clause of each atom, which the grounder also puts in the first state.
func (n *block) keep(keep *lang.Choose) {
	for _, atom := range keep.Atoms {
		if _, args := lang.Atom(atom); n.chosenRelation(atom) == nil || slices.ContainsFunc(args, tree.IsBlank) {
			n.Faults.Errorf(atom, "clause", "keep takes a chosen atom with all its arguments, and %s is not one", lang.Text(atom)).
				Hintf("it reads: keep on(T, M) :- was(T, M) cost 2")
			continue
		}
		n.constrain(keep, []lang.Expr{atom}, keep.Tail)
	}
}

func (n *block) addChoice(r *check.Relation, domain int) {
	b := &n.step.Block
	n.choices[r] = len(b.Choices)
	b.Choices, b.Task.Derives = append(b.Choices, ground.Choice{Relation: r.Number, Domain: domain}), append(b.Task.Derives, r.Number)
}

// declareNumbered takes the clauses of a DIMACS file, which are ground already.
func (n *block) declareNumbered(file *lang.Numbered) {
	r := n.OwnRelation(n.owner, &lang.Call{Pos: file.Pos, Func: new(*file.Name()), Args: []lang.Expr{&lang.Number{Value: 1}}}, nil)
	r.Columns[0].IsNumber = true
	n.addChoice(r, ground.None)

	held := &hopfield.Network{
		Atoms:       file.Atoms,
		Literals:    make([]hopfield.Literal, 0, len(file.Literals)-len(file.Starts)),
		Constraints: make([]hopfield.Constraint, 0, len(file.Starts)),
	}
	var literals []hopfield.Literal
	for i, clause := range file.Clauses() {
		literals = literals[:0]
		for _, literal := range clause {
			literals = append(literals, hopfield.Is(int(max(literal, -literal))-1, literal > 0))
		}
		held.Add(literals, 1, file.Weight(i))
	}
	n.step.Numbered, n.step.Block.Grounded = file, held
}

func (n *block) setting(setting *lang.Setting) {
	search := &n.step.Block.Search
	switch setting.Name.Text {
	case "relax":
		search.Method = hopfield.Method(slices.Index(hopfield.MethodNames, n.Choice(setting, setting.Value, hopfield.MethodNames...)))
	case "seed":
		search.Seed = uint64(n.WholeSetting(setting, 0))
	case "flips":
		search.Flips = n.WholeSetting(setting, 1)
	default:
		n.Faults.Errorf(setting.Name, "setting", "hopfield has no setting %s", setting.Name.Text).Suggest(setting.Name.Text, []string{"relax", "seed", "flips"})
	}
}

// hide adds a clause for a new hidden relation, and returns that and its atom.
func (n *block) hide(variables []*lang.Name, body []lang.Expr, statement lang.Statement) (*check.Relation, lang.Expr) {
	at := statement.Position()
	atom := &lang.Call{Pos: at, Func: &lang.Name{Pos: at, Text: fmt.Sprint(n.owner.Name, " grounding ", len(n.reads))}}
	for _, name := range variables {
		atom.Args = append(atom.Args, name)
	}
	r := n.HiddenClause(atom.Func.Text, atom.Args, body, statement)
	if r != nil {
		n.reads = append(n.reads, r)
	}
	return r, atom
}

// lower reports false where the block's grounding depends on its own result.
func (n *block) lower() bool {
	earlier := len(n.Faults)
	for _, r := range n.reads {
		if !n.LowerAll(r, r) {
			n.Faults[len(n.Faults)-1].Hintf("a block is ground before its search; choose that relation too, and tie it to the others with clauses in the block")
			return false
		}
	}
	for _, fault := range n.Faults[earlier:] {
		if strings.HasPrefix(fault.Message, "there is no relation") && !strings.HasPrefix(fault.Hint, "did you mean") {
			fault.Hintf("if the search decides it, name it after choose; otherwise define it outside the block")
		}
	}
	return true
}

func (n *block) Plan() {
	c, v := n.Checker, n.owner
	for _, parts := range n.statements {
		c.RecordLogic(parts)
	}
	b, absent := &n.step.Block, false
	if !n.faulty && n.lower() {
		for _, k := range n.constraints {
			k.guardAmounts()
		}
		for _, r := range n.reads {
			c.Complete(r, r)
			b.Task.Reads, v.Ring, absent = append(b.Task.Reads, r.Number), max(v.Ring, r.Ring), absent || r.MayBeAbsent
		}
	}
	if len(c.Faults) == 0 {
		for _, parts := range n.statements {
			c.CheckSingles(parts...)
		}
		for _, k := range n.constraints {
			b.Statements, n.step.Sources = append(b.Statements, k.plan()), append(n.step.Sources, k.source())
		}
	}
	b.Task.Number = c.Model.Tasks
	c.Model.Tasks++

	attribute := func(name string, isDegree, optional bool) int {
		slot := c.Slot(v.Name + " " + name)
		v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: isDegree, Optional: optional})
		return int(slot)
	}
	v.Given, v.Ring, v.MayBeAbsent = c.Slot(v.Name), v.Ring+1, true
	b.Value, b.Cost, b.Energy = int(v.Given), attribute("cost", false, absent), attribute("energy", false, absent)
	// Solved has no value where a search has not decided, and Bound where there is no solution.
	b.Solved, b.Proved, b.Bound = attribute("solved", true, true), attribute("proved", true, absent), attribute("bound", false, true)
	c.Emit(&n.step)
}
