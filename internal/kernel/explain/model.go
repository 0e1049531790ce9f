package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Model is what the slots of a frame stand for.
type Model struct {
	Variables []Variable // inputs first; other tables name them by their places
}

// Variable is a variable, or a relation that no engine defines.
type Variable struct {
	Name     string
	Quoted   string // as it is written
	Ring     int
	Kind     Kind
	Speller  Speller // of a number that is not written as one, or nil
	Shown    Shown
	Elements []string // as they are written
	Terms    []Term
	Cells    int

	Given, Value, Crisp, Seen int32 // slots

	Relations []int    // that hold its facts
	Reads     []int32  // variables that its terms read
	Default   []int32  // and those that its default does
	Recalls   []Recall // what it reads of the record before
	Cause     Cause    // nil for an input
}

// Speller writes a number as what it stands for, such as a time.
type Speller interface{ Spell(x float64) string }

// Recall is a variable's previous value.
type Recall struct {
	Variable int32
	Slot     int32 // the first of its cells
}

// Term is a word that describes a variable.
type Term struct {
	Name   string // as it is written
	Degree int32  // a slot
}

// Kind is how a value is written.
type Kind uint8

// The kinds.
const (
	AsNumber Kind = iota
	AsElement
	AsList
	AsFuzzyNumber
	AsName // the Trace keeps its text
	AsFacts
	AsRelation // which has no slots
	AsSignal   // the Trace keeps its description
)

// Shown says when a variable has a finding.
type Shown uint8

// The choices.
const (
	Always Shown = iota
	IfGiven
	IfNeeded // by another finding
)

// Cause is what gives a variable its value.
type Cause interface {
	// Explain adds to a finding that already says what the value is.
	Explain(s *Subject)
}

// Formula is the Cause of a variable that is computed.
type Formula struct {
	Text  string
	Reads []int32 // variables
	Asks  []int32 // the atoms and aggregates in it
}

// Explain implements Cause.
func (f *Formula) Explain(s *Subject) {
	if s.Has(s.Variable.Given) {
		s.Finding.Summary += ", from " + f.Text
	} else if lacking := s.Lacking(f.Reads); lacking != "" {
		s.Finding.Summary += ": " + lacking
	} else if wanting := s.wanting(f.Asks); wanting != "" {
		s.Finding.Summary += ": " + wanting
	} else {
		s.Finding.Summary += ": no fact gives it one"
	}
	s.Rest(f.Reads...)
	s.Answer(f.Asks)
}

// Trace is one evaluation as an explanation sees it. It can serve the next one too.
type Trace struct {
	Model *Model
	Frame []float64
	Kept  []any    // by variable, what its step left for its Cause
	Texts []string // by slot, where a name lies beside it
	Facts Facts    // nil if the model has none

	rests []int32 // of the finding that is being made
}

// Facts is the record's database.
type Facts interface {
	// Knows reports whether a relation has a value: all of its facts, or some at least.
	Knows(relation int) bool
	// List spells the strongest few facts of some relations.
	List(relations []int, format func(float64) string) string
	// Answer explains an atom or an aggregate that stands outside any clause.
	Answer(ask int32) Proof
	// Wanting says why a relation that such a question reads is incomplete, or returns "".
	Wanting(ask int32) string
}

// NewTrace returns the trace of the evaluations in a frame.
func NewTrace(model *Model, frame []float64) *Trace {
	return &Trace{Model: model, Frame: frame, Kept: make([]any, len(model.Variables))}
}

// Has reports whether a slot has a value.
func (t *Trace) Has(slot int32) bool { return !math.IsNaN(t.Frame[slot]) }

func (t *Trace) hasValue(v *Variable) bool {
	if v.Kind == AsRelation {
		return t.Facts.Knows(v.Relations[0])
	}
	return t.Has(v.Value)
}

// Describe says what a variable's value is: "tip = 7.01506".
func (t *Trace) Describe(variable int32, format func(float64) string) string {
	return t.describe(&t.Model.Variables[variable], t.Kept[variable], format)
}

func (t *Trace) describe(v *Variable, evidence any, format func(float64) string) string {
	name, cells := v.Quoted, t.Frame[v.Value:][:v.Cells]
	switch {
	case !t.hasValue(v):
		return name + " has no value"
	case v.Kind == AsName:
		return name + " = " + spell.Text(t.Texts[v.Value])
	case v.Speller != nil:
		return name + " = " + v.Speller.Spell(cells[0])
	case v.Kind == AsSignal:
		return name + " = " + evidence.(string)
	case v.Kind == AsFacts, v.Kind == AsRelation:
		return name + " = " + t.Facts.List(v.Relations, format)
	case v.Kind == AsElement:
		return name + " = " + v.Elements[int(cells[0])]
	case v.Kind == AsNumber, v.Kind == AsFuzzyNumber && cells[0] == cells[3]:
		return name + " = " + format(cells[0])
	}
	return name + " = " + spell.List(cells, format)
}

