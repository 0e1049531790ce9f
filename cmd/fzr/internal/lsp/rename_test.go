package lsp

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/compiler/lint"
	"github.com/fzr-lang/fzr/runtime"
)

// models returns every model of the project by its path, the manual's included.
func models(t *testing.T) map[string]string {
	t.Helper()
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	texts, fence := map[string]string{}, regexp.MustCompile("(?ms)^```fzr\n(.*?)^```$")
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil || filepath.Ext(name) != ".fzr" && filepath.Ext(name) != ".md" {
			return err
		}
		content, err := os.ReadFile(path)
		if filepath.Ext(name) == ".fzr" {
			texts[path] = string(content)
		}
		for i, match := range fence.FindAllSubmatch(content, -1) {
			texts[filepath.Join(root, fmt.Sprint(filepath.Base(name), i, ".fzr"))] = string(match[1])
		}
		return err
	}))
	return texts
}

// behaviour is what no renaming may change: the size of the plan, the lines of
// the warnings, and those of the claims that fail.
func behaviour(t *testing.T, d *document) (list []string) {
	t.Helper()
	file, faults := d.syntax()
	require.NoError(t, faults.Err())
	model, err := compiler.Compile(file)
	require.NoError(t, err, d.text)
	list = append(list, fmt.Sprint(len(model.Slots), len(model.Steps), len(model.Relations), model.Registers))
	found, program := lint.Check(model), runtime.NewProgram(model)
	for _, test := range model.Tests {
		found = append(found, program.Test(test)...)
	}
	for _, finding := range found {
		list = append(list, fmt.Sprint(finding.Code, finding.Pos.Line()))
	}
	return list
}

// Each model is renamed with the files that it uses, in buffers.
func TestRenameEveryName(t *testing.T) {
	t.Parallel()
	renamed, kept := 0, 0
	for path, text := range models(t) {
		d := opened(&workspace{}, uriOf(path), text)
		if _, faults := d.syntax(); faults != nil || d.faults() != nil {
			require.Regexp(t, "faults|pairs", path)
			continue
		}
		want, done := behaviour(t, d), map[string]bool{}
		for i := 0; i < len(d.names().Mentions); i++ {
			mention := d.names().Mentions[i]
			if done[mention.Symbol.Name] {
				continue
			}
			name := freshName(mention.Symbol, renamed)
			revisions, err := d.renaming(int(mention.Start), name)
			if err != nil {
				require.ErrorContains(t, err, "must keep its name", "%s\n%s", mention.Where(), d.text)
				kept++
				continue
			}
			w := d.workspace
			for _, r := range revisions {
				old, err := w.read(r.path)
				require.NoError(t, err)
				old.text = apply(old.text, r.edits)
				w = w.with(old)
			}
			d, done[name], renamed = newDocument(w.buffers[d.path], w), true, renamed+1
		}
		assert.Equal(t, want, behaviour(t, d), "%s\n%s", path, d.text)
	}
	t.Logf("%d names renamed, and %d mentions kept", renamed, kept)
	assert.Greater(t, renamed, 1000)
	assert.Less(t, kept, renamed/10)
}

func freshName(symbol *compiler.Symbol, number int) string {
	name := fmt.Sprint([]string{"n", "𝒳é", "two words ", "a`b"}[number%4], number+1000)
	switch {
	case symbol.Kind == compiler.ModuleSymbol:
		return fmt.Sprint("𠀀", number)
	case symbol.Kind != compiler.LogicSymbol && symbol.Kind != compiler.CellSymbol:
		return name
	case symbol.Name[0] == '_':
		return "_" + name
	}
	return "𐐀" + name
}

// In each text, «» marks all that a renaming must change.
func TestRenameIsExact(t *testing.T) {
	for _, marked := range []string{
		"input a 0..1 { «low», high }\ninput b 0..1 { low }\nvar c = a is «low» and b is low and b is a.«low» and a.«low» // low",
		"input a, b 0..1 { «low», high, fixed: [«low»] }\nvar c = a is «low» and b is not «low»",
		"input a 0..1 { «low», high }\noutput y 0..1 { low }\ntable a, a -> y {\n «low» high\n «low» - low\n}",
		"input a 0..1 { x }\noutput y over («1», 2) { default: «1» }\ntable a, a -> y {\n x\n x «1»\n}\nif y = («\"1\"») then y = «1»",
		"input «x»\noutput y { unused = 2 * «x» }\nif «x» > 1 then y = 1\nif «x» > 1 then y = 2\np(x)",
		"input a over («red», blue)\ninput b over («red», blue)\ninput c over (red, blue)\nvar d = previous(a, «red»)\nvar e = d = b",
		"input red\ninput a over («red», blue)\nvar b = a = «red» and red > 1",
		"input «who»: name\ninput relation p(x)\nq :- p(«who»), p(\"who\")\ntest \"t\" { given «who» = who expect q }",
		"input relation p(x, y)\nq(«X») :- p(«X», _), count { p(«X», Y), p(Y, _) } > 1\nr(X) :- p(X, X)",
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
