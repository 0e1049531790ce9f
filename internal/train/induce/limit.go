package induce

import (
	"cmp"
	"math"
	"slices"
)

// limit cuts the models down to the rules that are allowed, in whichever way does best.
func (p *panel) limit(rules int) stage {
	ways := []func(*fit){func(f *fit) { f.resizeTables(0) }}
	if cells, _ := p.last().tableSizes(); cells > 0 && len(p.last().heads) < p.Rules {
		ways = append(ways, func(f *fit) { f.resizeTables(3) })
	}
	if rules > 4*p.Rules {
		ways = append(ways, (*fit).regrow)
	}
	var best stage
	start := p.take(func(*fit) {})
	for i, way := range ways {
		p.returnTo(start)
		s := p.take(func(f *fit) {
			way(f)
			f.prune(f.Rules, f.cost)
			reviewed(math.Inf(-1), manySteps)(f)
			f.direct()
		})
		if i == 0 || s.loss() < best.loss() {
			best = s
		}
	}
	p.returnTo(best)
	return best
}

// regrow starts again, and adds the single effect with the most evidence for its cost until the rules are spent.
// Where few of many effects may stay, that does better than pruning.
func (f *fit) regrow() {
	f.restore(newFit(f.problem, f.goal, f.held).save())
	for spent := 0; spent < f.Rules && f.ctx.Err() == nil; {
		var best candidate
		top, price := 0.0, 0
		for _, h := range f.heads {
			for _, x := range f.features {
				if slices.ContainsFunc(h.effects, func(e *effect) bool { return e.a.feature == x }) {
					continue
				}
				rows := f.summarise(h, basis{a: x.fine}, h.pull)
				e := &effect{choice: rows.climb(x.fine.priors[len(x.fine.priors)/2], 0)}
				e.values = rows.solve(e.choice)
				if cost := max(1, f.cost(h, e)); spent+cost <= f.Rules && e.evidence/float64(cost) > top {
					best, top, price = candidate{choice: e.choice, head: h}, e.evidence/float64(cost), cost
				}
			}
		}
		if best.head == nil {
			return
		}
		best.head.effects, spent = append(best.head.effects, &effect{choice: best.choice, values: make([]float64, best.size())}), spent+price
		f.settle(fewSteps)
	}
}

// prune drops the effects that give least for their cost, until the costs are within a budget.
func (f *fit) prune(budget int, cost func(*head, *effect) int) {
	type item struct {
		*effect
		head  *head
		cost  int
		worth float64
	}
	for {
		var items []item
		total := 0
		for _, h := range f.heads {
			for _, e := range h.effects[1:] {
				if c := cost(h, e); c > 0 {
					items, total = append(items, item{e, h, c, f.strength(h, e) / float64(c)}), total+c
				}
			}
		}
		if total <= budget {
			return
		}
		slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.worth, b.worth) })
		for goal := total - max(1, (total-budget)/3); total > goal; items = items[1:] {
			weakest := items[0]
			weakest.head.centre(weakest.effect)
			weakest.head.effects, total = slices.DeleteFunc(weakest.head.effects, func(e *effect) bool { return e == weakest.effect }), total-weakest.cost
		}
		f.restore(f.save())
		f.settle(2 * fewSteps)
	}
}
