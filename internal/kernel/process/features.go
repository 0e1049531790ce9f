package process

import "math"

// Record is what a network reads.
type Record struct {
	Times   []float64   // of the samples; empty where they are evenly spaced
	Signals [][]float64 // NaN is a gap
	Plain   []float64   // numbers and degrees that hold for the whole time
}

// Layout says how a record becomes features: for each signal its coefficients,
// its texture and its shapes, and last the plain numbers.
type Layout struct {
	Clock   string   // the name of the timestamps, for errors
	Signals []string // likewise
	Plain   int

	Basis     Basis
	Samples   int // that every signal is stretched to
	Functions int // of the basis
	Scales    int // of texture; may be 0
	Parts     int // that texture is measured in
	Stretches int // that shapes are counted in; 0 for no shapes

	Marks []float64 // of each shape of each signal
}

// Shapes lists those of each signal.
func (l *Layout) Shapes() []Shape {
	if l.Stretches == 0 {
		return nil
	}
	return ShapesOf(l.Samples)
}

func (l *Layout) textures() int { return l.Scales * (Extremes + 2*l.Parts) }

// PerSignal is the number of features that each signal gives.
func (l *Layout) PerSignal() int {
	return l.Functions + l.textures() + len(l.Shapes())*l.Stretches*Marks
}

// Features is the number of all features.
func (l *Layout) Features() int { return len(l.Signals)*l.PerSignal() + l.Plain }

// Projector is the input layer. It is safe for concurrent use.
type Projector struct {
	Layout
	weights   matrix
	shapes    []Shape
	perSignal int
}

// NewProjector prepares a layout.
func NewProjector(layout Layout) *Projector {
	return &Projector{layout, newMatrix(layout.Basis.Weights(layout.Functions, layout.Samples)), layout.Shapes(), layout.PerSignal()}
}

// Project fills w.Features from a record whose signals all have samples.
func (p *Projector) Project(w *Work, record Record) error {
	if err := w.grid.SetTimes(p.Clock, record.Times); err != nil {
		return err
	}
	w.Features, w.scratch = sized(w.Features, len(p.Signals)*p.perSignal+p.Plain), sized(w.scratch, p.Samples)
	out := w.Features
	for i, signal := range record.Signals {
		even, err := w.grid.Resample(p.Signals[i], signal, p.Samples)
		if err != nil {
			return err
		}
		p.weights.multiply(out, even)
		texture(out[p.Functions:], even, w.scratch, p.Scales, p.Parts)
		if p.Stretches > 0 {
			p.shares(w, out[p.Functions+p.textures():], even, p.Marks[i*len(p.shapes)*Marks:])
		}
		out = out[p.perSignal:]
	}
	copy(out, record.Plain)
	return nil
}

// A signal's texture is how much it slopes and bends, at scales that double. Unlike
// its coefficients, that hardly changes when the signal is shifted in time.

// Extremes is how many numbers of one scale describe the whole signal: of slopes
// and then of bends, the RMS above zero and below, the greatest and the least.
// After them come the mean slope and bend of each part. All are square roots of
// sizes, so that one violent signal does not outweigh the rest.
const Extremes = 8

// MostScales is how many scales of a signal have a sample for each part.
func MostScales(samples, parts int) (scales int) {
	for samples-2*lagAt(scales) >= max(parts, 4) {
		samples, scales = coarserLength(samples, scales), scales+1
	}
	return scales
}

// lagAt is the distance between the samples that a scale compares. From the third
// on, every other sample is dropped instead.
func lagAt(scale int) int { return min(scale+1, 2) }

func coarserLength(samples, scale int) int { return (samples - 1) / lagAt(scale) }

// texture fills out with every scale's numbers. Scratch is as long as the signal.
func texture(out, signal, scratch []float64, scales, parts int) {
	for scale := 0; scale < scales; scale++ {
		lag := lagAt(scale)
		measure(out[scale*(Extremes+2*parts):], signal, lag, parts)
		coarser := scratch[:coarserLength(len(signal), scale)]
		for i := range coarser {
			coarser[i] = (signal[i*lag] + signal[i*lag+lag]) / 2
		}
		signal = coarser
	}
}

// swings gathers differences. Each pair is for slopes and for bends.
type swings struct {
	signed, squares [2]float64 // sums of x|x| and of x²
	greatest, least [2]float64
	roots           [2]float64 // the sum of √|x|
}

// gatherPortable adds the differences at each sample that has one a lag to either side.
func gatherPortable(s *swings, signal []float64, lag int) {
	for i := lag; i < len(signal)-lag; i++ {
		slope := signal[i+lag] - signal[i]
		s.add(0, slope)
		s.add(1, slope-(signal[i]-signal[i-lag]))
	}
}

func (s *swings) add(kind int, x float64) {
	size := math.Abs(x)
	s.signed[kind] += float64(x * size)
	s.squares[kind] += float64(x * x)
	s.greatest[kind], s.least[kind] = max(s.greatest[kind], x), min(s.least[kind], x)
	s.roots[kind] += math.Sqrt(size)
}

func measure(out, signal []float64, lag, parts int) {
	count := len(signal) - 2*lag
	var s swings
	for part, from := 0, 0; part < parts; part++ {
		to := (part + 1) * count / parts
		gather(&s, signal[from:to+2*lag], lag)
		out[Extremes+part], out[Extremes+parts+part] = s.roots[0]/float64(to-from), s.roots[1]/float64(to-from)
		s.roots, from = [2]float64{}, to
	}
	for kind := range s.roots {
		above, below := (s.squares[kind]+s.signed[kind])/float64(2*count), (s.squares[kind]-s.signed[kind])/float64(2*count)
		out[0], out[1] = math.Sqrt(math.Sqrt(above)), math.Sqrt(math.Sqrt(below))
		out[2], out[3] = math.Sqrt(math.Abs(s.greatest[kind])), math.Sqrt(math.Abs(s.least[kind]))
		out = out[Extremes/2:]
	}
}
