package text

import (
	"regexp"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Pattern is a regular expression. Most also have an automaton, which decides ASCII text with one look-up for each byte.
type Pattern struct {
	Regexp *regexp.Regexp
	// A state is the start of its row in Next, which has a column for each class of bytes.
	// Column 0 is the end of the text. The states Failed and Matched have no rows.
	Next    []uint16
	Classes string // of the ASCII bytes
}

// The states that end a search, and the first.
const (
	Failed = iota
	Matched
	Start
)

// Matches is 1 if the pattern matches anywhere in s.
func Matches(s string, p *Pattern) float64 {
	state := Start
	for i := 0; state >= Start; i++ {
		switch {
		case p.Next == nil || i < len(s) && s[i] >= utf8.RuneSelf:
			return value.Truth(p.Regexp.MatchString(s))
		case i < len(s):
			state += int(p.Classes[s[i]])
		}
		state = int(p.Next[state])
	}
	return float64(state)
}
