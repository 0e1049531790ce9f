package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// The peer gets fewer rows, since it would take minutes over a million.
const ourRows, peerRows = 1_000_000, 30_000

// raceCommands times whole processes, from a file to a file.
func (w *workshop) raceCommands(paths []string) error {
	fmt.Println("| model | fuzzylite, rows/s | `fzr run`, rows/s | ratio |\n|---|--:|--:|--:|")
	for _, path := range paths {
		if err := w.writeTables(path); err != nil {
			return err
		}
		perRow := func(rows float64, program string, args ...string) timing.Contender {
			return func() (float64, error) {
				seconds, err := timing.Process(w.Dir, program, args...)()
				return seconds / rows, err
			}
		}
		times, ratios, err := timing.Race(min(*rounds, 3),
			perRow(peerRows, "fuzzylite", "-i", "peer.fll", "-of", "fld", "-d", "rows.fld", "-o", "out.fld"),
			perRow(ourRows, w.Command(), "run", path, "rows.csv", "-o", "out.csv"))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.0f | %.0f× |\n", nameOf(path), 1/times[0], 1/times[1], ratios[1])
	}
	return nil
}

func (w *workshop) writeTables(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	model, err := fzr.Parse(path, source)
	if err != nil {
		return err
	}
	var names []string
	for _, input := range model.Inputs() {
		names = append(names, input.Name)
	}
	var rows []byte
	peerEnd := 0
	for i, cell := range randomRows(model, ourRows) {
		rows = append(strconv.AppendFloat(rows, cell, 'f', 6, 64), ',')
		if (i+1)%len(names) == 0 {
			rows[len(rows)-1] = '\n'
		}
		if i+1 == peerRows*len(names) {
			peerEnd = len(rows)
		}
	}
	return errors.Join(
		w.Write("peer.fll", atResolution100(source)),
		w.Write("rows.fld", strings.ReplaceAll(string(rows[:peerEnd]), ",", " ")),
		w.Write("rows.csv", strings.Join(names, ",")+"\n"+string(rows)),
	)
}

func atResolution100(fll []byte) string {
	return regexp.MustCompile(`Centroid \d+`).ReplaceAllString(string(fll), "Centroid 100")
}

// largeModel has a rule for each of so many combinations of six inputs' terms.
func largeModel(terms, rules int) string {
	var text strings.Builder
	names := []string{"t0", "t1", "t2", "t3", "t4", "t5", "t6"}
	// A new comment keeps the package out of Go's build cache.
	fmt.Fprintf(&text, "// %v\ninput a, b, c, d, e, f 0..4 { %s }\n", time.Now(), strings.Join(names[:terms], ", "))
	fmt.Fprintf(&text, "output y 0..6 { %s }\n", strings.Join(names, ", "))
	for i := range rules {
		d := fmt.Sprintf("%06s", strconv.FormatInt(int64(i), terms))
		fmt.Fprintf(&text, "if a is t%c and b is t%c and c is t%c and d is t%c and e is t%c and f is t%c then y is t%d\n",
			d[0], d[1], d[2], d[3], d[4], d[5], i*i%7)
	}
	return text.String()
}

// raceStarts times whole processes that load a model and evaluate one record.
func (w *workshop) raceStarts() error {
	tipper, err := os.ReadFile("../examples/tipper/tipper.fzr")
	if err != nil {
		return err
	}
	fmt.Println("| one record | fuzzylite, ms | `fzr run` of the .fll | of the .fzr |\n|---|--:|--:|--:|")
	for _, job := range []struct {
		name, source, header, row string
		rounds                    int
	}{
		{"tipper", string(tipper), "service food", "2 1", 10 * *rounds},
		{"20,000 rules", largeModel(6, 20_000), "a b c d e f", "1.2 0.4 3.3 2.1 1.7 0.2", *rounds},
	} {
		table := strings.ReplaceAll(job.header+"\n"+job.row+"\n", " ", ",")
		if err := errors.Join(w.Write("start.fzr", job.source), w.Write("one.fld", job.row+"\n"), w.Write("one.csv", table)); err != nil {
			return err
		}
		if _, err := w.Fzr("convert", "start.fzr", "-o", "start.fll"); err != nil {
			return err
		}
		fll, err := os.ReadFile(w.Path("start.fll"))
		if err := errors.Join(err, w.Write("start.fll", atResolution100(fll))); err != nil {
			return err
		}
		times, ratios, err := timing.Race(job.rounds,
			timing.Process(w.Dir, "fuzzylite", "-i", "start.fll", "-of", "fld", "-d", "one.fld"),
			timing.Process(w.Dir, w.Command(), "run", "start.fll", "one.csv"),
			timing.Process(w.Dir, w.Command(), "run", "start.fzr", "one.csv"))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.1f | %.1f ms, %.1f× | %.1f ms, %.1f× |\n", job.name, 1e3*times[0], 1e3*times[1], ratios[1], 1e3*times[2], ratios[2])
	}
	return nil
}

// timeLarge times the commands on a grid of 15,625 rules.
func (w *workshop) timeLarge() error {
	if err := w.Write("large.fzr", largeModel(5, 15_625)); err != nil {
		return err
	}
	fmt.Println("| command | seconds |\n|---|--:|")
	for _, job := range []struct {
		rounds  int
		command string
	}{
		{3, "fzr check large.fzr"},
		{3, "fzr run large.fzr a=1.2 b=0.4 c=3.3 d=2.1 e=1.7 f=0.2"},
		{1, "fzr build large.fzr -o large"},
		{1, "go build ./large"},
	} {
		words := strings.Fields(job.command)
		if words[0] == "fzr" {
			words[0] = w.Command()
		}
		times, _, err := timing.Race(job.rounds, timing.Process(w.Dir, words[0], words[1:]...))
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %.3f |\n", job.command, times[0])
	}
	return nil
}
