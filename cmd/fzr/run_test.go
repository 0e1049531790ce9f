//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tipperPath = "../../examples/tipper/tipper.fzr"

// startRun starts fzr run on a pipe that stays open.
func startRun(t *testing.T, args ...string) (cmd *exec.Cmd, in io.WriteCloser, out io.ReadCloser, stderr *strings.Builder) {
	cmd, stderr = exec.CommandContext(t.Context(), "fzr", append([]string{"run", tipperPath, "-"}, args...)...), new(strings.Builder)
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err = cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = stderr
	require.NoError(t, cmd.Start())
	return cmd, in, out, stderr
}

func TestRunAnswersEachRecordAndEndsQuietlyOnAClosedPipe(t *testing.T) {
	for header, record := range map[string]string{"service,food\n": "5,5\n", "": `{"service":5,"food":5}` + "\n"} {
		cmd, in, out, stderr := startRun(t, "--format", "jsonl")
		fmt.Fprint(in, header)
		for range 3 {
			fmt.Fprint(in, record)
			line, err := bufio.NewReader(out).ReadString('\n')
			require.NoError(t, err)
			assert.JSONEq(t, `{"tip":15}`, line)
		}
		require.NoError(t, out.Close())
		fmt.Fprint(in, record)
		require.Error(t, cmd.Wait())
		assert.Empty(t, stderr.String())
	}
}

func TestAnInterruptedRunLeavesItsOutputFile(t *testing.T) {
	interruptRun(t, os.Interrupt)
	if !signal.Ignored(syscall.SIGHUP) {
		interruptRun(t, syscall.SIGHUP)
	}
}

func interruptRun(t *testing.T, by os.Signal) {
	path := filepath.Join(t.TempDir(), "tips.csv")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	cmd, in, _, _ := startRun(t, "-o", path)
	fmt.Fprint(in, "service,food\n", strings.Repeat("5,5\n", 50_000)) // more than a pipe holds, so fzr is reading
	require.NoError(t, cmd.Process.Signal(by))
	require.Error(t, cmd.Wait())
	if by == os.Interrupt && !signal.Ignored(by) {
		assert.Equal(t, "signal: interrupt", cmd.ProcessState.String(), "or a shell's loop would go on")
	} else {
		assert.Equal(t, 130, cmd.ProcessState.ExitCode())
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestRunDoesNotDependOnJobs(t *testing.T) {
	var data strings.Builder
	data.WriteString("id,service,food\n")
	for i := range 20_000 {
		fmt.Fprintf(&data, "%d,%v,%d\n", i%7, float64(i%101)/10, i%13) // a food of 12 is bad
	}
	stateful := filepath.Join(t.TempDir(), "sum.fzr")
	require.NoError(t, os.WriteFile(stateful, []byte("input food 0..10 { low, high }\noutput sum = previous(sum, 0) + food\n"), 0o600))
	for _, model := range []string{tipperPath, stateful} {
		var results []string
		for _, jobs := range []string{"1", "8"} {
			cmd, stderr := exec.CommandContext(t.Context(), "fzr", "run", model, "-", "--jobs", jobs), new(strings.Builder)
			cmd.Stdin, cmd.Stderr = strings.NewReader(data.String()), stderr
			out, err := cmd.Output()
			require.Error(t, err)
			assert.Equal(t, 20_001, strings.Count(string(out), "\n"))
			assert.Equal(t, mostRecordFaults, strings.Count(stderr.String(), "outside its range"))
			assert.Contains(t, stderr.String(), "1538 of 20000 records: bad")
			results = append(results, string(out)+stderr.String())
		}
		assert.Equal(t, results[0], results[1])
	}
}

// With --degrees each record is run on its own, and otherwise many at a time.
func TestRunSaysTheSameOfRecordsInBlocks(t *testing.T) {
	model := filepath.Join(t.TempDir(), "gap.fzr")
	require.NoError(t, os.WriteFile(model, []byte(`
		input x 0..10 { low = triangle(0, 2, 4), high = triangle(6, 8, 10) }
		output y 0..1 { low, high, default: 0.5 }
		output z = 1 / (x - 3)
		if x is low then y is high
		if x is high then y is low`), 0o600))
	data := "id,x\n"
	for i := range 300 { // with some that are clamped, fire nothing, or are bad in three ways
		data += fmt.Sprintf("r%d,%s\n", i, strings.Replace(fmt.Sprint(float64(i%47)/4), "7.25", "seven", 1))
	}
	run := func(args ...string) (rows []string, notes string) {
		cmd, stderr := exec.CommandContext(t.Context(), "fzr", append([]string{"run", model, "-"}, args...)...), new(strings.Builder)
		cmd.Stdin, cmd.Stderr = strings.NewReader(data), stderr
		out, err := cmd.Output()
		require.Error(t, err)
		for line := range strings.Lines(string(out)) {
			rows = append(rows, strings.Join(strings.Split(strings.TrimSpace(line), ",")[:3], ","))
		}
		return rows, stderr.String()
	}
	rows, notes := run()
	wantRows, wantNotes := run("--degrees")
	assert.Len(t, rows, 301)
	assert.Equal(t, wantRows, rows)
	assert.Equal(t, wantNotes, notes)
	for _, note := range []string{"clamped", "default applied", "outside its range", "not finite", "seven"} {
		assert.Contains(t, notes, note)
	}
}
