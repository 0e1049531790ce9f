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
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

var (
	rounds = flag.Int("rounds", 3, "alternating runs of each contender")
	only   = flag.String("only", "", "a regular expression for the parts to run: kernel, tree, birch, anomalies, groups, cores")
	python = flag.String("python", "/usr/bin/python3", "one that has scikit-learn")
)

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	for _, part := range []struct {
		name string
		run  func(timing.Workshop) error
	}{{"kernel", raceKernel}, {"tree", raceTree}, {"birch", raceBirch}, {"anomalies", raceAnomalies}, {"groups", findGroups}, {"cores", raceCores}} {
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
var clock = timing.Spent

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

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

func raceKernel(timing.Workshop) error {
	const prototypes, queries = 512, 2000
	fmt.Println("| components | plain loop, ns a prototype | kernel | × |\n|--:|--:|--:|--:|")
	for _, width := range []int{10, 64, 256} {
		all, asked := uniform(1, prototypes*width), uniform(2, queries*width)
		var bank resonance.Bank
		for z := range slices.Chunk(all, width) {
			bank.Add(z, 0)
		}
		var sums [2]float64
		searching := func(sum *float64, best func(u []float64) (int, float64)) timing.Contender {
			return timed(func() error {
				for u := range slices.Chunk(asked, width) {
					index, score := best(u)
					*sum += float64(index) + score
				}
				return nil
			})
		}
		times, ratios, err := timing.Race(*rounds, searching(&sums[0], func(u []float64) (index int, best float64) {
			for j := range prototypes {
				if score := dot(u, all[j*width:]); score > best {
					index, best = j, score
				}
			}
			return index, best
		}), searching(&sums[1], bank.Best))
		if err != nil {
			return err
		}
		if sums[0] != sums[1] {
			return fmt.Errorf("the kernel and the loop disagree at width %d", width)
		}
		fmt.Printf("| %d | %.2f | %.2f | %.1f |\n", width, times[0]*1e9/prototypes/queries, times[1]*1e9/prototypes/queries, ratios[1])
	}
	return nil
}

// plainFlat is flat ART-2 as one loop over the categories, which makes the paper's
// vigilance test only for one that would beat the best so far.
func plainFlat(readings []float64, rho float64) (categories int) {
	const c, d = 0.1, 0.9
	var weights, squares []float64
	u := make([]float64, inputs)
	for reading := range slices.Chunk(readings, inputs) {
		length := math.Sqrt(dot(reading, reading))
		for i, x := range reading {
			u[i] = x / length
		}
		winner, best := len(squares), -1.0
		for j, square := range squares {
			score := dot(u, weights[j*inputs:])
			if y, k := d*score, d*d*square; score > best && math.Sqrt((1+c)*(1+c)+2*c*(1+c)*y+c*c*k) >= rho*(1+c*math.Sqrt(1+2*y+k)) {
				winner, best = j, score
			}
		}
		if winner == len(squares) {
			weights, squares = append(weights, make([]float64, inputs)...), append(squares, 0)
		}
		z := weights[winner*inputs:][:inputs]
		for i := range z {
			z[i] += d * (1 - d) * (u[i]/(1-d) - z[i])
		}
		squares[winner] = dot(z, z)
	}
	return len(squares)
}

func raceTree(timing.Workshop) error {
	readings := uniform(1, vectors*inputs)
	var categories [3]int
	times, ratios, err := timing.Race(*rounds, learning(resonance.Tree, readings, 1, &categories[0]), learning(resonance.Flat, readings, 1, &categories[1]),
		timed(func() error {
			categories[2] = plainFlat(readings, resonance.LevelVigilance(5))
			return nil
		}))
	if err != nil {
		return err
	}
	if categories[1] != categories[2] {
		return fmt.Errorf("the flat networks disagree: %d and %d categories", categories[1], categories[2])
	}
	fmt.Println("| 100,000 vectors | categories | µs a vector | the tree is faster by |\n|---|--:|--:|--:|")
	for i, name := range []string{"tree", "flat", "flat, as a plain loop"} {
		fmt.Printf("| %s | %d | %.2f | %.1f |\n", name, categories[i], times[i]*1e6/vectors, 1/ratios[i])
	}
	return nil
}

func raceBirch(w timing.Workshop) error {
	const threshold = "0.135" // gives about as many leaves as the tree has
	readings, path := uniform(1, vectors*inputs), w.Path("vectors")
	data, err := binary.Append(nil, binary.LittleEndian, readings)
	if err == nil {
		err = w.Write("vectors", string(data))
	}
	if err != nil {
		return err
	}
	leaves, categories := 0.0, 0
	times, ratios, err := timing.Race(*rounds, peer(&leaves, "birch", path, threshold), learning(resonance.Tree, readings, 1, &categories))
	if err != nil {
		return err
	}
	fmt.Println("| 100,000 vectors | leaves | µs a vector | × |\n|---|--:|--:|--:|")
	fmt.Printf("| Birch | %.0f | %.2f | 1 |\n| tree | %d | %.2f | %.1f |\n", leaves, times[0]*1e6/vectors, categories, times[1]*1e6/vectors, ratios[1])
	return nil
}