// Lacking names those of some variables that have no value.
func (t *Trace) Lacking(variables []int32) string {
	var parts []string
	for _, variable := range variables {
		if !t.hasValue(&t.Model.Variables[variable]) {
			parts = append(parts, t.Describe(variable, spell.Value))
		}
	}
	return strings.Join(parts, " and ")
}

// Rest notes that the finding being made rests on some variables.
func (t *Trace) Rest(variables ...int32) { t.rests = append(t.rests, variables...) }

// Explanation explains the evaluation, which must have succeeded.
func (t *Trace) Explanation() (explanation Explanation) {
	begun := make([]bool, len(t.Model.Variables))
	var add func(variable int32)
	add = func(variable int32) {
		if begun[variable] {
			return
		}
		begun[variable] = true
		finding, rests := t.finding(variable)
		for _, other := range rests {
			add(other)
		}
		explanation = append(explanation, *finding)
	}
	for i := range t.Model.Variables {
		if v := &t.Model.Variables[i]; v.Shown == Always || v.Shown == IfGiven && t.hasValue(v) {
			add(int32(i))
		}
	}
	slices.SortStableFunc(explanation, func(a, b Finding) int { return a.Ring - b.Ring })
	return explanation
}

// Subject is a variable while it is being explained.
type Subject struct {
	*Trace
	Variable *Variable
	Evidence any // what its step has kept
	Finding  *Finding
}

// finding explains one variable, and lists the others that it rests on.
func (t *Trace) finding(variable int32) (*Finding, []int32) {
	v := &t.Model.Variables[variable]
	finding := &Finding{Variable: v.Name, Ring: v.Ring, Summary: t.Describe(variable, spell.Value)}
	s := &Subject{t, v, t.Kept[variable], finding}
	t.rests = append(t.rests[:0], v.Reads...)
	hasValue := v.Kind != AsRelation && t.Has(v.Value)
	if v.Kind != AsRelation && !t.Has(v.Given) {
		if t.Rest(v.Default...); hasValue {
			finding.Summary += ", by default"
		}
	}
	if v.Cause != nil {
		v.Cause.Explain(s)
	}
	for _, recall := range v.Recalls {
		before := t.Model.Variables[recall.Variable]
		before.Quoted, before.Value = "previous("+before.Quoted+")", recall.Slot
		finding.Details = append(finding.Details, t.describe(&before, nil, spell.Value))
	}
	if hasValue && math.Abs(t.Frame[v.Seen]-t.Frame[v.Crisp]) > 0 {
		finding.Summary += ", seen as " + spell.Value(t.Frame[v.Seen])
	}
	if hasValue && v.Kind != AsElement {
		s.AddDegrees()
	}
	slices.Sort(t.rests)
	rests := slices.DeleteFunc(slices.Compact(slices.Clone(t.rests)), func(other int32) bool { return other == variable })
	for _, other := range rests {
		finding.RestsOn = append(finding.RestsOn, t.Model.Variables[other].Name)
	}
	return finding, rests
}

// AddDegrees lists the strongest of the variable's terms. A Cause that grades the
// elements of a category calls it, and for any other kind that is done already.
func (s *Subject) AddDegrees() {
	const shown = 4
	degree := func(term Term) float64 { return s.Frame[term.Degree] }
	terms := slices.DeleteFunc(slices.Clone(s.Variable.Terms), func(term Term) bool { return !(degree(term) > 0) })
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(degree(b), degree(a)) })
	var parts []string
	for i := 0; i < min(len(terms), shown) && degree(terms[i]) >= degree(terms[0])*faint; i++ {
		parts = append(parts, terms[i].Name+" "+spell.Degree(degree(terms[i])))
	}
	if parts != nil {
		s.Finding.Summary += " (" + strings.Join(parts, ", ") + ")"
	}
}

// Read is Rest for a block, whose clauses the finding does not show. It names the variables.
func (s *Subject) Read(variables []int32) {
	var names []string
	for _, variable := range variables {
		names = append(names, s.Model.Variables[variable].Quoted)
	}
	if s.Rest(variables...); names != nil {
		s.Finding.Details = append(s.Finding.Details, "it reads "+strings.Join(names, ", "))
	}
}

func (s *Subject) wanting(asks []int32) string {
	for _, ask := range asks {
		if wanting := s.Facts.Wanting(ask); wanting != "" {
			return wanting
		}
	}
	return ""
}

// Answer adds the proof or the result of some atoms and aggregates.
func (s *Subject) Answer(asks []int32) {
	for _, ask := range asks {
		s.Finding.Proofs = append(s.Finding.Proofs, s.Facts.Answer(ask))
	}
}
