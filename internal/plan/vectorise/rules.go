package vectorise

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A rule is a row of a table. Its firing is and(first, last) · weight.
type rule struct {
	option      int32
	and         fuzzy.Norm
	conditions  []id
	first, last id // the join of all conditions but the last, and that one
	weight      float64
}

// rows lists the rules of some tables without their first and last.
func (b *builder) rows(tables []fuzzy.Rules) (rules []rule) {
	for _, table := range tables {
		for i, row := range slices.Collect(slices.Chunk(table.Rows, table.Width)) {
			r := rule{option: row[0], and: table.And, weight: 1}
			for j, slot := range row[1:] {
				if j == 0 || plan.Slot(slot) != b.model.One {
					r.conditions = append(r.conditions, b.slots[plan.Slot(slot)])
				}
			}
			if table.Weights != nil {
				r.weight = table.Weights[i]
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// rules lists a rule base's rules whole. Those that start alike share their first column.
func (b *builder) rules(base *fuzzy.RuleBase) []rule {
	type join struct {
		and  fuzzy.Norm
		x, y id
	}
	rules, joined := b.rows(base.Rules), map[join]id{}
	for i, r := range rules {
		first, last := r.conditions[0], b.One()
		for j, condition := range r.conditions[1:] {
			if key := (join{r.and, first, last}); j > 0 {
				if _, known := joined[key]; !known {
					joined[key] = b.joined(r.and, first, last)
				}
				first = joined[key]
			}
			last = condition
		}
		rules[i].first, rules[i].last = first, last
	}
	return rules
}

func (b *builder) joined(norm fuzzy.Norm, x, y id) (result id) {
	b.Scope(func() []id {
		result = b.apply(op.Norm(norm), x, y)
		return []id{result}
	})
	return result
}

func (b *builder) unweighted(r rule) id {
	if len(r.conditions) == 1 {
		return r.first
	}
	return b.joined(r.and, r.first, r.last)
}

func (b *builder) firing(r rule) id {
	if r.weight == 1 {
		return b.unweighted(r)
	}
	return b.Mul(b.unweighted(r), b.Constant(r.weight))
}

// grade returns the aggregated firing of each graded option.
func (b *builder) grade(base *fuzzy.RuleBase) (degrees []id) {
	b.Scope(func() []id {
		if isOrderless(base) {
			degrees = b.gradeByMax(base)
		} else {
			degrees = b.gradeInOrder(base)
		}
		return degrees
	})
	return degrees
}

// isOrderless reports whether the order of a rule base's rules makes no difference, even to rounding.
func isOrderless(base *fuzzy.RuleBase) bool {
	byOthers := func(table fuzzy.Rules) bool { return table.And != fuzzy.ByMin && table.And != fuzzy.ByProduct }
	return base.Aggregate == fuzzy.ByMax && !slices.ContainsFunc(base.Rules, byOthers)
}

func (b *builder) gradeInOrder(base *fuzzy.RuleBase) []id {
	degrees := slices.Repeat([]id{b.Zero()}, int(base.Graded))
	for _, r := range b.rules(base) {
		if r.option >= base.Graded {
			continue
		}
		isFirst := degrees[r.option] == b.Zero()
		if isFirst {
			degrees[r.option] = b.Take()
		}
		b.Scope(func() []id {
			degree := b.firing(r)
			if !isFirst {
				degree = b.joined(base.Aggregate, degrees[r.option], degree)
			}
			b.Emit(&vector.Max{To: degrees[r.option], X: degree, Y: degree}, -lossOfCopy) // a copy
			return nil
		})
	}
	return degrees
}

// gradeByMax takes the strongest of each option's rules of one weight, and then
// weighs that, since min and product both keep the order of degrees.
func (b *builder) gradeByMax(base *fuzzy.RuleBase) []id {
	type kind struct {
		option int32
		and    fuzzy.Norm
		weight float64
	}
	var kinds []kind
	alike := map[kind][][]id{}
	for _, r := range b.rows(base.Rules) {
		if k := (kind{r.option, r.and, r.weight}); r.option < base.Graded {
			if alike[k] == nil {
				kinds = append(kinds, k)
			}
			alike[k], b.Gain = append(alike[k], r.conditions), b.Gain+gainOfRule
		}
	}
	mins, products := b.newDiagram(), b.newDiagram()
	weighed := make([][]vector.Pair, base.Graded)
	for _, k := range kinds {
		d := map[fuzzy.Norm]*diagram{fuzzy.ByMin: mins, fuzzy.ByProduct: products}[k.and]
		weighed[k.option] = append(weighed[k.option], vector.Pair{A: d.strongest(alike[k]), B: b.Constant(k.weight)})
	}
	degrees := make([]id, base.Graded)
	for option, pairs := range weighed {
		degrees[option] = products.greatest(pairs)
	}
	if mins.pairs != nil {
		b.Emit(&vector.MaxOfMins{Pairs: mins.pairs}, 0)
	}
	if products.pairs != nil {
		b.Emit(&vector.MaxOfProducts{Pairs: products.pairs}, 0)
	}
	return degrees
}

// A diagram factors rules under one t-norm by their last conditions, and computes
// equal parts once. A table with any regularity shrinks to far fewer pairs than rules.
type diagram struct {
	b     *builder
	pairs []vector.Pair
	known map[string]id
}

func (b *builder) newDiagram() *diagram { return &diagram{b: b, known: map[string]id{}} }

// strongest returns the greatest firing of some rules, given their conditions.
func (d *diagram) strongest(rules [][]id) id {
	byLast := map[id][][]id{}
	for _, conditions := range rules {
		last := len(conditions) - 1
		if last < 0 {
			return d.b.One()
		}
		byLast[conditions[last]] = append(byLast[conditions[last]], conditions[:last])
	}
	var pairs []vector.Pair
	for _, last := range slices.Sorted(maps.Keys(byLast)) {
		pairs = append(pairs, vector.Pair{A: last, B: d.strongest(byLast[last])})
	}
	return d.greatest(pairs)
}

func (d *diagram) greatest(pairs []vector.Pair) id {
	switch {
	case len(pairs) == 0:
		return d.b.Zero()
	case len(pairs) == 1 && pairs[0].B == d.b.One():
		return pairs[0].A
	}
	key := fmt.Sprint(pairs)
	if _, known := d.known[key]; !known {
		d.known[key] = d.b.Take()
		d.pairs = append(d.pairs, pairs...)
		d.pairs[len(d.pairs)-1].To = d.known[key]
	}
	return d.known[key]
}
