//go:build unix

package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/safefile"
)

var kills = flag.Int("kills", 6, "how often TestCrashes kills each command")

// A writer is a command that replaces what an earlier one wrote in the folder out.
type writer struct {
	earlier, command string
	fileByFile       bool // each file counts alone
}

var writers = []writer{
	{earlier: "train tree.fzr a.csv -o out/m.fzr", command: "train flat.fzr b.csv -o out/m.fzr"},
	{earlier: "induce a.csv --target y -o out/m.fzr", command: "induce - --target y --rules 2 -o out/m.fzr"},
	{earlier: "build old/m.fzr -o out", command: "build new/m.fzr -o out"},
	{earlier: "convert old/m.fzr -o out/m.fzr", command: "convert new/m.fzr -o out/m.fzr"},
	{earlier: "run live.fzr a.csv --state out/state", command: "run live.fzr b.csv --state out/state"},
	{earlier: "run live.fzr a.csv --state out/state -o out/rows.csv", command: "run live.fzr b.csv --state out/state -o out/rows.csv", fileByFile: true},
	{command: "fmt -w out", fileByFile: true},
}

// A site is a folder with models and data, in which commands are run.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	s := site{t, t.TempDir()}
	tipper, err := os.ReadFile("../../examples/tipper/tipper.fzr")
	require.NoError(t, err)
	files := map[string]string{
		"tree.fzr":  "input x, y\noutput state = resonance(x, y) { mode: tree }\n",
		"flat.fzr":  "input x, y\noutput state = resonance(x, y) { mode: flat }\n",
		"live.fzr":  "input x, y\noutput state = resonance(x, y) { learn: online, warmup: 20 }\n",
		"old/m.fzr": "input x\noutput y = 2 * x\n", "new/m.fzr": string(tipper),
		"a.csv": "x,y\n", "b.csv": "x,y\n",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		files["a.csv"] += fmt.Sprintf("%.3f,%.3f\n", 1+random.Float64(), 1+random.Float64())
		files["b.csv"] += fmt.Sprintf("%.3f,%.3f\n", 1+random.Float64(), 1+3*random.Float64())
	}
	s.write(".", files)
	return s
}

func (s site) write(folder string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(s.dir, folder, name)
		require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(s, os.WriteFile(path, []byte(content), 0o666))
	}
}

