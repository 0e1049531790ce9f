package fzr

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Fact is a row of a relation. It is certain unless With gives it a degree.
type Fact struct {
	Relation string
	Args     []any // a string for a text column, and any Go number for one of numbers

	degree float64
	graded bool
	denied bool
}

// NewFact returns a certain fact.
func NewFact(relation string, args ...any) Fact { return Fact{Relation: relation, Args: args} }

// With returns the fact with a degree in 0..1. Degree 0 is absence.
func (f Fact) With(degree float64) Fact {
	if f.degree, f.graded = degree, degree != 1; !f.graded {
		f.degree = 0 // so that equal facts compare equal
	}
	return f
}

// Not returns the fact as one that is known to be false. To rules and clauses it
// is absent, but it contradicts a fuzzy pattern that asks for it.
func (f Fact) Not() Fact {
	f.degree, f.graded, f.denied = 0, true, true
	return f
}

// Degree returns the fact's degree.
func (f Fact) Degree() float64 {
	if f.graded {
		return f.degree
	}
	return 1
}

// Options are what all records of a model share.
type Options struct {
	// Facts hold for every record. What follows from them alone is deduced once
	// for each goroutine, and not for each record.
	Facts []Fact
	// MaxFacts is how many facts one record may derive; 0 means 50 million.
	MaxFacts int
}

// With returns the model with these options, in place of any that it has.
func (m *Model) With(options Options) (*Model, error) {
	return newModel(m.program, options)
}

// share stores the facts that all records have.
func (m *Model) share(given []Fact) error {
	model := m.program.Model
	resolved, err := resolve(nil, model, given)
	if err != nil || model.Facts == nil {
		return err
	}
	store := model.Facts.Extended()
	var row []facts.Cell
	for _, fact := range resolved {
		row = row[:0]
		for _, arg := range fact.Args {
			row = append(row, store.Intern(arg))
		}
		store.Tables[fact.Relation.Stored.Number].Add(fact.Degree, row...)
	}
	m.machineOptions.Facts = store
	return nil
}

// resolve checks facts against a model, and appends those that it needs.
func resolve(list []plan.Fact, model *plan.Model, given []Fact) ([]plan.Fact, error) {
	var r *plan.Relation
	var values []facts.Value
	for i, fact := range given {
		if r == nil || r.Name != fact.Relation {
			if r = model.Relation(fact.Relation); r == nil || r.Role != lang.Input {
				return nil, lang.Hinted(fmt.Errorf("there is no input relation %q", fact.Relation), fact.Relation, names(model.InputRelations()))
			}
		}
		if len(fact.Args) != len(r.Columns) {
			return nil, fmt.Errorf("fact %d has %d arguments, and its relation reads %s", i, len(fact.Args), r.Signature())
		}
		if degree := fact.Degree(); !(0 <= degree && degree <= 1) {
			return nil, fmt.Errorf("fact %d, of %s, has a degree outside 0..1", i, lang.Quote(r.Name))
		}
		values = values[len(values):]
		for j, arg := range fact.Args {
			v, fits := argument(arg, r.Columns[j])
			if !fits {
				return nil, fmt.Errorf("fact %d has the %T %[2]v for %s, in %s", i, arg, lang.Quote(r.Columns[j].Name), r.Signature())
			}
			values = append(values, v)
		}
		if r.Stored != nil {
			list = append(list, plan.Fact{Relation: r, Args: values, Degree: fact.Degree(), Denied: fact.denied && fact.Degree() == 0})
		}
	}
	return list, nil
}

func names(relations []*plan.Relation) (list []string) {
	for _, r := range relations {
		list = append(list, r.Name)
	}
	return list
}

func argument(arg any, column plan.Column) (facts.Value, bool) {
	switch given := reflect.ValueOf(arg); {
	case given.Kind() == reflect.String:
		return facts.Value{Text: given.String()}, !column.IsNumber
	case given.IsValid() && given.CanConvert(float64Type):
		x := given.Convert(float64Type).Float()
		return facts.Value{Number: x, IsNumber: true}, column.IsNumber && value.IsFinite(x)
	}
	return facts.Value{}, false
}

func listFacts(machine *runtime.Machine, relations ...*plan.Relation) []Fact {
	list := []Fact{}
	for fact := range machine.Facts(relations...) {
		args := make([]any, len(fact.Args))
		for i, arg := range fact.Args {
			if args[i] = arg.Text; arg.IsNumber {
				args[i] = arg.Number
			}
		}
		list = append(list, NewFact(fact.Relation.Name, args...).With(fact.Degree))
	}
	return list
}

// unsupplied is the error of a record without facts, if the model needs some.
func unsupplied(model *plan.Model) error {
	relations := model.InputRelations()
	if i := slices.IndexFunc(relations, model.AwaitsFacts); i >= 0 {
		return fmt.Errorf(`nothing gives the facts of %s; put a []Fact under "facts", even an empty one`, lang.Quote(relations[i].Name))
	}
	return nil
}
