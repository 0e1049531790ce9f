package parser

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Beside returns the path on disk of the file that the model at from uses. A link
// to a model means what the model itself does, so a file beside that comes first.
func Beside(from, used string) string {
	if used = filepath.FromSlash(slashed(used)); filepath.IsAbs(used) {
		return used
	}
	spelled := filepath.Join(filepath.Dir(from), used)
	physical := filepath.Join(filepath.Dir(followed(from)), used)
	if _, err := os.Stat(physical); err == nil && !sameFile(spelled, physical) {
		return physical
	}
	return spelled
}

// slashed lets a path that was written on Windows mean the same everywhere.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// followed returns a path with no links in it. The file need not exist yet.
func followed(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Moved returns the file as it must read at another path, to go on using the same models.
func Moved(file *lang.File, to string) (*lang.File, error) {
	moved := *file
	moved.Statements = slices.Clone(file.Statements)
	for i, statement := range file.Statements {
		use, ok := statement.(*lang.Use)
		if !ok || use.Model.Standard || sameFile(Beside(to, use.Path.Value), use.Model.Source.Path) {
			continue
		}
		path, err := route(to, use.Model.Source.Path)
		if err != nil {
			return nil, err
		}
		use = lang.Clone(use)
		use.Path.Value, moved.Statements[i] = path, use
	}
	return &moved, nil
}

// route returns the path by which the model at from can use a target. It goes
// between their real folders, since ".." does not lead back through a link.
func route(from, target string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(followed(here), path)
	}
	path := filepath.Join(followed(filepath.Dir(absolute(target))), filepath.Base(target))
	if relative, err := filepath.Rel(filepath.Dir(followed(absolute(from))), path); err == nil { // or else it is on another drive
		path = relative
	}
	if filepath.IsLocal(path) {
		path = "./" + path
	}
	return filepath.ToSlash(path), nil
}
