package safefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const prefix, suffix = ".fzr-", ".tmp"

var swept sync.Map // folders, so that writing all the files of one lists it once

// Temporary makes a hidden file in a folder, for the caller to remove. If the process is
// killed first, the next one that makes such a file in that folder removes it.
func Temporary(dir string, permissions os.FileMode) (*os.File, error) {
	if _, done := swept.LoadOrStore(dir, true); !done {
		sweep(dir)
	}
	for {
		file, err := os.OpenFile(filepath.Join(dir, prefix+rand.Text()+suffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Stat(file.Name()); !errors.Is(err, fs.ErrNotExist) {
			return file, nil
		}
		_ = file.Close() // another process swept it before it was held
	}
}

func sweep(dir string) {
	entries, _ := os.ReadDir(dir) // litter is no reason to fail
	for _, entry := range entries {
		if entry.Type().IsRegular() && isTemporary(entry.Name()) {
			removeUnlessHeld(filepath.Join(dir, entry.Name()))
		}
	}
}

func isTemporary(name string) bool {
	const base32, shortest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // of rand.Text
	name, starts := strings.CutPrefix(name, prefix)
	name, ends := strings.CutSuffix(name, suffix)
	return starts && ends && len(name) >= shortest && strings.Trim(name, base32) == ""
}
