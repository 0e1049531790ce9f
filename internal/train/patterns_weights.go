package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/train/cells"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// examplesForWeights is how many examples a class needs, on average, before weights do better than storing them.
const examplesForWeights = 15

func (d *description) engine() *lang.Engine { return d.variable.Syntax.Value.(*lang.Engine) }

func (d *description) setting(name string) *lang.Setting {
	for _, statement := range d.engine().Body.Items() {
		if s, ok := statement.(*lang.Setting); ok && s.Name.Text == name {
			return s
		}
	}
	return nil
}

// wantsWeights chooses the method. Unasked, it leaves a block to stored examples if anything in it is meant for them.
func (d *description) wantsWeights(examples []*described) (bool, error) {
	library, name := &d.step.Library, lang.Quote(d.variable.Name)
	hasClasses, classes := slices.ContainsFunc(library.Formulas, func(f patterns.Formula) bool { return f.Class != patterns.NoClass }), len(classesOf(examples))
	switch weighted := library.Mode == patterns.Weighted; {
	case weighted && d.Method == "levels":
		return false, fmt.Errorf("%w: %s has match: weighted, and the method levels stores examples", ErrOption, name)
	case d.Method == "weights" && !weighted && (hasClasses || library.Whole || d.setting("rank") != nil):
		return false, fmt.Errorf("%w: the method weights needs a block without find: whole, rank or unweighted classes, and %s has some", ErrOption, name)
	case weighted || d.Method == "weights":
		if classes < 2 {
			return false, errors.New("weights tell classes apart, and all the examples are of one")
		}
		return true, nil
	}
	isOpen := d.setting("match") == nil || library.Mode == patterns.Fuzzy
	isBare := !hasClasses && !library.Whole && d.setting("rank") == nil && len(d.step.Nevers) == 0
	return d.Method != "levels" && isOpen && isBare && classes > 1 && len(examples) >= examplesForWeights*classes, nil
}

func classesOf(examples []*described) []string {
	names := map[string]bool{}
	for _, example := range examples {
		names[example.name] = true
	}
	return slices.SortedFunc(maps.Keys(names), dataset.CompareLabels)
}

// A weighing is the examples as the package cells takes them.
type weighing struct {
	*description
	cells.Examples
	classes []string
	views   []view // by relation of the Examples
}

func (d *description) newWeighing(examples []*described) *weighing {
	w := &weighing{description: d, classes: classesOf(examples)}
	w.Numbers, w.Classes = d.numbers, len(w.classes)
	for _, example := range examples {
		w.Labels = append(w.Labels, slices.Index(w.classes, example.name))
	}
	w.viewObjects(examples)
	return w
}

func (w *weighing) options() cells.Options {
	return cells.Options{Cells: w.Rules, Nodes: w.step.Library.Budget, Jobs: w.Jobs, Progress: func(done, total int) {
		w.progress(Progress{Stage: "growing cells", Done: done, Total: total, Error: math.NaN()})
	}}
}

func (d *description) trainWeights(ctx context.Context, examples []*described) {
	w := d.newWeighing(examples)
	weights := slices.DeleteFunc(cells.Learn(ctx, &w.Examples, w.options()), func(weight cells.Weight) bool {
		const negligible = 0.005
		return weight.Cell != nil && math.Abs(weight.Value) < negligible
	})
	clauses, count := w.clauses(weights)
	d.notef("%s is taken as classes: %d weighted cells tell %d examples of %d classes apart", lang.Quote(d.variable.Name), count, len(examples), w.Classes)
	if d.step.Library.Mode != patterns.Weighted && d.Method != "weights" && !d.isDraft {
		d.notef("the block now has match: weighted; --method levels stores the examples instead")
	}
	if n := len(d.step.Library.Weights); n > 0 {
		d.notef("they replace the %d weights that the block had", n)
	}
	d.listClasses(w.classes)
	if d.engine().Body == nil {
		d.engine().Body = &lang.Block{}
	}
	body, weighted := d.engine().Body, &lang.Name{Text: "weighted"}
	if match := d.setting("match"); match != nil {
		match.Value = weighted
	} else {
		body.Statements = slices.Insert(body.Statements, 0, lang.Statement(newSetting("match", weighted)))
	}
	body.Statements, body.Inline = append(slices.DeleteFunc(body.Statements, d.replacedByWeights()), clauses...), false
}

// replacedByWeights tests for the weighted clauses, and for the numbered cells that only they need.
func (d *description) replacedByWeights() func(lang.Statement) bool {
	kept := map[*lang.Clause]bool{}
	for _, c := range slices.Backward(slices.Concat(d.step.Conjunctions, d.step.Nevers)) {
		if c.Class == patterns.NoClass && cellNumber(c.Name) == 0 || kept[c.Clause] {
			kept[c.Clause] = true
			for _, p := range c.Parents {
				kept[p.Parent.Clause] = true
			}
		}
	}
	return func(s lang.Statement) bool {
		clause, ok := s.(*lang.Clause)
		return ok && !kept[clause]
	}
}

// A namedCell is one that other clauses use.
type namedCell struct {
	name  string
	level int
}

