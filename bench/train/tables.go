package main

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed tables.py
var tablesSource string

var short = flag.Bool("short", false, "with the argument tables, leave out --rules 20 and the generated code")

// A table is a public set, with figures that were measured on its splits: the score and the processor
// seconds of InterpretML's EBM with 1 bag and 10 pairs, and the score of fzr at commit 6e6fd9e.
type table struct {
	name, target, kind       string
	ebm, ebmSeconds, release float64
}

var tables = []table{
	{"titanic", "Survived", "classes", 0.814, 0.7, 0.756},
	{"german", "default", "classes", 0.764, 0.5, 0.729},
	{"letter", "letter", "classes", 0, 0, 0.299},
	{"concrete", "strength", "numbers", 0.934, 2.8, 0.895},
	{"abalone", "rings", "numbers", 0.573, 0.8, 0.582},
	{"wine_white", "quality", "numbers", 0.374, 0.9, 0.315},
	{"california", "median_house_value", "numbers", 0.817, 14, 0.761},
	{"bike_time", "cnt", "numbers", 0.882, 3.4, 0.860},
}

// An outcome is the means over a table's folds, and the longest model.
type outcome struct {
	score, loss, seconds float64
	lines                int
}

func (b bench) induceTable(t table, folds int, flags ...string) (o outcome, err error) {
	for fold := range folds {
		stem := fmt.Sprint(t.name, ".", fold)
		_, seconds, err := b.run(append([]string{"induce", stem + ".train.csv", "--target", t.target, "--as", t.kind, "-o", "model.fzr"}, flags...)...)
		if err != nil {
			return o, err
		}
		rows, _, runErr := b.run("score", "model.fzr", stem+".test.csv", "--format", "csv")
		source, readErr := os.ReadFile(b.Path("model.fzr"))
		score, scoreErr := timing.Measure(rows, map[string]string{"classes": "accuracy", "numbers": "r2"}[t.kind])
		if err := cmp.Or(runErr, readErr, scoreErr); err != nil {
			return o, err
		}
		loss, _ := timing.Measure(rows, "log_loss") // a number has none
		n := float64(folds)
		o = outcome{o.score + score/n, o.loss + loss/n, o.seconds + seconds/n, max(o.lines, strings.Count(string(source), "\n"))}
	}
	return o, nil
}

func (b bench) tables() error {
	if os.Getenv("FZR_DATA") == "" {
		return errors.New("FZR_DATA must name a folder with practice/tables")
	}
	fmt.Fprintln(b.table, "table\tfzr\tEBM\tlinear\tlog-loss\tlinear's\tlines\tseconds\t20 rules\trelease\tns a row\tHGB's\ttimes as fast")
	var lead, seconds, theirs, compared float64
	for _, t := range tables {
		if flag.NArg() > 1 && !slices.Contains(flag.Args(), t.name) {
			continue
		}
		var peers struct {
			Folds                       int
			Linear, LinearLoss, Boosted float64
		}
		out, err := timing.Run(b.Dir, *python, "-c", tablesSource, filepath.Join(os.Getenv("FZR_DATA"), "practice", "tables"), t.name, t.target, t.kind)
		if err := cmp.Or(err, json.Unmarshal(out, &peers)); err != nil {
			return err
		}
		o, err := b.induceTable(t, peers.Folds)
		limited, nanoseconds := outcome{score: math.NaN()}, math.NaN()
		if err == nil && !*short && peers.Boosted > 0 {
			nanoseconds, err = b.timeGenerated(t)
		}
		if err == nil && !*short {
			limited, err = b.induceTable(t, peers.Folds, "--rules", "20")
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(b.table, "%s\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%d\t%.2f\t%.3f\t%.3f\t%.0f\t%.0f\t%.1f\n", t.name, o.score, t.ebm, peers.Linear,
			o.loss, peers.LinearLoss, o.lines, o.seconds, limited.score, t.release, nanoseconds, 1e9*peers.Boosted, 1e9*peers.Boosted/nanoseconds)
		if t.ebm > 0 {
			lead, seconds, theirs, compared = lead+o.score-t.ebm, seconds+o.seconds, theirs+t.ebmSeconds, compared+1
		}
	}
	err := b.table.Flush()
	fmt.Printf("against EBM: %+.2f points on average, in %.1f times less processor time\n", 100*lead/compared, theirs/seconds)
	return err
}

// driver prints the nanoseconds of a row in the quickest pass over a file.
const driver = `package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"generated/model"
)

var kept model.Output

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	file, err := os.Open(os.Args[1])
	must(err)
	var rows []model.Input
	for lines := json.NewDecoder(file); lines.More(); {
		var in model.Input
		must(lines.Decode(&in))
		rows = append(rows, in)
	}
	best := time.Hour
	for pass := 0; pass < 50; pass++ {
		start := time.Now()
		for _, in := range rows {
			kept, err = model.Eval(in)
			must(err)
		}
		best = min(best, time.Since(start))
	}
	fmt.Print(float64(best) / float64(len(rows)))
}
`

// timeGenerated times the model that was induced last.
func (b bench) timeGenerated(t table) (float64, error) {
	_, err := b.Fzr("build", "model.fzr", "-o", "model", "--without", "explain,batch")
	if err := cmp.Or(err, b.Write("driver/main.go", driver)); err != nil {
		return 0, err
	}
	out, err := timing.Run(b.Dir, "go", "run", "./driver", t.name+".jsonl")
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(out), 64)
}

// million induces from a million rows of 20 columns, of which 16 matter, with three pairs.
func (b bench) million() error {
	const rows, columns = 1_000_000, 20
	file, err := os.Create(b.Path("million.csv"))
	if err != nil {
		return err
	}
	out, random, x := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2)), make([]float64, columns)
	for i := range columns {
		fmt.Fprintf(out, "%c,", 'a'+i)
	}
	fmt.Fprintln(out, "y")
	for range rows {
		y := random.NormFloat64()
		for i := range x {
			if x[i] = random.NormFloat64(); i < 16 {
				y += math.Sin(x[i] * float64(1+i%3))
			}
			fmt.Fprintf(out, "%.4f,", x[i])
		}
		fmt.Fprintf(out, "%.4f\n", y+x[0]*x[1]+math.Abs(x[2]-x[3])+slices.Max(x[4:6]))
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		return err
	}
	cmd := exec.Command(b.Command(), "induce", "million.csv", "--target", "y", "-o", "million.fzr")
	cmd.Dir, cmd.Stderr = b.Dir, os.Stderr
	timing.ForgetPeak()
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	fmt.Printf("a million rows: %.1f processor seconds, and %d MB\n", (state.UserTime() + state.SystemTime()).Seconds(), timing.PeakBytes(state)>>20)
	return nil
}
