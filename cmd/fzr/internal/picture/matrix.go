package picture

import (
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

// A matrix is cells in named rows and columns.
type matrix struct {
	rows, columns []string
	down, across  string  // name the two directions; either may be empty
	widest        float64 // that a cell may be
	height        float64 // of a row, if not the usual
	square        bool
	cell          func(row, column int) cell
}

type cell struct {
	words, tip string
	under      string // a second line
	fill       colour // the zero colour is an empty cell
	marked     bool
}

// rowHeight is that of a row of words.
const rowHeight = 22

// tallPage is the height that a picture of rows starts with, and is trimmed from.
const tallPage = 900

// rowsThatFit is how many rows of words the page has room for, besides some other height.
func (p *page) rowsThatFit(besides float64) int {
	return max(1, int((p.free.Height()-besides)/rowHeight))
}

func longest(f canvas.Font, names []string) (length float64) {
	for _, name := range names {
		length = max(length, f.Measure(name))
	}
	return length
}

// drawMatrix takes its room from the top of what is free.
func (p *page) drawMatrix(m matrix) {
	const gap, longestUpright = 7, 110
	room, names, heading := p.free, coloured(p.small, p.ink), coloured(p.plain, p.muted)
	if m.down != "" {
		room.Left += lineHeight + 4
	}
	if m.across != "" {
		room.Top += lineHeight + 2
	}
	side := min(longest(names, m.rows), room.Width()*0.3)
	room.Left += side + gap
	width, head := min(m.widest, room.Width()/float64(len(m.columns))), 11.0
	isUpright := longest(names, m.columns) > width-4 && width < 56
	if isUpright {
		head = min(longest(names, m.columns), longestUpright, room.Height()/4)
	}
	room.Top += head + gap
	height := min(max(m.height, rowHeight), room.Height()/float64(len(m.rows)))
	if m.square {
		width = min(width, room.Height()/float64(len(m.rows)))
		height = width
	}
	room.Right, room.Bottom = room.Left+width*float64(len(m.columns)), room.Top+height*float64(len(m.rows))
	centre := func(row, column int) point {
		return canvas.Pt(room.Left+(float64(column)+0.5)*width, room.Top+(float64(row)+0.5)*height)
	}
	for i, name := range m.rows {
		p.place(text(names, names.Fit(name, side), canvas.Pt(room.Left-gap, centre(i, 0).Y), canvas.End))
	}
	for j, name := range m.columns {
		if at := canvas.Pt(centre(0, j).X, room.Top-gap); isUpright {
			p.place(upright(text(names, names.Fit(name, head), at, canvas.Start)))
		} else {
			p.place(text(names, names.Fit(name, width-4), at.Plus(0, -head/2), canvas.Middle))
		}
	}
	p.place(text(heading, heading.Fit(m.across, room.Width()), canvas.Pt(room.Centre().X, p.free.Top+6), canvas.Middle))
	p.place(upright(text(heading, heading.Fit(m.down, room.Height()), canvas.Pt(p.free.Left+6, room.Centre().Y), canvas.Middle)))
	p.drawCells(m, func(row, column int) box { return canvas.Around(centre(row, column), width, height) })
	p.free.Top = room.Bottom + 12
}

// drawCells makes one shape of all the plain cells of a colour.
func (p *page) drawCells(m matrix, boxOf func(row, column int) box) {
	const leastWithGap, leastWithWords = 9, 14
	var fills []colour
	plain := map[colour][][]point{}
	for i := range m.rows {
		for j := range m.columns {
			c, b := m.cell(i, j), boxOf(i, j)
			if c.fill.A == 0 {
				c.fill = p.panel
			}
			if min(b.Width(), b.Height()) >= leastWithGap {
				b = b.Inset(0.75)
			}
			switch {
			case c.marked:
				p.Rect(style{Fill: c.fill, Stroke: p.ink, Width: 2, Tip: c.tip}, b.Inset(1))
			case c.tip != "":
				p.Rect(style{Fill: c.fill, Tip: c.tip}, b)
			case !slices.Contains(fills, c.fill):
				fills = append(fills, c.fill)
				fallthrough
			default:
				plain[c.fill] = append(plain[c.fill], b.Corners())
			}
			font := canvas.Font{Size: p.small.Size, Bold: c.marked, Colour: on(c.fill)}
			at := b.Centre()
			if c.under != "" && b.Height() >= 2*leastWithWords && font.Measure(c.under) < b.Width() {
				p.Write(text(font, c.under, at.Plus(0, 6.5), canvas.Middle))
				at = at.Plus(0, -6.5)
			}
			if words := font.Fit(c.words, b.Width()-4); b.Height() >= leastWithWords && (words == c.words || b.Width() > 40) {
				p.Write(text(font, words, at, canvas.Middle))
			}
		}
	}
	for _, fill := range fills {
		p.Polygons(style{Fill: fill}, plain[fill]...)
	}
}

// trimmed gives up the room that is still free, unless the options set the height.
func (p *page) trimmed(o Options) *page {
	if spare := float64(int(p.free.Height())); o.Height == 0 && spare > 0 {
		for i := range p.Texts {
			if p.Texts[i].At.Y > p.free.Bottom {
				p.Texts[i].At.Y -= spare
			}
		}
		p.Height -= spare
	}
	return p
}

// shade is the fill for a degree.
func (t *theme) shade(degree float64) colour {
	if !(degree > 0) {
		return colour{}
	}
	return mix(t.panel, t.hue(0), 0.12+0.88*degree)
}
