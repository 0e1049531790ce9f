package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// cells trains on BBBP with default options, and then cross-validates on MUTAG.
func (w *workshop) cells() error {
	const repeats = 10 // of the training objects, to time an answer
	bbbp, err := filepath.Abs(filepath.Join(os.Getenv("FZR_DATA"), "practice", "objects", "BBBP"))
	if err != nil {
		return err
	}
	_, training, _, err := w.measure("train", bbbp+".fzr", bbbp+".train.jsonl.gz", "--jobs", "1", "-o", "bbbp.fzr")
	if err != nil {
		return err
	}
	source, err := os.ReadFile(w.Path("bbbp.fzr"))
	objects, unread := timing.Unzipped(bbbp + ".train.jsonl.gz")
	if err = errors.Join(err, unread, w.Write("many.jsonl", strings.Repeat(objects, repeats))); err != nil {
		return err
	}
	_, answering, _, err := w.measure("run", "bbbp.fzr", "many.jsonl", "--jobs", "1")
	if err != nil {
		return err
	}
	scores, _, _, err := w.measure("score", "bbbp.fzr", bbbp+".test.jsonl.gz", "--format", "csv")
	accuracy, noAccuracy := timing.Measure(scores, "accuracy")
	auc, noAUC := timing.Measure(scores, "auc")
	if err = errors.Join(err, noAccuracy, noAUC); err != nil {
		return err
	}
	fmt.Println("| BBBP, one thread | accuracy | AUC | weights | kB | seconds to train | µs an answer |\n|---|--:|--:|--:|--:|--:|--:|")
	fmt.Printf("| fzr | %.3f | %.3f | %d | %d | %.1f | %.0f |\n", accuracy, auc, strings.Count(string(source), " with "), len(source)/1000,
		training, 1e6*answering/float64(repeats*strings.Count(objects, "\n")))
	return w.crossValidate("auto")
}

// cliques counts them in a dense random graph, as a whole process.
func (w *workshop) cliques() error {
	const nodes, density = 150, 0.4
	if err := w.Write("dense/e.facts", randomEdges(w.random, nodes, density)); err != nil {
		return err
	}
	fmt.Printf("| cliques in %d nodes, of density %g | embeddings | seconds |\n|--:|--:|--:|\n", nodes, density)
	for _, size := range []int{6, 10} {
		var literals []string
		for b := range size {
			for a := range b {
				literals = append(literals, fmt.Sprintf("e(V%d, V%d)", a, b))
			}
		}
		if err := w.Write("clique.fzr", "input relation e(a, b) symmetric\noutput k = patterns {\n  m :- "+strings.Join(literals, ", ")+"\n}\n"); err != nil {
			return err
		}
		out, seconds, _, err := w.measure("match", "clique.fzr", "--facts", "dense", "--count", "--format", "csv") // fails unless proved
		if err != nil {
			return err
		}
		_, count, found := strings.Cut(strings.TrimSpace(out), "\nm,")
		if !found {
			count = "0"
		}
		fmt.Printf("| %d | %s | %.3f |\n", size, count, seconds)
	}
	return nil
}

func randomEdges(random *rand.Rand, nodes int, density float64) string {
	var out strings.Builder
	for b := range nodes {
		for a := range b {
			if random.Float64() < density {
				fmt.Fprintf(&out, "n%d\tn%d\n", a, b)
			}
		}
	}
	return out.String()
}
