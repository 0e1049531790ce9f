package patterns

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Recogniser is a network's work on one database. Its results stand until the
// database's next record.
type Recogniser struct {
	Object   Object
	Matcher  *Matcher
	Search   *Search
	Findings []Finding // by class, unless the mode is exact
	Proved   bool

	network    *Network
	candidates []candidate
	left       int64 // nodes, for the fuzzy searches in this object
}

// Finding is the best that one of a class's formulas does.
type Finding struct {
	Fragment
	Formula           int
	Degree, Certainty float64
	Votes             int // where classes tie for the lead, its formulas that reach the degree
}

// On returns the network's recogniser for a database.
func (n *Network) On(db *facts.Database) *Recogniser {
	r, ok := db.Kept[n.Task.Number].(*Recogniser)
	if !ok {
		r = &Recogniser{network: n, Matcher: n.NewMatcher(), Search: n.NewSearch(db.Context), Findings: make([]Finding, n.Classes)}
		r.Matcher.db, r.Search.db, db.Kept[n.Task.Number] = db, db, r
	}
	return r
}

// load indexes the record's facts unless they are as before, and reports whether they
// can be searched: every variable has a value, and no match depends on a fact that may be lacking.
func (r *Recogniser) load(db *facts.Database, frame []float64) (known bool, err error) {
	n := r.network
	if !db.Complete(n.Closed...) || slices.ContainsFunc(n.Slots.Needs, func(slot int32) bool { return math.IsNaN(frame[slot]) }) {
		return false, nil
	}
	if err := db.Derive(&n.Load, frame, func() { r.Object.Load(n, db, frame) }, nil, nil); err != nil {
		return false, err
	}
	r.Object.placeConstants(frame)
	r.Object.deny(db)
	r.Matcher.frame, r.Search.frame, r.Search.context = frame, frame, db.Context
	return true, nil
}

// Run recognises a database's record, and writes the results to the frame and to
// the relations of the classes that have arguments.
func (n *Network) Run(db *facts.Database, frame []float64) error {
	r := n.On(db)
	known, err := r.load(db, frame)
	if err != nil {
		return err
	}
	if db.Context != nil {
		if listener, ok := db.Context.Value(n).(Listener); ok {
			return r.hand(db, listener, known)
		}
	}
	interrupted := func() bool { return db.Context != nil && db.Context.Err() != nil }
	err = db.Derive(&n.Task, frame, func() {
		if !known {
			n.forget(frame)
			db.Lack(n.Wanting(db), n.Task.Derives...)
		} else if r.recognise(db, frame); !r.Proved && interrupted() {
			db.Fail("is interrupted") // so that no later record takes over the result
		}
	}, nil, nil)
	if err != nil && interrupted() {
		return db.Context.Err()
	}
	return err
}

// Wanting says what a network lacks, where it could not search all of an object.
func (n *Network) Wanting(db *facts.Database) string {
	if wanting := db.Wanting(n.Load.Reads...); wanting != "" {
		return wanting
	}
	return n.Name + " reads a variable that has no value"
}

// Match streams the object's embeddings, as the Matcher does.
func (r *Recogniser) Match(request Request) (proved bool) {
	return r.Matcher.Match(r.Matcher.db.Context, &r.Object, request)
}

// Value returns what a node of the object stands for.
func (r *Recogniser) Value(node Node) facts.Value { return r.Matcher.db.Value(r.Object.Cells[node]) }

func (n *Network) forget(frame []float64) {
	for _, slot := range []int{n.Slots.Value, n.Slots.Q, n.Slots.R, n.Slots.Proved, n.Slots.Certainty} {
		frame[slot] = math.NaN()
	}
	for class := 0; class < n.Classes; class++ {
		frame[n.Slots.Degrees+class] = math.NaN()
	}
}

func (r *Recogniser) recognise(db *facts.Database, frame []float64) {
	n, slots := r.network, &r.network.Slots
	db.Rule, r.Proved, r.Search.prover.Undefined = n.Name, true, ""
	if n.Mode == Weighted {
		r.weigh(frame)
		return
	}
	if n.Mode == Exact || len(n.Task.Derives) > 0 {
		r.matchExactly()
	}
	r.left = n.nodes(0, FuzzyNodes+FuzzyNodesPerFact*int64(r.Object.Facts))
	switch n.Mode {
	case Fuzzy:
		r.findBest()
		r.vote()
	case Cells:
		r.passCells()
	default:
	}
	r.checkFindings()
	degrees := frame[slots.Degrees:][:n.Classes]
	for class := range degrees {
		if degrees[class] = r.Findings[class].Degree; n.Mode == Exact {
			degrees[class] = float64(r.Matcher.Counts[class])
		}
	}
	winner := r.winner(degrees)
	if !r.Proved || !db.Complete(n.Load.Reads...) {
		winner = r.doubt(db, degrees, winner)
	}
	r.decide(frame, winner)
}

