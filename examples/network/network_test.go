package network_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/examples/internal/site"
)

var update = flag.Bool("update", false, "rewrite trained.fzr, and the tables in README.md")

// No setting of any model was chosen on the held-out seed.
const historySeed, heldOutSeed, runs = 1, 1000, 4000

// A column is one model's answer for each held-out run.
type column struct {
	name    string
	answers []string
}

func answer(name string, diagnose diagnoser, heldOut []sample) column {
	c := column{name: name}
	for _, s := range heldOut {
		c.answers = append(c.answers, diagnose(s))
	}
	return c
}

// percent is how often something holds, among the runs with these faults.
func percent(heldOut []sample, faults []string, holds func(run int) bool) float64 {
	var count, total float64
	for i, s := range heldOut {
		if slices.Contains(faults, s.Fault) {
			count, total = count+truth(holds(i)), total+1
		}
	}
	return 100 * count / total
}

func (c column) right(heldOut []sample, faults ...string) float64 {
	return percent(heldOut, faults, func(i int) bool { return c.answers[i] == heldOut[i].Fault })
}

func TestTheWholeBeatsEachEngineAlone(t *testing.T) {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("eight trainings are too slow for the race detector")
	}
	past, future := site.Runs(historySeed, runs), site.Runs(heldOutSeed, runs)
	history, heldOut := samplesOf(past, gauges), samplesOf(future, gauges)
	trained := load(t, "network.fzr").train(history)
	if *update {
		require.NoError(t, os.WriteFile("trained.fzr", trained.Source, 0o666))
	}
	whole, columns := newJudge(t, trained.Model), []column{{name: "whole"}}
	var outputs []fzr.Record
	for _, s := range heldOut {
		out := whole.eval(s)
		outputs, columns[0].answers = append(outputs, out), append(columns[0].answers, out["fault"].(string))
	}
	shipped := load(t, "trained.fzr")
	for i, s := range heldOut[:300] {
		require.Equal(t, outputs[i]["plan"], shipped.eval(s)["plan"], "trained.fzr is stale; run: go test ./examples/network -update")
	}

	for _, rival := range rivals {
		alone := answer(rival.name, rival.train(t, history), heldOut)
		assert.Greater(t, columns[0].right(heldOut, classes...), alone.right(heldOut, classes...), rival.name)
		columns = append(columns, alone)
	}
	helped := answer("Hopfield and Go", hopfieldAlone(t, samplesOf(past, detectors)), samplesOf(future, detectors))
	checkTable(t, diagnoses(heldOut, append(columns, helped)))
	checkTable(t, repairs(heldOut, outputs))
}

func diagnoses(heldOut []sample, columns []column) (table [][]string) {
	row := func(title string, cell func(column) string) {
		cells := []string{title}
		for _, c := range columns {
			cells = append(cells, cell(c))
		}
		table = append(table, cells)
	}
	row("named, in %", func(c column) string { return c.name })
	for _, fault := range site.Faults() {
		row(fault, func(c column) string { return fmt.Sprintf("%.0f", c.right(heldOut, fault)) })
	}
	row("all faults", func(c column) string { return fmt.Sprintf("%.1f", c.right(heldOut, site.Faults()...)) })
	row("false alarms", func(c column) string { return fmt.Sprintf("%.1f", 100-c.right(heldOut, site.None)) })
	row("**all runs right**", func(c column) string { return fmt.Sprintf("**%.1f**", c.right(heldOut, classes...)) })
	return table
}

func repairs(heldOut []sample, outputs []fzr.Record) [][]string {
	located := func(i int) bool {
		culprits := outputs[i]["culprit"].([]fzr.Fact)
		return outputs[i]["fault"] == heldOut[i].Fault &&
			slices.ContainsFunc(culprits, func(f fzr.Fact) bool { return slices.Contains(heldOut[i].Where, f.Args[0].(string)) })
	}
	mended := func(i int) bool {
		var plan []site.Repair
		for _, f := range outputs[i]["plan"].([]fzr.Fact) {
			plan = append(plan, site.Repair{Action: f.Args[0].(string), Device: f.Args[1].(string)})
		}
		return heldOut[i].MendedBy(plan)
	}
	table := [][]string{{"in %"}, {"named and located"}, {"mended within the budget"}}
	add := func(title string, faults ...string) {
		table[0] = append(table[0], title)
		table[1] = append(table[1], fmt.Sprintf("%.0f", percent(heldOut, faults, located)))
		table[2] = append(table[2], fmt.Sprintf("%.0f", percent(heldOut, faults, mended)))
	}
	for _, fault := range site.Faults() {
		add(fault, fault)
	}
	add("all", site.Faults()...)
	return table
}

// checkTable compares a table with the one in the README that starts with the same cell.
func checkTable(t *testing.T, table [][]string) {
	var lines []string
	for _, row := range table {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	got := strings.Join(slices.Insert(lines, 1, "|---|"+strings.Repeat("--:|", len(table[0])-1)), "\n")
	content, err := os.ReadFile("README.md")
	require.NoError(t, err)
	paragraphs := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n\n")
	at := slices.IndexFunc(paragraphs, func(p string) bool { return strings.HasPrefix(p, "| "+table[0][0]+" |") })
	require.NotEqual(t, -1, at, "the README lacks this table:\n%s", got)
	if *update {
		paragraphs[at] = got
		require.NoError(t, os.WriteFile("README.md", []byte(strings.Join(paragraphs, "\n\n")), 0o666))
	}
	assert.Equal(t, paragraphs[at], got, "run: go test ./examples/network -update")
}
