package c

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// firstFault is the status of the first way in which a record can be refused.
const firstFault = 2

// refuse returns the statement that refuses a record, with a status of its own.
func (g *generator) refuse(format string, args ...any) string {
	about := fmt.Sprintf(format, args...)
	if len(g.faults) == 0 || g.faults[len(g.faults)-1] != about {
		g.faults = append(g.faults, about)
	}
	return fmt.Sprintf("return %d; %s", firstFault+len(g.faults)-1, comment("%s", about))
}

func (g *generator) header() string {
	var categories, absent, cells, flags []string
	for _, v := range slices.Concat(g.model.Inputs, g.model.Outputs) {
		if constants := g.elements[v]; constants != nil {
			var list []string
			for i, constant := range constants {
				line := fmt.Sprintf("%s = %d,", constant, i+1)
				if !strings.HasSuffix(constant, "_"+v.Elements[i]) || identifier(v.Elements[i]) != v.Elements[i] {
					line += " " + comment("%s", lang.Quote(v.Elements[i]))
				}
				list = append(list, line)
			}
			categories = append(categories, comment("The elements of %s. 0 is no value.", lang.Quote(v.Name))+"\n"+block("enum", list...)+";")
		}
	}
	for _, v := range g.model.Inputs {
		if v.Kind == plan.Category {
			absent = append(absent, "0")
		} else {
			absent = append(absent, braced(v, slices.Repeat([]string{"(" + floating(g.Single || g.mixed) + ")NAN"}, v.Cells())))
		}
	}
	for _, m := range g.memories {
		declarator := m.field + ";"
		if len(m.cells) > 1 {
			declarator = fmt.Sprintf("%s[%d];", m.field, len(m.cells))
		}
		cells, flags = append(cells, floating(g.Single)+" "+declarator), append(flags, "unsigned char "+declarator)
	}
	if cells != nil {
		cells = append(cells, block("struct", flags...)+" has; // which of those hold a value")
	}
	if absent == nil {
		absent = []string{"0"}
	}
	return g.headerOf("#include <math.h>", g.field, cells, append(categories,
		g.fill("// Initialises a NAME_input in which nothing has a value.\n#define NAME_NO_INPUT {%s}", strings.Join(absent, ", ")))...)
}

// braced joins the cells of a variable.
func braced(v *plan.Variable, cells []string) string {
	if v.Kind.IsList() {
		return "{" + strings.Join(cells, ", ") + "}"
	}
	return cells[0]
}

// field declares an input or an output.
func (g *generator) field(v *plan.Variable) (declaration string, notes []string) {
	switch declaration = floating(g.Single || g.mixed) + " " + g.fields[v]; v.Kind {
	case plan.Category:
		declaration = "int " + g.fields[v]
	case plan.Set:
		notes = append(notes, "degrees of "+strings.Join(v.Elements, ", "))
	case plan.FuzzyNumber:
		notes = append(notes, "corners of a trapezoid")
	}
	if v.Kind.IsList() {
		declaration += fmt.Sprintf("[%d]", v.Cells())
	}
	if v.Syntax.Range != nil {
		notes = append(notes, rangeOf(v))
	}
	if v.Optional && v.Syntax.Role == lang.Input {
		notes = append(notes, "may be absent")
	}
	return declaration, notes
}

func rangeOf(v *plan.Variable) string {
	return lang.FormatNumber(v.Low) + ".." + lang.FormatNumber(v.High)
}

func (g *generator) headerOf(includes string, field func(*plan.Variable) (string, []string), state []string, constants ...string) string {
	structure := func(about, name string, fields []string) string {
		if fields == nil {
			fields = []string{"char unused;"}
		}
		return about + "\n" + block("typedef struct", fields...) + " " + g.api(name) + ";"
	}
	fields := func(variables []*plan.Variable) (lines []string) {
		for i, v := range variables {
			if i == 0 || v.Syntax != variables[i-1].Syntax {
				lines = append(lines, doc(v.Syntax.Doc)...)
			}
			line, notes := field(v)
			if line += ";"; g.fields[v] != v.Name {
				notes = slices.Insert(notes, 0, lang.Quote(v.Name))
			}
			if notes != nil {
				line += " " + comment("%s", strings.Join(notes, "; "))
			}
			lines = append(lines, line)
		}
		return lines
	}
	statuses := g.fill(`// What NAME_eval and NAME_step return.
enum {
    NAME_OK,
    NAME_NO_VALUE, // some output has no value; the others can be used
    NAME_REFUSED   // or more: the record is refused, no output has a value, and the state is as it was
};`)
	for i, about := range g.faults {
		statuses += "\n" + comment("%d: %s", firstFault+i, about)
	}
	return g.file(
		g.fill("#ifndef NAME_H\n#define NAME_H"), includes, "#ifdef __cplusplus\nextern \"C\" {\n#endif", strings.Join(constants, "\n\n"),
		structure("// One record.", "input", fields(g.model.Inputs)),
		structure("// What the model makes of a record.", "output", fields(g.model.Outputs)),
		structure("// What the model remembers of one series of records. All zeros stand before the first.", "state", state),
		statuses,
		g.fill("// Evaluates a record as the first of its series.\nint NAME_eval(const NAME_input *in, NAME_output *out);"),
		g.fill("// Evaluates the next record of a series.\nint NAME_step(NAME_state *state, const NAME_input *in, NAME_output *out);"),
		"#ifdef __cplusplus\n}\n#endif", "#endif")
}

// entries writes the two public functions, of which one has the body.
func (g *generator) entries(body []string) string {
	eval := g.fill("int NAME_eval(const NAME_input *in, NAME_output *out)")
	step := g.fill("int NAME_step(NAME_state *state, const NAME_input *in, NAME_output *out)")
	if g.memories == nil {
		return block(eval, body...) + "\n\n" + block(step, "(void)state;", g.fill("return NAME_eval(in, out);"))
	}
	return block(step, body...) + "\n\n" + block(eval, g.fill("NAME_state state = %s;\nreturn NAME_step(&state, in, out);", g.freshState()))
}

func (g *generator) freshState() string {
	if g.memories != nil && len(g.memories[0].cells) > 1 {
		return "{." + g.memories[0].field + " = {0}}"
	}
	return "{0}"
}
