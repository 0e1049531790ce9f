package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// findGroups trains without a count of clusters, and compares the groups with the true ones.
func findGroups(w timing.Workshop) error {
	if os.Getenv("FZR_DATA") == "" {
		return nil
	}
	fmt.Println("| data | adjusted Rand index |\n|---|--:|")
	for _, name := range []string{"blobs5", "moons", "seeds"} {
		columns, table, err := labelled(filepath.Join(os.Getenv("FZR_DATA"), "practice", "clusters", name))
		source := fmt.Sprintf("input %s\noutput label = resonance(%[1]s)\n", columns)
		if err := errors.Join(err, w.Write("groups.csv", table), w.Write("groups.fzr", source)); err != nil {
			return err
		}
		if _, err := w.Fzr("train", "groups.fzr", "groups.csv", "-o", "grouped.fzr"); err != nil {
			return err
		}
		score, err := w.Fzr("score", "grouped.fzr", "groups.csv", "--format", "csv")
		if err != nil {
			return err
		}
		index, err := timing.Measure(string(score), "adjusted_rand_index")
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.3f |\n", name, index)
	}
	return nil
}

// labelled joins a zipped table and its file of labels.
func labelled(stem string) (columns, table string, err error) {
	text, tableErr := timing.Unzipped(stem + ".csv.gz")
	labels, labelsErr := os.ReadFile(stem + ".labels")
	if err := errors.Join(tableErr, labelsErr); err != nil {
		return "", "", err
	}
	rows := strings.Fields(text)
	columns = rows[0]
	for i, label := range strings.Fields("label " + string(labels)) {
		rows[i] += "," + label + "\n"
	}
	return columns, strings.Join(rows, ""), nil
}
