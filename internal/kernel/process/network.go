// Package process is the kernel of the fuzzy process neural network: a
// Takagi-Sugeno model whose inputs, rule centres and weights are curves.
//
// Every curve is held as its coefficients on an orthonormal basis, so the integral
// of a product of curves is a dot product, and the five layers come to two
// matrix products and a softmax.
package process

import (
	"math"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Network is what training learns.
type Network struct {
	Name string // of its variable, for errors
	Layout
	Mean, Scale []float64 // rules see (feature - mean) * scale
	Rules       []Rule
	Points      int // if not 0, the rules conclude the cosine coefficients of a curve of so many points
}

// Rule is: if the record is near Centre, then each output is a linear function of it.
type Rule struct {
	Centre []float64
	Width  float64
	Then   [][]float64 // for each output a constant, and then a weight for each feature
}

// Work is the scratch space of one evaluation, and what that found.
type Work struct {
	Features  []float64
	Distances []float64 // to each rule's centre, squared, in its widths
	Firings   []float64 // they add up to 1
	Concluded []float64 // each rule's outputs, one rule after another

	grid                       Grid
	scratch, products, outputs []float64
}

// Evaluator runs a network. It is safe for concurrent use.
type Evaluator struct {
	network   *Network
	projector *Projector
	weights   matrix    // every rule's centre, and then every rule's weights for each output
	constants []float64 // for those rows: a centre's squared length, or an output's constant
	strokes   matrix
	spare     sync.Pool
}

// NewEvaluator prepares a network that has rules.
func NewEvaluator(network *Network) *Evaluator {
	e := &Evaluator{network: network, projector: NewProjector(network.Layout)}
	e.spare.New = func() any { return new(Work) }
	var rows [][]float64
	for _, rule := range network.Rules {
		length := 0.0
		for _, x := range rule.Centre {
			length += float64(x * x)
		}
		rows, e.constants = append(rows, rule.Centre), append(e.constants, length)
	}
	for _, rule := range network.Rules {
		for _, then := range rule.Then {
			rows, e.constants = append(rows, then[1:]), append(e.constants, then[0])
		}
	}
	e.weights = newMatrix(rows)
	e.strokes = newMatrix(Strokes(len(network.Rules[0].Then), network.Points))
	return e
}

// Evaluate fills out with the record's novelty, which is its least distance, and
// then the outputs. All are NaN if a signal is empty or a plain number is NaN.
func (e *Evaluator) Evaluate(out []float64, record Record) error {
	w := e.spare.Get().(*Work)
	err := e.Trace(w, out, record)
	e.spare.Put(w)
	return err
}

// Trace is Evaluate in the caller's scratch space.
func (e *Evaluator) Trace(w *Work, out []float64, record Record) error {
	if !record.IsWhole() {
		for i := range out {
			out[i] = math.NaN()
		}
		return nil
	}
	if err := e.projector.Project(w, record); err != nil {
		return err
	}
	out[0] = e.fire(w)
	if e.network.Points == 0 {
		copy(out[1:], w.outputs)
	} else {
		e.strokes.multiply(out[1:], w.outputs)
	}
	if !allFinite(out) {
		return &value.Fault{Variable: e.network.Name, Cause: "is not finite, since its inputs are far too large"}
	}
	return nil
}

// IsWhole reports that no input is absent.
func (r Record) IsWhole() bool {
	for _, signal := range r.Signals {
		if len(signal) == 0 {
			return false
		}
	}
	for _, x := range r.Plain {
		if math.IsNaN(x) {
			return false
		}
	}
	return true
}

// fire runs the layers after the first, and returns the least distance.
func (e *Evaluator) fire(w *Work) float64 {
	rules, features := e.network.Rules, w.Features
	mean, scale, length := e.network.Mean[:len(features)], e.network.Scale[:len(features)], 0.0
	for i, x := range features {
		x = (x - mean[i]) * scale[i]
		features[i], length = x, length+float64(x*x)
	}
	w.products = sized(w.products, len(e.constants))
	e.weights.multiply(w.products, features)

	w.Distances, w.Firings = sized(w.Distances, len(rules)), sized(w.Firings, len(rules))
	for j := range rules {
		w.Distances[j] = max(0, length-float64(2*w.products[j])+e.constants[j]) / (rules[j].Width * rules[j].Width)
	}
	least := Normalise(w.Firings, w.Distances)

	w.Concluded, w.outputs = w.products[len(rules):], sized(w.outputs, len(rules[0].Then))
	clear(w.outputs)
	concluded, constants := w.Concluded, e.constants[len(rules):]
	for _, firing := range w.Firings {
		for k := range w.outputs {
			concluded[k] += constants[k]
			w.outputs[k] += float64(firing * concluded[k])
		}
		concluded, constants = concluded[len(w.outputs):], constants[len(w.outputs):]
	}
	return least
}

// Normalise turns distances into firings that add up to 1, and returns the least
// distance. Taking that off first avoids 0/0 far from every centre.
func Normalise(firings, distances []float64) float64 {
	least, sum := distances[0], 0.0
	for _, distance := range distances {
		least = min(least, distance)
	}
	for j, distance := range distances {
		firings[j] = fuzzy.Spike{Centre: least, Scale: 1}.At(distance) // math.Exp rounds by the machine
		sum += firings[j]
	}
	for j := range firings {
		firings[j] /= sum
	}
	return least
}

// Classify turns the outputs for classes into degrees, and returns the index of
// the highest, or NaN if they have no value.
func Classify(outputs []float64) float64 {
	best := 0
	for i, x := range outputs {
		if x > outputs[best]+value.Tie {
			best = i
		}
	}
	for i, x := range outputs {
		outputs[i] = value.Clamp(x, 0, 1)
	}
	if math.IsNaN(outputs[best]) {
		return math.NaN()
	}
	return float64(best)
}

// Window returns the latest numbers of a stream as a signal, which is empty until
// they have all come, and where the last is absent.
func Window(latest []float64) []float64 {
	if math.IsNaN(latest[0]) || math.IsNaN(latest[len(latest)-1]) {
		return nil
	}
	return latest
}

// Length is a signal's cell in the frame: its number of samples, or NaN for none.
func Length(signal []float64) float64 {
	if len(signal) == 0 {
		return math.NaN()
	}
	return float64(len(signal))
}

// lanes is how many rows are multiplied side by side.
const lanes = 8

// A matrix keeps its rows in bands, each stored column by column, so that a
// product is many short sums that do not wait for one another.
type matrix struct {
	rows  int
	cells [][lanes]float64
}

func newMatrix(rows [][]float64) matrix {
	m := matrix{rows: len(rows)}
	for i, row := range rows {
		if i%lanes == 0 {
			m.cells = append(m.cells, make([][lanes]float64, len(row))...)
		}
		band := m.cells[len(m.cells)-len(row):]
		for j, x := range row {
			band[j][i%lanes] = x
		}
	}
	return m
}

// multiply fills out with each row's dot product with x, which is not empty.
func (m *matrix) multiply(out, x []float64) {
	var sums [lanes]float64
	out = out[:m.rows]
	for cells := m.cells; len(out) > 0; cells = cells[len(x):] {
		sumBand(&sums, cells[:len(x)], x)
		out = out[copy(out, sums[:]):]
	}
}

func sumBandPortable(sums *[lanes]float64, band [][lanes]float64, x []float64) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for j, factor := range x[:len(band)] {
		column := &band[j]
		s0 += float64(column[0] * factor)
		s1 += float64(column[1] * factor)
		s2 += float64(column[2] * factor)
		s3 += float64(column[3] * factor)
		s4 += float64(column[4] * factor)
		s5 += float64(column[5] * factor)
		s6 += float64(column[6] * factor)
		s7 += float64(column[7] * factor)
	}
	*sums = [lanes]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}
