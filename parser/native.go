package parser

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/tidy"
)

// writeNative keeps an author's .fzr as it is, and says an import as an author would.
func writeNative(model *plan.Model) ([]byte, lang.Diagnostics, error) {
	file := model.File
	if slices.Contains([]string{".fll", ".fis", ".fcl"}, strings.ToLower(filepath.Ext(file.Source.Path))) {
		file = tidy.File(file)
	}
	return lang.Format(file), nil, nil
}
