package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

const (
	token   = "a-token-for-tests"
	annAsks = `{"user": "ann", "action": "read", "document": "budget"}`
)

type client struct {
	*testing.T
	*Server
	stop func()
}

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func configFor(t *testing.T, source string) Config {
	dir := t.TempDir()
	return Config{
		Model: write(t, filepath.Join(dir, "model.fzr"), source), TokenFile: write(t, filepath.Join(dir, "token"), token+"\r\n"),
		Listen: "127.0.0.1:0", Timeout: 20 * time.Second, MaxBody: 1, Options: fzr.Options{Jobs: 2}, Log: log.New(t.Output(), "", 0),
	}
}

func driveConfig(t *testing.T) Config {
	config := configFor(t, "")
	config.Model, config.Facts = "../../../../examples/sharing/drive.fzr", "../../../../examples/sharing/company"
	return config
}

func start(t *testing.T, config Config) client {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	server, err := Open(ctx, config)
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	stop := sync.OnceFunc(func() { cancel(); assert.NoError(t, <-ended) })
	t.Cleanup(stop)
	return client{t, server, stop}
}

// send posts a body, or gets if there is none. The headers are names and values.
func (c client) send(path, body string, headers ...string) (status int, answer string, header http.Header) {
	request, err := http.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], c.URL()+path, strings.NewReader(body))
	require.NoError(c, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	require.NoError(c, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c, err)
	return response.StatusCode, strings.TrimSpace(string(text)), response.Header
}

func (c client) ask(path, body string) string {
	c.Helper()
	status, answer, _ := c.send(path, body, "Authorization", "Bearer "+token)
	require.Equal(c, http.StatusOK, status, answer)
	return answer
}

