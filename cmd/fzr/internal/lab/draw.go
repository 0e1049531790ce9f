package lab

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

const (
	maxPictures = 200 // in a request; the page asks for those in sight
	pictureTime = 3 * time.Second
)

// An offer is a picture that a model has.
type offer struct {
	picture.Picture
	Axes   []string `json:"axes,omitempty"`
	HasMap bool     `json:"hasMap,omitempty"` // of a surface
}

func offers(model *plan.Model) []offer {
	list, pictures := []offer{}, picture.List(model)
	for _, p := range pictures {
		if v := model.Named[p.Variable]; p.View == "output" && v.Kind == plan.Category && v.Syntax.Role == lang.Output {
			continue // the page has its degrees beside its value
		}
		next := offer{Picture: p, HasMap: p.View == "surface" && slices.Contains(pictures, picture.Picture{View: "map", Variable: p.Variable})}
		if p.View == "surface" || p.View == "clusters" {
			next.Axes = picture.Axes(model, p.Variable)
		}
		list = append(list, next)
	}
	return list
}

// A frame is the room that the page has for a picture.
type frame struct {
	Width, Height int
	Dark          bool
}

func (f frame) options() picture.Options {
	return picture.Options{Width: f.Width, Height: f.Height, Dark: f.Dark}
}

// A pictureRequest is a picture that the page wants.
type pictureRequest struct {
	picture.Picture
	frame
	X, Y string
	Step int
}

// A drawing is a picture, or why there is none.
type drawing struct {
	SVG   string `json:"svg,omitempty"`
	Fault string `json:"fault,omitempty"`
}

func (f frame) chart(c picture.Chart) drawing { return drawing{SVG: string(c.Draw(f.options()).SVG())} }

// draw gives each picture a time of its own, so that a slow one costs only itself.
func draw(ctx context.Context, machine *runtime.Machine, requests []pictureRequest, hasRecord bool, earlier *plan.Model) ([]drawing, error) {
	if len(requests) > maxPictures {
		return nil, fmt.Errorf("a request is limited to %d pictures", maxPictures)
	}
	drawings := make([]drawing, len(requests))
	for i, w := range requests {
		if err := ctx.Err(); err != nil {
			drawings[i].Fault = errorText(err, answerTime)
			continue
		}
		options := w.options()
		options.X, options.Y, options.Step, options.Record, options.Earlier = w.X, w.Y, w.Step, hasRecord, earlier
		var cancel context.CancelFunc
		machine.Options.Context, cancel = context.WithTimeout(ctx, pictureTime)
		if canvas, err := picture.Draw(machine, w.Picture, options); err != nil {
			drawings[i].Fault = errorText(err, pictureTime)
		} else {
			drawings[i].SVG = string(canvas.SVG())
		}
		cancel()
	}
	return drawings, nil
}
