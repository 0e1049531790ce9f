package patterns

import (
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

// load indexes the record's facts unless they are as before, and reports whether
// all that the network reads has a value.
func (r *Recogniser) load(db *facts.Database, frame []float64) (known bool, err error) {
	n := r.network
	if !db.Knows(&n.Load) || slices.ContainsFunc(n.Slots.Needs, func(slot int32) bool { return math.IsNaN(frame[slot]) }) {
		return false, nil
	}
	if err := db.Deduce(&n.Load, frame, func() { r.Object.Load(n, db, frame) }, nil); err != nil {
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
			return r.hand(listener, known)
		}
	}
	if !known {
		n.forget(frame)
	}
	interrupted := func() bool { return db.Context != nil && db.Context.Err() != nil }
	err = db.Deduce(&n.Task, frame, func() {
		for _, relation := range n.Task.Derives {
			db.Relations[relation].Unknown = !known
		}
		if known {
			r.recognise(db, frame)
		}
		if known && !r.Proved && interrupted() {
			db.Fail("is interrupted") // so that no later record takes over the result
		}
	}, nil)
	if err != nil && interrupted() {
		return db.Context.Err()
	}
	return err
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
	db.Rule, r.Proved = n.Name, true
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
	degrees := frame[slots.Degrees:][:n.Classes]
	for class := range degrees {
		if degrees[class] = r.Findings[class].Degree; n.Mode == Exact {
			degrees[class] = float64(r.Matcher.Counts[class])
		}
	}
	r.decide(frame, r.winner(degrees))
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
		class, q, share, certainty = math.NaN(), 0, 0, 0
	} else if found := &r.Findings[winner]; n.Mode != Exact {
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
	r.Proved = r.Match(Request{Limit: 1})
	for i := 0; len(r.network.Task.Derives) > 0 && i < len(r.network.Formulas); i++ {
		if formula := &r.network.Formulas[i]; formula.Head != nil && r.Matcher.Counts[formula.Class] > 0 {
			r.Matcher.grant(r.network.exactNodes(0, &r.Object))
			r.Matcher.project(i)
			r.Proved = r.Proved && !r.Matcher.spent
		}
	}
}
