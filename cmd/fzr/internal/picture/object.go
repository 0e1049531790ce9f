package picture

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// A status is how an element or a fact fares in a match. The greater prevails.
type status int

const (
	unused status = iota
	lacking
	matched
)

// An object is a record's facts as a graph. A fact about one element is a trait of
// it, and a fact about more links the first of them to each of the others.
type object struct {
	elements []*element
	links    []*link
	wide     bool // some fact is about more than two elements

	numbers map[facts.Value]int
	linkOf  map[linkKey]*link
	labels  map[column]bool
}

type element struct {
	name, variable string // the second is what the match binds to it
	traits         []string
}

type link struct {
	linkKey
	directed bool
	status   status
}

type linkKey struct {
	from, to int
	kind     string
}

type column struct {
	relation *plan.Relation
	index    int
}

// labelColumns finds the columns that only describe: those in which patterns have constants and no variable.
func labelColumns(step *plan.Patterns) map[column]bool {
	labels := map[column]bool{}
	for _, l := range step.Library.Literals {
		for i := 0; i < len(l.Args) && l.Relation >= 0; i++ {
			c := column{step.Relations[l.Relation], i}
			before, seen := labels[c]
			labels[c] = l.Args[i] < 0 && (before || !seen) && len(l.Args) > 1
		}
	}
	return labels
}

func (s scene) objectOf(step *plan.Patterns, match *runtime.Match) *object {
	o := &object{numbers: map[facts.Value]int{}, linkOf: map[linkKey]*link{}, labels: labelColumns(step)}
	for i, r := range step.Relations {
		for fact := range s.Facts(r) {
			if fact.Degree > 0.5 && !step.Library.Relations[i].Auxiliary {
				o.add(fact, unused)
			}
		}
	}
	if match == nil {
		return o
	}
	for _, part := range match.Parts {
		switch {
		case part.Fact == nil || part.Fact.Relation.Hidden:
		case part.Holds:
			o.add(*part.Fact, matched)
		default:
			o.add(*part.Fact, lacking)
		}
	}
	for value, number := range o.numbers {
		o.elements[number].variable = match.Bindings[value]
	}
	return o
}

func (o *object) add(fact plan.Fact, how status) {
	var ends []int
	var details []string
	for i, arg := range fact.Args {
		if arg.IsNumber || o.labels[column{fact.Relation, i}] {
			details = append(details, plan.Constant(arg))
			continue
		}
		if _, known := o.numbers[arg]; !known {
			o.numbers[arg], o.elements = len(o.elements), append(o.elements, &element{name: arg.Text})
		}
		ends = append(ends, o.numbers[arg])
	}
	kind := joined(" ", fact.Relation.Name, strings.Join(details, " "))
	if len(slices.Compact(slices.Clone(ends))) == 1 && how == unused {
		o.elements[ends[0]].traits = append(o.elements[ends[0]].traits, kind)
	}
	directed := len(ends) == 2 && !fact.Relation.Symmetric
	for i := 1; i < len(ends); i++ {
		k := linkKey{ends[0], ends[i], kind}
		if !directed {
			k.from, k.to = min(k.from, k.to), max(k.from, k.to)
		}
		if k.from == k.to {
			continue
		}
		if o.linkOf[k] == nil {
			o.linkOf[k] = &link{k, directed, how}
			o.links = append(o.links, o.linkOf[k])
		} else if how == matched {
			o.linkOf[k].status = matched
		}
	}
	o.wide = o.wide || len(ends) > 2
}

// neighbours lists those of each element.
func (o *object) neighbours() [][]int {
	lists := make([][]int, len(o.elements))
	for _, l := range o.links {
		lists[l.from], lists[l.to] = append(lists[l.from], l.to), append(lists[l.to], l.from)
	}
	return lists
}

// crop keeps the matched elements and those nearest to them, and counts the rest.
func (o *object) crop(most int) (left int) {
	if len(o.elements) <= most {
		return 0
	}
	starts := filtered(upTo(len(o.elements)), func(i int) bool { return o.elements[i].variable != "" })
	if len(starts) == 0 {
		starts = []int{0}
	}
	hops := hopsFrom(o.neighbours(), starts...)
	kept := slices.SortedStableFunc(slices.Values(upTo(len(hops))), func(a, b int) int { return hops[a] - hops[b] })[:most]
	o.elements = mapped(kept, func(i int) *element { return o.elements[i] })
	o.links = filtered(o.links, func(l *link) bool {
		l.from, l.to = slices.Index(kept, l.from), slices.Index(kept, l.to)
		return l.from >= 0 && l.to >= 0
	})
	return len(hops) - most
}
