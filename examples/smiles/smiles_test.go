package smiles_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// The manual goes on from molecules.jsonl.
func TestTheScriptWritesTheObjects(t *testing.T) {
	const python = "/usr/bin/python3" // for which Debian installs RDKit
	if exec.CommandContext(t.Context(), python, "-c", "import rdkit").Run() != nil {
		t.Skip("RDKit is not installed")
	}
	got, err := exec.CommandContext(t.Context(), python, "objects.py", "molecules.csv").Output()
	require.NoError(t, err)
	want, err := os.ReadFile("molecules.jsonl")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got))
}
