package codegen

import (
	"go/token"
	"go/types"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel"
)

// A namer turns a model's words into distinct Go identifiers.
type namer struct {
	uses  map[string]int
	outer *namer // whose names it avoids too; may be nil
}

func newNamer(reserved ...string) *namer {
	n := &namer{uses: map[string]int{}}
	for _, name := range reserved {
		n.uses[name] = 1
	}
	return n
}

// within returns a namer for a function's locals.
func (n *namer) within() *namer { return &namer{uses: map[string]int{}, outer: n} }

// exported names a field, a type or a constant: `flow rate` becomes FlowRate.
func (n *namer) exported(words string) string {
	name := camel(words)
	if !token.IsExported(name) {
		name = "X" + name
	}
	return n.distinct(name)
}

// private names what only the generated code uses.
func (n *namer) private(words string) string {
	name := camel(words)
	first, size := utf8.DecodeRuneInString(name)
	name = string(unicode.ToLower(first)) + name[size:]
	// Single words are left to Go, its imports and the generator's own locals.
	if !token.IsIdentifier(name) || token.IsExported(name) || name == strings.ToLower(name) && !strings.ContainsAny(name, "0123456789") || isTaken(name) {
		name = "the" + camel(words)
	}
	return n.distinct(name)
}

// isTaken reports whether a name starts as a kernel's or the generator's own do.
func isTaken(name string) bool {
	packages, _ := kernel.Source.ReadDir(".")
	return strings.HasPrefix(name, "fzr") ||
		slices.ContainsFunc(packages, func(pkg fs.DirEntry) bool { return strings.HasPrefix(name, pkg.Name()) })
}

func (n *namer) distinct(name string) string {
	for base := name; ; name = base + "_" + strconv.Itoa(n.uses[base]) {
		if n.uses[name] == 0 && (n.outer == nil || n.outer.uses[name] == 0) && types.Universe.Lookup(name) == nil {
			n.uses[name]++
			return name
		}
		n.uses[base]++
	}
}

// signsSpelled keeps the constants of -1 and A+ from passing for those of 1 and A.
func signsSpelled(element string) string {
	rest := strings.TrimLeft(element, "+-")
	middle := strings.TrimRight(rest, "+-")
	spell := strings.NewReplacer("+", " plus ", "-", " minus ").Replace
	return spell(element[:len(element)-len(rest)]) + middle + spell(rest[len(middle):])
}

func camel(words string) string {
	const longest = 80
	var name []rune
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }) {
		start := len(name)
		for _, r := range word {
			if !unicode.IsMark(r) { // Go has no place for them
				name = append(name, r)
			}
		}
		if start < len(name) {
			name[start] = unicode.ToUpper(name[start])
		}
	}
	return string(name[:min(len(name), longest)])
}
