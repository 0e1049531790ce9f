// Package canvas holds a drawing as a list of shapes and texts, and writes that one
// list as SVG or as PNG. Its unit is the CSS pixel, and y grows downwards.
package canvas

import (
	"image/color"
	"math"
)

// Canvas is a drawing. Its texts lie above all of its shapes.
type Canvas struct {
	Width, Height float64
	Title         string // for those who cannot see it
	Paper         color.NRGBA
	Shapes        []Shape
	Texts         []Text
}

// Point is a position.
type Point struct{ X, Y float64 }

// Pt makes a Point.
func Pt(x, y float64) Point { return Point{x, y} }

// Plus is the point moved.
func (p Point) Plus(dx, dy float64) Point { return Point{p.X + dx, p.Y + dy} }

// Distance is the length of the line to q.
func (p Point) Distance(q Point) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

// Towards is the point moved some length along the line to q.
func (p Point) Towards(q Point, length float64) Point {
	share := length / max(p.Distance(q), 1e-9)
	return p.Plus((q.X-p.X)*share, (q.Y-p.Y)*share)
}

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// Around is the box of a given size with p at its centre.
func Around(p Point, width, height float64) Box {
	return Box{p.X - width/2, p.Y - height/2, p.X + width/2, p.Y + height/2}
}

// Width is the box's extent across.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height is the box's extent downwards.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// Centre is the box's middle.
func (b Box) Centre() Point { return Point{(b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2} }

// Inset is the box with each side moved inwards.
func (b Box) Inset(by float64) Box { return Box{b.Left + by, b.Top + by, b.Right - by, b.Bottom - by} }

// Overlaps reports whether two boxes share any area.
func (b Box) Overlaps(c Box) bool {
	return b.Left < c.Right && c.Left < b.Right && b.Top < c.Bottom && c.Top < b.Bottom
}

// Holds reports whether c lies within b.
func (b Box) Holds(c Box) bool {
	return b.Left <= c.Left && c.Right <= b.Right && b.Top <= c.Top && c.Bottom <= b.Bottom
}

// Corners is the box as a polygon.
func (b Box) Corners() []Point {
	return []Point{{b.Left, b.Top}, {b.Right, b.Top}, {b.Right, b.Bottom}, {b.Left, b.Bottom}}
}

// Style is how a shape looks. The zero colour paints nothing.
type Style struct {
	Fill, Stroke color.NRGBA
	Width        float64 // of the stroke; 0 means 1
	Dashed       bool
	Tip          string // what a pointer that rests on it reveals
}

// Shape is lines, polygons filled by the even-odd rule, or a circle.
type Shape struct {
	Style
	Paths  [][]Point
	Closed bool
	Centre Point
	Radius float64
}

// dash is the length of a dash and of the gap that follows it.
const dash = 4

// Line joins points.
func (c *Canvas) Line(style Style, points ...Point) { c.Lines(style, points) }

// Lines draws many lines as one shape.
func (c *Canvas) Lines(style Style, paths ...[]Point) {
	if len(paths) > 0 {
		c.Shapes = append(c.Shapes, Shape{Style: style, Paths: paths})
	}
}

// Polygons draws closed paths as one shape. One inside another is a hole.
func (c *Canvas) Polygons(style Style, paths ...[]Point) {
	if len(paths) > 0 {
		c.Shapes = append(c.Shapes, Shape{Style: style, Paths: paths, Closed: true})
	}
}

// Rect draws a box.
func (c *Canvas) Rect(style Style, b Box) { c.Polygons(style, b.Corners()) }

// Circle draws a circle.
func (c *Canvas) Circle(style Style, centre Point, radius float64) {
	c.Shapes = append(c.Shapes, Shape{Style: style, Centre: centre, Radius: radius})
}

// Write adds a text.
func (c *Canvas) Write(t Text) {
	if t.Text != "" {
		c.Texts = append(c.Texts, t)
	}
}
