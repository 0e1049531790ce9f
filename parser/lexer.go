package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

const (
	nameToken lexer.TokenType = iota + 1 // a word, or a name in backquotes
	numberToken
	stringToken
	symbolToken
	commentToken
	faultyToken // the scanner has said why
)

var symbols = []string{
	"..", "->", ":-", "!=", "<=", ">=",
	"[", "]", "{", "}", ".", ":", "=", "<", ">", "+", "-", "*", "/", "%", "^",
}

// units has the milliseconds in each unit of a duration.
var units = map[string]float64{"ms": 1, "s": 1e3, "m": 60e3, "h": 3600e3, "d": 86400e3}

// habits maps what people bring from other languages to fzr's spelling.
var habits = map[string]string{
	"==": "=", "<>": "!=", "&&": "and", "||": "or", "&": "and", "|": "or", "!": "not", "#": "//",
	"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "–": "-", "×": "*", "…": "..",
	`\+`: "not", `\=`: "!=", "=<": "<=", "←": ":-",
	"“": `"`, "”": `"`, "'": `"`, ";": "a line break",
}

// scanner cuts source text into tokens. A token's Value is its spelling, so a
// quoted name never passes for a keyword.
type scanner struct {
	source *lang.Source
	offset int
	line   int
	bars   bool // | parts cells here
	faults lang.Diagnostics
}

// scan overwrites token with the next one.
func (s *scanner) scan(token *lexer.Token) {
	s.skipBlanks()
	rest := s.source.Text[s.offset:]
	token.Type, token.Value, token.Pos.Offset, token.Pos.Line = lexer.EOF, "", s.offset, s.line
	if rest == "" || s.faults.Full() {
		return
	}
	var size int
	token.Type, size = s.measure(rest)
	token.Value = rest[:size]
	if s.offset += size; token.Type >= commentToken { // no other spans lines
		s.line += strings.Count(token.Value, "\n")
	}
}

func (s *scanner) skipBlanks() {
	for _, r := range s.source.Text[s.offset:] {
		if !unicode.IsSpace(r) && r != '\ufeff' && r != '\u200b' {
			return
		}
		if s.offset += utf8.RuneLen(r); r == '\n' {
			s.line++
		}
	}
}

// measure finds the kind and length of the token that starts rest.
func (s *scanner) measure(rest string) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '(' || first == ')' || first == ',': // the commonest signs, which start no other
		return symbolToken, 1
	case 'a' <= first && first <= 'z' || lang.IsNameRune(first, true):
		return nameToken, nameLength(rest)
	case isDigit(rest, 0):
		return s.number(rest)
	case first == '"':
		return s.quoted(rest, stringToken)
	case first == '`':
		return s.quoted(rest, nameToken)
	case strings.HasPrefix(rest, "//"):
		return commentToken, len(strings.TrimRightFunc(firstLine(rest), unicode.IsSpace))
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return commentToken, end + len("/**/")
		}
		s.fault(2, "this comment is never closed").Hintf("end it with */")
		return faultyToken, len(rest)
	case first == '.' && isDigit(rest, 1) && s.offset > 0 && isDigit(s.source.Text, s.offset-1):
		s.fault(2, "this point belongs to no number").Hintf("write an address or a date in double quotes")
		return faultyToken, len(rest) - len(strings.TrimLeft(rest, ".0123456789"))
	case first == '.' && isDigit(rest, 1):
		s.fault(2, "a decimal point needs a digit on both sides").Hintf("write 0%s", rest[:digitsEnd(rest, 1)])
		return faultyToken, digitsEnd(rest, 1)
	case first == utf8.RuneError:
		s.fault(size, "this text is not UTF-8").Hintf("save the file as UTF-8, or name its encoding with --encoding")
		return faultyToken, len(firstLine(rest))
	}
	return s.symbol(rest, size)
}

