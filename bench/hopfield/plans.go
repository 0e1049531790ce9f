package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// watch runs a command until it prints a cost that is low enough, or ends. It returns the last cost, and the CPU seconds.
func watch(command []string, wanted float64) (cost, seconds float64, output string, err error) {
	costLine := regexp.MustCompile(`(?: s  cost|^Optimization:) (\S+)$`)
	cmd := exec.Command(command[0], command[1:]...)
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err != nil {
		return 0, 0, "", err
	}
	if err := cmd.Start(); err != nil {
		return 0, 0, "", err
	}
	var text strings.Builder
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 1<<30)
	for cost = math.Inf(1); cost > wanted && err == nil && lines.Scan(); {
		if fmt.Fprintln(&text, lines.Text()); costLine.MatchString(lines.Text()) {
			cost, err = strconv.ParseFloat(costLine.FindStringSubmatch(lines.Text())[1], 64)
		}
	}
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()         // its lines are its answer
	return cost, cpuSeconds(cmd.ProcessState), text.String(), errors.Join(err, lines.Err())
}

// solveModel runs fzr on one thread, with its default flips unless the flags say otherwise.
func (b *bench) solveModel(command, source string, wanted float64, flags ...string) (cost, seconds float64, output string, err error) {
	if err := b.Write("model.fzr", source); err != nil {
		return 0, 0, "", err
	}
	return watch(append([]string{command, "solve", "--jobs=1", b.Path("model.fzr")}, flags...), wanted)
}

func pigeons(holes int) string {
	source := "output s = hopfield {\n choose on(P, H) :- p(P), h(H)\n exactly 1 { on(P, _) } :- p(P)\n at most 1 { on(_, H) } :- h(H)\n}\np(0)\n"
	for i := 1; i <= holes; i++ {
		source += fmt.Sprintf("p(%d)\nh(%[1]d)\n", i)
	}
	return source
}

// ward is the example's roster for 30 nurses and 28 days, whose contracts come to 150 shifts a week.
func ward(cover func(day, shift int) int, away int) (string, error) {
	text, err := timing.Run(".", "sh", "-c", `cat "$(go list -m -f {{.Dir}} github.com/fzr-lang/fzr)/examples/roster/roster.fzr"`)
	source, _, _ := strings.Cut(strings.ReplaceAll(string(text), "input relation", "var relation"), "\ntest ")
	random := rand.New(rand.NewPCG(*seed, 30))
	shifts := []string{"early", "late", "night"}
	for nurse := range 30 {
		if source += fmt.Sprintf("contract(n%d, 5)\n", nurse); nurse%3 == 0 {
			source += fmt.Sprintf("senior(n%d)\n", nurse)
		}
		for range 30 {
			wish := fmt.Sprintf("avoids(n%d, %d, %s, %d)\n", nurse, 1+random.IntN(28), shifts[random.IntN(3)], 1+random.IntN(10))
			if !strings.Contains(source, wish) { // equal rows under a cost are refused
				source += wish
			}
		}
		if nurse < away {
			source += fmt.Sprintf("leave(n%d, 16)\n", nurse)
		}
	}
	for i := range 28 * 3 {
		source += fmt.Sprintf("cover(%d, %s, %d)\n", 1+i/3, shifts[i%3], cover(1+i/3, i%3))
	}
	return source, err
}

func usualCover(_, shift int) int { return 8 - shift }

func (b *bench) timeImpossible() error {
	oneDay, err := ward(usualCover, 10)
	oneWeek, weekErr := ward(func(day, shift int) int { // the third week asks for 151 shifts
		if shift == 0 && day >= 15 && day <= 18 {
			return 9
		}
		return usualCover(day, shift)
	}, 1)
	if err := cmp.Or(err, weekErr); err != nil {
		return err
	}
	fmt.Println("| problem | CPU seconds to the proof and its conflict | cases in the conflict |\n|---|---|---|")
	for _, p := range [][2]string{
		{"four clauses on two atoms", "output s = hopfield {\n choose a, b\n a or b\n a :- b\n b :- a\n :- a, b\n}"},
		{"5 pigeons", pigeons(4)}, {"51 pigeons", pigeons(50)},
		{"30 nurses, one short on a day", oneDay}, {"30 nurses, one shift short in a week", oneWeek},
	} {
		_, seconds, output, err := b.solveModel(b.Command(), p[1], -1)
		if err != nil || !strings.Contains(output, "no solution exists") {
			return fmt.Errorf("%s is not refuted: %w\n%s", p[0], err, output)
		}
		cases := 0
		for _, statement := range regexp.MustCompile(`\(line \d+\)(?:: (\d+) cases)?`).FindAllStringSubmatch(regexp.MustCompile(`(?m)^    .*`).ReplaceAllString(output, ""), -1) {
			n, _ := strconv.Atoi(cmp.Or(statement[1], "1")) // it is digits
			cases += n
		}
		fmt.Printf("| %s | %.3f | %d |\n", p[0], seconds, cases)
	}
	return nil
}

