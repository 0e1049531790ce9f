package automaton

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/text"
)

func TestAutomataAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, parts ...string) (s string) {
		for range random.IntN(most) {
			s += parts[random.IntN(len(parts))]
		}
		return s
	}
	compiled := 0
	for range 1500 {
		source := join(7, "a", "b", "k", ".", "[0-9]", "[^a]", `\b`, `\B`, "^", "$", "*", "+", "?", "{2,3}", "|", "(a|b1)", "(?i)", "(?m)", "(?s)", `\s`, "é", `\z`)
		pattern, err := Compile(source)
		if err != nil {
			continue
		}
		compiled++
		for range 60 {
			s := join(7, "a", "a", "b", "B", "k", "1", " ", "\n", "é", "\u212a")
			require.Equal(t, pattern.Regexp.MatchString(s), text.Matches(s, pattern) == 1, "%q on %q", source, s)
		}
	}
	assert.Greater(t, compiled, 1000)
}

func TestAnExplosivePatternHasNoAutomaton(t *testing.T) {
	pattern, err := Compile("a[ab]{20}$")
	require.NoError(t, err)
	assert.Nil(t, pattern.Next)
	assert.InDelta(t, 1, text.Matches("babbbbbbbbbbbbbbbbbbbb", pattern), 0)
}
