package system

import (
	"regexp"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/lang"
)

// An anchor is a stretch of the source, and the notes that get its comments.
type anchor struct {
	lang.Pos
	notes    *lang.Notes
	oneLine  bool      // it prints as one line, which a comment can end
	variable *Variable // that it declares, or nil
}

// Anchor says that the comments above and beside a stretch describe its owner: the
// System, a Variable, a Block, a term or a rule. Anchors come in source order.
func (s *System) Anchor(at lang.Pos, owner lang.Statement) {
	a := anchor{Pos: at, notes: owner.Layout()}
	switch owner := owner.(type) {
	case *lang.Term, *lang.Rule:
		a.oneLine = true
	case *Variable:
		a.variable = owner
	}
	s.anchors = append(s.anchors, a)
}

// Closing is Anchor for the word that ends a section, where the owner is a
// Variable or a Block. Comments near any other end pass on to what follows.
func (s *System) Closing(at lang.Pos, owner lang.Statement) {
	if owner != s {
		s.Anchor(at, owner)
	}
}

// Two kinds of comment say how to read a file, and are no part of the model's text.

func isBanner(comment string) bool {
	return strings.Contains(comment, "fuzzylite") && banner().MatchString(comment)
}

var banner = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s/#%]*(Code automatically generated with|Written in the dialect of) (py|j)?fuzzylite`)
})

// outsideMarks keep a variable's `outside` where a format has no word for it.
var outsideMarks = map[string]string{"fzr outside: clamp": "clamp", "fzr outside: error": "error"}

func isOutsideMark(comment string) bool { return outsideMarks[strings.TrimSpace(comment)] != "" }

// Attach gives each comment, whose Text is its words, to the anchor that ends on
// its line, or else to the next one.
func (s *System) Attach(comments []lang.Comment) {
	described := map[*lang.Notes][]string{} // a description follows the comments
	next := 0
	for _, comment := range comments {
		for next < len(s.anchors) && s.anchors[next].Start < comment.Start {
			next++
		}
		lines := Doc(comment.Text)
		beside := next > 0 && s.anchors[next-1].EndLine() >= comment.Line()
		if isBanner(comment.Text) {
			continue
		}
		if !beside && next == len(s.anchors) {
			s.Footer = append(s.Footer, lines...)
			continue
		}
		var owner anchor
		if beside {
			owner = s.anchors[next-1]
		} else {
			owner = s.anchors[next]
		}
		if outside := outsideMarks[strings.TrimSpace(comment.Text)]; outside != "" && owner.variable != nil {
			owner.variable.Outside = outside
		} else if beside && owner.oneLine && owner.notes.Trailing == "" && len(lines) == 1 {
			owner.notes.Trailing = lines[0]
		} else {
			described[owner.notes] = append(described[owner.notes], lines...)
		}
	}
	for notes, lines := range described {
		notes.Doc = append(lines, notes.Doc...)
	}
}

// Doc makes fzr comments of some lines of text.
func Doc(text string) (comments []string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		comments = append(comments, strings.TrimSpace("// "+strings.TrimSpace(line)))
	}
	return comments
}

// Title keeps the name that a file gives its model, unless the file's own name says it.
func (s *System) Title(name string) {
	plain := func(text string) string {
		return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(text))
	}
	if !strings.Contains(plain(s.source.ModelName()), plain(name)) {
		s.Doc = append(s.Doc, Doc(name)...)
	}
}
