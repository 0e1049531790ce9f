//go:build unix && !aix && !solaris

package safefile

import (
	"os"
	"syscall"
)

// hold marks a file as in use until it is closed, or the process ends in any way. On a
// file system without locks nothing is held, and nothing is swept either.
func hold(file *os.File) { _ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

func removeUnlessHeld(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}