func (b *bench) checkKnapsacks() error {
	fmt.Println("| items | values | optimum | fzr falls short by | proved | CPU seconds |\n|---|---|---|---|---|---|")
	for _, items := range []int{40, 100, 300, 1000} {
		for _, noise := range []int{0, 99} {
			random := rand.New(rand.NewPCG(*seed, uint64(items+noise)))
			weights, values, capacity, total := make([]int, items), make([]int, items), 0, 0
			facts := "var relation item(name, weight: number, value: number)\n"
			for i := range items {
				weights[i] = 1 + random.IntN(1000)
				values[i] = weights[i] + 100 - noise + random.IntN(2*noise+1)
				capacity, total, facts = capacity+weights[i]/2, total+values[i], facts+fmt.Sprintf("item(i%d, %d, %d)\n", i, weights[i], values[i])
			}
			best := make([]int, capacity+1)
			for i, weight := range weights {
				for room := capacity; room >= weight; room-- {
					best[room] = max(best[room], best[room-weight]+values[i])
				}
			}
			cost, seconds, output, err := b.solveModel(b.Command(), facts+fmt.Sprintf(`output bag = hopfield {
				choose take(I) :- item(I, _, _)
				at most %d { W : take(I), item(I, W, _) }
				take(I) :- item(I, _, V) cost V
			}`, capacity), -1)
			short, proved := float64(best[capacity]-total)+cost, strings.Contains(output, "the least possible")
			if err != nil || short < 0 || proved && short > 0 {
				return fmt.Errorf("the knapsack of %d items is wrong: %w\n%s", items, err, output)
			}
			fmt.Printf("| %d | weight + 100 ± %d | %d | %.4f%% | %v | %.2f |\n", items, noise, best[capacity], 100*short/float64(best[capacity]), proved, seconds)
		}
	}
	return nil
}

// tasks writes a problem of 200 tasks and 20 machines for fzr, clingo and CBC.
func tasks(draw func(*rand.Rand) (size, price int)) (model, program, lp string) {
	const tasks, machines = 200, 20
	random := rand.New(rand.NewPCG(*seed, tasks))
	var facts, objective, rows, atoms strings.Builder
	for m := range machines {
		total := 0
		for t := range tasks {
			size, price := draw(random)
			total += size
			fmt.Fprintf(&facts, "offer(%d, %d, %d, %d).\n", t, m, size, price)
			fmt.Fprintf(&objective, "+ %d x%d_%d\n", price, t, m)
			fmt.Fprintf(&rows, "+ %d x%d_%d\n", size, t, m)
			fmt.Fprintf(&atoms, "x%d_%d\n", t, m)
		}
		fmt.Fprintf(&facts, "machine(%d, %d).\n", m, total*8/10/machines)
		fmt.Fprintf(&rows, "<= %d\n", total*8/10/machines)
	}
	for t := range tasks {
		for m := range machines {
			fmt.Fprintf(&rows, "+ x%d_%d ", t, m)
		}
		fmt.Fprintf(&facts, "task(%d).\n", t)
		fmt.Fprintln(&rows, "= 1")
	}
	return facts.String() + `var relation offer(task, machine, size: number, price: number), machine(name, capacity: number)
		output plan = hopfield {
			choose on(T, M) :- offer(T, M, _, _)
			exactly 1 { on(T, _) } :- task(T)
			at most C { S : on(T, M), offer(T, M, S, _) } :- machine(M, C)
			:- on(T, M), offer(T, M, _, P) cost P
		}`,
		facts.String() + `1 { on(T, M) : offer(T, M, _, _) } 1 :- task(T).
		:- machine(M, C), #sum { S, T : on(T, M), offer(T, M, S, _) } > C.
		#minimize { P, T : on(T, M), offer(T, M, _, P) }. #show.`,
		fmt.Sprintf("Minimize\n%sSubject To\n%sBinary\n%sEnd\n", &objective, &rows, &atoms)
}

