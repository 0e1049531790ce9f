package safefile

import (
	"context"
	"errors"
	"path/filepath"
)

// ErrLocked is the cause where a lock could not be had in time.
var ErrLocked = errors.New("another program is writing it")

// Lock keeps other callers of Lock from a file, until unlock is called or the process ends.
// It waits for one that is there first, within Patience. Readers need no lock.
//
// The lock is on a hidden file beside that one, since each write replaces the file itself.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if IsStream(path) {
		return nil, fault("lock", path, errors.New("it is not a regular file"))
	}
	dir, name := filepath.Split(Resolve(path))
	waits := func(err error) bool { return errors.Is(err, ErrLocked) && ctx.Err() == nil }
	err = persist(waits, func() error {
		unlock, err = tryLock(dir + "." + name + ".lock")
		return err
	})
	return unlock, fault("lock", path, err)
}
