// Package record holds the rules by which text stands for a value: names, numbers,
// elements and times. The binder in internal/data applies them to every file, and a
// generated package to the JSON of its Input and Output.
//
// A kind's JSON is one function in kinds.go that returns a Codec, so that a package gets
// only those of its own kinds. An error about a value is the rest of a sentence about it.
// Every package holds what Read, Write and Bounded need, so that code is kept short.
package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Codec moves one value from and to JSON. It reads "" as it reads null.
type Codec struct {
	Read  func(source string) error
	Write func() any
}

// A Field is a variable in a record.
type Field struct {
	Variable, Column, OtherKey string // OtherKey is that of the column with its accents composed otherwise
	Required, Exact            bool   // Exact where two columns have one key
	Value                      Codec
}

// A Member is a name in a JSON object, and the source of its value.
type Member struct{ Name, Source string }

// Members lists those of a JSON object, and is nil for any other text.
func Members(text []byte) (members []Member) {
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	if first, _ := decoder.Token(); first == json.Delim('{') && json.Valid(text) { // so nothing below fails
		for members = []Member{}; decoder.More(); {
			name, _ := decoder.Token()
			var source json.RawMessage
			_ = decoder.Decode(&source)
			members = append(members, Member{fmt.Sprint(name), string(source)})
		}
	}
	return members
}

// Opened puts the members of an object a in its place, as a.b, or the items of a list, as a.0,
// if a is one of the parents' keys.
func Opened(members []Member, parents ...string) []Member {
	opened := slices.Clip(members[:0])
	for _, m := range members {
		if m.Source[0] != '{' && m.Source[0] != '[' || !slices.Contains(parents, Key(m.Name)) {
			opened = append(opened, m)
			continue
		}
		inner := Members([]byte(m.Source))
		var items []json.RawMessage
		_ = json.Unmarshal([]byte(m.Source), &items) // an object has none
		for i, item := range items {
			inner = append(inner, Member{fmt.Sprint(i), string(item)})
		}
		for i := range inner {
			inner[i].Name = m.Name + "." + inner[i].Name
		}
		opened = append(opened, Opened(inner, parents...)...)
	}
	return opened
}

// Read sets every field, from its member or to no value. It passes over other members.
func Read(members []Member, fields []Field) error {
	if members == nil {
		return fmt.Errorf(`a record is a JSON object such as {"name": 1}`)
	}
	byKey := map[string][]Member{}
	for _, m := range members {
		byKey[Key(m.Name)] = append(byKey[Key(m.Name)], m)
	}
	for _, f := range fields {
		var found Member
		for _, m := range append(byKey[Key(f.Column)], byKey[f.OtherKey]...) {
			if matches := m.Name == f.Column || !f.Exact && Key(m.Name) != ""; matches && found.Source != "" {
				return fmt.Errorf("%.60q and %.60q both match %s", found.Name, m.Name, f.Variable)
			} else if matches {
				found = m
			}
		}
		if f.Required && strings.TrimSpace(Text(found.Source)) == "" {
			return fmt.Errorf("%s is missing", f.Variable)
		} else if err := f.Value.Read(found.Source); err != nil {
			return fmt.Errorf("%s %w", f.Variable, err)
		}
	}
	return nil
}

// Write returns the fields as a JSON object.
func Write(fields []Field) (text []byte, err error) {
	for i := 0; i < len(fields) && err == nil; i++ {
		var object []byte
		object, err = json.Marshal(map[string]any{fields[i].Column: fields[i].Value.Write()})
		text = append(append(text, ','), strings.TrimSuffix(strings.TrimPrefix(string(object), "{"), "}")...)
	}
	return []byte("{" + strings.TrimPrefix(string(text), ",") + "}"), err
}

// Text is a JSON string's text, "" for null, and otherwise the source.
func Text(source string) (text string) {
	if source != "null" && !strings.HasPrefix(source, `"`) || json.Unmarshal([]byte(source), &text) != nil {
		return source
	}
	return text
}

// Key is the same for names that differ only in case, width, spaces, "_" and "-".
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if r = narrow(r); IsSpacing(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, name)
}

// IsSpacing reports whether r only parts the words of a name.
func IsSpacing(r rune) bool {
	return r == '_' || r == '-' || unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}
