// Command control times the tuning of examples/tank, beside SciPy's differential evolution on
// its three gains. Run it in bench/.
package main

import (
	"context"
	_ "embed" // for the peer
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	seeds  = flag.Int("seeds", 9, "how many to tune with")
	python = flag.String("python", "/usr/bin/python3", "an interpreter that has SciPy")
)

//go:embed peer.py
var peerSource string

func main() { timing.Main(run) }

// A result is the mean ITAE that a search reached, and its seconds.
type result struct{ cost, wall, cpu float64 }

func run(w timing.Workshop) error {
	for _, c := range []struct {
		name string
		tune func(seed string) (result, error)
	}{
		{"fzr", func(seed string) (result, error) { return byFzr(w, seed) }},
		{"fzr, 30 epochs", func(seed string) (result, error) { return byFzr(w, seed, "--epochs", "30") }},
		{"SciPy", bySciPy},
	} {
		var costs, walls, cpus []float64
		for seed := 1; seed <= *seeds; seed++ {
			r, err := c.tune(strconv.Itoa(seed))
			if err != nil {
				return err
			}
			costs, walls, cpus = append(costs, r.cost), append(walls, r.wall), append(cpus, r.cpu)
		}
		fmt.Printf("%s: mean ITAE %.3f, at worst %.3f, in %.2f s and %.2f s of CPU\n", c.name, timing.Median(costs), slices.Max(costs), timing.Median(walls), timing.Median(cpus))
	}
	return nil
}

// byFzr times the whole command.
func byFzr(w timing.Workshop, seed string, flags ...string) (r result, err error) {
	args := []string{"train", "tank.fzr", "targets.csv", "--minimise", "itae", "--steps", "400", "--seed", seed, "-o", w.Path("tuned.fzr")}
	cmd, start := exec.Command(w.Command(), append(args, flags...)...), time.Now()
	cmd.Dir = "../examples/tank"
	if printed, err := cmd.CombinedOutput(); err != nil {
		return r, fmt.Errorf("%w: %s", err, printed)
	}
	r.wall, r.cpu = time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	r.cost, err = meanITAE(w.Path("tuned.fzr"))
	return r, err
}

// bySciPy times the search alone.
func bySciPy(seed string) (r result, err error) {
	printed, err := timing.Run(".", *python, "-c", peerSource, seed)
	if err == nil {
		_, err = fmt.Sscan(string(printed), &r.cost, &r.wall, &r.cpu)
	}
	return r, err
}

func meanITAE(path string) (mean float64, err error) {
	model, err := fzr.Load(path)
	if err != nil {
		return 0, err
	}
	for _, target := range []float64{0.5, 1, 1.5} {
		out, err := model.Simulate(context.Background(), fzr.Record{"target": target}, 400)
		if err != nil {
			return 0, err
		}
		mean += out["itae"].(float64) / 3
	}
	return mean, nil
}
