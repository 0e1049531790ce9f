package conformance_test

import (
	"bytes"
	_ "embed" // for the driver
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// sharedFacts reads the suite's folder as a program would: a list of structs for each relation that has a table.
func (s *suite) sharedFacts(t *testing.T) string {
	lists := map[string][]map[string]any{}
	for _, relation := range s.model.InputRelations() {
		text, err := os.ReadFile(filepath.Join(s.dir, "facts", relation.Name+".csv"))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		require.NoError(t, err)
		rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		require.NoError(t, err)
		list := []map[string]any{}
		for _, row := range rows[1:] {
			fact := map[string]any{}
			for i, name := range rows[0] {
				isText := slices.ContainsFunc(relation.Columns, func(c plan.Column) bool { return c.Name == name && !c.IsNumber })
				if isText {
					fact[name] = row[i]
				} else if row[i] != "" {
					fact[name] = json.RawMessage(row[i])
				}
			}
			list = append(list, fact)
		}
		lists[strings.ToUpper(relation.Name[:1])+relation.Name[1:]] = list
	}
	text, err := json.Marshal(lists)
	require.NoError(t, err)
	return string(text)
}

func sendToPackage(t *testing.T, s *suite, records []*record) (answers []answer) {
	var stdin bytes.Buffer
	for _, r := range records {
		fmt.Fprintln(&stdin, r.text)
	}
	cmd := exec.CommandContext(t.Context(), s.program, s.name, s.sharedFacts(t))
	cmd.Stdin = &stdin
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, line := range lines(string(out)) {
		var result struct {
			Refusal string
			Outputs map[string]any
		}
		require.NoError(t, json.Unmarshal([]byte(line), &result), line)
		answers = append(answers, answer{refusal: result.Refusal, exact: result.Outputs})
	}
	return answers
}
