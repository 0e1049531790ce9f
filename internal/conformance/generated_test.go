package conformance_test

import (
	"bytes"
	_ "embed" // for the driver
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
)

// A generated Input does not read a record's JSON. So this client fills its fields in
// order, as a Go program would, and cannot express what Go's types do not hold.

//go:embed testdata/records/driver.go.txt
var recordDriver string

// buildPackages makes one program of all the suites' packages.
func buildPackages(t *testing.T, suites []*suite) {
	t.Helper()
	dir := t.TempDir()
	var imports, steps strings.Builder
	for i, s := range suites {
		pkg := fmt.Sprint("m", i)
		files, err := codegen.Generate(s.model, pkg, codegen.Explain, codegen.Batch)
		require.NoError(t, err, s.name)
		for _, file := range files {
			gentest.Write(t, filepath.Join(dir, pkg, file.Name), file.Content)
		}
		step := pkg + ".Eval"
		if s.model.Stateful() {
			step = "new(" + pkg + ".State).Step"
		}
		fmt.Fprintf(&imports, "\t\"generated/%s\"\n", pkg)
		fmt.Fprintf(&steps, "\t%q: adapt(%s, %s.ErrNoValue),\n", s.name, step, pkg)
		s.program = filepath.Join(dir, "driver.exe")
	}
	gentest.Write(t, filepath.Join(dir, "go.mod"), []byte("module generated\n\ngo 1.21\n"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(strings.NewReplacer("IMPORTS", imports.String(), "STEPS", steps.String()).Replace(recordDriver)))
	gentest.Go(t, dir, nil, "build", "-o", "driver.exe")
}

func cannotFill(s *suite, r *record) string {
	_, reason := s.structFields(r)
	return reason
}

// structFields lists what the fields of an Input hold for a record, or says why they cannot.
func (s *suite) structFields(r *record) (fields []any, reason string) {
	if s.shared {
		return nil, "a package reads no folder of facts"
	}
	rest := r.fields()
	for _, input := range s.model.Inputs {
		value := rest[input.Name]
		if delete(rest, input.Name); value != nil && !fitsField(input, value) {
			return nil, fmt.Sprintf("the field %s has another Go type", input.Name)
		}
		fields = append(fields, value)
	}
	listed, hasList := rest["facts"].([]any)
	delete(rest, "facts")
	found := 0
	for _, relation := range s.model.InputRelations() {
		if !hasList && s.model.AwaitsFacts(relation) {
			return nil, "a struct's facts come from the list facts, and a nil slice means none"
		}
		rows := []any{}
		for _, fact := range listed {
			if row := factFields(relation, fact); row != nil {
				rows, found = append(rows, row), found+1
			}
		}
		fields = append(fields, rows)
	}
	if len(rest) > 0 || found < len(listed) {
		return nil, "no field holds a part of it"
	}
	return fields, ""
}

func fitsField(input *plan.Variable, value any) bool {
	switch value := value.(type) {
	case float64:
		return input.Kind == plan.Number
	case string:
		return input.Kind == plan.Name || input.Kind == plan.Category
	case []any:
		numbers := !slices.ContainsFunc(value, func(x any) bool { return !isNumber(x) })
		return numbers && (input.Kind == plan.Signal || input.Cells() > 1 && input.Cells() == len(value))
	}
	return false
}

// factFields returns the columns and the degree of a fact, or nil unless it fits the relation.
func factFields(relation *plan.Relation, fact any) []any {
	list, _ := fact.([]any)
	if len(list) == 0 || list[0] != relation.Name {
		return nil
	}
	var degree any
	if last, ok := list[len(list)-1].(map[string]any); ok && len(last) == 1 && last["degree"] != nil {
		list, degree = list[:len(list)-1], last["degree"]
	}
	if !slices.EqualFunc(list[1:], relation.Columns, func(arg any, column plan.Column) bool {
		_, isText := arg.(string)
		return isNumber(arg) && column.IsNumber || isText && !column.IsNumber
	}) {
		return nil
	}
	return slices.Concat(list[1:], []any{degree})
}

func sendStructs(t *testing.T, s *suite, records []*record) (answers []answer) {
	var stdin bytes.Buffer
	for _, r := range records {
		fields, _ := s.structFields(r)
		require.NoError(t, json.NewEncoder(&stdin).Encode(fields))
	}
	cmd := exec.CommandContext(t.Context(), s.program, s.name)
	cmd.Stdin = &stdin
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, line := range lines(string(out)) {
		var result struct {
			Refusal string
			Fields  []any
		}
		require.NoError(t, json.Unmarshal([]byte(line), &result), line)
		if result.Refusal != "" {
			answers = append(answers, answer{refusal: result.Refusal})
		} else {
			answers = append(answers, answer{exact: s.outputsOf(result.Fields)})
		}
	}
	return answers
}

// outputsOf names the fields of an Output. One that holds facts has a field for each relation.
func (s *suite) outputsOf(fields []any) map[string]any {
	outputs := map[string]any{}
	for _, v := range s.model.Outputs {
		if v.Kind != plan.Facts {
			outputs[v.Name], fields = fields[0], fields[1:]
			continue
		}
		list := []any{}
		for _, relation := range v.Relations {
			for _, row := range fields[0].([]any) {
				row := row.([]any)
				list = append(list, listedFact(relation.Name, row[:len(row)-1], row[len(row)-1].(float64)))
			}
			fields = fields[1:]
		}
		outputs[v.Name] = list
	}
	return outputs
}
