package picture

import (
	"image/color"
	"math"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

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
