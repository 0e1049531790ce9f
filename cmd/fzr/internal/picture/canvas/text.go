package canvas

import (
	"image/color"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// families all have the widths of the font that texts are measured and rasterised in.
const families = "Arial,'Liberation Sans',Helvetica,sans-serif"

var (
	regular = parsed(liberationsansregular.TTF)
	bold    = parsed(liberationsansbold.TTF)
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
