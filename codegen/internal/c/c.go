// Package c prints a plan as C99 that needs no heap, no global state and only math.h.
//
// The model becomes one function, with a local variable for each slot. Rule bases are
// straight-line code in it, unless they are huge or need a list of the rules that fired:
// then they are the interpreter's own tables. Package ckernel makes all that these call
// of the Go kernels. single.go chooses the precision behind fields that are floats, and
// lookup.go has the other form of a model, a table of whole numbers.
package c

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/codegen/internal/ckernel"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// Options says what to write.
type Options struct {
	Name   string // starts the names of the files, and all that the header declares
	Marker string // the first line of every file
	Single bool   // float, and not double
	Table  []int  // the points of a lookup table along each input, or nil
}

// Files is the text of NAME.h, NAME.c and NAME_test.c.
type Files struct{ Header, Source, Test string }

// Generate returns a model's C and, unless that is in double precision, how far each output strays.
func Generate(model *plan.Model, options Options) (Files, []Deviation, error) {
	if err := refusals(model).Err(); err != nil {
		return Files{}, nil, err
	}
	switch {
	case options.Table != nil:
		return newGenerator(model, options).lookupFiles()
	case options.Single:
		files, deviations := singleFiles(model, options)
		return files, deviations, nil
	}
	return newGenerator(model, options).files(), nil, nil
}

func (g *generator) files() Files {
	source := g.source() // which finds the faults that the header lists
	return Files{g.header(), source, g.test()}
}

// refusals names all of a model that C cannot hold.
func refusals(model *plan.Model) (faults lang.Diagnostics) {
	refuse := func(at lang.Node, name, what string) {
		faults.Errorf(at, "unsupported", "the C target cannot hold %s, %s", lang.Quote(name), what).Hint =
			"it holds rules, tables, formulas, categories and previous; the Go target holds every model"
	}
	for _, v := range model.Variables {
		switch {
		case v.Engine != "":
			refuse(v, v.Name, "a "+v.Engine+" block")
		case v.Time != nil:
			refuse(v, v.Name, "a time")
		case v.Kind == plan.Name:
			refuse(v, v.Name, "a text")
		case !v.Kind.InCells() && !v.Implied:
			refuse(v, v.Name, "of the kind "+v.Kind.String())
		}
	}
	for _, r := range model.Relations {
		if !r.Hidden {
			refuse(r, r.Name, "a relation")
		}
	}
	if faults != nil {
		return faults
	}
	for i, step := range model.Steps {
		if what := unheld(step); what != "" {
			at, name := firstReader(model, i)
			refuse(at, name, "which needs "+what)
			return faults
		}
	}
	for claim := range model.Claims() {
		if slices.ContainsFunc(claim.Operations, func(step *plan.Operate) bool { return unheld(step) != "" }) {
			faults.Errorf(claim.Syntax.Fact, "unsupported", "the C target cannot hold this claim, which needs a text or a time zone")
		}
	}
	return faults
}

func unheld(step plan.Step) (what string) {
	switch step := step.(type) {
	case *plan.Assign:
		return calendarIn(step.Value)
	case *plan.Check:
		return calendarIn(step.Fails)
	case *plan.Infer:
		for _, option := range step.RuleBase.Options {
			if number, ok := option.Number.(plan.Expr); ok && what == "" {
				what = calendarIn(number)
			}
		}
		return what
	case *plan.Admit, *plan.Decide:
		return ""
	case *plan.Operate:
		if step.Op == op.Among {
			return calendarIn(step.Args[0])
		}
		return "a text or a time zone"
	case *plan.Within:
		return "a window of time"
	}
	return "facts"
}

func calendarIn(e plan.Expr) (what string) {
	plan.Walk(e, func(e plan.Expr) {
		if call, ok := e.(*plan.Call); ok && call.Op.Row().Zoned {
			what = "the calendar, for " + call.Op.Row().Name
		}
	})
	return what
}

