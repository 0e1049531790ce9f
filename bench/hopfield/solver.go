package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-air/gini"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// A solver gives the command line for a file and a seed.
type solver struct {
	name    string
	command func(path string, seed int) []string
}

// solvers lists fzr first, on one thread like its peers.
func (b *bench) solvers() []solver {
	return []solver{
		{"fzr", func(path string, seed int) []string {
			return []string{b.Command(), "solve", "--jobs=1", fmt.Sprint("--seed=", seed), "--time=1h", path}
		}},
		{"clasp", func(path string, seed int) []string { return []string{"clasp", fmt.Sprint("--seed=", seed), path} }},
		{"CaDiCaL", func(path string, seed int) []string {
			return []string{"cadical", "-q", fmt.Sprint("--seed=", seed), path}
		}},
		{"gini", func(path string, _ int) []string { return []string{os.Args[0], "-gini", path} }},
	}
}

// byDefault is fzr with no flag, and so on all cores.
func (b *bench) byDefault() solver {
	return solver{"fzr", func(path string, _ int) []string { return []string{b.Command(), "solve", path} }}
}

func runGini(path string) {
	file, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	g, err := gini.NewDimacs(bufio.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(map[int]string{1: "s SATISFIABLE", -1: "s UNSATISFIABLE"}[g.Solve()])
}

// An answer is what a solver printed in the competitions' form.
type answer struct {
	status  string
	values  []string
	cost    uint64
	reached float64 // seconds until the last cost
	seconds float64
	process *os.ProcessState
}

func (a answer) satisfied() bool { return a.status == "SATISFIABLE" || a.status == "OPTIMUM FOUND" }

// ask runs a solver, and interrupts it at the time limit or once it reports the wanted cost, unless that is negative.
func ask(command []string, wanted int64) (a answer, err error) {
	ctx, interrupt := context.WithTimeout(context.Background(), *patience)
	defer interrupt()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.StdoutPipe()
	start := time.Now()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return a, err
	}
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 1<<30); lines.Scan(); {
		switch kind, rest, _ := strings.Cut(lines.Text(), " "); kind {
		case "s":
			a.status = rest
		case "v":
			a.values = append(a.values, strings.Fields(rest)...)
		case "o":
			a.reached = time.Since(start).Seconds()
			if a.cost, err = strconv.ParseUint(rest, 10, 64); err != nil || wanted >= 0 && a.cost <= uint64(wanted) {
				interrupt()
			}
		}
	}
	_ = cmd.Wait() // a solver's exit code is its answer
	a.seconds, a.process = time.Since(start).Seconds(), cmd.ProcessState
	return a, errors.Join(err, lines.Err())
}

// verify checks fzr's assignment and cost against the file's clauses.
func (a answer) verify(path string) error {
	file, err := parser.Load(path, nil)
	if err != nil {
		return err
	}
	problem := file.Statements[0].(*lang.Variable).Value.(*lang.Engine).Body.Statements[0].(*lang.Numbered)
	holds := func(literal int32) bool {
		atom := max(literal, -literal)
		if problem.Weights != nil {
			return (a.values[0][atom-1] == '1') == (literal > 0)
		}
		return a.values[atom-1] == strconv.Itoa(int(literal))
	}
	var cost uint64
	for i, literals := range problem.Clauses() {
		if slices.ContainsFunc(literals, holds) {
			continue
		}
		if cost += problem.Weight(i); problem.Weight(i) == lang.HardWeight {
			return fmt.Errorf("%s: the answer violates clause %d", path, i+1)
		}
	}
	if cost != a.cost {
		return fmt.Errorf("%s: the answer costs %d, not %d", path, cost, a.cost)
	}
	return nil
}

// solve asks a solver, and verifies the answer if that is fzr.
func (s solver) solve(path string, seed int, wanted uint64) (answer, error) {
	a, err := ask(s.command(path, seed), int64(wanted))
	if err == nil && s.name == "fzr" && a.satisfied() {
		err = a.verify(path)
	}
	return a, err
}
