package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/ruleindex"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// maxFactors bounds a table's width, so that one long rule does not pad them all.
const maxFactors = 8

// fewDenials stay in their rule's row.
const fewDenials = 2

// A row is a rule in the table of one variable.
type row struct {
	writer
	choice
}

// buildTables gives a variable a table for each group that writes to it.
func (c *Checker) buildTables(p *inference) {
	type tableKey struct {
		group    *group
		override bool
		repeat   int // where an activation counts rules, one that concludes twice needs a second table
	}
	var keys []tableKey
	tables, repeats := map[tableKey][]row{}, map[*rule]int{}
	for i, w := range p.writers {
		key := tableKey{group: w.rule.group, override: w.rule.Syntax.Override}
		if key.group.activation != nil && !key.override {
			key.repeat = repeats[w.rule]
			repeats[w.rule]++
		}
		if tables[key] == nil {
			keys = append(keys, key)
		}
		tables[key] = append(tables[key], row{w, p.chosen[i]})
	}
	for _, key := range keys {
		if key.override {
			p.plan.Overrides = append(p.plan.Overrides, c.table(p, tables[key], nil))
			for _, r := range tables[key] {
				p.plan.Labels = append(p.plan.Labels, c.label(r))
			}
		}
	}
	for _, key := range keys {
		if rows := tables[key]; !key.override {
			if _, alone := key.group.activation.(fuzzy.Threshold); key.group.activation != nil && !alone {
				rows = c.withWholeGroup(rows, key.group)
			}
			table := c.table(p, rows, key.group.activation)
			if p.plan.Rules = append(p.plan.Rules, table); p.interval {
				p.plan.Lower = append(p.plan.Lower, c.lowerTable(rows, table))
			}
		}
	}
}

// withWholeGroup adds the group's other rules, among which its activation chooses.
func (c *Checker) withWholeGroup(own []row, g *group) (rows []row) {
	for _, r := range g.rules {
		c.boundConditions(r)
		if len(own) > 0 && own[0].rule == r {
			rows, own = append(rows, own[0]), own[1:]
		} else {
			rows = append(rows, row{writer: writer{rule: r}})
		}
	}
	return rows
}

// table gives the rows the next numbers among their variable's.
func (c *Checker) table(p *inference, rows []row, activation fuzzy.Activation) fuzzy.Rules {
	table := c.packRows(rows, activation, p.interval)
	table.FirstRow = int32(len(p.Infer.Rows))
	if table.Grid = ruleindex.Grid(table, p.weighted() || p.aggregate != fuzzy.ByMax); table.Grid == nil {
		conditions := make([][]plan.Condition, len(rows))
		for i, r := range rows {
			conditions[i] = r.rule.Conditions
		}
		table.Screens = ruleindex.Screens(conditions)
	}
	p.plan.RowCount += len(rows)
	for _, r := range rows {
		p.rows, p.Infer.Rows = append(p.rows, r), append(p.Infer.Rows, plan.Row{Rule: r.rule.Rule, Conclusion: r.conclusion})
		p.Ring = max(p.Ring, r.rule.Ring)
	}
	return table
}

func (c *Checker) packRows(rows []row, activation fuzzy.Activation, keepBounds bool) fuzzy.Rules {
	table := fuzzy.Rules{And: rows[0].rule.group.and, Select: activation}
	factors, weights, hedges := make([][]plan.Slot, len(rows)), make([]float64, len(rows)), make([]fuzzy.Shape, len(rows))
	for i, r := range rows {
		factors[i], weights[i] = c.factors(r, activation == nil, keepBounds)
		if r.firingHedge != nil && activation != nil {
			hedges[i], table.Hedges = plan.ShapeExpr{Expr: r.firingHedge(plan.Arg{})}, hedges
		}
		if weights[i] != 1 {
			table.Weights = weights
		}
		table.Width = max(table.Width, 1+len(factors[i]))
	}
	for i, r := range rows {
		index := int32(-1)
		if r.option != nil {
			index = r.index
		}
		table.Rows = append(table.Rows, index)
		for _, slot := range factors[i] {
			table.Rows = append(table.Rows, int32(slot))
		}
		for range table.Width - 1 - len(factors[i]) {
			table.Rows = append(table.Rows, int32(c.slotOfOne()))
		}
	}
	return table
}

// slotOfOne pads short rows, since every t-norm ignores 1.
func (c *Checker) slotOfOne() plan.Slot {
	if c.Model.One < 0 {
		c.Model.One = c.Store("always", plan.Const(1))
	}
	return c.Model.One
}

// factors returns the slots whose t-norm, times the weight, is the row's firing.
func (c *Checker) factors(r row, hedgeNow, keepBounds bool) (slots []plan.Slot, weight float64) {
	if slots = r.rule.degrees(); len(slots) == 0 { // a cycle has been reported
		return nil, 1
	}
	joined := r.rule.group.join
	weight = r.rule.weight()
	if lower := r.rule.lower; lower != nil && (!keepBounds || r.rule.Syntax.Override) {
		slots = []plan.Slot{c.Store("", midway(joined(lower.degrees()), joined(slots)))}
	}
	if r.rule.Syntax.Override {
		slots = []plan.Slot{c.Store("", plan.Apply(op.Decisive, joined(slots)))}
	}
	if denials := len(r.rule.Passed); denials > fewDenials && len(slots) >= denials && r.rule.group.and == c.topGroup.and {
		slots = slices.Replace(slots, 0, denials, c.leastOf(slots[:denials]))
	}
	firingSoFar := func() plan.Expr {
		if weight == 1 {
			return joined(slots)
		}
		return plan.Apply(op.Multiply, joined(slots), plan.Const(weight))
	}
	if r.firingHedge != nil && hedgeNow {
		firing := c.Store("", firingSoFar())
		slots, weight = []plan.Slot{c.Store("", plan.Apply(op.IfFired, firing, r.firingHedge(firing)))}, 1
	}
	if r.option != nil && len(r.number.Absent) > 0 { // a number that lacks an operand fires nothing
		lacking := plan.Apply(op.Multiply, missing(plan.WithArg(r.number.Expr, firingSoFar())), missing(plan.Absence(r.number.Absent)))
		slots = append(slots, c.Store("", plan.Apply(op.Not, lacking)))
	}
	if excess := len(slots) - maxFactors; excess > 0 {
		slots = slices.Replace(slots, 0, excess+1, c.Store("", joined(slots[:excess+1])))
	}
	return slots, weight
}

func (r *rule) degrees() (slots []plan.Slot) {
	for _, condition := range r.Conditions {
		slots = append(slots, condition.Degree)
	}
	return slots
}

// join is the `and` of some degrees.
func (g *group) join(slots []plan.Slot) plan.Expr {
	var degree plan.Expr = slots[0]
	for _, slot := range slots[1:] {
		degree = plan.Apply(op.Norm(g.and), degree, slot)
	}
	return degree
}
