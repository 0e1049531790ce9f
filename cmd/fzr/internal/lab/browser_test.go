// The page's tests run the real command, in which the race detector sees nothing, so
// they are not compiled a second time for it.

//go:build !race

package lab

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// scenarios are written once for all browsers.
var scenarios = map[string]func(*tab){
	"terms":            shapesTerms,
	"cells and params": shapesCellsAndParams,
	"promises":         triesCounterexamples,
	"counterexample":   showsACounterexampleAsItIs,
	"trace":            tracesALoop,
	"table":            marksTheDecidingRow,
	"effects":          showsEffects,
	"weighted cells":   showsWeightedCells,
	"controls":         movesControls,
	"records":          picksRecords,
	"break and mend":   breaksAndMends,
	"text":             showsTextAsText,
	"empty":            startsEmpty,
	"kinds":            takesEveryKind,
	"rings":            stepsTokens,
	"training":         trains,
	"simulator":        simulates,
	"proofs":           showsFailedProofs,
	"stale":            forgetsResults,
	"mended facts":     mendsARecordWithFacts,
	"decimal comma":    mendsARecordWithCommas,
	"shared facts":     listsSharedFacts,
	"bad record":       drawsNoOtherRecord,
	"centres":          namesTheExplanationsClasses,
	"tree":             namesTheTreesNumbers,
	"else":             showsBranchesThatFire,
	"lost lab":         forgetsWithoutTheLab,
	"new input":        keepsTheRecord,
	"download":         offersOnlyAPresentDownload,
	"descent":          showsNoOldCentres,
	"methods":          offersWhatCanWork,
	"hebb":             relaxesLearnedWeights,
	"clauses":          tellsHardFromSoft,
	"signs":            showsFaultsWhenScrolled,
	"slow":             saysThatItWorks,
	"rings fit":        fitsTheRings,
	"query":            answersANamedQuery,
}

// mainPaths are the scenarios for Firefox, which takes the rest too if FZR_SLOW is set.
var mainPaths = []string{"controls", "records", "proofs", "shared facts", "new input", "download", "simulator", "rings fit", "terms", "cells and params"}

func TestInABrowser(t *testing.T) {
	fzr := gentest.Install(t, t.TempDir())
	for program, start := range drivers {
		t.Run(program, func(t *testing.T) {
			path, err := exec.LookPath(program)
			if err != nil {
				t.Skipf("there is no %s on PATH", program)
			}
			downloads := t.TempDir()
			browser := start(t, path, downloads)
			for name, scenario := range scenarios {
				if program != "chromium" && !slices.Contains(mainPaths, name) && os.Getenv("FZR_SLOW") == "" {
					continue
				}
				t.Run(name, func(t *testing.T) { scenario(&tab{T: t, driver: browser, fzr: fzr, downloads: downloads}) })
			}
		})
	}
}

func movesControls(b *tab) {
	b.open("overview", examples+"tipper/tipper.fzr", examples+"tipper/dinners.csv")
	b.shows(".value", "7.01506")
	first := b.markup("[data-view=surface] svg")
	b.redraws("[data-view=surface] svg", func() { b.press("[data-input=service] [type=range]", kb.End) })
	want, err := exec.Command(b.fzr, "explain", examples+"tipper/tipper.fzr", "service=10", "food=1").Output()
	require.NoError(b, err)
	assert.Contains(b, string(want), "tip = "+b.text(".value")+" ")
	b.shows("#rules", "3 rules fired")

	b.click(`[href="#explanation"]`)
	b.shows("#findings", "service = 10")
	b.retype("[data-input=food] input", "tasty")
	b.shows("#fault", `food is "tasty"`)
	assert.Empty(b, b.text(".value"))
	b.click("#reset")
	b.shows(".value", "7.01506")
	b.click(`[href="#overview"]`)
	assert.True(b, b.until(func() bool { return b.markup("[data-view=surface] svg") == first }), "the same record has another picture")
}

func picksRecords(b *tab) {
	b.open("overview", examples+"loan/loan.fzr", examples+"loan/applications.csv")
	b.shows(".value", "0|approve")
	b.click("#next-row")
	b.shows("#origin", "A-102")
	b.shows(".value", "50|review")
	b.press("[data-input=bankrupt] select", "y")
	b.shows(".value", "50|reject")
}

func showsFailedProofs(b *tab) {
	const access = examples + "access/"
	b.open("explanation", access+"access.fzr", access+"requests.csv", "--facts", access+"company")
	b.shows(".value", "allow")
	b.retype("[data-input=facts] textarea", "suspended(ann)")
	b.shows(".proofs", "may(ann, edit, budget) fails")
	record := temporary(b.T, "r.jsonl", `{"user": "ann", "action": "edit", "document": "budget", "risk": 10, "suspended": ["ann"]}`)
	want, err := exec.Command(b.fzr, "explain", access+"access.fzr", record, "--facts", access+"company").Output()
	require.NoError(b, err)
	for line := range strings.SplitSeq(b.text(".proofs p"), "|") {
		assert.Contains(b, string(want), " "+line)
	}
}

