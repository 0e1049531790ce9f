//go:build unix && !aix && !solaris

package safefile

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDanglingLinksAreFollowed(t *testing.T) {
	links, path := t.TempDir(), filepath.Join(t.TempDir(), "results")
	first, loop := filepath.Join(links, "first"), filepath.Join(links, "loop")
	require.NoError(t, os.Symlink("second", first))
	require.NoError(t, os.Symlink(path, filepath.Join(links, "second")))
	require.NoError(t, Write(first, []byte("new")))
	assertAlone(t, path, "new")
	require.NoError(t, os.Symlink("loop", loop))
	require.ErrorIs(t, Write(loop, nil), syscall.ELOOP)
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	path := existing(t)
	log, err := os.Create(path)
	require.NoError(t, err)
	defer log.Close()
	fmt.Fprint(log, "before ")
	require.NoError(t, Write(fmt.Sprint("/dev/fd/", log.Fd()), []byte("new")))
	fmt.Fprint(log, " after")
	assertAlone(t, path, "before new after")
}

func TestTheOwnerIsKept(t *testing.T) {
	path := existing(t)
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("needs root")
	}
	require.NoError(t, Write(path, []byte("new")))
	var info syscall.Stat_t
	require.NoError(t, syscall.Stat(path, &info))
	assert.Equal(t, []uint32{1234, 5678}, []uint32{info.Uid, info.Gid})
}
