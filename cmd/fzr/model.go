package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

// load reads and compiles a model in any format, and says where its text is ambiguous.
func (o *options) load(path string) (*plan.Model, error) {
	model, err := o.loadQuietly(path)
	if err == nil {
		for _, warning := range model.File.AllWarnings() {
			fmt.Fprintln(os.Stderr, warning)
		}
	}
	return model, err
}

func (o *options) loadQuietly(path string) (*plan.Model, error) {
	// Most of what a load allocates stays live, so collecting at the usual pace would take a third of the time.
	if usual := debug.SetGCPercent(200); usual != 200 { // or else another load will restore it
		defer debug.SetGCPercent(usual)
	}
	file, err := o.parse(path)
	if err != nil {
		return nil, wrongCallIfAbsent(err)
	}
	if isAmong(o.output, file.Paths()[1:]) {
		return nil, usagef("%s uses %s, so that cannot be written", path, o.output)
	}
	return compiler.Compile(file)
}

func wrongCallIfAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return usageError{err}
	}
	return err
}

// modelPaths lists the files that are named, and those that are wanted in the
// folders that are named. It leaves out hidden files and folders.
func modelPaths(args []string, wanted func(path string) bool) (paths []string, err error) {
	for _, arg := range args {
		arg = filepath.Clean(strings.TrimSuffix(arg, "/...") + "/.")
		if info, err := os.Stat(arg); err != nil {
			return nil, wrongCallIfAbsent(err)
		} else if !info.IsDir() {
			paths = append(paths, arg)
			continue
		}
		err := fs.WalkDir(os.DirFS(arg), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && wanted(path):
				paths = append(paths, filepath.Join(arg, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		return nil, usagef("there is no model in %s", strings.Join(args, ", "))
	}
	return paths, nil
}

func isModel(path string) bool {
	_, listed := parser.FormatOf(path)
	return listed
}
