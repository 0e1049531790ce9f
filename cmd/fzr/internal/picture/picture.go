// Package picture draws what a model holds, and what it made of a record.
//
// List names a model's pictures, and Draw makes one. A picture computes no part of
// the model: its numbers are the runtime's. Where a model has more than fits, the
// picture keeps what matters most and says at its foot what it left out.
package picture

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime"
)

// Picture is one view of a model, or of one of its variables.
type Picture struct {
	View     string `json:"view"`
	Variable string `json:"variable,omitempty"`
}

// Options are how to draw. Each zero value is the default.
type Options struct {
	// Record says that the machine has run and observed a sound record, to be shown.
	Record bool

	X, Y string // a surface's axes, from among Axes
	Step int    // of the rings, from 1 to Steps; the default is the last

	Earlier *ir.Model // whose terms are drawn faintly behind, as they were before training

	Width, Height int // in pixels; the default height suits the picture
	Dark          bool
}

// The bounds that a picture's width and height are kept within.
const MinSize, MaxSize = 280, 4000

// A scene is what a picture is made from.
type scene struct {
	*runtime.Machine
	Options
	variable *ir.Variable // nil in a view of the whole model
}

type view struct {
	name  string
	suits func(model *ir.Model, v *ir.Variable) bool // v is nil for the whole model
	draw  func(scene) (*page, error)
}

var views = []view{{"terms", hasTerms, drawTerms}}

// List returns the pictures that a model has.
func List(model *ir.Model) (list []Picture) {
	for _, view := range views {
		if view.suits(model, nil) {
			list = append(list, Picture{View: view.name})
		}
		for _, v := range model.Variables {
			if view.suits(model, v) {
				list = append(list, Picture{view.name, v.Name})
			}
		}
	}
	return list
}

// Draw makes a picture of the machine's model, and leaves the machine's record as it is.
func Draw(m *runtime.Machine, p Picture, o Options) (*canvas.Canvas, error) {
	s := scene{m, o, m.Model.Named[p.Variable]}
	i := slices.IndexFunc(views, func(v view) bool { return v.name == p.View && v.suits(m.Model, s.variable) })
	if i < 0 {
		return nil, fmt.Errorf("%s has no such picture", m.Model.Name)
	}
	page, err := views[i].draw(s)
	if err != nil {
		return nil, err
	}
	return page.Canvas, nil
}
