package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A basis is the directions in which a search moves the parameters. A move of 1 is
// a large change in every direction, whatever the units, so one damping suits them all.
type basis struct {
	directions []direction
	links      [][]link // by parameter
}

type direction struct {
	linear bool // a target is linear in it
	ridged bool // it is pulled back to where it started
}

// A link says how much a parameter changes for a move of 1 along a direction.
type link struct {
	direction int
	factor    float64
}

// A moment is the mean and the standard deviation of something that the rows hold.
type moment struct{ mean, spread float64 }

type directionKey struct {
	variable, part string
	position       float64
}

// newBasis gives directions to the wanted parameters. If tied, the corners of a variable's
// terms that coincide stay together, so a partition remains one.
func (t *tuner) newBasis(s *space, tied bool, wanted func(*parameter) bool) *basis {
	bs := &basis{links: make([][]link, len(s.parameters))}
	shared := map[directionKey]int{}
	directionFor := func(key directionKey, k direction) int {
		if _, known := shared[key]; !known {
			shared[key], bs.directions = len(bs.directions), append(bs.directions, k)
		}
		return shared[key]
	}
	for i, p := range s.parameters {
		if !wanted(p) || p.pinned {
			continue
		}
		own := directionKey{part: "own", position: float64(i)}
		switch {
		case p.role == coefficient:
			// Beside its own direction it has one in common with the other rules, so that the
			// ridge pulls a rule with little data towards them.
			linear := t.isLinear(p)
			directions := []int{directionFor(own, direction{linear, true}), directionFor(directionKey{p.variable, "per " + lang.Text(p.feature), 0}, direction{linear: linear})}
			for _, k := range directions {
				bs.links[i] = append(bs.links[i], link{k, p.sign * p.scale})
				if p.constant != nil { // it pivots about the feature's mean
					c := slices.Index(s.parameters, p.constant)
					bs.links[c] = append(bs.links[c], link{k, -p.constant.sign * p.scale * p.featureMean})
				}
			}
		case p.isPosition() && (tied || s.isUpright(p)):
			bs.links[i] = []link{{directionFor(directionKey{p.variable, "position", p.node.Value}, direction{}), p.scale}}
		default:
			bs.links[i] = []link{{directionFor(own, direction{}), p.scale}}
		}
	}
	for i, p := range s.parameters {
		for _, image := range p.images {
			j := slices.Index(s.parameters, image.parameter)
			for _, l := range bs.links[i] {
				bs.links[j] = append(bs.links[j], link{l.direction, image.sign * l.factor})
			}
		}
	}
	return bs
}

func (t *tuner) isLinear(p *parameter) bool {
	return p.role == coefficient && p.direct && t.data.Target(p.variable) != nil
}

// isUpright reports a corner that coincides with another of its own shape.
func (s *space) isUpright(p *parameter) bool {
	for _, l := range s.layouts {
		for _, shape := range l.shapes {
			if slices.Contains(shape.free, p) {
				return slices.ContainsFunc(shape.free, func(q *parameter) bool { return q != nil && q != p && q.isPosition() && q.node.Value == p.node.Value })
			}
		}
	}
	return false
}

// moved returns the parameters' values after a move along each direction.
func (bs *basis) moved(s *space, values, moves []float64) []float64 {
	values = slices.Clone(values)
	for i, links := range bs.links {
		for _, link := range links {
			values[i] += link.factor * moves[link.direction]
		}
		values[i] = s.parameters[i].bounded(values[i])
	}
	return values
}

// byDirection adds a gradient by parameters to one by directions.
func (bs *basis) byDirection(gradient, result *sparse) {
	for _, i := range gradient.indexes {
		for _, link := range bs.links[i] {
			result.add(link.direction, link.factor*gradient.values[i])
		}
	}
}

// scaleCoefficients measures what each coefficient multiplies, on some of the rows.
func (t *tuner) scaleCoefficients(model *plan.Model, s *space) {
	const mostRows = 2000
	samples := map[plan.Slot][]float64{}
	features := map[string]plan.Slot{}
	for _, p := range s.parameters {
		if p.role == coefficient {
			samples[model.Named[p.variable].Value], samples[knownFeature(model, p, features)] = nil, nil
		}
	}
	delete(samples, -1)
	r := t.newTrial(model).newRunner()
	for _, row := range thinned(t.fit, mostRows) {
		r.run(row)
		for slot, sample := range samples {
			if x := r.machine.Frame()[slot]; r.valid && !math.IsNaN(x) {
				samples[slot] = append(sample, x)
			}
		}
	}
	moments := map[plan.Slot]moment{}
	for slot, sample := range samples {
		if mean, spread := stat.PopMeanStdDev(sample, nil); spread > 1e-9*math.Abs(mean) {
			moments[slot] = moment{mean, spread}
		} else if len(sample) > 0 {
			moments[slot] = moment{mean, 0}
		}
	}
	for _, p := range s.parameters {
		if p.role != coefficient {
			continue
		}
		v, slot := model.Named[p.variable], knownFeature(model, p, features)
		p.direct = isWeighted(v) && (p.feature == nil || slot >= 0)
		if i := slices.IndexFunc(t.goals, func(g *goal) bool { return g.Name == v.Name }); i >= 0 {
			p.scale = t.goals[i].spread
		} else if spread := moments[v.Value].spread; spread > 0 {
			p.scale = spread
		}
		switch m := moments[slot]; {
		case p.feature == nil:
		case m.spread > 0 && p.constant != nil:
			p.scale, p.featureMean = p.scale/m.spread, m.mean
		case m.spread > 0 || m.mean != 0:
			p.scale, p.featureMean = p.scale/math.Hypot(m.mean, m.spread), m.mean
		case slot < 0 && p.node.Value != 0:
			p.scale = math.Abs(p.node.Value)
		}
	}
}

// thinned picks at most n rows, evenly spread but for a jitter that breaks any period in the data.
func thinned(rows []int, n int) []int {
	if len(rows) <= n {
		return rows
	}
	picked := make([]int, n)
	for i := range picked {
		from, to := i*len(rows)/n, (i+1)*len(rows)/n
		_, jitter := math.Modf(float64(i) * math.Phi)
		picked[i] = rows[from+int(jitter*float64(to-from))]
	}
	return picked
}
