package picture

import (
	"image/color"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Spots say where a drawing shows the parts of the source that a pointer may shape.
type Spots struct {
	Terms *Plot // nil unless it shows terms on a range
	Cells []CellSpot
}

// Plot has the numbers from Low to High across its box, and the degrees upwards.
type Plot struct {
	canvas.Box
	Low, High float64
	Hue       func(term int) color.NRGBA
}

// Cell is one of a table's, by its place among the table's Rows and in that row. Headings count.
type Cell struct {
	Table       *lang.Table
	Row, Column int
}

// CellSpot is where a cell is drawn.
type CellSpot struct {
	Cell
	canvas.Box
}

// DrawWithSpots is Draw for a drawing that is to be shaped.
func DrawWithSpots(m *runtime.Machine, p Picture, o Options) (*canvas.Canvas, Spots, error) {
	page, err := render(m, p, o, p.view().draw)
	if err != nil {
		return nil, Spots{}, err
	}
	return page.Canvas, page.spots, nil
}
