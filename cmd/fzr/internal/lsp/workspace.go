package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// A workspace is the files as the editor sees them at one moment. It never changes.
type workspace struct {
	folders []string
	buffers map[string]buffer // by path
}

// A buffer is a file's text, which need not be saved.
type buffer struct {
	uri, path string
	version   *int // nil unless it is open
	text      string
}

func (w *workspace) with(buffers ...buffer) *workspace {
	next := &workspace{w.folders, map[string]buffer{}}
	maps.Copy(next.buffers, w.buffers)
	for _, b := range buffers {
		next.buffers[b.path] = b
	}
	return next
}

func (w *workspace) without(path string) *workspace {
	next := w.with()
	delete(next.buffers, path)
	return next
}

// within is the workspace after the editor has added and removed folders.
func (w *workspace) within(added, removed []string) *workspace {
	kept := slices.DeleteFunc(slices.Clone(w.folders), func(folder string) bool { return slices.Contains(removed, folder) })
	return &workspace{append(kept, added...), w.buffers}
}

func (w *workspace) uriOf(path string) string {
	if b, isOpen := w.buffers[path]; isOpen {
		return b.uri
	}
	return uriOf(path)
}

// read takes a file that is not open from the disk.
func (w *workspace) read(path string) (buffer, error) {
	if b, isOpen := w.buffers[path]; isOpen {
		return b, nil
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > lang.MaxSourceSize) {
		return buffer{}, fs.ErrInvalid
	}
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	return buffer{uri: uriOf(path), path: path, text: string(content)}, err
}

// open is a format.Opener.
func (w *workspace) open(from, used string) (*lang.File, error) {
	if b, isOpen := w.buffers[parser.Beside(from, used)]; isOpen {
		return parser.Read(b.path, strings.NewReader(plainText(b.text)), nil)
	}
	return parser.FromDisk(nil)(from, used)
}

// openDeclarations is a quicker one that yields only a model's names, whatever its faults.
func (w *workspace) openDeclarations(from, used string) (*lang.File, error) {
	if b, err := w.read(parser.Beside(from, used)); err == nil && isEditable(b.path) {
		return parser.Declarations(lang.NewSource(b.path, plainText(b.text))), nil
	}
	return w.open(from, used)
}

// mayUse is a quick test of whether a model uses the file at a path.
func (b buffer) mayUse(path string) bool {
	return b.path != path && strings.Contains(b.text, filepath.Base(path)+`"`)
}

// modelsAround lists the open models, and those in the editor's folders. A file
// that lies in none of those brings the ones beside it.
func (w *workspace) modelsAround(path string) (models []buffer) {
	paths := slices.Collect(maps.Keys(w.buffers))
	isInside := false
	for _, folder := range w.folders {
		relative, err := filepath.Rel(folder, path)
		isInside = isInside || err == nil && filepath.IsLocal(relative)
		paths = append(paths, modelsIn(folder, true)...)
	}
	if !isInside {
		paths = append(paths, modelsIn(filepath.Dir(path), false)...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if b, err := w.read(path); err == nil {
			models = append(models, b)
		}
	}
	return models
}

// modelsIn passes over what is hidden or cannot be read.
func modelsIn(folder string, deep bool) (paths []string) {
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (!deep || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && strings.EqualFold(filepath.Ext(name), ".fzr") {
			paths = append(paths, filepath.Join(folder, name))
		}
		return nil
	})
	return paths
}

// A family is the symbols that must keep one name, in whatever files they stand.
type family struct {
	members   map[identity]bool
	documents []*document // that declare or may read a member; the first is the one that was asked
	pinned    string      // why one of them must keep its name
	foreign   string      // a model that declares one, and cannot be edited
}

// An identity is the same for a symbol in each document that sees it.
type identity struct {
	path  string
	start int32
	name  string
	kind  symbol.Kind
}

func identify(s *symbol.Symbol) identity {
	return identity{s.Declared.Path(), s.Declared.Start, s.Name, s.Kind}
}

// familyOf follows a symbol into the models that its document uses, and into
// those that use any of them, until it finds no more.
func (d *document) familyOf(s *symbol.Symbol) *family {
	f := &family{members: map[identity]bool{identify(s): true}, documents: []*document{d}}
	var around []buffer
	if s.Variable != nil || s.Term != nil || s.Relation != nil {
		around = d.workspace.modelsAround(d.path)
	}
	for size := 0; size < len(f.members)+len(f.documents); {
		size = len(f.members) + len(f.documents)
		for _, known := range f.documents {
			f.addTies(known)
		}
		for member := range f.members {
			f.addFile(member.path, around)
		}
	}
	return f
}

func (f *family) has(s *symbol.Symbol) bool { return f.members[identify(s)] }

func (f *family) addTies(d *document) {
	leaders := map[*symbol.Symbol]bool{}
	for _, s := range d.names().Symbols {
		leaders[s.Leader()] = leaders[s.Leader()] || f.has(s)
	}
	for _, s := range d.names().Symbols {
		if leaders[s.Leader()] {
			if f.members[identify(s)] = true; s.Pinned != "" {
				f.pinned = s.Pinned
			}
		}
	}
}

// addFile takes in the model at a path, and those that use it.
func (f *family) addFile(path string, around []buffer) {
	w := f.documents[0].workspace
	isNew := func(path string) bool {
		return !slices.ContainsFunc(f.documents, func(d *document) bool { return d.path == path })
	}
	if !isEditable(path) {
		f.foreign = path
	} else if isNew(path) {
		if b, err := w.read(path); err == nil {
			f.documents = append(f.documents, newDocument(b, w))
		}
	}
	for _, b := range around {
		if !isNew(b.path) || !b.mayUse(path) {
			continue
		}
		if user := newDocument(b, w); user.useOf(path) != nil {
			f.documents = append(f.documents, user)
		}
	}
}

func (f *family) mentionsIn(d *document) []symbol.Mention {
	return slices.DeleteFunc(slices.Clone(d.names().Mentions), func(m symbol.Mention) bool { return !f.has(m.Symbol) })
}
