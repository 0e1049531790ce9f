package parser_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/parser"
)

var update = flag.Bool("update", false, "rewrite the expected texts in testdata")

// conversion is the text that a model becomes, followed by the warnings, or else
// the faults that stop it.
func conversion(name, text, extension string) string {
	file, err := parser.Read(name, strings.NewReader(text), nil)
	if err != nil {
		return err.Error() + "\n"
	}
	model, err := compiler.Compile(file)
	if err != nil {
		return err.Error() + "\n"
	}
	target, _ := parser.FormatOf(extension)
	converted, warnings, err := target.Write(model)
	if err != nil {
		return err.Error() + "\n"
	}
	if len(warnings) > 0 {
		return string(converted) + warnings.Error() + "\n"
	}
	return string(converted)
}

// archives reads testdata. In each archive, a model is followed by what it becomes,
// under the names of extensions.
func archives(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		all[path], err = txtar.ParseFile(path)
		require.NoError(t, err)
	}
	return all
}

func isExpectation(file txtar.File) bool { return strings.HasPrefix(file.Name, ".") }

func TestConversions(t *testing.T) {
	for path, archive := range archives(t) {
		var model txtar.File
		for i, file := range archive.Files {
			if !isExpectation(file) {
				model = file
				continue
			}
			got := conversion(model.Name, string(model.Data), file.Name)
			if archive.Files[i].Data = []byte(got); !*update {
				assert.Equal(t, string(file.Data), got, "%s to %s", model.Name, file.Name)
			}
			if !strings.Contains(got, ": error: ") && !strings.Contains(got, "becomes an output") {
				source := load(t, model.Name, string(model.Data))
				requireSame(t, source, convert(t, source, file.Name), randomRecords(source, 50, 0.2))
			}
		}
		if *update {
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o666))
		}
	}
}

func TestFilesSavedOnWindows(t *testing.T) {
	inUTF16 := func(text string) string {
		var encoded []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			encoded = append(encoded, byte(unit), byte(unit>>8))
		}
		return string(encoded)
	}
	for _, archive := range archives(t) {
		for _, file := range archive.Files {
			if isExpectation(file) {
				continue
			}
			want, saved := conversion(file.Name, string(file.Data), ".fzr"), "\ufeff"+strings.ReplaceAll(string(file.Data), "\n", "\r\n")
			assert.Equal(t, want, conversion(file.Name, saved, ".fzr"))
			assert.Equal(t, want, conversion(file.Name, inUTF16(saved), ".fzr"))
		}
	}
}

func TestAnotherEncodingIsNamedAsTheCause(t *testing.T) {
	for name, text := range map[string]string{
		"m.fll": "InputVariable: W\xe4rme", "m.fis": "[Input1]\nName='W\xe4rme'", "m.fcl": "FUNCTION_BLOCK m\nVAR_INPUT W\xe4rme : REAL;",
	} {
		assert.Contains(t, conversion(name, text, ".fzr"), "--encoding")
	}
}
