package gentest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Strict are the flags under which generated C must be clean.
var Strict = []string{"-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wdouble-promotion"}

// Run runs a program in a folder and returns what it prints. It skips the test if there is no such program.
func Run(t testing.TB, dir string, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%.6000s\n%.2000s", program, stderr.Bytes(), out)
	return out
}

// WriteC writes a model's C into a folder.
func WriteC(t testing.TB, dir, name string, model *plan.Model, options codegen.COptions) ([]codegen.File, []codegen.Deviation) {
	t.Helper()
	files, deviations, err := codegen.GenerateC(model, name, options)
	require.NoError(t, err, model.Name)
	for _, file := range files {
		Write(t, filepath.Join(dir, file.Name), file.Content)
	}
	return files, deviations
}

const cDriver = `#define main NAME_main
#include "NAME_test.c"

void NAME_drive(FILE *results) {
    static NAME_state state;
    double cells[%d];
    for (int i = 0; i < %d && fread(cells, sizeof *cells, %d, stdin) == %[3]d; i++) {
        NAME_input in = NAME_NO_INPUT;
        NAME_output out;
        %s
        double status = %s;
        double row[] = {status, %s};
        fwrite(row, sizeof row, 1, results);
    }
    (void)state;
}
`

// CResult is what a case's C has answered. A fault is only its status.
type CResult struct {
	Results    []Result
	Report     string // that the model's own tests print
	Deviations []codegen.Deviation
}

// InC compiles the cases into one program, and runs that under the sanitizers.
func InC(t testing.TB, cases []Case, options codegen.COptions) (results []CResult) {
	t.Helper()
	dir, args := t.TempDir(), append([]string{"-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all", "-pipe", "main.c"}, Strict...)
	var stdin []byte
	var declarations, calls strings.Builder
	for i, c := range cases {
		name := fmt.Sprint("m", i)
		files, deviations := WriteC(t, dir, name, c.Model, options)
		results = append(results, CResult{Deviations: deviations})
		Write(t, filepath.Join(dir, name+"_driver.c"), []byte(c.cDriver(name, string(files[0].Content))))
		fmt.Fprintf(&declarations, "int %s_main(void);\nvoid %[1]s_drive(FILE *);\n", name)
		fmt.Fprintf(&calls, "%s_main(); putchar('\\f'); %[1]s_drive(results);\n", name)
		args = append(args, name+"_driver.c")
		for _, record := range c.Records {
			stdin, _ = binary.Append(stdin, binary.NativeEndian, record) // floats always encode
		}
	}
	main := "#include <stdio.h>\n%sint main(void) {\nFILE *results = fopen(\"results\", \"wb\");\n%sreturn fclose(results);\n}\n"
	Write(t, filepath.Join(dir, "main.c"), fmt.Appendf(nil, main, &declarations, &calls))
	Run(t, dir, nil, "gcc", append(args, "-o", "driver.exe", "-lm")...)
	reports := strings.Split(string(Run(t, dir, stdin, filepath.Join(dir, "driver.exe"))), "\f")
	written, err := os.ReadFile(filepath.Join(dir, "results"))
	require.NoError(t, err)
	rows := bytes.NewReader(written)
	for i, c := range cases {
		var list []Result
		for range c.Records {
			row := []float64{0}
			for _, v := range c.Model.Outputs {
				row = append(row, make([]float64, v.Cells())...)
			}
			require.NoError(t, binary.Read(rows, binary.NativeEndian, row))
			if list = append(list, Result{Cells: row[1:]}); row[0] > 1 {
				list[len(list)-1].Fault = fmt.Sprint(row[0])
			}
		}
		results[i].Results, results[i].Report = list, reports[i]
	}
	return results
}

var cField = regexp.MustCompile(`(?m)^    (?:double|float|int) (\w+)`)

func (c Case) cDriver(name, header string) string {
	fields := cField.FindAllStringSubmatch(header, -1) // the inputs, then the outputs
	each := func(variables []*plan.Variable, visit func(field string, isCategory bool)) {
		for _, v := range variables {
			for i := range v.Cells() {
				if v.Kind.IsList() {
					visit(fmt.Sprintf("%s[%d]", fields[0][1], i), false)
				} else {
					visit(fields[0][1], v.Kind == plan.Category)
				}
			}
			fields = fields[1:]
		}
	}
	var fill, results []string
	each(c.Model.Inputs, func(field string, isCategory bool) {
		cell := fmt.Sprintf("cells[%d]", len(fill))
		if isCategory {
			cell = fmt.Sprintf("isnan(%s) ? 0 : (int)%[1]s + 1", cell)
		}
		fill = append(fill, "in."+field+" = "+cell+";")
	})
	each(c.Model.Outputs, func(field string, isCategory bool) {
		if results = append(results, "(double)out."+field); isCategory {
			results[len(results)-1] = fmt.Sprintf("out.%s ? out.%[1]s - 1.0 : (double)NAN", field)
		}
	})
	call := name + "_eval(&in, &out)"
	if c.Series {
		call = name + "_step(&state, &in, &out)"
	}
	return fmt.Sprintf(strings.ReplaceAll(cDriver, "NAME", name), len(fill)+1, len(c.Records), len(fill), strings.Join(fill, " "), call, strings.Join(results, ", "))
}
