package lsp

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
	Folders      []struct {
		URI string `json:"uri"`
	} `json:"workspaceFolders"`
}

func (g greeting) folders() (paths []string) {
	for _, folder := range g.Folders {
		paths = append(paths, pathOf(folder.URI))
	}
	if paths == nil && g.Root != "" {
		paths = append(paths, pathOf(g.Root))
	}
	return paths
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
