package process

// Record is what a network reads.
type Record struct {
	Times   []float64   // of the samples; empty where they are evenly spaced
	Signals [][]float64 // NaN is a gap
	Plain   []float64   // numbers and degrees that hold for the whole time
}

// Layout says how a record becomes features: for each signal its coefficients and
// then its texture, and last the plain numbers.
type Layout struct {
	Clock   string   // the name of the timestamps, for faults
	Signals []string // likewise
	Plain   int

	Basis     Basis
	Samples   int // that every signal is stretched to
	Functions int // of the basis
	Scales    int // of texture; may be 0
	Parts     int // that texture is measured in
}

// PerSignal is the number of features that each signal gives.
func (l *Layout) PerSignal() int { return l.Functions + l.Scales*(Extremes+2*l.Parts) }

// Features is the number of all features.
func (l *Layout) Features() int { return len(l.Signals)*l.PerSignal() + l.Plain }

// Projector is the input layer. It is safe for concurrent use.
type Projector struct {
	Layout
	weights matrix
}

// NewProjector prepares a layout.
func NewProjector(layout Layout) *Projector {
	return &Projector{layout, newMatrix(layout.Basis.Weights(layout.Functions, layout.Samples))}
}

// Project fills w.Features from a record whose signals all have samples.
func (p *Projector) Project(w *Work, record Record) error {
	if err := w.grid.SetTimes(p.Clock, record.Times); err != nil {
		return err
	}
	w.Features, w.scratch = sized(w.Features, p.Features()), sized(w.scratch, p.Samples)
	out := w.Features
	for i, signal := range record.Signals {
		even, err := w.grid.Resample(p.Signals[i], signal, p.Samples)
		if err != nil {
			return err
		}
		p.weights.multiply(out, even)
		texture(out[p.Functions:], even, w.scratch, p.Scales, p.Parts)
		out = out[p.PerSignal():]
	}
	copy(out, record.Plain)
	return nil
}
