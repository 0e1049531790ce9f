package patterns

import (
	"cmp"
	"slices"
)

// A fuzzy cell hands on a fragment for so many nodes of the budget, within bounds.
const (
	nodesPerFragment = 10_000
	leastFragments   = 256
	mostFragments    = 100_000
)

// A cellPass takes one object through the fuzzy cells of Kosovskaya's network. Each
// extends the best fragments of its parents, and keeps their bindings.
type cellPass struct {
	*Recogniser
	cells []*cell // by formula; nil until a class needs it
	room  int     // for fragments, in each
}

// A cell is what reaches a formula.
type cell struct {
	fragments []Finding // the most certain first
	complete  bool      // none was lost to a limit, here or below
}

// passCells fills the findings. No cell does better than its formula's best fragment,
// so most need not be passed, and what an incomplete one lost is often shown not to matter.
func (r *Recogniser) passCells() {
	pass := cellPass{r, make([]*cell, len(r.network.Formulas)), int(min(max(r.left/nodesPerFragment, leastFragments), mostFragments))}
	var doubtful []candidate
	for _, c := range r.rankCandidates() {
		if !pass.mayImprove(c) {
			continue
		}
		reached, best := pass.reach(c.formula), r.findingOf(c)
		for _, found := range reached.fragments {
			if found.Degree > best.Degree || found.Degree == best.Degree && found.Matched == best.Matched && found.Bound > best.Bound {
				*best = found
			}
		}
		if !reached.complete {
			doubtful = append(doubtful, c)
		}
	}
	r.Proved = r.Proved && !slices.ContainsFunc(doubtful, pass.mayImprove)
}

func (pass *cellPass) mayImprove(c candidate) bool {
	better, proved := pass.beat(c, pass.findingOf(c).Degree, max(pass.left/64, glance))
	return better.Matched > 0 || !proved
}

func (pass *cellPass) reach(formula int) *cell {
	if pass.cells[formula] != nil {
		return pass.cells[formula]
	}
	c, parents := &cell{complete: true}, pass.network.Formulas[formula].Parents
	if len(parents) == 0 {
		pass.extend(c, formula, nil, 1)
	}
	for _, parent := range parents {
		below := pass.reach(parent.Formula)
		c.complete = c.complete && below.complete
		floor := pass.left - pass.left/8 // so that later cells have nodes too
		for i, from := range below.fragments {
			if i > 0 && pass.left <= floor {
				c.complete = false
				break
			}
			if pins := pass.pinsOf(from.At, parent.Args, pass.network.patterns[formula].Variables); pins != nil {
				pass.extend(c, formula, pins, from.Certainty)
			}
		}
	}
	if c.fragments = mostCertain(c.fragments); len(c.fragments) > pass.room {
		c.fragments, c.complete = c.fragments[:pass.room], false
	}
	pass.cells[formula] = c
	return c
}

// extend gives a cell the best fragments that keep some bindings.
func (pass *cellPass) extend(c *cell, formula int, pins []Node, certainty float64) {
	p, nodes := pass.network.patterns[formula], max(pass.left/8, glance)
	fragments, proved := pass.Search.All(p, &pass.Object, Goal{Pins: pins, Nodes: nodes}, pass.room)
	pass.charge(nodes + int64(len(p.Literals)+pass.Object.Facts)/4) // a search takes that to start
	c.complete = c.complete && proved
	for _, f := range fragments {
		q, _ := p.Shares(f)
		c.fragments = append(c.fragments, Finding{
			Fragment: f, Formula: formula, Degree: min(certainty, pass.degree(p, f.Matched)), Certainty: min(certainty, q),
		})
	}
}

// pinsOf carries a parent's bindings over, or returns nil if they do not fit.
func (r *Recogniser) pinsOf(at []Node, args []Arg, variables int) []Node {
	pins := make([]Node, variables)
	for v, node := range at {
		switch arg := args[v]; {
		case node == 0:
		case arg < 0 && r.Object.constants[^arg] != node, arg >= 0 && pins[arg] != 0 && pins[arg] != node:
			return nil
		case arg >= 0:
			pins[arg] = node
		}
	}
	return pins
}

// mostCertain keeps each binding once, at its highest certainty, and sorts by that.
func mostCertain(all []Finding) []Finding {
	byCertainty := func(a, b Finding) int { return cmp.Compare(b.Certainty, a.Certainty) }
	slices.SortFunc(all, func(a, b Finding) int {
		if order := slices.Compare(a.At, b.At); order != 0 {
			return order
		}
		return byCertainty(a, b)
	})
	all = slices.CompactFunc(all, func(a, b Finding) bool { return slices.Equal(a.At, b.At) })
	slices.SortStableFunc(all, byCertainty)
	return all
}
