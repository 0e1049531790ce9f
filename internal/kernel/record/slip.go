package record

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A member that nothing reads is passed over, unless it may be a slip for one whose absence has a meaning.

// Resembles reports whether a name could be a slip for another: by case or spacing, a plural, or
// one letter. Short names and the marks of a series are exempt, as rate and date or flow_a and flow_b are.
func Resembles(name, other string) bool {
	a, b := []rune(Key(name)), []rune(Key(other))
	if len(a) > len(b) {
		a, b = b, a
	}
	size, start := len(a), 0
	for start < size && a[start] == b[start] {
		start++
	}
	for a, b = a[start:], b[start:]; len(a) > 0 && a[len(a)-1] == b[len(b)-1]; {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	atEnd := start+len(a) == size
	switch {
	case len(b) == 0:
		return true
	case len(b) > 2 || size < 3 || strings.ContainsFunc(string(a)+string(b), unicode.IsDigit):
		return false
	case len(a) == 0 && atEnd && (string(b) == "s" || string(b) == "es"):
		return true
	case len(a) == 2:
		return a[0] == b[1] && a[1] == b[0]
	case len(b) == 2 || strings.ContainsFunc(name+other, IsSpacing) && (atEnd || start == 0):
		return false
	}
	return size >= 5 && start > 0 && (len(a) == 0 || !atEnd)
}

// ReadOptional is Read, but refuses a member that looks meant for a field that has none.
func ReadOptional(members []Member, fields []Field) error {
	if err := Read(members, fields); err != nil {
		return err
	}
	given, read := map[string]bool{}, map[string]bool{"id": true}
	for _, m := range members {
		given[Key(m.Name)] = true
	}
	for _, f := range fields {
		read[Key(f.Column)], read[f.OtherKey] = true, true
	}
	searches := 10 // each is of all the members
	for _, f := range fields {
		if given[Key(f.Column)] || f.OtherKey != "" && given[f.OtherKey] || searches == 0 {
			continue
		}
		searches--
		for _, m := range members {
			if !read[Key(m.Name)] && Resembles(m.Name, f.Column) {
				return fmt.Errorf("there is no column %.60q, and %.60q looks meant for it; rename that, or give %[1]q as null", f.Column, m.Name)
			}
		}
	}
	return nil
}

// CheckSpare refuses a fact's member that is none of its columns, if to pass over it could
// turn a doubtful or a false fact into a certain one.
func CheckSpare(name, text string, columns []string) error {
	key := Key(name)
	lacks := func(word string) bool {
		return !slices.ContainsFunc(columns, func(column string) bool { return Key(column) == word })
	}
	if len(key) > len("degreeoftruth") {
		return nil
	}
	if IsNumber(text) && lacks("degree") && (key == "deg" || strings.HasPrefix(key, "degree") || within(key, "degree", 2)) {
		return fmt.Errorf("%q may mean degree, without which every fact counts as 1; rename it either way", name)
	}
	_, isTruth := Flag(text)
	_, isWord := Truth(text)                                                                                       // a lot or a net may well be 1
	meansNot := slices.Contains([]string{"nto", "ont", "nott", "noot", "nnot", "isnot", "negate", "negated"}, key) //nolint:misspell // slips are the point
	if lacks("not") && (isTruth && meansNot || isWord && within(key, "not", 1)) {
		return fmt.Errorf("%q may mean not, without which the fact holds; rename it either way", name)
	}
	return nil
}

// within reports whether so many letters added, dropped or changed can make one short word of another.
func within(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	return edits > 0 && (within(a[1:], b, edits-1) || within(a, b[1:], edits-1) || within(a[1:], b[1:], edits-1))
}
