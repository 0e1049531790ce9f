package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A tape is a model's steps in reverse, for carrying a derivative from an output
// back through the rings to the parameters. The frame comes from the interpreter.
// Shapes, norms and defuzzifiers are differenced where they stand, one at a time,
// so no formula is written here a second time.
type tape struct {
	steps []func(*backward)
	terms []tapedTerm
	live  []bool // the slots that depend on a parameter
}

type tapedTerm struct {
	degree, seen plan.Slot
	nudges       []nudge
}

// A nudge is a term's shape with one parameter moved a little.
type nudge struct {
	parameter int
	shape     fuzzy.Shape
	step      float64
}

// backward is the scratch space of one goroutine.
type backward struct {
	frame    []float64
	adjoint  []float64 // by slot: the derivative of the result
	gradient *sparse   // by parameter
	work     fuzzy.Work
	before   []float64
}

// newTape returns nil for a model that only probes can differentiate: one where a
// parameter acts through state, clauses, an engine, an activation or type-2 rules.
// Of the model's steps, it takes those of the part that is run.
func newTape(model, part *plan.Model, s *space, index map[*parameter]int) *tape {
	t := &tape{live: make([]bool, len(model.Slots))}
	for _, l := range s.layouts {
		v := model.Named[l.variable.Name]
		for _, shape := range l.shapes {
			if nudges := nudgesOf(shape, index); nudges != nil {
				term := tapedTerm{irTerm(v, shape.term).Degree, irTerm(v, shape.term).Sees(), nudges}
				t.terms, t.live[term.degree] = append(t.terms, term), true
			}
		}
	}
	for _, step := range part.Steps {
		switch step := step.(type) {
		case *plan.Check:
		case *plan.Assign:
			if reads := t.liveReads(step.Value); reads != nil {
				t.live[step.To] = true
				t.steps = append(t.steps, func(b *backward) { b.spread(b.adjoint[step.To], step.Value, reads, 0) })
			}
		case *plan.Admit:
			if t.live[step.From] && step.To != step.From {
				t.live[step.To] = true
				t.steps = append(t.steps, func(b *backward) {
					if b.frame[step.To] == b.frame[step.From] {
						b.adjoint[step.From] += b.adjoint[step.To]
					}
				})
			}
		case *plan.Infer:
			inference := t.inference(model, step, s, index)
			if inference == nil {
				return nil
			}
			t.steps = append(t.steps, inference.back)
		default:
			reads := false
			if step.Reads(func(slot plan.Slot) { reads = reads || t.live[slot] }); reads {
				return nil
			}
		}
	}
	if slices.ContainsFunc(part.Memories, func(m plan.Memory) bool {
		return t.live[m.Current] && !isDefault(model, m)
	}) {
		return nil
	}
	slices.Reverse(t.steps)
	return t
}

// isDefault reports a memory that only fills gaps, through which little is learned.
func isDefault(model *plan.Model, memory plan.Memory) bool {
	return slices.ContainsFunc(model.Variables, func(v *plan.Variable) bool { return v.Value == memory.Current && v.Default != nil })
}

func nudgesOf(s *shape, index map[*parameter]int) (nudges []nudge) {
	for _, p := range append(slices.Clip(s.free), s.freeHeight) {
		if p == nil || !p.direct {
			continue
		}
		x := p.node.Value
		for _, step := range []float64{1e-7 * p.scale, -1e-7 * p.scale} {
			p.node.Value = x + step
			set, err := s.kind.New(s.values())
			if err == nil && s.height != nil {
				set.Shape = fuzzy.Scaled{Height: s.height.Value, Shape: set.Shape}
			}
			if step, p.node.Value = p.node.Value-x, x; err == nil && step != 0 {
				nudges = append(nudges, nudge{index[p], set.Shape, step})
				break
			}
		}
	}
	return nudges
}

func (t *tape) liveReads(e plan.Expr) (slots []plan.Slot) {
	plan.Reads(e, func(slot plan.Slot) {
		if t.live[slot] && !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	})
	return slots
}

