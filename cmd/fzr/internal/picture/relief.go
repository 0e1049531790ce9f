package picture

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

// A cube is three axes seen from above one corner of their floor.
type cube struct {
	*page
	room         box
	x, y, z      axis
	flipX, flipY bool // the axis runs towards the viewer
}

// project places a point whose coordinates run from 0 at the front corner to 1.
func (c cube) project(right, left, up float64) point {
	w, h := c.room.Width(), c.room.Height()
	return canvas.Pt(c.room.Left+w*(0.44+0.56*right-0.44*left), c.room.Bottom-h*(0.2*right+0.26*left+0.54*up))
}

func along(a axis, flipped bool, x float64) float64 {
	share := min(max(a.share(x), 0), 1)
	if flipped {
		return 1 - share
	}
	return share
}

func (c cube) at(x, y, z float64) point {
	return c.project(along(c.x, c.flipX, x), along(c.y, c.flipY, y), along(c.z, false, z))
}

// slopes sums how much a field rises along each axis.
func (f *field) slopes() (x, y float64) {
	for i := range f.xs {
		for j := range f.ys {
			x += finiteOr(f.value(i+1, j)-f.value(i, j), 0)
			y += finiteOr(f.value(i, j+1)-f.value(i, j), 0)
		}
	}
	return x, y
}

// drawRelief draws a surface in three dimensions, turned so that it rises away
// from the viewer and hides little of itself.
func (s scene) drawRelief(p *page, sf *surface) {
	f := sf.field(25)
	if slices.ContainsFunc(f.values, math.IsNaN) {
		p.legend(key{p.noValue().name, p.faint})
	}
	c := cube{page: p, room: p.free, x: f.x, y: f.y, z: spanning(s.variable.Name, f.values)}
	slopeX, slopeY := f.slopes()
	level := (c.z.high - c.z.low) * float64(len(f.xs)) / 20 // what is nearly level stays as it is
	c.flipX, c.flipY = slopeX < -level, slopeY < -level
	c.drawAxes()
	c.drawFacets(f)
	if sf.record != nil {
		z := finiteOr(s.Cells(s.variable)[0], c.z.low)
		floor, at := c.at(sf.record[0], sf.record[1], c.z.low), c.at(sf.record[0], sf.record[1], z)
		p.Line(style{Stroke: p.ink, Dashed: true}, floor, at)
		p.Circle(style{Fill: p.ink}, floor, 2)
		s.markRecord(p, at)
	}
}

// drawAxes settles the cube's room, and draws its floor and its far walls.
func (c *cube) drawAxes() {
	heights, widest := c.z.ticks(int(c.room.Height()*0.54/30)), 0.0
	for _, t := range heights {
		widest = max(widest, c.small.Measure(t.label))
	}
	name := coloured(c.plain, c.muted)
	edge := c.room
	c.room.Left, c.room.Right, c.room.Bottom = edge.Left+lineHeight+widest+10, edge.Right-28, edge.Bottom-20
	at := c.project
	c.Polygons(style{Fill: c.panel}, []point{at(0, 0, 0), at(1, 0, 0), at(1, 0, 1), at(1, 1, 1), at(0, 1, 1), at(0, 1, 0)})
	grid := [][]point{{at(0, 1, 0), at(1, 1, 0), at(1, 0, 0)}, {at(1, 1, 0), at(1, 1, 1)}}
	for _, t := range heights {
		up := c.z.share(t.at)
		grid = append(grid, []point{at(0, 1, up), at(1, 1, up), at(1, 0, up)})
		c.place(text(c.small, t.label, at(0, 1, up).Plus(-6, -2), canvas.End))
	}
	for _, t := range c.x.ticks(int(c.room.Width() / 90)) {
		right := along(c.x, c.flipX, t.at)
		grid = append(grid, []point{at(right, 0, 0), at(right, 1, 0), at(right, 1, 1)})
		c.place(text(c.small, t.label, at(right, 0, 0).Plus(4, 11), canvas.Start))
	}
	for _, t := range c.y.ticks(int(c.room.Width() / 100)) {
		left := along(c.y, c.flipY, t.at)
		grid = append(grid, []point{at(0, left, 0), at(1, left, 0), at(1, left, 1)})
		c.place(text(c.small, t.label, at(0, left, 0).Plus(-4, 13), canvas.End))
	}
	c.Lines(style{Stroke: mix(c.grid, c.faint, 0.3)}, grid...)
	c.Line(style{Stroke: c.faint}, at(0, 1, 1), at(0, 1, 0), at(0, 0, 0), at(1, 0, 0))
	nameX, nameY := at(0.6, 0, 0).Plus(20, 34), at(0, 0.55, 0).Plus(-24, 38)
	c.write(name, name.Fit(c.x.name, edge.Right-nameX.X), nameX, canvas.Start)
	c.write(name, name.Fit(c.y.name, nameY.X-edge.Left), nameY, canvas.End)
	c.put(upright(text(name, name.Fit(c.z.name, c.room.Height()/2), canvas.Pt(edge.Left+6, at(0, 1, 0.5).Y), canvas.Middle)))
}

