// Package compiler turns a syntax tree into a plan. [Compile] goes through these phases,
// each in a package under internal:
//
//  1. link makes one list of statements of a model and those that it uses.
//  2. check declares every variable, term and relation, and each engine declares its block.
//  3. check defines each variable when it is first needed: by a formula, by rules, or by an
//     engine. As much of a relation is deduced as is read, when it is read. So the steps come out in
//     dependency order.
//  4. check lowers the tests, and sets aside the steps that only an explanation needs.
//
// The engines are hopfield, patterns, process and resonance. Each sees only what check
// exports. The other packages see only the plan: defuzzify and ruleindex make the tables of
// fuzzy rules, and magic narrows clauses to what is asked of them.
//
// A fault is recorded and the work goes on, so one run reports them all. [Query] plans a
// question in place of the outputs. [Resolve] runs the same checks, and keeps what each
// name was found to refer to.
package compiler

import (
	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/hopfield"
	"github.com/fzr-lang/fzr/compiler/internal/link"
	"github.com/fzr-lang/fzr/compiler/internal/patterns"
	"github.com/fzr-lang/fzr/compiler/internal/process"
	"github.com/fzr-lang/fzr/compiler/internal/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// engines has an entry for each of stdlib.Engines.
var engines = check.Engines{
	"hopfield":  hopfield.Declare,
	"patterns":  patterns.Declare,
	"process":   process.Declare,
	"resonance": resonance.Declare,
}

// Compile checks a model and plans its evaluation. Its error is a lang.Diagnostics.
func Compile(file *lang.File) (*plan.Model, error) {
	c := check.New(engines)
	if link.Declare(c, file, nil) {
		c.DefineAll()
	}
	if err := c.Faults.Err(); err != nil {
		return nil, err
	}
	return c.Model, nil
}

// Query plans a question about a model that compiles. The plan reads only the
// inputs and relations that the question needs, and
// deduces only the facts that its constants can lead to. Its error is a lang.Diagnostics.
func Query(file *lang.File, literals []lang.Expr, forProofs bool) (*plan.Query, error) {
	c := check.New(engines)
	if !link.Declare(c, file, literals) {
		return nil, c.Faults.Err()
	}
	query := c.Query(literals, forProofs)
	return query, c.Faults.Err()
}

// Literal reads a value for a variable as a test's `given` does, and returns its
// cells. Its error is a lang.Diagnostics.
func Literal(of *plan.Variable, e lang.Expr) ([]float64, error) {
	c := check.New(nil)
	cells := c.ValueFor(of, e)
	return cells, c.Faults.Err()
}

// Samples reads a signal as a test's `given` does. Its error is a lang.Diagnostics.
func Samples(of *plan.Variable, e lang.Expr) ([]float64, error) {
	c := check.New(nil)
	samples := c.Samples(of, e)
	return samples, c.Faults.Err()
}

// SideEnding is how the name of a resonance block's side file ends: with a digest of its content.
func SideEnding(data []byte) string { return resonance.SideEnding(data) }

// Names says what each name in a file refers to.
type Names struct {
	Model    *plan.Model            // for its declarations; it cannot be run
	Modules  map[string]*plan.Model // likewise, of the models that it uses, by alias
	Mentions []symbol.Mention       // in source order, with the declarations
	Symbols  []*symbol.Symbol       // with those of used models that it depends on
	Bindings []symbol.Binding
}

// Resolve checks a model, faulty or not, to learn what each name refers to.
// The file must have been through Qualify or Compile.
func Resolve(file *lang.File) *Names {
	c := check.New(engines)
	modules := c.Resolve(file)
	return &Names{c.Model, modules, c.Record.Mentions(file), c.Record.Symbols(), c.Record.Bindings}
}

// Qualify joins each `alias.member` into one name, here and in the used models. That is all
// that Compile and Resolve change in a tree, so goroutines can then share it.
func Qualify(file *lang.File) {
	aliases := map[string]bool{}
	for use := range file.Uses() {
		if aliases[use.Alias.Text] = true; use.Model != nil {
			Qualify(use.Model.File)
		}
	}
	if len(aliases) == 0 {
		return
	}
	lang.Rewrite(file.Statements, func(e lang.Expr) lang.Expr {
		if attribute, ok := e.(*lang.Attribute); ok && aliases[attribute.Of.Text] {
			return lang.Qualified(attribute.Of, attribute.Name)
		}
		return e
	})
}
