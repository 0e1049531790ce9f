package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/experiment"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// How much of a large network is shown.
const (
	mostLinks   = 300
	mostClauses = 90
)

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

type clause struct {
	Text     string `json:"text"`
	Violated bool   `json:"violated"`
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
		Truths: slices.Clone(m.Truths), Actor: -1, Story: m.story(),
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
	return now, nil
}

func (m *simulator) goal() string {
	if m.Given != nil {
		return "best known"
	}
	return "global minimum"
}

func (m *simulator) story() string {
	name := m.names[m.Last.Neuron]
	switch {
	case m.Verdict != nil && m.Verdict.GlobalMinima == 1:
		return fmt.Sprintf("The trial reaches the %s.", m.goal())
	case m.Verdict != nil:
		return fmt.Sprintf("The trial ends above the %s, at a Hamming distance of %g.", m.goal(), m.Verdict.Hamming)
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

// listClauses lists all of a short program, and the violated clauses of a long one.
func (m *simulator) listClauses(now *moment) {
	network, state := m.Network(), m.State()
	now.Size, now.Strained, now.Clauses = len(network.Constraints), make([]bool, network.Atoms), []clause{}
	for c := range network.Constraints {
		violated := network.Missed(c, state) > 0
		if violated {
			now.Violated++
			for _, literal := range network.Of(c) {
				now.Strained[literal.Atom()] = true
			}
		}
		if now.Size <= mostClauses || violated && len(now.Clauses) < mostClauses {
			now.Clauses = append(now.Clauses, clause{m.spell(c), violated})
		}
	}
}

func (m *simulator) spell(c int) string {
	var heads, body, all []string
	for _, literal := range m.Network().Of(c) {
		if name := m.names[literal.Atom()]; literal.Positive() {
			heads, all = append(heads, name), append(all, name)
		} else {
			body, all = append(body, name), append(all, "not "+name)
		}
	}
	switch need := int(m.Network().Constraints[c].Need); {
	case need > 1 && heads == nil && len(slices.Compact(slices.Clone(body))) == len(body):
		return fmt.Sprintf("at most %d { %s }", len(body)-need, joinFew(body, ", "))
	case need > 1:
		return fmt.Sprintf("at least %d { %s }", need, joinFew(all, ", "))
	case body == nil && heads != nil:
		return joinFew(heads, " or ")
	}
	return strings.TrimSpace(joinFew(heads, " or ") + " :- " + joinFew(body, ", "))
}

func joinFew(texts []string, between string) string {
	const few = 4
	if len(texts) > few {
		texts = append(texts[:few:few], "…")
	}
	return strings.Join(texts, between)
}
