// Package golang prints a plan as a Go package.
//
// Small rule bases become straight-line code on local variables, which the Go
// compiler keeps in registers. Everything else becomes the same table and the
// same kernel call that the interpreter uses. So do the later rule bases of a large
// model, which would take Go minutes to compile: layout.go keeps that budget,
// and compact.go a second one, past which clauses are tables too.
//
// A table is printed by reflection, field by field (literal.go). A new kind of value
// goes in kinds.go. A new engine has a file of its own, and a case in generator.steps.
package golang

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/codegen/internal/bundle"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
	"github.com/fzr-lang/fzr/lang"
)

// Options says what to write.
type Options struct {
	Package        string
	Source         string // the name of the model's file
	Marker         string // the first line of every file
	Explain, Batch bool   // without Batch there is no assembly either
	Compact        bool   // all steps are, however small the model; for tests
}

// Generate returns the files of a model's package.
func Generate(model *plan.Model, options Options) ([]bundle.File, error) {
	g := newGenerator(model, options)
	files, err := g.render("fzr_kernel", []source{{"fzr_model.go", g.modelFile()}, {"fzr_model_test.go", g.testFile()}, {"fzr_tables.go", g.tableFile()}})
	if err != nil || !g.Explain {
		return files, err
	}
	explaining, err := g.render("fzr_explain_kernel", []source{{"fzr_explain.go", g.explainFile()}})
	return append(files, explaining...), err
}

type source struct {
	name string
	file *jen.File // may be nil
}

// render returns some files, and then those with the kernels that they are the first to need.
func (g *generator) render(kernelStem string, sources []source) (files []bundle.File, err error) {
	for _, source := range sources {
		if source.file == nil {
			continue
		}
		var text bytes.Buffer
		if err := source.file.Render(&text); err != nil {
			return nil, fmt.Errorf("generating %s: %w", source.name, err)
		}
		files = append(files, bundle.File{Name: source.name, Content: text.Bytes()})
	}
	kernels, err := g.kernels.Files(kernelStem, g.Marker, g.Package)
	if err != nil {
		return nil, fmt.Errorf("generating the kernels: %w", err)
	}
	return append(files, kernels...), nil
}

// A generator holds what is known of a package while its files are written.
type generator struct {
	Options
	model   *plan.Model
	names   *namer
	kernels *bundle.Bundle
	layout
	compaction
	slotWords  []string             // what each slot holds
	slotNames  []string             // their identifiers, each made when it is first needed
	constants  []bool               // the slots whose names are declared as indexes of the frame
	texts      []plan.Slot          // that a text lies beside
	textNames  map[plan.Slot]string // the identifiers of those texts that are local
	inClaim    map[plan.Slot]bool   // the slots that are local to a test
	terms      termIndex
	storeNames storeNames
	fields     map[*plan.Variable]*field
	factTypes  map[*plan.Relation]*factType
	shared     map[any]string // the variables that hold tables and engines, by what they are for
	helpers    []jen.Code     // functions that follow Eval
	tables     []jen.Code     // declarations for their own file

	fail   func(err jen.Code) jen.Code // leaves the function being written
	work   string                      // the type that owns the frame
	legend *legend.Legend              // nil unless Explain is being written
	term   *plan.Term                  // whose degree is being written, or nil
	inTest bool
	asking bool        // a named query is being written
	infer  *plan.Infer // being written
}

func newGenerator(model *plan.Model, options Options) *generator {
	g := &generator{
		Options: options, model: model, kernels: bundle.New(options.Batch), work: "fzrWork",
		terms: indexTerms(model), fields: map[*plan.Variable]*field{}, factTypes: map[*plan.Relation]*factType{}, shared: map[any]string{},
		texts: textSlots(model), textNames: map[plan.Slot]string{}, inClaim: map[plan.Slot]bool{},
	}
	reserved := []string{"Input", "Output", "State", "Eval", "EvalBatch", "ErrNoValue", "Explain"}
	reserved = slices.AppendSeq(reserved, maps.Values(bundle.PublicNames))
	if g.deduces() {
		reserved = append(reserved, "EvalContext", "ExplainContext", "MaxFacts", "Degree")
	}
	if slices.ContainsFunc(model.Inputs, needsOptional) {
		reserved = append(reserved, bundle.OptionalNames...)
	}
	g.names = newNamer(reserved...)
	g.nameAPI()
	g.nameStore()
	g.slotWords, g.slotNames, g.constants = g.describeSlots(), make([]string, len(model.Slots)), make([]bool, len(model.Slots))
	g.layOut()
	return g
}

func (g *generator) newFile() *jen.File {
	file := jen.NewFile(g.Package)
	file.HeaderComment(g.Marker)
	return file
}

// comment makes one line of comment. The space keeps it from being a directive.
func comment(format string, args ...any) *jen.Statement {
	text := strings.TrimSpace(lang.Printable(fmt.Sprintf(format, args...)))
	if strings.HasPrefix(text, "+build") {
		text = "(" + text + ")"
	}
	return jen.Comment("// " + text)
}

// doc repeats a model's comments in Go.
func doc(comments ...string) *jen.Statement {
	lines := jen.Null()
	for _, text := range comments {
		for line := range strings.Lines(lang.CommentText(text)) {
			lines.Add(comment("%s", line)).Line()
		}
	}
	return lines
}
