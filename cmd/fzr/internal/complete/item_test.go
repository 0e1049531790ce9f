package complete

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// blocks has a place for each owner's settings.
var blocks = map[string]string{
	"variable":  "output v 0..1 { %s }",
	"rules":     "rules { %s }",
	"hopfield":  "var v = hopfield {\nchoose p\n%s\n}",
	"patterns":  "var v = patterns {\n%s\n}",
	"process":   "input signal x\nvar v = process(x) { %s }",
	"resonance": "input x\nvar v = resonance(x) { %s }",
}

// faultOf returns the first fault whose message has some words, or nil.
func faultOf(text, words string) *lang.Diagnostic {
	file, err := parser.Parse(lang.NewSource("", text))
	if err == nil {
		_, err = compiler.Compile(file)
	}
	faults, _ := errors.AsType[lang.Diagnostics](err)
	if i := slices.IndexFunc(faults, func(d *lang.Diagnostic) bool { return strings.Contains(d.Message, words) }); i >= 0 {
		return faults[i]
	}
	return nil
}

// listedBy returns the choices that a fault's hint lists. It lists none where there are many.
func listedBy(t *testing.T, text, words string) []string {
	t.Helper()
	fault := faultOf(text, words)
	require.NotNil(t, fault, text)
	return strings.FieldsFunc(strings.TrimPrefix(fault.Hint, "choose from"), func(r rune) bool { return r == ',' || r == ' ' })
}

func wordsOf(items []Item) (words []string) {
	for _, item := range items {
		words = append(words, item.Word)
	}
	return words
}

const unknown = "zzzzzzzzzzzz"

func TestSettingsAreTheCompilers(t *testing.T) {
	for owner, block := range blocks {
		var names []string
		for _, s := range settingsOf(owner) {
			names = append(names, s.name)
			text := fmt.Sprintf(block, s.name+": "+unknown)
			assert.Nil(t, faultOf(text, "no setting"), text)
			if faultOf(text, "cannot be "+unknown) != nil && s.name != "pass" { // whose `degree or 0` is no word
				assert.ElementsMatch(t, listedBy(t, text, "cannot be"), wordsOf(s.values), text)
			}
		}
		assert.Subset(t, names, listedBy(t, fmt.Sprintf(block, unknown+": 1"), "no setting"), owner)
	}
}

func TestAttributesAreTheCompilers(t *testing.T) {
	withAll := map[string]string{"patterns": "match: network", "resonance": "learn: online"}
	for _, engine := range stdlib.Engines.Names() {
		text := fmt.Sprintf(blocks[engine], withAll[engine]) + "\nvar a = v." + unknown
		assert.ElementsMatch(t, listedBy(t, text, "no attribute"), wordsOf(attributesOf(engine)), engine)
	}
}

func TestHighlightingHasTheLanguagesWords(t *testing.T) {
	content, err := os.ReadFile("../../../../docs/editors/vscode/fzr.tmLanguage.json")
	require.NoError(t, err)
	var grammar struct {
		Repository map[string]struct{ Match string }
	}
	require.NoError(t, json.Unmarshal(content, &grammar))
	listed := func(rules ...string) (words []string) {
		for _, rule := range rules {
			for _, list := range regexp.MustCompile(`\(([\w |]+)\)`).FindAllStringSubmatch(grammar.Repository[rule].Match, -1) {
				words = append(words, strings.Split(list[1], "|")...)
			}
		}
		return words
	}
	methods := slices.Concat(stdlib.TNorms.Names(), stdlib.SNorms.Names(), stdlib.Defuzzifiers.Names(), stdlib.Activations.Names())
	slices.Sort(methods)
	assert.ElementsMatch(t, slices.Compact(methods), listed("method"))
	assert.ElementsMatch(t, append(stdlib.Shapes.Names(), stdlib.Between.Name), listed("shape"))
	assert.ElementsMatch(t, stdlib.Functions.Names(), listed("function"))
	assert.ElementsMatch(t, stdlib.Hedges.Names(), listed("hedge"))
	assert.ElementsMatch(t, stdlib.Engines.Names(), listed("engine"))
	assert.False(t, slices.ContainsFunc(listed("aggregate"), func(word string) bool { return !lang.IsAggregate(word) }))

	neovim, err := os.ReadFile("../../../../docs/editors/fzr.lua")
	require.NoError(t, err)
	keywords := listed("role", "statement", "keyword")
	for _, block := range []string{"%s", blocks["hopfield"], `test "t" { %s }`} {
		fault := faultOf(fmt.Sprintf(block, unknown+" 1"), "cannot start")
		starts := strings.Split(strings.TrimPrefix(fault.Hint, "choose from "), ", ")
		assert.Subset(t, keywords, starts)
		before, _, _ := strings.Cut(block, "%s")
		place, _ := parser.CursorAfter(before)
		assert.Subset(t, wordsOf(At(place, compiler.Resolve(parser.Declarations(lang.NewSource("", before))))), starts)
	}
	for _, word := range keywords {
		assert.Regexp(t, `syntax .*[ |(]`+word+`\b`, string(neovim))
	}
}
