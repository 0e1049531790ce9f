package conformance_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

func TestCNamesStayText(t *testing.T) {
	t.Parallel()
	model, err := loadModel("testdata/c/names.fzr")
	require.NoError(t, err)
	dir := t.TempDir()
	files, _ := gentest.WriteC(t, dir, "names", model, codegen.COptions{Float32: true})
	for _, field := range []string{"float int_2; // int", "float int_;", "int class_;", "float flow_rate;", "float flow_rate_2; // `flow rate`", "names_class_a_plus = 2, // `a+`"} {
		assert.Contains(t, string(files[0].Content), field)
	}
	gentest.Run(t, dir, nil, "gcc", append([]string{"-fsyntax-only", "names.c", "names_test.c"}, gentest.Strict...)...)
	program := "#include <stdio.h>\n#define HIGH 1\n#include \"names.h\"\nnames_input in = names_NO_INPUT;\n"
	gentest.Run(t, dir, []byte(program), "g++", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-xc++", "-")
	agreeInC(t, []gentest.Case{drawn(model, 100, true)}, false)
}

// Gaussians underflow a float, and the generator of noise needs 47 bits.
func TestCWhereFloatsAreTooShort(t *testing.T) {
	t.Parallel()
	model, err := loadModel("testdata/c/short.fzr")
	require.NoError(t, err)
	assert.NotEmpty(t, agreeInC(t, []gentest.Case{drawn(model, 300, true)}, true))
	dir := t.TempDir()
	gentest.WriteC(t, dir, "m", model, codegen.COptions{Float32: true})
	gentest.Run(t, dir, nil, "gcc", append([]string{"-fsyntax-only", "-Dm_FLOAT_ONLY", "m.c", "m_test.c"}, gentest.Strict...)...)
}

const tableDriver = `#include <stdio.h>
#include "m.h"
int main(void) {
    double a, b;
    while (scanf("%lf %lf", &a, &b) == 2) {
        m_input in = {(long)(a * m_a_SCALE), (long)(b * m_b_SCALE)};
        m_output out;
        int status = m_eval(&in, &out);
        printf("%d %.17g\n", status, (double)out.y / m_y_SCALE);
    }
}`

// The error that a table reports is the one that its C makes.
func TestCTable(t *testing.T) {
	t.Parallel()
	model := compileSource(t, "m", `input a -0.3..0.2 { low, high }
input b 1000..90000 { low, mid, high }
output y -40..10 { low, mid, high }
if a is low then y is low
if a is high and b is low then y is mid
if b is not low then y is high`)
	dir := t.TempDir()
	files, deviations := gentest.WriteC(t, dir, "m", model, codegen.COptions{Table: []int{17, 33}})
	assert.NotRegexp(t, `\b(float|double|real)\b`, string(files[0].Content)+string(files[1].Content))
	gentest.Write(t, filepath.Join(dir, "driver.c"), []byte(tableDriver))
	for _, main := range []string{"m_test", "driver"} {
		gentest.Run(t, dir, nil, "gcc", append([]string{"-fsanitize=undefined", "-fno-sanitize-recover=all", "m.c", main + ".c", "-o", main + ".exe"}, gentest.Strict...)...)
	}
	gentest.Run(t, dir, nil, filepath.Join(dir, "m_test.exe"))

	c, worst, stdin := drawn(model, 5000, false), 0.0, ""
	c.Records = append(c.Records, []float64{-0.3, 1000}, []float64{0.2, 90000}, []float64{0.21, 0}, []float64{0.3, 2000}, []float64{0, -1e6})
	for _, record := range c.Records {
		stdin += fmt.Sprintln(record[0], record[1])
	}
	printed := lines(string(gentest.Run(t, dir, []byte(stdin), filepath.Join(dir, "driver.exe"))))
	for i, want := range gentest.Interpreted(c) {
		var status int
		var y float64
		_, err := fmt.Sscan(printed[i], &status, &y)
		require.NoError(t, err)
		if require.Equal(t, want.Fault != "", status != 0, c.Records[i]); status == 0 {
			worst = max(worst, math.Abs(y-want.Cells[0]))
		}
	}
	assert.InEpsilon(t, deviations[0].Worst, worst, 0.2)
	assert.Less(t, deviations[0].Share, 0.05)
}

func TestCOnACortexM4(t *testing.T) {
	t.Parallel()
	if !isSlow() || os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_SLOW or FZR_DATA is not set")
	}
	model, err := loadModel(filepath.Join(os.Getenv("FZR_DATA"), "fuzzy/bench/pd49.fll"))
	require.NoError(t, err)
	start, err := filepath.Abs("testdata/c/start.c")
	require.NoError(t, err)
	chip := []string{"-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os", "-I."}
	for _, options := range []codegen.COptions{{Float32: true}, {Table: []int{33, 33}}, {}} {
		dir := t.TempDir()
		gentest.WriteC(t, dir, "pd49", model, options)
		gentest.Run(t, dir, nil, "arm-none-eabi-gcc", slices.Concat(chip, gentest.Strict, []string{"-c", "pd49.c", "pd49_test.c"})...)
		gentest.Run(t, dir, nil, "arm-none-eabi-gcc",
			append(chip, start, "pd49.o", "pd49_test.o", "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", "-lm", "-o", "pd49.elf")...)
		printed := string(gentest.Run(t, dir, nil, "qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-semihosting", "-kernel", "pd49.elf"))
		require.Contains(t, printed, "ok\n")

		var flash, data, zeros int
		_, err = fmt.Sscan(lines(string(gentest.Run(t, dir, nil, "arm-none-eabi-size", "pd49.o")))[1], &flash, &data, &zeros)
		require.NoError(t, err)
		stack, _ := strconv.Atoi(regexp.MustCompile(`stack (\d+)`).FindStringSubmatch(printed)[1])
		t.Logf("%+v: %d bytes of flash; %s", options, flash, strings.Join(lines(printed), "; "))
		assert.Zero(t, data+zeros, "it has global state")
		assert.LessOrEqual(t, flash, 4000)
		assert.LessOrEqual(t, stack, 256)
	}
}
