//go:build !race

package lab

import (
	"os/exec"
	"strings"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const steering = `input e, de -1..1 { n, z, p, symmetric: yes } // kept
output u { left = -1, none = 0, right = 1 }
table e, de -> u {
     n     z
  z  left  none
  p  none  right
}
`

func shapesTerms(b *tab) {
	path := temporary(b.T, "m.fzr", steering)
	b.open("shape", path)
	const foot, surface = `[aria-label="e is p: left"]`, "#followers [data-view=surface] svg"
	b.redraws(surface, func() { b.press(foot, kb.ArrowRight+kb.ArrowRight) })
	b.shows("#draft-state", "your draft")
	b.click("#changes summary")
	b.shows("#changes ins", "n = triangle(-2, -1, -0.02), z = triangle(-1, 0, 1), p = triangle(0.02, 1, 2)")
	b.markup("#outputs.of-draft")
	b.click("#undo")
	b.shows("#draft-state", "the file")
	b.markup("#outputs:not(.of-draft)")

	b.dragBy(`[aria-label="e is z: right"]`, -60, 0)
	b.shows("#changes ins", "z = triangle(-0.")
	b.reload()
	b.click("#changes summary")
	b.shows("#changes ins", "z = triangle(-0.")
	assert.Equal(b, steering, content(b.T, path))
	b.click("#save")
	b.shows("#draft-state", "the file")
	assert.Regexp(b, `z = triangle\(-0\.\d+, 0, 0\.\d+\), .*, symmetric: yes } // kept\noutput`, content(b.T, path))
}

func shapesCellsAndParams(b *tab) {
	path := temporary(b.T, "m.fzr", valve)
	b.open("shape", path)
	b.shows("[data-output=z] .value", "10")
	b.retype("#params input", "4")
	b.shows("[data-output=z] .value", "20")
	b.press("#params input", "0")
	b.shows("#draft-fault", "gain is 40")
	b.shows("[data-output=z] .value", "10")
	b.retype("#params input", "3")
	b.shows("[data-output=z] .value", "15")
	b.with("#handled [data-view=table]", `(e) => e.scrollIntoView()`)
	b.click(`[aria-label="line 7, cell 2: 5"]`)
	b.retype(".editor input", "oops"+kb.Enter)
	b.shows("#draft-fault", "oops")
	b.retype(".editor input", "6"+kb.Enter)
	b.shows("[data-output=z] .value", "18")

	write(b.T, path, valve+"// newer\n")
	b.shows("#draft-conflict", "m.fzr has changed on disk")
	assert.Contains(b, b.markup("#draft"), `id="save" class="primary" disabled`)
	b.click("#discard")
	b.shows("[data-output=z] .value", "10")
	b.showsNothing("#draft-conflict")
}

func triesCounterexamples(b *tab) {
	path := temporary(b.T, "m.fzr", "input x 0..10\nparam gain 1..5 = 2\noutput y = gain * x\n"+
		"promise \"positive\" {\n  expect y >= 0\n}\npromise \"small\" {\n  expect y <= 15\n}\n")
	b.open("promises", path)
	b.shows(".verdict", "proved|refuted")
	want, _ := exec.Command(b.fzr, "prove", path).Output() // it fails, with the promise
	assert.Contains(b, string(want), b.text("[data-verdict=refuted] code"))
	b.click("#verdicts button")
	b.shows("#origin", "counterexample to “small”")
	b.markup("#outputs .value")
	require.True(b, b.until(func() bool {
		return b.call(`() => document.querySelector("#outputs .value").textContent > 15`) == "true"
	}))

	b.click(`[href="#shape"]`)
	b.retype("#params input", "1")
	b.shows("#draft-state", "your draft")
	b.click(`[href="#promises"]`)
	b.shows(".of-draft .verdict", "proved|proved")
}

func showsACounterexampleAsItIs(b *tab) {
	b.open("promises", temporary(b.T, "m.fzr", "input x 0..1\noutput y = -1.23456e-7 + 0*previous(y, 0)\noutput z = x\n"+
		"test \"t\" {\n  given x = 0 for 9 steps\n  expect z = 0\n}\npromise \"small\" {\n  expect z <= 0.5\n}\n"))
	require.NoError(b, b.resize(390, 800))
	b.shows("#origin", "holds it for 9 steps")
	b.click("#verdicts button")
	b.shows("#origin", "counterexample")
	assert.NotContains(b, b.text("#origin"), "9 steps")
	assert.Equal(b, b.with("[data-output=z] .value", `(e) => e.offsetHeight`), b.with("[data-output=y] .value", `(e) => e.offsetHeight`), "a number is broken over lines")
}

func tracesALoop(b *tab) {
	b.open("overview", temporary(b.T, "m.fzr", "input x 0..10\noutput y = previous(y, 0) + x\n"))
	b.shows("#answers [data-view=trace]", "m for 100 steps")
	b.choose("#answers [name=steps]", "25")
	b.retype("[data-input=x] input", "3")
	b.shows("#answers [data-view=trace] text:last-child", "75")
}

func marksTheDecidingRow(b *tab) {
	b.open("overview", temporary(b.T, "m.fzr", valve))
	b.shows("[data-view=table]", "row 2, on line 7, holds")
	b.retype("[data-input=x] input", "6")
	b.shows("[data-view=table]", "row 1, on line 6, holds")
}

const conformance = "../../../../internal/conformance/testdata/"

func showsEffects(b *tab) {
	b.open("overview", conformance+"effects.fzr")
	b.shows("[data-view=effects]", "height = 10.5")
	b.choose("[data-input=light] select", "shade")
	b.shows("[data-view=contributions]", "light = shade-0.5")
}

func showsWeightedCells(b *tab) {
	b.open("overview", conformance+"patterns_weighted.fzr")
	b.retype("[data-input=facts] textarea", strings.Join([]string{"c(a)", "o(b)", "bond(a, b)"}, kb.Enter))
	b.shows("[data-view=cells]", "+2 to active")
	b.shows("[data-view=cells]", "o(b), bond(b, a)")
}
