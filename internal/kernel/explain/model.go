package explain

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
	AsName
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
	} else {
		s.Finding.Summary += ": no fact gives it one"
	}
	s.Rest(f.Reads...)
	s.Answer(f.Asks)
}
