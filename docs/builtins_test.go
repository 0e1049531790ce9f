package docs_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/stdlib"
)

func TestBuiltinsPageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString("<!-- Generated from stdlib/ by: go test ./docs -update -->\n\n# Built-ins\n\n")
	page.WriteString("[The language](language.md) says where each is used. In the REPL, `help NAME` describes one.\n")
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, section := range stdlib.Sections() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| name | meaning |\n|---|---|\n", section.Title, section.Usage)
		for _, entry := range section.Entries {
			fmt.Fprintf(&page, "| `%s` | %s |\n", entry.Signature(), cell(entry.Doc))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile("builtins.md", []byte(page.String()), 0o666))
	}
	assert.Equal(t, page.String(), read(t, "builtins.md"), "run: go test ./docs -update")
}

func TestHighlightingListsTheFunctions(t *testing.T) {
	const path = "editors/vscode/fzr.tmLanguage.json"
	grammar := regexp.MustCompile(`\(when\|[\w|]+\)`).ReplaceAllString(read(t, path), "("+strings.Join(stdlib.Functions.Names(), "|")+")")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(grammar), 0o666))
	}
	assert.Equal(t, grammar, read(t, path), "run: go test ./docs -update")
}
