package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var weightsView = view{
	name: "weights", about: "the synaptic weights", ofVariable: definedBy("hopfield"), isMain: true,
	draw: drawWeights, table: tabulateWeights, graph: graphWeights,
}

// usualSynapseTerms bounds the work of a drawing that chooses its own order.
const usualSynapseTerms = 200_000

// A wiring is a ground network, and the order up to which it is multiplied out.
type wiring struct {
	*runtime.Network
	order int
	note  string
}

// ground takes the machine's inputs as far as the block, whether or not it has run them.
func (s scene) ground(isDrawing bool) (w wiring, err error) {
	if step := stepOf[*plan.Hopfield](s.Model, s.variable); s.Record {
		w.Network, err = s.GroundAgain(step)
	} else {
		w.Network, err = s.Ground(step, nil)
	}
	if err != nil {
		return w, cmp.Or(s.interruption(), err)
	}
	if w.order = cmp.Or(s.Order, runtime.UsualOrder); isDrawing && s.Order == 0 {
		w.order = max(2, w.OrderWithin(w.order, usualSynapseTerms))
	}
	terms, factored := w.Expansion(w.order)
	if terms > hopfield.MostTerms {
		return w, fmt.Errorf("%s has %.3g weights to sum, beyond the limit of %d; lower --order", lang.Quote(s.variable.Name), terms, hopfield.MostTerms)
	}
	w.note = only(factored > 0, fmt.Sprintf("Left out: the constraints of more than %s, %s of %s; --order raises that.", counted(w.order, "atom"), whole(factored), whole(len(w.Constraints))))
	return w, nil
}

func (w wiring) name(atom int) string { return w.Fact(atom).Atom() }

