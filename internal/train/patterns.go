package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/internal/train/levels"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// maxExampleFacts is the limit of an example that is stored.
const maxExampleFacts = 5000

// A description is a patterns block as training sees it: the clauses that it may
// rewrite, and the examples that it adds.
type description struct {
	*job
	step       *plan.Patterns
	relations  []*plan.Relation
	entries    []patterns.Relation
	numbers    []float64 // the constants
	numberOf   map[float64]patterns.Arg
	oldNumbers int                         // the constants that the block's clauses have
	ranges     map[patterns.Arg][2]float64 // the constants that stand for one
	space      *levels.Space
	dots       map[string]int // of the used models' relations that the block names

	isDraft bool // induction wrote the block

	classes, cells []*described
}

// A described formula is one clause.
type described struct {
	*levels.Formula
	literals []patterns.Literal // until there is a space for the formula
	name     string
	id       string // of its example
	row      int
	texts    []string          // by variable, its element in the example
	old      *plan.Conjunction // nil if it is new
}

func trainPatterns(ctx context.Context, j *job) error {
	return learnPatterns(ctx, j, func(*description, []*described) {})
}

// learnPatterns lets prepare see the examples first.
func learnPatterns(ctx context.Context, j *job, prepare func(*description, []*described)) error {
	d := newDescription(j)
	kept := d.takeClauses()
	d.oldNumbers = len(d.numbers)
	examples, err := d.readExamples(ctx)
	if err != nil {
		return err
	}
	prepare(d, examples)
	if weighted, err := d.wantsWeights(examples); err != nil {
		return err
	} else if weighted {
		d.trainWeights(ctx, examples)
		return nil
	}
	return d.storeExamples(ctx, examples, kept)
}

// storeExamples is the paper's method: each example becomes a clause, and what they share the levels.
func (d *description) storeExamples(ctx context.Context, examples, kept []*described) error {
	j := d.job
	for _, example := range examples {
		if len(example.literals) > maxExampleFacts {
			return fmt.Errorf("%s:%d: a stored example is limited to %d facts; --method weights has no limit", d.data.Source, d.data.Lines[example.row], maxExampleFacts)
		}
	}
	d.stretchMeasurements(examples)
	d.space = levels.NewSpace(ctx, d.entries, len(d.numbers), d.step.Library.Budget)
	for _, clause := range slices.Concat(d.cells, d.classes, examples) {
		clause.Formula = d.space.Formula(clause.literals)
	}
	d.restoreLevels()
	d.addExamples(examples)
	extraction := levels.Extraction{
		Space: d.space, Known: formulasOf(d.cells), Jobs: j.Jobs,
		Progress: func(round, done, total int) {
			j.progress(Progress{Stage: fmt.Sprint("comparing, round ", round), Done: done, Total: total, Error: math.NaN()})
		},
	}
	extraction.Run(ctx, formulasOf(d.classes))
	if extraction.Unproved > 0 && ctx.Err() == nil {
		j.notef("in %d of %d pairs the search ran out of nodes, so a cell may be smaller than it could be; the setting nodes raises them", extraction.Unproved, extraction.Pairs)
	}
	for _, class := range d.classes {
		if class.old == nil && len(d.ranges) > 0 { // two cells would each have a variable for a number that they share
			class.Parents = class.Parents[:min(len(class.Parents), 1)]
		}
	}
	cells := levels.Cells(formulasOf(slices.Concat(d.classes, kept)))
	for _, cell := range kept {
		if !slices.Contains(cells, cell.Formula) {
			cells = append(cells, cell.Formula)
		}
	}
	d.rewrite(cells)
	return nil
}

func formulasOf(clauses []*described) (list []*levels.Formula) {
	for _, clause := range clauses {
		list = append(list, clause.Formula)
	}
	return list
}

// newDescription takes for objects the relations that the block reads and, unless
// its arguments list them, the input relations.
func newDescription(j *job) *description {
	d := &description{job: j, step: j.model.StepOf(j.variable).(*plan.Patterns), numberOf: map[float64]patterns.Arg{}}
	d.dots = map[string]int{}
	lang.Rewrite(j.variable.Syntax, func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok && name.Dot > 0 {
			d.dots[name.Text] = name.Dot
		}
		return e
	})
	if j.variable.Syntax.Value.(*lang.Engine).Args == nil {
		d.relations = j.model.InputRelations()
	}
	for _, r := range d.step.Relations {
		if !r.Hidden && !slices.Contains(d.relations, r) {
			d.relations = append(d.relations, r)
		}
	}
	for _, r := range d.relations {
		d.entries = append(d.entries, r.InPatterns())
	}
	return d
}

