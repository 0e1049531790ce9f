package golang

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
	"github.com/fzr-lang/fzr/internal/plan"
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

// describeSlots says what each slot holds, in the model's words. The plan has none for a
// variable's later cells, nor for scratch slots, which are named for what they serve.
func (g *generator) describeSlots() []string {
	words := slices.Clone(g.model.Slots)
	describe := func(slot plan.Slot, as string) {
		if words[slot] == "" {
			words[slot] = as
		}
	}
	named := map[string]plan.Slot{}
	for slot, name := range words {
		named[name] = plan.Slot(slot)
	}
	for _, v := range g.model.Variables {
		cellName := cellNames(v)
		if cellName == nil {
			continue
		}
		describeCells := func(first plan.Slot, suffix string) {
			if words[first] == v.Name+suffix {
				words[first] = ""
			}
			for i := range min(v.Cells(), len(words)-int(first)) {
				describe(first+plan.Slot(i), v.Name+" "+cellName(i)+suffix)
			}
		}
		describeCells(v.Given, "")
		for _, suffix := range []string{" or default", " before", " corners"} {
			if first, ok := named[v.Name+suffix]; ok && g.model.Named[v.Name+suffix] == nil {
				describeCells(first, suffix)
			}
		}
	}
	const part = " part"
	for _, step := range slices.Backward(slices.Concat(g.model.Steps, g.model.ExplainSteps, g.model.Details)) {
		var serves string
		switch step := step.(type) {
		case *plan.Assign:
			if _, isConst := step.Value.(plan.Const); isConst {
				describe(step.To, "fixed value")
			}
			serves = strings.TrimSuffix(words[step.To], part)
		case *plan.Admit:
			serves = step.Range.Name
		case *plan.Check:
			serves = step.Fault.Variable + " check"
		case *plan.Infer:
			serves = step.Variable.Name + " rule"
		case plan.EngineStep:
			serves = step.Defines().Name + " input"
			step.Writes(func(slot plan.Slot) { describe(slot, step.Defines().Name+" result") })
		}
		if serves != "" {
			step.Reads(func(slot plan.Slot) { describe(slot, serves+part) })
		}
	}
	for slot := range words {
		if g.model.Named[words[slot]] != nil {
			words[slot] += " value"
		}
		describe(plan.Slot(slot), "scratch value")
	}
	return words
}
