package lint

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// The search counts its work and never reads the clock, so that every machine
// finds the same gaps. A unit is about one condition tested, and the budget is
// for each of the three stages, shared among the outputs.
const (
	gapBudget  = 20_000_000
	maxSamples = 2000
)

// findGaps looks for a record that leaves an output without a value. It tries
// the points where fewest terms are active, then all corners and midpoints, and
// then seeded samples. Only a real evaluation proves a gap.
func (l *linter) findGaps() {
	cost, known := evaluationCost(l.model)
	outputs := slices.DeleteFunc(slices.Clone(l.model.Outputs), func(v *plan.Variable) bool { return v.Default != nil || v.Ring == 0 })
	if !known || len(outputs) == 0 {
		return
	}
	machine := runtime.NewProgram(l.model).NewMachine()
	var axes []*axis
	for _, input := range l.model.Inputs {
		axes = append(axes, newAxis(input, l.thresholds[input], 1+gapBudget/len(l.model.Inputs)))
	}
	outputs = outputs[:min(len(outputs), 1+gapBudget/cost)]
	for _, output := range outputs {
		s := &search{machine: machine, output: output, cost: cost}
		sources := l.sources(output)
		for _, a := range axes {
			if s.set(a, a.all[(len(a.all)-1)/2].value); sources[a.Variable] {
				s.axes = append(s.axes, a)
			}
		}
		if s.run(gapBudget / len(outputs)) {
			l.warnf(output, "gap", "no rule gives %s a value for %s", lang.Quote(output.Name), s.record(axes)).
				Hintf("add a rule for this case, or give %s a default", lang.Quote(output.Name))
		}
	}
}

// evaluationCost estimates the work of one record. It is known only for models of
// fuzzy rules, since another engine's record is more than a few values.
func evaluationCost(model *plan.Model) (cost int, known bool) {
	const perRecord, perScreenedRow, perCurve = 20, 64, 500
	for _, step := range model.Steps {
		switch step := step.(type) {
		case *plan.Assign, *plan.Admit, *plan.Check:
			cost += 2
		case *plan.Infer:
			for _, table := range slices.Concat(step.RuleBase.Overrides, step.RuleBase.Rules) {
				if len(table.Screens) > 0 {
					cost += len(table.Rows) / perScreenedRow
				} else {
					cost += len(table.Rows)
				}
			}
			switch step.RuleBase.Defuzzifier.(type) {
			case *fuzzy.Profile, *fuzzy.IntervalCentroid:
				cost += perCurve * len(step.RuleBase.Options)
			}
			cost += perRecord
		default:
			return 0, false
		}
	}
	return cost + perRecord, model.Facts == nil
}

// A search looks for one output's gap, and leaves it in the machine's inputs.
type search struct {
	machine *runtime.Machine
	output  *plan.Variable
	axes    []*axis // the inputs that the output depends on
	cost    int     // of an evaluation
	budget  int
	live    [][]cover // scratch, by depth
}

// A cover is a rule that is sure to fire where each of its needs is met, in the
// order of the axes. The search need not evaluate what lies under one.
type (
	cover []need
	need  struct{ axis, term int }
)

