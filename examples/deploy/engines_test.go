package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen/gentest"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/parser/format"
)

// TestEnginesAgreeAcrossMachines compares the generated packages of all the example
// models, bit for bit, with themselves on other kinds of machine.
func TestEnginesAgreeAcrossMachines(t *testing.T) {
	slow(t, "compile every example for arm64 and WebAssembly")
	paths, err := filepath.Glob("../*/*.fzr")
	require.NoError(t, err)
	var cases []gentest.Case
	for _, path := range paths {
		file, err := format.Load(path, nil)
		require.NoError(t, err)
		model, err := compiler.Compile(file)
		require.NoError(t, err)
		cases = append(cases, nearTests(model))
	}
	native := gentest.Generated(t, cases)

	goroot := strings.TrimSpace(string(gentest.Go(t, ".", nil, "env", "GOROOT")))
	for _, target := range []struct{ os, arch, runner, exec string }{
		{"linux", "arm64", "qemu-aarch64", "qemu-aarch64"},
		{"js", "wasm", "node", filepath.Join(goroot, "lib", "wasm", "go_js_wasm_exec")},
	} {
		t.Run(target.arch, func(t *testing.T) {
			needs(t, target.runner)
			runThrough(t, target.os, target.arch, target.exec)
			for i, results := range gentest.Generated(t, cases) {
				for j, result := range results { // as text, since NaN equals nothing
					if !assert.Equal(t, fmt.Sprint(native[i][j]), fmt.Sprint(result), "%s, record %d", paths[i], j) {
						break
					}
				}
			}
		})
	}
}

// runThrough makes go run build for another machine, and start the program with a runner.
func runThrough(t *testing.T, goos, goarch, runner string) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go_"+goos+"_"+goarch+"_exec"), fmt.Appendf(nil, "#!/bin/sh\nexec %q \"$@\"\n", runner), 0o777))
	addToPath(t, dir)
	t.Setenv("GOOS", goos)
	t.Setenv("GOARCH", goarch)
}

// nearTests is a series of records like those in a model's tests, with noise on every number.
func nearTests(model *ir.Model) gentest.Case {
	var seeds []ir.TestRecord
	for _, test := range model.Tests {
		seeds = append(seeds, test.Records...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	noisy := func(x float64) float64 { return x * (1 + random.NormFloat64()/10) }
	c := gentest.Case{Model: model, Series: true}
	n := 300 // enough for a stream to warm up
	if model.Facts != nil {
		n = 20 // a search is slow under emulation
	}
	for i := range n {
		seed := seeds[i%len(seeds)]
		cells, signals := slices.Clone(seed.Cells), map[*ir.Variable][]float64{}
		for _, input := range model.Inputs {
			if input.Kind == ir.Number {
				cells[input.Given] = min(max(noisy(cells[input.Given]), input.Low), input.High)
			}
			for _, sample := range seed.Signals[input] {
				signals[input] = append(signals[input], noisy(sample))
			}
		}
		c.Records, c.Signals, c.Facts = append(c.Records, cells), append(c.Signals, signals), append(c.Facts, seed.Facts)
	}
	return c
}
