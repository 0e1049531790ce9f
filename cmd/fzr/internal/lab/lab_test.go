package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/runtime"
)

const (
	examples = "../../../../examples/"
	doubler  = "input x 0..10\noutput y = 2 * x\n"
	fan      = `input heat 0..10 { cold = gauss(0, 3), hot = gauss(10, 3) }
output speed 0..100
if heat is cold then speed = 10
if heat is hot then speed = 90
`
)

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func temporary(t *testing.T, name, text string) string {
	return write(t, filepath.Join(t.TempDir(), name), text)
}

// A visitor calls a lab as the page does.
type visitor struct {
	*testing.T
	*Server
	status status
}

func visit(t *testing.T, config Config) *visitor {
	config.ReadFacts = func(ctx context.Context, model *plan.Model) (runtime.Options, *data.Folder, error) {
		folder, err := data.ReadFolder(ctx, config.Facts, model, data.Options{})
		if err != nil {
			return runtime.Options{}, nil, err
		}
		return runtime.Options{Facts: folder.Store}, folder, nil
	}
	server, err := Listen(0, config)
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- server.Serve(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	v := &visitor{T: t, Server: server}
	v.follow()
	return v
}

func (v *visitor) request(ctx context.Context, method, path string, body any) *http.Request {
	text, err := json.Marshal(body)
	require.NoError(v, err)
	r, err := http.NewRequestWithContext(ctx, method, "http://"+v.listener.Addr().String()+path, bytes.NewReader(text))
	require.NoError(v, err)
	r.Header.Set("Lab-Key", v.key)
	return r
}

func (v *visitor) send(r *http.Request) (code int, header http.Header, body string) {
	response, err := http.DefaultClient.Do(r)
	require.NoError(v, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(v, err)
	return response.StatusCode, response.Header, string(text)
}

func ask[Answer any](v *visitor, name string, request any) (answer Answer) {
	code, _, body := v.send(v.request(v.Context(), "POST", "/api/"+name, request))
	require.Equal(v, http.StatusOK, code, body)
	require.NoError(v, json.Unmarshal([]byte(body), &answer))
	return answer
}

func (v *visitor) refusal(name string, request any) string {
	code, _, body := v.send(v.request(v.Context(), "POST", "/api/"+name, request))
	require.NotEqual(v, http.StatusOK, code)
	return body
}

// follow reports whether the status has changed.
func (v *visitor) follow() bool {
	next := ask[*status](v, "model", map[string]int{"version": v.status.Version})
	if next != nil {
		v.status = *next
	}
	return next != nil
}

// values lists a record's outputs, or else gives its fault.
func (v *visitor) values(record choice) string {
	r := ask[result](v, "evaluate", trial{Record: record})
	var values []string
	for _, o := range r.Outputs {
		values = append(values, o.Value)
	}
	return r.Fault + strings.Join(values, "; ")
}

func edited(pairs ...string) choice {
	c := choice{Edits: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		c.Edits[pairs[i]] = pairs[i+1]
	}
	return c
}

func rowOf(row int) choice { return choice{rowIndex: rowIndex{Row: row}} }

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler)})
	assert.True(t, v.listener.Addr().(*net.TCPAddr).IP.IsLoopback())
	own := v.listener.Addr().String()
	for _, c := range []struct {
		header, value string
		allowed       bool
	}{
		{"Host", own, true},
		{"Host", "localhost:8000", true},
		{"Host", "site.example", false},
		{"Host", "localhost.site.example", false},
		{"Origin", "http://" + own, true},
		{"Origin", "http://site.example", false},
		{"Origin", "http://127.0.0.1:1", false},
		{"Origin", "null", false},
		{"Sec-Fetch-Site", "same-origin", true},
		{"Sec-Fetch-Site", "same-site", false},
		{"Sec-Fetch-Site", "cross-site", false},
	} {
		for method, path := range map[string]string{"GET": "/", "POST": "/api/model"} {
			r := v.request(t.Context(), method, path, struct{}{})
			if r.Header.Set(c.header, c.value); c.header == "Host" {
				r.Host = c.value
			}
			code, header, _ := v.send(r)
			assert.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[c.allowed], code, "%s %+v", path, c)
			assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'")
			assert.NotContains(t, header.Get("Content-Security-Policy"), "unsafe")
		}
	}
	for _, key := range []string{"", v.key[1:]} {
		r := v.request(t.Context(), "POST", "/api/model", struct{}{})
		r.Header.Set("Lab-Key", key)
		code, _, _ := v.send(r)
		assert.Equal(t, http.StatusForbidden, code)
	}
}

