package runtime

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Covered says whether a rule, a row of a decision table or a clause decided anything.
type Covered struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Kind    string `json:"kind"` // rule, row or clause
	Text    string `json:"text"`
	Decided bool   `json:"decided"`
}

// Coverage gathers what has decided something, in a model's own file. It is for one goroutine.
//
// A rule decides where it fires and no override silences it. If only the strongest element of
// its category counts, it must also conclude that one. A clause decides where it derives a fact.
type Coverage struct {
	program *Program
	parts   map[lang.Pos]*Covered
	bases   []*coveredBase
	tables  []*plan.Decide
	derived map[*plan.Clause]bool
}

type coveredBase struct {
	*plan.Infer
	waiting    map[*plan.Rule]bool
	winnerOnly bool
}

// NewCoverage returns a coverage in which nothing has decided yet.
func (p *Program) NewCoverage() *Coverage {
	c := &Coverage{program: p, parts: map[lang.Pos]*Covered{}, derived: map[*plan.Clause]bool{}}
	isRead := make([]bool, len(p.Model.Slots))
	for _, step := range p.Model.Steps {
		step.Reads(func(slot plan.Slot) { isRead[slot] = true })
	}
	for _, v := range p.Model.Variables {
		if v.Infer != nil {
			c.addRules(v.Infer, isRead)
		} else if v.Decision != nil && !slices.Contains(c.tables, v.Decision.Decide) {
			c.tables = append(c.tables, v.Decision.Decide)
			for _, row := range v.Decision.Rows {
				c.add(row.Syntax, "row")
			}
		}
	}
	isOutermost := map[lang.Pos]bool{} // a clause in a block is a constraint, and derives nothing
	for _, statement := range p.Model.File.Statements {
		isOutermost[statement.Position()] = true
	}
	for _, r := range p.Model.Relations {
		for _, clause := range r.Clauses {
			if syntax, ok := clause.Syntax.(*lang.Clause); ok && len(syntax.Body) > 0 && !r.IsQuery && isOutermost[syntax.Position()] {
				c.add(syntax, "clause")
			}
		}
	}
	return c
}

func (c *Coverage) addRules(step *plan.Infer, isRead []bool) {
	base := step.RuleBase
	_, chooses := base.Defuzzifier.(fuzzy.Choice)
	b := &coveredBase{step, map[*plan.Rule]bool{}, chooses && !slices.Contains(isRead[base.Degrees:][:base.Graded], true)}
	for _, row := range step.Rows {
		kind, written := "rule", writtenRule(row.Rule)
		if _, isRow := written.(*lang.TableRow); isRow {
			kind = "row"
		}
		if row.Conclusion != nil && c.add(written, kind) {
			b.waiting[row.Rule] = true
		}
	}
	c.bases = append(c.bases, b)
}

// add reports whether a part is the model's own.
func (c *Coverage) add(written lang.Node, kind string) bool {
	at := written.Position()
	if at.Source != c.program.Model.File.Source {
		return false
	}
	if c.parts[at] == nil {
		text := lang.Text(written)
		if kind == "row" && at.Source != nil {
			text = at.Source.Text[at.Start:at.End]
		}
		c.parts[at] = &Covered{Line: at.Line(), Column: at.Column(), Kind: kind, Text: strings.Join(strings.Fields(text), " ")}
	}
	return true
}

func writtenRule(rule *plan.Rule) lang.Statement {
	return cmp.Or(rule.Written, lang.Statement(rule.Syntax))
}

func (c *Coverage) mark(written lang.Node) {
	if part := c.parts[written.Position()]; part != nil {
		part.Decided = true
	}
}

// Test is Program.Test, and takes in the test's records.
func (c *Coverage) Test(test *plan.Test) lang.Diagnostics { return c.program.test(test, c.Run) }

// Run is Machine.Run, and takes in the record. The machine must have run no record without it.
func (c *Coverage) Run(m *Machine, state State) error {
	m.derived = c.derived
	if err := m.Run(state); err != nil {
		return err
	}
	m.Observe()
	for _, table := range c.tables {
		if row := m.frame[table.Row]; !math.IsNaN(row) {
			c.mark(table.Rows[int(row)].Syntax)
		}
	}
	for _, b := range c.bases {
		if len(b.waiting) == 0 {
			continue
		}
		for _, f := range m.Conclusion(b.Variable).Firings {
			if b.waiting[f.Rule] && (!b.winnerOnly || float64(f.Option) == m.frame[b.RuleBase.Value]) {
				delete(b.waiting, f.Rule)
				c.mark(writtenRule(f.Rule))
			}
		}
	}
	return nil
}

// Parts lists the rules, rows and clauses in source order.
func (c *Coverage) Parts() (list []Covered) {
	for clause := range c.derived {
		if clause.Syntax != nil && !clause.Auxiliary {
			c.mark(clause.Syntax)
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(c.parts), func(a, b lang.Pos) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) }) {
		list = append(list, *c.parts[at])
	}
	return list
}
