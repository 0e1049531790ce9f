package lsp

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
)

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	queries["panic"] = func(query) (any, error) { panic("on purpose") }
	defer delete(queries, "panic")
	var in strings.Builder
	for _, body := range []string{
		`{"id": 1, "method": "initialize", "params": {}}`,
		`{"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "a:b", "text": "input x"}}}`,
		`{"id": 2, "method": "panic", "params": {"textDocument": {"uri": "a:b"}}}`,
		`{"id": 3, "method": "textDocument/documentSymbol", "params": {"textDocument": {"uri": "a:b"}}}`,
		`{"id": 4, "method": "shutdown"}`,
	} {
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	var out bytes.Buffer
	require.NoError(t, Serve(t.Context(), strings.NewReader(in.String()), &out))
	assert.Contains(t, out.String(), `{"error":{"code":-32603,"message":"this is a bug in fzr: on purpose`)
	assert.Contains(t, out.String(), `{"id":3,"jsonrpc":"2.0","result":[{"name":"x"`)
}

func TestAPanicFailsOnlyItsCheck(t *testing.T) {
	var out bytes.Buffer
	c, faulty := newChecker(&sender{out: &out}), opened(&workspace{}, "a:faulty", "")
	faulty.syntax = func() (*lang.File, lang.Diagnostics) { panic("on purpose") }
	c.add(faulty)
	c.add(opened(&workspace{}, "a:next", "output y = x"))
	c.checkWaiting()
	assert.Regexp(t, `(?s)logMessage.*on purpose.*fzr failed on this model.*there is no variable x`, out.String())
}

// The race detector finds any stage that writes to the tree that they all share.
func TestQueriesShareADocumentWithItsCheck(t *testing.T) {
	const path = "../../../../examples/network/trained.fzr"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var out bytes.Buffer
	c, d := newChecker(&sender{out: &out}), opened(&workspace{}, uriOf(path), string(text))
	c.add(d)
	var all sync.WaitGroup
	all.Go(c.checkWaiting)
	all.Go(func() { assert.Empty(t, d.faults()) })
	q := query{document: d}
	q.Position, q.NewName = positionIn(d.source(), strings.Index(d.text, "input cpu")+len("input ")), "load"
	for method, answer := range queries {
		all.Go(func() {
			_, err := answer(q)
			assert.NoError(t, err, method)
		})
	}
	all.Wait()
	assert.Contains(t, out.String(), `"diagnostics":[]`)
}
