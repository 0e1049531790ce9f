// Package plan is a compiled model: its variables, and a plan of steps that fill a
// frame of float64 slots. The interpreter walks the plan and the generator
// prints it. All mathematics is already done, and stands in the kernels' tables.
//
// Each slot is written by one step, before any step reads it. Expressions name their
// operations by the rows of package op, and kind.go has a row for each kind of value.
//
// Both back ends derive two things from a plan: package legend makes the tables that
// explain it, and package vectorise its form for batches.
package plan

import (
	"iter"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/lang"
)

// Model is the whole of a compiled model.
type Model struct {
	Name       string
	File       *lang.File
	Statements []lang.Statement // the file's, then those that are Linked from the models that it uses
	Variables  []*Variable      // in declaration order, like the next two
	Inputs     []*Variable      // their Given cells are the first slots of the frame
	Outputs    []*Variable      // with one for each output relation, which is not among the Variables
	Named      map[string]*Variable
	Rules      []*Rule
	Tests      []*Test
	Promises   []*Promise
	Promised   Promised

	Relations []*Relation
	Facts     *facts.Schema // its constants and the source's facts; nil if it has no use for them
	// How many a database and an interpreter must have room for.
	Tasks, Folds, Registers int

	Slots        []string // what each holds, in the model's words; "" for scratch
	Texts        []Slot   // beside which a step leaves a text
	One          Slot     // holds 1 and pads the rows of tables; -1 if none needs it
	Unbounded    bool     // a condition may leave 0..1, since it is a plain sum of degrees
	Memories     []Memory
	Steps        []Step // all that outputs, faults and tests depend on
	Details      []Step // the degrees that only an observer needs, to run after Steps
	ExplainSteps []Step // the Steps before any network was ground ahead, which an explanation runs; or nil
}

// InputCells is the number of slots that a record fills.
func (m *Model) InputCells() (n int) {
	for _, input := range m.Inputs {
		n += input.Cells()
	}
	return n
}

// Relation finds a relation that the model can name, or returns nil.
func (m *Model) Relation(name string) *Relation {
	for _, r := range m.Relations {
		if r.Name == name && !r.Hidden {
			return r
		}
	}
	return nil
}

// InputRelations lists the relations that a record or a file can give facts of.
func (m *Model) InputRelations() []*Relation {
	return slices.DeleteFunc(slices.Clone(m.Relations), func(r *Relation) bool { return r.Role != lang.Input })
}

// Counts reports whether a sum or a count takes the rows of an input relation.
func (m *Model) Counts(r *Relation) bool {
	return r.Role == lang.Input && r.Stored != nil && m.Facts.Tables[r.Stored.Number].Counted
}

// AwaitsFacts reports whether the model reads an input relation of which its
// source holds no fact. To take that for empty unasked would let `not revoked(U)`
// admit everyone.
func (m *Model) AwaitsFacts(r *Relation) bool {
	return r.Role == lang.Input && r.Stored != nil && len(m.Facts.Tables[r.Stored.Number].Degrees) == 0
}

// Claims yields the claims of all tests.
func (m *Model) Claims() iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for _, test := range m.Tests {
			for _, record := range test.Records {
				for _, claim := range record.Claims {
					if !yield(claim) {
						return
					}
				}
			}
		}
	}
}

// Variable is an input, an output or a step between them.
type Variable struct {
	lang.Pos   // of its name
	Name       string
	Column     string // in data files
	Syntax     *lang.Variable
	Kind       Kind
	Elements   []string
	Low, High  float64 // infinite where there is no range
	Terms      []*Term // a category's are its elements
	Optional   bool    // as an input it may be absent, perhaps to take its default
	RefusesFar bool    // a number far outside its range is a fault
	Symmetric  bool    // its terms mirror one another about its Middle
	Default    lang.Expr
	Constant   Expr           // the Const that its formula folds to, or nil
	Otherwise  string         // the element that a category takes any other text for, or ""
	Time       *clock.Reading // nil unless it is a number that is declared a time
	Ring       int            // 0 for what no rule precedes
	Infer      *Infer         // nil unless rules conclude it
	Decision   *Decision      // nil unless a crisp decision table does, alone or as rules

	Engine     string // the name of the one that defines it, or ""
	Open       bool   // a category whose elements an engine may yet find in the data
	Attributes []Attribute
	Relations  []*Relation

	Points  int  // of a curve
	IsClock bool // a signal of timestamps
	Implied bool // an input that an engine adds, and the source does not declare

	Given Slot // the first cell, before the default applies
	Value Slot // the first cell
	Crisp Slot // a number's value as expressions read it
	Seen  Slot // that number as terms see it, perhaps clamped
}

// Middle is that of the range, or 0 if there is none.
func (v *Variable) Middle() float64 {
	if math.IsInf(v.High-v.Low, 0) {
		return 0
	}
	return v.Low/2 + v.High/2
}

// Term is a word that describes a variable.
type Term struct {
	lang.Pos
	Name     string
	Variable *Variable
	Degree   Slot // as rules read it
	Used     bool // by a rule or an expression

	Shape   fuzzy.Shape // nil unless it is a fixed set on a range
	Corners []float64   // of that set
	AsGiven bool        // the set is crisp, and so sees the number before any clamp

	Lower, Upper fuzzy.Shape // the bounds of a type-2 set, whose Shape is midway
	Degrees      []float64   // by element, of a discrete set
	Syntax       lang.Expr   // nil for an element or a bare name
}

// Sees is the slot of the number that the term is applied to.
func (t *Term) Sees() Slot {
	if t.AsGiven {
		return t.Variable.Crisp
	}
	return t.Variable.Seen
}