func TestNoOtherFileIsServed(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	other := write(t, filepath.Join(dir, "other.txt"), "private")
	v := visit(t, Config{Model: write(t, "m.fzr", doubler)})
	for _, path := range []string{"/m.fzr", "/other.txt", "/../other.txt", "/%2e%2e/other.txt", other, "/api/model"} {
		code, _, body := v.send(v.request(t.Context(), "GET", path, nil))
		assert.GreaterOrEqual(t, code, http.StatusBadRequest, path)
		assert.NotContains(t, body, "private")
	}
	_, _, page := v.send(v.request(t.Context(), "GET", "/", nil))
	assert.NotContains(t, page, v.key)
}

func TestRequestsAreBounded(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler)})
	assert.Contains(t, v.refusal("evaluate", trial{Record: edited("x", strings.Repeat("1", maxRequestSize))}), "limited to 4 MB")
	assert.Contains(t, v.refusal("evaluate", trial{Pictures: make([]pictureRequest, maxPictures+1)}), "limited to 200 pictures")
	assert.Contains(t, v.refusal("evaluate", "text"), "cannot unmarshal")
	assert.Equal(t, "there is no such record", v.values(rowOf(-1)))
	large := usual
	large.NN = 1 << 30
	assert.Contains(t, v.refusal("setup", large), "NN lies in 3..200")
	assert.Contains(t, v.refusal("step", stepRequest{}), "set it up again")
}

func TestWorkEndsWhenThePageStopsWaiting(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler)})
	long := usual
	long.COMBMAX, long.NT = 1000, 1000
	ctx, cancel := context.WithCancel(t.Context())
	for range maxAtOnce + 1 {
		r := v.request(ctx, "POST", "/api/compare", comparisonRequest{Parameters: long})
		go func() { _, _ = http.DefaultClient.Do(r) }()
	}
	require.Eventually(t, func() bool { return len(v.workers) == maxAtOnce }, 30*time.Second, time.Millisecond)
	cancel()
	require.Eventually(t, func() bool { return len(v.workers) == 0 }, 30*time.Second, time.Millisecond)
}

func TestWorkEndsAtItsTimeLimit(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler)})
	long := usual
	long.COMBMAX, long.NT = 1000, 1000
	answer := httptest.NewRecorder()
	call(v.Server, 250*time.Millisecond, v.compare).ServeHTTP(answer, v.request(t.Context(), "POST", "/", comparisonRequest{Parameters: long}))
	assert.Contains(t, answer.Body.String(), "limit of 0.25 seconds")
}

func TestFollowsTheModel(t *testing.T) {
	path := temporary(t, "m.fzr", "output y = x\n")
	v := visit(t, Config{Model: path})
	assert.True(t, v.status.Faulty)
	assert.Nil(t, v.status.Model)

	write(t, path, doubler)
	require.True(t, v.follow())
	assert.False(t, v.follow())
	assert.Equal(t, "6", v.values(edited("x", "3")))

	info, err := os.Stat(path)
	require.NoError(t, err)
	twin := write(t, path+"~", strings.Replace(doubler, "2", "3", 1))
	require.NoError(t, os.Chtimes(twin, info.ModTime(), info.ModTime()))
	require.NoError(t, os.Rename(twin, path))
	require.True(t, v.follow())
	assert.Equal(t, "9", v.values(edited("x", "3")))

	write(t, path, doubler+"output z = w\n")
	require.True(t, v.follow())
	assert.Contains(t, v.status.Diagnostics[0].Text, "m.fzr:3:12: error")
	assert.Equal(t, "9", v.values(edited("x", "3")))

	require.NoError(t, os.Remove(path))
	require.True(t, v.follow())
	assert.True(t, v.status.Faulty)
	assert.Equal(t, "9", v.values(edited("x", "3")))
}

