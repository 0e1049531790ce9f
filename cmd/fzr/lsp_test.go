package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// An editor speaks to the real command.
type editor struct {
	*testing.T
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	unread []gjson.Result
	lastID int
}

func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func startServer(t *testing.T) *editor {
	e := &editor{T: t, server: exec.CommandContext(patience(t), "fzr", "lsp", "--stdio")}
	e.server.Stderr, e.server.Env = os.Stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := e.server.StdoutPipe()
	require.NoError(t, err)
	e.in, err = e.server.StdinPipe()
	require.NoError(t, err)
	e.out = bufio.NewReader(out)
	require.NoError(t, e.server.Start())
	return e
}

func startEditor(t *testing.T) *editor {
	e := startServer(t)
	e.call("initialize", `{"capabilities": {}}`)
	e.notify("initialized", `{}`)
	t.Cleanup(func() { _ = e.server.Wait() })
	return e
}

func (e *editor) write(text string) {
	_, err := io.WriteString(e.in, text)
	require.NoError(e, err)
}

func (e *editor) send(body string) {
	e.write(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body))
}

func (e *editor) notify(method, params string, args ...any) {
	e.send(fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, fmt.Sprintf(params, args...)))
}

func (e *editor) call(method, params string, args ...any) gjson.Result {
	e.lastID++
	e.send(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, e.lastID, method, fmt.Sprintf(params, args...)))
	return e.await(func(m gjson.Result) bool { return m.Get("id").Raw == strconv.Itoa(e.lastID) })
}

func (e *editor) await(wanted func(gjson.Result) bool) gjson.Result {
	for i := 0; ; i++ {
		if i == len(e.unread) {
			header, err := textproto.NewReader(e.out).ReadMIMEHeader()
			require.NoError(e, err, "unread: %v", e.unread)
			length, err := strconv.Atoi(header.Get("Content-Length"))
			require.NoError(e, err)
			body := make([]byte, length)
			_, err = io.ReadFull(e.out, body)
			require.NoError(e, err)
			e.unread = append(e.unread, gjson.ParseBytes(body))
		}
		if m := e.unread[i]; wanted(m) {
			e.unread = append(e.unread[:i], e.unread[i+1:]...)
			return m
		}
	}
}

func (e *editor) refusal() int64 {
	return e.await(func(m gjson.Result) bool { return m.Get("error").Exists() }).Get("error.code").Int()
}

func (e *editor) exitCode() int {
	_ = e.server.Wait()
	return e.server.ProcessState.ExitCode()
}

