package text

import (
	"regexp"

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
	state, next, classes := Start, p.Next, p.Classes
	for i := 0; i < len(s) && state >= Start; i++ {
		if int(s[i]) >= len(classes) {
			return value.Truth(p.Regexp.MatchString(s))
		}
		state = int(next[state+int(classes[s[i]])])
	}
	if next == nil {
		return value.Truth(p.Regexp.MatchString(s))
	} else if state >= Start {
		state = int(next[state])
	}
	return float64(state)
}
