package check

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A group is rules that share their operators.
type group struct {
	syntax         *lang.RuleGroup
	and, or, imply fuzzy.Norm
	activation     fuzzy.Activation
	hedgesFiring   bool // a conclusion's hedge changes the firing, and not the set
	rules          []*rule
}

func newGroup(syntax *lang.RuleGroup) *group {
	return &group{syntax: syntax, and: fuzzy.ByMin, or: fuzzy.ByMax, imply: fuzzy.ByMin}
}

type rule struct {
	*plan.Rule
	group *group
	lower *rule // of a type-2 rule, whose own conditions are then the upper bounds
	state Progress
	table *decisionTable // of which it is a row, unless that has fuzzy cells
	row   int
}

func (r *rule) weight() float64 {
	if r.Syntax.Weight == nil {
		return 1
	}
	return r.Syntax.Weight.Value
}

// A writer is one conclusion of a rule.
type writer struct {
	rule       *rule
	conclusion lang.Expr
}

func (c *Checker) collectRules(statements []lang.Statement, in *group) {
	settings := map[string]*lang.Setting{}
	var branches chain
	var before lang.Statement
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *lang.RuleGroup:
			c.collectRules(statement.Body.Items(), newGroup(statement))
		case *lang.Setting:
			if c.NewSetting(statement, settings) {
				c.groupSetting(in, statement)
			}
		case *lang.Rule:
			c.addBranch(statement, before, &branches, in)
		case *lang.Table:
			c.addTable(statement, in)
		case *lang.Remark:
			continue
		}
		before = statement
	}
}

func (c *Checker) groupSetting(g *group, setting *lang.Setting) {
	switch name := setting.Name.Text; name {
	case "and":
		g.and = c.norm(setting, stdlib.TNorms)
	case "or":
		g.or = c.norm(setting, stdlib.SNorms)
	case "then":
		g.imply = c.norm(setting, stdlib.TNorms)
	case "hedges":
		g.hedgesFiring = c.Choice(setting, setting.Value, "set", "firing") == "firing"
	case "activation":
		g.activation = c.activation(setting)
	default:
		fault := c.Faults.Errorf(setting.Name, "setting", "a group of rules has no setting %s", name).
			Suggest(name, []string{"and", "or", "then", "hedges", "activation"})
		if strings.HasPrefix(name, "impl") {
			fault.Hintf("the implication is set by then:")
		}
	}
}

func (c *Checker) activation(setting *lang.Setting) fuzzy.Activation {
	call, ok := setting.Value.(*lang.Call)
	if !ok {
		call = &lang.Call{Pos: setting.Value.Position(), Func: &lang.Name{Pos: setting.Value.Position(), Text: lang.Text(setting.Value)}}
	}
	entry := stdlib.Activations.Find(c.Choice(setting, call.Func, stdlib.Activations.Names()...))
	if entry.Name != call.Func.Text || !c.takes(entry.Builtin, call) {
		return nil
	}
	args := make([]float64, len(call.Args))
	for i, arg := range call.Args {
		number, ok := arg.(*lang.Number)
		if !ok || number.Value < 0 || number.Value > math.MaxInt32 || entry.Params[i] == "count" && number.Value != math.Floor(number.Value) {
			c.Faults.Errorf(arg, "setting", "this is not a valid %s", entry.Params[i])
			return nil
		}
		args[i] = number.Value
	}
	return entry.New(args)
}

func (c *Checker) addTable(table *lang.Table, in *group) {
	if table.Policy != "" {
		c.addDecisions(table, in)
		return
	}
	for _, cell := range c.tableRules(table) {
		c.Model.Rules = append(c.Model.Rules, c.addRule(cell, in).Rule)
	}
}

