package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	notation "github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Column is one that a command looks for.
type Column struct {
	Name     string
	Variable string // that it is for; an argument may use either name
	Required bool
	Input    bool // so a column that misspells it is an error
	Numeric  bool
	Signal   bool
	Clock    bool // a signal of timestamps
	Silent   bool // its absence deserves no note

	model *plan.Model // of the column of facts, since its relations may have columns of their own
}

var idColumn = Column{Name: "id", Variable: "id", Silent: true}

// nameKey is the same for names that differ only in case, spaces, "_" and "-".
func nameKey(name string) string { return notation.Key(norm.NFKC.String(name)) }

// A matcher finds columns among a file's names.
type matcher struct {
	columns  []Column         // those of the options, and then id
	byKey    map[string][]int // indexes in columns
	supplied []int            // for each argument, the first column of its name
	parents  map[string]bool  // the keys of a and a.b, for a column a.b.c
	nested   []string         // the members of objects in the first JSON record, for hints
	numbered bool             // the table has no header
}

func newMatcher(options Options) matcher {
	m := matcher{columns: append(slices.Clone(options.Columns), idColumn), byKey: map[string][]int{}, parents: map[string]bool{}, numbered: options.NoHeader}
	for _, argument := range options.Arguments {
		m.supplied = append(m.supplied, slices.IndexFunc(m.columns, func(c Column) bool { return c.Name == argument.Name }))
	}
	for i, column := range m.columns {
		m.columns[i] = renamed(column, options.Renames)
		if slices.ContainsFunc(options.Arguments, func(f Field) bool { return f.Name == column.Name }) {
			m.columns[i].Required = false
		}
		key := nameKey(m.columns[i].Name)
		m.byKey[key] = append(m.byKey[key], i)
		m.reachInto(key)
	}
	for _, rename := range options.Renames { // which may be a relation's
		m.reachInto(nameKey(rename.Heading))
	}
	return m
}

func (m *matcher) reachInto(key string) {
	for at, c := range key {
		if c == '.' {
			m.parents[key[:at]] = true
		}
	}
}

// named returns the columns that a name stands for. Where the columns' own names
// differ only in case or spacing, it must be exact.
func (m *matcher) named(name string) []int {
	const longest = 1 << 10
	if name == "" || len(name) > longest {
		return nil
	}
	found := m.byKey[nameKey(name)]
	if slices.ContainsFunc(found, func(i int) bool { return m.columns[i].Name != m.columns[found[0]].Name }) {
		return slices.DeleteFunc(slices.Clone(found), func(i int) bool { return m.columns[i].Name != name })
	}
	return found
}

// match returns the place of each column among the names, to which it adds those
// that only arguments supply. The places are valid even after an error.
func (m *matcher) match(names []string) (all []string, places []int, err error) {
	places = slices.Repeat([]int{-1}, len(m.columns))
	find := func(place int) {
		for _, i := range m.named(names[place]) {
			if places[i] < 0 {
				places[i] = place
			} else if err == nil {
				err = fmt.Errorf("columns %d (%s) and %d (%s) both match %s; rename or remove one",
					places[i]+1, shown(names[places[i]]), place+1, shown(names[place]), m.columns[i].Name)
			}
		}
	}
	for place := range names {
		find(place)
	}
	for _, i := range m.supplied {
		if places[i] < 0 {
			names = append(slices.Clip(names), m.columns[i].Name)
			find(len(names) - 1)
		}
	}
	return names, places, err
}

// score counts the columns among the names, besides id, and reports whether they
// include all that are required.
func (m *matcher) score(names []string) (found int, enough bool) {
	present := make([]bool, len(m.columns))
	for _, name := range names {
		for _, i := range m.named(name) {
			present[i] = true
		}
	}
	for i := range m.wide(names) {
		present[i] = true
	}
	enough = true
	for i, column := range m.columns[:len(m.columns)-1] {
		if present[i] {
			found++
		}
		enough = enough && (present[i] || !column.Required)
	}
	return found, enough && found > 0
}

// unused lists the names that stand for no column.
func (m *matcher) unused(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || len(m.named(name)) > 0 })
}

// lacking words the absence of a column from the names.
func (m *matcher) lacking(column int, names []string) error {
	name := m.columns[column].Name
	err := fmt.Errorf("there is no column %s", shown(name))
	unused := m.unused(names)
	if i := slices.IndexFunc(unused, func(name string) bool { return garbled(name) || strings.Contains(name, "\x00") }); i >= 0 {
		return fmt.Errorf("%w, and %s %w", err, shown(unused[i]), errEncoding)
	}
	for _, other := range slices.Concat(unused, m.nested) {
		bare, _, _ := strings.Cut(strings.ReplaceAll(other, "[", "("), "(") // less its unit
		if SameName(bare, name) || SameName(other[strings.LastIndexByte(other, '.')+1:], name) {
			return fmt.Errorf("%w; if it is %s, say --column %s, or give the input that column setting", err, shown(other), shown(m.columns[column].Variable+"="+other))
		}
		words := strings.FieldsFunc(other, func(r rune) bool { return strings.ContainsRune(separators+" :", r) })
		if len(names) == 1 && slices.ContainsFunc(words, func(word string) bool { return nameKey(word) == nameKey(name) }) {
			return fmt.Errorf("%w; the row %s is one cell, so part it by commas, semicolons or tabs, outside any quotes", err, shown(other))
		}
	}
	switch {
	case m.numbered:
		return fmt.Errorf("%w; with --no-header the columns are named 1, 2, 3…, so name one as in --column %s", err, shown(m.columns[column].Variable+"=1"))
	case m.isData(names):
		return fmt.Errorf("%w; %s", err, noHeaderCure)
	}
	return lang.Hinted(err, name, unused)
}

