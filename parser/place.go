package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// Place is where the next word of an unfinished text would stand.
type Place struct {
	Within lang.Statement // whose braces are open, or nil
	Index  int            // of its statement between those braces
	Start  int            // the offset of its statement
	Words  []string       // those of its statement so far, with the signs, as they are spelled
}

// PlaceAfter reports false where no word can follow: in a comment or a string, or
// right after a dot that follows no name.
func PlaceAfter(text string) (place Place, found bool) {
	skim(lang.NewSource("", text+"_"), func(at Place, tokens []lexer.Token) bool {
		if last := len(tokens) - 2; tokens[last].Pos.Offset == len(text) {
			place, found = at, true
			for _, token := range tokens[:last] {
				place.Words = append(place.Words, token.Value)
			}
		}
		return false
	})
	return place, found && (!strings.HasSuffix(text, ".") || len(place.Words) > 1 && place.Words[len(place.Words)-1] == ".")
}

// Declarations parses just enough of a model to know its names, whatever its
// faults. That is many times quicker than Parse where rules or facts abound.
func Declarations(source *lang.Source) *lang.File {
	type head struct {
		within lang.Statement
		name   string
	}
	seen := map[head]bool{}
	return skim(source, func(at Place, tokens []lexer.Token) bool {
		switch at.Within.(type) {
		case *lang.RuleGroup, *lang.Table, *lang.Test:
			return false
		}
		if !startsWithAtom(tokens) {
			return at.Within != nil || !slices.Contains([]string{"if", "IF", "override"}, tokens[0].Value)
		}
		key := head{at.Within, tokens[0].Value}
		isFirst := !seen[key]
		seen[key] = true
		return isFirst
	})
}

// skim cuts a source into statements as Parse does, but parses only those that
// are wanted or that open braces.
func skim(source *lang.Source, wanted func(Place, []lexer.Token) bool) *lang.File {
	p := newParser(source)
	top := skimming(topLevel, nil, wanted)
	file := &lang.File{Source: source, Statements: p.statements(top)}
	for p.token.Value == "}" {
		p.advance()
		file.Statements = append(file.Statements, p.statements(top)...)
	}
	return file
}

func skimming(in *scope, within lang.Statement, wanted func(Place, []lexer.Token) bool) *scope {
	choosy, index := *in, 0
	choosy.parse = func(p *parser, tokens []lexer.Token) form {
		at := Place{Within: within, Index: index, Start: tokens[0].Pos.Offset}
		if index++; !wanted(at, tokens) && p.token.Value != "{" {
			return form{}
		}
		parsed := in.parse(p, tokens)
		if parsed.scope != nil {
			parsed.scope = skimming(parsed.scope, parsed.statement, wanted)
		}
		return parsed
	}
	return &choosy
}
