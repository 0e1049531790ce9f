//go:build !windows && (!unix || aix || solaris)

package safefile

import (
	"io/fs"
	"os"
)

func hold(*os.File) {}

func removeUnlessHeld(string) {}

func tryLock(string) (unlock func(), err error) { return func() {}, nil }

func keepOwner(*os.File, fs.FileInfo) {}

func duplicate(_ int, path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}

// IsBusy reports whether an error may only mean that another program has the file open.
func IsBusy(error) bool { return false }
