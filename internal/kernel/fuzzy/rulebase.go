package fuzzy

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Formula computes a number from a frame and a rule's firing degree.
type Formula interface {
	Eval(f []float64, degree float64) float64
}

// FormulaFunc makes a Formula of a function.
type FormulaFunc func(f []float64, degree float64) float64

// Eval calls the function.
func (fn FormulaFunc) Eval(f []float64, degree float64) float64 { return fn(f, degree) }

// RuleBase is the rules that conclude one variable, with its defuzzifier.
type RuleBase struct {
	Name        string
	Rules       []Rules
	Lower       []Rules  // for type-2 rules, whose Rules give the upper firing
	Overrides   []Rules  // their rows come first
	Labels      []string // of the overrides' rows
	Crisp       []string // by row, the label of a crisp rule, which must agree with the others; mostly nil
	RowCount    int
	Options     []Option
	Aggregate   Norm
	Defuzzifier Defuzzifier
	Ungraded    bool // Infer leaves the degrees out, since only an observer needs them

	// The slots that Infer writes.
	Degrees int32 // the aggregated firing of the first Graded options
	Graded  int32
	ByTerms int32 // 1 if those degrees stand behind the value
	Value   int32 // NaN if no rule fired
}

// Option is one thing that rules conclude about their variable.
type Option struct {
	Meaning     int32   // the same for options that differ only in their implication
	Imply       Norm    // how the firing shapes the option's set
	Number      Formula // where it stands for a number
	LowerNumber Formula // where that number is the upper end of an interval
	Direct      bool    // the rule spells that number out, and names no term
}

// Defuzzifier turns the rules that fired, at least one, into a value. It returns
// NaN for an empty set, and an infinity where arithmetic failed.
type Defuzzifier interface {
	Defuzzify(p *RuleBase, f []float64, w *Work) float64
}

// Leveller is a Defuzzifier that needs only the options' aggregated firings. It
// takes them followed by its scratch slots.
type Leveller interface {
	Defuzzifier
	Of(levels []float64) float64
}

// Piler is a Defuzzifier that needs only the rules that fired, in their order.
type Piler interface {
	Defuzzifier
	OfRules(fired []Firing) float64
}

// Pile adds a rule to the first n of a list if it fired, and returns their new number.
func Pile(list []Firing, n int, option int32, degree float64) int {
	list[n].Option, list[n].Degree = option, degree
	return n + count(degree > 0)
}

// Work is the scratch space of one evaluation at a time. Its zero value is ready.
type Work struct {
	Fired        []Firing // the rules that decided the last RuleBase
	merged       []Firing
	scratch      []float64
	lines        [2][]line
	spans        []span
	cuts         []cut
	combinations []combination
	tracers      [2]any // for an upper and a lower Profile; untyped, so that other packages go without
}

func (w *Work) floats(n int) []float64 {
	if cap(w.scratch) < n {
		w.scratch = make([]float64, n)
	}
	return w.scratch[:n]
}

// Infer fires the rules and writes the RuleBase's slots.
func (p *RuleBase) Infer(f []float64, w *Work) error {
	if cap(w.Fired) < p.RowCount {
		w.Fired = make([]Firing, p.RowCount)
	}
	fired := w.Fired[:0]
	for i := range p.Overrides {
		fired = p.Overrides[i].fire(f, fired, w)
	}
	overridden := len(fired) > 0
	for i := 0; i < len(p.Rules) && !overridden; i++ {
		fired = p.Rules[i].fire(f, fired, w)
	}
	w.Fired = fired
	if !p.Ungraded {
		p.grade(f, fired)
	}

	result, byTerms := math.NaN(), len(fired) > 0
	if overridden {
		if err := p.checkAgreement(f, fired); err != nil {
			return err
		}
		if option := &p.Options[fired[0].Option]; option.Direct {
			result, byTerms = value.Otherwise(option.Number.Eval(f, fired[0].Degree), math.Inf(1)), false
		}
	}
	if p.Crisp != nil && len(fired) > 1 {
		if err := p.checkCrisp(f, fired); err != nil {
			return err
		}
	}
	if byTerms {
		result = p.Defuzzifier.Defuzzify(p, f, w)
	}
	f[p.Value], f[p.ByTerms] = result, value.Truth(byTerms && !math.IsNaN(result))
	if math.IsInf(result, 0) {
		return NotFinite(p.Name)
	}
	return nil
}

