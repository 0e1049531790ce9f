package picture

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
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
