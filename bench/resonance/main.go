// Command resonance times the resonance engine, and prints Markdown.
//
//	apt-get install python3-sklearn
//	cd bench && FZR_DATA=path/to/data go run ./resonance
//
// Everything runs on one thread but the part named cores, which needs two idle ones:
//
//	go run ./resonance -only cores
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

var (
	rounds = flag.Int("rounds", 3, "alternating runs of each contender")
	only   = flag.String("only", "", "a regular expression for the parts to run: kernel, tree, birch, anomalies, cores")
	python = flag.String("python", "/usr/bin/python3", "one that has scikit-learn")
)

func main() {
	flag.Parse()
	if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

func run(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	for _, part := range []struct {
		name string
		run  func(timing.Workshop) error
	}{{"kernel", raceKernel}, {"tree", raceTree}, {"birch", raceBirch}, {"anomalies", raceAnomalies}, {"cores", raceCores}} {
		if wanted.MatchString(part.name) {
			if err := part.run(w); err != nil {
				return err
			}
			fmt.Println()
		}
	}
	return nil
}

// timed is a contender that takes the seconds of a call.
func timed(call func() error) timing.Contender {
	return func() (float64, error) {
		runtime.GC()
		start := clock()
		err := call()
		return (clock() - start).Seconds(), err
	}
}

// clock is the processor's time, which other programs hardly disturb, until cores
// are compared.
var clock = func() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:embed peers.py
var peers string

// peer is a contender in peers.py, which also reports a figure of its result.
func peer(figure *float64, args ...string) timing.Contender {
	return func() (seconds float64, err error) {
		out, err := timing.Run("", *python, append([]string{"-c", peers}, args...)...)
		if err == nil {
			_, err = fmt.Sscan(string(out), &seconds, figure)
		}
		return seconds, err
	}
}

// uniform is the paper's data.
func uniform(seed uint64, numbers int) []float64 {
	random, list := rand.New(rand.NewPCG(seed, 0)), make([]float64, numbers)
	for i := range list {
		list[i] = 1000 * (1 - random.Float64())
	}
	return list
}

const inputs, vectors = 10, 100_000

func paperSettings(mode resonance.Mode) resonance.Settings {
	return resonance.Settings{
		Inputs: make([]string, inputs), Mode: mode, Raw: true, Levels: 5, Vigilance: resonance.LevelVigilance(5), Limit: vectors,
	}
}

// learning is a contender that learns readings, and reports its categories.
func learning(mode resonance.Mode, readings []float64, jobs int, categories *int) timing.Contender {
	return timed(func() (err error) {
		*categories, err = resonance.Categorise(context.Background(), paperSettings(mode), readings, jobs)
		return err
	})
}