func TestAnswers(t *testing.T) {
	t.Parallel()
	c := start(t, driveConfig(t))
	_, answer, header := c.send("/v1/eval", annAsks)
	assert.Equal(t, `{"allowed":1}`, answer)
	assert.Regexp(t, `^sha256:[0-9a-f]{64}$`, header.Get("Fzr-Model"))
	assert.Contains(t, c.ask("/v1/explain", annAsks), "member(ann, payroll)")
	assert.JSONEq(t, `{"answers": [{"I": "accounts", "degree": 1}], "more": true, "incomplete": false}`,
		c.ask("/v1/query", `{"query": "readable", "record": {"user": "ann"}, "limit": 1}`))
	assert.Contains(t, c.ask("/v1/query", `{"query": "member(ann, G)"}`), `"G":"payroll"`)
	c.ask("/v1/facts", `{"add": {"blocked": [{"user": "ann"}]}}`)
	assert.Equal(t, `{"allowed":0}`, c.ask("/v1/eval", annAsks))
	assert.Contains(t, c.ask("/healthz", ""), header.Get("Fzr-Model"))
	metrics := c.ask("/metrics", "")
	assert.Contains(t, metrics, `fzr_requests_total{path="/v1/eval",code="200"} 2`)
	assert.Contains(t, metrics, `fzr_request_duration_seconds_bucket{path="/v1/eval",le="+Inf"} 2`)
	var api struct {
		Components struct {
			Schemas map[string]struct{ Required []string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(c.ask("/openapi.json", "")), &api))
	assert.Equal(t, []string{"user", "action", "document"}, api.Components.Schemas["Input"].Required)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	c := start(t, driveConfig(t))
	const block = `["blocked", "ann"]`
	bearer := []string{"Authorization", "Bearer " + token}
	for _, r := range []struct {
		path, body string
		headers    []string
		status     int
		says       string
	}{
		{"/v1/eval", annAsks, []string{"Host", "other.example"}, 403, "Host"},
		{"/v1/eval", annAsks, []string{"Origin", "http://other.example"}, 403, "Origin"},
		{"/v1/eval", annAsks, []string{"Origin", "null"}, 403, "Origin"},
		{"/v1/eval", "", nil, 405, "POST"},
		{"/v2/eval", annAsks, nil, 404, "openapi"},
		{"/v1/eval", `{"user": `, nil, 400, "JSON"},
		{"/v1/eval", annAsks + annAsks, nil, 400, "JSON"},
		{"/v1/eval", `{"user": "ann"}`, nil, 422, "action is missing"},
		{"/v1/eval", strings.Repeat(" ", 1<<20) + annAsks, nil, 413, "1 MB"},
		{"/v1/query", `{"query": "readable"}`, nil, 422, "user is missing"},
		{"/v1/query", `{"query": "readable", "limit": 0}`, nil, 400, "limit"},
		{"/v1/facts", `{"add": [` + block + `]}`, nil, 401, "Bearer"},
		{"/v1/facts", `{"add": [` + block + `]}`, []string{"Authorization", "Bearer " + token + "s"}, 401, "Bearer"},
		{"/v1/facts", `{"add": [` + block + `], "delete": []}`, bearer, 400, "delete"},
		{"/v1/facts", `{"add": [` + block + `], "add": []}`, bearer, 400, "twice"},
		{"/v1/facts", `{"add": [` + block + `, ["blockd", "bob"]]}`, bearer, 422, "fact 2: there is no input relation"},
		{"/v1/facts", `{"add": [` + block + `], "remove": [["member", "ann"]]}`, bearer, 422, "remove: fact 1"},
		{"/v1/facts", `{"add": {"blocked": null}}`, bearer, 422, "list"},
	} {
		status, answer, _ := c.send(r.path, r.body, r.headers...)
		assert.Equal(t, r.status, status, answer)
		assert.Contains(t, answer, r.says)
	}
	assert.Equal(t, `{"allowed":1}`, c.ask("/v1/eval", annAsks))

	for range maxAdmitted {
		c.admitted <- struct{}{}
	}
	status, _, _ := c.send("/v1/eval", annAsks)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	c.ask("/healthz", "")
}

func TestTheTokenIsNeeded(t *testing.T) {
	t.Parallel()
	config, everywhere := driveConfig(t), &net.TCPAddr{Port: 8080} // which nothing listens on
	g, err := newGuard(everywhere, config)
	require.NoError(t, err)
	request := &http.Request{Host: "decisions.example", Header: http.Header{}}
	require.NoError(t, g.check(request, anyone))
	require.ErrorContains(t, g.check(request, readers), "token")
	request.Header.Set("Authorization", "bearer "+token)
	require.NoError(t, g.check(request, readers))

	write(t, config.TokenFile, "\n")
	_, err = newGuard(everywhere, config)
	require.ErrorContains(t, err, "must hold just the token")
	config.TokenFile = ""
	_, err = newGuard(everywhere, config)
	require.ErrorContains(t, err, "needs --token-file")
	status, _, _ := start(t, config).send("/v1/facts", "{}", "Authorization", "Bearer ")
	assert.Equal(t, http.StatusForbidden, status)
}

func TestALongRequestIsCutShort(t *testing.T) {
	t.Parallel()
	config := configFor(t, "input top\nn(0)\nn(Y) :- n(X), X < top, Y = X + 1\noutput total = count { n(_) }\n")
	config.Timeout = 300 * time.Millisecond
	status, answer, _ := start(t, config).send("/v1/eval", `{"top": 4e7}`)
	assert.Equal(t, http.StatusGatewayTimeout, status, answer)
}

func TestStoppingFinishesARequest(t *testing.T) {
	t.Parallel()
	c := start(t, driveConfig(t))
	conn, err := net.Dial("tcp", c.listener.Addr().String())
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/eval HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", len(annAsks))
	require.Eventually(t, func() bool { return len(c.admitted) == 1 }, time.Minute, time.Millisecond)
	go c.stop()
	time.Sleep(50 * time.Millisecond)
	fmt.Fprint(conn, annAsks)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Contains(t, string(answer), `{"allowed":1}`)
}

func TestTheFolderSeedsOnce(t *testing.T) {
	t.Parallel()
	config := configFor(t, "input user: name\ninput relation staff(user)\noutput known = staff(user)\n")
	config.Facts, config.Store = t.TempDir(), config.Model+".db"
	write(t, filepath.Join(config.Facts, "staff.csv"), "user\nann\n")
	c := start(t, config)
	assert.Equal(t, `{"known":1}`, c.ask("/v1/eval", `{"user": "ann"}`))
	assert.Equal(t, `{"facts":0}`, c.ask("/v1/facts", `{"remove": [["staff", "ann"]]}`))
	_, err := Open(t.Context(), config)
	require.ErrorContains(t, err, "another program is using")
	c.stop()
	assert.Equal(t, `{"known":0}`, start(t, config).ask("/v1/eval", `{"user": "ann"}`))

	config.Facts, config.Store = "", config.Model+".new"
	c = start(t, config)
	_, answer, _ := c.send("/v1/eval", `{"user": "ann"}`)
	assert.Contains(t, answer, "nothing supplies the input relation staff; give its list")
	c.ask("/v1/facts", `{"add": {"staff": []}}`)
	assert.Equal(t, `{"known":0}`, c.ask("/v1/eval", `{"user": "ann"}`))
}

const ledger = `input relation seen(who, at: time), owes(who, amount: number)
input relation pays(who, amount: number) repeats
output visited = count { W : seen(W, _) }
output owed = sum { A : owes(_, A) }
output paid = sum { A : pays(_, A) }
`

func TestTheDiskHoldsWhatMemoryDoes(t *testing.T) {
	t.Parallel()
	config := configFor(t, ledger)
	config.Store = config.Model + ".db"
	c, random := start(t, config), rand.New(rand.NewPCG(1, 1))
	pick := func(of ...string) string { return of[random.IntN(len(of))] }
	list := func(most int) string {
		var facts []string
		for range random.IntN(most + 1) {
			fact := pick(`"owes", WHO, 0`, `"owes", WHO, -0`, `"pays", WHO, 2.5`, `"seen", WHO, "2026-03-01T10:00:00.25Z"`)
			fact = strings.Replace(fact, "WHO", pick(`"ann"`, `"zoë\u0000"`, `"`+strings.Repeat("x", 40_000)+`"`), 1)
			facts = append(facts, "["+fact+pick("", "", `, {"degree": 0.5}`, `, {"not": true}`)+"]")
		}
		return "[" + strings.Join(facts, ",") + "]"
	}
	distinct := func(store *fzr.Store) map[string]int {
		rows := map[string]int{}
		for _, fact := range store.Facts() {
			key := strings.ReplaceAll(fmt.Sprintf("%s %.30v %v", fact.Relation, fact.Args, fact.Degree()), " -0]", " 0]")
			if counted, _ := store.CountsRows(fact.Relation); counted || rows[key] == 0 {
				rows[key]++
			}
		}
		return rows
	}
	for range 60 {
		c.ask("/v1/facts", fmt.Sprintf(`{"add": %s, "remove": %s}`, list(4), list(1)))
		e := c.current.Load()
		stored, err := c.storeFor(t.Context(), e.model)
		require.NoError(t, err)
		require.Equal(t, distinct(e.store), distinct(stored))
	}
}

func TestAReleasedStoreOpens(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/facts-1.db")
	require.NoError(t, err)
	config := configFor(t, ledger)
	config.Store = write(t, config.Model+".db", string(stored))
	assert.Equal(t, `{"visited":1,"owed":0,"paid":5}`, start(t, config).ask("/v1/eval", "{}"))
}

func TestFollowsTheFiles(t *testing.T) {
	t.Parallel()
	const model = `use "rate.fzr" as r
input x
input relation staff(user)
output y = r.rate * x + count { staff(_) }
test "nothing" { given x = 0 expect y = 0 }
`
	config := configFor(t, model)
	used := write(t, filepath.Join(filepath.Dir(config.Model), "rate.fzr"), "output rate = 2\n")
	c := start(t, config)
	c.ask("/v1/facts", `{"add": [["staff", "ann"]]}`)
	gives := func(want string, stale bool) {
		t.Helper()
		require.Eventually(t, func() bool { return c.ask("/v1/eval", `{"x": 10}`) == want && c.metrics.stale.Load() == stale }, 20*time.Second, 20*time.Millisecond)
	}
	gives(`{"y":21}`, false)
	first := c.ask("/healthz", "")
	for i, unfit := range []string{model + "output z = (", strings.Replace(model, "* x", "* x + 1", 1), strings.Split(model, "test")[0]} {
		write(t, config.Model, unfit)
		gives(fmt.Sprintf(`{"y":%d1}`, 2+i), true)
		write(t, used, fmt.Sprintln("output rate =", 3+i))
		write(t, config.Model, model)
		gives(fmt.Sprintf(`{"y":%d1}`, 3+i), false)
	}
	write(t, used, "output rate = 9\n")
	gives(`{"y":91}`, false)
	assert.NotEqual(t, first, c.ask("/healthz", ""))
}

func TestTheStateIsLimitedAfterARestartToo(t *testing.T) {
	t.Parallel()
	config := configFor(t, "input x\noutput rise = x - previous(x, 0)\n")
	config.State, config.Options.MaxState = config.Model+".state", 1
	c := start(t, config)
	for _, letter := range "abc" {
		c.ask("/v1/eval", `{"x": 1, "id": "`+strings.Repeat(string(letter), 400_000)+`"}`)
	}
	c.stop()
	status, answer, _ := start(t, config).send("/v1/eval", `{"x": 1, "id": "d"}`)
	assert.Equal(t, http.StatusUnprocessableEntity, status)
	assert.Contains(t, answer, "limited to 1 MB")
}

func TestStateAndLog(t *testing.T) {
	t.Parallel()
	const model = "input x\noutput rise = x - previous(x, 0)\n"
	config := configFor(t, model)
	config.State, config.Decisions = config.Model+".state", config.Model+".jsonl"
	c := start(t, config)
	answers := []string{c.ask("/v1/eval", `{"id": "a", "x": 1}`), c.ask("/v1/eval", "{\r\n\"id\": \"b\",\n\"x\": 10\n}\n")}
	c.ask("/v1/explain", `{"id": "a", "x": 100}`)
	c.stop()
	c = start(t, config)
	first := c.ask("/healthz", "")
	write(t, config.Model, model+"// edited\n")
	require.Eventually(t, func() bool { return c.ask("/healthz", "") != first }, 20*time.Second, 20*time.Millisecond)
	answers = append(answers, c.ask("/v1/eval", `{"id": "a", "x": 4}`))
	assert.JSONEq(t, `{"id":"a","rise":3}`, answers[2])

	answers = append(answers, c.ask("/v1/eval", `{"id": "a", "fzr_decision": {"outputs": {"rise": 9}}, "x": 4}`))

	logged, err := os.ReadFile(config.Decisions)
	require.NoError(t, err)
	lines, replay := strings.Split(strings.TrimSpace(string(logged)), "\n"), c.current.Load().model.NewSession()
	require.Len(t, lines, len(answers))
	for i, line := range lines {
		again, err := replay.StepJSON(t.Context(), []byte(line))
		require.NoError(t, err)
		assert.Equal(t, answers[i], string(again))
		assert.Contains(t, line, `"outputs":`+answers[i])
		assert.Equal(t, 1, strings.Count(line, "fzr_decision"))
	}
}
