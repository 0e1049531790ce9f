package conformance_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// FuzzModel takes any text as far as it goes. Nothing may panic, and what parses
// must print as text that parses and prints the same.
func FuzzModel(f *testing.F) {
	for _, pattern := range []string{"testdata/*.fzr", "../../examples/*/*.fzr", "../../compiler/testdata/faults/*.fzr"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(f, err)
			f.Add(string(text))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parser.Parse(lang.NewSource("m.fzr", text))
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		printed := string(lang.Format(file))
		again, err := parser.Parse(lang.NewSource("m.fzr", printed))
		require.NoError(t, err, printed)
		require.Equal(t, printed, string(lang.Format(again)))

		model, err := compiler.Compile(file)
		_, errAgain := compiler.Compile(again)
		require.Equal(t, err == nil, errAgain == nil, "formatting changed the meaning")
		if err != nil {
			return
		}
		program := runtime.NewProgram(model)
		for _, test := range model.Tests {
			_ = program.Test(test) // it may fail, but not panic
		}
		_, _ = program.NewMachine().Explain(nil)
		_, err = codegen.Generate(model, "p")
		require.NoError(t, err)
	})
}
