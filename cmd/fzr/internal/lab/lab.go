// Package lab serves the browser workbench.
//
// The page is static, and computes nothing. It posts JSON to a few calls, which
// answer with the runtime's numbers and the pictures of package picture. No request
// names a file: the lab reads those that it was given. What the page shapes is a draft,
// and only the call save writes that to the model's files.
package lab

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/runtime"
)

// Config is the files to work on, with the command's ways to read them.
type Config struct {
	Model string
	Data  train.Source // its Path is "" for none
	Facts string       // a folder, or ""
	Seed  uint64

	ReadFacts func(context.Context, *plan.Model) (runtime.Options, *data.Folder, error)
}

// The limits of a request.
const (
	maxRequestSize = 4 << 20 // bytes
	maxAtOnce      = 4       // that do work; the others wait
	answerTime     = 10 * time.Second
	comparisonTime = time.Minute
)

//go:embed page
var page embed.FS

// Server is a lab that listens.
type Server struct {
	config    Config
	listener  net.Listener
	key       string          // keeps out the computer's other users
	life      context.Context // of the work that outlasts a request
	workers   chan struct{}
	files     follower
	trainer   trainer
	simulator simulator
}

// Listen takes a port of the loopback address, or any for 0.
func Listen(port int, config Config) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return &Server{config: config, listener: listener, key: rand.Text(), workers: make(chan struct{}, maxAtOnce)}, nil
}

// URL is the address to open.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/?key=%s", s.listener.Addr(), s.key) }

// Serve answers until the context is done.
func (s *Server) Serve(ctx context.Context) error {
	s.life = ctx
	server := &http.Server{
		Handler: guarded(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: answerTime, WriteTimeout: 3 * trainingTime, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	for name, font := range map[string][]byte{"regular.ttf": canvas.RegularTTF, "bold.ttf": canvas.BoldTTF} {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(font) })
	}
	for name, handler := range map[string]http.Handler{
		"model":    call(s, answerTime, s.model),
		"record":   call(s, answerTime, s.record),
		"evaluate": call(s, answerTime, s.evaluate),
		"shape":    call(s, answerTime, s.shape),
		"undo":     call(s, answerTime, s.undo),
		"save":     call(s, answerTime, s.save),
		"prove":    call(s, answerTime+prove.DefaultPatience, s.prove),
		"shared":   call(s, answerTime, s.shared),
		"methods":  call(s, answerTime, s.methods),
		"run":      call(s, answerTime, s.latestRun),
		"train":    call(s, answerTime, s.train),
		"epoch":    call(s, answerTime, s.epoch),
		"attend":   call(s, 2*trainingTime, s.attend),
		"stop":     call(s, answerTime, s.stop),
		"trained":  call(s, answerTime, s.trained),
		"setup":    call(s, answerTime, s.setup),
		"step":     call(s, answerTime, s.step),
		"compare":  call(s, comparisonTime, s.compare),
	} {
		mux.Handle("POST /api/"+name, keyed(s.key, handler))
	}
	return mux
}

// call serves a function as JSON, with an error as plain text. The function's
// context ends with the time limit, or when the page stops waiting.
func call[Request, Answer any](s *Server, limit time.Duration, answer func(context.Context, Request) (Answer, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestSize)).Decode(&request)
		if errors.As(err, new(*http.MaxBytesError)) {
			http.Error(w, fmt.Sprintf("a request is limited to %d MB; put so large a record in the data file", maxRequestSize>>20), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}

		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		select {
		case s.workers <- struct{}{}:
			defer func() { <-s.workers }()
		case <-ctx.Done():
			http.Error(w, "the lab is busy with other requests", http.StatusServiceUnavailable)
			return
		}
		var text []byte
		result, err := answer(ctx, request)
		if err == nil {
			text, err = json.Marshal(result)
		}
		if err != nil {
			http.Error(w, errorText(err, limit), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(text) // the page has gone
	})
}

// errorText names the time limit in an error that comes from it.
func errorText(err error, limit time.Duration) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("this takes longer than the lab's limit of %g seconds; the command line has none", limit.Seconds())
	}
	return err.Error()
}

// policy lets the page run only its own scripts, and talk only to the lab.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types picture"

// guarded refuses what another site makes a browser send. A name of that site's own
// that it points at this computer shows in Host. Any port will do, since a tunnel may
// have its own.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "the lab answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case !slices.Contains([]string{"", "http://" + r.Host}, r.Header.Get("Origin")),
			!slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site")):
			http.Error(w, "the lab answers no other site; paste its address into the address bar", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// keyed refuses a request without the key from the lab's address.
func keyed(key string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Lab-Key")), []byte(key)) != 1 {
			http.Error(w, "this address lacks the lab's present key; open the one that fzr lab printed", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