func (s *scanner) symbol(rest string, runeSize int) (lexer.TokenType, int) {
	size := min(2, len(rest))
	if s.bars && rest[0] == '|' && rest[:size] != "||" {
		return symbolToken, 1
	} else if habits[rest[:size]] == "" {
		for _, symbol := range symbols {
			if strings.HasPrefix(rest, symbol) {
				return symbolToken, len(symbol)
			}
		}
		size = runeSize
	}
	fault := s.fault(size, "unexpected %q", rest[:size])
	if cure := habits[rest[:size]]; cure != "" {
		fault.Hintf("write %s instead", cure)
	}
	return faultyToken, len(firstLine(rest)) - len(strings.TrimLeftFunc(firstLine(rest), isNotBrace))
}

func isNotBrace(r rune) bool { return r != '{' && r != '}' }

func (s *scanner) number(rest string) (lexer.TokenType, int) {
	end := digitsEnd(rest, 0)
	if strings.HasPrefix(rest[end:], ".") && isDigit(rest, end+1) {
		end = digitsEnd(rest, end+1)
	}
	if end < len(rest) && (rest[end] == 'e' || rest[end] == 'E') {
		digits := end + 1
		if digits < len(rest) && (rest[digits] == '+' || rest[digits] == '-') {
			digits++
		}
		if isDigit(rest, digits) {
			end = digitsEnd(rest, digits)
		}
	}
	if next, _ := utf8.DecodeRuneInString(rest[end:]); lang.IsNameRune(next, true) {
		word := rest[:end+nameLength(rest[end:])]
		if units[word[end:]] != 0 {
			return numberToken, len(word)
		}
		if fault := s.fault(len(word), "%s is neither a number nor a name", word); rest[end] == 'T' && strings.HasPrefix(rest[len(word):], ":") {
			fault.Hintf(`write a time in double quotes, as in "2027-01-04T10:00:00Z"`)
		} else {
			fault.Hintf("write %s*%s for a product, or `%s` for a name", rest[:end], word[end:], word)
		}
		return faultyToken, len(word)
	}
	return numberToken, end
}

// quoted measures a string, in which \ escapes, or a name, in which a
// backquote is doubled.
func (s *scanner) quoted(rest string, kind lexer.TokenType) (lexer.TokenType, int) {
	quote, end := rest[0], 1
	for ; end < len(rest) && rest[end] != '\n'; end++ {
		switch {
		case kind == stringToken && rest[end] == '\\' && !strings.HasPrefix(rest[end+1:], "\n"),
			kind == nameToken && strings.HasPrefix(rest[end:], "``"):
			end++
		case rest[end] != quote:
		case strings.ContainsRune(rest[:end], utf8.RuneError):
			s.fault(end+1, "this text is not UTF-8").Hintf("save the file as UTF-8, or name its encoding with --encoding")
			return faultyToken, end + 1
		case kind == nameToken && end == 1:
			s.fault(2, "a name cannot be empty")
			return faultyToken, 2
		default:
			return kind, end + 1
		}
	}
	s.fault(1, "this %c is never closed", quote)
	return faultyToken, min(end, len(rest))
}

func (s *scanner) fault(size int, format string, args ...any) *lang.Diagnostic {
	return s.faults.Errorf(s.source.At(s.offset, s.offset+size), "syntax", format, args...)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func nameLength(text string) int {
	for i, r := range text {
		if ('a' > r || r > 'z') && !isDigit(text, i) && !lang.IsNameRune(r, false) {
			return i
		}
	}
	return len(text)
}

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func digitsEnd(text string, i int) int {
	for isDigit(text, i) {
		i++
	}
	return i
}

func position(source *lang.Source, token lexer.Token) lang.Pos {
	return source.At(token.Pos.Offset, token.Pos.Offset+len(token.Value))
}

// touch reports whether no space parts two tokens.
func touch(a, b lexer.Token) bool { return b.Pos.Offset == a.Pos.Offset+len(a.Value) }

// tokenList hands one statement's tokens, which end in EOF, to participle.
type tokenList []lexer.Token

func (list *tokenList) Next() (lexer.Token, error) {
	token := (*list)[0]
	*list = (*list)[1:]
	return token, nil
}
