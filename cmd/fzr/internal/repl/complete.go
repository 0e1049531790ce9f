package repl

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// complete returns the word at the end of a text, and the words that it may begin.
func (s *Session) complete(text string) (begun string, candidates []string) {
	before, begun := complete.Split(text)
	candidates = slices.DeleteFunc(s.wordsAfter(before), func(word string) bool { return !strings.HasPrefix(word, begun) })
	slices.Sort(candidates)
	return begun, slices.Compact(candidates)
}

func (s *Session) wordsAfter(text string) (words []string) {
	switch command := strings.TrimSpace(text); {
	case command == ":":
		return commandNames()
	case command == "help" || command == ":help":
		return helpTopics()
	case command == "":
		words = slices.Concat(commandNames(), names(s.model.Variables), stdlib.Functions.Names())
	case slices.Contains(commandNames(), strings.TrimPrefix(command, ":")):
		text = "(" // what follows a command is read as an expression
	}
	if place, found := parser.CursorAfter(text); found {
		for _, item := range complete.At(place, compiler.Resolve(s.model.File)) {
			words = append(words, item.Word)
		}
	}
	return words
}
