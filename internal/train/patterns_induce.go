package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/train/cells"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/lang"
)

func holdsObjects(s *dataset.Survey) bool {
	return s.Target != nil && len(s.Objects) > 0 && slices.ContainsFunc(s.Columns, isFactsColumn)
}

func isFactsColumn(c *dataset.Column) bool { return data.SameName(c.Name, data.FactsColumn.Name) }

// draftPatterns declares each relation that the facts name, with nothing yet strict or symmetric.
func draftPatterns(s *dataset.Survey, options Options) (*lang.File, error) {
	switch {
	case s.Target == nil:
		return nil, fmt.Errorf("%w: patterns learn a target; name its column with --target", ErrOption)
	case !holdsObjects(s):
		return nil, errors.New(`patterns learn from objects, and no record has facts such as "facts": [["carbon", "a"], ["bond", "a", "b"]]`)
	case options.TargetAs == AsNumbers && s.Target.Fractions > 0 || options.TargetAs != AsClasses && holdsAmounts(s.Target, s.Rows):
		return nil, fmt.Errorf("patterns tell classes apart, and %s holds amounts", lang.Quote(s.Target.Name))
	}
	file := &lang.File{}
	for _, column := range s.Columns {
		if !isFactsColumn(column) {
			file.Statements = append(file.Statements, induce.LeftOut(column, "holds no facts"))
		}
	}
	for i, name := range slices.SortedFunc(maps.Keys(s.Objects), func(a, b string) int {
		if order := len(s.Objects[a]) - len(s.Objects[b]); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	}) {
		if err := checkSpellable(name); err != nil {
			return nil, fmt.Errorf("the name of a relation %w", err)
		}
		signature := &lang.Signature{Name: &lang.Name{Text: name}}
		for place := range s.Objects[name] {
			column := lang.Column{Name: &lang.Name{Text: fmt.Sprint("x", place+1)}}
			if s.Objects.HoldsNumbers(name, place) {
				column.Type = &lang.Name{Text: "number"}
			}
			signature.Columns = append(signature.Columns, column)
		}
		file.Statements = append(file.Statements, &lang.Relations{Notes: lang.Notes{Spaced: i == 0}, Role: lang.Input, Signatures: []*lang.Signature{signature}})
	}
	block := &lang.Engine{Name: &lang.Name{Text: "patterns"}, Body: &lang.Block{Statements: []lang.Statement{newSetting("match", &lang.Name{Text: "fuzzy"})}}}
	output := &lang.Variable{Notes: lang.Notes{Spaced: true}, Role: lang.Output, Names: []*lang.Name{{Text: s.Target.Name}}, Value: block}
	file.Statements = append(file.Statements, output)
	return file, nil
}

func inducePatterns(ctx context.Context, j *job) error {
	return learnPatterns(ctx, j, func(d *description, examples []*described) {
		d.isDraft = true
		d.findTypes(examples)
		d.findSymmetries(ctx, examples)
		for _, statement := range j.model.File.Statements {
			for i, r := range d.relations {
				if s, ok := statement.(*lang.Relations); ok && s.Signatures[0].Name.Text == r.Name {
					s.Strict, s.Symmetric = d.entries[i].Strict, d.entries[i].Symmetric
				}
			}
		}
	})
}

func (d *description) isProperty(relation int32) bool {
	return d.entries[relation].Arity == 1 && d.entries[relation].Numbers == 0
}

// findTypes makes the properties strict if no element has two.
func (d *description) findTypes(examples []*described) {
	for _, example := range examples {
		hasOne := make([]bool, len(example.texts))
		for _, l := range example.literals {
			if d.isProperty(l.Relation) && hasOne[l.Args[0]] {
				return
			} else if d.isProperty(l.Relation) {
				hasOne[l.Args[0]] = true
			}
		}
	}
	for i := range d.entries {
		d.entries[i].Strict = d.isProperty(int32(i))
	}
}

// A pairing is how the facts of a relation of two elements run.
type pairing struct {
	oneWay, bothWays int
	ends             [2]map[uint64]bool // the sets of properties that each end has had
}

// joinsLikeThings reports whether the two ends can be of one kind.
func (p *pairing) joinsLikeThings() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.ends[0])), func(kind uint64) bool { return p.ends[1][kind] })
}

func (d *description) pairings(examples []*described) map[int32]*pairing {
	pairings, isLabel := map[int32]*pairing{}, d.labelColumns(examples)
	for _, example := range examples {
		kinds, has := make([]uint64, len(example.texts)), map[[3]int32]bool{}
		for _, l := range example.literals {
			if d.isProperty(l.Relation) {
				kinds[l.Args[0]] |= 1 << (l.Relation % 64)
			} else if len(l.Args) == 2 && d.entries[l.Relation].Numbers == 0 && !isLabel[factColumn{l.Relation, 1}] {
				has[[3]int32{l.Relation, l.Args[0], l.Args[1]}] = true
			}
		}
		for fact := range has {
			if pairings[fact[0]] == nil {
				pairings[fact[0]] = &pairing{ends: [2]map[uint64]bool{{}, {}}}
			}
			p := pairings[fact[0]]
			if p.ends[0][kinds[fact[1]]], p.ends[1][kinds[fact[2]]] = true, true; !has[[3]int32{fact[0], fact[2], fact[1]}] {
				p.oneWay++
			} else if fact[1] != fact[2] {
				p.bothWays++
			}
		}
	}
	return pairings
}

// findSymmetries takes a relation for symmetric if each of its facts is given both ways round. Where none
// is, and it joins like things, the order may be only how a bond was written down. Such relations are
// symmetric too, unless their order clearly helps to tell the classes apart.
func (d *description) findSymmetries(ctx context.Context, examples []*described) {
	const clearShare = 0.9 // of the log-loss
	chance := 0.4 / math.Sqrt(float64(len(examples)))
	pairings := d.pairings(examples)
	var open []int32
	var names []string
	for _, relation := range slices.Sorted(maps.Keys(pairings)) {
		if p := pairings[relation]; p.bothWays == 0 && p.joinsLikeThings() {
			open, names = append(open, relation), append(names, lang.Quote(d.relations[relation].Name))
		} else {
			d.entries[relation].Symmetric = p.oneWay == 0
		}
	}
	for _, example := range examples {
		example.literals = slices.DeleteFunc(example.literals, func(l patterns.Literal) bool {
			return d.entries[l.Relation].Symmetric && l.Args[0] > l.Args[1]
		})
	}
	if open == nil {
		return
	}
	lossWith := func(symmetric bool) float64 {
		for _, relation := range open {
			d.entries[relation].Symmetric = symmetric
		}
		w := d.newWeighing(examples)
		if w.Classes < 2 {
			return 0
		}
		return cells.Loss(ctx, &w.Examples, cells.Options{Jobs: d.Jobs})
	}
	if directed := lossWith(false); directed+chance < clearShare*lossWith(true) {
		for _, relation := range open {
			d.entries[relation].Symmetric = false
		}
		return
	}
	for _, example := range examples {
		example.literals = distinctLiterals(example.literals, d.entries)
	}
	d.notef("taken as symmetric, since the order of their arguments does not help: %s", strings.Join(names, ", "))
}
