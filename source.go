package fzr

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/convert"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Check returns the warnings of fzr check: unused names, rules that are duplicate,
// contradictory or can never fire, and inputs for which an output has no value.
func (m *Model) Check() Diagnostics { return lint.Check(m.program.Model) }

// Test runs the model's own tests, and fails if it has none, as fzr test does. The
// error of tests that fail is a Diagnostics.
func (m *Model) Test() error {
	tests := m.program.Model.Tests
	if len(tests) == 0 {
		return errors.New("the model has no tests")
	}
	var failures Diagnostics
	for _, test := range tests {
		failures = append(failures, m.program.Test(test)...)
	}
	return failures.Err()
}

// Format lays out .fzr text as fzr fmt does. The text need only parse. The name is for messages.
func Format(name string, source []byte) ([]byte, error) {
	if named, _ := parser.FormatOf(name); named.Extension != ".fzr" {
		return nil, fmt.Errorf("%s is not a .fzr file, and Format lays out no other format; see Convert", name)
	}
	file, err := parser.Read(name, bytes.NewReader(source), nil)
	if err != nil {
		return nil, err
	}
	return lang.Format(file), nil
}

// Convert returns the text that fzr convert would write to a path, whose extension names
// the format. It writes nothing. What the format cannot express is an error. Any models
// that this one uses must be on disk.
func (m *Model) Convert(path string) (text []byte, warnings Diagnostics, err error) {
	return convert.To(path, m.program.Model, nil)
}

// File is the Name and the Content of one file of a generated package.
type File = codegen.File

// Part is something that a generated package can do without: "explain" or "batch".
type Part = codegen.Part

// Generate returns the Go package that fzr build would write, less the parts that are listed.
// The model's Options are no part of it.
func (m *Model) Generate(ctx context.Context, pkg string, without ...Part) ([]File, error) {
	model, err := runtime.Preground(m.program.Model, runtime.Options{Context: ctx})
	if err != nil {
		return nil, err
	}
	return codegen.Generate(model, pkg, without...)
}
