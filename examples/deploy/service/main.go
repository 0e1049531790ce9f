// Service answers applications for a loan over HTTP, with a generated package.
package main

//go:generate fzr build ../../loan/loan.fzr -o loan

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("serving on http://%s", listener.Addr())
	return serve(ctx, listener)
}

// serve answers requests until the context is done, and then finishes those under way.
func serve(ctx context.Context, listener net.Listener) error {
	const patience = 10 * time.Second
	routes := http.NewServeMux()
	routes.HandleFunc("POST /decide", decide)
	server := &http.Server{Handler: routes, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: time.Minute}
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
