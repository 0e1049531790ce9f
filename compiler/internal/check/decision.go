package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tableindex"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// A decisionTable has a rule for each row. If every cell is crisp, one step finds the row
// that holds, and a variable that only this table concludes is read off that row.
type decisionTable struct {
	syntax *lang.Table
	rows   []*lang.TableRow
	rules  []*rule
	state  Progress

	step  *plan.Decide // nil if a cell is fuzzy
	reads []lang.Expr  // the inputs, and the cells that are not constants
	ring  int
}

func (c *Checker) addDecisions(syntax *lang.Table, in *group) {
	t := &decisionTable{syntax: syntax}
	for i, output := range syntax.Outputs {
		if c.FindVariable(output); slices.ContainsFunc(syntax.Outputs[:i], func(other *lang.Name) bool { return other.Text == output.Text }) {
			c.Faults.Errorf(output, "table", "this table has %s twice", lang.Quote(output.Text))
			return
		}
	}
	if len(syntax.Rows()) == 0 {
		c.Faults.Errorf(syntax, "table", "this table has no rows").Hintf("a row reads: > 10 | - -> high")
	}
	for _, row := range syntax.Rows() {
		if len(row.Conditions) != len(syntax.Inputs) || len(row.Cells) != len(syntax.Outputs) {
			c.Faults.Errorf(row, "table", "this row has %d -> %d cells, and the table has %d -> %d columns",
				len(row.Conditions), len(row.Cells), len(syntax.Inputs), len(syntax.Outputs)).Hintf("write - where any value will do")
			continue
		}
		spelled := &lang.Rule{Notes: lang.Notes{Pos: row.Pos, Linked: syntax.Linked}}
		for i, cell := range row.Cells {
			if cell != nil {
				spelled.Conclusions = append(spelled.Conclusions, c.rowConclusion(syntax.Outputs[i], cell))
			}
		}
		faults := len(c.Faults)
		r := c.addRule(spelled, in)
		r.Written, r.table, r.row = row, t, len(t.rows)
		if t.rows, t.rules = append(t.rows, row), append(t.rules, r); len(c.Faults) > faults {
			return // every row would repeat it
		}
	}
}

func (c *Checker) rowConclusion(output *lang.Name, cell lang.Expr) lang.Expr {
	name, isName := cell.(*lang.Name)
	if v := c.Variables[output.Text]; isName && v != nil && v.termOf[name.Text] != nil {
		return &lang.Is{Pos: name.Pos, Subject: output, Term: name}
	} else if isName && v != nil && v.Kind == plan.Name && c.Variables[name.Text] == nil {
		c.Record.Note(name, symbol.Constant)
		cell = &lang.String{Pos: name.Pos, Value: name.Text}
	}
	return &lang.Binary{Pos: cell.Position(), Op: "=", X: output, Y: cell}
}

// planTable gives each row its condition, once. It reports false on a cycle.
func (c *Checker) planTable(t *decisionTable) bool {
	for i := 0; t.state == Pending && i < len(t.rules); i++ {
		t.rules[i].Syntax.Condition = allOf(t.rows[i].Pos, nil) // what a cycle finds
	}
	return c.Once(&t.state, fmt.Sprint("the table on line ", t.syntax.Line()), "", t.syntax, func() {
		step := &plan.Decide{Syntax: t.syntax, Unique: t.syntax.Policy == lang.Unique, Rows: make([]plan.TableRow, len(t.rows))}
		conditions, crisp := make([][]lang.Expr, len(t.rows)), true
		for input := range t.syntax.Inputs {
			column := c.newColumn(t, step, input)
			for i, row := range t.rows {
				if cell := row.Conditions[input]; len(cell.Tests) > 0 && !c.Faults.Full() {
					conditions[i] = append(conditions[i], column.add(cell, &step.Rows[i]))
				}
			}
			column.finish()
			crisp = crisp && !column.fuzzy
		}
		for i, r := range t.rules {
			r.Syntax.Condition = allOf(t.rows[i].Pos, conditions[i])
			step.Rows[i].Syntax, step.Rows[i].Condition = t.rows[i], r.Syntax.Condition
		}
		if crisp {
			c.emitTable(t, step)
		} else {
			c.spellTable(t)
		}
	})
}

func (t *decisionTable) name() string { return plan.TableName(t.syntax) }

func (c *Checker) emitTable(t *decisionTable, step *plan.Decide) {
	t.step, step.Row = step, c.Slot(t.syntax.Outputs[0].Text+" row")
	if c.Emit(step); !c.Planning() {
		return
	}
	if step.Index = tableindex.Build(step); step.Unique {
		step.Index.Name = t.name()
		for _, row := range t.rows {
			step.Index.Lines = append(step.Index.Lines, int32(row.Line()))
		}
	}
}

// spellTable leaves a table with fuzzy cells to its rules. Those of a unique one may overlap, short of holding in full.
func (c *Checker) spellTable(t *decisionTable) {
	var ch chain
	var holding plan.Expr = plan.Const(0)
	for i, r := range t.rules {
		if t.syntax.Policy == lang.First {
			c.extend(&ch, r.Rule, t.rows[i])
		}
		if r.table = nil; len(r.Syntax.Conclusions) > 0 {
			c.Model.Rules = append(c.Model.Rules, r.Rule)
		}
		if c.boundConditions(r); t.syntax.Policy == lang.Unique && len(r.Conditions) > 0 {
			holding = c.Store("", plan.Apply(op.Add, holding, plan.Apply(op.AtMost, plan.Const(1), r.group.join(r.degrees()))))
		}
	}
	if t.syntax.Policy == lang.Unique {
		c.Emit(&plan.Check{Fails: plan.Apply(op.Greater, holding, plan.Const(1)), Fault: value.Fault{Variable: t.name(), Cause: "has two rows that hold in full"}})
	}
}

