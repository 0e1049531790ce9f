package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// limited ends a command once it has spent its CPU seconds, so a busy machine favours nobody.
func limited(command ...string) []string {
	return append([]string{"sh", "-c", fmt.Sprintf(`ulimit -t %d; exec "$@"`, *budget), "sh"}, command...)
}

func cpuSeconds(p *os.ProcessState) float64 { return (p.UserTime() + p.SystemTime()).Seconds() }

// raceProofs takes the structured files, in the forms that clasp reads. An answer to a .cnf is its proof.
func (b *bench) raceProofs() error {
	var paths []string
	for _, pattern := range []string{"../practice/*sat/*cnf", "maxsat/*.wcnf", "maxsat/converted/*.old.wcnf"} {
		found, _ := filepath.Glob(filepath.Join(b.data, pattern)) // the pattern is sound
		paths = append(paths, found...)
	}
	names := []string{"fzr", "clasp", "clasp usc", "CaDiCaL"}
	commands := [][]string{{b.Command(), "solve", "--jobs=1", "--time=1h"}, {"clasp"}, {"clasp", "--opt-strategy=usc"}, {"cadical", "-q"}}
	best, proofs, files := make([]int, len(names)), make([]int, len(names)), 0
	fmt.Printf("| file | %s |\n|---|---|---|---|---|\n", strings.Join(names, " | "))
	for _, path := range paths {
		if text, err := os.ReadFile(path); err != nil {
			return err
		} else if !strings.Contains("\n"+string(text), "\np ") {
			continue
		}
		files++
		fmt.Print("| ", filepath.Base(path))
		weighted, costs := strings.HasSuffix(path, ".wcnf"), slices.Repeat([]uint64{math.MaxUint64}, len(names))
		for i, command := range commands {
			if weighted && names[i] == "CaDiCaL" {
				fmt.Print(" | ")
				continue
			}
			a, err := ask(limited(append(command, path)...), -1)
			if err == nil && i == 0 && a.satisfied() {
				err = a.verify(path)
			}
			if err != nil {
				return err
			}
			proved := a.status == "OPTIMUM FOUND" || a.status == "UNSATISFIABLE" || !weighted && a.satisfied()
			if fmt.Print(" | "); a.reached > 0 {
				fmt.Print(a.cost, ", ")
			}
			if a.reached > 0 || proved {
				costs[i] = a.cost
			}
			if !proved {
				fmt.Print("unproved")
				continue
			}
			proofs[i]++
			fmt.Printf("%.2f s", cpuSeconds(a.process))
		}
		fmt.Println(" |")
		for i, cost := range costs {
			if cost == slices.Min(costs) && cost < math.MaxUint64 {
				best[i]++
			}
		}
	}
	for i, name := range names {
		fmt.Printf("\n%s has the best result on %d of %d files, and %d proofs.", name, best[i], files, proofs[i])
	}
	fmt.Println()
	return nil
}
