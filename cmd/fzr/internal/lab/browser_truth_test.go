//go:build !race

package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In these scenarios the page must not mislead, lose work or hide what matters.

const (
	accessModel = examples + "access/access.fzr"
	company     = examples + "access/company"
	loan        = examples + "loan/loan.fzr"
	knapsack    = `input capacity
input relation item(name, weight: number, value: number)
output bag = hopfield {
  choose take(I) :- item(I, _, _)
  at most capacity { W : take(I), item(I, W, _) }
  take(I) :- item(I, _, V) cost V
}
test "t" {
  given capacity = 10, item(a, 6, 30), item(b, 5, 20), item(c, 5, 20)
  expect take(b)
}
`
)

// inSight waits until the window holds all of each element that a selector finds.
func (b *tab) inSight(selector string) {
	b.Helper()
	b.markup(selector)
	require.True(b, b.until(func() bool {
		return b.call(`(s) => [...document.querySelectorAll(s)].map((e) => e.getBoundingClientRect())
			.every((box) => box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)`, selector) == "true"
	}), "%s is out of sight", selector)
}

func mendsARecordWithFacts(b *tab) {
	record := `{"user": "ann", "action": "edit", "document": "budget", "risk": "high", "facts": [["suspended", "ann"]]}`
	b.open("overview", accessModel, temporary(b.T, "r.jsonl", record), "--facts", company)
	b.shows("#fault", "high")
	b.retype("[data-input=risk] input", "5")
	b.shows(".value", "deny")
}

func mendsARecordWithCommas(b *tab) {
	b.open("overview", loan, temporary(b.T, "r.csv", "id;income;payments;score;job;bankrupt\nB-3;4.000;800;k.A.;permanent;no\n"), "--decimal", "comma")
	b.shows("#fault", "k.A.")
	b.retype("[data-input=score] input", "780,5")
	b.shows(".value", "0|approve")
}

func listsSharedFacts(b *tab) {
	folder := b.TempDir()
	require.NoError(b, os.CopyFS(folder, os.DirFS(company)))
	b.open("overview", accessModel, temporary(b.T, "r.csv", "user,action,document,risk\nbob,edit,budget,10\n"), "--facts", folder)
	b.shows(".value", "deny")
	b.shows("#shared li", "member(ann, payroll)")
	b.retype("#shared-search", "susp")
	b.showsNothing(`#shared li:has([value^=member])`)
	b.click(`#shared [value="suspended(bob)"]`)
	b.shows(".value", "allow")
	b.shows("#shared summary", "1 left out")
	b.click("#reset")
	b.shows(".value", "deny")

	b.retype("[data-input=facts] textarea", "suspnded(ann)")
	b.shows("#fault", "suspnded")
	require.NoError(b, os.Remove(filepath.Join(folder, "suspended.csv")))
	b.shows("#diagnostics", "nothing supplies the input relation suspended")
	b.retype("[data-input=facts] textarea", "member(cy, staff)")
	b.shows("#fault", "nothing supplies the input relation suspended")
	assert.Empty(b, b.text(".value"))
}

func drawsNoOtherRecord(b *tab) {
	b.open("overview", loan, examples+"loan/applications.csv")
	b.shows("[data-view=surface] svg", "Held")
	b.retype("[data-input=income] input", "x")
	b.shows("#answers [data-view=surface]", "waits for a valid record")
	b.showsNothing("#answers [data-view=surface] svg, #rules li")
}

func namesTheExplanationsClasses(b *tab) {
	b.open("overview", examples+"network/trained.fzr", examples+"network/incident.jsonl")
	b.shows("[data-view=centres] svg", "for the record")
	legend := regexp.MustCompile(`rule \d+ \((\w+)\)`).FindAllStringSubmatch(b.text("[data-view=centres] text"), -1)
	require.NotEmpty(b, legend)
	b.click(`[href="#explanation"]`)
	b.shows("#findings", "is like")
	var drawn, explained []string
	for _, match := range legend {
		drawn = append(drawn, match[1])
	}
	for _, match := range regexp.MustCompile(`is like [^|]* then \w+ is (\w+) with`).FindAllStringSubmatch(b.text("#findings .rule"), -1) {
		explained = append(explained, match[1])
	}
	assert.Equal(b, explained[:len(drawn)], drawn) // each has the strongest first

	want, err := exec.Command(b.fzr, "explain", examples+"network/trained.fzr", examples+"network/incident.jsonl").Output()
	require.NoError(b, err)
	for line := range strings.SplitSeq(b.text(".proofs p"), "|") {
		assert.Contains(b, string(want), " "+line+"\n")
	}
}

