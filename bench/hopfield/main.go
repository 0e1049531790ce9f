// Command hopfield times fzr solve beside clasp, clingo, CaDiCaL, gini and CBC, checks its
// answers, and prints Markdown.
//
//	apt-get install clasp gringo cadical coinor-cbc
//	cd bench && FZR_DATA=path/to/data go run ./hopfield
//
// The parts uf250, cnf, wcnf and proofs need FZR_DATA; the others generate their problems.
package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	parts    = flag.String("parts", "uf250,cnf,wcnf,flips,million,generated,proofs,impossible,knapsack,tasks", "the tables to make")
	seeds    = flag.Int("seeds", 3, "runs of each problem")
	every    = flag.Int("every", 1, "take every nth file of uf250")
	seed     = flag.Uint64("seed", 1, "for the generated problems")
	patience = flag.Duration("time", 10*time.Second, "the limit of one run")
	budget   = flag.Int("cpu", 2, "the CPU seconds of one run, in the parts proofs and tasks")
	earlier  = flag.String("earlier", "", "another fzr command, for the part steady")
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
		"flips": timeFlips, "proofs": b.raceProofs, "impossible": b.timeImpossible,
		"knapsack": b.checkKnapsacks, "tasks": b.raceTasks, "steady": b.raceEarlier,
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

// raceUF250 takes each solver's time on a one-clause file as its start-up.
func (b *bench) raceUF250() error {
	paths, _ := filepath.Glob(b.data + "/satlib/uf250-stripped/*.cnf") // the pattern is sound
	if len(paths) == 0 {
		return fmt.Errorf("there is no uf250 in %s", b.data)
	}
	trivial := b.Path("trivial.cnf")
	if err := os.WriteFile(trivial, []byte("p cnf 1 1\n1 0\n"), 0o666); err != nil {
		return err
	}
	solvers := b.solvers()
	whole, startUp := make([][]float64, len(solvers)), make([][]float64, len(solvers))
	for seed := 1; seed <= *seeds; seed++ {
		for some := range slices.Chunk(paths, *every) {
			for i, s := range solvers {
				idle, err := s.solve(trivial, seed, 0)
				if err != nil {
					return err
				}
				a, err := s.solve(some[0], seed, 0)
				if err != nil || !a.satisfied() && a.seconds < patience.Seconds() {
					return fmt.Errorf("%s on %s says %q: %w", s.name, some[0], a.status, err)
				}
				whole[i], startUp[i] = append(whole[i], a.seconds), append(startUp[i], idle.seconds)
			}
		}
	}
	net := func(i int) float64 { return timing.Median(whole[i]) - timing.Median(startUp[i]) }
	fmt.Println("| solver | median ms | start-up ms | net ms | times fzr's |\n|---|---|---|---|---|")
	for i, s := range solvers {
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f |\n", s.name, 1e3*timing.Median(whole[i]), 1e3*timing.Median(startUp[i]), 1e3*net(i), net(i)/net(0))
	}
	return nil
}

// expected reads the path and one other column of a folder's expected.tsv.
func (b *bench) expected(folder, column string) (rows [][2]string, err error) {
	file, err := os.Open(filepath.Join(b.data, folder, "expected.tsv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	table, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range table[1:] {
		rows = append(rows, [2]string{filepath.Join(b.data, folder, row[0]), row[slices.Index(table[0], column)]})
	}
	return rows, nil
}

// checkCNF runs fzr with its defaults.
func (b *bench) checkCNF() error {
	fzr := b.byDefault()
	fmt.Println("| folder | satisfiable, solved | slowest s | unsatisfiable, not called satisfiable |\n|---|---|---|---|")
	for _, folder := range []string{"satlib", "flat"} {
		rows, err := b.expected(folder, "status")
		if err != nil {
			return err
		}
		counts, slowest := map[bool]int{}, 0.0
		for _, row := range rows {
			a, err := fzr.solve(row[0], 1, 0)
			if err != nil || a.satisfied() != (row[1] == "SATISFIABLE") {
				return fmt.Errorf("%s is %s, but fzr says %s: %w", row[0], row[1], a.status, err)
			}
			if counts[a.satisfied()]++; a.satisfied() {
				slowest = max(slowest, a.seconds)
			}
		}
		fmt.Printf("| %s | %d | %.2f | %d |\n", folder, counts[true], slowest, counts[false])
	}
	return nil
}

func (b *bench) checkWCNF() error {
	rows, err := b.expected("maxsat", "optimum")
	if err != nil {
		return err
	}
	fmt.Println("| file | optimum | seconds to it, worst of the seeds |\n|---|---|---|")
	for _, row := range rows {
		optimum, err := strconv.ParseUint(row[1], 10, 64)
		if err != nil {
			return err
		}
		slowest := 0.0
		for seed := 1; seed <= *seeds; seed++ {
			a, err := b.solvers()[0].solve(row[0], seed, optimum)
			if err != nil || !a.satisfied() || a.cost != optimum {
				return fmt.Errorf("%s: fzr says %s at cost %d, not %d: %w", row[0], a.status, a.cost, optimum, err)
			}
			slowest = max(slowest, a.reached)
		}
		fmt.Printf("| %s | %d | %.3f |\n", filepath.Base(row[0]), optimum, slowest)
	}
	return nil
}
