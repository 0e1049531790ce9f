// Command patterns times the patterns block beside RDKit, in CPU time on one
// thread, and prints Markdown. It checks that the answers agree.
//
//	apt-get install librdkit-dev g++
//	cd bench && FZR_DATA=path/to/data go run ./patterns
package main

import (
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds = flag.Int("rounds", 5, "alternating runs of each contender")
	only   = flag.String("only", "", "a regular expression for the parts to run: matching, common, large, cliques, cells, learning")
	seed   = flag.Uint64("seed", 1, "for the generated classes and objects")
)

//go:embed harness
var harness embed.FS

func main() { timing.Main(run) }

func run(shop timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if os.Getenv("FZR_DATA") == "" {
		return errors.New("FZR_DATA must name the folder of test data")
	}
	w := &workshop{Workshop: shop}
	if err := w.prepare(wanted.MatchString("matching") || wanted.MatchString("common")); err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func() error
	}{{"matching", w.matching}, {"common", w.common}, {"large", w.large}, {"cliques", w.cliques}, {"cells", w.cells}, {"learning", w.learning}} {
		if !wanted.MatchString(part.name) {
			continue
		}
		w.random = rand.New(rand.NewPCG(*seed, 5))
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		fmt.Println()
	}
	return nil
}

// A workshop has the peer beside the fzr command, and the data.
type workshop struct {
	timing.Workshop
	random                      *rand.Rand
	alerts, molecules, mutagens []object
}

func (w *workshop) prepare(needsPeer bool) (err error) {
	for name, list := range map[string]*[]object{"nci5k/alerts.jsonl": &w.alerts, "nci5k/objects.jsonl": &w.molecules, "mutag/objects.jsonl": &w.mutagens} {
		if *list, err = readObjects(name); err != nil {
			return err
		}
	}
	if !needsPeer {
		return nil
	}
	source, _ := harness.ReadFile("harness/peer.cpp") // embedded
	if err := w.Write("peer.cpp", string(source)); err != nil {
		return err
	}
	_, err = timing.Run(w.Dir, "g++", "-O2", "-w", "-I/usr/include/rdkit", "peer.cpp", "-o", "peer",
		"-lRDKitFMCS", "-lRDKitFingerprints", "-lRDKitSubstructMatch", "-lRDKitGraphMol", "-lRDKitDataStructs", "-lRDKitRDGeneral")
	return err
}

func (w *workshop) writeAll(files map[string]string) (err error) {
	for name, text := range files {
		err = errors.Join(err, w.Write(name, text))
	}
	return err
}

// measure runs the command, and returns what it prints, its CPU seconds and its peak megabytes.
func (w *workshop) measure(args ...string) (out string, seconds, megabytes float64, err error) {
	cmd := exec.Command(w.Command(), args...)
	cmd.Dir = w.Dir
	timing.ForgetPeak()
	text, err := cmd.Output()
	if err != nil {
		return "", 0, 0, fmt.Errorf("fzr %v: %w", args, err)
	}
	return string(text), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), float64(timing.PeakBytes(cmd.ProcessState)) / (1 << 20), nil
}

const rings = `input relation pays(from, to, amount: number)
output kind = patterns {
  three :- pays(A, B, X), pays(B, C, Y), pays(C, A, Z)
  four :- pays(A, B, W), pays(B, C, X), pays(C, D, Y), pays(D, A, Z), W > 5000, X > 0.9 * W
}
`

// large times one object of growing size, as a whole process.
func (w *workshop) large() error {
	fmt.Println("| rings of payments in one object | embeddings | seconds | MB |\n|--:|---|--:|--:|")
	for _, count := range []int{100_000, 300_000, 1_000_000} {
		if err := w.writeAll(map[string]string{"rings.fzr": rings, "bank/pays.facts": payments(w.random, count)}); err != nil {
			return err
		}
		out, seconds, megabytes, err := w.measure("match", "rings.fzr", "--facts", "bank", "--count")
		if err != nil {
			return err
		}
		fmt.Printf("| %d facts | %s | %.2f | %.0f |\n", count, strings.Join(strings.Fields(out)[1:], " "), seconds, megabytes)
	}
	return nil
}

// learning times the method of stored examples, and scores it on as many repeats of MUTAG's folds as there are rounds.
func (w *workshop) learning() error {
	labelled := w.molecules[:4000]
	for i := range labelled {
		labelled[i].Class = []string{"even", "odd"}[len(labelled[i].Facts)%2]
	}
	fmt.Println("| training, one thread | seconds | MB | ms to classify an unseen object |\n|---|--:|--:|--:|")
	for _, sets := range [][2][]object{{w.mutagens, w.molecules[4800:]}, {labelled, w.molecules[4800:]}} {
		seconds, megabytes, err := w.train("levels", sets[0], sets[1])
		if err != nil {
			return err
		}
		_, classifying, _, err := w.measure("run", "trained.fzr", "test.jsonl", "--jobs", "1")
		if err != nil {
			return err
		}
		fmt.Printf("| %d objects | %.1f | %.0f | %.1f |\n", len(sets[0]), seconds, megabytes, 1000*classifying/float64(len(sets[1])))
	}
	return w.crossValidate("levels")
}

func (w *workshop) train(method string, examples, tests []object) (seconds, megabytes float64, err error) {
	err = w.writeAll(map[string]string{
		"untrained.fzr": asModel("match: fuzzy", nil, examples), "train.jsonl": asJSONLines(examples), "test.jsonl": asJSONLines(tests),
	})
	if err != nil {
		return 0, 0, err
	}
	_, seconds, megabytes, err = w.measure("train", "untrained.fzr", "train.jsonl", "--target", "class", "--method", method, "--jobs", "1", "-o", "trained.fzr")
	return seconds, megabytes, err
}

func (w *workshop) crossValidate(method string) error {
	var supplied struct{ Folds [][]int }
	text, err := os.ReadFile(dataPath("mutag/folds.json"))
	if err = errors.Join(err, json.Unmarshal(text, &supplied)); err != nil {
		return err
	}
	right, all := 0, 0
	for _, folds := range supplied.Folds[:min(*rounds, len(supplied.Folds))] {
		for fold := range 10 {
			sets := map[bool][]object{}
			for i, o := range w.mutagens {
				sets[folds[i] == fold] = append(sets[folds[i] == fold], o)
			}
			if _, _, err := w.train(method, sets[false], sets[true]); err != nil {
				return err
			}
			out, err := w.Fzr("run", "trained.fzr", "test.jsonl", "--format", "csv")
			if err != nil {
				return err
			}
			for _, o := range sets[true] {
				right, all = right+strings.Count(string(out), "\n"+o.ID+","+o.Class+"\n"), all+1
			}
		}
	}
	fmt.Printf("\nAccuracy on MUTAG's folds, by the method %s: %.1f%% of %d answers.\n", method, 100*float64(right)/float64(all), all)
	return nil
}
