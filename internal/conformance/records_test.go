package conformance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// TestEveryClientAgrees sends the same records through every way of running a model.
//
// Each archive in testdata/records holds model.fzr, perhaps a folder facts for all
// records, and a file records, whose lines are one series:
//
//	# a comment
//	{"x": 2} => y = 4; z has no value
//	{"x": 50} => refused: x is 50, outside its range
//	{"x": 2, "w": 1} => y = 4; z has no value
//	  map, repl => refused: there is no input
//
// An answer lists the outputs as the REPL shows them, and a refusal is a part of the
// message. An indented line names clients that differ on purpose, so give it a comment.
// A record that a client cannot express is a skipped test, and -v says why.
func TestEveryClientAgrees(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/records/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var suites []*suite
	for _, path := range paths {
		suites = append(suites, readSuite(t, path))
	}
	buildPackages(t, suites)
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, c := range clients {
				t.Run(c.name, func(t *testing.T) { s.check(t, c) })
			}
		})
	}
}

// A suite is a model, and the records to send it.
type suite struct {
	name    string
	dir     string // holds the archive's files
	model   *plan.Model
	shared  bool // there is a folder of facts
	records []*record
	program string // runs its generated package
}

type record struct {
	line   int    // in the archive
	text   string // JSON
	values map[string]any
	want   map[string]string // by client, and under "" for the rest
	first  map[string]any    // the first answer that had all digits
}

// An answer is what a client makes of a record.
type answer struct {
	refusal string
	shown   []string       // the outputs, as the REPL shows them
	exact   map[string]any // or as fzr run writes them in JSON
}

func readSuite(t *testing.T, path string) *suite {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	s := &suite{name: strings.TrimSuffix(filepath.Base(path), ".txtar"), dir: t.TempDir()}
	number := strings.Count(string(archive.Comment), "\n")
	for _, file := range archive.Files {
		gentest.Write(t, filepath.Join(s.dir, file.Name), file.Data)
		s.shared = s.shared || strings.HasPrefix(file.Name, "facts/")
		number++
		for line := range strings.Lines(string(file.Data)) {
			if number++; file.Name == "records" {
				require.NoError(t, s.readLine(number, strings.TrimSpace(line)), "%s:%d", path, number)
			}
		}
	}
	require.NotEmpty(t, s.records, path)
	file, err := parser.Load(filepath.Join(s.dir, "model.fzr"), nil)
	require.NoError(t, err, path)
	s.model, err = compiler.Compile(file)
	require.NoError(t, err, path)
	return s
}

func (s *suite) readLine(number int, line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	left, want, found := strings.Cut(line, " => ")
	if found && line[0] == '{' {
		r := &record{line: number, text: strings.TrimSpace(left), want: map[string]string{"": want}}
		s.records = append(s.records, r)
		return json.Unmarshal([]byte(left), &r.values)
	}
	for name := range strings.SplitSeq(strings.TrimSpace(left), ", ") {
		if !found || s.records == nil || !slices.ContainsFunc(clients, func(c client) bool { return c.name == name }) {
			return fmt.Errorf("expected RECORD => ANSWER, or CLIENTS => ANSWER below one; found %q", name)
		}
		s.records[len(s.records)-1].want[name] = want
	}
	return nil
}

func (r *record) wanted(client string) (text string, refused bool) {
	want, differs := r.want[client]
	if !differs {
		want = r.want[""]
	}
	return strings.CutPrefix(want, "refused: ")
}

func (r *record) id() string {
	id, _ := r.values["id"].(string)
	return id
}

// fields is the record without its id.
func (r *record) fields() map[string]any {
	fields := maps.Clone(r.values)
	delete(fields, "id")
	return fields
}

// check sends a client all that it can express.
func (s *suite) check(t *testing.T, c client) {
	series, broken := map[string][]*record{}, map[string]bool{}
	for _, r := range s.records {
		reason := c.cannot(s, r)
		if _, refused := r.wanted(c.name); broken[r.id()] {
			reason = "its state comes from a record that could not be sent"
		} else if reason != "" && !refused && s.model.Stateful() {
			broken[r.id()] = true
		}
		switch {
		case reason != "":
			t.Run(fmt.Sprint("line ", r.line), func(t *testing.T) { t.Skipf("cannot express %s: %s", r.text, reason) })
		case c.hasIDs:
			series[""] = append(series[""], r)
		default:
			series[r.id()] = append(series[r.id()], r)
		}
	}
	for _, records := range series {
		answers := c.send(t, s, records)
		require.Len(t, answers, len(records))
		for i, r := range records {
			s.compare(t, c.name, r, answers[i])
		}
	}
}

func (s *suite) compare(t *testing.T, client string, r *record, got answer) {
	t.Helper()
	if got.exact != nil {
		got.shown = s.show(got.exact)
	}
	text := strings.Join(got.shown, "; ")
	want, refused := r.wanted(client)
	agrees := !refused && text == want
	if got.refusal != "" {
		text, agrees = "refused: "+got.refusal, refused && strings.Contains(got.refusal, want)
	}
	if !agrees {
		t.Errorf("%s.txtar:%d: %s\n got: %s\nwant: %s", s.name, r.line, r.text, text, want)
	} else if _, differs := r.want[client]; got.exact != nil && !refused && !differs {
		if r.first == nil {
			r.first = got.exact
		}
		assert.True(t, alike(r.first, got.exact), "%s.txtar:%d: %v, where an earlier client had %v", s.name, r.line, got.exact, r.first)
	}
}

// show writes outputs as the REPL does.
func (s *suite) show(outputs map[string]any) (shown []string) {
	for _, v := range s.model.Outputs {
		if value := outputs[v.Name]; value == nil {
			shown = append(shown, lang.Quote(v.Name)+" has no value")
		} else {
			shown = append(shown, lang.Quote(v.Name)+" = "+showValue(value))
		}
	}
	return shown
}

func showValue(value any) string {
	switch value := value.(type) {
	case float64:
		return spell.Value(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			if fact, isFact := item.([]any); isFact {
				items[i] = showFact(fact)
			} else {
				items[i] = showValue(item)
			}
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(value)
}

// showFact writes ["edge", "a", "b", {"degree": 0.5}] as edge(a, b) with 0.5.
func showFact(fact []any) string {
	var args []string
	atom, with := fmt.Sprint(fact[0]), ""
	for _, arg := range fact[1:] {
		switch arg := arg.(type) {
		case string:
			args = append(args, plan.Constant(facts.Value{Text: arg}))
		case map[string]any:
			with = " with " + showValue(arg["degree"])
		default:
			args = append(args, showValue(arg))
		}
	}
	if args != nil {
		atom += "(" + strings.Join(args, ", ") + ")"
	}
	return atom + with
}
