package data

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLongFormLimitsItsIDs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "long.csv")
	require.NoError(t, os.WriteFile(path, []byte("id,x\na,1\nb,2\nc,3\n"), 0o600))
	reader, err := Open(t.Context(), path, Options{Columns: []Column{{Name: "x", Signal: true}}})
	require.NoError(t, err)
	defer reader.Close()
	reader.long.size = maxIDsSize
	for err == nil {
		_, err = reader.Next()
	}
	require.ErrorContains(t, err, "ids of a table in long form are limited")
}
