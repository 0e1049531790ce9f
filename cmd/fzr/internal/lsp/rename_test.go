package lsp

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In each text, «» marks all that a renaming must change.
func TestRenameIsExact(t *testing.T) {
	for _, marked := range []string{
		"input a 0..1 { «low», high }\ninput b 0..1 { low }\nvar c = a is «low» and b is low and b is a.«low» and a.«low» // low",
		"input a, b 0..1 { «low», high, fixed: [«low»] }\nvar c = a is «low» and b is not «low»",
		"input a 0..1 { «low», high }\noutput y 0..1 { low }\ntable a, a -> y {\n «low» high\n «low» - low\n}",
		"input a 0..1 { x }\noutput y over («1», 2) { default: «1» }\ntable a, a -> y {\n x\n x «1»\n}\nif y = («\"1\"») then y = «1»",
		"input «x»\noutput y { unused = 2 * «x» }\nif «x» > 1 then y = 1\nif «x» > 1 then y = 2\np(x)",
		"input a over («red», blue)\ninput b over («red», blue)\ninput c over (red, blue)\nvar d = previous(a, «red»)\nvar e = d = b",
		"input «x»\noutput y { unused = between(«x», 2) }\nif «x» > 1 then y = 2 * «x»\nif «x» > 2 then y = 2 * «x»",
		"input «x»\ninput relation e(a, n: number)\nvar k = patterns {\n big :- e(A, N), N > «x», N > «x»\n}",
		"input «x»\nvar y = nothing(«x») + abs(«x», «x»)",
		"input red\ninput a over («red», blue)\nvar b = a = «red» and red > 1",
		"input «who»: name\ninput relation p(x)\nq :- p(«who»), p(\"who\")\ntest \"t\" { given «who» = who expect q }",
		"input relation p(x, y)\nq(«X») :- p(«X», _), count { p(«X», Y), p(Y, _) } > 1\nr(X) :- p(X, X)",
		"input relation «p»(x), q(x)\noutput a = count { «p»(X) or q(X) } + count { «p»(X) or q(X) }",
		"input relation p(x), q(x)\noutput a = count { «X» : p(«X») or q(«X») }",
		"input relation p(x, y)\nq :- count { p(«Y», «Y») } > count { p(Y, Y) }",
		"input relation «floor»(x: number)\nq(Y) :- «floor»(X), Y = floor(X)",
		"input relation e(a, b)\noutput relation «loop»(a)\nvar k = patterns {\n «loop»(A) :- e(A, A)\n}\nvar v = k is «loop» and «loop»(_)",
		"input relation e(a, b)\nvar k = patterns {\n «_c»(A) :- e(A, A)\n x :- «_c»(B)\n}\nvar l = patterns {\n _c(A) :- e(A, A)\n x :- _c(B)\n}",
		"var h = hopfield {\n choose «p»(N) :- n(N)\n at most 1 { «p»(_) }\n :- not «p»(a) cost 1\n}\nn(a)",
		"input «x» 0..1 { low }\nif «x» is lwo and undefined > «x» then nothing is «x».low",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		name := map[bool]string{true: "_New", false: "New"}[strings.Contains(marked, "«_")]
		want := regexp.MustCompile("«.*?»").ReplaceAllString(marked, name)
		for _, at := range regexp.MustCompile("«").FindAllStringIndex(marked, -1) {
			offset := len(strings.NewReplacer("«", "", "»", "").Replace(marked[:at[0]]))
			revisions, err := ask(text).renaming(offset, name)
			require.NoError(t, err, marked)
			assert.Equal(t, want, apply(text, revisions[0].edits))
		}
	}
}

func TestRenameQuotesOrRefuses(t *testing.T) {
	for _, c := range []struct{ text, name, want string }{
		{"input ‸a\nvar b = a", "then", "input `then`\nvar b = `then`"},
		{"input ‸a\nvar b = a", "a.b", "input `a.b`\nvar b = `a.b`"},
		{"input a 0..1 { ‸x }\nvar b = a is not x", "within", "input a 0..1 { `within` }\nvar b = a is not `within`"},
		{"input ‸a\nvar b 0..1 = a { low }", "count", "input `count`\nvar b 0..1 = `count` { low }"},
		{"input ‸a, b", "b", "b is already declared on line 1"},
		{"input a 0..1 { ‸x, y }", "y", "a already has y"},
		{"input a 0..1 optional { ‸x }\nvar b = a is missing", "missing", "on line 2 of model.fzr that name would mean something else"},
		{"input ‸a\nvar b = a\nvar c = pi", "pi", "on line 3 of model.fzr that name"},
		{"input ‸a: name\np(a) :- q(ann)\nq(b)", "ann", "on line 2 of model.fzr that name"},
		{"‸p(a)\nq(b)", "q", "on line 2 of model.fzr that name"},
		{"p(‸X, Y) :- q(X, Y)\nq(a, b)", "Y", "on line 1 of model.fzr that name"},
		{"p(‸X) :- q(X)\nq(a)", "x", "starts with a capital"},
		{"p :- q(‸_x)\nq(a)", "X", "used only once"},
		{"input ‸a", "", "cannot be empty"},
		{"input ‸a\nvar b = a +", "c", "mend line 2 of model.fzr first"},
		{"var b = ‸abs(1)", "c", "this is no variable"},
		{"input c over (‸red, blue)\np :- q(X), X = c\nq(red)", "green", "c is read as a text"},
		{"input signal x, ‸t\noutput y = process(x)", "time", "takes its timestamps"},
		{"input x\nvar s = resonance(x)\nvar v = s is ‸c1", "idle", "an engine gives it"},
	} {
		q := ask(c.text)
		revisions, err := q.renaming(q.cursor(), c.name)
		if strings.Contains(c.want, "`") {
			require.NoError(t, err)
			assert.Equal(t, c.want, apply(q.text, revisions[0].edits))
		} else {
			assert.ErrorContains(t, err, c.want, c.text)
		}
	}
}
