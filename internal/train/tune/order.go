package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A level is a term that stands for one number, such as `small = 0.5`. Levels keep their order, as shapes do.
type level struct {
	node  *lang.Number
	given float64
}

// literalLevels are the numbers that rules spell out, as in `then y = 3`, by variable.
func literalLevels(model *plan.Model) map[string][]level {
	levels := map[string][]level{}
	for _, rule := range model.Rules {
		for _, conclusion := range rule.Syntax.Conclusions {
			name, value := plan.Concluded(conclusion)
			if number, ok := lang.Unparen(value).(*lang.Number); ok && !rule.Syntax.Override {
				levels[name] = append(levels[name], level{number, number.Value})
			}
		}
	}
	return levels
}

// A crossing is two levels that were neighbours, and are now too near or the wrong way round.
type crossing struct {
	lower, upper *lang.Number
	scale        float64
}

func (s *space) crossings() (found []crossing) {
	for _, l := range s.layouts {
		for _, a := range l.levels {
			next := math.Inf(1)
			for _, b := range l.levels {
				if b.given > a.given {
					next = min(next, b.given)
				}
			}
			for _, b := range l.levels {
				if b.given != next || s.of[a.node] == nil && s.of[b.node] == nil {
					continue
				}
				c := crossing{lower: a.node, upper: b.node}
				for _, p := range []*parameter{s.of[a.node], s.of[b.node]} {
					if p != nil {
						c.scale = p.scale
					}
				}
				if b.node.Value-a.node.Value < min(b.given-a.given, leastGap*c.scale)/2 {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

// abreast returns a system in which the levels of each crossing lie side by side, wherever
// the data takes the pair. That is the best fit that keeps their order.
func (s *search) abreast(sys *system, crossings []crossing) *system {
	weight := 1e3 * math.Sqrt(float64(len(s.rows)))
	sys = sys.clone()
	s.set(s.at.values)
	for _, c := range crossings {
		gradient, row := newSparse(len(s.parameters)), newSparse(sys.size)
		if i := slices.Index(s.parameters, s.of[c.lower]); i >= 0 {
			gradient.add(i, -weight/c.scale)
		}
		if i := slices.Index(s.parameters, s.of[c.upper]); i >= 0 {
			gradient.add(i, weight/c.scale)
		}
		s.basis.byDirection(gradient, row)
		sys.add(weight*((c.upper.Value-c.lower.Value)/c.scale-leastGap), row)
	}
	sys.flush()
	return sys
}
