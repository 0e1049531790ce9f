package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	interpreter "github.com/fzr-lang/fzr/runtime"
)

// A workload is a class library, and objects to find it in.
type workload struct {
	name             string
	classes, objects []object
	chemical         bool // so RDKit can take it
}

func (w *workshop) matching() error {
	triples := ternary(w.random, 2000, 20)
	fmt.Println("CPU seconds, and in brackets the ratio to RDKit with its fingerprint screen. RDKit's first figure leaves out its loading")
	fmt.Println("and its fingerprints. The last two are whole processes, and the very last has its ratio to each of RDKit's.")
	fmt.Println("\n| classes and objects | embeddings | go build | RDKit | generated | interpreter | generated, from Input | RDKit, whole | `fzr match --count` |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, load := range []workload{
		{"605 alerts, 4,993 molecules", w.alerts, w.molecules, true},
		{"1,000 random fragments, 1,000 other molecules", fragments(w.random, w.molecules[1000:], 1000, 14), w.molecules[:1000], true},
		{"605 alerts, objects of 1,000 atoms", w.alerts, joined(w.molecules, 1000), true},
		{"200 ternary classes, 2,000 objects", fragments(w.random, triples, 200, 7), triples, false},
	} {
		if err := w.race(load); err != nil {
			return fmt.Errorf("%s: %w", load.name, err)
		}
	}
	return nil
}

// load compiles a model, and returns its network with the objects ready to match.
func load(source string, list []object) (network *patterns.Network, objects []patterns.Object, err error) {
	file, err := parser.Parse(lang.NewSource("model.fzr", source))
	if err != nil {
		return nil, nil, err
	}
	model, err := compiler.Compile(file)
	if err != nil {
		return nil, nil, err
	}
	network, machine := model.PatternsSteps()[0].Network(), interpreter.NewProgram(model).NewMachine()
	machine.Options.Context = network.Listen(context.Background(), func(r *patterns.Recogniser) {
		objects, r.Object = append(objects, r.Object), patterns.Object{}
	})
	for _, o := range list {
		machine.Given = nil
		for _, row := range o.Facts {
			fact := plan.Fact{Relation: model.Relation(row[0]), Degree: 1}
			for _, arg := range row[1:] {
				fact.Args = append(fact.Args, facts.Value{Text: arg})
			}
			machine.Given = append(machine.Given, fact)
		}
		if err := machine.Run(nil); !errors.Is(err, patterns.ErrHeard) {
			return nil, nil, err
		}
	}
	return network, objects, nil
}

// peer is RDKit as a contender, which must give some answers. It also notes the seconds of its whole process.
func (w *workshop) peer(answers *strings.Builder, whole *float64, args ...string) timing.Contender {
	return func() (float64, error) {
		out, err := timing.Run(w.Dir, w.Path("peer"), args...)
		if err != nil {
			return 0, err
		}
		seconds, given, _ := strings.Cut(string(out), "\n")
		if given != answers.String() {
			return 0, errors.New("RDKit's answers differ")
		}
		var working float64
		_, err = fmt.Sscan(seconds, &working, whole)
		return working, err
	}
}

func (w *workshop) buildDriver(source string, objects []object) (seconds float64, err error) {
	driver, _ := harness.ReadFile("harness/driver.go.txt") // embedded
	err = w.writeAll(map[string]string{
		"model.fzr": source, "objects.jsonl": asJSONLines(objects),
		"generated/driver.go": fmt.Sprint(string(driver), "\n// Not to be found in the build cache: ", time.Now().UnixNano(), "\n"),
	})
	if err == nil {
		_, err = w.Fzr("build", "model.fzr", "-o", "generated", "--package", "main")
	}
	if err != nil {
		return 0, err
	}
	return timing.Process(w.Path("generated"), "go", "build", "-o", w.Path("driver"), ".")()
}

