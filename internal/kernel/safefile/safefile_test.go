package safefile

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func existing(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "results")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	return path
}

// assertAlone checks a file's content, and that no temporary file lies beside it.
func assertAlone(t *testing.T, path, want string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(content))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestOnlyCommitChangesTheFile(t *testing.T) {
	for want, commit := range map[string]bool{"new": true, "old": false} {
		path := existing(t)
		file, err := Create(path)
		require.NoError(t, err)
		_, err = file.Write([]byte("new"))
		require.NoError(t, err)
		if commit {
			require.NoError(t, file.Commit())
		}
		file.Discard()
		assertAlone(t, path, want)
	}
}

func TestLinksModesAndDevicesAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	path, link := existing(t), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Chmod(path, 0o660))
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, Write(link, []byte("new")))
	assertAlone(t, path, "new")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o660), info.Mode())

	device, err := Create(os.DevNull)
	require.NoError(t, err)
	assert.Equal(t, os.DevNull, device.file.Name())
	device.Discard()
}

func TestWriteAllWritesNoneIfOneFails(t *testing.T) {
	path := existing(t)
	unwritable := filepath.Join(t.TempDir(), "absent", "file")
	require.ErrorContains(t, WriteAll([]Content{{path, []byte("new")}, {unwritable, nil}}), unwritable)
	assertAlone(t, path, "old")
}

func TestOnlyAbandonedFilesAreSwept(t *testing.T) {
	path := existing(t)
	dir := filepath.Dir(path)
	live, err := Create(path)
	require.NoError(t, err)
	defer live.Discard()
	abandoned, err := Temporary(dir, 0o600)
	require.NoError(t, err)
	require.NoError(t, abandoned.Close())
	alike := filepath.Join(dir, ".fzr-notes.tmp")
	require.NoError(t, os.WriteFile(alike, nil, 0o600))

	sweep(dir)
	require.NoError(t, os.Remove(alike))
	require.NoError(t, live.Commit())
	assertAlone(t, path, "")
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	path := existing(t)
	require.NoError(t, os.Chmod(path, 0o400))
	require.ErrorContains(t, Write(path, []byte("new")), "read-only")
	assertAlone(t, path, "old")
}

func TestASecondLockWaitsForTheFirst(t *testing.T) {
	path := existing(t)
	unlock, err := Lock(t.Context(), path)
	require.NoError(t, err)
	hurried, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Lock(hurried, path)
	require.ErrorIs(t, err, ErrLocked)
	time.AfterFunc(20*time.Millisecond, unlock)
	again, err := Lock(t.Context(), path)
	require.NoError(t, err)
	again()
	assertAlone(t, path, "old")
}

// On Windows this fails unless the writer tries again.
func TestAReaderDoesNotStopAWriter(t *testing.T) {
	path := existing(t)
	reader, err := os.Open(path)
	require.NoError(t, err)
	time.AfterFunc(50*time.Millisecond, func() { _ = reader.Close() })
	require.NoError(t, Write(path, []byte("new")))
	content, err := Read(path)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}
