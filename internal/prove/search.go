package prove

import (
	"container/heap"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// Question asks whether a node can exceed a limit, or have no value, where some others are 1.
type Question struct {
	Given      []Node
	Excess     Node
	Limit      float64
	SkipAbsent bool // no value is no failure

	// Replay takes a point through the interpreter. It reports false unless that gives a record
	// which meets the conditions. An excess of NaN is no value.
	Replay func(Point) (excess float64, ok bool)

	// After a first witness, the search spends Further boxes on a worse one, or
	// stops when none can be worse by Precision.
	Further   int
	Precision float64

	// The rest may be left out.
	Ordered [][2]*Dim                // the first of each pair is at most the second
	Bound   func(*evaluator) float64 // is another upper bound of the excess, in the evaluator's box
	Aside   []Node                   // what Bound reads, once it has had the evaluator reach them
	Seek    func(Box) Point          // proposes a witness or nil, in place of the search's own choice
	Overlap bool                     // boxes share their faces, so that any two neighbouring floats are in one
}

// Answer is how far a search came.
type Answer struct {
	Witness Point   // nil unless one replayed, and then in round numbers where possible
	Found   float64 // the highest excess that was replayed, or -Inf; NaN for no value
	Bound   float64 // no excess is higher; +Inf if there may be no value
	Closed  bool    // there is no witness
	Boxes   int

	// Of a search that is neither closed nor has a witness.
	Open  Box    // where the bound is highest
	Live  []*Dim // what it depends on there
	Stuck bool   // more boxes would not help
}

// maxStuck is how many boxes the search gives up before it gives up itself.
const maxStuck = 200

type search struct {
	Question
	Answer
	*Graph
	whole, point *evaluator // of a box, and of a point in it
	roots        []Node
	last         Node // of the excess and the conditions
	room         int  // for the nodes of more tapes
	domain       Box
	dims, cuts   []*Dim
	queue        queue
	added        int32
	random       *rand.Rand

	slopes         []span // by dimension, if smooth
	smooth         bool
	centre         Box
	best           Point // by its bound, and not yet replayed
	bestExcess     float64
	replays, stuck int

	// Scratch space of shorten.
	needed    []bool
	draft     tape
	draftArgs []Node
}

// Search answers a question within a number of boxes. The answer depends on nothing
// else, unless the context ends first.
func (g *Graph) Search(ctx context.Context, q Question, boxes int) Answer {
	roots := append(slices.Clip(q.Given), q.Excess)
	s := &search{
		Question: q, Graph: g, roots: slices.Concat(roots, q.Aside), last: slices.Max(roots), dims: g.DimsOf(roots...), domain: g.Domain(),
		random: rand.New(rand.NewPCG(1, 2)), slopes: make([]span, len(g.Dims)), centre: g.Domain(), room: tapeRoom,
	}
	s.whole, s.point = g.evaluator(s.roots...), g.evaluator(s.roots...)
	s.Found, s.Answer.Bound, s.bestExcess, s.point.loose = math.Inf(-1), math.Inf(-1), math.Inf(-1), true
	for _, d := range s.dims {
		if d.Kind == Cut {
			s.cuts, s.roots = append(s.cuts, d), append(s.roots, d.Node)
		}
	}
	first := s.whole.wholeTape()
	if s.cuts != nil {
		s.whole.run(s.domain)
	}
	s.add(pending{box: slices.Clone(s.domain), bound: math.Inf(1), tape: first})
	for len(s.queue) > 0 && s.Boxes < boxes && s.stuck < maxStuck && (s.Boxes%64 != 1 || ctx.Err() == nil) {
		had := s.Witness != nil
		if had && !(s.queue[0].bound > s.threshold()) {
			break
		}
		s.Boxes++
		if s.visit(heap.Pop(&s.queue).(pending)); !had && s.Witness != nil {
			boxes = min(boxes, s.Boxes+q.Further)
		}
	}
	s.whole.load(first)
	return s.finish()
}

// threshold is what a box must be able to exceed, to be worth a look.
func (s *search) threshold() float64 {
	if s.Witness != nil {
		return s.Found + s.Precision
	}
	return s.Limit
}

func (s *search) finish() Answer {
	s.Closed, s.Stuck = s.Witness == nil && s.stuck == 0 && len(s.queue) == 0, s.stuck >= maxStuck || s.stuck > 0 && len(s.queue) == 0
	if len(s.queue) > 0 {
		if top := s.queue[0]; top.bound > s.Answer.Bound || s.Open == nil {
			s.Answer.Bound, s.Open = max(s.Answer.Bound, top.bound), top.box
		}
	}
	if !s.Closed && s.Witness == nil && s.best != nil {
		s.replay(s.domain, s.best)
	}
	if s.Witness != nil {
		s.round()
	} else if !s.Closed {
		s.whole.run(s.Open)
		s.Live = s.among(s.liveDims() | s.behindCuts(true))
	}
	return s.Answer
}

func (s *search) among(set dimSet) []*Dim {
	return slices.DeleteFunc(slices.Clone(s.dims), func(d *Dim) bool { return set&d.bit() == 0 })
}

func (s *search) liveDims() dimSet { return s.whole.values[s.Excess].dims | s.whole.dimsOf(s.Given) }

// behindCuts is what decides the cuts that the box may not bear out: those of an order, or all.
func (s *search) behindCuts(all bool) (set dimSet) {
	for _, cut := range s.cuts {
		if from := s.whole.values[s.nodes[cut.Node].args[0]]; (all || cut.Whole) && !from.In(s.whole.box[cut.index]) {
			set |= from.dims
		}
	}
	return set
}

// weigh bounds the excess in what an evaluator has just run, and says whether the conditions surely hold.
func (s *search) weigh(e *evaluator) (excess span, isGiven bool) {
	isGiven = true
	for _, n := range s.Given {
		truth := &e.values[n]
		if !(truth.Hi > 0.5) {
			return interval.Empty, false
		}
		isGiven = isGiven && truth.Lo > 0.5 && !truth.NaN
	}
	if excess = e.values[s.Excess].span; excess.NaN && !s.SkipAbsent {
		excess.Hi = math.Inf(1)
	}
	return excess, isGiven
}

func (s *search) visit(at pending) {
	if !s.narrow(at.box) {
		return
	}
	s.whole.load(at.tape)
	s.whole.start(at.box)
	if s.whole.reach(s.last); s.whole.empty {
		return
	}
	excess, isGiven := s.weigh(s.whole)
	settles := func(bound float64) bool {
		if bound += at.slack; bound < at.bound {
			at.bound = bound
		}
		if at.bound > s.threshold() {
			return false
		}
		s.Answer.Bound = max(s.Answer.Bound, at.bound)
		return true
	}
	if settles(excess.Hi) || s.Question.Bound != nil && settles(s.Question.Bound(s.whole)) {
		return
	}
	reach := s.chooseCentre(at.box, excess)
	if s.Seek == nil {
		s.point.runWithin(s.whole, s.centre, s.last)
	}
	if centre := s.point.values[s.Excess]; s.smooth && centre.IsFinite() && centre.Hi+reach < at.bound &&
		settles(centre.Hi+reach+s.whole.errorOf(s.Excess, allErrors)) {
		return
	}
	live, fails := s.liveDims()|s.behindCuts(false), isGiven && excess.Lo > s.threshold()
	if !s.probe(at.box, fails || live == 0) || live == 0 {
		live |= s.behindCuts(true)
	}
	if fails && s.Witness == nil { // so it is what stands behind the bounds that keeps a record from it
		live = s.behindCuts(true)
	}
	bySlope := s.smooth && isGiven && s.behindCuts(false) == 0
	s.shorten(&at)
	if s.flatten(&at) {
		s.add(at)
	} else if !s.split(at, live, bySlope, excess.NaN) {
		if s.stuck++; at.bound > s.Answer.Bound || s.Open == nil {
			s.Answer.Bound, s.Open = max(s.Answer.Bound, at.bound), at.box
		}
	}
}

// chooseCentre picks a point of the box. Where the excess has slopes, that is the point from
// which they allow the least rise, which it returns. Elsewhere it is a corner or a middle, by chance.
func (s *search) chooseCentre(box Box, excess span) (reach float64) {
	dims := s.whole.values[s.Excess].dims
	s.smooth = excess.IsFinite() && !excess.In(interval.Point(excess.Lo)) && s.Seek == nil
	for _, d := range s.dims {
		if s.slopes[d.index] = interval.Zero; s.smooth && dims&d.bit() != 0 {
			if s.smooth = !d.Whole && box[d.index].IsFinite(); s.smooth {
				s.slopes[d.index] = s.whole.slopeOf(s.Excess, d)
				s.smooth = s.slopes[d.index] != interval.Whole
			}
		}
	}
	for _, d := range s.dims {
		side, slope := box[d.index], s.slopes[d.index]
		var x, rise float64
		if s.smooth && !slope.IsZero() {
			x, rise = summit(side, slope)
		} else {
			x = s.middle(d, side)
			if picks := [...]float64{x, x, side.Lo, side.Hi, math.NaN()}; side.HasNumbers() {
				if pick := picks[s.random.IntN(len(picks))]; side.Has(pick) && !math.IsInf(pick, 0) {
					x = pick
				}
			}
		}
		s.centre[d.index], reach = interval.Point(x), reach+rise
	}
	return reach
}

// summit is the point of a side from which a slope allows the least rise.
func summit(side, slope span) (x, rise float64) {
	switch {
	case slope.Lo >= 0 || math.IsInf(slope.Hi, 1):
		x = side.Hi
	case slope.Hi <= 0 || math.IsInf(slope.Lo, -1):
		x = side.Lo
	default:
		share := slope.Hi / (slope.Hi - slope.Lo)
		x = min(max(side.Hi*share+side.Lo*(1-share), side.Lo), side.Hi)
	}
	return x, slope.Times(side.Sub(interval.Point(x))).Hi * (1 + 1e-9)
}

// probe replays the centre if it may be a witness. It reports false if no inputs were found for its cuts.
func (s *search) probe(box Box, must bool) (located bool) {
	mayReplay := must || s.replays < 32+s.Boxes/16 // a model with free degrees may fail every one
	if s.Seek != nil {
		if mayReplay {
			s.replays++
			if point := s.Seek(box); point != nil {
				s.replay(box, point)
			}
		}
		return true
	}
	excess, isGiven := s.weigh(s.point)
	isBetter := isGiven && excess.HasNumbers() && excess.Lo > s.bestExcess
	isWitness := mayReplay && (excess.Hi > s.threshold() || isBetter && s.Witness != nil) // the higher it is, the sooner boxes settle
	if !isBetter && !isWitness || !s.narrow(slices.Clone(s.centre)) {
		return true
	}
	point := make(Point, len(box))
	for _, d := range s.Dims {
		point[d.index] = s.middle(d, s.centre[d.index])
	}
	if isBetter {
		s.best, s.bestExcess = slices.Clone(point), excess.Lo
	}
	return !isWitness || s.replay(box, point)
}

func (s *search) replay(box Box, point Point) (located bool) {
	before := s.Found
	located = s.locate(box, point)
	if excess, ok := s.Replay(point); ok && !math.IsNaN(s.Found) && !(excess <= s.Found) && !(math.IsNaN(excess) && s.SkipAbsent) {
		if s.Found = excess; !(excess <= s.Limit) {
			s.Witness = point
		}
	}
	if s.Witness == nil || s.Found == before {
		s.replays++
	}
	return located
}

// A pending box has its parent's bound.
type pending struct {
	box           Box
	tape          *tape
	bound, slack  float64 // the box stands for others, in which the excess may be higher by the slack
	depth, number int32
}

// A queue gives the highest bound first and, among equals, the oldest box.
type queue []pending

func (s *search) add(p pending) {
	p.number, s.added = s.added, s.added+1
	heap.Push(&s.queue, p)
}

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)   { *q = append(*q, x.(pending)) }

func (q queue) Less(i, j int) bool {
	return q[i].bound > q[j].bound || q[i].bound == q[j].bound && q[i].number < q[j].number
}

func (q *queue) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}
