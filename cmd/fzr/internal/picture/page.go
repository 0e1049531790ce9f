package picture

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang"
)

const (
	margin     = 16
	lineHeight = 16
)

// A page is a canvas being laid out. Headings, keys and notes take their room from
// the edges of what is free, and the figure gets the rest.
type page struct {
	*canvas.Canvas
	*theme
	free         box
	taken        []box // by texts, and by the marks that labels must avoid
	plain, small canvas.Font
	spots        Spots
}

// newPage starts a picture, at a height that suits it unless the options give one.
func newPage(o Options, height float64, title, subtitle string) *page {
	p := &page{theme: &light}
	if o.Dark {
		p.theme = &dark
	}
	if o.Height > 0 {
		height = side(o.Height)
	}
	p.Canvas = &canvas.Canvas{Width: o.width(), Height: float64(int(height)), Title: title, Paper: p.paper}
	p.free = box{Right: p.Width, Bottom: p.Height}.Inset(margin)
	p.plain, p.small = canvas.Font{Size: 12, Colour: p.ink}, canvas.Font{Size: 11, Colour: p.muted}

	heading := canvas.Font{Size: 15, Bold: true, Colour: p.ink}
	p.write(heading, heading.Fit(lang.Printable(title), p.free.Width()), canvas.Pt(p.free.Left, p.free.Top+8), canvas.Start)
	p.free.Top += 20
	font := coloured(p.plain, p.muted)
	for _, line := range font.Wrap(lang.Printable(subtitle), p.free.Width(), 2) {
		p.write(font, line, canvas.Pt(p.free.Left, p.free.Top+lineHeight/2), canvas.Start)
		p.free.Top += lineHeight
	}
	p.free.Top += 8
	return p
}

func side(pixels int) float64 { return float64(min(max(pixels, MinSize), MaxSize)) }

func (o Options) width() float64 { return side(cmp.Or(o.Width, 720)) }

// chartHeight is the usual height of a picture with axes.
func (o Options) chartHeight() float64 { return max(300, o.width()*0.55) }

func coloured(f canvas.Font, c colour) canvas.Font {
	f.Colour = c
	return f
}

func strong(f canvas.Font) canvas.Font {
	f.Bold = true
	return f
}

func text(f canvas.Font, words string, at point, anchor canvas.Anchor) canvas.Text {
	return canvas.Text{Font: f, Text: lang.Printable(words), At: at, Anchor: anchor}
}

func upright(t canvas.Text) canvas.Text {
	t.Upright = true
	return t
}

func (p *page) write(f canvas.Font, words string, at point, anchor canvas.Anchor) {
	p.put(text(f, words, at, anchor))
}

func (p *page) put(t canvas.Text) {
	p.Write(t)
	p.taken = append(p.taken, t.Box())
}

// place writes the first of some texts that has room, and reports whether any had.
func (p *page) place(choices ...canvas.Text) bool {
	for _, t := range choices {
		if room := t.Box().Inset(-1.5); t.Text != "" && (box{Right: p.Width, Bottom: p.Height}).Holds(room) && !slices.ContainsFunc(p.taken, room.Overlaps) {
			p.put(t)
			return true
		}
	}
	return false
}

// note writes at the foot of the page. What it says of things left out comes first,
// since a small page may cut the rest.
func (p *page) note(sentences ...string) {
	omits := func(sentence string) bool { return strings.Contains(strings.ToLower(sentence), "left out") }
	words := joined(" ", append(filtered(sentences, omits), slices.DeleteFunc(sentences, omits)...)...)
	lines := p.small.Wrap(lang.Printable(words), p.free.Width(), max(3, int(p.free.Height()/80)))
	for _, line := range slices.Backward(lines) {
		p.write(p.small, line, canvas.Pt(p.free.Left, p.free.Bottom-5), canvas.Start)
		p.free.Bottom -= 14
	}
	if lines != nil {
		p.free.Bottom -= 6
	}
}

// A key names what a colour means.
type key struct {
	name   string
	colour colour
}

// legend writes keys along the top, in up to three lines.
func (p *page) legend(keys ...key) {
	const swatch, gap, mostLines, roomForRest = 15, 14, 3, 70
	if len(keys) == 0 {
		return
	}
	at, line := canvas.Pt(p.free.Left, p.free.Top+6), 1
	for i, k := range keys {
		name := p.plain.Fit(lang.Printable(k.name), min(220, p.free.Width()-swatch))
		width := swatch + p.plain.Measure(name)
		if line < mostLines && at.X+width > p.free.Right {
			at, line = canvas.Pt(p.free.Left, at.Y+lineHeight+2), line+1
		}
		if line == mostLines && at.X+width+roomForRest > p.free.Right {
			p.write(p.small, "and "+whole(len(keys)-i)+" more", at, canvas.Start)
			break
		}
		if sample := canvas.Around(at.Plus(5, 0), 10, 10); k == p.noValue() {
			p.hatch(sample)
		} else {
			p.Rect(style{Fill: k.colour}, sample)
		}
		p.write(p.plain, name, at.Plus(swatch, 0), canvas.Start)
		at.X += width + gap
	}
	p.free.Top = at.Y + lineHeight
}

// dot marks a point so that it stands out from whatever lies under it.
func (p *page) dot(at point, fill colour, tip string) {
	p.Circle(style{Fill: fill, Stroke: p.paper, Width: 1.5, Tip: tip}, at, 4.5)
	p.taken = append(p.taken, canvas.Around(at, 8, 8))
}

