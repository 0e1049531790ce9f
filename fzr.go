// Package fzr does in a Go program what the fzr command does.
//
//	model, err := fzr.Load("tipper.fzr")
//	…
//	out, err := model.Eval(fzr.Record{"service": 2, "food": 1})
//
// A [Model] takes each record alone, and a [Session] takes a series. Both read a
// [Record], or plain floats for speed. [Model.Explain] says why, [Model.Query] asks about
// facts, [Model.Match] and [Model.Solve] search, and [Model.Train] and [Induce] learn from records.
//
// [Model.EvalJSON] and [Model.ReadFile] take the data that `fzr run` takes. [Model.Check],
// [Model.Test], [Format], [Model.Convert] and [Model.Generate] work on a model's source.
//
// A program whose model is fixed should use `fzr build` instead, which is faster
// and needs only the standard library.
package fzr

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/convert"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Diagnostics is the error of a model that does not compile: a slice of each *Diagnostic.
type Diagnostics = lang.Diagnostics

// Diagnostic is one error or warning: its Pos, its Message, a stable Code, and perhaps a Hint.
type Diagnostic = lang.Diagnostic

// Model is a compiled model. It is safe for concurrent use.
type Model struct {
	program     *runtime.Program
	binder      *data.Binder // which each machine clones
	outputCells []outputCell
	machines    sync.Pool

	options        Options
	machineOptions runtime.Options
	notFloats      error // why floats cannot hold a record
}

type outputCell struct {
	slot    plan.Slot
	noValue error
}

// Load reads a model file in any supported format, and the models that it uses.
func Load(path string) (*Model, error) {
	return compile(parser.Load(path, nil))
}

// LoadFS is Load from a file system, such as an embed.FS. The model can use no file outside it.
func LoadFS(files fs.FS, name string) (*Model, error) {
	open := parser.FromFS(files)
	file, err := open(".", name)
	if err == nil {
		err = parser.Resolve(file, open)
	}
	return compile(file, err)
}

// Parse reads a model from memory. The name's extension gives its format. The
// model can use the standard modules, and reads no file: for a side file, see LoadFS.
func Parse(name string, source []byte) (*Model, error) {
	file, err := parser.Read(name, bytes.NewReader(source), nil)
	if err == nil {
		file.Source.Folder, err = embed.FS{}, parser.Resolve(file, nil) // an empty folder
	}
	return compile(file, err)
}

func compile(file *lang.File, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(file)
	if err != nil {
		return nil, err
	}
	return newModel(runtime.NewProgram(compiled), Options{})
}

func newModel(program *runtime.Program, options Options) (*Model, error) {
	m := &Model{program: program, binder: data.NewBinder(program.Model), options: options}
	m.machineOptions = runtime.Options{MaxFacts: options.MaxFacts, Jobs: options.Jobs, Seed: options.Seed}
	m.binder.Skip = data.NoteSkipped(m.notef)
	for _, warning := range program.Model.File.AllWarnings() {
		m.notef("%v", warning)
	}
	m.machines.New = func() any { return m.newMachine() }
	if options.Store != nil {
		m.binder.Store, m.binder.ByName, m.machineOptions.Facts = options.Store.facts, true, options.Store.facts
		m.binder.Required = m.binder.Lacking()
	}
	if len(m.binder.Required) > 0 {
		m.binder.Unlisted = data.Unsupplied(m.binder.Required[0])
	}
	for _, v := range slices.Concat(program.Model.Inputs, program.Model.Outputs) {
		if !v.Kind.InCells() {
			m.notFloats = fmt.Errorf("floats cannot hold %s; use a Record", lang.Quote(v.Name))
		}
	}
	for _, output := range program.Model.Outputs {
		noValue := fmt.Errorf("%s has %w", lang.Quote(output.Name), ErrNoValue)
		for i := range plan.Slot(output.Cells()) {
			m.outputCells = append(m.outputCells, outputCell{output.Value + i, noValue})
		}
	}
	return m, nil
}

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

// ConvertOptions are the --only and --lossy of fzr convert.
type ConvertOptions = convert.Options

// Convert returns the text that fzr convert would write to a path, whose extension names
// the format. It writes nothing. What the format cannot express is an error. Any models
// that this one uses must be on disk.
func (m *Model) Convert(path string, options ConvertOptions) (text []byte, warnings Diagnostics, err error) {
	return convert.To(path, m.program.Model, nil, options)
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
