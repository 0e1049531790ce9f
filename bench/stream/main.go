// Command stream pipes rows through fzr run, and prints Markdown: the most memory that it
// held for a tenth of the rows, and for all. Memory is measured only on Linux.
//
//	cd bench && go run ./stream
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rows = flag.Int("rows", 100_000_000, "in the longest streams")
	only = flag.String("only", "", "a regular expression for the streams to run")
)

const (
	tipper = "input x, y 0..10 { low, medium, high }\noutput tip 0..30 { low, high }\n" +
		"if x is low or y is low then tip is low\nif x is not low then tip is high\n"
	smoother = "input x, y\noutput level = (x + y + previous(level, 0)) / 2\n"
	learner  = "input x, y\noutput state = resonance(x, y) { learn: online }\n"
	trusted  = "input user: name\ninput relation vouches(voucher, other)\noutput trusted = vouches(root, user)\n"
)

// A stream's row has # for its id, and ? for a random number in 0..10.
type stream struct {
	name, model, header, row string
	share                    int // of the rows, as a divisor, for what is slow or must grow
	ids                      int // 0 for ever new ones
	flags                    []string
	exit                     int
}

var streams = []stream{
	{name: "rules, new ids", model: tipper, header: "id,x,y\n", row: "#,?,?\n", share: 1},
	{name: "online learning with --state, new ids", model: learner, header: "id,x,y\n", row: "#,?,?\n", share: 1, flags: []string{"--state", "state"}},
	{name: "previous, 1,000 ids", model: smoother, header: "id,x,y\n", row: "#,?,?\n", share: 10, ids: 1000},
	{name: "JSON Lines, new keys", model: tipper, row: `{"x":?,"y":?,"k#":1}` + "\n", share: 10},
	{name: "a table", model: tipper, header: "x,y\n", row: "?,?\n", share: 10, flags: []string{"--format", "table"}},
	{name: "bad records", model: tipper, header: "x,y\n", row: "?,bad#\n", share: 10, exit: 1},
	{name: "facts, new names", model: trusted, row: `{"user":"u#","facts":[["vouches","root","u#"],["other#","a"]]}` + "\n", share: 10},
	{name: "previous, new ids", model: smoother, header: "id,x,y\n", row: "#,?,?\n", share: 10},
	{name: "signals, new ids", model: "input signal x\ninput y\noutput z = y\n", header: "id,t,x,y\n", row: "#,0,?,1\n", share: 10},
}

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Println("| stream | rows | MB for a tenth | MB for all | CPU seconds |\n|---|---|---|---|---|")
	for _, s := range streams {
		if !wanted.MatchString(s.name) {
			continue
		}
		n := *rows / s.share
		tenth, err := s.pipe(w, n/10)
		if err != nil {
			return err
		}
		all, err := s.pipe(w, n)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %d | %.0f |\n", s.name, n, timing.PeakBytes(tenth)>>20, timing.PeakBytes(all)>>20, (all.UserTime() + all.SystemTime()).Seconds())
	}
	return nil
}

// pipe runs fzr on n rows, and checks that each is answered.
func (s stream) pipe(w timing.Workshop, n int) (*os.ProcessState, error) {
	dir, err := os.MkdirTemp(w.Dir, "run") // without the state that an earlier run kept
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "model.fzr"), []byte(s.model), 0o666); err != nil {
		return nil, err
	}
	var answered lineCounter
	var stderr strings.Builder
	cmd := exec.Command(w.Command(), append([]string{"run", "model.fzr", "-"}, s.flags...)...)
	cmd.Dir, cmd.Stdout = dir, &answered
	if s.exit == 0 {
		cmd.Stderr = &stderr
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	err = errors.Join(s.write(stdin, n), stdin.Close(), cmd.Wait())
	if cmd.ProcessState.ExitCode() != s.exit || int(answered) < n {
		return nil, errors.Join(fmt.Errorf("%s: %d of %d rows came out\n%.2000s", s.name, answered, n, &stderr), err)
	}
	return cmd.ProcessState, nil
}

func (s stream) write(to io.Writer, n int) error {
	out, random := bufio.NewWriterSize(to, 64<<10), rand.New(rand.NewPCG(1, 1))
	row := []byte(s.header)
	for id := range n {
		if s.ids > 0 {
			id %= s.ids
		}
		for _, c := range []byte(s.row) {
			switch c {
			case '#':
				row = strconv.AppendInt(row, int64(id), 10)
			case '?':
				row = append(strconv.AppendInt(row, random.Int64N(100_000), 10), "e-4"...)
			default:
				row = append(row, c)
			}
		}
		if _, err := out.Write(row); err != nil {
			return err
		}
		row = row[:0]
	}
	return out.Flush()
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
