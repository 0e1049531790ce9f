// Package sourcefile reads and prints model files for the commands that rewrite them.
package sourcefile

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// File is a model with the bytes that it was read from.
type File struct {
	Syntax  *lang.File
	Content []byte
}

// Load reads a file in any format. Its text is UTF-8 where enc is nil.
func Load(path string, enc encoding.Encoding) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, enc)
}

// Read is Load from a stream.
func Read(path string, r io.Reader, enc encoding.Encoding) (*File, error) {
	var content bytes.Buffer
	syntax, err := parser.Read(path, io.TeeReader(r, &content), enc)
	if err != nil {
		return nil, err
	}
	return &File{syntax, content.Bytes()}, nil
}

// Format prints a model as .fzr text, in the encoding that will read it again.
func Format(syntax *lang.File, enc encoding.Encoding) ([]byte, error) {
	if enc == nil {
		return lang.Format(syntax), nil
	}
	return enc.NewEncoder().Bytes(lang.Format(syntax))
}

// IsForeign reports whether a path names a format other than fzr's own.
func IsForeign(path string) bool {
	named, _ := parser.FormatOf(path)
	return named.Extension != ".fzr"
}
