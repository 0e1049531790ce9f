package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// These are the parts of version 3.17 of the protocol that the server reads and writes.

// A position counts lines, and UTF-16 units within one, from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string `json:"uri"`
	Range span   `json:"range"`
}

type textEdit struct {
	Range   span   `json:"range"`
	NewText string `json:"newText"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// params has the fields of every message about a document.
type params struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *span  `json:"range"` // nil for the whole text
		Text  string `json:"text"`
	} `json:"contentChanges"`
	Position position `json:"position"`
	NewName  string   `json:"newName"`
	Context  struct {
		IncludeDeclaration bool `json:"includeDeclaration"`
	} `json:"context"`
}

// A greeting is the parameters of initialize.
type greeting struct {
	Capabilities abilities `json:"capabilities"`
	Root         string    `json:"rootUri"`
	Folders      []folder  `json:"workspaceFolders"`
}

func (g greeting) folders() []string {
	if len(g.Folders) == 0 && g.Root != "" {
		return []string{pathOf(g.Root)}
	}
	return pathsOf(g.Folders)
}

type folder struct {
	URI string `json:"uri"`
}

func pathsOf(folders []folder) (paths []string) {
	for _, folder := range folders {
		paths = append(paths, pathOf(folder.URI))
	}
	return paths
}

type folderChange struct {
	Event struct {
		Added   []folder `json:"added"`
		Removed []folder `json:"removed"`
	} `json:"event"`
}

// watching asks the editor to tell of each change on disk to a model, or to a trained memory beside one.
func watching() map[string]any {
	watchers := []map[string]string{{"globPattern": "**/*.art"}}
	for _, format := range parser.Formats {
		watchers = append(watchers, map[string]string{"globPattern": "**/*" + format.Extension})
	}
	return map[string]any{"registrations": []map[string]any{
		{"id": "models", "method": "workspace/didChangeWatchedFiles", "registerOptions": map[string]any{"watchers": watchers}},
	}}
}

// abilities are the editor's capabilities.
type abilities struct {
	TextDocument struct {
		Hover struct {
			ContentFormat []string `json:"contentFormat"`
		} `json:"hover"`
		DocumentSymbol struct {
			Hierarchical bool `json:"hierarchicalDocumentSymbolSupport"`
		} `json:"documentSymbol"`
		Rename struct {
			Prepares bool `json:"prepareSupport"`
		} `json:"rename"`
	} `json:"textDocument"`
	Workspace struct {
		WorkspaceEdit struct {
			Versioned bool `json:"documentChanges"`
		} `json:"workspaceEdit"`
		Watchers struct {
			Dynamic bool `json:"dynamicRegistration"`
		} `json:"didChangeWatchedFiles"`
	} `json:"workspace"`
}

func capabilities(editor abilities) map[string]any {
	const incremental = 2
	var rename any = true
	if editor.TextDocument.Rename.Prepares {
		rename = map[string]any{"prepareProvider": true}
	}
	return map[string]any{
		"positionEncoding":           "utf-16",
		"textDocumentSync":           map[string]any{"openClose": true, "change": incremental, "save": true},
		"completionProvider":         map[string]any{"triggerCharacters": []string{"."}},
		"hoverProvider":              true,
		"definitionProvider":         true,
		"referencesProvider":         true,
		"documentHighlightProvider":  true,
		"documentSymbolProvider":     true,
		"documentFormattingProvider": true,
		"renameProvider":             rename,
		"workspace":                  map[string]any{"workspaceFolders": map[string]any{"supported": true, "changeNotifications": true}},
	}
}

type diagnostic struct {
	Range    span           `json:"range"`
	Severity int            `json:"severity"`
	Code     string         `json:"code"`
	Source   string         `json:"source"`
	Message  string         `json:"message"`
	Related  []relatedPlace `json:"relatedInformation,omitempty"`
}

type relatedPlace struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"`
	SortText      string   `json:"sortText"`
	FilterText    string   `json:"filterText"`
	TextEdit      textEdit `json:"textEdit"`
}

type documentSymbol struct {
	Name           string           `json:"name"`
	Detail         string           `json:"detail,omitempty"`
	Kind           int              `json:"kind"`
	Range          span             `json:"range"`
	SelectionRange span             `json:"selectionRange"`
	Children       []documentSymbol `json:"children,omitempty"`
}

type flatSymbol struct {
	Name      string   `json:"name"`
	Kind      int      `json:"kind"`
	Location  location `json:"location"`
	Container string   `json:"containerName,omitempty"`
}

// maxMessage leaves room for the largest model, with its escapes.
const maxMessage = 8 * lang.MaxSourceSize

// A message is a request, or without an id a notification.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	// One of these makes it the editor's answer to a request of the server's.
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// A refusal is an error with the protocol's code for it.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	internalError  = -32603
	notInitialized = -32002
	cancelled      = -32800
	requestFailed  = -32803
)

func refuse(code int, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

// readMessage can be called again after a *refusal.
func readMessage(in *bufio.Reader) (m message, err error) {
	length, err := readHeader(in)
	if err != nil {
		return m, err
	}
	if length > maxMessage {
		_, _ = in.Discard(length) // the next read meets the same error
		return m, refuse(invalidRequest, "a message is limited to %d MB", maxMessage>>20)
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(in, body); err != nil {
		return m, err
	}
	err = json.Unmarshal(body, &m)
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return m, refuse(parseError, "the message is not JSON: %v", err)
	} else if err != nil {
		return m, refuse(invalidRequest, "a message is an object with a method")
	}
	return m, nil
}

// readHeader skips what comes before a length, such as the rest of a message
// that was longer than it said.
func readHeader(in *bufio.Reader) (length int, err error) {
	for length = -1; ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return 0, err
		}
		if line = strings.TrimSpace(line); line == "" && length >= 0 {
			return length, nil
		}
		if colon := strings.LastIndexByte(line, ':'); colon > 0 && strings.HasSuffix(strings.ToLower(line[:colon]), "content-length") {
			if n, err := strconv.Atoi(strings.TrimSpace(line[colon+1:])); err == nil {
				length = n
			}
		}
	}
}

// A sender writes whole messages, from any goroutine.
type sender struct {
	mutex sync.Mutex
	out   io.Writer
}

func (s *sender) send(fields map[string]any) {
	fields["jsonrpc"] = "2.0"
	body, _ := json.Marshal(fields) // of strings, whole numbers and ids that were JSON
	s.mutex.Lock()
	defer s.mutex.Unlock()
	fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body) // an editor that has gone closes the input too
}

// close drops what work that is still under way would send.
func (s *sender) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.out = io.Discard
}

func (s *sender) notify(method string, params any) {
	s.send(map[string]any{"method": method, "params": params})
}

func (s *sender) reply(id json.RawMessage, result any, err error) {
	if err == nil {
		s.send(map[string]any{"id": id, "result": result})
		return
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		refused = &refusal{requestFailed, err.Error()}
	}
	s.send(map[string]any{"id": id, "error": refused})
}

// log tells the editor of an error that answers no request.
func (s *sender) log(err error) {
	const errorType = 1
	s.notify("window/logMessage", map[string]any{"type": errorType, "message": err.Error()})
}
