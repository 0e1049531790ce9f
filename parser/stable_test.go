package parser_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func TestACommentInATableRowEndsIt(t *testing.T) {
	const tidy = "table a, b -> y {\n      lo  hi\n  lo  1   2     /* c */\n  hi  3   44444 // d\n}\n"
	assert.Equal(t, tidy, formatted(t, "table a, b -> y {\n lo hi\n lo /* c */ 1 2\n hi 3 44444 // d\n}\n"))
}

func TestBracesStayWithTheirVariable(t *testing.T) {
	assert.Equal(t, "output y = (2 * max) { default: 0 }\n", formatted(t, "output y = 2 * max\n{ default: 0 }\n"))
}

// Comments and line ends are put between the words of real models, wherever they still parse.
func TestLayoutIsStable(t *testing.T) {
	paths, err := filepath.Glob("../internal/conformance/testdata/*.fzr")
	require.NoError(t, err)
	examples, err := filepath.Glob("../examples/*/*.fzr")
	require.NoError(t, err)
	fillers := []string{" /* § */ ", " // §\n", "\n", "\n\n", "\n// §\n", "\n/* § */ ", " /* §\n */ ", " /* § */ /* § */\n"}
	random, edge, tried := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`\w+|\S`), 0
	for _, path := range append(paths, examples...) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for paragraph := range strings.SplitSeq(string(content[:min(len(content), 3000)]), "\n\n") {
			text := paragraph
			for i := 0; i < 12 && edge.MatchString(text); i++ {
				words := edge.FindAllStringIndex(text, -1)
				at := words[random.IntN(len(words))][random.IntN(2)]
				messy := text[:at] + fillers[random.IntN(len(fillers))] + text[at:]
				file, err := parser.Parse(lang.NewSource("m.fzr", messy))
				if err != nil {
					continue
				}
				once := string(lang.Format(file))
				again, err := parser.Parse(lang.NewSource("m.fzr", once))
				require.NoError(t, err, "%s\nbecame\n%s", messy, once)
				require.Equal(t, once, string(lang.Format(again)), messy)
				require.Equal(t, strings.Count(messy, "§"), strings.Count(once, "§"), messy)
				text, tried = messy, tried+1
			}
		}
	}
	assert.Greater(t, tried, 1000)
}
