package system

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/lang"
)

// Limits, beside those that lang sets.
const (
	maxOperators = 10_000  // in one expression, as in .fzr, since a long chain makes a deep tree
	maxItems     = 100_000 // parameters, arguments or conclusions in one list, and variables in a model
)

// Scanner reads a stretch of a source. At a fault its methods panic with a
// *lang.Diagnostic, which System.Try records.
type Scanner struct {
	// Comment measures the comment that starts the text, or is nil for a stretch
	// without comments.
	Comment  func(text string) (size int, words string)
	Comments []lang.Comment
	// FromLeft joins a rule's conditions in their order, with no precedence of `and`.
	FromLeft bool

	source           *lang.Source
	at, end          int
	lastEnd          int // of what was taken last
	skipped          int // where SkipLine went last
	depth, operators int
}

// NewScanner reads the text at pos.
func NewScanner(pos lang.Pos) *Scanner {
	return &Scanner{source: pos.Source, at: int(pos.Start), end: int(pos.End), lastEnd: int(pos.Start)}
}

// Try runs a piece of a reader, and reports whether it ended without a fault.
func (s *System) Try(read func()) (sound bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *lang.Diagnostic:
			s.Faults.Add(cause)
		default:
			panic(cause)
		}
	}()
	read()
	return true
}

