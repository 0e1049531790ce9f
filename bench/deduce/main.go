// Command deduce times Horn clauses beside tabled SWI-Prolog, gringo and Mangle,
// and prints Markdown. Each figure is a whole process on one thread, which reads
// the facts as text and counts what it derives.
//
//	apt-get install swi-prolog-nox gringo sqlite3
//	cd bench && FZR_DATA=path/to/data go run ./deduce
//
// Without FZR_DATA it has only the facts that it generates. With -large it times shortest paths,
// components and an interval join, and with -cores too, a large points-to analysis.
package main

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds   = flag.Int("rounds", 1, "alternating turns of each contender")
	only     = flag.String("only", "", "a regular expression for the programs to time")
	peers    = flag.String("peers", "swipl,gringo,mangle,sqlite3", "the peers to run")
	patience = flag.Duration("patience", 8*time.Second, "how long one run may take")
	seed     = flag.Uint64("seed", 1, "for the generated facts")
	large    = flag.Bool("large", false, "time the large programs in place of the others; give them -patience 5m")
	scale    = flag.Float64("scale", 1, "of the large programs' facts, for a short run")
	cores    = flag.Int("cores", 0, "compare fzr on so many cores with itself on one, in place of the peers")
	cpu      = flag.Bool("cpu", false, "take processor time, for a machine that is busy")
)

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	race, header := race, "| program | facts, or total | contender | seconds | × swipl | × best peer | bytes per fact |\n|---|--:|---|--:|--:|--:|--:|"
	if *cores > 0 {
		race, header = raceCores, "| program | facts | contender | seconds on one core | on all | times as fast |\n|---|--:|---|--:|--:|--:|"
	} else if !*large && strings.Contains(*peers, "mangle") {
		if _, err := timing.Run("deduce/mangle", "go", "build", "-o", w.Path("mangle"), "."); err != nil {
			return err
		}
	}
	fmt.Println(header)
	for _, p := range programs {
		if !wanted.MatchString(p.name) || p.large != *large || p.large && (p.peers == nil) != (*cores > 0) || p.generate == nil && os.Getenv("FZR_DATA") == "" {
			continue
		}
		contenders, err := p.prepare(w)
		if err != nil {
			return err
		}
		if err := race(p, contenders); err != nil {
			return err
		}
	}
	return nil
}

// race checks that all contenders count alike, and then times them in turn.
func race(p program, contenders []*contender) error {
	contenders = slices.DeleteFunc(contenders, func(c *contender) bool { return c.isPeer && !strings.Contains(*peers, strings.Split(c.name, ",")[0]) })
	timing.ForgetPeak()
	facts, fastest := 0, patience.Seconds()
	for _, c := range contenders {
		count, err := c.count()
		switch {
		case errors.Is(err, errTooSlow):
		case err != nil:
			return err
		case c.name == "mangle" && count != facts: // it loses facts in some recursions
			c.name += fmt.Sprintf(" (finds only %d)", count)
		case facts != 0 && count != facts:
			return fmt.Errorf("%s: %s counts %d, and the others %d", p.name, c.name, count, facts)
		default:
			facts = count
		}
		if c.isPeer {
			fastest = min(fastest, c.first)
		}
	}
	for range *rounds {
		for _, c := range contenders {
			if err := c.time(fastest); err != nil {
				return err
			}
		}
	}
	for _, c := range contenders {
		bySwipl, byBest := "", ""
		least := patience.Seconds() * 1e6
		for _, peer := range contenders {
			if ratio := c.ratio(peer); peer.isPeer && ratio < least {
				least, byBest = ratio, fmt.Sprintf("%.1f", ratio)
			}
			if peer.name == "swipl" {
				bySwipl = fmt.Sprintf("%.1f", c.ratio(peer))
			}
		}
		seconds := fmt.Sprintf("%.3f", timing.Median(c.times))
		if c.first >= patience.Seconds() {
			seconds, bySwipl, byBest = fmt.Sprintf("over %.0f", c.first), "", ""
		}
		fmt.Printf("| %s | %d | %s | %s | %s | %s | %.0f |\n", p.name, facts, c.name, seconds, bySwipl, byBest, float64(c.peak)/float64(facts))
	}
	return nil
}

