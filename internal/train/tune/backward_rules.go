package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A tapedInference carries adjoints from a concluded variable back to its rules' conditions.
type tapedInference struct {
	*fuzzy.RuleBase
	weighted *fuzzy.Weighted // nil for any other defuzzifier
	rows     []tapedRow
	outputs  []plan.Slot // that its defuzzifier writes, and that vary smoothly
}

type tapedRow struct {
	factors []int32 // nil for an override
	and     fuzzy.Norm
	weight  float64
	weigher int // the weight's parameter, or -1

	number       plan.Expr // that it concludes for a weighted defuzzifier
	reads        []plan.Slot
	readsFiring  bool
	coefficients []tapedCoefficient
}

type tapedCoefficient struct {
	parameter int
	sign      float64
	feature   plan.Slot // -1 for the constant
}

// inference returns nil if the tape cannot go through it.
func (t *tape) inference(model *plan.Model, step *plan.Infer, s *space, index map[*parameter]int) *tapedInference {
	p := &tapedInference{RuleBase: step.RuleBase, rows: make([]tapedRow, len(step.Rows))}
	p.weighted, _ = p.Defuzzifier.(*fuzzy.Weighted)
	readsLive := func(o fuzzy.Option) bool { return o.Number != nil && t.liveReads(o.Number.(plan.Expr)) != nil }
	if p.Lower != nil || p.weighted == nil && slices.ContainsFunc(p.Options, readsLive) {
		return nil
	}
	features := map[string]plan.Slot{}
	for _, table := range p.Rules {
		if table.Select != nil {
			return nil
		}
		for i := range len(table.Rows) / table.Width {
			cells, source := table.Rows[i*table.Width:][:table.Width], step.Rows[int(table.FirstRow)+i]
			row := tapedRow{factors: cells[1:], and: table.And, weight: 1, weigher: -1}
			if table.Weights != nil {
				row.weight = table.Weights[i]
			}
			if weight := s.of[source.Rule.Syntax.Weight]; weight != nil && weight.direct {
				row.weigher = index[weight]
			}
			if p.weighted != nil {
				row.number = p.Options[cells[0]].Number.(plan.Expr)
				row.reads = t.liveReads(row.number)
				plan.Walk(row.number, func(e plan.Expr) { row.readsFiring = row.readsFiring || e == plan.Arg{} })
				for _, c := range s.sums[concludedNumber(step.Variable, source.Conclusion)] {
					if c.direct {
						row.coefficients = append(row.coefficients, tapedCoefficient{index[c], c.sign, knownFeature(model, c, features)})
					}
				}
			}
			p.rows[int(table.FirstRow)+i] = row
		}
	}
	if composition, ok := p.Defuzzifier.(*fuzzy.Composition); ok {
		for i := range composition.Sets[0] {
			p.outputs = append(p.outputs, plan.Slot(composition.Elements)+plan.Slot(i))
		}
	} else if step.Variable.Kind == plan.Number {
		p.outputs = []plan.Slot{plan.Slot(p.Value)}
	}
	for _, slot := range p.outputs {
		t.live[slot] = true
	}
	for i := range p.Graded {
		t.live[p.Degrees+i] = true
	}
	return p
}

func knownFeature(model *plan.Model, c *parameter, known map[string]plan.Slot) plan.Slot {
	if c.feature == nil {
		return -1
	}
	text := lang.Text(c.feature)
	if _, ok := known[text]; !ok {
		known[text] = featureSlot(model, c.feature)
	}
	return known[text]
}

// concludedNumber is the expression that a conclusion spells out or names.
func concludedNumber(v *plan.Variable, conclusion lang.Expr) lang.Expr {
	if is, ok := conclusion.(*lang.Is); ok {
		terms := termsOf(v)
		return terms[slices.IndexFunc(terms, func(t *lang.Term) bool { return t.Name.Text == is.Term.Text })].Value
	}
	_, number := concluded(conclusion)
	return number
}

func (p *tapedInference) back(b *backward) {
	byValue := slices.ContainsFunc(p.outputs, func(slot plan.Slot) bool { return b.adjoint[slot] != 0 })
	byLevel := slices.ContainsFunc(b.adjoint[p.Degrees:][:p.Graded], func(adjoint float64) bool { return adjoint != 0 })
	if !byValue && !byLevel || p.Infer(b.frame, &b.work) != nil || b.frame[p.ByTerms] == 0 || p.rows[b.work.Fired[0].Row].factors == nil {
		return
	}
	if byValue && p.weighted != nil {
		p.backWeighted(b)
		byValue = false
	}
	if byValue || byLevel {
		p.backNudged(b, byValue)
	}
}