// target marks the record, on any colour.
func (p *page) target(at point, tip string) {
	p.Circle(style{Fill: p.paper, Stroke: p.ink, Width: 2, Tip: tip}, at, 6.5)
	p.Circle(style{Fill: p.ink, Tip: tip}, at, 3)
	p.taken = append(p.taken, canvas.Around(at, 14, 14))
}

// tag writes the record's value beside a point, on a ground of its own.
func (p *page) tag(words string, at point) {
	font := strong(coloured(p.plain, p.paper))
	if p.place(around(font, font.Fit(words, 180), at, 15)...) {
		room := p.Texts[len(p.Texts)-1].Box()
		p.Rect(style{Fill: p.ink, Stroke: p.ink, Width: 6}, box{Left: room.Left - 1, Top: room.Top, Right: room.Right + 1, Bottom: room.Bottom})
		p.taken = append(p.taken, room.Inset(-4))
	}
}

// around offers a text on each side of a point.
func around(f canvas.Font, words string, at point, gap float64) []canvas.Text {
	return []canvas.Text{
		text(f, words, at.Plus(gap, 0), canvas.Start), text(f, words, at.Plus(-gap, 0), canvas.End),
		text(f, words, at.Plus(0, -gap-f.Size/2), canvas.Middle), text(f, words, at.Plus(0, gap+f.Size/2), canvas.Middle),
	}
}

// caption writes the first of some wordings that has room beside a point, on the
// side furthest from another, and veils the lines beneath.
func (p *page) caption(font canvas.Font, at point, gap float64, away point, wordings ...string) {
	for _, words := range wordings {
		choices := around(font, words, at, gap)
		outwards := func(t canvas.Text) float64 { return at.Towards(t.At, 1).Distance(away) }
		slices.SortStableFunc(choices, func(a, b canvas.Text) int { return cmp.Compare(outwards(b), outwards(a)) })
		if p.place(choices...) {
			p.veil()
			return
		}
	}
}

// arrow draws a line with a head at its end.
func (p *page) arrow(line style, path ...point) {
	const length, halfWidth = 6, 2.8
	tip := path[len(path)-1]
	neck := tip.Towards(path[len(path)-2], length)
	dx, dy := (tip.X-neck.X)/length*halfWidth, (tip.Y-neck.Y)/length*halfWidth
	p.Line(line, append(path[:len(path)-1:len(path)-1], neck)...)
	p.Polygons(style{Fill: line.Stroke}, []point{tip, neck.Plus(-dy, dx), neck.Plus(dy, -dx)})
}

// veil dims the lines under the last text.
func (p *page) veil() {
	p.Rect(style{Fill: translucent(p.paper, 0.75)}, p.Texts[len(p.Texts)-1].Box().Inset(-1.5))
}

type (
	colour = color.NRGBA
	point  = canvas.Point
	box    = canvas.Box
	style  = canvas.Style
)

// A theme's hues follow Okabe and Ito's, which people with any common colour
// blindness can tell apart. Ink is kept for the record.
type theme struct {
	paper, panel, grid, faint, muted, ink colour
	hues                                  [7]colour
}

func rgb(hex uint32) colour {
	return colour{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	light = theme{
		rgb(0xffffff), rgb(0xf3f5f7), rgb(0xe3e7eb), rgb(0xaab2bb), rgb(0x59636e), rgb(0x1b1f24),
		[...]colour{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xbb5f96), rgb(0xc98a00), rgb(0x3f9fd8), rgb(0x5b4a9e)},
	}
	dark = theme{
		rgb(0x15191e), rgb(0x1e242b), rgb(0x2b323a), rgb(0x59636e), rgb(0x9ba5b0), rgb(0xe9edf1),
		[...]colour{rgb(0x56b4e9), rgb(0xf08a3c), rgb(0x2fc49b), rgb(0xe08fbd), rgb(0xe8d44d), rgb(0x4a8ad4), rgb(0xb3a4f0)},
	}
)

func (t *theme) hue(i int) colour { return t.hues[i%len(t.hues)] }

// tint is a colour thinned with the paper's.
func (t *theme) tint(c colour, strength float64) colour { return mix(t.paper, c, strength) }

// on is the colour of text that reads well on a fill.
func on(fill colour) colour {
	if 0.3*float64(fill.R)+0.59*float64(fill.G)+0.11*float64(fill.B) > 135 {
		return light.ink
	}
	return light.paper
}

func translucent(c colour, opacity float64) colour {
	c.A = uint8(255 * opacity)
	return c
}

func mix(a, b colour, share float64) colour {
	share = min(max(share, 0), 1)
	blend := func(x, y uint8) uint8 { return uint8(math.Round(float64(x) + share*(float64(y)-float64(x)))) }
	return colour{R: blend(a.R, b.R), G: blend(a.G, b.G), B: blend(a.B, b.B), A: 255}
}

// sequential runs from dark blue through green to yellow. Its lightness rises
// all the way, so it reads without its hues too.
func sequential(share float64) colour {
	stops := [...]colour{rgb(0x3b2f80), rgb(0x33608d), rgb(0x21918c), rgb(0x5ec962), rgb(0xf6e33b)}
	position := min(max(share, 0), 1) * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	return mix(stops[i], stops[i+1], position-float64(i))
}