func (c *Checker) addRule(syntax *lang.Rule, in *group) *rule {
	r := &rule{Rule: &plan.Rule{Syntax: syntax, Group: in.syntax}, group: in}
	if !syntax.Override {
		in.rules = append(in.rules, r)
	}
	if r.weight() < 0 || r.weight() > 1 {
		c.Faults.Errorf(syntax.Weight, "value", "a weight lies in 0..1")
	}
	faults := len(c.Faults)
	for _, conclusion := range syntax.Conclusions {
		name := tree.ConcludedName(conclusion)
		if name == nil {
			c.Faults.Errorf(conclusion, "conclusion", "a rule concludes variable is term, or variable = number")
			continue
		}
		switch v := c.Lookup(name); {
		case v == nil:
		case v.Syntax.Role == lang.Input:
			c.Faults.Errorf(name, "conclusion", "%s is an input, and no rule can conclude it", lang.Quote(v.Name))
		case v.Syntax.Value != nil:
			c.Faults.Errorf(name, "conclusion", "%s is computed on line %d, and no rule can conclude it", lang.Quote(v.Name), v.Line()).See(v)
		default:
			v.writers = append(v.writers, writer{r, conclusion})
		}
	}
	if len(c.Faults) > faults {
		c.faultyRules = append(c.faultyRules, r)
	}
	return r
}

// A condition is an operand of a rule's outermost `and`, in a slot.
type condition struct {
	plan.Condition
	ring int
}

// A conditionKey spells a condition. Nearly all are `subject is term`, which needs no printing.
type conditionKey struct {
	subject, rest string
	and, or       fuzzy.Norm
}

func keyOf(syntax lang.Expr, in *group) conditionKey {
	if is, ok := syntax.(*lang.Is); ok && is.Owner == nil && is.Hedges == nil && is.Power == nil {
		if subject, ok := is.Subject.(*lang.Name); ok {
			return conditionKey{subject.Text, is.Term.Text, in.and, in.or}
		}
	}
	return conditionKey{"", lang.Text(syntax), in.and, in.or}
}

// lowerConditions gives a rule its conditions, once.
func (c *Checker) lowerConditions(r *rule) {
	if c.lowerRow(r) || r.state != Pending {
		return
	}
	r.state = Underway
	operands := lang.Operands(r.Syntax.Condition, "and")
	conditions := make([]plan.Condition, len(operands))
	in, guarded := scope{group: r.group}, 0
	for i, syntax := range operands {
		part, known := c.sharedCondition(syntax, r.group, i < len(r.Passed))
		if !known {
			for ; guarded < i; guarded++ {
				in = c.where(in, plan.Apply(op.Greater, conditions[guarded].Degree, plan.Const(0)))
			}
			part = c.ruleCondition(syntax, in)
		}
		part.Syntax = syntax
		conditions[i], r.Ring = part.Condition, max(r.Ring, part.ring+1)
	}
	r.Conditions, r.state = c.capByDenials(r, conditions), Done
}

// sharedCondition finds a condition that another rule has. Each later branch of a chain has the very same denials.
func (c *Checker) sharedCondition(syntax lang.Expr, in *group, isDenial bool) (part condition, known bool) {
	if part, known = c.denials[syntax]; known {
		return part, true
	}
	if part, known = c.conditions[keyOf(syntax, in)]; known && c.Record != nil {
		c.recordRepeated(syntax)
	}
	if known && isDenial {
		c.denials[syntax] = part
	}
	return part, known
}

// ruleCondition lowers a condition, and keeps it for other rules unless it depends on those before it.
func (c *Checker) ruleCondition(syntax lang.Expr, in scope) condition {
	shareable, faults := true, len(c.Faults)
	if guard := in.guard; guard != nil {
		in.guard = func() plan.Expr { shareable = false; return guard() }
	}
	degree := c.condition(syntax, in)
	name := lang.Text(syntax)
	if len(degree.Absent) > 0 {
		degree.Expr, name = otherwise(degree.Expr, plan.Const(0)), name+" known"
	}
	store := c.Store
	if !shareable {
		store = c.storeOnce
	}
	part := condition{Condition: plan.Condition{Degree: store(name, degree.Expr)}, ring: degree.Ring}
	if len(c.Faults) > faults || c.Faults.Full() {
		return part
	}
	c.findSupport(&part.Condition, syntax)
	if shareable {
		c.conditions[keyOf(syntax, in.group)] = part
	}
	return part
}

