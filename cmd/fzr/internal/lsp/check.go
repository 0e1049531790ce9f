package lsp

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/lang"
)

// A checker publishes diagnostics. It takes one document at a time, and drops a
// version as soon as there is a newer one.
type checker struct {
	editor *sender
	wake   chan struct{}

	mutex   sync.Mutex
	latest  map[string]*document // by URI
	waiting []string
}

func newChecker(editor *sender) *checker {
	return &checker{editor: editor, wake: make(chan struct{}, 1), latest: map[string]*document{}}
}

func (c *checker) add(d *document) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.latest[d.uri] = d; !slices.Contains(c.waiting, d.uri) {
		c.waiting = append(c.waiting, d.uri)
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// forget takes back the diagnostics of a document that is closed.
func (c *checker) forget(uri string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.latest, uri)
	c.waiting = slices.DeleteFunc(c.waiting, func(waiting string) bool { return waiting == uri })
	c.editor.notify("textDocument/publishDiagnostics", map[string]any{"uri": uri, "diagnostics": []diagnostic{}})
}

func (c *checker) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
			c.checkWaiting()
		}
	}
}

func (c *checker) checkWaiting() {
	for d := c.next(); d != nil; d = c.next() {
		if err := safely(func() error { c.check(d); return nil }); err != nil {
			c.editor.log(err)
			c.publish(d, lang.Diagnostics{lang.Errorf(lang.Pos{}, "internal", "fzr failed on this model; the server's log says where")})
		}
	}
}

func (c *checker) next() *document {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.waiting) == 0 {
		return nil
	}
	d := c.latest[c.waiting[0]]
	c.waiting = c.waiting[1:]
	return d
}

func (c *checker) isLatest(d *document) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.latest[d.uri] == d
}

// check finds what `fzr check` does.
func (c *checker) check(d *document) {
	file, found := d.syntax()
	if len(found) == 0 && c.isLatest(d) {
		model, err := compiler.Compile(file)
		if found = diagnosticsOf(err); err == nil && c.isLatest(d) {
			found = lint.Check(model)
		}
	}
	c.publish(d, found)
}

func (c *checker) publish(d *document, found lang.Diagnostics) {
	list := make([]diagnostic, len(found))
	for i, finding := range found {
		list[i] = d.diagnostic(finding)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.latest[d.uri] == d {
		c.editor.notify("textDocument/publishDiagnostics", map[string]any{"uri": d.uri, "version": d.version, "diagnostics": list})
	}
}

var severities = map[lang.Severity]int{lang.Error: 1, lang.Warning: 2}

func (d *document) diagnostic(finding *lang.Diagnostic) diagnostic {
	shown := diagnostic{Range: spanOf(finding.Pos), Severity: severities[finding.Severity], Code: finding.Code, Source: "fzr", Message: finding.Message}
	if finding.Hint != "" {
		shown.Message += "\n" + finding.Hint
	}
	if path := finding.Pos.Path(); path != "" && path != d.path { // the used model's own, or one that a binding causes there
		shown.Related, shown.Range = []relatedPlace{{d.locate(finding.Pos), finding.Message}}, span{}
		shown.Message = "on " + lineOf(finding.Pos) + ": " + shown.Message
		if use := d.useOf(path); use != nil {
			shown.Range = spanOf(use.Path.Pos)
		}
	}
	if other := finding.Related; other.Source != nil {
		shown.Related = append(shown.Related, relatedPlace{d.locate(other), firstLine(other)})
	}
	return shown
}

func firstLine(at lang.Pos) string {
	line, _, _ := strings.Cut(at.Source.Text[at.Start:at.End], "\n")
	return complete.Brief(line)
}