func strongestSynapses(synapses []hopfield.Synapse, most int) []hopfield.Synapse {
	slices.SortStableFunc(synapses, func(a, b hopfield.Synapse) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return synapses[:min(len(synapses), most)]
}

// signed is the fill for a weight, in a few steps so that cells can share shapes.
func (t *theme) signed(weight, largest float64) colour {
	const steps = 12
	switch share := math.Ceil(steps*math.Sqrt(math.Abs(weight)/largest)) / steps; {
	case weight > 0:
		return mix(t.panel, t.hue(0), 0.1+0.9*share)
	case weight < 0:
		return mix(t.panel, t.hue(1), 0.1+0.9*share)
	}
	return colour{}
}

// A weightMatrix holds pairs' weights, with each neuron's own on the diagonal. Where
// neurons are many, a cell holds the strongest weight between two runs of them.
type weightMatrix struct {
	run     int
	weights [][]float64
	largest float64
}

func weightMatrixOf(neurons, mostRows int, synapses []hopfield.Synapse) weightMatrix {
	m := weightMatrix{run: (neurons + mostRows - 1) / mostRows}
	m.weights = mapped(upTo((neurons+m.run-1)/m.run), func(int) []float64 { return make([]float64, (neurons+m.run-1)/m.run) })
	for _, synapse := range synapses {
		i, j := synapse.Atoms[0]/m.run, synapse.Atoms[len(synapse.Atoms)-1]/m.run
		if len(synapse.Atoms) <= 2 && math.Abs(synapse.Weight) > math.Abs(m.weights[i][j]) {
			m.weights[i][j], m.weights[j][i] = synapse.Weight, synapse.Weight
		}
		m.largest = max(m.largest, math.Abs(synapse.Weight))
	}
	return m
}

func drawWeights(s scene) (*page, error) {
	const mostRows, mostListed = 50, 6
	w, err := s.ground(true)
	if err != nil {
		return nil, err
	}
	synapses := w.Synapses(s.Learning, w.order)
	p := newPage(s.Options, s.width()+260, "Synaptic weights of "+s.variable.Name, counted(w.Atoms, "neuron")+" and "+counted(len(synapses), "weight"))
	if w.Atoms == 0 {
		return p.trimmed(s.Options), nil
	}
	m := weightMatrixOf(w.Atoms, mostRows, synapses)
	wider := filtered(synapses, func(s hopfield.Synapse) bool { return len(s.Atoms) > 2 })
	shown := strongestSynapses(wider, min(mostListed, p.rowsThatFit(0)/4))
	truths := s.trueAtoms()
	p.note("The fullest colour is ±"+rounded(m.largest, 3)+".",
		only(m.run == 1, "The diagonal holds each neuron's own weight"+only(len(truths) > 0, ", framed where its atom is true")+"."),
		only(m.run > 1, "A cell is the strongest weight between two runs of "+whole(m.run)+" neurons."),
		only(len(wider) > len(shown), "Of "+counted(len(wider), "weight")+" of three or more atoms, the strongest are listed."), w.note)
	p.legend(key{"positive", p.hue(0)}, key{"negative", p.hue(1)})
	names := mapped(upTo(len(m.weights)), func(i int) string { return w.name(i * m.run) })
	weightCell := func(weight float64) cell {
		return cell{words: only(weight != 0, rounded(weight, 3)), fill: p.signed(weight, m.largest)}
	}
	listHeight := float64(len(shown)*rowHeight + min(len(shown), 1)*30)
	p.free.Bottom -= listHeight
	p.drawMatrix(matrix{rows: names, columns: names, widest: 64, square: true, cell: func(i, j int) cell {
		c := weightCell(m.weights[i][j])
		if c.marked = i == j && m.run == 1 && truths[names[i]]; m.run == 1 && c.words != "" && len(synapses) < 500 {
			c.tip = strings.Join(slices.Compact([]string{names[i], names[j]}), " ") + ": " + c.words
		}
		return c
	}})
	if p.free.Bottom += listHeight; len(shown) > 0 {
		rows := mapped(shown, func(s hopfield.Synapse) string { return strings.Join(mapped(s.Atoms, w.name), " ") })
		p.drawMatrix(matrix{rows: rows, columns: []string{"weight"}, widest: 64, cell: func(i, _ int) cell { return weightCell(shown[i].Weight) }})
	}
	return p.trimmed(s.Options), nil
}

func (s scene) trueAtoms() map[string]bool {
	atoms := map[string]bool{}
	if s.Record {
		for fact := range s.Facts(s.variable.Relations...) {
			atoms[fact.Atom()] = true
		}
	}
	return atoms
}

func tabulateWeights(s scene) (*Table, error) {
	w, err := s.ground(false)
	if err != nil {
		return nil, err
	}
	return &Table{Columns: []string{"order", "atoms", "weight"}, Note: w.note, Rows: func(yield func([]any) bool) {
		for _, synapse := range w.Weights(s.Learning, w.order).Synapses {
			if !yield([]any{float64(len(synapse.Atoms)), synapse.Atoms, synapse.Weight}) {
				return
			}
		}
	}}, nil
}

// graphWeights joins three or more atoms through a box.
func graphWeights(s scene) (*graph, error) {
	w, err := s.ground(true)
	if err != nil {
		return nil, err
	}
	g, truths := &graph{undirected: true, note: w.note}, s.trueAtoms()
	for atom := range w.Atoms {
		g.add("ellipse", truths[w.name(atom)], w.name(atom))
	}
	for _, synapse := range w.Synapses(s.Learning, w.order) {
		weight, line := rounded(synapse.Weight, 6), only(synapse.Weight < 0, "dashed")
		switch atoms := synapse.Atoms; len(atoms) {
		case 1:
			g.nodes[atoms[0]].lines = append(g.nodes[atoms[0]].lines, weight)
		case 2:
			g.link(atoms[0], atoms[1], weight, line)
		default:
			hub := g.add("box", false, weight)
			for _, atom := range atoms {
				g.link(hub, atom, "", line)
			}
		}
	}
	return g, nil
}
