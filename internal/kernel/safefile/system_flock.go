//go:build unix && !aix && !solaris

package safefile

import (
	"errors"
	"io/fs"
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

func tryLock(path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
	if errors.Is(err, fs.ErrPermission) { // another user's, which only NFS needs to write
		file, err = os.OpenFile(path, os.O_RDONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
	}
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	held, _ := file.Stat()
	named, _ := os.Stat(path) // the last holder may have removed the one that is held
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !os.SameFile(held, named) {
		err = ErrLocked
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return func() {
		_ = os.Remove(path)
		_ = file.Close()
	}, nil
}

// keepOwner does what it may: only root gives a file away, and others can keep its group.
func keepOwner(file *os.File, old fs.FileInfo) {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = file.Chown(-1, int(owner.Gid))
	}
}

func duplicate(fd int, path string) (*os.File, error) {
	twin, err := syscall.Dup(fd)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(twin)
	return os.NewFile(uintptr(twin), path), nil
}

// IsBusy reports whether an error may only mean that another program has the file open.
func IsBusy(error) bool { return false }
