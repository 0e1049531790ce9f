// Package safefile replaces files whole or not at all.
//
// renameio streams only on Unix, and results can be larger than memory, so this
// package writes its temporary file itself.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// File is a file's next content. Nothing changes at its path until Commit.
type File struct {
	file   *os.File
	path   string
	direct bool // to a device or a pipe
}

// Create starts to replace the file at path, or the file that it links to.
func Create(path string) (*File, error) {
	info, err := os.Stat(path)
	exists := err == nil
	if exists && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &File{file: file, path: path, direct: true}, err
	}
	permissions := os.FileMode(0o666)
	if exists {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
		permissions = info.Mode().Perm()
	}
	f := &File{path: path}
	if f.file, err = Temporary(filepath.Dir(path), permissions); err != nil {
		return nil, f.fault("create", err)
	}
	if exists {
		_ = f.file.Chmod(permissions) // undoes the umask, where the file system has modes
	}
	return f, nil
}

// fault names the file that the user knows of, and not the temporary one.
func (f *File) fault(op string, err error) error {
	if err == nil {
		return nil
	}
	return &os.PathError{Op: op, Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.fault("write", err)
}

// Commit puts what was written in place.
func (f *File) Commit() error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.replace()
}

// flush is where some file systems first say that they are full.
func (f *File) flush() error {
	if f.direct {
		return f.file.Close()
	}
	return f.fault("write", f.file.Sync())
}

func (f *File) replace() error {
	if f.direct {
		return nil
	}
	if runtime.GOOS == "windows" { // which renames no open file; elsewhere it stays locked
		_ = f.file.Close()
	}
	if err := os.Rename(f.file.Name(), f.path); err != nil {
		return f.fault("replace", err)
	}
	// So that a power cut cannot keep a later change and lose this one. Not all systems can.
	if dir, err := os.Open(filepath.Dir(f.path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Discard drops what was written, unless it was committed, and frees the file. Always call it.
func (f *File) Discard() {
	_ = f.file.Close() // Commit has flushed it
	if !f.direct {
		_ = os.Remove(f.file.Name())
	}
}

// Content is what a file is to hold.
type Content struct {
	Path  string
	Bytes []byte
}

// Write replaces one file.
func Write(path string, content []byte) error { return WriteAll([]Content{{path, content}}) }

// WriteAll replaces several files, and none of them if one cannot be written. They
// change in order, so a process that is killed leaves the first few new and the rest old.
func WriteAll(contents []Content) error {
	var files []*File
	for _, content := range contents {
		file, err := Create(content.Path)
		if err != nil {
			return err
		}
		defer file.Discard()
		if _, err := file.Write(content.Bytes); err != nil {
			return err
		}
		if err := file.flush(); err != nil {
			return err
		}
		files = append(files, file)
	}
	for _, file := range files {
		if err := file.replace(); err != nil {
			return err
		}
	}
	return nil
}

const prefix, suffix = ".fzr-", ".tmp"

var swept sync.Map // folders, so that writing all the files of one lists it once

// Temporary makes a hidden file in a folder, for the caller to remove. If the process is
// killed first, the next one that makes such a file in that folder removes it.
func Temporary(dir string, permissions os.FileMode) (*os.File, error) {
	if _, done := swept.LoadOrStore(dir, true); !done {
		sweep(dir)
	}
	for {
		file, err := os.OpenFile(filepath.Join(dir, prefix+rand.Text()+suffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Stat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
			return file, nil
		}
		_ = file.Close() // another process swept it before it was held
	}
}

func sweep(dir string) {
	entries, _ := os.ReadDir(dir) // litter is no reason to fail
	for _, entry := range entries {
		if entry.Type().IsRegular() && isTemporary(entry.Name()) {
			removeUnlessHeld(filepath.Join(dir, entry.Name()))
		}
	}
}

func isTemporary(name string) bool {
	const base32, shortest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // of rand.Text
	name, starts := strings.CutPrefix(name, prefix)
	name, ends := strings.CutSuffix(name, suffix)
	return starts && ends && len(name) >= shortest && strings.Trim(name, base32) == ""
}
