// This test has one goroutine, and would take ten times as long under the race detector.

//go:build !race

package picture

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

func TestEveryPictureOfEveryModel(t *testing.T) {
	t.Parallel()
	examples, _ := filepath.Glob(root + "/examples/*/*.fzr")
	cases, _ := filepath.Glob(root + "/internal/conformance/testdata/*.fzr")
	seen := map[string]bool{}
	for _, path := range slices.Concat(examples, cases) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := parser.Load(path, nil)
			require.NoError(t, err)
			m, hasRecord := machineOf(t, file)
			values := func() string { return fmt.Sprint(mapped(m.Model.Variables, m.Cells)) }
			before := values()
			for _, p := range List(m.Model) {
				for _, o := range []Options{{Record: hasRecord}, {Width: MinSize, Dark: true}, {Record: hasRecord, Width: 400, Height: MinSize}} {
					c, err := Draw(m, p, o)
					if err != nil && (errors.Is(err, ErrOption) && !o.Record || strings.Contains(err.Error(), plan.Untrained) || p.View == "weights" && !hasRecord) {
						continue
					}
					require.NoError(t, err, p)
					assertLegible(t, c)
					if seen[p.View] = true; o.Width == 0 {
						assertHasEveryForm(t, m, p, o)
					}
				}
			}
			assert.Equal(t, before, values(), "the record is as it was")
		})
	}
	for _, view := range views {
		assert.True(t, seen[view.name] || view == &treeView, view.name)
	}
}
