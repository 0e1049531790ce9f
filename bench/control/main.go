// Command control times the tuning of examples/tank, beside SciPy's differential evolution on
// its three gains. Run it in bench/.
package main

import (
	"context"
	_ "embed" // for the peer
	"flag"
	"fmt"
	"path/filepath"
	"strconv"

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

func run(w timing.Workshop) error {
	folder, err := filepath.Abs("../examples/tank")
	if err != nil {
		return err
	}
	var costs, times, peerCosts, peerTimes []float64
	for seed := 1; seed <= *seeds; seed++ {
		seconds, err := timing.Process(folder, w.Command(), "train", "tank.fzr", "targets.csv", "--minimise", "itae", "--steps", "400",
			"--seed", strconv.Itoa(seed), "-o", w.Path("tuned.fzr"))()
		if err != nil {
			return err
		}
		cost, err := meanITAE(w.Path("tuned.fzr"))
		if err != nil {
			return err
		}
		printed, err := timing.Run(w.Dir, *python, "-c", peerSource, strconv.Itoa(seed))
		if err != nil {
			return err
		}
		var peerCost, peerSeconds float64
		if _, err := fmt.Sscan(string(printed), &peerCost, &peerSeconds); err != nil {
			return err
		}
		fmt.Printf("seed %d: fzr %.3f in %.2f s, SciPy %.3f in %.2f s\n", seed, cost, seconds, peerCost, peerSeconds)
		costs, times, peerCosts, peerTimes = append(costs, cost), append(times, seconds), append(peerCosts, peerCost), append(peerTimes, peerSeconds)
	}
	fmt.Printf("median: fzr %.3f in %.2f s, SciPy %.3f in %.2f s\n", timing.Median(costs), timing.Median(times), timing.Median(peerCosts), timing.Median(peerTimes))
	return nil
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