// failIfUndefined ends the task if its answer depends on arithmetic that is not finite.
func (r *Recogniser) failIfUndefined(cause string) {
	if cause != "" {
		r.Matcher.db.Fail(cause)
	}
}

// checkFindings fails where a best fragment counts a test that is not finite.
func (r *Recogniser) checkFindings() {
	r.failIfUndefined(r.Search.prover.Undefined)
	for i := 0; i < len(r.Findings) && r.network.Mode.IsFuzzy(); i++ {
		if found := &r.Findings[i]; found.At != nil && r.network.guarded[found.Formula] != nil {
			r.Search.At = append(r.Search.At[:0], found.At...)
			r.failIfUndefined(r.Search.notFinite(r.network.guarded[found.Formula]))
		}
	}
}

// doubt makes unknown the classes that a longer search or a lacking fact might yet match.
// It returns the winner, unless one of those would go before an exact match.
func (r *Recogniser) doubt(db *facts.Database, degrees []float64, winner int) int {
	n, whole := r.network, db.Complete(r.network.Load.Reads...)
	open := func(class int) {
		if degrees[class] == 0 {
			if degrees[class] = math.NaN(); n.Mode == Exact && class < winner {
				winner = NoClass
			}
		}
	}
	if whole && n.Mode == Exact { // what the screen ruled out is decided
		for _, formula := range r.Matcher.passed {
			open(n.Formulas[formula].Class)
		}
		return winner
	}
	for class := range degrees {
		open(class)
	}
	if !whole {
		db.Lack(n.Wanting(db), n.Task.Derives...)
	}
	return winner
}

func (r *Recogniser) winner(degrees []float64) int {
	winner, lead, votes := NoClass, 0.0, 0
	for class, degree := range degrees {
		if degree > lead || degree == lead && r.Findings[class].Votes > votes {
			winner, lead, votes = class, degree, r.Findings[class].Votes
		}
	}
	return winner
}

// decide writes the variable's value and attributes.
func (r *Recogniser) decide(frame []float64, winner int) {
	n, slots := r.network, &r.network.Slots
	class, q, share, certainty := float64(winner), 1.0, 1.0, 1.0
	if winner == NoClass {
		none := 0.0
		if slices.ContainsFunc(frame[slots.Degrees:][:n.Classes], math.IsNaN) { // a class may yet match
			none = math.NaN()
		}
		class, q, share, certainty = math.NaN(), none, none, none
	} else if found := &r.Findings[winner]; n.Mode.IsFuzzy() {
		if n.Mode == Fuzzy {
			r.widen(found)
		}
		q, share = n.patterns[found.Formula].Shares(found.Fragment)
		certainty = found.Certainty
	}
	frame[slots.Value], frame[slots.Q], frame[slots.R] = class, q, share
	frame[slots.Certainty], frame[slots.Proved] = certainty, value.Truth(r.Proved)
}

func (r *Recogniser) matchExactly() {
	n, m := r.network, r.Matcher
	searched := r.Match(Request{Limit: 1})
	r.Proved = searched
	r.failIfUndefined(m.Undefined)
	for i := 0; len(n.Task.Derives) > 0 && i < len(n.Formulas); i++ {
		formula := &n.Formulas[i]
		if formula.Head == nil {
			continue
		}
		complete := searched || !slices.Contains(m.passed, int32(i))
		if m.Counts[formula.Class] > 0 {
			m.grant(n.exactNodes(0, &r.Object))
			m.project(i)
			r.failIfUndefined(m.Undefined)
			complete = !m.spent
		}
		if !complete {
			r.Proved = false
			m.db.Lack("the search of "+n.Name+" ran out of nodes; raise its setting nodes", formula.Head.Relation)
		}
	}
}

// ErrUnproved says that embeddings may have been missed, for want of nodes or of a value.
var ErrUnproved = errors.New("there may be more embeddings")