func TestFollowsWhatTheModelUses(t *testing.T) {
	part := filepath.Join(t.TempDir(), "part.fzr")
	v := visit(t, Config{Model: temporary(t, "m.fzr", fmt.Sprintf("use %q as part\ninput x 0..10\noutput z = part.y\n", part))})
	assert.True(t, v.status.Faulty)
	write(t, part, doubler)
	require.True(t, v.follow())
	assert.Equal(t, "10", v.values(choice{}))

	write(t, part, "output y = w\n")
	require.True(t, v.follow())
	assert.Contains(t, v.status.Diagnostics[0].Text, "part.fzr:1:12")
	write(t, part, "output y = 1\n\n")
	require.True(t, v.follow())
	assert.Equal(t, "1", v.values(choice{}))
}

func TestFollowsDataAndFacts(t *testing.T) {
	data, facts := temporary(t, "d.csv", "x;z\n1,5;a\nmuch;b\n"), temporary(t, "p.facts", "a\n")
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler+"input relation p(a)\noutput n = count { p(_) }\n"), Data: train.Source{Path: data}, Facts: filepath.Dir(facts)})
	assert.Equal(t, "3; 1", v.values(rowOf(0)))
	assert.Contains(t, v.values(rowOf(1)), "d.csv:3:1: x ")
	assert.Equal(t, "8; 1", v.values(choice{rowIndex: rowIndex{Row: 1}, Edits: map[string]string{"x": "4"}}))

	write(t, facts, "a\nb\n")
	require.True(t, v.follow())
	assert.Equal(t, "3; 2", v.values(rowOf(0)))

	write(t, data, "x\n"+strings.Repeat("2\n", maxRecords+1))
	require.True(t, v.follow())
	assert.Equal(t, "4; 2", v.values(rowOf(maxRecords-1)))
	assert.Contains(t, v.status.Model.Sources[0].Note, "Only the first 20000 records")

	write(t, data, "w\n1\n")
	require.True(t, v.follow())
	assert.False(t, v.status.Faulty)
	assert.Contains(t, v.status.Diagnostics[0].Text, "d.csv")
}

func TestRecordsFollowThoseBefore(t *testing.T) {
	model := temporary(t, "m.fzr", "input x\noutput total = previous(total, 0) + x\n")
	v := visit(t, Config{Model: model, Data: train.Source{Path: temporary(t, "d.csv", "id,x\na,1\nb,10\na,2\na,?\na,4\n")}})
	for _, c := range []struct {
		row  int
		want string
	}{{2, "3"}, {2, "3"}, {4, "7"}, {1, "10"}, {0, "1"}} {
		assert.Equal(t, c.want, v.values(rowOf(c.row)))
	}
}

// What a control shows, typed back in, is the same record.
func TestEveryExampleSurvivesItsControls(t *testing.T) {
	paths, err := filepath.Glob(examples + "*/*.fzr")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		v := visit(t, Config{Model: path})
		require.False(t, v.status.Faulty, path)
		if v.status.Model.Networks != nil && !strings.Contains(path, "colouring") {
			continue // their searches are long
		}
		shown := ask[shownRow](v, "record", rowIndex{})
		typed := choice{Edits: map[string]string{}, Facts: &shown.Facts}
		for i, c := range v.status.Model.Controls {
			assert.NotEmpty(t, c.Kind, c.Name)
			typed.Edits[c.Name] = shown.Values[i]
		}
		want := ask[result](v, "evaluate", trial{Record: choice{Earlier: []map[string]string{}}, Explain: true}) // for one step, though a test may hold it
		typed.Source = len(v.status.Model.Sources) - 1                                                           // so nothing comes from the first
		assert.Equal(t, want, ask[result](v, "evaluate", trial{Record: typed, Explain: true}), path)
	}
}

func TestSliders(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", "input a -0.3..0.3\ninput b 1..9000\ninput c -3.14159..3.14159\ninput d, e\noutput y = a + b + c + d + e\n"+
		"test \"t\" {\n given a = 0, b = 1, c = 0, d = 40, e = 0\n expect y = 41\n}\n")})
	var got []slider
	for _, c := range v.status.Model.Controls {
		got = append(got, *c.Slider)
	}
	assert.Equal(t, []slider{{-0.3, 0.3, 0.001}, {1, 9000, 1}, {-3.14, 3.14, 0.01}, {0, 80, 0.1}, {-1, 1, 0.01}}, got)
}

