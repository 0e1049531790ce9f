package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/experiment"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// mostLinks is how much of a large network is drawn.
const mostLinks = 300

// A simulator holds the latest simulation.
type simulator struct {
	mutex sync.Mutex
	id    int
	names []string
	*experiment.Simulation
}

// setup starts a simulation, and answers with its id.
func (s *Server) setup(ctx context.Context, p parameters) (int, error) {
	e, names, err := s.experiment(ctx, p)
	if err != nil {
		return 0, err
	}
	simulation, m := e.Simulate(), &s.simulator
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.id, m.names, m.Simulation = m.id+1, names, simulation
	return m.id, nil
}

type stepRequest struct {
	Simulation int
	Moves      int // the most; none goes past the end of a trial
	Program    int // whose wiring the page has
	Curve      frame
}

// A moment is a simulation as it stands.
type moment struct {
	Program  int `json:"program"` // from 1, like the trial
	Programs int `json:"programs"`
	Trial    int `json:"trial"`
	Trials   int `json:"trials"`

	Wiring   *wiring   `json:"wiring,omitempty"`
	Truths   []float64 `json:"truths"`
	Strained []bool    `json:"strained"` // in a violated clause
	Actor    int       `json:"actor"`    // -1 for none
	Story    string    `json:"story"`
	Clauses  []clause  `json:"clauses"`
	Size     int       `json:"size"` // in clauses
	Violated int       `json:"violated"`
	Broken   int       `json:"broken"` // those of them that are hard
	Energy   float64   `json:"energy"`
	Goal     string    `json:"goal"` // what has the least energy
	Least    float64   `json:"least"`
	Curve    drawing   `json:"curve"`

	Ended        bool    `json:"ended"` // the trial
	Done         bool    `json:"done"`
	Judged       int     `json:"judged"`
	GlobalMinima float64 `json:"globalMinima"`
	Hamming      float64 `json:"hamming"`
}

type wiring struct {
	Names     []string `json:"names"`
	Links     []link   `json:"links"`
	MoreLinks int      `json:"moreLinks"`
}

// A link is the synapse of two neurons.
type link struct {
	Neurons []int   `json:"neurons"`
	Share   float64 `json:"share"` // of the strongest weight, with its sign
}

func (s *Server) step(ctx context.Context, q stepRequest) (moment, error) {
	m := &s.simulator
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.Simulation == nil || m.id != q.Simulation {
		return moment{}, errors.New("another simulation has taken this one's place; set it up again")
	}
	for moves := 0; moves < q.Moves && (moves == 0 || m.Verdict == nil) && ctx.Err() == nil; moves++ {
		m.Step()
	}
	mean, judged := m.Mean()
	now := moment{
		Program: m.Combination + 1, Programs: m.Combinations, Trial: m.Trial + 1, Trials: m.Trials,
		Truths: slices.Clone(m.Truths), Actor: -1,
		Energy: m.Energies[len(m.Energies)-1], Goal: m.goal(), Least: m.Least(), Curve: q.Curve.chart(m.descent()),
		Ended: m.Verdict != nil, Done: m.Done(), Judged: judged, GlobalMinima: mean.GlobalMinima, Hamming: mean.Hamming,
	}
	if !now.Ended && (m.Last.Kind == experiment.Blended || m.Last.Kind == experiment.Flipped) {
		now.Actor = m.Last.Neuron
	}
	if q.Program != now.Program {
		now.Wiring = m.wiring()
	}
	m.listClauses(&now)
	now.Story = m.story(now.Broken)
	return now, nil
}

func (m *simulator) goal() string {
	if m.Given != nil {
		return "best known"
	}
	if m.Learning == hopfield.Hebb && m.Events > 0 {
		return "solution of the clauses" // which need not be the learned weights' minimum
	}
	return "global minimum"
}

