package patterns

import (
	"cmp"
	"math"
	"slices"
)

// The default budget of the fuzzy searches in one object is so many nodes, and
// more for each fact.
const (
	FuzzyNodes        = 10_000_000
	FuzzyNodesPerFact = 20
)

// glance is how many nodes each formula gets before any gets more.
const glance = 1000

// Shares returns a fragment's q and r.
func (p *Pattern) Shares(f Fragment) (q, r float64) {
	if r = 1; p.Variables > 0 {
		r = float64(f.Bound) / float64(p.Variables)
	}
	return float64(f.Matched) / float64(len(p.Literals)), r
}

// degree ranks so many matched literals of a pattern. Negations and comparisons
// match no fact, so there may be more of them than facts.
func (r *Recogniser) degree(p *Pattern, matched int) float64 {
	if r.network.Coverage {
		return float64(matched) / float64(len(p.Literals))
	}
	return float64(matched) / float64(len(p.Literals)+max(r.Object.Facts-matched, 0))
}

// A candidate is a formula with the most that it could match.
type candidate struct {
	formula, ceiling int
	hope             float64
}

// rankCandidates empties the findings, and lists the classes' formulas, the likeliest first.
func (r *Recogniser) rankCandidates() []candidate {
	clear(r.Findings)
	r.candidates = r.candidates[:0]
	for i, formula := range r.network.Formulas {
		if formula.Class != NoClass {
			r.candidates = append(r.candidates, r.candidate(i))
		}
	}
	slices.SortFunc(r.candidates, func(a, b candidate) int {
		if a.hope != b.hope {
			return cmp.Compare(b.hope, a.hope)
		}
		return a.formula - b.formula
	})
	return r.candidates
}

func (r *Recogniser) candidate(formula int) candidate {
	p := r.network.patterns[formula]
	ceiling := p.ceiling(&r.Object)
	return candidate{formula, ceiling, r.degree(p, ceiling)}
}

func (r *Recogniser) findingOf(c candidate) *Finding {
	return &r.Findings[r.network.Formulas[c.formula].Class]
}

// beat returns a formula's best fragment if that exceeds a degree, and else none.
func (r *Recogniser) beat(c candidate, degree float64, nodes int64) (best Fragment, proved bool) {
	if c.hope <= degree {
		return Fragment{}, true
	}
	p, above := r.network.patterns[c.formula], c.ceiling
	for r.degree(p, above) > degree {
		above--
	}
	best, proved = r.Search.Best(p, &r.Object, Goal{Above: above, Nodes: nodes})
	if r.charge(nodes); best.Matched == above {
		return Fragment{}, proved
	}
	return best, proved
}

// charge takes what the last search has spent of its nodes from the object's budget.
func (r *Recogniser) charge(granted int64) { r.left = max(0, r.left-granted+r.Search.remaining()) }

// findBest fills the findings. Each formula must beat the best of its class so far.
func (r *Recogniser) findBest() {
	list, budget := r.rankCandidates(), r.left
	unproved := list[:0]
	for _, c := range list {
		if !r.try(c, min(glance, budget)) {
			unproved = append(unproved, c)
		}
	}
	r.left = budget // a glance is free
	for i, c := range unproved {
		r.Proved = r.try(c, max(r.left/int64(len(unproved)-i), r.left/4)) && r.Proved
	}
}

// try searches one formula, and reports whether nothing better is left in it.
func (r *Recogniser) try(c candidate, nodes int64) (proved bool) {
	p, found := r.network.patterns[c.formula], r.findingOf(c)
	best, proved := r.beat(c, found.Degree, nodes)
	if best.Matched > 0 {
		q, _ := p.Shares(best)
		*found = Finding{Fragment: best, Formula: c.formula, Degree: r.degree(p, best.Matched), Certainty: q}
	}
	return proved
}

// vote counts the best formulas of the classes that tie for the lead. An object
// that is as like two examples of one class as it is like one of another is
// likelier to be of the first.
func (r *Recogniser) vote() {
	lead, tied := 0.0, 0
	for i := range r.Findings {
		if degree := r.Findings[i].Degree; degree > lead {
			lead, tied = degree, 1
		} else if degree == lead {
			tied++
		}
	}
	for class := 0; lead > 0 && tied > 1 && class < len(r.Findings); class++ {
		if found := &r.Findings[class]; found.Degree == lead {
			for _, formula := range r.network.members[class] {
				if formula == found.Formula || r.reaches(formula, lead) {
					found.Votes++
				}
			}
		}
	}
}

func (r *Recogniser) reaches(formula int, degree float64) bool {
	best, proved := r.beat(r.candidate(formula), math.Nextafter(degree, 0), max(r.left/4, glance))
	r.Proved = r.Proved && proved
	return best.Matched > 0
}

// widen settles r, which only the winner shows.
func (r *Recogniser) widen(found *Finding) {
	if p := r.network.patterns[found.Formula]; found.Bound < p.Variables {
		widest, proved := r.Search.Widest(p, &r.Object, found.Fragment, r.left)
		if r.Proved = r.Proved && proved; widest.Matched == found.Matched {
			found.Fragment = widest
		}
	}
}

// Widest returns, of the fragments as good as a best one, one with the most variables.
func (s *Search) Widest(p *Pattern, o *Object, best Fragment, nodes int64) (widest Fragment, proved bool) {
	s.start(p, o, Goal{Nodes: nodes})
	s.best, s.widest = best, s.mostVariables()
	return s.run()
}

// mostVariables bounds the variables of any fragment by the elements of each type.
func (s *Search) mostVariables() (most int) {
	spare := make([]int, len(s.network.Relations)+1)
	colour := func(colours []int32, i int) *int {
		if s.coloured {
			return &spare[colours[i]]
		}
		return &spare[0]
	}
	for node, isElement := range s.object.isElement {
		if isElement {
			*colour(s.object.web.colours, node)++
		}
	}
	for v, isNumber := range s.pattern.isNumber {
		if left := colour(s.pattern.colours, v); isNumber {
			most++
		} else if *left > 0 {
			*left--
			most++
		}
	}
	return most
}

// reachableVariables bounds the variables of the fragments that extend this one.
func (s *Search) reachableVariables() (most int) {
	for v, uses := range s.pattern.uses {
		if s.At[v] != 0 || slices.ContainsFunc(uses, func(u use) bool { return s.isOpen(u.item) }) {
			most++
		}
	}
	return most
}
