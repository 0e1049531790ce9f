package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Relation is the facts of one relation in an Input or an Output.
type Relation struct {
	Name      string
	Signature string
	Columns   []string
	Facts     List
}

// A List is a slice of a relation's structs.
type List struct {
	Len    func() int // -1 for a nil slice
	At     func(i int) Fact
	Add    func() Fact
	Supply func() // makes a nil slice empty
}

// A Fact points into a relation's struct.
type Fact struct {
	Args   []Codec
	Degree *float64  // of an output
	Given  **float64 // the degree of an input, or nil for 1
	Not    *bool     // of an input
}

// ListOf returns a List, given the way into one of the slice's structs.
func ListOf[T any](list *[]T, fact func(*T) Fact) List {
	return List{
		Len: func() int {
			if *list == nil {
				return -1
			}
			return len(*list)
		},
		At: func(i int) Fact { return fact(&(*list)[i]) },
		Add: func() Fact {
			*list = append(*list, *new(T))
			return fact(&(*list)[len(*list)-1])
		},
		Supply: func() {
			if *list == nil {
				*list = []T{}
			}
		},
	}
}

// TextArg is the JSON of a fact's text.
func TextArg(text *string) Codec {
	return Codec{func(source string) (err error) {
		*text, err = wholeText(source)
		return err
	}, func() any { return *text }}
}

// NumberArg is the JSON of a fact's number.
func NumberArg(x *float64) Codec {
	return Codec{func(source string) (err error) {
		*x, err = Number(Text(source))
		return err
	}, Float(x).Write}
}

// Facts is the JSON of one list in which each fact names its relation. Nil slices are no value.
func Facts(relations ...Relation) Codec {
	return Codec{func(source string) error {
		if strings.TrimSpace(Text(source)) == "" {
			return nil
		}
		for _, r := range relations {
			r.Facts.Supply()
		}
		return readMixed(Text(source), relations)
	}, func() any {
		var list []any
		for _, r := range relations {
			if r.Facts.Len() >= 0 {
				list = r.appendTo(append([]any{}, list...), r.Name)
			}
		}
		return list
	}}
}

