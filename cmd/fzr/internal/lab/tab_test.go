//go:build !race

package lab

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is long, for a busy machine. Only a test that fails waits it out.
const patience = time.Minute

// A tab does what a user does, in any browser. Each action waits until it is possible.
type tab struct {
	*testing.T
	driver
	fzr, downloads string
	lab            *exec.Cmd
}

// open starts a lab, and shows a view of it. The test fails if the page logs an error.
func (b *tab) open(view string, args ...string) {
	lab := exec.CommandContext(b.Context(), b.fzr, append([]string{"lab"}, args...)...)
	out, err := lab.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, lab.Start())
	b.lab = lab
	b.Cleanup(func() {
		_ = lab.Wait() // it has been killed
		assert.Empty(b, b.faults(), "the page logs errors")
	})
	url, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(b, err)
	require.NoError(b, b.resize(1400, 1000))
	require.NoError(b, b.navigate(strings.TrimSpace(url)+"#"+view))
}

// reload leaves the page, and comes back to it.
func (b *tab) reload() {
	url := b.call(`() => location.href`)
	require.NoError(b, b.navigate("about:blank"))
	require.NoError(b, b.navigate(url))
}

// call gives the result of a function of the page as text.
func (b *tab) call(function string, args ...any) string {
	b.Helper()
	list, err := json.Marshal(append([]any{}, args...))
	require.NoError(b, err)
	text, err := b.evaluate("Promise.resolve((" + function + ")(..." + string(list) + ")).then(String)")
	require.NoError(b, err)
	return text
}

// with waits for an element that is visible and enabled, and calls a function of it at
// that same moment, so that the page cannot move in between.
func (b *tab) with(selector, function string) (result string) {
	b.Helper()
	require.True(b, b.until(func() (found bool) {
		result, found = strings.CutPrefix(b.call(`(s) => {
			const e = [...document.querySelectorAll(s)].find((e) => e.checkVisibility() && !e.disabled);
			return e ? "found" + (`+function+`)(e) : "";
		}`, selector), "found")
		return found
	}), "there is no %s to use", selector)
	return result
}

func (b *tab) click(selector string) {
	b.Helper()
	b.with(selector, `(e) => e.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }))`)
}

func (b *tab) press(selector, keys string) {
	b.Helper()
	b.with(selector, `(e) => e.focus()`)
	require.NoError(b, b.keys(keys))
}

// retype replaces the text in a box.
func (b *tab) retype(selector, text string) {
	b.Helper()
	b.with(selector, `(e) => (e.focus(), e.select())`)
	require.NoError(b, b.keys(text))
}

// choose picks the option of a list that has a text.
func (b *tab) choose(selector, text string) {
	b.Helper()
	b.shows(selector, text)
	b.call(`(s, text) => {
		const list = document.querySelector(s);
		list.selectedIndex = [...list.options].findIndex((option) => option.text === text);
		for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
	}`, selector, text)
}

// dragBy moves an element with the mouse, by some pixels.
func (b *tab) dragBy(selector string, right, down float64) {
	b.Helper()
	var box struct{ X, Y, Width, Height float64 }
	require.NoError(b, json.Unmarshal([]byte(b.with(selector, `(e) => (e.scrollIntoView({ block: "center" }), JSON.stringify(e.getBoundingClientRect()))`)), &box))
	x, y := box.X+box.Width/2, box.Y+box.Height/2
	require.NoError(b, b.drag(x, y, x+right, y+down))
}

// downloaded takes a file that the browser saves. It gets its content all at once.
func (b *tab) downloaded(name string) string {
	b.Helper()
	var text []byte
	path := filepath.Join(b.downloads, name)
	require.True(b, b.until(func() bool {
		text, _ = os.ReadFile(path)
		return len(text) > 0
	}), "%s is not downloaded", name)
	require.NoError(b, os.Remove(path))
	return string(text)
}

// text is what can be seen of the elements that a selector finds.
func (b *tab) text(selector string) string {
	return b.call(`(s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()).map((e) => e.textContent).join("|")`, selector)
}

func (b *tab) markup(selector string) string { return b.with(selector, `(e) => e.outerHTML`) }

// until tests a condition at each of the page's frames.
func (b *tab) until(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); b.call(`() => new Promise(requestAnimationFrame)`) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (b *tab) shows(selector, want string) {
	b.Helper()
	if !b.until(func() bool { return strings.Contains(b.text(selector), want) }) {
		b.Fatalf("%s shows %q, and not %q", selector, b.text(selector), want)
	}
}

func (b *tab) showsNothing(selector string) {
	b.Helper()
	if !b.until(func() bool { return strings.Trim(b.text(selector), "|") == "" }) {
		b.Fatalf("%s still shows %q", selector, b.text(selector))
	}
}

func (b *tab) redraws(selector string, act func()) {
	b.Helper()
	before := b.markup(selector)
	act()
	require.True(b, b.until(func() bool { return b.markup(selector) != before }), "%s stays as it was", selector)
}