func jsonOf(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (e *editor) open(uri, text string) {
	e.notify("textDocument/didOpen", `{"textDocument": {"uri": %q, "languageId": "fzr", "version": 1, "text": %s}}`, uri, jsonOf(text))
}

func (e *editor) change(uri string, version, line, from, to int, text string) {
	e.notify("textDocument/didChange", `{"textDocument": {"uri": %q, "version": %d}, "contentChanges": [{"range": %s, "text": %s}]}`,
		uri, version, stretch(line, from, to), jsonOf(text))
}

func stretch(line, from, to int) string {
	return fmt.Sprintf(`{"start":{"line":%d,"character":%d},"end":{"line":%[1]d,"character":%[3]d}}`, line, from, to)
}

func (e *editor) diagnostics(uri string, version int64) gjson.Result {
	return e.await(func(m gjson.Result) bool {
		return m.Get("params.uri").Str == uri && m.Get("params.version").Int() == version
	}).Get("params.diagnostics")
}

// at takes any further fields of the parameters.
func (e *editor) at(method, uri string, line, character int, more string) gjson.Result {
	return e.call("textDocument/"+method, `{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %d}%s}`, uri, line, character, more)
}

func TestServerFeatures(t *testing.T) {
	t.Parallel()
	const uri = "file:///c%3A/no%20such/%E6%B8%A9.fzr"
	e := startEditor(t)
	e.open(uri, "\ufeffinput 𝒳é 0..1 { 低, 高 } // Warmth.\r\noutput y\r\nif 𝒳é is hihg then y = 1\r\n")
	found := e.diagnostics(uri, 1)
	assert.JSONEq(t, `[{"range": `+stretch(2, 10, 14)+`, "severity": 1, "code": "undefined", "source": "fzr",
		"message": "𝒳é has no term hihg\nchoose from 低, 高"}]`, found.Raw)

	e.change(uri, 2, 2, 10, 25, "")
	assert.Equal(t, "syntax", e.diagnostics(uri, 2).Get("0.code").Str)
	offered := e.at("completion", uri, 2, 10, "").Get("result")
	assert.Equal(t, "高", offered.Get("1.textEdit.newText").Str)
	assert.Equal(t, stretch(2, 10, 10), offered.Get("1.textEdit.range").Raw)

	e.change(uri, 3, 2, 10, 10, "高 then y  =  1")
	assert.JSONEq(t, `[{"code": "gap", "severity": 2}]`, e.diagnostics(uri, 3).Get("#.{code,severity}").Raw)
	assert.Equal(t, "input 𝒳é 0..1 { 低, 高 }\n\nWarmth.", e.at("hover", uri, 2, 5, "").Get("result.contents.value").Str)
	assert.JSONEq(t, `{"uri": "`+uri+`", "range": `+stretch(0, 21, 22)+`}`, e.at("definition", uri, 2, 10, "").Get("result").Raw)
	assert.Equal(t, "["+stretch(2, 3, 6)+"]", e.at("references", uri, 0, 7, "").Get("result.#.range").Raw)
	assert.Len(t, e.at("references", uri, 0, 7, `, "context": {"includeDeclaration": true}`).Get("result").Array(), 2)
	assert.Len(t, e.at("documentHighlight", uri, 0, 7, "").Get("result").Array(), 2)
	assert.Equal(t, `["𝒳é","低","高","y"]`, e.at("documentSymbol", uri, 0, 0, "").Get("result.#.name").Raw)
	assert.Equal(t, "𝒳é", e.at("prepareRename", uri, 2, 3, "").Get("result.placeholder").Str)
	assert.JSONEq(t, `{"`+uri+`": [{"range": `+stretch(0, 7, 10)+`, "newText": "`+"`a 🙂`"+`"}, {"range": `+stretch(2, 3, 6)+`, "newText": "`+"`a 🙂`"+`"}]}`,
		e.at("rename", uri, 2, 3, `, "newName": "a 🙂"`).Get("result.changes").Raw)
	assert.Contains(t, e.at("rename", uri, 2, 3, `, "newName": "y"`).Get("error.message").Str, "already declared")
	assert.Equal(t, "if 𝒳é is 高 then y = 1\r\n", e.at("formatting", uri, 0, 0, "").Get("result.0.newText").Str)
	assert.Equal(t, "null", e.at("definition", uri, 99, 99, "").Get("result").Raw)

	e.change(uri, 4, 3, 0, 0, "if 𝒳é is 高 then y = 1")
	assert.JSONEq(t, `[[{"location": {"uri": "`+uri+`", "range": `+stretch(2, 0, 24)+`}, "message": "if 𝒳é is 高 then y  =  1"}]]`,
		e.diagnostics(uri, 4).Get("#.relatedInformation").Raw)

	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, uri)
	assert.Equal(t, "[]", e.diagnostics(uri, 0).Raw)

	e.open("file:///other.fll", "Engine: e\nInputVariable:  x\n  range: 1\n")
	assert.NotEmpty(t, e.diagnostics("file:///other.fll", 1).Array())
	assert.Equal(t, "null", e.at("formatting", "file:///other.fll", 0, 0, "").Get("result").Raw)
}

func TestServerReadsUnsavedModels(t *testing.T) {
	t.Parallel()
	const user, used = "file:///no/such/car.fzr", "file:///no/such/%62rakes.fzr"
	e := startEditor(t)
	e.open(user, "use \"./brakes.fzr\" as b\noutput y = b.force\n")
	assert.Equal(t, "use", e.diagnostics(user, 1).Get("0.code").Str)
	e.open(used, "output force = 1\noutput force = 2\n")
	assert.Equal(t, stretch(0, 7, 12), e.diagnostics(used, 1).Get("0.relatedInformation.0.location.range").Raw)
	found := e.diagnostics(user, 1).Get("0")
	assert.Equal(t, stretch(0, 4, 18), found.Get("range").Raw)
	assert.Equal(t, "on line 2 of brakes.fzr: force is already declared on line 1", found.Get("message").Str)
	assert.JSONEq(t, `{"uri": "`+used+`", "range": `+stretch(1, 7, 12)+`}`, found.Get("relatedInformation.0.location").Raw)
	e.change(used, 2, 0, 0, 99, "")
	assert.Equal(t, "[]", e.diagnostics(user, 1).Raw)
	assert.JSONEq(t, `{"uri": "`+used+`", "range": `+stretch(1, 7, 12)+`}`, e.at("definition", user, 1, 14, "").Get("result").Raw)
	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, used)
	assert.Equal(t, "use", e.diagnostics(user, 1).Get("0.code").Str)
}

func TestServerKeepsEditsInOrder(t *testing.T) {
	t.Parallel()
	const uri, edits = "untitled:Untitled-1", 2000
	e := startEditor(t)
	e.open(uri, "output y = x")
	typed, done := "x", make(chan gjson.Result)
	go func() { done <- e.diagnostics(uri, 1+edits) }()
	for i := range edits {
		letter := string(rune('a' + i%26))
		e.change(uri, 2+i, 0, 12+i, 12+i, letter)
		typed += letter
	}
	assert.Equal(t, "there is no variable "+typed+"\nchoose from y", (<-done).Get("0.message").Str)
}