func namesTheTreesNumbers(b *tab) {
	b.open("training", temporary(b.T, "m.fzr", "input heat, speed\noutput kind = resonance(heat, speed) { mode: tree, coding: complement }\n"), squares(b.T).Path)
	b.click("#train")
	b.with("[data-view=tree]", `(e) => e.scrollIntoView()`)
	b.shows("[data-view=tree] text", "node 1")
	assert.NotRegexp(b, `\|[\d,]+\|`, b.text("[data-view=tree] text"), "a bare number may be a name or a count")
}

func showsBranchesThatFire(b *tab) {
	b.open("overview", temporary(b.T, "m.fzr", "input x 0..10\noutput y\nif x > 8 then y = 1\nelse if x > 2 then y = 2\nelse y = 3\n"))
	b.shows("#rules", "1 of 3 rules fired")
	assert.Equal(b, "else if x > 2 then y = 2", b.text("#rules li:not(.idle) .rule"))
}

func answersANamedQuery(b *tab) {
	b.open("overview", temporary(b.T, "m.fzr", "input who: name\ninput relation likes(a, b)\noutput n = count { likes(_, _) }\nquery liked(B) :- likes(who, B)\n"))
	b.retype("[data-input=who] input", "ann")
	b.retype("[data-input=facts] textarea", "likes(ann, tea), likes(bob, jam)")
	b.shows("#findings .ring:has(.proofs) h2", "Derived")
	b.choose("#why", "query liked")
	b.shows("#findings p", "liked: 1 found|liked(tea)")
}

func forgetsWithoutTheLab(b *tab) {
	b.open("overview", examples+"tipper/tipper.fzr")
	b.shows("#rules", "fired")
	require.NoError(b, b.lab.Process.Kill())
	b.shows("#lost", "does not answer")
	b.retype("[data-input=food] input", "3")
	b.showsNothing(".value, #rules li, .picture svg")
}

func keepsTheRecord(b *tab) {
	const test = "test \"t\" {\n given x = 9%s\n expect y = 18\n}\n"
	path, rows := temporary(b.T, "m.fzr", doubler+fmt.Sprintf(test, "")), temporary(b.T, "d.csv", "x\n1\n2\n")
	b.open("overview", path, rows)
	b.click("#next-row")
	b.shows(".value", "4")
	write(b.T, path, doubler+"input w 0..9\noutput z = x + w\n"+fmt.Sprintf(test, ", w = 0"))
	b.shows("#fault", "w is missing")
	b.retype("[data-input=w] input", "5")
	b.shows(".value", "4|7")
	b.reload()
	b.shows(".value", "4|7")

	write(b.T, rows, "")
	b.shows("#origin", "Record 2 of “d.csv” is not there now")
	write(b.T, rows, "x,w\n1,0\n3,0\n")
	b.shows(".value", "6|8")
}

func offersOnlyAPresentDownload(b *tab) {
	part, rows := temporary(b.T, "part.fzr", "output one = 1\n"), squares(b.T).Path
	model := fmt.Sprintf("use %q as part\n", part) + fan
	path := temporary(b.T, "fan.fzr", model)
	b.open("training", path, rows)
	b.retype("[name=epochs]", "3")
	b.click("#train")
	b.shows("#downloads", "fan_trained.fzr")
	b.reload()
	b.click("#downloads button")
	assert.Contains(b, b.downloaded("fan_trained.fzr"), "if heat is cold")

	b.press("#epoch", kb.Home)
	b.showsNothing("#downloads")
	b.press("#epoch", kb.End)
	for _, edit := range []struct{ path, text, undone string }{{part, "output one = 2\n", "output one = 1\n"}, {path, model + "output =", model}} {
		b.shows("#downloads", "fan_trained.fzr")
		write(b.T, edit.path, edit.text)
		b.shows("#training-fault", "before your edit")
		assert.Empty(b, b.text("#downloads, #summary"))
		write(b.T, edit.path, edit.undone)
	}
	write(b.T, rows, "heat,speed\n1,1\n2,lots\n")
	b.shows("#training-warning", "data has changed")
	b.shows("#training-refusal", "squares.csv:3")
}

func showsNoOldCentres(b *tab) {
	b.open("training", examples+"waves/waves.fzr", examples+"waves/waves.jsonl")
	b.choose("[name=method]", "descent")
	b.retype("[name=epochs]", "3")
	b.click("#train")
	b.shows("#downloads", "waves_trained.fzr")
	b.shows("[data-view=centres] svg", "Centres of")
	b.press("#epoch", kb.ArrowLeft)
	b.shows("#learned [data-view=centres]", "known only before the first epoch and after the last")
}

