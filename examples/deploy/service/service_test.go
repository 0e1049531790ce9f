package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const firstLoan = `{"income": 3000, "payments": 600, "job": "permanent", "bankrupt": "no"}`

func TestDecide(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(firstLoan, old, replacement, 1) }
	for _, c := range []struct {
		body   string
		status int
		answer string
	}{
		{firstLoan, 200, `{"risk":50,"verdict":"review"}`},
		{with("{", `{"score": 780, `), 200, `{"risk":0,"verdict":"approve"}`},
		{with("{", `{"scor": 400, `), 400, "scor"},
		{with(`"payments": 600,`, ""), 422, "payments"},
		{with("3000", "-3000"), 422, "income"},
		{with("permanent", "pirate"), 422, `job cannot be "pirate"`},
		{with("}", ""), 400, "unexpected end"},
		{firstLoan + firstLoan, 400, "after top-level value"},
		{strings.Repeat(" ", maxBody) + firstLoan, 413, "too large"},
	} {
		w := httptest.NewRecorder()
		decide(w, httptest.NewRequest(http.MethodPost, "/decide", strings.NewReader(c.body)))
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.answer) {
			t.Errorf("%.100s: got %d %s, want %d %s", c.body, w.Code, w.Body, c.status, c.answer)
		}
	}
}

func TestShutdownFinishesARequest(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- serve(ctx, listener) }()

	client, err := net.Dial("tcp", listener.Addr().String())
	must(err)
	defer client.Close()
	answers := bufio.NewReader(client)
	fmt.Fprintf(client, "POST /decide HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(firstLoan))
	_, err = http.ReadResponse(answers, nil) // the handler now waits for the body
	must(err)
	stop()
	select {
	case err := <-ended:
		t.Fatalf("serve returned %v with a request under way", err)
	case <-time.After(50 * time.Millisecond):
	}
	fmt.Fprint(client, firstLoan)
	response, err := http.ReadResponse(answers, nil)
	must(err)
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "review") {
		t.Errorf("got %s %s", response.Status, body)
	}
	must(<-ended)
}
