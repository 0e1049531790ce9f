// Command serve compares checks on examples/sharing/drive.fzr with OPA's and OpenFGA's as Go
// libraries, and fzr serve with OPA's server. It holds each answer to an oracle, and prints
// Markdown. It is a module of its own, since those peers take minutes to compile.
//
//	cd bench/serve && go run .
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/conformance/drive"
)

var (
	size     = flag.Int("facts", 1_000_000, "in the store")
	requests = flag.Int("requests", 20_000, "in each round; OpenFGA gets a hundredth of them")
	rounds   = flag.Int("rounds", 5, "of each contender")
	withFGA  = flag.Bool("openfga", true, "also measure OpenFGA, which takes long to load")
)

const modelPath = "../examples/sharing/drive.fzr"

// A trial is a request with the oracle's answer.
type trial struct {
	drive.Request
	allowed bool
}

type checker func(drive.Request) (bool, error)

func main() {
	if err := os.Chdir(".."); err != nil {
		log.Fatal(err)
	}
	timing.Main(run)
}

func run(w timing.Workshop) error {
	world := drive.New(1, *size)
	oracle := drive.NewOracle(world.Facts)
	var trials []trial
	for _, r := range world.Requests(*requests * (*rounds + 1)) {
		trials = append(trials, trial{r, oracle.Allows(r)})
	}
	if err := errors.Join(world.Write(w.Path("facts")), writeOPAData(w, world)); err != nil {
		return err
	}
	if err := compareLibraries(w, world, trials); err != nil {
		return err
	}
	debug.FreeOSMemory()
	return compareServers(w, trials)
}

// inRounds gives each round fresh trials, after some that only warm up.
func inRounds(trials []trial, each int, round func([]trial) (float64, error)) timing.Contender {
	warm := false
	return func() (float64, error) {
		if !warm {
			if _, err := round(trials[len(trials)-max(each/10, 1):]); err != nil {
				return 0, err
			}
			warm = true
		}
		now := trials[:each]
		trials = trials[each:]
		return round(now)
	}
}

func compareLibraries(w timing.Workshop, world *drive.World, trials []trial) error {
	type library struct {
		name string
		open func(timing.Workshop, *drive.World) (checker, error)
		each int
	}
	libraries := []library{{"fzr, loaded", openFzr, *requests}, {"OPA", openOPA, *requests}}
	if *withFGA {
		libraries = append(libraries, library{"OpenFGA on SQLite", openFGA, max(*requests/100, 1)})
	}
	var contenders []timing.Contender
	for _, l := range libraries {
		check, err := l.open(w, world)
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		contenders = append(contenders, inRounds(trials, l.each, func(trials []trial) (float64, error) {
			var times []float64
			for _, t := range trials {
				start := time.Now()
				allowed, err := check(t.Request)
				if times = append(times, time.Since(start).Seconds()); err != nil || allowed != t.allowed {
					return 0, errors.Join(fmt.Errorf("%s differs from the oracle on %v", l.name, t), err)
				}
			}
			return timing.Median(times), nil
		}))
	}
	times, ratios, err := timing.Race(*rounds, contenders...)
	if err != nil {
		return err
	}
	fmt.Println("| library | a check | fzr is faster by |\n|---|--:|--:|")
	for i, l := range libraries {
		fmt.Printf("| %s | %.1f µs | %.1f× |\n", l.name, times[i]*1e6, 1/ratios[i])
	}
	return nil
}

func openFzr(w timing.Workshop, _ *drive.World) (checker, error) {
	model, err := fzr.Load(modelPath)
	if err != nil {
		return nil, err
	}
	store, err := model.ReadStore(context.Background(), w.Path("facts"), fzr.Reading{})
	if err != nil {
		return nil, err
	}
	model, err = model.With(fzr.Options{Store: store})
	return func(r drive.Request) (bool, error) {
		out, err := model.Eval(fzr.Record{"user": r.User, "action": r.Action, "document": r.Document})
		return out["allowed"] == 1.0, err
	}, err
}
