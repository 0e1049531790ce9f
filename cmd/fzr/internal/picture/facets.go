package picture

import (
	"math"
	"slices"
)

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
