// Package canvas holds a drawing as a list of shapes and texts, and writes that one
// list as SVG or as PNG. Its unit is the CSS pixel, and y grows downwards.
package canvas

import (
	"image/color"
	"math"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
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

// families all have the widths of the font that texts are measured and rasterised in.
const families = "Arial,'Liberation Sans',Helvetica,sans-serif"

// That font's files, for a page whose computer may have none of the families.
var (
	RegularTTF = liberationsansregular.TTF
	BoldTTF    = liberationsansbold.TTF
)

var (
	regular = parsed(RegularTTF)
	bold    = parsed(BoldTTF)
)

func parsed(ttf []byte) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		f, err := sfnt.Parse(ttf)
		if err != nil {
			panic(err) // it is embedded
		}
		return f
	})
}

// Anchor is the share of a text's length that comes before its position.
type Anchor float64

// The anchors.
const (
	Start  Anchor = 0
	Middle Anchor = 0.5
	End    Anchor = 1
)

// Font is how a text looks.
type Font struct {
	Size   float64
	Bold   bool
	Colour color.NRGBA
}

// Text is one line. Its position is halfway up its letters.
type Text struct {
	Font
	Text    string
	At      Point
	Anchor  Anchor
	Upright bool // it reads from the bottom upwards
}

// baseline is how far below a text's position its letters stand, in sizes.
const baseline = 0.35

func (f Font) outlines() *sfnt.Font {
	if f.Bold {
		return bold()
	}
	return regular()
}

var buffers = sync.Pool{New: func() any { return new(sfnt.Buffer) }}

// advance takes a letter that the font lacks for a square one, as most such are.
func (f Font) advance(r rune) float64 {
	const em = 1024
	buffer := buffers.Get().(*sfnt.Buffer)
	defer buffers.Put(buffer)
	glyph, _ := f.outlines().GlyphIndex(buffer, r) // 0 on failure
	if glyph == 0 {
		return f.Size
	}
	width, _ := f.outlines().GlyphAdvance(buffer, glyph, fixed.Int26_6(em), font.HintingNone) // the glyph exists
	return float64(width) / em * f.Size
}

// Measure returns the length of a text.
func (f Font) Measure(text string) (length float64) {
	for _, r := range text {
		length += f.advance(r)
	}
	return length
}

// Fit cuts a text to a length, and marks the cut.
func (f Font) Fit(text string, length float64) string {
	used, cut := 0.0, 0
	for i, r := range text {
		if used+f.Size <= length { // an ellipsis is square
			cut = i
		}
		if used += f.advance(r); used > length+1e-6 {
			return strings.TrimRight(text[:cut], " ") + "…"
		}
	}
	return text
}

// Wrap breaks a text at its spaces into at most so many lines of a length.
func (f Font) Wrap(text string, length float64, most int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if n := len(lines); n == 0 || n < most && f.Measure(lines[n-1]+" "+word) > length {
			lines = append(lines, word)
		} else {
			lines[n-1] += " " + word
		}
	}
	for i, line := range lines {
		lines[i] = f.Fit(line, length)
	}
	return lines
}

// Box is the room that a text takes.
func (t Text) Box() Box {
	length := t.Measure(t.Text)
	before := length * float64(t.Anchor)
	if t.Upright {
		return Box{t.At.X - t.Size/2, t.At.Y + before - length, t.At.X + t.Size/2, t.At.Y + before}
	}
	return Box{t.At.X - before, t.At.Y - t.Size/2, t.At.X - before + length, t.At.Y + t.Size/2}
}