func TestAMendedRowKeepsItsFacts(t *testing.T) {
	rows := temporary(t, "d.jsonl", `{"x": "much", "p": ["a", "b"]}`+"\n"+`{"x": 1, "p": [["a", "b"]]}`+"\n"+`{"x": 1}`)
	v := visit(t, Config{Model: temporary(t, "m.fzr", "input x\ninput relation p(a)\noutput n = x + count { p(_) }\n"), Data: train.Source{Path: rows}})
	mended := func(row int) string {
		return v.values(choice{rowIndex: rowIndex{Row: row}, Edits: map[string]string{"x": "10"}})
	}
	assert.Contains(t, mended(0), "12")
	assert.Contains(t, mended(1), "p(a)")
	assert.Contains(t, mended(2), "nothing supplies the input relation p")
}

func TestNumbersAreReadAsTheirFileMeansThem(t *testing.T) {
	model := temporary(t, "m.fzr", "input x, y\noutput z = x + y\n")
	rows := train.Source{Path: temporary(t, "d.csv", "x;y\n4.000;k.A.\n1,125;0\n")}
	assert.Contains(t, visit(t, Config{Model: model, Data: rows}).values(edited("y", "1")), "could be")

	rows.Reading = data.Options{Decimal: ',', Percent: 1}
	v := visit(t, Config{Model: model, Data: rows})
	for typed, want := range map[string]string{"1": "4001", "2.000": "6000", "0,125": "4000.1", "50%": "4000.5"} {
		assert.Contains(t, v.values(edited("y", typed)), want)
	}
	assert.Equal(t, []string{"1,125", "0"}, ask[shownRow](v, "record", rowIndex{Row: 1}).Values)
}

func TestFactsThatAreLeftOutAreNamed(t *testing.T) {
	model := temporary(t, "m.fzr", "input x\ninput relation banned(a)\noutput n = x + count { banned(_) }\ntest \"t\" {\n given x = 1\n expect n = 1\n}\n")
	v := visit(t, Config{Model: model, Facts: filepath.Dir(temporary(t, "visitor.facts", "bob\n"))})
	assert.Contains(t, v.status.Diagnostics[0].Text, "visitor.facts")
	for source := range v.status.Model.Sources {
		assert.Contains(t, v.values(choice{rowIndex: rowIndex{Source: source}, Facts: new("//")}), "nothing supplies")
	}
	v = visit(t, Config{Model: model, Data: train.Source{Path: temporary(t, "d.jsonl", `{"x": 1, "facts": [["visitor", "bob"]]}`)}})
	assert.Contains(t, ask[shownRow](v, "record", rowIndex{}).Note, "visitor")
}

func TestABadRecordHasNoSurface(t *testing.T) {
	surface := []pictureRequest{{Picture: picture.Picture{View: "surface", Variable: "speed"}}}
	r := ask[result](visit(t, Config{Model: temporary(t, "m.fzr", fan)}), "evaluate", trial{Record: edited("heat", "warm"), Pictures: surface})
	assert.Equal(t, []drawing{{Fault: "This picture waits for a valid record."}}, r.Pictures)
}

func TestTypedFacts(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", "input relation p(a, n: number)\noutput relation q(a, n: number)\nq(A, N) :- p(A, N)\n")})
	for facts, want := range map[string]string{
		"p(007, -1), p(\"a b\", 2) with 0.5.\n\n// none\n": `[q(007, -1), q("a b", 2) with 0.5]`,
		"p(a, 1)\nr(a)": `line 2 of the facts: there is no input relation "r"`,
		"p(a, b)":       "line 1 of the facts: n of p",
		"p(a)":          "does not fit p(a, n: number)",
		"p(a, 1 + 1)":   "a fact reads",
		"p(a":           "line 1 of the facts",
	} {
		assert.Contains(t, v.values(choice{Facts: &facts}), want)
	}
	assert.Contains(t, ask[result](v, "evaluate", trial{}).Fault, "nothing supplies the input relation p")
}

