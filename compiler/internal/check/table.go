package check

import (
	"github.com/fzr-lang/fzr/lang"
)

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
					X: &lang.Is{Pos: heads[i].Pos, Subject: table.Down, Term: heads[i]},
					Y: &lang.Is{Pos: columns[j].Pos, Subject: table.Across, Term: columns[j]},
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
