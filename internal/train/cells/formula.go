package cells

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
)

// A formula is a connected conjunction, with where it holds.
type formula struct {
	parent    *formula
	step      step // from the parent
	size      int  // in steps
	literals  []patterns.Literal
	variables []variable

	hits   []hit
	total  int     // embeddings
	merit  float64 // of its best feature
	tuples []int32 // while it grows, its embeddings: the object, and an element or a bin for each variable
}

// A variable stands for an element of one colour, or for a number in some bins.
type variable struct {
	isNumber  bool
	colour    int32
	cuts      []float64
	low, high int32 // the first bin and the last
}

// A step adds an atom that hangs on a variable, or narrows that variable's bins.
type step struct {
	on        int
	key       uint64 // of the atom
	low, high int32
}

// A hit is how many embeddings an object has.
type hit struct{ object, count int32 }

func (f *formula) count(object, embeddings int32) {
	if f.total += int(embeddings); len(f.hits) > 0 && f.hits[len(f.hits)-1].object == object {
		f.hits[len(f.hits)-1].count += embeddings
	} else if embeddings > 0 {
		f.hits = append(f.hits, hit{object, embeddings})
	}
}

func (f *formula) child(s step) *formula {
	return &formula{parent: f, step: s, size: f.size + 1, literals: slices.Clip(f.literals), variables: slices.Clone(f.variables)}
}

func (f *formula) addElement(colour int32) patterns.Arg {
	v := patterns.Arg(len(f.variables))
	if f.variables = append(f.variables, variable{colour: colour}); colour >= 0 {
		f.literals = append(f.literals, patterns.Literal{Relation: colour, Args: []patterns.Arg{v}})
	}
	return v
}

// withAtom returns a formula with the atom of one more fact, or nil if it has one on those
// elements. The places give each element's variable, plus 1.
func (c *corpus) withAtom(f *formula, s step, o *object, fact *patterns.Literal, places []int32) *formula {
	child, atom := f.child(s), patterns.Literal{Relation: fact.Relation, Args: make([]patterns.Arg, len(fact.Args))}
	for column, arg := range fact.Args {
		switch first := slices.Index(fact.Args, arg); {
		case arg < 0:
			cuts := c.cuts[fact.Relation][column]
			atom.Args[column] = patterns.Arg(len(child.variables))
			child.variables = append(child.variables, variable{isNumber: true, cuts: cuts, high: int32(len(cuts))})
		case places[arg] > 0:
			atom.Args[column] = places[arg] - 1
		case first < column:
			atom.Args[column] = atom.Args[first]
		default:
			atom.Args[column] = child.addElement(o.colours[arg])
		}
	}
	same := func(a, b patterns.Arg) bool { return a == b || child.variables[a].isNumber }
	if slices.ContainsFunc(f.literals, func(l patterns.Literal) bool {
		return l.Relation == atom.Relation && slices.EqualFunc(l.Args, atom.Args, same)
	}) {
		return nil
	}
	child.literals = slices.Insert(child.literals, len(f.literals), atom)
	return child
}

// hash is alike for isomorphic formulas. Others that share it also have as many embeddings in each example.
func (c *corpus) hash(f *formula) (total uint64) {
	const rounds = 3
	colours, next := make([]uint64, len(f.variables)), make([]uint64, len(f.variables))
	for i, v := range f.variables {
		colours[i] = mix(uint64(v.low), uint64(v.high))
	}
	for range rounds {
		for _, l := range f.literals {
			h, stride := mix(0, uint64(l.Relation)), uint64(1)
			if c.Relations[l.Relation].Symmetric {
				stride = 0
			}
			for column, v := range l.Args {
				h += mix(mix(1, colours[v]), stride*uint64(column))
			}
			for column, v := range l.Args {
				next[v] += mix(h, stride*uint64(column))
			}
			total += mix(h, 0)
		}
		colours, next = next, colours
	}
	for _, h := range f.hits {
		total = mix(total, uint64(h.object)<<32|uint64(h.count))
	}
	return total
}

// cellOf returns a formula's cell, which it makes once.
func cellOf(f *formula, made map[*formula]*Cell) *Cell {
	if f == nil || f.literals == nil || made[f] != nil {
		return made[f]
	}
	first := patterns.Arg(0)
	if f.variables[0].colour == itself { // which no literal names
		first = 1
	}
	cell := &Cell{Variables: len(f.variables) - int(first), Parent: cellOf(f.parent, made)}
	for _, l := range f.literals {
		l.Args = slices.Clone(l.Args)
		for i := range l.Args {
			l.Args[i] -= first
		}
		cell.Literals = append(cell.Literals, l)
	}
	for i, v := range f.variables {
		if ends := slices.Concat([]float64{math.Inf(-1)}, v.cuts, []float64{math.Inf(1)}); v.low > 0 || int(v.high) < len(v.cuts) {
			cell.Ranges = append(cell.Ranges, Range{patterns.Arg(i) - first, ends[v.low], ends[v.high+1]})
		}
	}
	made[f] = cell
	return cell
}