// command gives fzr some arguments, after a shell has run the prelude. Its stdin is b.csv.
func (s site) command(prelude, args string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "sh", "-c", prelude+"\nexec fzr <b.csv "+args)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "TMPDIR="+filepath.Join(s.dir, "out"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (s site) run(args string) {
	out, err := s.command("", args).CombinedOutput()
	require.NoError(s, err, "%s", out)
}

func (s site) litter() []string {
	paths, _ := filepath.Glob(filepath.Join(s.dir, "out", ".*")) // the pattern is sound
	return paths
}

// outputs reads the folder out, but for its hidden files.
func (s site) outputs() map[string]string {
	files := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(s.dir, "out", "[^.]*"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(s, err)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

func (s site) restore(files map[string]string) {
	for name := range s.outputs() {
		require.NoError(s, os.Remove(filepath.Join(s.dir, "out", name)))
	}
	s.write("out", files)
}

// prepare returns the outputs before and after a writer, and how long it takes.
func (s site) prepare(w writer) (before, after map[string]string, took time.Duration) {
	require.NoError(s, os.Mkdir(filepath.Join(s.dir, "out"), 0o777))
	if w.earlier != "" {
		s.run(w.earlier)
	} else {
		untidy := strings.Repeat("// a comment\n", 100) + "input  x\noutput y=x\n"
		s.write("out", map[string]string{"a.fzr": untidy, "b.fzr": untidy, "c.fzr": untidy})
	}
	before, start := s.outputs(), time.Now()
	s.run(w.command)
	after, took = s.outputs(), time.Since(start)
	require.NotEqual(s, before, after)
	return before, after, took
}

// requireSound allows the old files or the new, or a mixture that cannot be used.
func (s site) requireSound(w writer, before, after map[string]string) {
	now := s.outputs()
	holds := func(files map[string]string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return now[name] != files[name] })
	}
	for name := range before {
		require.True(s, now[name] == before[name] || now[name] == after[name], "%s is neither old nor new", name)
	}
	require.True(s, w.fileByFile || holds(before) || holds(after) || now[barrierName] != "", "old and new are mixed")
}

func TestCrashes(t *testing.T) {
	for _, w := range writers {
		t.Run(w.command, func(t *testing.T) {
			t.Parallel()
			s, random := newSite(t), rand.New(rand.NewPCG(1, 1))
			before, after, took := s.prepare(w)
			for i := range *kills {
				s.restore(before)
				cmd, old := s.command("", w.command), s.litter()
				require.NoError(t, cmd.Start())
				pause := took
				if i%3 > 0 { // writing is a small part of the time, so aim at it
					for end := time.Now().Add(2 * took); slices.Equal(old, s.litter()) && time.Now().Before(end); {
						time.Sleep(50 * time.Microsecond)
					}
					pause = 4 * time.Millisecond
				}
				time.Sleep(time.Duration(random.Float64() * float64(pause)))
				_ = cmd.Process.Kill() // it may have ended
				if cmd.Wait() == nil {
					require.Equal(t, after, s.outputs())
				}
				s.requireSound(w, before, after)
				require.LessOrEqual(t, len(s.litter()), len(after)+1, "litter piles up")
			}
			s.restore(before)
			s.run(w.command)
			assert.Equal(t, after, s.outputs())
			assert.Empty(t, s.litter())
		})
	}
}

func TestFullDisk(t *testing.T) {
	for _, w := range writers {
		t.Run(w.command, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			before, after, _ := s.prepare(w)
			for _, blocks := range []int{0, 1, 24} {
				s.restore(before)
				cmd := s.command(fmt.Sprint("ulimit -f ", blocks), w.command)
				out, err := cmd.CombinedOutput()
				assert.Empty(t, s.litter())
				if err == nil {
					require.Equal(t, after, s.outputs())
					continue
				}
				assert.Equal(t, 1, cmd.ProcessState.ExitCode())
				assert.Contains(t, string(out), "too large")
				if s.requireSound(w, before, after); !w.fileByFile {
					assert.Equal(t, before, s.outputs())
				}
			}
		})
	}
}

func TestResultsThatAreLostFail(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	reader, closed, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer closed.Close()
	for _, args := range []string{
		"run old/m.fzr a.csv", "run live.fzr a.csv --state state", "explain old/m.fzr x=1", "fmt old/m.fzr", "test -v new",
		"convert old/m.fzr -o -", "score old/m.fzr a.csv", "induce a.csv --clusters 2 -o -", "version", "show new/m.fzr", "doc", "repl old/m.fzr <<END\nx = 1\nEND\n",
	} {
		full := s.command("ulimit -f 0; exec >full", args)
		out, _ := full.CombinedOutput()
		assert.Equal(t, 1, full.ProcessState.ExitCode(), args)
		assert.Contains(t, string(out), "too large", args)

		piped := s.command("", args)
		piped.Stdout = closed
		require.EqualError(t, piped.Run(), "signal: broken pipe", args)
	}
	assert.NoFileExists(t, filepath.Join(s.dir, "state"), "it is ahead of the rows")
}

func TestStdoutByNameIsAppendedTo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("out", map[string]string{"log": "earlier\n"})
	s.run("run old/m.fzr x=1 -o /dev/stdout >>out/log")
	assert.Equal(t, "earlier\ny\n2\n", s.outputs()["log"])
}

func TestUnfinishedPackageDoesNotCompile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run("build old/m.fzr -o out")
	built, dir := s.outputs(), filepath.Join(s.dir, "out")
	model := safefile.Content{Path: filepath.Join(dir, "fzr_model.go"), Bytes: []byte(built["fzr_model.go"])}
	require.Error(t, (&folder{path: dir}).update([]safefile.Content{model}, []string{filepath.Join(dir, "absent")}, "out"))

	s.write(".", map[string]string{"go.mod": "module example\n\ngo 1.21\n"})
	compile := exec.CommandContext(t.Context(), "go", "build", ".")
	compile.Dir = dir
	out, _ := compile.CombinedOutput()
	assert.Contains(t, string(out), "fzr build did not finish")
	require.Error(t, s.command("", "build old/m.fzr -o out --check").Run())
	s.run("build old/m.fzr -o out")
	assert.Equal(t, built, s.outputs())
}
