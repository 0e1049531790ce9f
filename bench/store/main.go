// Command store measures examples/sharing/drive.fzr on a store of facts, loaded and generated,
// and through fzr run. It checks each answer against an oracle, and prints Markdown.
//
//	cd bench && go run ./store
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/conformance/drive"
)

var (
	size   = flag.Int("facts", 1_000_000, "in the store")
	checks = flag.Int("checks", 200_000, "requests, and rights to add and remove; at least 2,000")
)

var (
	//go:embed measure.go
	measureSource string
	//go:embed driver.go.txt
	driverSource string
)

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	model, err := filepath.Abs("../examples/sharing/drive.fzr")
	if err != nil {
		return err
	}
	if err := errors.Join(writeData(w), w.Write("measure.go", measureSource), w.Write("driver.go", driverSource)); err != nil {
		return err
	}
	fmt.Println("| | load | a check | its proof | changes a second | 99% of checks meanwhile | heap |\n|---|--:|--:|--:|--:|--:|--:|")
	if err := measure("loaded model", w.Dir, func() (subject, error) { return load(model, w.Path("facts")) }); err != nil {
		return err
	}
	if _, err := w.Fzr("build", model, "-o", "drive"); err != nil {
		return err
	}
	row, err := timing.Run(w.Dir, "go", "run", ".")
	if err != nil {
		return err
	}
	fmt.Print(string(row))
	return command(w, model)
}

func writeData(w timing.Workshop) error {
	world := drive.New(1, *size)
	oracle, held := drive.NewOracle(world.Facts), map[drive.Fact]bool{}
	for _, fact := range world.Facts {
		held[fact] = true
	}
	requests, rights := []byte("user,action,document,id\n"), []byte("relation,a,b\n")
	for _, r := range world.Requests(*checks) {
		requests = fmt.Appendf(requests, "%s,%s,%s,%d\n", r.User, r.Action, r.Document, map[bool]int{true: 1}[oracle.Allows(r)])
		if right := world.Right(); !held[right] {
			rights = fmt.Appendf(rights, "%s,%s,%s\n", right.Relation, right.A, right.B)
		}
	}
	few := bytes.Join(bytes.SplitN(requests, []byte("\n"), 102)[:101], []byte("\n"))
	return errors.Join(world.Write(w.Path("facts")), w.Write("requests.csv", string(requests)), w.Write("few.csv", string(few)), w.Write("rights.csv", string(rights)))
}

func load(path, dir string) (subject, error) {
	model, err := fzr.Load(path)
	if err != nil {
		return subject{}, err
	}
	store, err := model.ReadStore(context.Background(), dir, fzr.Reading{})
	if err != nil {
		return subject{}, err
	}
	model, err = model.With(fzr.Options{Store: store})
	record := func(r []string) fzr.Record { return fzr.Record{"user": r[0], "action": r[1], "document": r[2]} }
	return subject{
		check: func(r []string) (bool, error) {
			out, err := model.Eval(record(r))
			return out["allowed"] == 1.0, err
		},
		prove: func(r []string) error {
			_, err := model.Explain(record(r))
			return err
		},
		change: func(right []string, add bool) error {
			facts := []fzr.Fact{fzr.NewFact(right[0], right[1], right[2])}
			if add {
				return store.Apply(fzr.Change{Add: facts})
			}
			return store.Apply(fzr.Change{Remove: facts})
		},
	}, err
}

// command takes the processor time of a hundred requests from that of all.
func command(w timing.Workshop, model string) error {
	var spent []time.Duration
	var peak int64
	timing.ForgetPeak()
	for _, requests := range []string{"few.csv", "requests.csv"} {
		cmd := exec.Command(w.Command(), "run", model, w.Path(requests), "--facts", w.Path("facts"), "--jobs", "1")
		out, err := cmd.Output()
		if err != nil {
			return err
		}
		if strings.Contains(string(out), "0,1") || strings.Contains(string(out), "1,0") { // the id is the oracle's answer
			return errors.New("fzr run: an answer differs from the oracle's")
		}
		spent, peak = append(spent, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()), timing.PeakBytes(cmd.ProcessState)
	}
	fmt.Printf("| `fzr run` | %.2f s | %.1f µs | | | | %d MB at most, in all |\n", spent[0].Seconds(), float64(spent[1]-spent[0])/1e3/float64(*checks-100), peak/1e6)
	return nil
}
