package induce

import (
	"context"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/train/dataset"
)

// Limits that keep a model readable.
const (
	mostConditions = 4 // in a rule
	mostTerms      = 5 // of a variable
	mostFactors    = 6 // in the conclusion of a rule that has conditions
)

// A search grows a fit by the candidate that gains most above its price, and drops
// what no longer earns its own.
type search struct {
	*fit
	ctx      context.Context
	limit    int // of rules
	jobs     int
	tried    map[candidateKey]bool  // and taken back
	spare    map[candidateKey]*rule // parents of earlier rounds
	progress func(rules int)
	rooms    []*scratch // by goroutine
	leads    []lead     // reused by each round
}

// price is the gain that a coefficient must bring. With many rows it is a share of
// the loss, so that trifles stay out.
func (s *search) price(loss float64) float64 {
	const ofNumbers, ofClasses = 3, 1
	if s.isNumber() {
		return max(ofNumbers, s.count/1500)
	}
	return max(ofClasses, loss/500)
}

// rulePrice is that of a rule beside its coefficients, in their price.
func rulePrice(conditions []*condition) (price float64) {
	const plain, extra = 0.7, 1
	for _, c := range conditions {
		if price += plain; c.form == peaked || c.feature.sum != nil {
			price += extra
		}
		if many := float64(len(c.feature.Elements)) / dataset.FewValues; many > 1 {
			price += math.Log(many) // which the best of so many gains by chance
			if c.form == otherElement {
				price += extra // it holds for nearly all rows, and only picks a few out
			}
		}
	}
	return price
}

func (s *search) rules() (rules []*rule) {
	for _, h := range s.heads {
		for _, c := range h.columns {
			if c.regressor == nil {
				rules = append(rules, c.rule)
			}
		}
	}
	return rules
}

// size is the fit's total price, in that of a coefficient.
func (s *search) size() (size float64) {
	for _, h := range s.heads {
		size += float64(len(h.columns))
	}
	for _, r := range s.rules() {
		size += rulePrice(r.conditions)
	}
	return size
}

// run ends after so many rounds in a row without a gain.
func (s *search) run(patience int) {
	loss := s.refit()
	for failures, steps := 0, 0; failures < patience && steps < 10*s.limit+len(s.regressors) && s.ctx.Err() == nil; steps++ {
		price, size := s.price(loss), s.size()
		chosen := s.choose(price, failures > 0)
		if chosen == nil && failures == 0 {
			failures++
			continue
		} else if chosen == nil {
			return
		}
		var before [][]column
		for _, h := range s.heads {
			before = append(before, slices.Clone(h.columns))
		}
		for _, c := range chosen {
			h := s.heads[c.head]
			h.columns = append(h.columns, s.columnsOf(c)...)
		}
		if after := s.prune(s.refit(), price); after+price*s.size() < loss+price*size-price/10 {
			loss, failures = after, 0
			s.progress(len(s.rules()))
			continue
		}
		for k, h := range s.heads {
			h.columns = before[k]
		}
		loss, s.tried[chosen[0].key()], failures = s.refit(), true, failures+1
	}
}

// prune drops rules and coefficients until each earns half its price and the limit is kept.
// It returns the loss.
func (s *search) prune(loss, price float64) float64 {
	for {
		var from *head
		var weakest []int
		least, tooMany := math.Inf(1), len(s.rules()) > s.limit
		for _, h := range s.heads {
			worth := s.worth(h)
			for i, c := range h.columns {
				indexes, cost := []int{i}, 1.0
				if c.regressor == nil {
					indexes = h.indexesOf(c.rule)
					cost = float64(len(indexes)) + rulePrice(c.conditions)
				}
				isBase := c.regressor == nil && len(c.conditions) == 0 && (s.isNumber() || len(indexes) > 1)
				if isBase || tooMany && c.regressor != nil {
					continue
				}
				if surplus := worth(indexes...) - price*cost/2; surplus < least {
					from, weakest, least = h, indexes, surplus
				}
			}
		}
		if from == nil || least > 0 && !tooMany {
			return loss
		}
		for _, index := range slices.Backward(weakest) {
			from.columns = slices.Delete(from.columns, index, index+1)
		}
		loss = s.refit()
	}
}

