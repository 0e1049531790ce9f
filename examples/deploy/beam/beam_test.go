package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// read returns a file's records in the order of their text, since Beam keeps none.
func read[Record any](t *testing.T, path string) (records []Record) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range slices.Sorted(strings.Lines(string(content))) {
		var record Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func TestOnTheLocalRunner(t *testing.T) {
	beam.Init()
	dir := filepath.Join(t.TempDir(), "out")
	if err := run(t.Context(), "dinners.jsonl", dir); err != nil {
		t.Fatal(err)
	}

	tips, want := read[tip](t, dir+"/tips.jsonl"), []tip{{"fri", 22.984938}, {"mon", 7.015062}, {"tue", 15}}
	if !slices.EqualFunc(tips, want, func(a, b tip) bool { return a.ID == b.ID && max(a.Tip-b.Tip, b.Tip-a.Tip) < 1e-6 }) {
		t.Errorf("the tips are %v, want %v", tips, want)
	}
	faults, causes := read[fault](t, dir+"/faulty.jsonl"), [][2]string{{"sat", "JSON"}, {"thu", "service"}, {"wed", "food"}}
	if !slices.EqualFunc(faults, causes, func(f fault, cause [2]string) bool {
		return f.File == "dinners.jsonl" && strings.Contains(f.Line, cause[0]) && strings.Contains(f.Reason, cause[1])
	}) {
		t.Errorf("the faults are %v, want those of %v", faults, causes)
	}

	if run(t.Context(), "dinners.jsonl", dir) == nil {
		t.Error("a second run wrote over the first")
	}
	if run(t.Context(), "absent*.jsonl", t.TempDir()) == nil {
		t.Error("a run without input passed")
	}
}
