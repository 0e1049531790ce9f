package canvas

import (
	"cmp"
	"io"
	"math"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/opentype"
)

// density is the number of a PNG's pixels to the unit, as on a sharp screen.
const density = 2

// WritePNG rasterises the drawing.
func (c *Canvas) WritePNG(out io.Writer) error {
	pen := gg.NewContext(int(c.Width*density), int(c.Height*density))
	pen.SetColor(c.Paper)
	pen.Clear()
	pen.SetFillRuleEvenOdd()
	pen.SetLineCapButt()
	for _, s := range c.Shapes {
		paintShape(pen, s)
	}
	for _, t := range c.Texts {
		if err := paintText(pen, t); err != nil {
			return err
		}
	}
	return pen.EncodePNG(out)
}

func paintShape(pen *gg.Context, s Shape) {
	if s.Paths == nil {
		pen.DrawCircle(s.Centre.X*density, s.Centre.Y*density, s.Radius*density)
	}
	for _, path := range s.Paths {
		pen.NewSubPath()
		for _, p := range path {
			pen.LineTo(p.X*density, p.Y*density)
		}
		if s.Closed && len(path) > 1 {
			pen.ClosePath()
			pen.LineTo(path[1].X*density, path[1].Y*density) // or the first corner has no join
		}
	}
	if s.Fill.A > 0 {
		pen.SetColor(s.Fill)
		pen.FillPreserve()
	}
	if s.Stroke.A > 0 {
		if pen.SetDash(); s.Dashed {
			pen.SetDash(dash * density)
		}
		pen.SetColor(s.Stroke)
		pen.SetLineWidth(cmp.Or(s.Width, 1) * density)
		pen.StrokePreserve()
	}
	pen.ClearPath()
}

func paintText(pen *gg.Context, t Text) error {
	const pointsToTheInch = 72
	face, err := opentype.NewFace(t.outlines(), &opentype.FaceOptions{Size: t.Size * density, DPI: pointsToTheInch})
	if err != nil {
		return err
	}
	pen.Push()
	defer pen.Pop()
	x, y := math.Round(t.At.X*density), math.Round(t.At.Y*density)
	if t.Upright {
		pen.RotateAbout(-math.Pi/2, x, y)
	}
	pen.SetFontFace(face)
	pen.SetColor(t.Colour)
	pen.DrawStringAnchored(t.Text, x, y+math.Round(baseline*t.Size*density), float64(t.Anchor), 0)
	return nil
}

// LacksLetter returns the first letter that a PNG cannot show, if there is one.
func (c *Canvas) LacksLetter() (letter rune, lacks bool) {
	for _, t := range c.Texts {
		for _, r := range t.Text {
			if glyph, _ := t.outlines().GlyphIndex(nil, r); glyph == 0 {
				return r, true
			}
		}
	}
	return 0, false
}