// A facet is a cell of a field, as the viewer sees it.
type facet struct {
	corners []point
	look    style
	side    facetSide
	layer   int // it hides only facets of lower layers
}

type facetSide uint8

const (
	topSide facetSide = iota
	underside
	bothSides
	onTheFloor
)

// facetAt lays one that lacks a value grey on the floor.
func (c cube) facetAt(f *field, i, j int) facet {
	const shades = 48
	cell := [4][2]int{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}
	mean := 0.0
	for _, at := range cell {
		mean += f.value(at[0], at[1]) / 4
	}
	corners := mapped(cell[:], func(at [2]int) point {
		if !finite(mean) {
			return c.at(f.xs[at[0]], f.ys[at[1]], c.z.low)
		}
		return c.at(f.xs[at[0]], f.ys[at[1]], f.value(at[0], at[1]))
	})
	if !finite(mean) {
		return facet{corners: corners, look: style{Fill: c.faint, Stroke: c.panel, Width: 0.6}, side: onTheFloor}
	}
	fill := sequential(math.Round(c.z.share(mean)*shades) / shades)
	return facet{corners: corners, look: style{Fill: fill, Stroke: mix(fill, light.ink, 0.28), Width: 0.6}, side: c.sideOf(corners)}
}

// sideOf tells by the way that a facet's outline turns.
func (c cube) sideOf(corners []point) facetSide {
	turns := 0
	for k, p := range corners {
		q, r := corners[(k+1)%4], corners[(k+2)%4]
		if anticlockwise := (q.X-p.X)*(r.Y-q.Y) < (q.Y-p.Y)*(r.X-q.X); anticlockwise == (c.flipX == c.flipY) {
			turns++
		}
	}
	return [...]facetSide{underside, underside, bothSides, topSide, topSide}[turns]
}

// standBefore raises a facet's layer to that of a further neighbour, or above it
// where the surface folds between them. Only beyond a fold can it hide itself.
func (f *facet) standBefore(further facet) {
	if f.side != further.side || f.side == bothSides {
		further.layer++
	}
	f.layer = max(f.layer, further.layer)
}

// facets lists the far ones first.
func (c cube) facets(f *field) []facet {
	is, js := upTo(len(f.xs)-1), upTo(len(f.ys)-1)
	if !c.flipX {
		slices.Reverse(is)
	}
	if !c.flipY {
		slices.Reverse(js)
	}
	facets := make([]facet, 0, len(is)*len(js))
	for row, i := range is {
		for column, j := range js {
			next := c.facetAt(f, i, j)
			if row > 0 {
				next.standBefore(facets[len(facets)-len(js)])
			}
			if column > 0 {
				next.standBefore(facets[len(facets)-1])
			}
			facets = append(facets, next)
		}
	}
	return facets
}

// drawFacets makes one shape of those that share a layer and a look, since a
// browser's time goes by the number of shapes.
func (c cube) drawFacets(f *field) {
	type group struct {
		layer int
		look  style
	}
	var groups []group
	paths := map[group][][]point{}
	for _, facet := range c.facets(f) {
		g := group{facet.layer, facet.look}
		if paths[g] == nil {
			groups = append(groups, g)
		}
		paths[g] = append(paths[g], facet.corners)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return a.layer - b.layer })
	for _, g := range groups {
		c.Polygons(g.look, paths[g]...)
	}
}
