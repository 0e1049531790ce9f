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
	Inputs []string // of what it reads, for faults

	Mode      Mode
	Raw       bool    // readings are only normalised, and not scaled and complemented
	Noise     float64 // θ: smaller components of a raw reading are dropped
	Vigilance float64 // ρ, of the last level; 0 leaves it to training
	Levels    int     // of a tree
	Rate      float64 // β: the least share by which a cosine prototype moves
	Clusters  int     // the number of categories, if the user chose it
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
	Reach       float64   // 1 less the worst match that is to be expected
	Nodes       []Node    // the leaves come in the order of their categories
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