func (d *description) constant(x float64) patterns.Arg {
	if _, known := d.numberOf[x]; !known {
		d.numberOf[x], d.numbers = ^patterns.Arg(len(d.numbers)), append(d.numbers, x)
	}
	return d.numberOf[x]
}

// takeClauses finds the clauses that training could have written. It returns the
// cells among them that other clauses need.
func (d *description) takeClauses() (kept []*described) {
	taken, forms := map[*plan.Conjunction]*described{}, map[*lang.Clause]int{}
	for _, c := range d.step.Conjunctions {
		forms[c.Clause]++
	}
	isForeign := func(p plan.Inclusion) bool {
		return taken[p.Parent] == nil || p.Parent.Class != patterns.NoClass || len(slices.Compact(slices.Sorted(slices.Values(p.Args)))) < len(p.Args)
	}
	for _, c := range slices.Concat(d.step.Conjunctions, d.step.Nevers) {
		if hasTrainedForm(c) && forms[c.Clause] == 1 && !slices.ContainsFunc(c.Parents, isForeign) {
			if literals := d.plainLiterals(c); literals != nil {
				taken[c] = &described{literals: literals, name: c.Name, old: c}
			}
		}
		switch {
		case taken[c] != nil && c.Class == patterns.NoClass:
			d.cells = append(d.cells, taken[c])
		case taken[c] != nil:
			d.classes = append(d.classes, taken[c])
		default:
			for _, p := range c.Parents {
				if taken[p.Parent] != nil && p.Parent.Class == patterns.NoClass {
					kept = append(kept, taken[p.Parent])
				}
			}
		}
	}
	return kept
}

// hasTrainedForm reports whether a clause is an example without arguments, or a
// numbered cell with all its variables for arguments. Those come first in its Names.
func hasTrainedForm(c *plan.Conjunction) bool {
	if len(c.Clause.Heads) == 0 || len(c.Clause.Inner) > 0 || slices.ContainsFunc(c.Names, func(name string) bool { return strings.Contains(name, plan.InventedMark) }) {
		return false
	}
	_, parameters := lang.Atom(c.Clause.Heads[0])
	if c.Class != patterns.NoClass {
		return len(parameters) == 0
	}
	return cellNumber(c.Name) > 0 && slices.EqualFunc(parameters, c.Names, func(e lang.Expr, name string) bool { return lang.Text(e) == name })
}

// restoreLevels gives the old formulas the parents that their clauses name.
func (d *description) restoreLevels() {
	cellOf := map[*plan.Conjunction]*described{}
	for _, cell := range d.cells {
		cellOf[cell.old], cell.IsCell = cell, true
	}
	for _, f := range slices.Concat(d.cells, d.classes) {
		f.Compared = len(d.cells) > 0
		for _, p := range f.old.Parents {
			f.Parents = append(f.Parents, levels.Use{Cell: cellOf[p.Parent].Formula, Args: p.Args})
		}
	}
}

// plainLiterals returns nil unless all are positive, with numbers for their only constants.
func (d *description) plainLiterals(c *plan.Conjunction) (literals []patterns.Literal) {
	for _, l := range c.Literals {
		if !l.Binds() {
			return nil
		}
		r := d.step.Relations[l.Relation]
		l.Relation, l.Args = int32(slices.Index(d.relations, r)), slices.Clone(l.Args)
		for column, arg := range l.Args {
			switch {
			case r.Columns[column].IsNumber != (arg < 0):
				return nil
			case arg < 0:
				l.Args[column] = d.constant(d.model.Facts.Number(d.step.Library.Constants[^arg].Cell))
			}
		}
		literals = append(literals, trie.Normal(l, d.entries))
	}
	return literals
}

