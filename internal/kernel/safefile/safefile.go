// Package safefile replaces files whole or not at all, and locks them against a second
// writer. It is a kernel, so that generated code saves a file just as the command does.
package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// File is a file's next content. Nothing changes at its path until Commit.
type File struct {
	file   *os.File
	path   string // as the user knows it
	target string // where its links lead; "" for a stream, which is written directly
}

// Create starts to replace the file at path, or the one that it links to, which need not
// exist. The file keeps its owner and mode. A stream is appended to instead.
func Create(path string) (*File, error) {
	if IsStream(path) {
		file, err := openStream(path)
		return &File{file: file, path: path}, fault("open", path, err)
	}
	old, err := os.Stat(path)
	if err == nil {
		err = checkWritable(path, old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault("replace", path, err)
	}
	f, permissions := &File{path: path, target: Resolve(path)}, fs.FileMode(0o666)
	if old != nil {
		permissions = 0o600 // until it has its owner
	}
	if f.file, err = Temporary(folderOf(f.target), permissions); err != nil {
		return nil, fault("create", path, err)
	}
	if old != nil {
		keepOwner(f.file, old)
		_ = f.file.Chmod(old.Mode().Perm()) // where the file system has modes
	}
	return f, nil
}

// checkWritable asks what a rename does not. The mode counts for root too.
func checkWritable(path string, info fs.FileInfo) error {
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("the file is read-only")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = file.Close() // nothing was written
	return nil
}

// Resolve follows links as far as a file that may not exist, or an open descriptor.
func Resolve(path string) string {
	const mostLinks = 255 // Create finds a loop by Stat
	for i := 0; i < mostLinks; i++ {
		dir, err := filepath.EvalSymlinks(folderOf(path))
		if err != nil {
			break
		}
		_, name := filepath.Split(path)
		path = filepath.Join(dir, name)
		next, err := os.Readlink(path)
		if _, isOpen := descriptor(path); isOpen || err != nil {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
	return path
}

// folderOf is filepath.Dir without its cleaning, which is wrong for ".." after a link.
func folderOf(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "."
}

// descriptor reads a resolved path that names one of this process's open files.
func descriptor(path string) (fd int, ok bool) {
	dir, name := filepath.Split(path)
	fd, err := strconv.Atoi(name)
	if err != nil || !strings.HasSuffix(dir, "/fd/") {
		return 0, false
	}
	own, _ := filepath.EvalSymlinks("/proc/self") // "" where there is none
	return fd, dir == "/dev/fd/" || own != "" && strings.HasPrefix(dir, own+"/")
}

// IsStream reports whether a path is no file to replace: a device, a pipe, or a
// descriptor such as /dev/stderr, whatever the shell has opened as that.
func IsStream(path string) bool {
	_, isOpen := descriptor(Resolve(path))
	info, err := os.Stat(path)
	return isOpen || err == nil && !info.Mode().IsRegular()
}

func openStream(path string) (*os.File, error) {
	if fd, isOpen := descriptor(Resolve(path)); isOpen {
		return duplicate(fd, path) // to open it again would not share its position
	}
	return os.OpenFile(path, os.O_WRONLY, 0)
}

// fault names the file that the user knows of, and not the temporary one.
func fault(op, path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &os.PathError{Op: op, Path: path, Err: err}
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, fault("write", f.path, err)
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
	if f.target == "" {
		return f.file.Close()
	}
	return fault("write", f.path, f.file.Sync())
}

func (f *File) replace() error {
	if f.target == "" {
		return nil
	}
	if runtime.GOOS == "windows" { // which renames no open file; elsewhere it stays held
		_ = f.file.Close()
	}
	if err := persist(IsBusy, func() error { return os.Rename(f.file.Name(), f.target) }); err != nil {
		return fault("replace", f.path, err)
	}
	// So that a power cut cannot keep a later change and lose this one. Not all systems can.
	if dir, err := os.Open(folderOf(f.target)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Discard drops what was written, unless it was committed, and frees the file. Always call it.
func (f *File) Discard() {
	_ = f.file.Close() // Commit has flushed it
	if f.target != "" {
		remove(f.file.Name())
	}
}

// Patience is how long another program may keep a file to itself.
const Patience = 5 * time.Second

// persist repeats an attempt while the file is busy.
func persist(busy func(error) bool, attempt func() error) error {
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if err := attempt(); err == nil || !busy(err) || time.Since(start) > Patience {
			return err
		}
	}
}

// Read returns the content of a file that another program may be replacing.
func Read(path string) (content []byte, err error) {
	err = persist(IsBusy, func() error {
		content, err = os.ReadFile(path)
		return err
	})
	return content, err
}

// Open is Read for a file that is too large to hold.
func Open(path string) (file *os.File, err error) {
	err = persist(IsBusy, func() error {
		file, err = os.Open(path)
		return err
	})
	return file, err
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
