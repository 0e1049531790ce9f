package picture

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var levelsView = view{
	name: "levels", about: "the cells and classes, level by level", ofVariable: definedBy("patterns"), isMain: true,
	draw: drawLevels, table: tabulateLevels, graph: graphLevels,
}

func isCell(c *plan.Conjunction) bool { return c.Class == patterns.NoClass }

func (s scene) conjunctions() []*plan.Conjunction {
	return stepOf[*plan.Patterns](s.Model, s.variable).Conjunctions
}

// matchedConjunctions holds the record's best clause, and the cells that it is made of.
func (s scene) matchedConjunctions() map[*plan.Conjunction]bool {
	matched := map[*plan.Conjunction]bool{}
	var add func(c *plan.Conjunction)
	add = func(c *plan.Conjunction) {
		matched[c] = true
		for _, inclusion := range c.Parents {
			if !matched[inclusion.Parent] {
				add(inclusion.Parent)
			}
		}
	}
	if s.Record {
		if match := s.BestMatch(stepOf[*plan.Patterns](s.Model, s.variable)); match != nil && match.Degree > 0 {
			add(match.Conjunction)
		}
	}
	return matched
}

// A levelDrawing has a row for each level, with the first at the top. A row holds
// named boxes, or dots where those have no room.
type levelDrawing struct {
	*page
	rows    [][]*plan.Conjunction
	boxes   map[*plan.Conjunction]box
	matched map[*plan.Conjunction]bool
}

const (
	levelLabelWidth = 60
	narrowestBox    = 70
	dotSpacing      = 8
)

func drawLevels(s scene) (*page, error) {
	v, all := s.variable, s.conjunctions()
	if len(all) == 0 {
		return nil, untrained(v)
	}
	d := levelDrawing{boxes: map[*plan.Conjunction]box{}, matched: s.matchedConjunctions()}
	for _, c := range all {
		for len(d.rows) < c.Level {
			d.rows = append(d.rows, nil)
		}
		d.rows[c.Level-1] = append(d.rows[c.Level-1], c)
	}
	cells := len(filtered(all, isCell))
	subtitle := only(cells > 0, counted(cells, "cell")+" and ") + counted(len(all)-cells, "clause") + " of " + counted(len(v.Elements), "class") + " in " + counted(len(d.rows), "level")
	d.page = newPage(s.Options, min(tallPage, 160+74*float64(len(d.rows))), "Levels of "+v.Name, joined("; ", subtitle, s.described(v)))
	width := d.free.Width() - levelLabelWidth
	left := d.thin(int(width/dotSpacing) * dotLines)
	hasDots := slices.ContainsFunc(d.rows, func(row []*plan.Conjunction) bool { return float64(len(row))*narrowestBox > width })
	if hasDots {
		keys := mapped(upTo(len(v.Elements)), func(i int) key { return key{v.Elements[i], d.hue(i)} })
		if len(keys) > len(d.hues) {
			keys = nil
		}
		d.legend(append(keys, key{"cell", d.faint})...)
	}
	d.note(only(len(d.rows) > 1, "A line leads down from a part to what contains it."), only(hasDots, "A crowded level has a dot for each clause."),
		only(len(d.matched) > 0, "The best match and its parts are framed."), only(left > 0, "Left out: "+counted(left, "clause")+" with the fewest uses."))
	for level := range d.rows {
		d.arrange(level)
	}
	d.drawInclusions()
	for _, c := range slices.Concat(d.rows...) {
		d.drawConjunction(c)
	}
	return d.page, nil
}

// dotLines is how many lines of dots a level may have.
const dotLines = 3

// thin keeps the matched and the most used of each row, and counts the rest.
func (d levelDrawing) thin(most int) (left int) {
	uses := map[*plan.Conjunction]int{}
	for _, c := range slices.Concat(d.rows...) {
		for _, inclusion := range c.Parents {
			uses[inclusion.Parent]++
		}
	}
	for c := range d.matched {
		uses[c] = math.MaxInt
	}
	for i, row := range d.rows {
		if len(row) > most {
			slices.SortStableFunc(row, func(a, b *plan.Conjunction) int { return cmp.Compare(uses[b], uses[a]) })
			d.rows[i], left = row[:most], left+len(row)-most
		}
	}
	return left
}

// arrange puts each of a row under the middle of its parts, as far as even spacing allows.
func (d levelDrawing) arrange(level int) {
	row, height := d.rows[level], d.free.Height()/float64(len(d.rows))
	y, left, width := d.free.Top+(float64(level)+0.5)*height, d.free.Left+levelLabelWidth, d.free.Width()-levelLabelWidth
	d.place(text(d.small, "level "+strconv.Itoa(level+1), canvas.Pt(d.free.Left, y), canvas.Start))
	middles := map[*plan.Conjunction]float64{}
	for _, c := range row {
		for _, inclusion := range c.Parents {
			middles[c] += d.boxes[inclusion.Parent].Centre().X / float64(len(c.Parents))
		}
	}
	slices.SortStableFunc(row, func(a, b *plan.Conjunction) int { return cmp.Compare(middles[a], middles[b]) })
	spacing := width / float64(len(row))
	lines := int(math.Ceil(dotSpacing / spacing))
	for i, c := range row {
		at := canvas.Pt(left+(float64(i)+0.5)*spacing, y)
		if d.boxes[c] = canvas.Around(at, min(spacing-8, 130), 34); spacing < narrowestBox || height < 44 {
			size := min(10, spacing*float64(lines)-1.5, height/2)
			d.boxes[c] = canvas.Around(at.Plus(0, (float64(i%lines)-float64(lines-1)/2)*dotSpacing), size, size)
		}
	}
}

