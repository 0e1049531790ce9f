package train

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/levels"
	"github.com/fzr-lang/fzr/lang"
)

const cellPrefix = "_cell"

// cellNumber returns 0 for a name that training would not give.
func cellNumber(name string) int {
	digits, isCell := strings.CutPrefix(name, cellPrefix)
	if number, err := strconv.Atoi(digits); isCell && err == nil {
		return number
	}
	return 0
}

var levelHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^// Level \d+$`) })

// rewrite puts the cells, level by level, before the block's first clause, and the
// new examples after its last.
func (d *description) rewrite(formulas []*levels.Formula) {
	cells := d.nameCells(formulas)
	cellOf := map[*levels.Formula]*described{}
	for _, cell := range cells {
		cellOf[cell.Formula] = cell
	}
	d.reportChanges(cells, cellOf)

	d.listClasses()
	engine := d.variable.Syntax.Value.(*lang.Engine)
	if engine.Body == nil {
		engine.Body = &lang.Block{}
	}
	replaced := map[lang.Statement]bool{}
	for _, cell := range d.cells {
		replaced[cell.old.Clause] = true
	}
	statements := slices.DeleteFunc(slices.Clone(engine.Body.Statements), func(s lang.Statement) bool { return replaced[s] })
	for i, class := range d.classes {
		if clause := d.clauseOf(class, cellOf); class.old == nil {
			clause.Spaced, statements = i == 0 || d.classes[i-1].old != nil, append(statements, clause)
		}
	}
	written := make([]lang.Statement, len(cells))
	for i, cell := range cells {
		clause := d.clauseOf(cell, cellOf)
		clause.Doc = slices.DeleteFunc(clause.Doc, levelHeading().MatchString)
		if clause.Spaced = i == 0 || cells[i-1].Level() < cell.Level(); clause.Spaced {
			clause.Doc = slices.Insert(clause.Doc, 0, fmt.Sprint("// Level ", cell.Level()))
		}
		written[i] = clause
	}
	first := slices.IndexFunc(statements, func(s lang.Statement) bool {
		clause, ok := s.(*lang.Clause)
		return ok && len(clause.Heads) > 0
	})
	statements[first].Layout().Spaced = true
	engine.Body.Statements, engine.Body.Inline = slices.Insert(statements, first, written...), false
	engine.Body.Statements[0].Layout().Spaced = false
}

// listClasses adds the new ones to a declaration that lists them.
func (d *description) listClasses() {
	syntax := d.variable.Syntax
	for _, class := range d.classes {
		if syntax.Over != nil && !slices.ContainsFunc(syntax.Over, func(name *lang.Name) bool { return name.Text == class.name }) {
			syntax.Over = append(syntax.Over, &lang.Name{Text: class.name})
		}
	}
}

// nameCells sorts the cells by level. An old one keeps its name.
func (d *description) nameCells(formulas []*levels.Formula) (cells []*described) {
	last, old := 0, map[*levels.Formula]*described{}
	for _, c := range d.step.Conjunctions {
		last = max(last, cellNumber(c.Name))
	}
	for _, cell := range d.cells {
		old[cell.Formula] = cell
	}
	slices.SortStableFunc(formulas, func(a, b *levels.Formula) int { return a.Level() - b.Level() })
	for _, f := range formulas {
		cell := old[f]
		if cell == nil {
			last++
			cell = &described{Formula: f, name: fmt.Sprint(cellPrefix, last)}
		}
		cells = append(cells, cell)
	}
	slices.SortStableFunc(cells, func(a, b *described) int {
		if a.Level() != b.Level() {
			return a.Level() - b.Level()
		}
		return cellNumber(a.name) - cellNumber(b.name)
	})
	return cells
}

// clauseOf writes a formula as its cells and its own literals, into its old clause if it has one.
func (d *description) clauseOf(f *described, cellOf map[*levels.Formula]*described) *lang.Clause {
	atom := func(name string, args []patterns.Arg) lang.Expr {
		call := &lang.Call{Func: &lang.Name{Text: name, Dot: d.dots[name]}}
		for _, arg := range args {
			switch {
			case arg < 0:
				call.Args = append(call.Args, &lang.Number{Value: d.numbers[^arg]})
			case f.old != nil && !f.IsCell:
				call.Args = append(call.Args, &lang.Name{Text: f.old.Names[arg]})
			default:
				call.Args = append(call.Args, &lang.Name{Text: fmt.Sprint("X", arg+1)})
			}
		}
		if len(args) == 0 {
			return call.Func
		}
		return call
	}
	clause := &lang.Clause{}
	if f.old != nil {
		if clause = f.old.Clause; f.isUnchanged(cellOf) {
			return clause
		}
	} else if f.id != "" {
		clause.Doc = []string{strings.TrimSpace("// " + lang.Printable(f.id))}
	}
	var parameters []patterns.Arg
	for v := 0; v < f.Variables() && f.IsCell; v++ {
		parameters = append(parameters, patterns.Arg(v))
	}
	clause.Heads, clause.Body = []lang.Expr{atom(f.name, parameters)}, nil
	for _, use := range f.Parents {
		clause.Body = append(clause.Body, atom(cellOf[use.Cell].name, use.Args))
	}
	for _, l := range d.space.Own(f.Formula) {
		clause.Body = append(clause.Body, atom(d.relations[l.Relation].Name, l.Args))
	}
	return clause
}

// isUnchanged reports whether an old formula has the parents that it had.
func (f *described) isUnchanged(cellOf map[*levels.Formula]*described) bool {
	return slices.EqualFunc(f.Parents, f.old.Parents, func(now levels.Use, then plan.Inclusion) bool { return cellOf[now.Cell].old == then.Parent })
}

// reportChanges says how the levels differ from those that the block had.
func (d *description) reportChanges(cells []*described, cellOf map[*levels.Formula]*described) {
	var added, removed, moved, rebuilt []string
	before, after := 0, 0
	for _, cell := range d.cells {
		if before = max(before, cell.old.Level); cellOf[cell.Formula] == nil {
			removed = append(removed, fmt.Sprintf("%s (level %d)", cell.name, cell.old.Level))
		}
	}
	for _, cell := range cells {
		switch after = cell.Level(); {
		case cell.old == nil:
			added = append(added, fmt.Sprintf("%s (level %d)", cell.name, after))
		case cell.old.Level != after:
			moved = append(moved, fmt.Sprintf("%s (level %d to %d)", cell.name, cell.old.Level, after))
		case !cell.isUnchanged(cellOf):
			rebuilt = append(rebuilt, fmt.Sprintf("%s (level %d)", cell.name, after))
		}
	}
	summary := fmt.Sprintf("the level description has %d cells on %d levels", len(cells), after)
	if len(d.cells) == 0 {
		d.notef("%s", summary)
		return
	}
	d.notef("%s, and had %d on %d", summary, len(d.cells), before)
	for i, names := range [][]string{added, removed, moved, rebuilt} {
		const shown = 12
		if len(names) > shown {
			names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		if len(names) > 0 {
			d.notef("cells %s: %s", []string{"added", "removed", "moved", "built on another cell"}[i], strings.Join(names, ", "))
		}
	}
}
