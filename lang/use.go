package lang

import (
	"iter"
	"slices"
)

// Use is `use "Path" as Alias { input = value }`.
type Use struct {
	Notes
	Path  *String
	Alias *Name
	Body  *Block // a Term for each explicit binding; nil without braces
	Model *Used  // nil until a loader has read it
}

// Used is the model that a Use names. Nothing changes it, so clones share it.
type Used struct {
	*File
	Standard bool // it is a module of the standard library, and no file on disk
}

// Uses yields the file's own use statements.
func (f *File) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for _, statement := range f.Statements {
			if use, ok := statement.(*Use); ok && !yield(use) {
				return
			}
		}
	}
}

// Paths lists the file's path, and then those of the model files that it rests on.
func (f *File) Paths() (paths []string) {
	if f.Source != nil {
		paths = append(paths, f.Source.Path)
	}
	for use := range f.Uses() {
		if use.Model == nil || use.Model.Standard {
			continue
		}
		for _, path := range use.Model.Paths() {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Qualified returns `module.member` as one name.
func Qualified(module, member *Name) *Name {
	at := member.Pos
	if module.Source == at.Source && module.End <= at.Start {
		at = module.To(at)
	}
	return &Name{Pos: at, Text: module.Text + "." + member.Text, Dot: len(module.Text) + qualifierOf(member)}
}

func qualifierOf(member *Name) int {
	if member.Dot == 0 {
		return 0
	}
	return 1 + member.Dot
}

// Module is the part of a qualified name before its dot, and "" for a plain name.
func (n *Name) Module() string { return n.Text[:n.Dot] }

// Member is the name without its module.
func (n *Name) Member() string { return n.Text[qualifierOf(n):] }
