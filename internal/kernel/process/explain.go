package process

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Cause explains a network. Its evidence is what Traced keeps.
type Cause struct {
	Reads   []int32 // variables
	Asks    []int32 // the atoms and aggregates among its inputs
	File    string  // "" for the model's own
	Lines   []int   // of each rule
	Plain   []string
	Window  int
	Novelty int32 // a slot
}

type evidence struct {
	network *Network
	work    Work
}

// Traced is Evaluate, and keeps what it finds for a variable's explanation.
func Traced(t *explain.Trace, variable int32, e *Evaluator, out []float64, record Record) error {
	kept := &evidence{network: e.network}
	t.Kept[variable] = kept
	return e.Trace(&kept.work, out, record)
}

// Explain gives each rule's share, with the centres that it compares the signals with.
func (c *Cause) Explain(s *explain.Subject) {
	finding := s.Finding
	s.Rest(c.Reads...)
	s.Answer(c.Asks)
	if !s.Has(c.Novelty) {
		lacking := s.Lacking(c.Reads)
		if lacking == "" {
			lacking = fmt.Sprintf("its window of %d records is not full", c.Window)
		}
		finding.Summary += ": " + lacking
		return
	}
	if s.Variable.Kind == explain.AsElement {
		s.AddDegrees()
	}
	finding.Summary += ", novelty " + spell.Degree(s.Frame[c.Novelty])
	kept := s.Evidence.(*evidence)
	n, work := kept.network, &kept.work
	finding.Details = decisive(s.Variable, n, work, c.Plain)
	each := n.PerSignal()
	for j, rule := range n.Rules {
		reason := explain.Reason{Degree: work.Firings[j], File: c.File, Line: c.Lines[j]}
		reason.Rule = Premise(n, j, c.Plain) + " then " + Conclusion(s.Variable, work.Concluded[j*len(rule.Then):][:len(rule.Then)])
		for i, name := range n.Signals {
			distance := 0.0
			for l := i * each; l < (i+1)*each; l++ {
				widths := (work.Features[l] - rule.Centre[l]) / rule.Width
				distance += float64(widths * widths)
			}
			reason.Centres = append(reason.Centres, explain.Centre{Signal: name, Degree: math.Exp(-distance), Curve: CentreCurve(n, j, i, spell.SketchPoints)})
		}
		finding.Reasons = append(finding.Reasons, reason)
	}
	explain.SortReasons(finding.Reasons)
}

// centreOf is a feature's value at a rule's centre, in its own units.
func centreOf(n *Network, rule, feature int) float64 {
	if n.Scale[feature] == 0 {
		return n.Mean[feature]
	}
	return n.Mean[feature] + n.Rules[rule].Centre[feature]/n.Scale[feature]
}

// CentreCurve draws the centre that a rule has for one of the signals.
func CentreCurve(n *Network, rule, signal, points int) []float64 {
	curve := make([]float64, points)
	for l, weights := range n.Basis.Weights(n.Functions, points) {
		coefficient := centreOf(n, rule, signal*n.PerSignal()+l)
		for s, weight := range weights {
			curve[s] += float64(coefficient * weight * float64(points))
		}
	}
	return curve
}

// Premise words a rule's premise, with a sketch of each centre. It takes the names
// of the plain inputs.
func Premise(n *Network, rule int, plain []string) string {
	var parts []string
	for i, name := range n.Signals {
		parts = append(parts, name+" is like "+spell.Sketch(CentreCurve(n, rule, i, spell.SketchPoints)))
	}
	for i, name := range plain {
		parts = append(parts, name+" is near "+spell.Degree(centreOf(n, rule, len(n.Signals)*n.PerSignal()+i)))
	}
	return "if " + strings.Join(parts, " and ")
}

// Conclusion words what a rule's outputs say of a variable.
func Conclusion(v *explain.Variable, outputs []float64) string {
	switch v.Kind {
	case explain.AsElement:
		degrees := slices.Clone(outputs)
		class := int(Classify(degrees))
		return fmt.Sprintf("%s is %s with %s", v.Quoted, v.Elements[class], spell.Degree(degrees[class]))
	case explain.AsList:
		curve := make([]float64, v.Cells)
		for s, strokes := range Strokes(len(outputs), v.Cells) {
			for l, stroke := range strokes {
				curve[s] += float64(stroke * outputs[l])
			}
		}
		return v.Quoted + " = " + spell.Sketch(curve)
	default:
		return v.Quoted + " = " + spell.Value(outputs[0])
	}
}

// Counted describes a signal that no network reads.
func Counted(signal []float64) string { return samples(len(signal)) }

func samples(count int) string {
	if count == 1 {
		return "1 sample"
	}
	return fmt.Sprintf("%d samples", count)
}

// Sketched describes a signal as a network sees it, in the order of its timestamps.
func Sketched(samples, times []float64) string {
	var grid Grid
	if len(samples) > 0 && grid.SetTimes("", times) == nil {
		if even, err := grid.Resample("", samples, len(samples)); err == nil {
			return Counted(samples) + " " + spell.Sketch(even)
		}
	}
	return Counted(samples)
}
