// Package serve answers for a model over HTTP, as a client of the front door.
//
// A request takes the current edition, which is a model with its facts, and never waits for a
// change or for a new model. A change goes to disk, then to memory, and is then acknowledged.
// Only a model that remembers takes its records one at a time.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/fzr-lang/fzr"
)

// The limits that have no flag.
const (
	maxConnections = 4096
	maxAdmitted    = 256 // requests that are being read, wait or are at work
	workersPerJob  = 4   // so that a few long requests do not hold up the short ones
	maxHeader      = 16 << 10
	idleTime       = time.Minute
)

// Config is what the command's flags say. A path is "" for none.
type Config struct {
	Model, Facts, Store, State, TokenFile, Decisions string

	Listen  string
	Reading fzr.Reading // of Facts
	Options fzr.Options // but for the Store and the Note
	Timeout time.Duration
	MaxBody int // in megabytes
	Log     *log.Logger
}

// Server is one that listens.
type Server struct {
	config   Config
	listener net.Listener
	guard    guard
	current  atomic.Pointer[edition]
	stamps   stamps
	closers  []func() error

	changing  sync.Mutex // held for a change of the facts or of the model
	disk      *disk      // nil without a Store
	series    series
	decisions *os.File // may be nil

	admitted, workers chan struct{}
	metrics           metrics
}

// Open loads the model and its facts, and listens. The caller must go on to Serve.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config, admitted: make(chan struct{}, maxAdmitted), workers: make(chan struct{}, workersPerJob*config.Options.Jobs)}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) error {
	address, err := net.ResolveTCPAddr("tcp", s.config.Listen)
	if err != nil {
		return fmt.Errorf("--listen takes an address such as 127.0.0.1:8080: %w", err)
	}
	if s.guard, err = newGuard(address, s.config); err != nil {
		return err
	}
	s.stamps = stampsOf([]string{s.config.Model})
	model, err := s.load(nil)
	if err != nil {
		return err
	}
	s.stamps.include(model.Paths())
	if s.config.State != "" && !model.Stateful() {
		return errors.New("--state is for a model that learns online or uses previous")
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	s.listener = netutil.LimitListener(listener, maxConnections)
	s.closers = append(s.closers, func() error { listener.Close(); return nil }) // Serve may have closed it
	if s.config.Store != "" {
		if s.disk, err = openDisk(s.config.Store); err != nil {
			return err
		}
		s.closers = append(s.closers, s.disk.db.Close)
	}
	if s.config.Decisions != "" {
		if s.decisions, err = os.OpenFile(s.config.Decisions, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
		s.closers = append(s.closers, s.decisions.Close)
	}
	if err := s.install(ctx, model); err != nil {
		return err
	}
	return s.resume(ctx)
}

func (s *Server) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// URL is where the server listens.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve answers until the context is done. It then finishes the requests under way, and saves the state.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: s.routes(), ErrorLog: s.config.Log, MaxHeaderBytes: maxHeader, IdleTimeout: idleTime,
		ReadTimeout: s.config.Timeout, WriteTimeout: 2 * s.config.Timeout, // a request that is late is still told so
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { s.follow(ctx) })
	background.Go(func() { s.saveRegularly(ctx) })
	background.Go(func() {
		<-ctx.Done()
		_ = server.Shutdown(context.WithoutCancel(ctx)) // each request has its own limit of time
	})
	err := server.Serve(s.listener)
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	background.Wait()
	return errors.Join(err, s.save(), s.close())
}