func TestServerCancels(t *testing.T) {
	t.Parallel()
	e := startEditor(t)
	e.open("untitled:1", "input x 0..1 { a }\noutput y\n"+strings.Repeat("if x is a then y = 1\n", 50_000))
	e.send(`{"jsonrpc": "2.0", "id": "slow", "method": "textDocument/rename",
		"params": {"textDocument": {"uri": "untitled:1"}, "position": {"line": 0, "character": 6}, "newName": "z"}}`)
	e.notify("$/cancelRequest", `{"id": "slow"}`)
	assert.EqualValues(t, -32800, e.await(func(m gjson.Result) bool { return m.Get("id").Str == "slow" }).Get("error.code").Int())
}

func TestServerOutlivesBadMessages(t *testing.T) {
	t.Parallel()
	e := startEditor(t)
	for body, code := range map[string]int64{
		`{"jsonrpc": `: -32700, ``: -32700, `[1]`: -32600, `{"id": 900}`: -32600, `{"id": 901, "method": 3}`: -32600,
		`{"id": 902, "method": "$/unknown"}`: -32601, `{"id": 903, "method": "initialize", "params": {}}`: -32600,
		`{"id": 904, "method": "textDocument/hover"}`:                                                   -32602,
		`{"id": 905, "method": "textDocument/hover", "params": {"position": "here"}}`:                   -32602,
		`{"id": 906, "method": "textDocument/hover", "params": {"textDocument": {"uri": "file:///a"}}}`: -32602,
	} {
		e.send(body)
		assert.Equal(t, code, e.refusal(), body)
	}
	e.write("noise\r\n\r\nContent-Length: many\r\n\r\ncontent-length: 4\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n{\"id\": 1}")
	assert.EqualValues(t, -32700, e.refusal())
	e.notify("$/unknown", `{}`)
	e.notify("$/cancelRequest", `{"id": 12345}`)
	e.change("file:///closed.fzr", 2, 0, 0, 0, "x")
	assert.Contains(t, e.await(func(m gjson.Result) bool { return m.Get("method").Str == "window/logMessage" }).Raw, "is not open")
	e.open("%zz", "output y = 1")
	e.change("%zz", 2, -5, 99, -1, "")
	assert.Equal(t, "[]", e.diagnostics("%zz", 2).Raw)
}

func TestServerLifecycle(t *testing.T) {
	t.Parallel()
	e := startServer(t)
	assert.EqualValues(t, -32002, e.call("shutdown", "null").Get("error.code").Int())
	e.open("untitled:1", "dropped")
	assert.True(t, e.call("initialize", `{"capabilities": {}}`).Get("result.capabilities.renameProvider").IsBool())
	assert.EqualValues(t, -32602, e.at("hover", "untitled:1", 0, 0, "").Get("error.code").Int())
	assert.Equal(t, "null", e.call("shutdown", "null").Get("result").Raw)
	assert.EqualValues(t, -32600, e.at("hover", "untitled:1", 0, 0, "").Get("error.code").Int())
	e.notify("exit", "null")
	assert.Equal(t, 0, e.exitCode())

	e = startEditor(t)
	e.notify("exit", "null")
	assert.Equal(t, 1, e.exitCode())

	e = startEditor(t)
	require.NoError(t, e.in.Close())
	assert.Equal(t, 1, e.exitCode())
}

// TestNeovim edits a model with the set-up that the manual gives.
func TestNeovim(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("nvim"); err != nil {
		t.Skip("Neovim is not installed")
	}
	home := t.TempDir()
	setup, err := os.ReadFile("../../docs/editors/fzr.lua")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(home, "nvim", "plugin"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, "nvim", "plugin", "fzr.lua"), setup, 0o600))
	model := filepath.Join(home, "温 度.fzr")
	require.NoError(t, os.WriteFile(model, []byte("\ufeff// How warm.\r\ninput 𝒳é 0..1 { 低, 𠀀 }\r\noutput  y\r\n"+
		"if 𝒳é is 低 then y = 0\r\nif 𝒳é is hihg then y = 1\r\n"), 0o600))

	neovim := exec.CommandContext(patience(t), "nvim", "--headless", "-n", "-i", "NONE", model, "-c", "luafile testdata/neovim.lua")
	neovim.Env = os.Environ()
	for _, folder := range []string{"CONFIG", "DATA", "CACHE", "STATE"} {
		neovim.Env = append(neovim.Env, "XDG_"+folder+"_HOME="+home)
	}
	said, err := neovim.CombinedOutput()
	require.NoError(t, err, "%s", said)
	saved, err := os.ReadFile(model)
	require.NoError(t, err)
	assert.Equal(t, "\ufeff// How warm.\r\ninput `🙂 ü` 0..1 { 低, 𐐀x }\r\noutput y\r\n"+
		"if `🙂 ü` is 低 then y = 0\r\nif `🙂 ü` is 𐐀x then y = 1\r\n", string(saved))
}
