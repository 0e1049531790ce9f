package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var clustersView = view{
	name: "clusters", about: "the categories, and the novelty around them", ofVariable: definedBy("resonance"), isMain: true,
	draw: drawClusters, table: tabulateClusters,
}

// A clusterView is what a resonance block has learned, and what it made of the record.
type clusterView struct {
	*resonance.Memory
	step            *plan.Resonance
	reading, result []float64 // nil without a record, or if that has no category
}

func (s scene) recollect() (clusterView, error) {
	r := clusterView{step: stepOf[*plan.Resonance](s.Model, s.variable)}
	if r.Memory = s.Memory(r.step); r.Learned == nil {
		return r, untrained(s.variable)
	}
	if result := s.Frame()[r.step.Result:][:resonance.Cells]; s.Record && finite(result[resonance.CategoryCell]) {
		r.reading, r.result = s.Frame()[r.step.Reading:][:len(r.Inputs)], result
	}
	return r, nil
}

// category is the record's, or -1.
func (r clusterView) category() int {
	if r.result == nil || int(r.result[resonance.CategoryCell]) >= len(r.Categories()) {
		return -1
	}
	return int(r.result[resonance.CategoryCell])
}

func (r clusterView) name(category int) string {
	if category < len(r.step.Names) {
		return r.step.Names[category]
	}
	return strconv.Itoa(category + 1)
}

func (r clusterView) readings() (count int) {
	for _, category := range r.Categories() {
		count += int(category.Count)
	}
	return count
}

func (r clusterView) summary() string {
	words := counted(len(r.Categories()), "category") + " from " + counted(r.readings(), "reading")
	if r.result == nil {
		return words
	}
	return words + "; the record is in category " + r.name(int(r.result[resonance.CategoryCell])) + ", with novelty " + degree(r.result[resonance.NoveltyCell])
}

// largest lists at most so many categories, with the record's first and then by size.
func (r clusterView) largest(most int) []int {
	categories, own := r.Categories(), r.category()
	order := filtered(upTo(len(categories)), func(i int) bool { return i != own })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(categories[b].Count, categories[a].Count) })
	if own >= 0 {
		order = slices.Insert(order, 0, own)
	}
	return order[:min(most, len(order))]
}

// centre is the reading that a category stands for. A direction gets the size of
// the record's reading, or else that of a middling one.
func (r clusterView) centre(category int) []float64 {
	centre, size := r.Centre(r.Categories()[category].Weights), 0.0
	if !r.Raw {
		return centre
	}
	for i, scale := range r.Learned.Scales {
		if r.reading != nil {
			size = math.Hypot(size, r.reading[i])
		} else {
			size = math.Hypot(size, scale.Low/2+scale.High/2)
		}
	}
	return mapped(centre, func(x float64) float64 { return x * size })
}

// tellingInputs returns the two in which the largest categories differ most.
func (r clusterView) tellingInputs() []int {
	const compared = 30
	r.reading, r.result = nil, nil // so that the axes stay as the record moves
	centres := mapped(r.largest(compared), r.centre)
	spread := mapped(upTo(len(r.Inputs)), func(i int) (sum float64) {
		for _, centre := range centres {
			sum += math.Abs(centre[i]-centres[0][i]) / r.Learned.Scales[i].Width()
		}
		return sum
	})
	order := upTo(len(spread))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(spread[b], spread[a]) })
	return slices.Sorted(slices.Values(order[:min(2, len(order))]))
}