func (p *tapedInference) backWeighted(b *backward) {
	adjoint, mean := b.adjoint[p.Value], 0.0
	if p.weighted.Average {
		total := 0.0
		for _, firing := range b.work.Fired {
			total += firing.Degree
		}
		adjoint, mean = adjoint/total, b.frame[p.Value]
	}
	for _, firing := range b.work.Fired {
		row, share := &p.rows[firing.Row], adjoint*firing.Degree
		for _, c := range row.coefficients {
			if c.feature < 0 {
				b.gradient.add(c.parameter, share*c.sign)
			} else {
				b.gradient.add(c.parameter, share*c.sign*b.frame[c.feature])
			}
		}
		b.spread(share, row.number, row.reads, firing.Degree)
		byFiring := adjoint * (row.number.Eval(b.frame, firing.Degree) - mean)
		if row.readsFiring {
			byFiring += share * derivative(firing.Degree, func(w float64) float64 { return row.number.Eval(b.frame, w) })
		}
		row.back(b, byFiring, firing.Degree)
	}
}

// backNudged moves each firing a little, and sees what the kernel makes of that.
func (p *tapedInference) backNudged(b *backward, defuzzify bool) {
	const relativeStep = 1e-5 // well above the error of a tabulated centroid
	fired, strongest := b.work.Fired, 0.0
	for _, firing := range fired {
		strongest = max(strongest, firing.Degree)
	}
	b.before = b.before[:0]
	for _, slot := range p.outputs {
		b.before = append(b.before, b.frame[slot])
	}
	for i, firing := range fired {
		slot := p.Degrees + firing.Option
		if firing.Option >= p.Graded || p.Aggregate == fuzzy.ByMax && !leads(fired, i, b.frame[slot]) {
			continue
		}
		level, step := b.frame[slot], relativeStep*strongest
		if firing.Degree+step > 1 {
			step = -step
		}
		fired[i].Degree += step
		b.frame[slot] = p.level(fired, firing.Option)
		change := b.adjoint[slot] * (b.frame[slot] - level)
		if defuzzify {
			change += p.outputChange(b)
		}
		fired[i], b.frame[slot] = firing, level
		if math.Abs(change) < jump {
			p.rows[firing.Row].back(b, change/step, firing.Degree)
		}
	}
	for i, slot := range p.outputs {
		b.frame[slot] = b.before[i]
	}
}

// leads reports whether a firing is the first to reach its option's level.
func leads(fired []fuzzy.Firing, i int, level float64) bool {
	return fired[i].Degree == level && !slices.ContainsFunc(fired[:i], func(f fuzzy.Firing) bool { return f.Option == fired[i].Option && f.Degree == level })
}

func (p *tapedInference) level(fired []fuzzy.Firing, option int32) (level float64) {
	join := p.Aggregate.Func()
	for _, firing := range fired {
		if firing.Option == option {
			level = join(level, firing.Degree)
		}
	}
	return level
}

func (p *tapedInference) outputChange(b *backward) (change float64) {
	if result := p.Defuzzifier.Defuzzify(p.RuleBase, b.frame, &b.work); p.outputs[0] == plan.Slot(p.Value) {
		b.frame[p.Value] = result
	}
	for i, slot := range p.outputs {
		change += b.adjoint[slot] * (b.frame[slot] - b.before[i])
	}
	return change
}

// back passes the adjoint of a rule's firing on to its weight and its conditions.
func (r *tapedRow) back(b *backward, adjoint, firing float64) {
	if r.weigher >= 0 {
		b.gradient.add(r.weigher, adjoint*firing/r.weight)
	}
	f := b.frame
	switch r.and {
	case fuzzy.ByProduct:
		for _, slot := range r.factors {
			b.adjoint[slot] += adjoint * (firing / f[slot])
		}
	case fuzzy.ByMin:
		least := r.factors[0]
		for _, slot := range r.factors[1:] {
			if f[slot] < f[least] {
				least = slot
			}
		}
		b.adjoint[least] += adjoint * r.weight
	default:
		and := r.and.Func()
		for i, slot := range r.factors {
			rest := 1.0
			for j, other := range r.factors {
				if j != i {
					rest = and(rest, f[other])
				}
			}
			b.adjoint[slot] += adjoint * r.weight * derivative(f[slot], func(x float64) float64 { return and(x, rest) })
		}
	}
}
