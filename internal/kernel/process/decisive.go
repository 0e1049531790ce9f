package process

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// At a record's firings a network is linear in its features, which are 0 for the mean of
// training. So an output is a constant and a sum of pushes, each from one trait of the record.

// A push is how far one trait moved the answer.
type push struct {
	size  float64
	trait string
}

// A weighing is a record's features, with the weight that each has on the answer.
type weighing struct {
	*Network
	features, weights []float64
	pushes            []push
}

// decisive words the traits that moved an answer most, for it and against it.
func decisive(v *explain.Variable, n *Network, work *Work, plain []string) []string {
	const shown, faint = 5, 0.02
	heading, output, rival := "what moved it most, against the mean of training:", 0, -1
	if v.Kind == explain.AsList {
		heading = "what moved its mean most, against that of training:"
	} else if v.Kind == explain.AsElement && len(work.outputs) > 1 {
		outputs := slices.Clone(work.outputs)
		output = int(Classify(slices.Clone(outputs)))
		outputs[output] = math.Inf(-1)
		rival = int(Classify(outputs))
		heading = fmt.Sprintf("what spoke most for %s (+) and for %s (-):", v.Elements[output], v.Elements[rival])
	}
	pushes := pushesOn(n, work, plain, output, rival)
	slices.SortStableFunc(pushes, func(a, b push) int { return cmp.Compare(math.Abs(b.size), math.Abs(a.size)) })
	lines, rest := []string{heading}, 0.0
	for i, p := range pushes {
		if i < shown && math.Abs(p.size) > faint*math.Abs(pushes[0].size) {
			lines = append(lines, fmt.Sprintf("  %+.3g  %s", p.size, p.trait))
		} else {
			rest += p.size
		}
	}
	if len(lines) == 1 {
		return nil
	}
	if others := len(pushes) + 1 - len(lines); others > 0 {
		lines = append(lines, fmt.Sprintf("  %+.3g  all else, in %d smaller pushes", rest, others))
	}
	return lines
}

// pushesOn splits an output, less a rival's unless that is -1.
func pushesOn(n *Network, work *Work, plain []string, output, rival int) []push {
	w := weighing{Network: n, features: work.Features, weights: make([]float64, len(work.Features))}
	for j, rule := range n.Rules {
		for l := range w.weights {
			weight := rule.Then[output][1+l]
			if rival >= 0 {
				weight -= rule.Then[rival][1+l]
			}
			w.weights[l] += float64(work.Firings[j] * weight)
		}
	}
	each := n.PerSignal()
	for i, name := range n.Signals {
		w.level(name, i*each)
		w.texture(name, i*each+n.Functions)
		w.shapes(name, i*each+n.Functions+n.textures(), n.Marks[i*len(n.Marks)/len(n.Signals):])
	}
	for i, name := range plain {
		l := len(n.Signals)*each + i
		w.add(w.push(l), "%s is %s than usual", name, either(w.features[l], "higher", "lower"))
	}
	return w.pushes
}

func (w *weighing) push(feature int) float64 {
	return float64(w.weights[feature] * w.features[feature])
}

// excess is how far a feature lies above its mean, in its own units.
func (w *weighing) excess(feature int) float64 {
	if w.Scale[feature] == 0 {
		return 0
	}
	return w.features[feature] / w.Scale[feature]
}

func (w *weighing) add(size float64, format string, args ...any) {
	w.pushes = append(w.pushes, push{size, fmt.Sprintf(format, args...)})
}

func either(sign float64, above, below string) string {
	if sign > 0 {
		return above
	}
	return below
}

// during words one of so many equal stretches of a signal.
func during(name string, stretch, stretches int) string {
	if stretches == 1 {
		return name + ", throughout"
	}
	return fmt.Sprintf("%s, from %d%% to %d%% of its time", name, 100*stretch/stretches, 100*(stretch+1)/stretches)
}

// level splits the coefficients' push by time: it is the integral of the curve of their
// weights times that of their excess.
func (w *weighing) level(name string, first int) {
	const points = 1024
	stretches := min(8, w.Functions)
	weight, excess, whole := make([]float64, points), make([]float64, points), 0.0
	for l, cells := range w.Basis.Weights(w.Functions, points) {
		whole += w.push(first + l)
		for s, cell := range cells {
			weight[s] += float64(cell * w.weights[first+l] * w.Scale[first+l])
			excess[s] += float64(cell * w.excess(first+l) * points)
		}
	}
	sizes, means := make([]float64, stretches), make([]float64, stretches)
	for s := range weight {
		size := float64(weight[s] * excess[s])
		sizes[s*stretches/points] += size
		means[s*stretches/points] += excess[s] * float64(stretches) / points
		whole -= size // what is left is the error of the sum
	}
	for i, mean := range means {
		w.add(sizes[i]+whole/float64(stretches), "%s: it is %.3g %s than usual", during(name, i, stretches), math.Abs(mean), either(mean, "higher", "lower"))
	}
}

func (w *weighing) texture(name string, l int) {
	extremes := [Extremes]string{
		"rises", "falls", "steepest rise", "steepest fall", "upward bends", "downward bends", "sharpest upward bend", "sharpest downward bend",
	}
	for scale := 0; scale < w.Scales; scale++ {
		for i := 0; i < Extremes+2*w.Parts; i, l = i+1, l+1 {
			where, what, verb := during(name, 0, 1), "slopes", "are"
			if i < Extremes {
				if what = extremes[i]; i%4 >= 2 {
					verb = "is"
				}
			} else if where = during(name, (i-Extremes)%w.Parts, w.Parts); i-Extremes >= w.Parts {
				what = "bends"
			}
			w.add(w.push(l), "%s: its %s at a scale of %s %s %s than usual", where, what, samples(1<<scale), verb, either(w.features[l], "larger", "smaller"))
		}
	}
}

// shapes adds up the marks of each shape in each stretch, and words the one that pushed most.
func (w *weighing) shapes(name string, first int, marks []float64) {
	for i, shape := range w.Shapes() {
		what := differences[shape.kind].name
		if shape.kind > 0 {
			what += " over " + samples(shape.span)
		}
		for stretch := 0; stretch < w.Stretches; stretch, first = stretch+1, first+Marks {
			size, most := 0.0, first
			for l := first; l < first+Marks; l++ {
				size += w.push(l)
			}
			for l := first; l < first+Marks; l++ {
				if size*w.push(l) > size*w.push(most) {
					most = l
				}
			}
			side, usual, share := "above", w.Mean[most], w.Mean[most]+w.excess(most)
			if most-first < Marks/2 {
				side, usual, share = "below", 1-usual, 1-share
			}
			w.add(size, "%s: its %s is %s %s %s often than usual, %.0f%% against %.0f%%", during(name, stretch, w.Stretches),
				what, side, spell.Degree(marks[i*Marks+most-first]), either(share-usual, "more", "less"), 100*math.Abs(share), 100*math.Abs(usual))
		}
	}
}