func TestRulesAndPictures(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", fan)})
	terms := []pictureRequest{{Picture: picture.Picture{View: "terms", Variable: "heat"}}, {Picture: picture.Picture{View: "none"}}}
	r := ask[result](v, "evaluate", trial{Record: edited("heat", "10"), Pictures: terms})
	assert.Equal(t, firing{Rule: "if heat is hot then speed = 90", Line: 4, Degree: 1}, r.Rules[1])
	assert.Contains(t, r.Pictures[0].SVG, "<svg")
	assert.NotEmpty(t, r.Pictures[1].Fault)

	r = ask[result](v, "evaluate", trial{Record: edited("heat", "warm"), Pictures: terms})
	assert.Contains(t, r.Fault, "heat")
	assert.Contains(t, r.Pictures[0].SVG, "<svg")
}

func TestLongListsAreCutAndCounted(t *testing.T) {
	model := "input relation p(a)\noutput relation q(a)\nq(A) :- p(A)\ninput x\noutput y { defuzzify: weighted_average }\noutput z = x\n"
	var facts string
	for i := range mostFacts + 2 {
		facts += fmt.Sprintf("p(%d)\n", i)
		model += fmt.Sprintf("if x > %d then y = %[1]d\n", i)
	}
	record := edited("x", "100")
	record.Facts = &facts
	r := ask[result](visit(t, Config{Model: temporary(t, "m.fzr", model)}), "evaluate", trial{Record: record, Explain: true, Why: "y"})
	assert.Len(t, r.Outputs[0].Facts, mostFacts)
	assert.Equal(t, 2, r.Outputs[0].MoreFacts)
	assert.Len(t, r.Rules, mostRules)
	assert.Equal(t, 100, r.Fired)
	require.Len(t, r.Explanation, 2)
	assert.Equal(t, 100-mostReasons, r.Explanation[0].MoreReasons)
}

func squares(t *testing.T) train.Source {
	text := "heat,speed\n"
	for i := range 50 {
		x := float64(i) / 5
		text += fmt.Sprintf("%g,%g\n", x, x*x)
	}
	return train.Source{Path: temporary(t, "squares.csv", text)}
}

func TestTrainingKeepsEachEpochAndWritesNothing(t *testing.T) {
	path := temporary(t, "fan.fzr", fan)
	v := visit(t, Config{Model: path, Data: squares(t)})
	first := ask[int](v, "train", trainRequest{})
	run := ask[int](v, "train", trainRequest{Epochs: 6})
	assert.Contains(t, v.refusal("epoch", epochRequest{Run: first}), "another training")
	at := func(epoch int) epochResponse {
		return ask[epochResponse](v, "epoch", epochRequest{Run: run, Epoch: epoch, Pictures: []pictureRequest{{Picture: picture.Picture{View: "terms", Variable: "heat"}}}})
	}
	for !at(3).Done {
		time.Sleep(5 * time.Millisecond)
	}
	end := at(1000)
	require.Empty(t, end.Fault)
	assert.Contains(t, end.Curve.SVG, "<svg")
	assert.NotEqual(t, at(0).Pictures, at(3).Pictures)
	assert.NotEqual(t, at(3).Pictures, end.Pictures)

	require.Equal(t, []string{"fan_trained.fzr"}, end.Files)
	trained := string(ask[[]byte](v, "trained", fileRequest{run, end.Files[0]}))
	assert.Contains(t, trained, "if heat is cold")
	assert.NotEqual(t, fan, trained)
	assert.Contains(t, v.refusal("trained", fileRequest{run, path}), "no such file")
	assert.False(t, v.follow())
	beside, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, beside, 1)

	assert.Empty(t, at(3).Files)
	centres := []pictureRequest{{Picture: picture.Picture{View: "centres"}}}
	assert.Contains(t, ask[epochResponse](v, "epoch", epochRequest{Run: run, Epoch: 3, Pictures: centres}).Pictures[0].Fault, "known only")
	write(t, path, fan+"output twice = 2 * speed\n")
	require.True(t, v.follow())
	assert.Empty(t, at(1000).Files)
	assert.Contains(t, v.refusal("trained", fileRequest{run, end.Files[0]}), "before your edit")
}

