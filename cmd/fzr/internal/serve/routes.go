package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// A call is one request at work. An answer that turns to a later edition says so here.
type call struct {
	*edition
	request *http.Request
	header  http.Header // of the response
	body    []byte
}

type answer func(context.Context, *call) ([]byte, error)

type route struct {
	method, path string
	access       access
	answer       answer
}

// A refusal is an error with its status. Any other is the fault of the record.
type refusal struct {
	status int
	error
}

func refusef(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// failed logs a fault of the server's own, whose paths are not for clients.
func (s *Server) failed(what string, err error) error {
	s.config.Log.Printf("%s: %v", what, err)
	return refusef(http.StatusInternalServerError, "%s; the server's messages say why", what)
}

// Every answer has these, and none changes them in place.
var jsonType, noSniffing = []string{"application/json"}, []string{"nosniff"}

func (s *Server) routes() http.Handler {
	routes := map[string]route{}
	for _, r := range []route{
		{http.MethodPost, "/v1/eval", readers, s.inTurn(s.eval)},
		{http.MethodPost, "/v1/explain", readers, s.inTurn(s.explain)},
		{http.MethodPost, "/v1/query", readers, s.inTurn(query)},
		{http.MethodPost, "/v1/facts", writers, s.change},
		{http.MethodGet, "/healthz", anyone, health},
		{http.MethodGet, "/metrics", readers, s.report},
		{http.MethodGet, "/openapi.json", readers, describe},
	} {
		routes[r.path] = r
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, route := time.Now(), routes[r.URL.Path]
		c := &call{edition: s.current.Load(), request: r, header: w.Header()}
		c.header["Content-Type"], c.header["X-Content-Type-Options"] = jsonType, noSniffing
		var text []byte
		err := s.guard.check(r, route.access)
		if err == nil {
			text, err = s.admit(w, c, route)
			c.header.Set("Fzr-Model", c.digest)
		}
		status := http.StatusOK
		if err != nil {
			status, text = c.refuse(err)
		}
		s.metrics.count(cmp.Or(route.path, "other"), status, time.Since(start))
		w.WriteHeader(status)
		_, _ = w.Write(append(text, '\n')) // a client that has gone needs no answer
	})
}

// admit holds a request to the limits of number, size and time.
func (s *Server) admit(w http.ResponseWriter, c *call, route route) (text []byte, err error) {
	r := c.request
	switch {
	case route.answer == nil:
		return nil, refusef(http.StatusNotFound, "there is no such path; /openapi.json lists them")
	case route.method == http.MethodGet && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return route.answer(r.Context(), c)
	case route.method != r.Method:
		c.header.Set("Allow", route.method)
		return nil, refusef(http.StatusMethodNotAllowed, "%s takes %s", route.path, route.method)
	}
	select {
	case s.admitted <- struct{}{}:
		defer func() { <-s.admitted }()
	default:
		c.header.Set("Retry-After", "1")
		return nil, refusef(http.StatusServiceUnavailable, "%d requests are under way already", maxAdmitted)
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.config.Timeout)
	defer cancel()
	c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, int64(s.config.MaxBody)<<20))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, refusef(http.StatusRequestEntityTooLarge, "a request is limited to %d MB; --max-body raises that", s.config.MaxBody)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, refusef(http.StatusRequestTimeout, "the request did not arrive within %v", s.config.Timeout)
	} else if err != nil {
		return nil, refusef(http.StatusBadRequest, "the request broke off")
	}
	if text, err = route.answer(ctx, c); err != nil && ctx.Err() != nil {
		return nil, refusef(http.StatusGatewayTimeout, "a request is limited to %v; --timeout raises that", s.config.Timeout)
	}
	return text, err
}

// inTurn makes an answer wait for a worker.
func (s *Server) inTurn(work answer) answer {
	return func(ctx context.Context, c *call) ([]byte, error) {
		select {
		case s.workers <- struct{}{}:
			defer func() { <-s.workers }()
			return work(ctx, c)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *call) refuse(err error) (status int, text []byte) {
	if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	} else if status = http.StatusUnprocessableEntity; !json.Valid(c.body) {
		status = http.StatusBadRequest
	}
	if status == http.StatusUnauthorized {
		c.header.Set("WWW-Authenticate", "Bearer")
	}
	message, _, forGo := strings.Cut(err.Error(), "; put its facts in Options.Facts")
	if forGo {
		message += `; give its list, even an empty one, in the record or to /v1/facts, as {"add": {"RELATION": []}}`
	}
	text, _ = json.Marshal(map[string]string{"error": message}) // any text can be written
	return status, text
}

func health(_ context.Context, c *call) ([]byte, error) {
	return json.Marshal(map[string]string{"status": "ok", "model": c.digest})
}
