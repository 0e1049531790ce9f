package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// removeOldSideFiles removes those side files of earlier trainings into a path that no
// model beside it names, as a copy of the old model would. In doubt it leaves them.
func removeOldSideFiles(path string) {
	dir, stem := filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	ending := regexp.MustCompile(`^\.\w+\.[0-9a-f]{8}\.art$`)
	entries, _ := os.ReadDir(dir)
	var unnamed, models []string
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), stem); ok && ending.MatchString(rest) {
			unnamed = append(unnamed, rest)
		} else if entry.Name() == filepath.Base(path) || strings.Contains(strings.ToLower(entry.Name()), ".fzr") && entry.Name()[0] != '.' {
			models = append(models, filepath.Join(dir, entry.Name())) // model.fzr.bak too
		}
	}
	for _, model := range models {
		if info, err := os.Stat(model); len(unnamed) == 0 || err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(model)
		if err != nil {
			return
		}
		text = bytes.ReplaceAll(text, []byte{0}, nil) // the name is ASCII, but the model may be UTF-16
		unnamed = slices.DeleteFunc(unnamed, func(rest string) bool { return bytes.Contains(text, []byte(rest)) })
	}
	for _, rest := range unnamed {
		_ = os.Remove(filepath.Join(dir, stem+rest))
	}
}