func (d *description) readExamples(ctx context.Context) (examples []*described, err error) {
	target, skipped := d.target(), 0
	interrupted := d.data.Run(ctx, d.feeding(d.step, d.relations...), 1, func(row int, m *runtime.Machine, outcome error) {
		if err != nil {
			return
		}
		example := &described{row: row}
		if outcome == nil && !slices.ContainsFunc(d.relations, func(r *plan.Relation) bool { return m.Relation(r).Wanting != "" }) {
			example.literals, example.texts = d.conjunctionOf(m)
		}
		if outcome == nil && (math.IsNaN(target.Cells[row]) || len(example.literals) == 0) {
			skipped++
			return
		}
		if outcome == nil {
			if example.name = target.Classes[int(target.Cells[row])]; strings.HasPrefix(example.name, "_") {
				outcome = fmt.Errorf("the label %q starts with _, which marks a cell and not a class", example.name)
			}
		}
		if outcome != nil {
			err = fmt.Errorf("%s:%d: %w", d.data.Source, d.data.Lines[row], outcome)
		}
		if examples = append(examples, example); d.data.IDs != nil {
			example.id = d.data.IDs[row]
		}
	})
	if err = cmp.Or(interrupted, err); err == nil && examples == nil {
		err = fmt.Errorf("%s has no record with both a label and facts", d.data.Source)
	}
	if skipped > 0 {
		d.notef("%d records without a label or without facts are left out", skipped)
	}
	return examples, err
}

// conjunctionOf turns each element of a record's object into a variable.
func (d *description) conjunctionOf(m *runtime.Machine) (literals []patterns.Literal, texts []string) {
	variables := map[facts.Cell]patterns.Arg{}
	for i, r := range d.relations {
		rows := m.Relation(r)
		for j := range rows.Len() {
			l := patterns.Literal{Relation: int32(i), Args: make([]patterns.Arg, len(r.Columns))}
			for column := 0; column < len(l.Args) && facts.Holds(rows.Degree(j)); column++ {
				cell := rows.Row(j)[column]
				if _, known := variables[cell]; !known && !r.Columns[column].IsNumber {
					variables[cell], texts = patterns.Arg(len(texts)), append(texts, strings.Clone(m.Database().Value(cell).Text))
				}
				if l.Args[column] = variables[cell]; r.Columns[column].IsNumber {
					l.Args[column] = d.constant(m.Database().Number(cell))
				}
			}
			if facts.Holds(rows.Degree(j)) && (!r.Symmetric || l.Args[0] <= l.Args[1]) {
				literals = append(literals, l)
			}
		}
	}
	return literals, texts
}

// addExamples adds those that their class does not have yet.
func (d *description) addExamples(examples []*described) {
	set, labels := d.space.NewSet(), map[*levels.Formula][]string{}
	for _, clause := range d.classes {
		member, _ := set.Add(clause.Formula)
		labels[member] = append(labels[member], clause.name)
	}
	added, conflicts := 0, 0
	for _, example := range examples {
		member, _ := set.Add(example.Formula)
		if slices.Contains(labels[member], example.name) {
			continue
		}
		if labels[member] != nil {
			conflicts++
		}
		labels[member], d.classes, added = append(labels[member], example.name), append(d.classes, example), added+1
	}
	d.notef("%s is taken as classes: %d of %d examples are new to their class", lang.Quote(d.variable.Name), added, len(examples))
	if conflicts > 0 {
		d.notef("%d examples have the same structure as one of another class, and the class that is written first wins", conflicts)
	}
}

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

	for _, class := range d.classes {
		d.listClasses([]string{class.name})
	}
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
func (d *description) listClasses(classes []string) {
	syntax := d.variable.Syntax
	for _, class := range classes {
		if syntax.Over != nil && !slices.ContainsFunc(syntax.Over, func(name *lang.Name) bool { return name.Text == class }) {
			syntax.Over = append(syntax.Over, &lang.Name{Text: class})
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
	var ranges []lang.Expr
	numbers := 0
	atom := func(name string, args []patterns.Arg) lang.Expr {
		var list []lang.Expr
		for _, arg := range args {
			switch ends, isRange := d.ranges[arg]; {
			case isRange:
				numbers++
				list = append(list, &lang.Name{Text: fmt.Sprint("N", numbers)})
				ranges = append(ranges, bounds(&lang.Name{Text: fmt.Sprint("N", numbers)}, ends[0], ends[1])...)
			case arg < 0:
				list = append(list, &lang.Number{Value: d.numbers[^arg]})
			case f.old != nil && !f.IsCell:
				list = append(list, &lang.Name{Text: f.old.Names[arg]})
			default:
				list = append(list, variableName(arg))
			}
		}
		return d.atom(name, list)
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
	clause.Body = append(clause.Body, ranges...)
	return clause
}

func (d *description) atom(name string, args []lang.Expr) lang.Expr {
	word := &lang.Name{Text: name, Dot: d.dots[name]}
	if len(args) == 0 {
		return word
	}
	return &lang.Call{Func: word, Args: args}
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
