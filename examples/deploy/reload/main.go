// Reload serves a model over HTTP, and takes up each valid change to its file.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/fzr-lang/fzr"
)

const maxBody, patience = 64 << 10, 10 * time.Second

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: reload [-listen ADDRESS] MODEL")
	}
	if err := run(*address, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(address, path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	w, err := newWatcher(path, log.Default())
	if err != nil {
		return err
	}
	go w.watch(ctx, 500*time.Millisecond)

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("serving on http://%s", listener.Addr())
	server := &http.Server{Handler: routes(w.model.Load), ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
		defer cancel()
		return server.Shutdown(ctx)
	}
}

// routes answers each request with the model that is current when its record has been read.
func routes(current func() *fzr.Model) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /eval", func(w http.ResponseWriter, r *http.Request) {
		var in fzr.Record
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience/2)
		defer cancel()
		out, err := current().EvalContext(ctx, in)
		if err != nil && !errors.Is(err, fzr.ErrNoValue) { // which leaves a null
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // it fails only if the client has gone
	})
	return mux
}
