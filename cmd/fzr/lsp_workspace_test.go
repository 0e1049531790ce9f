package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// saved writes a model, and returns its URI.
func saved(t *testing.T, folder, name, text string) string {
	path := filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return "file://" + filepath.ToSlash(path)
}

func TestServerSeesThroughAClosedModel(t *testing.T) {
	t.Parallel()
	const topText, libText = "use \"./mid.fzr\" as m\noutput y = m.twice\n", "output force = 1\n"
	folder, e := t.TempDir(), startEditor(t)
	top, lib := saved(t, folder, "top.fzr", topText), saved(t, folder, "lib.fzr", libText)
	saved(t, folder, "mid.fzr", "use \"./lib.fzr\" as l\noutput twice = 2 * l.force\n")
	e.open(lib, libText)
	e.open(top, topText)
	assert.Equal(t, "[]", e.diagnostics(top, 1).Raw)
	e.change(lib, 2, 0, 7, 12, "power")
	assert.Contains(t, e.diagnostics(top, 1).Get("0.message").Str, "force")
	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, lib)
	assert.Equal(t, "[]", e.diagnostics(top, 1).Raw)
}

func TestServerHeedsWatchersAndFolders(t *testing.T) {
	t.Parallel()
	const libText = "output force = 1\n"
	first, second, e := t.TempDir(), t.TempDir(), startServer(t)
	t.Cleanup(func() { _ = e.server.Wait() })
	lib := saved(t, first, "lib.fzr", libText)
	userText := "use \"../" + filepath.Base(first) + "/lib.fzr\" as l\noutput y = l.force\n"
	user := saved(t, second, "user.fzr", userText)

	greeted := e.call("initialize", `{"capabilities": {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}}`)
	assert.True(t, greeted.Get("result.capabilities.workspace.workspaceFolders.changeNotifications").Bool())
	e.notify("initialized", `{}`)
	asked := e.await(func(m gjson.Result) bool { return m.Get("method").Str == "client/registerCapability" })
	assert.Contains(t, asked.Get("params.registrations.0.registerOptions.watchers.#.globPattern").Raw, `"**/*.fzr"`)
	e.send(`{"jsonrpc": "2.0", "id": ` + asked.Get("id").Raw + `, "result": null}`)

	e.open(lib, libText)
	renamed := func() string { return e.at("rename", lib, 0, 8, `, "newName": "power"`).Get("result").Raw }
	assert.NotContains(t, renamed(), "user.fzr")
	e.notify("workspace/didChangeWorkspaceFolders", `{"event": {"added": [{"uri": %q}], "removed": []}}`, "file://"+filepath.ToSlash(second))
	assert.Contains(t, renamed(), "user.fzr")
	e.notify("workspace/didChangeWorkspaceFolders", `{"event": {"added": [], "removed": [{"uri": %q}]}}`, "file://"+filepath.ToSlash(second))
	assert.NotContains(t, renamed(), "user.fzr")

	e.notify("textDocument/didClose", `{"textDocument": {"uri": %q}}`, lib)
	e.open(user, userText)
	assert.Equal(t, "[]", e.diagnostics(user, 1).Raw)
	saved(t, first, "lib.fzr", "output power = 1\n")
	e.notify("workspace/didChangeWatchedFiles", `{"changes": [{"uri": %q, "type": 2}]}`, lib)
	assert.Contains(t, e.diagnostics(user, 1).Get("0.message").Str, "force")
	for _, m := range e.unread {
		assert.False(t, m.Get("error").Exists(), "an answer needs no reply: %s", m.Raw)
	}
}