// firstReader finds the first variable that depends on a step, or else the model's last.
func firstReader(model *plan.Model, first int) (lang.Node, string) {
	depends, owners := map[plan.Slot]bool{}, map[plan.Slot]*plan.Variable{}
	for _, v := range model.Variables {
		owners[v.Value] = v
	}
	var found *plan.Variable
	for i, step := range model.Steps[first:] {
		reads := i == 0
		step.Reads(func(slot plan.Slot) { reads = reads || depends[slot] })
		plan.Writes(step, func(slot plan.Slot) {
			if depends[slot] = reads; reads && found == nil {
				found = owners[slot]
			}
		})
	}
	if found == nil {
		found = model.Variables[len(model.Variables)-1]
	}
	return found, found.Name
}

// A generator holds what is known of a model while its files are written.
type generator struct {
	Options
	model  *plan.Model
	mixed  bool // records hold floats, and the state doubles, whichever the code computes in
	kernel ckernel.Printer
	names  *namer // of all that the source file declares

	fields    map[*plan.Variable]string
	elements  map[*plan.Variable][]string // the constants of the categories among those
	memories  []memory
	slotNames []string
	terms     map[plan.Slot]*plan.Term // by the slots of their degrees
	live      map[plan.Slot]bool       // an output, a fault or a test depends on them
	mentioned map[plan.Slot]bool       // by the code so far
	probed    []plan.Slot              // that tests read

	slot    func(plan.Slot) string // reads one in the function being written
	subject string                 // names the tables of the step being written
	infer   *plan.Infer            // being written
	tables  []string
	faults  []string // what the statuses from firstFault on mean
}

func newGenerator(model *plan.Model, options Options) *generator {
	g := &generator{
		Options: options, model: model, names: newNamer(ownWords...), slotNames: make([]string, len(model.Slots)),
		fields: map[*plan.Variable]string{}, elements: map[*plan.Variable][]string{}, terms: map[plan.Slot]*plan.Term{},
		live: map[plan.Slot]bool{}, mentioned: map[plan.Slot]bool{},
	}
	g.kernel = ckernel.Printer{Kernel: ckernel.New(options.Single), Formula: g.formula, Rule: g.ruleComment}
	g.slot = g.local
	g.nameAPI()
	for _, v := range model.Variables {
		for _, term := range v.Terms {
			if term.Syntax != nil && g.terms[term.Degree] == nil {
				g.terms[term.Degree] = term
			}
		}
	}
	return g
}

// api is a name that the header declares.
func (g *generator) api(suffix string) string { return g.Name + "_" + suffix }

// file joins the parts of a file.
func (g *generator) file(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	for i, part := range parts {
		parts[i] = strings.Trim(part, "\n")
	}
	return g.Marker + "\n\n" + strings.Join(parts, "\n\n") + "\n"
}

// fill formats a text in which NAME stands for the name.
func (g *generator) fill(text string, args ...any) string {
	return fmt.Sprintf(strings.ReplaceAll(text, "NAME", g.Name), args...)
}

// comment makes one line of comment, which a backslash or its trigraph cannot join to the next.
func comment(format string, args ...any) string {
	text := strings.TrimSpace(lang.Printable(fmt.Sprintf(format, args...)))
	if strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "??/") {
		text += " //"
	}
	return strings.TrimSpace("// " + text)
}

// doc repeats a model's comments in C.
func doc(comments []string) (lines []string) {
	for _, text := range comments {
		for line := range strings.Lines(lang.CommentText(text)) {
			lines = append(lines, comment("%s", line))
		}
	}
	return lines
}

// quote makes a string literal, short enough for any compiler.
func quote(text string) string {
	const longest = 300
	var literal strings.Builder
	for _, b := range []byte(text[:min(len(text), longest)]) {
		switch {
		case b == '"' || b == '\\' || b == '?':
			literal.WriteString(`\` + string(b))
		case b < ' ' || b > '~':
			fmt.Fprintf(&literal, `\%03o`, b)
		default:
			literal.WriteByte(b)
		}
	}
	return `"` + literal.String() + `"`
}

var block, call = ckernel.Block, ckernel.Call
