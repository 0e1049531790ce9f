// Package stdlib is the table of the language's built-ins, with the words of its
// engines and the source of its standard modules. The compiler, the editors' help and
// docs/builtins.md all read it, so a built-in is added here alone. A function is added
// as a row of internal/plan/op, from which Functions is made.
package stdlib

import (
	"embed"
	"io/fs"
	"strings"
)

// Builtin is what every entry has.
type Builtin struct {
	Name   string
	Params []string
	Doc    string
}

// About makes every entry an Entry.
func (b Builtin) About() Builtin { return b }

// Signature is the name with its parameters, as a model spells it.
func (b Builtin) Signature() string {
	if b.Params == nil {
		return b.Name
	}
	return b.Name + "(" + strings.Join(b.Params, ", ") + ")"
}

// Takes reports whether the built-in accepts n arguments. A last parameter "…"
// stands for any number more.
func (b Builtin) Takes(n int) bool {
	if fixed := len(b.Params) - 1; fixed >= 0 && b.Params[fixed] == "…" {
		return n >= fixed
	}
	return n == len(b.Params)
}

func builtin(signature, doc string) Builtin {
	name, params, hasParams := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	if !hasParams {
		return Builtin{Name: name, Doc: doc}
	}
	return Builtin{name, append([]string{}, strings.Fields(strings.ReplaceAll(params, ",", ""))...), doc}
}

// Entry is a row of a Table.
type Entry interface{ About() Builtin }

// Table lists the built-ins of one kind. Where one is the default, it is first.
type Table[E Entry] []E

// Find returns the entry of this name, or nil.
func (t Table[E]) Find(name string) *E {
	for i := range t {
		if t[i].About().Name == name {
			return &t[i]
		}
	}
	return nil
}

// Names lists the entries' names.
func (t Table[E]) Names() (names []string) {
	for _, entry := range t {
		names = append(names, entry.About().Name)
	}
	return names
}

// Section is one table, for reading.
type Section struct {
	Title, Usage string
	Entries      []Builtin
}

func (t Table[E]) section(title, usage string) Section {
	s := Section{Title: title, Usage: usage}
	for _, entry := range t {
		s.Entries = append(s.Entries, entry.About())
	}
	return s
}

// Sections lists every built-in.
func Sections() []Section {
	return []Section{
		Shapes.section("Shapes", "A term is `name = shape(…)`, or `name = 0.8 * shape(…)` for a lower peak."),
		{"Type-2 terms", "A term, or a number that a rule concludes, may be an interval.", []Builtin{Between}},
		Hedges.section("Hedges", "A hedge comes before a term and modifies its degree x. The hedge nearest to the term applies first. For any other power, write `term^3`."),
		TNorms.section("T-norms", "For `and:` and `then:` in a group of rules."),
		SNorms.section("S-norms", "For `or:` in a group of rules, and `aggregate:` on a variable."),
		Defuzzifiers.section("Defuzzifiers", "For `defuzzify:` on a variable."),
		Activations.section("Activations", "For `activation:` in a group of rules. An activation selects which of the fired rules count. It does not affect overrides."),
		Functions.section("Functions", "For expressions, with `+ - * / % ^` and the constants `pi`, `true` and `false`. [Text and time](text.md) has examples."),
	}
}

// ModulePrefix starts the path by which a model uses a standard module.
const ModulePrefix = "std/"

//go:embed modules/*.fzr
var modules embed.FS

// Modules lists the paths of the standard modules, such as std/graph.
func Modules() (paths []string) {
	files, _ := fs.ReadDir(modules, "modules") // the build has checked that it is there
	for _, file := range files {
		paths = append(paths, ModulePrefix+strings.TrimSuffix(file.Name(), ".fzr"))
	}
	return paths
}

// Module returns the source of a standard module, and whether there is one.
func Module(path string) (source string, found bool) {
	name, isStandard := strings.CutPrefix(path, ModulePrefix)
	text, err := modules.ReadFile("modules/" + name + ".fzr")
	return string(text), isStandard && err == nil
}