func (d levelDrawing) drawInclusions() {
	var plain, matched [][]point
	for _, c := range slices.Concat(d.rows...) {
		for _, inclusion := range c.Parents {
			from, shown := d.boxes[inclusion.Parent]
			if !shown {
				continue
			}
			if line := swoop(canvas.Pt(from.Centre().X, from.Bottom), canvas.Pt(d.boxes[c].Centre().X, d.boxes[c].Top)); d.matched[c] {
				matched = append(matched, line)
			} else {
				plain = append(plain, line)
			}
		}
	}
	d.Lines(style{Stroke: d.tint(d.faint, max(0.55, 8/math.Sqrt(float64(len(plain)+1)))), Width: 0.8}, plain...)
	d.Lines(style{Stroke: d.ink, Width: 1.5}, matched...)
}

// swoop leads down from one point to another, and is upright at both.
func swoop(from, to point) []point {
	const pieces = 10
	return simplified(mapped(upTo(pieces+1), func(i int) point {
		t := float64(i) / pieces
		return from.Plus((to.X-from.X)*t*t*(3-2*t), (to.Y-from.Y)*t)
	}))
}

// sizeOf gives a clause's weight, if it has one, and its literals.
func sizeOf(c *plan.Conjunction) string {
	size := counted(len(c.Literals), "literal")
	if c.Clause.Weight == nil {
		return size
	}
	return "with " + lang.Text(c.Clause.Weight) + ", " + size
}

func (d levelDrawing) drawConjunction(c *plan.Conjunction) {
	b, size, hue := d.boxes[c], sizeOf(c), d.faint
	if !isCell(c) {
		hue = d.hue(c.Class)
	}
	look := style{Fill: hue, Tip: c.Name + ", " + size + " (line " + strconv.Itoa(c.Clause.Line()) + ")"}
	isDot := b.Width() == b.Height() || b.Width() < narrowestBox/2
	if !isDot {
		look.Fill, look.Stroke = d.tint(hue, 0.18), hue
	}
	if d.matched[c] {
		look.Stroke, look.Width = d.ink, 2
	}
	if isDot {
		d.Circle(look, b.Centre(), b.Width()/2)
		return
	}
	font := d.plain
	font.Bold = !isCell(c)
	d.Rect(look, b)
	d.write(font, font.Fit(lang.Printable(c.Name), b.Width()-6), b.Centre().Plus(0, -7), canvas.Middle)
	d.write(d.small, d.small.Fit(size, b.Width()-4), b.Centre().Plus(0, 8), canvas.Middle)
}

func tabulateLevels(s scene) (*Table, error) {
	byLevel := slices.SortedStableFunc(slices.Values(s.conjunctions()), func(a, b *plan.Conjunction) int { return a.Level - b.Level })
	columns := []string{"variable", "level", "kind", "name", "line", "variables", "literals", "contains"}
	weights := stepOf[*plan.Patterns](s.Model, s.variable).Library.Weights
	if weights != nil {
		columns = append(columns, "least", "weight")
	}
	return tableOf(mapped(byLevel, func(c *plan.Conjunction) []any {
		var parts any
		if c.Parents != nil {
			parts = strings.Join(mapped(c.Parents, func(i plan.Inclusion) string { return i.Parent.Name }), " ")
		}
		kind := cmp.Or(only(isCell(c), "cell"), "class")
		row := []any{s.variable.Name, float64(c.Level), kind, c.Name, float64(c.Clause.Line()), float64(len(c.Names)), float64(len(c.Literals)), parts, nil, nil}
		if weights != nil && !isCell(c) {
			row[len(row)-2], row[len(row)-1] = float64(weights[c.Weight].Least), weights[c.Weight].Value
		}
		return row[:len(columns)]
	}), columns...), nil
}

// graphLevels has cells as boxes and classes as ovals.
func graphLevels(s scene) (*graph, error) {
	g, nodes, matched := &graph{}, map[*plan.Conjunction]int{}, s.matchedConjunctions()
	for _, c := range s.conjunctions() {
		nodes[c] = g.add(cmp.Or(only(isCell(c), "box"), "oval"), matched[c], c.Name, sizeOf(c))
		for _, inclusion := range c.Parents {
			g.link(nodes[inclusion.Parent], nodes[c], "", "")
		}
	}
	return g, nil
}