// Lines calls read on each line that holds more than a comment, and then gives
// the comments their places. A comment starts at the index that comment returns.
func (s *System) Lines(comment func(line string) int, read func(*Scanner)) {
	var comments []lang.Comment
	start := 0
	for line := range strings.Lines(s.source.Text) {
		end := start + len(strings.TrimSuffix(line, "\n"))
		if cut := comment(line); cut >= 0 {
			comments = append(comments, lang.Comment{Pos: s.source.At(start+cut, end), Text: strings.TrimLeft(line[cut:], "#%/")})
			end = start + cut
		}
		if in := NewScanner(s.source.At(start, end)); !in.Done() {
			s.Try(func() { read(in); in.ExpectEnd() })
		}
		if start += len(line); s.Faults.Full() {
			return
		}
	}
	s.Attach(comments)
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// trimBlanks is asked before every word, and nearly always finds one space or none.
func trimBlanks(text string) string {
	if text = strings.TrimPrefix(text, " "); text != "" && text[0] > ' ' && text[0] < utf8.RuneSelf {
		return text
	}
	return strings.TrimLeftFunc(text, isBlank)
}

// Rest skips blanks and comments, and returns the text that is left.
func (s *Scanner) Rest() string {
	for {
		rest := trimBlanks(s.source.Text[s.at:s.end])
		if s.at = s.end - len(rest); s.Comment == nil {
			return rest
		}
		size, words := s.Comment(rest)
		if size == 0 {
			return rest
		}
		if size < 0 {
			start := s.at
			s.at = s.end
			panic(lang.Errorf(s.source.At(start, start+2), "syntax", "this comment is never closed"))
		}
		s.Comments = append(s.Comments, lang.Comment{Pos: s.source.At(s.at, s.at+size), Text: words})
		s.at += size
	}
}

// Done reports whether nothing is left.
func (s *Scanner) Done() bool { return s.Rest() == "" }

// Here is the position of the next word or symbol.
func (s *Scanner) Here() lang.Pos {
	size := len(s.PeekWord())
	if size == 0 {
		_, size = utf8.DecodeRuneInString(s.Rest())
	}
	return s.source.At(s.at, s.at+size)
}

// Since extends a position over all that was taken after it.
func (s *Scanner) Since(start lang.Pos) lang.Pos {
	return s.source.At(int(start.Start), max(int(start.Start), s.lastEnd))
}

// Take consumes so many bytes of the Rest.
func (s *Scanner) Take(size int) *lang.Name {
	text := s.Rest()[:size]
	s.pass(size)
	return &lang.Name{Pos: s.source.At(s.at-size, s.at), Text: text}
}

func (s *Scanner) pass(size int) {
	s.at += size
	s.lastEnd = s.at
}

// TakeRest consumes all that is left, and trims it.
func (s *Scanner) TakeRest() *lang.Name { return s.Take(len(strings.TrimRightFunc(s.Rest(), isBlank))) }

// SkipLine consumes the rest of the line, to go on after a fault.
func (s *Scanner) SkipLine() {
	if strings.Contains(s.source.Text[s.lastEnd:s.at], "\n") && s.lastEnd > s.skipped {
		s.skipped = s.at // the fault was found on the next line, which may be sound
		return
	}
	line, _, _ := strings.Cut(s.source.Text[s.at:s.end], "\n")
	s.at += len(line)
	s.lastEnd, s.skipped = s.at, s.at
}

// Text is the source at a position.
func (s *Scanner) Text(at lang.Pos) string { return s.source.Text[at.Start:at.End] }

// Expected is the fault of finding something else here.
func (s *Scanner) Expected(what string) *lang.Diagnostic {
	at, found := s.Here(), "nothing more"
	if at.End > at.Start {
		found = fmt.Sprintf("%.40q", s.Text(at))
	}
	return lang.Errorf(at, "syntax", "expected %s, found %s", what, found)
}

// ExpectEnd requires that nothing is left.
func (s *Scanner) ExpectEnd() {
	if !s.Done() {
		panic(s.Expected("the end of the line"))
	}
}

// Accept consumes a symbol or a keyword, in any case, if it comes next.
func (s *Scanner) Accept(token string) bool {
	rest := s.Rest()
	if len(rest) < len(token) || !strings.EqualFold(rest[:len(token)], token) {
		return false
	}
	if next, _ := utf8.DecodeRuneInString(rest[len(token):]); unicode.IsLetter(rune(token[0])) && lang.IsNameRune(next, false) {
		return false
	}
	s.pass(len(token))
	return true
}

// Expect requires a symbol or a keyword.
func (s *Scanner) Expect(token string) {
	if !s.Accept(token) {
		panic(s.Expected(strconv.Quote(token)))
	}
}

// PeekWord returns the text up to the next blank or punctuation.
func (s *Scanner) PeekWord() string {
	rest := s.Rest()
	for i, r := range rest {
		switch r {
		case '(', ')', '[', ']', ',', ';', ':', '=', '|', '/', '\'':
			return rest[:i]
		}
		if isBlank(r) {
			return rest[:i]
		}
	}
	return rest
}

// Word requires a word, which the fault calls what.
func (s *Scanner) Word(what string) *lang.Name {
	size := len(s.PeekWord())
	if size == 0 {
		panic(s.Expected(what))
	}
	return Legible(s.Take(size))
}

// Legible requires that a name is text that can be shown.
func Legible(name *lang.Name) *lang.Name {
	if !strings.ContainsFunc(name.Text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return name
	}
	if strings.ContainsRune(name.Text, utf8.RuneError) {
		panic(lang.Errorf(name, "syntax", "this text is not UTF-8").Hintf("save the file as UTF-8, or name its encoding with --encoding"))
	}
	if lang.Printable(name.Text) != name.Text {
		panic(lang.Errorf(name, "syntax", "a name cannot hold control characters"))
	}
	return name
}

// AtNumber reports whether a number comes next.
func (s *Scanner) AtNumber() bool { return numberLength(s.Rest()) > 0 }

// Number requires a number, which may be inf or nan.
func (s *Scanner) Number() *lang.Number {
	size := numberLength(s.Rest())
	if size == 0 {
		panic(s.Expected("a number"))
	}
	token := s.Take(size)
	if strings.EqualFold(strings.TrimLeft(token.Text, "+-"), "nan") {
		return Number(token, math.NaN())
	}
	value, err := strconv.ParseFloat(token.Text, 64)
	if err != nil {
		panic(lang.Errorf(token, "syntax", "this number is too large").Hintf("numbers reach to 1.7e308"))
	}
	return Number(token, value)
}

// Numbers reads the numbers that come next.
func (s *Scanner) Numbers() (list []lang.Expr) {
	for s.AtNumber() {
		list = Append(list, s.Number())
	}
	return list
}

// Append adds an item to a list that is within the limit.
func Append(list []lang.Expr, item lang.Expr) []lang.Expr {
	if len(list) == maxItems {
		panic(lang.Errorf(item, "limit", "this list has more than %d items", maxItems))
	}
	return append(list, item)
}

// numberLength measures the number that starts text, and is 0 if none does.
func numberLength(text string) int {
	end := 0
	skip := func(set string, most int) int {
		start := end
		for end < len(text) && end-start < most && strings.IndexByte(set, text[end]) >= 0 {
			end++
		}
		return end - start
	}
	digits := func() int { return skip("0123456789", len(text)) }

	skip("+-", 1)
	if word := strings.ToLower(text[end:min(len(text), end+3)]); word == "inf" || word == "nan" {
		end += len(word)
	} else {
		count := digits()
		if !strings.HasPrefix(text[end:], "..") && skip(".", 1) > 0 {
			count += digits()
		}
		if count == 0 {
			return 0
		}
		if mantissa := end; skip("eE", 1) > 0 {
			if skip("+-", 1); digits() == 0 {
				end = mantissa
			}
		}
	}
	// Neither 5x nor 1.2.3 starts with a number.
	next, _ := utf8.DecodeRuneInString(text[end:])
	if lang.IsNameRune(next, false) || next == '.' && !strings.HasPrefix(text[end:], "..") {
		return 0
	}
	return end
}

// nested reads one level further into an expression.
func (s *Scanner) nested(read func() lang.Expr) lang.Expr {
	if s.depth++; s.depth >= lang.MaxNesting {
		panic(lang.Errorf(s.Here(), "limit", "this expression nests more than %d deep", lang.MaxNesting))
	}
	defer func() { s.depth-- }()
	return read()
}

// chain reads operands that the operators join from the left.
func (s *Scanner) chain(operand func() lang.Expr, join func(op string, x, y lang.Expr) lang.Expr, operators ...string) lang.Expr {
	left := operand()
	for i := 0; i < len(operators); i++ {
		if !s.Accept(operators[i]) {
			continue
		}
		if s.operators++; s.operators > maxOperators {
			panic(tooLong(s.Here()))
		}
		left, i = join(operators[i], left, operand()), -1
	}
	return left
}
