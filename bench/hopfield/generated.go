package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// A problem is a DIMACS file in the making.
type problem struct {
	name           string
	atoms, clauses int
	weighted       bool
	body           bytes.Buffer
	random         *rand.Rand
}

const top = 1 << 30 // clasp takes no greater weights

func newProblem(name string, atoms int, weighted bool) *problem {
	return &problem{name: name, atoms: atoms, weighted: weighted, random: rand.New(rand.NewPCG(*seed, uint64(atoms)))}
}

func (p *problem) add(weight int, literals ...int) {
	if p.clauses++; p.weighted {
		fmt.Fprint(&p.body, weight, " ")
	}
	for _, literal := range literals {
		fmt.Fprint(&p.body, literal, " ")
	}
	p.body.WriteString("0\n")
}

func (p *problem) write(dir string) (path string, err error) {
	path, header := filepath.Join(dir, "problem.cnf"), fmt.Sprintln("p cnf", p.atoms, p.clauses)
	if p.weighted {
		path, header = filepath.Join(dir, "problem.wcnf"), fmt.Sprintln("p wcnf", p.atoms, p.clauses, top)
	}
	return path, os.WriteFile(path, append([]byte(header), p.body.Bytes()...), 0o666)
}

func (p *problem) randomClause(width int) (literals []int) {
	for len(literals) < width {
		if atom := 1 + p.random.IntN(p.atoms); !slices.Contains(literals, atom) && !slices.Contains(literals, -atom) {
			literals = append(literals, atom*(2*p.random.IntN(2)-1))
		}
	}
	return literals
}

func randomSAT(width, atoms, hard, soft int) *problem {
	p := newProblem(fmt.Sprintf("%d-SAT, %d atoms, %d hard, %d soft", width, atoms, hard, soft), atoms, soft > 0)
	for range hard {
		p.add(top, p.randomClause(width)...)
	}
	for range soft {
		p.add(1+p.random.IntN(100), p.randomClause(width)...)
	}
	return p
}

// colouring has edges only between nodes that differ modulo the colours, so it is satisfiable.
func colouring(nodes, colours, edges int) *problem {
	p := newProblem(fmt.Sprintf("%d-colouring, %d nodes, %d edges", colours, nodes, edges), nodes*colours, false)
	for node := range nodes {
		var some []int
		for colour := 1; colour <= colours; colour++ {
			for _, other := range some {
				p.add(top, -other, -node*colours-colour)
			}
			some = append(some, node*colours+colour)
		}
		p.add(top, some...)
	}
	for edges > 0 {
		if a, b := p.random.IntN(nodes), p.random.IntN(nodes); a%colours != b%colours {
			for colour := 1; colour <= colours; colour++ {
				p.add(top, -a*colours-colour, -b*colours-colour)
			}
			edges--
		}
	}
	return p
}

func dominatingSet(nodes, neighbours int) *problem {
	p := newProblem(fmt.Sprintf("weighted dominating set, %d nodes", nodes), nodes, true)
	for node := 1; node <= nodes; node++ {
		near := []int{node}
		for range neighbours {
			near = append(near, 1+p.random.IntN(nodes))
		}
		p.add(top, near...)
		p.add(1+p.random.IntN(50), -node)
	}
	return p
}

func (b *bench) raceGenerated() error {
	fmt.Println("| problem | fzr | clasp | CaDiCaL |\n|---|---|---|---|")
	for _, p := range []*problem{
		randomSAT(3, 20_000, 83_000, 0), randomSAT(4, 1000, 9300, 0), randomSAT(5, 300, 5850, 0), randomSAT(7, 90, 7200, 0),
		colouring(400, 3, 920), colouring(200, 4, 860), colouring(200, 8, 2400),
		randomSAT(3, 2000, 6000, 10_000), dominatingSet(5000, 6),
	} {
		path, err := p.write(b.Dir)
		if err != nil {
			return err
		}
		fmt.Print("| ", p.name)
		for i, s := range b.solvers()[:3] {
			if p.weighted && i == 2 {
				fmt.Print(" | ")
				continue
			}
			switch a, err := s.solve(path, 1, 0); {
			case err != nil:
				return err
			case a.reached > 0:
				fmt.Printf(" | cost %d after %.2f s", a.cost, a.reached)
			case a.satisfied():
				fmt.Printf(" | %.3f s", a.seconds)
			default:
				fmt.Printf(" | none in %.0f s", a.seconds)
			}
		}
		fmt.Println(" |")
	}
	return nil
}

// timeFlips takes 3-SAT at the threshold, in this process, on one thread.
func timeFlips() error {
	fmt.Println("| atoms | million flips a second |\n|---|---|")
	for _, atoms := range []int{250, 1000, 5000, 20_000, 100_000} {
		p, network := newProblem("", atoms, false), &hopfield.Network{Atoms: atoms}
		for range atoms * 426 / 100 {
			var literals []hopfield.Literal
			for _, literal := range p.randomClause(3) {
				literals = append(literals, hopfield.Is(max(literal, -literal)-1, literal > 0))
			}
			network.Add(literals, 1, hopfield.Hard)
		}
		flips, start := int64(0), time.Now()
		for seed := uint64(0); time.Since(start) < 2*time.Second; seed++ {
			result := network.Solve(context.Background(), hopfield.Search{Seed: seed, Flips: min(10_000_000, 3000*int64(atoms))})
			if flips += result.Flips; result.Penalty != network.Penalty(result.State) {
				return fmt.Errorf("the search of %d atoms miscounts its violated clauses", atoms)
			}
		}
		fmt.Printf("| %d | %.1f |\n", atoms, float64(flips)/time.Since(start).Seconds()/1e6)
	}
	return nil
}

// weighMillion runs fzr on all cores.
func (b *bench) weighMillion() error {
	fzr := b.byDefault()
	fmt.Println("| problem | answer | seconds | peak MB |\n|---|---|---|---|")
	for _, generate := range []func() *problem{
		func() *problem { return randomSAT(3, 250_000, 1_000_000, 0) },
		func() *problem {
			p := randomSAT(3, 250_000, 500_000, 500_000)
			p.add(top, 1) // after propagation there is a second network, which is the worst case
			return p
		},
		func() *problem { return colouring(55_000, 5, 79_000) },
	} {
		p := generate()
		path, err := p.write(b.Dir)
		if err != nil {
			return err
		}
		p.body = bytes.Buffer{}
		timing.ForgetPeak()
		a, err := fzr.solve(path, 1, 0)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %.1f | %d |\n", p.name, a.status, a.seconds, timing.PeakBytes(a.process)>>20)
	}
	return nil
}
