package lsp

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/symbol"
)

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