// NotFinite is the error of a variable whose rules concluded no proper number.
func NotFinite(variable string) error {
	return &value.Fault{Variable: variable, Cause: "is not finite: a rule that fired concludes an undefined or infinite number"}
}

func (p *RuleBase) grade(f []float64, fired []Firing) {
	degrees := f[p.Degrees:][:p.Graded]
	for i := 0; i < len(degrees); i++ { // clear would be a call, and they are few
		degrees[i] = 0
	}
	if p.Aggregate == ByMax {
		for _, firing := range fired {
			if i := int(firing.Option); i < len(degrees) {
				degrees[i] = Max(degrees[i], firing.Degree)
			}
		}
		return
	}
	join := p.Aggregate.Func()
	for _, firing := range fired {
		if i := int(firing.Option); i < len(degrees) {
			degrees[i] = join(degrees[i], firing.Degree)
		}
	}
}

func (p *RuleBase) checkCrisp(f []float64, fired []Firing) error {
	var agreed Agreement
	for _, firing := range fired {
		if label := p.Crisp[firing.Row]; label != "" && firing.Degree >= 1 {
			if err := agreed.Add(p.Name, label, p.Options[firing.Option].Number.Eval(f, firing.Degree)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Agreement is the number that a variable's crisp rules have concluded so far. Its zero value has none.
type Agreement struct {
	label  string
	number float64
}

// Add takes a crisp rule that fired fully, and fails if its number differs by more than rounding.
func (a *Agreement) Add(variable, label string, number float64) error {
	if a.label == "" {
		a.label, a.number = label, number
		return nil
	}
	return a.compare(variable, label, number)
}

func (a *Agreement) compare(variable, label string, number float64) error {
	if !(math.Abs(number-a.number) > value.Tie*math.Abs(number)) {
		return nil
	}
	const cure = "make their conditions exclusive, make one an override, or set defuzzify to combine them"
	return &value.Fault{Variable: variable, Cause: fmt.Sprintf("has crisp rules that disagree: %s, and %s; %s", a.label, label, cure)}
}

func (p *RuleBase) checkAgreement(f []float64, fired []Firing) error {
	first := &p.Options[fired[0].Option]
	for _, firing := range fired[1:] {
		other := &p.Options[firing.Option]
		if other.Meaning == first.Meaning || first.Number != nil && other.Number != nil &&
			first.Number.Eval(f, fired[0].Degree) == other.Number.Eval(f, firing.Degree) {
			continue
		}
		cause := fmt.Sprintf("has overrides that disagree: %s, and %s", p.Labels[fired[0].Row], p.Labels[firing.Row])
		return &value.Fault{Variable: p.Name, Cause: cause}
	}
	return nil
}

// Activation chooses among the rules of a group that fired, in place.
type Activation interface{ Keep(fired []Firing) []Firing }

// InOrder keeps the first or last Count rules that reach a degree.
type InOrder struct {
	Count   int
	AtLeast float64
	Last    bool
}

// Keep implements Activation.
func (a InOrder) Keep(fired []Firing) []Firing {
	fired = slices.DeleteFunc(fired, func(f Firing) bool { return f.Degree < a.AtLeast })
	if a.Last {
		return fired[max(0, len(fired)-a.Count):]
	}
	return fired[:min(len(fired), a.Count)]
}

// ByDegree keeps the Count strongest or weakest rules, the earlier on a tie.
type ByDegree struct {
	Count  int
	Lowest bool
}

// Keep implements Activation.
func (a ByDegree) Keep(fired []Firing) []Firing {
	slices.SortStableFunc(fired, func(x, y Firing) int {
		if a.Lowest {
			x, y = y, x
		}
		return cmp.Compare(y.Degree, x.Degree)
	})
	return fired[:min(len(fired), a.Count)]
}

// Threshold keeps the rules whose degree is below, at or above a level.
type Threshold struct {
	Level            float64
	Below, At, Above bool
}

// Keep implements Activation.
func (a Threshold) Keep(fired []Firing) []Firing {
	return slices.DeleteFunc(fired, func(f Firing) bool {
		return !a.Below && f.Degree < a.Level || !a.At && f.Degree == a.Level || !a.Above && f.Degree > a.Level
	})
}

// Proportional scales the degrees to a sum of 1.
type Proportional struct{}

// Keep implements Activation.
func (Proportional) Keep(fired []Firing) []Firing {
	total := 0.0
	for _, firing := range fired {
		total += firing.Degree
	}
	for i := range fired {
		fired[i].Degree /= total
	}
	return fired
}
