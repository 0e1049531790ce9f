package lab

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/train"
)

// valve is written as people write, and gives 10 for the middle of x.
const valve = "\ufeff// A valve.\r\ninput x 0..10 { low = ramp( 10,0 ) , high = ramp(0, 10) } // kept\r\n" +
	"param gain 1..5 = 2\r\nvar y\r\ntable first x -> y {\r\n  >  5 -> 1\r\n  -    -> 5   // the rest\r\n}\r\noutput z = gain * y\r\noutput w = x is low\r\n"

var (
	lowsFoot = part{Kind: "corner", Variable: "x"}
	lastCell = part{Kind: "cell", Row: 1, Column: 1}
	gain     = part{Kind: "param", Variable: "gain"}
)

func content(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func (v *visitor) change(gesture int, p part, text string) shapeRequest {
	return shapeRequest{ask[result](v, "evaluate", trial{}).Edition, gesture, p, text}
}

func (v *visitor) shapes(gesture int, p part, text string) draftState {
	return ask[draftState](v, "shape", v.change(gesture, p, text))
}

func (v *visitor) undoes(steps int) draftState {
	return ask[draftState](v, "undo", map[string]int{"steps": steps})
}

func TestSaveWritesJustTheChange(t *testing.T) {
	path := temporary(t, "m.fzr", valve)
	v := visit(t, Config{Model: path})
	v.shapes(1, lowsFoot, "9")
	v.shapes(1, lowsFoot, "8")
	v.shapes(2, lastCell, " 2 + 1 ")
	state := v.shapes(3, gain, "4")
	assert.Equal(t, "12; 0.375", v.values(choice{}))
	assert.True(t, ask[result](v, "evaluate", trial{}).Draft)
	assert.Len(t, v.Unsaved(), 3)
	assert.Equal(t, valve, content(t, path))

	assert.Contains(t, v.refusal("save", draftState{Revision: state.Revision - 1}), "look again")
	assert.Empty(t, ask[draftState](v, "save", state).Changes)
	assert.Equal(t, strings.NewReplacer("( 10,", "( 8,", "-> 5", "-> 2 + 1", "= 2\r", "= 4\r").Replace(valve), content(t, path))
	assert.Equal(t, "12; 0.375", v.values(choice{}))
	assert.False(t, ask[result](v, "evaluate", trial{}).Draft)
}

func TestUndoTakesBackAGesture(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", valve)})
	v.shapes(1, gain, "3")
	v.shapes(2, gain, "4")
	v.shapes(2, gain, "5")
	v.undoes(1)
	assert.Equal(t, "15; 0.5", v.values(choice{}))
	assert.Empty(t, v.undoes(99).Changes)
	v.undoes(-99)
	assert.Equal(t, "25; 0.5", v.values(choice{}))

	v.undoes(99)
	v.shapes(3, lowsFoot, "9")
	assert.False(t, v.shapes(3, lowsFoot, "10").CanUndo, "it is back where it began")
}

func TestSaveRefusesAFileThatChanged(t *testing.T) {
	path := temporary(t, "m.fzr", valve)
	v := visit(t, Config{Model: path})
	stale, state := v.change(2, gain, "5"), v.shapes(1, gain, "3")
	was, err := os.Stat(path)
	require.NoError(t, err)
	newer := strings.Replace(valve, "-> 5", "-> 7", 1)
	require.NoError(t, os.Chtimes(write(t, path, newer), was.ModTime(), was.ModTime()))
	assert.Contains(t, v.refusal("save", state), "m.fzr has changed on disk")
	assert.Equal(t, newer, content(t, path))
	assert.Equal(t, "15; 0.5", v.values(choice{}), "the draft is kept")

	assert.False(t, v.undoes(99).CanRedo)
	assert.Equal(t, "14; 0.5", v.values(choice{}))
	assert.Contains(t, v.refusal("shape", stale), "just changed")
}

func TestBadShapingIsRefused(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", valve)})
	for _, c := range []struct {
		part       part
		text, want string
	}{
		{gain, "9", "outside its range"},
		{gain, "2\ninput q", "takes a number"},
		{lowsFoot, "0", "must differ"},
		{lowsFoot, "inf", "no such part"},
		{lastCell, "nothing", "nothing"},
		{lastCell, "1 // why", "no comment"},
		{lastCell, "1\n- -> 2", "one line"},
		{lastCell, "1 | 2", "cells"},
		{part{Kind: "cell", Row: 2}, "1", "no such part"},
		{part{Kind: "param", Variable: "z"}, "1", "no such part"},
	} {
		assert.Contains(t, v.refusal("shape", v.change(1, c.part, c.text)), c.want)
	}
	assert.Empty(t, v.Unsaved())
}

func TestOnlyItsOwnPageSaves(t *testing.T) {
	path := temporary(t, "m.fzr", valve)
	v := visit(t, Config{Model: path})
	state := v.shapes(1, gain, "3")
	for _, spoil := range []func(*http.Request){
		func(r *http.Request) { r.Host = "site.example" },
		func(r *http.Request) { r.Header.Set("Origin", "http://site.example") },
		func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") },
		func(r *http.Request) { r.Header.Del("Lab-Key") },
		func(r *http.Request) { r.Method = http.MethodGet },
	} {
		r := v.request(t.Context(), "POST", "/api/save", state)
		spoil(r)
		code, _, _ := v.send(r)
		assert.NotEqual(t, http.StatusOK, code)
	}
	assert.Equal(t, valve, content(t, path))
}

func TestUsedModelsAreShapedIfTheyAreFzr(t *testing.T) {
	const outer = "use \"./valve.fzr\" as valve\nuse \"./f.fll\" as f\ninput x 0..10\noutput z = valve.z\noutput y = f.y\n"
	const foreign = "Engine: f\nInputVariable: x\n  range: 0 10\n  term: a Ramp 0 10\nOutputVariable: y\n  range: 0 1\n  defuzzifier: WeightedAverage\n" +
		"  term: one Constant 1\nRuleBlock:\n  rule: if x is a then y is one\n"
	path := temporary(t, "m.fzr", outer)
	used := write(t, filepath.Join(filepath.Dir(path), "valve.fzr"), valve)
	write(t, filepath.Join(filepath.Dir(path), "f.fll"), foreign)
	v := visit(t, Config{Model: path})
	require.False(t, v.status.Faulty, v.status.Diagnostics)
	assert.Contains(t, v.status.Model.Shapeable.Fixed[0], "f.fll cannot be shaped")
	assert.Contains(t, v.refusal("shape", v.change(1, part{Kind: "corner", Variable: "f.x"}, "1")), "f.fll cannot be shaped")

	v.shapes(1, part{Kind: "param", Variable: "valve.gain"}, "3")
	ask[draftState](v, "save", v.shapes(2, lastCell, "x"))
	assert.Equal(t, "15; 1", v.values(choice{}))
	assert.Equal(t, strings.NewReplacer("-> 5", "-> x", "= 2\r", "= 3\r").Replace(valve), content(t, used))
	assert.Equal(t, outer, content(t, path))
}

func TestADraftKeepsTheRecordsFacts(t *testing.T) {
	const model = "input relation a(n), b(n)\nparam gain 1..5 = 2\noutput y = gain * count { b(_) }\n"
	v := visit(t, Config{Model: temporary(t, "m.fzr", model), Data: train.Source{Path: temporary(t, "d.jsonl", `{"a": [], "b": ["p", "q"]}`)}})
	v.shapes(1, gain, "3")
	assert.Equal(t, "6", v.values(choice{}))
}

func TestACounterexampleBringsItsPast(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", "input x 0..1\noutput sum 0..100 = min(previous(sum, 0) + x, 9)\npromise \"small\" {\n  expect sum <= 3\n}\n")})
	answer := ask[verdict](v, "prove", struct{}{})
	require.Len(t, answer.Counterexamples, 1, answer.Reason)
	c := answer.Counterexamples[0]
	assert.NotEmpty(t, c.Earlier)
	assert.Contains(t, answer.Reason, v.values(choice{Edits: c.Edits, Earlier: c.Earlier}))
}

