// Command process measures process networks with their default settings: accuracy
// and training time on public series, speed beside nearest-neighbour DTW, and how
// training grows with the number of series. Run it in bench/, with FZR_DATA set.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	seeds  = flag.Int("seeds", 5, "networks to train on each set")
	rounds = flag.Int("rounds", 3, "of each race; 0 for none")
	most   = flag.Int("most", 100_000, "generated series to train on; 0 for none")
)

type workshop struct{ timing.Workshop }

func main() { timing.Main(run) }

func run(in timing.Workshop) error {
	w := workshop{in}
	if data := os.Getenv("FZR_DATA"); data == "" {
		fmt.Println("FZR_DATA is not set, so the public series are left out")
	} else if err := w.public(data); err != nil {
		return err
	}
	return w.growth()
}

// growth trains on ten times more series at each step.
func (w workshop) growth() error {
	if err := errors.Join(w.Write("pulses.fzr", "input signal x\noutput label = process(x)\n"), w.writePulses("asked.csv", 2000, 0)); err != nil {
		return err
	}
	for count := 1000; count <= *most; count *= 10 {
		if err := w.writePulses("known.csv", count, 1); err != nil {
			return err
		}
		train := exec.Command(w.Command(), "train", "pulses.fzr", "known.csv", "-o", "trained.fzr")
		train.Dir = w.Dir
		start := time.Now()
		if out, err := train.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		took := time.Since(start).Seconds()
		accuracy, err := w.score("trained.fzr", "asked.csv", "accuracy")
		if err != nil {
			return err
		}
		ran, err := timing.Process(w.Dir, w.Command(), "run", "trained.fzr", "known.csv", "-o", "answers.csv")()
		if err != nil {
			return err
		}
		fmt.Printf("%7d series of %d samples: trained in %.1f s and %d MB, accuracy %.4f; fzr run takes %.2f s\n",
			count, pulseSamples, took, timing.PeakBytes(train.ProcessState)>>20, accuracy, ran)
	}
	return nil
}

const pulseSamples = 64

// writePulses writes noisy pulses of three shapes, which come at any time.
func (w workshop) writePulses(name string, count int, seed uint64) error {
	file, err := os.Create(w.Path(name))
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(seed, 1))
	fmt.Fprintln(out, "id,t,x,label")
	labels := strings.Fields("hump swing notch")
	for id := range count {
		at, class := 12+40*random.Float64(), id%len(labels)
		for t := range pulseSamples {
			u := (float64(t) - at) / 4
			shape := [...]float64{1, 2 * u, 2*u*u - 1}[class] * math.Exp(-u*u)
			fmt.Fprintf(out, "%d,%d,%.4f,%s\n", id, t, shape+0.3*random.NormFloat64(), labels[class])
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