// raceTasks takes Chu and Beasley's kinds C and D of assignment. Where CBC proves no optimum, its lower bound stands for that.
func (b *bench) raceTasks() error {
	fmt.Println("| prices | CBC's bound | fzr, by default | fzr to 1% | clingo to 1% | clingo usc to 1% |\n|---|---|---|---|---|---|")
	for i, draw := range []func(*rand.Rand) (int, int){
		func(r *rand.Rand) (int, int) { return 5 + r.IntN(21), 10 + r.IntN(41) },
		func(r *rand.Rand) (int, int) { size := 1 + r.IntN(100); return size, 101 - size + r.IntN(21) },
	} {
		model, program, lp := tasks(draw)
		if err := errors.Join(b.Write("tasks.asp", program), b.Write("tasks.lp", lp)); err != nil {
			return err
		}
		report, err := timing.Run(b.Dir, "cbc", "tasks.lp", "sec", fmt.Sprint(*budget), "solve")
		found := regexp.MustCompile(`(?:Objective value|Lower bound): +(\S+)`).FindAllSubmatch(report, -1)
		if err != nil || found == nil {
			return fmt.Errorf("CBC gives no bound: %w\n%s", err, report)
		}
		bound, err := strconv.ParseFloat(string(found[len(found)-1][1]), 64)
		cost, seconds, _, solveErr := b.solveModel(b.Command(), model, -1)
		if err := cmp.Or(err, solveErr); err != nil {
			return err
		}
		bound = math.Ceil(bound - 1e-6)
		fmt.Printf("| %s | %v | +%.2f%% in %.2f s", []string{"random", "falling with size"}[i], bound, 100*(cost/bound-1), seconds)
		for _, command := range [][]string{
			{b.Command(), "solve", "--jobs=1", "--time=1h", b.Path("model.fzr")}, {"clingo", b.Path("tasks.asp")}, {"clingo", "--opt-strategy=usc", b.Path("tasks.asp")},
		} {
			switch cost, seconds, _, err := watch(limited(command...), 1.01*bound); {
			case err != nil:
				return err
			case cost <= 1.01*bound:
				fmt.Printf(" | %.2f s", seconds)
			case math.IsInf(cost, 1):
				fmt.Printf(" | no plan in %d s", *budget)
			default:
				fmt.Printf(" | +%.1f%% after %d s", 100*(cost/bound-1), *budget)
			}
		}
		fmt.Println(" |")
	}
	return nil
}

func queens(size int) string {
	source := `output board = hopfield {
		choose queen(R, C) :- n(R), n(C)
		exactly 1 { queen(R, _) } :- n(R)
		exactly 1 { queen(_, C) } :- n(C)
		at most 1 { queen(R, C), n(R), C = D - R } :- diagonal(D)
		at most 1 { queen(R, C), n(R), C = R + D - ` + fmt.Sprint(size+1) + ` } :- diagonal(D)
	}
	var relation n(i: number)
	diagonal(D) :- n(R), n(C), D = R + C
	`
	for i := 1; i <= size; i++ {
		source += fmt.Sprintf("n(%d)\n", i)
	}
	return source
}

// raceEarlier shows what the complete search costs the problems that relaxation alone does well.
func (b *bench) raceEarlier() error {
	roster, err := ward(usualCover, 1)
	uf250, _ := filepath.Glob(b.data + "/satlib/uf250-stripped/*.cnf") // the pattern is sound
	if err != nil || *earlier == "" {
		return cmp.Or(err, errors.New("the part steady needs -earlier"))
	}
	fmt.Println("| problem | CPU seconds | mean cost | earlier | mean cost |\n|---|---|---|---|---|")
	for _, p := range [][2]string{{"uf250", ""}, {"8 queens", queens(8)}, {"100 queens", queens(100)}, {"30 nurses", roster}} {
		paths := uf250
		if p[1] != "" {
			if paths = []string{b.Path("model.fzr")}; b.Write("model.fzr", p[1]) != nil {
				return errors.New("the model cannot be written")
			}
		}
		var costs, times [2]float64
		for run := range 2 * *seeds * len(paths) {
			side, path := run%2, paths[run/2%len(paths)]
			cost, seconds, _, err := watch([]string{[]string{b.Command(), *earlier}[side], "solve", "--jobs=1", fmt.Sprint("--seed=", 1+run/2/len(paths)), path}, -1)
			if err != nil {
				return err
			}
			if times[side] += seconds / float64(*seeds); p[1] != "" {
				costs[side] += cost / float64(*seeds)
			}
		}
		fmt.Printf("| %s | %.3f | %.1f | %.3f | %.1f |\n", p[0], times[0], costs[0], times[1], costs[1])
	}
	return nil
}