func drawClusters(s scene) (*page, error) {
	const mostShown = 300
	r, err := s.recollect()
	if err != nil {
		return nil, err
	}
	shown := r.largest(mostShown)
	centres := mapped(shown, r.centre)
	inputs, err := s.chosenAxes(r.Inputs)
	if err != nil {
		return nil, err
	}
	if s.X == "" && s.Y == "" {
		inputs = r.tellingInputs()
	}
	p := newPage(s.Options, max(340, s.width()*0.68), "Categories of "+s.variable.Name, r.summary())
	p.note("A disc's area is its category's readings.", only(r.Raw, "Categories are directions, all shown at one size."),
		only(len(r.Inputs) > len(inputs), "Novelty is shown with all else at the nearest large category's centre."),
		only(len(shown) < len(r.Categories()), "Left out: the "+whole(len(r.Categories())-len(shown))+" smallest categories."))
	position := r.drawNovelty(p, inputs, centres)
	r.drawDiscs(p, shown, mapped(centres, position))
	if r.reading != nil {
		if r.category() >= 0 {
			p.Line(style{Stroke: p.ink, Dashed: true}, position(centres[0]), position(r.reading))
		}
		p.target(position(r.reading), "the record")
		p.tag("novelty "+degree(r.result[resonance.NoveltyCell]), position(r.reading))
	}
	r.nameDiscs(p, shown, mapped(centres, position))
	return p, nil
}

// drawNovelty draws a map over two inputs or a curve over one, and returns where a reading lies on it.
func (r clusterView) drawNovelty(p *page, inputs []int, centres [][]float64) (position func(reading []float64) point) {
	const large = 12
	shown := centres
	if r.reading != nil {
		shown = append(slices.Clip(centres), r.reading)
	}
	axes := mapped(inputs, func(i int) axis {
		scale := r.Learned.Scales[i]
		return spanning(r.Inputs[i], []float64{scale.Low, scale.High}, mapped(shown, func(c []float64) float64 { return c[i] })).padded(0.12)
	})
	reading, result := make([]float64, len(r.Inputs)), make([]float64, resonance.Cells)
	novelty := func(numbers ...float64) float64 {
		distance := func(centre []float64) (sum float64) {
			for k, i := range inputs {
				gap := (centre[i] - numbers[k]) / r.Learned.Scales[i].Width()
				sum += gap * gap
			}
			return sum
		}
		copy(reading, slices.MinFunc(centres[:min(len(centres), large)], func(a, b []float64) int { return cmp.Compare(distance(a), distance(b)) }))
		for k, i := range inputs {
			reading[i] = numbers[k]
		}
		if r.Recognise(reading, result) != nil {
			return math.NaN()
		}
		return result[resonance.NoveltyCell]
	}
	scale := axis{name: "novelty", high: 1}
	if len(inputs) == 1 {
		g, xs := p.plot(p.free, axes[0], scale.padded(0.06)), axes[0].steps(361)
		g.Lines(style{Stroke: p.hue(2), Width: 2}, g.trace(xs, mapped(xs, func(x float64) float64 { return novelty(x) }))...)
		return func(at []float64) point { return g.at(at[inputs[0]], finiteOr(novelty(at[inputs[0]]), 0)) }
	}
	f := newField(axes[0], axes[1], 45, func(x, y float64) float64 { return novelty(x, y) })
	g := p.drawMap(f, scale.name, nil, &gradient{scale, func(share float64) colour { return mix(p.tint(p.hue(2), 0.6), p.panel, share) }})
	return func(at []float64) point { return g.at(at[inputs[0]], at[inputs[1]]) }
}

func (r clusterView) radius(category int, shown []int) float64 {
	categories := r.Categories()
	most := max(categories[shown[0]].Count, categories[shown[min(1, len(shown)-1)]].Count)
	return max(2, min(20, 90/math.Sqrt(float64(len(shown))))*math.Sqrt(float64(categories[category].Count)/float64(most)))
}

func (r clusterView) drawDiscs(p *page, shown []int, at []point) {
	for i, category := range shown {
		look := style{Fill: translucent(p.hue(0), 0.5), Stroke: p.hue(0), Tip: r.name(category) + ": " + counted(int(r.Categories()[category].Count), "reading")}
		if category == r.category() {
			look.Stroke, look.Width = p.ink, 2
		}
		p.Circle(look, at[i], r.radius(category, shown))
	}
}