// findSupport notes the term that a condition stands or falls with, and the
// values outside which it is 0.
func (c *Checker) findSupport(part *plan.Condition, syntax lang.Expr) {
	var t *Term
	crisp := false
	if is, ok := syntax.(*lang.Is); ok && is.Owner == nil && keepsZero(is) {
		v := c.Variables[lang.Unparen(is.Subject).(*lang.Name).Text]
		t, crisp = v.termOf[is.Term.Text], v.Infer == nil || v.pass == "value"
	} else if name, element := lang.Assignment(syntax); name != nil && c.categoryOf(name) != nil {
		if element, ok := element.(*lang.Name); ok && c.Variables[element.Text] == nil {
			t, crisp = c.Variables[name.Text].termOf[element.Text], true
		}
	}
	if t == nil {
		return
	}
	part.Term, part.Low, part.High = t.Term, math.Inf(-1), math.Inf(1)
	switch {
	case crisp && t.owner.Kind == plan.Category:
		part.Low, part.High = float64(t.Element), float64(t.Element+1)
	case crisp && t.owner.Kind == plan.Number && t.set.Shape != nil:
		part.Low, part.High = t.set.Low, t.set.High
		if t.set.Shape.At(min(part.High, math.MaxFloat64)) > 0 {
			part.High = math.Nextafter(part.High, math.Inf(1))
		}
	}
}

// tableRules spells out a rule for each cell of a table, placed at that cell.
func (c *Checker) tableRules(table *lang.Table) (rules []*lang.Rule) {
	rows := table.Rows()
	down, across := c.FindVariable(table.Down), c.FindVariable(table.Across)
	c.FindVariable(table.Target)
	if len(rows) < 2 {
		c.Faults.Errorf(table, "table", "a table needs a line of %s's terms, and a line for each term of %s",
			lang.Quote(table.Across.Text), lang.Quote(table.Down.Text))
		return nil
	}
	columns := c.tableHeadings(across, rows[0].Cells)
	starts := make([]lang.Expr, len(rows)-1)
	for i, row := range rows[1:] {
		starts[i] = row.Cells[0]
	}
	heads := c.tableHeadings(down, starts)
	if columns == nil || heads == nil {
		c.Faults.Errorf(table, "table", "a row or column of this table is headed by -, and not by a term")
		return nil
	}
	for i, row := range rows[1:] {
		if len(row.Cells)-1 != len(columns) {
			c.Faults.Errorf(row, "table", "this row has %d cells, and the table has %d columns", len(row.Cells)-1, len(columns)).
				Hintf("write - where there is no rule")
			continue
		}
		for j, cell := range row.Cells[1:] {
			if cell == nil {
				continue
			}
			at := cell.Position()
			rules = append(rules, &lang.Rule{
				Notes: lang.Notes{Pos: at, Linked: table.Linked},
				Condition: &lang.Binary{
					Pos: at, Op: "and",
					X: headingCondition(table.Down, down, starts, heads, i),
					Y: headingCondition(table.Across, across, rows[0].Cells, columns, j),
				},
				Conclusions: []lang.Expr{tableConclusion(table.Target, cell)},
			})
		}
	}
	return rules
}

// tableHeadings returns nil if one of the cells is empty.
func (c *Checker) tableHeadings(of *Variable, cells []lang.Expr) (terms []*lang.Name) {
	seen := map[string]bool{}
	for _, cell := range cells {
		if cell == nil {
			return nil
		}
		c.ForNames(func() { c.FindTerm(of, cell) }) // it may head no rule
		term, ok := cell.(*lang.Name)
		if !ok {
			term = &lang.Name{Pos: cell.Position(), Text: lang.Text(cell)}
		}
		if seen[term.Text] {
			c.Faults.Errorf(term, "table", "this table has %s twice", lang.Quote(term.Text))
		}
		seen[term.Text], terms = true, append(terms, term)
	}
	return terms
}

func tableConclusion(target *lang.Name, cell lang.Expr) lang.Expr {
	if term, ok := cell.(*lang.Name); ok {
		return &lang.Is{Pos: term.Pos, Subject: target, Term: term}
	}
	return &lang.Binary{Pos: cell.Position(), Op: "=", X: target, Y: cell}
}
