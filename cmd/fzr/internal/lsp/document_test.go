package lsp

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
)

// ask makes a query at the ‸ in a text.
func ask(text string) query { return askIn("file:///no/such/model.fzr", text) }

func askIn(uri, text string) query {
	before, after, _ := strings.Cut(text, "‸")
	q := query{document: opened(&workspace{}, uri, before+after)}
	q.Position = positionIn(q.source(), len(plainText(before)))
	return q
}

func opened(w *workspace, uri, text string) *document {
	b := buffer{uri, pathOf(uri), new(1), text}
	return newDocument(b, w.with(b))
}

func apply(text string, edits []textEdit) string {
	for _, edit := range slices.Backward(edits) {
		text = edited(text, &edit.Range, edit.NewText)
	}
	return text
}

func TestPositions(t *testing.T) {
	const text = "\ufeffé𝒳y\r\nb\rc\n"
	for at, rest := range map[position]string{
		{0, 0}: text, {0, 2}: "𝒳y\r\nb\rc\n", {0, 3}: "𝒳y\r\nb\rc\n", {0, 4}: "y\r\nb\rc\n", {0, 99}: "\r\nb\rc\n",
		{1, 0}: "b\rc\n", {1, -1}: "b\rc\n", {2, 1}: "\n", {3, 0}: "", {9, 9}: "",
	} {
		assert.Equal(t, rest, text[offsetIn(text, at):], at)
	}
	source := lang.NewSource("", plainText(text))
	assert.Equal(t, position{0, 4}, positionIn(source, strings.Index(source.Text, "y")))
	assert.Equal(t, position{2, 0}, positionIn(source, strings.Index(source.Text, "c")))
}

func TestURIs(t *testing.T) {
	for uri, path := range map[string]string{
		"file:///home/ann/a%20b/%E6%B8%A9%23.fzr": "/home/ann/a b/温#.fzr",
		"file:///c%3A/Models/a.fzr":               "C:/Models/a.fzr",
		"file:///C:/Models/a.fzr":                 "C:/Models/a.fzr",
		"file://server/share/a.fzr":               "//server/share/a.fzr",
		"file://localhost/a+b.fzr":                "/a+b.fzr",
		"file:/a.fzr":                             "/a.fzr",
	} {
		assert.Equal(t, filepath.FromSlash(path), pathOf(uri), uri)
		assert.Equal(t, pathOf(uri), pathOf(uriOf(pathOf(uri))), uri)
	}
	assert.Equal(t, ".", filepath.Dir(pathOf("git:/a/b.fzr?HEAD")))
	assert.Equal(t, "file:///C:/a%20b.fzr", uriOf(filepath.FromSlash("C:/a b.fzr")))
}

func TestFormatting(t *testing.T) {
	for text, want := range map[string]string{
		"input a\ninput   b\ninput c\n":           "input a\ninput b\ninput c\n",
		"input   𝒳":                               "input 𝒳\n",
		"input  a\rinput b\r":                     "input a\rinput b\r",
		"input a":                                 "input a\n",
		"input a\n\n\n":                           "input a\n",
		"\n\ninput a\n":                           "input a\n",
		"\ufeffinput  a\r\ninput b\r\ninput  c":   "\ufeffinput a\r\ninput b\r\ninput c\r\n",
		"\ufeffinput a\r\n/* a\r\nb */\r\nvar  c": "\ufeffinput a\r\n/* a\r\nb */\r\nvar c\r\n",
		"input  a\nif a is\n":                     "input  a\nif a is\n",
		"":                                        "",
	} {
		result, err := ask(text).formatting()
		require.NoError(t, err)
		edits, _ := result.([]textEdit)
		assert.Equal(t, want, apply(text, edits), "%q", text)
	}
}

func TestHover(t *testing.T) {
	const model = `// How warm it is.
input heat 0..40 { cold, mild, hot, outside: clamp }
output fan 0..100 {
  // Nearly still.
  off = gauss(0, 5)
}
/* Who feeds whom. */
input relation edge(from, to: number)
var state = resonance(heat)
if heat is very mild and state.novelty > 0.9 and edge(X, N) then fan is off
`
	for at, want := range map[string]string{
		"if he‸at":     "input heat 0..40 { cold, mild, hot, outside: clamp }\n\nHow warm it is.",
		"very mild‸":   "mild = triangle(0, 20, 40)",
		"is ‸off":      "off = gauss(0, 5)\n\nNearly still.",
		"and e‸dge":    "input relation edge(from, to: number)\n\nWho feeds whom.",
		"(‸X":          "X\n\na logic variable",
		"gau‸ss":       "gauss(",
		"is v‸ery":     "very\n\n",
		"out‸side":     "what happens to a number beyond the range",
		".nov‸elty":    "how unusual",
		"= reson‸ance": "resonance(number, …)",
		"is‸.":         "",
		"0.‸9":         "",
	} {
		q := ask(strings.Replace(model, strings.Replace(at, "‸", "", 1), at, 1))
		item, _ := q.explain(q.cursor())
		got := strings.TrimSpace(item.Detail + "\n\n" + item.Doc)
		assert.True(t, strings.HasPrefix(got, want) && (want != "" || got == ""), "%s: %q", at, got)
	}
}

func TestHoverShowsTextAsText(t *testing.T) {
	q := ask("// ![x](y) <b> *a*\ninput ‸```a`")
	item, _ := q.explain(q.cursor())
	assert.Equal(t, "````fzr\ninput ```a`\n````\n\n!\\[x\\](y) \\<b\\> \\*a\\*", markdown(item))
}

func TestSymbols(t *testing.T) {
	q := ask(`input a, b 0..1 { low, high }
output c over (yes, no)
path(X) :- edge(X)
path(z)
input relation edge(x)
edge(z)
output s = hopfield {
  choose p
}
rules main {
  table a, b -> c {
    low
    low yes
  }
}
test "t" { expect c = yes }
if a is`)
	file, _ := q.syntax()
	var shown []string
	for _, s := range q.flatten(nil, outline(file.Statements), "") {
		shown = append(shown, s.Container+"/"+s.Name)
		if s.Name == "rules main" {
			assert.Equal(t, span{position{9, 0}, position{14, 1}}, s.Location.Range)
		}
	}
	assert.Equal(t, []string{
		"/a", "/b", "b/low", "b/high", "/c", "c/yes", "c/no", "/path", "/edge", "/s", "s/p", "/rules main", "rules main/table a, b -> c", `/test "t"`,
	}, shown)
}
