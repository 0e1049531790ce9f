package c

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

const (
	maxEntries = 1 << 20
	maxInputs  = 8       // each doubles the corners of a cell
	whole      = 1 << 15 // the way from one point to the next. Times an entry, it fits in 32 bits.
)

// A fixed is how a range is held in whole numbers: a value times scale lies from low to low+span.
type fixed struct {
	scale     float64 // a power of two
	low, span int64   // the span fits in 16 bits
}

func fix(low, high float64) fixed {
	width := high - low
	if width == 0 {
		width = max(math.Abs(low), 1)
	}
	_, exponent := math.Frexp(65533 / width)
	_, room := math.Frexp((1 << 29) / max(-low, high, width)) // in a long, with what lies outside the range
	scale := math.Ldexp(1, min(exponent, room)-1)
	return fixed{scale, int64(math.Round(low * scale)), max(1, int64(math.Round(high*scale)-math.Round(low*scale)))}
}

func (f fixed) of(x float64) int64 { return int64(math.Round(x * f.scale)) }

// A lookup is a model's outputs at the points of a grid over its inputs, the last of which varies fastest.
type lookup struct {
	points          []int
	inputs, outputs []fixed
	entries         [][]int64 // by output, above its low
}

func (g *generator) tableRefusals() (faults lang.Diagnostics) {
	refuse := func(v *plan.Variable, why string) {
		faults.Errorf(v, "unsupported", "a lookup table cannot hold %s, %s", lang.Quote(v.Name), why)
	}
	for _, v := range slices.Concat(g.model.Inputs, g.model.Outputs) {
		switch {
		case v.Kind != plan.Number:
			refuse(v, "which is no plain number")
		case v.Syntax.Role != lang.Input:
		case math.IsInf(v.High-v.Low, 0):
			refuse(v, "which has no range")
		case fix(v.Low, v.High).span < 1024:
			refuse(v, "whose range is too narrow for the size of its values")
		}
	}
	if g.memories != nil {
		at, name := lang.Node(g.model.Variables[0]), g.model.Remembered().Format.Entries[0].Name
		if v := g.model.Named[name]; v != nil {
			at = v
		}
		faults.Errorf(at, "unsupported", "a lookup table cannot remember %s", lang.Quote(name)).Hint = "put the rules in a model of their own, and build the table of that"
	}
	return faults
}

func (g *generator) tabulate() (*lookup, error) {
	if err := g.tableRefusals().Err(); err != nil {
		return nil, err
	}
	inputs, size := g.model.Inputs, 1
	if len(g.Table) != len(inputs) || len(inputs) > maxInputs || len(g.model.Outputs) == 0 {
		return nil, fmt.Errorf("a table needs an output, and a size for each of at most %d inputs; the sizes are %d, and the inputs %d", maxInputs, len(g.Table), len(inputs))
	}
	for _, points := range g.Table {
		if points < 2 || points > whole/2 || size*points > maxEntries {
			return nil, fmt.Errorf("a table has from 2 to %d points along each input, and at most %d in all", whole/2, maxEntries)
		}
		size *= points
	}
	t := &lookup{points: g.Table, inputs: mapped(inputs, func(v *plan.Variable) fixed { return fix(v.Low, v.High) })}
	p, columns := newProbe(g.model, false), make([][]float64, len(g.model.Outputs))
	for entry := range size {
		point, inward := make([]float64, len(inputs)), make([]float64, len(inputs))
		for i, rest := len(inputs)-1, entry; i >= 0; i, rest = i-1, rest/t.points[i] {
			v, along := inputs[i], float64(rest%t.points[i])/float64(t.points[i]-1)
			point[i] = v.Low + float64((v.High-v.Low)*along)
			inward[i] = point[i] + float64((v.High-v.Low)*math.Copysign(1e-9, 0.5-along))
		}
		// Terms often end just at a point, and leave only that without a value.
		exact, near := p.run(point), p.run(inward)
		for i, v := range g.model.Outputs {
			if columns[i] = append(columns[i], value.Otherwise(exact[i], near[i])); !value.IsFinite(columns[i][entry]) {
				place := mapped(inputs, func(v *plan.Variable) string { return lang.Quote(v.Name) + " = " + lang.FormatNumber(point[v.Given]) })
				fault := lang.Errorf(v, "unsupported", "a lookup table cannot hold %s, which has no value at %s", lang.Quote(v.Name), strings.Join(place, ", "))
				fault.Hint = "give it a default"
				return nil, lang.Diagnostics{fault}
			}
		}
	}
	for _, column := range columns {
		f := fix(slices.Min(column), slices.Max(column))
		t.outputs, t.entries = append(t.outputs, f), append(t.entries, mapped(column, func(y float64) int64 { return f.of(y) - f.low }))
	}
	return t, nil
}

