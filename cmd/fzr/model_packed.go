package main

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ulikunitz/xz"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// parse reads a model's file. A DIMACS problem may also be compressed, as the
// competitions hand them out, or come from stdin.
func (o *options) parse(path string) (*lang.File, error) {
	extension := filepath.Ext(path)
	if path != "-" && !slices.Contains([]string{".gz", ".xz", ".bz2"}, strings.ToLower(extension)) {
		return parser.Load(path, o.encoding)
	}
	name, file := "stdin", os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
		name = strings.TrimSuffix(path, extension)
	}
	format, listed := parser.FormatOf(name)
	if listed && format.Extension != ".cnf" && format.Extension != ".wcnf" {
		return nil, usagef("only .cnf and .wcnf files are read compressed; unpack %s first", path)
	}
	text, err := unpacked(bufio.NewReader(file))
	if err == nil && !listed {
		text, extension, err = dimacsKind(text)
		name += extension
	}
	var model *lang.File
	if err == nil {
		model, err = parser.Read(name, text, o.encoding)
	}
	if _, placed := errors.AsType[lang.Diagnostics](err); err != nil && !placed {
		return nil, fmt.Errorf("%s cannot be read: %w", strings.TrimSuffix(name, extension), err)
	}
	return model, err
}

// unpacked goes by the first bytes, since a download may have been unpacked under its old name.
func unpacked(in *bufio.Reader) (io.Reader, error) {
	switch start, _ := in.Peek(6); { // the next read meets the same error
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzip.NewReader(in)
	case bytes.HasPrefix(start, []byte("\xfd7zXZ\x00")):
		return xz.NewReader(in)
	case bytes.HasPrefix(start, []byte("BZh")):
		return bzip2.NewReader(in), nil
	}
	return in, nil
}

// dimacsKind returns a text whole, with the extension that its first line after the comments calls for.
func dimacsKind(text io.Reader) (whole io.Reader, extension string, err error) {
	var seen bytes.Buffer
	lines := bufio.NewScanner(io.TeeReader(io.LimitReader(text, lang.MaxSourceSize), &seen))
	lines.Buffer(nil, 2*lang.MaxSourceSize)
	extension = ".wcnf"
	for lines.Scan() {
		if words := strings.Fields(strings.TrimPrefix(lines.Text(), "\ufeff")); len(words) > 0 && words[0][0] != 'c' {
			if len(words) > 1 && words[0] == "p" && words[1] == "cnf" {
				extension = ".cnf"
			}
			break
		}
	}
	if lines.Err() == nil && seen.Len() == 0 { // likelier a failed command before the pipe than a problem
		return nil, "", errors.New("it is empty")
	}
	return io.MultiReader(&seen, text), extension, lines.Err()
}
