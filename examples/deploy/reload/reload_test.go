package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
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

// version is a model that answers n twice. Without its last rule it still compiles.
func version(n int) string {
	return fmt.Sprintf(`input x 0..1 { any = ramp(-1, 0) }
output a = %[1]d
output b 0..1000
if x is any then b = 0
override if x is any then b = %[1]d
test "both" {
  given x = 1
  expect a = %[1]d, b = %[1]d
}`, n)
}

func start(t *testing.T, report io.Writer) (w *watcher, save func(string)) {
	path := filepath.Join(t.TempDir(), "model.fzr")
	save = func(text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o666)) }
	save(version(1))
	w, err := newWatcher(path, log.New(report, "", 0))
	require.NoError(t, err)
	return w, save
}

func TestOnlyASoundFileIsAdopted(t *testing.T) {
	var report strings.Builder
	w, save := start(t, &report)
	first := w.model.Load()
	refuses := func(why string) {
		report.Reset()
		for range 3 {
			w.look()
		}
		require.Same(t, first, w.model.Load(), why)
		require.Equal(t, 1, strings.Count(report.String(), "keeping the old model"), why)
	}
	next := version(2)
	for end := range len(next) {
		save(next[:end])
		refuses(next[:end])
	}
	save(strings.Replace(next, "a = 2", "a = 3", 1))
	refuses("its test fails")
	save(strings.ReplaceAll(next, " a = ", " c = "))
	refuses("an output is renamed")
	require.NoError(t, os.Remove(w.path))
	refuses("it is gone")

	save(next)
	w.look()
	assert.Same(t, first, w.model.Load(), "it may still be growing")
	w.look()
	assert.NotSame(t, first, w.model.Load())
}

func TestNoRequestFailsDuringSwaps(t *testing.T) {
	const last = 30
	w, save := start(t, io.Discard)
	go w.watch(t.Context(), time.Millisecond)
	server := httptest.NewServer(routes(w.model.Load))
	defer server.Close()

	var clients sync.WaitGroup
	for range 3 {
		clients.Go(func() {
			for newest := 0; newest < last && !t.Failed(); {
				var a, b int
				response, err := server.Client().Post(server.URL+"/eval", "application/json", strings.NewReader(`{"x": 0.5}`))
				if assert.NoError(t, err) {
					_, err = fmt.Fscanf(response.Body, "{\"a\":%d,\"b\":%d}\n", &a, &b)
					response.Body.Close()
				}
				assert.NoError(t, err)
				assert.Equal(t, a, b)
				assert.GreaterOrEqual(t, a, newest)
				newest = a
			}
		})
	}
	for n := 2; n <= last; n++ {
		text := version(n)
		half, _, _ := strings.Cut(text, "override")
		save(half)
		time.Sleep(3 * time.Millisecond)
		save(text)
		assert.Eventually(t, func() bool {
			out, _ := w.model.Load().Eval(fzr.Record{"x": 0})
			return out["a"] == float64(n)
		}, time.Minute, time.Millisecond)
	}
	clients.Wait()
}

func TestBadRequests(t *testing.T) {
	w, _ := start(t, io.Discard)
	for body, status := range map[string]int{
		`{"x": 1`: 400, strings.Repeat(" ", maxBody) + `{"x": 1}`: 400, `{"y": 1}`: 422, `{"x": "one"}`: 422, `null`: 422,
	} {
		answer := httptest.NewRecorder()
		routes(w.model.Load).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/eval", strings.NewReader(body)))
		assert.Equal(t, status, answer.Code, "%.20s", body)
	}
}
