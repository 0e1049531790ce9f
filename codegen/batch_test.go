package codegen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

const longBatch = `package main

import (
	"fmt"
	"generated/m0"
)

func main() {
	in, out := make([]m0.Input, 50_001), make([]m0.Output, 50_001)
	for i := range in {
		in[i] = m0.Input{Service: float64(i%101) / 10, Food: float64(i%97) / 10}
	}
	in[40_000].Food, in[30_000].Food = 99, 77
	err, differ := m0.EvalBatch(in, out), 0
	for i := range in {
		if want, _ := m0.Eval(in[i]); fmt.Sprintf("%b", want) != fmt.Sprintf("%b", out[i]) {
			differ++
		}
	}
	fmt.Print(differ, " differ; ", err)
}`

// The tag purego picks the files that arm64 and WebAssembly get.
func TestALongBatchWithAndWithoutAssembly(t *testing.T) {
	t.Parallel()
	dir := gentest.Module(t, example(t, "tipper"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(longBatch))
	for _, tags := range []string{"-tags=", "-tags=purego"} {
		assert.Equal(t, "0 differ; record 30000: food is 77, outside its range 0..10", string(gentest.Go(t, dir, nil, "run", tags, ".")), tags)
	}
}

func TestBatchesCostLittleUnused(t *testing.T) {
	t.Parallel()
	dir := gentest.Module(t, example(t, "tipper"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte("package main\nimport \"generated/m0\"\nfunc main() { m0.Eval(m0.Input{}) }\n"))
	gentest.Go(t, dir, nil, "build", "-o", "program")
	for symbol := range strings.Lines(string(gentest.Go(t, dir, nil, "tool", "nm", "program"))) {
		assert.NotRegexp(t, `generated/m0\W+(vector|batch)`, symbol)
	}
}
