package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// The large programs each print a total. Their peers' programs are written by hand, and lie beside them.

func scaled(n int) int { return max(1, int(float64(n)**scale)) }

// roads makes a million roads between random towns.
func roads(rng *rand.Rand, fact func(...any)) {
	towns := scaled(200_000)
	for i := range 5 * towns {
		fact("road", fmt.Sprint("n", i/5), fmt.Sprint("n", rng.IntN(towns)), 1+rng.IntN(1000))
	}
}

// islands makes a million edges, most of them in one component.
func islands(rng *rand.Rand, fact func(...any)) {
	nodes := scaled(500_000)
	for range 2 * nodes {
		fact("edge", rng.IntN(nodes), rng.IntN(nodes))
	}
}

// intervals makes 100,000 calls and as many outages. Each meets about ten of the others.
func intervals(rng *rand.Rand, fact func(...any)) {
	count := scaled(100_000)
	for i := range count {
		for _, relation := range []string{"call", "outage"} {
			start := rng.IntN(100 * count)
			fact(relation, i, start, start+int(500*rng.ExpFloat64()))
		}
	}
}

// prepareTotal is prepare for a program that has peers of its own.
func (p program) prepareTotal(w timing.Workshop, j job, source string) ([]*contender, error) {
	if err := errors.Join(os.Mkdir(j.dir, 0o777), p.writeFacts(j.dir), j.build(w.Command(), "total", source, "int(out.Total)")); err != nil {
		return nil, err
	}
	contenders := []*contender{
		{name: "fzr, generated", command: []string{j.path("total/driver"), j.dir}},
		{name: "fzr, interpreted", command: []string{w.Command(), "run", j.path("total.fzr"), "--facts", j.dir}},
	}
	for _, name := range p.peers {
		text, _ := sources.ReadFile("programs/" + name) // embedded
		peer, program := j.prologPeer, string(text)
		if path.Ext(name) == ".sql" {
			peer = j.sqlitePeer
		}
		c, err := peer(name, program)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	return contenders, nil
}

func (j job) prologPeer(name, program string) (*contender, error) {
	for _, r := range j.InputRelations() {
		program = fmt.Sprintf(":- dynamic(%s/%d).\n", r.Name, len(r.Columns)) + program
	}
	program += j.prologMain(name, "total(N)")
	return &contender{name: "swipl", isPeer: true, command: swipl(j.path(name))},
		cmp.Or(os.WriteFile(j.path(name), []byte(program), 0o666), j.writeAtoms(name+".facts.txt", "", prolog))
}

func (j job) sqlitePeer(name, query string) (*contender, error) {
	script := ".mode tabs\n"
	for _, r := range j.InputRelations() {
		var columns []string
		for _, column := range r.Columns {
			columns = append(columns, column.Name+" integer")
		}
		script += fmt.Sprintf("create table %s(%s);\n.import %q %[1]s\n", r.Name, strings.Join(columns, ", "), j.path(r.Name+".facts"))
	}
	return &contender{name: "sqlite3, " + strings.Split(name, ".")[1], isPeer: true, command: []string{"sqlite3", ":memory:", ".read " + j.path(name)}},
		os.WriteFile(j.path(name), []byte(script+query), 0o666)
}

// raceCores times fzr's contenders on one core and on several, in turn.
func raceCores(p program, contenders []*contender) error {
	for _, one := range contenders {
		if one.isPeer || strings.Contains(one.name, "sorted") {
			continue
		}
		many := &contender{name: one.name, command: one.command, cores: *cores}
		alone, err := one.count()
		shared, sharedErr := many.count()
		if err := cmp.Or(err, sharedErr); err != nil {
			return err
		} else if alone != shared {
			return fmt.Errorf("%s: %s counts %d on one core, and %d on %d", p.name, one.name, alone, shared, *cores)
		}
		for range *rounds {
			if err := errors.Join(one.time(0), many.time(0)); err != nil {
				return err
			}
		}
		fmt.Printf("| %s | %d | %s | %.3f | %.3f | %.2f |\n", p.name, alone, one.name, timing.Median(one.times), timing.Median(many.times), many.ratio(one))
	}
	return nil
}
