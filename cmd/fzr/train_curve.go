package main

import (
	"bytes"
	"math"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/safefile"
	"github.com/fzr-lang/fzr/internal/train"
)

// A learningCurve gathers the error after each epoch, for --curve.
type learningCurve struct {
	path   string
	series []picture.Series
}

func (c *learningCurve) check() error {
	if extension := strings.ToLower(filepath.Ext(c.path)); c.path != "" && extension != ".svg" && extension != ".png" {
		return usagef("--curve names an .svg or a .png file")
	}
	return nil
}

// add starts another curve where another stage starts, or the epochs start again.
func (c *learningCurve) add(p train.Progress) {
	if c.path == "" || math.IsNaN(p.Error) {
		return
	}
	if n := len(c.series); n == 0 || c.series[n-1].Name != p.Stage || float64(p.Done) <= c.series[n-1].X[len(c.series[n-1].X)-1] {
		c.series = append(c.series, picture.Series{Name: p.Stage})
	}
	last := &c.series[len(c.series)-1]
	last.X, last.Y = append(last.X, float64(p.Done)), append(last.Y, p.Error)
}

// files returns the picture, if one is wanted and there is anything to draw.
func (c *learningCurve) files() ([]safefile.Content, error) {
	if c.path == "" {
		return nil, nil
	}
	if c.series == nil {
		notef("this training measures no error by epoch, so %s is not written", c.path)
		return nil, nil
	}
	var out bytes.Buffer
	err := writeDrawing(&out, c.path, picture.Chart{Title: "Learning curve", X: "epoch", Y: "error", Series: c.series}.Draw(picture.Options{}))
	return []safefile.Content{{Path: c.path, Bytes: out.Bytes()}}, err
}