func forgetsResults(b *tab) {
	const model = "input x 0..9 optional\nvar relation n(a: number)\nn(1)\noutput pick = hopfield {\n  choose on(N) :- n(N), N <= x\n  :- on(_) cost 1\n}\n"
	b.open("simulator", temporary(b.T, "m.fzr", model))
	b.shows("#story", "random state")
	b.click("#compare")
	b.shows("#methods", "fuzzy")
	b.click(`[href="#overview"]`)
	b.retype("[data-input=x] input", "x")
	b.shows("#fault", "not a number")
	assert.Contains(b, b.markup("[data-input=x] [type=range]"), "unset")
	b.click(`[href="#simulator"]`)
	b.shows("#simulator-fault", "not a number")
	assert.Empty(b, b.text("#methods, .neuron, #monitors dd"))
}

func takesEveryKind(b *tab) {
	b.open("explanation", temporary(b.T, "m.fzr", `input who: name
input signal wave optional
input size 0..10 fuzzy { small, large }
input relation member(user)
output y over (no, yes) { default: no }
if member(who) and size is large and not wave is missing then y is yes
`))
	b.shows("#fault", "nothing supplies the input relation member")
	b.retype("[data-input=facts] textarea", "//")
	b.shows("#fault", "who is missing")
	b.retype("[data-input=who] input", "ann")
	b.retype("[data-input=wave] textarea", "[1,2]")
	b.retype("[data-input=size] input", "triangle(8,9,10)")
	b.retype("[data-input=facts] textarea", "member(ann)")
	b.shows(".value", "yes")
	b.shows("#findings", "size = [8, 9, 9, 10]")
}

func breaksAndMends(b *tab) {
	path := temporary(b.T, "m.fzr", doubler)
	b.open("overview", path)
	b.shows(".value", "10")
	b.retype("[data-input=x] input", "4")
	b.shows(".value", "8")

	write(b.T, path, doubler+"output z = w\n")
	b.shows("#diagnostics", "m.fzr:3:12: error")
	b.retype("[data-input=x] input", "3")
	b.shows(".value", "6")

	require.NoError(b, os.Rename(write(b.T, path+"~", doubler+"input w 0..2\noutput z = w\n"), path))
	b.shows(".value", "6|1")
	assert.Empty(b, b.text("#diagnostics"))
}

func startsEmpty(b *tab) {
	path := temporary(b.T, "m.fzr", "")
	b.open("overview", path)
	b.shows("#notes", "no output yet")
	write(b.T, path, "output y = 2 * 21\n")
	b.shows(".value", "42")
	b.shows("#no-inputs", "none")
	assert.Empty(b, b.text("#notes"))
}

func showsTextAsText(b *tab) {
	const name = "<em>a&amp;b</em>"
	model := strings.ReplaceAll("// @\ninput `@` 0..1 { `@` = ramp(0, 1), b = ramp(1, 0) }\noutput y over (`@`, c)\nif `@` is `@` then y is `@`\n", "@", name)
	b.open("overview", temporary(b.T, "m.fzr", model), temporary(b.T, "d.csv", "id,"+name+"\n"+name+",1\n"))
	for _, selector := range []string{"#controls label", "#origin", ".value", "#rules", "[data-view=terms] svg"} {
		b.shows(selector, name)
	}
	b.click(`[href="#explanation"]`)
	b.shows("#findings", name)
	assert.Equal(b, "0", b.call(`(s) => String(document.querySelectorAll(s).length)`, "em"))
}

func stepsTokens(b *tab) {
	b.open("rings", examples+"dpn_supervised/dpn_supervised.fzr")
	b.shows(".value", "[0.2, 0.6, 0.3]")
	b.redraws("#net svg", func() { b.click("#rings-step") })
	b.shows("#rings-stage", "Step 1 of")
	b.press("[data-input=X2] [type=range]", kb.End)
	b.retype("[data-input=X2] input", "[0, 0.1, 0]")
	b.shows(".value", "[0.1, 0.1, 0.1]")
}

func trains(b *tab) {
	b.open("training", examples+"ttest/ttest.fzr", examples+"ttest/trials.csv")
	b.retype("[name=epochs]", "4")
	b.click("#train")
	b.shows("#summary", "held-out accuracy")
	b.shows("#downloads", "ttest_trained.fzr")
	b.shows("#curve svg", "epoch")
	b.click("#downloads button")
	assert.Contains(b, b.downloaded("ttest_trained.fzr"), "output ")
	b.redraws("#learned svg", func() { b.press("#epoch", kb.Home) })
}

func simulates(b *tab) {
	b.open("simulator", examples+"tipper/tipper.fzr")
	b.shows("#story", "random state")
	b.retype("[name=COMBMAX]", "2"+kb.Tab)
	b.retype("[name=NT]", "3"+kb.Tab)
	b.shows("#monitors dd", "1 of 2|1 of 3")
	b.click("#setup")
	b.redraws("#energy svg", func() { b.click("#step") })
	b.shows("#story", "follows its field")
	b.shows(".neuron.acting", "x")

	b.press("#pace", "t")
	b.click("#go")
	b.shows("#monitors dd", "2 of 2|3 of 3")
	b.shows("#go", "Go")
	b.click("#compare")
	b.shows("#figures", "Global minima ratio")
	assert.Equal(b, b.text("#monitors div:last-child dd"), b.text("#methods tr:first-child td:nth-child(3)"))
}
