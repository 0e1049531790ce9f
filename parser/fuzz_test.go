package parser_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func FuzzFLL(f *testing.F) { fuzz(f, ".fll") }
func FuzzFIS(f *testing.F) { fuzz(f, ".fis") }
func FuzzFCL(f *testing.F) { fuzz(f, ".fcl") }

// fuzz requires that any text is refused at a place, or else converts to .fzr, and
// to each format that takes it, as a model that loads.
func fuzz(f *testing.F, extension string) {
	for _, archive := range archives(f) {
		for _, file := range archive.Files {
			if filepath.Ext(file.Name) == extension {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parser.Read("fuzzed"+extension, strings.NewReader(text), nil)
		if err != nil {
			requirePlaces(t, err)
			return
		}
		model, err := compiler.Compile(file)
		if err != nil {
			requirePlaces(t, err)
			return
		}
		requireSame(t, model, convert(t, model, ".fzr"), randomRecords(model, 3, 0.1))
		for _, other := range foreign {
			convert(t, model, other)
		}
	})
}

func requirePlaces(t *testing.T, err error) {
	t.Helper()
	var faults lang.Diagnostics
	require.ErrorAs(t, err, &faults)
	for _, fault := range faults {
		require.Positive(t, fault.Pos.Line(), fault.String())
	}
}