// ReadInput is Read for a record that has facts too, in the list "facts" or in a list
// for each relation. A relation that it does not list stays nil.
func ReadInput(members []Member, fields []Field, relations []Relation) error {
	if err := Read(members, append(fields, Field{Variable: "facts", Column: "facts", Exact: takesFacts(fields), Value: Facts(relations...)})); err != nil {
		return err
	}
	for _, m := range members {
		i := slices.IndexFunc(relations, func(r Relation) bool { return r.Name == m.Name })
		if i < 0 {
			i = slices.IndexFunc(relations, func(r Relation) bool { return Key(r.Name) == Key(m.Name) })
		}
		if text := strings.TrimSpace(Text(m.Source)); i >= 0 && m.Name != "facts" && (m.Source == "null" || strings.HasPrefix(text, "[")) {
			if err := relations[i].readList(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// takesFacts reports whether an input's column is "facts" in another spelling.
func takesFacts(fields []Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Column != "facts" && Key(f.Column) == "facts" })
}

// WriteInput is Write with a list for each relation that is not nil.
func WriteInput(fields []Field, relations []Relation) ([]byte, error) {
	for i := range relations {
		if r := &relations[i]; r.Facts.Len() >= 0 {
			list := Codec{Write: func() any { return r.appendTo([]any{}) }}
			if r.Name == "facts" {
				list = Facts(*r)
			}
			fields = append(fields, Field{Variable: r.Name, Column: r.Name, Value: list})
		}
	}
	return Write(fields)
}

// appendTo adds a list for each fact, which starts with the head.
func (r Relation) appendTo(list []any, head ...any) []any {
	for i := 0; i < r.Facts.Len(); i++ {
		fact, row := r.Facts.At(i), append([]any{}, head...)
		for _, arg := range fact.Args {
			row = append(row, arg.Write())
		}
		if fact.Given != nil {
			fact.Degree = *fact.Given
		}
		if fact.Not != nil && *fact.Not {
			row = append(row, map[string]any{"not": true})
		} else if fact.Degree != nil && *fact.Degree != 1 {
			row = append(row, map[string]any{"degree": *fact.Degree})
		}
		list = append(list, row)
	}
	return list
}

// sources lists the items of a JSON list, and is nil for any other text.
func sources(text string) (list []string) {
	var raw []json.RawMessage
	if json.Unmarshal([]byte(text), &raw) != nil || raw == nil {
		return nil
	}
	list = make([]string, len(raw))
	for i, item := range raw {
		list[i] = string(item)
	}
	return list
}

// readMixed passes over the facts of other relations, which may be for other models.
func readMixed(text string, relations []Relation) error {
	const shape = `are a list such as [["edge", "a", "b"], ["edge", "b", "c", {"degree": 0.8}]]`
	list := sources(text)
	if list == nil {
		return errors.New(shape)
	}
	for _, source := range list {
		fact := sources(source)
		if len(fact) == 0 || fact[0][0] != '"' {
			return errors.New(shape)
		}
		name := Text(fact[0])
		if i := slices.IndexFunc(relations, func(r Relation) bool { return r.Name == name }); i >= 0 {
			if err := relations[i].readByPlaces(source, fact[1:]); err != nil {
				return fmt.Errorf("have a fault: %w", err)
			}
		}
	}
	return nil
}

// readList reads facts that are all of r. The empty text, for null, has none.
func (r Relation) readList(text string) (err error) {
	r.Facts.Supply()
	list := sources(text)
	if list == nil && text != "" {
		return fmt.Errorf("%s is a JSON list, with an object or a list of values for each fact", r.Signature)
	}
	for i := 0; i < len(list) && err == nil; i++ {
		switch source := list[i]; source[0] {
		case '[':
			err = r.readByPlaces(source, sources(source))
		case '{':
			err = r.readByNames(source)
		default:
			err = r.readByPlaces(source, list[i:i+1])
		}
	}
	return err
}

func (r Relation) readByPlaces(source string, args []string) error {
	var qualifiers []Member
	if n := len(args); n > 0 && args[n-1][0] == '{' {
		args, qualifiers = args[:n-1], Members([]byte(args[n-1]))
	}
	if len(qualifiers) > 1 || len(qualifiers) == 1 && qualifiers[0].Name != "degree" && qualifiers[0].Name != "not" {
		return fmt.Errorf(`%.60q may end only in {"degree": 0.8} or {"not": true}`, source)
	}
	if len(args) != len(r.Columns) {
		return fmt.Errorf("%.60q does not fit %s", source, r.Signature)
	}
	return r.add(source, args, qualifiers)
}

func (r Relation) readByNames(source string) error {
	members, args := Members([]byte(source)), make([]string, len(r.Columns))
	for i, column := range r.Columns {
		at := slices.IndexFunc(members, func(m Member) bool { return m.Name == column })
		if at < 0 {
			at = slices.IndexFunc(members, func(m Member) bool { return Key(m.Name) == Key(column) })
		}
		if args[i] = "null"; at >= 0 {
			args[i] = members[at].Source
			members = slices.Delete(members, at, at+1)
		}
	}
	return r.add(source, args, slices.DeleteFunc(members, func(m Member) bool { return m.Source == "null" }))
}

// add makes a fact of a source for each column, and of the members that are no columns.
func (r Relation) add(source string, args []string, others []Member) (err error) {
	fact, degree, denied := r.Facts.Add(), 1.0, false
	for i, arg := range args {
		if arg == "null" || arg[0] == '[' || arg[0] == '{' {
			return fmt.Errorf("%.60q has no value for %s of %s", source, r.Columns[i], r.Signature)
		}
		if err := fact.Args[i].Read(arg); err != nil {
			return fmt.Errorf("%s of %s %w", r.Columns[i], r.Name, err)
		}
	}
	for _, m := range others {
		switch Key(m.Name) {
		case "degree":
			if degree, err = Number(Text(m.Source)); err != nil || degree < 0 || degree > 1 {
				return fmt.Errorf("the degree in %.60q is no number in 0..1", source)
			}
		case "not":
			if denied = m.Source == "true"; !denied && m.Source != "false" {
				return fmt.Errorf(`"not" in %.60q is neither true nor false`, source)
			}
		}
	}
	switch {
	case fact.Degree != nil:
		*fact.Degree = degree
	case denied:
		*fact.Not = true
	case degree != 1:
		*fact.Given = &degree
	}
	return nil
}
