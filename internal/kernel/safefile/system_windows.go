//go:build windows

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// hold has nothing to do, since Windows removes no file that is open.
func hold(*os.File) {}

func removeUnlessHeld(path string) { _ = os.Remove(path) }

// tryLock opens a file that is shared with nobody, and goes when it is closed.
func tryLock(path string) (unlock func(), err error) {
	const deleteOnClose = 0x04000000
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_HIDDEN|deleteOnClose, 0)
	if IsBusy(err) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	return func() { _ = syscall.CloseHandle(handle) }, nil
}

func keepOwner(*os.File, fs.FileInfo) {}

func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }

// IsBusy reports whether an error may only mean that another program has the file open.
// Go opens files without FILE_SHARE_DELETE, as most programs do. So MoveFileEx cannot
// replace a file that is being read, and a file cannot be opened while it is moved.
func IsBusy(err error) bool {
	const sharingViolation = syscall.Errno(32)
	return errors.Is(err, sharingViolation) || errors.Is(err, syscall.ERROR_ACCESS_DENIED)
}