func (r clusterView) nameDiscs(p *page, shown []int, at []point) {
	const mostNamed = 16
	for i, category := range shown[:min(len(shown), mostNamed)] {
		size := 1.4 * r.radius(category, shown)
		p.taken = append(p.taken, canvas.Around(at[i], size, size))
	}
	for i, category := range shown[:min(len(shown), mostNamed)] {
		p.place(around(p.plain, p.plain.Fit(r.name(category), 120), at[i], r.radius(category, shown)+3)...)
	}
}

func tabulateClusters(s scene) (*Table, error) {
	r, err := s.recollect()
	if err != nil {
		return nil, err
	}
	v := s.variable
	columns := append([]string{v.Name + ".category", v.Name + ".readings"}, r.Inputs...)
	var leaves []*branch
	if r.Mode == resonance.Tree {
		columns, leaves = append(columns, v.Name+".path"), treeOf(r.Memory).leaves
	}
	return tableOf(mapped(upTo(len(r.Categories())), func(i int) []any {
		category := r.Categories()[i]
		row := []any{float64(i + 1), float64(category.Count)}
		if v.Kind == plan.Category {
			row[0] = r.name(i)
		}
		for _, x := range r.Centre(category.Weights) {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64) // without the noise of coding
			row = append(row, x)
		}
		if leaves != nil {
			row = append(row, leaves[i].path())
		}
		return row
	}), columns...), nil
}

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
		only(n.Scales > 0, ", and "+counted(n.Scales, "scale")+" of texture") +
		only(n.Stretches > 0, ", and "+counted(len(n.Shapes()), "shape"))
}

// signalsOf returns the record's signals as the network sees them, and how strongly
// each rule fires and what it concludes. All are nil without a record, or if that gives the network no value.
func (s scene) signalsOf(step *plan.Process, points int) (signals [][]float64, work process.Work, err error) {
	if !s.Record || !finite(s.Frame()[step.Novelty]) {
		return nil, work, nil
	}
	var grid process.Grid
	record := s.ProcessRecord(step)
	if err := cmp.Or(process.NewEvaluator(step.Network).Trace(&work, make([]float64, 1+step.Outputs), record), grid.SetTimes("", record.Times)); err != nil {
		return nil, work, err
	}
	for _, signal := range record.Signals {
		even, err := grid.Resample("", signal, points)
		if err != nil {
			return nil, work, err
		}
		signals = append(signals, slices.Clone(even))
	}
	return signals, work, nil
}

func drawCentres(s scene) (*page, error) {
	const mostSignals, mostPoints = 6, 600
	step, err := s.process()
	if err != nil {
		return nil, err
	}
	n := step.Network
	points := min(max(n.Samples, 2), mostPoints)
	signals, work, err := s.signalsOf(step, points)
	if err != nil {
		return nil, err
	}
	firings, where := work.Firings, "at its own centre."
	if firings != nil {
		where = "for the record."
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
	p.note(only(s.variable.Kind == plan.Category, "In brackets is the class that a rule concludes "+where),
		only(len(rules) < len(n.Rules), "Left out: "+counted(len(n.Rules)-len(rules), "rule")+only(firings != nil, " that fired least")+"."),
		only(panels < len(n.Signals), "Left out: "+listed(n.Signals[panels:], 4)+"."))
	order := upTo(len(rules))
	if firings != nil { // a narrow legend cuts the last
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(firings[rules[b]], firings[rules[a]]) })
	}
	keys := mapped(order, func(k int) key {
		name := "rule " + whole(rules[k]+1) + classOf(step, rules[k], work.Concluded)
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

// classOf is a rule's class in brackets, or nothing. Given all that the rules conclude
// for a record it is the explanation's, and otherwise that at the rule's centre.
func classOf(step *plan.Process, rule int, concluded []float64) string {
	conclusion := runtime.ProcessConclusion(step, rule)
	if each := len(step.Network.Rules[rule].Then); concluded != nil {
		conclusion = process.Conclusion(new(legend.Describe(step.Variable)), concluded[rule*each:][:each])
	}
	class, isClass := strings.CutPrefix(conclusion, lang.Quote(step.Variable.Name)+" is ")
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
