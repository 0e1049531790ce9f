package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func TestAChainMatchesEachPatternOnce(t *testing.T) {
	const branches = 20
	var source strings.Builder
	source.WriteString("input email: name\ninput amount optional\noutput score\n")
	for i := range branches {
		fmt.Fprintf(&source, "if amount > %d or matches(email, \"^a{%[1]d}@\") then score = %[1]d\nelse ", i)
	}
	file, err := parser.Parse(lang.NewSource("chain.fzr", source.String()+"score = -1\n"))
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	require.Len(t, plan.StepsOf[*plan.Operate](model), branches)
}