// run turns the adjoints that the caller has seeded into a gradient, and clears them.
func (t *tape) run(b *backward) {
	for _, step := range t.steps {
		step(b)
	}
	for _, term := range t.terms {
		adjoint, x := b.adjoint[term.degree], b.frame[term.seen]
		if adjoint == 0 || math.IsNaN(x) {
			continue
		}
		for _, nudge := range term.nudges {
			if change := nudge.shape.At(x) - b.frame[term.degree]; change != 0 && math.Abs(change) < jump {
				b.gradient.add(nudge.parameter, adjoint*change/nudge.step)
			}
		}
	}
	clear(b.adjoint)
}

// jump is a change that a tiny step causes only at a discontinuity, where there is no derivative.
const jump = 0.02

// spread passes an expression's adjoint on to the slots that it reads.
func (b *backward) spread(adjoint float64, e plan.Expr, reads []plan.Slot, firing float64) {
	if adjoint == 0 {
		return
	}
	if height, ok := e.(*plan.Height); ok { // clipped elements tie, and only one of them may count
		top := height.Eval(b.frame, 0)
		for i, degree := range height.Term {
			if slot := height.Set + plan.Slot(i); b.frame[slot] == top && top < degree {
				b.adjoint[slot] += adjoint
				break
			}
		}
		return
	}
	for _, slot := range reads {
		x := b.frame[slot]
		b.adjoint[slot] += adjoint * derivative(x, func(x float64) float64 {
			b.frame[slot] = x
			return e.Eval(b.frame, firing)
		})
		b.frame[slot] = x
	}
}

// derivative is the mean slope of the two sides that neither jump nor are undefined.
// At a corner of min or max that is a sub-gradient.
func derivative(x float64, f func(float64) float64) float64 {
	step, y := 1e-6*math.Abs(x)+1e-10, f(x)
	var sum, sides float64
	for _, step := range [2]float64{step, -step} {
		if change := f(x+step) - y; math.Abs(change) < jump*(1+math.Abs(y)) {
			sum, sides = sum+change/step, sides+1
		}
	}
	return sum / max(1, sides)
}

// featureSlot finds where the frame holds what a coefficient multiplies, or returns -1.
func featureSlot(model *plan.Model, feature lang.Expr) plan.Slot {
	switch e := lang.Unparen(feature).(type) {
	case *lang.Name:
		if v := model.Named[e.Text]; v != nil && !isConstant(model, v.Crisp) {
			return v.Crisp
		}
	case *lang.Attribute:
		for _, attribute := range model.Named[e.Of.Text].Attributes {
			if attribute.Name == e.Name.Text {
				return attribute.Slot
			}
		}
	case *lang.Is:
		name, ok := e.Subject.(*lang.Name)
		if !ok || e.Owner != nil || e.Power != nil || len(e.Hedges) > 0 {
			break
		}
		for _, term := range model.Named[name.Text].Terms {
			if term.Name == e.Term.Text {
				return term.Degree
			}
		}
	}
	return -1
}

// isConstant reports a slot that the compiler has folded into its readers.
func isConstant(model *plan.Model, slot plan.Slot) bool {
	return slices.ContainsFunc(model.Details, func(step plan.Step) bool {
		assign, ok := step.(*plan.Assign)
		return ok && assign.To == slot
	})
}

// sparse gathers a few of many numbers.
type sparse struct {
	values  []float64
	present []bool
	indexes []int32
}

func newSparse(n int) *sparse { return &sparse{values: make([]float64, n), present: make([]bool, n)} }

func (s *sparse) add(i int, x float64) {
	if !s.present[i] {
		s.present[i], s.indexes = true, append(s.indexes, int32(i))
	}
	s.values[i] += x
}

func (s *sparse) clear() {
	for _, i := range s.indexes {
		s.values[i], s.present[i] = 0, false
	}
	s.indexes = s.indexes[:0]
}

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
	_, number := plan.Concluded(conclusion)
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
