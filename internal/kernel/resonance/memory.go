// Package resonance learns categories of readings by adaptive resonance: ART-2
// (Carpenter and Grossberg), its tree ART-2m, and a cosine mode after ART 2-A.
//
// A reading is coded as a unit vector without negative components. Categories
// compete for it by dot product; the best that passes its vigilance test learns
// it, and if none does it starts a new one. Train does that for a table, a Memory
// recognises readings with the result, and a Stream goes on learning.
//
// Every sum has a fixed order, so neither the processor nor the number of threads
// changes a bit of the result.
package resonance

import (
	"math"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// The cells of a result.
const (
	CategoryCell = iota // counts from 0
	MatchCell           // the cosine to that category, or to its nearest part
	NoveltyCell
	CreatedCell // 1 where a Stream starts a category with the reading
	FullCell    // 1 where it would, but for the limit
	Cells
)

// Memory recognises readings. It never changes, and is safe for concurrent use.
type Memory struct {
	Settings
	Learned *Learned // nil before training

	leaves     func() []Node
	categories func() []Node
	nearest    func() *index
	network    func() *network
	usual      func() *Bank
}

// New returns a memory, which prepares each means of search when it is first needed.
func New(settings Settings, learned *Learned) *Memory {
	m := &Memory{Settings: settings, Learned: learned}
	m.leaves = sync.OnceValue(func() []Node { return leaves(learned.Nodes) })
	m.categories = sync.OnceValue(func() []Node { return learned.joined(m.leaves()) })
	m.nearest = sync.OnceValue(func() *index { return newIndex(m.leaves()) })
	m.network = sync.OnceValue(func() *network { return newNetwork(&m.Settings, learned.Vigilance, learned.Nodes) })
	m.usual = sync.OnceValue(func() *Bank {
		parts := m.leaves()
		if learned.Groups != nil { // or their order, and so novelty, would depend on the groups
			parts = leaves(learned.Nodes)
			sortByCount(parts)
		}
		bank := bankOf(neighbourhoods(parts, m.Usual))
		return &bank
	})
	return m
}

// Categories lists what a trained memory can answer, with prototypes of length 1.
// The caller must not change them.
func (m *Memory) Categories() []Node { return m.categories() }

// Recognise fills the Cells of a result, which have no value if an input has none.
func (m *Memory) Recognise(reading, result []float64) error {
	if m.Learned == nil {
		return &value.Fault{Variable: m.Name, Cause: "is not trained; run fzr train, or set learn: online"}
	}
	if lacking(reading) {
		blank(result)
		return nil
	}
	var scratch room
	u := scratch.take(m.width())
	if err := m.code(m.Learned.Scales, reading, u); err != nil {
		return err
	}
	leaf, match := m.match(u)
	result[CategoryCell], result[MatchCell] = float64(m.Learned.categoryOf(leaf)), min(match, 1)
	result[NoveltyCell] = m.Learned.novelty(strangeness(m.usual(), u, match), match, reading)
	return nil
}

func (m *Memory) match(u []float64) (category int, cosine float64) {
	if m.Greedy {
		category, cosine, _ = m.network().descend(u)
		return category, cosine
	}
	found := m.nearest().find(u)
	return found.category, found.cosine
}

func lacking(reading []float64) bool {
	for _, x := range reading {
		if math.IsNaN(x) {
			return true
		}
	}
	return false
}

func blank(result []float64) {
	for i := range result {
		result[i] = math.NaN()
	}
}

// Centre is the reading that a prototype stands for. A raw prototype is only a
// direction, and is given length 1.
func (m *Memory) Centre(prototype []float64) []float64 {
	centre := make([]float64, len(m.Inputs))
	if m.Raw {
		copy(centre, prototype)
		return normalise(centre)
	}
	for i, scale := range m.Learned.Scales {
		place := prototype[i] / (prototype[i] + prototype[len(centre)+i])
		centre[i] = scale.Low + float64(place*(scale.High-scale.Low))
	}
	return centre
}

// Prototype is the inverse of Centre.
func (s Settings) Prototype(scales []Scale, centre []float64) ([]float64, error) {
	s.Noise = 0 // it is for readings; a mean of them may have small components
	prototype := make([]float64, s.width())
	return prototype, s.code(scales, centre, prototype)
}

// Mode is a way to compete and learn.
type Mode uint8

// The modes.
const (
	Cosine Mode = iota // unit prototypes, which pass by their cosine
	Flat               // classic ART-2
	Tree               // ART-2m: levels of classic ART-2, with rising vigilance
)

// Settings are what a model says about its engine.
type Settings struct {
	Name   string   // of the variable, and
	Inputs []string // of what it reads, for errors

	Mode      Mode
	Raw       bool    // readings are only normalised, and not scaled and complemented
	Noise     float64 // θ: smaller components of a raw reading are dropped
	Vigilance float64 // ρ, of the last level; 0 leaves it to training
	Levels    int     // of a tree
	Rate      float64 // β: the least share by which a cosine prototype moves
	Clusters  int     // the number of categories, if the user chose it
	Grouped   bool    // training may make a category of several leaves
	Limit     int     // on categories
	Usual     float64 // the share of readings that makes a state usual
	Greedy    bool    // recognition is the paper's competition, and not a search for the nearest
	Warmup    int     // records from which an untrained Stream learns its scales
	Seed      uint64
}

// Learned is what training finds, in a form that can be stored.
type Learned struct {
	Vigilance   float64
	Scales      []Scale
	Calibration []float64 // the strangeness at each of the Shares
	Reach       float64   // 1 minus the worst match that is to be expected
	Nodes       []Node    // the leaves come in the order of their categories
	Groups      []int     // each leaf's category, in rising order; nil where each is its own
}

// Node is a category, or in a tree a group of them.
type Node struct {
	Parent  int // counts from 1 among the earlier Nodes; 0 at the top level
	Count   int64
	Weights []float64
}

// width is that of a coded reading.
func (s *Settings) width() int {
	if s.Raw {
		return len(s.Inputs)
	}
	return 2 * len(s.Inputs)
}

func (s *Settings) depth() int {
	if s.Mode == Tree {
		return s.Levels
	}
	return 1
}

// LevelVigilance is the paper's ρ at a level that counts from 1.
func LevelVigilance(level int) float64 {
	rho := 0.5
	for ; level > 1; level-- {
		rho += float64(0.75 * (1 - rho))
	}
	return rho
}