func (h *head) indexesOf(r *rule) (indexes []int) {
	for i, c := range h.columns {
		if c.rule == r {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// A lead is a parent and a feature, with the gain that a few of its conditions promise.
type lead struct {
	parent  *rule
	feature *feature
	own     float64 // the parent's curvature, or 0 if its head lacks it
	promise float64
}

// A histogram is a parent's share of its head's pull and curve, by the bins of a feature.
type histogram [256]struct{ pull, curve float64 }

// newRules lists the parents that are no rules yet, and for the most promising leads the
// best condition of each form.
func (s *search) newRules(parents []*rule, present map[candidateKey]bool) []*candidate {
	const followed = 12
	terms := termsIn(s.rules())
	s.leads = slices.Grow(s.leads[:0], len(parents)*len(s.features))[:len(parents)*len(s.features)]
	clear(s.leads)
	found := make([][]*candidate, len(parents)+followed)
	s.inParallel(len(parents), func(i int, room *scratch) {
		parent, own := parents[i], 0.0
		if pull, curve := s.gather(parent, room); present[keyOf(parent.conditions, parent.head, nil)] {
			own = curve
		} else {
			found[i] = []*candidate{{parent: parent, head: parent.head, surplus: s.roughGain(pull, curve, 0, 0)}}
		}
		if len(parent.conditions) == mostConditions {
			return
		}
		var bins histogram
		for j, f := range s.features {
			l := lead{parent: parent, feature: f, own: own}
			bins.fill(l, room)
			for _, conditions := range [][]*condition{f.scouts, terms[f]} {
				for _, c := range conditions {
					if gain := s.conditionGain(&bins, c, own); gain > l.promise && admits(parent, c, terms) {
						l.promise = gain
					}
				}
			}
			s.leads[i*len(s.features)+j] = l
		}
	})
	best := leaders(s.leads, followed, func(l lead) float64 { return l.promise }, func(l lead) bool { return l.parent != nil })
	s.inParallel(len(best), func(i int, room *scratch) { found[len(parents)+i] = s.follow(best[i], terms, room) })
	return slices.Concat(found...)
}

// follow tries all conditions of a lead, and returns the best of each form.
func (s *search) follow(l lead, terms map[*feature][]*condition, room *scratch) (found []*candidate) {
	var bins histogram
	s.gather(l.parent, room)
	bins.fill(l, room)
	var best [forms]*condition
	var gains [forms]float64
	for _, c := range l.feature.conditions {
		if gain := s.conditionGain(&bins, c, l.own); gain > gains[c.form] && admits(l.parent, c, terms) {
			best[c.form], gains[c.form] = c, gain
		}
	}
	for form, c := range best {
		if c != nil {
			found = append(found, &candidate{parent: l.parent, head: l.parent.head, condition: c, surplus: gains[form]})
		}
	}
	return found
}

// gather puts a parent's pull and curve on each of its rows into the room, and returns their sums.
func (s *search) gather(parent *rule, room *scratch) (pull, curve float64) {
	h, pulls, curves := s.heads[parent.head], room[0], room[1]
	for j, row := range parent.rows {
		w := parent.firing[row]
		pulls[j], curves[j] = w*h.pull[row], w*w*h.curve[row]
		pull, curve = pull+pulls[j], curve+curves[j]
	}
	return pull, curve
}

// fill sums what has been gathered for a lead's parent.
func (h *histogram) fill(l lead, room *scratch) {
	clear(h[:l.feature.binCount])
	bins, pulls, curves := l.feature.bins, room[0], room[1]
	for j, row := range l.parent.rows {
		bin := &h[bins[row]]
		bin.pull, bin.curve = bin.pull+pulls[j], bin.curve+curves[j]
	}
}

// conditionGain is the rough gain of the histogram's parent with one more condition.
func (s *search) conditionGain(h *histogram, c *condition, own float64) float64 {
	var pull, curve, overlap float64
	bins := h[c.firstBin:][:len(c.byBin)]
	for i, degree := range c.byBin {
		bend := degree * bins[i].curve
		pull, curve, overlap = pull+degree*bins[i].pull, curve+degree*bend, overlap+bend
	}
	if pull <= 0 && !s.isNumber() {
		return 0 // a rule for a class speaks for it, and not against it
	}
	return s.roughGain(pull, curve, overlap, own)
}
