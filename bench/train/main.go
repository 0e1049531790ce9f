// Command train compares `fzr train` and `fzr induce` with scikit-learn's neural network
// and decision tree, on the same splits. Run it from the bench folder. FZR_DATA names a
// folder with tables/iris.csv, wine.csv and thyroid.csv; without it those are left out.
// The argument train or induce runs only that half. The argument tables compares induce
// with EBM and linear models on FZR_DATA's practice/tables, or on those that follow it,
// and million times it on as many rows.
//
// Times are processor seconds on one thread: fzr's whole process, and the network's fit
// alone. For their ratio, each takes the fewest epochs, doubling, that reach the worse of the
// two final scores.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed peer.py
var peerSource string

var (
	python = flag.String("python", "/usr/bin/python3", "an interpreter that has scikit-learn")
	timed  = flag.Int("timed", 1, "how many of the five splits of each task to time, from 1 up")
)

// A job is one split, with fzr's result on it.
type job struct {
	Train, Test, Measure string
	Ours                 float64
	Timed                bool
	command              []string
	seconds              float64
	unsupervised         float64
}

type peerResult struct{ Network, Tree, Seconds float64 }

type bench struct {
	timing.Workshop
	table *tabwriter.Writer
}

func main() { timing.Main(compare) }

func compare(w timing.Workshop) error {
	b := bench{w, tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	switch flag.Arg(0) {
	case "tables":
		return b.tables()
	case "million":
		return b.million()
	}
	if flag.Arg(0) != "induce" {
		if err := b.examples(); err != nil {
			return err
		}
	}
	if flag.Arg(0) != "train" {
		return b.induction()
	}
	return nil
}

// run calls fzr, and returns its output and its processor time.
func (b bench) run(args ...string) (string, float64, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(b.Command(), args...)
	cmd.Dir, cmd.Stderr, cmd.Env = b.Dir, &stderr, append(os.Environ(), "GOMAXPROCS=1")
	out, err := cmd.Output()
	if err != nil && len(out) == 0 { // score also fails for a record out of range, which counts as wrong
		return "", 0, fmt.Errorf("fzr %v: %w\n%s", args, err, &stderr)
	}
	return string(out), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), nil
}

// learn runs a job's command with some more flags, and scores the model on its test rows.
func (b bench) learn(j job, flags ...string) (score, seconds float64, err error) {
	if _, seconds, err = b.run(slices.Concat(j.command, flags, []string{"-o", "learned.fzr"})...); err != nil {
		return 0, 0, err
	}
	rows, _, err := b.run("score", "learned.fzr", j.Test, "--format", "csv")
	if err != nil {
		return 0, 0, err
	}
	score, err = timing.Measure(rows, j.Measure)
	return score, seconds, err
}

func (b bench) timeTo(j job, level float64) (float64, error) {
	for epochs := 1; epochs <= 16; epochs *= 2 {
		if score, seconds, err := b.learn(j, "--epochs", fmt.Sprint(epochs)); err != nil || score >= level {
			return min(seconds, j.seconds), err
		}
	}
	return j.seconds, nil
}

