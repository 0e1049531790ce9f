package vector

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Where avo runs out of registers it takes those of AVX-512, without a word.
func TestAssemblyNeedsOnlyAVX2(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"avx_amd64.s", "../fuzzy/nodes_amd64.s"} {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Empty(t, regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`).FindAllString(string(text), 3), name)
	}
}
