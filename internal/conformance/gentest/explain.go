package gentest

import (
	"bytes"
	_ "embed" // for the test
	"encoding/gob"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// explanations returns each record's, in words and then as JSON, or its fault.
func explanations(c Case) (texts []string) {
	program := runtime.NewProgram(c.Model.Explainable())
	machine, state := program.NewMachine(), c.state(program)
	for i := range c.Records {
		machine.SetRecord(c.record(i))
		explanation, err := machine.Explain(state)
		data, _ := json.Marshal(explanation) // the driver would fail on the same
		texts = append(texts, fmt.Sprint(explanation, string(data), err))
	}
	return texts
}

//go:embed explain_test.go.txt
var explainTest string

// AddExplainTests gives each package of a Module one more test: on the records of
// its model's own tests, it explains as the interpreter does.
func AddExplainTests(t testing.TB, dir string, models ...*plan.Model) {
	t.Helper()
	for i, model := range models {
		var cases []Case
		var expected struct {
			Records      [][]record
			Explanations [][]string
		}
		for _, test := range model.Tests {
			c := Case{Model: model, Series: true, Explain: true}
			for _, r := range test.Records {
				c.Records, c.Facts, c.Signals = append(c.Records, r.Cells), append(c.Facts, r.Facts), append(c.Signals, r.Signals)
			}
			cases = append(cases, c)
			expected.Records, expected.Explanations = append(expected.Records, c.driverRecords()), append(expected.Explanations, explanations(c))
		}
		var data bytes.Buffer
		require.NoError(t, gob.NewEncoder(&data).Encode(expected))
		pkg := fmt.Sprint("m", i)
		heading := "package " + pkg + "_test\n"
		Write(t, filepath.Join(dir, pkg, "driver_test.go"), []byte(heading+driverFor(cases, func(int) string { return pkg })))
		Write(t, filepath.Join(dir, pkg, "explain_test.go"), []byte(heading+explainTest+"\nconst expected = "+strconv.QuoteToASCII(data.String())+"\n"))
	}
}