func (w *workshop) race(job workload) error {
	source := asModel("", job.classes, job.objects)
	building, err := w.buildDriver(source, job.objects)
	if err != nil {
		return err
	}
	network, objects, err := load(source, job.objects)
	if err != nil {
		return err
	}
	var answers strings.Builder
	matcher, total := network.NewMatcher(), int64(0)
	for i := range objects {
		matcher.Match(context.Background(), &objects[i], patterns.Request{})
		for class, n := range matcher.Counts {
			if total += n; n > 0 {
				fmt.Fprintln(&answers, class, i, n)
			}
		}
	}
	var fromInput float64
	generated := func() (seconds float64, err error) {
		var loaded, streamed int64
		out, err := timing.Run(w.Dir, "sh", "-c", "GOMAXPROCS=1 ./driver <objects.jsonl")
		if _, scanning := fmt.Sscan(string(out), &seconds, &fromInput, &loaded, &streamed); err == nil && (scanning != nil || loaded != total || streamed != total) {
			err = fmt.Errorf("generated code prints %s", out)
		}
		return seconds, err
	}
	interpreted := func() (float64, error) {
		_, fresh, err := load(source, job.objects) // without the indexes of an earlier round
		runtime.GC()
		start := timing.Spent()
		for i := range fresh {
			matcher.Match(context.Background(), &fresh[i], patterns.Request{Visit: func(int, []patterns.Node) bool { return true }})
		}
		return (timing.Spent() - start).Seconds(), err
	}
	command := func() (float64, error) {
		_, seconds, _, err := w.measure("match", "model.fzr", "objects.jsonl", "--count", "--jobs", "1")
		return seconds, err
	}
	ours := []timing.Contender{generated, interpreted, func() (float64, error) { return fromInput, nil }, command}
	fmt.Printf("| %s | %d | %.1f |", job.name, total, building)
	if job.chemical {
		return w.reportBesidePeer(job, &answers, ours)
	}
	times, _, err := timing.Race(*rounds, ours...)
	if err == nil {
		fmt.Printf(" | %.3g | %.3g | %.3g | | %.3g |\n", times[0], times[1], times[2], times[3])
	}
	return err
}

// reportBesidePeer ends a row, for contenders of which the last is a whole process.
func (w *workshop) reportBesidePeer(job workload, answers *strings.Builder, ours []timing.Contender) error {
	if err := w.writeAll(map[string]string{"queries.txt": asMolecules(job.classes), "molecules.txt": asMolecules(job.objects)}); err != nil {
		return err
	}
	var whole float64
	peer := []timing.Contender{w.peer(answers, &whole, "match", "queries.txt", "molecules.txt"), func() (float64, error) { return whole, nil }}
	times, ratios, err := timing.Race(*rounds, append(peer, ours...)...)
	if err != nil {
		return err
	}
	last := len(times) - 1
	fmt.Printf(" %.3g |", times[0])
	for i := len(peer); i < last; i++ {
		fmt.Printf(" %.3g (%.1f×) |", times[i], ratios[i])
	}
	fmt.Printf(" %.3g | %.3g (%.1f×, %.1f×) |\n", times[1], times[last], ratios[last], times[1]/times[last])
	return nil
}

// common times maximum common connected sub-formulas, on the sample and on pairs of other molecules.
func (w *workshop) common() error {
	var sample, others []object
	for i, n := 0, 0; i < len(w.mutagens); i++ {
		for _, b := range w.mutagens[i+1:] {
			if n++; n%35 == 1 {
				sample = append(sample, w.mutagens[i], b)
			}
		}
	}
	for len(others) < 1000 {
		if o := w.molecules[w.random.IntN(len(w.molecules))]; len(o.Facts) <= 70 {
			others = append(others, o)
		}
	}
	fmt.Println("| maximum common sub-formulas | RDKit FMCS, seconds | fzr | ratio |\n|---|--:|--:|--:|")
	for i, list := range [][]object{sample, others} {
		network, objects, err := load(asModel("", list, nil), list)
		if err = errors.Join(err, w.Write("pairs.txt", asMolecules(list))); err != nil {
			return err
		}
		var answers strings.Builder
		ours := func() (float64, error) {
			answers.Reset()
			start, search := timing.Spent(), network.NewSearch(context.Background())
			for i := 0; i < len(list); i += 2 {
				best, _ := search.Best(network.NewPattern(network.LiteralsOf(i)), &objects[i+1], patterns.Goal{Connected: true, Nodes: patterns.FuzzyNodes})
				fmt.Fprintln(&answers, best.Matched)
			}
			return (timing.Spent() - start).Seconds(), nil
		}
		times, ratios, err := timing.Race(min(*rounds, 3), ours, w.peer(&answers, new(float64), "common", "pairs.txt"))
		if err != nil {
			return err
		}
		fmt.Printf("| %d pairs from %s | %.3g | %.3g | %.1f× |\n", len(list)/2, []string{"MUTAG", "NCI"}[i], times[1], times[0], 1/ratios[1])
	}
	return nil
}