func (m *simulator) story(broken int) string {
	name := m.names[m.Last.Neuron]
	switch {
	case m.Verdict != nil && broken > 0 && m.Given != nil && m.Given.Penalty(m.Given.Best).Hard > 0:
		return "The trial breaks a hard clause, as the best known state does too: no solution was found."
	case m.Verdict != nil && broken > 0 && m.Given != nil:
		return "The trial breaks a hard clause, so it is no solution."
	case m.Verdict != nil && broken > 0 && m.Verdict.GlobalMinima == 1:
		return "The trial violates a clause, and counts only because it ends within the tolerance."
	case m.Verdict != nil && m.Verdict.GlobalMinima == 1:
		return fmt.Sprintf("The trial reaches the %s.", m.goal())
	case m.Verdict != nil:
		return fmt.Sprintf("The trial misses the %s, at a Hamming distance of %g.", m.goal(), m.Verdict.Hamming)
	case m.Last.Kind == experiment.Blended:
		return fmt.Sprintf("%s moves its membership of true to %.2f.", name, m.Last.Truth)
	case m.Last.Kind == experiment.Rounded:
		return "The memberships are at rest, and each neuron rounds its own."
	case m.Last.Kind == experiment.Flipped:
		return fmt.Sprintf("%s follows its field, and turns %t.", name, m.Last.Truth == 1)
	}
	return "Each neuron takes a random state."
}

func (m *simulator) descent() picture.Chart {
	moves := make([]float64, len(m.Energies))
	for i := range moves {
		moves[i] = float64(i)
	}
	const leastRoom = 10 // moves
	return picture.Chart{Title: "Energy", X: "move", Y: "energy", Series: []picture.Series{
		{Name: "this trial", X: moves, Y: m.Energies},
		{Name: m.goal(), X: []float64{0, max(leastRoom, moves[len(moves)-1])}, Y: []float64{m.Least(), m.Least()}},
	}}
}