func (s *search) run(budget int) bool {
	covers := s.covers()
	s.live = make([][]cover, len(s.axes))
	for _, probes := range []func(*axis) []probe{
		func(a *axis) []probe { return a.sparse },
		func(a *axis) []probe { return a.all },
	} {
		if s.budget = min(budget, s.cost*maxSamples*10+len(covers)*maxSamples); s.descend(0, covers, probes) {
			return true
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range min(maxSamples, budget/s.cost) {
		for _, a := range s.axes {
			s.set(a, a.sample(random))
		}
		if s.isGap() {
			s.shorten()
			return true
		}
	}
	return false
}

// covers lists the output's rules that test only plain terms of inputs.
func (s *search) covers() (covers []cover) {
	if s.output.Infer == nil {
		return nil
	}
	needs := map[*plan.Term]need{}
	for i, a := range s.axes {
		for j, t := range a.Terms {
			if a.Kind == plan.Category || a.Kind == plan.Number && t.Shape != nil {
				needs[t] = need{i, j}
			}
		}
	}
	plain := map[*lang.RuleGroup]bool{nil: true}
	for _, row := range s.output.Infer.Rows {
		group := row.Rule.Group
		if _, seen := plain[group]; !seen {
			plain[group] = slices.Contains([]string{"", "all"}, setting(group.Body, "activation")) &&
				slices.Contains([]string{"", "min", "product"}, setting(group.Body, "and"))
		}
		var c cover
		for _, condition := range row.Rule.Conditions {
			if n, ok := needs[condition.Term]; ok {
				c = append(c, n)
			}
		}
		if len(c) == len(row.Rule.Conditions) && plain[group] && !row.Rule.Syntax.Override && weight(row.Rule) > 0 {
			slices.SortFunc(c, func(a, b need) int { return a.axis - b.axis })
			covers = append(covers, c)
		}
	}
	return covers
}

// descend tries each probe of one axis, with all those of the axes after it.
func (s *search) descend(depth int, covers []cover, probes func(*axis) []probe) bool {
	if depth == len(s.axes) {
		s.budget -= s.cost
		return s.isGap()
	}
	for _, p := range probes(s.axes[depth]) {
		if s.budget -= 1 + len(covers); s.budget < 0 {
			return false
		}
		if live, covered := s.narrow(depth, covers, p); !covered {
			if s.set(s.axes[depth], p.value); s.descend(depth+1, live, probes) {
				return true
			}
		}
	}
	return false
}

// narrow returns what remains of the covers that a probe meets, unless it
// completes one.
func (s *search) narrow(depth int, covers []cover, p probe) (live []cover, covered bool) {
	live = s.live[depth][:0]
	for _, c := range covers {
		for len(c) > 0 && c[0].axis == depth && slices.Contains(p.active, c[0].term) {
			c = c[1:]
		}
		if len(c) == 0 {
			return nil, true
		}
		if c[0].axis > depth {
			live = append(live, c)
		}
	}
	s.live[depth] = live
	return live, false
}

func (s *search) cells(a *axis) []float64 { return s.machine.Inputs()[a.Given:][:a.Cells()] }

func (s *search) set(a *axis, x float64) {
	cells := s.cells(a)
	if a.Elements != nil && !math.IsNaN(x) {
		a.SetElement(cells, int(x))
		return
	}
	for i := range cells {
		cells[i] = x
	}
}

func (s *search) isGap() bool {
	if s.output.Infer == nil && slices.ContainsFunc(s.machine.Inputs(), math.IsNaN) {
		return false // a formula of an absent input is meant to have no value
	}
	return s.machine.Run(nil) == nil && math.IsNaN(s.machine.Cells(s.output)[0])
}

// shorten rounds the numbers of a gap as far as it stays one.
func (s *search) shorten() {
	for _, a := range s.axes {
		x := s.cells(a)[0]
		for share := 0.1; a.Elements == nil && !math.IsNaN(x) && share > 1e-6; share /= 10 {
			if s.set(a, min(max(shortest(x, math.Abs(x)*share), a.Low), a.High)); s.isGap() {
				break
			}
			s.set(a, x)
		}
	}
}

// record spells the machine's inputs as the arguments of `fzr run`.
func (s *search) record(axes []*axis) string {
	var given []string
	for _, a := range axes {
		cells := s.cells(a)
		text := lang.FormatNumber(cells[0])
		switch {
		case math.IsNaN(cells[0]):
			text = ""
		case a.Time != nil:
			text = clock.Format(cells[0])
		case a.Kind == plan.Category:
			text = a.Elements[int(cells[0])]
		case a.Kind == plan.Set:
			text = a.Elements[slices.Index(cells, 1)]
		}
		given = append(given, shellWord(a.Name+"="+text))
	}
	if given == nil {
		return "any record"
	}
	return strings.Join(given, " ")
}

func shellWord(word string) string {
	if regexp.MustCompile(`^[\pL\pN_=.+-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// A probe is a value to try for an input: a number, an element's index, or NaN
// for an absent one.
type probe struct {
	value  float64
	active []int // the indices of the terms that are above 0 there, rising
}

// An axis is an input with the values at which rules start or cease to fire.
type axis struct {
	*plan.Variable
	all    []probe
	sparse []probe // those with fewer active terms than their neighbours
}

// newAxis thins out the probes if they would take more memberships than the budget.
func newAxis(v *plan.Variable, thresholds []float64, budget int) *axis {
	a := &axis{Variable: v}
	if v.Elements == nil {
		a.probeNumbers(thresholds, budget)
	} else {
		a.probeElements()
	}
	if v.Optional && v.Default == nil {
		a.all = append(a.all, probe{value: math.NaN()})
	}
	return a
}

func (a *axis) probeElements() {
	for i := range a.Elements {
		a.all = append(a.all, probe{float64(i), []int{i}})
	}
	a.sparse = a.all
}

func (a *axis) probeNumbers(thresholds []float64, budget int) {
	values := withMidpoints(a.breakpoints(thresholds))
	stride := 1 + len(values)*len(a.Terms)/budget
	for i := 0; i < len(values); i += stride {
		p := probe{value: values[i]}
		for j, t := range a.Terms {
			if t.Shape != nil && t.Shape.At(p.value) > 0 {
				p.active = append(p.active, j)
			}
		}
		a.all = append(a.all, p)
	}
	// The middle of each run of equal probes stands for it.
	for start, end := 0, 0; start < len(a.all); start = end {
		active := a.all[start].active
		for end < len(a.all) && slices.Equal(a.all[end].active, active) {
			end++
		}
		if (start == 0 || len(a.all[start-1].active) >= len(active)) && (end == len(a.all) || len(a.all[end].active) >= len(active)) {
			a.sparse = append(a.sparse, a.all[(start+end-1)/2])
		}
	}
	slices.SortStableFunc(a.sparse, func(p, q probe) int { return len(p.active) - len(q.active) })
}

// breakpoints lists the corners and thresholds in the range, and its ends. Where
// it has none, numbers beyond the last corner or of everyday sizes serve.
func (a *axis) breakpoints(thresholds []float64) []float64 {
	points := append([]float64{a.Low, a.High}, thresholds...)
	for _, t := range a.Terms {
		points = append(points, t.Corners...)
	}
	const parts = 12 // a formula of a plain input may meet its own terms' corners at such shares
	for i := 1.0; i < parts && len(a.Terms) == 0; i++ {
		points = append(points, a.Low+(a.High-a.Low)*i/parts)
	}
	outside := func(x float64) bool { return !value.IsFinite(x) || x < a.Low || x > a.High }
	points = slices.DeleteFunc(points, outside)
	if math.IsInf(a.High-a.Low, 0) {
		if len(points) < 2 {
			points = append(points, 0, 1, 10, 100, 1000, 10_000)
		}
		points = slices.DeleteFunc(append(points, math.Floor(slices.Min(points))-1, math.Ceil(slices.Max(points))+1), outside)
	}
	slices.Sort(points)
	return slices.Compact(points)
}

func withMidpoints(points []float64) []float64 {
	values := points[:1:1]
	for i, high := range points[1:] {
		values = append(values, shortest(points[i]/2+high/2, high/20-points[i]/20), high)
	}
	return values
}

// shortest returns the number of fewest digits within a distance of x.
func shortest(x, within float64) float64 {
	const allDigits = 17
	for digits := 1; digits < allDigits; digits++ {
		if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); math.Abs(short-x) <= within {
			return short
		}
	}
	return x
}

// sample draws a probe's value, or a number between two neighbouring ones.
func (a *axis) sample(random *rand.Rand) float64 {
	i := random.IntN(len(a.all))
	low, high := a.all[i].value, a.all[min(i+1, len(a.all)-1)].value
	if a.Elements != nil || math.IsNaN(high) || random.IntN(2) == 0 {
		return low
	}
	return low + (high-low)*random.Float64()
}
