package parser_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func formatted(t *testing.T, text string) string {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("m.fzr", text))
	require.NoError(t, err)
	return string(lang.Format(file))
}

func TestLayout(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/layout.txtar")
	require.NoError(t, err)
	for i := 0; i < len(archive.Files); i += 2 {
		messy, tidy := string(archive.Files[i].Data), string(archive.Files[i+1].Data)
		assert.Equal(t, tidy, formatted(t, messy))
		assert.Equal(t, tidy, formatted(t, tidy))
	}
}

func TestLimits(t *testing.T) {
	for text, limit := range map[string]string{
		"var x = " + strings.Repeat("(", 1000):           "nests more than 200 deep",
		"var x = " + strings.Repeat("-", 1000) + "1":     "nests more than 200 deep",
		"var x = 1" + strings.Repeat("+1", 20_000):       "more than 10000 operators",
		"if x is " + strings.Repeat("very ", 1000):       "more than 200 hedges",
		"var x = [" + strings.Repeat("1,", 1<<20):        "words and signs",
		strings.Repeat("input ?\n", 1000):                "the rest are left out",
		"input x " + strings.Repeat("{", 100_000) + "\n": "unexpected",
	} {
		_, err := parser.Parse(lang.NewSource("m.fzr", text))
		assert.ErrorContains(t, err, limit)
	}
}

func TestUnfinished(t *testing.T) {
	for _, text := range []string{"input x 0..1 {", "if x is low", "var y = 1 +", "var y = min(1,\n2", "/* note", "if a is b then c is d and"} {
		assert.True(t, parser.Unfinished(text), text)
	}
	for _, text := range []string{"", "input x 0..1 { low }", "if x is low then state is OR", "var y = 1)", `var y = ("`} {
		assert.False(t, parser.Unfinished(text), text)
	}
}

func TestClausesPrintBackUnchanged(t *testing.T) {
	const text = `input account: name
input relation edge(from, to), load(host, percent: number)
input relation c(atom), holiday symmetric strict
input relation 0..1
input signal x, y
input count { low, high }
var n 0..9 = count { edge(_, _) } { few, many }
var m = regime.max { few, many }
output p = process(x, y)
output q = process * 2
output r = resonance(x, y) { vigilance: 0.9, low: -1 }

edge(a, "b c") with 0.9 // weak
alarm
var(X) :- test(X), not table(X)
busy(H) :- load(H, P), P is usage.high,
  N = sum { X * 2 : pays(H, _, X), X > 0 }, N > 3 with 0.5
if m is not ` + "`within`" + ` then m is few
if count { busy(_) } > 2 then m is few

output plan = hopfield {
  relax: plain
  choose A, B
  choose paint(N, C) :- node(N), colour(C)

  A or B :- not C cost 2
  C
  C cost 1
  :- cost(N, K), x is very high cost K * 2
  never v(X, Y), v(Y, X)
  exactly 1 { paint(N, _) } :- node(N)
  at most count { node(_) } - 1 { paint(N, C), warm(C) } cost 3
  at least Need { N : paint(N, _) } :- need(Need)
}

test "t" {
  given edge(a, b) with 0.9, account = bob
  expect count { edge(_, _) } = 1, not edge(b, a)
}
`
	require.Equal(t, text, formatted(t, text))
}

func TestClausesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"e(a,b). e(b,c).e(c,d).":                         "e(a, b)\ne(b, c)\ne(c, d)\n",
		"a. b:-a.\nc :- x > 1.":                          "a\nb :- a\nc :- x > 1\n",
		"p(X) :-\n q(X)\n with 0.5":                      "p(X) :-\n  q(X)\n  with 0.5\n",
		"var s = hopfield { choose A, B. A:-B. :- A }":   "var s = hopfield {\n  choose A, B\n  A :- B\n  :- A\n}\n",
		"var s = resonance(x) { low:-1, a = [1], b: 2 }": "var s = resonance(x) { low: -1, a = [1], b: 2 }\n",
	} {
		require.Equal(t, want, formatted(t, typed))
	}
}

func TestFaultyClauses(t *testing.T) {
	for text, want := range map[string]string{
		"p(X) :-":                             "expected a value or a condition",
		"p(a), p(b)":                          "a line of its own",
		"p(N) :- N = count { q(_)":            `expected "}"`,
		"p(X) :- q(X), \\+ r(X)":              "write not instead",
		"input relation e(a,)":                "expected a name",
		"var s = hopfield { exactly 1 p(X) }": `expected "{"`,
		"var s = hopfield { chose A }":        "did you mean choose?",
	} {
		_, err := parser.Parse(lang.NewSource("m.fzr", text))
		require.ErrorContains(t, err, want, text)
	}
}

func TestLargeFilesKeepTheirOrderOnAnyNumberOfCores(t *testing.T) {
	var sound strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&sound, "edge(n%d, b) // %[1]d\nrules {\n  if a is t%[1]d then b is low\n}\np(X) :- q(X, %[1]d)\n", i)
	}
	// Each has one mistake for the grammar and one for the scanner.
	faulty := strings.NewReplacer("0 then", "0 else", "0, b)", "0, ?)").Replace(sound.String())
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 8} {
		runtime.GOMAXPROCS(cores)
		require.Equal(t, sound.String(), formatted(t, sound.String()))
		_, err := parser.Parse(lang.NewSource("m.fzr", faulty))
		var faults lang.Diagnostics
		require.ErrorAs(t, err, &faults)
		require.Len(t, faults, 101)
		for i, fault := range faults {
			require.Equal(t, 1+i/2*50+i%2*2, fault.Pos.Line())
		}
	}
}

func TestKeywordsMayNameRelations(t *testing.T) {
	for _, text := range []string{"", "rules {\n", "test \"t\" {\n", "var s = hopfield {\n"} {
		cursor, _ := parser.CursorAfter(text)
		require.NotEmpty(t, cursor.Keywords())
		for _, word := range slices.DeleteFunc(cursor.Keywords(), func(word string) bool { return word == "if" }) {
			word, _, _ = strings.Cut(word, " ")
			model := fmt.Sprintf("%s(a)\nvar s = hopfield {\n  %[1]s(X) :- %[1]s(X)\n}\n", word)
			assert.Equal(t, model, formatted(t, model))
		}
	}
}
