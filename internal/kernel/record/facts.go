package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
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
	Rest   *uint64   // takes the Digest of the other members, where a count must tell
}

// Digest stands for a column that a relation leaves out. Those of a row are added up, so their order is of no account.
func Digest(name, text string) uint64 {
	if text = strings.TrimSpace(text); text == "" {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(text + "\x00" + name))
	return (hash.Sum64() ^ hash.Sum64()>>32) * 0x9E3779B97F4A7C15 // or the sums of like texts would often be equal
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

// ReadInput is ReadOptional for a record that has facts too, in the list "facts" or in a
// list for each relation. A relation that it does not list stays nil.
func ReadInput(members []Member, fields []Field, relations []Relation) error {
	mixed := Field{Variable: "facts", Column: "facts", Exact: takesFacts(fields), Value: Facts(relations...)}
	if err := Read(members, []Field{mixed}); err != nil {
		return err
	}
	for _, m := range members {
		named, resembled := meaning(m.Name, relations)
		text := strings.TrimSpace(Text(m.Source))
		switch isList := strings.HasPrefix(text, "["); {
		case Key(m.Name) == "facts" || named == nil && resembled == "":
		case named != nil && isList:
			if err := named.readList(text); err != nil {
				return err
			}
		case text == "" || Key(m.Name) == "id" || slices.ContainsFunc(fields, func(f Field) bool { return Key(f.Column) == Key(m.Name) }):
		case named != nil:
			return named.misshapen()
		case isList:
			return fmt.Errorf("%.60q may mean %s, whose facts would be passed over; rename it either way", m.Name, resembled)
		}
	}
	return ReadOptional(members, fields)
}

// meaning returns the relation that a name stands for, or else the name of the list that it may misspell.
func meaning(name string, relations []Relation) (named *Relation, resembled string) {
	loose := 0
	for i := range relations {
		switch r := &relations[i]; {
		case r.Name == name:
			return r, ""
		case Key(r.Name) == Key(name):
			named, resembled, loose = r, r.Name, loose+1
		case Resembles(name, r.Name):
			resembled = r.Name
		}
	}
	if loose > 1 {
		named = nil
	}
	if name != "facts" && Resembles(name, "facts") {
		resembled = "facts"
	}
	return named, resembled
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
		if fact.Rest == nil || *fact.Rest == 0 || len(head) > 0 {
			list = append(list, row)
		} else {
			list = append(list, r.object(row, *fact.Rest))
		}
	}
	return list
}

// object writes a row by its columns' names, with a member that keeps it apart from those that it differed from.
func (r Relation) object(row []any, rest uint64) map[string]any {
	object := map[string]any{}
	if len(row) > len(r.Columns) {
		object = row[len(r.Columns)].(map[string]any)
	}
	for i, column := range r.Columns {
		object[column] = row[i]
	}
	object["other members"] = fmt.Sprintf("%016x", rest)
	return object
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
				return fmt.Errorf("have an error: %w", err)
			}
		} else if _, resembled := meaning(name, relations); resembled != "" {
			return fmt.Errorf("have an error: there is no input relation %.60q; did you mean %s?", name, resembled)
		}
	}
	return nil
}

// readList reads facts that are all of r.
func (r Relation) readList(text string) (err error) {
	r.Facts.Supply()
	list := sources(text)
	if list == nil {
		return r.misshapen()
	}
	for i := 0; i < len(list) && err == nil; i++ {
		switch source := list[i]; source[0] {
		case '[':
			err = r.readByPlaces(source, r.unnamed(sources(source)))
		case '{':
			err = r.readByNames(source)
		default:
			err = r.readByPlaces(source, list[i:i+1])
		}
	}
	return err
}

func (r Relation) misshapen() error {
	return fmt.Errorf("%s is a JSON list, with an object or a list of values for each fact", r.Signature)
}

// unnamed drops the relation's own name from before a whole fact, where an output has it.
func (r Relation) unnamed(args []string) []string {
	if n := len(r.Columns); len(args) > n && args[n][0] != '{' && Text(args[0]) == r.Name {
		return args[1:]
	}
	return args
}

func (r Relation) readByPlaces(source string, args []string) error {
	var degree, not string
	if n := len(args); n > 0 && args[n-1][0] == '{' {
		for i, m := range Members([]byte(args[n-1])) {
			switch {
			case i == 0 && m.Name == "degree":
				degree = m.Source
			case i == 0 && m.Name == "not" && (m.Source == "true" || m.Source == "false"):
				not = m.Source
			default:
				return fmt.Errorf(`a fact ends in {"degree": 0.8} or {"not": true}, and not in %.60q`, args[n-1])
			}
		}
		args = args[:n-1]
	}
	if len(args) != len(r.Columns) {
		return fmt.Errorf("%.60q does not fit %s", source, r.Signature)
	}
	return r.add(source, args, degree, not)
}

func (r Relation) readByNames(source string) error {
	keys := append(slices.Clone(r.Columns), "degree", "not")
	found, rest := make([]string, len(keys)), uint64(0)
	for _, m := range Members([]byte(source)) {
		at := slices.Index(r.Columns, m.Name)
		if at < 0 {
			at = slices.IndexFunc(keys, func(key string) bool { return Key(key) == Key(m.Name) })
		}
		switch {
		case m.Source == "null":
		case at < 0:
			if err := CheckSpare(m.Name, Text(m.Source), r.Columns); err != nil {
				return err
			}
			rest += Digest(m.Name, Text(m.Source))
		case found[at] != "" && Text(found[at]) != Text(m.Source):
			return fmt.Errorf("%.60q has two values for %s", source, keys[at])
		default:
			found[at] = m.Source
		}
	}
	n := len(r.Columns)
	err := r.add(source, found[:n], found[n], found[n+1])
	if fact := r.Facts.At(r.Facts.Len() - 1); fact.Rest != nil {
		*fact.Rest = rest
	}
	return err
}

// add makes a fact of the sources of its columns, its degree and its "not". Those that it lacks are "".
func (r Relation) add(source string, args []string, graded, not string) (err error) {
	fact, degree := r.Facts.Add(), 1.0
	for i, arg := range args {
		if arg == "" || arg == "null" || arg[0] == '[' || arg[0] == '{' {
			return fmt.Errorf("%.60q has no value for %s of %s", source, r.Columns[i], r.Signature)
		}
		if err := fact.Args[i].Read(arg); err != nil {
			return fmt.Errorf("%s of %s %w", r.Columns[i], r.Name, err)
		}
	}
	if graded != "" {
		if degree, err = Number(Text(graded)); err != nil {
			return fmt.Errorf("the degree %w", err)
		} else if degree < 0 || degree > 1 {
			return fmt.Errorf("the degree is %v, outside 0..1", degree)
		}
	}
	denied, isFlag := Flag(Text(not))
	switch {
	case not != "" && !isFlag:
		return fmt.Errorf(`"not" is true or false, and not %.60q`, Text(not))
	case denied && 0 < degree && degree < 1:
		return errors.New(`a fact has a degree or "not", and this has both`)
	case fact.Degree != nil:
		*fact.Degree = degree
	case denied:
		*fact.Not = true
	case degree != 1:
		*fact.Given = &degree
	}
	return nil
}
