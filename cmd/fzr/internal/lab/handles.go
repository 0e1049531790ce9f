package lab

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/shaping"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// shapeable is what the page offers for shaping, besides the handles on pictures.
type shapeable struct {
	Edition int      `json:"edition"`
	Params  []param  `json:"params"`
	Fixed   []string `json:"fixed"` // why some files cannot be shaped
}

type param struct {
	control
	Value string `json:"value"`
}

func (b *loadedModel) shapeable() shapeable {
	s := shapeable{b.edition, []param{}, []string{}}
	for _, v := range b.Model.Variables {
		if number := shaping.Param(v); number != nil && whyFixed(number.Pos) == "" {
			c := control{Name: v.Name, Kind: "number", Doc: prose(v.Syntax.Doc), Slider: new(slider{Low: v.Low, High: v.High}.graduated())}
			s.Params = append(s.Params, param{c, lang.FormatNumber(number.Value)})
		}
	}
	for _, statement := range b.Model.Statements {
		if why := whyFixed(statement.Position()); why != "" && !slices.Contains(s.Fixed, why) {
			s.Fixed = append(s.Fixed, why)
		}
	}
	return s
}

// handles lie over a drawing, and are measured in its pixels.
type handles struct {
	Width   float64        `json:"width"`
	Height  float64        `json:"height"`
	Corners []cornerHandle `json:"corners,omitempty"`
	Cells   []cellHandle   `json:"cells,omitempty"`
	Choices [][]string     `json:"choices,omitempty"`
}

type cornerHandle struct {
	Part   part    `json:"part"`
	Label  string  `json:"label"`
	Colour string  `json:"colour"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Value  float64 `json:"value"`
	Scale  float64 `json:"scale"` // the value's change for a pixel
	slider
}

type cellHandle struct {
	Part    part       `json:"part"`
	Label   string     `json:"label"`
	Box     [4]float64 `json:"box"` // left, top, width and height
	Text    string     `json:"text"`
	Choices int        `json:"choices"` // among those of the handles
}

func (h *handles) addCorners(v *plan.Variable, plot *picture.Plot) {
	const apart = 15 // so that corners which meet can each be grasped
	scale, step := (plot.High-plot.Low)/plot.Width(), powerOfTen((plot.High-plot.Low)/100)
	for i, c := range shaping.Corners(v) {
		if c.Pinned || c.X < plot.Low || c.X > plot.High || whyFixed(c.Position()) != "" {
			continue
		}
		low, high := c.Room()
		hue := plot.Hue(c.Term)
		next := cornerHandle{
			Part: part{Kind: "corner", Variable: v.Name, Index: i}, Label: fmt.Sprintf("%s is %s: %s", v.Name, v.Terms[c.Term].Name, c.Name),
			Colour: fmt.Sprintf("#%02x%02x%02x", hue.R, hue.G, hue.B), X: plot.Left + (c.X-plot.Low)/scale, Y: plot.Bottom - c.Degree*plot.Height(),
			Value: c.X, Scale: scale, slider: slider{tidy(max(low, plot.Low)), tidy(min(high, plot.High)), step},
		}
		covers := func(other cornerHandle) bool { return math.Hypot(other.X-next.X, other.Y-next.Y) < apart*0.6 }
		for tries := 0; tries < 4 && slices.ContainsFunc(h.Corners, covers); tries++ {
			next.Y += math.Copysign(apart, c.Degree-0.5)
		}
		h.Corners = append(h.Corners, next)
	}
}

func (h *handles) addCells(model *plan.Model, spots []picture.CellSpot) {
	tables := model.Tables()
	for _, spot := range spots {
		at, err := shaping.Cell(spot.Table, spot.Row, spot.Column)
		if err != nil || whyFixed(at) != "" {
			continue
		}
		choices := shaping.Choices(model, spot.Table, spot.Column)
		known := slices.IndexFunc(h.Choices, func(other []string) bool { return slices.Equal(other, choices) })
		if known < 0 {
			known, h.Choices = len(h.Choices), append(h.Choices, choices)
		}
		h.Cells = append(h.Cells, cellHandle{
			Part:  part{Kind: "cell", Index: slices.Index(tables, spot.Table), Row: spot.Row, Column: spot.Column},
			Label: fmt.Sprintf("line %d, cell %d", at.Line(), spot.Column+1),
			Box:   [4]float64{spot.Left, spot.Top, spot.Width(), spot.Height()}, Text: shaping.Written(at), Choices: known,
		})
	}
}

func handlesOf(model *plan.Model, p picture.Picture, drawing *canvas.Canvas, spots picture.Spots) *handles {
	h := &handles{Width: drawing.Width, Height: drawing.Height}
	if h.addCells(model, spots.Cells); spots.Terms != nil {
		h.addCorners(model.Named[p.Variable], spots.Terms)
	}
	return h
}
