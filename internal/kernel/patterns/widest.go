package patterns

import "slices"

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
