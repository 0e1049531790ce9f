// Command hopfield times fzr solve beside clasp, CaDiCaL and gini, checks its
// answers, and prints Markdown.
//
//	apt-get install clasp cadical
//	cd bench && FZR_DATA=path/to/data go run ./hopfield
//
// The parts uf250, cnf and wcnf need FZR_DATA; the others generate their problems.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	parts    = flag.String("parts", "uf250,cnf,wcnf,flips,million,generated", "the tables to make")
	seeds    = flag.Int("seeds", 3, "runs of each problem")
	every    = flag.Int("every", 1, "take every nth file of uf250")
	seed     = flag.Uint64("seed", 1, "for the generated problems")
	patience = flag.Duration("time", 10*time.Second, "the limit of one run")
	giniFile = flag.String("gini", "", "solve this file with gini, and exit")
)

func main() {
	if flag.Parse(); *giniFile != "" {
		runGini(*giniFile)
	} else if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

// A bench is a workshop, and the folder of the public problems.
type bench struct {
	timing.Workshop
	data string
}

func run(w timing.Workshop) error {
	b := &bench{w, filepath.Join(os.Getenv("FZR_DATA"), "clauses")}
	tables := map[string]func() error{
		"uf250": b.raceUF250, "cnf": b.checkCNF, "wcnf": b.checkWCNF,
		"million": b.weighMillion, "generated": b.raceGenerated,
		"flips": timeFlips,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if tables[part] == nil {
			return fmt.Errorf("there is no part %q", part)
		}
		fmt.Printf("\n## %s\n\n", part)
		if err := tables[part](); err != nil {
			return err
		}
	}
	return nil
}