// Rule is a rule as written. An else, a cell of a grid and a row of a decision table are spelled out as plain rules.
type Rule struct {
	Written    lang.Statement   // the else or the row that it stands for, or nil
	Passed     []lang.Statement // the branches before it, which its first Conditions deny
	Syntax     *lang.Rule
	Group      *lang.RuleGroup // nil at the top level
	Conditions []Condition     // the operands of its outermost `and`
	Ring       int
}

// Concluded returns the variable of a compiled rule's conclusion, and what follows its `=`, if any.
func Concluded(conclusion lang.Expr) (variable string, value lang.Expr) {
	if is, ok := conclusion.(*lang.Is); ok {
		return lang.Unparen(is.Subject).(*lang.Name).Text, nil
	}
	equation := conclusion.(*lang.Binary)
	return equation.X.(*lang.Name).Text, equation.Y
}

// Condition is a part of a rule. Its degree is 0 where it is unknown.
type Condition struct {
	Syntax lang.Expr
	Degree Slot

	// Where Term is set, the degree is 0 unless the Seen slot of its variable
	// lies from Low up to, and not at, High.
	Term      *Term
	Low, High float64
}

// Test is a run of records from a fresh state.
type Test struct {
	lang.Pos
	Name    string
	Records []TestRecord
}

// MostSteps is the longest that a record can be held.
const MostSteps = 10_000_000

// TestRecord is a `given` with the claims that follow it.
type TestRecord struct {
	lang.Pos
	Record
	Steps   int // for which it is held before the claims are weighed
	Claims  []Claim
	Refused bool // it must be a fault, and has no claims
}

// Claim holds if each of Got lies Within of its Want.
type Claim struct {
	Syntax     *lang.Claim
	Asks       []*Ask     // fill slots that Got reads
	Operations []*Operate // and then these do
	Got        []Expr
	Want       []float64
	Within     float64

	IsTruth bool // it is no equation, and Got is 1 where it holds
}

// Record is what a model is given for one evaluation. The binder in internal/data
// makes it from any origin, the compiler makes those of tests, and a machine takes it.
type Record struct {
	Cells   []float64               // each input's start at its Given slot, and NaN is no value
	Names   []string                // the text of each input declared `: name`, at its Given slot; nil if none has had one
	Signals map[*Variable][]float64 // the samples of each signal, with NaN for a gap
	Facts   []Fact                  // all of input relations
}

// NewRecord returns a record in which no input has a value.
func (m *Model) NewRecord() Record {
	return Record{Cells: slices.Repeat([]float64{math.NaN()}, m.InputCells())}
}

// CellsOf returns an input's cells.
func (r *Record) CellsOf(input *Variable) []float64 { return r.Cells[input.Given:][:input.Cells()] }

// SetName gives an input declared `: name` its text. The empty text is no value.
func (r *Record) SetName(input *Variable, text string) {
	if r.Names == nil {
		r.Names = make([]string, len(r.Cells))
	}
	if r.Names[input.Given], r.Cells[input.Given] = text, 0; text == "" {
		r.Cells[input.Given] = math.NaN()
	}
}

// Name returns what SetName gave an input.
func (r *Record) Name(input *Variable) string {
	if r.Names == nil {
		return ""
	}
	return r.Names[input.Given]
}

// SetSignal gives a signal its samples, which it does not copy. Without any it has no value.
func (r *Record) SetSignal(input *Variable, samples []float64) {
	if r.Signals == nil {
		r.Signals = map[*Variable][]float64{}
	}
	if r.Signals[input], r.Cells[input.Given] = samples, float64(len(samples)); len(samples) == 0 {
		r.Cells[input.Given] = math.NaN()
	}
}

// Clone returns a copy that stays as it is when the record is filled again.
func (r *Record) Clone() Record {
	clone := Record{slices.Clone(r.Cells), slices.Clone(r.Names), maps.Clone(r.Signals), slices.Clone(r.Facts)}
	for i := range clone.Facts {
		clone.Facts[i].Args = slices.Clone(clone.Facts[i].Args)
	}
	return clone
}

// Mentioned lists the variables that an expression reads in its own record.
func (m *Model) Mentioned(e lang.Expr) (list []*Variable) {
	constants := map[lang.Expr]bool{} // arguments that only look like variables
	lang.Inspect(e, func(e lang.Expr) bool {
		name, _ := e.(*lang.Name)
		switch e := e.(type) {
		case *lang.Attribute:
			name = e.Of
		case *lang.Call:
			if r := m.Relation(e.Func.Text); r != nil && len(r.Columns) == len(e.Args) {
				for i, arg := range e.Args {
					constants[arg] = !r.Columns[i].IsNumber
				}
			}
			return e.Func.Text != "previous"
		}
		if name != nil {
			v := m.Named[name.Text]
			if v != nil && (v.Kind == Name || !constants[name]) && !slices.Contains(list, v) {
				list = append(list, v)
			}
		}
		return true
	})
	return list
}

// FileOf names the file of a position, as seen from the model's own, for which it is "".
func (m *Model) FileOf(at lang.Pos) string {
	own, path := "", at.Path()
	if m.File.Source != nil {
		own = m.File.Source.Path
	}
	if path == own {
		return ""
	}
	isStandard := filepath.Ext(path) == "" // a module such as std/graph
	if relative, err := filepath.Rel(filepath.Dir(own), path); err == nil && !isStandard {
		return filepath.ToSlash(relative)
	}
	return path
}

// Cite says where a node stands: "line 3", or "line 3 of brakes.fis".
func (m *Model) Cite(node lang.Node) string {
	return lang.Printable(spell.Line(m.FileOf(node.Position()), node.Position().Line()))
}

// Label names a statement or an expression in a record's fault.
func (m *Model) Label(node lang.Node) string {
	return "`" + lang.Printable(lang.Text(node)) + "` (" + m.Cite(node) + ")"
}
