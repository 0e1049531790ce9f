// Command patterns times the patterns block beside RDKit, in CPU time on one
// thread, and prints Markdown. It checks that the answers agree.
//
//	apt-get install librdkit-dev g++
//	cd bench && FZR_DATA=path/to/data go run ./patterns
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds = flag.Int("rounds", 5, "alternating runs of each contender")
	only   = flag.String("only", "", "a regular expression for the parts to run: matching, common, large, learning")
	seed   = flag.Uint64("seed", 1, "for the generated classes and objects")
)

//go:embed harness
var harness embed.FS

func main() {
	flag.Parse()
	if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

func run(shop timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if os.Getenv("FZR_DATA") == "" {
		return errors.New("FZR_DATA must name the folder of test data")
	}
	w := &workshop{Workshop: shop}
	if err := w.prepare(); err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func() error
	}{{"matching", w.matching}, {"common", w.common}, {"large", w.large}, {"learning", w.learning}} {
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

func (w *workshop) prepare() (err error) {
	for name, list := range map[string]*[]object{"nci5k/alerts.jsonl": &w.alerts, "nci5k/objects.jsonl": &w.molecules, "mutag/objects.jsonl": &w.mutagens} {
		if *list, err = readObjects(name); err != nil {
			return err
		}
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