// CheckColumns returns an error for the required columns that the file lacks, and
// a note for each other one.
func (r *Reader) CheckColumns() (notes []error, err error) {
	const most, mostCompared = 10, 200_000 // messages, and pairs of names to search for a slip
	list, _ := r.syntax.(*objects)
	if list != nil && list.sampled == 0 {
		return nil, nil
	}
	var faults []error
	notes = r.options.idleRenames()
	absent, unused := 0, r.columns.unused(r.Header)
	for i, column := range r.columns.columns {
		if r.places[i] >= 0 || column.Silent || len(faults) == most {
			continue
		}
		if !column.Required {
			if absent++; absent > most && absent*len(unused) > mostCompared {
				continue
			}
			if at := slices.IndexFunc(unused, func(name string) bool { return notation.Resembles(name, column.Name) }); at >= 0 && column.Input {
				faults = append(faults, r.fault(r.headerLine, 0, fmt.Errorf("there is no column %s, and %s looks meant for it; say --column %s, or give %s= for no value",
					shown(column.Name), shown(unused[at]), shown(column.Variable+"="+unused[at]), column.Variable)))
				continue
			} else if absent > most {
				continue
			}
		}
		lack := r.columns.lacking(i, r.Header)
		switch {
		case r.Name == "" && column.Required:
			lack = fmt.Errorf("%s is missing; give it as %[1]s=…", column.Variable)
		case r.Name == "":
			lack = fmt.Errorf("%s is not given", column.Variable)
		case list != nil && !list.sampledAll:
			lack = fmt.Errorf("up to here, %w", lack)
		}
		lack = r.fault(r.headerLine, 0, lack)
		mayBeGarbled := errors.Is(lack, errEncoding) && !isASCII(column.Name)
		switch {
		case !column.Required && !mayBeGarbled:
			notes = append(notes, lack)
		case list == nil || !r.stream.live: // one record tells nothing of the next
			faults = append(faults, lack)
		}
	}
	if absent > most {
		notes = append(notes, fmt.Errorf("%d more optional inputs are absent", absent-most))
	}
	return notes, errors.Join(faults...)
}

func isASCII(text string) bool {
	var all byte
	for ; len(text) >= 8; text = text[8:] {
		all |= text[0] | text[1] | text[2] | text[3] | text[4] | text[5] | text[6] | text[7]
	}
	for i := range len(text) {
		all |= text[i]
	}
	return all <= unicode.MaxASCII
}

// identity is the same for two names only if they are equal, or stand for one column.
func (m *matcher) identity(name string) string {
	if found := m.named(name); len(found) > 0 {
		return m.columns[found[0]].Name
	}
	return name
}

// SameName reports whether two names would stand for one column.
func SameName(a, b string) bool { return nameKey(a) == nameKey(b) }

// Rename says under which heading a file has an input, a target or the id.
type Rename struct{ Name, Heading string }

func (r Rename) isFor(column Column) bool {
	return SameName(r.Name, column.Name) || SameName(r.Name, column.Variable)
}

// renamed returns the column as the file has it. One that the user names must be there.
func renamed(column Column, renames []Rename) Column {
	if i := slices.IndexFunc(renames, func(r Rename) bool { return r.isFor(column) }); i >= 0 {
		column.Name, column.Required, column.Silent = renames[i].Heading, true, false
	}
	return column
}

// NameOf returns the name that a heading stands for, or "" if another has taken its place.
func (o Options) NameOf(heading string) string {
	if i := slices.IndexFunc(o.Renames, func(r Rename) bool { return SameName(r.Heading, heading) }); i >= 0 {
		return o.Renames[i].Name
	}
	if slices.ContainsFunc(o.Renames, func(r Rename) bool { return SameName(r.Name, heading) }) {
		return ""
	}
	return heading
}

// idleRenames has a note for each that nothing is read by.
func (o Options) idleRenames() (notes []error) {
	for _, r := range o.Renames {
		reads := func(c Column) bool { return r.isFor(c) || c.model != nil && relationNamed(c.model, r.Name) != nil }
		if !r.isFor(idColumn) && !slices.ContainsFunc(o.Columns, reads) {
			notes = append(notes, fmt.Errorf("--column names %s, which is no input, target or id", shown(r.Name)))
		}
	}
	return notes
}
