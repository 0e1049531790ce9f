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

// A temporary file's name has some random letters between a prefix and a suffix.
const prefix, suffix, letters, nameLength = ".fzr-", ".tmp", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26

var swept sync.Map // folders, so that writing all the files of one lists it once

var inUse sync.Map // the paths of this process's temporary files

// Temporary makes a hidden file in a folder, for the caller to remove. If the process is
// killed first, the next one that makes such a file in that folder removes it.
func Temporary(dir string, permissions os.FileMode) (*os.File, error) {
	if _, done := swept.LoadOrStore(dir, true); !done {
		sweep(dir)
	}
	for {
		name := make([]byte, nameLength)
		if _, err := rand.Read(name); err != nil {
			return nil, err
		}
		for i, b := range name {
			name[i] = letters[int(b)%len(letters)]
		}
		path := filepath.Join(dir, prefix+string(name)+suffix)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return nil, err
		}
		hold(file)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			inUse.Store(path, true)
			return file, nil
		}
		_ = file.Close() // another process swept it before it was held
	}
}

func remove(path string) {
	if _, own := inUse.LoadAndDelete(path); own {
		_ = os.Remove(path) // it may have been renamed
	}
}

// Abandon removes the temporary files of a process that must end at once.
func Abandon() {
	inUse.Range(func(path, _ any) bool {
		remove(path.(string))
		return true
	})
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
	name, starts := strings.CutPrefix(name, prefix)
	name, ends := strings.CutSuffix(name, suffix)
	return starts && ends && len(name) >= nameLength && strings.Trim(name, letters) == ""
}