func TestATestsRecordIsHeld(t *testing.T) {
	const model = "input x\noutput y = previous(y, 0) + x\ntest \"t\" {\n  given x = 1 for 5 steps\n  expect y = 5\n  given x = 10\n  expect y = 15\n}\n"
	v := visit(t, Config{Model: temporary(t, "m.fzr", model)})
	assert.Equal(t, "5", v.values(rowOf(0)))
	assert.Equal(t, "10", v.values(edited("x", "2")))
	assert.Equal(t, "15", v.values(rowOf(1)))
}

func TestARefusedParamKeepsNoHalfTypedNumber(t *testing.T) {
	v := visit(t, Config{Model: temporary(t, "m.fzr", valve)})
	for _, text := range []string{"40", "4,5", ""} {
		v.shapes(1, gain, "4")
		v.refusal("shape", v.change(1, gain, text))
		assert.Empty(t, v.Unsaved())
		assert.Equal(t, "10; 0.5", v.values(choice{}))
	}
}

func TestRecordsFollowAParamOfTheDraft(t *testing.T) {
	const model = "param gain 1..5 = 2\ninput x { default: gain }\ninput q\noutput y = x\ntest \"t\" {\n  given x = gain + 10, q = 1\n  expect y > 0\n}\n"
	v := visit(t, Config{Model: temporary(t, "m.fzr", model), Data: train.Source{Path: temporary(t, "d.csv", "x,q\n,1\n")}})
	v.shapes(1, gain, "3")
	assert.Equal(t, "3", v.values(choice{}))
	assert.Equal(t, "13", v.values(choice{rowIndex: rowIndex{Source: 1}}))
}