// clauses writes the shared cells level by level, and then each class with its heaviest cells first. It counts the cells.
func (w *weighing) clauses(weights []cells.Weight) (list []lang.Statement, count int) {
	uses, all := map[*cells.Cell]int{}, []*cells.Cell{}
	for _, weight := range weights {
		if uses[weight.Cell]++; weight.Cell != nil && uses[weight.Cell] == 1 {
			all = append(all, weight.Cell)
		}
	}
	shared, named := w.nameShared(all, uses)
	for i, cell := range shared {
		clause := &lang.Clause{Heads: []lang.Expr{w.cellAtom(named[cell].name, cell)}, Tail: lang.Tail{Body: w.body(cell, nearestNamed(cell.Parent, named), named)}}
		if clause.Spaced = i == 0 || named[shared[i-1]].level < named[cell].level; clause.Spaced {
			clause.Doc = []string{fmt.Sprint("// Level ", named[cell].level)}
		}
		list = append(list, clause)
	}
	slices.SortStableFunc(weights, func(a, b cells.Weight) int { return int(math.Round(1e6 * (math.Abs(b.Value) - math.Abs(a.Value)))) })
	for class, name := range w.classes {
		prior := weightedClause(name, nil, 0)
		prior.Spaced, list = true, append(list, prior)
		for _, weight := range weights {
			switch {
			case weight.Class != class:
			case weight.Cell == nil:
				prior.Weight = shortNumber(weight.Value)
			default:
				body := w.body(weight.Cell, nearestNamed(weight.Cell, named), named)
				if weight.Least > 1 {
					count := &lang.Aggregate{Func: &lang.Name{Text: "count"}, Body: body}
					body = []lang.Expr{&lang.Binary{Op: ">=", X: count, Y: &lang.Number{Value: float64(weight.Least)}}}
				}
				list = append(list, weightedClause(name, body, weight.Value))
			}
		}
	}
	for _, declared := range w.variable.Syntax.Over {
		const hopeless = -1000
		if !slices.Contains(w.classes, declared.Text) {
			clause := weightedClause(declared.Text, nil, hopeless)
			clause.Spaced, clause.Doc, list = true, []string{"// It had no examples."}, append(list, clause)
		}
	}
	return list, len(all)
}

// nameShared names the cells that have several weights or lie within another, unless a name would be no shorter.
func (w *weighing) nameShared(all []*cells.Cell, uses map[*cells.Cell]int) (shared []*cells.Cell, named map[*cells.Cell]*namedCell) {
	const fewestLiterals = 3
	for _, cell := range all {
		part := cell.Parent
		for part != nil && uses[part] == 0 {
			part = part.Parent
		}
		uses[part]++
	}
	named = map[*cells.Cell]*namedCell{}
	for _, cell := range all { // each after its parts
		if uses[cell] > 1 && len(cell.Literals) >= fewestLiterals {
			level := 1
			if part := nearestNamed(cell, named); part != nil {
				level += named[part].level
			}
			named[cell], shared = &namedCell{level: level}, append(shared, cell)
		}
	}
	slices.SortStableFunc(shared, func(a, b *cells.Cell) int { return named[a].level - named[b].level })
	last, isReplaced := 0, w.replacedByWeights()
	for _, c := range w.step.Conjunctions {
		if !isReplaced(c.Clause) {
			last = max(last, cellNumber(c.Name))
		}
	}
	for i, cell := range shared {
		named[cell].name = fmt.Sprint(cellPrefix, last+i+1)
	}
	return shared, named
}

func nearestNamed(cell *cells.Cell, named map[*cells.Cell]*namedCell) *cells.Cell {
	for cell != nil && named[cell] == nil {
		cell = cell.Parent
	}
	return cell
}

func weightedClause(class string, body []lang.Expr, weight float64) *lang.Clause {
	return &lang.Clause{Heads: []lang.Expr{&lang.Name{Text: class}}, Tail: lang.Tail{Body: body, Weight: shortNumber(weight)}}
}

func shortNumber(x float64) *lang.Number {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64) // it is finite
	return &lang.Number{Value: x}
}

func variableName(v patterns.Arg) lang.Expr { return &lang.Name{Text: fmt.Sprint("X", v+1)} }

func (w *weighing) cellAtom(name string, cell *cells.Cell) lang.Expr {
	var args []lang.Expr
	for v := range patterns.Arg(cell.Variables) {
		args = append(args, variableName(v))
	}
	return w.atom(name, args)
}

// body writes a cell as a named part of it, which may be nil, and the rest.
func (w *weighing) body(cell, part *cells.Cell, named map[*cells.Cell]*namedCell) (body []lang.Expr) {
	if part != nil {
		body = append(body, w.cellAtom(named[part].name, part))
	} else {
		part = &cells.Cell{}
	}
	for _, l := range cell.Literals[len(part.Literals):] {
		body = append(body, w.viewedAtom(l))
	}
	for _, r := range cell.Ranges {
		for _, known := range part.Ranges {
			if known.Variable == r.Variable && known.Low == r.Low {
				r.Low = math.Inf(-1)
			}
			if known.Variable == r.Variable && known.High == r.High {
				r.High = math.Inf(1)
			}
		}
		body = append(body, bounds(variableName(r.Variable), r.Low, r.High)...)
	}
	return body
}

// bounds writes those ends of a range that are finite.
func bounds(variable lang.Expr, low, high float64) (list []lang.Expr) {
	if !math.IsInf(low, 0) {
		list = append(list, &lang.Binary{Op: ">=", X: variable, Y: &lang.Number{Value: low}})
	}
	if !math.IsInf(high, 0) {
		list = append(list, &lang.Binary{Op: "<", X: &lang.Name{Text: lang.Text(variable)}, Y: &lang.Number{Value: high}})
	}
	return list
}