func (b bench) peer(input []byte, args ...string) ([]byte, error) {
	cmd := exec.Command(*python, append([]string{"-c", peerSource}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = b.Dir, bytes.NewReader(input), os.Stderr
	return cmd.Output()
}

func (b bench) peerResults(jobs []job) (results []peerResult, err error) {
	input, err := json.Marshal(jobs)
	if err != nil {
		return nil, err
	}
	out, err := b.peer(input, "fit")
	if err == nil {
		err = json.Unmarshal(out, &results)
	}
	return results, err
}

// report runs fzr and the peers on the jobs, and prints the mean scores and the median times.
func (b bench) report(name string, jobs []job) (err error) {
	for i, j := range jobs {
		if jobs[i].Ours, jobs[i].seconds, err = b.learn(j); err != nil {
			return err
		}
	}
	results, err := b.peerResults(jobs)
	if err != nil {
		return err
	}
	var ours, unsupervised, network, tree float64
	var times, ratios []float64
	for i, j := range jobs {
		share := 100 / float64(len(jobs))
		ours, unsupervised = ours+share*j.Ours, unsupervised+share*j.unsupervised
		network, tree = network+share*results[i].Network, tree+share*results[i].Tree
		if times = append(times, j.seconds); j.Timed {
			seconds, err := b.timeTo(j, min(j.Ours, results[i].Network))
			if err != nil {
				return err
			}
			ratios = append(ratios, results[i].Seconds/seconds)
		}
	}
	fmt.Fprintf(b.table, "%s\t%s\t%.2f\t%.2f\t%.2f\t%.3f\t%.1f", name, jobs[0].Measure, ours, network, tree, timing.Median(times), timing.Median(ratios))
	if unsupervised > 0 {
		fmt.Fprintf(b.table, "\t%.2f", unsupervised)
	}
	fmt.Fprintln(b.table)
	return nil
}

const columns = "\tmeasure, %\tfzr\tnetwork\ttree\tfzr's seconds\ttimes as fast"

// examples trains each on 1,000 rows and tests it on 20,000 others, for five seeds.
func (b bench) examples() error {
	if _, err := timing.Run("..", "go", "build", "-o", b.Dir, "./examples/simulate"); err != nil {
		return err
	}
	fmt.Fprintln(b.table, "train"+columns+"\tunsupervised")
	for _, name := range []string{"car", "pole", "ttest", "offc", "mackey_glass"} {
		var jobs []job
		for seed := range 5 {
			j, err := b.simulated(name, seed)
			if err != nil {
				return err
			}
			jobs = append(jobs, j)
		}
		if err := b.report(name, jobs); err != nil {
			return err
		}
	}
	return b.table.Flush()
}

func (b bench) simulated(name string, seed int) (job, error) {
	j := job{Train: fmt.Sprint(name, seed, ".csv"), Test: fmt.Sprint(name, seed, ".test.csv"), Measure: "r2", Timed: seed < *timed}
	model, pathErr := filepath.Abs(filepath.Join("..", "examples", name, name+".fzr"))
	_, trainErr := timing.Run(b.Dir, b.Path("simulate"), "-o", j.Train, "-seed", fmt.Sprint(seed+301), name)
	_, testErr := timing.Run(b.Dir, b.Path("simulate"), "-o", j.Test, "-seed", fmt.Sprint(seed+401), "-rows", "20000", name)
	j.command = []string{"train", model, j.Train}
	err := errors.Join(pathErr, trainErr, testErr)
	if err == nil && name != "mackey_glass" {
		j.Measure = "accuracy"
		j.unsupervised, _, err = b.learn(j, "--method", "competitive")
	}
	return j, err
}

// induction cross-validates in five folds.
func (b bench) induction() error {
	args, names := []string{"folds", b.Dir}, []string{"friedman1", "friedman3", "throw", "saturation"}
	regressions := len(names)
	if data := os.Getenv("FZR_DATA"); data != "" {
		args, names = append(args, filepath.Join(data, "tables")), append(names, "iris", "wine", "thyroid")
	}
	if _, err := b.peer(nil, args...); err != nil {
		return err
	}
	fmt.Fprintln(b.table, "induce"+columns)
	for i, name := range names {
		var jobs []job
		for fold := range 5 {
			stem := fmt.Sprint(name, ".", fold)
			j := job{Train: stem + ".train.csv", Test: stem + ".test.csv", Measure: "r2", Timed: fold < *timed}
			if i >= regressions {
				j.Measure = "balanced_accuracy"
			}
			j.command = []string{"induce", j.Train, "--target", "y"}
			jobs = append(jobs, j)
		}
		if err := b.report(name, jobs); err != nil {
			return err
		}
	}
	return b.table.Flush()
}
