package conformance_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A client is one way to run a model.
type client struct {
	name   string
	hasIDs bool                         // otherwise it is sent the records of each id apart
	cannot func(*suite, *record) string // why it cannot express a record, or ""
	send   func(*testing.T, *suite, []*record) []answer
}

var clients = []client{
	{"run", true, takesAll, sendJSONLines},
	{"table", true, cannotTabulate, sendTable},
	{"arguments", true, cannotPass, sendArguments},
	{"map", false, takesAll, sendMaps},
	{"json", false, takesAll, sendJSON},
	{"evaljson", true, cannotRemember, sendToEvalJSON},
	{"repl", false, takesAll, sendObjects},
	{"typed", false, cannotType, sendAssignments},
	{"lab", true, takesAll, sendRows},
	{"controls", true, cannotControl, sendEdits},
	{"serve", true, takesAll, sendToServer},
	{"generated", false, takesAll, sendToPackage},
}

func takesAll(*suite, *record) string { return "" }

// args are those of a command on the suite's model.
func (s *suite) args(command string, more ...string) []string {
	if s.shared {
		more = append(more, "--facts", "facts")
	}
	return append([]string{command, "model.fzr"}, more...)
}

// asText is a value as it stands in a cell or an argument.
func asText(value any) string {
	if text, isText := value.(string); isText || value == nil {
		return text
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

func (s *suite) writeJSONLines(t *testing.T, records []*record) (name string) {
	var text bytes.Buffer
	for _, r := range records {
		fmt.Fprintln(&text, r.text)
	}
	gentest.Write(t, filepath.Join(s.dir, "records.jsonl"), text.Bytes())
	return "records.jsonl"
}

// The command.

func sendJSONLines(t *testing.T, s *suite, records []*record) []answer {
	return s.run(t, len(records), 1, s.writeJSONLines(t, records))
}

func cannotTabulate(s *suite, r *record) string {
	for name, value := range r.values {
		if _, isObject := value.(map[string]any); isObject {
			return "text has no nested objects"
		} else if value == nil && s.model.Relation(name) != nil {
			return "an empty cell is no empty list"
		}
	}
	if len(r.values) == 0 {
		return "an empty row or call is no record"
	}
	return ""
}

func sendTable(t *testing.T, s *suite, records []*record) []answer {
	all := map[string]any{"id": nil} // so that no row is a lone empty cell
	for _, r := range records {
		maps.Copy(all, r.values)
	}
	rows := [][]string{slices.Sorted(maps.Keys(all))}
	for _, r := range records {
		var row []string
		for _, name := range rows[0] {
			row = append(row, asText(r.values[name]))
		}
		rows = append(rows, row)
	}
	var text bytes.Buffer
	require.NoError(t, csv.NewWriter(&text).WriteAll(rows))
	gentest.Write(t, filepath.Join(s.dir, "records.csv"), text.Bytes())
	return s.run(t, len(records), 2, "records.csv")
}

func cannotPass(s *suite, r *record) string {
	for name := range r.values {
		if s.model.Relation(name) != nil {
			return "arguments take facts only in the one list facts"
		}
	}
	return cannotTabulate(s, r)
}

func sendArguments(t *testing.T, s *suite, records []*record) (answers []answer) {
	for _, r := range records {
		var args []string
		for _, name := range slices.Sorted(maps.Keys(r.values)) {
			args = append(args, name+"="+asText(r.values[name]))
		}
		if s.model.Stateful() {
			args = append(args, "--state", "arguments.state")
		}
		answers = append(answers, s.run(t, 1, 0, args...)...)
	}
	return answers
}

var badRecord = regexp.MustCompile(`(?m)^records\.\w+:(\d+)(?::\d+)?: (.*)`)

// run calls fzr run on some records, of which the first is on a line of the data file.
func (s *suite) run(t *testing.T, count, firstLine int, args ...string) []answer {
	stdout, stderr, ok := execute(t, s.dir, "", s.args("run", append(args, "--format", "jsonl")...)...)
	if !ok && (stdout == "" || count == 1) {
		return slices.Repeat([]answer{{refusal: stderr}}, count)
	}
	answers, rows := make([]answer, count), lines(stdout)
	require.Len(t, rows, count, stderr)
	for i, row := range rows {
		require.NoError(t, json.Unmarshal([]byte(row), &answers[i].exact))
		delete(answers[i].exact, "id")
	}
	faults := badRecord.FindAllStringSubmatch(stderr, -1)
	for _, fault := range faults {
		line, _ := strconv.Atoi(fault[1]) // the pattern admits only digits
		for name, value := range answers[line-firstLine].exact {
			require.Nil(t, value, "%s, of the bad record on line %d", name, line)
		}
		answers[line-firstLine] = answer{refusal: fault[2]}
	}
	require.Equal(t, faults == nil, ok, "the exit code, after: %s", stderr)
	return answers
}

// The Go API.

func sendMaps(t *testing.T, s *suite, records []*record) []answer {
	return s.inGo(t, records, func(_ *fzr.Model, session *fzr.Session, r *record) (map[string]any, error) {
		out, err := session.Step(r.values)
		return decoded(out), err
	})
}

func sendJSON(t *testing.T, s *suite, records []*record) []answer {
	return s.inGo(t, records, func(model *fzr.Model, session *fzr.Session, r *record) (map[string]any, error) {
		in, err := model.ParseJSON([]byte(r.text))
		if err != nil {
			return nil, err
		}
		out, err := session.Step(in)
		return decoded(out), err
	})
}

func cannotRemember(s *suite, _ *record) string {
	if s.model.Stateful() {
		return "EvalJSON takes every record as a first one"
	}
	return ""
}

func sendToEvalJSON(t *testing.T, s *suite, records []*record) []answer {
	return s.inGo(t, records, func(model *fzr.Model, _ *fzr.Session, r *record) (out map[string]any, err error) {
		text, err := model.EvalJSON([]byte(r.text))
		if text != nil {
			require.NoError(t, json.Unmarshal(text, &out))
			delete(out, "id")
		}
		return out, err
	})
}

// inGo loads the model and its facts as a program would, and evaluates each record.
func (s *suite) inGo(t *testing.T, records []*record, eval func(*fzr.Model, *fzr.Session, *record) (map[string]any, error)) (answers []answer) {
	model, err := fzr.Load(filepath.Join(s.dir, "model.fzr"))
	require.NoError(t, err)
	if s.shared {
		facts, err := model.ReadFacts(t.Context(), filepath.Join(s.dir, "facts"), fzr.Reading{})
		if err != nil {
			return slices.Repeat([]answer{{refusal: err.Error()}}, len(records))
		}
		model, err = model.With(fzr.Options{Facts: facts})
		require.NoError(t, err)
	}
	session := model.NewSession()
	for _, r := range records {
		if out, err := eval(model, session, r); err == nil || errors.Is(err, fzr.ErrNoValue) {
			for name, value := range out {
				if at, isTime := value.(time.Time); isTime {
					out[name] = at.Format(time.RFC3339Nano)
				}
			}
			answers = append(answers, answer{exact: out})
		} else {
			answers = append(answers, answer{refusal: err.Error()})
		}
	}
	return answers
}

// decoded is a record as JSON would give it.
func decoded(out fzr.Record) map[string]any {
	for name, value := range out {
		list := []any{}
		switch value := value.(type) {
		case []float64:
			for _, x := range value {
				list = append(list, x)
			}
		case []fzr.Fact:
			for _, fact := range value {
				list = append(list, listedFact(fact.Relation, fact.Args, fact.Degree()))
			}
		default:
			continue
		}
		out[name] = list
	}
	return out
}

func listedFact(relation string, args []any, degree float64) []any {
	fact := append([]any{relation}, args...)
	if degree < 1 {
		return append(fact, map[string]any{"degree": degree})
	}
	return fact
}

// The REPL.

func sendObjects(t *testing.T, s *suite, records []*record) []answer {
	return s.converse(t, records, func(r *record) string { return r.text })
}

func cannotType(s *suite, r *record) string {
	for name, value := range r.fields() {
		list, _ := value.([]any)
		if _, isBool := value.(bool); isBool || slices.ContainsFunc(list, func(x any) bool { return !isNumber(x) }) {
			return "the language has no constant for a bool, a gap or a list of texts"
		} else if _, isObject := value.(map[string]any); isObject || s.isColumnOnly(name) {
			return "an assignment names an input"
		}
	}
	return ""
}

// isColumnOnly reports whether a key is the model's, and yet no input's name.
func (s *suite) isColumnOnly(key string) bool {
	return s.model.Named[key] == nil && (key == "facts" || slices.ContainsFunc(s.model.Inputs, func(v *plan.Variable) bool { return v.Column == key })) ||
		s.model.Relation(key) != nil
}

func isNumber(x any) bool {
	_, ok := x.(float64)
	return ok
}

func sendAssignments(t *testing.T, s *suite, records []*record) []answer {
	return s.converse(t, records, func(r *record) string {
		var list []string
		for _, name := range slices.Sorted(maps.Keys(r.fields())) {
			if text, _ := json.Marshal(r.values[name]); r.values[name] != nil { // it was decoded from JSON
				list = append(list, lang.Quote(name)+" = "+string(text))
			}
		}
		return strings.Join(list, ", ")
	})
}

var badEntry = regexp.MustCompile(`(?m)^line (\d+): (.*)`)

// converse steps the REPL through the records.
func (s *suite) converse(t *testing.T, records []*record, entry func(*record) string) []answer {
	const entries = 3 // for each record; the last prints a line that ends its answer
	var script strings.Builder
	for _, r := range records {
		fmt.Fprintf(&script, ":unset\n:step %s\n:help quit\n", entry(r))
	}
	stdout, stderr, _ := execute(t, s.dir, script.String(), s.args("repl")...)
	answers := make([]answer, 1, len(records)+1)
	for _, line := range lines(stdout) {
		if last := &answers[len(answers)-1]; strings.HasPrefix(line, "  quit") {
			answers = append(answers, answer{})
		} else if !strings.HasPrefix(line, "an input lies outside its range") {
			last.shown = append(last.shown, line)
		}
	}
	require.Len(t, answers, len(records)+1, stderr)
	for _, fault := range badEntry.FindAllStringSubmatch(stderr, -1) {
		line, _ := strconv.Atoi(fault[1]) // the pattern admits only digits
		answers[(line-1)/entries] = answer{refusal: fault[2]}
	}
	return answers[:len(records)]
}

// The lab.

func sendRows(t *testing.T, s *suite, records []*record) []answer {
	return s.askLab(t, records, func(*record) map[string]string { return nil })
}

func cannotControl(s *suite, r *record) string {
	for name := range r.fields() {
		if name != "facts" && s.model.Relation(name) == nil && !slices.Contains(s.model.Inputs, s.model.Named[name]) {
			return "a control is named for its input"
		}
	}
	return cannotTabulate(s, r)
}

// sendEdits types each row again into the page's controls.
func sendEdits(t *testing.T, s *suite, records []*record) []answer {
	return s.askLab(t, records, func(r *record) map[string]string {
		edits := map[string]string{}
		for _, input := range s.model.Inputs {
			edits[input.Name] = asText(r.values[input.Name])
		}
		return edits
	})
}

// askLab starts a lab on the records, and picks each in turn.
func (s *suite) askLab(t *testing.T, records []*record, edits func(*record) map[string]string) (answers []answer) {
	post := startLab(t, command(t, s.dir, s.args("lab", s.writeJSONLines(t, records))...))
	var status struct {
		Diagnostics []struct{ Severity, Text string }
	}
	post("model", struct{}{}, &status)
	for _, d := range status.Diagnostics {
		if d.Severity == "error" {
			return slices.Repeat([]answer{{refusal: d.Text}}, len(records))
		}
	}
	for i, r := range records {
		var result struct {
			Fault   string
			Outputs []struct{ Name, Value string }
		}
		post("evaluate", map[string]any{"record": map[string]any{"source": 0, "row": i, "edits": edits(r)}}, &result)
		a := answer{refusal: result.Fault}
		for _, output := range result.Outputs {
			if output.Value == "" {
				a.shown = append(a.shown, lang.Quote(output.Name)+" has no value")
			} else {
				a.shown = append(a.shown, lang.Quote(output.Name)+" = "+output.Value)
			}
		}
		answers = append(answers, a)
	}
	return answers
}

// startLab runs until the test ends, and returns the way to call its API.
func startLab(t *testing.T, cmd *exec.Cmd) (post func(call string, question, answer any)) {
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	require.NoError(t, err)
	return func(call string, question, answer any) {
		body, err := json.Marshal(question)
		require.NoError(t, err)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address.Host+"/api/"+call, bytes.NewReader(body))
		require.NoError(t, err)
		request.Header.Set("Lab-Key", address.Query().Get("key"))
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(body, answer), "%s", body)
	}
}