func TestAFileThatIsNoLongerShapedMayChange(t *testing.T) {
	const outer = "use \"./valve.fzr\" as valve\ninput x 0..10\nparam gain 1..5 = 1\noutput z = gain * valve.z\n"
	path := temporary(t, "m.fzr", outer)
	used := write(t, filepath.Join(filepath.Dir(path), "valve.fzr"), valve)
	v := visit(t, Config{Model: path})
	v.shapes(1, gain, "2")
	v.shapes(2, lastCell, "6")
	v.undoes(1)
	newer := strings.Replace(valve, "-> 5", "-> 70", 1)
	write(t, used, newer)
	state := v.undoes(-1)
	assert.Empty(t, state.Conflict)
	ask[draftState](v, "save", state)
	assert.Equal(t, "280", v.values(choice{}))
	assert.Equal(t, newer, content(t, used))
	assert.Contains(t, content(t, path), "1..5 = 2")
}

func TestACounterexampleHasOnlyItsOwnFacts(t *testing.T) {
	const model = "input relation member(n)\ninput x 0..1\noutput ok = member(ann)\npromise \"always\" {\n  expect ok >= 1\n}\n"
	v := visit(t, Config{Model: temporary(t, "m.fzr", model), Facts: filepath.Dir(temporary(t, "member.csv", "n\nann\n"))})
	assert.Equal(t, "1", v.values(choice{}))
	answer := ask[verdict](v, "prove", struct{}{})
	require.Len(t, answer.Counterexamples, 1, answer.Reason)
	c := answer.Counterexamples[0]
	assert.Equal(t, "0", v.values(choice{Edits: c.Edits, Facts: c.Facts, Earlier: c.Earlier}))
}

func TestALoopsSurfaceIsOverItsErrors(t *testing.T) {
	const model = "input goal 0..9\nvar e -9..9 = goal - previous(y, 0)\nvar de -9..9 = e - previous(e, 0)\noutput y = e + de\n"
	v := visit(t, Config{Model: temporary(t, "m.fzr", model)})
	assert.Equal(t, []string{"e", "de", "goal"}, surfaceAxes(v.files.good.Load().Model, "y"))
}