// lowerRow gives a crisp table's row its one condition, where it must take part as a rule. It reports false for any other rule.
func (c *Checker) lowerRow(r *rule) bool {
	t := r.table
	if t == nil || !c.planTable(t) {
		return t != nil
	} else if t.step == nil || r.state != Pending {
		return r.state != Pending
	}
	holds := otherwise(plan.Apply(op.Equal, t.step.Row, plan.Const(r.row)), plan.Const(0))
	r.Conditions, r.Ring, r.state = []plan.Condition{{Syntax: r.Syntax.Condition, Degree: c.Store("", holds)}}, t.ring+1, Done
	if len(r.Syntax.Conclusions) > 0 {
		c.Model.Rules = append(c.Model.Rules, r.Rule)
	}
	return true
}

// decide reads a variable off its table's row. It reports false if rules must conclude it.
func (c *Checker) decide(v *Variable) bool {
	var t *decisionTable
	alone := true
	for _, w := range v.writers {
		if other := w.rule.table; other != nil && c.planTable(other) && other.step != nil && t == nil {
			t = other
		}
		alone = alone && w.rule.table == t && t != nil && w.rule.group.activation == nil
	}
	if t == nil {
		return false
	}
	v.Decision = &plan.Decision{Decide: t.step, Reads: &lang.List{Items: slices.Clip(t.reads)}}
	plain := v.Kind == plan.Category && len(v.AllTerms) == len(v.Elements) || v.Kind == plan.Name || v.Kind == plan.Number && len(v.AllTerms) == 0
	if !alone || !plain || v.orZero || v.defuzzify != nil || v.Settings["aggregate"] != nil || v.Settings["pass"] != nil {
		return false
	}
	v.Ring, v.pass = t.ring+1, "value"
	switch v.Kind {
	case plan.Category:
		v.Given = c.rowResult(v, t, v.Name, func(w writer) float64 {
			if o := c.readConclusion(&inference{Variable: v}, w).option; o != nil {
				return float64(o.term.Element)
			}
			return 0
		})
	case plan.Name:
		chosen, texts := c.rowOptions(v, t, c.text)
		text := c.pick(&lang.Name{Text: v.Name + " chosen"}, c.topScope(), Operand{Expr: chosen, Absent: []plan.Slot{chosen}}, texts...)
		v.Given = c.holdText(v.Name, text)
	default:
		c.decideNumber(v, t)
	}
	return true
}

// rowResult returns a slot that the table fills with a constant for each row.
func (c *Checker) rowResult(v *Variable, t *decisionTable, name string, of func(writer) float64) plan.Slot {
	result := plan.TableResult{To: c.Slot(name), Values: slices.Repeat([]float64{math.NaN()}, len(t.rows))}
	for _, w := range v.writers {
		result.Values[w.rule.row] = of(w)
	}
	t.step.Results = append(t.step.Results, result)
	return result.To
}

// rowOptions lowers each distinct result, to be computed only where its row holds. The slot says which is wanted.
func (c *Checker) rowOptions(v *Variable, t *decisionTable, lower func(lang.Expr, scope) Operand) (chosen plan.Slot, options []Operand) {
	places := map[string]int{}
	var distinct []lang.Expr
	chosen = c.rowResult(v, t, v.Name+" option", func(w writer) float64 {
		_, syntax := lang.Assignment(w.conclusion)
		place, known := places[lang.Text(syntax)]
		if !known {
			place, distinct = len(distinct), append(distinct, syntax)
			places[lang.Text(syntax)] = place
		} else {
			c.ForNames(func() { lower(syntax, c.topScope()) })
		}
		return float64(place)
	})
	for i, syntax := range distinct {
		option := lower(syntax, c.where(c.topScope(), plan.Apply(op.Equal, otherwise(chosen, plan.Const(-1)), plan.Const(i))))
		if _, isNumber := syntax.(*lang.Number); !isNumber && !isQuoted(syntax) {
			v.Decision.Reads.Items = append(v.Decision.Reads.Items, syntax)
		}
		options, v.Ring = append(options, option), max(v.Ring, option.Ring)
	}
	return chosen, options
}

func (c *Checker) decideNumber(v *Variable, t *decisionTable) {
	chosen, numbers := c.rowOptions(v, t, func(e lang.Expr, in scope) Operand {
		in.times = v.Time
		return c.finiteNumber(e, in.exactly())
	})
	at := slices.IndexFunc(t.step.Results, func(result plan.TableResult) bool { return result.To == chosen })
	places, formulas := t.step.Results[at].Values, false
	v.Given = c.rowResult(v, t, v.Name, func(w writer) float64 {
		constant, isConstant := numbers[int(places[w.rule.row])].Expr.(plan.Const)
		if formulas = formulas || !isConstant; math.IsInf(float64(constant), 0) {
			c.Faults.Errorf(w.conclusion, "value", "this is not a finite number")
		}
		return float64(constant)
	})
	for i, number := range numbers {
		if _, isConstant := number.Expr.(plan.Const); !isConstant {
			v.Given = c.Store(v.Name, when(plan.Apply(op.Equal, chosen, plan.Const(i)), number.Expr, v.Given))
		}
	}
	if !formulas {
		t.step.Results = slices.Delete(t.step.Results, at, at+1)
	}
}