func (m *simulator) wiring() *wiring {
	pairs := slices.DeleteFunc(slices.Clone(m.Synapses()), func(s hopfield.Synapse) bool { return len(s.Atoms) != 2 })
	slices.SortStableFunc(pairs, func(a, b hopfield.Synapse) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	w := &wiring{Names: m.names, Links: []link{}, MoreLinks: max(0, len(pairs)-mostLinks)}
	for _, pair := range pairs[:len(pairs)-w.MoreLinks] {
		w.Links = append(w.Links, link{pair.Atoms, pair.Weight / math.Abs(pairs[0].Weight)})
	}
	return w
}

// The limits of a model's own network in the simulator.
const (
	maxNeurons  = 1000
	maxLiterals = 100_000
	searchTime  = 3 * time.Second // for its best state
)

// parameters set up the simulator, under the names of the paper.
type parameters struct {
	NN, NC1, NC2, NC3                int
	RELAX, COMBMAX, NCHCHECK, NH, NT int
	TOL                              float64
	Hebb, Fuzzy, Shuffled            bool
	Seed                             uint64

	Network string // a hopfield block's variable, or "" for random programs
	Record  choice // that grounds the block
}

func (p parameters) check() error {
	for _, limit := range []struct {
		name         string
		x, low, high float64
	}{
		{"NN", float64(p.NN), 3, 200},
		{"NC1", float64(p.NC1), 0, 1000},
		{"NC2", float64(p.NC2), 0, 1000},
		{"NC3", float64(p.NC3), 0, 1000},
		{"RELAX", float64(p.RELAX), 1, 100},
		{"COMBMAX", float64(p.COMBMAX), 1, 1000},
		{"NCHCHECK", float64(p.NCHCHECK), 1, 100},
		{"NH", float64(p.NH), 0, 1000},
		{"NT", float64(p.NT), 1, 1000},
		{"TOL", p.TOL, 0, 1e9},
	} {
		if limit.x < limit.low || limit.x > limit.high {
			return fmt.Errorf("%s lies in %s..%s", limit.name, lang.FormatNumber(limit.low), lang.FormatNumber(limit.high))
		}
	}
	return nil
}

// experiment returns what the parameters describe, with the names of its neurons.
func (s *Server) experiment(ctx context.Context, p parameters) (e experiment.Hopfield, names []string, err error) {
	if err := p.check(); err != nil {
		return e, nil, err
	}
	e = experiment.Hopfield{
		Neurons: p.NN, Clauses: []int{p.NC1, p.NC2, p.NC3}, Combinations: p.COMBMAX, Trials: p.NT, Tolerance: p.TOL,
		Events: p.NH, Sweeps: p.RELAX, Checks: p.NCHCHECK, Fuzzy: p.Fuzzy, Shuffled: p.Shuffled, Seed: p.Seed,
	}
	if p.Hebb {
		e.Learning = hopfield.Hebb
	}
	if p.Network != "" {
		e.Combinations = 1
		e.Given, names, err = s.problem(ctx, p.Network, p.Record)
		return e, names, err
	}
	for atom := range p.NN {
		names = append(names, fmt.Sprint("x", atom+1))
	}
	return e, names, nil
}

// problem grounds one of the model's blocks, and searches as the model would.
func (s *Server) problem(ctx context.Context, variable string, record choice) (*experiment.Problem, []string, error) {
	b, err := s.current()
	if err != nil {
		return nil, nil, err
	}
	steps := b.Model.HopfieldSteps()
	i := slices.IndexFunc(steps, func(step *plan.Hopfield) bool { return step.Variable.Name == variable })
	if i < 0 {
		return nil, nil, fmt.Errorf("no hopfield block defines %s", lang.Quote(variable))
	}
	machine, state, err := b.prepare(ctx, record)
	if err != nil {
		return nil, nil, err
	}
	n, err := machine.Ground(steps[i], state)
	switch {
	case err != nil:
		return nil, nil, err
	case n == nil || n.Atoms == 0:
		return nil, nil, fmt.Errorf("%s has no neurons for the present record", lang.Quote(variable))
	case n.Atoms > maxNeurons || len(n.Literals) > maxLiterals:
		return nil, nil, fmt.Errorf("the simulator is limited to %d neurons and %d literals, and %s has %d and %d",
			maxNeurons, maxLiterals, lang.Quote(variable), n.Atoms, len(n.Literals))
	}
	names := make([]string, n.Atoms)
	for atom := range names {
		names[atom] = n.Fact(atom).Atom()
	}
	search, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	return &experiment.Problem{Network: n.Network, Best: n.Solve(search, n.Search()).State}, names, ctx.Err()
}

type comparisonRequest struct {
	Parameters parameters
	Charts     frame
}

type comparison struct {
	Methods []method  `json:"methods"`
	Charts  []drawing `json:"charts,omitempty"`
}

// A method is a way to relax, with how it did.
type method struct {
	Name         string  `json:"name"`
	GlobalMinima float64 `json:"globalMinima"`
	Hamming      float64 `json:"hamming"`
	Microseconds float64 `json:"microseconds"`
}

// compare runs every trial by each method. For random programs it also draws the
// paper's three figures, over the number of clauses.
func (s *Server) compare(ctx context.Context, q comparisonRequest) (c comparison, err error) {
	e, _, err := s.experiment(ctx, q.Parameters)
	if err != nil {
		return c, err
	}
	e.Shuffled = false
	if c.Methods, err = bothMethods(ctx, e, ""); err != nil || e.Given != nil {
		return c, err
	}
	control := e // since all true satisfies a Horn program, a method that merely drifts there looks perfect
	control.Shuffled = true
	shuffled, err := bothMethods(ctx, control, ", polarities shuffled")
	if err != nil {
		return c, err
	}
	c.Methods = append(c.Methods, shuffled...)

	e.Shuffled = q.Parameters.Shuffled
	charts, err := byClauses(ctx, e)
	for _, chart := range charts {
		c.Charts = append(c.Charts, q.Charts.chart(chart))
	}
	return c, err
}

func bothMethods(ctx context.Context, e experiment.Hopfield, suffix string) (methods []method, err error) {
	for _, name := range []string{"plain", "fuzzy"} {
		e.Fuzzy = name == "fuzzy"
		outcome, err := e.Run(ctx)
		if err != nil {
			return nil, err
		}
		methods = append(methods, method{name + suffix, outcome.GlobalMinima, outcome.Hamming, float64(outcome.Time) / 1e3})
	}
	return methods, nil
}

func byClauses(ctx context.Context, e experiment.Hopfield) ([]picture.Chart, error) {
	const x = "clauses of each order"
	charts := []picture.Chart{
		{Title: "Global minima ratio", X: x, Y: "share of trials"},
		{Title: "Hamming distance", X: x, Y: "neurons"},
		{Title: "Time of a trial", X: x, Y: "microseconds"},
	}
	for i := range charts {
		charts[i].Series = make([]picture.Series, 2)
	}
	for _, ratio := range []float64{0.1, 0.3, 0.5, 0.7, 1} {
		clauses := math.Round(ratio * float64(e.Neurons))
		e.Clauses = slices.Repeat([]int{int(clauses)}, 3)
		methods, err := bothMethods(ctx, e, "")
		if err != nil {
			return nil, err
		}
		for i, m := range methods {
			for chart, y := range []float64{m.GlobalMinima, m.Hamming, m.Microseconds} {
				series := &charts[chart].Series[i]
				series.Name, series.X, series.Y = m.Name, append(series.X, clauses), append(series.Y, y)
			}
		}
	}
	return charts, nil
}