// at is lookupText in Go, for inputs within their ranges.
func (t *lookup) at(record []float64) (outputs []int64) {
	var blend func(entries []int64, i int) int64
	blend = func(entries []int64, i int) int64 {
		if i == len(t.inputs) {
			return entries[0]
		}
		f, cells, stride := t.inputs[i], int64(t.points[i]-1), int64(len(entries)/t.points[i])
		place := (f.of(record[i]) - f.low) * cells
		cell := min(place/f.span, cells-1)
		part := (place - cell*f.span) * whole / f.span
		return (blend(entries[cell*stride:][:stride], i+1)*(whole-part) + blend(entries[(cell+1)*stride:][:stride], i+1)*part + whole/2) / whole
	}
	for i, entries := range t.entries {
		outputs = append(outputs, t.outputs[i].low+blend(entries, 0))
	}
	return outputs
}

const lookupText = `// Finds the cell that an input lies in, and how far into it, in 32768ths.
static unsigned long fzr_locate(long x, long low, long span, long cells, long stride, long *entry) {
    long place = (x < low ? 0 : x > low + span ? span : x - low) * cells;
    long cell = place / span < cells ? place / span : cells - 1;
    *entry += cell * stride;
    return (unsigned long)(place - cell * span) * 32768 / (unsigned long)span;
}

static unsigned long fzr_blend(unsigned long a, unsigned long b, unsigned long part) {
    return (a * (32768 - part) + b * part + 16384) / 32768;
}`

const flashText = `// An AVR keeps constants in its small RAM unless it is told otherwise.
#if defined(__FLASH) && !defined(__STRICT_ANSI__)
#define NAME_TABLE __flash
#else
#define NAME_TABLE
#endif`

func (g *generator) lookupFiles() (Files, []Deviation, error) {
	t, err := g.tabulate()
	if err != nil {
		return Files{}, nil, err
	}
	scales, formats := map[*plan.Variable]string{}, slices.Concat(t.inputs, t.outputs)
	constants := []string{"// A field is its value times its scale."}
	for i, v := range slices.Concat(g.model.Inputs, g.model.Outputs) {
		scale := g.number(formats[i].scale)
		if formats[i].scale >= 1 && formats[i].scale <= 1<<30 {
			scale = fmt.Sprintf("%.0fL", formats[i].scale)
		}
		scales[v] = g.names.name(g.api(strings.TrimSuffix(g.fields[v], "_") + "_SCALE"))
		constants = append(constants, "#define "+scales[v]+" "+scale)
	}
	source := g.lookupSource(t)
	header := g.headerOf("", func(v *plan.Variable) (string, []string) {
		if v.Syntax.Range == nil {
			return "long " + g.fields[v], []string{"times " + scales[v]}
		}
		return "long " + g.fields[v], []string{rangeOf(v) + ", times " + scales[v]}
	}, nil, strings.Join(constants, "\n"))
	records := sample(g.model, sampleSize(g.model, 100_000), false)
	got := mapped(records, func(record []float64) (outputs []float64) {
		for i, y := range t.at(record) {
			outputs = append(outputs, float64(y)/t.outputs[i].scale)
		}
		return outputs
	})
	return Files{header, source, g.lookupTest(t, records[:4*seriesLength])}, deviations(g.model, answers(g.model, records, false), got), nil
}