// ErrOutOfNodes is the ErrUnproved of a search that spent its budget.
var ErrOutOfNodes = fmt.Errorf("the search ran out of nodes, so %w", ErrUnproved)

// Listener takes a record's object in place of its recognition.
type Listener func(*Recogniser)

// ErrHeard ends an evaluation with a Listener.
var ErrHeard = errors.New("the object is handed over")

// Listen returns a context under which an evaluation goes only as far as the network.
func (n *Network) Listen(ctx context.Context, listener Listener) context.Context {
	return context.WithValue(ctx, n, listener)
}

func (r *Recogniser) hand(db *facts.Database, listener Listener, known bool) error {
	if r.Matcher.Undefined = ""; known {
		listener(r)
	}
	if r.Matcher.Undefined != "" {
		return &value.Fault{Variable: r.network.Name, Cause: r.Matcher.Undefined}
	}
	if !known || !db.Complete(r.network.Load.Reads...) {
		return fmt.Errorf("%w, since %s", ErrUnproved, r.network.Wanting(db))
	}
	return ErrHeard
}

// Variables lists a formula's variables in the order of the source.
type Variables struct {
	Names  []string
	Places []Arg // in an embedding
}

// Stream runs evaluate as far as the network, and yields each embedding that a
// request asks for, as its class and the names and values of its variables. A
// value is a string or a float64, and the list is valid until the next is yielded.
func (n *Network) Stream(
	ctx context.Context, evaluate func(context.Context) error, request Request, variables []Variables,
	yield func(class int, names []string, values []any) bool,
) error {
	for _, class := range request.Classes {
		if class < 0 || class >= n.Classes {
			return errors.New("the search names a class that the block does not have")
		}
	}
	proved := false
	err := evaluate(n.Listen(ctx, func(r *Recogniser) {
		var values []any
		boxed := make([]any, len(r.Object.Cells))
		request.Visit = func(formula int, at []Node) bool {
			values = values[:0]
			for _, place := range variables[formula].Places {
				node := at[place]
				if boxed[node] == nil && r.Object.isElement[node] {
					boxed[node] = r.Value(node).Text
				} else if boxed[node] == nil {
					boxed[node] = r.Value(node).Number
				}
				values = append(values, boxed[node])
			}
			return yield(n.Formulas[formula].Class, variables[formula].Names, values)
		}
		proved = r.Match(request)
	}))
	switch {
	case !errors.Is(err, ErrHeard):
		return err
	case proved:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return ErrOutOfNodes
}

// Refutation is why a literal cannot hold: the index of a Never in its library,
// or one of these.
type Refutation int

// The refutations that no never clause gives.
const (
	Unrefuted Refutation = -1 - iota // the fact is only absent
	ByFact                           // it negates a fact
	ByDenial                         // the record gives it as false
)

// refutation looks at a fully bound literal that does not hold.
func (s *Search) refutation(l *Literal) Refutation {
	switch {
	case l.Relation < 0:
		return Unrefuted
	case l.Not:
		return ByFact
	case s.object.denied[l.Relation].count == 0 && len(s.network.refuters[l.Relation]) == 0:
		return Unrefuted
	}
	row := s.ground(l)
	if s.object.denied[l.Relation].has(row) {
		return ByDenial
	}
	for i := range s.network.refuters[l.Relation] {
		r := &s.network.refuters[l.Relation][i]
		allowed := s.remaining()
		s.prover.context = s.context
		s.prover.grant(allowed)
		refuted := s.prover.refutes(r, row) || s.network.Relations[l.Relation].Symmetric && s.prover.refutes(r, []Node{row[1], row[0]})
		if s.spend(int(allowed - s.prover.remaining())); refuted { // or too costly to clear
			return Refutation(r.never)
		}
	}
	return Unrefuted
}

// Judge says how a literal fares under a fragment's bindings.
func (s *Search) Judge(l *Literal, o *Object, at []Node) (holds bool, why Refutation) {
	s.object, s.At = o, append(s.At[:0], at...)
	s.prover.object, s.prover.db, s.prover.frame = o, s.db, s.frame
	s.grant(ExactNodes)
	for _, arg := range l.Args {
		if arg >= 0 && at[arg] == 0 {
			return false, Unrefuted
		}
	}
	if s.holds(l) {
		return true, Unrefuted
	}
	return false, s.refutation(l)
}
