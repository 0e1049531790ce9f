package parser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// The limits on what one model uses, directly or not. A model counts each time that it is used.
const (
	maxUseDepth = 32
	maxUses     = 1000
	maxUsedSize = 4 * lang.MaxSourceSize
)

// An Opener parses the file that a use statement names, in the model at the path from.
// It does not resolve that file's own uses.
type Opener func(from, used string) (*lang.File, error)

// FromDisk opens files beside the one that uses them. Their text is UTF-8 where enc is nil.
func FromDisk(enc encoding.Encoding) Opener {
	return func(from, used string) (*lang.File, error) {
		name := Beside(from, used)
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // a pipe would hang
			return nil, fmt.Errorf("%s is not a plain file", name)
		}
		return open(name, enc)
	}
}

// FromFS opens the files of a file system, and nothing outside it.
func FromFS(files fs.FS) Opener {
	return func(from, used string) (*lang.File, error) {
		name := path.Join(path.Dir(from), slashed(used))
		file, err := files.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		model, err := Read(name, file, nil)
		if err == nil {
			model.Source.Folder, err = fs.Sub(files, path.Dir(name))
		}
		return model, err
	}
}

// Resolve reads the models that a file uses, and theirs, into its use statements.
// With a nil opener it can use only the standard modules. Its error is a lang.Diagnostics.
func Resolve(file *lang.File, opener Opener) error {
	r := resolver{opener: opener, read: map[string]*lang.Used{}}
	r.resolve(file)
	return r.faults.Err()
}

type resolver struct {
	opener     Opener
	read       map[string]*lang.Used // by path, so that a faulty file is reported once
	chain      []string              // the paths of the files that wait for this one
	uses, size int
	faults     lang.Diagnostics
}

func (r *resolver) resolve(file *lang.File) {
	for use := range file.Uses() {
		if r.uses > maxUses || r.size > maxUsedSize {
			return
		}
		r.chain = append(r.chain, filepath.Clean(file.Source.Path))
		if used := r.find(file, use.Path); used != nil && r.admits(used, use) {
			use.Model = used
			r.resolve(used.File)
		}
		r.chain = r.chain[:len(r.chain)-1]
	}
}

// find returns nil after a fault.
func (r *resolver) find(from *lang.File, path *lang.String) *lang.Used {
	key := Beside(from.Source.Path, path.Value)
	used, known := r.read[key]
	if !known {
		used = r.load(from, path)
		r.read[key] = used
	}
	return used
}

func (r *resolver) load(from *lang.File, path *lang.String) *lang.Used {
	var used lang.Used
	var err error
	_, isFile := FormatOf(path.Value)
	switch text, isModule := stdlib.Module(path.Value); {
	case isModule:
		used.Standard = true
		used.File, err = Parse(lang.NewSource(path.Value, text))
	case !isFile && strings.HasPrefix(path.Value, stdlib.ModulePrefix):
		r.faults.Errorf(path, "use", "there is no standard module %s", path.Value).Suggest(path.Value, stdlib.Modules())
		return nil
	case !isFile:
		r.faults.Errorf(path, "use", "this names neither a standard module nor a model file").
			Hintf(`write "std/graph", or a path with its extension, such as "./brakes.fis"`)
		return nil
	case r.opener == nil:
		err = errors.New("a model that is parsed from memory reads no files")
	default:
		used.File, err = r.opener(from.Source.Path, path.Value)
	}
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		r.faults = append(r.faults, faults...)
		return nil
	} else if err != nil {
		fault := r.faults.Errorf(path, "use", "this model cannot be read: %v", err)
		if strings.ContainsFunc(path.Value, unicode.IsControl) {
			fault.Hintf(`a backslash starts an escape, such as \t; part folders with /`)
		} else if name := strings.TrimSuffix(path.Value, ".fzr"); slices.Contains(stdlib.Modules(), name) {
			fault.Hintf("the standard module is %q, with no extension", name)
		}
		return nil
	}
	return &used
}

func (r *resolver) admits(used *lang.Used, use *lang.Use) bool {
	r.uses, r.size = r.uses+1, r.size+len(used.Source.Text)
	switch start := slices.Index(r.chain, filepath.Clean(used.Source.Path)); {
	case start >= 0:
		r.faults.Errorf(use.Path, "cycle", "%s uses itself: %s → %[1]s", r.chain[start], strings.Join(r.chain[start:], " → "))
	case len(r.chain) > maxUseDepth:
		r.faults.Errorf(use.Path, "limit", "models use one another more than %d deep", maxUseDepth)
	case r.uses > maxUses || r.size > maxUsedSize:
		r.faults.Errorf(use.Path, "limit", "a model uses at most %d others and %d MB, counting each every time", maxUses, maxUsedSize>>20)
	default:
		return true
	}
	return false
}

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
