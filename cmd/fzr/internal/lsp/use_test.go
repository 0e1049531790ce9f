package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	brakes = `// Stops the car.
input speed 0..100 { slow, fast }
input road over (dry, wet) { default: dry }
input margin { default: 0 }
// In newtons.
output force 0..10 = speed / 10 + margin { soft, hard }
output surface = road
`
	car = `use "./lib/brakes.fzr" as b
use "std/graph" as g { edge = link }
input speed
input road over (wet, dry)
input relation link(a, b)
output stop = b.force is hard and g.path(x, y)
`
	lorry = "use \"lib/brakes.fzr\" as b { speed = 1, road = wet }\noutput f = b.force\n"
)

// askCar puts the three models in a folder, and opens the car with a ‸ in it.
func askCar(t *testing.T, marked string) query {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "lib"), 0o700))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lorry)
	require.NoError(t, err)
	for name, text := range map[string]string{"lib/brakes.fzr": "\ufeff" + brakes, "car.fzr": car, "lorry.fzr": wide} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	text := strings.Replace(car, strings.Replace(marked, "‸", "", 1), marked, 1)
	if !strings.Contains(text, "‸") {
		text += marked
	}
	q := askIn(uriOf(filepath.Join(folder, "car.fzr")), text)
	q.workspace.folders = []string{folder}
	return q
}

func TestCompletionOfModules(t *testing.T) {
	for line, want := range map[string]string{
		"if b.‸":                                   "force surface.",
		"if b.force is ‸":                          "soft hard not",
		"if b.surface = ‸":                         "dry wet.",
		"if speed is b.force.‸":                    "soft hard.",
		"p(X) :- g.‸":                              "node path",
		"var v = ‸":                                "speed road stop link b g not",
		`use "./lib/brakes.fzr" as c { ‸ }`:        "speed road margin.",
		`use "./lib/brakes.fzr" as c { road = ‸ }`: "dry wet speed",
		`use "./lib/x" ‸`:                          "as.",
	} {
		labels, _ := offers(t, askCar(t, line))
		got := strings.Join(labels, " ") + "."
		assert.True(t, strings.HasPrefix(got, want), "%s\nwant %s\n got %s", line, want, got)
	}
	labels, _ := offers(t, askCar(t, `use "‸`+"\n"))
	assert.Subset(t, labels, []string{"std/graph", "./lib/", "./lorry.fzr"})
	labels, _ = offers(t, askCar(t, `use "lib/‸`+"\n"))
	assert.Contains(t, labels, "lib/brakes.fzr")
}

func TestHoverOverRange(t *testing.T) {
	q := askCar(t, "digit(N) :- N = ra‸nge(0, 10)")
	item, _ := q.explain(q.cursor())
	assert.Equal(t, "range(low, high, step)", item.Detail)
}

func TestHoverAndDefinitionAcrossFiles(t *testing.T) {
	for _, c := range []struct {
		at, hover, file string
		start           position
	}{
		{"b.fo‸rce", "In newtons.", "brakes.fzr", position{5, 7}},
		{"is ‸hard", "triangle(0, 10, 20)", "brakes.fzr", position{5, 49}},
		{"= ‸b.force", "Stops the car.", "car.fzr", position{0, 26}},
		{"lib/‸brakes", "output surface", "brakes.fzr", position{}},
		{"g.‸path", "A route of one edge or more.", "car.fzr", position{1, 4}},
		{"{ ‸edge", "input relation edge(from, to)", "car.fzr", position{1, 4}},
	} {
		q := askCar(t, c.at)
		item, _ := q.explain(q.cursor())
		assert.Contains(t, item.Detail+item.Doc, c.hover)
		found, err := q.definition()
		require.NoError(t, err)
		assert.Equal(t, c.file, filepath.Base(found.(location).URI), c.at)
		assert.Equal(t, c.start, found.(location).Range.Start, c.at)
	}
}

func TestRenameAcrossFiles(t *testing.T) {
	all := car + brakes + lorry
	for at, changes := range map[string][]string{
		"as ‸b":        {`as b` + "\n", "as New\n", "= b.force is", "= New.force is"},
		"b.‸force":     {"force", "New"},
		"is ‸hard":     {"hard", "New"},
		"(‸wet":        {"wet", "New"},
		"= ‸link":      {"link", "New"},
		"input ‸speed": {"as b\n", "as b { speed = New }\n", "input speed\n", "input New\n"},
	} {
		q := askCar(t, at)
		revisions, err := q.renaming(q.cursor(), "New")
		require.NoError(t, err, at)
		texts := map[string]string{"car.fzr": car, "brakes.fzr": brakes, "lorry.fzr": lorry}
		for _, r := range revisions {
			texts[filepath.Base(r.path)] = apply(texts[filepath.Base(r.path)], r.edits)
		}
		assert.Equal(t, strings.NewReplacer(changes...).Replace(all), texts["car.fzr"]+texts["brakes.fzr"]+texts["lorry.fzr"], at)
	}

	for _, c := range []struct{ at, name, want string }{
		{"as ‸b", "speed", "already a variable"},
		{"as ‸b", "g", "already names a used model"},
		{"as ‸b", "two words", "plain name"},
		{"g.‸path", "route", "which std/graph gives it"},
		{"output ‸stop", "margin", "on line 1 of car.fzr"},
		{"input ‸extra\n", "margin", "an input would then be bound by that name"},
	} {
		q := askCar(t, c.at)
		_, err := q.renaming(q.cursor(), c.name)
		assert.ErrorContains(t, err, c.want, c.at)
	}
}

func TestRenameOfAnInputKeepsItsBindings(t *testing.T) {
	w := askCar(t, "‸").workspace
	library := opened(w, uriOf(filepath.Join(w.folders[0], "lib", "brakes.fzr")), brakes)
	revisions, err := library.renaming(strings.Index(brakes, "speed"), "pace")
	require.NoError(t, err)
	require.Len(t, revisions, 3)
	assert.Equal(t, strings.ReplaceAll(brakes, "speed", "pace"), revisions[0].text)
	assert.Equal(t, strings.Replace(car, "as b", "as b { pace = speed }", 1), revisions[1].text)
	assert.Equal(t, strings.Replace(lorry, "speed", "pace", 1), revisions[2].text)
}
