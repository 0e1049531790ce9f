package prove

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// A tape is what is left to compute in a box, and so in all of its parts. Of a large table of
// rules, that is the few which can fire there.
type tape struct {
	order   []Node
	nodes   []node // by place in order
	settled []settledNode
}

// A settledNode has one bound throughout a tape's box.
type settledNode struct {
	Node
	span
}

// tapeRoom limits the nodes in all the tapes of one search.
const tapeRoom = 2_000_000

// wholeTape gives a new evaluator the tape of all its nodes.
func (e *evaluator) wholeTape() *tape {
	e.tape = &tape{order: e.order}
	return e.tape
}

func (e *evaluator) load(t *tape) {
	if t == e.tape {
		return
	}
	e.tape, e.order = t, t.order
	if t.nodes == nil && t.settled == nil {
		e.nodes = e.Graph.nodes
		return
	} else if e.own == nil {
		e.own = make([]node, len(e.values))
	}
	e.nodes = e.own
	for i, n := range t.order {
		e.nodes[n] = t.nodes[i]
	}
	for _, s := range t.settled {
		e.nodes[s.Node], e.values[s.Node] = node{}, bounded{span: s.span}
	}
}

// shorten gives a box that has just been run a tape of its own, if that is much shorter.
func (s *search) shorten(at *pending) {
	const short, often = 24, 3
	e := s.whole
	if len(e.order) < short || s.room <= 0 || at.depth%often != often-1 && 3*len(e.varying) > 2*e.done {
		return
	}
	e.reach(slices.Max(s.roots))
	if s.needed == nil {
		s.needed = make([]bool, len(e.values))
	}
	t, args := &s.draft, s.draftArgs[:0]
	t.order, t.nodes, t.settled = t.order[:0], t.nodes[:0], t.settled[:0]
	for _, root := range s.roots {
		s.needed[root] = true
	}
	for _, n := range slices.Backward(e.order) {
		if !s.needed[n] {
			continue
		}
		of, v, from := e.nodes[n], &e.values[n], len(args)
		switch d, _ := of.form.(*Dim); {
		case v.same > 0:
			of.form, args = alias{}, append(args, v.same-1)
		case v.dims == 0 && (d == nil || d.Kind != Cut): // a cut may yet turn out to be impossible
			t.settled, s.needed[n] = append(t.settled, settledNode{n, v.span}), false
			continue
		default:
			args = e.mattering(args, of, v.span)
		}
		of.args, s.needed[n] = args[from:], false
		for _, arg := range of.args {
			s.needed[arg] = true
		}
		t.order, t.nodes = append(t.order, n), append(t.nodes, of)
	}
	for _, old := range e.tape.settled {
		if s.needed[old.Node] {
			t.settled, s.needed[old.Node] = append(t.settled, old), false
		}
	}
	if s.draftArgs = args; 4*len(t.order) > 3*len(e.order) {
		return
	}
	at.tape, s.room = &tape{slices.Clone(t.order), slices.Clone(t.nodes), slices.Clone(t.settled)}, s.room-len(t.order)-len(t.settled)
	slices.Reverse(at.tape.order)
	slices.Reverse(at.tape.nodes)
	s.draftArgs = make([]Node, 0, len(args)) // the tape keeps the others
}

// mattering appends the arguments that a node's value may depend on in the box.
func (e *evaluator) mattering(list []Node, of node, result span) []Node {
	_, isMean := of.form.(mean)
	isLeast, isGreatest := of.form == least{}, of.form == greatest{}
	switch {
	case isMean:
		for pair := range slices.Chunk(of.args, 2) {
			if e.values[pair[0]].span != interval.Zero {
				list = append(list, pair...)
			}
		}
	case (isLeast || isGreatest) && result.In(interval.Up):
		hasEnd := false // one that keeps the result from passing those that are left out
		for _, arg := range of.args {
			x := &e.values[arg]
			isEnd := !hasEnd && (isLeast && x.Hi == result.Hi || isGreatest && x.Lo == result.Lo && x.Lo > 0)
			if hasEnd = hasEnd || isEnd; isEnd || isLeast && x.Lo < result.Hi || isGreatest && x.Hi > result.Lo {
				list = append(list, arg)
			}
		}
	default:
		list = append(list, of.args...)
	}
	return list
}

// An alias is its argument.
type alias struct{}

func (alias) bound(e *evaluator, args []Node) bounded      { return e.copyOf(args[0]) }
func (alias) slope(e *evaluator, _ Node, args []Node) span { return e.d(args[0]) }