func (g *generator) lookupSource(t *lookup) string {
	body, strides := []string{"long entry = 0;"}, make([]int, len(t.points))
	for _, v := range g.model.Outputs {
		body = append(body, g.cell("out->", v, 0)+" = 0;")
	}
	for _, step := range plan.StepsOf[*plan.Admit](g.model) {
		if i := int(step.From); i < len(t.inputs) && step.Range.High+step.Range.Slack < math.MaxFloat64 {
			v, f := g.model.Inputs[i], t.inputs[i]
			body = append(body, fmt.Sprintf("if (%s < %dL || %[1]s > %[3]dL) %s", g.cell("in->", v, 0), f.of(v.Low-step.Range.Slack), f.of(v.High+step.Range.Slack),
				g.refuse("%s is outside its range %s", step.Range.Name, step.Range.Text)))
		}
	}
	stride := len(t.entries[0])
	for i, f := range t.inputs {
		stride /= t.points[i]
		strides[i] = stride
		body = append(body, fmt.Sprintf("unsigned long part%d = fzr_locate(%s, %dL, %dL, %d, %dL, &entry);", i, g.cell("in->", g.model.Inputs[i], 0), f.low, f.span, t.points[i]-1, stride))
	}
	var blend func(table string, i, offset int) string
	blend = func(table string, i, offset int) string {
		if i == len(strides) {
			return fmt.Sprintf("%s[entry + %d]", table, offset)
		}
		return call("fzr_blend", blend(table, i+1, offset), blend(table, i+1, offset+strides[i]), fmt.Sprint("part", i))
	}
	var tables []string
	for i, v := range g.model.Outputs {
		var lines []string
		for line := range slices.Chunk(t.entries[i], min(t.points[len(t.points)-1], 33)) {
			lines = append(lines, strings.Join(mapped(line, func(y int64) string { return fmt.Sprint(y, ",") }), " "))
		}
		name := g.names.name(v.Name + " table")
		tables = append(tables, block(g.fill("static const NAME_TABLE unsigned short %s[%d] =", name, len(t.entries[i])), lines...)+";")
		body = append(body, fmt.Sprintf("%s = %dL + (long)%s;", g.cell("out->", v, 0), t.outputs[i].low, blend(name, 0, 0)))
	}
	rules := []string{comment("The tables are taken from these rules:")}
	for _, rule := range g.model.Rules {
		rules = append(rules, comment("%s", lang.Text(rule.Syntax)))
	}
	if len(rules) == 1 {
		rules = nil
	}
	return g.file(g.fill(`#include "NAME.h"`), g.fill(flashText), strings.Join(rules, "\n"), strings.Join(tables, "\n\n"), lookupText,
		g.entries(append(body, g.fill("return NAME_OK;"))))
}

// lookupTest checks that the chip finds just the numbers whose error the build has reported.
func (g *generator) lookupTest(t *lookup, records [][]float64) string {
	body := []string{g.fill("NAME_output out;")}
	for i, record := range records {
		var given, checks []string
		for i, f := range t.inputs {
			given = append(given, fmt.Sprint(f.of(record[i]), "L"))
		}
		for i, y := range t.at(record) {
			checks = append(checks, fmt.Sprintf("%s == %dL", g.cell("out.", g.model.Outputs[i], 0), y))
		}
		body = append(body, g.fill(`expect(NAME_eval(&(NAME_input){%s}, &out) == NAME_OK && %s, "record %d");`, strings.Join(given, ", "), strings.Join(checks, " && "), i+1))
	}
	return g.file(g.fill(testStart, "checks the table's answers to some records", ""), block("int main(void)", append(body, testEnd)...), "#endif")
}
