package levels

import (
	"context"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan/trie"
)

// Formula is a conjunction of positive atoms. Its numbers are constants, and all
// its other arguments are variables.
type Formula struct {
	Literals []patterns.Literal
	Parents  []Use // cells that it contains
	IsCell   bool  // and not an example
	Compared bool  // with all others that are, perhaps in an earlier run

	pattern  *patterns.Pattern
	object   patterns.Object // the same literals as facts, for other formulas to match
	matching sync.Mutex      // an object builds its indexes as it is searched
	counts   []int32         // by relation
	links    int             // its literals that are not types
	hash     uint64          // alike for isomorphic formulas
}

// Use is a cell within a formula.
type Use struct {
	Cell *Formula
	Args []patterns.Arg // for the cell's variables
}

// Variables is how many the formula has.
func (f *Formula) Variables() int { return f.pattern.Variables }

// Level is 1 for a formula that contains no cell.
func (f *Formula) Level() int {
	level := 1
	for _, use := range f.Parents {
		level = max(level, use.Cell.Level()+1)
	}
	return level
}

// Space holds formulas over one set of relations and constants.
type Space struct {
	network *patterns.Network
	search  *patterns.Search
}

// NewSpace returns a space with so many constants. Nodes, if above 0, is the budget of one comparison.
func NewSpace(ctx context.Context, relations []patterns.Relation, constants int, nodes int64) *Space {
	library := &patterns.Library{Relations: relations, Budget: nodes}
	for i := range constants {
		library.Constants = append(library.Constants, patterns.Constant{Cell: facts.Cell(i + 1)})
	}
	network := patterns.NewNetwork(library, nil)
	return &Space{network, network.NewSearch(ctx)}
}

// Formula prepares distinct literals, whose variables are numbered from 0 on.
func (s *Space) Formula(literals []patterns.Literal) *Formula {
	f := &Formula{Literals: literals, pattern: s.network.NewPattern(literals), counts: make([]int32, len(s.network.Relations))}
	f.object.Reset(s.network)
	var row []facts.Cell
	for _, l := range literals {
		row = row[:0]
		for _, arg := range l.Args {
			if arg < 0 {
				row = append(row, facts.Cell(-arg))
			} else {
				row = append(row, s.firstVariable()+facts.Cell(arg))
			}
		}
		f.object.AddFact(int(l.Relation), row)
		if f.counts[l.Relation]++; !s.isType(l) {
			f.links++
		}
	}
	f.object.Finish(nil)
	f.object.Weave()
	f.hash = s.hash(f)
	return f
}

func (s *Space) firstVariable() facts.Cell { return facts.Cell(len(s.network.Constants) + 1) }

func (s *Space) isType(l patterns.Literal) bool { return s.network.Relations[l.Relation].IsType() }

// variableOf returns the variable that a node of a formula's object stands for.
func (s *Space) variableOf(f *Formula, node patterns.Node) patterns.Arg {
	return patterns.Arg(f.object.Cells[node] - s.firstVariable())
}

func (s *Space) mapped(l patterns.Literal, to func(variable patterns.Arg) patterns.Arg) patterns.Literal {
	l.Args = slices.Clone(l.Args)
	for i, arg := range l.Args {
		if arg >= 0 {
			l.Args[i] = to(arg)
		}
	}
	return trie.Normal(l, s.network.Relations)
}

// Own returns the literals of a formula that none of its cells has.
func (s *Space) Own(f *Formula) []patterns.Literal {
	covered := map[string]bool{}
	for _, use := range f.Parents {
		for _, l := range use.Cell.Literals {
			covered[trie.Key(s.mapped(l, func(v patterns.Arg) patterns.Arg { return use.Args[v] }))] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(f.Literals), func(l patterns.Literal) bool { return covered[trie.Key(l)] })
}

// hash refines colours of the variables by their neighbours' (Weisfeiler and Leman).
func (s *Space) hash(f *Formula) (total uint64) {
	const rounds = 4
	mix := func(h, x uint64) uint64 {
		h = (h ^ h>>31 + x + 1) * 0x9E3779B97F4A7C15
		return h ^ h>>29
	}
	colours := make([]uint64, f.Variables())
	for range rounds {
		next := make([]uint64, len(colours))
		total = 0
		for _, l := range f.Literals {
			index := func(column int) uint64 {
				if s.network.Relations[l.Relation].Symmetric {
					return 0
				}
				return uint64(column)
			}
			h := mix(0, uint64(l.Relation))
			for column, arg := range l.Args {
				colour := uint64(arg)
				if arg >= 0 {
					colour = colours[arg]
				}
				h += mix(mix(1, colour), index(column))
			}
			for column, arg := range l.Args {
				if arg >= 0 {
					next[arg] += mix(h, index(column))
				}
			}
			total += mix(h, 0)
		}
		colours = next
	}
	return total
}

// Set holds formulas, no two of which are isomorphic.
type Set struct {
	space  *Space
	byHash map[uint64][]*Formula
}

// NewSet returns an empty set.
func (s *Space) NewSet() *Set { return &Set{s, map[uint64][]*Formula{}} }

// Add returns the member that is isomorphic to f, which is f itself if there was
// none, and the variable of f for each of the member's.
func (set *Set) Add(f *Formula) (member *Formula, variables []patterns.Arg) {
	for _, member := range set.byHash[f.hash] {
		if len(member.Literals) != len(f.Literals) || member.Variables() != f.Variables() {
			continue
		}
		found, _ := set.space.search.Best(member.pattern, &f.object, patterns.Goal{Above: len(f.Literals) - 1, Nodes: max(f.budget(), set.space.network.Budget)})
		for _, node := range found.At {
			variables = append(variables, set.space.variableOf(f, node))
		}
		if found.Matched == len(f.Literals) {
			return member, variables
		}
	}
	set.byHash[f.hash] = append(set.byHash[f.hash], f)
	for v := range f.Variables() {
		variables = append(variables, patterns.Arg(v))
	}
	return f, variables
}
