package train_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/parser"
)

// The defaults reach these figures on public series, as the mean of five seeds.
func TestProcessOnPublicSeries(t *testing.T) {
	dir := os.Getenv("FZR_DATA")
	if dir == "" {
		t.Skip("FZR_DATA is not set")
	}
	for _, set := range []struct {
		name, signals, span string
		bound               float64
	}{
		{"GunPoint", "x", "", 0.94},
		{"ItalyPowerDemand", "x", "", 0.95},
		{"BasicMotions", "x1, x2, x3, x4, x5, x6", "", 0.97},
		{"JapaneseVowels", "x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12", "", 0.98},
		{"Tecator", "x", "0..100", 0.8},
	} {
		source := fmt.Sprintf("input signal %s\noutput label %s = process(%[1]s)\n", set.signals, set.span)
		file, err := parser.Read("series.fzr", strings.NewReader(source), nil)
		require.NoError(t, err)
		model, err := compiler.Compile(file)
		require.NoError(t, err)
		known, err := train.Source{Path: filepath.Join(dir, "series", set.name, "train.csv")}.Read(t.Context(), model)
		require.NoError(t, err)
		asked, err := train.Source{Path: filepath.Join(dir, "series", set.name, "test.csv")}.Read(t.Context(), model)
		require.NoError(t, err)
		mean := 0.0
		for seed := range uint64(5) {
			result, err := train.Train(t.Context(), model, known, train.Options{Seed: 1 + seed, Jobs: 2})
			require.NoError(t, err)
			scores, faults, err := train.Evaluate(t.Context(), result.Model, asked, 1)
			require.NoError(t, err)
			require.Empty(t, faults)
			mean += scores[0].Measures()[2].Value / 5
		}
		if set.span == "" {
			assert.GreaterOrEqual(t, mean, set.bound, set.name)
		} else {
			assert.LessOrEqual(t, mean, set.bound, set.name)
		}
	}
}
