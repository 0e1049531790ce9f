package ckernel

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A kernel that leaves the subset fails here, whether or not any model of the other tests reaches it.
func TestAllThatAModelCanReachTranslates(t *testing.T) {
	entry := regexp.MustCompile(`_(At|Inverse|Defuzzify|Of|Keep|Infer|Admit)$`)
	for single, real := range map[bool]string{false: "double", true: "float"} {
		k := New(single)
		for _, name := range slices.Sorted(maps.Keys(sources().objects)) {
			if entry.MatchString(name) && !strings.HasPrefix(name, "fzr_ShapeFunc") {
				k.need(name)
			}
		}
		for _, o := range op.All() {
			if row := o.Row(); strings.Contains(row.Go, ".") && !row.Zoned && (o < op.ExactSum || o > op.ExactPower) {
				k.Use(row.Go)
			}
		}
		for name := range sources().natives {
			k.need(name)
		}
		if _, err := exec.LookPath("gcc"); err != nil {
			continue
		}
		gcc := exec.CommandContext(t.Context(), "gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Wdouble-promotion", "-Werror", "-fsyntax-only", "-xc", "-")
		gcc.Stdin = strings.NewReader("#include <math.h>\ntypedef " + real + " real;\n" + k.Take())
		out, err := gcc.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
}
