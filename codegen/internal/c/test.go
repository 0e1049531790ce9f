package c

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// The test file holds a copy of the model under other names, so that it can read what is no output.
const testStart = `// This program %s:
//
//     cc NAME_test.c -lm && ./a.out

#ifndef ARDUINO // whose tools compile every file beside a sketch

#define NAME_eval NAME_tested_eval
#define NAME_step NAME_tested_step
%s#include "NAME.c"

#include <stdio.h>

static int failures;

static inline void expect(int holds, const char *what) {
    if (!holds) {
        printf("FAIL %%s\n", what);
        failures++;
    }
}`

const testEnd = `printf("%s\n", failures ? "FAIL" : "ok");
return failures != 0;`

// findProbed lists the slots that claims read.
func (g *generator) findProbed() {
	own := map[plan.Slot]bool{}
	note := func(slot plan.Slot) {
		if !own[slot] {
			g.probed = append(g.probed, slot)
		}
	}
	for claim := range g.model.Claims() {
		for _, step := range claim.Operations {
			step.Reads(note)
			own[step.To] = true
		}
		for _, got := range claim.Got {
			plan.Reads(got, note)
		}
	}
	slices.Sort(g.probed)
	g.probed = slices.Compact(g.probed)
}

func (g *generator) test() string {
	const about = "runs the model's tests, and compares some records with the model's own answers"
	observe, computed := "", map[plan.Slot]string{}
	if g.probed != nil {
		observe = g.fill("static %s seen[%d];\n#define NAME_OBSERVE", floating(g.Single), len(g.probed))
		for i, slot := range g.probed {
			observe += fmt.Sprintf(" \\\n    seen[%d] = %s;", i, g.slotName(slot))
		}
		observe += "\n"
	}
	g.tables, g.slot = nil, func(slot plan.Slot) string {
		if i, ok := slices.BinarySearch(g.probed, slot); ok {
			return fmt.Sprintf("seen[%d]", i)
		}
		return computed[slot]
	}
	var tests, calls []string
	for i, test := range g.model.Tests {
		body := []string{g.fill("NAME_state state = %s;\nNAME_output out;\nint status = 0;", g.freshState())}
		for _, record := range test.Records {
			body = append(body, block("", g.testRecord(test, record, computed)...))
		}
		name := fmt.Sprint("fzr_test", i+1)
		tests, calls = append(tests, comment("%s", test.Name)+"\n"+block("static void "+name+"(void)", body...)), append(calls, name+"();")
	}
	return g.file(g.fill(testStart, about, observe), g.kernel.Take(), strings.Join(g.tables, "\n\n"), strings.Join(tests, "\n\n"), g.comparison(),
		block("int main(void)", append(calls, "fzr_compare();", testEnd)...), "#endif")
}

// input initialises a record.
func (g *generator) input(cells []float64) string {
	fields := mapped(g.model.Inputs, func(v *plan.Variable) string {
		if index := cells[v.Given]; v.Kind == plan.Category && index >= 0 && int(index) < len(v.Elements) {
			return g.elements[v][int(index)]
		} else if v.Kind == plan.Category && math.IsNaN(index) {
			return "0"
		} else if v.Kind == plan.Category {
			return "-1"
		}
		return braced(v, mapped(cells[v.Given:][:v.Cells()], g.given))
	})
	if fields == nil {
		return "{0}"
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (g *generator) testRecord(test *plan.Test, record plan.TestRecord, computed map[plan.Slot]string) []string {
	about := func(what string) string { return quote(fmt.Sprintf("%s: expected %s", test.Name, what)) }
	code := []string{g.fill("NAME_input in = %s;\nstatus = NAME_step(&state, &in, &out);", g.input(record.Cells))}
	if record.Steps > 1 && g.memories != nil {
		code = append(code, g.fill("for (long step = 1; step < %d && status < NAME_REFUSED; step++) status = NAME_step(&state, &in, &out);", record.Steps))
	}
	if record.Refused {
		return append(code, g.fill("expect(status >= NAME_REFUSED, %s);", about("refusal")))
	}
	code = append(code, g.fill("expect(status < NAME_REFUSED, %s);", about("an answer")))
	for _, claim := range record.Claims {
		for _, step := range claim.Operations {
			computed[step.To] = "(" + g.among(step) + ")"
		}
		for i, got := range claim.Got {
			within := claim.Within
			if g.Single || g.mixed { // a float cannot keep a claim to more than its digits
				within += singleTolerance * max(1, math.Abs(claim.Want[i]))
			}
			code = append(code, fmt.Sprintf("expect(%s(%s - %s) <= %s, %s);",
				g.kernel.Use("math.Abs"), g.factor(got, ""), g.number(claim.Want[i]), g.number(within), about(lang.Text(claim.Syntax.Fact))))
		}
	}
	return code
}

// The shares of an output's range within which the C agrees with the model.
const doubleTolerance, singleTolerance = 1e-9, 1e-4

const comparisonText = `static const struct {
    NAME_input in;
    real out[%d];
} records[] = %s;

static inline void fzr_measure(real *worst, real got, real want, real scale) {
    real error = (got > want ? got - want : want - got) / scale;
    if (isnan(got) || isnan(want)) error = isnan(got) && isnan(want) ? 0 : 1;
    if (error > *worst) *worst = error;
}

static void fzr_compare(void) {
    const NAME_state fresh = %s;
    NAME_state state = fresh;
    NAME_output out;
    real worst = 0;
    for (int i = 0; i < %d; i++) {
        if (i %% %d == 0) state = fresh;
        NAME_step(&state, &records[i].in, &out);
%s
    }
    printf("worst error on %[4]d records: %%.2g of an output's range\n", (double)worst);
    expect(worst <= %[7]s, "the worst error is past %[8]g");
}`

// comparison measures the error as the user's own compiler and chip make it.
func (g *generator) comparison() string {
	records := sample(g.model, 4*seriesLength, true)
	for i, record := range records {
		if g.Single && isTooFaint(g.model, record) { // which the build has reported
			records[i] = slices.Repeat([]float64{math.NaN()}, len(record))
		}
	}
	want := answers(g.model, records, false)
	var rows, measures []string
	for i, record := range records {
		rows = append(rows, fmt.Sprintf("{%s, {%s}},", g.input(record), strings.Join(mapped(append(want[i], 0)[:max(1, len(want[i]))], g.number), ", ")))
	}
	for _, v := range g.model.Outputs {
		scale := g.number(scaleOf(v, len(measures), want))
		for i := range v.Cells() {
			got := g.cell("out.", v, i)
			if v.Kind == plan.Category {
				got = fmt.Sprintf("%s ? (real)%[1]s - 1 : %s", got, g.number(math.NaN()))
			} else {
				got = g.cast("real", got)
			}
			measures = append(measures, fmt.Sprintf("        fzr_measure(&worst, %s, records[i].out[%d], %s);", got, len(measures), scale))
		}
	}
	tolerance := doubleTolerance
	if g.Single || g.mixed {
		tolerance = singleTolerance
	}
	return g.fill(comparisonText, max(1, len(measures)), block("", rows...), g.freshState(), len(records), seriesLength,
		strings.Join(measures, "\n"), g.number(tolerance), tolerance)
}
