// Package convert writes a model in another format, and checks that the result loads.
package convert

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// Extensions lists the formats that can be written, for a message.
func Extensions() string {
	var extensions []string
	for _, f := range parser.Formats {
		if f.Write != nil {
			extensions = append(extensions, f.Extension)
		}
	}
	return strings.Join(extensions, ", ")
}

// CanWrite reports whether a path names a format that can be written. "-" stands for .fzr.
func CanWrite(path string) bool {
	target, listed := parser.FormatOf(path)
	return (listed || path == "-") && target.Write != nil
}

// Options choose what is written of a model that a format cannot hold whole.
type Options struct {
	Only  []string // variables that rules conclude: just their rules are written, and what those read becomes an input
	Lossy bool     // leave out what the format lacks, with a warning for each loss
}

// To returns the text that a file at a path must have to hold the model. The models
// that it uses are on disk, in an encoding, which is nil for UTF-8.
func To(path string, model *plan.Model, enc encoding.Encoding, options Options) (text []byte, warnings lang.Diagnostics, err error) {
	if !CanWrite(path) {
		return nil, nil, fmt.Errorf("%q has none of the extensions %s", path, Extensions())
	}
	target, _ := parser.FormatOf(path)
	model, losses, err := options.cut(model, target)
	if err != nil {
		return nil, nil, err
	}
	moved := *model
	if moved.File, err = parser.Moved(model.File, path); err != nil {
		return nil, nil, err
	}
	if text, warnings, err = target.Write(&moved); err != nil {
		return nil, nil, err
	}
	if err := loads(path, text, enc); err != nil { // another spelling can take a model past a limit
		return nil, nil, fmt.Errorf("%s cannot hold this model, since the result would not load: %s", target.Extension, err.Error())
	}
	return text, append(losses, warnings...), nil
}

// cut returns the part of a model that is to be written, and lists how it differs.
func (o Options) cut(whole *plan.Model, target parser.Format) (part *plan.Model, losses lang.Diagnostics, err error) {
	if part = whole; o.Only != nil {
		if part, err = only(whole, o.Only); err != nil {
			return nil, nil, err
		}
	}
	chosen := part
	if o.Lossy {
		if part, losses, err = fit(chosen, target); err != nil {
			return nil, nil, err
		}
	}
	return part, slices.Concat(newInputs(whole, part), losses, lacking(chosen, part, losses)), nil
}

func loads(path string, text []byte, enc encoding.Encoding) error {
	file, err := parser.Read(path, bytes.NewReader(text), nil)
	if err == nil {
		err = parser.Resolve(file, parser.FromDisk(enc))
	}
	if err == nil {
		_, err = compiler.Compile(file)
	}
	return err
}
