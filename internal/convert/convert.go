// Package convert writes a model in another format, and checks that the result loads.
package convert

import (
	"bytes"
	"errors"
	"fmt"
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
func (o Options) cut(whole *plan.Model, target parser.Format) (*plan.Model, lang.Diagnostics, error) {
	for _, name := range o.Only {
		if !isConcluded(whole.Named[name]) {
			return nil, nil, lang.Hinted(fmt.Errorf("no rules conclude %s", lang.Quote(name)), name, concludedNames(whole))
		}
	}
	switch {
	case o.Lossy:
		return fit(whole, o.Only, target)
	case o.Only == nil:
		return whole, nil, nil
	}
	part, err := compiler.Compile(only(whole, o.Only))
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		for _, fault := range faults {
			fault.Hintf("a part holds no facts and no engines; name this value with var, and it becomes an input")
		}
		return nil, nil, faults
	}
	return part, newInputs(whole, part), nil
}

func newInputs(whole, part *plan.Model) (list lang.Diagnostics) {
	for _, input := range part.Inputs {
		if v := whole.Named[input.Name]; v != nil && v.Syntax.Role != lang.Input {
			list = append(list, lang.Warnf(v, "unsupported", "%s becomes an input, which the caller must compute", lang.Quote(v.Name)))
		}
	}
	return list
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
