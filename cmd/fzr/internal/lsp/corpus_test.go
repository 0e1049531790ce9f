// These tests share nothing between goroutines, and would take a minute under the race detector.

//go:build !race

package lsp

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/runtime"
)

// models returns every model of the project by its path, the manual's included.
func models(t *testing.T) map[string]string {
	t.Helper()
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	texts, fence := map[string]string{}, regexp.MustCompile("(?ms)^```fzr\n(.*?)^```$")
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil || filepath.Ext(name) != ".fzr" && filepath.Ext(name) != ".md" {
			return err
		}
		content, err := os.ReadFile(path)
		if filepath.Ext(name) == ".fzr" {
			texts[path] = string(content)
		}
		for i, match := range fence.FindAllSubmatch(content, -1) {
			texts[filepath.Join(root, fmt.Sprint(filepath.Base(name), i, ".fzr"))] = string(match[1])
		}
		return err
	}))
	return texts
}

// behaviour is what no renaming may change: the size of the plan, the lines of
// the warnings, and those of the claims that fail.
func behaviour(t *testing.T, d *document) (list []string) {
	t.Helper()
	file, faults := d.syntax()
	require.NoError(t, faults.Err())
	model, err := compiler.Compile(file)
	require.NoError(t, err, d.text)
	list = append(list, fmt.Sprint(len(model.Slots), len(model.Steps), len(model.Relations), model.Registers))
	found, program := lint.Check(model), runtime.NewProgram(model)
	for _, test := range model.Tests {
		found = append(found, program.Test(test)...)
	}
	for _, finding := range found {
		list = append(list, fmt.Sprint(finding.Code, finding.Pos.Line()))
	}
	return list
}

// Each model is renamed with the files that it uses, in buffers.
func TestRenameEveryName(t *testing.T) {
	t.Parallel()
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // it makes thousands of trees, and keeps none
	renamed, refused := 0, map[identity]bool{}
	for path, text := range models(t) {
		d := opened(&workspace{}, uriOf(path), text)
		if _, faults := d.syntax(); faults != nil || d.faults() != nil {
			require.Regexp(t, "faults|pairs", path)
			continue
		}
		want, done := behaviour(t, d), map[string]bool{}
		for i := 0; i < len(d.names().Mentions); i++ {
			mention := d.names().Mentions[i]
			if done[mention.Symbol.Name] || refused[identify(mention.Symbol)] {
				continue
			}
			name := freshName(mention.Symbol, renamed)
			revisions, err := d.renaming(int(mention.Start), name)
			if err != nil {
				require.ErrorContains(t, err, "must keep its name", "%s\n%s", mention.Where(), d.text)
				refused[identify(mention.Symbol)] = true
				continue
			}
			for _, r := range revisions {
				old, err := d.workspace.read(r.path)
				require.NoError(t, err)
				require.Equal(t, r.text, plainText(apply(old.text, r.edits)))
			}
			d, done[name], renamed = revisions[0].document, true, renamed+1
		}
		assert.Equal(t, want, behaviour(t, d), "%s\n%s", path, d.text)
	}
	t.Logf("%d names renamed, and %d refused", renamed, len(refused))
	assert.Greater(t, renamed, 1000)
	assert.Less(t, len(refused), renamed/10)
}

func freshName(s *symbol.Symbol, number int) string {
	name := fmt.Sprint([]string{"n", "𝒳é", "two words ", "a`b"}[number%4], number+1000)
	switch {
	case s.Kind == symbol.Module:
		return fmt.Sprint("𠀀", number)
	case s.Kind != symbol.Logic && s.Kind != symbol.Cell:
		return name
	case s.Name[0] == '_':
		return "_" + name
	}
	return "𐐀" + name
}

// An editor asks about every state that a text passes through.
func TestQueriesOnUnfinishedTexts(t *testing.T) {
	t.Parallel()
	for _, text := range models(t) {
		for cut := len(text) % 601; cut < len(text) && len(text) < 3000; cut += 601 {
			before, after := strings.ToValidUTF8(text[:cut], ""), strings.ToValidUTF8(text[min(cut+7, len(text)):], "")
			for _, broken := range []string{before + "‸", before + "‸" + after} {
				q := ask(broken)
				q.NewName = "Other"
				for method, answer := range queries {
					require.NotPanics(t, func() { _, _ = answer(q) }, "%s in %s", method, broken)
				}
			}
		}
	}
}
