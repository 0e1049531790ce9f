package cells

import (
	"slices"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
)

// A corpus is the examples, with each fact listed under each of its elements.
type corpus struct {
	*Examples
	objects []object
	facts   int
	typed   bool          // every element has one type, which its variable takes with it
	cuts    [][][]float64 // by relation and column, where its numbers are parted into bins
}

// An object's last element stands for the object itself, and has the facts that name no element.
type object struct {
	colours []int32 // by element: its type, or one of the two below
	arms    [][]arm
}

const (
	untyped = -1
	itself  = -2
)

// An arm is a fact as one of its elements sees it.
type arm struct {
	shape  uint64  // alike where the relation, the order of the elements and their types are
	others []int32 // its other elements, each once
	fact   *patterns.Literal
}

func mix(h, x uint64) uint64 {
	h = (h ^ h>>31 + x + 1) * 0x9E3779B97F4A7C15
	return h ^ h>>29
}

// newCorpus takes types for ordinary properties, unless it is asked to use them and can.
func newCorpus(e *Examples, typed bool) *corpus {
	c := &corpus{Examples: e, objects: make([]object, len(e.Objects)), typed: typed}
	for i, facts := range e.Objects {
		c.objects[i].colours, c.facts = c.coloursOf(facts), c.facts+len(facts)
	}
	for i, facts := range e.Objects {
		o := &c.objects[i]
		for element := 0; element < len(o.colours) && !c.typed; element++ {
			o.colours[element] = untyped
		}
		o.colours = append(o.colours, itself)
		o.arms = make([][]arm, len(o.colours))
		for j := range facts {
			if !c.typed || !c.Relations[facts[j].Relation].IsType() {
				c.addArms(o, &facts[j])
			}
		}
	}
	c.cutNumbers()
	return c
}

func (c *corpus) coloursOf(facts []patterns.Literal) (colours []int32) {
	for _, fact := range facts {
		for _, element := range fact.Args {
			for int(element) >= len(colours) {
				colours = append(colours, untyped)
			}
		}
		if c.Relations[fact.Relation].IsType() {
			c.typed, colours[fact.Args[0]] = c.typed && colours[fact.Args[0]] == untyped, fact.Relation
		}
	}
	c.typed = c.typed && !slices.Contains(colours, untyped)
	return colours
}

func (c *corpus) addArms(o *object, fact *patterns.Literal) {
	var elements []int32
	for _, arg := range fact.Args {
		if arg >= 0 && !slices.Contains(elements, arg) {
			elements = append(elements, arg)
		}
	}
	if elements == nil {
		elements = []int32{int32(len(o.colours) - 1)}
	}
	for i, element := range elements {
		a := arm{shape: mix(0, uint64(fact.Relation)), others: slices.Delete(slices.Clone(elements), i, i+1), fact: fact}
		if c.Relations[fact.Relation].Symmetric && i == 1 {
			a.fact = &patterns.Literal{Relation: fact.Relation, Args: []patterns.Arg{element, elements[0]}}
		}
		for _, arg := range a.fact.Args {
			if arg >= 0 {
				a.shape = mix(mix(a.shape, uint64(slices.Index(a.others, arg))), uint64(o.colours[arg]))
			}
		}
		o.arms[element] = append(o.arms[element], a)
	}
}

func (c *corpus) cutNumbers() {
	for _, r := range c.Relations {
		c.cuts = append(c.cuts, make([][]float64, r.Arity))
	}
	for _, facts := range c.Objects {
		for _, fact := range facts {
			for column, arg := range fact.Args {
				if arg < 0 {
					c.cuts[fact.Relation][column] = append(c.cuts[fact.Relation][column], c.Numbers[^arg])
				}
			}
		}
	}
	for _, columns := range c.cuts {
		for column, numbers := range columns {
			columns[column] = quantileCuts(numbers)
		}
	}
}

// binOf counts the cuts at or below the number in a column of a fact.
func (c *corpus) binOf(fact *patterns.Literal, column int) int32 {
	cuts, x := c.cuts[fact.Relation][column], c.Numbers[^fact.Args[column]]
	return int32(sort.Search(len(cuts), func(i int) bool { return cuts[i] > x }))
}