func offersWhatCanWork(b *tab) {
	b.open("training", temporary(b.T, "fan.fzr", fan), squares(b.T).Path)
	b.shows("[name=method]", "competitive")
	assert.NotContains(b, b.text("[name=method]"), "paper")
}

func relaxesLearnedWeights(b *tab) {
	b.open("simulator", temporary(b.T, "m.fzr", doubler))
	b.choose("[name=learning]", "Hebb")
	b.retype("[name=NH]", "1"+kb.Tab)
	b.choose("[name=relaxation]", "fuzzy c-means")
	b.shows("#monitors", "solution of the clauses")
	b.click("#step")
	b.shows("#story", "membership")
	story := b.text("#story, #monitors")
	b.inSight("#clauses li:first-child mark")

	b.click(`[href="#overview"]`)
	b.shows(".value", "10")
	b.click(`[href="#simulator"]`)
	b.shows("#story", "membership")
	assert.Equal(b, story, b.text("#story, #monitors"), "another view has reset the simulator")
}

func tellsHardFromSoft(b *tab) {
	path := temporary(b.T, "m.fzr", knapsack)
	b.open("simulator", path)
	b.shows("#clauses .hard", "at most 10 { 6: take(a), 5: take(b), 5: take(c) }")
	b.shows("#clauses .soft", "take(a) cost 30")
	b.click("#compare")
	b.shows("#methods", "fuzzy")

	write(b.T, path, strings.Replace(knapsack, "_, V) cost V", "_, _)", 1))
	b.showsNothing("#methods")
	b.retype("[name=NT]", "1"+kb.Tab)
	b.shows("#monitors dd", "1 of 1|1 of 1")
	b.click("#go")
	b.shows("#story", "breaks a hard clause")
	assert.Equal(b, "0", b.text("#monitors div:nth-child(5) dd"), "it counts as a global minimum")
	b.inSight("#clauses li:first-child mark.hard")
}

func showsFaultsWhenScrolled(b *tab) {
	text, err := os.ReadFile(loan)
	require.NoError(b, err)
	path := temporary(b.T, "loan.fzr", string(text))
	b.open("overview", path)
	require.NoError(b, b.resize(1000, 500))
	b.markup("#survey svg")
	b.retype("[data-input=income] input", "x")
	b.shows("#fault", "not a number")
	write(b.T, path, "output =")
	b.shows("#status", "Errors")
	require.NotEqual(b, "0", b.call(`() => (scrollTo(0, 600), scrollY)`))
	b.inSight("#fault, #status")
}

func saysThatItWorks(b *tab) {
	pipe := filepath.Join(b.TempDir(), "p.facts") // which holds the first reading up
	require.NoError(b, exec.Command("mkfifo", pipe).Run())
	writer, err := os.OpenFile(pipe, os.O_RDWR, 0)
	require.NoError(b, err)
	b.open("overview", temporary(b.T, "m.fzr", doubler+"input relation p(a)\noutput n = count { p(_) }\n"), "--facts", filepath.Dir(pipe))
	b.shows("main", "Reading the model")
	require.NoError(b, os.Rename(temporary(b.T, "p.facts", "a\n"), pipe))
	require.NoError(b, writer.Close())
	b.shows(".value", "10|1")

	b.call(`() => {
		const send = fetch, gate = new Promise((open) => { window.openGate = open; });
		window.fetch = (...request) => gate.then(() => send(...request));
	}`)
	b.retype("[data-input=x] input", "2")
	b.inSight("#working")
	b.call(`() => openGate()`)
	b.shows(".value", "4|1")
	b.showsNothing("#working")
}

func fitsTheRings(b *tab) {
	b.open("rings", loan, examples+"loan/applications.csv")
	require.NoError(b, b.resize(1280, 800))
	b.shows("#net svg", "verdict")
	b.inSight("#net svg")

	require.NoError(b, b.resize(390, 800))
	require.True(b, b.until(func() bool {
		return b.call(`() => {
			const picture = document.querySelector("#net svg"), { left, right } = picture.getBoundingClientRect();
			return picture.width.baseVal.value < 390 && [...picture.querySelectorAll("text")].map((e) => e.getBoundingClientRect())
				.every((box) => box.left >= left && box.right <= right);
		}`) == "true"
	}), "a label is cut")
}
