package parser

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/dimacs"
	"github.com/fzr-lang/fzr/parser/internal/fcl"
	"github.com/fzr-lang/fzr/parser/internal/fis"
	"github.com/fzr-lang/fzr/parser/internal/fll"
	"github.com/fzr-lang/fzr/parser/internal/tidy"
)

// Format is one way of writing a model down.
type Format struct {
	Extension string
	// Parse returns a lang.Diagnostics as its error.
	Parse func(*lang.Source) (*lang.File, error)
	// Write spells a model, with warnings about what changes beside its outputs. Its
	// error is a lang.Diagnostics of what the format cannot express. It may be nil.
	Write func(*plan.Model) ([]byte, lang.Diagnostics, error)
	// MaxSize is the limit on a file's bytes, or 0 for lang.MaxSourceSize.
	MaxSize int64
}

// Formats starts with fzr's own, which serves for any extension not listed.
var Formats = []Format{
	{Extension: ".fzr", Parse: Parse, Write: writeNative},
	{Extension: ".fll", Parse: fll.Parse, Write: fll.Write},
	{Extension: ".fis", Parse: fis.Parse, Write: fis.Write},
	{Extension: ".fcl", Parse: fcl.Parse, Write: fcl.Write},
	{Extension: ".cnf", Parse: dimacs.ParseCNF, MaxSize: dimacs.MaxSize},
	{Extension: ".wcnf", Parse: dimacs.ParseWCNF, MaxSize: dimacs.MaxSize},
}

// writeNative keeps an author's .fzr as it is, and says an import as an author would.
func writeNative(model *plan.Model) ([]byte, lang.Diagnostics, error) {
	file := model.File
	if slices.Contains([]string{".fll", ".fis", ".fcl"}, strings.ToLower(filepath.Ext(file.Source.Path))) {
		file = tidy.File(file)
	}
	return lang.Format(file), nil, nil
}

// FormatOf finds a file's format by its extension, and reports whether that is listed.
func FormatOf(path string) (Format, bool) {
	for _, format := range Formats {
		if strings.EqualFold(filepath.Ext(path), format.Extension) {
			return format, true
		}
	}
	return Formats[0], false
}

// Load reads and parses a model file, and those that it uses. Their text is UTF-8
// where enc is nil.
func Load(path string, enc encoding.Encoding) (*lang.File, error) {
	file, err := open(path, enc)
	if err != nil {
		return file, err
	}
	return file, Resolve(file, FromDisk(enc))
}

func open(path string, enc encoding.Encoding) (*lang.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, enc)
}

// Read parses a model in the format that its path names. Resolve then reads those that it uses.
func Read(path string, r io.Reader, enc encoding.Encoding) (*lang.File, error) {
	if enc == nil {
		enc = encoding.Nop // keeps stray bytes in comments, so that fmt loses nothing
	}
	format, _ := FormatOf(path)
	limit := cmp.Or(format.MaxSize, lang.MaxSourceSize)
	var decoded strings.Builder
	if file, ok := r.(fs.File); ok { // a large text is not copied as it grows
		if info, err := file.Stat(); err == nil {
			decoded.Grow(int(min(info.Size(), limit) + 1))
		}
	}
	size, err := io.Copy(&decoded, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder())), limit+1))
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%s: a model file is limited to %d MB", path, limit>>20)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(decoded.String(), "\r\n", "\n"), "\r", "\n")
	return format.Parse(lang.NewSource(path, text))
}
