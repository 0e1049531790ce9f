package canvas

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"image/color"
	"math"
	"strconv"
)

// SVG returns the drawing as one element, which is also a whole file. It has no
// script, style sheet, id or link, so a page may hold any number of them. Each
// shape and text has a line to itself, so a page can tell which have changed.
func (c *Canvas) SVG() []byte {
	var out svg
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" role="img" aria-label="`, c.Width, c.Height)
	out.escaped(c.Title)
	out.WriteString(`" font-family="` + families + `" fill="none" fill-rule="evenodd" stroke-linejoin="round">` + "\n")
	out.shape(Shape{Style: Style{Fill: c.Paper}, Paths: [][]Point{Box{0, 0, c.Width, c.Height}.Corners()}, Closed: true})
	for _, s := range c.Shapes {
		out.shape(s)
	}
	for _, t := range c.Texts {
		out.text(t)
	}
	out.WriteString("</svg>\n")
	return out.Bytes()
}

type svg struct{ bytes.Buffer }

func (out *svg) escaped(text string) { _ = xml.EscapeText(out, []byte(text)) } // a buffer does not fail

// number writes to a tenth of a pixel.
func (out *svg) number(x float64) {
	tenths := int64(math.Round(x * 10))
	if tenths < 0 {
		out.WriteByte('-')
		tenths = -tenths
	}
	out.Write(strconv.AppendInt(out.AvailableBuffer(), tenths/10, 10))
	if tenths%10 != 0 {
		out.WriteByte('.')
		out.WriteByte('0' + byte(tenths%10))
	}
}

func (out *svg) attribute(name string, x float64) {
	out.WriteString(" " + name + `="`)
	out.number(x)
	out.WriteByte('"')
}

func (out *svg) paint(name string, c color.NRGBA) {
	if c.A > 0 {
		fmt.Fprintf(out, ` %s="#%06x"`, name, int(c.R)<<16|int(c.G)<<8|int(c.B))
	}
	if c.A > 0 && c.A < 255 {
		fmt.Fprintf(out, ` %s-opacity="%.2f"`, name, float64(c.A)/255)
	}
}

func (out *svg) shape(s Shape) {
	element := "path"
	if s.Paths == nil {
		element = "circle"
		out.WriteString("<circle")
		out.attribute("cx", s.Centre.X)
		out.attribute("cy", s.Centre.Y)
		out.attribute("r", s.Radius)
	} else {
		out.WriteString(`<path d="`)
		for _, path := range s.Paths {
			out.path(path, s.Closed)
		}
		out.WriteByte('"')
	}
	out.paint("fill", s.Fill)
	out.paint("stroke", s.Stroke)
	if cmp.Or(s.Width, 1) != 1 {
		out.attribute("stroke-width", s.Width)
	}
	if s.Dashed {
		out.attribute("stroke-dasharray", dash)
	}
	if s.Tip == "" {
		out.WriteString("/>\n")
		return
	}
	out.WriteString("><title>")
	out.escaped(s.Tip)
	out.WriteString("</title></" + element + ">\n")
}

func (out *svg) path(points []Point, closed bool) {
	separator := byte('M')
	for _, p := range points {
		out.WriteByte(separator)
		out.number(p.X)
		out.WriteByte(',')
		out.number(p.Y)
		separator = ' '
	}
	if closed && len(points) > 0 {
		out.WriteByte('Z')
	}
}

func (out *svg) text(t Text) {
	out.WriteString("<text")
	out.attribute("x", t.At.X)
	out.attribute("y", t.At.Y+baseline*t.Size)
	out.attribute("font-size", t.Size)
	out.paint("fill", t.Colour)
	if t.Bold {
		out.WriteString(` font-weight="bold"`)
	}
	switch t.Anchor {
	case Middle:
		out.WriteString(` text-anchor="middle"`)
	case End:
		out.WriteString(` text-anchor="end"`)
	}
	if t.Upright {
		fmt.Fprintf(out, ` transform="rotate(-90 %.1f %.1f)"`, t.At.X, t.At.Y)
	}
	out.WriteByte('>')
	out.escaped(t.Text)
	out.WriteString("</text>\n")
}
