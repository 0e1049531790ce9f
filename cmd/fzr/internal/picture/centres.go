package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var centresView = view{
	name: "centres", about: "the rules' centre curves, and the record's signals against them", ofVariable: definedBy("process"), isMain: true,
	draw: drawCentres, table: tabulateCentres,
}

func (s scene) process() (*plan.Process, error) {
	step := s.Model.ProcessOf(s.variable)
	if step.Network == nil {
		return nil, untrained(s.variable)
	}
	return step, nil
}

func processSummary(n *process.Network) string {
	return counted(len(n.Rules), "rule") + " on " + counted(n.Functions, plan.Bases[n.Basis]+" function") + " of " + counted(n.Samples, "sample") +
		only(n.Scales > 0, ", and "+counted(n.Scales, "scale")+" of texture")
}

// signalsOf returns the record's signals as the network sees them, and how strongly
// each rule fires. Both are nil without a record, or if that gives the network no value.
func (s scene) signalsOf(step *plan.Process, points int) (signals [][]float64, firings []float64, err error) {
	if !s.Record || !finite(s.Frame()[step.Novelty]) {
		return nil, nil, nil
	}
	var work process.Work
	var grid process.Grid
	record := s.ProcessRecord(step)
	if err := cmp.Or(process.NewEvaluator(step.Network).Trace(&work, make([]float64, 1+step.Outputs), record), grid.SetTimes("", record.Times)); err != nil {
		return nil, nil, err
	}
	for _, signal := range record.Signals {
		even, err := grid.Resample("", signal, points)
		if err != nil {
			return nil, nil, err
		}
		signals = append(signals, slices.Clone(even))
	}
	return signals, work.Firings, nil
}

func drawCentres(s scene) (*page, error) {
	const mostSignals, mostPoints = 6, 600
	step, err := s.process()
	if err != nil {
		return nil, err
	}
	n := step.Network
	points := min(max(n.Samples, 2), mostPoints)
	signals, firings, err := s.signalsOf(step, points)
	if err != nil {
		return nil, err
	}
	panels, columns := min(len(n.Signals), mostSignals), 1
	if panels > 3 && s.width() >= 560 {
		columns = 2
	}
	rows := (panels + columns - 1) / columns
	subtitle := processSummary(n)
	if s.Record {
		subtitle = strings.TrimSuffix(s.variable.Name+" = "+s.token(s.net.ofVariable[s.variable]), " = ") + only(firings == nil, " has no value") + "; " + subtitle
	}
	p := newPage(s.Options, max(s.chartHeight(), 170+130*float64(rows)), "Centres of "+s.variable.Name, subtitle)
	rules := shownRules(len(n.Rules), len(p.hues), firings)
	p.note(only(s.variable.Kind == plan.Category, "In brackets is the class that a rule concludes at its own centre."),
		only(len(rules) < len(n.Rules), "Left out: "+counted(len(n.Rules)-len(rules), "rule")+only(firings != nil, " that fired least")+"."),
		only(panels < len(n.Signals), "Left out: "+listed(n.Signals[panels:], 4)+"."))
	keys := mapped(upTo(len(rules)), func(k int) key {
		name := "rule " + whole(rules[k]+1) + classOf(step, rules[k])
		if firings != nil {
			name += ": " + degree(firings[rules[k]])
		}
		return key{name, p.hue(k)}
	})
	if signals != nil {
		keys = slices.Insert(keys, 0, key{"the record", p.ink})
	}
	p.legend(keys...)
	times := mapped(upTo(points), func(i int) float64 { return (float64(i) + 0.5) / float64(points) })
	for i := range panels {
		curves := mapped(rules, func(rule int) []float64 { return process.CentreCurve(n, rule, i, points) })
		if signals != nil {
			curves = append(curves, signals[i])
		}
		x := axis{name: only(i+columns >= panels, "time, as a share of the record"), high: 1}
		g := p.plot(p.panelAt(i, rows, columns), x, spanning(n.Signals[i], curves...).padded(0.05))
		for k, rule := range rules {
			line := style{Stroke: p.hue(k), Width: 1.6, Tip: "rule " + whole(rule+1)}
			if firings != nil {
				line.Stroke, line.Width = translucent(line.Stroke, 0.45+0.55*firings[rule]), 1.2+2*firings[rule]
			}
			g.Lines(line, g.trace(times, curves[k])...)
		}
		if signals != nil {
			g.Lines(style{Stroke: p.ink, Width: 1.5, Tip: n.Signals[i]}, g.trace(times, signals[i])...)
		}
	}
	return p, nil
}

// shownRules lists the strongest rules, or without firings the first, in their own order.
func shownRules(all, most int, firings []float64) []int {
	rules := upTo(all)
	if firings != nil {
		slices.SortStableFunc(rules, func(a, b int) int { return cmp.Compare(firings[b], firings[a]) })
	}
	return slices.Sorted(slices.Values(rules[:min(all, most)]))
}

// classOf is the class that a rule concludes at its centre, in brackets, or nothing.
func classOf(step *plan.Process, rule int) string {
	class, isClass := strings.CutPrefix(runtime.ProcessConclusion(step, rule), lang.Quote(step.Variable.Name)+" is ")
	if !isClass {
		return ""
	}
	return " (" + class[:strings.LastIndex(class, " with ")] + ")"
}

// panelAt divides what is free into a grid, and returns one part of it.
func (p *page) panelAt(i, rows, columns int) box {
	const gap, lastAxis = 8, lineHeight + 2
	width, height := (p.free.Width()+gap)/float64(columns), (p.free.Height()-lastAxis)/float64(rows)
	left, top := p.free.Left+float64(i%columns)*width, p.free.Top+float64(i/columns)*height
	if i/columns == rows-1 {
		height += lastAxis
	}
	return box{Left: left, Top: top, Right: left + width - gap, Bottom: top + height}
}

func tabulateCentres(s scene) (*Table, error) {
	step, err := s.process()
	if err != nil {
		return nil, err
	}
	n := step.Network
	prose := lang.Printable(n.Name) + ": " + processSummary(n) + "\n"
	var rows [][]any
	for j := range n.Rules {
		prose += fmt.Sprintf("  %s  (line %d)\n", lang.Printable(process.Premise(n, j, step.PlainNames)+" then "+runtime.ProcessConclusion(step, j)), step.Lines[j])
		for i, signal := range n.Signals {
			for sample, x := range process.CentreCurve(n, j, i, n.Samples) {
				rows = append(rows, []any{s.variable.Name, float64(j + 1), signal, float64(sample), x})
			}
		}
	}
	table := tableOf(rows, "variable", "rule", "signal", "sample", "centre")
	table.Prose = prose
	return table, nil
}
