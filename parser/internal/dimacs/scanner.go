package dimacs

import (
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// A scanner steps through the words outside comments.
type scanner struct {
	source     *lang.Source
	word       string // "" at the end
	end        int    // of the word
	startsLine bool
}

func (s *scanner) Position() lang.Pos { return s.source.At(s.end-len(s.word), s.end) }

func (s *scanner) next() {
	text, at := s.source.Text, s.end
	s.startsLine = at == 0
	for ; at < len(text); at++ {
		if isSpace(text[at]) {
			s.startsLine = s.startsLine || text[at] == '\n'
			continue
		}
		if text[at] != 'c' || s.word == "p" && !s.startsLine { // where it starts cnf
			break
		}
		comment, _, _ := strings.Cut(text[at:], "\n")
		at += len(comment) - 1
	}
	s.end = at
	const dosEnd = '\x1a'
	if at < len(text) && text[at] != '%' && text[at] != dosEnd { // % ends a SATLIB file
		for s.end < len(text) && !isSpace(text[s.end]) {
			s.end++
		}
	}
	s.word = text[at:s.end]
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
