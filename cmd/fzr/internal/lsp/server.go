// Package lsp is the language server.
//
// One goroutine takes the editor's messages in order, and only ever edits text.
// Each edit makes a new document, which never changes and is analysed on demand.
// Requests and checks work on those in goroutines of their own, so a slow one
// delays nothing else.
//
// It has its own few types of the protocol, since a library of them all would add
// megabytes to the command, and many seconds to its build.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"sync"
)

// ErrNoShutdown ends a session in which the editor left without asking for a shutdown.
var ErrNoShutdown = errors.New("the editor left without a shutdown")

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

type server struct {
	sender
	phase   phase
	editor  abilities
	files   *workspace
	open    map[string]*document // by URI
	checker *checker
	running sync.WaitGroup // the requests
	cancels sync.Map       // of those, by id
	turn    sync.Mutex     // so that typing does not start an analysis of every version at once
}

// Serve speaks to one editor, until it leaves or the context is done.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{sender: sender{out: out}, open: map[string]*document{}}
	defer s.close()
	s.checker = newChecker(&s.sender)
	go s.checker.run(ctx)
	ended := make(chan error, 1)
	go func() { ended <- s.listen(ctx, bufio.NewReader(in)) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *server) listen(ctx context.Context, in *bufio.Reader) error {
	for {
		m, err := readMessage(in)
		_, isRefusal := errors.AsType[*refusal](err)
		switch {
		case isRefusal:
			s.reply(m.ID, nil, err)
		case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return err
		case err != nil || m.Method == "exit":
			if s.phase != shutDown {
				return ErrNoShutdown
			}
			return nil
		case m.Method == "" && (m.Result != nil || m.Error != nil): // the server waits for no answer
		case m.Method == "":
			s.reply(m.ID, nil, refuse(invalidRequest, "the message has no method"))
		case m.ID != nil:
			s.request(ctx, m)
		case s.phase == serving:
			if err := safely(func() error { return s.notification(m) }); err != nil {
				s.log(err)
			}
		}
	}
}

// safely turns a panic into an error.
func safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = refuse(internalError, "this is a bug in fzr: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

func decode[P any](m message) (p P, err error) {
	if err := json.Unmarshal(m.Params, &p); err != nil {
		return p, refuse(invalidParams, "%s has invalid parameters: %v", m.Method, err)
	}
	return p, nil
}

func (s *server) notification(m message) error {
	switch m.Method {
	case "initialized":
		if s.editor.Workspace.Watchers.Dynamic {
			s.send(map[string]any{"id": "watch", "method": "client/registerCapability", "params": watching()})
		}
	case "workspace/didChangeWorkspaceFolders":
		p, err := decode[folderChange](m)
		s.files = s.files.within(pathsOf(p.Event.Added), pathsOf(p.Event.Removed))
		return err
	case "$/cancelRequest":
		p, err := decode[message](m)
		if cancel, isRunning := s.cancels.Load(string(p.ID)); isRunning {
			cancel.(context.CancelFunc)()
		}
		return err
	case "textDocument/didOpen", "textDocument/didChange", "textDocument/didClose":
		p, err := decode[params](m)
		if err != nil {
			return err
		}
		return s.update(m.Method, p)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles": // a model may read files beside it
		s.files = s.files.with()
		for uri := range s.open {
			s.checker.add(s.current(uri))
		}
	}
	return nil
}

func (s *server) update(method string, p params) error {
	uri, text := p.TextDocument.URI, p.TextDocument.Text
	if method != "textDocument/didOpen" && s.open[uri] == nil {
		return notOpen(uri)
	}
	if method == "textDocument/didChange" {
		text = s.open[uri].text
		for _, change := range p.ContentChanges {
			text = edited(text, change.Range, change.Text)
		}
	}
	b := buffer{uri, pathOf(uri), &p.TextDocument.Version, text}
	if method == "textDocument/didClose" {
		s.files = s.files.without(b.path)
		delete(s.open, uri)
		s.checker.forget(uri)
	} else {
		s.files = s.files.with(b)
		s.open[uri] = newDocument(b, s.files)
		s.checker.add(s.open[uri])
	}
	s.checkUsers(b.path)
	return nil
}

func notOpen(uri string) error { return refuse(invalidParams, "%q is not open", uri) }

// current returns an open document among the latest versions of the others, or nil.
func (s *server) current(uri string) *document {
	if d := s.open[uri]; d != nil && d.workspace != s.files {
		s.open[uri] = newDocument(d.buffer, s.files)
	}
	return s.open[uri]
}

// checkUsers checks the open models that use one which has changed, directly or not.
func (s *server) checkUsers(path string) {
	for uri, d := range s.open {
		if d.path != path && d.mayRead(path) {
			s.checker.add(s.current(uri))
		}
	}
}

// A query is a request about a document.
type query struct {
	*document
	params
	editor abilities
}

var queries = map[string]func(query) (any, error){
	"textDocument/completion":        query.completion,
	"textDocument/hover":             query.hover,
	"textDocument/definition":        query.definition,
	"textDocument/references":        query.references,
	"textDocument/documentHighlight": query.highlights,
	"textDocument/documentSymbol":    query.symbols,
	"textDocument/prepareRename":     query.prepareRename,
	"textDocument/rename":            query.rename,
	"textDocument/formatting":        query.formatting,
}

func (s *server) request(ctx context.Context, m message) {
	switch {
	case s.phase == starting && m.Method == "initialize":
		p, err := decode[greeting](m)
		if err == nil {
			s.phase, s.editor, s.files = serving, p.Capabilities, &workspace{folders: p.folders()}
		}
		s.reply(m.ID, map[string]any{"capabilities": capabilities(s.editor), "serverInfo": map[string]string{"name": "fzr"}}, err)
	case s.phase == starting:
		s.reply(m.ID, nil, refuse(notInitialized, "initialize comes first"))
	case s.phase == shutDown || m.Method == "initialize":
		s.reply(m.ID, nil, refuse(invalidRequest, "it is too late for %s", m.Method))
	case m.Method == "shutdown":
		s.phase = shutDown
		s.running.Wait()
		s.reply(m.ID, nil, nil)
	case queries[m.Method] == nil:
		s.reply(m.ID, nil, refuse(methodNotFound, "there is no method %s", m.Method))
	default:
		if err := s.start(ctx, m); err != nil {
			s.reply(m.ID, nil, err)
		}
	}
}

// start answers a query when it is done or cancelled, whichever comes first.
func (s *server) start(ctx context.Context, m message) error {
	p, err := decode[params](m)
	if err != nil {
		return err
	}
	q := query{s.current(p.TextDocument.URI), p, s.editor}
	if q.document == nil {
		return notOpen(p.TextDocument.URI)
	}
	ctx, cancel := context.WithCancel(ctx)
	s.cancels.Store(string(m.ID), cancel)
	var result any
	done := make(chan error, 1)
	go func() {
		if m.Method != "textDocument/completion" { // which is quick, and must not wait
			s.turn.Lock()
			defer s.turn.Unlock()
		}
		if ctx.Err() == nil {
			done <- safely(func() (err error) {
				if isEditable(q.path) {
					result, err = queries[m.Method](q)
				}
				return err
			})
		}
	}()
	s.running.Go(func() {
		defer cancel()
		defer s.cancels.Delete(string(m.ID))
		select {
		case err := <-done:
			s.reply(m.ID, result, err)
		case <-ctx.Done():
			s.reply(m.ID, nil, refuse(cancelled, "the request was cancelled"))
		}
	})
	return nil
}
