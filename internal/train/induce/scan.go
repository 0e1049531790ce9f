package induce

import "slices"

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