// A program is a model in programs/, and where its facts come from.
type program struct {
	name     string
	folder   string                         // under FZR_DATA/facts
	generate func(*rand.Rand, func(...any)) // or else this gives each fact, relation first
	large    bool
	peers    []string // programs written by hand, for one that prints a total
}

var programs = []program{
	{name: "closure", folder: "random2000"},
	{name: "generation", folder: "grid121"},
	{name: "liveness", folder: "clap-rs"},
	{name: "pointers", generate: func(rng *rand.Rand, fact func(...any)) { pointers(600, 40, 4, rng, fact) }},
	{name: "access", generate: access},
	{name: "pointers", large: true, generate: func(rng *rand.Rand, fact func(...any)) { pointers(scaled(6000), 8, 8, rng, fact) }},
	{name: "routes", large: true, generate: roads, peers: []string{"routes.pl"}},
	{name: "components", large: true, generate: islands, peers: []string{"components.pl"}},
	{name: "intervals", large: true, generate: intervals, peers: []string{"intervals.btree.sql", "intervals.rtree.sql"}},
}

// writeFacts puts a plain NAME.facts for each relation into a folder.
func (p program) writeFacts(dir string) error {
	texts := map[string]*strings.Builder{}
	text := func(relation string) *strings.Builder {
		if texts[relation] == nil {
			texts[relation] = new(strings.Builder)
		}
		return texts[relation]
	}
	if p.generate != nil {
		p.generate(rand.New(rand.NewPCG(*seed, 1)), func(fact ...any) {
			fmt.Fprintf(text(fact[0].(string)), strings.Repeat("%v\t", len(fact)-2)+"%v\n", fact[1:]...)
		})
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("FZR_DATA"), "facts", p.folder, "*.facts*")) // the pattern is sound
	for _, path := range paths {
		relation, _, _ := strings.Cut(filepath.Base(path), ".")
		if err := unpack(text(relation), path); err != nil {
			return err
		}
	}
	for relation, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, relation+".facts"), []byte(text.String()), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func unpack(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var from io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if from, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	_, err = io.Copy(to, from)
	return err
}

// pointers makes functions that move objects among their own variables and
// fields, and now and then take one from an earlier function of their module.
func pointers(functions, module, objects int, rng *rand.Rand, fact func(...any)) {
	const locals, fields = 20, 6
	for f := range functions {
		of := func(f int) string { return fmt.Sprintf("f%d.v%d", f, rng.IntN(locals)) }
		field := func() string { return fmt.Sprint("field", rng.IntN(fields)) }
		for i := range objects {
			fact("alloc", of(f), fmt.Sprintf("f%d.new%d", f, i))
			fact("load", of(f), of(f), field())
			fact("store", of(f), field(), of(f))
			fact("assign", of(f), of(f-rng.IntN(f%module+1)))
		}
		for range 14 {
			fact("assign", of(f), of(f))
		}
	}
}

// access makes a company with nested groups and folders, all named by long strings.
func access(rng *rand.Rand, fact func(...any)) {
	const users, groups, items, fanOut = 5000, 800, 30000, 6
	user := func(i int) string { return fmt.Sprintf("uid=employee%05d,ou=people,dc=example,dc=com", i) }
	group := func(i int) string { return fmt.Sprintf("cn=team %d,ou=groups,dc=example,dc=com", i) }
	item := func(i int) string {
		return fmt.Sprintf("/srv/share/projects/%08x/document %d", uint32(i)*2654435761, i)
	}
	for i := range users {
		for range 2 {
			fact("member", user(i), group(rng.IntN(groups)))
		}
		if rng.IntN(50) == 0 {
			fact("banned", user(i))
		}
	}
	for i := 1; i < groups; i++ {
		fact("within", group(i), group((i-1)/fanOut))
		for range 3 {
			fact("grant", group(i), []string{"read", "write", "share"}[rng.IntN(3)], item(200+rng.IntN(items/4)))
		}
	}
	for i := 1; i < items; i++ {
		fact("holds", item((i-1)/fanOut), item(i))
	}
}