func TestTrainingStops(t *testing.T) {
	endless := func(ctx context.Context, _ *plan.Model) (*data.Folder, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	v := visit(t, Config{Model: temporary(t, "fan.fzr", fan), Data: train.Source{Path: temporary(t, "d.csv", "heat\n1\n"), Facts: endless}})
	q := epochRequest{Run: ask[int](v, "train", trainRequest{})}
	ask[bool](v, "stop", q)
	<-v.trainer.run.ended
	assert.Contains(t, ask[epochResponse](v, "epoch", q).Fault, "stopped")

	q.Run = ask[int](v, "train", trainRequest{})
	page, closePage := context.WithCancel(t.Context())
	go func() {
		assert.Eventually(t, func() bool { return len(v.workers) > 0 }, time.Minute, time.Millisecond)
		closePage()
	}()
	response, err := http.DefaultClient.Do(v.request(page, "POST", "/api/attend", q))
	if err == nil {
		response.Body.Close()
	}
	require.ErrorIs(t, err, context.Canceled)
	assert.Eventually(t, func() bool { return ask[epochResponse](v, "epoch", q).Done }, time.Minute, time.Millisecond, "with the page")
}

func TestANetworkFollowsTheRecordsBeforeIt(t *testing.T) {
	const model = `input x 0..100
var size = previous(x, 1)
var relation number(n: number)
number(1)
number(2)
number(3)
output pick = hopfield {
  choose on(N) :- number(N), N <= size
  :- on(_) cost 1
}
`
	v := visit(t, Config{Model: temporary(t, "m.fzr", model), Data: train.Source{Path: temporary(t, "d.csv", "x\n3\n2\n0\n")}})
	for row, neurons := range []int{1, 3, 2} {
		p := usual
		p.Network, p.Record.Row = "pick", row
		assert.Len(t, ask[moment](v, "step", stepRequest{Simulation: ask[int](v, "setup", p)}).Wiring.Names, neurons)
		weights := pictureRequest{Picture: picture.Picture{View: "weights", Variable: "pick"}}
		assert.Contains(t, ask[result](v, "evaluate", trial{Record: p.Record, Pictures: []pictureRequest{weights}}).Pictures[0].SVG, fmt.Sprint(">", neurons, " neuron"))
	}
}

var usual = parameters{NN: 20, NC1: 6, NC2: 10, NC3: 10, RELAX: 100, COMBMAX: 4, NCHCHECK: 5, NT: 5, TOL: 0.5, Seed: 1}

func TestTheSimulatorAgreesWithTheComparison(t *testing.T) {
	v := visit(t, Config{Model: examples + "colouring/colouring.fzr"})
	for network, neurons := range map[string]int{"": usual.NN, "colouring": 15} {
		p := usual
		p.Network, p.Fuzzy = network, true
		q := stepRequest{Simulation: ask[int](v, "setup", p)}
		now := ask[moment](v, "step", q)
		assert.Len(t, now.Wiring.Names, neurons)
		assert.Greater(t, now.Energy, now.Least)
		for q.Moves = 1000; !now.Done; {
			now = ask[moment](v, "step", q)
			require.True(t, now.Ended)
		}
		fuzzy := ask[comparison](v, "compare", comparisonRequest{Parameters: p}).Methods[1]
		assert.Equal(t, method{"fuzzy", now.GlobalMinima, now.Hamming, fuzzy.Microseconds}, fuzzy)
	}
}

func TestTheEnergyOfLearnedWeightsFalls(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", doubler)})
	p := usual
	p.Hebb, p.NH, p.Fuzzy, p.COMBMAX = true, 1, true, 2
	q, flips := stepRequest{Simulation: ask[int](v, "setup", p), Moves: 1}, 0
	for now := ask[moment](v, "step", q); !now.Done; {
		before := now.Energy
		if now = ask[moment](v, "step", q); strings.Contains(now.Story, "follows its field") {
			flips++
			assert.Less(t, now.Energy, before)
		}
	}
	assert.Positive(t, flips)
}
