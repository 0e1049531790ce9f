package deploy_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/examples/internal/site"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

// TestEnginesAgreeAcrossMachines compares the generated packages of all the example
// models, bit for bit, with themselves on other kinds of machine.
func TestEnginesAgreeAcrossMachines(t *testing.T) {
	slow(t, "compile every example for arm64 and WebAssembly")
	paths, err := filepath.Glob("../*/*.fzr")
	require.NoError(t, err)
	var cases []gentest.Case
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		switch filepath.ToSlash(path) {
		case "../network/network.fzr": // it is untrained
			continue
		case "../network/trained.fzr": // it has all the engines
			source = append(source, simulatedTests()...)
		}
		file, err := parser.Read(path, bytes.NewReader(source), nil)
		require.NoError(t, err)
		require.NoError(t, parser.Resolve(file, parser.FromDisk(nil)))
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
				assert.True(t, slices.ContainsFunc(results, func(r gentest.Result) bool { return r.Fault == "" }), "%v", results[0])
				for j, result := range results { // as text, since NaN equals nothing
					if !assert.Equal(t, fmt.Sprint(native[i][j]), fmt.Sprint(result), "%s, record %d", cases[i].Model.File.Source.Path, j) {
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

// simulatedTests spells runs of the network's simulator as tests of its model.
func simulatedTests() (text []byte) {
	for i, run := range site.Runs(3, 200) {
		text = fmt.Appendf(text, "test \"run %d\" {\ngiven host = %q, budget = %d, latency = %s", i, run.Host, run.Budget, strings.ReplaceAll(fmt.Sprint(run.Latency), " ", ", "))
		text = fmt.Appendf(text, ", cpu = %v, memory = %v, iowait = %v, traffic = %v, requests = %v, errors = %v", run.CPU, run.Memory, run.IOWait, run.Traffic, run.Requests, run.Errors)
		for _, fact := range run.Facts {
			text = fmt.Appendf(text, `, %s("%s")`, fact[0], strings.Join(fact[1:], `", "`))
		}
		text = fmt.Appendf(text, "\nexpect budget = %d\n}\n", run.Budget)
	}
	return text
}

// nearTests is a series of records like those in a model's tests, with noise on every number.
func nearTests(model *plan.Model) gentest.Case {
	var seeds []plan.TestRecord
	for _, test := range model.Tests {
		seeds = append(seeds, test.Records...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	noisy := func(x float64) float64 { return x * (1 + random.NormFloat64()/10) }
	c := gentest.Case{Model: model, Series: true}
	n := 300 // enough for a stream to warm up
	if model.Facts != nil {
		n = max(20, len(seeds)) // a search is slow under emulation
	}
	for i := range n {
		seed := seeds[i%len(seeds)]
		cells, signals := slices.Clone(seed.Cells), map[*plan.Variable][]float64{}
		for _, input := range model.Inputs {
			if input.Kind == plan.Number {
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
